/* The tables of a dense basis, for shapes that are no tensor products: the weights, then those that
 * plan_component describes. */
#include "kernels/tables.h"

void dense_plan_rule(const quadrature *points, cell_plan *plan, plan_tables *tables)
{
    plan->basis = BASIS_DENSE;
    plan->n_points = points->n_points;
    plan->weights = tables_append(tables, points->weights, points->n_points);
}

int dense_plan_basis(const quadrature *points, const element *basis, plan_tables *tables)
{
    element_tables found = {0};
    if (!tables->status) tables->status = element_tables_at_rule(basis, points, &found);
    const int offset =
        tables_append(tables, found.dense, (1 + basis->cell->dim) * points->n_points * basis->n_dofs);
    element_tables_free(&found);
    return offset;
}
