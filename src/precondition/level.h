/* An operator again on a coarser space, or in another precision: a level of multigrid. */
#pragma once

#include "operator/operator.h"
#include "precondition/preconditioner.h"

typedef struct {
    const sumac_mesh *mesh; /* the operator's own, or at degree 1 the one that mesh_coarsen_across gives */
    bool halves_degree;
    sumac_precision precision;
} level_step;

/** For a square, linear operator of one field. The level has the same terms, with 1 on the fixed diagonal. It
 *  fixes each unknown that a fixed one of `fine` depends on. It has no data until that is carried over.
 *
 *  A coarser level is NULL, with success, if it would have no free unknown or its space cannot be made. */
sumac_status operator_create_level(const sumac_operator *fine, level_step step, sumac_operator **level);

/** Gives a level the present parameters, fields and states of the operator that it was made from. Data at
 * cells and points is averaged, so that what is positive stays so; fields are interpolated. */
sumac_status operator_carry_data(const sumac_operator *fine, sumac_operator *level);

/** Averages a parameter's data at the cells or points of a form onto those of the same form on a coarser
 * level. Both arrays are in host memory, and `averaged` starts zeroed. */
sumac_status average_onto_level(const operator_form *fine, const form_data *data, const double *values,
                                const operator_form *coarse, double *averaged);

/** Collective. `level` is `exact` in float32, with its data carried over. Fails with SUMAC_ERROR_SOLVE if a
 * cycle could overflow or underflow on it, or if it does not give the results of `exact`.
 *
 * Otherwise it sets `diagonal`, a vector of the level, and `scale`: the power of two that brings residuals
 * with a norm of 1 or less, and their corrections, to the middle of float32's range. */
sumac_status float32_check_range(const linear_system *exact, const linear_system *level,
                                 sumac_vector *diagonal, double *scale);
