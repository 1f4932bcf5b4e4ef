/* Interpolates between spaces whose meshes descend from one mesh. */
#include "space/tensor/interpolation.h"

#include <math.h>
#include <string.h>

/* Along one axis, the nodes of the new cell that lie in the old one, as coordinates in the old one. Returns
 * the index of the first. Scaling by a power of two is exact, so no node falls between two old cells. */
static int nodes_in_overlap(const rule *nodes, const mesh_overlap *overlap, int axis, rule *points)
{
    int first = 0;
    points->n = 0;
    for (int i = 0; i < nodes->n; i++) {
        const double x = nodes->x[i], offset = overlap->offset[axis];
        const double point =
            overlap->levels >= 0 ? ldexp(x + offset, -overlap->levels) : ldexp(x, -overlap->levels) - offset;
        if (point < 0) first++;
        if (point >= 0 && point <= 1) points->x[points->n++] = point;
    }
    return first;
}

void interpolate_overlap(interpolation *work, const mesh_overlap *overlap, const double *cell_values,
                         double *to_values)
{
    const sumac_space *to = work->to;
    const int n = to->degree + 1;
    rule axes[3] = {[2] = {.n = 1}};
    int first[3] = {0};
    for (int a = 0; a < to->mesh->dim; a++)
        first[a] = nodes_in_overlap(to->blocks[0].element->tensor, overlap, a, &axes[a]);
    element_tables_on_grid(work->from->blocks[0].element, axes, &work->tables);
    for (int c = 0; c < to->components; c++) {
        const double *value = work->values;
        element_evaluate(&work->tables, ELEMENT_VALUES, 1, cell_values + c * work->n_dofs, work->values,
                         work->scratch);
        for (int k = first[2]; k < first[2] + axes[2].n; k++)
            for (int j = first[1]; j < first[1] + axes[1].n; j++)
                for (int i = first[0]; i < first[0] + axes[0].n; i++, value++) {
                    const int local = (k * n + j) * n + i;
                    if (!space_node_hangs(to, overlap->to_cell, local))
                        to_values[space_unknown(to, overlap->to_cell, c, local)] = *value;
                }
    }
}

static sumac_status check_request(const sumac_space *from, const double *from_values, int64_t from_length,
                                  const sumac_space *to, const double *to_values, int64_t to_length)
{
    if (space_comm(from) != space_comm(to))
        return FAIL(SUMAC_ERROR_ARGUMENT, "both meshes must be whole, or both parts on one communicator");
    if (from->components != to->components)
        return FAIL(SUMAC_ERROR_ARGUMENT, "values cannot move from a space of %d components to one of %d",
                    from->components, to->components);
    sumac_status status = mesh_require_tensor(from->mesh, "interpolation between spaces");
    if (!status) status = mesh_require_tensor(to->mesh, "interpolation between spaces");
    if (!status) status = space_check_array(from_values, "the old vector", from_length, from->n_unknowns);
    if (!status) status = space_check_array(to_values, "the new vector", to_length, to->n_unknowns);
    if (status || !from_length || !to_length) return status;
    if ((uintptr_t)from_values < (uintptr_t)(to_values + to_length) &&
        (uintptr_t)to_values < (uintptr_t)(from_values + from_length))
        return FAIL(SUMAC_ERROR_ARGUMENT, "the old and the new vector overlap");
    return SUMAC_OK;
}

static sumac_status interpolate_between_wholes(interpolation *work, const double *from_values,
                                               double *to_values)
{
    const sumac_space *from = work->from, *to = work->to;
    mesh_overlap *overlaps = NULL;
    int64_t n_overlaps = 0;
    double *in_cell = NULL;
    sumac_status status = mesh_relate(from->mesh, to->mesh, &overlaps, &n_overlaps);
    if (!status) status = ALLOCATE(in_cell, from->components * work->n_dofs);
    if (!status && to->n_unknowns) memset(to_values, 0, (size_t)to->n_unknowns * sizeof *to_values);
    for (int64_t i = 0; !status && i < n_overlaps; i++) {
        for (int c = 0; c < from->components; c++)
            space_gather_cell(from, from_values, overlaps[i].from_cell, c, in_cell + c * work->n_dofs);
        interpolate_overlap(work, &overlaps[i], in_cell, to_values);
    }
    free(overlaps);
    free(in_cell);
    return status;
}

sumac_status sumac_space_transfer(const sumac_space *from, const double *from_values, int64_t from_length,
                                  const sumac_space *to, double *to_values, int64_t to_length)
{
    sumac_comm *comm = space_comm(from) ? space_comm(from) : space_comm(to);
    interpolation *work = NULL;
    comm_enter(comm);
    sumac_status status = REQUIRE(from);
    if (!status) status = REQUIRE(to);
    if (!status) status = check_request(from, from_values, from_length, to, to_values, to_length);
    if (!status) status = ALLOCATE(work, 1);
    if (!status) {
        work->from = from;
        work->to = to;
        work->n_dofs = from->blocks[0].element->n_dofs;
        status =
            (comm ? interpolate_between_parts : interpolate_between_wholes)(work, from_values, to_values);
    }
    free(work);
    return comm_agree(comm, status);
}
