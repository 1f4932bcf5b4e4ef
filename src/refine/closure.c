/* Bisects simplices until no vertex hangs: a cell or a descendant with a halved edge is bisected in its turn.
 * The result is the coarsest conforming mesh that has the bisections asked for, in whatever order the cells
 * are visited. Only the trees are grown here, and no mesh is built. */
#include "core/key_table.h"
#include "mesh/stages.h"
#include "refine/adapt.h"

typedef struct {
    const sumac_mesh *mesh;
    adapt_plan *plan;
    vertex_cells around;
    key_table halved;     /* edges by their two ends; the middle of number k is the vertex n_vertices + k */
    sumac_index *anchors; /* for each middle: an old vertex of every old cell that it touches */
    int64_t anchor_capacity;
    sumac_index *pending; /* old cells to visit */
    sumac_index n_pending;
    bool *is_pending;
    sumac_status status;
} closure;

typedef struct {
    int64_t x[MAX_CORNERS];
} vertex_list;

/** -1 if the edge is whole, or does not exist. */
static int64_t middle_of(const closure *c, int64_t a, int64_t b)
{
    const int64_t number = key_table_find(&c->halved, (int64_t[]){a < b ? a : b, a < b ? b : a});
    return number < 0 ? -1 : c->mesh->n_vertices + number;
}

static void visit_later(closure *c, sumac_index cell)
{
    if (!c->is_pending[cell]) c->pending[c->n_pending++] = cell;
    c->is_pending[cell] = true;
}

static sumac_index anchor_of(const closure *c, int64_t vertex)
{
    return vertex < c->mesh->n_vertices ? (sumac_index)vertex : c->anchors[vertex - c->mesh->n_vertices];
}

/** Returns the middle, unless it fails. */
static int64_t halve(closure *c, int64_t a, int64_t b)
{
    const int64_t known = c->halved.count;
    int64_t number = 0;
    if (!c->status) c->status = RESERVE(c->anchors, c->anchor_capacity, known + 1);
    if (!c->status)
        c->status = key_table_insert(&c->halved, (int64_t[]){a < b ? a : b, a < b ? b : a}, &number);
    if (!c->status && number == known) {
        const sumac_index ends[2] = {anchor_of(c, a), anchor_of(c, b)};
        const int fewer = valence(&c->around, ends[1]) < valence(&c->around, ends[0]);
        c->anchors[number] = ends[fewer];
        for (int64_t i = c->around.start[ends[fewer]]; i < c->around.start[ends[fewer] + 1]; i++)
            if (corner_of(c->mesh, c->around.cells[i], ends[!fewer]) >= 0) visit_later(c, c->around.cells[i]);
    }
    return c->mesh->n_vertices + number;
}

static bool has_halved_edge(const closure *c, const reference_cell *shape, const vertex_list *vertices)
{
    for (int edge = 0; edge < shape->n_entities[1]; edge++) {
        const uint8_t *ends = shape->entities[1][edge].corners;
        if (middle_of(c, vertices->x[ends[0]], vertices->x[ends[1]]) >= 0) return true;
    }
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

/** Grows the tree of an old cell, or of a descendant, whose own tree has `size` bits from `bit` on. */
static void grow(closure *c, sumac_index cell, cell_split split, const vertex_list *vertices, int bit,
                 int size)
{
    bisection_tree *tree = &c->plan->trees[cell];
    if (c->status || !((size && *tree >> bit & 1) || has_halved_edge(c, split.shape, vertices))) return;
    if (!split_bisects(split))
        c->status = refuse_cut(c->mesh, cell);
    else if (!size)
        c->status =
            FAIL(SUMAC_ERROR_LIMIT, "%s would be bisected more than 6 times at once: mark fewer cells",
                 cell_phrase(c->mesh, cell).text);
    if (c->status) return;
    *tree |= (bisection_tree)1 << bit;
    c->plan->marks[cell] = SUMAC_REFINE;
    const uint8_t *ends = split_edge(split);
    const int64_t middle = halve(c, vertices->x[ends[0]], vertices->x[ends[1]]);
    for (int child = 0; child < 2; child++) {
        vertex_list half = *vertices;
        half.x[ends[!child]] = middle;
        grow(c, cell, split_next(split, child), &half, bit + tree_child(size, child), size / 2);
    }
}

static void visit_pending(closure *c)
{
    while (!c->status && c->n_pending) {
        const sumac_index cell = c->pending[--c->n_pending];
        vertex_list vertices = {0};
        for (int k = 0; k < shape_corners(mesh_shape_of(c->mesh, cell)); k++)
            vertices.x[k] = vertices_of(c->mesh, cell)[k];
        c->is_pending[cell] = false;
        grow(c, cell, c->plan->splits[cell], &vertices, 0, TREE_SIZE);
    }
}

/** Halves in each of two periodic faces, with n corners, the edges that the other has halved. */
static void match_faces(closure *c, int n, const vertex_list faces[2])
{
    for (int j = 1; j < n; j++)
        for (int i = 0; i < j; i++) {
            if (middle_of(c, faces[0].x[i], faces[0].x[j]) < 0 &&
                middle_of(c, faces[1].x[i], faces[1].x[j]) < 0)
                continue;
            for (int end = 0; end < 2; end++) {
                vertex_list halves[2] = {faces[0], faces[1]};
                for (int k = 0; k < 2; k++) halves[k].x[end ? j : i] = halve(c, faces[k].x[i], faces[k].x[j]);
                if (!c->status) match_faces(c, n, halves);
            }
        }
}

static void cross_seam(closure *c, const periodic_seam *seam)
{
    const sumac_mesh *mesh = c->mesh;
    for (int64_t i = 0; !c->status && i < seam->faces.count; i++) {
        const mesh_link *link = &seam->faces.items[i];
        if (!c->plan->trees[link->cell] && !c->plan->trees[link->source]) continue;
        const int n = link_corner_count(mesh, link);
        vertex_list faces[2] = {0};
        for (int k = 0; k < n; k++) {
            faces[0].x[k] = vertices_of(mesh, link->cell)[link->corners[k]];
            faces[1].x[k] = vertices_of(mesh, link->source)[link->source_corners[k]];
        }
        match_faces(c, n, faces);
    }
}

sumac_status plan_close_bisections(const sumac_mesh *mesh, const periodic_seam *seam, adapt_plan *plan)
{
    closure c = {.mesh = mesh, .plan = plan, .halved = {.width = 2}};
    c.status = vertex_cells_create(mesh, &c.around);
    if (!c.status) c.status = ALLOCATE(c.pending, mesh->n_cells);
    if (!c.status) c.status = ALLOCATE(c.is_pending, mesh->n_cells);
    for (sumac_index cell = mesh->n_cells - 1; !c.status && cell >= 0; cell--)
        if (plan->trees[cell]) visit_later(&c, cell);
    while (!c.status && c.n_pending) {
        visit_pending(&c);
        cross_seam(&c, seam);
    }
    vertex_cells_free(&c.around);
    key_table_free(&c.halved);
    free(c.anchors);
    free(c.pending);
    free(c.is_pending);
    return c.status;
}
