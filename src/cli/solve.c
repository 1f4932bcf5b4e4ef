/* sumac solve: a boundary-value problem, by a Krylov method or, for a physics that is not linear, by
 * Newton's. */
#include <inttypes.h>

#include "command.h"
#include "progress.h"
#include "ranks.h"
#include "solve.h"
#include "underflow.h"

static struct {
    const char *exact, *output;
    int monitor;
    sumac_solver_options solver;
} given = {.solver = {.size = sizeof given.solver, .accept_rounding = true}};

static const option_row solve_options[] = {
    {"Solver", .kind = OPTION_HEADING},
    {"method", OPTION_CHOICE, &given.solver.method, "cg|gmres",
     "(default: cg, or gmres within Newton's method)", .least = SUMAC_CG},
    {"preconditioner", OPTION_CHOICE, &given.solver.preconditioner, "none|jacobi|chebyshev|multigrid",
     "of that method", .initial = "multigrid"},
    {"tolerance", OPTION_REAL, &given.solver.tolerance, "T",
     "of the relative residual (default: 1e-10; 1e-5 in float32)", .least = 1e-30, .most = 0.99},
    {"max-iterations", OPTION_INTEGER, &given.solver.max_iterations, "N", "of a linear solve", "10000", 1,
     .most = 1e9},
    {"restart", OPTION_INTEGER, &given.solver.restart, "N", "GMRES after so many iterations", "30", 1,
     .most = 1000},
    {"smoother-degree", OPTION_INTEGER, &given.solver.degree, "K", "of Chebyshev, alone or in multigrid", "4",
     1, .most = 100},
    {"coarse-solver", OPTION_CHOICE, &given.solver.coarse_method, "auto|cholesky|iterative",
     "on multigrid's last level", .initial = "auto"},
    {"float64-levels", OPTION_FLAG, &given.solver.float64_levels,
     .help = "run multigrid in float64 even where float32 would suffice"},
    {"up-to-constant", OPTION_FLAG, &given.solver.up_to_constant,
     .help = "solve bodies that nothing holds up to their constants and rigid motions"},
    {"imbalance", OPTION_REAL, &given.solver.imbalance, "SHARE",
     "of such a body's loads that may be dropped (default: what quadrature explains)", .least = 1e-30,
     .most = 1},
    {"monitor", OPTION_FLAG, &given.monitor, .help = "print each iteration's residual on standard error"},
    {"exact", OPTION_TEXT, &given.exact, "EXPR", .help = "report the L2 error against this solution"},
    {"output", OPTION_TEXT, &given.output, "FILE.vtkhdf", .help = "write the solution for ParaView"},
    {0}};

typedef struct {
    problem task; /* x is the solution, and y the right-hand side */
    condition_list conditions;
    expression *exact;
    sumac_solver *solver;
    sumac_newton *newton;
} solve_job;

static int print_residual(int iteration, double residual, void *context)
{
    (void)context;
    progress_end();
    if (ranks_own() == 0) fprintf(stderr, "%6d  %.3e\n", iteration, residual);
    return 0;
}

static sumac_status create_linear(solve_job *job, sumac_operator *load, const sumac_solver_options *options)
{
    sumac_vector *b = job->task.y;
    sumac_status status = load ? sumac_operator_apply(load, NULL, b) : sumac_vector_fill(b, 0);
    if (!status) status = sumac_operator_lift(job->task.op, job->task.x, b);
    return status ? status : sumac_solver_create(job->task.op, options, &job->solver);
}

/* The tolerance and the monitor go to Newton's method, which chooses its steps' tolerances itself. */
static sumac_status create_newton(solve_job *job, sumac_operator *load, sumac_solver_options linear)
{
    const sumac_newton_options *options = SUMAC_NEWTON(.linear = &linear, .tolerance = linear.tolerance,
                                                       .monitor = linear.monitor, .accept_rounding = true);
    linear.tolerance = 0;
    linear.monitor = NULL;
    sumac_operator *residual = NULL;
    sumac_status status = sumac_operator_create_sum(load ? 2 : 1, (sumac_operator *[]){job->task.op, load},
                                                    (double[]){1, -1}, &residual);
    if (!status) status = sumac_newton_create(residual, job->task.x, options, &job->newton);
    sumac_operator_destroy(residual);
    return status;
}

/* The share of a free body's loads that a linear solve may drop to balance them. What it did drop is
 * afterwards compared with the error of quadrature. */
static const double most_quadrature_error = 0.01;

static bool checks_quadrature(const solve_job *job)
{
    return job->task.op_info.linear && given.solver.imbalance == 0;
}

static outcome create_solver(solve_job *job, sumac_operator *load)
{
    sumac_solver_options options = given.solver;
    if (checks_quadrature(job)) options.imbalance = most_quadrature_error;
    if (given.monitor) options.monitor = print_residual;
    progress_stage("setting up the solver");
    sumac_status status = sumac_vector_fill(job->task.x, 0);
    if (!status) status = sumac_constraints_write(job->task.fixed, job->task.x);
    if (!status)
        status =
            job->task.op_info.linear ? create_linear(job, load, &options) : create_newton(job, load, options);
    if (!status) status = sumac_device_wait(job->task.device);
    return check_about(mesh_name, status);
}

static outcome set_up(solve_job *job)
{
    problem *task = &job->task;
    sumac_operator *load = NULL;
    outcome result = problem_set_up(task);
    if (!result) result = problem_check_one_field(task, "solve");
    if (!result) result = conditions_set_values(&job->conditions, task);
    if (!result) result = conditions_create_load(&job->conditions, task, &load);
    if (!result) result = create_solver(job, load);
    sumac_operator_destroy(load);
    task->setup_seconds += clock_seconds() - task->step_start;
    return result;
}

static void report_levels(const sumac_solver *solver, report *out)
{
    sumac_solver_info info = {.size = sizeof info};
    if (!solver || sumac_solver_get_info(solver, &info) || !info.levels) return;
    report_integer(out, "levels", NULL, info.levels);
    report_integer(out, "coarse_dofs", NULL, info.coarse_unknowns);
    report_text(out, "coarse_solver", NULL, info.coarse);
    const char *precision = info.precision == SUMAC_FLOAT32 ? "float32" : "float64";
    report_text(out, "level_precision", NULL, precision);
    report_line(out, "multigrid", "%d level%s in %s; %s on the last, with %" PRId64 " unknowns", info.levels,
                info.levels == 1 ? "" : "s", precision, info.coarse, info.coarse_unknowns);
}

/* A tolerance that the user chose and did not get is worth a line on standard error too. */
static void report_ending(const solve_job *job, const sumac_solve_result *found, double seconds, report *out)
{
    char shortfall[80] = "";
    if (found->reason == SUMAC_ROUNDING_LIMIT)
        snprintf(shortfall, sizeof shortfall, ", limited by rounding (%.2g was wanted)", found->tolerance);
    report_integer(out, "iterations", NULL, found->iterations);
    report_real(out, "residual", NULL, found->residual);
    report_real(out, "true_residual", NULL, found->residual);
    report_text(out, "reason", NULL, sumac_stop_reason_name(found->reason));
    report_real(out, "solve_seconds", NULL, seconds);
    report_line(out, "solve", "%.3f s, %d %s, relative residual %.2g%s", seconds, found->iterations,
                job->newton ? "steps of Newton's method" : "iterations", found->residual, shortfall);
    progress_end();
    if (*shortfall && given.solver.tolerance > 0 && ranks_own() == 0)
        fprintf(stderr,
                "sumac: %s: the relative residual is %.2g, and not the %.2g of --tolerance: rounding in this "
                "precision allows no smaller one\n",
                mesh_name, found->residual, found->tolerance);
}

static outcome solve(const solve_job *job, report *out)
{
    sumac_solve_result found = {.size = sizeof found};
    progress_stage("solving");
    const double start = clock_seconds();
    const sumac_status status = job->solver
                                    ? sumac_solver_solve(job->solver, job->task.y, job->task.x, &found)
                                    : sumac_newton_solve(job->newton, &found);
    const double seconds = clock_seconds() - start;
    problem_report(&job->task, out);
    if (!status && problem_report_steps(&job->task, STEP_INPUT, out)) return OUTCOME_FAILED;
    report_levels(job->solver, out);
    report_ending(job, &found, seconds, out);
    if (job->newton) report_integer(out, "linear_iterations", "linear iterations", found.linear_iterations);
    if (found.imbalance > 0) report_real(out, "imbalance", "dropped imbalance", found.imbalance);
    return status || !checks_quadrature(job)
               ? check_about(mesh_name, status)
               : neumann_check_quadrature(&job->task, &job->conditions, found.imbalance);
}

static outcome choose_constants(const solve_job *job, report *out)
{
    sumac_solver_info info = {.size = sizeof info};
    const outcome result = job->solver ? check(sumac_solver_get_info(job->solver, &info)) : OUTCOME_OK;
    if (result || !info.free_modes) return result;
    report_text(out, "constant", "constant", job->exact ? "the mean of --exact" : "a mean of zero");
    return neumann_match_means(&job->task, job->solver, job->exact);
}

static outcome report_solution(solve_job *job, report *out)
{
    const problem *task = &job->task;
    const char *path = given.output;
    double norm = 0;
    uint64_t checksum = 0;
    outcome result = check(sumac_vector_norm(task->x, SUMAC_NORM_2, &norm));
    if (!result) result = check(sumac_vector_copy(task->x, task->y));
    if (!result) result = problem_hash_result(task, &checksum);
    report_real(out, "solution_norm", "solution norm", norm);
    if (!result) result = solution_report_integrals(task, &job->conditions, job->exact, out);
    if (!result && path) result = solution_write(task, path);
    report_checksum(out, checksum);
    if (path) report_text(out, "output", "written", path);
    return result;
}

static outcome run_solve(report *out)
{
    solve_job job = {0};
    problem *task = &job.task;
    outcome result = solution_check_path(given.output);
    if (!result) result = problem_open(MESH_TO_SOLVE, task);
    if (!result) result = conditions_parse(task, &job.conditions);
    if (!result && given.exact)
        result = expression_create("--exact", given.exact, task->mesh_info.dim, task->settings.components,
                                   &job.exact);
    if (!result) result = set_up(&job);
    if (!result) result = solve(&job, out);
    if (!result) result = underflow_check_solve(task, &job.conditions);
    if (!result) result = choose_constants(&job, out);
    sumac_solver_destroy(job.solver);
    sumac_newton_destroy(job.newton);
    if (!result) result = report_solution(&job, out);
    expression_destroy(job.exact);
    conditions_free(&job.conditions);
    problem_close(task);
    return result;
}

const command solve_command = {"solve",
                               "Solve a boundary-value problem",
                               {mesh_options, operator_options, condition_options, solve_options},
                               run_solve,
                               true};
