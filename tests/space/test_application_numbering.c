#include <math.h>

#include "space/fields.h"
#include "space/meshes.h"
#include "support/support.h"

/* The application counts backwards, one component after the other, and has a first unknown that no cell uses.
 */
static sumac_index application_index(const sumac_space_info *info, int64_t unknown)
{
    const int64_t n_nodes = info->unknowns / info->components;
    return (sumac_index)(info->unknowns - unknown % info->components * n_nodes - unknown / info->components);
}

/* The application has only the cells for which `keep` holds, and they share no vertices. */
static sumac_space *as_an_application_has_it(const sumac_space *ours, bool (*keep)(uint16_t mask))
{
    const sumac_space_info info = info_of(ours);
    const int64_t n_all = cell_count(info.mesh), row = info.components * info.nodes_per_cell;
    sumac_index *map = calloc((size_t)(n_all * row), sizeof *map);
    uint16_t *masks = calloc((size_t)n_all, sizeof *masks);
    double *points = calloc((size_t)n_all * 24, sizeof *points), corners[24];
    int64_t *cells = calloc((size_t)n_all * 8, sizeof *cells), n = 0;
    for (int i = 0; i < 24; i++) corners[i] = i / 3 >> i % 3 & 1;
    for (int64_t i = 0; i < 8 * n_all; i++) cells[i] = i;
    for (int64_t cell = 0; cell < n_all; cell++) {
        assert_ok(sumac_space_get_cell_unknowns(ours, cell, &map[n * row], row, &masks[n]));
        assert_ok(sumac_mesh_map_points(info.mesh, cell, 8, corners, &points[24 * n]));
        n += !keep || keep(masks[n]);
    }
    for (int64_t i = 0; i < n * row; i++) map[i] = application_index(&info, map[i]);
    sumac_mesh *mesh = NULL;
    sumac_space *space = NULL;
    assert_ok(sumac_mesh_create(SUMAC_MESH(.cell_type = SUMAC_HEXAHEDRON, .node_order = SUMAC_ORDER_TENSOR,
                                           .n_points = 8 * n, .points = points, .n_cells = n, .cells = cells),
                                &mesh));
    assert_ok(sumac_space_create_numbered(
        mesh, SUMAC_SPACE(.degree = info.degree, .components = info.components),
        SUMAC_NUMBERING(.unknowns = info.unknowns + 1, .map = map, .map_length = n * row, .masks = masks),
        &space));
    sumac_mesh_destroy(mesh);
    free(map);
    free(masks);
    free(points);
    free(cells);
    return space;
}

static void an_applications_unknowns_lie_where_its_map_says(void **state)
{
    sumac_mesh *mesh = adapted_at_random(unstructured_mesh(3, 1, 1), 2, 0.2, 1);
    sumac_space *ours = space_of(mesh, 3, 2), *theirs = as_an_application_has_it(ours, NULL);
    const sumac_space_info info = info_of(ours);
    double *want = positions_of(ours), *got = positions_of(theirs);
    for (int64_t i = 0; i < 3 * info.unknowns; i++)
        assert_near(got[3 * application_index(&info, i / 3) + i % 3], want[i], 1e-14);
    assert_true(isnan(got[0]));
    assert_reproduces_polynomials(theirs);
    assert_continuous(theirs, 0);
    free(want);
    free(got);
    sumac_space_destroy(ours);
    sumac_space_destroy(theirs);
    sumac_mesh_destroy(mesh);
}

static void an_operator_works_on_an_applications_vectors_with_its_fixed_unknowns(void **state)
{
    sumac_mesh *mesh = adapted_at_random(unstructured_mesh(3, 1, 3), 1, 0.3, 3);
    sumac_space *ours = space_of(mesh, 2, 2), *theirs = as_an_application_has_it(ours, NULL);
    sumac_constraints *our_fixed = constraints_of(ours), *their_fixed = constraints_of(theirs);
    const sumac_space_info info = info_of(ours);
    for (sumac_index u = 0; u < info.unknowns; u += 7) {
        assert_ok(sumac_constraints_fix_unknowns(our_fixed, 1, &u, NULL));
        assert_ok(sumac_constraints_fix_unknowns(their_fixed, 1, &(sumac_index){application_index(&info, u)},
                                                 NULL));
    }
    double *our_x = random_values(ours, 1), *their_x = random_values(theirs, 2);
    for (int64_t u = 0; u < info.unknowns; u++) their_x[application_index(&info, u)] = our_x[u];
    for (int diagonal = 0; diagonal < 2; diagonal++) {
        double *want = helmholtz_times(ours, our_fixed, diagonal ? NULL : our_x);
        double *got = helmholtz_times(theirs, their_fixed, diagonal ? NULL : their_x);
        for (int64_t u = 0; u < info.unknowns; u++)
            assert_near(got[application_index(&info, u)], want[u], 1e-13);
        assert_near(got[0], 0, 0);
        free(want);
        free(got);
    }
    free(our_x);
    free(their_x);
    sumac_constraints_destroy(our_fixed);
    sumac_constraints_destroy(their_fixed);
    sumac_space_destroy(ours);
    sumac_space_destroy(theirs);
    sumac_mesh_destroy(mesh);
}

static bool is_masked(uint16_t mask)
{
    return mask != 0;
}

static void cells_may_hang_on_cells_that_another_process_has(void **state)
{
    sumac_mesh *mesh = adapted_at_random(unstructured_mesh(3, 1, 2), 1, 0.4, 2);
    sumac_space *ours = space_of(mesh, 4, 1), *theirs = as_an_application_has_it(ours, is_masked);
    assert_reproduces_polynomials(theirs);
    sumac_space_destroy(ours);
    sumac_space_destroy(theirs);
    sumac_mesh_destroy(mesh);
}

/* The application's cell is the lower right child of the square [0, 2]^2, and its face on y = 0 hangs. Its
 * own first axis runs along y. */
static void a_cell_that_is_inside_out_keeps_its_map_and_mask(void **state)
{
    sumac_mesh *mesh = NULL;
    sumac_space *space = NULL;
    assert_ok(sumac_mesh_create(SUMAC_MESH(.cell_type = SUMAC_QUADRILATERAL, .node_order = SUMAC_ORDER_TENSOR,
                                           .n_points = 4, .points = (double[]){1, 0, 1, 1, 2, 0, 2, 1},
                                           .n_cells = 1, .cells = (int64_t[]){0, 1, 2, 3}),
                                &mesh));
    const uint16_t mask = SUMAC_MASK_UPPER(1) | SUMAC_MASK_FACE(0);
    const sumac_index map[4] = {0, 1, 2, 3};
    assert_ok(sumac_space_create_numbered(
        mesh, NULL, SUMAC_NUMBERING(.unknowns = 4, .map = map, .map_length = 4, .masks = &mask), &space));
    const double want[8] = {0, 0, 1, 1, 2, 0, 2, 1};
    double *got = positions_of(space);
    for (int i = 0; i < 8; i++) assert_near(got[i], want[i], 1e-15);
    assert_reproduces_polynomials(space);
    free(got);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
}

static sumac_status try_numbering(const sumac_mesh *mesh, const sumac_numbering *numbering)
{
    sumac_space *space = NULL;
    const sumac_status status = sumac_space_create_numbered(mesh, NULL, numbering, &space);
    assert_true(!status == (space != NULL));
    sumac_space_destroy(space);
    return status;
}

static void only_the_valid_masks_pass_and_p4est_codes_give_just_those(void **state)
{
    const sumac_index map[8] = {0, 1, 2, 3, 4, 5, 6, 7};
    for (int dim = 2; dim <= 3; dim++) {
        bool from_p4est[1024] = {false};
        for (int code = 0; code < (dim == 2 ? 16 : 512); code++) {
            uint16_t mask = 0;
            assert_ok(sumac_mask_from_p4est(dim, code, &mask));
            from_p4est[mask] = true;
        }
        sumac_mesh *mesh = shuffled_lattice(dim, 1, 1);
        int n_valid = 0;
        for (uint16_t mask = 0; mask < 1024; mask++) {
            const sumac_status status = try_numbering(
                mesh, SUMAC_NUMBERING(.unknowns = 8, .map = map, .map_length = 1 << dim, .masks = &mask));
            if (!from_p4est[mask]) assert_refused(status, SUMAC_ERROR_ARGUMENT, "cell 0 near (0.5, 0.5");
            n_valid += !status;
        }
        assert_int_equal(n_valid, dim == 2 ? 13 : 137);
        sumac_mesh_destroy(mesh);
    }
}

static void a_p4est_code_keeps_its_child_faces_and_lone_edges(void **state)
{
    uint16_t mask = 0;
    assert_ok(sumac_mask_from_p4est(2, 2 | 1 << 2, &mask));
    assert_int_equal(mask, SUMAC_MASK_UPPER(1) | SUMAC_MASK_FACE(0));
    assert_ok(sumac_mask_from_p4est(3, 5 | 2 << 3 | 7 << 6, &mask));
    assert_int_equal(mask,
                     SUMAC_MASK_UPPER(0) | SUMAC_MASK_UPPER(2) | SUMAC_MASK_FACE(1) | SUMAC_MASK_EDGE(1));
    assert_refused(sumac_mask_from_p4est(2, 16, &mask), SUMAC_ERROR_ARGUMENT, "not a face_code");
    assert_refused(sumac_mask_from_p4est(3, -1, &mask), SUMAC_ERROR_ARGUMENT, "not a face_code");
    assert_refused(sumac_mask_from_p4est(4, 0, &mask), SUMAC_ERROR_ARGUMENT, "2 or 3");
}

static void a_bad_map_is_refused_with_its_cell(void **state)
{
    sumac_mesh *mesh = two_rotated_cells(2, 0, 0);
    const sumac_status argument = SUMAC_ERROR_ARGUMENT;
    sumac_index map[8] = {0, 1, 3, 4, 1, 2, 4, 5};
    sumac_numbering *numbering = SUMAC_NUMBERING(.unknowns = 6, .map = map, .map_length = 8);
    assert_ok(try_numbering(mesh, numbering));
    map[5] = 6;
    assert_refused(try_numbering(mesh, numbering), argument, "cell 1 near (1.5, 0.5) has the index 6");
    map[2] = -1;
    assert_refused(try_numbering(mesh, numbering), argument, "cell 0 near (0.5, 0.5) has the index -1");
    numbering->map_length = 7;
    assert_refused(try_numbering(mesh, numbering), argument, "8 are needed");
    numbering->unknowns = INT64_C(1) << 31;
    assert_refused(try_numbering(mesh, numbering), SUMAC_ERROR_LIMIT, "32-bit");
    assert_refused(try_numbering(mesh, NULL), argument, "numbering is NULL");
    sumac_mesh_destroy(mesh);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_applications_unknowns_lie_where_its_map_says),
        cmocka_unit_test(an_operator_works_on_an_applications_vectors_with_its_fixed_unknowns),
        cmocka_unit_test(cells_may_hang_on_cells_that_another_process_has),
        cmocka_unit_test(a_cell_that_is_inside_out_keeps_its_map_and_mask),
        cmocka_unit_test(only_the_valid_masks_pass_and_p4est_codes_give_just_those),
        cmocka_unit_test(a_p4est_code_keeps_its_child_faces_and_lone_edges),
        cmocka_unit_test(a_bad_map_is_refused_with_its_cell),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
