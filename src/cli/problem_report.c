/* What apply, solve and bench all report. */
#include <inttypes.h>

#include "problem.h"
#include "ranks.h"

static void report_operator(const problem *task, report *out)
{
    const operator_settings *settings = &task->settings;
    const char *name = problem_physics_name(task);
    const char *quadrature = settings->quadrature == SUMAC_LOBATTO ? "lobatto" : "gauss";
    const char *precision = settings->precision == SUMAC_FLOAT32 ? "float32" : "float64";
    report_text(out, "operator", NULL, name);
    report_integer(out, "degree", NULL, settings->degree);
    report_integer(out, "components", NULL, settings->components);
    report_text(out, "quadrature", NULL, quadrature);
    report_integer(out, "points", NULL, settings->points);
    report_text(out, "precision", NULL, precision);
    report_line(out, "operator", "%s, degree %d, %d %s points, %s", name, settings->degree, settings->points,
                quadrature, precision);
    report_text(out, "kernel", "kernel", task->op_info.kernel);
}

static void report_cells(const problem *task, report *out)
{
    const sumac_operator_info *op = &task->op_info;
    const int64_t cells = task->mesh_info.global_cells;
    const char *storage = op->affine_cells == cells        ? "affine"
                          : op->multilinear_cells == cells ? "multilinear"
                          : op->stored_cells == cells      ? "stored"
                                                           : "mixed";
    report_integer(out, "cells", NULL, cells);
    report_text(out, "geometry", NULL, storage);
    report_integer(out, "affine_cells", NULL, op->affine_cells);
    report_integer(out, "multilinear_cells", NULL, op->multilinear_cells);
    report_integer(out, "stored_cells", NULL, op->stored_cells);
    report_integer(out, "masked_cells", NULL, op->masked_cells);
    report_line(out, "cells",
                "%" PRId64 " (%" PRId64 " affine, %" PRId64 " multilinear, %" PRId64 " stored; %" PRId64
                " with hanging nodes)",
                cells, op->affine_cells, op->multilinear_cells, op->stored_cells, op->masked_cells);
    report_integer(out, "periodic_pairs", task->mesh_info.periodic_pairs ? "periodic pairs" : NULL,
                   task->mesh_info.periodic_pairs);
}

void problem_report(const problem *task, report *out)
{
    const sumac_operator_info *op = &task->op_info;
    report_device(out, &task->device_info);
    report_integer(out, "ranks", ranks_comm() ? "ranks" : NULL, ranks_count());
    report_operator(task, out);
    report_cells(task, out);
    report_integer(out, "dofs", "unknowns", op->columns);
    report_integer(out, "colors", NULL, op->colors);
    report_integer(out, "setup_copies", NULL, op->setup_copies);
    report_real(out, "setup_seconds", NULL, task->setup_seconds);
    report_line(out, "setup", "%.3f s, %" PRId64 " colors, %" PRId64 " copies to the device",
                task->setup_seconds, op->colors, op->setup_copies);
}

outcome problem_report_steps(const problem *task, problem_step end, report *out)
{
    static const char *const keys[STEP_COUNT] = {"mesh_seconds",     "space_seconds", "device_seconds",
                                                 "operator_seconds", "input_seconds", "first_apply_seconds"};
    double seconds[STEP_COUNT + 1] = {0}; /* and their sum */
    for (problem_step step = 0; step < STEP_COUNT; step++) {
        seconds[step] = task->step_seconds[step];
        seconds[STEP_COUNT] += seconds[step];
    }
    const outcome result = check(sumac_comm_max(ranks_comm(), seconds, STEP_COUNT + 1));
    for (problem_step step = 0; step < end; step++) report_real(out, keys[step], NULL, seconds[step]);
    if (end < STEP_COUNT) return result;
    report_real(out, "first_result_seconds", NULL, seconds[STEP_COUNT]);
    report_line(out, "first result",
                "%.3f s: mesh %.3f, space %.3f, device %.3f, operator %.3f, input %.3f, apply %.3f",
                seconds[STEP_COUNT], seconds[STEP_MESH], seconds[STEP_SPACE], seconds[STEP_DEVICE],
                seconds[STEP_OPERATOR], seconds[STEP_INPUT], seconds[STEP_APPLY]);
    return result;
}
