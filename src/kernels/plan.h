/* From a physics and its fields' spaces to the plan of a cell loop. */
#pragma once

#include "element/basis_1d.h"
#include "kernels/cell_plan.h"
#include "physics/declaration.h"

/** Where a field stands in a cell's record of the map. */
typedef struct {
    int degree;
    int components; /* of its space */
    int map;
} plan_field;

typedef struct {
    const physics_declaration *declaration;
    int dim;
    rule points;
    bool lobatto;
    bool face;
    bool transposed;
    bool difference;
    int instances;
    int map_size;
    plan_field trial[PHYSICS_MAX_FIELDS];
    plan_field test[PHYSICS_MAX_FIELDS];
    plan_field read_only[PHYSICS_MAX_FIELDS];
} plan_request;

/** Starts zeroed. */
typedef struct {
    cell_plan plan;
    int n_numbers;
    double *tables; /* [n_numbers], owned */
} loop_plan;

sumac_status plan_create(const plan_request *request, loop_plan *out);
void plan_free(loop_plan *plan);

/** Whether a derivative can be taken from the values at the points, which the tuned kernels do. */
bool plan_has_enough_points(const cell_plan *plan);
