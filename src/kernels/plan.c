#include "kernels/plan.h"

_Static_assert((int)PLAN_MAX_PARAMETERS == PHYSICS_MAX_PARAMETERS &&
                   (int)PLAN_MAX_OUTPUTS == PHYSICS_MAX_FIELDS &&
                   SOURCE_COUNT == SOURCE_FIELDS + PHYSICS_MAX_FIELDS,
               "a plan has room for all that a physics declares");

typedef struct {
    const plan_request *request;
    cell_plan *plan;
    plan_tables *tables;
    /* By degree, the latest basis and its element's family, so that equal elements share their tables. */
    plan_component bases[SUMAC_MAX_DEGREE + 1];
    int families[SUMAC_MAX_DEGREE + 1];
    bool overflow;
} planner;

/* Places the parameters or the outputs from `offset` on, and returns the offset after them. */
static int place_items(const physics_declaration *declaration, physics_role role, int dim, int offset,
                       point_item *items)
{
    for (int i = 0; i < declaration->n_items[role]; offset += items[i++].size)
        items[i] = (point_item){offset, physics_components(&declaration->items[role][i], dim)};
    return offset;
}

static point_layout lay_out_point(const plan_request *request, int dim)
{
    const physics_declaration *declaration = request->declaration;
    const int n_trial = physics_numbers(declaration, ROLE_TRIAL, dim);
    const int n_test = physics_numbers(declaration, ROLE_TEST, dim);
    const int position = n_trial + physics_numbers(declaration, ROLE_FIELD, dim);
    const int normal = position + declaration->position * dim,
              parameters = normal + declaration->normal * dim;
    point_layout point = {.position = declaration->position ? position : -1,
                          .normal = declaration->normal ? normal : -1,
                          .tag = declaration->tag,
                          .n_parameters = declaration->n_items[ROLE_PARAMETER]};
    const int n_input = place_items(declaration, ROLE_PARAMETER, dim, parameters, point.parameters);
    const int integrals = place_items(declaration, ROLE_OUTPUT, dim, n_test, point.outputs);
    const int n_output = integrals + physics_numbers(declaration, ROLE_INTEGRAL, dim);
    if (!request->transposed && !request->difference) {
        point.n_outputs = declaration->n_items[ROLE_OUTPUT];
        point.integrals = (point_item){integrals, n_output - integrals};
    }
    point.mode =
        (physics_mode){request->transposed, request->difference, n_trial, n_test, n_input, n_output, {0}};
    point.in_size = n_input + request->difference * n_trial + request->transposed * n_test;
    point.out_size = n_output + request->transposed * n_trial;
    point.work_size = request->difference * (n_input + 2 * n_output + 1);
    return point;
}

/* A component that has only its basis. */
static plan_component basis_of(planner *work, const element *e)
{
    const quadrature *points = work->request->quadrature;
    plan_component *basis = &work->bases[e->degree];
    if (basis->n_dofs && work->families[e->degree] == e->family) return *basis;
    work->families[e->degree] = e->family;
    *basis = (plan_component){.degree = e->degree, .n_dofs = e->n_dofs, .added_dofs = element_added_dofs(e)};
    if (work->plan->basis == BASIS_DENSE)
        basis->dense = dense_plan_basis(points, e, work->tables);
    else if (e->tensor)
        basis->tensor = tensor_plan_basis(&points->line, e->tensor, work->plan, work->tables);
    else /* the dense kernel knows neither masks nor multilinear geometry */
        work->tables->status =
            FAIL(SUMAC_ERROR_UNSUPPORTED, "on %s an operator needs elements whose basis is a tensor product",
                 e->cell->plural);
    if (basis->n_dofs > work->plan->largest) work->plan->largest = basis->n_dofs;
    return *basis;
}

/* Appends the components of the fields of a role, whose numbers stand in a point's row from `offset` on. */
static void add_components(planner *work, physics_role role, int source, int offset, plan_component *list,
                           int *count)
{
    const plan_request *request = work->request;
    const plan_field *fields = role == ROLE_TRIAL  ? request->trial
                               : role == ROLE_TEST ? request->test
                                                   : request->read_only;
    for (int f = 0; f < request->declaration->n_items[role]; f++) {
        const physics_item *item = &request->declaration->items[role][f];
        const int components = physics_components(item, work->plan->dim);
        plan_component component = basis_of(work, fields[f].element);
        component.value = item->value;
        component.gradient = item->gradient;
        component.source = role == ROLE_FIELD ? source + f : source;
        component.instance_step = fields[f].components > components ? component.n_dofs : 0;
        work->overflow |= *count + components > PLAN_MAX_COMPONENTS;
        for (int c = 0; c < components && !work->overflow; c++) {
            component.point_offset = offset;
            component.map_offset = fields[f].map_offset + c * component.n_dofs;
            list[(*count)++] = component;
            offset += item->value + item->gradient * work->plan->dim;
            for (int k = component.point_offset + item->value; k < offset && source == SOURCE_STATE; k++)
                work->plan->point.mode.gradients[k / 32] |= (int)(1U << k % 32);
        }
    }
}

/* x is the trial fields themselves, a direction to differentiate along, or the weights of the test numbers.
 */
static void plan_components(planner *work, cell_plan *plan)
{
    const physics_mode *mode = &plan->point.mode;
    const int direction = mode->n_input, weights = direction + mode->difference * mode->n_trial;
    if (mode->transposed)
        add_components(work, ROLE_TEST, SOURCE_X, weights, plan->in, &plan->n_in);
    else
        add_components(work, ROLE_TRIAL, SOURCE_X, mode->difference ? direction : 0, plan->in, &plan->n_in);
    plan->n_active = plan->n_in;
    if (mode->difference) add_components(work, ROLE_TRIAL, SOURCE_STATE, 0, plan->in, &plan->n_in);
    add_components(work, ROLE_FIELD, SOURCE_FIELDS, mode->n_trial, plan->in, &plan->n_in);
    add_components(work, mode->transposed ? ROLE_TRIAL : ROLE_TEST, SOURCE_X,
                   mode->transposed ? mode->n_output : 0, plan->out, &plan->n_out);
}

static void plan_sizes(const plan_request *request, cell_plan *plan)
{
    const plan_component *in = plan->in, *out = plan->out;
    const point_layout *point = &plan->point;
    plan->n_arrays = plan->n_in > plan->n_out ? plan->n_in : plan->n_out;
    for (int c = 0; c < plan->n_in; c++) plan->gradients_in |= in[c].gradient;
    for (int c = 0; c < plan->n_out; c++) plan->gradients_out |= out[c].gradient;
    for (int c = 0; c < plan->n_active; c++) plan->n_columns += in[c].n_dofs;
    for (int c = 0; c < plan->n_out; c++) plan->n_rows += out[c].n_dofs;
    plan->one_component = plan->n_in == 1 && plan->n_active == 1 && plan->n_out == 1 && !point->n_outputs &&
                          point->position < 0 && point->normal < 0 && !point->mode.difference &&
                          in->degree == out->degree && in->value == out->value &&
                          in->gradient == out->gradient;
    plan->inverse_kind = !plan->gradients_in && !plan->gradients_out         ? INVERSE_NONE
                         : request->declaration->isotropic && !request->face ? INVERSE_TRIANGULAR
                                                                             : INVERSE_FULL;
    plan->stored_size = STORED_POSITION(plan->inverse_kind, plan->dim) +
                        plan->dim * ((point->position >= 0) + (point->normal >= 0));
}

/* Whether the physics is one matrix throughout a cell, as long as its parameters are constant there. */
static bool allows_modes(const plan_request *request, const cell_plan *plan)
{
    return plan->basis == BASIS_DENSE && request->declaration->linear && !request->face && plan->n_out &&
           plan->n_active && plan->n_in == plan->n_active && plan->point.position < 0 &&
           !plan->point.n_outputs;
}

sumac_status plan_create(const plan_request *request, cell_plan *plan, plan_tables *tables)
{
    const quadrature *points = request->quadrature;
    *plan = (cell_plan){
        .dim = points->shape->dim, .instances = request->instances, .map_size = request->map_size};
    plan->point = lay_out_point(request, plan->dim);
    if (points->shape->tensor)
        tensor_plan_rule(&points->line, request->face, plan, tables);
    else
        dense_plan_rule(points, plan, tables);
    planner work = {.request = request, .plan = plan, .tables = tables};
    plan_components(&work, plan);
    plan_sizes(request, plan);
    if (!work.overflow && !tables->status && allows_modes(request, plan)) dense_plan_modes(plan, tables);
    if (!work.overflow) return tables->status;
    return FAIL(SUMAC_ERROR_LIMIT,
                "an operator reads, and writes, at most %d components of fields at a point",
                PLAN_MAX_COMPONENTS);
}

cell_plan plan_in_modes(const cell_plan *plan)
{
    cell_plan modal = *plan;
    modal.n_points = plan->n_modes;
    modal.weights = plan->mode_weights;
    for (int c = 0; c < plan->n_in; c++) modal.in[c].dense = plan->in[c].modal;
    for (int c = 0; c < plan->n_out; c++) modal.out[c].dense = plan->out[c].modal;
    return modal;
}

bool plan_suits_tuned(const cell_plan *plan)
{
    return plan->basis == BASIS_TENSOR && plan->tensor.points > 1 && !plan->tensor.face &&
           plan->largest == plan->n_points;
}
