/* The numbers that go with a plan: quadrature weights and tables of the bases. */
#pragma once

#include <string.h>

#include "core/memory.h"
#include "element/element.h"
#include "kernels/cell_plan.h"

/** Starts zeroed. After a failure further appends do nothing, so check `status` once at the end. */
typedef struct {
    double *numbers; /* owned */
    int64_t count, capacity;
    sumac_status status;
} plan_tables;

/** Returns the offset of the copy. */
static inline int tables_append(plan_tables *tables, const double *numbers, int count)
{
    const int offset = (int)tables->count;
    if (!tables->status) tables->status = RESERVE(tables->numbers, tables->capacity, offset + count);
    if (!tables->status) memcpy(tables->numbers + offset, numbers, (size_t)count * sizeof *numbers);
    if (!tables->status) tables->count += count;
    return offset;
}

/** Whether two components of a dense plan use the same parts of the same table. */
static inline bool components_share_tables(const plan_component *a, const plan_component *b)
{
    return a->dense == b->dense && a->value == b->value && a->gradient == b->gradient;
}

/** Each kind of basis plans its rule, which starts the tables, and then each element. The tensor one clears
 * plan->tensor.collocated unless the nodes are the points. */
void tensor_plan_rule(const rule *points, bool face, cell_plan *plan, plan_tables *tables);
tensor_basis tensor_plan_basis(const rule *points, const rule *nodes, cell_plan *plan, plan_tables *tables);
void dense_plan_rule(const quadrature *points, cell_plan *plan, plan_tables *tables);
int dense_plan_basis(const quadrature *points, const element *basis, plan_tables *tables);

/** For a dense plan that has its components, and whose physics is one matrix throughout an affine cell. */
void dense_plan_modes(cell_plan *plan, plan_tables *tables);
