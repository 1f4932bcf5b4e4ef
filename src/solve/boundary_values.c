/* A whole linear solve in one call. */
#include <string.h>

#include "operator/operator.h"
#include "solve/system.h"
#include "space/constraints.h"

static sumac_status check_problem(const sumac_operator *op, const sumac_operator *load,
                                  const sumac_constraints *fixed)
{
    const vector_layout *layout = op->output;
    const fixed_list list = fixed ? fixed->fixed : (fixed_list){0};
    if (load && (load->input->n_blocks || !layout_same_spaces(load->output, layout)))
        return FAIL(SUMAC_ERROR_ARGUMENT, "the load must have the operator's test space, and no trial field");
    if ((fixed && (layout->n_blocks != 1 || fixed->space != layout->spaces[0])) ||
        list.count != layout->n_fixed ||
        (list.count && memcmp(list.unknowns, layout->fixed, (size_t)list.count * sizeof *list.unknowns) != 0))
        return FAIL(SUMAC_ERROR_ARGUMENT, "the constraints are not those that the operator was created with");
    return SUMAC_OK;
}

sumac_status sumac_solve(sumac_operator *op, sumac_operator *load, sumac_constraints *fixed,
                         const sumac_solver_options *options, sumac_vector **u)
{
    if (u) *u = NULL;
    if (REQUIRE(u) || REQUIRE(op)) return comm_refuse(operator_comm(op), SUMAC_ERROR_ARGUMENT);
    comm_enter(operator_comm(op));
    const linear_system system = system_of_operator(op);
    sumac_solver *solver = NULL;
    sumac_vector *b = NULL, *x = NULL;
    sumac_status status = check_problem(op, load, fixed);
    status = comm_check_same(operator_comm(op), status, 2 * !load + !fixed, "the loads or the constraints");
    if (!status) status = sumac_solver_create(op, options, &solver);
    if (!status) status = system_vector(&system, &b);
    if (!status) status = system_vector(&system, &x);
    if (!status && load) status = sumac_operator_apply(load, NULL, b);
    if (!status && fixed) status = sumac_constraints_write(fixed, x);
    if (!status && fixed) status = sumac_operator_lift(op, x, b);
    if (!status) status = sumac_solver_solve(solver, b, x, NULL);
    status = comm_agree(operator_comm(op), status);
    sumac_solver_destroy(solver);
    sumac_vector_destroy(b);
    if (status)
        sumac_vector_destroy(x);
    else
        *u = x;
    return status;
}
