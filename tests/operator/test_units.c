/* Cells of extreme sizes, shapes and places. The field u = x has the energy of the volume on any of them. */
#include <math.h>
#include <stdlib.h>

#include "operator/compare.h"

static sumac_mesh *cube_of_side(double side, double perturb)
{
    sumac_mesh *mesh = NULL;
    assert_ok(sumac_mesh_create_box(
        SUMAC_BOX(.dim = 3, .cells = {2, 2, 2}, .upper = {side, side, side}, .perturb = perturb), &mesh));
    return mesh;
}

static void along_x(const double *x, double *value, void *slope)
{
    *value = *(const double *)slope * x[0];
}

/* For free(). */
static double *sloping_field(const sumac_space *space, double slope)
{
    double *u = random_values(unknowns_of(space), 1);
    assert_ok(sumac_space_interpolate(space, along_x, &slope, u, unknowns_of(space)));
    return u;
}

static void assert_energy_in_float32(double side, double c, double perturb, sumac_geometry geometry)
{
    sumac_mesh *mesh = cube_of_side(side, perturb);
    sumac_space *space = space_on(mesh, 2, 1);
    sumac_operator *op =
        operator_of(space, sumac_laplace(), SUMAC_OPERATOR(.precision = SUMAC_FLOAT32, .geometry = geometry));
    set_scalar(op, "c", c);
    double *u = sloping_field(space, 1), *product = product_of(op, u);
    assert_near(dot_values(u, product, unknowns_of(space)) / (c * pow(side, 3)), 1, 1e-5);
    free(u);
    free(product);
    sumac_operator_destroy(op);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
}

static void float32_keeps_the_energy_from_nanometres_to_planets(void **state)
{
    const struct {
        double side, c;
    } cases[] = {{1e-9, 1e-15}, {1e-9, 2e11}, {1e-4, 1e-27}, {1e-4, 1e27},
                 {1e5, 1e-27},  {6e6, 1e24},  {1e11, 1}};
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++)
        for (int form = 0; form < 3; form++)
            if (is_wanted(k == 0 && form < 2))
                assert_energy_in_float32(cases[k].side, cases[k].c, form ? 0.3 : 0,
                                         form == 2 ? SUMAC_GEOMETRY_STORED : SUMAC_GEOMETRY_AUTO);
}

static void an_integral_may_lie_below_the_range_of_float32(void **state)
{
    const double side = 1e-9;
    sumac_mesh *mesh = cube_of_side(side, 0.3);
    sumac_space *space = space_on(mesh, 1, 1);
    sumac_operator *op =
        operator_of(space, sumac_squared_error(), SUMAC_OPERATOR(.precision = SUMAC_FLOAT32, .points = 3));
    double *u = sloping_field(space, 1);
    assert_near(integral_of(op, u, "squared_error") / pow(side, 5), 1.0 / 3, 1e-6);
    free(u);
    sumac_operator_destroy(op);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
}

static void a_volume_that_float32_cannot_hold_is_refused(void **state)
{
    for (int large = 0; large < 2; large++) {
        sumac_mesh *mesh = cube_of_side(large ? 1e14 : 1e-14, 0);
        sumac_space *space = space_on(mesh, 1, 1);
        sumac_operator *op = NULL;
        assert_refused(sumac_operator_create(the_device, space, sumac_mass(),
                                             SUMAC_OPERATOR(.precision = SUMAC_FLOAT32), &op),
                       SUMAC_ERROR_LIMIT, large ? "too large for float32" : "too small for float32");
        sumac_space_destroy(space);
        sumac_mesh_destroy(mesh);
    }
}

/* The last corner is raised by 1/256 of the thickness. That is 2 units in the last place of the offset, so
 * all coordinates are exact. */
static void a_thin_wedge_far_from_the_origin_is_not_affine(void **state)
{
    const double offset = 0x1p23, thickness = 0x1p-20;
    for (int axis = 0; axis < 3; axis += 2) {
        if (!is_wanted(false)) continue;
        double points[8][3];
        for (int k = 0; k < 8; k++) {
            for (int i = 0; i < 3; i++) points[k][i] = (k >> i & 1) * (i == 2 ? thickness : 1);
            points[k][axis] += offset;
        }
        points[7][2] += thickness / 256;
        sumac_mesh *mesh = NULL;
        assert_ok(sumac_mesh_create(
            SUMAC_MESH(.cell_type = SUMAC_HEXAHEDRON, .node_order = SUMAC_ORDER_TENSOR, .n_points = 8,
                       .points = *points, .n_cells = 1, .cells = (int64_t[]){0, 1, 2, 3, 4, 5, 6, 7}),
            &mesh));
        sumac_space *space = space_on(mesh, 1, 1);
        sumac_operator *op = operator_of(space, sumac_mass(), NULL);
        assert_int_equal(info_of_operator(op).multilinear_cells, 1);
        double *rows = product_of(op, (double[]){1, 1, 1, 1, 1, 1, 1, 1}), largest = 0;
        for (int k = 0; k < 8; k++) largest = fmax(largest, rows[k]);
        /* The integral of x y z (1 + x y / 256). */
        assert_near(largest / thickness, 1.0 / 8 + 1.0 / 18 / 256, 1e-14);
        free(rows);
        sumac_operator_destroy(op);
        sumac_space_destroy(space);
        sumac_mesh_destroy(mesh);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(float32_keeps_the_energy_from_nanometres_to_planets),
        cmocka_unit_test(an_integral_may_lie_below_the_range_of_float32),
        cmocka_unit_test(a_volume_that_float32_cannot_hold_is_refused),
        cmocka_unit_test(a_thin_wedge_far_from_the_origin_is_not_affine),
    };
    return RUN_ON_DEVICE(tests);
}
