#include "kernels/plan.h"

#include <string.h>

#include "core/memory.h"

_Static_assert((int)PLAN_MAX_PARAMETERS == PHYSICS_MAX_PARAMETERS &&
                   (int)PLAN_MAX_OUTPUTS == PHYSICS_MAX_FIELDS &&
                   SOURCE_COUNT == SOURCE_FIELDS + PHYSICS_MAX_FIELDS,
               "a plan has room for all that a physics declares");

/* Folds a matrix whose entry (i, j) is table[i * row_step + j * column_step]; see tensor/even_odd.h. */
static int append_folded(loop_plan *out, const double *table, int rows, int columns, int row_step,
                         int column_step)
{
    const int start = out->n_numbers;
    for (int i = 0; i < (rows + 1) / 2; i++)
        for (int sign = 1; sign >= -1; sign -= 2)
            for (int j = 0; j < (sign > 0 ? columns + 1 : columns) / 2; j++) {
                const double *row = table + i * row_step;
                out->tables[out->n_numbers++] =
                    (row[j * column_step] + sign * row[(columns - 1 - j) * column_step]) / 2;
            }
    return start;
}

static int append(loop_plan *out, const double *numbers, int count)
{
    memcpy(out->tables + out->n_numbers, numbers, (size_t)count * sizeof *numbers);
    out->n_numbers += count;
    return out->n_numbers - count;
}

static void append_rule(const rule *points, loop_plan *out)
{
    const int n = points->n;
    double derivatives[BASIS_MAX * BASIS_MAX];
    basis_tabulate(points, n, points->x, NULL, derivatives);
    append(out, points->x, n);
    out->plan.weights = append(out, points->w, n);
    out->plan.derivative = append_folded(out, derivatives, n, n, n, 1);
    out->plan.derivative_back = append_folded(out, derivatives, n, n, 1, n);
}

/* Overwrites b with a^-1 b. `a` is positive definite, so no rows need be exchanged. */
static void solve_in_place(int n, double *a, double *b)
{
    for (int pivot = 0; pivot < n; pivot++)
        for (int i = 0; i < n; i++) {
            const double factor = i == pivot ? 0 : a[i * n + pivot] / a[pivot * n + pivot];
            for (int j = 0; j < n; j++) {
                a[i * n + j] -= factor * a[pivot * n + j];
                b[i * n + j] -= factor * b[pivot * n + j];
            }
        }
    for (int e = 0; e < n * n; e++) b[e] /= a[e / n * (n + 1)];
}

static void append_integrals(const rule *points, plan_component *basis, loop_plan *out)
{
    const int n = basis->nodes;
    const double *values = out->tables + basis->values, *derivatives = out->tables + basis->derivatives;
    double mass[BASIS_MAX * BASIS_MAX] = {0}, stiffness[BASIS_MAX * BASIS_MAX] = {0};
    for (int q = 0; q < points->n; q++, values += n, derivatives += n)
        for (int e = 0; e < n * n; e++) {
            mass[e] += points->w[q] * values[e / n] * values[e % n];
            stiffness[e] += points->w[q] * derivatives[e / n] * derivatives[e % n];
        }
    basis->mass = append_folded(out, mass, n, n, n, 1);
    solve_in_place(n, mass, stiffness);
    basis->stiffness = append_folded(out, stiffness, n, n, n, 1);

    double to_modes[BASIS_MAX * BASIS_MAX], eigenvalues[BASIS_MAX];
    basis_modes(points, n, out->tables + basis->values, out->tables + basis->derivatives, to_modes,
                eigenvalues);
    basis->to_modes = append(out, to_modes, n * n);
    basis->eigenvalues = append(out, eigenvalues, n);
}

static plan_component append_basis(const plan_request *request, int degree, loop_plan *out)
{
    const int m = request->points.n, n = degree + 1;
    const rule nodes = rule_create(SUMAC_LOBATTO, n);
    double places[BASIS_MAX + 1] = {0}, half[BASIS_MAX * BASIS_MAX];
    double values[(BASIS_MAX + 1) * BASIS_MAX], derivatives[(BASIS_MAX + 1) * BASIS_MAX];
    memcpy(places, request->points.x, (size_t)m * sizeof *places);
    basis_tabulate(&nodes, m + 1, places, values, derivatives);
    basis_half(&nodes, 0, half);

    plan_component basis = {.nodes = n, .size = int_power(n, request->dim)};
    basis.to_points = append_folded(out, values, m, n, n, 1);
    basis.to_nodes = append_folded(out, values, n, m, 1, n);
    basis.half = append(out, half, n * n);
    basis.half_back = out->n_numbers;
    for (int e = 0; e < n * n; e++) append(out, &half[e % n * n + e / n], 1);
    basis.values = append(out, values, (m + 1) * n);
    basis.derivatives = append(out, derivatives, (m + 1) * n);
    if (m >= n) append_integrals(&request->points, &basis, out);
    out->plan.collocated &= n == m;
    if (basis.size > out->plan.largest) out->plan.largest = basis.size;
    return basis;
}

typedef struct {
    const plan_request *request;
    loop_plan *out;
    plan_component bases[SUMAC_MAX_DEGREE + 1]; /* by degree; made on first use */
    bool overflow;
} planner;

/* Appends a channel for each component of the fields of a role, and advances `number` past theirs. */
static void add_channels(planner *work, physics_role role, int source, plan_component *list, int *count,
                         int *number)
{
    const plan_request *request = work->request;
    const plan_field *fields = role == ROLE_TRIAL  ? request->trial
                               : role == ROLE_TEST ? request->test
                                                   : request->read_only;
    for (int f = 0; f < request->declaration->n_items[role]; f++) {
        const physics_item *item = &request->declaration->items[role][f];
        const int components = physics_components(item, request->dim);
        plan_component *basis = &work->bases[fields[f].degree];
        if (!basis->nodes) *basis = append_basis(request, fields[f].degree, work->out);
        for (int c = 0; c < components; c++) {
            work->overflow |= *count == PLAN_MAX_COMPONENTS;
            if (work->overflow) return;
            plan_component *channel = &list[(*count)++];
            *channel = *basis;
            channel->value = item->value;
            channel->gradient = item->gradient;
            channel->number = *number;
            channel->source = role == ROLE_FIELD ? source + f : source;
            channel->map = fields[f].map + c * basis->size;
            channel->map_step = fields[f].components > components ? basis->size : 0;
            *number += item->value + item->gradient * request->dim;
        }
    }
}

static int add_items(const plan_request *request, physics_role role, plan_item *items, int *number)
{
    for (int i = 0; i < request->declaration->n_items[role]; i++) {
        items[i] =
            (plan_item){*number, physics_components(&request->declaration->items[role][i], request->dim)};
        *number += items[i].size;
    }
    return request->declaration->n_items[role];
}

/* `start` is the first number of the state in a point's row. */
static void mark_gradients(cell_plan *plan, int start)
{
    for (const plan_component *channel = plan->in; channel < plan->in + plan->n_in; channel++)
        for (int i = 0; i < plan->dim && channel->gradient && channel->source == SOURCE_STATE; i++) {
            const int k = channel->number - start + channel->value + i;
            plan->rows.gradients[k / 32] |= (int)(1U << k % 32);
        }
}

static void plan_inputs(planner *work, cell_plan *plan)
{
    const plan_request *request = work->request;
    const physics_declaration *declaration = request->declaration;
    int number = 0;
    add_channels(work, request->transposed ? ROLE_TEST : ROLE_TRIAL, SOURCE_X, plan->in, &plan->n_in,
                 &number);
    plan->n_active = plan->n_in;
    if (request->transposed) number += plan->rows.trial;
    const int start = request->difference ? number : number - plan->rows.trial;
    if (request->difference) add_channels(work, ROLE_TRIAL, SOURCE_STATE, plan->in, &plan->n_in, &number);
    mark_gradients(plan, start);
    add_channels(work, ROLE_FIELD, SOURCE_FIELDS, plan->in, &plan->n_in, &number);
    plan->position = declaration->position ? number : -1;
    number += declaration->position * request->dim;
    plan->normal = declaration->normal ? number : -1;
    number += declaration->normal * request->dim;
    plan->n_parameters = add_items(request, ROLE_PARAMETER, plan->parameters, &number);
    plan->in_size = number;
    plan->rows.input = number - start;
}

static void plan_outputs(planner *work, cell_plan *plan)
{
    const plan_request *request = work->request;
    const row_plan *rows = &plan->rows;
    int number = 0;
    add_channels(work, request->transposed ? ROLE_TRIAL : ROLE_TEST, SOURCE_X, plan->out, &plan->n_out,
                 &number);
    if (!request->transposed && !request->difference) {
        plan->n_outputs = add_items(request, ROLE_OUTPUT, plan->outputs, &number);
        plan->integrals = (plan_item){number, rows->output - number};
        number = rows->output;
    }
    plan->out_size = number;
    plan->work_size =
        request->transposed * rows->output + request->difference * (rows->input + 2 * rows->output + 1);
}

static void plan_sizes(const plan_request *request, cell_plan *plan)
{
    bool gradients = false;
    for (int c = 0; c < plan->n_in; c++) gradients |= plan->in[c].gradient;
    for (int c = 0; c < plan->n_out; c++) gradients |= plan->out[c].gradient;
    for (int c = 0; c < plan->n_active; c++) plan->n_columns += plan->in[c].size;
    for (int c = 0; c < plan->n_out; c++) plan->n_rows += plan->out[c].size;
    const plan_component *in = plan->in, *out = plan->out;
    plan->one_component = plan->n_in == 1 && plan->n_active == 1 && plan->n_out == 1 && !plan->n_outputs &&
                          plan->position < 0 && !plan->rows.difference && in->nodes == out->nodes &&
                          in->value == out->value && in->gradient == out->gradient;
    plan->inverse_kind = !gradients                                          ? INVERSE_NONE
                         : request->declaration->isotropic && !request->face ? INVERSE_TRIANGULAR
                                                                             : INVERSE_FULL;
    plan->stored_size = STORED_POSITION(plan->inverse_kind, plan->dim) +
                        plan->dim * ((plan->position >= 0) + (plan->normal >= 0));
}

sumac_status plan_create(const plan_request *request, loop_plan *out)
{
    const physics_declaration *declaration = request->declaration;
    const int dim = request->dim, n = request->points.n, test = physics_numbers(declaration, ROLE_TEST, dim);
    *out = (loop_plan){.plan = {.dim = dim,
                                .points = n,
                                .n_points = int_power(n, dim - request->face),
                                .face = request->face,
                                .collocated = request->lobatto,
                                .instances = request->instances,
                                .map_size = request->map_size,
                                .tag = declaration->tag,
                                .largest = int_power(n, dim),
                                .rows = {.transposed = request->transposed,
                                         .difference = request->difference,
                                         .trial = physics_numbers(declaration, ROLE_TRIAL, dim),
                                         .test = test,
                                         .output = test + physics_numbers(declaration, ROLE_OUTPUT, dim) +
                                                   physics_numbers(declaration, ROLE_INTEGRAL, dim)}}};
    /* The rule and each degree take fewer than seven full tables. */
    const sumac_status status = ALLOCATE(out->tables, (SUMAC_MAX_DEGREE + 1) * 7 * BASIS_MAX * BASIS_MAX);
    if (status) return status;
    planner work = {request, out, {{0}}, false};
    append_rule(&request->points, out);
    plan_inputs(&work, &out->plan);
    plan_outputs(&work, &out->plan);
    plan_sizes(request, &out->plan);
    if (!work.overflow) return SUMAC_OK;
    plan_free(out);
    return FAIL(SUMAC_ERROR_LIMIT,
                "an operator reads, and writes, at most %d components of fields at a point",
                PLAN_MAX_COMPONENTS);
}

void plan_free(loop_plan *plan)
{
    free(plan->tables);
    plan->tables = NULL;
}

bool plan_has_enough_points(const cell_plan *plan)
{
    return !plan->face && plan->points > 1 && plan->largest == plan->n_points;
}
