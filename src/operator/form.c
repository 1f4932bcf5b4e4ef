#include "operator/form.h"

#include <string.h>

#include "core/options.h"
#include "core/text.h"

/* The fields that a physics declares, role by role, and the space and constraints of each. */
typedef struct {
    physics_role role;
    int place;
    const physics_item *item;
    sumac_field given;
} declared_field;

typedef struct {
    int count;
    declared_field of[3 * PHYSICS_MAX_FIELDS];
} field_list;

static sumac_status check_options(const sumac_operator_options *options)
{
    sumac_status status = options_check_enum((int)options->precision, SUMAC_FLOAT32, "precision");
    if (!status) status = options_check_enum((int)options->geometry, SUMAC_GEOMETRY_STORED, "geometry");
    if (!status)
        status = options_check_enum((int)options->fixed_diagonal, SUMAC_FIXED_ZERO, "fixed_diagonal");
    if (!status) status = options_check_enum((int)options->domain, SUMAC_ON_FACES, "domain");
    if (!status && (options->n_fields < 0 || (options->n_fields && !options->fields)))
        status = FAIL(SUMAC_ERROR_ARGUMENT, "n_fields is %lld, but fields does not list so many",
                      (long long)options->n_fields);
    return status;
}

static sumac_status place_listed_field(const operator_form *form, const sumac_field *given, field_list *list)
{
    if (!given->name || !given->space)
        return FAIL(SUMAC_ERROR_ARGUMENT, "an entry of fields lacks its name or its space");
    for (declared_field *field = list->of; field < list->of + list->count; field++) {
        if (strcmp(field->item->name, given->name) != 0) continue;
        if (field->given.space)
            return FAIL(SUMAC_ERROR_ARGUMENT, "the field '%s' is listed twice", given->name);
        field->given = *given;
        return SUMAC_OK;
    }
    return FAIL(SUMAC_ERROR_ARGUMENT, "%s declares no field '%s'", form->source.physics.file, given->name);
}

/* A test field that the options do not list is like the trial field in its place. */
static sumac_status list_fields(const operator_form *form, const sumac_operator_options *options,
                                field_list *list)
{
    static const physics_role roles[] = {ROLE_TRIAL, ROLE_TEST, ROLE_FIELD};
    for (int r = 0; r < 3; r++)
        for (int f = 0; f < form_count(form, roles[r]); f++)
            list->of[list->count++] =
                (declared_field){roles[r], f, .item = &form->source.declaration.items[roles[r]][f]};
    sumac_status status = SUMAC_OK;
    for (int64_t k = 0; k < options->n_fields && !status; k++)
        status = place_listed_field(form, &options->fields[k], list);
    for (declared_field *field = list->of; field < list->of + list->count; field++) {
        if (!field->given.space && field->role == ROLE_TEST && field->place < form_count(form, ROLE_TRIAL))
            field->given = list->of[field->place].given;
        if (!field->given.space) field->given = (sumac_field){NULL, form->space, options->constraints};
    }
    return status;
}

/* A physics whose fields are all scalars has an instance for each component of its spaces. */
static int count_instances(const field_list *list)
{
    int instances = 1;
    for (const declared_field *field = list->of; field < list->of + list->count; field++) {
        const int components = field->given.space->components;
        if (field->item->type != ITEM_SCALAR) return 1;
        if (field->role != ROLE_FIELD && components > instances) instances = components;
    }
    return instances;
}

static bool same_masks(const sumac_space *a, const sumac_space *b)
{
    for (sumac_index cell = 0; cell < a->mesh->n_cells && a != b && (a->masks || b->masks); cell++)
        if (space_cell_mask(a, cell) != space_cell_mask(b, cell)) return false;
    return true;
}

static sumac_status add_field(operator_form *form, const declared_field *field)
{
    const physics_item *item = field->item;
    const sumac_space *space = field->given.space;
    const int declared = physics_components(item, space->mesh->dim);
    if (space->mesh != form->space->mesh)
        return FAIL(SUMAC_ERROR_ARGUMENT, "the space of '%s' is on another mesh than the operator's",
                    item->name);
    if (!same_masks(space, form->space))
        return FAIL(SUMAC_ERROR_ARGUMENT, "the space of '%s' has other masks than the operator's",
                    item->name);
    if (space->components != declared * form->instances &&
        (field->role != ROLE_FIELD || space->components != declared))
        return FAIL(SUMAC_ERROR_ARGUMENT, "%s: the field '%s' needs a space with %d component%s, not %d",
                    form->source.physics.file, item->name, declared * form->instances,
                    declared * form->instances == 1 ? "" : "s", space->components);
    if (field->role == ROLE_FIELD) return layout_add_field(&form->read_only[field->place], space, NULL);
    return layout_add_field(field->role == ROLE_TRIAL ? &form->trial : &form->test, space,
                            field->given.constraints);
}

/* The rule follows the highest degree of a field, or without trial and test fields of the form's space too.
 */
static sumac_status place_fields(operator_form *form, const sumac_operator_options *options)
{
    field_list list = {0};
    sumac_status status = list_fields(form, options, &list);
    form->instances = count_instances(&list);
    int degree = form_count(form, ROLE_TRIAL) || form_count(form, ROLE_TEST) ? 1 : form->space->degree;
    for (const declared_field *field = list.of; field < list.of + list.count && !status; field++) {
        status = add_field(form, field);
        if (field->given.space->degree > degree) degree = field->given.space->degree;
    }
    return status ? status : form_create_regions(form, options, degree);
}

static sumac_status check_physics(const operator_form *form)
{
    const char *file = form->source.physics.file;
    const int dim = form_dim(form);
    if (!physics_has_dimension(&form->source.declaration, dim))
        return FAIL(SUMAC_ERROR_ARGUMENT, "%s is declared only_%dd, but the mesh is %dD", file, 5 - dim, dim);
    if (form->source.declaration.normal && !form->on_faces)
        return FAIL(SUMAC_ERROR_ARGUMENT, "%s uses the normal, so its domain must be SUMAC_ON_FACES", file);
    return SUMAC_OK;
}

static sumac_status start_data(operator_form *form)
{
    const physics_declaration *declaration = &form->source.declaration;
    const int dim = form_dim(form);
    for (int k = 0; k < form_count(form, ROLE_OUTPUT); k++)
        form->outputs[k] = (form_data){physics_components(&declaration->items[ROLE_OUTPUT][k], dim),
                                       VARIES_BY_POINT, true, NULL, NULL};
    sumac_status status = SUMAC_OK;
    for (int k = 0; k < form_count(form, ROLE_PARAMETER) && !status; k++) {
        const physics_item *item = &declaration->items[ROLE_PARAMETER][k];
        form_data *parameter = &form->parameters[k];
        double initial[PHYSICS_MAX_COUNT] = {0};
        parameter->size = physics_components(item, dim);
        for (int e = 0; e < parameter->size; e++) initial[e] = item->initial;
        status = sumac_vector_create(form->device, (int64_t)parameter->size * form->instances,
                                     form->precision, &parameter->constant);
        if (!status) status = form_set_constant(form, k, initial, false);
    }
    return status;
}

/* Ranks that differed in these would not send what the others expect. */
static sumac_status agree_on_form(operator_form *form)
{
    sumac_comm *comm = form_comm(form);
    if (device_comm(form->device) != comm)
        return FAIL(SUMAC_ERROR_ARGUMENT,
                    "the device and the mesh span different ranks: pass one communicator to "
                    "sumac_device_open_on and to sumac_mesh_partition, or none to either");
    const int64_t summary =
        form->precision +
        16 * (form->trial.n_fields + 16 * (form->test.n_fields + 16 * form_count(form, ROLE_FIELD)));
    sumac_status status =
        comm_check_same(comm, SUMAC_OK, summary, "the precisions or the fields of the operator");
    status = layout_sign(comm, status, &form->trial);
    return layout_sign(comm, status, &form->test);
}

sumac_status form_create(sumac_device *device, const sumac_space *space, const sumac_physics *physics,
                         const sumac_operator_options *options, operator_form **out)
{
    operator_form *form = NULL;
    sumac_status status = check_options(options);
    if (!status) status = ALLOCATE(form, 1);
    if (status) return status;
    form->device = device_retain(device);
    form->space = space_retain(space);
    form->on_faces = options->domain == SUMAC_ON_FACES;
    form->precision = options->precision;
    form->quadrature = options->quadrature;
    form->geometry = options->geometry;
    status = physics_source_create(physics, &form->source);
    if (!status && options->tag) status = text_copy(options->tag, &form->tag);
    if (!status) status = check_physics(form);
    if (!status) status = place_fields(form, options);
    if (!status) status = start_data(form);
    if (!status) status = agree_on_form(form);
    if (status)
        form_release(form);
    else
        *out = form;
    return status;
}

void form_release(operator_form *form)
{
    if (!form || !owners_remove(&form->owners)) return;
    for (int k = 0; k < PHYSICS_MAX_PARAMETERS; k++) {
        sumac_vector_destroy(form->parameters[k].constant);
        sumac_vector_destroy(form->parameters[k].data);
    }
    for (int k = 0; k < PHYSICS_MAX_FIELDS; k++) {
        sumac_vector_destroy(form->outputs[k].data);
        sumac_vector_destroy(form->fields[k]);
        layout_free(&form->read_only[k]);
    }
    layout_free(&form->trial);
    layout_free(&form->test);
    for (int r = 0; r < form->n_regions; r++) {
        domain_free(&form->regions[r].domain);
        quadrature_free(&form->regions[r].quadrature);
    }
    free(form->regions);
    free(form->tag);
    physics_source_free(&form->source);
    sumac_space_destroy(form->space);
    sumac_device_destroy(form->device);
    free(form);
}

sumac_status form_find(const operator_form *form, physics_role role, const char *name, int *place)
{
    static const char *const kinds[ROLE_COUNT] = {
        [ROLE_TRIAL] = "trial field", [ROLE_FIELD] = "read-only field", [ROLE_PARAMETER] = "parameter",
        [ROLE_TEST] = "test field",   [ROLE_OUTPUT] = "output",         [ROLE_INTEGRAL] = "integral"};
    if (!name) return FAIL(SUMAC_ERROR_ARGUMENT, "the name of the %s is NULL", kinds[role]);
    *place = physics_find(&form->source.declaration, role, name);
    if (*place >= 0) return SUMAC_OK;
    text_buffer names = {0};
    for (int k = 0; k < form_count(form, role); k++)
        text_append(&names, "%s%s", k ? ", " : "", form_name(form, role, k));
    error_set("%s has no %s '%s'; it has %s", form->source.physics.file, kinds[role], name,
              names.chars ? names.chars : "none");
    text_free(&names);
    return SUMAC_ERROR_ARGUMENT;
}

sumac_status form_check_data(const operator_form *form, const form_data *data, const char *name)
{
    if (data->varies == VARIES_NOT || !data->data) return SUMAC_OK;
    return vector_check(data->data, name, form->device, form->precision, form_data_length(form, data));
}

data_layout form_data_layout(const operator_form *form, const form_region *region, const form_data *data)
{
    const bool varies = data->varies != VARIES_NOT, by_point = data->varies == VARIES_BY_POINT;
    data_layout layout = {.vector = varies ? data->data : data->constant,
                          .instances = data->by_instance ? form->instances : 1,
                          .entries = data->size,
                          .points = by_point ? region->quadrature.n_points : 1};
    const int64_t at_point = (int64_t)layout.instances * layout.entries;
    layout.row_size = at_point * layout.points;
    layout.row_step = varies ? layout.row_size : 0;
    layout.start = varies ? at_point * (by_point ? region->first_point : region->first_row) : 0;
    layout.length = layout.row_size * (varies ? region->domain.n_rows : 1);
    return layout;
}

sumac_status form_set_constant(operator_form *form, int parameter, const double *values, bool by_instance)
{
    form_data *data = &form->parameters[parameter];
    const int64_t length = data->constant->length;
    double *all = NULL;
    sumac_status status = ALLOCATE(all, length);
    if (status) return status;
    for (int64_t k = 0; k < length; k++) all[k] = values[by_instance ? k : k % data->size];
    status = sumac_vector_set_values(data->constant, all, length);
    free(all);
    if (status) return status;
    sumac_vector_destroy(data->data);
    *data = (form_data){data->size, VARIES_NOT, true, data->constant, NULL};
    return SUMAC_OK;
}
