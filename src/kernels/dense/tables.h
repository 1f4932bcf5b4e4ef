/* The tables of a dense basis, for shapes that are no tensor products. */
#pragma once

#include "element/element.h"
#include "kernels/cell_plan.h"
#include "kernels/tables.h"

/** Comes first, so that the weights start the tables. */
void dense_plan_rule(const quadrature *points, cell_plan *plan, plan_tables *tables);
/** Returns the offset of the element's table, which plan_component describes. */
int dense_plan_basis(const quadrature *points, const element *basis, plan_tables *tables);
