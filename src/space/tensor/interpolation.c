/* Interpolates between spaces whose meshes descend from one mesh. */
#include "space/tensor/interpolation.h"

#include <math.h>
#include <string.h>

/* Along one axis: the nodes of the new cell that lie in the old one, and the old cell's shapes at them. */
typedef struct {
    int first;
    int count;
    double table[BASIS_MAX * BASIS_MAX];
} axis_transfer;

/* Scaling by a power of two is exact, so no node falls between two old cells. */
static void plan_axis(const space_transfer *work, const mesh_overlap *overlap, int axis, axis_transfer *plan)
{
    double points[BASIS_MAX] = {0};
    plan->first = plan->count = 0;
    for (int i = 0; i < work->to_nodes.n; i++) {
        const double x = work->to_nodes.x[i], offset = overlap->offset[axis];
        const double point =
            overlap->levels >= 0 ? ldexp(x + offset, -overlap->levels) : ldexp(x, -overlap->levels) - offset;
        if (point < 0) plan->first++;
        if (point >= 0 && point <= 1) points[plan->count++] = point;
    }
    basis_tabulate(&work->from_nodes, plan->count, points, plan->table, NULL);
}

static void store_values(const sumac_space *to, sumac_index cell, int component, const axis_transfer *plans,
                         const double *values, double *to_values)
{
    const unsigned mask = space_cell_mask(to, cell);
    const int n = to->degree + 1;
    for (int k = plans[2].first; k < plans[2].first + plans[2].count; k++)
        for (int j = plans[1].first; j < plans[1].first + plans[1].count; j++)
            for (int i = plans[0].first; i < plans[0].first + plans[0].count; i++, values++) {
                const int slot = (k * n + j) * n + i;
                if (mask && local_node_hangs(mask, to->degree, to->mesh->dim, slot)) continue;
                to_values[space_unknown(to, cell, component, slot)] = *values;
            }
}

void transfer_overlap(space_transfer *work, const mesh_overlap *overlap, const double *cell_values,
                      double *to_values)
{
    const int dim = work->to->mesh->dim, columns = work->from_nodes.n;
    axis_transfer plans[3];
    for (int a = 0; a < 3; a++) {
        plans[a].first = 0;
        plans[a].count = 1;
        if (a < dim) plan_axis(work, overlap, a, &plans[a]);
    }
    for (int c = 0; c < work->to->components; c++) {
        const int64_t n_nodes = work->from->nodes_per_cell;
        memcpy(work->buffers[0], cell_values + c * n_nodes, n_nodes * sizeof *cell_values);
        for (int a = 0, inner = 1; a < dim; inner *= plans[a++].count)
            basis_contract(plans[a].table, plans[a].count, columns, inner, int_power(columns, dim - 1 - a),
                           work->buffers[a & 1], work->buffers[~a & 1]);
        store_values(work->to, overlap->to_cell, c, plans, work->buffers[dim & 1], to_values);
    }
}

static sumac_status check_transfer(const sumac_space *from, const double *from_values, int64_t from_length,
                                   const sumac_space *to, const double *to_values, int64_t to_length)
{
    if (space_comm(from) != space_comm(to))
        return FAIL(SUMAC_ERROR_ARGUMENT, "both meshes must be whole, or both parts on one communicator");
    if (from->components != to->components)
        return FAIL(SUMAC_ERROR_ARGUMENT, "values cannot move from a space of %d components to one of %d",
                    from->components, to->components);
    sumac_status status = space_check_array(from_values, "the old vector", from_length, from->n_unknowns);
    if (!status) status = space_check_array(to_values, "the new vector", to_length, to->n_unknowns);
    if (status || !from_length || !to_length) return status;
    if ((uintptr_t)from_values < (uintptr_t)(to_values + to_length) &&
        (uintptr_t)to_values < (uintptr_t)(from_values + from_length))
        return FAIL(SUMAC_ERROR_ARGUMENT, "the old and the new vector overlap");
    return SUMAC_OK;
}

static sumac_status transfer_between_wholes(space_transfer *work, const double *from_values,
                                            double *to_values)
{
    const sumac_space *from = work->from, *to = work->to;
    mesh_overlap *overlaps = NULL;
    int64_t n_overlaps = 0;
    double *in_cell = NULL;
    sumac_status status = mesh_relate(from->mesh, to->mesh, &overlaps, &n_overlaps);
    if (!status) status = ALLOCATE(in_cell, (int64_t)from->components * from->nodes_per_cell);
    if (!status && to->n_unknowns) memset(to_values, 0, (size_t)to->n_unknowns * sizeof *to_values);
    for (int64_t i = 0; !status && i < n_overlaps; i++) {
        for (int c = 0; c < from->components; c++)
            space_cell_values(from, &work->halves, from_values, overlaps[i].from_cell, c,
                              in_cell + (int64_t)c * from->nodes_per_cell);
        transfer_overlap(work, &overlaps[i], in_cell, to_values);
    }
    free(overlaps);
    free(in_cell);
    return status;
}

sumac_status sumac_space_transfer(const sumac_space *from, const double *from_values, int64_t from_length,
                                  const sumac_space *to, double *to_values, int64_t to_length)
{
    sumac_comm *comm = space_comm(from) ? space_comm(from) : space_comm(to);
    space_transfer *work = NULL;
    comm_enter(comm);
    sumac_status status = REQUIRE(from);
    if (!status) status = REQUIRE(to);
    if (!status) status = check_transfer(from, from_values, from_length, to, to_values, to_length);
    if (!status) status = ALLOCATE(work, 1);
    if (!status) {
        work->from = from;
        work->to = to;
        work->from_nodes = rule_create(SUMAC_LOBATTO, from->degree + 1);
        work->to_nodes = rule_create(SUMAC_LOBATTO, to->degree + 1);
        half_tables_fill(from->degree, &work->halves);
        status = (comm ? transfer_between_parts : transfer_between_wholes)(work, from_values, to_values);
    }
    free(work);
    return comm_agree(comm, status);
}
