/* Every kernel, in every way of summing, on every shape and storage of geometry, in every mode, against the
 * reference. Each row also asserts which kernel ran, and how it summed. All meshes have fixed unknowns, and
 * those of tensor cells also hanging nodes. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "operator/compare.h"
#include "operator/operator.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

typedef struct {
    const char *name;
    const char *sums; /* for SUMAC_CUDA_SUMS; the other back ends have only colors */
    kernel_kind kind;
    bool spilled;
    bool dense; /* it has a row for each of shape_cases */
    bool quads; /* it takes only degrees from 3 on in 3D, and from 7 on in 2D, at which CUDA's threads share
                   their cells */
} kernel_case;

static const kernel_case kernel_cases[] = {
    {"tuned", "colored", .kind = KERNEL_TUNED},
    {"tuned", "deferred", .kind = KERNEL_TUNED},
    {"separable", "colored", .kind = KERNEL_SEPARABLE},
    {"separable", "deferred", .kind = KERNEL_SEPARABLE},
    {"patches", "patches", .kind = KERNEL_PATCHES},
    {"general", "colored", .kind = KERNEL_GENERAL},
    {"general", "deferred", .kind = KERNEL_GENERAL},
    {"dense, tuned", "colored", KERNEL_TUNED, .dense = true},
    {"dense, patches", "patches", KERNEL_PATCHES, .dense = true},
    {"dense, quads", "patches", KERNEL_PATCHES, .dense = true, .quads = true},
    {"dense, general", "colored", KERNEL_GENERAL, .dense = true},
    {"dense, general", "deferred", KERNEL_GENERAL, .dense = true},
    {"tuned, spilled", "colored", KERNEL_TUNED, .spilled = true},
    {"tuned, spilled", "deferred", KERNEL_TUNED, .spilled = true},
    {"separable, spilled", "colored", KERNEL_SEPARABLE, .spilled = true},
    {"separable, spilled", "deferred", KERNEL_SEPARABLE, .spilled = true},
};

/* A short run takes the first in all modes, and on the CPU the others in the plain one. */
static const shape_set shape_cases[] = {TETRAHEDRA, TRIANGLES, PRISMS, PYRAMIDS};

typedef enum {
    RIGHT_ANGLES,
    AFFINE,
    MULTILINEAR,
    STORED,
    MIXED
} geometry_case;
static const char *const geometry_names[] = {"right angles", "affine", "multilinear", "stored", "mixed"};

/* Each is applied, and gives its diagonal and its matrix. */
typedef struct {
    const char *name;
    bool transposed, jacobian;
} mode_case;

static const mode_case mode_cases[] = {{"plain", false, false},
                                       {"transpose", true, false},
                                       {"Jacobian", false, true},
                                       {"Jacobian's transpose", true, true}};

typedef struct {
    int dim, degree, components;
    sumac_quadrature quadrature;
    int points;
    sumac_precision precision;
} element_case;

/* A short run takes the first. */
static const element_case element_cases[] = {
    {3, 2, 1, SUMAC_GAUSS, 3, SUMAC_FLOAT64},   {3, 1, 3, SUMAC_GAUSS, 3, SUMAC_FLOAT32},
    {3, 4, 2, SUMAC_LOBATTO, 5, SUMAC_FLOAT64}, {2, 3, 1, SUMAC_GAUSS, 5, SUMAC_FLOAT64},
    {2, 2, 3, SUMAC_LOBATTO, 3, SUMAC_FLOAT32},
};

typedef struct {
    kernel_case kernel;
    mode_case mode;
    geometry_case geometry;
    element_case element;
    shape_set shapes; /* of a dense kernel */
    char name[160];
} table_row;

/* ---- The reference ---- */

static const double coefficient = 2.5, velocity[3] = {3, -2, 1};

/* Right angles go with an isotropic physics, for which they have shortcuts. With a dense basis these rows
 * have affine cells, and the mixed ones take that physics too. The others take one that is not symmetric. */
static bool is_helmholtz(const table_row *row)
{
    return row->geometry == RIGHT_ANGLES || (row->kernel.dense && row->geometry == MIXED);
}

typedef struct {
    const table_row *row;
    const reference_space *space;
    const double *state;
} integrand_data;

/* The derivative of minimal_surface.c at the state s. It is symmetric. */
static void linearize(int dim, const reference_jet *s, const reference_jet *u, reference_jet *v)
{
    double area = 1, along = 0;
    for (int i = 0; i < dim; i++) area += s->gradient[i] * s->gradient[i];
    for (int i = 0; i < dim; i++) along += s->gradient[i] * u->gradient[i];
    v->value = 3 * coefficient * s->value * s->value * u->value;
    for (int i = 0; i < dim; i++)
        v->gradient[i] = (u->gradient[i] - s->gradient[i] * along / area) / sqrt(area);
}

static void advect(int dim, bool transposed, const reference_jet *u, reference_jet *v)
{
    for (int i = 0; i < (dim == 2 ? 2 : 3); i++) {
        v->gradient[i] = coefficient * u->gradient[i] + (transposed ? velocity[i] * u->value : 0);
        v->value += transposed ? 0 : velocity[i] * u->gradient[i];
    }
}

static void integrand(const reference_point *at, const reference_jet *u, reference_jet *v, void *context)
{
    const integrand_data *data = context;
    const table_row *row = data->row;
    reference_jet state[REFERENCE_MAX_COMPONENTS];
    if (row->mode.jacobian) reference_evaluate(data->space, data->state, at, state);
    for (int k = 0; k < row->element.components; k++) {
        if (row->mode.jacobian) {
            linearize(at->dim, &state[k], &u[k], &v[k]);
        } else if (is_helmholtz(row)) {
            v[k] = u[k];
            v[k].value *= coefficient;
        } else {
            advect(at->dim, row->mode.transposed, &u[k], &v[k]);
        }
    }
}

/* ---- The library ---- */

/* Such a row needs a mesh of several patches. */
static bool is_paired(const table_row *row)
{
    return row->kernel.dense && row->kernel.kind == KERNEL_PATCHES;
}

static sumac_mesh *graded_box(int dim)
{
    sumac_mesh *coarse = NULL, *fine = NULL;
    assert_ok(sumac_mesh_create_box(SUMAC_BOX(.dim = dim, .cells = {3, 2, dim - 2}, .upper = {1, 0.7, 1.3}),
                                    &coarse));
    assert_ok(sumac_mesh_adapt(coarse, 6, (const int8_t[]){1, 0, 0, 0, 1, 0}, &fine));
    sumac_mesh_destroy(coarse);
    return fine;
}

static sumac_mesh *mesh_of(const table_row *row)
{
    static const grid_shape shapes[] = {[AFFINE] = GRID_AFFINE,
                                        [MULTILINEAR] = GRID_MULTILINEAR,
                                        [STORED] = GRID_CURVED,
                                        [MIXED] = GRID_MIXED};
    const int dim = row->element.dim;
    const cell_form form = row->geometry == STORED  ? CELLS_CURVED
                           : row->geometry == MIXED ? CELLS_PARTLY_CURVED
                                                    : CELLS_AFFINE;
    if (row->kernel.dense)
        return shape_mesh(row->shapes, dim == 2 ? 6 : row->geometry == MIXED ? 4 : 2 + is_paired(row), form);
    if (row->geometry == RIGHT_ANGLES) return graded_box(dim);
    return GRID_MESH(dim, {3, 2, 1}, shapes[row->geometry], .split = 0x11,
                     .copies = row->geometry == MIXED ? 4 : 1);
}

/* Of tensor cells the general kernel takes what has fewer points than nodes. */
static int points_of(const table_row *row)
{
    return row->kernel.kind == KERNEL_GENERAL && !row->kernel.dense ? row->element.degree
                                                                    : row->element.points;
}

static void replace(sumac_operator **op, sumac_operator *derived)
{
    sumac_operator_destroy(*op);
    *op = derived;
}

static sumac_operator *operator_for(const table_row *row, const setting *place, const sumac_vector *state)
{
    const sumac_operator_options *options =
        SUMAC_OPERATOR(.constraints = place->fixed, .quadrature = row->element.quadrature,
                       .points = points_of(row), .precision = row->element.precision);
    sumac_operator *derived = NULL;
    sumac_operator *op =
        row->mode.jacobian
            ? operator_from_file(place->space, "minimal_surface", options)
            : operator_of(place->space, is_helmholtz(row) ? sumac_helmholtz() : sumac_advection_diffusion(),
                          options);
    set_scalar(op, "c", coefficient);
    if (row->mode.jacobian) {
        assert_ok(sumac_operator_create_jacobian(op, state, NULL, &derived));
        replace(&op, derived);
    } else if (!is_helmholtz(row)) {
        assert_ok(sumac_operator_set_parameter(op, "velocity", velocity, row->element.dim));
    }
    if (row->mode.transposed) {
        assert_ok(sumac_operator_create_transpose(op, &derived));
        replace(&op, derived);
    }
    return op;
}

/* ---- One row ---- */

static bool is_cuda(const char *backend)
{
    return !strncmp(backend, "cuda", 4);
}

/* A Jacobian reads two vectors, which on tensor cells only the kernel by lines can. Portable kernels by lines
 * have no other mode than the plain one, and no dense basis. */
static kernel_kind expected_kernel(const table_row *row)
{
    const bool portable = !strcmp(test_backend(), "kokkos:portable");
    if (row->kernel.kind == KERNEL_GENERAL ||
        (portable && (row->mode.jacobian || row->mode.transposed || row->kernel.dense)))
        return KERNEL_GENERAL;
    return row->mode.jacobian && !row->kernel.dense ? KERNEL_TUNED : row->kernel.kind;
}

static void assert_setup_is_the_rows(const table_row *row, const sumac_operator *op)
{
    const operator_term *term = op->terms[0].term;
    const sumac_operator_info info = info_of_operator(op);
    assert_int_equal(term->loops->setup.schedule.sums == SUM_DEFERRED, !strcmp(row->kernel.sums, "deferred"));
    assert_int_equal(term->loops->kernels.packing.sums == SUM_PATCHES,
                     expected_kernel(row) == KERNEL_PATCHES && !is_paired(row));
    assert_int_equal(term->loops->kernels.packing.sums == SUM_PAIRED, is_paired(row));
    if (row->kernel.quads) assert_non_null(strstr(info.kernel, "quads"));
    assert_int_equal(strstr(info.kernel, "spilled") != NULL, row->kernel.spilled);
    assert_int_equal(info.affine_cells > 0, row->geometry <= AFFINE || row->geometry == MIXED);
    assert_int_equal(info.multilinear_cells > 0,
                     row->geometry == MULTILINEAR || (row->geometry == MIXED && !row->kernel.dense));
    assert_int_equal(info.stored_cells > 0, row->geometry >= STORED);
    assert_int_equal(term->loops->kernels.plan.basis, row->kernel.dense ? BASIS_DENSE : BASIS_TENSOR);
    assert_int_equal(info.masked_cells > 0, !row->kernel.dense);
}

/* Frees `got`. Differences are good to about epsilon^(2/3). */
static void assert_job_agrees(const table_row *row, const sumac_operator *op, kernel_kind kernel, double *got,
                              const double *want, const char *job)
{
    const int64_t n = info_of_operator(op).rows;
    const sumac_precision precision = row->element.precision;
    assert_int_equal(op->terms[0].term->loops->kernels.last_run, kernel);
    op->terms[0].term->loops->kernels.last_run = KERNEL_NONE;
    if (row->mode.jacobian)
        assert_values_within(got, want, n, precision == SUMAC_FLOAT32 ? 1e-3 : 1e-8, job);
    else
        assert_values_agree(got, want, n, precision, job);
    free(got);
}

static void row_agrees_with_the_reference(void **state)
{
    const table_row *row = *state;
    const element_case *sizes = &row->element;
    assert_int_equal(setenv("SUMAC_CUDA_SUMS", row->kernel.sums, 1), 0);
    assert_int_equal(setenv("SUMAC_CUDA_SHARED", row->kernel.spilled ? "0" : "", 1), 0);
    setting place = setting_create(mesh_of(row), sizes->degree, sizes->components);
    place.fixed = constraints_at_random(place.space);
    double *x = random_values(place.n, 1), *at = random_values(place.n, 2);
    for (int64_t i = 0; i < place.n; i++) at[i] /= 16;
    sumac_vector *linearized_at = vector_of(at, place.n, sizes->precision);
    sumac_operator *op = operator_for(row, &place, linearized_at);
    assert_setup_is_the_rows(row, op);

    integrand_data data = {row, place.reference, at};
    const reference_form form = {place.reference, place.reference, sizes->quadrature,
                                 points_of(row),  integrand,       .context = &data};
    double *product = expected_product(&form, place.fixed, 1, x);
    double *diagonal = expected_diagonal(&form, place.fixed, 1);
    /* The second apply finds the ticket, the counts and the slots that the first has left. */
    for (int round = 0; round < 2; round++)
        assert_job_agrees(row, op, expected_kernel(row), product_of(op, x), product, "apply");
    assert_job_agrees(row, op, is_paired(row) ? KERNEL_PATCHES : KERNEL_GENERAL, diagonal_of(op), diagonal,
                      "diagonal");
    assert_job_agrees(row, op, KERNEL_GENERAL, assembled_product_of(op, x), product, "matrix");

    free(product);
    free(diagonal);
    free(x);
    free(at);
    sumac_operator_destroy(op);
    sumac_vector_destroy(linearized_at);
    setting_destroy(&place);
}

/* ---- The table ---- */

static bool exists(const table_row *row)
{
    const kernel_case *kernel = &row->kernel;
    const element_case *sizes = &row->element;
    if (kernel->dense && row->geometry == MULTILINEAR) return false;
    if (kernel->dense && !is_cuda(test_backend())) return kernel->kind == KERNEL_TUNED;
    if (kernel->dense) return kernel->kind != KERNEL_TUNED;
    if (!is_cuda(test_backend()))
        return !strcmp(kernel->sums, "colored") && !kernel->spilled && kernel->kind != KERNEL_SEPARABLE;
    if (kernel->kind == KERNEL_PATCHES) return sizes->dim == 3 && sizes->degree <= 2;
    const bool separates = sizes->dim == 3 && row->geometry == RIGHT_ANGLES;
    return kernel->kind == KERNEL_GENERAL || (kernel->kind == KERNEL_SEPARABLE) == separates;
}

/* What only a full run takes. Each row costs a compilation, and a spilled kernel is the same
 * code. */
static bool is_long(const table_row *row, int variant)
{
    const bool plain_on_cpu = !row->mode.jacobian && !row->mode.transposed && !is_cuda(test_backend());
    return variant > 0 || row->kernel.spilled || (row->mode.jacobian && row->mode.transposed) ||
           (row->geometry == MIXED && !(row->kernel.dense && plain_on_cpu)) ||
           (row->kernel.dense && row->kernel.kind == KERNEL_GENERAL &&
            (row->mode.jacobian || row->mode.transposed)) ||
           (row->shapes != shape_cases[0] && (!plain_on_cpu || row->geometry == MIXED));
}

/* The kernels do not know the shape, and the emulator compiles slowly. So there only the first shape has all
 * elements. */
static bool is_left_to_a_gpu(const table_row *row, int variant)
{
    return getenv("SUMAC_CUDA_LIBRARY") && variant > 0 && row->shapes != shape_cases[0];
}

static void raise_degree(element_case *sizes)
{
    const int least = sizes->dim == 3 ? 3 : 7, more = sizes->degree < least ? least - sizes->degree : 0;
    sizes->degree += more;
    sizes->points += more;
}

int main(void)
{
    enum {
        OF_SHAPE = COUNT(geometry_names) * COUNT(mode_cases),
        OF_KERNEL = COUNT(shape_cases) * OF_SHAPE,
        OF_ELEMENT = COUNT(kernel_cases) * OF_KERNEL,
        MOST_ROWS = COUNT(element_cases) * OF_ELEMENT
    };
    static table_row rows[MOST_ROWS];
    static struct CMUnitTest tests[MOST_ROWS];
    size_t count = 0;
    for (int k = 0; k < MOST_ROWS; k++) {
        table_row *row = &rows[count];
        *row = (table_row){kernel_cases[k % OF_ELEMENT / OF_KERNEL], mode_cases[k % COUNT(mode_cases)],
                           k % OF_SHAPE / COUNT(mode_cases),         element_cases[k / OF_ELEMENT],
                           shape_cases[k % OF_KERNEL / OF_SHAPE],    ""};
        if (row->kernel.dense) {
            row->element.dim = shape_set_dim(row->shapes);
            row->element.quadrature = SUMAC_GAUSS;
            if (row->kernel.quads) raise_degree(&row->element);
        } else if (row->shapes != shape_cases[0]) {
            continue;
        }
        if (!exists(row) || is_left_to_a_gpu(row, k / OF_ELEMENT)) continue;
        if (!is_wanted_anywhere(!is_long(row, k / OF_ELEMENT))) continue;
        snprintf(row->name, sizeof row->name, "%s, %s sums, %s, %s, %s, element %d", row->kernel.name,
                 row->kernel.sums, row->kernel.dense ? shape_set_names[row->shapes] : "tensor cells",
                 geometry_names[row->geometry], row->mode.name, k / OF_ELEMENT);
        tests[count++] = (struct CMUnitTest){row->name, row_agrees_with_the_reference, .initial_state = row};
    }
    return _cmocka_run_group_tests("table", tests, count, harness_open, harness_close);
}
