#include <math.h>
#include <omp.h>
#include <string.h>

#include "mesh/cell.h"
#include "space/fields.h"
#include "space/meshes.h"
#include "space/space.h"
#include "support/support.h"

static void two_cells_agree_in_every_orientation(void **state)
{
    for (int dim = 2; dim <= 3; dim++)
        for (int rotations = 0; rotations < rotation_count(dim) * rotation_count(dim); rotations++) {
            sumac_mesh *mesh =
                two_rotated_cells(dim, rotations / rotation_count(dim), rotations % rotation_count(dim));
            sumac_space *space = space_of(mesh, 3, 1);
            assert_int_equal(space->n_unknowns, 7 * int_power(4, dim - 1));
            assert_reproduces_polynomials(space);
            sumac_space_destroy(space);
            sumac_mesh_destroy(mesh);
        }
}

static void a_lattice_has_its_nodes_at_every_degree(void **state)
{
    for (int dim = 2; dim <= 3; dim++) {
        sumac_mesh *mesh = shuffled_lattice(dim, 2, 7);
        for (int degree = 1; degree <= SUMAC_MAX_DEGREE; degree++) {
            sumac_space *space = space_of(mesh, degree, 1 + degree % 3);
            assert_int_equal(space->n_unknowns, int_power(2 * degree + 1, dim) * space->components);
            assert_reproduces_polynomials(space);
            sumac_space_destroy(space);
        }
        sumac_mesh_destroy(mesh);
    }
}

static void each_cell_brings_the_next_nodes_and_its_interior_in_a_row(void **state)
{
    sumac_mesh *mesh = unstructured_mesh(3, 2, 3);
    sumac_space *space = space_of(mesh, 4, 1);
    sumac_index n_met = 0, unknowns[125];
    for (sumac_index i = 0; i < mesh->n_cells; i++) {
        space_cell_unknowns(space, space->cell_order[i], 0, unknowns);
        sumac_index n_new = 0, highest = -1;
        for (int local = 0; local < 125; local++) {
            n_new += unknowns[local] >= n_met;
            if (unknowns[local] > highest) highest = unknowns[local];
        }
        n_met += n_new;
        assert_int_equal(highest, n_met - 1);
        for (int k = 0; k < 27; k++)
            assert_int_equal(unknowns[31 + k % 3 + k / 3 % 3 * 5 + k / 9 * 25], unknowns[31] + k);
    }
    assert_int_equal(n_met, space->n_unknowns);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
}

static void assert_same_numbering(const sumac_space *one, const sumac_space *other)
{
    const sumac_mesh *mesh = one->mesh;
    for (int b = 0; b < mesh->n_blocks; b++) {
        const entity_map *ours = &one->blocks[b].map, *theirs = &other->blocks[b].map;
        const size_t count = (size_t)mesh->blocks[b].n_cells * ours->n_entities;
        assert_memory_equal(ours->first, theirs->first, count * sizeof(sumac_index));
        assert_memory_equal(ours->orientations, theirs->orientations, count);
    }
    assert_memory_equal(one->cell_parity, other->cell_parity, (size_t)mesh->n_cells);
}

static void the_numbering_and_the_positions_do_not_depend_on_threads(void **state)
{
    sumac_mesh *meshes[] = {unstructured_mesh(3, 9, 3),
                            adapted_at_random(shuffled_lattice(3, 12, 1), 1, 0.3, 1),
                            lattice_create(LATTICE_TETRAHEDRA, 10, LATTICE_STRAIGHT, 1),
                            lattice_create(LATTICE_MIXED_3D, 10, LATTICE_CURVED, 1)};
    const int usual = omp_get_max_threads();
    for (int m = 0; m < 4; m++) {
        sumac_space *spaces[2];
        double *positions[2];
        assert_true(meshes[m]->n_cells > MESH_PARALLEL_MINIMUM);
        for (int k = 0; k < 2; k++) {
            omp_set_num_threads(k ? 5 : 1);
            spaces[k] = space_of(meshes[m], 3, 1 + m % 2);
            positions[k] = positions_of(spaces[k]);
        }
        assert_same_numbering(spaces[0], spaces[1]);
        assert_true(!memcmp(positions[0], positions[1], spaces[0]->n_unknowns * sizeof(double[3])));
        for (int k = 0; k < 2; k++) {
            free(positions[k]);
            sumac_space_destroy(spaces[k]);
        }
        sumac_mesh_destroy(meshes[m]);
    }
    omp_set_num_threads(usual);
}

/* The mean number of vertices in a run of cells, over that of a cube of the lattice that holds as many cells.
 * Each of the lattice's cubes has `per_cube` of them. */
static double vertices_over_a_cubes(const sumac_mesh *mesh, int run, int per_cube)
{
    sumac_space *space = space_of(mesh, 1, 1);
    int *last_run = calloc((size_t)mesh->n_vertices, sizeof *last_run);
    const int n_runs = mesh->n_cells / run;
    double total = 0;
    for (int i = 0; i < n_runs * run; i++)
        for (int k = 0; k < shape_corners(mesh_shape_of(mesh, 0)); k++) {
            int *last = &last_run[vertices_of(mesh, space->cell_order[i])[k]];
            total += *last != i / run + 1;
            *last = i / run + 1;
        }
    free(last_run);
    sumac_space_destroy(space);
    return total / n_runs / pow(pow((double)run / per_cube, 1.0 / mesh->dim) + 1, mesh->dim);
}

static void runs_along_the_curve_are_compact(void **state)
{
    const sumac_box_options *boxes[] = {
        SUMAC_BOX(.dim = 3, .cells = {23, 21, 19}, .perturb = 0.3),
        SUMAC_BOX(.dim = 3, .cells = {5, 400, 6}),
        SUMAC_BOX(.dim = 3, .cells = {20, 20, 20}, .upper = {1e-9, 1e-12, 1e-7}),
        SUMAC_BOX(.dim = 3, .cells = {14, 14, 14}, .lower = {1e8, -1e8, 0}, .upper = {1e8 + 1, 1 - 1e8, 1}),
        SUMAC_BOX(.dim = 2, .cells = {37, 250}, .perturb = 0.3),
        NULL};
    for (size_t i = 0; i < sizeof boxes / sizeof boxes[0]; i++) {
        sumac_mesh *mesh = boxes[i] ? NULL : shuffled_lattice(3, 13, 1);
        if (!mesh) assert_ok(sumac_mesh_create_box(boxes[i], &mesh));
        /* A row of 50 cells would give 2.0, and scattered ones 3.9. */
        assert_near(vertices_over_a_cubes(mesh, 50, 1), 1, 0.25);
        assert_near(vertices_over_a_cubes(mesh, 700, 1), 1, 0.25);
        sumac_mesh_destroy(mesh);
    }
}

static vec3 stretched(vec3 at)
{
    return (vec3){{1e-9 * at.x[0], 1e-6 * at.x[1], 1e-6 * at.x[2]}};
}

static vec3 graded(vec3 at)
{
    return (vec3){{at.x[0], pow(100, at.x[1]), at.x[2]}};
}

static vec3 far_away(vec3 at)
{
    return vec3_add(at, 1e8, (vec3){{1, -1, 0}});
}

/* Its layers lie around a cylinder, and grow from very thin to as thick as they are wide. */
static vec3 boundary_layer(vec3 at)
{
    const double radius = 1 + 1e-9 * pow(1e9, at.x[1]);
    return (vec3){{radius * cos(2 * at.x[0]), radius * sin(2 * at.x[0]), at.x[2]}};
}

/* The order reads nothing but the vertices, so the test may move those. */
static void aligned_runs_of_other_shapes_are_compact(void **state)
{
    vec3 (*const moves[])(vec3) = {stretched, graded, far_away, boundary_layer};
    const sumac_cell_type types[] = {SUMAC_TRIANGLE, SUMAC_PRISM, SUMAC_TETRAHEDRON};
    for (int k = 0; k < 12; k++) {
        const int dim = k / 4 ? 3 : 2, shape = k / 4;
        sumac_mesh *mesh = NULL;
        assert_ok(sumac_mesh_create_box(
            SUMAC_BOX(.dim = dim, .cells = {dim == 2 ? 37 : 11, dim == 2 ? 90 : 29, dim == 2 ? 0 : 10},
                      .perturb = k % 4 == 3 ? 0 : 0.2, .cell_type = types[shape]),
            &mesh));
        for (int64_t v = 0; v < mesh->n_vertices; v++) {
            const vec3 moved = moves[k % 4](vertex_position(mesh, v));
            memcpy(mesh->vertices + v * dim, moved.x, dim * sizeof(double));
        }
        for (int run = 16; run <= 1024; run *= 4)
            assert_near(vertices_over_a_cubes(mesh, run, shape == 2 ? 6 : 2), 1, 0.25);
        sumac_mesh_destroy(mesh);
    }
}

static void cells_of_one_parity_never_touch_in_a_lattice(void **state)
{
    for (int dim = 2; dim <= 3; dim++) {
        sumac_mesh *mesh = shuffled_lattice(dim, 7, 2);
        sumac_space *space = space_of(mesh, 1, 1);
        unsigned parities_at[512] = {0};
        for (int i = 0; i < mesh->n_cells << dim; i++) {
            const unsigned parity = space->cell_parity[i >> dim];
            assert_true(parity < 1U << dim);
            assert_false(parities_at[vertices_of(mesh, 0)[i]] >> parity & 1);
            parities_at[vertices_of(mesh, 0)[i]] |= 1U << parity;
        }
        sumac_space_destroy(space);
        sumac_mesh_destroy(mesh);
    }
}

static void every_call_works_on_zero_cells(void **state)
{
    sumac_mesh *mesh = NULL;
    assert_ok(sumac_mesh_create_box(SUMAC_BOX(.dim = 3), &mesh));
    sumac_space *space = space_of(mesh, 3, 2), *numbered = NULL;
    assert_ok(sumac_space_create_numbered(mesh, NULL, SUMAC_NUMBERING(.unknowns = 0), &numbered));
    sumac_mesh_destroy(mesh);
    assert_int_equal(info_of(space).unknowns, 0);
    assert_ok(sumac_space_get_positions(space, NULL, 0));
    assert_ok(sumac_space_interpolate(space, polynomial, NULL, NULL, 0));
    assert_ok(sumac_space_transfer(space, NULL, 0, space, NULL, 0));
    sumac_constraints *fixed = NULL;
    assert_ok(sumac_constraints_create(space, &fixed));
    sumac_space_destroy(space);
    assert_ok(sumac_constraints_fix(fixed, SUMAC_FIX(.function = polynomial)));
    assert_ok(sumac_constraints_fix_unknowns(fixed, 0, NULL, NULL));
    assert_ok(sumac_constraints_interpolate(fixed, polynomial, NULL));
    int64_t count = -1;
    assert_ok(sumac_constraints_get(fixed, &count, NULL, NULL));
    assert_int_equal(count, 0);
    sumac_constraints_destroy(fixed);
    sumac_space_destroy(numbered);
}

static void bad_arguments_are_refused(void **state)
{
    sumac_mesh *mesh = shuffled_lattice(3, 2, 1);
    sumac_space *space = NULL;
    const sumac_status argument = SUMAC_ERROR_ARGUMENT;
    assert_refused(sumac_space_create(NULL, NULL, &space), argument, "mesh is NULL");
    assert_refused(sumac_space_create(mesh, SUMAC_SPACE(.degree = 16), &space), argument, "1 to 15");
    assert_refused(sumac_space_create(mesh, SUMAC_SPACE(.degree = -1), &space), argument, "1 to 15");
    assert_refused(sumac_space_create(mesh, SUMAC_SPACE(.components = -2), &space), argument, "components");
    assert_refused(sumac_space_create(mesh, SUMAC_SPACE(.components = 1 << 30), &space), SUMAC_ERROR_LIMIT,
                   "32-bit");
    assert_refused(sumac_space_create(mesh, SUMAC_SPACE(.family = 1), &space), argument, "family");
    assert_null(space);
    space = space_of(mesh, 1, 1);
    double values[27] = {0}, out[8];
    assert_refused(sumac_space_get_positions(space, values, 27), argument, "81 are needed");
    assert_refused(sumac_space_interpolate(space, NULL, NULL, values, 27), argument, "function is NULL");
    assert_refused(sumac_space_get_cell_values(space, values, 27, 8, out, 8), argument, "has 8 cells");
    assert_refused(sumac_space_get_cell_values(space, values, 27, 0, out, 7), argument, "8 are needed");
    assert_refused(sumac_space_evaluate(space, NULL, 27, 0, 1, values, out), argument, "is NULL");
    assert_refused(sumac_space_get_cell_unknowns(space, -1, NULL, 8, NULL), argument, "out of range");
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
}

static void too_many_nodes_are_refused(void **state)
{
    if (!test_is_full()) skip();
    sumac_mesh *mesh = NULL;
    sumac_space *space = NULL;
    assert_ok(sumac_mesh_create_box(SUMAC_BOX(.dim = 3, .cells = {87, 87, 87}), &mesh));
    assert_refused(sumac_space_create(mesh, SUMAC_SPACE(.degree = 15), &space), SUMAC_ERROR_LIMIT,
                   "2227560616 unknowns");
    sumac_mesh_destroy(mesh);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_cells_agree_in_every_orientation),
        cmocka_unit_test(a_lattice_has_its_nodes_at_every_degree),
        cmocka_unit_test(each_cell_brings_the_next_nodes_and_its_interior_in_a_row),
        cmocka_unit_test(the_numbering_and_the_positions_do_not_depend_on_threads),
        cmocka_unit_test(runs_along_the_curve_are_compact),
        cmocka_unit_test(aligned_runs_of_other_shapes_are_compact),
        cmocka_unit_test(cells_of_one_parity_never_touch_in_a_lattice),
        cmocka_unit_test(every_call_works_on_zero_cells),
        cmocka_unit_test(bad_arguments_are_refused),
        cmocka_unit_test(too_many_nodes_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
