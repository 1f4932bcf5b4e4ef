#include "solve/progress.h"

#include <math.h>

#include "core/options.h"

static const struct {
    const char *name, *explanation;
} reasons[] = {
    [SUMAC_NOT_RUN] = {"not run", "did not run"},
    [SUMAC_CONVERGED] = {"converged", "converged"},
    [SUMAC_OUT_OF_ITERATIONS] = {"out of iterations", "ran out of iterations"},
    [SUMAC_NOT_FINITE] = {"not finite", "met a NaN or an infinity"},
    [SUMAC_NOT_POSITIVE] = {"not positive definite",
                            "found that the operator or its preconditioner is not positive definite"},
    [SUMAC_BREAKDOWN] = {"breakdown", "broke down, since the operator or its preconditioner is singular,"},
    [SUMAC_INCOMPATIBLE] = {"incompatible data", "was given data that allow no solution"},
    [SUMAC_STOPPED] = {"stopped", "was stopped by its monitor"},
    [SUMAC_NO_DESCENT] = {"no descent", "found no smaller residual in its line search"},
};

const char *sumac_stop_reason_name(sumac_stop_reason reason)
{
    return (size_t)reason < sizeof reasons / sizeof *reasons ? reasons[reason].name : "unknown reason";
}

sumac_status stop_rule_complete(stop_rule *rule, stop_rule defaults)
{
    if (!(rule->tolerance >= 0 && rule->tolerance < 1))
        return FAIL(SUMAC_ERROR_ARGUMENT, "the tolerance is %g, but must be between 0 and 1",
                    rule->tolerance);
    if (!(rule->absolute_tolerance >= 0 && isfinite(rule->absolute_tolerance)))
        return FAIL(SUMAC_ERROR_ARGUMENT, "the absolute tolerance is %g, but must be finite and not negative",
                    rule->absolute_tolerance);
    if (rule->max_iterations < 0)
        return FAIL(SUMAC_ERROR_ARGUMENT, "max_iterations is negative: %d", rule->max_iterations);
    if (rule->tolerance == 0) rule->tolerance = defaults.tolerance;
    if (!rule->max_iterations) rule->max_iterations = defaults.max_iterations;
    return SUMAC_OK;
}

double progress_target(const progress *state)
{
    return fmax(state->rule.tolerance * state->reference, state->rule.absolute_tolerance);
}

void progress_record(progress *state, int iteration, double norm)
{
    const stop_rule *rule = &state->rule;
    sumac_solve_result *result = &state->result;
    result->iterations = iteration;
    result->residual = norm == 0 ? 0 : norm / state->reference;
    int64_t is_stopped = rule->monitor && rule->monitor(iteration, result->residual, rule->context);
    if (rule->monitor) state->status = comm_count(state->comm, state->status, is_stopped, NULL, &is_stopped);
    if (!isfinite(result->residual))
        result->reason = SUMAC_NOT_FINITE;
    else if (norm <= progress_target(state))
        result->reason = SUMAC_CONVERGED;
    else if (is_stopped || state->status)
        result->reason = SUMAC_STOPPED;
    else if (iteration >= rule->max_iterations)
        result->reason = SUMAC_OUT_OF_ITERATIONS;
}

sumac_status progress_status(const progress *state, const char *method)
{
    const sumac_solve_result *result = &state->result;
    if (state->status || result->reason == SUMAC_CONVERGED) return state->status;
    return FAIL(SUMAC_ERROR_SOLVE, "%s %s at iteration %d; the relative residual is %.3g, and %.3g is wanted",
                method, reasons[result->reason].explanation, result->iterations, fabs(result->residual),
                state->rule.tolerance);
}

sumac_status progress_report(const progress *state, sumac_status status, sumac_solve_result *result)
{
    sumac_solve_result ours = state->result;
    if (status && (status != SUMAC_ERROR_SOLVE || ours.reason == SUMAC_CONVERGED))
        ours = (sumac_solve_result){.reason = SUMAC_NOT_RUN};
    const sumac_status written = result ? INFO_WRITE(result, ours) : SUMAC_OK;
    return written ? written : status;
}
