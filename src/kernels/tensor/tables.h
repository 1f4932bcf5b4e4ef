/* The 1D tables of sum factorization. */
#pragma once

#include "element/basis_1d.h"
#include "kernels/cell_plan.h"
#include "kernels/tables.h"

/** Comes first, so that the points start the tables. */
void tensor_plan_rule(const rule *points, bool face, cell_plan *plan, plan_tables *tables);
/** Clears plan->tensor.collocated unless the nodes are the points. */
tensor_basis tensor_plan_basis(const rule *points, const rule *nodes, cell_plan *plan, plan_tables *tables);
