/* A whole linear solve in one call. */
#include <string.h>

#include "operator/operator.h"
#include "precondition/system.h"
#include "solve/progress.h"
#include "space/constraints.h"

typedef struct {
    sumac_operator *op, *load;
    sumac_constraints *fixed[LAYOUT_MAX_FIELDS]; /* of each trial field; NULL if it has none */
    int load_field;                              /* the field that the load is for, or -1 for all */
} boundary_problem;

static bool has_these_fixed(const vector_layout *layout, int field, const sumac_constraints *fixed)
{
    const sumac_index offset = layout->offsets[field], end = offset + layout->spaces[field]->n_unknowns;
    const fixed_list list = fixed ? fixed->fixed : (fixed_list){0};
    sumac_index count = 0;
    for (sumac_index k = 0; k < layout->n_fixed; k++) {
        if (layout->fixed[k] < offset || layout->fixed[k] >= end) continue;
        if (count == list.count || list.unknowns[count++] != layout->fixed[k] - offset) return false;
    }
    return count == list.count;
}

/* A field that is not listed has `fixed` if it is on that space, as it had when the operator was created. */
static sumac_status assign_constraints(boundary_problem *problem, sumac_constraints *fixed,
                                       const sumac_field *fields, int64_t n_fields)
{
    const vector_layout *layout = problem->op->output;
    const physics_item *trials = problem->op->terms[0].term->form->source.declaration.items[ROLE_TRIAL];
    bool is_used = !fixed;
    for (int b = 0; b < layout->n_fields; b++) {
        sumac_constraints *own = fixed && fixed->space == layout->spaces[b] ? fixed : NULL;
        is_used |= own != NULL;
        for (int64_t k = 0; k < n_fields; k++)
            if (fields[k].name && !strcmp(fields[k].name, trials[b].name))
                own = (sumac_constraints *)fields[k].constraints;
        if ((own && own->space != layout->spaces[b]) || !has_these_fixed(layout, b, own))
            return FAIL(
                SUMAC_ERROR_ARGUMENT,
                "the constraints are not those that the operator was created with, in its field '%s'%s",
                trials[b].name,
                layout->n_fields > 1 && !n_fields ? ": sumac_solve_fields takes each field's" : "");
        problem->fixed[b] = own;
    }
    return is_used || n_fields ? SUMAC_OK
                               : FAIL(SUMAC_ERROR_ARGUMENT,
                                      "the constraints are not those that the operator was created with");
}

static sumac_status place_load(boundary_problem *problem)
{
    const vector_layout *layout = problem->op->output, *own = problem->load->output;
    if (layout_same_spaces(own, layout) && !problem->load->input->n_fields) return SUMAC_OK;
    int count = 0;
    for (int b = 0; b < layout->n_fields && own->n_fields == 1; b++) {
        if (own->spaces[0] != layout->spaces[b]) continue;
        problem->load_field = b;
        count++;
    }
    if (problem->load->input->n_fields || !count)
        return FAIL(SUMAC_ERROR_ARGUMENT, "the load must have the operator's test space, and no trial field");
    return count == 1
               ? SUMAC_OK
               : FAIL(SUMAC_ERROR_ARGUMENT,
                      "%d fields are on the load's space, and it could be for any of them: give a load that "
                      "has a test field for each field of the operator",
                      count);
}

static sumac_vector field_of(const boundary_problem *problem, const sumac_vector *vector, int field)
{
    const vector_layout *layout = problem->op->output;
    return field < 0 ? vector_range(vector, 0, vector->length)
                     : vector_range(vector, layout->offsets[field], layout->spaces[field]->n_unknowns);
}

static sumac_status form_right_hand_side(const boundary_problem *problem, sumac_vector *x, sumac_vector *b)
{
    sumac_vector loaded = field_of(problem, b, problem->load_field);
    sumac_status status = problem->load ? sumac_operator_apply(problem->load, NULL, &loaded) : SUMAC_OK;
    for (int k = 0; k < problem->op->output->n_fields && !status; k++) {
        sumac_vector values = field_of(problem, x, k);
        if (problem->fixed[k]) status = sumac_constraints_write(problem->fixed[k], &values);
    }
    return !status && layout_has_fixed(problem->op->output) ? sumac_operator_lift(problem->op, x, b) : status;
}

sumac_status sumac_solve_fields(sumac_operator *op, sumac_operator *load, sumac_constraints *fixed,
                                const sumac_field *fields, int64_t n_fields,
                                const sumac_solver_options *options, sumac_solve_result *result,
                                sumac_vector **u)
{
    if (u) *u = NULL;
    if (progress_report(&(progress){0}, SUMAC_OK, result) || REQUIRE(u) || REQUIRE(op) ||
        (n_fields && REQUIRE(fields)))
        return comm_refuse(operator_comm(op), SUMAC_ERROR_ARGUMENT);
    comm_enter(operator_comm(op));
    const linear_system system = system_of_operator(op);
    boundary_problem problem = {op, load, .load_field = -1};
    sumac_solver *solver = NULL;
    sumac_vector *b = NULL, *x = NULL;
    sumac_status status = n_fields < 0 ? FAIL(SUMAC_ERROR_ARGUMENT, "n_fields is negative") : SUMAC_OK;
    if (!status && load) status = place_load(&problem);
    if (!status) status = assign_constraints(&problem, fixed, fields, n_fields);
    status = comm_check_same(operator_comm(op), status, 2 * !load + !fixed, "the loads or the constraints");
    if (!status) status = sumac_solver_create(op, options, &solver);
    if (!status) status = system_vector(&system, &b);
    if (!status) status = system_vector(&system, &x);
    if (!status) status = form_right_hand_side(&problem, x, b);
    if (!status) status = sumac_solver_solve(solver, b, x, result);
    status = comm_agree(operator_comm(op), status);
    sumac_solver_destroy(solver);
    sumac_vector_destroy(b);
    if (status)
        sumac_vector_destroy(x);
    else
        *u = x;
    return status;
}

sumac_status sumac_solve(sumac_operator *op, sumac_operator *load, sumac_constraints *fixed,
                         const sumac_solver_options *options, sumac_vector **u)
{
    if (u) *u = NULL;
    if (REQUIRE(u) || REQUIRE(op)) return comm_refuse(operator_comm(op), SUMAC_ERROR_ARGUMENT);
    return sumac_solve_fields(op, load, fixed, NULL, 0, options, NULL, u);
}
