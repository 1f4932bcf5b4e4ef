/* Conjugate gradients whose scalars stay on the device. Once the iteration has ended, the kernels' predicates
 * keep the vectors as they are, so the host needs to read the scalars only now and then. See linalg/fused.h.
 */
#include <math.h>

#include "solve/krylov.h"

enum {
    LEAST_STRIDE = 4, /* iterations between two reads by the host */
    MOST_STRIDE = 32,
    RING = MOST_STRIDE + 1,
    LEAST_CHECK_STRIDE = 16, /* iterations between two evaluations of the true residual */
    FIRST_DRIFT_CHECK = 64   /* the later ones come at twice the iteration of the one before */
};

/* The true residual is evaluated when CG's own has fallen by the first factor. Rounding leaves a rough
 * residual, under which the smooth error goes on falling, so CG runs on until it is below by the second. */
static const double check_factor = 1e-2, gap_factor = 1e-3;

/* How far the two residuals may drift apart, as a multiple of the right-hand side or the first residual. */
static const double most_drift = 1e3;

/* The sums of one iterate. The kernels write rr and rz, or rz and zq, side by side. */
typedef struct {
    double rr, rz, zq, pq;
} cg_sums;

typedef struct {
    const krylov_task *task;
    const sumac_vector *jacobi;      /* the preconditioner, if it is a diagonal matrix */
    sumac_vector *x, *r, *p, *q, *z; /* z is NULL with that, or with none */
    cg_sums *ring;                   /* in the device's memory: iterate k has entry k % RING */
    double scale;                    /* the residual is r times this */
    double limit;                    /* of r . r */
    /* The residual at the latest check, and the iteration of the latest true residual. */
    sumac_solve_result checked;
    int64_t next_drift_check;
} cg_state;

static cg_sums *sums_of(const cg_state *cg, int k)
{
    return &cg->ring[k % RING];
}

static const double *rz_of(const cg_state *cg, cg_sums *sums)
{
    return cg->z || cg->jacobi ? &sums->rz : &sums->rr;
}

static sumac_status advance_residual(const cg_state *cg, int k)
{
    cg_sums *now = sums_of(cg, k);
    sumac_status status = system_apply(cg->task->system, cg->p, cg->q);
    if (!status)
        status = fused_run(
            FUSED_DOT,
            &(fused_call){.vectors = {cg->p, cg->q}, .predicate = {&now->rr, cg->limit}, .sums = &now->pq});
    const fused_call call = {
        {cg->r, cg->q, cg->jacobi}, {{-1, rz_of(cg, now), &now->pq}}, {&now->pq, 0}, &sums_of(cg, k + 1)->rr};
    return status ? status : fused_run(cg->jacobi ? FUSED_JACOBI_RESIDUAL : FUSED_ADD_SQUARE, &call);
}

/* Updates x along with p. A general preconditioner gets Polak and Ribiere's beta, z . (r - r_old) / rz_old,
 * which tolerates one that is rounded or not linear. */
static sumac_status advance_direction(const cg_state *cg, int k)
{
    cg_sums *now = sums_of(cg, k), *next = sums_of(cg, k + 1);
    fused_call call = {{cg->x, cg->p, cg->z ? cg->z : cg->r, cg->jacobi},
                       {{cg->scale, rz_of(cg, now), &now->pq}, {1, rz_of(cg, next), rz_of(cg, now)}},
                       {&now->pq, 0},
                       NULL};
    sumac_status status = SUMAC_OK;
    if (cg->z) {
        call.coefficients[1] = (fused_coefficient){-1, &next->zq, &now->pq};
        status = preconditioner_apply(cg->task->preconditioner, cg->r, cg->z);
        if (!status)
            status =
                fused_run(FUSED_TWO_DOTS, &(fused_call){.vectors = {cg->z, cg->r, cg->q}, .sums = &next->rz});
    }
    return status ? status : fused_run(cg->jacobi ? FUSED_JACOBI_DIRECTION : FUSED_DIRECTION, &call);
}

static sumac_status last_step(const cg_state *cg, int k)
{
    cg_sums *now = sums_of(cg, k);
    return fused_run(FUSED_COMBINE, &(fused_call){{cg->x, cg->p, cg->x},
                                                  {{cg->scale, rz_of(cg, now), &now->pq}, {.factor = 1}},
                                                  {&now->pq, 0},
                                                  NULL});
}

static void judge_step(const cg_state *cg, cg_sums *now, double next_rr, progress *state)
{
    const double rz = *rz_of(cg, now);
    if (!isfinite(now->pq) || !isfinite(rz)) {
        state->result.reason = SUMAC_NOT_FINITE;
    } else if (now->pq <= 0 || rz <= 0) {
        state->result.reason = SUMAC_NOT_POSITIVE;
    } else {
        if (cg->task->history) cg->task->history[state->result.iterations] = (cg_step){rz / now->pq, rz};
        /* The host must agree with the predicate, whatever the rounding of the root. */
        const double norm = cg->scale * sqrt(next_rr);
        progress_record(state, state->result.iterations + 1,
                        next_rr <= cg->limit ? fmin(norm, progress_target(state)) : norm);
    }
}

/* Goes through the steps up to `end` that the host has not seen. */
static sumac_status read_sums(const cg_state *cg, int end, progress *state)
{
    cg_sums ring[RING];
    const sumac_status status = device_download(cg->task->system->device, ring, cg->ring, sizeof ring);
    for (int k = state->result.iterations; k < end && !status && !state->result.reason; k++)
        judge_step(cg, &ring[k % RING], ring[(k + 1) % RING].rr, state);
    return status;
}

/* Up to an eighth of the applies may come after the end. A wait costs less than a needless preconditioner. */
static bool is_time_to_read(const cg_state *cg, int done, const progress *state)
{
    const int unseen = done - state->result.iterations;
    return cg->z || state->rule.monitor || done == state->rule.max_iterations || unseen == MOST_STRIDE ||
           (unseen >= LEAST_STRIDE && unseen >= done / 8);
}

/* For an iterate that the host has seen and that x holds. Overwrites q. */
static sumac_status watch_rounding(cg_state *cg, const sumac_vector *b, progress *state)
{
    sumac_solve_result *result = &state->result;
    if (result->residual > check_factor * cg->checked.residual) return SUMAC_OK;
    cg->checked.residual = result->residual;
    sumac_status status = cg->task->modes ? null_space_balance(cg->task->modes, cg->r) : SUMAC_OK;
    if (status || !cg->task->watches_rounding ||
        result->iterations < cg->checked.iterations + LEAST_CHECK_STRIDE)
        return status;
    double norm = 0;
    cg->checked.iterations = result->iterations;
    status = krylov_measure(cg->task->system, b, cg->x, cg->q, &norm);
    if (result->residual < gap_factor * norm / state->reference) result->reason = SUMAC_ROUNDING_LIMIT;
    return status;
}

/* On a singular system x grows without end, and its rounding errors with it. Overwrites q. */
static sumac_status watch_drift(cg_state *cg, const sumac_vector *b, progress *state)
{
    if (!cg->task->watches_rounding || state->result.iterations < cg->next_drift_check) return SUMAC_OK;
    cg->next_drift_check = 2 * (int64_t)state->result.iterations;
    double drift = 0;
    sumac_status status = krylov_measure(cg->task->system, b, cg->x, cg->q, &drift);
    if (!status) status = krylov_normalize(cg->q, cg->scale);
    if (!status) status = sumac_vector_update(-1, cg->r, 1, cg->q);
    if (!status) status = sumac_vector_norm(cg->q, SUMAC_NORM_2, &drift);
    if (drift > most_drift * fmax(1, state->reference / cg->scale)) state->result.reason = SUMAC_OUT_OF_REACH;
    return status;
}

sumac_status cg_run(const krylov_task *task, const sumac_vector *b, sumac_vector *x, progress *state)
{
    const bool is_general = krylov_is_general(task);
    sumac_status status = krylov_reserve(task->system, task->space, 3 + is_general);
    if (status) return status;
    sumac_vector **own = task->space->vectors;
    cg_state cg = {task,   task->preconditioner->diagonal,    x, own[0], own[1],
                   own[2], .ring = task->space->scalars->data};
    if (is_general) cg.z = own[3];
    status = krylov_start(task, b, x, cg.r, &cg.scale, state);
    if (status || state->result.reason) return status;

    /* The first r . r is 1 only up to rounding, and must meet the predicate. */
    cg.limit = fmin(pow(progress_target(state) / cg.scale, 2), 0.99);
    cg.checked = state->result;
    cg.next_drift_check = FIRST_DRIFT_CHECK;
    status = preconditioner_apply(task->preconditioner, cg.r, cg.p);
    if (!status) status = fused_run(FUSED_TWO_DOTS, &(fused_call){{cg.r, cg.r, cg.p}, .sums = &cg.ring->rr});
    for (int k = 0; !status && !state->result.reason; k++) {
        status = advance_residual(&cg, k);
        if (!status && is_time_to_read(&cg, k + 1, state)) status = read_sums(&cg, k + 1, state);
        if (!status) status = state->result.reason ? last_step(&cg, k) : advance_direction(&cg, k);
        if (status || state->result.reason || state->result.iterations <= k) continue;
        status = watch_drift(&cg, b, state);
        if (!status && !state->result.reason) status = watch_rounding(&cg, b, state);
    }
    return status;
}
