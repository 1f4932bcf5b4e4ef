/* From a physics and its fields' elements to the plan of a cell loop. */
#pragma once

#include "kernels/tables.h"
#include "physics/declaration.h"

typedef struct {
    const element *element;
    int components; /* of its space */
    int map_offset; /* where its DoFs start in a cell's record of the map */
} plan_field;

typedef struct {
    const physics_declaration *declaration;
    const quadrature *quadrature; /* of the cell or the face. Of a tensor shape only its 1D rule is read. */
    bool face, transposed, difference;
    int instances, map_size;
    plan_field trial[PHYSICS_MAX_FIELDS], test[PHYSICS_MAX_FIELDS], read_only[PHYSICS_MAX_FIELDS];
} plan_request;

/** `tables` starts zeroed, and the caller frees its numbers whatever the status. */
sumac_status plan_create(const plan_request *request, cell_plan *plan, plan_tables *tables);

/** The same plan with its modes for points. */
cell_plan plan_in_modes(const cell_plan *plan);

/** Whether the tuned kernels for tensor cells can take it. They differentiate the values at the points, so
 * they need at least as many points as nodes. */
bool plan_suits_tuned(const cell_plan *plan);
