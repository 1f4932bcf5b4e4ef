/* sumac bench: the rate of an operator's apply, on a result that is checked. */
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <omp.h>

#include "command.h"
#include "progress.h"
#include "ranks.h"
#include "tag_options.h"
#include "timing.h"

static struct {
    int problem_number; /* 1 to 6, or 0 for the operator's own options */
    double seconds;
} given;

static const option_row bench_options[] = {
    {"Benchmark", .kind = OPTION_HEADING},
    {"problem", OPTION_CHOICE, &given.problem_number, "bp1|bp2|bp3|bp4|bp5|bp6",
     "a CEED benchmark problem: sets the operator, components, rule and fixed unknowns", .least = 1,
     .excludes = "operator|physics|coefficient|lambda|mu|parameter|space|components|quadrature|points|fix"},
    {"space", OPTION_LIST, &operator_given.spaces, "NAME=DEGREE",
     .help = "put a field of the physics on a space of its own"},
    {"seconds", OPTION_REAL, &given.seconds, "S", "how long to measure", "0.4", 0.001, .most = 3600},
    {0}};

/* BP1 is mass and BP3 Laplace, with p + 2 Gauss points; BP5 is Laplace with p + 1 Lobatto points. Each even
 * problem is the one before it with three components. Laplace has its boundary fixed. */
static void choose_ceed_problem(int number, operator_settings *op)
{
    op->kind = number <= 2 ? OPERATOR_MASS : OPERATOR_LAPLACE;
    op->components = number % 2 == 0 ? 3 : 1;
    op->quadrature = number <= 4 ? SUMAC_GAUSS : SUMAC_LOBATTO;
    op->points = op->degree + (number <= 4 ? 2 : 1);
    if (number > 2) op->fix = (text_list){1, {WHOLE_BOUNDARY}};
}

/* Only tensor cells have Lobatto rules. On other shapes BP5 and BP6 keep their p + 1 points, as Gauss's. */
static outcome fit_rule_to_shapes(problem *task)
{
    outcome result = OUTCOME_OK;
    for (int position = 0; position < task->mesh_info.blocks && !result; position++) {
        sumac_block_info block = {.size = sizeof block};
        result = check(sumac_mesh_get_block(task->mesh, position, &block));
        if (block.cell_type != SUMAC_QUADRILATERAL && block.cell_type != SUMAC_HEXAHEDRON)
            task->settings.quadrature = SUMAC_GAUSS;
    }
    return result;
}

static sumac_status multiply(void *context)
{
    const problem *task = context;
    return sumac_operator_apply(task->op, task->x, task->y);
}

/* The state of a linear congruential generator after some steps, by repeated squaring of its map. */
static uint64_t advance(uint64_t state, int64_t steps)
{
    uint64_t factor = 6364136223846793005ULL, term = 1442695040888963407ULL;
    for (; steps > 0; steps /= 2) {
        if (steps % 2) state = state * factor + term;
        term *= factor + 1;
        factor *= factor;
    }
    return state;
}

/* Numbers of 24 bits, so that both precisions hold them exactly. */
static sumac_status fill_random(const problem *task, uint64_t seed, sumac_vector *vector)
{
    /* A residual may be defined only near zero, for example if it takes log det(I + grad u). */
    const double size = task->op_info.linear ? 1 : 0x1p-20;
    const int64_t n = task->unknowns, run = 1 << 16;
    seed += (uint64_t)ranks_own() << 32;
#pragma omp parallel for num_threads(n > run ? omp_get_max_threads() : 1)
    for (int64_t first = 0; first < n; first += run) {
        uint64_t state = advance(seed, first);
        for (int64_t i = first; i < first + run && i < n; i++) {
            state = advance(state, 1);
            task->host[i] = size * ((double)(state >> 40) * 0x1p-23 - 1);
        }
    }
    return sumac_vector_set_values(vector, task->host, n);
}

/* z . A x = x . A^T z for a second random z, so a wrong entry of A x shows. Rounding errors add up like a
 * random walk, to a few epsilon times the norms of the results. The built-in operators are symmetric. */
static outcome check_against_transpose(const problem *task)
{
    sumac_operator *transpose = NULL;
    sumac_vector *z = NULL;
    double dots[2] = {0}, norms[2] = {0};
    sumac_status status = sumac_vector_create(task->device, task->unknowns, task->op_info.precision, &z);
    if (!status) status = fill_random(task, 2, z);
    if (!status) status = sumac_vector_dot(z, task->y, &dots[0]);
    if (!status) status = sumac_vector_norm(task->y, SUMAC_NORM_2, &norms[0]);
    if (!status && task->physics_from_file) status = sumac_operator_create_transpose(task->op, &transpose);
    if (!status) status = sumac_operator_apply(transpose ? transpose : task->op, z, task->y);
    if (!status) status = sumac_vector_dot(task->x, task->y, &dots[1]);
    if (!status) status = sumac_vector_norm(task->y, SUMAC_NORM_2, &norms[1]);

    const double epsilon = task->op_info.precision == SUMAC_FLOAT32 ? FLT_EPSILON : DBL_EPSILON;
    const double allowed = 200 * epsilon * (norms[0] + norms[1]);
    outcome result = check_about(mesh_name, status);
    if (!result && !(fabs(dots[0] - dots[1]) <= allowed && isfinite(allowed)))
        result =
            REFUSE("%s: the timed result is wrong, or %s is not linear: z.Ax is %.17g, but x.A'z is %.17g",
                   mesh_name, problem_physics_name(task), dots[0], dots[1]);
    sumac_vector_destroy(z);
    sumac_operator_destroy(transpose);
    return result;
}

static outcome check_and_report_result(const problem *task, uint64_t first_checksum, report *out)
{
    progress_stage("checking the result");
    double energy = 0;
    uint64_t checksum = 0;
    if (check(sumac_vector_dot(task->x, task->y, &energy)) || problem_hash_result(task, &checksum))
        return OUTCOME_FAILED;

    const bool is_positive =
        !task->physics_from_file && task->parameters.count == 0 && task->op_info.columns > 0;
    if (!isfinite(energy)) return REFUSE("%s: the timed result is not finite", mesh_name);
    if (is_positive && energy <= 0)
        return REFUSE("%s: the timed result is wrong: x.Ax is %g, not positive", mesh_name, energy);
    if (checksum != first_checksum)
        return REFUSE("%s: the last timed apply gave other bits than the first", mesh_name);
    report_real(out, "energy", NULL, energy);
    report_checksum(out, checksum);
    return task->op_info.linear ? check_against_transpose(task) : OUTCOME_OK;
}

static void report_rates(const problem *task, const timing *time, report *out)
{
    const double unknowns = (double)task->op_info.columns;
    const double billions = 1e-9 * unknowns;
    const double bytes = (double)task->op_info.apply_bytes;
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

static outcome measure(problem *task, report *out)
{
    timing time = {0};
    uint64_t first_checksum = 0;
    problem_report(task, out);
    progress_stage("timing the apply");
    outcome result = check(fill_random(task, 1, task->x));
    problem_end_step(task, STEP_INPUT);
    if (!result) result = problem_apply_and_hash(task, &first_checksum);
    if (!result) result = problem_report_steps(task, STEP_COUNT, out);
    if (!result) result = check(sumac_vector_fill(task->y, NAN));
    if (!result) result = time_work(task->device, ranks_comm(), multiply, task, given.seconds, &time);
    if (!result) report_rates(task, &time, out);
    if (!result) result = check_and_report_result(task, first_checksum, out);
    if (!result && task->op_info.linear && !task->settings.spaces.count)
        result = report_cg_rate(task, time.median, given.seconds, out);
    return result;
}

static outcome run_bench(report *out)
{
    if (given.problem_number) choose_ceed_problem(given.problem_number, &operator_given);
    problem task;
    outcome result = problem_open(MESH_IN_PARTS, &task);
    if (!result && given.problem_number) result = fit_rule_to_shapes(&task);
    if (!result) result = problem_set_up(&task);
    if (!result) result = measure(&task, out);
    problem_close(&task);
    return result;
}

const command bench_command = {
    "bench", "Time an operator's apply", {mesh_options, operator_options, bench_options}, run_bench, true};
