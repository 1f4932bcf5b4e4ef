/* Meshes of tetrahedra, prisms and pyramids, alone and with hexahedra. */
#include <omp.h>
#include <sumac/mesh_file.h>

#include "mesh/samples.h"
#include "mesh/side.h"
#include "mesh/solids.h"
#include "mesh/subset.h"
#include "mesh/tags.h"

static const sumac_cell_type TYPES[] = {SUMAC_TETRAHEDRON, SUMAC_PRISM, SUMAC_PYRAMID, SUMAC_MIXED};

/** The vertices of an edge or a face of a cell, as bits. */
static uint64_t vertex_bits(const sumac_mesh *mesh, sumac_index cell, cell_entity entity)
{
    const reference_entity *own = &mesh_shape_of(mesh, cell)->entities[entity.dim][entity.index];
    uint64_t bits = 0;
    for (int k = 0; k < shape_corners(own->shape); k++)
        bits |= 1ULL << vertices_of(mesh, cell)[own->corners[k]];
    return bits;
}

/** Numbers and sets of vertices correspond one to one, and the cells of a face are neighbours. */
static void assert_entities_follow_vertices(const sumac_mesh *mesh)
{
    assert_true(mesh->n_vertices <= 64);
    for (int d = 1; d < 3; d++) {
        uint64_t bits[512] = {0};
        int cells[512] = {0};
        for (sumac_index cell = 0; cell < mesh->n_cells; cell++)
            for (int i = 0; i < mesh_shape_of(mesh, cell)->n_entities[d]; i++) {
                const sumac_index number = entities_of(mesh, d, cell)[i];
                const uint64_t own = vertex_bits(mesh, cell, (cell_entity){d, i});
                assert_true(!bits[number] || bits[number] == own);
                if (d == 2 && bits[number])
                    assert_int_equal(mesh_neighbour(mesh, (mesh_side){cell, i}), cells[number]);
                bits[number] = own;
                cells[number] = cell;
            }
        for (int a = 0; a < mesh->n_entities[d]; a++)
            for (int b = 0; b < a; b++) assert_true(bits[a] && bits[a] != bits[b]);
    }
    assert_int_equal(mesh->n_vertices - mesh->n_entities[1] + mesh->n_faces - mesh->n_cells, 1);
}

/** The faces of tag k + 1 cover side k of a box, and together they are the boundary. */
static void assert_sides_are_tagged(const sumac_mesh *mesh, vec3 size)
{
    int64_t total = 0;
    for (int side = 0; side < 6; side++) {
        mesh_side *sides = NULL;
        int64_t count = 0;
        double area = 0;
        assert_ok(mesh_select_sides(mesh, (char[]){(char)('1' + side), 0}, &sides, &count));
        for (int64_t i = 0; i < count; i++) {
            assert_near(side_middle(mesh, sides[i]).x[side / 2], side % 2 * size.x[side / 2], 1e-15);
            area += side_outward_normal(mesh, sides[i]).x[side / 2] /
                    (side_entity(mesh, sides[i])->shape->tensor ? 1 : 2);
        }
        assert_near(area, (side % 2 ? 1 : -1) * size.x[(side / 2 + 1) % 3] * size.x[(side / 2 + 2) % 3],
                    1e-13);
        total += count;
        free(sides);
    }
    assert_int_equal(total, info_of(mesh).boundary_faces);
}

static void boxes_of_every_shape_conform_and_fill_their_volume(void **state)
{
    for (int t = 0; t < 3; t++) {
        sumac_mesh *mesh = NULL, *paired = NULL;
        assert_ok(sumac_mesh_create_box(SUMAC_BOX(.dim = 3, .cells = {3, 2, 2}, .upper = {2, 5, 3},
                                                  .perturb = 0.3, .cell_type = TYPES[t]),
                                        &mesh));
        assert_true(info_of(mesh).cell_type == TYPES[t] && mesh->n_cells == (t == 1 ? 24 : 72));
        assert_null(mesh->mirrored);
        assert_near(volume_of(mesh), 30, 1e-12);
        assert_entities_follow_vertices(mesh);
        assert_sides_are_tagged(mesh, (vec3){{2, 5, 3}});
        assert_ok(sumac_mesh_make_periodic(
            mesh, 3, (sumac_periodic_pair[]){{"1", "2"}, {"3", "4"}, {"5", "6"}}, &paired));
        sumac_mesh_destroy(mesh);
        sumac_mesh_destroy(paired);
        assert_ok(
            sumac_mesh_create_box(SUMAC_BOX(.dim = 3, .cells = {3, 0, 2}, .cell_type = TYPES[t]), &mesh));
        assert_int_equal(mesh->n_cells, 0);
        sumac_mesh_destroy(mesh);
    }
}

static void box_that_is_perturbed_too_much_names_a_safe_value(void **state)
{
    for (int type = SUMAC_QUADRILATERAL; type <= SUMAC_PYRAMID; type++) {
        const int dim = reference_cell_of(type)->dim, n = dim == 2 ? 40 : 9;
        sumac_box_options *box =
            SUMAC_BOX(.dim = dim, .cells = {n, n, n}, .perturb = 0.99, .cell_type = type);
        sumac_mesh *mesh = NULL;
        assert_refused(sumac_mesh_create_box(box, &mesh), SUMAC_ERROR_MESH,
                       "perturb of 0.99 is too large for");
        box->perturb = strtod(strstr(sumac_last_error(), "up to ") + 6, NULL);
        assert_true(box->perturb >= 0.25);
        assert_ok(sumac_mesh_create_box(box, &mesh));
        assert_null(mesh->mirrored);
        sumac_mesh_destroy(mesh);
    }
}

static void all_shapes_join_in_one_mesh_with_tagged_faces_of_both_shapes(void **state)
{
    sumac_mesh *mesh = solid_cube(2, 1, SUMAC_MIXED), *curved = solid_cube(3, 2, SUMAC_MIXED);
    assert_non_null(mesh->mirrored);
    assert_entities_follow_vertices(mesh);
    assert_sides_are_tagged(mesh, (vec3){{1, 1, 1}});
    assert_near(volume_of(mesh), 1, 1e-14);
    assert_int_equal(curved->n_blocks, 4);
    assert_near(volume_of(curved), 1, 1e-13); /* the map is quadratic, and its sides are translations */
    sumac_mesh_destroy(mesh);
    sumac_mesh_destroy(curved);
}

static void interior_faces_follow_the_order_of_their_corners(void **state)
{
    for (int variant = 0; variant < 8; variant++) {
        raw_mesh raw;
        sumac_mesh *mesh = NULL;
        int64_t capacity = 0;
        const double sense = variant % 2 ? 1 : -1;
        raw_solid_cube(2, 1, TYPES[variant / 2], &raw);
        tag_lattice_plane(&raw, 3, 2, 1, 7, &capacity);
        for (raw_face_tag *face = raw.face_tags; face < raw.face_tags + raw.n_face_tags; face++) {
            vec3 x[3];
            for (int k = 0; k < 3; k++) x[k] = vec3_load(3, raw.points + 3 * face->corners[k]);
            const bool fits = sense * vec3_cross(vec3_minus(x[1], x[0]), vec3_minus(x[2], x[0])).x[2] > 0;
            if (!fits)
                memcpy(face->corners, (int64_t[]){face->corners[1], face->corners[0]}, sizeof(int64_t[2]));
        }
        const int64_t n_faces = raw.n_face_tags / 2; /* each is listed by both of its cells */
        assert_ok(mesh_build_strictly(&raw, &mesh));
        face_selection faces;
        assert_ok(mesh_select_faces(mesh, "7", true, &faces));
        assert_int_equal(faces.count, n_faces);
        for (int64_t i = 0; i < faces.count; i++)
            assert_true(!faces.inward[i] && sense * side_outward_normal(mesh, faces.sides[i]).x[2] > 0);
        free(faces.sides);
        free(faces.inward);
        sumac_mesh_destroy(mesh);
    }
}

static void subset_keeps_its_shapes_and_tags(void **state)
{
    sumac_mesh *mesh = solid_cube(3, 2, SUMAC_MIXED), *part = NULL;
    sumac_index cells[200], count = 0;
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++)
        if (cell_centre(mesh, cell).x[0] < 0.38) cells[count++] = cell;
    assert_ok(mesh_extract(mesh, count, cells, &part));
    assert_near(volume_of(part), 1.0 / 3, 1e-13);
    sumac_tag_info tags[2] = {{.size = sizeof *tags}, {.size = sizeof *tags}};
    for (int k = 0; k < 2; k++) assert_ok(sumac_mesh_get_tag(part, SUMAC_FACE_TAGS, k, &tags[k]));
    assert_true(tags[0].count == 9 && tags[1].count == 0);
    assert_int_equal(part->n_vertices - part->n_entities[1] + part->n_faces - part->n_cells, 1);
    sumac_mesh_destroy(mesh);
    sumac_mesh_destroy(part);
}

/* The square 0 1 2 3 at z = 0, with the points 4 and 5 above it, 6 to 9 below, and 10 in one of its edges. */
static const double AROUND_A_SQUARE[11][3] = {{0, 0, 0},  {1, 0, 0},  {1, 1, 0},  {0, 1, 0},
                                              {0, 0, 1},  {0, 1, 1},  {0, 0, -1}, {1, 0, -1},
                                              {1, 1, -1}, {0, 1, -1}, {0.3, 0, 0}};

/** Each word has the points of a cell in VTK's order, with ':' for 10. Corner 2 is lifted by `warp`. */
static sumac_status try_cells(const char *words, double warp)
{
    static const sumac_cell_type types[] = {
        [4] = SUMAC_TETRAHEDRON, [5] = SUMAC_PYRAMID, [6] = SUMAC_PRISM, [8] = SUMAC_HEXAHEDRON};
    double points[11][3];
    int64_t cells[8][8];
    sumac_cell_block blocks[8];
    int n = 0;
    for (int i = 0; i < 11; i++) {
        const double *x = AROUND_A_SQUARE[i], z = x[2] + (i == 2 ? warp : 0);
        memcpy(points[i], (double[]){50 + 0.8 * x[0] - 0.6 * z, x[1] - 7, 0.6 * x[0] + 0.8 * z},
               sizeof *points);
    }
    for (; *words; words += *words == ' ', n++) {
        blocks[n] =
            (sumac_cell_block){sizeof *blocks, types[strcspn(words, " ")], .n_cells = 1, .cells = cells[n]};
        for (int k = 0; *words > ' '; k++) cells[n][k] = *words++ - '0';
    }
    sumac_mesh *mesh = NULL;
    const sumac_status status =
        sumac_mesh_create_mixed(SUMAC_MESH(.n_points = 11, .points = *points), n, blocks, &mesh);
    sumac_mesh_destroy(mesh);
    return status;
}

static void quadrilateral_that_meets_triangles_is_refused_with_its_place(void **state)
{
    static const char *const misfits[] = {"67890123 0124 0234",   "67890123 0134 1234", "014325 0126 0236",
                                          "014325 0136 1236",     "01234 0126 0236",    "01234 678012 689023",
                                          "014325 679013 789123", "67890123 0124"};
    for (int warp = -1; warp <= 1; warp++) {
        for (size_t i = 0; i < sizeof misfits / sizeof *misfits; i++) {
            const sumac_status status = try_cells(misfits[i], 0.2 * warp);
            assert_refused(status, SUMAC_ERROR_MESH, "of cell 0 near (");
            assert_refused(status, SUMAC_ERROR_MESH, "meets triangles");
            if (!warp) assert_refused(status, SUMAC_ERROR_MESH, "quadrilateral face at (50.4, -6.5, 0.3)");
        }
        assert_ok(try_cells("67890123 01234", 0.2 * warp));
        assert_ok(try_cells("014325 01236", 0.2 * warp));
    }
    /* A sliver between the two does not make the mesh conform. */
    assert_refused(try_cells("67890123 0123 0124 0234", 0.2), SUMAC_ERROR_MESH, "meets triangles");
}

static void crossed_diagonals_are_refused_but_a_sliver_or_a_hole_between_them_is_not(void **state)
{
    assert_refused(try_cells("0124 0234 0136 1236", 0), SUMAC_ERROR_MESH, "different diagonals");
    assert_refused(try_cells("0124 0234 679013 789123", 0), SUMAC_ERROR_MESH, "different diagonals");
    assert_refused(try_cells("0124 0234 0136 1236", -0.05), SUMAC_ERROR_MESH, "different diagonals");
    assert_ok(try_cells("0124 0234 0136 1236", 0.05));
    for (int digits = 1; digits < 11; digits++) {
        assert_ok(try_cells("0124 0234 0136 1236 0123", pow(10, -digits)));
        assert_ok(try_cells("0124 0234 0123", pow(10, -digits)));
        assert_ok(try_cells("0123", pow(10, -digits)));
    }
}

static void vertex_on_the_edge_of_another_cell_is_refused(void **state)
{
    assert_refused(try_cells("0134 0:36 :136", 0), SUMAC_ERROR_MESH, "lies inside an edge of cell 0 near (");
    assert_refused(try_cells("01234 0:36 :126", 0), SUMAC_ERROR_MESH, "lies inside an edge of cell 0 near (");
    assert_ok(try_cells("0:34 :134 0:36 :136", 0));
}

static void vertex_inside_a_face_of_another_cell_is_refused(void **state)
{
    double points[][3] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0.2, 0.2, 1}, {0.2, 0.2, -1}, {0.3, 0.2, 0}};
    const int64_t cells[] = {0, 1, 2, 3, 0, 1, 5, 4, 1, 2, 5, 4, 2, 0, 5, 4};
    const sumac_mesh_arrays *arrays = SUMAC_MESH(.cell_type = SUMAC_TETRAHEDRON, .n_points = 6,
                                                 .points = *points, .n_cells = 4, .cells = cells);
    sumac_mesh *mesh = NULL;
    assert_refused(sumac_mesh_create(arrays, &mesh), SUMAC_ERROR_MESH,
                   "the vertex at (0.3, 0.2, 0) of cell 1 lies inside a face of cell 0");
    points[5][2] = -0.01;
    assert_ok(sumac_mesh_create(arrays, &mesh));
    sumac_mesh_destroy(mesh);
}

static void broken_solids_are_refused_by_cause(void **state)
{
    static const char *const cases[][2] = {{"0123", "flat"},
                                           {"0114", "repeats a vertex"},
                                           {"014314", "as prisms, pyramids or tetrahedra"},
                                           {"0134 4310", "duplicate"},
                                           {"0134 0135", "overlap"},
                                           {"0134 0136 0137", "three cells"},
                                           {"01324", "tangled"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_refused(try_cells(cases[i][0], 0), SUMAC_ERROR_MESH, cases[i][1]);
}

/** Sets of the cube's vertices: 1 its boundary, 2 its side z = 0, 3 its edge along x, 4 the plane z = 1/2,
 * and 5 its sides across x and y, which span triangles in the corners of the other two. */
static sumac_mesh *cube_with_node_sets(sumac_cell_type type)
{
    raw_mesh raw;
    sumac_mesh *mesh = NULL;
    raw_solid_cube(4, 1, type, &raw);
    assert_ok(ALLOCATE(raw.node_tags, 5 * 125L));
    for (int p = 0; p < 125; p++) {
        const bool in_set[] = {p % 5 % 4 == 0 || p / 5 % 5 % 4 == 0 || p / 25 % 4 == 0, p < 25, p < 5,
                               p / 25 == 2, p % 5 % 4 == 0 || p / 5 % 5 % 4 == 0};
        for (int k = 0; k < 5; k++)
            if (in_set[k]) raw.node_tags[raw.n_node_tags++] = (raw_node_tag){NODES_OF_SET, k + 1, p, 0};
    }
    assert_ok(mesh_build_strictly(&raw, &mesh));
    return mesh;
}

static bool is_in_set(int set, vec3 x)
{
    bool outer = false;
    for (int a = 0; a < (set == 5 ? 2 : 3); a++) outer |= fabs(fabs(x.x[a] - 0.5) - 0.5) < 1e-14;
    return set == 1 || set == 5 ? outer : set == 4 ? x.x[2] == 0.5 : x.x[2] == 0 && (set == 2 || x.x[1] == 0);
}

/** Every cell holds just those of its vertices, edges and faces whose middles lie in the set. */
static void assert_set_is_held(const sumac_mesh *mesh, const char *tag, int set)
{
    mesh_nodes *nodes = NULL;
    int64_t count = 0;
    assert_ok(mesh_select_nodes(mesh, tag, 4, &nodes, &count));
    const mesh_nodes *first = nodes, *end = nodes;
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++, first = end) {
        const reference_cell *shape = mesh_shape_of(mesh, cell);
        while (end < nodes + count && end->cell == cell) end++;
        for (cell_entity entity = {0}; entity.dim <= 3; entity.dim++)
            for (entity.index = 0; entity.index < shape->n_entities[entity.dim]; entity.index++) {
                bool held = false;
                for (const mesh_nodes *place = first; place < end; place++)
                    held |= !(corners_of_entity(shape, entity) & ~corners_of_entity(shape, place->entity));
                assert_int_equal(held, is_in_set(set, cell_entity_middle(mesh, cell, entity)));
            }
    }
    free(nodes);
}

static void node_sets_hold_surfaces_and_lines_but_no_chords(void **state)
{
    const char *path = test_temporary_path("sets.vtkhdf");
    const bool can_write = sumac_mesh_check_path(path, NULL) != SUMAC_ERROR_UNSUPPORTED;
    for (int t = 0; t < 4; t++) {
        sumac_mesh *meshes[2] = {cube_with_node_sets(TYPES[t])};
        if (can_write) assert_ok(sumac_mesh_write(meshes[0], path, NULL));
        if (can_write) assert_ok(sumac_mesh_read(path, &meshes[1]));
        for (int k = 0; k < 1 + can_write; k++) {
            mesh_nodes *nodes = NULL;
            int64_t count = 0;
            for (int set = 1; set <= 3; set++)
                assert_set_is_held(meshes[k], (char[]){(char)('0' + set), 0}, set);
            assert_set_is_held(meshes[k], "filled:4", 4);
            assert_set_is_held(meshes[k], "5", 5);
            assert_refused(mesh_select_nodes(meshes[k], "4", 2, &nodes, &count), SUMAC_ERROR_ARGUMENT,
                           "an interior face");
            free(nodes);
            sumac_mesh_destroy(meshes[k]);
        }
    }
}

/** All cells share the axis from point 0 to point 1. */
static void edge_with_thousands_of_cells_is_valid(void **state)
{
    enum {
        BLADES = 3000
    };
    static double points[BLADES + 2][3] = {[1] = {0, 0, 1}};
    static int64_t cells[BLADES][4];
    for (int k = 0; k < BLADES; k++) {
        const double angle = 8 * atan(1) * k / BLADES;
        memcpy(points[k + 2], (double[]){cos(angle), sin(angle), 0.5}, sizeof *points);
        memcpy(cells[k], (int64_t[]){0, 1, 2 + k, 2 + (k + 1) % BLADES}, sizeof *cells);
    }
    sumac_mesh *mesh = NULL;
    assert_ok(sumac_mesh_create(SUMAC_MESH(.cell_type = SUMAC_TETRAHEDRON, .n_points = BLADES + 2,
                                           .points = *points, .n_cells = BLADES, .cells = *cells),
                                &mesh));
    assert_true(mesh->n_entities[1] == 3 * BLADES + 1 && mesh->n_faces == 3 * BLADES);
    sumac_mesh_destroy(mesh);
}

static void topology_does_not_depend_on_the_number_of_threads(void **state)
{
    const int threads = omp_get_max_threads();
    sumac_mesh *meshes[2];
    for (int k = 0; k < 2; k++) {
        omp_set_num_threads(1 + 4 * k);
        meshes[k] = solid_cube(11, 1, SUMAC_MIXED);
    }
    omp_set_num_threads(threads);
    assert_true(meshes[0]->n_cells > MESH_PARALLEL_MINIMUM);
    for (sumac_index cell = 0; cell < meshes[0]->n_cells; cell++)
        for (int d = 0; d < 3; d++)
            assert_memory_equal(entities_of(meshes[0], d, cell), entities_of(meshes[1], d, cell),
                                mesh_shape_of(meshes[0], cell)->n_entities[d] * sizeof(sumac_index));
    assert_memory_equal(meshes[0]->face_cells, meshes[1]->face_cells, meshes[0]->n_faces * sizeof(uint32_t));
    assert_sides_are_tagged(meshes[1], (vec3){{1, 1, 1}});
    for (int k = 0; k < 2; k++) sumac_mesh_destroy(meshes[k]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(boxes_of_every_shape_conform_and_fill_their_volume),
        cmocka_unit_test(box_that_is_perturbed_too_much_names_a_safe_value),
        cmocka_unit_test(all_shapes_join_in_one_mesh_with_tagged_faces_of_both_shapes),
        cmocka_unit_test(interior_faces_follow_the_order_of_their_corners),
        cmocka_unit_test(subset_keeps_its_shapes_and_tags),
        cmocka_unit_test(quadrilateral_that_meets_triangles_is_refused_with_its_place),
        cmocka_unit_test(crossed_diagonals_are_refused_but_a_sliver_or_a_hole_between_them_is_not),
        cmocka_unit_test(vertex_on_the_edge_of_another_cell_is_refused),
        cmocka_unit_test(vertex_inside_a_face_of_another_cell_is_refused),
        cmocka_unit_test(broken_solids_are_refused_by_cause),
        cmocka_unit_test(node_sets_hold_surfaces_and_lines_but_no_chords),
        cmocka_unit_test(edge_with_thousands_of_cells_is_valid),
        cmocka_unit_test(topology_does_not_depend_on_the_number_of_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
