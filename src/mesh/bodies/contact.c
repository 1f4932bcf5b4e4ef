/* Finds the places where cells of one body touch but do not fit. Left alone, each would be a crack in it. */
#include <string.h>

#include "core/threads.h"
#include "mesh/point_tree.h"
#include "mesh/tensor/leaves.h"

/* How far a curved face may bulge past its nodes, as a share of their spread. A biquadratic reaches 9/32. */
static const double BULGE = 0.3;

typedef struct {
    const sumac_mesh *mesh;
    const vertex_cells *around;
    const midpoint *table;
    const sumac_index *bodies; /* [n_vertices] */
    point_tree vertices;       /* those of the boundary */
} surface;

/** From the least to the most telling. */
typedef enum {
    CONTACT_NONE,
    CONTACT_MIDDLE,
    CONTACT_ELSEWHERE,
    CONTACT_QUARTER /* where further halvings would put a vertex */
} contact_kind;

/** What lies inside one edge of a face, or inside the face. */
typedef struct {
    bool crack;
    bool has_middle;
    contact_kind kind;
    sumac_index vertex; /* of that kind */
} contacts;

typedef struct {
    const surface *all;
    mesh_side face;
    double thickness;
    double noise;
    contacts found[8][8]; /* by the base and axes of the span */
    cell_map shape;
} probe;

/** The thinnest cell on either side sets the tolerance, so that the layers beside a wall stay apart. */
static double tolerance_at(const probe *p, sumac_index vertex)
{
    const vertex_cells *around = p->all->around;
    double thickness = p->thickness;
    for (int64_t i = around->start[vertex]; i < around->start[vertex + 1]; i++)
        thickness = fmin(thickness, cell_thickness(p->all->mesh, around->cells[i]));
    return same_place_tolerance(thickness, p->noise);
}

/** Whether a vertex lies on the face, and if so inside which of its spans and where in that. */
static contact_kind locate(const probe *p, sumac_index vertex, cell_span *span)
{
    vec3 reference;
    jacobian slopes;
    const double distance =
        cell_map_project(&p->shape, p->face.side, vertex_position(p->all->mesh, vertex), &reference, &slopes);
    if (!(distance <= same_place_tolerance(p->thickness, p->noise))) return CONTACT_NONE;
    const double tolerance = tolerance_at(p, vertex);
    if (distance > tolerance) return CONTACT_NONE;
    *span = (cell_span){0, 0};
    bool middle = true, quarter = true;
    for (int a = 0; a < p->shape.dim; a++) {
        const double x = reference.x[a], length = vec3_length(slopes.column[a]);
        const double slack = 2 * same_place_tolerance(length, p->noise);
        if (fmin(x, 1 - x) * length <= slack) {
            span->base |= (x > 0.5) << a;
            continue;
        }
        span->axes |= 1 << a;
        middle = middle && fabs(x - 0.5) * length <= slack;
        quarter = quarter && fabs(x - round(16 * x) / 16) * length <= slack;
    }
    return middle ? CONTACT_MIDDLE : quarter ? CONTACT_QUARTER : CONTACT_ELSEWHERE;
}

/** A vertex at a corner that is not the corner's own is a twin. Its cells show where the crack runs. */
static void follow_twin(probe *p, sumac_index twin)
{
    const surface *all = p->all;
    for (int64_t i = all->around->start[twin]; i < all->around->start[twin + 1]; i++)
        for (int corner = 0; corner < 1 << all->mesh->dim; corner++) {
            cell_span span;
            if (locate(p, vertices_of(all->mesh, all->around->cells[i])[corner], &span))
                p->found[span.base][span.axes].crack = true;
        }
}

static bool hangs_on(const probe *p, sumac_index vertex, cell_span span)
{
    const midpoint *middle = &p->all->table[vertex];
    return span_dim(span) == 1 && middle->n_parents == 2 &&
           cell_has_edge(p->all->mesh, p->face.cell, middle->parents[0], middle->parents[1]);
}

/** By distance alone, since twins are many. */
static bool is_at_corner(const probe *p, vec3 position)
{
    const sumac_mesh *mesh = p->all->mesh;
    for (int k = 0; k < 1 << (mesh->dim - 1); k++) {
        const vec3 corner =
            vertex_position(mesh, vertices_of(mesh, p->face.cell)[side_corner(p->face.side, k)]);
        if (vec3_distance(position, corner) <= same_place_tolerance(p->thickness, p->noise)) return true;
    }
    return false;
}

static void visit_vertex(const tree_point *point, void *context)
{
    probe *p = context;
    const sumac_index vertex = (sumac_index)point->id;
    if (p->all->bodies[vertex] != p->all->bodies[vertices_of(p->all->mesh, p->face.cell)[0]]) return;
    if (corner_of(p->all->mesh, p->face.cell, vertex) >= 0 || is_at_corner(p, point->position)) return;
    cell_span span;
    const contact_kind kind = locate(p, vertex, &span);
    if (kind == CONTACT_NONE || span.axes == 0 || hangs_on(p, vertex, span)) return;
    contacts *inside = &p->found[span.base][span.axes];
    inside->has_middle |= kind == CONTACT_MIDDLE;
    if (kind <= inside->kind) return;
    inside->kind = kind;
    inside->vertex = vertex;
}

static void visit_twin(const tree_point *point, void *context)
{
    probe *p = context;
    const sumac_index vertex = (sumac_index)point->id;
    if (corner_of(p->all->mesh, p->face.cell, vertex) < 0 && is_at_corner(p, point->position))
        follow_twin(p, vertex);
}

/** Sets the directions of slabs that fit the face: across it, and along it square to each pair of edges. */
static void aim_slabs(const probe *p, tree_region *region)
{
    const int normal = p->face.side / 2, degree = p->shape.degree;
    vec3 along[2] = {{{0}}};
    for (int turn = 0; turn < 2; turn++) {
        const int axis = (normal + 1 + turn) % 3;
        if (axis == p->shape.dim) along[turn].x[2] = 1;
        for (int k = 0; axis < p->shape.dim && k < 1 << (p->shape.dim - 1); k++) {
            const int corner = side_corner(p->face.side, k);
            along[turn] = vec3_add(along[turn], corner >> axis & 1 ? 1 : -1,
                                   p->shape.nodes[corner_node(degree, corner)]);
        }
        along[turn] = vec3_unit(along[turn]);
    }
    region->directions[2] = vec3_unit(vec3_cross(along[0], along[1]));
    for (int turn = 0; turn < 2; turn++)
        region->directions[turn] = vec3_cross(along[turn], region->directions[2]);
}

static tree_region surround_face(const probe *p)
{
    const cell_map *shape = &p->shape;
    const int n = shape->degree + 1, normal = p->face.side / 2;
    const int first = (p->face.side & 1) * shape->degree * int_power(n, normal);
    const int u_stride = normal == 0 ? n : 1, v_stride = normal == 2 ? n : n * n;
    tree_region region = {.box = bounds_empty(), .origin = shape->origin, .slabs = bounds_empty()};
    aim_slabs(p, &region);
    for (int j = 0; j < (shape->dim == 3 ? n : 1); j++)
        for (int i = 0; i < n; i++) {
            const vec3 node = shape->nodes[first + i * u_stride + j * v_stride];
            bounds_include(&region.box, vec3_add(shape->origin, 1, node));
            bounds_include(&region.slabs, vec3_along(region.directions, node));
        }
    const double share = shape->degree > 1 ? BULGE : 0, margin = same_place_tolerance(p->thickness, p->noise);
    bounds_widen(&region.box, share, margin);
    bounds_widen(&region.slabs, share, margin);
    return region;
}

/** The most telling contact on a face outside any crack, and whether it is inside an edge. */
static contacts worst_contact(const probe *p, bool *in_edge)
{
    contacts worst = {0};
    const int all = span_of_side(p->shape.dim, p->face.side).axes;
    for (int axes = all; axes; axes = (axes - 1) & all)
        for (int base = 0; base < 8; base++) {
            const contacts *inside = &p->found[base][axes];
            if (inside->crack || inside->kind <= worst.kind) continue;
            worst = *inside;
            *in_edge = span_dim((cell_span){base, axes}) == 1;
        }
    return worst;
}

static contacts probe_face(const surface *all, mesh_side face, double thickness, bool *in_edge)
{
    probe p; /* not zeroed as a whole: the shape has room for the highest degree */
    p.all = all;
    p.face = face;
    p.thickness = thickness;
    memset(p.found, 0, sizeof p.found);
    cell_map_load(all->mesh, face.cell, &p.shape);
    p.noise = all->mesh->rounding *
              (vec3_length(p.shape.origin) + vec3_length(p.shape.nodes[nodes_per_cell(all->mesh) - 1]));
    const tree_region region = surround_face(&p);
    point_tree_search(&all->vertices, &region, visit_vertex, &p);
    if (worst_contact(&p, in_edge).kind == CONTACT_NONE) return (contacts){0};
    point_tree_search(&all->vertices, &region, visit_twin, &p);
    return worst_contact(&p, in_edge);
}

static bool is_level_jump(contacts found)
{
    return found.kind == CONTACT_QUARTER && found.has_middle;
}

static sumac_status refuse_face(const surface *all, mesh_side face)
{
    const sumac_mesh *mesh = all->mesh;
    bool in_edge = false;
    const contacts found = probe_face(all, face, cell_thickness(mesh, face.cell), &in_edge);
    const char *cause =
        "but not at its middle: cells must meet corner to corner, or at the middles of edges and faces";
    if (is_level_jump(found))
        cause = "between its middle and a corner: that is a jump of two levels or more. Balance the mesh 2:1 "
                "across faces and edges";
    if (found.kind == CONTACT_MIDDLE)
        cause = "at its middle, but the finer cells cover only a part of it, or do not share its corners";
    return FAIL(SUMAC_ERROR_MESH, "the vertex at %s of cell %d lies inside %s of %s, %s",
                point_phrase(mesh->dim, vertex_position(mesh, found.vertex)).text,
                all->around->cells[all->around->start[found.vertex]], in_edge ? "an edge" : "a face",
                cell_phrase(mesh, face.cell).text, cause);
}

static sumac_status probe_faces(const surface *all)
{
    /* The least key names the most telling contact on the first face that has it, whichever thread meets it.
     */
    const sumac_mesh *mesh = all->mesh;
    const int64_t keys_a_kind = 8 * (int64_t)mesh->n_cells;
    int64_t least = INT64_MAX;
    // NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): it does not see the use in the pragma
    const bool large = all->vertices.n_points > MESH_PARALLEL_MINIMUM;
#pragma omp parallel for schedule(dynamic, 1024) reduction(min : least) num_threads(threads_if(large))
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++) {
        const double thickness = mesh->boundary_sides[cell] ? cell_thickness(mesh, cell) : 0;
        for (int side = 0; mesh->boundary_sides[cell] >> side; side++) {
            if (!side_is_boundary(mesh, (mesh_side){cell, side})) continue;
            bool in_edge = false;
            const contacts found = probe_face(all, (mesh_side){cell, side}, thickness, &in_edge);
            const int rank = is_level_jump(found) ? 0 : found.kind == CONTACT_MIDDLE ? 2 : 1;
            const int64_t key = rank * keys_a_kind + 8 * (int64_t)cell + side;
            if (found.kind != CONTACT_NONE && key < least) least = key;
        }
    }
    if (least == INT64_MAX) return SUMAC_OK;
    return refuse_face(all, (mesh_side){(sumac_index)(least % keys_a_kind / 8), (int)(least % 8)});
}

static sumac_status gather_boundary_vertices(const sumac_mesh *mesh, point_tree *tree)
{
    bool *wanted = NULL;
    int64_t count = 0;
    sumac_status status = mesh_flag_boundary_vertices(mesh, &wanted);
    for (sumac_index vertex = 0; !status && vertex < mesh->n_vertices; vertex++) count += wanted[vertex];
    if (!status) status = ALLOCATE(tree->points, count);
    for (sumac_index vertex = 0; !status && vertex < mesh->n_vertices; vertex++)
        if (wanted[vertex])
            tree->points[tree->n_points++] = (tree_point){vertex_position(mesh, vertex), vertex};
    free(wanted);
    return status;
}

sumac_status leaves_check_contacts(const sumac_mesh *mesh, const vertex_cells *around, const midpoint *table,
                                   const sumac_index *bodies)
{
    surface all = {.mesh = mesh, .around = around, .table = table, .bodies = bodies};
    sumac_status status = gather_boundary_vertices(mesh, &all.vertices);
    if (!status) status = point_tree_build(&all.vertices);
    if (!status) status = probe_faces(&all);
    point_tree_free(&all.vertices);
    return status;
}
