/* The first two rules of balance.c, for the edges that a periodic seam joins. They alternate with the rules
 * inside the mesh until no mark rises. */
#include <string.h>

#include "mesh/periodic/tensor/hanging_seam.h"
#include "refine/adapt.h"

static void raise_to(int8_t *mark, int8_t least)
{
    if (*mark < least) *mark = least;
}

/** For each class of edges, `highest` is the highest mark of its cells, and `least` the lowest that they may
 * have. */
static sumac_status find_least_marks(const sumac_mesh *mesh, const periodic_seam *seam, const int8_t *marks,
                                     int8_t *least)
{
    int8_t *highest = NULL;
    const sumac_status status = ALLOCATE(highest, edge_count(mesh));
    if (status) return status;
    memset(highest, SUMAC_COARSEN, (size_t)edge_count(mesh));
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++)
        for (int k = 0; k < edges_per_cell(mesh->dim); k++)
            raise_to(&highest[seam_edge_class(seam, edges_of(mesh, cell)[k])], marks[cell]);
    for (sumac_index edge = 0; edge < edge_count(mesh); edge++)
        least[edge] = highest[edge] == SUMAC_REFINE ? SUMAC_KEEP : SUMAC_COARSEN;
    for (int64_t i = 0; i < seam->halves.count; i++) {
        const mesh_link *half = &seam->halves.items[i];
        raise_to(&least[seam_edge_class(seam, edge_between(mesh, half->source, half->source_corners))],
                 highest[seam_edge_class(seam, edge_between(mesh, half->cell, half->corners))]);
    }
    free(highest);
    return SUMAC_OK;
}

sumac_status marks_raise_across(const sumac_mesh *mesh, const periodic_seam *seam, int8_t *marks,
                                bool *raised)
{
    int8_t *least = NULL;
    sumac_status status = ALLOCATE(least, edge_count(mesh));
    if (!status) status = find_least_marks(mesh, seam, marks, least);
    for (sumac_index cell = 0; !status && cell < mesh->n_cells; cell++)
        for (int k = 0; k < edges_per_cell(mesh->dim); k++) {
            const int8_t mark = least[seam_edge_class(seam, edges_of(mesh, cell)[k])];
            *raised |= mark > marks[cell];
            raise_to(&marks[cell], mark);
        }
    free(least);
    return status;
}

static bool refines_all(const sumac_mesh *mesh, const int8_t *marks)
{
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++)
        if (marks[cell] != SUMAC_REFINE) return false;
    return true;
}

sumac_status marks_balance_across(const sumac_mesh *mesh, named_pairs named, const midpoint *hanging,
                                  int8_t *marks)
{
    sumac_status status = marks_balance(mesh, hanging, marks);
    if (status || !mesh_has_seam(mesh, named) || refines_all(mesh, marks)) return status;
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
