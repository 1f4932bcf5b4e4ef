/* The CPU's tuned kernel for a dense basis, on both sides of each choice that it makes: the instruction set,
 * the sizes of its blocks and runs, modes or points, and the scalar shortcut or the physics. */
#include <stdlib.h>
#include <string.h>

#include "operator/fixture.h"

static void each_instruction_set_agrees_at_each_size(void **state)
{
    const char *const names[] = {"baseline", "avx2", "avx512"};
#ifdef __x86_64__
    const int n_names = 3;
#else
    const int n_names = 1;
#endif
    for (int isa = 0; isa < n_names; isa++) {
        assert_int_equal(setenv("SUMAC_CPU_ISA", names[isa], 1), 0);
        for (int k = 0; k < 12; k++) {
            const bool is_3d = k >= 8;
            assert_scenario_agrees(shape_mesh(is_3d ? TETRAHEDRA : TRIANGLES, is_3d ? 1 : 3,
                                              k % 4 == 2 ? CELLS_CURVED : CELLS_AFFINE),
                                   SCENARIO((k + isa) % 3, COEFFICIENT_CONSTANT, k % 8 + 1,
                                            .precision = (k + isa) % 2 ? SUMAC_FLOAT32 : SUMAC_FLOAT64,
                                            .fix = FIX_AT_RANDOM));
        }
    }
    assert_int_equal(unsetenv("SUMAC_CPU_ISA"), 0);
}

static void modes_give_way_to_points_while_a_coefficient_varies(void **state)
{
    for (physics_kind physics = HELMHOLTZ; physics <= MASS; physics++) {
        fixture *setup =
            fixture_create(shape_mesh(TRIANGLES, 8, CELLS_PARTLY_CURVED),
                           SCENARIO(physics, .degree = 1 + physics, .components = 2, .points = 7));
        assert_non_null(strstr(setup->info.kernel, "tuned"));
        assert_true(setup->info.affine_cells > 0 && setup->info.stored_cells > 0);
        for (int round = 0; round < 3; round++) {
            fixture_set_coefficient(setup, round % 2 ? COEFFICIENT_VARIABLE : COEFFICIENT_CONSTANT);
            assert_apply_agrees(setup);
            assert_diagonal_agrees(setup);
        }
        fixture_destroy(setup);
    }
}

static void diffusion_by_cell(const reference_point *at, const reference_jet *u, reference_jet *v, void *c)
{
    for (int i = 0; i < at->dim; i++) v->gradient[i] = ((const double *)c)[at->cell] * u->gradient[i];
}

/* Gives each cell its own "c". */
static void assert_matches_by_cell(setting place, const sumac_physics *physics,
                                   reference_integrand *integrand)
{
    sumac_operator *op = operator_of(place.space, physics, SUMAC_OPERATOR(.constraints = place.fixed));
    reference_form form = form_on(&place, integrand);
    form.context = random_values(place.reference->n_cells, 3);
    sumac_vector *data = vector_of(form.context, place.reference->n_cells, SUMAC_FLOAT64);
    assert_ok(sumac_operator_set_cell_data(op, "c", data));
    assert_operator_matches(op, &form, place.fixed);
    free(form.context);
    sumac_vector_destroy(data);
    sumac_operator_destroy(op);
    setting_destroy(&place);
}

static void each_cell_has_its_own_coefficient_in_modes(void **state)
{
    for (int degree = 1; degree <= 3; degree++)
        assert_matches_by_cell(shape_setting(TETRAHEDRA, 2, CELLS_STRAIGHT, degree, 1), sumac_laplace(),
                               diffusion_by_cell);
}

static void helmholtz_by_cell(const reference_point *at, const reference_jet *u, reference_jet *v, void *c)
{
    diffusion_by_cell(at, u, v, c);
    v->value = 3 * u->value;
}

static void small_cells_take_a_physics_that_is_not_declared_isotropic(void **state)
{
    const char *text = "#include <sumac/pointwise.h>\n"
                       "SUMAC_TRIAL(u, scalar, value, gradient) SUMAC_TEST(v, scalar, value, gradient) "
                       "SUMAC_PARAMETER(c, scalar, 1) SUMAC_PROPERTIES(linear) SUMAC_POINTWISE(in, out) "
                       "{ out->v = 3 * in->u; out->grad_v = sumac_vec_scale(in->c, in->grad_u); }";
    sumac_physics *physics = NULL;
    assert_ok(sumac_physics_create("helmholtz.c", text, &physics));
    for (int k = 0; k < 4; k++)
        assert_matches_by_cell(shape_setting(k % 2 ? TETRAHEDRA : TRIANGLES, 2, CELLS_STRAIGHT, 1 + k / 2, 1),
                               physics, helmholtz_by_cell);
    sumac_physics_destroy(physics);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_instruction_set_agrees_at_each_size),
        cmocka_unit_test(modes_give_way_to_points_while_a_coefficient_varies),
        cmocka_unit_test(each_cell_has_its_own_coefficient_in_modes),
        cmocka_unit_test(small_cells_take_a_physics_that_is_not_declared_isotropic)};
    return RUN_ON_DEVICE(tests);
}
