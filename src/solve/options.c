/* The options of a linear solver. */
#include "core/options.h"
#include "solve/solver.h"

enum {
    MOST_DEGREE = 100
};

#define REGISTRY_ROW(ops, option) [option] = &(ops),
static const preconditioner_ops *const registry[] = {PRECONDITIONER_TABLE(REGISTRY_ROW)};

const preconditioner_ops *solver_preconditioner_kind(const sumac_solver_options *options)
{
    if (options->inner_solver) return &inner_solver_ops;
    return options->precondition ? &callback_ops : registry[options->preconditioner];
}

static sumac_status complete_count(int *count, int most, int usual, const char *what)
{
    if (*count < 0 || *count > most)
        return FAIL(SUMAC_ERROR_ARGUMENT, "%s is %d, but must be from 1 to %d", what, *count, most);
    if (!*count) *count = usual;
    return SUMAC_OK;
}

/* Ranks that differed in these would take different steps. */
static sumac_status agree_on_options(sumac_comm *comm, const sumac_solver_options *options)
{
    const double numbers[] = {options->method,         options->preconditioner,
                              options->tolerance,      options->absolute_tolerance,
                              options->max_iterations, options->restart,
                              !options->initial_guess, !options->up_to_constant,
                              !options->monitor,       !options->precondition,
                              options->degree,         !options->float64_levels,
                              options->coarse_size,    options->coarse_method,
                              !options->coarse_solve,  !options->coarse_setup,
                              options->imbalance,      !options->accept_rounding,
                              !options->inner_solver};
    return comm_check_numbers(comm, SUMAC_OK, numbers, sizeof numbers / sizeof *numbers,
                              "the solver's options");
}

sumac_status solver_read_options(sumac_comm *comm, const sumac_solver_options *theirs, sumac_method usual,
                                 sumac_solver_options *ours)
{
    sumac_status status = OPTIONS_READ(*ours, theirs);
    sumac_solver *inner = ours->inner_solver;
    if (inner) owners_add(&inner->owners);
    if (status) return status;
    const int last_kind = sizeof registry / sizeof(preconditioner_ops *) - 1;
    ours->size = sizeof *ours;
    if (!ours->method) ours->method = inner ? SUMAC_GMRES : usual;
    stop_rule stop = {ours->tolerance, ours->absolute_tolerance, .max_iterations = ours->max_iterations};
    status = stop_rule_complete(&stop, (stop_rule){.max_iterations = 10000});
    ours->max_iterations = stop.max_iterations;
    if (!status) status = options_check_enum((int)ours->method, SUMAC_GMRES, "method");
    if (!status) status = options_check_enum((int)ours->preconditioner, last_kind, "preconditioner");
    if (!status)
        status = options_check_enum((int)ours->coarse_method, SUMAC_COARSE_ITERATIVE, "coarse_method");
    if (!status) status = complete_count(&ours->restart, KRYLOV_MOST_RESTART, 30, "restart");
    if (!status) status = complete_count(&ours->degree, MOST_DEGREE, 4, "degree");
    if (!status) status = complete_count(&ours->coarse_size, SUMAC_INDEX_MAX, 1000, "coarse_size");
    if (!status && !(ours->imbalance >= 0 && ours->imbalance <= 1))
        status = FAIL(SUMAC_ERROR_ARGUMENT, "imbalance is %g, but must be a share between 0 and 1",
                      ours->imbalance);
    if (!status && !!ours->precondition + !!ours->preconditioner + !!inner > 1)
        status = FAIL(SUMAC_ERROR_ARGUMENT,
                      "give either a preconditioner, a function to precondition or an inner solver");
    if (!status &&
        (ours->coarse_solve ? ours->coarse_method != SUMAC_COARSE_AUTO : ours->coarse_setup != NULL))
        status =
            FAIL(SUMAC_ERROR_ARGUMENT, "give either a coarse_method, or coarse_solve with any coarse_setup");
    return status ? status : agree_on_options(comm, ours);
}
