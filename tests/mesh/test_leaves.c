#include "mesh/origins.h"
#include "mesh/samples.h"
#include "mesh/tensor/corners.h"
#include "space/meshes.h"

static sumac_mesh *adaptive_mesh(int dim, bool curved, uint64_t seed)
{
    sumac_mesh *mesh = curved ? mapped_box(dim, 3, 2, bend) : unstructured_mesh(dim, dim == 2 ? 3 : 1, seed);
    adapt_at_random(&mesh, 0.4, 0, &seed);
    adapt_at_random(&mesh, dim == 2 ? 0.3 : 0.04, 0, &seed);
    assert_non_null(mesh->masks);
    return mesh;
}

static void assert_same_as_leaves(const sumac_mesh *mesh, point_map *map)
{
    sumac_mesh *leaves = NULL;
    assert_ok(copy_as_leaves(mesh, map, 9, &leaves));
    assert_int_equal(info_of(leaves).hanging_cells, info_of(mesh).hanging_cells);
    assert_int_equal(info_of(leaves).boundary_faces, info_of(mesh).boundary_faces);
    assert_int_equal(leaves->n_hanging_links, mesh->n_hanging_links);
    sumac_mesh_destroy(leaves);
}

static void leaves_in_any_orientation_hang_and_adapt(void **state)
{
    for (uint64_t round = 0; round < (test_is_full() ? 100 : 4); round++) {
        uint64_t seed = round;
        sumac_mesh *mesh = adaptive_mesh(2 + (int)(round % 2), round & 2, seed), *leaves = NULL;
        assert_ok(copy_as_leaves(mesh, NULL, seed, &leaves));
        assert_hanging_fits_geometry(leaves);
        for (int step = 0; step < 3; step++) {
            adapt_at_random(&leaves, step < 2 ? 0.02 : 0.002, step < 2 ? 0 : 0.97, &seed);
            assert_hanging_fits_geometry(leaves);
        }
        sumac_mesh_destroy(mesh);
        sumac_mesh_destroy(leaves);
    }
}

static vec3 shrink(vec3 point)
{
    return vec3_scale(1e-12, point);
}

static vec3 enlarge(vec3 point)
{
    return vec3_scale(1e12, point);
}

static vec3 move_far(vec3 point)
{
    return vec3_add((vec3){{1e9, -3e8, 7e8}}, 0.7, point);
}

static vec3 store_as_float(vec3 point)
{
    for (int a = 0; a < 3; a++) {
        /* Without volatile, GCC 12's vectorizer drops the rounding. */
        volatile float stored = (float)(300 + 0.7 * point.x[a]);
        point.x[a] = stored;
    }
    return point;
}

static vec3 flatten_and_slant(vec3 point)
{
    const double x = point.x[0], y = 1e-6 * point.x[1];
    return (vec3){{0.8 * x - 0.6 * y, 0.6 * x + 0.8 * y, point.x[2]}};
}

static point_map *const MAPS[] = {NULL, shrink, enlarge, move_far, store_as_float, flatten_and_slant};
enum {
    N_MAPS = sizeof MAPS / sizeof *MAPS
};

static void scale_offset_and_rounding_do_not_matter(void **state)
{
    for (int round = 0; round < 4; round++) {
        sumac_mesh *mesh = adaptive_mesh(2 + round % 2, round & 2, round);
        for (int i = 0; i < N_MAPS; i++) assert_same_as_leaves(mesh, MAPS[i]);
        sumac_mesh_destroy(mesh);
    }
}

static void thirty_levels_in_one_corner_are_found(void **state)
{
    sumac_mesh *mesh = mapped_box(3, 1, 1, NULL);
    for (int level = 0; level < MESH_MAX_LEVEL; level++) refine_cell(&mesh, 0);
    assert_int_equal(info_of(mesh).hanging_cells, 7 * (MESH_MAX_LEVEL - 1));
    assert_same_as_leaves(mesh, NULL);
    sumac_mesh_destroy(mesh);
}

static void crack_stays_open_however_its_sides_are_refined(void **state)
{
    for (int dim = 2; dim <= 3; dim++) {
        sample blocks = {.dim = dim, .tip = 0.9};
        sample_add(&blocks, (brick){{0, 0, 0}, {2, 1, 1}, 1}, 2, 1, 1);
        sample_add(&blocks, (brick){{0, -1, 0}, {2, 0, 1}, 2}, 2, 1, 1);
        sumac_mesh *mesh = NULL;
        assert_ok(sample_build(&blocks, &mesh));
        assert_int_equal(info_of(mesh).boundary_faces, dim == 2 ? 10 : 18);
        for (int level = 0; level < 3; level++) {
            refine_cell(&mesh, 0);
            assert_int_equal(mesh->origins[mesh->n_cells - 2].level, 0);
            assert_true(side_is_boundary(mesh, (mesh_side){mesh->n_cells - 2, 3}));
            for (int i = 0; i < N_MAPS; i++) assert_same_as_leaves(mesh, MAPS[i]);
        }
        uint64_t seed = 4;
        for (int step = 0; step < 3; step++) {
            adapt_at_random(&mesh, 0.2, 0, &seed);
            assert_same_as_leaves(mesh, NULL);
        }
        sumac_mesh_destroy(mesh);
    }
}

static void floor_of_a_pit_among_finer_cells_is_boundary(void **state)
{
    sample blocks = {.dim = 3};
    sample_add(&blocks, (brick){{0, 0, -1}, {3, 3, 0}, 0}, 3, 3, 1);
    for (int i = 0; i < 9; i++) {
        const int x = i % 3, y = i / 3;
        if (i != 4) sample_add(&blocks, (brick){{x, y, 0}, {x + 1, y + 1, 0.5}, 0}, 2, 2, 1);
    }
    sumac_mesh *mesh = NULL;
    assert_ok(sample_build(&blocks, &mesh));
    assert_true(side_is_boundary(mesh, (mesh_side){4, 5}));
    assert_int_equal(info_of(mesh).boundary_faces, 9 + 12 + 1 + 32 + 24 + 8);
    sumac_mesh_destroy(mesh);
}

/** A unit cell from x = -1 to 0, to which the tests add neighbours. */
static sample coarse_cell(int dim)
{
    sample blocks = {.dim = dim};
    sample_add(&blocks, (brick){{-1, 0, 0}, {0, 1, 1}, 0}, 1, 1, 1);
    return blocks;
}

static void assert_misfit(sample *blocks, const char *words)
{
    for (int i = 0; i < N_MAPS; i++)
        for (blocks->degree = 1; blocks->degree <= 2; blocks->degree++) {
            sumac_mesh *mesh = NULL;
            blocks->map = MAPS[i];
            const sumac_status status = sample_build(blocks, &mesh);
            assert_refused(status, SUMAC_ERROR_MESH, words);
            assert_refused(status, SUMAC_ERROR_MESH, " near (");
            assert_null(mesh);
        }
}

static void jump_of_two_levels_is_refused(void **state)
{
    for (int dim = 2; dim <= 3; dim++)
        for (int n = 4; n <= 8; n += 4) {
            sample blocks = coarse_cell(dim);
            sample_add(&blocks, (brick){{0, 0, 0}, {0.25, 1, 1}, 0}, 1, n, n);
            assert_misfit(&blocks, "jump of two levels");
        }
    sample blocks = coarse_cell(2);
    sample_add(&blocks, (brick){{0, 0, 0}, {0.5, 0.5, 0}, 0}, 2, 2, 1);
    sample_add(&blocks, (brick){{0, 0.5, 0}, {0.5, 1, 0}, 0}, 1, 1, 1);
    assert_misfit(&blocks, "jump of two levels");
}

static void jump_of_two_levels_across_an_edge_alone_is_refused(void **state)
{
    sample blocks = coarse_cell(3);
    sample_add(&blocks, (brick){{0, 0, 0}, {0.5, 1, 1}, 0}, 1, 2, 2);
    sample_add(&blocks, (brick){{-1, 1, 0}, {0, 1.5, 1}, 0}, 2, 1, 2);
    sample_add(&blocks, (brick){{0, 1, 0}, {0.5, 1.5, 1}, 0}, 2, 2, 4);
    assert_misfit(&blocks, "jump of two levels");
}

static void vertex_off_the_middle_is_refused(void **state)
{
    static const double cuts[] = {0.498, 0.4, 0.25, 0.05};
    for (int dim = 2; dim <= 3; dim++) {
        for (int i = 0; i < 4; i++) {
            sample blocks = coarse_cell(dim);
            sample_add(&blocks, (brick){{0, 0, 0}, {1, cuts[i], 1}, 0}, 1, 1, 2);
            sample_add(&blocks, (brick){{0, cuts[i], 0}, {1, 1, 1}, 0}, 1, 1, 2);
            assert_misfit(&blocks, "not at its middle");
        }
        sample thirds = coarse_cell(dim), corner = coarse_cell(dim);
        sample_add(&thirds, (brick){{0, 0, 0}, {1, 1, 1}, 0}, 1, 3, 3);
        assert_misfit(&thirds, "not at its middle");
        sample_add(&corner, (brick){{0, 0, 0}, {1, 0.6, 0.6}, 0}, 2, 1, 1);
        assert_misfit(&corner, "not at its middle");
    }
}

static vec3 lift_face_centre(vec3 point)
{
    if (vec3_distance(point, (vec3){{0, 0.5, 0.5}}) == 0) point.x[0] = 0.01;
    return point;
}

static vec3 bulge(vec3 point)
{
    point.x[0] += point.x[1] * (1 - point.x[1]) + point.x[2] * (1 - point.x[2]);
    return point;
}

static void misfits_on_curved_faces_and_gaps_are_refused(void **state)
{
    sumac_mesh *mesh = NULL;
    sample blocks = coarse_cell(3);
    sample_add(&blocks, (brick){{0, 0, 0}, {1, 1, 1}, 0}, 1, 2, 2);
    blocks.map = lift_face_centre;
    assert_refused(sample_build(&blocks, &mesh), SUMAC_ERROR_MESH,
                   "splits a face of cell 0 near (-0.5, 0.5, 0.5)");
    blocks = coarse_cell(3);
    sample_add(&blocks, (brick){{0, 0, 0}, {1, 1, 1}, 0}, 1, 3, 3);
    blocks.degree = 2;
    blocks.map = bulge;
    assert_refused(sample_build(&blocks, &mesh), SUMAC_ERROR_MESH, "inside a face of cell 0");
}

static void face_that_is_split_one_way_or_in_part_is_refused(void **state)
{
    sample blocks = coarse_cell(3);
    sample_add(&blocks, (brick){{0, 0, 0}, {1, 1, 1}, 0}, 1, 2, 1);
    assert_misfit(&blocks, "anisotropic");
    for (int dim = 2; dim <= 3; dim++) {
        blocks = coarse_cell(dim);
        sample_add(&blocks, (brick){{0, 0, 0}, {1, 0.5, 1}, 0}, 1, 1, 2);
        assert_misfit(&blocks, "only a part");
    }
}

static void thin_layers_and_narrow_gaps_are_not_contacts(void **state)
{
    for (int dim = 2; dim <= 3; dim++) {
        sample blocks = coarse_cell(dim);
        sample_add(&blocks, (brick){{0, 0, 0}, {1e-6, 1, 1}, 0}, 5, 1, 1);
        sample_add(&blocks, (brick){{2e-6, 0, 0}, {3e-6, 1, 1}, 0}, 1, 3, 3);
        sumac_mesh *mesh = NULL;
        assert_ok(sample_build(&blocks, &mesh));
        assert_null(mesh->masks);
        sumac_mesh_destroy(mesh);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(leaves_in_any_orientation_hang_and_adapt),
        cmocka_unit_test(scale_offset_and_rounding_do_not_matter),
        cmocka_unit_test(thirty_levels_in_one_corner_are_found),
        cmocka_unit_test(crack_stays_open_however_its_sides_are_refined),
        cmocka_unit_test(floor_of_a_pit_among_finer_cells_is_boundary),
        cmocka_unit_test(jump_of_two_levels_is_refused),
        cmocka_unit_test(jump_of_two_levels_across_an_edge_alone_is_refused),
        cmocka_unit_test(vertex_off_the_middle_is_refused),
        cmocka_unit_test(misfits_on_curved_faces_and_gaps_are_refused),
        cmocka_unit_test(face_that_is_split_one_way_or_in_part_is_refused),
        cmocka_unit_test(thin_layers_and_narrow_gaps_are_not_contacts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
