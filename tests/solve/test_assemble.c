#include <stdlib.h>

#include "solve/problems.h"

/* Compares the matrix with the apply, and a square one with the diagonal too. Destroys the operator. */
static void assert_matrix_agrees(sumac_operator *op)
{
    const sumac_operator_info info = info_of_operator(op);
    sumac_matrix *matrix = NULL;
    assert_ok(sumac_matrix_create(the_device, SUMAC_MATRIX(.precision = info.precision), &matrix));
    assert_ok(sumac_operator_assemble(op, matrix));
    double *values = random_values(info.columns, 3);
    sumac_vector *x = vector_of(values, info.columns, info.precision);
    sumac_vector *y = vector_of(NULL, info.rows, info.precision);
    assert_ok(sumac_matrix_apply(matrix, x, y));
    assert_results_agree(op, values_of(y), product_of(op, values), "the matrix's product");
    if (info.rows == info.columns) {
        assert_ok(sumac_matrix_diagonal(matrix, y));
        assert_results_agree(op, values_of(y), diagonal_of(op), "the matrix's diagonal");
    }
    free(values);
    sumac_vector_destroy(x);
    sumac_vector_destroy(y);
    sumac_matrix_destroy(matrix);
    sumac_operator_destroy(op);
}

static void built_in_operators_agree_with_hanging_nodes_and_fixed_unknowns(void **state)
{
    const sumac_physics *all[] = {sumac_helmholtz(), sumac_mass(), sumac_laplace(), sumac_elasticity(),
                                  sumac_advection_diffusion()};
    for (int dim = 2; dim <= 3; dim++)
        for (int k = 0; k < 5; k++) {
            if (!is_wanted(dim == 2 && k == 0)) continue;
            setting place = adaptive_setting(dim, dim == 2 ? 3 : 2, k == 0 || k == 3 ? dim : 1);
            sumac_operator *op = operator_of(
                place.space, all[k],
                SUMAC_OPERATOR(.constraints = place.fixed, .precision = k == 2, .fixed_diagonal = k == 1));
            assert_ok(sumac_operator_set_function(op, k == 3 ? "mu" : "c", coefficient_function, NULL, 1));
            if (k == 4) assert_ok(sumac_operator_set_parameter(op, "velocity", (double[]){3, -1, 2}, dim));
            assert_matrix_agrees(op);
            setting_destroy(&place);
        }
}

static void a_sum_of_cells_and_faces_and_its_transpose_agree(void **state)
{
    if (!is_wanted(false)) skip();
    setting place = adaptive_setting(2, 2, 1);
    sumac_operator *sum = NULL, *transpose = NULL;
    sumac_operator *terms[] = {
        operator_of(place.space, sumac_laplace(), SUMAC_OPERATOR(.constraints = place.fixed, .tag = "7")),
        operator_from_file(place.space, "nitsche",
                           SUMAC_OPERATOR(.constraints = place.fixed, .domain = SUMAC_ON_FACES))};
    assert_ok(sumac_operator_create_sum(2, terms, (double[]){2, -0.5}, &sum));
    assert_ok(sumac_operator_create_transpose(sum, &transpose));
    assert_matrix_agrees(sum);
    assert_matrix_agrees(transpose);
    for (int k = 0; k < 2; k++) sumac_operator_destroy(terms[k]);
    setting_destroy(&place);
}

static void rectangular_and_mixed_operators_agree(void **state)
{
    if (!is_wanted(false)) skip();
    setting velocity = adaptive_setting(2, 2, 2), pressure = setting_beside(&velocity, 1, 1);
    sumac_operator *transpose = NULL;
    sumac_operator *divergence = operator_from_file(
        velocity.space, "divergence",
        SUMAC_OPERATOR(.constraints = velocity.fixed, .fields = &(sumac_field){"q", pressure.space, NULL},
                       .n_fields = 1));
    assert_ok(sumac_operator_create_transpose(divergence, &transpose));
    assert_matrix_agrees(divergence);
    assert_matrix_agrees(transpose);
    assert_matrix_agrees(operator_from_file(
        velocity.space, "stokes",
        SUMAC_OPERATOR(.constraints = velocity.fixed, .fields = &(sumac_field){"p", pressure.space, NULL},
                       .n_fields = 1)));
    setting_destroy(&pressure);
    setting_destroy(&velocity);
}

static void a_residual_has_no_matrix_but_its_jacobian_has(void **state)
{
    if (!is_wanted(false)) skip();
    setting place = adaptive_setting(2, 2, 1);
    sumac_operator *jacobian = NULL;
    sumac_operator *residual = operator_from_file(place.space, "minimal_surface", NULL);
    sumac_matrix *matrix = NULL;
    double *values = random_values(place.n, 1);
    sumac_vector *u = vector_of(values, place.n, SUMAC_FLOAT64), *y = vector_of(NULL, place.n, SUMAC_FLOAT64);
    sumac_vector *want = vector_of(NULL, place.n, SUMAC_FLOAT64);
    assert_ok(sumac_matrix_create(the_device, NULL, &matrix));
    assert_refused(sumac_operator_assemble(residual, matrix), SUMAC_ERROR_ARGUMENT, "Jacobian");
    assert_refused(sumac_operator_assemble(residual, NULL), SUMAC_ERROR_ARGUMENT, "NULL");
    assert_ok(sumac_operator_create_jacobian(residual, u, NULL, &jacobian));
    assert_ok(sumac_operator_assemble(jacobian, matrix));
    assert_ok(sumac_matrix_apply(matrix, u, y));
    assert_ok(sumac_operator_apply(jacobian, u, want));
    assert_near(distance_between(y, want), 0, 1e-7);
    free(values);
    sumac_vector_destroy(u);
    sumac_vector_destroy(y);
    sumac_vector_destroy(want);
    sumac_matrix_destroy(matrix);
    sumac_operator_destroy(jacobian);
    sumac_operator_destroy(residual);
    setting_destroy(&place);
}

static void periodic_spaces_one_cell_wide_and_empty_meshes_agree(void **state)
{
    for (int cells = 0; cells <= 3; cells += 3) {
        sumac_mesh *mesh = NULL;
        sumac_space *space = NULL;
        assert_ok(sumac_mesh_create_box(SUMAC_BOX(.dim = 2, .cells = {1, cells}), &mesh));
        assert_ok(sumac_space_create(mesh,
                                     SUMAC_SPACE(.degree = 3, .components = 2, .n_periodic = cells > 0,
                                                 .periodic = &(sumac_periodic_pair){"1", "2"}),
                                     &space));
        assert_matrix_agrees(operator_of(space, sumac_helmholtz(), NULL));
        sumac_space_destroy(space);
        sumac_mesh_destroy(mesh);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(built_in_operators_agree_with_hanging_nodes_and_fixed_unknowns),
        cmocka_unit_test(a_sum_of_cells_and_faces_and_its_transpose_agree),
        cmocka_unit_test(rectangular_and_mixed_operators_agree),
        cmocka_unit_test(a_residual_has_no_matrix_but_its_jacobian_has),
        cmocka_unit_test(periodic_spaces_one_cell_wide_and_empty_meshes_agree),
    };
    return RUN_ON_DEVICE(tests);
}
