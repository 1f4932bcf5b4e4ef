/* A vector's function within one cell, on the host. */
#include <inttypes.h>

#include "space/space.h"
#include "space/tensor/nodes.h"

void half_tables_fill(int degree, half_tables *halves)
{
    const rule nodes = rule_create(SUMAC_LOBATTO, degree + 1);
    for (int upper = 0; upper < 2; upper++) basis_half(&nodes, upper, halves->values[upper]);
}

/* Replaces each hanging line along the axis by its interpolation onto the cell's half. */
static void resolve_along(const sumac_space *space, const half_tables *halves, unsigned mask, int axis,
                          double *values)
{
    const int n = space->degree + 1, stride = int_power(n, axis);
    const bool upper = mask & SUMAC_MASK_UPPER(axis);
    const int inner_end = upper ? 0 : space->degree * stride; /* it hangs only if the whole line does */
    for (int first = 0; first < space->nodes_per_cell; first++) {
        if (first / stride % n || !local_node_hangs(mask, space->degree, space->mesh->dim, first + inner_end))
            continue;
        double coarse[BASIS_MAX], fine[BASIS_MAX];
        for (int i = 0; i < n; i++) coarse[i] = values[first + i * stride];
        basis_contract(halves->values[upper], n, n, 1, 1, coarse, fine);
        for (int i = 0; i < n; i++) values[first + i * stride] = fine[i];
    }
}

void space_cell_values(const sumac_space *space, const half_tables *halves, const double *values,
                       sumac_index cell, int component, double *cell_values)
{
    const unsigned mask = space_cell_mask(space, cell);
    for (int slot = 0; slot < space->nodes_per_cell; slot++)
        cell_values[slot] = values[space_unknown(space, cell, component, slot)];
    for (int a = 0; mask && a < space->mesh->dim; a++) resolve_along(space, halves, mask, a, cell_values);
}

static int64_t cell_length_of(const sumac_space *space)
{
    return (int64_t)space->components * space->nodes_per_cell;
}

sumac_status sumac_space_count_cell_nodes(const sumac_space *space, int64_t cell, int *nodes)
{
    sumac_status status = REQUIRE(space);
    if (!status) status = REQUIRE(nodes);
    if (!status) status = mesh_check_cell(space->mesh, cell);
    if (nodes) *nodes = status ? 0 : space->nodes_per_cell;
    return status;
}

sumac_status sumac_space_get_cell_unknowns(const sumac_space *space, int64_t cell, sumac_index *unknowns,
                                           int64_t length, uint16_t *mask)
{
    if (mask) *mask = 0;
    sumac_status status = REQUIRE(space);
    if (!status) status = mesh_check_cell(space->mesh, cell);
    if (!status) status = space_check_array(unknowns, "the cell's array", length, cell_length_of(space));
    if (status) return status;
    for (int c = 0; c < space->components; c++)
        space_cell_unknowns(space, (sumac_index)cell, c, unknowns + (int64_t)c * space->nodes_per_cell);
    if (mask) *mask = (uint16_t)space_cell_mask(space, (sumac_index)cell);
    return SUMAC_OK;
}

/* Checks a cell and the values of all unknowns, and fills the tables if the cell needs them. */
static sumac_status prepare_cell(const sumac_space *space, const double *values, int64_t length, int64_t cell,
                                 half_tables *halves)
{
    sumac_status status = mesh_check_cell(space->mesh, cell);
    if (!status)
        status = space_check_array(values, "the array of values", length, space_local_unknowns(space));
    if (!status && space_cell_mask(space, (sumac_index)cell)) half_tables_fill(space->degree, halves);
    return status;
}

sumac_status sumac_space_get_cell_values(const sumac_space *space, const double *values, int64_t length,
                                         int64_t cell, double *cell_values, int64_t cell_length)
{
    half_tables halves;
    sumac_status status = REQUIRE(space);
    if (!status) status = prepare_cell(space, values, length, cell, &halves);
    if (!status)
        status = space_check_array(cell_values, "the cell's array", cell_length, cell_length_of(space));
    for (int c = 0; !status && c < space->components; c++)
        space_cell_values(space, &halves, values, (sumac_index)cell, c,
                          cell_values + (int64_t)c * space->nodes_per_cell);
    return status;
}

static double value_at(const rule *nodes, int dim, const double *cell_values, const double *point)
{
    double shapes[BASIS_MAX], plane[FACE_SLOTS_MAX], line[BASIS_MAX], value = 0;
    double *const sums[3] = {&value, line, plane}; /* by the number of axes that are left */
    for (int left = dim - 1; left >= 0; left--) {
        basis_tabulate(nodes, 1, point++, shapes, NULL);
        basis_contract(shapes, 1, nodes->n, 1, int_power(nodes->n, left), cell_values, sums[left]);
        cell_values = sums[left];
    }
    return value;
}

sumac_status sumac_space_evaluate(const sumac_space *space, const double *values, int64_t length,
                                  int64_t cell, int64_t n, const double *reference, double *results)
{
    half_tables halves;
    sumac_status status = REQUIRE(space);
    if (!status) status = prepare_cell(space, values, length, cell, &halves);
    if (!status && n < 0)
        status = FAIL(SUMAC_ERROR_ARGUMENT, "the number of points is negative: %" PRId64, n);
    if (!status && n) status = REQUIRE(reference);
    if (!status && n) status = REQUIRE(results);
    if (status) return status;
    const int dim = space->mesh->dim;
    const rule nodes = rule_create(SUMAC_LOBATTO, space->degree + 1);
    double cell_values[CELL_NODES_MAX];
    for (int c = 0; c < space->components; c++) {
        space_cell_values(space, &halves, values, (sumac_index)cell, c, cell_values);
        for (int64_t i = 0; i < n; i++)
            results[i * space->components + c] = value_at(&nodes, dim, cell_values, reference + i * dim);
    }
    return SUMAC_OK;
}
