/* The rate of plain CG, which the CEED benchmark problems ask for. */
#include <math.h>

#include "progress.h"
#include "timing.h"

enum {
    RUNS = 3,
    LEAST_ITERATIONS = 4,
    MOST_ITERATIONS = 200
};

static sumac_status multiply(const sumac_vector *x, sumac_vector *y, void *op)
{
    return sumac_operator_apply(op, x, y);
}

outcome report_cg_rate(const problem *task, double apply_seconds, double seconds, report *out)
{
    const double affordable = seconds / (RUNS * 1.5 * apply_seconds);
    int iterations = (int)fmin(MOST_ITERATIONS, fmax(LEAST_ITERATIONS, affordable));
    /* The default tolerance would add a check of the error in float32, whose iterations are not counted. */
    const double tolerance = task->op_info.precision == SUMAC_FLOAT32 ? 1e-5 : 1e-10;
    double rates[RUNS] = {0}; /* unknowns times iterations a second; NaN if CG failed or had nothing to do */
    sumac_solver *solver = NULL;
    progress_stage("timing CG");
    /* The operator may be singular, which a solver would refuse if it could see more than a callback. */
    const sumac_solver_options *options = SUMAC_SOLVER(.max_iterations = iterations, .tolerance = tolerance);
    sumac_status status = sumac_solver_create_for_callback(multiply, task->op, task->x, options, &solver);
    for (int run = 0; run < RUNS && !status; run++) {
        sumac_solve_result found = {.size = sizeof found};
        const double start = clock_seconds();
        status = sumac_solver_solve(solver, task->y, task->x, &found);
        const double elapsed = clock_seconds() - start;
        const bool counts = found.reason == SUMAC_CONVERGED || found.reason == SUMAC_OUT_OF_ITERATIONS;
        iterations = found.iterations;
        rates[run] = counts && iterations ? (double)task->op_info.columns * iterations / elapsed : NAN;
        if (status == SUMAC_ERROR_SOLVE) status = SUMAC_OK;
    }
    sumac_solver_destroy(solver);

    const double median = fmax(fmin(rates[0], rates[1]), fmin(fmax(rates[0], rates[1]), rates[2]));
    report_real(out, "cg_gdofs", NULL, 1e-9 * median);
    report_integer(out, "cg_iterations", NULL, iterations);
    if (isfinite(median))
        report_line(out, "plain CG", "%.4g GDoF/s, over %d iterations", 1e-9 * median, iterations);
    return check_about(mesh_name, status);
}
