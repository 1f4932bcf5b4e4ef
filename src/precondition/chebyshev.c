/* Chebyshev's iteration on D^-1 A, which has no inner products. As a preconditioner it damps the whole
 * spectrum, as a smoother the upper end, and as a coarse solver it takes as many steps as its accuracy needs.
 */
#include <math.h>
#include <sumac/matrix.h>

#include "operator/operator.h"
#include "precondition/preconditioner.h"

enum {
    QUICK_STEPS = 20, /* of CG, which find the largest eigenvalue */
    SHORT_DEGREE = 200,
    MOST_DEGREE = 4000
};

/* A compact solid of n unknowns needs fewer steps than this times the cube root of n. */
static const double compact_degree = 15;

/* The estimate lies under the largest eigenvalue, and the polynomial grows quickly past its range. */
static const double margin = 1.1;

/* A smoother damps the eigenvalues from the largest down to that over this ratio. */
static const double smoothing_ratio = 15;

/* With dense tables the largest eigenvalue of D^-1 A rises with the degree, to 12 on tetrahedra of degree 8,
 * and those that the next level cannot represent reach lower. Where it is k times `usual_upper`, a smoother
 * takes k times as many steps, up to k = `most_lengthening`. They damp a range that is k^2 times as wide by
 * the same factor. */
static const double usual_upper = 2.6, most_lengthening = 8;

typedef struct {
    preconditioner jacobi; /* with the system that is applied */
    sumac_matrix *matrix;  /* of a coarse solver, or NULL */
    int degree;            /* the number of steps */
    interval range;        /* of the eigenvalues whose error it damps */
    sumac_vector *spare;
} chebyshev;

static sumac_status find_range(preconditioner *self, const null_space *modes, int steps)
{
    chebyshev *method = self->data;
    method->jacobi = (preconditioner){&jacobi_ops, self->system, .diagonal = method->jacobi.diagonal};
    sumac_status status = self->role == AS_COARSE_SOLVER
                              ? coarse_solver_choose_system(self, &method->matrix, &method->jacobi.system)
                              : SUMAC_OK;
    if (!status) status = system_vector(&self->system, &self->work);
    if (!status) status = system_vector(&self->system, &method->spare);
    if (!status) status = system_invert_diagonal(&self->system, true, &method->jacobi.diagonal);
    if (!status)
        status = self->krylov->estimate_spectrum(&method->jacobi, modes, steps, self->work, method->spare,
                                                 &method->range);
    method->range.upper *= margin;
    return status;
}

/* The most steps that a coarse solver takes before a factor is tried. That of a compact solid is out of
 * reach, and with dense cells it takes long to learn that from the matrix. */
static int short_degree(const linear_system *system)
{
    if (!system_has_dense_cells(system) || system_dim(system) < 3) return SHORT_DEGREE;
    return (int)fmax(SHORT_DEGREE, compact_degree * cbrt((double)layout_global_length(system->op->output)));
}

/* k steps leave at most 2 exp(-2 k / sqrt(condition)). Twice the allowed steps, in CG, find the lower end of
 * the spectrum wherever the polynomial is short, and otherwise show that it is long. */
static sumac_status choose_degree(preconditioner *self)
{
    chebyshev *method = self->data;
    interval *range = &method->range;
    const int limit = self->effort == EFFORT_LOW ? short_degree(&self->system) : 0;
    const sumac_status status = find_range(self, self->modes, limit ? 2 * limit : MOST_DEGREE);
    if (status) return status;
    const double steps_for_root = log(2 / coarse_reduction(self)) / 2;
    range->lower = fmax(range->lower, range->upper * pow(steps_for_root / MOST_DEGREE, 2));
    method->degree = (int)ceil(steps_for_root * sqrt(range->upper / range->lower));
    return limit && method->degree > limit
               ? FAIL(SUMAC_ERROR_LIMIT, "Chebyshev's iteration would take %d steps", method->degree)
               : SUMAC_OK;
}

static sumac_status update(preconditioner *self)
{
    if (self->role == AS_COARSE_SOLVER) return choose_degree(self);
    chebyshev *method = self->data;
    const sumac_status status = find_range(self, NULL, QUICK_STEPS);
    method->degree = self->options->degree;
    if (status || self->role != AS_SMOOTHER) return status;
    if (system_has_dense_cells(&self->system))
        method->degree =
            (int)lround(method->degree * fmin(fmax(1, method->range.upper / usual_upper), most_lengthening));
    const double lengthening = (double)method->degree / self->options->degree;
    method->range.lower = method->range.upper / (smoothing_ratio * lengthening * lengthening);
    return SUMAC_OK;
}

/* next = x + momentum (x - before) + length D^-1 (f - A x). NULL stands for a vector of zeros. */
static sumac_status step(const preconditioner *self, const sumac_vector *f, const sumac_vector *before,
                         const sumac_vector *x, double momentum, double length, sumac_vector *next)
{
    const preconditioner *jacobi = &((const chebyshev *)self->data)->jacobi;
    const sumac_vector *d = jacobi->diagonal;
    if (!x)
        return fused_run(FUSED_MULTIPLY,
                         &(fused_call){.vectors = {next, d, f}, .coefficients = {{.factor = length}}});
    const fused_call call = {
        .vectors = {next, x, d, f, self->work, before},
        .coefficients = {{.factor = 1 + momentum}, {.factor = length}, {.factor = -momentum}}};
    const sumac_status status = system_apply(&jacobi->system, x, self->work);
    return status ? status : fused_run(before ? FUSED_CHEBYSHEV : FUSED_RELAX, &call);
}

/* Each iterate takes the place of the one before the last, and the final one goes to x. */
static sumac_status run(const preconditioner *self, const sumac_vector *f, bool from_zero, sumac_vector *x)
{
    const chebyshev *method = self->data;
    const double centre = (method->range.upper + method->range.lower) / 2;
    const double radius = (method->range.upper - method->range.lower) / 2;
    const sumac_vector *before = NULL, *now = from_zero ? NULL : x;
    double rho = radius / centre, momentum = 0, length = 1 / centre;
    sumac_status status = SUMAC_OK;
    for (int k = 1; k <= method->degree && !status; k++) {
        sumac_vector *next = k == method->degree || now == method->spare ? x : method->spare;
        status = step(self, f, before, now, momentum, length, next);
        before = now;
        now = next;
        length = 2 / (2 * centre - radius * rho);
        momentum = rho * length * radius / 2;
        rho = length * radius / 2;
    }
    return status;
}

static sumac_status apply(const preconditioner *self, const sumac_vector *r, sumac_vector *z)
{
    return run(self, r, true, z);
}

static sumac_status smooth(const preconditioner *self, const sumac_vector *f, sumac_vector *x)
{
    return run(self, f, false, x);
}

static void destroy(void *data)
{
    chebyshev *method = data;
    preconditioner_free(&method->jacobi);
    sumac_matrix_destroy(method->matrix);
    sumac_vector_destroy(method->spare);
}

const preconditioner_ops chebyshev_ops = {"chebyshev",
                                          sizeof(chebyshev),
                                          update,
                                          apply,
                                          destroy,
                                          .smooth = smooth,
                                          .needs_positive_definite = true};
