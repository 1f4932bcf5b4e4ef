/* Which basis a cell loop's plan takes. */
#include "kernels/plan.h"
#include "support/support.h"

static sumac_status plan_load(const element *e, cell_plan *plan)
{
    physics_declaration declaration;
    quadrature points = {0};
    plan_tables tables = {0};
    assert_ok(physics_parse("a.c", "SUMAC_TEST(v, scalar, value) SUMAC_POINTWISE(in, out) {}", &declaration));
    assert_ok(quadrature_create(e->cell, SUMAC_GAUSS, 3, &points));
    const plan_request request = {.declaration = &declaration,
                                  .quadrature = &points,
                                  .instances = 1,
                                  .map_size = e->n_dofs,
                                  .test = {{e, 1, 0}}};
    const sumac_status status = plan_create(&request, plan, &tables);
    free(tables.numbers);
    quadrature_free(&points);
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

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_hexahedron_needs_a_tensor_product_basis)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
