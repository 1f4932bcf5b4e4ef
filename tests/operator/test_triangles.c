/* Operators on triangles, alone and beside quadrilaterals. The spaces hold polynomials, so v . A u must be an
 * integral over the unit square, which the reference's rule gives without any mesh. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "operator/compare.h"
#include "operator/triangles.h"

enum {
    N = 3 /* squares in each direction */
};

/* Component c is (a . x + b)^degree, with other a and b for each component and seed. */
typedef struct {
    int degree, components, seed;
} polynomial;

static reference_jet jet_of(const polynomial *f, int c, const double x[3])
{
    const double a[2] = {cos(1 + c + 3 * f->seed) / 2, sin(2 + c + 2 * f->seed) / 2};
    const double base = a[0] * x[0] + a[1] * x[1] + 0.7,
                 slope = f->degree * pow(base, fmax(0, f->degree - 1));
    return (reference_jet){pow(base, f->degree), {slope * a[0], slope * a[1]}};
}

static void evaluate(const double *x, double *values, void *context)
{
    const polynomial *f = context;
    for (int c = 0; c < f->components; c++) values[c] = jet_of(f, c, x).value;
}

static double *interpolate(const sumac_space *space, polynomial f)
{
    double *values = reference_allocate(unknowns_of(space), sizeof *values);
    assert_ok(sumac_space_interpolate(space, evaluate, &f, values, unknowns_of(space)));
    return values;
}

static double integrand_at(reference_integrand *integrand, const reference_point *at, polynomial u,
                           polynomial v)
{
    reference_jet trial[2] = {0}, test[2] = {0};
    for (int c = 0; c < u.components; c++) trial[c] = jet_of(&u, c, at->x);
    integrand(at, trial, test, NULL);
    double sum = 0;
    for (int c = 0; c < v.components; c++) {
        const reference_jet jet = jet_of(&v, c, at->x);
        sum += test[c].value * jet.value + dot_values(test[c].gradient, jet.gradient, 2);
    }
    return sum;
}

/* Over the square's side with this tag, or for 0 over the square. */
static double exact_integral(reference_integrand *integrand, int tag, polynomial u, polynomial v)
{
    const reference_rule rule = reference_rule_create(SUMAC_GAUSS, 20);
    double sum = 0;
    for (int q = 0; q < (tag ? rule.n : rule.n * rule.n); q++) {
        reference_point at = {.dim = 2};
        const double weight = reference_tensor_point(&rule, tag ? 1 : 2, q, at.x);
        if (tag) {
            const int axis = (tag - 1) / 2;
            at.x[1 - axis] = rule.points[q];
            at.x[axis] = (tag - 1) % 2;
            at.normal[axis] = 2 * at.x[axis] - 1;
        }
        sum += weight * integrand_at(integrand, &at, u, v);
    }
    return sum;
}

/* v . A u, within the rounding of its terms. */
static void assert_pairing(sumac_operator *op, const sumac_space *trial, polynomial u,
                           const sumac_space *test, polynomial v, double want)
{
    double *x = interpolate(trial, u), *z = interpolate(test, v), *y = product_of(op, x), size = fabs(want);
    for (int64_t i = 0; i < unknowns_of(test); i++) size += fabs(y[i] * z[i]);
    const double share = info_of_operator(op).precision == SUMAC_FLOAT32 ? 1e-4 : 1e-11;
    assert_near(dot_values(z, y, unknowns_of(test)), want, share * size);
    free(x);
    free(y);
    free(z);
}

static void sloping(const double *x, double *value, void *context)
{
    *value = 1 + x[0] + 2 * x[1];
}

static void helmholtz(const reference_point *at, const reference_jet *u, reference_jet *v, void *context)
{
    *v = *u;
    v->value *= 1 + at->x[0] + 2 * at->x[1];
}

static void elasticity(const reference_point *at, const reference_jet *u, reference_jet *v, void *context)
{
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 2; j++)
            v[i].gradient[j] =
                u[i].gradient[j] + u[j].gradient[i] + (i == j) * 3 * (u[0].gradient[0] + u[1].gradient[1]);
}

static void nitsche(const reference_point *at, const reference_jet *u, reference_jet *v, void *context)
{
    v->value = (1 + at->x[0] + 2 * at->x[1]) * u->value - dot_values(u->gradient, at->normal, 2);
    for (int i = 0; i < 2; i++) v->gradient[i] = u->value / 2 * at->normal[i];
}

static void divergence(const reference_point *at, const reference_jet *u, reference_jet *v, void *context)
{
    v->value = -u[0].gradient[0] - u[1].gradient[1];
}

static void check_cell_terms(const sumac_mesh *mesh, int degree, sumac_precision precision,
                             sumac_geometry geometry)
{
    const int exact_degree = degree / info_of_mesh(mesh).geometry_degree;
    const sumac_operator_options *options =
        SUMAC_OPERATOR(.points = degree + 3, .precision = precision, .geometry = geometry);
    for (int components = 1; components <= 2; components++) {
        sumac_space *space = space_on(mesh, degree, components);
        sumac_operator *op =
            operator_of(space, components == 1 ? sumac_helmholtz() : sumac_elasticity(), options);
        if (components == 1)
            assert_ok(sumac_operator_set_function(op, "c", sloping, NULL, 1));
        else
            set_scalar(op, "lambda", 3);
        const polynomial u = {exact_degree, components, 0}, v = {exact_degree, components, 1};
        assert_pairing(op, space, u, space, v,
                       exact_integral(components == 1 ? helmholtz : elasticity, 0, u, v));
        sumac_operator_destroy(op);
        sumac_space_destroy(space);
    }
}

static void cell_terms_integrate_polynomials_exactly(void **state)
{
    for (int split = N - 1; split <= N; split++)
        for (int geometry_degree = 1; geometry_degree <= 2; geometry_degree++) {
            sumac_mesh *mesh = triangle_mesh(N, split, geometry_degree);
            for (int degree = geometry_degree; degree <= SUMAC_MAX_DEGREE; degree++)
                if (is_wanted_anywhere(degree <= 3 || degree == 8))
                    check_cell_terms(mesh, degree, SUMAC_FLOAT64, SUMAC_GEOMETRY_AUTO);
            check_cell_terms(mesh, 4, SUMAC_FLOAT32, SUMAC_GEOMETRY_AUTO);
            check_cell_terms(mesh, 4, SUMAC_FLOAT64, SUMAC_GEOMETRY_STORED);
            sumac_mesh_destroy(mesh);
        }
}

static void face_terms_integrate_polynomials_exactly(void **state)
{
    for (int geometry_degree = 1; geometry_degree <= 2; geometry_degree++) {
        sumac_mesh *mesh = triangle_mesh(N, N - 1, geometry_degree);
        sumac_space *space = space_on(mesh, 4, 1);
        const polynomial u = {4 / geometry_degree, 1, 0}, v = {4 / geometry_degree, 1, 1};
        const char *const tags[] = {"1", "2", "3", "4", NULL};
        double whole = 0;
        for (int k = 0; k < 5; k++) {
            sumac_operator *op = operator_from_file(
                space, "nitsche",
                SUMAC_OPERATOR(.domain = SUMAC_ON_FACES, .tag = tags[k], .quadrature_degree = 9));
            assert_ok(sumac_operator_set_function(op, "c", sloping, NULL, 1));
            const double want = tags[k] ? exact_integral(nitsche, k + 1, u, v) : whole;
            assert_int_equal(info_of_operator(op).data_rows, tags[k] ? N : 4 * N);
            assert_pairing(op, space, u, space, v, want);
            whole += want;
            sumac_operator_destroy(op);
        }
        sumac_space_destroy(space);
        sumac_mesh_destroy(mesh);
    }
}

static void fields_may_have_different_degrees(void **state)
{
    sumac_mesh *mesh = triangle_mesh(N, N - 1, 1);
    sumac_space *velocity = space_on(mesh, 3, 2), *pressure = space_on(mesh, 2, 1);
    sumac_operator *op = operator_from_file(
        velocity, "divergence", SUMAC_OPERATOR(.fields = &(sumac_field){"q", pressure, NULL}, .n_fields = 1));
    sumac_operator *transpose = NULL;
    assert_ok(sumac_operator_create_transpose(op, &transpose));
    const polynomial u = {3, 2, 0}, q = {2, 1, 1};
    assert_pairing(op, velocity, u, pressure, q, exact_integral(divergence, 0, u, q));
    assert_pairing(transpose, pressure, q, velocity, u, exact_integral(divergence, 0, u, q));
    sumac_operator_destroy(transpose);
    sumac_operator_destroy(op);
    sumac_space_destroy(pressure);
    sumac_space_destroy(velocity);
    sumac_mesh_destroy(mesh);
}

/* [column][row], from one apply for each column. */
static double *columns_of(sumac_operator *op, int64_t n)
{
    double *columns = reference_allocate(n * n, sizeof *columns), *unit = reference_allocate(n, sizeof *unit);
    for (int64_t j = 0; j < n; j++) {
        unit[j] = 1;
        double *y = product_of(op, unit);
        memcpy(columns + j * n, y, n * sizeof *y);
        unit[j] = 0;
        free(y);
    }
    free(unit);
    return columns;
}

static void assert_jobs_agree_with_the_columns(sumac_operator *op)
{
    const int64_t n = info_of_operator(op).rows;
    double *columns = columns_of(op, n), *x = random_values(n, 1), *old = random_values(n, 2);
    double *want[3]; /* the diagonal, A^T x, and 2 A x - 3 y */
    for (int k = 0; k < 3; k++) want[k] = reference_allocate(n, sizeof(double));
    for (int64_t i = 0; i < n; i++) {
        want[0][i] = columns[i * n + i];
        want[1][i] = dot_values(columns + i * n, x, n);
        want[2][i] = -3 * old[i];
        for (int64_t j = 0; j < n; j++) want[2][i] += 2 * columns[j * n + i] * x[j];
    }
    sumac_operator *transpose = NULL;
    sumac_matrix *matrix = NULL;
    assert_ok(sumac_operator_create_transpose(op, &transpose));
    assert_ok(sumac_matrix_create(the_device, NULL, &matrix));
    assert_ok(sumac_operator_assemble(op, matrix));
    sumac_vector *in = vector_of(x, n, SUMAC_FLOAT64);
    sumac_vector *by_loops = vector_of(old, n, SUMAC_FLOAT64), *by_matrix = vector_of(old, n, SUMAC_FLOAT64);
    assert_ok(sumac_operator_apply_scaled(op, 2, in, -3, by_loops));
    assert_ok(sumac_matrix_apply_scaled(matrix, 2, in, -3, by_matrix));
    assert_results_agree(op, diagonal_of(op), want[0], "the diagonal");
    assert_results_agree(op, product_of(transpose, x), want[1], "the transpose");
    assert_results_agree(op, values_of(by_matrix), values_of(by_loops), "the matrix");
    assert_results_agree(op, values_of(by_loops), want[2], "the scaled apply");
    sumac_vector_destroy(in);
    sumac_vector_destroy(by_loops);
    sumac_vector_destroy(by_matrix);
    sumac_matrix_destroy(matrix);
    sumac_operator_destroy(transpose);
    free(columns);
    free(x);
    free(old);
}

/* The tags leave entries of y that no loop writes, and loops without cells. */
static void every_job_agrees_with_the_applies(void **state)
{
    sumac_mesh *mesh = triangle_mesh(N, N - 1, 2);
    sumac_space *space = space_on(mesh, 3, 2);
    sumac_constraints *fixed = constraints_at_random(space);
    sumac_operator *ops[4] = {
        operator_of(space, sumac_elasticity(), SUMAC_OPERATOR(.constraints = fixed, .tag = "7")),
        operator_from_file(space, "nitsche", SUMAC_OPERATOR(.constraints = fixed, .domain = SUMAC_ON_FACES)),
        operator_of(space, sumac_mass(),
                    SUMAC_OPERATOR(.constraints = fixed, .domain = SUMAC_ON_FACES, .tag = "1"))};
    assert_ok(sumac_operator_create_sum(3, ops, (double[]){1, 0.5, -2}, &ops[3]));
    for (int k = 0; k < 4; k++) assert_jobs_agree_with_the_columns(ops[k]);
    for (int k = 0; k < 4; k++) sumac_operator_destroy(ops[k]);
    sumac_constraints_destroy(fixed);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
}

static void a_jacobian_is_the_derivative_of_its_residual(void **state)
{
    sumac_mesh *mesh = triangle_mesh(N, N - 1, 1);
    sumac_space *space = space_on(mesh, 2, 1);
    const int64_t n = unknowns_of(space);
    const double step = 1e-6;
    double *u = random_values(n, 1), *direction = random_values(n, 2);
    sumac_vector *at = vector_of(u, n, SUMAC_FLOAT64);
    sumac_operator *residual = operator_from_file(space, "minimal_surface", NULL), *jacobian = NULL;
    assert_ok(sumac_operator_create_jacobian(residual, at, NULL, &jacobian));
    for (int64_t i = 0; i < n; i++) u[i] += step * direction[i];
    double *want = product_of(residual, u);
    for (int64_t i = 0; i < n; i++) u[i] -= 2 * step * direction[i];
    double *behind = product_of(residual, u), *got = product_of(jacobian, direction);
    for (int64_t i = 0; i < n; i++) want[i] = (want[i] - behind[i]) / (2 * step);
    assert_values_within(got, want, n, 1e-7, "the Jacobian");
    double *const arrays[] = {u, direction, want, behind, got};
    for (int k = 0; k < 5; k++) free(arrays[k]);
    sumac_operator_destroy(jacobian);
    sumac_operator_destroy(residual);
    sumac_vector_destroy(at);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
}

/* The flux c grad u is stored at each point of the rows that run. c is the row's number plus 1. */
static void data_has_a_row_for_each_cell_of_each_shape(void **state)
{
    enum {
        ROWS = N * (2 * N - 1)
    };
    sumac_mesh *mesh = triangle_mesh(N, N - 1, 1);
    sumac_space *space = space_on(mesh, 2, 1);
    sumac_operator *op =
        operator_from_file(space, "flux", SUMAC_OPERATOR(.tag = "7", .quadrature_degree = 2));
    int64_t offsets[ROWS + 1];
    int32_t colors[ROWS];
    double c[ROWS];
    for (int row = 0; row < ROWS; row++) c[row] = row + 1;
    assert_ok(sumac_operator_get_row_offsets(op, offsets, ROWS + 1));
    assert_ok(sumac_operator_get_colors(op, colors, ROWS));
    double(*x)[2] = reference_allocate(offsets[ROWS], sizeof *x);
    assert_ok(sumac_operator_get_points(op, *x, 2 * offsets[ROWS]));
    sumac_vector *by_cell = vector_of(c, ROWS, SUMAC_FLOAT64);
    sumac_vector *stored = vector_of(NULL, 2 * offsets[ROWS], SUMAC_FLOAT64);
    assert_ok(sumac_operator_set_cell_data(op, "c", by_cell));
    assert_ok(sumac_operator_set_output(op, "flux", stored));

    const polynomial f = {2, 1, 0};
    double *u = interpolate(space, f), *y = product_of(op, u), *flux = values_of(stored);
    int active = 0;
    for (int row = 0; row < ROWS; row++) {
        const int64_t first = offsets[row], points = offsets[row + 1] - first;
        active += colors[row] >= 0;
        for (int64_t k = 0; k < 2 * points; k++) {
            const double *at = x[first + k % points], got = flux[2 * first + k];
            const double want = c[row] * jet_of(&f, 0, (double[3]){at[0], at[1]}).gradient[k / points];
            assert_true(colors[row] < 0 ? isnan(got) : fabs(got - want) < 1e-12);
        }
    }
    assert_int_equal(active, ROWS / N);
    assert_near(integral_of(op, u, "energy"), dot_values(u, y, unknowns_of(space)), 1e-12);
    void *const arrays[] = {x, u, y, flux};
    for (int k = 0; k < 4; k++) free(arrays[k]);
    sumac_vector_destroy(by_cell);
    sumac_vector_destroy(stored);
    sumac_operator_destroy(op);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
}

static void a_promise_is_probed_on_each_shape(void **state)
{
    enum {
        ROWS = N * (2 * N - 1)
    };
    sumac_physics *physics = NULL;
    assert_ok(
        sumac_physics_create("cubic.c",
                             "#include <sumac/pointwise.h>\n"
                             "SUMAC_TRIAL(u, scalar, value)\nSUMAC_TEST(v, scalar, value)\n"
                             "SUMAC_PARAMETER(c, scalar, 0)\nSUMAC_PROPERTIES(linear)\n"
                             "SUMAC_POINTWISE(in, out) { out->v = in->u * (1 + in->c * in->u * in->u); }\n",
                             &physics));
    sumac_mesh *mesh = triangle_mesh(N, N - 1, 1);
    sumac_space *space = space_on(mesh, 1, 1);
    sumac_operator *op = operator_of(space, physics, NULL);
    sumac_vector *y = vector_of(NULL, unknowns_of(space), SUMAC_FLOAT64);
    for (int row = 0; row < ROWS; row += ROWS - 1) {
        double c[ROWS] = {0};
        c[row] = 1;
        sumac_vector *data = vector_of(c, ROWS, SUMAC_FLOAT64);
        assert_ok(sumac_operator_set_cell_data(op, "c", data));
        assert_refused(sumac_operator_diagonal(op, y), SUMAC_ERROR_ARGUMENT, "is not linear");
        set_scalar(op, "c", 0);
        assert_ok(sumac_operator_diagonal(op, y));
        sumac_vector_destroy(data);
    }
    sumac_vector_destroy(y);
    sumac_operator_destroy(op);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
    sumac_physics_destroy(physics);
}

static void lobatto_rules_are_refused_by_name(void **state)
{
    sumac_mesh *mesh = triangle_mesh(N, N - 1, 1);
    sumac_space *space = space_on(mesh, 2, 1);
    sumac_operator *op = NULL;
    assert_refused(sumac_operator_create(the_device, space, sumac_mass(),
                                         SUMAC_OPERATOR(.quadrature = SUMAC_LOBATTO), &op),
                   SUMAC_ERROR_UNSUPPORTED, "triangles");
    assert_null(op);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cell_terms_integrate_polynomials_exactly),
        cmocka_unit_test(face_terms_integrate_polynomials_exactly),
        cmocka_unit_test(fields_may_have_different_degrees),
        cmocka_unit_test(every_job_agrees_with_the_applies),
        cmocka_unit_test(a_jacobian_is_the_derivative_of_its_residual),
        cmocka_unit_test(data_has_a_row_for_each_cell_of_each_shape),
        cmocka_unit_test(a_promise_is_probed_on_each_shape),
        cmocka_unit_test(lobatto_rules_are_refused_by_name),
    };
    /* Each loop costs the emulator a compilation. */
    const struct CMUnitTest sample[] = {cmocka_unit_test(lobatto_rules_are_refused_by_name)};
    if (!test_device_is_emulated() || test_is_full()) return RUN_ON_DEVICE(tests);
    print_message("The other tests are left to a full run\n");
    return RUN_ON_DEVICE(sample);
}
