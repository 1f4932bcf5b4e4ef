/* The modes of a dense plan: a few "points" of weight 1 that replace the rule on affine cells.
 *
 * If the physics is one matrix M throughout a cell, the cell's matrix is the sum of M_ab T_a^T W T_b, where
 * W has the weights and T_a is the table of the values or of one derivative. With the factorization
 * sqrt(W) [T_0 T_1 ...] = Q [R_0 R_1 ...] that is the sum of M_ab R_a^T R_b, so the R_a can serve as tables.
 * They have a row for each column of Q. For gradients of degree p on a simplex, Q is an orthonormal basis of
 * the polynomials of degree p - 1. Nothing here knows the shape, and the rule need not be exact.
 *
 * Q needs to span only the tables of the input, or only those of the output. It is found by modified
 * Gram-Schmidt with pivoting, whose R is as accurate as Householder's even if Q loses orthogonality. The
 * first modes span the derivatives, whose later rows are thus only rounding, which a kernel may skip. */
#include <math.h>

#include "core/threads.h"
#include "kernels/tables.h"

/* What is left of a column is rounding if it is this much shorter than the longest column. */
#define NEGLIGIBLE 1e-12

enum {
    PARALLEL_NUMBERS = 1 << 16 /* fewer are left to one thread */
};

/* The first `n_spanning` columns are those that Q must span. The arrays are owned. */
typedef struct {
    int64_t n_points, n_columns, n_spanning;
    double *columns;  /* [column][point]: what the modes so far leave of sqrt(W) T */
    double *squares;  /* [column]: of their lengths */
    bool *derivative; /* [column]: whether it is one of a derivative */
    double *mode;     /* [point]: the latest column of Q */
    double *factor;   /* [mode][column]: R */
} factorization;

/* Components that use the same parts of the same table share their modal one. */
typedef struct {
    int count, n_spanning;
    plan_component *list[2 * PLAN_MAX_COMPONENTS];
} distinct_components;

static void add_distinct(plan_component *components, int count, distinct_components *distinct)
{
    for (int c = 0; c < count; c++) {
        int k = 0;
        while (k < distinct->count && !components_share_tables(distinct->list[k], &components[c])) k++;
        if (k == distinct->count) distinct->list[distinct->count++] = &components[c];
    }
}

static int highest_degree(const plan_component *components, int count)
{
    int degree = 0;
    for (const plan_component *c = components; c < components + count; c++)
        if (c->degree - !c->value > degree) degree = c->degree - !c->value;
    return degree;
}

/* The side of the lower degree comes first, since it has fewer modes. */
static distinct_components list_distinct(cell_plan *plan)
{
    const bool in_first = highest_degree(plan->in, plan->n_in) <= highest_degree(plan->out, plan->n_out);
    distinct_components distinct = {0};
    add_distinct(in_first ? plan->in : plan->out, in_first ? plan->n_in : plan->n_out, &distinct);
    distinct.n_spanning = distinct.count;
    add_distinct(in_first ? plan->out : plan->in, in_first ? plan->n_out : plan->n_in, &distinct);
    return distinct;
}

static int count_columns(const plan_component *component, int dim)
{
    return (component->value + component->gradient * dim) * component->n_dofs;
}

static double dot(int64_t n, const double *a, const double *b)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int64_t q = 0; q < n; q++) sum += a[q] * b[q];
    return sum;
}

static sumac_status load_columns(const cell_plan *plan, const distinct_components *distinct,
                                 const double *tables, factorization *work)
{
    const int64_t n = work->n_points = plan->n_points;
    for (int k = 0; k < distinct->count; k++) {
        work->n_columns += count_columns(distinct->list[k], plan->dim);
        if (k < distinct->n_spanning) work->n_spanning = work->n_columns;
    }
    sumac_status status = ALLOCATE(work->columns, work->n_columns * n);
    if (!status) status = ALLOCATE(work->squares, work->n_columns);
    if (!status) status = ALLOCATE(work->derivative, work->n_columns);
    if (!status) status = ALLOCATE(work->mode, n);
    if (!status) status = ALLOCATE(work->factor, n * work->n_columns);
    for (int64_t k = 0, j = 0; k < distinct->count && !status; k++) {
        const plan_component *component = distinct->list[k];
        const int64_t n_dofs = component->n_dofs;
        for (int e = 0; e < count_columns(component, plan->dim); e++, j++) {
            const double *from = tables + component->dense + (!component->value + e / n_dofs) * n * n_dofs;
            double *column = work->columns + j * n;
            for (int64_t q = 0; q < n; q++) column[q] = sqrt(tables[q]) * from[q * n_dofs + e % n_dofs];
            work->squares[j] = dot(n, column, column);
            work->derivative[j] = e >= component->value * n_dofs;
        }
    }
    return status;
}

/* Of the spanning columns whose squares exceed `least`, or only of their derivatives. -1 if there is none. */
static int64_t longest_column(const factorization *work, double least, bool derivatives)
{
    int64_t longest = -1;
    for (int64_t j = 0; j < work->n_spanning; j++)
        if (work->squares[j] > least && (work->derivative[j] || !derivatives)) {
            least = work->squares[j];
            longest = j;
        }
    return longest;
}

/* Makes a column the next mode, takes that out of all columns, and sets its row of R. */
static void take_mode(const factorization *work, int64_t pivot, double *row)
{
    const int64_t n = work->n_points;
    for (int64_t q = 0; q < n; q++) work->mode[q] = work->columns[pivot * n + q] / sqrt(work->squares[pivot]);
#pragma omp parallel for num_threads(threads_if(n * work->n_columns > PARALLEL_NUMBERS))
    for (int64_t j = 0; j < work->n_columns; j++) {
        double *column = work->columns + j * n;
        const double share = row[j] = dot(n, work->mode, column);
        for (int64_t q = 0; q < n; q++) column[q] -= share * work->mode[q];
        work->squares[j] = dot(n, column, column);
    }
}

/* Returns the number of modes, or 0 if they would be as many as the points. */
static int factorize(const factorization *work)
{
    const double least = NEGLIGIBLE * NEGLIGIBLE * work->squares[longest_column(work, -1, false)];
    for (int n_modes = 0; n_modes < work->n_points; n_modes++) {
        int64_t pivot = longest_column(work, least, true);
        if (pivot < 0) pivot = longest_column(work, least, false);
        if (pivot < 0) return n_modes;
        take_mode(work, pivot, work->factor + n_modes * work->n_columns);
    }
    return 0;
}

/* Appends the table of the component whose columns start at `first`, and returns its offset. */
static int append_table(const cell_plan *plan, const plan_component *component, const factorization *work,
                        int64_t first, plan_tables *tables)
{
    const double zeros[ELEMENT_MAX_DOFS] = {0};
    const int offset = (int)tables->count, n_dofs = component->n_dofs;
    for (int k = 0; k <= plan->dim; k++) {
        const bool used = k ? component->gradient : component->value;
        for (int m = 0; m < plan->n_modes; m++)
            tables_append(tables, used ? work->factor + m * work->n_columns + first : zeros, n_dofs);
        first += used ? n_dofs : 0;
    }
    return offset;
}

void dense_plan_modes(cell_plan *plan, plan_tables *tables)
{
    const distinct_components distinct = list_distinct(plan);
    factorization work = {0};
    tables->status = load_columns(plan, &distinct, tables->numbers, &work);
    if (!tables->status) plan->n_modes = factorize(&work);
    plan->mode_weights = (int)tables->count;
    for (int m = 0; m < plan->n_modes; m++) tables_append(tables, &(double){1}, 1);
    for (int k = 0, first = 0; k < distinct.count && plan->n_modes; k++) {
        const int offset = append_table(plan, distinct.list[k], &work, first, tables);
        first += count_columns(distinct.list[k], plan->dim);
        for (int c = 0; c < plan->n_in + plan->n_out; c++) {
            plan_component *component = c < plan->n_in ? &plan->in[c] : &plan->out[c - plan->n_in];
            if (components_share_tables(component, distinct.list[k])) component->modal = offset;
        }
    }
    free(work.columns);
    free(work.squares);
    free(work.derivative);
    free(work.mode);
    free(work.factor);
}
