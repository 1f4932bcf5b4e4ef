/* When an iteration stops, and why. */
#pragma once

#include <stdbool.h>
#include <sumac/solver.h>

#include "comm/comm.h"

typedef struct {
    double tolerance, absolute_tolerance;
    int max_iterations;
    sumac_monitor *monitor; /* optional */
    void *context;
    bool accepts_rounding; /* as the caller's options have it */
    bool is_default;       /* the caller gave no tolerance */
} stop_rule;

/** Starts zeroed, but for the rule. The iteration goes on while the reason is SUMAC_NOT_RUN. */
typedef struct {
    stop_rule rule;
    double reference; /* the norm that residuals are relative to */
    sumac_solve_result result;
    sumac_comm *comm;    /* a monitor that stops one of its ranks stops all */
    sumac_status status; /* of asking them; a failure stops the iteration too */
    /* The caller checks a residual that meets the target, and itself tells the monitor of that iterate. */
    bool is_provisional;
    double correction; /* the size of the latest one in the check of a float32 error */
    double error;      /* relative, if that check has failed; NaN if it could not tell */
} progress;

/** Refuses what a caller cannot mean, and puts `defaults` in place of zeros. */
sumac_status stop_rule_complete(stop_rule *rule, stop_rule defaults);

/** The norm of a residual that is small enough. */
double progress_target(const progress *state);

/** Takes the norm of an iterate's residual, and sets the reason if that iterate is the last. */
void progress_record(progress *state, int iteration, double norm);

/** The same for an iterate that the monitor has seen, and has perhaps stopped at. */
void progress_conclude(progress *state, int iteration, double norm, bool is_stopped);

/** A tolerance that may give way to rounding does so up to a bound. Otherwise the reason SUMAC_ROUNDING_LIMIT
 * becomes SUMAC_OUT_OF_REACH. */
void progress_judge_rounding(progress *state, sumac_precision precision);

/** Success after convergence and at SUMAC_ROUNDING_LIMIT; else a failure that says why `method` stopped. */
sumac_status progress_status(const progress *state, const char *method);

/** Gives the caller the result, if they want it, and returns `status` unless that fails. */
sumac_status progress_report(const progress *state, sumac_status status, sumac_solve_result *result);
