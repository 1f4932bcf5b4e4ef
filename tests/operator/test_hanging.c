/* Hanging nodes, against a reference that finds them from the geometry, and by properties of the space. */
#include <math.h>
#include <stdlib.h>

#include "operator/fixture.h"

enum {
    MASK_VALUES = 512
};

static int no_orientation(int64_t cell, int dim)
{
    return 0;
}

/* Two cells along each axis, of which those in `split` are refined. */
static sumac_mesh *pattern_mesh(int dim, uint64_t split, grid_shape shape)
{
    return GRID_MESH(dim, {2, 2, 2}, shape, .split = split, .orientation = no_orientation);
}

/* Marks the masks of the mesh's cells, and returns how many were new. */
static int see_masks(sumac_mesh *mesh, bool seen[MASK_VALUES])
{
    const sumac_mesh_info info = info_of_mesh(mesh);
    sumac_space *space = space_on(mesh, 1, 1);
    int new_ones = 0;
    for (int64_t cell = 0; cell < info.cells; cell++) {
        sumac_index unknowns[8];
        uint16_t mask = 0;
        assert_ok(sumac_space_get_cell_unknowns(space, cell, unknowns, 1 << info.dim, &mask));
        assert_in_range(mask, 0, MASK_VALUES - 1);
        new_ones += !seen[mask];
        seen[mask] = true;
    }
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
    return new_ones;
}

/* Compares on each pattern that has a state which those before it lack. Returns the number of states. */
static int compare_all_states(int dim, grid_shape shape, const scenario *plan)
{
    bool seen[MASK_VALUES] = {false};
    int states = 0;
    for (int split = (1 << (1 << dim)) - 2; split > 0; split--) {
        const int new_states = see_masks(pattern_mesh(dim, split, shape), seen);
        if (new_states) assert_scenario_agrees(pattern_mesh(dim, split, shape), plan);
        states += new_states;
    }
    return states;
}

static void all_13_states_agree_in_2d(void **state)
{
    for (int degree = 1; degree <= 10; degree++)
        if (is_wanted(degree == 3))
            assert_int_equal(compare_all_states(2, (grid_shape)(degree % 3),
                                                SCENARIO(.degree = degree, .components = 1 + degree % 2,
                                                         .fix = FIX_AT_RANDOM)),
                             13);
}

static void all_137_states_agree_in_3d(void **state)
{
    for (int degree = 1; degree <= (test_is_full() ? 6 : 3); degree++)
        if (is_wanted(degree == 2))
            assert_int_equal(compare_all_states(3, GRID_MULTILINEAR,
                                                SCENARIO(.degree = degree, .components = degree == 1 ? 1 : 3,
                                                         .fix = FIX_AT_RANDOM)),
                             137);
}

/* Three refined cells round an edge: the middle one meets the coarse cell along that edge alone. */
static sumac_mesh *edge_mesh(grid_shape shape, int copies)
{
    return GRID_MESH(3, {2, 2, 1}, shape, .split = 7, .copies = copies);
}

static void edge_only_masks_agree_with_three_components_at_each_degree(void **state)
{
    bool seen[MASK_VALUES] = {false};
    int edge_only_states = 0;
    see_masks(edge_mesh(GRID_MULTILINEAR, 1), seen);
    for (unsigned mask = SUMAC_MASK_EDGE(0); mask < MASK_VALUES; mask++)
        edge_only_states +=
            seen[mask] && !(mask & (SUMAC_MASK_FACE(0) | SUMAC_MASK_FACE(1) | SUMAC_MASK_FACE(2)));
    assert_in_range(edge_only_states, 1, 2);

    for (int degree = 1; degree <= (test_is_full() ? 10 : 8); degree++)
        if (is_wanted(degree == 3))
            assert_scenario_agrees(edge_mesh((grid_shape)(degree % 3), 1),
                                   SCENARIO((physics_kind)(degree % 3), .degree = degree, .components = 3,
                                            .points = degree + 1 + degree % 2, .fix = FIX_AT_RANDOM));
}

static void faces_and_edges_hang_in_random_orientations(void **state)
{
    assert_scenario_agrees(edge_mesh(GRID_MULTILINEAR, test_device_is_emulated() ? 20 : 150),
                           SCENARIO(.degree = 2, .components = 3, .fix = FIX_BOUNDARY));
}

static void masks_agree_with_each_rule_precision_and_storage_of_geometry(void **state)
{
    static const scenario plans[] = {
        {LAPLACE, .degree = 4, .points = 6},
        {LAPLACE, .degree = 4, .quadrature = SUMAC_LOBATTO},
        {LAPLACE, COEFFICIENT_VARIABLE, .degree = 3, .geometry = SUMAC_GEOMETRY_STORED},
        {MASS, .degree = 2, .quadrature = SUMAC_LOBATTO},
        {.degree = 3, .precision = SUMAC_FLOAT32, .fix = FIX_BOUNDARY},
        {.degree = 1, .points = 3, .fix = FIX_AT_RANDOM},
        {.degree = 3, .points = 2},
        {.degree = 2, .points = 6, .components = 2},
    };
    for (int dim = 2; dim <= 3; dim++)
        for (size_t k = 0; k < sizeof plans / sizeof *plans; k++)
            if (is_wanted(false))
                assert_scenario_agrees(GRID_MESH(dim, {3, 2, 2}, GRID_MIXED, .seed = k, .split = 0x5A6),
                                       &plans[k]);
}

/* ---- Properties, on randomly refined meshes of the unit box ---- */

/* (slope . x + 1/2)^degree, which has every term of its total degree. */
typedef struct {
    int degree;
    double slope[3];
} polynomial;

static double linear_part(const polynomial *f, const double x[3])
{
    return dot_values(f->slope, x, 3) + 0.5;
}

static void evaluate_polynomial(const double *x, double *values, void *context)
{
    const polynomial *f = context;
    values[0] = pow(linear_part(f, x), f->degree);
}

/* The integral of f^2 + |grad f|^2 over the unit box. */
static double exact_energy(const polynomial *f, int dim)
{
    const reference_rule rule = reference_rule_create(SUMAC_GAUSS, f->degree + 1);
    double energy = 0;
    for (int q = 0; q < reference_tensor_size(&rule, dim); q++) {
        double x[3];
        const double weight = reference_tensor_point(&rule, dim, q, x);
        const double t = linear_part(f, x);
        const double derivative = f->degree * pow(t, f->degree - 1);
        energy +=
            weight * (pow(t, 2 * f->degree) + derivative * derivative * dot_values(f->slope, f->slope, dim));
    }
    return energy;
}

static double energy_of(fixture *setup)
{
    return dot_values(setup->input, fixture_apply(setup), setup->n);
}

static void check_polynomial_is_reproduced(fixture *setup, uint64_t seed)
{
    const sumac_mesh_info mesh = info_of_mesh(setup->mesh);
    polynomial f = {setup->plan.degree, {test_random(&seed), test_random(&seed), test_random(&seed)}};
    assert_ok(sumac_space_interpolate(setup->space, evaluate_polynomial, &f, setup->input, setup->n));
    const double want = exact_energy(&f, mesh.dim);
    assert_near(energy_of(setup), want, 1e-11 * want);
}

static void check_symmetry(fixture *setup, uint64_t seed)
{
    double *x = random_values(setup->n, seed), *z = random_values(setup->n, seed + 100);
    double *ax = product_of(setup->op, x), *az = product_of(setup->op, z);
    assert_near(dot_values(z, ax, setup->n), dot_values(x, az, setup->n),
                1e-13 * dot_values(x, ax, setup->n));
    free(x);
    free(z);
    free(ax);
    free(az);
}

static void check_constants_map_to_zero(fixture *setup)
{
    set_scalar(setup->op, "c", 0);
    for (int64_t i = 0; i < setup->n; i++) setup->input[i] = 1;
    const double *y = fixture_apply(setup);
    for (int64_t i = 0; i < setup->n; i++) assert_near(y[i], 0, 1e-12);
}

static void properties_hold_on_randomly_refined_unstructured_meshes(void **state)
{
    for (uint64_t seed = 1; seed <= (test_is_full() ? 40 : 8); seed++) {
        const int dim = 2 + (int)(seed % 2);
        const int degree = 1 + (int)(seed / 2 % 4);
        if (!is_wanted(seed == 3)) continue;
        /* The Jacobian's determinant is quadratic along each axis, so these points are exact. */
        fixture *setup = fixture_create(unstructured_mesh(dim, dim == 2 ? 5 : 2, 0.2, seed),
                                        SCENARIO(.degree = degree, .points = degree + 2));
        assert_true(setup->info.masked_cells > 0);
        assert_int_equal(setup->info.masked_cells, info_of_mesh(setup->mesh).hanging_cells);
        assert_near(reference_largest_jump(fixture_reference(setup), setup->input), 0, 1e-7);
        assert_apply_agrees(setup);
        check_polynomial_is_reproduced(setup, seed);
        check_symmetry(setup, seed);
        check_constants_map_to_zero(setup);
        fixture_destroy(setup);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_13_states_agree_in_2d),
        cmocka_unit_test(all_137_states_agree_in_3d),
        cmocka_unit_test(edge_only_masks_agree_with_three_components_at_each_degree),
        cmocka_unit_test(faces_and_edges_hang_in_random_orientations),
        cmocka_unit_test(masks_agree_with_each_rule_precision_and_storage_of_geometry),
        cmocka_unit_test(properties_hold_on_randomly_refined_unstructured_meshes),
    };
    return RUN_ON_DEVICE(tests);
}
