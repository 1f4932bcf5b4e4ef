/* A cell or a descendant with a halved edge is bisected, which may halve another edge. The result does not
 * depend on the order in which the cells are visited. */
#include "refine/closure.h"

#include "mesh/stages.h"

enum {
    MOST_GENERATIONS = 30 /* for which a path has room; irregular meshes need about 6 in one closure */
};

struct bisection_closure {
    const sumac_mesh *mesh;
    adapt_plan *plan;
    vertex_cells around;
    sumac_index *anchors; /* for each middle: an old vertex of every old cell that it touches */
    int64_t anchor_capacity;
    sumac_index *pending; /* old cells to visit */
    sumac_index n_pending;
    bool *is_pending;
    sumac_status status;
};

typedef struct {
    int64_t x[MAX_CORNERS];
} vertex_list;

/** An old cell, or a descendant that is planned. */
typedef struct {
    cell_descendant name;
    cell_split split;
    vertex_list vertices;
} planned_cell;

static void visit_later(bisection_closure *c, sumac_index cell)
{
    if (!c->is_pending[cell]) c->pending[c->n_pending++] = cell;
    c->is_pending[cell] = true;
}

static sumac_index anchor_of(const bisection_closure *c, int64_t vertex)
{
    return vertex < c->mesh->n_vertices ? (sumac_index)vertex : c->anchors[vertex - c->mesh->n_vertices];
}

/** Returns the middle, unless it fails. */
static int64_t halve(bisection_closure *c, int64_t a, int64_t b)
{
    const int64_t known = c->plan->halved.count;
    int64_t number = 0;
    if (!c->status) c->status = RESERVE(c->anchors, c->anchor_capacity, known + 1);
    if (!c->status)
        c->status = key_table_insert(&c->plan->halved, (int64_t[]){a < b ? a : b, a < b ? b : a}, &number);
    if (!c->status && number == known) {
        const sumac_index ends[2] = {anchor_of(c, a), anchor_of(c, b)};
        const int fewer = valence(&c->around, ends[1]) < valence(&c->around, ends[0]);
        c->anchors[number] = ends[fewer];
        for (int64_t i = c->around.start[ends[fewer]]; i < c->around.start[ends[fewer] + 1]; i++)
            if (corner_of(c->mesh, c->around.cells[i], ends[!fewer]) >= 0) visit_later(c, c->around.cells[i]);
    }
    return c->mesh->n_vertices + number;
}

static planned_cell old_cell(const bisection_closure *c, sumac_index cell)
{
    planned_cell old = {.name = {cell, 1}, .split = c->plan->splits[cell]};
    const sumac_index *vertices = vertices_of(c->mesh, cell);
    for (int k = 0; k < shape_corners(old.split.shape); k++) old.vertices.x[k] = vertices[k];
    return old;
}

static planned_cell child_of(const planned_cell *parent, int child, int64_t middle)
{
    planned_cell half = {{parent->name.cell, 2 * parent->name.path + child},
                         split_next(parent->split, child),
                         parent->vertices};
    half.vertices.x[split_edge(parent->split)[!child]] = middle;
    return half;
}

/** The vertex in the middle of one of a cell's edges, or -1 if that is whole. */
static int64_t middle_of(const bisection_closure *c, const planned_cell *cell, const uint8_t *ends)
{
    const int64_t number = plan_find_halved(c->plan, cell->vertices.x[ends[0]], cell->vertices.x[ends[1]]);
    return number < 0 ? -1 : c->mesh->n_vertices + number;
}

static bool has_halved_edge(const bisection_closure *c, const planned_cell *cell)
{
    const reference_cell *shape = cell->split.shape;
    for (int edge = 0; edge < shape->n_entities[1]; edge++)
        if (middle_of(c, cell, shape->entities[1][edge].corners) >= 0) return true;
    return false;
}

static sumac_status refuse_cut(const sumac_mesh *mesh, sumac_index cell)
{
    return FAIL(SUMAC_ERROR_UNSUPPORTED,
                "local refinement would have to cut %s, which is a %s: in a mesh with %s only %s can be "
                "bisected. Mark cells further from it, or refine the whole mesh",
                cell_phrase(mesh, cell).text, mesh_shape_of(mesh, cell)->name,
                mesh->dim == 2 ? "triangles" : "tetrahedra, prisms or pyramids",
                mesh->dim == 2 ? "those" : "tetrahedra");
}

/** Returns the middle, unless it fails. */
static int64_t bisect(bisection_closure *c, const planned_cell *cell)
{
    if (!split_bisects(cell->split))
        c->status = refuse_cut(c->mesh, cell->name.cell);
    else if (cell->name.path >> MOST_GENERATIONS)
        c->status = FAIL(SUMAC_ERROR_LIMIT, "%s would be bisected more than %d times at once",
                         cell_phrase(c->mesh, cell->name.cell).text, MOST_GENERATIONS);
    if (c->status) return -1;
    const uint8_t *ends = split_edge(cell->split);
    return halve(c, cell->vertices.x[ends[0]], cell->vertices.x[ends[1]]);
}

/** Bisects a cell and its descendants until none has a halved edge. Returns the number of bisections. */
static sumac_index conform(bisection_closure *c, const planned_cell *cell)
{
    if (!has_halved_edge(c, cell)) return 0;
    const int64_t middle = bisect(c, cell);
    sumac_index count = 1;
    for (int child = 0; !c->status && child < 2; child++) {
        const planned_cell half = child_of(cell, child, middle);
        count += conform(c, &half);
    }
    return count;
}

/** A cell that halves an edge becomes pending again, so its last visit counts all its bisections. */
static void visit_pending(bisection_closure *c)
{
    while (!c->status && c->n_pending) {
        const sumac_index cell = c->pending[--c->n_pending];
        const planned_cell old = old_cell(c, cell);
        c->is_pending[cell] = false;
        c->plan->n_bisections[cell] = conform(c, &old);
        if (c->plan->n_bisections[cell]) c->plan->marks[cell] = SUMAC_REFINE;
    }
}

/** Halves in each of two periodic faces, with n corners, the edges that the other has halved. */
static void match_faces(bisection_closure *c, int n, const vertex_list faces[2])
{
    for (int j = 1; j < n; j++)
        for (int i = 0; i < j; i++) {
            if (plan_find_halved(c->plan, faces[0].x[i], faces[0].x[j]) < 0 &&
                plan_find_halved(c->plan, faces[1].x[i], faces[1].x[j]) < 0)
                continue;
            for (int end = 0; end < 2; end++) {
                vertex_list halves[2] = {faces[0], faces[1]};
                for (int k = 0; k < 2; k++) halves[k].x[end ? j : i] = halve(c, faces[k].x[i], faces[k].x[j]);
                if (!c->status) match_faces(c, n, halves);
            }
        }
}

static void cross_seam(bisection_closure *c, const periodic_seam *seam)
{
    const sumac_mesh *mesh = c->mesh;
    for (int64_t i = 0; !c->status && i < seam->faces.count; i++) {
        const mesh_link *link = &seam->faces.items[i];
        if (!c->plan->n_bisections[link->cell] && !c->plan->n_bisections[link->source]) continue;
        const int n = link_corner_count(mesh, link);
        vertex_list faces[2] = {0};
        for (int k = 0; k < n; k++) {
            faces[0].x[k] = vertices_of(mesh, link->cell)[link->corners[k]];
            faces[1].x[k] = vertices_of(mesh, link->source)[link->source_corners[k]];
        }
        match_faces(c, n, faces);
    }
}

sumac_status closure_create(const sumac_mesh *mesh, adapt_plan *plan, bisection_closure **closure)
{
    sumac_status status = ALLOCATE(*closure, 1);
    if (status) return status;
    bisection_closure *c = *closure;
    *c = (bisection_closure){.mesh = mesh, .plan = plan};
    status = vertex_cells_create(mesh, &c->around);
    if (!status) status = ALLOCATE(c->pending, mesh->n_cells);
    if (!status) status = ALLOCATE(c->is_pending, mesh->n_cells);
    for (sumac_index cell = 0; !status && cell < mesh->n_cells; cell++)
        if (plan->marks[cell] == SUMAC_REFINE) status = closure_add(c, (cell_descendant){cell, 1});
    return status;
}

void closure_destroy(bisection_closure *closure)
{
    if (!closure) return;
    vertex_cells_free(&closure->around);
    free(closure->anchors);
    free(closure->pending);
    free(closure->is_pending);
    free(closure);
}

static int generation_of(cell_descendant which)
{
    return 31 - __builtin_clz((unsigned)which.path);
}

sumac_status closure_add(bisection_closure *closure, cell_descendant which)
{
    planned_cell cell = old_cell(closure, which.cell);
    int64_t middle = bisect(closure, &cell);
    for (int bit = generation_of(which) - 1; !closure->status && bit >= 0; bit--) {
        cell = child_of(&cell, which.path >> bit & 1, middle);
        middle = bisect(closure, &cell);
    }
    return closure->status;
}

sumac_status closure_complete(bisection_closure *closure, const periodic_seam *seam)
{
    while (!closure->status && closure->n_pending) {
        visit_pending(closure);
        cross_seam(closure, seam);
    }
    return closure->status;
}

bool closure_has(const bisection_closure *closure, cell_descendant which)
{
    if (!closure->plan->n_bisections[which.cell]) return false;
    planned_cell cell = old_cell(closure, which.cell);
    for (int bit = generation_of(which) - 1; bit >= 0; bit--)
        cell = child_of(&cell, which.path >> bit & 1, middle_of(closure, &cell, split_edge(cell.split)));
    return middle_of(closure, &cell, split_edge(cell.split)) >= 0;
}
