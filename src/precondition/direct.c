/* The direct solve: assembles a symmetric operator, and has CHOLMOD factor it on the host. Every rank factors
 * the whole matrix, which spares sending the solution back. The library is loaded on first use. */
#include <cholmod.h>
#include <dlfcn.h>
#include <math.h>
#include <string.h>

#include "comm/mail.h"
#include "linalg/matrix.h"
#include "operator/assemble.h"
#include "precondition/preconditioner.h"

#define TEXT_OF(number) #number
#define SONAME(version) "libcholmod.so." TEXT_OF(version)
#define FUNCTIONS(X)                                                                                         \
    X(start) X(finish) X(analyze) X(factorize) X(rcond) X(solve2) X(free_factor) X(free_dense)

static const double most_unknowns[] = {[EFFORT_LOW] = 2e4, [EFFORT_HIGH] = INFINITY, [EFFORT_ANY] = INFINITY};
static const double most_flops[] = {[EFFORT_LOW] = 5e8, [EFFORT_HIGH] = 5e10, [EFFORT_ANY] = INFINITY};

/* The other choice is a polynomial of over 200 steps in each of some ten iterations. With dense cells that
 * takes about so many operations for each entry of the matrix. */
static const double iterative_flops = 1e4;

/* It owns what it points to. */
typedef struct {
#define POINTER(name) __typeof__ (&cholmod_l_##name)(name);
    FUNCTIONS(POINTER)
    bool is_started;
    cholmod_common common;
    cholmod_factor *factor;
    cholmod_dense *solution, *work[2];
    double *scales;        /* of the rows and columns, to a diagonal of 1 */
    double *values;        /* a right-hand side on the host, and then its solution */
    int64_t first, length; /* this rank's first unknown, and the number on all ranks */
} direct_solver;

/* The soname is that of the header's version, since the structs change between versions. */
static sumac_status start_cholmod(direct_solver *direct)
{
    void *library = dlopen(SONAME(CHOLMOD_MAIN_VERSION), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    bool complete = library != NULL;
#define FIND(name) complete = complete && (*(void **)&direct->name = dlsym(library, "cholmod_l_" #name));
    FUNCTIONS(FIND)
    const sumac_status status =
        complete ? SUMAC_OK : FAIL(SUMAC_ERROR_UNSUPPORTED, "CHOLMOD cannot be loaded: %s", dlerror());
    if (library) dlclose(library);
    if (status) return status;
    direct->start(&direct->common);
    direct->is_started = true;
    direct->common.print = 0;
    direct->common.final_ll = true;
    /* The supernodal method calls the BLAS, whose sums may depend on its threads. METIS has global state. */
    direct->common.supernodal = CHOLMOD_SIMPLICIAL;
    direct->common.nmethods = 1;
    direct->common.method[0].ordering = CHOLMOD_AMD;
    return SUMAC_OK;
}

static sumac_status check_cholmod(const direct_solver *direct)
{
    const int error = direct->common.status;
    if (error >= CHOLMOD_OK) return SUMAC_OK;
    return error == CHOLMOD_OUT_OF_MEMORY
               ? FAIL(SUMAC_ERROR_MEMORY, "too little memory for the Cholesky factor")
               : FAIL(SUMAC_ERROR_LIMIT, "CHOLMOD failed with the status %d", error);
}

static sumac_status assemble_all_rows(sumac_operator *op, direct_solver *direct, host_csr *matrix)
{
    sumac_comm *comm = operator_comm(op);
    host_csr own = {0};
    sumac_status status = operator_assemble(op, sizeof(int64_t), comm ? &own : matrix);
    if (comm) status = csr_gather(comm, status, &own.csr, true, matrix);
    csr_free(&own);
    return comm_count(comm, status, op->output->length, &direct->first, &direct->length);
}

static double *diagonal_of(const host_csr *matrix, int64_t row)
{
    int64_t at = csr_offset(&matrix->csr, row);
    while (csr_index(&matrix->csr, at) != row) at++;
    return (double *)matrix->values + at;
}

/* With a diagonal of 1, a small pivot means a singular matrix and not a small coefficient. A row of zeros
 * gets a 1 too. Raising the diagonal at the pin of each null mode makes the matrix regular, and leaves a
 * solution of every system that has one. */
static void scale_and_pin(host_csr *matrix, const null_space *modes, double *scales)
{
    const sumac_csr *csr = &matrix->csr;
    double *values = matrix->values;
    for (int64_t row = 0; row < csr->rows; row++) {
        double *diagonal = diagonal_of(matrix, row);
        if (*diagonal == 0) *diagonal = 1;
        scales[row] = 1 / sqrt(fabs(*diagonal));
    }
    for (int64_t row = 0; row < csr->rows; row++)
        for (int64_t at = csr_offset(csr, row); at < csr_offset(csr, row + 1); at++)
            values[at] *= scales[row] * scales[csr_index(csr, at)];
    for (int k = 0; k < modes->count; k++) *diagonal_of(matrix, modes->pins[k]) *= 2;
}

/* The matrix has float64 values and 64-bit indices. `least_pivot` is relative to the largest. */
static sumac_status factor(direct_solver *direct, const sumac_csr *matrix, double flops, double least_pivot)
{
    cholmod_sparse view = {.nrow = (size_t)matrix->rows,
                           .ncol = (size_t)matrix->rows,
                           .nzmax = (size_t)matrix->entries,
                           .p = (void *)matrix->offsets,
                           .i = (void *)matrix->indices,
                           .x = (void *)matrix->values,
                           .stype = 1,
                           .itype = CHOLMOD_LONG,
                           .xtype = CHOLMOD_REAL,
                           .dtype = CHOLMOD_DOUBLE,
                           .sorted = true,
                           .packed = true};
    direct->free_factor(&direct->factor, &direct->common);
    direct->factor = direct->analyze(&view, &direct->common);
    sumac_status status = check_cholmod(direct);
    if (!status && direct->common.fl > flops)
        status = FAIL(SUMAC_ERROR_LIMIT, "the Cholesky factor would take %.2g operations", direct->common.fl);
    if (status) return status;
    direct->factorize(&view, direct->factor, &direct->common);
    status = check_cholmod(direct);
    if (!status && !(direct->rcond(direct->factor, &direct->common) >= least_pivot))
        status = FAIL(SUMAC_ERROR_SOLVE, "the coarsest level's matrix is not positive definite");
    return status;
}

/* Replaces the values by the solution of the scaled system. */
static sumac_status solve_in_place(direct_solver *direct)
{
    const size_t n = direct->factor->n;
    cholmod_dense view = {.nrow = n,
                          .ncol = 1,
                          .nzmax = n,
                          .d = n,
                          .x = direct->values,
                          .xtype = CHOLMOD_REAL,
                          .dtype = CHOLMOD_DOUBLE};
    direct->solve2(CHOLMOD_A, direct->factor, &view, NULL, &direct->solution, NULL, &direct->work[0],
                   &direct->work[1], &direct->common);
    const sumac_status status = check_cholmod(direct);
    if (!status) memcpy(direct->values, direct->solution->x, n * sizeof *direct->values);
    return status;
}

/* Two steps of inverse iteration bound it from above. The start is positive, as the lowest mode often is, and
 * irregular for when it is not. */
static sumac_status check_lowest_eigenvalue(const preconditioner *self)
{
    direct_solver *direct = self->data;
    double squares[2] = {0};
    sumac_status status = SUMAC_OK;
    for (int64_t i = 0; i < direct->length; i++) direct->values[i] = (double)(1 + i * 7919 % 1009);
    for (int k = 0; k < 2 && !status; k++) {
        status = solve_in_place(direct);
        for (int64_t i = 0; i < direct->length; i++) squares[k] += direct->values[i] * direct->values[i];
    }
    return status ? status : coarse_solver_check_eigenvalue(self, sqrt(squares[0]) / sqrt(squares[1]), 0);
}

static sumac_status update(preconditioner *self)
{
    direct_solver *direct = self->data;
    sumac_operator *op = self->system.op;
    const int64_t length = layout_global_length(op->output);
    if ((double)length > most_unknowns[self->effort])
        return FAIL(SUMAC_ERROR_LIMIT, "the Cholesky factor would have %lld rows", (long long)length);
    host_csr matrix = {0};
    sumac_status status = direct->is_started ? SUMAC_OK : start_cholmod(direct);
    if (!status && !direct->scales) status = ALLOCATE(direct->scales, length);
    if (!status && !direct->values) status = ALLOCATE(direct->values, length);
    if (!status) status = assemble_all_rows(op, direct, &matrix);
    if (!status) scale_and_pin(&matrix, self->modes, direct->scales);
    double flops = most_flops[self->effort];
    if (self->effort == EFFORT_HIGH && system_has_dense_cells(&self->system))
        flops = fmin(flops, iterative_flops * (double)matrix.csr.entries);
    if (!status) status = factor(direct, &matrix.csr, flops, 100 * precision_epsilon(op->precision));
    csr_free(&matrix);
    return status || self->least_eigenvalue == 0 ? status : check_lowest_eigenvalue(self);
}

/* It waits for the device. */
static sumac_status apply(const preconditioner *self, const sumac_vector *b, sumac_vector *x)
{
    direct_solver *direct = self->data;
    sumac_comm *comm = vector_comm(b);
    double *own = direct->values + direct->first;
    void *all = NULL;
    sumac_status status = sumac_vector_get_values(b, own, b->length);
    if (comm)
        status = comm_collect(comm, status, true, own, b->length * (int64_t)sizeof *own, &all, &(int64_t){0});
    const double *whole = comm ? all : own;
    for (int64_t i = 0; i < direct->length && !status; i++) direct->values[i] = whole[i] * direct->scales[i];
    free(all);
    if (!status) status = solve_in_place(direct);
    for (int64_t i = 0; i < direct->length; i++) direct->values[i] *= direct->scales[i];
    return status ? status : sumac_vector_set_values(x, own, x->length);
}

static void destroy(void *data)
{
    direct_solver *direct = data;
    if (!direct->is_started) return;
    direct->free_factor(&direct->factor, &direct->common);
    direct->free_dense(&direct->solution, &direct->common);
    for (int k = 0; k < 2; k++) direct->free_dense(&direct->work[k], &direct->common);
    direct->finish(&direct->common);
    free(direct->scales);
    free(direct->values);
}

const preconditioner_ops direct_ops = {"cholesky", sizeof(direct_solver),           update,           apply,
                                       destroy,    .needs_positive_definite = true, .is_costly = true};
