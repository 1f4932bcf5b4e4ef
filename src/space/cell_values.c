/* A vector's function within one cell, in host memory. */
#include <inttypes.h>

#include "space/space.h"

void space_gather_cell(const sumac_space *space, const double *values, sumac_index cell, int component,
                       double *cell_values)
{
    const element *e = space_element(space, cell);
    sumac_index unknowns[ELEMENT_MAX_DOFS];
    space_cell_unknowns(space, cell, component, unknowns);
    for (int local = 0; local < e->n_dofs; local++) cell_values[local] = values[unknowns[local]];
    if (space_cell_mask(space, cell)) hanging_resolve(e, space_cell_mask(space, cell), cell_values);
}

/* Checks a cell, and an array that must be [components][its nodes]. Sets `n_nodes` to their number. */
static sumac_status check_cell_array(const sumac_space *space, int64_t cell, const void *array,
                                     int64_t length, int64_t *n_nodes)
{
    const sumac_status status = mesh_check_cell(space->mesh, cell);
    if (status) return status;
    *n_nodes = space_element(space, (sumac_index)cell)->n_dofs;
    return space_check_array(array, "the cell's array", length, space->components * *n_nodes);
}

static sumac_status check_values(const sumac_space *space, const double *values, int64_t length)
{
    return space_check_array(values, "the array of values", length, space_local_unknowns(space));
}

sumac_status sumac_space_count_cell_nodes(const sumac_space *space, int64_t cell, int *nodes)
{
    sumac_status status = REQUIRE(space);
    if (!status) status = REQUIRE(nodes);
    if (!status) status = mesh_check_cell(space->mesh, cell);
    if (nodes) *nodes = status ? 0 : space_element(space, (sumac_index)cell)->n_dofs;
    return status;
}

sumac_status sumac_space_get_cell_unknowns(const sumac_space *space, int64_t cell, sumac_index *unknowns,
                                           int64_t length, uint16_t *mask)
{
    if (mask) *mask = 0;
    int64_t n = 0;
    sumac_status status = REQUIRE(space);
    if (!status) status = check_cell_array(space, cell, unknowns, length, &n);
    if (status) return status;
    for (int c = 0; c < space->components; c++)
        space_cell_unknowns(space, (sumac_index)cell, c, unknowns + c * n);
    if (mask) *mask = (uint16_t)space_cell_mask(space, (sumac_index)cell);
    return SUMAC_OK;
}

sumac_status sumac_space_get_cell_values(const sumac_space *space, const double *values, int64_t length,
                                         int64_t cell, double *cell_values, int64_t cell_length)
{
    int64_t n = 0;
    sumac_status status = REQUIRE(space);
    if (!status) status = check_cell_array(space, cell, cell_values, cell_length, &n);
    if (!status) status = check_values(space, values, length);
    for (int c = 0; !status && c < space->components; c++)
        space_gather_cell(space, values, (sumac_index)cell, c, cell_values + c * n);
    return status;
}

sumac_status sumac_space_evaluate(const sumac_space *space, const double *values, int64_t length,
                                  int64_t cell, int64_t n, const double *reference, double *results)
{
    sumac_status status = REQUIRE(space);
    if (!status) status = mesh_check_cell(space->mesh, cell);
    if (!status) status = check_values(space, values, length);
    if (!status && n < 0)
        status = FAIL(SUMAC_ERROR_ARGUMENT, "the number of points is negative: %" PRId64, n);
    if (!status && n) status = REQUIRE(reference);
    if (!status && n) status = REQUIRE(results);
    if (status) return status;
    const int dim = space->mesh->dim;
    const element *e = space_element(space, (sumac_index)cell);
    double cell_values[ELEMENT_MAX_DOFS], x[3] = {0};
    for (int c = 0; c < space->components; c++) {
        space_gather_cell(space, values, (sumac_index)cell, c, cell_values);
        for (int64_t i = 0; i < n; i++) {
            for (int a = 0; a < dim; a++) x[a] = reference[i * dim + a];
            element_evaluate_at(e, x, 1, cell_values, &results[i * space->components + c], NULL);
        }
    }
    return SUMAC_OK;
}
