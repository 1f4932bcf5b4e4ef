/* Finds cells of one body that touch but do not fit, as at a T-junction, which would act as a crack. */
#include <string.h>

#include "core/threads.h"
#include "mesh/bodies/bodies.h"
#include "mesh/digits.h"
#include "mesh/point_tree.h"
#include "mesh/side.h"

/* How far a curved face may bulge past its nodes, as a share of their spread. A biquadratic reaches 9/32. */
static const double BULGE = 0.3;

typedef struct {
    const sumac_mesh *mesh;
    const vertex_cells *around;
    const midpoint *table;
    const sumac_index *bodies; /* [n_vertices] */
    double decimal_noise; /* 0 with a `table`, since the search for hanging vertices has allowed for it */
    point_tree vertices;  /* those of the boundary */
} surface;

/** Where a vertex touches an edge or a face. The message names the last kind that occurs. */
typedef enum {
    CONTACT_NONE,
    CONTACT_MIDDLE,
    CONTACT_ELSEWHERE,
    CONTACT_QUARTER /* where further halvings would put a vertex */
} contact_kind;

/** What lies inside one edge of a face, or inside the face. */
typedef struct {
    bool crack; /* the other side of a crack lies here, so vertices may lie anywhere */
    bool has_middle;
    contact_kind kind;
    sumac_index vertex; /* of that kind */
    bool in_edge;
} contacts;

typedef struct {
    const surface *all;
    mesh_side face;
    double noise;
    double tolerance; /* by the noise and the thickness of its own cell */
    facet corners;
    contacts found[1 << MAX_SIDE_CORNERS]; /* by the rims that they lie on, with a bit for each */
    side_map map;
} face_search;

/** Whether a vertex lies on the face, and if so on which of its rims and how. */
static contact_kind locate(const face_search *s, sumac_index vertex, unsigned *rims)
{
    const reference_cell *shape = s->corners.shape;
    vec3 at;
    jacobian slopes = {0};
    const double distance =
        side_map_project(&s->map, vertex_position(s->all->mesh, vertex), &at, slopes.column);
    if (!(distance <= s->tolerance)) return CONTACT_NONE;
    /* The thinnest cell on either side sets the tolerance, so that the layers beside a wall stay apart. */
    const vertex_cells *around = s->all->around;
    for (int64_t i = around->start[vertex]; i < around->start[vertex + 1]; i++)
        if (distance > same_place_tolerance(cell_thickness(s->all->mesh, around->cells[i]), s->noise))
            return CONTACT_NONE;
    *rims = 0;
    for (int rim = 0; rim < shape_sides(shape); rim++) {
        const vec3 normal = vec3_load(3, shape->normals[rim]);
        const double length = vec3_length(jacobian_apply(&slopes, normal)) / vec3_dot(normal, normal);
        if (-shape_beyond_side(shape, rim, at.x) * length <= 2 * same_place_tolerance(length, s->noise))
            *rims |= 1U << rim;
    }
    bool middle = true, quarter = true;
    for (int a = 0; a < shape->dim; a++) {
        const double x = at.x[a], length = vec3_length(slopes.column[a]);
        const double slack = 2 * same_place_tolerance(length, s->noise);
        middle = middle && fabs(x - round(2 * x) / 2) * length <= slack;
        quarter = quarter && fabs(x - round(16 * x) / 16) * length <= slack;
    }
    return middle ? CONTACT_MIDDLE : quarter ? CONTACT_QUARTER : CONTACT_ELSEWHERE;
}

static bool hangs_on_edge(const face_search *s, sumac_index vertex)
{
    const midpoint *table = s->all->table;
    return table && table[vertex].n_parents == 2 &&
           cell_has_edge(s->all->mesh, s->face.cell, table[vertex].parents[0], table[vertex].parents[1]);
}

/** By distance alone, which is cheap, since twins are many. */
static bool is_at_corner(const face_search *s, vec3 position)
{
    for (int k = 0; k < s->corners.count; k++)
        if (vec3_distance(position, s->corners.corners[k]) <= s->tolerance) return true;
    return false;
}

static void visit_vertex(const tree_point *point, void *context)
{
    face_search *s = context;
    const sumac_index vertex = (sumac_index)point->id;
    if (s->all->bodies[vertex] != s->all->bodies[vertices_of(s->all->mesh, s->face.cell)[0]]) return;
    if (corner_of(s->all->mesh, s->face.cell, vertex) >= 0 || is_at_corner(s, point->position)) return;
    unsigned rims = 0;
    const contact_kind kind = locate(s, vertex, &rims);
    const int dim = s->corners.shape->dim - __builtin_popcount(rims); /* of the entity that it lies in */
    if (kind == CONTACT_NONE || dim <= 0 || (dim == 1 && hangs_on_edge(s, vertex))) return;
    contacts *inside = &s->found[rims];
    inside->has_middle |= kind == CONTACT_MIDDLE;
    if (kind <= inside->kind) return;
    inside->kind = kind;
    inside->vertex = vertex;
    inside->in_edge = dim == 1;
}

/** A vertex at a corner that is not the corner's own is a twin. Its cells show where the crack runs. */
static void visit_twin(const tree_point *point, void *context)
{
    face_search *s = context;
    const surface *all = s->all;
    const sumac_index twin = (sumac_index)point->id;
    if (corner_of(all->mesh, s->face.cell, twin) >= 0 || !is_at_corner(s, point->position)) return;
    for (int64_t i = all->around->start[twin]; i < all->around->start[twin + 1]; i++) {
        const sumac_index cell = all->around->cells[i];
        for (int corner = 0; corner < shape_corners(mesh_shape_of(all->mesh, cell)); corner++) {
            unsigned rims = 0;
            if (locate(s, vertices_of(all->mesh, cell)[corner], &rims)) s->found[rims].crack = true;
        }
    }
}

static tree_region surround_face(const face_search *s)
{
    const cell_map *cell = &s->map.cell;
    vec3 edges[3] = {{{0}}};
    facet_tangents(&s->corners, edges);
    tree_region region = {bounds_empty(), oriented_box_along(cell->origin, edges)};
    for (int node = 0; node < cell->geometry->n_dofs; node++) {
        if (!side_map_has_node(&s->map, node, NULL)) continue;
        bounds_include(&region.box, vec3_add(cell->origin, 1, cell->nodes[node]));
        bounds_include(&region.slanted.extent, vec3_along(region.slanted.axes, cell->nodes[node]));
    }
    const double share = cell->geometry->degree > 1 ? BULGE : 0;
    bounds_widen(&region.box, share, s->tolerance);
    bounds_widen(&region.slanted.extent, share, s->tolerance);
    return region;
}

/** The contact of the last kind on a face outside any crack. */
static contacts worst_contact(const face_search *s)
{
    contacts worst = {0};
    for (unsigned rims = 0; rims < sizeof s->found / sizeof *s->found; rims++)
        if (!s->found[rims].crack && s->found[rims].kind > worst.kind) worst = s->found[rims];
    return worst;
}

static contacts search_face(const surface *all, mesh_side face, double thickness)
{
    face_search s; /* not zeroed as a whole, because of its map */
    s.all = all;
    s.face = face;
    s.corners = side_facet(all->mesh, face);
    memset(s.found, 0, sizeof s.found);
    side_map_load(all->mesh, face, &s.map);
    const cell_map *cell = &s.map.cell;
    s.noise = all->decimal_noise +
              all->mesh->rounding *
                  (vec3_length(cell->origin) + vec3_length(cell->nodes[cell->geometry->n_dofs - 1]));
    s.tolerance = same_place_tolerance(thickness, s.noise);
    const tree_region region = surround_face(&s);
    point_tree_search(&all->vertices, &region, visit_vertex, &s);
    if (worst_contact(&s).kind == CONTACT_NONE) return (contacts){0};
    point_tree_search(&all->vertices, &region, visit_twin, &s);
    return worst_contact(&s);
}

static bool is_level_jump(contacts found)
{
    return found.kind == CONTACT_QUARTER && found.has_middle;
}

static sumac_status refuse_face(const surface *all, mesh_side face)
{
    const sumac_mesh *mesh = all->mesh;
    const contacts found = search_face(all, face, cell_thickness(mesh, face.cell));
    const char *cause =
        "but not at its middle: cells must meet corner to corner, or at the middles of edges and faces";
    if (is_level_jump(found))
        cause = "between its middle and a corner: that is a jump of two levels or more. Balance the mesh 2:1 "
                "across faces and edges";
    if (found.kind == CONTACT_MIDDLE)
        cause = "at its middle, but the finer cells cover only a part of it, or do not share its corners";
    if (mesh_require_tensor(mesh, "hanging nodes")) {
        error_set("but cells must meet corner to corner: %s", sumac_last_error());
        cause = sumac_last_error();
    }
    return FAIL(SUMAC_ERROR_MESH, "the vertex at %s of cell %d lies inside %s of %s, %s",
                point_phrase(mesh->dim, vertex_position(mesh, found.vertex)).text,
                all->around->cells[all->around->start[found.vertex]], found.in_edge ? "an edge" : "a face",
                cell_phrase(mesh, face.cell).text, cause);
}

static sumac_status search_faces(const surface *all)
{
    /* Keys order the faults by how much their message explains, then by face. Any team of threads finds the
     * least. */
    const sumac_mesh *mesh = all->mesh;
    const int64_t keys_a_kind = MAX_SIDES * (int64_t)mesh->n_cells;
    int64_t least = INT64_MAX;
    // NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): it does not see the use in the pragma
    const bool large = all->vertices.n_points > MESH_PARALLEL_MINIMUM;
#pragma omp parallel for schedule(dynamic, 1024) reduction(min : least) num_threads(threads_if(large))
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++) {
        const double thickness = mesh->boundary_sides[cell] ? cell_thickness(mesh, cell) : 0;
        for (int side = 0; mesh->boundary_sides[cell] >> side; side++) {
            if (!side_is_boundary(mesh, (mesh_side){cell, side})) continue;
            const contacts found = search_face(all, (mesh_side){cell, side}, thickness);
            const int rank = is_level_jump(found) ? 0 : found.kind == CONTACT_MIDDLE ? 2 : 1;
            const int64_t key = rank * keys_a_kind + MAX_SIDES * (int64_t)cell + side;
            if (found.kind != CONTACT_NONE && key < least) least = key;
        }
    }
    if (least == INT64_MAX) return SUMAC_OK;
    return refuse_face(all,
                       (mesh_side){(sumac_index)(least % keys_a_kind / MAX_SIDES), (int)(least % MAX_SIDES)});
}

sumac_status mesh_check_contacts(const sumac_mesh *mesh, const vertex_cells *around, const midpoint *table,
                                 const sumac_index *bodies)
{
    surface all = {mesh, around, table, bodies,
                   .decimal_noise = table ? 0 : mesh_decimal_noise(mesh, ROUND_DIGITS)};
    point_tree *tree = &all.vertices;
    bool *wanted = NULL;
    int64_t count = 0;
    sumac_status status = mesh_flag_boundary_vertices(mesh, &wanted);
    for (sumac_index vertex = 0; !status && vertex < mesh->n_vertices; vertex++) count += wanted[vertex];
    if (!status) status = ALLOCATE(tree->points, count);
    for (sumac_index vertex = 0; !status && vertex < mesh->n_vertices; vertex++)
        if (wanted[vertex])
            tree->points[tree->n_points++] = (tree_point){vertex_position(mesh, vertex), vertex};
    free(wanted);
    if (!status) status = point_tree_build(tree);
    if (!status) status = search_faces(&all);
    point_tree_free(tree);
    return status;
}
