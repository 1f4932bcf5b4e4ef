#include "problem.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "opening.h"
#include "progress.h"
#include "ranks.h"
#include "tag_options.h"

operator_settings operator_given;

const option_row operator_options[] = {
    {"Operator", .kind = OPTION_HEADING},
    {"operator", OPTION_CHOICE, &operator_given.kind, "mass|laplace|helmholtz|elasticity",
     "a built-in physics", .initial = "laplace"},
    {"physics", OPTION_TEXT, &operator_given.physics_file, "FILE.c", "your own, see sumac/pointwise.h",
     .excludes = "operator"},
    {"coefficient", OPTION_TEXT, &operator_given.parameters.coefficient, "EXPR",
     .help = "c in c u v, c grad u . grad v, or grad u . grad v + c u v (default: 1)"},
    {"lambda", OPTION_TEXT, &operator_given.parameters.lambda, "EXPR",
     .help = "in lambda div u div v + 2 mu eps(u) : eps(v) (default: 1)"},
    {"mu", OPTION_TEXT, &operator_given.parameters.mu, "EXPR", .help = "likewise (default: 1)"},
    {"parameter", OPTION_LIST, &operator_given.parameters.named, "NAME=EXPR[,EXPR...]",
     .help = "set a parameter of the physics"},
    {"degree", OPTION_INTEGER, &operator_given.degree, "P", "of the polynomials", "1", 1,
     .most = SUMAC_MAX_DEGREE},
    {"components", OPTION_INTEGER, &operator_given.components, "N",
     "unknowns at each node (default: those of the physics)", .least = 1, .most = SUMAC_INDEX_MAX},
    {"quadrature", OPTION_CHOICE, &operator_given.quadrature, "gauss|lobatto", "the rule",
     .initial = "gauss"},
    {"points", OPTION_INTEGER, &operator_given.points, "Q",
     "of the rule in each direction; on other shapes, as exact a rule (default: P + 1)", .least = 1,
     .most = SUMAC_MAX_POINTS},
    {"fix", OPTION_LIST, &operator_given.fix, "TAG|all", .help = "fix the unknowns on these faces or nodes"},
    {"backend", OPTION_TEXT, &operator_given.backend, "NAME", "auto, cpu, cuda[:N] or kokkos[:portable]",
     .initial = "auto"},
    {"precision", OPTION_CHOICE, &operator_given.precision, "float64|float32",
     "of the vectors and the arithmetic", .initial = "float64"},
    {"geometry", OPTION_CHOICE, &operator_given.geometry, "auto|stored",
     "each cell's cheapest exact storage, or numbers at every point", .initial = "auto"},
    {0}};

static const struct {
    const char *name;
    const sumac_physics *(*physics)(void);
} operators[] = {
    [OPERATOR_MASS] = {"mass", sumac_mass},
    [OPERATOR_LAPLACE] = {"laplace", sumac_laplace},
    [OPERATOR_HELMHOLTZ] = {"helmholtz", sumac_helmholtz},
    [OPERATOR_ELASTICITY] = {"elasticity", sumac_elasticity},
};

const char *problem_physics_name(const problem *task)
{
    return task->settings.physics_file ? task->settings.physics_file : operators[task->settings.kind].name;
}

static outcome load_physics(problem *task)
{
    operator_settings *settings = &task->settings;
    const int dim = task->mesh_info.dim;
    sumac_status status = SUMAC_OK;
    if (settings->physics_file) status = sumac_physics_read(settings->physics_file, &task->physics_from_file);
    task->physics = settings->physics_file ? task->physics_from_file : operators[settings->kind].physics();
    if (!status && settings->components == 0)
        status = sumac_physics_get_components(task->physics, NULL, dim, &settings->components);
    return status ? check(status)
                  : parameters_parse(&settings->parameters, task->physics, dim, &task->parameters);
}

void problem_end_step(problem *task, problem_step step)
{
    const double now = clock_seconds();
    task->step_seconds[step] += now - task->step_start;
    task->step_start = now;
}

outcome problem_open(mesh_use use, problem *out)
{
    *out = (problem){.settings = operator_given,
                     .device_info.size = sizeof out->device_info,
                     .mesh_info.size = sizeof out->mesh_info,
                     .op_info.size = sizeof out->op_info,
                     .step_start = clock_seconds()};
    outcome result = opening_start(operator_given.backend);
    problem_end_step(out, STEP_DEVICE);
    if (!result) result = mesh_load(use, &out->mesh, NULL);
    if (!result) result = check(sumac_mesh_get_info(out->mesh, &out->mesh_info));
    problem_end_step(out, STEP_MESH);
    return result ? result : load_physics(out);
}

static outcome create_space(const problem *task, int degree, int components, sumac_space **space)
{
    progress_stage("numbering the unknowns");
    return check_about(
        mesh_name,
        sumac_space_create(task->mesh, SUMAC_SPACE(.degree = degree, .components = components), space));
}

/* From NAME=DEGREE. */
static outcome create_field(const problem *task, const char *text, sumac_field *field, int *highest_degree)
{
    const size_t length = strcspn(text, "=");
    const char *rest = text + length + (text[length] == '=');
    int64_t degree = 0;
    if (length == 0 || !read_integer(&rest, &degree) || *rest || degree < 1 || degree > SUMAC_MAX_DEGREE)
        return MISUSE("--space takes NAME=DEGREE, with a degree from 1 to %d, not '%s'", SUMAC_MAX_DEGREE,
                      text);
    if (degree > *highest_degree) *highest_degree = (int)degree;

    int components = 0;
    sumac_space *space = NULL;
    field->name = strndup(text, length);
    outcome result = field->name ? OUTCOME_OK : REFUSE("--space: too little memory");
    if (!result)
        result = check_about("--space", sumac_physics_get_components(task->physics, field->name,
                                                                     task->mesh_info.dim, &components));
    if (!result) result = create_space(task, (int)degree, components, &space);
    field->space = space;
    return result;
}

static outcome create_spaces(problem *task)
{
    operator_settings *settings = &task->settings;
    int highest_degree = settings->degree;
    outcome result = create_space(task, settings->degree, settings->components, &task->space);
    for (int i = 0; i < settings->spaces.count && !result; i++)
        result = create_field(task, settings->spaces.items[i], &task->fields[i], &highest_degree);
    if (settings->points == 0) settings->points = highest_degree + 1;
    return result;
}

static outcome create_constraints(problem *task)
{
    const text_list *tags = &task->settings.fix;
    outcome result = check_about(mesh_name, sumac_constraints_create(task->space, &task->fixed));
    for (int i = 0; i < tags->count && !result; i++) {
        const char *tag = NULL;
        result = tag_resolve(task->mesh, tags->items[i], true, &tag);
        if (!result) result = check_about(mesh_name, sumac_constraints_fix_boundary(task->fixed, tag));
        if (!result && tag && task->mesh_info.node_tags) result = tag_note_hidden_nodes(task->mesh, tag);
    }
    return result;
}

static outcome create_operator(problem *task)
{
    const operator_settings *settings = &task->settings;
    const sumac_operator_options *options =
        SUMAC_OPERATOR(.constraints = task->fixed, .quadrature = settings->quadrature,
                       .points = settings->points, .precision = settings->precision,
                       .geometry = settings->geometry, .fields = task->fields,
                       .n_fields = settings->spaces.count);
    progress_stage("setting up the operator");
    sumac_status status = sumac_operator_create(task->device, task->space, task->physics, options, &task->op);
    /* A compiler's message starts with the physics' file. */
    return status == SUMAC_ERROR_COMPILE ? check(status) : check_about(mesh_name, status);
}

static outcome count_over_ranks(problem *task)
{
    sumac_operator_info *op = &task->op_info;
    int64_t *const counts[] = {&op->rows,         &op->columns,           &op->apply_bytes,
                               &op->affine_cells, &op->multilinear_cells, &op->stored_cells,
                               &op->masked_cells};
    const outcome result = ranks_sum(counts, sizeof counts / sizeof *counts);
    return result ? result : check(sumac_comm_max(ranks_comm(), &task->setup_seconds, 1));
}

static outcome create_vectors(problem *task)
{
    task->host = calloc(task->unknowns + 1, sizeof *task->host);
    if (!task->host)
        return REFUSE("%s: too little host memory for a vector of %" PRId64 " unknowns", mesh_name,
                      task->unknowns);
    sumac_status status =
        sumac_vector_create(task->device, task->unknowns, task->op_info.precision, &task->x);
    if (!status)
        status = sumac_vector_create(task->device, task->unknowns, task->op_info.precision, &task->y);
    return check_about(mesh_name, status);
}

outcome problem_set_up(problem *task)
{
    outcome result = create_spaces(task);
    if (!result) result = create_constraints(task);
    problem_end_step(task, STEP_SPACE);
    if (!result) result = opening_finish(&task->device);
    if (!result) result = check(sumac_device_get_info(task->device, &task->device_info));
    problem_end_step(task, STEP_DEVICE);
    if (!result) result = create_operator(task);
    for (int i = 0; i < task->parameters.count && !result; i++)
        result = parameter_set(task->op, task->parameters.items[i].name, task->parameters.items[i].formula);
    if (!result) result = check(sumac_device_wait(task->device));
    if (!result) result = check(sumac_operator_get_info(task->op, &task->op_info));
    problem_end_step(task, STEP_OPERATOR);
    task->setup_seconds = task->step_seconds[STEP_SPACE] + task->step_seconds[STEP_OPERATOR];
    task->unknowns = task->op_info.columns;
    if (!result) result = count_over_ranks(task);
    if (!result && task->op_info.rows != task->op_info.columns)
        result = REFUSE("%s: the program needs as many test as trial unknowns, but there are %" PRId64
                        " and %" PRId64,
                        problem_physics_name(task), task->op_info.rows, task->op_info.columns);
    return result ? result : create_vectors(task);
}

outcome problem_check_one_field(const problem *task, const char *command_name)
{
    sumac_space_info space = {.size = sizeof space};
    if (!sumac_space_get_info(task->space, &space) && space.unknowns != task->unknowns)
        return REFUSE("%s: %s takes a physics with one trial and one test field", problem_physics_name(task),
                      command_name);
    return OUTCOME_OK;
}

void problem_close(problem *task)
{
    free(task->host);
    sumac_vector_destroy(task->x);
    sumac_vector_destroy(task->y);
    sumac_operator_destroy(task->op);
    for (int i = 0; i < task->settings.spaces.count; i++) {
        sumac_space_destroy((sumac_space *)task->fields[i].space);
        free((char *)task->fields[i].name);
    }
    sumac_constraints_destroy(task->fixed);
    sumac_space_destroy(task->space);
    parameters_free(&task->parameters);
    sumac_physics_destroy(task->physics_from_file);
    sumac_mesh_destroy(task->mesh);
    sumac_device_destroy(task->device);
    opening_abandon();
}
