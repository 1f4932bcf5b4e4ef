/* The calls that give a form its parameters, read-only fields and outputs. */
#include <math.h>
#include <sumac/parameters.h>

#include "operator/operator.h"
#include "operator/promises/promises.h"

static sumac_status find_item(const sumac_operator *op, const char *call, physics_role role, const char *name,
                              operator_form **form, int *place)
{
    const sumac_status status = operator_form_of(op, call, form);
    return status ? status : form_find(*form, role, name, place);
}

static sumac_status check_count(const operator_form *form, int place, const char *name, int count)
{
    const int size = form->parameters[place].size;
    if (count == size || count == size * form->instances) return SUMAC_OK;
    if (form->instances == 1)
        return FAIL(SUMAC_ERROR_ARGUMENT, "the parameter '%s' has %d entries, not %d", name, size, count);
    return FAIL(SUMAC_ERROR_ARGUMENT, "the parameter '%s' has %d entries, or %d for all components, not %d",
                name, size, size * form->instances, count);
}

static void keep_vector(sumac_vector **place, const sumac_vector *vector)
{
    sumac_vector *old = *place;
    *place = vector ? vector_retain(vector) : NULL;
    sumac_vector_destroy(old);
}

/* Sets `data` to `wanted` with this vector, if that has the right length. */
static sumac_status keep_data(const operator_form *form, form_data *data, form_data wanted, const char *name,
                              const sumac_vector *vector)
{
    sumac_status status =
        vector_check(vector, name, form->device, form->precision, form_data_length(form, &wanted));
    for (int r = 0; r < form->n_regions && !status; r++)
        status = index_narrow((int64_t)wanted.size * form->instances * form->regions[r].quadrature.n_points,
                              "entries in a row of data", &(sumac_index){0});
    if (status) return status;
    *data = wanted;
    keep_vector(&data->data, vector);
    return SUMAC_OK;
}

/* The vector's length tells whether it has entries for each instance. */
static sumac_status keep_varying(operator_form *form, int place, variation varies, const sumac_vector *vector)
{
    form_data wanted = form->parameters[place];
    wanted.varies = varies;
    wanted.by_instance = true;
    wanted.by_instance = vector && vector->length == form_data_length(form, &wanted);
    return keep_data(form, &form->parameters[place], wanted, form_name(form, ROLE_PARAMETER, place), vector);
}

static sumac_status set_varying(sumac_operator *op, const char *call, const char *name, variation varies,
                                const sumac_vector *vector)
{
    operator_form *form = NULL;
    int place = 0;
    sumac_status status = find_item(op, call, ROLE_PARAMETER, name, &form, &place);
    if (!status) status = keep_varying(form, place, varies, vector);
    return status ? status : promises_check_again(form, place);
}

sumac_status sumac_operator_set_parameter(sumac_operator *op, const char *name, const double *values,
                                          int count)
{
    operator_form *form = NULL;
    int place = 0;
    sumac_status status = find_item(op, __func__, ROLE_PARAMETER, name, &form, &place);
    if (!status) status = REQUIRE(values);
    if (!status) status = check_count(form, place, name, count);
    for (int k = 0; k < count && !status; k++)
        if (isnan(values[k]))
            status = FAIL(SUMAC_ERROR_ARGUMENT, "entry %d of the parameter '%s' is not a number", k, name);
    if (!status) status = form_set_constant(form, place, values, count != form->parameters[place].size);
    return status ? status : promises_check_again(form, place);
}

sumac_status sumac_operator_set_function(sumac_operator *op, const char *name, sumac_function *function,
                                         void *context, int count)
{
    operator_form *form = NULL;
    sumac_vector *vector = NULL;
    int place = 0;
    sumac_status status = find_item(op, __func__, ROLE_PARAMETER, name, &form, &place);
    if (!status) status = REQUIRE(function);
    if (!status) status = check_count(form, place, name, count);
    if (!status) status = form_sample(form, &(point_function){name, function, context, count}, &vector);
    if (!status) status = keep_varying(form, place, VARIES_BY_POINT, vector);
    sumac_vector_destroy(vector); /* before the probes, which distrust zeros in a vector that is shared */
    return status ? status : promises_check_again(form, place);
}

sumac_status sumac_operator_set_cell_data(sumac_operator *op, const char *name, const sumac_vector *data)
{
    return set_varying(op, __func__, name, VARIES_BY_CELL, data);
}

sumac_status sumac_operator_set_point_data(sumac_operator *op, const char *name, const sumac_vector *data)
{
    return set_varying(op, __func__, name, VARIES_BY_POINT, data);
}

sumac_status sumac_operator_set_field(sumac_operator *op, const char *name, const sumac_vector *unknowns)
{
    operator_form *form = NULL;
    int place = 0;
    sumac_status status = find_item(op, __func__, ROLE_FIELD, name, &form, &place);
    if (!status)
        status = vector_check(unknowns, name, form->device, form->precision, form->read_only[place].length);
    if (!status) keep_vector(&form->fields[place], unknowns);
    return status;
}

sumac_status sumac_operator_set_output(sumac_operator *op, const char *name, sumac_vector *data)
{
    operator_form *form = NULL;
    int place = 0;
    const sumac_status status = find_item(op, __func__, ROLE_OUTPUT, name, &form, &place);
    if (status) return status;
    if (data) return keep_data(form, &form->outputs[place], form->outputs[place], name, data);
    keep_vector(&form->outputs[place].data, NULL);
    return SUMAC_OK;
}
