#include <math.h>

#include "space/fields.h"
#include "space/meshes.h"
#include "support/support.h"

static void assert_is_conforming(const sumac_space *space)
{
    assert_reproduces_polynomials(space);
    assert_continuous(space, 0);
    assert_places_are_distinct(space);
}

static void every_state_of_a_mask_gives_a_continuous_space(void **state)
{
    for (int dim = 2; dim <= 3; dim++) {
        bool seen[512] = {false};
        int n_seen = 0;
        for (int tenths = 2; tenths <= 8; tenths += 2) {
            sumac_mesh *mesh = adapted_at_random(shuffled_lattice(dim, 6, tenths), 1, tenths / 10.0, tenths);
            for (int degree = 1; degree <= 4; degree++) {
                sumac_space *space = space_of(mesh, degree, 1);
                assert_is_conforming(space);
                for (int64_t cell = 0; cell < cell_count(mesh); cell++) {
                    sumac_index unknowns[125];
                    uint16_t mask = 0;
                    assert_ok(sumac_space_get_cell_unknowns(space, cell, unknowns,
                                                            info_of(space).nodes_per_cell, &mask));
                    n_seen += !seen[mask];
                    seen[mask] = true;
                }
                sumac_space_destroy(space);
            }
            sumac_mesh_destroy(mesh);
        }
        assert_int_equal(n_seen, dim == 2 ? 13 : 137);
    }
}

static void unstructured_meshes_of_several_levels_give_continuous_spaces(void **state)
{
    for (int seed = 0; seed < (test_is_full() ? 200 : 10); seed++) {
        const int dim = 2 + seed % 2;
        sumac_mesh *mesh = adapted_at_random(unstructured_mesh(dim, 4 - dim, seed), 3, 0.1, seed);
        sumac_space *space = space_of(mesh, 1 + seed % 5, 1 + seed % 3);
        assert_is_conforming(space);
        sumac_space_destroy(space);
        sumac_mesh_destroy(mesh);
    }
}

static void a_hanging_face_has_no_unknowns_at_any_degree(void **state)
{
    for (int degree = 1; degree <= SUMAC_MAX_DEGREE; degree++) {
        sumac_mesh *mesh = adapted(two_rotated_cells(3, degree, 23 - degree), (int8_t[]){0, SUMAC_REFINE});
        sumac_space *space = space_of(mesh, degree, 1);
        const int coarse = degree + 1, fine = 2 * degree + 1;
        assert_int_equal(info_of(space).unknowns, coarse * coarse * coarse + (fine - 1) * fine * fine);
        assert_is_conforming(space);
        sumac_space_destroy(space);
        sumac_mesh_destroy(mesh);
    }
}

static void a_cells_values_include_those_at_its_hanging_nodes(void **state)
{
    sumac_mesh *mesh = adapted_at_random(unstructured_mesh(3, 1, 1), 1, 0.5, 1);
    sumac_space *space = space_of(mesh, 3, 2);
    polynomial_shape shape = {3, 2};
    double *values = interpolant_of(space, polynomial, &shape);
    const double nodes[4] = {0, (1 - 1 / sqrt(5)) / 2, (1 + 1 / sqrt(5)) / 2, 1};
    for (int64_t cell = 0; cell < cell_count(mesh); cell++) {
        double got[2][64], want[2], x[3];
        assert_ok(sumac_space_get_cell_values(space, values, info_of(space).unknowns, cell, got[0], 128));
        for (int i = 0; i < 64; i++) {
            const double reference[3] = {nodes[i % 4], nodes[i / 4 % 4], nodes[i / 16]};
            assert_ok(sumac_mesh_map_points(mesh, cell, 1, reference, x));
            polynomial(x, want, &shape);
            for (int c = 0; c < 2; c++) assert_near(got[c][i], want[c], 1e-13);
        }
    }
    free(values);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
}

static bool on_the_l(const double *x, int dim, int component)
{
    const double near = 1e-12;
    bool found = x[0] > 1 - near && x[1] > 1 - near;
    for (int a = 0; a < dim; a++) found |= x[a] < near || x[a] > (a < 2 ? 2 : 1) - near;
    return found;
}

/* With the two arms refined, the edge at the re-entrant corner is the coarse cell's, but none of that cell's
 * boundary faces holds it. */
static void the_boundary_includes_a_coarse_edge_between_finer_faces(void **state)
{
    for (int degree = 1; degree <= 4; degree++)
        for (int rounds = 0; rounds <= 2; rounds++) {
            sumac_mesh *mesh = adapted(l_shape(), (int8_t[]){SUMAC_KEEP, SUMAC_REFINE, SUMAC_REFINE});
            mesh = adapted_at_random(mesh, rounds, 0.15, degree);
            sumac_space *space = space_of(mesh, degree, 2);
            polynomial_shape shape = {7, 2};
            double *want = interpolant_of(space, polynomial, &shape);
            sumac_constraints *fixed = constraints_of(space);
            assert_ok(sumac_constraints_fix(fixed, SUMAC_FIX(.function = polynomial, .context = &shape)));
            assert_fixes(space, fixed, on_the_l, want);
            free(want);
            sumac_constraints_destroy(fixed);
            sumac_space_destroy(space);
            sumac_mesh_destroy(mesh);
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_state_of_a_mask_gives_a_continuous_space),
        cmocka_unit_test(unstructured_meshes_of_several_levels_give_continuous_spaces),
        cmocka_unit_test(a_hanging_face_has_no_unknowns_at_any_degree),
        cmocka_unit_test(a_cells_values_include_those_at_its_hanging_nodes),
        cmocka_unit_test(the_boundary_includes_a_coarse_edge_between_finer_faces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
