/* The kernels take shortcuts for a physics that is mass plus diffusion, and for cells with right angles.
 * These cases lie on both sides of each condition. */
#include <stdlib.h>
#include <string.h>

#include "operator/fixture.h"

static void cells_with_right_angles_agree_at_each_degree_and_rule(void **state)
{
    for (int dim = 2; dim <= 3; dim++)
        for (int degree = 1; degree <= (dim == 2 || test_is_full() ? 10 : 4); degree++)
            for (int rule = 0; rule < 4; rule++) {
                if (!is_wanted(dim == 2 && degree == 2 && rule == 0)) continue;
                const sumac_operator_info info = assert_scenario_agrees(
                    GRID_MESH(dim, {2, 1, 1}, GRID_RECTANGULAR, .split = 2),
                    SCENARIO((degree + rule) % 3, COEFFICIENT_CONSTANT, degree,
                             .quadrature = rule < 2 ? SUMAC_GAUSS : SUMAC_LOBATTO,
                             .points = degree + 1 + rule % 2,
                             .precision = degree == 3 ? SUMAC_FLOAT32 : SUMAC_FLOAT64, .fix = FIX_AT_RANDOM));
                assert_int_equal(info.affine_cells, 1 + (1 << dim));
            }
}

/* A GPU's shortcut needs right angles in all cells, and a box has them without rounding. */
static sumac_mesh *graded_box(void)
{
    sumac_mesh *coarse = NULL, *fine = NULL;
    assert_ok(
        sumac_mesh_create_box(SUMAC_BOX(.dim = 3, .cells = {2, 1, 1}, .upper = {1, 0.7, 1.3}), &coarse));
    assert_ok(sumac_mesh_adapt(coarse, 2, (const int8_t[]){1, 0}, &fine));
    sumac_mesh_destroy(coarse);
    return fine;
}

static void a_box_agrees_before_and_after_its_coefficient_varies(void **state)
{
    for (int degree = 1; degree <= (test_is_full() ? 8 : 3); degree++)
        for (physics_kind physics = HELMHOLTZ; physics <= MASS; physics++) {
            if (!is_wanted(degree == 3 && physics == HELMHOLTZ)) continue;
            const bool lobatto = physics == LAPLACE;
            fixture *setup = fixture_create(
                graded_box(),
                SCENARIO(physics, COEFFICIENT_CONSTANT, degree, degree == 2 ? 3 : 1,
                         lobatto ? SUMAC_LOBATTO : SUMAC_GAUSS, degree + 2 - lobatto, .fix = FIX_AT_RANDOM));
            if (!strncmp(setup->info.kernel, "cuda", 4))
                assert_non_null(strstr(setup->info.kernel, "separable"));
            assert_apply_agrees(setup);
            fixture_set_coefficient(setup, COEFFICIENT_VARIABLE);
            assert_apply_agrees(setup);
            fixture_destroy(setup);
        }
}

static void a_slight_shear_is_not_taken_for_rounding(void **state)
{
    for (int dim = 2; dim <= 3; dim++) {
        if (!is_wanted(dim == 3)) continue;
        const sumac_operator_info info =
            assert_scenario_agrees(GRID_MESH(dim, {2, 1, 1}, GRID_NEARLY_RECTANGULAR), SCENARIO(.degree = 2));
        assert_int_equal(info.affine_cells, 2);
    }
}

/* The entries of c for each component, in each cell if `by_cell`. */
typedef struct {
    int components;
    bool by_cell;
    double *c;
} tensors;

static const double mass_factor = 0.75;

static void tensor_diffusion(const reference_point *at, const reference_jet *u, reference_jet *v,
                             void *context)
{
    const tensors *data = context;
    const int dim = at->dim;
    const double *c = data->c + (data->by_cell ? at->cell : 0) * data->components * dim * dim;
    for (int k = 0; k < data->components; k++) {
        v[k].value = mass_factor * u[k].value;
        for (int e = 0; e < dim * dim; e++) v[k].gradient[e / dim] += *c++ * u[k].gradient[e % dim];
    }
}

/* Multiples of the identity, but for the tensor `odd`, which has one entry changed. */
static double *scalar_tensors(int64_t count, int dim, int64_t odd, int entry)
{
    double *c = reference_allocate(count * dim * dim, sizeof *c);
    for (int64_t k = 0; k < count; k++)
        for (int i = 0; i < dim; i++) c[(k * dim + i) * dim + i] = 0.5 * (double)(k % 7);
    if (odd < count) c[odd * dim * dim + entry] += 0.25;
    return c;
}

static void check_tensors(const setting *place, sumac_operator *op, tensors data, int64_t odd, int entry)
{
    const int dim = place->reference->dim;
    const int64_t count = (data.by_cell ? place->reference->n_cells : 1) * data.components;
    data.c = scalar_tensors(count, dim, odd, entry);
    sumac_vector *by_cell = vector_of(data.c, count * dim * dim, SUMAC_FLOAT64);
    assert_ok(data.by_cell ? sumac_operator_set_cell_data(op, "c", by_cell)
                           : sumac_operator_set_parameter(op, "c", data.c, (int)count * dim * dim));
    reference_form form = form_on(place, tensor_diffusion);
    form.context = &data;
    assert_product_matches(op, &form, NULL);
    sumac_vector_destroy(by_cell);
    free(data.c);
}

static void a_tensor_may_differ_from_a_scalar_in_one_cell_or_component(void **state)
{
    for (int dim = 2; dim <= 3; dim++)
        for (int components = 1; components <= 5; components += 2) {
            if (!is_wanted(dim == 2 && components == 3)) continue;
            const grid cells = {dim, {5, 4, 1}, .shape = components == 3 ? GRID_MIXED : GRID_RECTANGULAR};
            setting place = setting_create(grid_mesh(&cells), 2, components);
            sumac_operator *op = operator_from_file(place.space, "tensor_diffusion", NULL);
            set_scalar(op, "m", mass_factor);
            for (int entry = 0; entry < dim * dim; entry += dim - 1) {
                check_tensors(&place, op, (tensors){components, false, NULL}, entry % 3, entry);
                check_tensors(&place, op, (tensors){components, true, NULL}, 2 * entry + 1, entry);
            }
            sumac_operator_destroy(op);
            setting_destroy(&place);
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cells_with_right_angles_agree_at_each_degree_and_rule),
        cmocka_unit_test(a_box_agrees_before_and_after_its_coefficient_varies),
        cmocka_unit_test(a_slight_shear_is_not_taken_for_rounding),
        cmocka_unit_test(a_tensor_may_differ_from_a_scalar_in_one_cell_or_component),
    };
    return RUN_ON_DEVICE(tests);
}
