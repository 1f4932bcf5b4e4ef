/* Keeps neighbours across faces and edges within one level. The cells of a root mesh may already hang on each
 * other, so the rules speak of edges and not of levels; neighbours across a face share its edges.
 *
 *   - The cells on a coarse edge get at least the mark of each cell that hangs on it.
 *   - A cell that shares an edge with a refined one is not coarsened.
 *   - A family is coarsened as a whole or not at all.
 */
#include "refine/adapt.h"

typedef struct {
    const sumac_mesh *mesh;
    const midpoint *hanging;
    int8_t *marks;
    vertex_cells around;
    sumac_index *pending; /* cells whose mark has not yet reached the cells that they hang on; each enters at
                             most twice */
    int64_t n_pending;
} balancer;

static bool starts_marked_family(const sumac_mesh *mesh, const int8_t *marks, sumac_index first)
{
    const mesh_origin origin = origin_of(mesh, first);
    if (origin.level == 0 || child_number(origin) != 0 || mesh->n_cells - first < 1 << mesh->dim)
        return false;
    for (sumac_index cell = first; cell < first + (1 << mesh->dim); cell++)
        if (marks[cell] != SUMAC_COARSEN || mesh->origins[cell].level != origin.level ||
            !share_ancestor(origin, mesh->origins[cell], origin.level - 1))
            return false;
    return true;
}

bool marks_keep_incomplete_families(const sumac_mesh *mesh, int8_t *marks)
{
    bool any = false;
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++) {
        if (marks[cell] != SUMAC_COARSEN) continue;
        if (starts_marked_family(mesh, marks, cell)) {
            cell += (1 << mesh->dim) - 1;
            any = true;
        } else {
            marks[cell] = SUMAC_KEEP;
        }
    }
    return any;
}

static void set_mark(balancer *b, sumac_index cell, int8_t mark)
{
    b->marks[cell] = mark;
    if (b->hanging && b->mesh->masks[cell]) b->pending[b->n_pending++] = cell;
}

static void raise_mark(balancer *b, sumac_index cell, int8_t mark)
{
    if (b->marks[cell] == SUMAC_COARSEN) {
        const sumac_index first = family_start(b->mesh, cell);
        for (int child = 0; child < 1 << b->mesh->dim; child++) set_mark(b, first + child, SUMAC_KEEP);
    }
    if (b->marks[cell] < mark) set_mark(b, cell, mark);
}

static void raise_coarse_cells(balancer *b)
{
    const sumac_mesh *mesh = b->mesh;
    while (b->n_pending > 0) {
        const sumac_index cell = b->pending[--b->n_pending];
        for (int corner = 0; corner < 1 << mesh->dim; corner++) {
            const midpoint *middle = &b->hanging[vertices_of(mesh, cell)[corner]];
            if (middle->n_parents != 2) continue;
            const sumac_index *ends = middle->parents;
            for (int64_t i = b->around.start[ends[0]]; i < b->around.start[ends[0] + 1]; i++) {
                const sumac_index coarse = b->around.cells[i];
                if (b->marks[coarse] < b->marks[cell] && cell_has_edge(mesh, coarse, ends[0], ends[1]))
                    raise_mark(b, coarse, b->marks[cell]);
            }
        }
    }
}

static sumac_status keep_beside_refined_cells(balancer *b)
{
    const sumac_mesh *mesh = b->mesh;
    const int n = edges_per_cell(mesh->dim);
    bool *halved = NULL;
    const sumac_status status = ALLOCATE(halved, mesh->n_entities[1]);
    for (sumac_index cell = 0; !status && cell < mesh->n_cells; cell++)
        for (int edge = 0; b->marks[cell] == SUMAC_REFINE && edge < n; edge++)
            halved[entities_of(mesh, 1, cell)[edge]] = true;
    for (sumac_index cell = 0; !status && cell < mesh->n_cells; cell++)
        for (int edge = 0; b->marks[cell] == SUMAC_COARSEN && edge < n; edge++)
            if (halved[entities_of(mesh, 1, cell)[edge]]) raise_mark(b, cell, SUMAC_KEEP);
    free(halved);
    return status;
}

sumac_status marks_balance(const sumac_mesh *mesh, const midpoint *hanging, int8_t *marks)
{
    balancer b = {.mesh = mesh, .hanging = hanging, .marks = marks};
    const bool coarsening = marks_keep_incomplete_families(mesh, marks);
    sumac_status status = ALLOCATE(b.pending, 2 * mesh->n_hanging_links);
    if (!status && hanging) status = vertex_cells_create(mesh, &b.around);
    for (sumac_index cell = 0; !status && cell < mesh->n_cells; cell++)
        if (marks[cell] != SUMAC_COARSEN) set_mark(&b, cell, marks[cell]);
    if (!status && hanging) raise_coarse_cells(&b);
    /* This refines no more cells, so once is enough. */
    if (!status && coarsening) status = keep_beside_refined_cells(&b);
    if (!status && hanging) raise_coarse_cells(&b);
    free(b.pending);
    vertex_cells_free(&b.around);
    return status;
}
