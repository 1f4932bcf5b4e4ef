/* Meshes of triangles, alone and with quadrilaterals. */
#include <string.h>
#include <sumac/mesh_file.h>

#include "mesh/node_order.h"
#include "mesh/raw.h"
#include "mesh/samples.h"

static const int64_t IN_ORDER[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9};

static sumac_status try_triangles(int nodes, int64_t n_points, const double *points, int64_t n_cells,
                                  const int64_t *cells)
{
    sumac_mesh *mesh = NULL;
    const sumac_status status = sumac_mesh_create(
        SUMAC_MESH(.cell_type = SUMAC_TRIANGLE, .nodes_per_cell = nodes, .n_points = n_points,
                   .points = points, .n_cells = n_cells, .cells = cells),
        &mesh);
    sumac_mesh_destroy(mesh);
    return status;
}

/** Two sides have one number if and only if they have the same vertices, and then they are neighbours. */
static void assert_faces_follow_vertices(const sumac_mesh *mesh)
{
    for (mesh_side a = {0}; a.cell < mesh->n_cells; a.cell++)
        for (a.side = 0; a.side < shape_sides(mesh_shape_of(mesh, a.cell)); a.side++) {
            sumac_index v[MAX_SIDE_CORNERS] = {0}, w[MAX_SIDE_CORNERS] = {0}, across = -1;
            assert_int_equal(side_vertices(mesh, a, v), 2);
            for (mesh_side b = {0}; b.cell < mesh->n_cells; b.cell++)
                for (b.side = 0; b.side < shape_sides(mesh_shape_of(mesh, b.cell)); b.side++) {
                    side_vertices(mesh, b, w);
                    const bool same = (v[0] == w[0] && v[1] == w[1]) || (v[0] == w[1] && v[1] == w[0]);
                    assert_int_equal(face_of(mesh, a) == face_of(mesh, b), same);
                    if (same && b.cell != a.cell) across = b.cell;
                }
            assert_int_equal(mesh_neighbour(mesh, a), across);
            assert_int_equal(side_is_boundary(mesh, a), across < 0);
        }
    assert_int_equal(mesh->n_vertices - mesh->n_faces + mesh->n_cells, 1);
}

static void box_of_triangles_has_its_counts_area_and_tags(void **state)
{
    sumac_mesh *mesh = NULL, *refused = NULL;
    assert_ok(sumac_mesh_create_box(
        SUMAC_BOX(.dim = 2, .cells = {3, 4}, .upper = {2, 5}, .perturb = 0.3, .cell_type = SUMAC_TRIANGLE),
        &mesh));
    const sumac_mesh_info info = info_of(mesh);
    assert_true(info.cell_type == SUMAC_TRIANGLE && info.cells == 24 && info.boundary_faces == 14);
    assert_null(mesh->mirrored);
    assert_near(volume_of(mesh), 10, 1e-13);
    assert_faces_follow_vertices(mesh);
    for (int side = 0; side < 4; side++) {
        mesh_side *sides = NULL;
        int64_t count = 0;
        assert_ok(mesh_select_sides(mesh, (char[]){(char)('1' + side), 0}, &sides, &count));
        assert_int_equal(count, side < 2 ? 4 : 3);
        for (int64_t i = 0; i < count; i++)
            assert_near(cell_entity_middle(mesh, sides[i].cell, (cell_entity){1, sides[i].side}).x[side / 2],
                        side % 2 * info.upper[side / 2], 0);
        free(sides);
    }
    assert_refused(
        sumac_mesh_create_box(SUMAC_BOX(.dim = 3, .cells = {1, 1, 1}, .cell_type = SUMAC_TRIANGLE), &refused),
        SUMAC_ERROR_UNSUPPORTED, "triangles");
    assert_refused(
        sumac_mesh_create_box(SUMAC_BOX(.dim = 2, .cell_type = (1LL << 32) + SUMAC_TRIANGLE), &refused),
        SUMAC_ERROR_UNSUPPORTED, "unknown cell type");
    sumac_mesh_destroy(mesh);
}

static void vtk_order_runs_round_each_ring_of_nodes(void **state)
{
    static const int expected[15][2] = {{0, 0}, {4, 0}, {0, 4}, {1, 0}, {2, 0}, {3, 0}, {3, 1}, {2, 2},
                                        {1, 3}, {0, 3}, {0, 2}, {0, 1}, {1, 1}, {2, 1}, {1, 2}};
    const element *geometry = NULL;
    int local[15];
    assert_ok(element_create_geometry(&reference_triangle, 4, &geometry));
    node_order_vtk(geometry, local);
    for (int k = 0; k < 15; k++)
        for (int a = 0; a < 2; a++) assert_near(geometry->nodes[local[k]][a], expected[k][a] / 4.0, 1e-15);
    element_destroy(geometry);
}

/** det J = 1 - 0.24 x y, whose integral over the reference triangle is 1/2 - 1/100. */
static vec3 bulge(double x, double y)
{
    return (vec3){{100 + x + 0.3 * y * y, y + 0.2 * x * x}};
}

static void curved_triangles_follow_their_map_and_are_mirrored_if_inside_out(void **state)
{
    for (int degree = 2; degree <= MESH_MAX_DEGREE; degree++)
        for (int swapped = 0; swapped < 2; swapped++) {
            double points[66][2];
            int64_t cell[66], n = 0;
            for (int j = 0; j <= degree; j++)
                for (int i = 0; i + j <= degree; i++, n++) {
                    const double x = (double)i / degree, y = (double)j / degree;
                    memcpy(points[n], (swapped ? bulge(y, x) : bulge(x, y)).x, sizeof *points);
                    cell[n] = n;
                }
            sumac_mesh *mesh = NULL;
            assert_ok(sumac_mesh_create(SUMAC_MESH(.cell_type = SUMAC_TRIANGLE, .nodes_per_cell = (int)n,
                                                   .node_order = SUMAC_ORDER_TENSOR, .n_points = n,
                                                   .points = *points, .n_cells = 1, .cells = cell),
                                        &mesh));
            assert_int_equal(mesh->mirrored != NULL, swapped);
            assert_near(vec3_distance(mapped(mesh, 0, (vec3){{0.2, 0.7}}), bulge(0.2, 0.7)), 0, 1e-11);
            assert_near(vec3_distance(vertex_position(mesh, vertices_of(mesh, 0)[1]), bulge(1, 0)), 0, 0);
            assert_near(volume_of(mesh), 0.49, 1e-11);
            vec3 centre = {{0}};
            assert_ok(sumac_mesh_get_centres(mesh, 1, centre.x));
            assert_near(vec3_distance(centre, bulge(1.0 / 3, 1.0 / 3)), 0, 1e-12);
            sumac_mesh_destroy(mesh);
        }
}

static void quality_is_the_least_sine_over_that_of_an_equilateral_triangle(void **state)
{
    const double points[][2] = {{0, 0}, {2, 0}, {1, sqrt(3)}, {0, -1}};
    for (int n_cells = 1; n_cells <= 2; n_cells++)
        for (int64_t first = 0; first < 3; first++) {
            const int64_t ring[] = {0, 3, 1, 0, 3},
                          cells[] = {0, 1, 2, ring[first], ring[first + 1], ring[first + 2]};
            sumac_mesh *mesh = NULL;
            sumac_mesh_measures measures = {.size = sizeof measures};
            assert_ok(sumac_mesh_create(SUMAC_MESH(.cell_type = SUMAC_TRIANGLE, .n_points = 4,
                                                   .points = *points, .n_cells = n_cells, .cells = cells),
                                        &mesh));
            assert_ok(sumac_mesh_measure(mesh, &measures));
            assert_int_equal(measures.worst_cell, n_cells - 1);
            assert_near(measures.worst_quality, n_cells == 1 ? 1 : sqrt(0.2 / 0.75), 1e-14);
            sumac_mesh_destroy(mesh);
        }
}

/** Over a lattice, for a triangle of six nodes in VTK's order, from the formula of its shape functions. */
static double least_determinant(double nodes[6][2], int steps)
{
    double least = INFINITY;
    for (int j = 0; j <= steps; j++)
        for (int i = 0; i + j <= steps; i++) {
            const double x = (double)i / steps, y = (double)j / steps, r = 1 - x - y;
            const double slopes[2][6] = {{1 - 4 * r, 4 * x - 1, 0, 4 * (r - x), 4 * y, -4 * y},
                                         {1 - 4 * r, 0, 4 * y - 1, -4 * x, 4 * x, 4 * (r - y)}};
            jacobian sum = {.column[2].x[2] = 1};
            for (int k = 0; k < 6; k++)
                for (int a = 0; a < 2; a++)
                    sum.column[a] = vec3_add(sum.column[a], slopes[a][k], vec3_load(2, nodes[k]));
            least = fmin(least, jacobian_determinant(&sum));
        }
    return least;
}

static const double QUADRATIC[6][2] = {{0, 0}, {1, 0}, {0, 1}, {0.5, 0}, {0.5, 0.5}, {0, 0.5}};

static void tangles_that_no_node_shows_are_found(void **state)
{
    uint64_t seed = 1;
    for (int tangled = 0, sound = 0; tangled < 20 || sound < 200;) {
        double nodes[6][2];
        for (int i = 0; i < 12; i++) nodes[i / 2][i % 2] = QUADRATIC[i / 2][i % 2] + 0.5 * test_random(&seed);
        if (least_determinant(nodes, 2) <= 0) continue;
        const double least = least_determinant(nodes, 20);
        if (least < 0) assert_refused(try_triangles(6, 6, *nodes, 1, IN_ORDER), SUMAC_ERROR_MESH, "tangled");
        if (least > 0.05 && sound++ < 200) assert_ok(try_triangles(6, 6, *nodes, 1, IN_ORDER));
        tangled += least < 0;
    }
}

static void triangle_tangles_just_past_the_quarter_point_at_each_corner(void **state)
{
    for (int corner = 0; corner < 3; corner++)
        for (int past = 0; past < 2; past++) {
            double nodes[6][2];
            memcpy(nodes, QUADRATIC, sizeof nodes);
            for (int a = 0; a < 2; a++)
                nodes[3 + corner][a] += (0.5 + 1e-5 * past) * (nodes[corner][a] - nodes[3 + corner][a]);
            const sumac_status status = try_triangles(6, 6, *nodes, 1, IN_ORDER);
            if (past)
                assert_refused(status, SUMAC_ERROR_MESH, "is tangled");
            else
                assert_ok(status);
        }
}

static void broken_triangles_are_refused_by_cause_and_slivers_pass(void **state)
{
    const double points[][2] = {{0, 0}, {1, 0},   {0, 1},      {1, 1}, {3, 0},
                                {2, 2}, {NAN, 0}, {0.5, 1e-9}, {0, 0}};
    const struct {
        int64_t n_cells, cells[9];
        const char *words;
    } cases[] = {{1, {0, 1, 9}, "point index 9"},
                 {1, {0, 1, 6}, "NaN"},
                 {1, {0, 1, 4}, "flat"},
                 {1, {0, 3, 5}, "flat"},
                 {1, {0, 3, 8}, "flat"},
                 {1, {0, 1, 1}, "repeats a vertex"},
                 {2, {0, 1, 2, 2, 1, 0}, "duplicate"},
                 {2, {0, 1, 2, 0, 1, 3}, "overlap"},
                 {3, {0, 1, 2, 1, 2, 3, 1, 2, 5}, "three cells"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_refused(try_triangles(3, 9, *points, cases[i].n_cells, cases[i].cells), SUMAC_ERROR_MESH,
                       cases[i].words);
    assert_refused(try_triangles(4, 9, *points, 1, IN_ORDER), SUMAC_ERROR_UNSUPPORTED,
                   "triangles of 4 nodes");
    assert_ok(try_triangles(3, 9, *points, 1, (int64_t[]){0, 1, 7}));
    assert_ok(try_triangles(3, 0, NULL, 0, NULL));
}

/* Quadrilaterals at both ends, and two triangles between them. The upper one is inside out.
 *
 *   4---5---6---7
 *   |   | / |   |
 *   0---1---2---3
 */
static const double STRIP[8][2] = {{0, 0}, {1, 0}, {2, 0}, {3, 0}, {0, 1}, {1, 1}, {2, 1}, {3, 1}};
#define BLOCK(type, ...)                                                                                     \
    {                                                                                                        \
        .size = sizeof(sumac_cell_block), .cell_type = (type), __VA_ARGS__                                   \
    }

static void assert_selects(const sumac_mesh *mesh, const char *tag, sumac_index cell, double x)
{
    face_selection faces;
    assert_ok(mesh_select_faces(mesh, tag, true, &faces));
    assert_true(faces.count == 1 && faces.sides[0].cell == cell && !faces.inward[0]);
    assert_near(cell_entity_middle(mesh, cell, (cell_entity){1, faces.sides[0].side}).x[0], x, 0);
    free(faces.sides);
    free(faces.inward);
}

static void blocks_of_one_shape_are_joined_and_keep_their_tags(void **state)
{
    const sumac_cell_block blocks[] = {
        BLOCK(SUMAC_QUADRILATERAL, .n_cells = 1, .cells = (int64_t[]){0, 1, 5, 4}),
        BLOCK(SUMAC_TRIANGLE, .n_cells = 2, .cells = (int64_t[]){1, 2, 6, 1, 5, 6},
              .cell_tags = (int32_t[]){0, 7}),
        BLOCK(SUMAC_QUADRILATERAL, .n_cells = 1, .cells = (int64_t[]){2, 3, 7, 6},
              .cell_tags = (int32_t[]){8})};
    sumac_mesh *mesh = NULL;
    assert_ok(sumac_mesh_create_mixed(SUMAC_MESH(.n_points = 8, .points = *STRIP, .n_tagged_faces = 3,
                                                 .tagged_faces = (int64_t[]){1, 5, 5, 1, 2, 6},
                                                 .face_tags = (int32_t[]){1, 2, 3}),
                                      3, blocks, &mesh));
    const sumac_mesh_info info = info_of(mesh);
    assert_true(info.cell_type == SUMAC_MIXED && info.blocks == 2 && info.cells == 4 && info.upper[0] == 3);
    sumac_block_info second = {.size = sizeof second};
    assert_ok(sumac_mesh_get_block(mesh, 1, &second));
    assert_true(second.cell_type == SUMAC_TRIANGLE && second.first_cell == 2 && second.cells == 2);
    assert_string_equal(second.name, "triangle");
    double centres[4][2];
    int32_t tags[4];
    assert_ok(sumac_mesh_get_centres(mesh, 4, *centres));
    mesh_least_cell_tags(mesh, tags);
    for (int cell = 0; cell < 4; cell++)
        assert_near(centres[cell][0], ((double[]){0.5, 2.5, 5.0 / 3, 4.0 / 3})[cell], 1e-15);
    assert_memory_equal(tags, ((int32_t[]){0, 8, 0, 7}), sizeof tags);
    assert_near(volume_of(mesh), 3, 1e-14);
    assert_faces_follow_vertices(mesh);
    assert_selects(mesh, "1", 0, 1);
    assert_selects(mesh, "2", 3, 1);
    assert_selects(mesh, "3", 2, 2);
    sumac_mesh_destroy(mesh);
}

static void blocks_that_do_not_fit_together_are_refused_and_empty_ones_dropped(void **state)
{
    const sumac_mesh_arrays *points = SUMAC_MESH(.n_points = 8, .points = *STRIP);
    sumac_cell_block blocks[] = {BLOCK(SUMAC_TRIANGLE, .n_cells = 0),
                                 BLOCK(SUMAC_QUADRILATERAL, .n_cells = 1, .cells = (int64_t[]){0, 1, 5, 4})};
    sumac_mesh *mesh = NULL;
    assert_ok(sumac_mesh_create_mixed(points, 2, blocks, &mesh));
    assert_true(mesh_is_tensor(mesh));
    sumac_mesh_destroy(mesh);
    assert_refused(sumac_mesh_create_mixed(SUMAC_MESH(.n_cells = 1), 2, blocks, &mesh), SUMAC_ERROR_ARGUMENT,
                   "in the blocks");
    const struct {
        sumac_cell_block first;
        sumac_status status;
        const char *words;
    } cases[] = {
        {BLOCK(SUMAC_HEXAHEDRON, .n_cells = 0), SUMAC_ERROR_ARGUMENT, "dimensions differ"},
        {BLOCK(SUMAC_QUADRILATERAL, .nodes_per_cell = 9), SUMAC_ERROR_UNSUPPORTED, "degrees 2 and 1"},
        {BLOCK(SUMAC_MIXED, .n_cells = 0), SUMAC_ERROR_UNSUPPORTED, "cell type -1"},
        {BLOCK(SUMAC_TRIANGLE, .n_cells = 1, .cells = (int64_t[]){0, 1, 4}), SUMAC_ERROR_MESH, "overlap"},
        {BLOCK(SUMAC_TRIANGLE, .n_cells = 1, .cells = (int64_t[]){1, 2, 8}), SUMAC_ERROR_MESH,
         "point index 8"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        blocks[0] = cases[i].first;
        assert_refused(sumac_mesh_create_mixed(points, 2, blocks, &mesh), cases[i].status, cases[i].words);
    }
    blocks[1].size = 0;
    assert_refused(sumac_mesh_create_mixed(points, 2, blocks, &mesh), SUMAC_ERROR_ARGUMENT, "size fields");
}

static void *copy_of(const void *data, size_t size)
{
    void *copy = memory_allocate(1, size);
    assert_non_null(copy);
    return memcpy(copy, data, size);
}

/** The left quadrilateral and the two triangles of the strip. */
static sumac_mesh *strip_with_node_tags(void)
{
    static const raw_node_tag tags[] = {{NODES_OF_SET, 1, 0, 0},  {NODES_OF_SET, 1, 1, 0},
                                        {NODES_OF_SET, 1, 2, 0}, /* the lower edges */
                                        {NODES_OF_EDGE, 2, 5, 6}, {NODES_OF_EDGE, 2, 6, 5}, /* an upper one */
                                        {NODES_OF_SET, 3, 1, 0},  {NODES_OF_SET, 3, 2, 0},
                                        {NODES_OF_SET, 3, 6, 0}}; /* a triangle's corners */
    raw_mesh raw = {
        .dim = 2,
        .n_points = 8,
        .points = copy_of(STRIP, sizeof STRIP),
        .n_blocks = 2,
        .blocks = {{&reference_quadrilateral, 1, 1, copy_of((int64_t[]){0, 1, 4, 5}, 4 * sizeof(int64_t))},
                   {&reference_triangle, 1, 2, copy_of((int64_t[]){1, 2, 6, 1, 5, 6}, 6 * sizeof(int64_t))}},
        .n_face_tags = 1,
        .face_tags =
            copy_of(&(raw_face_tag){.corners = {-1}, .cell = 2, .side = 2, .tag = 9}, sizeof(raw_face_tag)),
        .n_node_tags = sizeof tags / sizeof *tags,
        .node_tags = copy_of(tags, sizeof tags)};
    sumac_mesh *mesh = NULL;
    mesh_changes changes;
    assert_ok(mesh_build(&raw, &mesh, &changes));
    assert_true(changes.mirrored_cells == 1 && changes.unmatched_nodes == 0 && changes.unused_points == 2);
    return mesh;
}

static void node_sets_and_side_tags_hold_their_entities_in_every_shape(void **state)
{
    sumac_mesh *mesh = strip_with_node_tags();
    mesh_nodes *nodes = NULL;
    int64_t count = 0;
    assert_selects(mesh, "9", 2, 1);
    for (int position = 0; position < 2; position++) {
        sumac_tag_info tag = {.size = sizeof tag};
        assert_ok(sumac_mesh_get_tag(mesh, SUMAC_NODE_TAGS, position, &tag));
        assert_int_equal(tag.count, 3 - position);
        assert_ok(mesh_select_nodes(mesh, position ? "2" : "1", 2, &nodes, &count));
        int edges = 0;
        for (int64_t i = 0; i < count; i++) {
            assert_near(cell_entity_middle(mesh, nodes[i].cell, nodes[i].entity).x[1], position, 0);
            edges += nodes[i].entity.dim;
        }
        assert_true(count == 3 && edges == 2 - position);
        free(nodes);
    }
    for (int filled = 0; filled < 2; filled++) {
        int by_dim[3] = {0};
        assert_ok(mesh_select_nodes(mesh, filled ? "filled:3" : "3", 2, &nodes, &count));
        for (int64_t i = 0; i < count; i++) by_dim[nodes[i].entity.dim] += nodes[i].cell == 1;
        assert_true(by_dim[1] == 2 + filled && by_dim[2] == filled);
        free(nodes);
    }
    sumac_mesh_destroy(mesh);
}

/** 3 by `rows` unit squares, cut into triangles but for the first `n_quads`. Set 1 has the vertices of the
 *  boundary, set 2 those with x = 1, and set 3 those with x = 3 or y = 0. */
static sumac_mesh *grid_with_node_sets(int rows, int n_quads)
{
    raw_mesh raw = {.dim = 2,
                    .n_points = 4L * (rows + 1),
                    .n_blocks = 2,
                    .blocks = {{&reference_quadrilateral, 1, 0, NULL}, {&reference_triangle, 1, 0, NULL}}};
    assert_ok(ALLOCATE(raw.points, 2 * raw.n_points));
    assert_ok(ALLOCATE(raw.node_tags, 3 * raw.n_points));
    for (int b = 0; b < 2; b++) assert_ok(ALLOCATE(raw.blocks[b].cells, 6 * raw.n_points));
    for (int64_t p = 0; p < raw.n_points; p++) {
        const int64_t x = p % 4, y = p / 4;
        raw.points[2 * p] = (double)x;
        raw.points[2 * p + 1] = (double)y;
        const bool in_set[] = {x % 3 == 0 || y % rows == 0, x == 1, x == 3 || y == 0};
        for (int k = 0; k < 3; k++)
            if (in_set[k]) raw.node_tags[raw.n_node_tags++] = (raw_node_tag){NODES_OF_SET, k + 1, p, 0};
        if (x == 3 || y == rows) continue;
        const int64_t quad[] = {p, p + 1, p + 4, p + 5}, halves[] = {p, p + 1, p + 5, p, p + 4, p + 5};
        raw_block *block = &raw.blocks[p >= n_quads];
        memcpy(block->cells + block->n_cells * shape_corners(block->shape), p < n_quads ? quad : halves,
               p < n_quads ? sizeof quad : sizeof halves);
        block->n_cells += p < n_quads ? 1 : 2;
    }
    sumac_mesh *mesh = NULL;
    assert_ok(mesh_build_strictly(&raw, &mesh));
    return mesh;
}

/** The set holds so many edges, all in the boundary, and no cell. */
static void assert_holds_boundary(const sumac_mesh *mesh, const char *tag, int n_edges)
{
    mesh_nodes *nodes = NULL;
    int64_t count = 0;
    assert_ok(mesh_select_nodes(mesh, tag, 3, &nodes, &count));
    for (int64_t i = 0; i < count; i++) {
        if (nodes[i].entity.dim == 0) continue;
        assert_true(nodes[i].entity.dim == 1 &&
                    side_is_boundary(mesh, (mesh_side){nodes[i].cell, nodes[i].entity.index}));
        n_edges--;
    }
    assert_int_equal(n_edges, 0);
    free(nodes);
}

static void node_set_of_a_boundary_holds_no_edge_across_a_corner_or_a_neck(void **state)
{
    for (int rows = 1; rows <= 3; rows++)
        for (int n_quads = 0; n_quads <= 2; n_quads++) {
            sumac_mesh *mesh = grid_with_node_sets(rows, n_quads);
            assert_holds_boundary(mesh, "1", 6 + 2 * rows);
            assert_holds_boundary(mesh, "3", 3 + rows);
            sumac_mesh_destroy(mesh);
        }
}

static void node_sets_mean_the_same_after_writing_and_reading(void **state)
{
    const char *path = test_temporary_path("sets.vtkhdf");
    if (sumac_mesh_check_path(path, NULL) == SUMAC_ERROR_UNSUPPORTED) skip(); /* built without HDF5 */
    sumac_mesh *written = grid_with_node_sets(1, 1), *read = NULL;
    assert_ok(sumac_mesh_write(written, path, NULL));
    assert_ok(sumac_mesh_read(path, &read));
    assert_holds_boundary(read, "1", 8);
    mesh_nodes *nodes = NULL;
    int64_t count = 0, cells = 0;
    assert_ok(mesh_select_nodes(read, "filled:1", 2, &nodes, &count));
    for (int64_t i = 0; i < count; i++) cells += nodes[i].entity.dim == 2;
    assert_int_equal(cells, read->n_cells);
    free(nodes);
    assert_refused(mesh_select_nodes(read, "2", 2, &nodes, &count), SUMAC_ERROR_ARGUMENT, "an interior edge");
    free(nodes);
    sumac_mesh_destroy(written);
    sumac_mesh_destroy(read);
}

static void node_set_holds_an_interior_edge_only_on_request(void **state)
{
    for (int rows = 1; rows <= 2; rows++) {
        sumac_mesh *mesh = grid_with_node_sets(rows, 0);
        mesh_nodes *nodes = NULL;
        int64_t count = 0, edges = 0;
        assert_refused(mesh_select_nodes(mesh, "2", 2, &nodes, &count), SUMAC_ERROR_ARGUMENT,
                       "an interior edge");
        free(nodes);
        assert_ok(mesh_select_nodes(mesh, "2", 1, &nodes, &count));
        free(nodes);
        assert_ok(mesh_select_nodes(mesh, "filled:2", 2, &nodes, &count));
        for (int64_t i = 0; i < count; i++) edges += nodes[i].entity.dim;
        assert_int_equal(edges, 2 * rows); /* each from both of its cells */
        free(nodes);
        sumac_mesh_destroy(mesh);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(box_of_triangles_has_its_counts_area_and_tags),
        cmocka_unit_test(vtk_order_runs_round_each_ring_of_nodes),
        cmocka_unit_test(curved_triangles_follow_their_map_and_are_mirrored_if_inside_out),
        cmocka_unit_test(quality_is_the_least_sine_over_that_of_an_equilateral_triangle),
        cmocka_unit_test(tangles_that_no_node_shows_are_found),
        cmocka_unit_test(triangle_tangles_just_past_the_quarter_point_at_each_corner),
        cmocka_unit_test(broken_triangles_are_refused_by_cause_and_slivers_pass),
        cmocka_unit_test(blocks_of_one_shape_are_joined_and_keep_their_tags),
        cmocka_unit_test(blocks_that_do_not_fit_together_are_refused_and_empty_ones_dropped),
        cmocka_unit_test(node_sets_and_side_tags_hold_their_entities_in_every_shape),
        cmocka_unit_test(node_set_of_a_boundary_holds_no_edge_across_a_corner_or_a_neck),
        cmocka_unit_test(node_sets_mean_the_same_after_writing_and_reading),
        cmocka_unit_test(node_set_holds_an_interior_edge_only_on_request),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
