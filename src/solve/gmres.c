/* Restarted flexible GMRES, preconditioned from the right. Modified Gram-Schmidt runs on the device without a
 * wait, and the host takes one column of the Hessenberg matrix in each iteration. */
#include <math.h>

#include "solve/krylov.h"

/* Stagnation is judged over at least so many cycles and iterations, which then leave more than this share. */
enum {
    WINDOW_CYCLES = 5,
    WINDOW_ITERATIONS = 150
};
static const double stagnant_above = 0.99;

typedef struct {
    double cosine, sine;
} rotation;

/* In host memory. It owns the columns. */
typedef struct {
    const krylov_task *task;
    int stride;                          /* 2 if each basis vector has its preconditioned one beside it */
    double *columns;                     /* [restart][restart + 1]: those of the Hessenberg matrix, rotated */
    double rhs[KRYLOV_MOST_RESTART + 1]; /* rotated too */
    rotation rotations[KRYLOV_MOST_RESTART];
} gmres_state;

static sumac_vector *basis(const gmres_state *gmres, int j)
{
    return gmres->task->space->vectors[j * gmres->stride];
}

static sumac_vector *direction(const gmres_state *gmres, int j)
{
    return gmres->task->space->vectors[(j + 1) * gmres->stride - 1];
}

static double *column_of(const gmres_state *gmres, int j)
{
    return gmres->columns + j * (gmres->task->restart + 1);
}

/* Each kernel takes out one basis vector, and forms the product with the next. */
static sumac_status orthogonalize(const gmres_state *gmres, int j)
{
    double *h = gmres->task->space->scalars->data, *column = column_of(gmres, j);
    sumac_vector *w = basis(gmres, j + 1);
    sumac_status status = fused_run(FUSED_DOT, &(fused_call){.vectors = {w, basis(gmres, 0)}, .sums = h});
    for (int i = 0; i <= j && !status; i++)
        status = fused_run(i < j ? FUSED_ADD_DOT : FUSED_ADD_SQUARE,
                           &(fused_call){.vectors = {w, basis(gmres, i), basis(gmres, i + 1)},
                                         .coefficients = {{-1, h + i, NULL}},
                                         .sums = h + i + 1});
    if (!status) status = device_download(w->device, column, h, (j + 2) * (int64_t)sizeof *h);
    double *norm = &column[j + 1];
    *norm = sqrt(*norm);
    /* The plain sum of squares leaves the range for an operator that is very large or very small. */
    if (!status && !(*norm > 1 / FUSED_LARGE && *norm < FUSED_LARGE))
        status = sumac_vector_norm(w, SUMAC_NORM_2, norm);
    return status ? status : krylov_normalize(w, *norm);
}

static sumac_status extend_basis(const gmres_state *gmres, int j)
{
    const krylov_task *task = gmres->task;
    sumac_status status = krylov_reserve(task->system, task->space, (j + 1) * gmres->stride + 1);
    if (!status && gmres->stride == 2)
        status = preconditioner_apply(task->preconditioner, basis(gmres, j), direction(gmres, j));
    if (!status) status = system_apply(task->system, direction(gmres, j), basis(gmres, j + 1));
    return status ? status : orthogonalize(gmres, j);
}

static void rotate(rotation by, double *pair)
{
    const double first = by.cosine * pair[0] + by.sine * pair[1];
    pair[1] = by.cosine * pair[1] - by.sine * pair[0];
    pair[0] = first;
}

/* Makes column j triangular, or says why it is of no use. */
static sumac_stop_reason take_column(gmres_state *gmres, int j)
{
    double *column = column_of(gmres, j), size = 0;
    for (int i = 0; i <= j + 1; i++) size = hypot(size, column[i]);
    for (int i = 0; i < j; i++) rotate(gmres->rotations[i], column + i);
    const double pivot = hypot(column[j], column[j + 1]);
    if (!isfinite(size)) return SUMAC_NOT_FINITE;
    if (pivot <= 4 * precision_epsilon(gmres->task->system->precision) * size) return SUMAC_BREAKDOWN;
    gmres->rotations[j] = (rotation){column[j] / pivot, column[j + 1] / pivot};
    column[j] = pivot;
    gmres->rhs[j + 1] = 0;
    rotate(gmres->rotations[j], gmres->rhs + j);
    return SUMAC_NOT_RUN;
}

static sumac_status add_directions(gmres_state *gmres, int count, sumac_vector *x)
{
    sumac_status status = SUMAC_OK;
    for (int j = count - 1; j >= 0 && !status; j--) {
        const double *column = column_of(gmres, j), y = gmres->rhs[j] / column[j];
        for (int i = 0; i < j; i++) gmres->rhs[i] -= y * column[i];
        status = fused_run(FUSED_COMBINE, &(fused_call){.vectors = {x, direction(gmres, j), x},
                                                        .coefficients = {{.factor = y}, {.factor = 1}}});
    }
    return status;
}

/* The first basis vector holds the residual over its norm. */
static sumac_status run_cycle(gmres_state *gmres, double norm, sumac_vector *x, progress *state)
{
    sumac_solve_result *result = &state->result;
    sumac_status status = SUMAC_OK;
    int count = 0;
    gmres->rhs[0] = norm;
    while (count < gmres->task->restart && !status && !result->reason) {
        status = extend_basis(gmres, count);
        if (!status) result->reason = take_column(gmres, count);
        if (!status && !result->reason)
            progress_record(state, result->iterations + 1, fabs(gmres->rhs[++count]));
    }
    return status ? status : add_directions(gmres, count, x);
}

/* Takes the true residuals on both sides of a cycle. Without rounding the second is GMRES's estimate. */
static void judge_cycle(const krylov_task *task, double before, double after, progress *state)
{
    const double estimate = state->result.residual * state->reference;
    if (after <= progress_target(state)) {
        state->result.reason = SUMAC_CONVERGED;
        state->result.residual = after / state->reference;
    } else if (task->watches_rounding && after > sqrt(before) * sqrt(estimate)) {
        state->result.reason = SUMAC_ROUNDING_LIMIT;
    }
}

/* Gives up only if ten times the iterations that are left would not do at the rate since `start`. */
static void watch_stagnation(const krylov_task *task, sumac_solve_result *start, progress *state)
{
    sumac_solve_result *now = &state->result;
    const int span = now->iterations - start->iterations, left = state->rule.max_iterations - now->iterations;
    if (span < WINDOW_ITERATIONS || span < WINDOW_CYCLES * task->restart) return;
    const double share = now->residual / start->residual;
    const double hoped = now->residual * pow(share, 10.0 * left / span);
    *start = *now;
    if (share > stagnant_above && hoped > progress_target(state) / state->reference)
        now->reason = SUMAC_STAGNATION;
}

sumac_status gmres_run(const krylov_task *task, const sumac_vector *b, sumac_vector *x, progress *state)
{
    gmres_state gmres = {.task = task, .stride = task->preconditioner->ops == &identity_ops ? 1 : 2};
    double norm = 0;
    sumac_status status = ALLOCATE(gmres.columns, task->restart * (task->restart + 1));
    if (!status) status = krylov_reserve(task->system, task->space, 1);
    if (!status) status = krylov_start(task, b, x, basis(&gmres, 0), &norm, state);
    sumac_solve_result window_start = state->result;
    while (!status && !state->result.reason) {
        status = run_cycle(&gmres, norm, x, state);
        if (status || state->result.reason) break;
        const double before = norm;
        status = krylov_measure(task->system, b, x, basis(&gmres, 0), &norm);
        if (!status) status = krylov_normalize(basis(&gmres, 0), norm);
        if (!status) judge_cycle(task, before, norm, state);
        if (!status && !state->result.reason) watch_stagnation(task, &window_start, state);
    }
    free(gmres.columns);
    return status;
}
