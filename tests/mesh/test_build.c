#include <omp.h>
#include <string.h>

#include "mesh/node_order.h"
#include "mesh/raw.h"
#include "mesh/samples.h"
#include "partition/part.h"
#include "space/meshes.h"

static const double CUBE[8][3] = {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0},
                                  {0, 0, 1}, {1, 0, 1}, {1, 1, 1}, {0, 1, 1}};
static const int64_t IN_ORDER[9] = {0, 1, 2, 3, 4, 5, 6, 7, 8};

static sumac_status try_arrays(const sumac_mesh_arrays *arrays)
{
    sumac_mesh *mesh = NULL;
    const sumac_status status = sumac_mesh_create(arrays, &mesh);
    assert_int_equal(mesh == NULL, status != SUMAC_OK);
    sumac_mesh_destroy(mesh);
    return status;
}

static sumac_status try_quads(int64_t n_points, const double *points, int64_t n_cells, const int64_t *cells)
{
    return try_arrays(SUMAC_MESH(.cell_type = SUMAC_QUADRILATERAL, .n_points = n_points, .points = points,
                                 .n_cells = n_cells, .cells = cells));
}

static void box_has_its_counts_volume_and_tags(void **state)
{
    sumac_mesh *mesh = NULL;
    assert_ok(sumac_mesh_create_box(
        SUMAC_BOX(.dim = 3, .cells = {3, 4, 5}, .lower = {-1, 0, 0}, .upper = {1, 3, 5}, .perturb = 0.3),
        &mesh));
    const sumac_mesh_info info = info_of(mesh);
    assert_int_equal(info.vertices, 4 * 5 * 6);
    assert_int_equal(mesh->n_entities[1], 3 * 5 * 6 + 4 * 4 * 6 + 4 * 5 * 5);
    assert_int_equal(mesh->n_faces, 4 * 4 * 5 + 3 * 5 * 5 + 3 * 4 * 6);
    assert_int_equal(info.boundary_faces, 2 * (20 + 15 + 12));
    assert_true(info.lower[0] == -1 && info.upper[2] == 5);
    assert_near(volume_of(mesh), 30, 1e-13);
    for (int side = 0; side < 6; side++) {
        sumac_tag_info tag = {.size = sizeof tag};
        assert_ok(sumac_mesh_get_tag(mesh, SUMAC_FACE_TAGS, side, &tag));
        assert_int_equal(tag.number, side + 1);
        assert_int_equal(tag.boundary_count, 60 / (3 + side / 2));
    }
    sumac_mesh_destroy(mesh);
}

static void unstructured_meshes_have_the_euler_number_of_a_ball(void **state)
{
    for (int dim = 2; dim <= 3; dim++) {
        sumac_mesh *mesh = unstructured_mesh(dim, 2, 5);
        const int faces_and_cells = dim == 3 ? mesh->n_faces - mesh->n_cells : mesh->n_cells;
        assert_int_equal(mesh->n_vertices - mesh->n_entities[1] + faces_and_cells, 1);
        assert_null(mesh->masks);
        assert_hanging_fits_geometry(mesh);
        sumac_mesh_destroy(mesh);
    }
}

static void vtk_order_is_that_of_the_triquadratic_cell(void **state)
{
    static const int expected[27] = {0,  2,  8, 6,  18, 20, 26, 24, 1,  5,  7, 3,  19, 23,
                                     25, 21, 9, 11, 17, 15, 12, 14, 10, 16, 4, 22, 13};
    int places[27];
    const element *geometry = NULL;
    assert_ok(element_create_geometry(&reference_hexahedron, 2, &geometry));
    node_order_vtk(geometry, places);
    element_destroy(geometry);
    assert_memory_equal(places, expected, sizeof places);
}

static void curved_cells_follow_their_map_however_they_are_rotated(void **state)
{
    for (int dim = 2; dim <= 3; dim++)
        for (int degree = 2; degree <= 4; degree++) {
            sumac_mesh *mesh = mapped_box(dim, 2, degree, bend), *rotated = NULL;
            const vec3 reference = {{0.3, 0.9, dim == 3 ? 0.6 : 0}};
            assert_near(vec3_distance(mapped(mesh, 0, reference), bend(vec3_scale(0.5, reference))), 0,
                        1e-14);
            assert_ok(copy_as_leaves(mesh, NULL, degree, &rotated));
            assert_near(volume_of(rotated), 1, 1e-13);
            assert_hanging_fits_geometry(rotated);
            sumac_mesh_destroy(mesh);
            sumac_mesh_destroy(rotated);
        }
}

static void worst_cell_is_the_most_skewed_one(void **state)
{
    const double points[][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}, {2, 1}, {2, 2}};
    sumac_mesh *mesh = NULL;
    assert_ok(sumac_mesh_create(SUMAC_MESH(.cell_type = SUMAC_QUADRILATERAL, .n_points = 6, .points = *points,
                                           .n_cells = 2, .cells = (int64_t[]){0, 1, 2, 3, 1, 4, 5, 2}),
                                &mesh));
    sumac_mesh_measures measures = {.size = sizeof measures};
    assert_ok(sumac_mesh_measure(mesh, &measures));
    assert_int_equal(measures.worst_cell, 1);
    assert_near(measures.worst_quality, sqrt(0.5), 1e-15);
    assert_near(measures.worst_position[0], 1.5, 1e-15);
    sumac_mesh_destroy(mesh);
}

/** det J of a hexahedron in VTK's order, from the formula of its shape functions. */
static double determinant_at(double corners[8][3], vec3 at)
{
    jacobian sum = {0};
    for (int k = 0; k < 8; k++)
        for (int a = 0; a < 3; a++) {
            double slope = 2 * CUBE[k][a] - 1;
            for (int b = 0; b < 3; b++)
                if (b != a) slope *= CUBE[k][b] ? at.x[b] : 1 - at.x[b];
            sum.column[a] = vec3_add(sum.column[a], slope, vec3_load(3, corners[k]));
        }
    return jacobian_determinant(&sum);
}

static double least_determinant(double corners[8][3], int steps)
{
    double least = INFINITY;
    for (int k = 0; k <= steps; k++)
        for (int j = 0; j <= steps; j++)
            for (int i = 0; i <= steps; i++)
                least = fmin(least, determinant_at(corners, vec3_scale(1.0 / steps, (vec3){{i, j, k}})));
    return least;
}

static void straight_hexahedra_have_the_measures_of_their_jacobian(void **state)
{
    uint64_t seed = 6;
    for (int round = 0; round < 20; round++) {
        double corners[8][3], volume = 0, quality = 1;
        for (int i = 0; i < 24; i++) corners[i / 3][i % 3] = CUBE[i / 3][i % 3] + 0.2 * test_random(&seed);
        for (int k = 0; k < 8; k++) {
            const vec3 middle = {{0.5, 0.5, 0.5}}, corner = vec3_load(3, CUBE[k]);
            volume +=
                determinant_at(corners, vec3_add(middle, sqrt(1.0 / 3), vec3_minus(corner, middle))) / 8;
            double scaled = determinant_at(corners, corner);
            for (int other = 0; other < 8; other++)
                if (vec3_distance(corner, vec3_load(3, CUBE[other])) == 1)
                    scaled /= vec3_distance(vec3_load(3, corners[k]), vec3_load(3, corners[other]));
            quality = fmin(quality, scaled);
        }
        sumac_mesh *mesh = NULL;
        assert_ok(sumac_mesh_create(SUMAC_MESH(.cell_type = SUMAC_HEXAHEDRON, .n_points = 8,
                                               .points = *corners, .n_cells = 1, .cells = IN_ORDER),
                                    &mesh));
        sumac_mesh_measures measures = {.size = sizeof measures};
        assert_ok(sumac_mesh_measure(mesh, &measures));
        assert_near(measures.volume, volume, 1e-14);
        assert_near(measures.worst_quality, quality, 1e-14);
        sumac_mesh_destroy(mesh);
    }
}

static void tangles_that_no_corner_shows_are_found(void **state)
{
    uint64_t seed = 1;
    int tangled = 0, sound = 0;
    while (tangled < 10 || sound < 200) {
        double corners[8][3];
        for (int i = 0; i < 24; i++) corners[i / 3][i % 3] = CUBE[i / 3][i % 3] + 0.9 * test_random(&seed);
        if (least_determinant(corners, 1) <= 0) continue;
        const double least = least_determinant(corners, 12);
        const sumac_status status =
            try_arrays(SUMAC_MESH(.cell_type = SUMAC_HEXAHEDRON, .n_points = 8, .points = *corners,
                                  .n_cells = 1, .cells = IN_ORDER));
        if (least < 0) assert_refused(status, SUMAC_ERROR_MESH, "tangled");
        if (least > 0.02) assert_ok(status);
        tangled += least < 0;
        sound += least > 0.02;
    }
}

static void curved_cell_tangles_just_past_the_quarter_point(void **state)
{
    /* With its middle node at 1/2 + s, an edge has the slope 1 - 4 s at its end. */
    double points[9][2] = {{0, 0},   {1, 0},   {1, 1},   {0, 1},    {0.75, 0},
                           {1, 0.5}, {0.5, 1}, {0, 0.5}, {0.5, 0.5}};
    const sumac_mesh_arrays *arrays =
        SUMAC_MESH(.cell_type = SUMAC_QUADRILATERAL, .nodes_per_cell = 9, .n_points = 9, .points = *points,
                   .n_cells = 1, .cells = IN_ORDER);
    assert_ok(try_arrays(arrays));
    points[4][0] = 0.75001;
    assert_refused(try_arrays(arrays), SUMAC_ERROR_MESH, "cell 0 near (0.5, 0.5) is tangled");
}

static void broken_cells_are_refused_by_cause(void **state)
{
    double points[][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}, {2, 0}, {2, 1}, {3, -1}, {3, 2}, {4, 0}, {NAN, 0}};
    const struct {
        int64_t n_cells;
        int64_t cells[12];
        const char *words;
    } cases[] = {{1, {0, 1, 2, 10}, "point index 10"},
                 {1, {0, 1, -1, 3}, "out of range"},
                 {1, {0, 1, 2, 9}, "NaN"},
                 {1, {0, 1, 3, 2}, "tangled"},
                 {1, {0, 1, 4, 8}, "flat"},
                 {1, {0, 1, 2, 2}, "triangles"},
                 {2, {0, 1, 2, 3, 2, 3, 0, 1}, "duplicate"},
                 {2, {1, 4, 5, 2, 1, 6, 7, 2}, "overlap"},
                 {3, {0, 1, 2, 3, 1, 4, 5, 2, 1, 6, 7, 2}, "three cells"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_refused(try_quads(10, *points, cases[i].n_cells, cases[i].cells), SUMAC_ERROR_MESH,
                       cases[i].words);
    assert_ok(try_quads(10, *points, 2, (int64_t[]){0, 1, 2, 3, 1, 2, 5, 4}));
}

static void wrong_arguments_are_refused(void **state)
{
    sumac_mesh *mesh = NULL;
    assert_refused(sumac_mesh_create(NULL, &mesh), SUMAC_ERROR_ARGUMENT, "NULL");
    assert_refused(try_arrays(SUMAC_MESH(.cell_type = 7)), SUMAC_ERROR_UNSUPPORTED, "cell type");
    assert_refused(try_arrays(SUMAC_MESH(.cell_type = SUMAC_HEXAHEDRON, .nodes_per_cell = 10)),
                   SUMAC_ERROR_UNSUPPORTED, "10 nodes");
    assert_refused(try_quads(4, NULL, 1, IN_ORDER), SUMAC_ERROR_ARGUMENT, "points is NULL");
    assert_refused(try_quads(4, *CUBE, 1LL << 31, IN_ORDER), SUMAC_ERROR_LIMIT, "32-bit");
    assert_refused(sumac_mesh_create_box(SUMAC_BOX(.dim = 3, .cells = {2000, 2000, 2000}), &mesh),
                   SUMAC_ERROR_LIMIT, "32-bit");
    assert_refused(sumac_mesh_create_box(SUMAC_BOX(.dim = 2, .cells = {2, -2}), &mesh), SUMAC_ERROR_ARGUMENT,
                   "along y is negative");
    assert_refused(
        try_arrays(SUMAC_MESH(.cell_type = SUMAC_HEXAHEDRON, .n_points = 8, .points = *CUBE, .n_cells = 1,
                              .cells = IN_ORDER, .n_tagged_faces = 1, .tagged_faces = (int64_t[]){0, 1, 6, 7},
                              .face_tags = (int32_t[]){3})),
        SUMAC_ERROR_MESH, "face of no cell");
    mesh = mapped_box(2, 2, 1, NULL);
    double out[8];
    assert_refused(sumac_mesh_map_points(mesh, 4, 1, *CUBE, out), SUMAC_ERROR_ARGUMENT, "cell 4");
    assert_refused(sumac_mesh_get_centres(mesh, 3, out), SUMAC_ERROR_ARGUMENT, "for 3 cells");
    mesh_side *sides = NULL;
    assert_refused(mesh_select_sides(mesh, "wall", &sides, &(int64_t){0}), SUMAC_ERROR_ARGUMENT,
                   "it has 1, 2");
    sumac_mesh_destroy(mesh);
}

static void side_tags_stay_on_their_faces_when_a_cell_is_mirrored(void **state)
{
    raw_mesh raw = {.dim = 2,
                    .n_points = 5,
                    .n_blocks = 1,
                    .blocks = {{&reference_quadrilateral, 1, 1, NULL}},
                    .n_face_tags = 1};
    assert_ok(ALLOCATE(raw.points, 10));
    assert_ok(ALLOCATE(raw.blocks[0].cells, 4));
    assert_ok(ALLOCATE(raw.face_tags, 1));
    if (raw.points && raw.blocks[0].cells && raw.face_tags) {
        memcpy(raw.points, (double[]){1, 0, 0, 0, 1, 1, 0, 1, NAN, NAN}, 10 * sizeof(double));
        memcpy(raw.blocks[0].cells, IN_ORDER, 4 * sizeof(int64_t));
        raw.face_tags[0] = (raw_face_tag){.corners = {-1}, .side = 0, .tag = 9};
    }
    sumac_mesh *mesh = NULL;
    mesh_changes changes;
    assert_ok(mesh_build(&raw, &mesh, &changes));
    assert_true(changes.mirrored_cells == 1 && changes.unused_points == 1);
    mesh_side *sides = NULL;
    assert_ok(mesh_select_sides(mesh, "9", &sides, &(int64_t){0}));
    assert_near(cell_span_middle(mesh, 0, span_of_side(2, sides[0].side)).x[0], 1, 0);
    free(sides);
    sumac_mesh_destroy(mesh);
}

static void every_call_works_on_zero_cells(void **state)
{
    sumac_mesh *meshes[4] = {0}, *coarse = NULL;
    assert_ok(sumac_mesh_create(SUMAC_MESH(.cell_type = SUMAC_HEXAHEDRON), &meshes[0]));
    assert_ok(sumac_mesh_create_box(SUMAC_BOX(.dim = 3, .cells = {2, 0, 2}), &meshes[1]));
    assert_ok(sumac_mesh_refine(meshes[0], 1000, &meshes[2]));
    assert_ok(sumac_mesh_adapt(meshes[1], 0, NULL, &meshes[3]));
    for (int i = 0; i < 4; i++) {
        assert_true(info_of(meshes[i]).cells == 0 && volume_of(meshes[i]) == 0);
        assert_ok(sumac_mesh_get_centres(meshes[i], 0, NULL));
        assert_ok(sumac_mesh_get_levels(meshes[i], 0, NULL));
        assert_ok(mesh_coarsen_across(meshes[i], (named_pairs){0}, &coarse));
        assert_null(coarse);
        sumac_mesh_destroy(meshes[i]);
    }
}

static void meshes_do_not_depend_on_the_threads(void **state)
{
    const int threads = omp_get_max_threads();
    sumac_mesh *meshes[2] = {0};
    double volumes[2];
    for (int i = 0; i < 2; i++) {
        omp_set_num_threads(i ? 5 : 1);
        sumac_mesh *box = NULL;
        assert_ok(sumac_mesh_create_box(SUMAC_BOX(.dim = 3, .cells = {50, 50, 2}, .perturb = 0.2), &box));
        adapt_at_random(&box, 0.1, 0, &(uint64_t){3});
        assert_ok(copy_as_leaves(box, NULL, 1, &meshes[i]));
        volumes[i] = volume_of(meshes[i]);
        sumac_mesh_destroy(box);
    }
    omp_set_num_threads(threads);
    const size_t n = meshes[0]->n_cells;
    assert_true(volumes[0] == volumes[1]);
    assert_memory_equal(meshes[0]->blocks[0].entities[1], meshes[1]->blocks[0].entities[1],
                        12 * n * sizeof(sumac_index));
    assert_memory_equal(meshes[0]->blocks[0].entities[2], meshes[1]->blocks[0].entities[2],
                        6 * n * sizeof(sumac_index));
    assert_memory_equal(meshes[0]->masks, meshes[1]->masks, n * sizeof(uint16_t));
    for (int i = 0; i < 2; i++) sumac_mesh_destroy(meshes[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(box_has_its_counts_volume_and_tags),
        cmocka_unit_test(unstructured_meshes_have_the_euler_number_of_a_ball),
        cmocka_unit_test(vtk_order_is_that_of_the_triquadratic_cell),
        cmocka_unit_test(curved_cells_follow_their_map_however_they_are_rotated),
        cmocka_unit_test(worst_cell_is_the_most_skewed_one),
        cmocka_unit_test(straight_hexahedra_have_the_measures_of_their_jacobian),
        cmocka_unit_test(tangles_that_no_corner_shows_are_found),
        cmocka_unit_test(curved_cell_tangles_just_past_the_quarter_point),
        cmocka_unit_test(broken_cells_are_refused_by_cause),
        cmocka_unit_test(wrong_arguments_are_refused),
        cmocka_unit_test(side_tags_stay_on_their_faces_when_a_cell_is_mirrored),
        cmocka_unit_test(every_call_works_on_zero_cells),
        cmocka_unit_test(meshes_do_not_depend_on_the_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
