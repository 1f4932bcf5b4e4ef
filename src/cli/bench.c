/* sumac bench: the rate of an operator's apply, on a result that is checked. */
#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "cg_rate.h"
#include "command.h"
#include "progress.h"
#include "ranks.h"
#include "tag_options.h"
#include "timing.h"
#include "vectors.h"

typedef struct {
    mesh_settings mesh;
    operator_settings op;
    int problem_number; /* 1 to 6, or 0 for the operator's own options */
    double seconds;
} bench_settings;

static const option_group bench_options = {
    "Benchmark",
    (const option_row[]){
        {"problem", OPTION_CHOICE, offsetof(bench_settings, problem_number), "bp1|bp2|bp3|bp4|bp5|bp6",
         "a CEED benchmark problem: sets the operator, components, rule and fixed unknowns", .least = 1,
         .excludes =
             "operator|physics|coefficient|lambda|mu|parameter|space|components|quadrature|points|fix"},
        {"space", OPTION_LIST, offsetof(bench_settings, op.spaces), "NAME=DEGREE",
         .help = "put a field of the physics on a space of its own"},
        {"seconds", OPTION_REAL, offsetof(bench_settings, seconds), "S", "how long to measure", "0.4", 0.001,
         .most = 3600},
        {0}}};

/* BP1 is mass and BP3 Laplace, with p + 2 Gauss points; BP5 is Laplace with p + 1 Lobatto points. Each even
 * problem is the one before it with three components. Laplace has its boundary fixed. */
static operator_settings with_ceed_problem(operator_settings op, int number)
{
    if (number == 0) return op;
    op.kind = number <= 2 ? OPERATOR_MASS : OPERATOR_LAPLACE;
    op.components = number % 2 == 0 ? 3 : 1;
    op.quadrature = number <= 4 ? SUMAC_GAUSS : SUMAC_LOBATTO;
    op.points = op.degree + (number <= 4 ? 2 : 1);
    if (number > 2) op.fix = (text_list){1, {WHOLE_BOUNDARY}};
    return op;
}

typedef struct {
    sumac_operator *op;
    vector_pair *work;
} product;

static sumac_status multiply(void *context)
{
    const product *timed = context;
    return sumac_operator_apply(timed->op, timed->work->x, timed->work->y);
}

/* Numbers of 24 bits, so that both precisions hold them exactly. */
static sumac_status fill_random(const problem *task, uint64_t state, double *host, sumac_vector *vector)
{
    /* A residual may be defined only near zero, for example if it takes log det(I + grad u). */
    const double size = task->op_info.linear ? 1 : 0x1p-20;
    state += (uint64_t)ranks_own() << 32;
    for (int64_t i = 0; i < task->unknowns; i++) {
        state = state * 6364136223846793005ULL + 1442695040888963407ULL;
        host[i] = size * ((double)(state >> 40) * 0x1p-23 - 1);
    }
    return sumac_vector_set_values(vector, host, task->unknowns);
}

/* z . A x = x . A^T z for a second random z, so a wrong entry of A x shows. Rounding errors add up like a
 * random walk, to a few epsilon times the norms of the results. The built-in operators are symmetric. */
static outcome check_against_transpose(const problem *task, vector_pair *work)
{
    sumac_operator *transpose = NULL;
    sumac_vector *z = NULL;
    double dots[2] = {0}, norms[2] = {0};
    sumac_status status = sumac_vector_create(task->device, work->length, task->op_info.precision, &z);
    if (!status) status = fill_random(task, 2, work->host, z);
    if (!status) status = sumac_vector_dot(z, work->y, &dots[0]);
    if (!status) status = sumac_vector_norm(work->y, SUMAC_NORM_2, &norms[0]);
    if (!status && task->physics_from_file) status = sumac_operator_create_transpose(task->op, &transpose);
    if (!status) status = sumac_operator_apply(transpose ? transpose : task->op, z, work->y);
    if (!status) status = sumac_vector_dot(work->x, work->y, &dots[1]);
    if (!status) status = sumac_vector_norm(work->y, SUMAC_NORM_2, &norms[1]);

    const double epsilon = task->op_info.precision == SUMAC_FLOAT32 ? FLT_EPSILON : DBL_EPSILON;
    const double allowed = 200 * epsilon * (norms[0] + norms[1]);
    outcome result = check_about(task->mesh_name, status);
    if (!result && !(fabs(dots[0] - dots[1]) <= allowed && isfinite(allowed)))
        result =
            REFUSE("%s: the timed result is wrong, or %s is not linear: z.Ax is %.17g, but x.A'z is %.17g",
                   task->mesh_name, problem_physics_name(task), dots[0], dots[1]);
    sumac_vector_destroy(z);
    sumac_operator_destroy(transpose);
    return result;
}

static outcome check_and_report_result(const problem *task, vector_pair *work, uint64_t first_checksum,
                                       report *out)
{
    progress_stage("checking the result");
    double energy = 0;
    uint64_t checksum = 0;
    if (check(sumac_vector_dot(work->x, work->y, &energy)) || hash_result(work, &checksum))
        return OUTCOME_FAILED;

    const bool is_positive =
        !task->physics_from_file && task->parameters.count == 0 && task->op_info.columns > 0;
    if (!isfinite(energy)) return REFUSE("%s: the timed result is not finite", task->mesh_name);
    if (is_positive && energy <= 0)
        return REFUSE("%s: the timed result is wrong: x.Ax is %g, not positive", task->mesh_name, energy);
    if (checksum != first_checksum)
        return REFUSE("%s: the last timed apply gave other bits than the first", task->mesh_name);
    report_real(out, "energy", NULL, energy);
    report_checksum(out, checksum);
    return task->op_info.linear ? check_against_transpose(task, work) : OUTCOME_OK;
}

static void report_rates(const problem *task, const timing *time, report *out)
{
    const double unknowns = (double)task->op_info.columns;
    const double billions = 1e-9 * unknowns;
    const double entry_bytes = task->op_info.precision == SUMAC_FLOAT32 ? sizeof(float) : sizeof(double);
    /* The setup's arrays, and one read and one write of a vector. */
    const double bytes = (double)task->op_info.setup_bytes + 2 * entry_bytes * unknowns;
    const double bytes_per_unknown = unknowns > 0 ? bytes / unknowns : 0;
    const double cell_rate = (double)task->mesh_info.global_cells / time->median;

    report_real(out, "gdofs", NULL, billions / time->median);
    report_real(out, "gdofs_min", NULL, billions / time->slowest);
    report_real(out, "gdofs_max", NULL, billions / time->fastest);
    report_real(out, "apply_seconds", NULL, time->median);
    report_integer(out, "applies", NULL, time->calls);
    report_real(out, "cells_per_second", NULL, cell_rate);
    report_real(out, "bytes_per_dof", NULL, bytes_per_unknown);
    report_line(out, "rate", "%.4g GDoF/s (%.4g to %.4g), %.4g million cells/s", billions / time->median,
                billions / time->slowest, billions / time->fastest, 1e-6 * cell_rate);
    report_line(out, "one apply", "%.4g ms, over %" PRId64 " applies", 1e3 * time->median, time->calls);
    report_line(out, "memory traffic", "%.1f bytes an unknown, %.4g GB/s", bytes_per_unknown,
                1e-9 * bytes / time->median);
}

static outcome measure(const problem *task, double seconds, report *out)
{
    vector_pair work;
    timing time = {0};
    uint64_t first_checksum = 0;
    problem_report(task, out);
    progress_stage("timing the apply");
    outcome result = vector_pair_create(task, &work);
    if (!result) result = check(fill_random(task, 1, work.host, work.x));
    if (!result) result = apply_and_hash(task->op, &work, &first_checksum);
    if (!result) result = check(sumac_vector_fill(work.y, NAN));
    if (!result)
        result = time_work(task->device, ranks_comm(), multiply, &(product){task->op, &work}, seconds, &time);
    if (!result) report_rates(task, &time, out);
    if (!result) result = check_and_report_result(task, &work, first_checksum, out);
    if (!result && task->op_info.linear && !task->settings.spaces.count)
        result = report_cg_rate(task, &work, time.median, seconds, out);
    vector_pair_destroy(&work);
    return result;
}

static outcome run_bench(const void *given, report *out)
{
    const bench_settings *settings = given;
    const operator_settings op = with_ceed_problem(settings->op, settings->problem_number);
    problem task;
    outcome result = problem_open(&settings->mesh, &op, &task);
    if (!result) result = problem_set_up(&task);
    if (!result) result = measure(&task, settings->seconds, out);
    problem_close(&task);
    return result;
}

const command bench_command = {"bench",
                               "Time an operator's apply",
                               (const placed_group[]){{&mesh_options, offsetof(bench_settings, mesh)},
                                                      {&operator_options, offsetof(bench_settings, op)},
                                                      {&bench_options, 0},
                                                      {0}},
                               sizeof(bench_settings),
                               run_bench,
                               true};
