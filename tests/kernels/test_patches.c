/* Only large meshes take patches by themselves. Here small ones do, and meet the reference. */
#include <stdlib.h>
#include <string.h>

#include "operator/fixture.h"

static void assert_agrees_by_patches(sumac_mesh *mesh, const scenario *plan)
{
    fixture *setup = fixture_create(mesh, plan);
    assert_non_null(strstr(setup->info.kernel, "patches"));
    assert_apply_agrees(setup);
    assert_diagonal_agrees(setup);
    fixture_destroy(setup);
}

static void each_degree_and_rule_agrees_in_all_forms_with_masks(void **state)
{
    for (int degree = 1; degree <= 2; degree++)
        for (int rule = 0; rule < 3; rule++)
            for (physics_kind physics = HELMHOLTZ; physics <= MASS; physics++) {
                if (!is_wanted(physics == HELMHOLTZ && rule == degree)) continue;
                assert_agrees_by_patches(GRID_MESH(3, {3, 2, 2}, GRID_MIXED, .split = 0x92, .copies = 8),
                                         SCENARIO(physics, (physics + 2) % 3, degree,
                                                  .quadrature = rule == 2 ? SUMAC_LOBATTO : SUMAC_GAUSS,
                                                  .points = degree + 1 + rule % 2, .fix = FIX_AT_RANDOM));
                for (grid_shape shape = GRID_MULTILINEAR; shape <= GRID_AFFINE && test_is_full(); shape++)
                    assert_agrees_by_patches(GRID_MESH(3, {7, 5, 4}, shape),
                                             SCENARIO(physics, COEFFICIENT_CONSTANT, degree,
                                                      .quadrature = rule == 2 ? SUMAC_LOBATTO : SUMAC_GAUSS,
                                                      .points = degree + 1 + rule % 2));
            }
}

static void several_components_agree_in_float32(void **state)
{
    for (int components = 2; components <= 3; components++)
        if (is_wanted(components == 3))
            assert_agrees_by_patches(GRID_MESH(3, {6, 4, 3}, GRID_AFFINE, .split = 1),
                                     SCENARIO(LAPLACE, COEFFICIENT_CONSTANT, 4 - components, components,
                                              .precision = SUMAC_FLOAT32, .fix = FIX_AT_RANDOM));
}

static void vertices_of_more_than_eight_cells_agree(void **state)
{
    if (!is_wanted(true)) return;
    assert_agrees_by_patches(unstructured_mesh(3, 2, 0.4, 3), SCENARIO(.degree = 1, .fix = FIX_BOUNDARY));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_degree_and_rule_agrees_in_all_forms_with_masks),
        cmocka_unit_test(several_components_agree_in_float32),
        cmocka_unit_test(vertices_of_more_than_eight_cells_agree),
    };
    if (setenv("SUMAC_CUDA_SUMS", "patches", 1)) return 1;
    return RUN_ON_DEVICE(tests);
}
