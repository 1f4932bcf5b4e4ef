/* The first two rules of balance.c, for the edges that a periodic seam joins. They alternate with the rules
 * inside the mesh until no mark rises. */
#include <string.h>

#include "mesh/periodic/tensor/hanging_seam.h"
#include "refine/adapt.h"

static bool raise_to(int8_t *mark, int8_t least)
{
    const bool rises = *mark < least;
    if (rises) *mark = least;
    return rises;
}

sumac_status marks_raise_across(const sumac_mesh *mesh, const periodic_seam *seam, int8_t *marks,
                                bool *raised)
{
    /* For each class of edges: the highest mark of its cells, and the lowest that they may have. */
    const int64_t n_edges = mesh->n_entities[1];
    int8_t *highest = NULL;
    const sumac_status status = ALLOCATE(highest, 2 * n_edges);
    if (status) return status;
    int8_t *least = highest + n_edges;
    memset(highest, SUMAC_COARSEN, (size_t)n_edges);
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++)
        for (int k = 0; k < edges_per_cell(mesh->dim); k++)
            raise_to(&highest[seam_edge_class(seam, entities_of(mesh, 1, cell)[k])], marks[cell]);
    for (int64_t edge = 0; edge < n_edges; edge++)
        least[edge] = highest[edge] == SUMAC_REFINE ? SUMAC_KEEP : SUMAC_COARSEN;
    for (int64_t i = 0; i < seam->halves.count; i++) {
        const mesh_link *half = &seam->halves.items[i];
        raise_to(&least[seam_edge_class(seam, edge_between(mesh, half->source, half->source_corners))],
                 highest[seam_edge_class(seam, edge_between(mesh, half->cell, half->corners))]);
    }
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++)
        for (int k = 0; k < edges_per_cell(mesh->dim); k++)
            *raised |= raise_to(&marks[cell], least[seam_edge_class(seam, entities_of(mesh, 1, cell)[k])]);
    free(highest);
    return SUMAC_OK;
}

sumac_status marks_balance_across(const sumac_mesh *mesh, named_pairs named, const midpoint *hanging,
                                  int8_t *marks)
{
    sumac_status status = marks_balance(mesh, hanging, marks);
    const bool refines_all =
        !memchr(marks, SUMAC_KEEP, mesh->n_cells) && !memchr(marks, SUMAC_COARSEN, mesh->n_cells);
    if (status || !mesh_has_seam(mesh, named) || refines_all) return status;
    periodic_seam seam = {0};
    status = seam_create(mesh, named, true, &seam);
    for (bool raised = true; !status && raised;) {
        raised = false;
        status = marks_raise_across(mesh, &seam, marks, &raised);
        if (!status && raised) status = marks_balance(mesh, hanging, marks);
    }
    seam_free(&seam);
    return status;
}
