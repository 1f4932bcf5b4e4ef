/* A correction starts from zero in a vector of its own, so its rounding errors are as
 * small as it is. If the method solves for one, and the true residual still does not fall, then x is as good
 * as its precision and the operator's allow. */
#include "solve/correction.h"

#include <math.h>

/* A correction is to leave from a tenth to a half of the residual. */
static const double least_left = 0.1, most_left = 0.5;

enum {
    SPARE_ITERATIONS = 10
};

typedef struct {
    krylov_task task;
    const sumac_vector *b;
    sumac_vector *x;
    progress *state;
    double norm; /* of the true residual of x */
    /* Whether the method's own residual fell well below the true one in the first run. A correction then
     * needs no more iterations than that took, and if it fails, it does so because its right-hand side is
     * noise. */
    bool is_noise;
    int first_iterations;
} correction_job;

/* Gives the monitor the iterations and residuals of a correction as those of the whole solve. It gets the
 * last one later, with its true residual. */
static int forward_to_monitor(int iteration, double residual, void *context)
{
    const correction_job *job = context;
    const progress *state = job->state;
    return iteration && state->rule.monitor(state->result.iterations + iteration,
                                            residual * job->norm / state->reference, state->rule.context);
}

static sumac_status solve_for_correction(correction_job *job, progress *run)
{
    const krylov_space *space = job->task.space;
    const progress *state = job->state;
    const int left = state->rule.max_iterations - state->result.iterations;
    const bool is_bounded = job->is_noise && left - SPARE_ITERATIONS > job->first_iterations;
    const double needed = most_left * progress_target(state) / job->norm;
    *run = (progress){.rule = {.tolerance = fmax(least_left, needed),
                               .max_iterations = is_bounded ? job->first_iterations + SPARE_ITERATIONS : left,
                               .monitor = state->rule.monitor ? forward_to_monitor : NULL,
                               .context = job},
                      .comm = state->comm,
                      .is_provisional = true};
    const sumac_status status = job->task.method(&job->task, space->residual, space->correction, run);
    return status ? status : run->status;
}

/* A singular system's x loses its null modes first, since that would change the rounding of the residual. */
static sumac_status measure(const correction_job *job, sumac_vector *x, sumac_vector *residual, double *norm)
{
    const sumac_status status = job->task.modes ? null_space_remove(job->task.modes, x) : SUMAC_OK;
    return status ? status : krylov_measure(job->task.system, job->b, x, residual, norm);
}

/* Keeps the corrected x only if it is better, and then leaves its residual for the next correction. */
static sumac_status correct(correction_job *job)
{
    const krylov_space *space = job->task.space;
    progress *state = job->state, run = {0};
    double norm = 0;
    sumac_status status = solve_for_correction(job, &run);
    if (!status) status = sumac_vector_update(1, job->x, 1, space->correction);
    if (!status) status = measure(job, space->correction, space->residual, &norm);
    if (!status && norm < job->norm) status = sumac_vector_copy_async(space->correction, job->x);
    if (status) return status;

    const sumac_stop_reason ending = run.result.reason;
    const int iterations = state->result.iterations + run.result.iterations;
    const bool has_stalled = !(norm < stalled_above * job->norm);
    job->norm = fmin(job->norm, norm);
    if (ending == SUMAC_CONVERGED)
        progress_record(state, iterations, job->norm);
    else
        progress_conclude(state, iterations, job->norm, ending == SUMAC_STOPPED);
    if (state->result.reason == SUMAC_CONVERGED || state->result.reason == SUMAC_STOPPED) return SUMAC_OK;
    if (ending != SUMAC_CONVERGED && !job->is_noise)
        state->result.reason = ending;
    else if (has_stalled)
        state->result.reason = SUMAC_ROUNDING_LIMIT;
    return SUMAC_OK;
}

static sumac_status correct_repeatedly(correction_job *job, const sumac_vector *first_residual)
{
    krylov_space *space = job->task.space;
    job->task.initial_guess = job->task.watches_rounding = false;
    sumac_status status = system_vector(job->task.system, &space->residual);
    if (!status) status = system_vector(job->task.system, &space->correction);
    if (!status) status = sumac_vector_copy_async(first_residual, space->residual);
    while (!status && !job->state->result.reason) status = correct(job);
    return status;
}

sumac_status solve_with_corrections(const krylov_task *task, const sumac_vector *b, sumac_vector *x,
                                    progress *state)
{
    correction_job job = {.task = *task, .b = b, .x = x, .state = state};
    progress run = *state;
    /* No run can take more off a residual than the precision holds. */
    run.rule.tolerance = fmax(run.rule.tolerance, precision_epsilon(task->system->precision));
    run.is_provisional = true;
    job.task.watches_rounding = true;
    sumac_status status = task->method(&job.task, b, x, &run);
    if (!status) status = run.status;
    if (status) return status;

    const sumac_stop_reason ending = run.result.reason;
    const double estimate = run.result.residual ? run.result.residual * run.reference : 0;
    sumac_vector *residual = task->space->vectors[0];
    state->reference = run.reference;
    job.norm = estimate;
    job.first_iterations = run.result.iterations;
    if (job.first_iterations || ending != SUMAC_NOT_FINITE) status = measure(&job, x, residual, &job.norm);
    if (status) return status;
    job.is_noise = ending == SUMAC_CONVERGED || estimate < job.norm / 2;

    /* A basis that rounding has made dependent breaks down too. A correction tells which it was. */
    const bool goes_on = ending == SUMAC_CONVERGED || ending == SUMAC_ROUNDING_LIMIT ||
                         (ending == SUMAC_BREAKDOWN && job.first_iterations);
    if (ending == SUMAC_CONVERGED)
        progress_record(state, job.first_iterations, job.norm);
    else
        progress_conclude(state, job.first_iterations, job.norm, ending == SUMAC_STOPPED);
    if (!goes_on && state->result.reason != SUMAC_CONVERGED) state->result.reason = ending;
    return state->result.reason ? SUMAC_OK : correct_repeatedly(&job, residual);
}
