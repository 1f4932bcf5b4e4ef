/* When the CPU runs a compiler for a physics that is given as text. */
#include <stdio.h>
#include <stdlib.h>
#include <sumac/sumac.h>

#include "support/support.h"

/* `factor` times the mass matrix on the unit square. */
static sumac_status create_mass(int factor, sumac_precision precision, sumac_operator **op)
{
    char text[256];
    sumac_device *device = test_device_open();
    sumac_mesh *mesh = NULL;
    sumac_space *space = NULL;
    sumac_physics *physics = NULL;
    snprintf(text, sizeof text,
             "SUMAC_TRIAL(u, scalar, value) SUMAC_TEST(v, scalar, value) SUMAC_PROPERTIES(linear)\n"
             "SUMAC_POINTWISE(in, out) { out->v = %d * in->u; }\n",
             factor);
    assert_ok(sumac_physics_create("mass.c", text, &physics));
    assert_ok(sumac_mesh_create_box(SUMAC_BOX(.dim = 2, .cells = {1, 1}), &mesh));
    assert_ok(sumac_space_create(mesh, SUMAC_SPACE(.degree = 1), &space));
    const sumac_status status =
        sumac_operator_create(device, space, physics, SUMAC_OPERATOR(.precision = precision), op);
    sumac_physics_destroy(physics);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
    sumac_device_destroy(device);
    return status;
}

static void assert_factor_and_destroy(sumac_operator *op, int factor)
{
    double y[4];
    assert_ok(sumac_operator_apply_arrays(op, 1, (const double[]){1, 1, 1, 1}, 0, y));
    assert_near(y[0] + y[1] + y[2] + y[3], factor, 1e-14);
    sumac_operator_destroy(op);
}

static void a_physics_in_use_is_not_compiled_again_and_any_other_is(void **state)
{
    sumac_operator *two = NULL, *three = NULL, *again = NULL, *other = NULL;
    assert_ok(create_mass(2, SUMAC_FLOAT64, &two));
    assert_ok(create_mass(3, SUMAC_FLOAT64, &three));
    assert_int_equal(setenv("SUMAC_CC", "no-compiler", 1), 0);
    assert_ok(create_mass(2, SUMAC_FLOAT64, &again));
    assert_refused(create_mass(2, SUMAC_FLOAT32, &other), SUMAC_ERROR_UNSUPPORTED, "no-compiler");
    assert_refused(create_mass(4, SUMAC_FLOAT64, &other), SUMAC_ERROR_UNSUPPORTED, "no-compiler");
    assert_factor_and_destroy(two, 2);
    assert_factor_and_destroy(again, 2);
    assert_factor_and_destroy(three, 3);
    assert_refused(create_mass(2, SUMAC_FLOAT64, &other), SUMAC_ERROR_UNSUPPORTED, "no-compiler");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_physics_in_use_is_not_compiled_again_and_any_other_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
