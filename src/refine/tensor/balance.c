/* Keeps neighbours across faces and edges within one level. The cells of a root mesh may already hang on each
 * other, so the rules speak of edges and not of levels; neighbours across a face share its edges. Edges
 * that a periodic pair joins count as one.
 *
 *   - The cells on a coarse edge get at least the mark of each cell that hangs on it.
 *   - A cell that shares an edge with a refined one is not coarsened.
 *   - A family is coarsened as a whole or not at all.
 */
#include "mesh/periodic/tensor/hanging_seam.h"
#include "refine/adapt.h"

typedef struct {
    sumac_index coarse; /* 1 + the edge that this one is a half of, or 0 */
    bool is_coarse;
    bool is_refined;  /* one of its cells is */
    int64_t last_use; /* of a coarse edge: the start of the list of its cells, as in `previous` */
} edge_state;

typedef struct {
    sumac_index cell;
    int64_t previous; /* 1 + the index of another use of the same edge, or 0 */
} edge_use;

typedef struct {
    const sumac_mesh *mesh;
    const periodic_seam *seam;
    const uint16_t *masks; /* also of what hangs across the seam; NULL if nothing hangs */
    int8_t *marks;
    family_list families;
    edge_state *edges;
    edge_use *uses;
    sumac_index *pending; /* cells whose mark has not reached those that they hang on; each at most twice */
    int64_t n_pending;
} balancer;

static inline edge_state *state_of(const balancer *b, sumac_index edge)
{
    return &b->edges[seam_edge_class(b->seam, edge)];
}

static void note_halves(const balancer *b, const mesh_link *link)
{
    for (int axis = 0; link->anchor && axis < link->dim; axis++) {
        const mesh_link half = edge_of_link(link, link_position(link, link->anchor - 1), axis);
        edge_state *coarse = state_of(b, edge_between(b->mesh, half.source, half.source_corners));
        state_of(b, edge_between(b->mesh, half.cell, half.corners))->coarse =
            (sumac_index)(1 + (coarse - b->edges));
        coarse->is_coarse = true;
    }
}

static sumac_status list_coarse_cells(balancer *b)
{
    const sumac_mesh *mesh = b->mesh;
    const sumac_index *edges = mesh->blocks->entities[1];
    int64_t count = 0, capacity = 0;
    for (int64_t i = 0; i < mesh->n_hanging_links; i++) note_halves(b, &mesh->hanging_links[i]);
    for (int64_t i = 0; i < b->seam->faces.count; i++) note_halves(b, &b->seam->faces.items[i]);
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++)
        for (int k = edges_per_cell(mesh->dim); k > 0; k--) {
            edge_state *edge = state_of(b, *edges++);
            if (!edge->is_coarse) continue;
            if (RESERVE(b->uses, capacity, count + 1)) return SUMAC_ERROR_MEMORY;
            b->uses[count++] = (edge_use){cell, edge->last_use};
            edge->last_use = count;
        }
    return ALLOCATE(b->pending, 2 * (int64_t)mesh->n_cells);
}

static void set_mark(balancer *b, sumac_index cell, int8_t mark)
{
    b->marks[cell] = mark;
    if (b->masks && b->masks[cell]) b->pending[b->n_pending++] = cell;
}

static void raise_mark(balancer *b, sumac_index cell, int8_t mark)
{
    if (b->marks[cell] == SUMAC_COARSEN)
        for (sumac_index member = b->families.leaders[cell]; member >= 0; member = b->families.next[member])
            set_mark(b, member, SUMAC_KEEP);
    if (b->marks[cell] < mark) set_mark(b, cell, mark);
}

static void raise_coarse_cells(balancer *b)
{
    while (b->n_pending > 0) {
        const sumac_index cell = b->pending[--b->n_pending], *edges = entities_of(b->mesh, 1, cell);
        /* Only the edges at the anchor, the corner that a cell shares with the coarse ones, can be halves. */
        for (int axis = 0; axis < b->mesh->dim; axis++) {
            const int k = edge_through(b->mesh->dim, b->masks[cell] & 7, axis);
            const sumac_index coarse = state_of(b, edges[k])->coarse;
            for (int64_t use = coarse ? b->edges[coarse - 1].last_use : 0; use;
                 use = b->uses[use - 1].previous)
                raise_mark(b, b->uses[use - 1].cell, b->marks[cell]);
        }
    }
}

static void keep_beside_refined_cells(balancer *b)
{
    const int n = edges_per_cell(b->mesh->dim);
    const sumac_index *edges = b->mesh->blocks->entities[1];
    for (int64_t cell = 0; cell < b->mesh->n_cells; cell++)
        for (int k = 0; b->marks[cell] == SUMAC_REFINE && k < n; k++)
            state_of(b, edges[cell * n + k])->is_refined = true;
    for (sumac_index cell = 0; cell < b->mesh->n_cells; cell++)
        for (int k = 0; b->marks[cell] == SUMAC_COARSEN && k < n; k++)
            if (state_of(b, edges[(int64_t)cell * n + k])->is_refined) raise_mark(b, cell, SUMAC_KEEP);
}

sumac_status marks_balance(const sumac_mesh *mesh, const periodic_seam *seam, int8_t *marks)
{
    balancer b = {mesh, seam, seam->masks ? seam->masks : mesh->masks, .marks = marks};
    sumac_status status = families_find(mesh, NULL, marks, &b.families);
    if (!status) status = ALLOCATE(b.edges, mesh->n_entities[1]);
    if (!status && b.masks) status = list_coarse_cells(&b);
    for (sumac_index cell = 0; !status && cell < mesh->n_cells; cell++)
        if (marks[cell] != SUMAC_COARSEN) set_mark(&b, cell, marks[cell]);
    raise_coarse_cells(&b);
    /* This refines no more cells, so once is enough. */
    if (!status && b.families.leaders) keep_beside_refined_cells(&b);
    raise_coarse_cells(&b);
    families_free(&b.families);
    free(b.edges);
    free(b.uses);
    free(b.pending);
    return status;
}
