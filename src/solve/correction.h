/* Correcting a solution by solving for its true residual, b - A x, which rounding sets apart from the
 * residual that a Krylov method updates. */
#pragma once

#include "solve/krylov.h"

/** A correction that leaves more than this share of a residual, or of the correction before it, has stalled:
 * it consists of rounding errors. */
static const double stalled_above = 0.7;

/** Runs the method, and then corrects x for as long as its true residual misses the target and falls. If that
 * no longer falls, the reason is SUMAC_ROUNDING_LIMIT. Like the method, it succeeds whenever it has a reason.
 */
sumac_status solve_with_corrections(const krylov_task *task, const sumac_vector *b, sumac_vector *x,
                                    progress *state);

/* In float32 a small residual does not vouch for a solution: on a slender or nearly incompressible solid, or
 * beside a stiff layer, one that is wholly wrong can meet the default tolerance. error_check.c therefore
 * measures the error, as the correction that the true residual calls for. */

/** The tolerance to which a correction is solved. */
static const double error_check_tolerance = 1e-5;

/** Whether a solve has succeeded in float32, and not by meeting a tolerance that the caller chose. */
bool error_check_is_due(const progress *state, sumac_precision precision);

/** Takes the largest entries of a correction and of the solution, and says whether to apply the correction
 * and check again. Otherwise the solution stands, or the reason has become SUMAC_OUT_OF_REACH. A correction
 * that could not be found has the size NaN. */
bool error_check_goes_on(progress *state, double correction, double solution);

/** Takes the norm of the residual after a correction. */
void error_check_record(progress *state, double norm);

/** The whole check of a linear solve. Each correction may take `most_iterations`. They are not counted, and
 * the monitor does not see them. */
sumac_status error_check_linear(const krylov_task *task, const sumac_vector *b, sumac_vector *x,
                                int most_iterations, progress *state);
