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
    [SUMAC_ROUNDING_LIMIT] = {"limited by rounding", "went as far as rounding allows"},
    [SUMAC_NOT_HELD] = {"not held", "met a body that nothing holds"},
    [SUMAC_OUT_OF_REACH] = {"tolerance out of reach", "was stopped by rounding errors"},
    [SUMAC_STAGNATION] = {"stagnation", "stagnated"},
};

static const char stagnation_advice[] = ". The problem is singular, or too ill-conditioned for restarts: use "
                                        "CG if it is symmetric, or raise the option restart";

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
    rule->is_default = rule->tolerance == 0;
    if (rule->is_default) rule->tolerance = defaults.tolerance;
    if (!rule->max_iterations) rule->max_iterations = defaults.max_iterations;
    return SUMAC_OK;
}

double progress_target(const progress *state)
{
    return fmax(state->rule.tolerance * state->reference, state->rule.absolute_tolerance);
}

static double relative(const progress *state, double norm)
{
    return norm == 0 ? 0 : norm / state->reference;
}

void progress_record(progress *state, int iteration, double norm)
{
    const stop_rule *rule = &state->rule;
    int64_t is_stopped = 0;
    if (rule->monitor && !(state->is_provisional && norm <= progress_target(state))) {
        is_stopped = rule->monitor(iteration, relative(state, norm), rule->context) != 0;
        state->status = comm_count(state->comm, state->status, is_stopped, NULL, &is_stopped);
    }
    progress_conclude(state, iteration, norm, is_stopped);
}

void progress_conclude(progress *state, int iteration, double norm, bool is_stopped)
{
    sumac_solve_result *result = &state->result;
    result->iterations = iteration;
    result->residual = relative(state, norm);
    if (!isfinite(result->residual))
        result->reason = SUMAC_NOT_FINITE;
    else if (norm <= progress_target(state))
        result->reason = SUMAC_CONVERGED;
    else if (is_stopped || state->status)
        result->reason = SUMAC_STOPPED;
    else if (iteration >= state->rule.max_iterations)
        result->reason = SUMAC_OUT_OF_ITERATIONS;
}

void progress_judge_rounding(progress *state, sumac_precision precision)
{
    /* In float32, rounding the exact solution of an ordinary solid leaves a residual of many percent. */
    const double bound = precision == SUMAC_FLOAT32 ? 1 : 1e-4;
    const bool may_give_way = state->rule.is_default || state->rule.accepts_rounding;
    if (state->result.reason == SUMAC_ROUNDING_LIMIT && !(may_give_way && state->result.residual <= bound))
        state->result.reason = SUMAC_OUT_OF_REACH;
}

static bool is_success(sumac_stop_reason reason)
{
    return reason == SUMAC_CONVERGED || reason == SUMAC_ROUNDING_LIMIT;
}

static sumac_status explain_rounding(const progress *state, const char *method)
{
    const sumac_solve_result *result = &state->result;
    const char *explanation = reasons[SUMAC_OUT_OF_REACH].explanation;
    if (isnan(state->error))
        return FAIL(SUMAC_ERROR_SOLVE,
                    "%s reached a relative residual of %.3g, but the problem is so ill-conditioned that the "
                    "solution may still be wrong, and its error could not be measured. Use float64, or a "
                    "better preconditioner",
                    method, result->residual);
    if (state->error > 0)
        return FAIL(SUMAC_ERROR_SOLVE,
                    "%s %s: the relative residual is %.3g, but the solution stays uncertain by %.2g of its "
                    "largest entry. The problem is too ill-conditioned for float32",
                    method, explanation, result->residual, state->error);
    return FAIL(
        SUMAC_ERROR_SOLVE,
        "%s %s: the true relative residual stalls at %.3g after %d iterations, and %.3g is wanted. The "
        "problem is %s",
        method, explanation, result->residual, result->iterations, state->rule.tolerance,
        result->residual < 1
            ? "too ill-conditioned for that in this precision; a tolerance above what was reached accepts it"
            : "singular, or too ill-conditioned for this precision");
}

sumac_status progress_status(const progress *state, const char *method)
{
    const sumac_solve_result *result = &state->result;
    if (state->status || is_success(result->reason)) return state->status;
    if (result->reason == SUMAC_OUT_OF_REACH) return explain_rounding(state, method);
    return FAIL(SUMAC_ERROR_SOLVE,
                "%s %s at iteration %d; the relative residual is %.3g, and %.3g is wanted%s", method,
                reasons[result->reason].explanation, result->iterations, fabs(result->residual),
                state->rule.tolerance, result->reason == SUMAC_STAGNATION ? stagnation_advice : "");
}

sumac_status progress_report(const progress *state, sumac_status status, sumac_solve_result *result)
{
    sumac_solve_result ours = state->result;
    ours.tolerance = state->rule.tolerance;
    if (status && (status != SUMAC_ERROR_SOLVE || is_success(ours.reason)))
        ours = (sumac_solve_result){.reason = SUMAC_NOT_RUN};
    const sumac_status written = result ? INFO_WRITE(result, ours) : SUMAC_OK;
    return written ? written : status;
}
