/* The vertices, cells and topology of a refined or coarsened mesh of quadrilaterals or hexahedra.
 *
 * Old vertices that are still in use come first, in their old order. New ones follow as cells reach them.
 */
#include "refine/generation.h"

/** Borrows what it has in common with a generation. */
typedef struct {
    const sumac_mesh *old;
    midpoint *old_hanging; /* [old vertices]; NULL if none hangs */
    const int8_t *marks;
    const origin_step *steps;
    int64_t n_refined;
    sumac_mesh *made;
    const sumac_index *first;
    sumac_index *numbers; /* [old vertices]: 1 + the new number, or 0 if no cell keeps it */
    sumac_index *middles; /* [old edges, then faces]: 1 + the new vertex in its middle, or 0 */
    midpoint *table;      /* [new vertices]; NULL if nothing can hang */
} rebuilder;

static sumac_status allocate_vertices(rebuilder *r)
{
    const sumac_mesh *old = r->old;
    for (sumac_index cell = 0; cell < old->n_cells; cell++) r->n_refined += r->marks[cell] == SUMAC_REFINE;
    const int64_t entities = (int64_t)old->n_entities[1] + old->n_entities[2],
                  reached = (old->dim == 3 ? 18 : 4) * r->n_refined;
    const bool conforming = !r->old_hanging && r->n_refined == old->n_cells;
    sumac_index most = 0;
    sumac_status status = index_narrow(
        old->n_vertices + r->n_refined + (reached < entities ? reached : entities), "vertices", &most);
    if (!status) status = ALLOCATE(r->made->vertices, (int64_t)most * old->dim);
    if (!status) status = ALLOCATE(r->numbers, old->n_vertices);
    if (!status) status = ALLOCATE(r->middles, entities);
    if (!status && !conforming) status = ALLOCATE(r->table, most);
    return status;
}

static sumac_index add_vertex(sumac_mesh *mesh, vec3 position)
{
    double *x = mesh->vertices + (int64_t)mesh->n_vertices * mesh->dim;
    for (int a = 0; a < mesh->dim; a++) x[a] = position.x[a];
    return mesh->n_vertices++;
}

static void keep_vertices(rebuilder *r)
{
    const sumac_mesh *old = r->old;
    for (sumac_index cell = 0; cell < old->n_cells; cell++)
        for (int corner = 0; corner < 1 << old->dim; corner++)
            if (r->marks[cell] != SUMAC_COARSEN || corner == r->steps[cell].child)
                r->numbers[vertices_of(old, cell)[corner]] = 1;
    for (sumac_index vertex = 0; vertex < old->n_vertices; vertex++)
        if (r->numbers[vertex]) r->numbers[vertex] = 1 + add_vertex(r->made, vertex_position(old, vertex));
}

static sumac_index *middle_of(const rebuilder *r, sumac_index cell, cell_span span)
{
    const sumac_mesh *old = r->old;
    const cell_entity entity = span_entity(old->dim, span);
    return r->middles + (entity.dim == 2 ? old->n_entities[1] : 0) +
           entities_of(old, entity.dim, cell)[entity.index];
}

/** The parents are old vertices. If one of them is gone, so is their edge or face. */
static void note_parents(rebuilder *r, sumac_index vertex, midpoint middle)
{
    for (int k = 0; k < middle.n_parents; k++) {
        middle.parents[k] = r->numbers[middle.parents[k]] - 1;
        if (middle.parents[k] < 0) return;
    }
    r->table[vertex] = middle;
}

/** The children of a coarse cell reuse the vertices that hang on it. */
static void keep_hanging_vertices(rebuilder *r)
{
    for (sumac_index vertex = 0; r->old_hanging && vertex < r->old->n_vertices; vertex++) {
        const midpoint *middle = &r->old_hanging[vertex];
        if (middle->n_parents == 0 || !r->numbers[vertex]) continue;
        *middle_of(r, middle->source, midpoint_span(r->old, middle)) = r->numbers[vertex];
        note_parents(r, r->numbers[vertex] - 1, *middle);
    }
}

static sumac_index vertex_in_middle(rebuilder *r, sumac_index cell, cell_span span)
{
    const sumac_mesh *old = r->old;
    if (span.axes == 0) return r->numbers[vertices_of(old, cell)[span.base]] - 1;
    if (span_dim(span) == old->dim) return add_vertex(r->made, cell_span_middle(old, cell, span));
    sumac_index *number = middle_of(r, cell, span);
    if (!*number) {
        *number = 1 + add_vertex(r->made, cell_span_middle(old, cell, span));
        if (r->table) note_parents(r, *number - 1, midpoint_of(vertices_of(old, cell), span));
    }
    return *number - 1;
}

/** Corner k of child c lies halfway between the parent's corners c and k. */
static void split_cell(rebuilder *r, sumac_index cell)
{
    const int n = 1 << r->old->dim;
    sumac_index *children = vertices_of(r->made, r->first[cell]);
    for (int child = 0; child < n; child++)
        for (int corner = 0; corner < n; corner++) {
            const int lowest = child & corner, highest = child | corner;
            children[child * n + corner] = child == lowest
                                               ? vertex_in_middle(r, cell, span_between(child, corner))
                                               : children[lowest * n + highest];
        }
}

static void join_family(rebuilder *r, sumac_index first_child)
{
    const int n = 1 << r->old->dim;
    const sumac_index *children = vertices_of(r->old, first_child);
    sumac_index corners[8] = {0};
    for (int k = 0; k < n; k++) {
        corners[k] = children[k * n + k];
        vertices_of(r->made, r->first[first_child])[k] = r->numbers[corners[k]] - 1;
    }
    for (int axes = 1; axes < n - 1; axes++)
        for (int base = 0; base < n; base++) {
            const sumac_index number = base & axes ? 0 : r->numbers[children[base * n + (base | axes)]];
            if (number) note_parents(r, number - 1, midpoint_of(corners, (cell_span){base, axes}));
        }
}

static void fill_cells(rebuilder *r)
{
    const sumac_mesh *old = r->old;
    keep_vertices(r);
    keep_hanging_vertices(r);
    for (sumac_index cell = 0; cell < old->n_cells; cell++) {
        if (r->marks[cell] == SUMAC_REFINE) split_cell(r, cell);
        if (r->marks[cell] == SUMAC_COARSEN && r->steps[cell].child == 0) join_family(r, cell);
        for (int k = 0; r->marks[cell] == SUMAC_KEEP && k < 1 << old->dim; k++)
            vertices_of(r->made, r->first[cell])[k] = r->numbers[vertices_of(old, cell)[k]] - 1;
    }
}

sumac_status rebuild_tensor(const sumac_mesh *mesh, const adapt_plan *plan, sumac_mesh **made)
{
    generation g = {.old = mesh, .marks = plan->marks};
    sumac_status status = generation_start(&g, NULL);
    rebuilder r = {.old = mesh, .marks = g.marks, .steps = g.steps, .made = g.made, .first = g.first};
    if (!status) status = hanging_table_create(mesh, &r.old_hanging);
    if (!status) status = allocate_vertices(&r);
    if (!status) fill_cells(&r);
    if (!status) status = generation_inherit(&g);
    *made = generation_end(&g);
    free(r.old_hanging);
    free(r.numbers);
    free(r.middles);
    if (!status) status = mesh_connect_cells(r.made, r.table);
    free(r.table);
    return status;
}
