/* Bodies that touch, coincide or overlap. */
#include <stdio.h>

#include "mesh/samples.h"
#include "mesh/solids.h"
#include "mesh/split_quads.h"

/** A grid of cells with points of its own. */
typedef struct {
    int n[3];
    double lower[3];
    double upper[3];
    point_map *map; /* default: none */
    bool closed;    /* its two ends along y share their points */
} grid;

enum {
    MAX_GRIDS = 4
};

/** Each cell has its grid's place in the list, from 1, as a tag. */
typedef struct {
    int dim;
    int degree;
    point_map *map; /* after each grid's own */
    bool loose;     /* no two cells share a point */
    sumac_coincident coincident;
    sumac_overlap overlap;
    grid grids[MAX_GRIDS];
    int split; /* in 2D every n-th cell becomes two triangles, and in 3D it is a sumac_cell_type; default:
                  none */
} assembly;

static int cell_count(const grid *g, int dim)
{
    return g->n[0] * g->n[1] * (dim == 3 ? g->n[2] : 1);
}

/** Places a node of a cell, and returns its number in the grid. */
static int64_t place_node(const assembly *all, const grid *g, int cell, int node, vec3 *point)
{
    int64_t number = 0, stride = 1;
    *point = (vec3){{0}};
    for (int a = 0; a < all->dim; a++) {
        const int steps = g->n[a] * all->degree;
        int step = cell % g->n[a] * all->degree + node % (all->degree + 1);
        if (g->closed && a == 1) step %= steps;
        point->x[a] = g->lower[a] + (g->upper[a] - g->lower[a]) * step / steps;
        number += step * stride;
        stride *= steps + 1;
        cell /= g->n[a];
        node /= all->degree + 1;
    }
    if (g->map) *point = g->map(*point);
    return number;
}

/** The map comes last, so that the nodes which splitting adds are rounded too. */
static sumac_status create_mapped(const assembly *all, const sumac_mesh_arrays *arrays, double *points,
                                  sumac_mesh **mesh)
{
    raw_mesh raw = {.n_points = arrays->n_points, .points = points};
    const bool solids = all->dim == 3 && all->split;
    if (solids) raw_solids(arrays, all->split, &raw);
    for (double *x = raw.points; all->map && x < raw.points + raw.n_points * all->dim; x += all->dim)
        memcpy(x, all->map(vec3_load(all->dim, x)).x, all->dim * sizeof *x);
    return solids ? mesh_build_strictly(&raw, mesh) : create_with_triangles(arrays, all->split, mesh);
}

static sumac_status assemble(const assembly *all, sumac_mesh **mesh)
{
    const int dim = all->dim, n = int_power(all->degree + 1, dim);
    int64_t n_cells = 0, first = 0;
    for (int i = 0; i < MAX_GRIDS; i++) n_cells += cell_count(&all->grids[i], dim);
    double *points = test_calloc(n_cells * n * dim, sizeof *points);
    int64_t *cells = test_calloc(n_cells * n, sizeof *cells);
    int32_t *tags = test_calloc(n_cells, sizeof *tags);
    for (int i = 0; i < MAX_GRIDS; first += cell_count(&all->grids[i++], dim))
        for (int k = 0; k < cell_count(&all->grids[i], dim) * n; k++) {
            vec3 point;
            const int64_t shared = place_node(all, &all->grids[i], k / n, k % n, &point),
                          number = first * n + (all->loose ? k : shared);
            for (int a = 0; a < dim; a++) points[number * dim + a] = point.x[a];
            cells[first * n + k] = number;
            tags[first + k / n] = i + 1;
        }
    const sumac_mesh_arrays *arrays =
        SUMAC_MESH(.cell_type = dim == 3 ? SUMAC_HEXAHEDRON : SUMAC_QUADRILATERAL, .nodes_per_cell = n,
                   .node_order = SUMAC_ORDER_TENSOR, .n_points = n_cells * n, .points = points,
                   .n_cells = n_cells, .cells = cells, .cell_tags = tags, .coincident = all->coincident,
                   .overlap = all->overlap);
    const sumac_status status = create_mapped(all, arrays, points, mesh);
    test_free(points);
    test_free(cells);
    test_free(tags);
    return status;
}

static sumac_bodies_info bodies_of(const sumac_mesh *mesh)
{
    sumac_bodies_info info = {.size = sizeof info};
    assert_ok(sumac_mesh_get_bodies(mesh, &info));
    return info;
}

static vec3 slant(vec3 p)
{
    return (vec3){{0.8 * p.x[0] - 0.6 * p.x[1], 0.6 * p.x[0] + 0.8 * p.x[1], p.x[2]}};
}

static vec3 to_nanometres(vec3 point)
{
    return vec3_scale(1e-9, slant(point));
}

static vec3 move_far(vec3 point)
{
    return vec3_add((vec3){{1e9, -3e8, 7e8}}, 1, slant(point));
}

static vec3 store_as_float(vec3 point)
{
    point = slant(point);
    for (int a = 0; a < 3; a++) {
        volatile float stored = (float)(300 + point.x[a]); /* or GCC 12's vectorizer drops the rounding */
        point.x[a] = stored;
    }
    return point;
}

static vec3 print_six_digits(vec3 point)
{
    point = slant(point);
    for (int a = 0; a < 3; a++) {
        char text[32];
        snprintf(text, sizeof text, "%g", 300 + point.x[a] / 1.1);
        point.x[a] = strtod(text, NULL);
    }
    return point;
}

static vec3 flatten(vec3 point)
{
    point.x[1] *= 1e-2;
    return slant(point);
}

static point_map *const MAPS[] = {NULL, to_nanometres, move_far, store_as_float, print_six_digits, flatten};
enum {
    N_MAPS = sizeof MAPS / sizeof *MAPS
};

/** Runs through the shapes and mixes of both dimensions, then through two degrees and the maps. The short run
 * has each of the last four kinds in one round only. */
static bool vary(assembly *all, int variant)
{
    static const struct {
        int dim, split, round;
    } kinds[8] = {{2, 0, 0},
                  {3, 0, 0},
                  {2, 1, 0},
                  {2, 2, 0},
                  {3, SUMAC_TETRAHEDRON, 6},
                  {3, SUMAC_PRISM, 3},
                  {3, SUMAC_PYRAMID, 4},
                  {3, SUMAC_MIXED, 8}};
    int step = -1;
    for (int left = variant; left >= 0;) {
        step++;
        left -= test_is_full() || step % 8 < 4 || kinds[step % 8].round == step / 8;
    }
    const int kind = step % 8, round = step / 8;
    all->dim = kinds[kind].dim;
    all->split = all->loose ? 0 : kinds[kind].split;
    all->degree = 1 + round % 2;
    all->map = MAPS[round / 2 % N_MAPS];
    return round < 2 * N_MAPS;
}

/** Into how many faces the side of a grid's cell is cut, across x or y. */
static int faces_across_x(const assembly *all)
{
    return all->dim == 3 && all->split == SUMAC_TETRAHEDRON ? 2 : 1;
}

static void assert_bodies(const assembly *all, int64_t bodies, int64_t coincident_faces)
{
    sumac_mesh *mesh = NULL;
    assert_ok(assemble(all, &mesh));
    assert_int_equal(bodies_of(mesh).bodies, bodies);
    assert_int_equal(bodies_of(mesh).coincident_faces, coincident_faces);
    sumac_mesh_destroy(mesh);
}

static void assert_overlap(assembly all)
{
    for (int variant = 0; vary(&all, variant); variant++) {
        /* A flattened ring has hairpin bends, and loose cells may overlap by a share of their width. */
        if (all.map == flatten && (all.grids[0].map || all.loose)) continue;
        sumac_mesh *mesh = NULL;
        assert_refused(assemble(&all, &mesh), SUMAC_ERROR_MESH, "overlap: both cover (");
        assert_null(mesh);
    }
}

static const grid WALL = {{2, 3, 3}, {-1, 0, 0}, {0, 3, 3}, NULL, false};

static grid cube_at(double x, double y, int n)
{
    return (grid){{n, n, n}, {x, y, y}, {x + 1, y + 1, y + 1}, NULL, false};
}

static void touching_bodies_are_valid_wherever_their_vertices_lie(void **state)
{
    /* Anywhere; in the middles of faces and edges; at quarters; over the rim; at a corner alone. */
    static const double places[] = {0.8, 0.5, 1.25, 2.5, 3};
    for (int i = 0; i < 5; i++) {
        assembly all = {.grids = {WALL, cube_at(0, places[i], 2)}};
        for (int variant = 0; vary(&all, variant); variant++) assert_bodies(&all, 2, 0);
    }
    assembly thirds = {.grids = {WALL, cube_at(0, 1, 3)}, .coincident = SUMAC_COINCIDENT_MERGE};
    for (int variant = 0; vary(&thirds, variant); variant++) assert_bodies(&thirds, 2, 0);
}

static void coincident_faces_are_counted_and_survive_refinement(void **state)
{
    for (int n = 1; n <= 2; n++) {
        assembly all = {.grids = {WALL, cube_at(0, 1, n)}};
        for (int variant = 0; vary(&all, variant); variant++)
            assert_bodies(&all, 2, int_power(n, all.dim - 1) * faces_across_x(&all));
    }
    sumac_mesh *mesh = NULL, *fine = NULL;
    assert_ok(assemble(&(assembly){3, 1, .grids = {WALL, cube_at(0, 1, 1)}}, &mesh));
    assert_ok(sumac_mesh_refine(mesh, 1, &fine));
    const sumac_bodies_info found = bodies_of(fine);
    assert_true(found.bodies == 2 && found.coincident_faces == 1 && found.merged_faces == 0);
    assert_true(found.cells[0] == 9 && found.cells[1] == 18);
    assert_true(found.position[0] == 0 && found.position[1] == 1.5 && found.position[2] == 1.5);
    sumac_mesh_destroy(mesh);
    sumac_mesh_destroy(fine);
}

static void crack_within_one_body_is_counted(void **state)
{
    for (int dim = 2; dim <= 3; dim++) {
        sample blocks = {.dim = dim, .tip = 1.9};
        sample_add(&blocks, (brick){{0, 0, 0}, {3, 1, 1}, 1}, 3, 1, 1);
        sample_add(&blocks, (brick){{0, -1, 0}, {3, 0, 1}, 2}, 3, 1, 1);
        sumac_mesh *mesh = NULL;
        assert_ok(sample_build(&blocks, &mesh));
        assert_true(bodies_of(mesh).bodies == 1 && bodies_of(mesh).coincident_faces == 2);
        sumac_mesh_destroy(mesh);
    }
}

static vec3 nudge(vec3 point)
{
    return vec3_add(point, 1e-6, (vec3){{1, -1, 0}});
}

static void merged_blocks_are_the_mesh_that_shares_its_points(void **state)
{
    assembly parts = {.coincident = SUMAC_COINCIDENT_MERGE}, whole = {.grids = {{{4, 4, 2}, {0}, {2, 2, 1}}}};
    for (int i = 0; i < 4; i++)
        parts.grids[i] = (grid){{2, 2, 2}, {i & 1, i >> 1, 0}, {(i & 1) + 1, (i >> 1) + 1, 1}, NULL, false};
    for (int variant = 0; vary(&parts, variant) && vary(&whole, variant); variant++)
        for (int loose = 0; loose < (whole.split ? 1 : 2); loose++) {
            sumac_mesh *merged = NULL, *expected = NULL;
            parts.loose = loose;
            parts.split = whole.split;
            parts.grids[1].map = parts.map == flatten ? NULL : nudge;
            assert_ok(assemble(&parts, &merged));
            assert_ok(assemble(&whole, &expected));
            /* Which cells of a mix have a vertex inside depends on the numbers of the points. */
            assert_true(parts.split == SUMAC_MIXED ||
                        (merged->n_vertices == expected->n_vertices && merged->n_faces == expected->n_faces));
            assert_true(bodies_of(merged).bodies == 1 && bodies_of(merged).coincident_faces == 0);
            const int inner = expected->n_faces - (int)info_of(expected).boundary_faces;
            assert_int_equal(bodies_of(merged).merged_faces,
                             loose ? inner : 8 * (parts.dim - 1) * faces_across_x(&parts));
            int32_t tags[7 * 32];
            mesh_least_cell_tags(merged, tags);
            for (int cell = 0; !parts.split && cell < merged->n_cells; cell++)
                assert_int_equal(tags[cell], 1 + (cell >> parts.dim));
            sumac_mesh_destroy(merged);
            sumac_mesh_destroy(expected);
        }
}

static void merged_faces_hang_where_one_side_is_finer(void **state)
{
    assembly all = {.coincident = SUMAC_COINCIDENT_MERGE};
    for (int i = 0; i < 4; i++) {
        const int n = i == 0 || i == 3 ? 1 : 2; /* the two fine blocks meet along an edge alone */
        all.grids[i] = (grid){{n, n, n}, {i & 1, i >> 1, 0}, {(i & 1) + 1, (i >> 1) + 1, 1}, NULL, false};
    }
    for (int variant = 0; vary(&all, variant); variant++) {
        if (all.map == flatten) continue;
        sumac_mesh *mesh = NULL;
        if (all.split) {
            assert_refused(assemble(&all, &mesh), SUMAC_ERROR_MESH, "does not support hanging nodes");
            continue;
        }
        assert_ok(assemble(&all, &mesh));
        assert_int_equal(info_of(mesh).vertices, all.dim == 2 ? 19 : 55);
        assert_int_equal(info_of(mesh).hanging_cells, all.dim == 2 ? 6 : 12);
        if (!all.map) assert_hanging_fits_geometry(mesh);
        sumac_mesh_destroy(mesh);
    }
}

static void quadrilaterals_coincide_with_triangles_but_cannot_be_merged_with_them(void **state)
{
    const double points[][3] = {{0, 0, 0}, {1, 0, 0}, {1, 1, 0.1}, {0, 1, 0}, {0, 0, 1},
                                {0, 0, 0}, {1, 0, 0}, {1, 1, 0.1}, {0, 1, 0}, {0, 0, -1}};
    const int64_t halves[2][8] = {{5, 6, 7, 9, 5, 7, 8, 9}, {5, 6, 8, 9, 6, 7, 8, 9}};
    for (int diagonal = 0; diagonal < 2; diagonal++) {
        const sumac_cell_block blocks[] = {
            {sizeof *blocks, SUMAC_PYRAMID, 5, 1, (int64_t[]){0, 1, 2, 3, 4}, NULL},
            {sizeof *blocks, SUMAC_TETRAHEDRON, 4, 2, halves[diagonal], NULL}};
        sumac_mesh_arrays *arrays = SUMAC_MESH(.n_points = 10, .points = *points);
        sumac_mesh *mesh = NULL;
        assert_ok(sumac_mesh_create_mixed(arrays, 2, blocks, &mesh));
        assert_true(bodies_of(mesh).bodies == 2 && bodies_of(mesh).coincident_faces == 2);
        sumac_mesh_destroy(mesh);
        arrays->coincident = SUMAC_COINCIDENT_MERGE;
        assert_refused(sumac_mesh_create_mixed(arrays, 2, blocks, &mesh), SUMAC_ERROR_MESH,
                       "merged, the quadrilateral face at (0.5, 0.5, 0.025)");
    }
}

static void narrow_gap_is_not_merged(void **state)
{
    assembly all = {.grids = {WALL, cube_at(0.02, 1, 1)}, .coincident = SUMAC_COINCIDENT_MERGE};
    for (int variant = 0; vary(&all, variant); variant++) assert_bodies(&all, 2, 0);
    assert_bodies(
        &(assembly){3, 1, .grids = {WALL, cube_at(1e-3, 1, 1)}, .coincident = SUMAC_COINCIDENT_MERGE}, 2, 0);
}

static void misfit_that_merging_leaves_is_refused(void **state)
{
    sumac_mesh *mesh = NULL;
    const assembly all = {2, 1, .coincident = SUMAC_COINCIDENT_MERGE,
                          .grids = {WALL, cube_at(0, 1, 1), {{1, 3, 1}, {0, 2}, {1, 2.9}}}};
    assert_refused(assemble(&all, &mesh), SUMAC_ERROR_MESH,
                   "once its coincident faces are merged, the vertex at (0, 2.");
}

static vec3 to_polar(vec3 p)
{
    return (vec3){{p.x[0] * cos(p.x[1]), p.x[0] * sin(p.x[1]), p.x[2]}};
}

static grid ring(double inner, double outer, int layers, int facets, double start)
{
    return (grid){{layers, facets, 1}, {inner, start, 0}, {outer, start + 8 * atan(1), 1}, to_polar, true};
}

static void bodies_that_cut_or_contain_each_other_are_refused(void **state)
{
    const grid thick = {{5, 5, 5}, {-2, -2, -2}, {3, 3, 3}, NULL, false};
    assert_overlap((assembly){.grids = {WALL, cube_at(-0.05, 0.8, 2)}});
    assert_overlap((assembly){.grids = {WALL, cube_at(-0.5, 1, 2)}}); /* by whole cells */
    assert_overlap((assembly){.grids = {WALL, WALL}});
    assert_overlap((assembly){.grids = {WALL, cube_at(0, 1, 1), cube_at(0, 1, 1)}});
    assert_overlap((assembly){.grids = {cube_at(0, 0, 2), {{2, 2, 2}, {0}, {1, 1, 1}, nudge, false}}});
    assert_overlap((assembly){.grids = {WALL, WALL}, .coincident = SUMAC_COINCIDENT_MERGE});
    assert_overlap((assembly){.grids = {thick, cube_at(0, 0, 1)}});
    assert_overlap((assembly){.grids = {thick, {{1, 1, 1}, {0.1, 0.1, 0.1}, {0.2, 0.9, 0.2}}}});
    assert_overlap((assembly){.grids = {thick, cube_at(0.1, 0.2, 3)}, .loose = true});
    assert_overlap((assembly){.grids = {cube_at(0, 0, 1), cube_at(0.9, 0.7, 1)}});
    /* Neither beam has a vertex or a centre in the other. */
    assert_overlap(
        (assembly){.grids = {{{1, 1, 1}, {0, 0, 0}, {9, 1, 1}}, {{1, 1, 1}, {2, -2, 0}, {3, 9, 1}}}});
    assert_overlap((assembly){.grids = {ring(0.5, 1.1, 1, 31, 0), ring(1, 2, 2, 24, 0.1)}});
}

static void body_that_winds_over_itself_is_refused(void **state)
{
    assert_overlap((assembly){.grids = {{{2, 17, 1}, {1, 0, 0}, {2, 7, 1}, to_polar}}});
    enum {
        BLADES = 5
    };
    double points[2 * BLADES + 2][2] = {{0}};
    int64_t cells[BLADES][4];
    for (int k = 0; k <= 2 * BLADES; k++) {
        points[k + 1][0] = cos(0.7 * k);
        points[k + 1][1] = sin(0.7 * k);
    }
    for (int k = 0; k < 4 * BLADES; k++) cells[k / 4][k % 4] = k % 4 ? k / 4 * 2 + k % 4 : 0;
    sumac_mesh *mesh = NULL;
    assert_refused(sumac_mesh_create(SUMAC_MESH(.cell_type = SUMAC_QUADRILATERAL, .n_points = 2 * BLADES + 2,
                                                .points = points[0], .n_cells = BLADES, .cells = cells[0]),
                                     &mesh),
                   SUMAC_ERROR_MESH, "and cell 4 near");
}

/** Where the two outlines cross, each runs through a triangle of the other body that has no boundary face. */
static void squares_of_triangles_that_share_whole_cells_are_refused(void **state)
{
    for (int sign = -1; sign <= 1; sign += 2)
        assert_overlap((assembly){.grids = {{{4, 4, 1}, {0, 0, 0}, {4, 4, 1}},
                                            {{4, 4, 1}, {2, 2 * sign, 0}, {6, 4 + 2 * sign, 1}}}});
}

static void fan_of_triangles_that_winds_too_far_is_refused(void **state)
{
    double points[12][2] = {{0}};
    int64_t cells[10][3] = {{0}};
    for (int k = 0; k <= 10; k++) {
        points[k + 1][0] = cos(0.75 * k);
        points[k + 1][1] = sin(0.75 * k);
    }
    for (int k = 0; k < 20; k++) cells[k / 2][1 + k % 2] = 1 + k / 2 + k % 2;
    for (int n_cells = 8; n_cells <= 10; n_cells++) {
        sumac_mesh *mesh = NULL;
        const sumac_status status =
            sumac_mesh_create(SUMAC_MESH(.cell_type = SUMAC_TRIANGLE, .n_points = 12, .points = points[0],
                                         .n_cells = n_cells, .cells = cells[0]),
                              &mesh);
        if (n_cells > 8) assert_refused(status, SUMAC_ERROR_MESH, "overlap: both cover (");
        if (n_cells == 8) assert_ok(status);
        sumac_mesh_destroy(mesh);
    }
}

/** One triangle left of the edge from (0, 0) to (0, 1), and two right of it that meet at (x, y). */
static sumac_status create_t_junction(point_map *map, double x, double y, sumac_mesh **mesh)
{
    double points[5][2] = {{0, 0}, {0, 1}, {-1, 0.5}, {1, 0.5}, {x, y}};
    const int64_t cells[] = {0, 1, 2, 0, 3, 4, 4, 3, 1};
    for (int i = 0; map && i < 5; i++) memcpy(points[i], map(vec3_load(2, points[i])).x, sizeof points[i]);
    return sumac_mesh_create(SUMAC_MESH(.cell_type = SUMAC_TRIANGLE, .n_points = 5, .points = points[0],
                                        .n_cells = 3, .cells = cells),
                             mesh);
}

static void t_junction_between_triangles_is_refused_but_a_narrow_hole_is_not(void **state)
{
    static const double places[] = {0.5, 0.25, 0.37};
    for (int i = 0; i < 3 * N_MAPS; i++) {
        sumac_mesh *mesh = NULL;
        const sumac_status status = create_t_junction(MAPS[i / 3], 0, places[i % 3], &mesh);
        assert_refused(status, SUMAC_ERROR_MESH, "lies inside an edge of cell 0 near (");
        assert_refused(status, SUMAC_ERROR_MESH, "a mesh with triangles does not support hanging nodes");
        assert_ok(create_t_junction(MAPS[i / 3], 0.02, places[i % 3], &mesh));
        assert_int_equal(info_of(mesh).boundary_faces, 7);
        sumac_mesh_destroy(mesh);
    }
}

static void overlap_can_be_allowed(void **state)
{
    sumac_mesh *mesh = NULL;
    assert_ok(assemble(
        &(assembly){3, 1, .overlap = SUMAC_OVERLAP_ALLOW, .grids = {WALL, cube_at(-0.3, 0.8, 2)}}, &mesh));
    assert_true(fabs(volume_of(mesh) - 10) < 1e-13);
    sumac_mesh_destroy(mesh);
}

static void shaft_fits_a_hole_with_other_facets(void **state)
{
    static const int facets[][2] = {{13, 4}, {5, 7}, {17, 12}, {12, 12}};
    for (int i = 0; i < 4; i++) {
        /* The shaft reaches through several of the thin layers around the hole. */
        assembly all = {.grids = {ring(0.5, 1, 1, facets[i][0], 0.3), ring(1, 1.2, 4, facets[i][1], 0)}};
        for (int variant = 0; vary(&all, variant) && all.map != flatten; variant++) assert_bodies(&all, 2, 0);
        if (i > 0)
            assert_bodies(&(assembly){2, 1, .loose = true, .grids = {all.grids[0], all.grids[1]}},
                          facets[i][0] + 4 * facets[i][1], facets[i][0] + 7 * facets[i][1]);
    }
}

static void refined_facets_still_fit(void **state)
{
    for (int dim = 2; dim <= 3; dim++) {
        sumac_mesh *mesh = NULL, *fine = NULL, *copy = NULL;
        assert_ok(
            assemble(&(assembly){dim, 1, .grids = {ring(0.5, 1, 1, 11, 0.3), ring(1, 2, 1, 6, 0)}}, &mesh));
        assert_ok(sumac_mesh_refine(mesh, 5 - dim, &fine));
        assert_ok(copy_as_leaves(fine, NULL, 3, &copy));
        assert_int_equal(bodies_of(copy).bodies, 2);
        sumac_mesh_destroy(mesh);
        sumac_mesh_destroy(fine);
        sumac_mesh_destroy(copy);
    }
}

/** As to_polar, but onto a polygon. */
static vec3 on_facets(vec3 p, int facets, double start)
{
    const double step = 8 * atan(1) / facets, first = floor(p.x[1] / step);
    const vec3 from = to_polar((vec3){{p.x[0], start + first * step, p.x[2]}}),
               to = to_polar((vec3){{p.x[0], start + (first + 1) * step, p.x[2]}});
    return vec3_add(from, p.x[1] / step - first, vec3_minus(to, from));
}

static vec3 on_shaft(vec3 p)
{
    return on_facets(p, 11, 0.3);
}

static vec3 on_hole(vec3 p)
{
    return on_facets(p, 6, 0);
}

static void facets_that_are_patches_of_triangles_still_fit(void **state)
{
    assembly all = {3, 1, .grids = {ring(0.8, 1, 1, 44, 0), ring(1, 1.4, 2, 36, 0)},
                    .split = SUMAC_TETRAHEDRON};
    all.grids[0].map = on_shaft;
    all.grids[1].map = on_hole;
    all.grids[1].n[2] = 4;
    assert_bodies(&all, 2, 0);
}

static vec3 twist(vec3 p)
{
    return to_polar((vec3){{p.x[0], p.x[1] - 0.5 * p.x[2], p.x[2]}});
}

/** A twisted hole of four facets has triangles in planes of their own, with sharp bends between them. */
static void coarse_triangles_that_fit_still_fit_when_refined_or_bisected(void **state)
{
    assembly all = {3, 1, .grids = {ring(0.7, 1, 1, 13, 0.3), ring(1, 2, 1, 4, 0)},
                    .split = SUMAC_TETRAHEDRON};
    all.grids[1].map = twist;
    int8_t marks[4096];
    memset(marks, SUMAC_REFINE, sizeof marks);
    for (int bisects = 0; bisects < 2; bisects++) {
        sumac_mesh *mesh = NULL, *fine = NULL, *copy = NULL;
        assert_ok(assemble(&all, &mesh));
        for (int step = 0; step < (bisects ? 4 : 2); step++, mesh = fine) {
            assert_true(mesh->n_cells <= (int)sizeof marks);
            assert_ok(bisects ? sumac_mesh_adapt(mesh, mesh->n_cells, marks, &fine)
                              : sumac_mesh_refine(mesh, 1, &fine));
            sumac_mesh_destroy(mesh);
        }
        int64_t *cells = test_calloc(mesh->n_cells, 4 * sizeof *cells);
        for (int i = 0; i < 4 * mesh->n_cells; i++) cells[i] = vertices_of(mesh, i / 4)[i % 4];
        assert_ok(
            sumac_mesh_create(SUMAC_MESH(.cell_type = SUMAC_TETRAHEDRON, .n_points = mesh->n_vertices,
                                         .points = mesh->vertices, .n_cells = mesh->n_cells, .cells = cells),
                              &copy));
        assert_int_equal(bodies_of(copy).bodies, 2);
        test_free(cells);
        sumac_mesh_destroy(mesh);
        sumac_mesh_destroy(copy);
    }
}

static vec3 print_three_decimals(vec3 point)
{
    point = slant(vec3_scale(1 / 7.3, point));
    for (int a = 0; a < 3; a++) point.x[a] = round(1000 * point.x[a]) / 1000;
    return point;
}

static void slanted_blocks_touch_as_far_as_their_decimals_show(void **state)
{
    for (int variant = 0; variant < 12; variant++) {
        assembly all = {2 + variant % 2, 1, print_three_decimals,
                        .grids = {WALL, cube_at(0, 0.1 + 0.13 * variant, 3)}};
        assert_bodies(&all, 2, 0);
        sumac_mesh *mesh = NULL;
        all.grids[1].lower[0] = -0.06;
        assert_refused(assemble(&all, &mesh), SUMAC_ERROR_MESH, "overlap: both cover (");
    }
}

static void shaft_fits_a_cradle_of_one_facet(void **state)
{
    const grid cradle = {{2, 1, 2}, {1, 0, 0}, {2, 1, 1}, to_polar, false};
    const grid shafts[] = {{{2, 5, 3}, {0.5, 0, 0}, {1, 1, 1}, to_polar, false}, ring(0.5, 1, 1, 23, 0.1)};
    for (int i = 0; i < 2; i++) {
        assembly all = {.grids = {cradle, shafts[i]}};
        for (int variant = 0; vary(&all, variant) && all.map != flatten; variant++) assert_bodies(&all, 2, 0);
        all.grids[1].upper[0] = 1.2;
        assert_overlap(all);
    }
}

static void loose_cells_may_hang_on_a_curve(void **state)
{
    /* One coarse cell, with all its fine neighbours or with one, as a process's share may have them. */
    const grid coarse = {{1, 1, 1}, {1, 0, 0}, {2, 1, 1}, to_polar, false};
    const grid fine[] = {{{1, 2, 2}, {0.5, 0, 0}, {1, 1, 1}, to_polar, false},
                         {{1, 1, 1}, {0.5, 0, 0}, {1, 0.5, 0.5}, to_polar, false}};
    for (int variant = 0; variant < 4; variant++) {
        const assembly all = {2 + variant % 2, 1, .loose = true, .grids = {coarse, fine[variant / 2]}};
        sumac_mesh *mesh = NULL;
        assert_ok(assemble(&all, &mesh));
        sumac_mesh_destroy(mesh);
    }
    assert_overlap((assembly){.grids = {cube_at(0, 0, 1), cube_at(0, 0, 2)}, .loose = true});
}

static void thin_slanted_layers_do_not_overlap(void **state)
{
    static const int splits[] = {0, 0, SUMAC_TETRAHEDRON, SUMAC_PRISM, SUMAC_MIXED};
    for (int k = 0; k < 5; k++) {
        const int n = splits[k] && !test_is_full() ? 20 : 100;
        const double depth = n * 1e-7;
        assembly all = {
            k ? 3 : 2, 1, slant, .split = splits[k],
            .grids = {{{2, n, 1}, {0}, {1, depth, 1}}, {{3, n, 2}, {0, depth}, {1, 2 * depth, 1}}}};
        assert_bodies(&all, 2, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(touching_bodies_are_valid_wherever_their_vertices_lie),
        cmocka_unit_test(coincident_faces_are_counted_and_survive_refinement),
        cmocka_unit_test(crack_within_one_body_is_counted),
        cmocka_unit_test(merged_blocks_are_the_mesh_that_shares_its_points),
        cmocka_unit_test(merged_faces_hang_where_one_side_is_finer),
        cmocka_unit_test(quadrilaterals_coincide_with_triangles_but_cannot_be_merged_with_them),
        cmocka_unit_test(narrow_gap_is_not_merged),
        cmocka_unit_test(misfit_that_merging_leaves_is_refused),
        cmocka_unit_test(bodies_that_cut_or_contain_each_other_are_refused),
        cmocka_unit_test(body_that_winds_over_itself_is_refused),
        cmocka_unit_test(squares_of_triangles_that_share_whole_cells_are_refused),
        cmocka_unit_test(fan_of_triangles_that_winds_too_far_is_refused),
        cmocka_unit_test(t_junction_between_triangles_is_refused_but_a_narrow_hole_is_not),
        cmocka_unit_test(overlap_can_be_allowed),
        cmocka_unit_test(shaft_fits_a_hole_with_other_facets),
        cmocka_unit_test(refined_facets_still_fit),
        cmocka_unit_test(facets_that_are_patches_of_triangles_still_fit),
        cmocka_unit_test(coarse_triangles_that_fit_still_fit_when_refined_or_bisected),
        cmocka_unit_test(slanted_blocks_touch_as_far_as_their_decimals_show),
        cmocka_unit_test(shaft_fits_a_cradle_of_one_facet),
        cmocka_unit_test(loose_cells_may_hang_on_a_curve),
        cmocka_unit_test(thin_slanted_layers_do_not_overlap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
