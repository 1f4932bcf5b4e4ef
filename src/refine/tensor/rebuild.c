/* The vertices, cells and topology of a refined or coarsened mesh.
 *
 * Old vertices that are still in use come first, in their old order. New ones follow as cells reach them.
 */
#include <float.h>

#include "mesh/subset.h"
#include "mesh/tags.h"
#include "refine/adapt.h"

typedef struct {
    const sumac_mesh *old;
    midpoint *old_hanging; /* [old vertices]; NULL if none hangs */
    const int8_t *marks;
    int64_t n_refined;
    sumac_mesh *made;
    sumac_index *first;   /* [old cells], as marks_inherit takes it */
    sumac_index *numbers; /* [old vertices]: 1 + the new number, or 0 if no cell keeps it */
    sumac_index *middles; /* [old edges, then faces]: 1 + the new vertex in its middle, or 0 */
    midpoint *table;      /* [new vertices]; NULL if nothing can hang */
} rebuilder;

static sumac_status check_divisible(const sumac_mesh *mesh, sumac_index cell)
{
    if (origin_of(mesh, cell).level >= MESH_MAX_LEVEL)
        return FAIL(SUMAC_ERROR_LIMIT, "%s cannot be refined: it has reached the last level, %d",
                    cell_phrase(mesh, cell).text, MESH_MAX_LEVEL);
    const sumac_index *vertices = vertices_of(mesh, cell);
    const vec3 corner = vertex_position(mesh, vertices[0]);
    for (int a = 0; a < mesh->dim; a++) {
        const vec3 end = vertex_position(mesh, vertices[1 << a]);
        bool apart = false;
        for (int x = 0; x < 3; x++)
            apart |= fabs(end.x[x] - corner.x[x]) > 64 * DBL_EPSILON * fabs(corner.x[x]);
        if (!apart)
            return FAIL(SUMAC_ERROR_LIMIT,
                        "%s cannot be refined: its children would be lost in the rounding of its coordinates",
                        cell_phrase(mesh, cell).text);
    }
    return SUMAC_OK;
}

static sumac_status place_cells(rebuilder *r)
{
    const sumac_mesh *old = r->old;
    int64_t count = 0;
    sumac_status status = ALLOCATE(r->first, old->n_cells);
    for (sumac_index cell = 0; !status && cell < old->n_cells; cell++) {
        r->first[cell] = (sumac_index)count; /* unused if it overflows: the total is refused */
        count += cells_made_from(old, r->marks, cell);
        r->n_refined += r->marks[cell] == SUMAC_REFINE;
        if (r->marks[cell] == SUMAC_REFINE) status = check_divisible(old, cell);
    }
    return status ? status : mesh_start_like(old, &count, &r->made);
}

static sumac_status allocate_vertices(rebuilder *r)
{
    const sumac_mesh *old = r->old;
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
            if (r->marks[cell] != SUMAC_COARSEN || corner == child_number(origin_of(old, cell)))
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
        if (r->marks[cell] == SUMAC_COARSEN && child_number(origin_of(old, cell)) == 0) join_family(r, cell);
        for (int k = 0; r->marks[cell] == SUMAC_KEEP && k < 1 << old->dim; k++)
            vertices_of(r->made, r->first[cell])[k] = r->numbers[vertices_of(old, cell)[k]] - 1;
    }
}

sumac_status marks_apply(const sumac_mesh *mesh, const int8_t *marks, sumac_mesh **adapted)
{
    rebuilder r = {.old = mesh, .marks = marks};
    sumac_status status = hanging_table_create(mesh, &r.old_hanging);
    if (!status) status = place_cells(&r);
    if (!status) status = allocate_vertices(&r);
    if (!status) fill_cells(&r);
    if (!status) status = marks_inherit(mesh, marks, r.first, r.made);
    free(r.old_hanging);
    free(r.first);
    free(r.numbers);
    free(r.middles);
    if (!status) status = mesh_connect_cells(r.made, r.table);
    free(r.table);
    if (!status) status = mesh_settle_tags(r.made);
    if (status) sumac_mesh_destroy(r.made);
    *adapted = status ? NULL : r.made;
    return status;
}
