#include "solve/krylov.h"

#include <float.h>
#include <math.h>

sumac_status krylov_reserve(const linear_system *system, krylov_space *space, int count)
{
    sumac_status status =
        memory_reserve((void *)&space->vectors, &space->capacity, count, sizeof(sumac_vector *));
    while (!status && space->count < count) {
        space->vectors[space->count] = NULL;
        status = system_vector(system, &space->vectors[space->count]);
        space->count += !status;
    }
    if (status || space->scalars) return status;
    return sumac_vector_create(system->device, KRYLOV_MOST_RESTART + 1, SUMAC_FLOAT64, &space->scalars);
}

void krylov_space_free(krylov_space *space)
{
    for (int64_t k = 0; k < space->count; k++) sumac_vector_destroy(space->vectors[k]);
    sumac_vector_destroy(space->scalars);
    sumac_vector_destroy(space->residual);
    sumac_vector_destroy(space->correction);
    free((void *)space->vectors);
    *space = (krylov_space){0};
}

sumac_status krylov_normalize(sumac_vector *r, double norm)
{
    if (norm == 0 || !isfinite(norm)) return SUMAC_OK;
    const int steps = r->precision == SUMAC_FLOAT32 && (norm < FLT_MIN || norm > FLT_MAX) ? 2 : 1;
    const fused_call call = {.vectors = {r}, .coefficients = {{.factor = steps == 2 ? sqrt(norm) : norm}}};
    sumac_status status = SUMAC_OK;
    for (int k = 0; k < steps && !status; k++) status = fused_run(FUSED_SCALE_DOWN, &call);
    return status;
}

sumac_status krylov_measure(const linear_system *system, const sumac_vector *b, const sumac_vector *x,
                            sumac_vector *r, double *norm)
{
    sumac_status status = system_apply(system, x, r);
    if (!status) status = sumac_vector_update(1, b, -1, r);
    return status ? status : sumac_vector_norm(r, SUMAC_NORM_2, norm);
}

sumac_status krylov_start(const krylov_task *task, const sumac_vector *b, sumac_vector *x, sumac_vector *r,
                          double *norm, progress *state)
{
    sumac_status status = sumac_vector_norm(b, SUMAC_NORM_2, &state->reference);
    *norm = state->reference;
    if (task->initial_guess && *norm > 0) {
        if (!status) status = krylov_measure(task->system, b, x, r, norm);
    } else {
        if (!status) status = sumac_vector_fill(x, 0);
        if (!status) status = sumac_vector_copy_async(b, r);
    }
    if (!status && task->modes) status = null_space_balance(task->modes, r);
    if (!status && task->modes) status = sumac_vector_norm(r, SUMAC_NORM_2, norm);
    if (!status) status = krylov_normalize(r, *norm);
    if (!status) progress_record(state, 0, *norm);
    return status;
}
