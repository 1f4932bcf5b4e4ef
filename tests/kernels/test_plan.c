/* Which basis a cell loop's plan takes, and its modes. */
#include <math.h>

#include "kernels/plan.h"
#include "support/support.h"

#define LINEAR "SUMAC_PROPERTIES(linear) "
#define VALUES "SUMAC_TRIAL(u, scalar, value) SUMAC_TEST(v, scalar, value) "
#define GRADIENTS "SUMAC_TRIAL(u, scalar, gradient) SUMAC_TEST(v, scalar, gradient) "
#define ADVECTION "SUMAC_TRIAL(u, scalar, gradient) SUMAC_TEST(v, scalar, value, gradient) "
#define BODY "SUMAC_POINTWISE(in, out) {}"

static sumac_status make_plan(const char *text, const element *trial, const element *test, int n_points,
                              bool transposed, cell_plan *plan, plan_tables *tables)
{
    physics_declaration declaration;
    quadrature points = {0};
    assert_ok(physics_parse("a.c", text, &declaration));
    assert_ok(quadrature_create(test->cell, SUMAC_GAUSS, 2 * n_points - 1, &points));
    const plan_request request = {.declaration = &declaration,
                                  .quadrature = &points,
                                  .transposed = transposed,
                                  .instances = 1,
                                  .map_size = trial->n_dofs + test->n_dofs,
                                  .trial = {{trial, 1, test->n_dofs}},
                                  .test = {{test, 1, 0}},
                                  .read_only = {{test, 1, 0}}};
    const sumac_status status = plan_create(&request, plan, tables);
    quadrature_free(&points);
    return status;
}

static sumac_status plan_load(const element *e, cell_plan *plan)
{
    plan_tables tables = {0};
    const sumac_status status =
        make_plan("SUMAC_TEST(v, scalar, value) " BODY, e, e, 2, false, plan, &tables);
    free(tables.numbers);
    return status;
}

static void a_hexahedron_needs_a_tensor_product_basis(void **state)
{
    const element *lagrange = NULL;
    cell_plan plan;
    assert_ok(element_create(&reference_hexahedron, SUMAC_LAGRANGE, 1, &lagrange));
    assert_ok(plan_load(lagrange, &plan));
    assert_int_equal(plan.basis, BASIS_TENSOR);

    element other = *lagrange;
    other.tensor = NULL;
    assert_int_equal(plan_load(&other, &plan), SUMAC_ERROR_UNSUPPORTED);
    assert_non_null(strstr(sumac_last_error(), "on hexahedra"));
    element_destroy(lagrange);
}

/* Entry (i, j) of the product of table a of the output and table b of the input, where 0 has the values. */
static double table_product(const cell_plan *plan, const double *tables, bool modal, int a, int i, int b,
                            int j)
{
    const plan_component *in = plan->in, *out = plan->out;
    const int n = modal ? plan->n_modes : plan->n_points;
    const double *left = tables + (modal ? out->modal : out->dense) + a * n * out->n_dofs + i;
    const double *right = tables + (modal ? in->modal : in->dense) + b * n * in->n_dofs + j;
    double sum = 0;
    for (int q = 0; q < n; q++)
        sum += (modal ? 1 : tables[q]) * left[q * out->n_dofs] * right[q * in->n_dofs];
    return sum;
}

static void assert_modes_match_points(const cell_plan *plan, const double *tables)
{
    const plan_component *in = plan->in, *out = plan->out;
    double largest = 0, error = 0;
    for (int a = 0; a <= plan->dim; a++)
        for (int b = 0; b <= plan->dim; b++)
            for (int e = 0; e < out->n_dofs * in->n_dofs; e++) {
                const int i = e / in->n_dofs, j = e % in->n_dofs;
                const bool used = (a ? out->gradient : out->value) && (b ? in->gradient : in->value);
                const double want = used ? table_product(plan, tables, false, a, i, b, j) : 0;
                largest = fmax(largest, fabs(want));
                error += pow(table_product(plan, tables, true, a, i, b, j) - want, 2);
            }
    assert_near(sqrt(error), 0, 1e-13 * largest);
}

/* Returns the number of modes. */
static int check_modes(const char *text, const reference_cell *shape, int trial_degree, int test_degree,
                       int n_points, bool transposed)
{
    const element *trial = NULL, *test = NULL;
    cell_plan plan;
    plan_tables tables = {0};
    assert_ok(element_create(shape, SUMAC_LAGRANGE, trial_degree, &trial));
    assert_ok(element_create(shape, SUMAC_LAGRANGE, test_degree, &test));
    assert_ok(make_plan(text, trial, test, n_points, transposed, &plan, &tables));
    assert_true(plan.n_modes < plan.n_points);
    if (plan.n_modes) assert_modes_match_points(&plan, tables.numbers);
    free(tables.numbers);
    element_destroy(trial);
    element_destroy(test);
    return plan.n_modes;
}

/* The dimension of the polynomials of a degree. */
static int polynomials(int dim, int degree)
{
    return (degree + 1) * (degree + 2) * (dim == 3 ? degree + 3 : 3) / 6;
}

static void a_simplex_has_a_mode_for_each_polynomial(void **state)
{
    const reference_cell *const shapes[] = {&reference_triangle, &reference_tetrahedron};
    for (int s = 0; s < 2; s++)
        for (int p = 1, dim = shapes[s]->dim; p <= (dim == 2 ? 8 : test_is_full() ? 6 : 4); p++) {
            assert_int_equal(check_modes(GRADIENTS LINEAR BODY, shapes[s], p, p, p + 1, false),
                             polynomials(dim, p - 1));
            assert_int_equal(check_modes(VALUES LINEAR BODY, shapes[s], p, p, p + 2, false),
                             polynomials(dim, p));
            assert_int_equal(check_modes(ADVECTION LINEAR BODY, shapes[s], p, p, p + 1, p % 2),
                             polynomials(dim, p - 1));
            assert_int_equal(check_modes(VALUES LINEAR BODY, shapes[s], p + 1, p, p + 2, p % 2),
                             polynomials(dim, p));
        }
}

static void the_first_modes_span_the_gradients(void **state)
{
    const char *text =
        "SUMAC_TRIAL(u, scalar, value, gradient) SUMAC_TEST(v, scalar, value, gradient) " LINEAR BODY;
    const reference_cell *const shapes[] = {&reference_triangle, &reference_tetrahedron};
    for (int k = 0; k < 6; k++) {
        const int p = 1 + k / 2, dim = shapes[k % 2]->dim, n = polynomials(dim, p);
        const element *e = NULL;
        cell_plan plan;
        plan_tables tables = {0};
        assert_ok(element_create(shapes[k % 2], SUMAC_LAGRANGE, p, &e));
        assert_ok(make_plan(text, e, e, p + 2, false, &plan, &tables));
        assert_int_equal(plan.n_modes, n);
        assert_modes_match_points(&plan, tables.numbers);
        for (int a = 1; a <= dim; a++)
            for (int entry = polynomials(dim, p - 1) * n; entry < n * n; entry++)
                assert_near(tables.numbers[plan.in->modal + a * n * n + entry], 0, 1e-13);
        free(tables.numbers);
        element_destroy(e);
    }
}

/* A prism's gradients span its whole space but for the functions of the highest degree in both factors. */
static void prisms_and_pyramids_have_modes_too(void **state)
{
    for (int p = 1; p <= (test_is_full() ? 5 : 3); p++) {
        const int prism = lagrange_size(&reference_prism, p), pyramid = lagrange_size(&reference_pyramid, p);
        assert_int_equal(check_modes(GRADIENTS LINEAR BODY, &reference_prism, p, p, p + 2, false),
                         prism - (p + 1));
        assert_int_equal(check_modes(VALUES LINEAR BODY, &reference_prism, p, p, p + 2, false), prism);
        assert_int_equal(check_modes(VALUES LINEAR BODY, &reference_pyramid, p, p, p + 2, false), pyramid);
        assert_in_range(check_modes(ADVECTION LINEAR BODY, &reference_pyramid, p, p, p + 2, true), 1,
                        pyramid);
    }
}

static void a_physics_that_may_vary_within_a_cell_has_no_modes(void **state)
{
    const char *const texts[] = {VALUES BODY, VALUES LINEAR "SUMAC_USES(position) " BODY,
                                 VALUES LINEAR "SUMAC_FIELD(f, scalar, value) " BODY,
                                 VALUES LINEAR "SUMAC_OUTPUT(o, scalar) " BODY};
    for (size_t k = 0; k < sizeof texts / sizeof *texts; k++)
        assert_int_equal(check_modes(texts[k], &reference_triangle, 1, 1, 4, false), 0);
    assert_int_equal(check_modes(VALUES LINEAR BODY, &reference_triangle, 4, 4, 2, false), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_hexahedron_needs_a_tensor_product_basis),
                                       cmocka_unit_test(a_simplex_has_a_mode_for_each_polynomial),
                                       cmocka_unit_test(the_first_modes_span_the_gradients),
                                       cmocka_unit_test(prisms_and_pyramids_have_modes_too),
                                       cmocka_unit_test(a_physics_that_may_vary_within_a_cell_has_no_modes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
