#include <math.h>
#include <sumac/parameters.h>

#include "core/threads.h"
#include "operator/operator.h"
#include "operator/promises/promises.h"
#include "setup/geometry.h"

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
    sumac_index row_size = 0;
    sumac_status status =
        vector_check(vector, name, form->device, form->precision, form_data_length(form, &wanted));
    if (!status)
        status = index_narrow((int64_t)wanted.size * form->instances * form_points(form),
                              "entries in a row of data", &row_size);
    if (status) return status;
    *data = wanted;
    keep_vector(&data->data, vector);
    return SUMAC_OK;
}

static sumac_status set_varying(operator_form *form, int place, const char *name, variation varies,
                                const sumac_vector *vector)
{
    form_data wanted = form->parameters[place];
    wanted.varies = varies;
    wanted.by_instance = true;
    wanted.by_instance = vector && vector->length == form_data_length(form, &wanted);
    return keep_data(form, &form->parameters[place], wanted, name, vector);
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

typedef struct {
    const char *name;
    sumac_function *function;
    void *context;
    int count;
    double *at_point; /* [count] */
    double *values;   /* [row][count][point] */
} sampler;

static sumac_status sample_row(const geometry_tables *tables, sumac_index row, const sampler *sample)
{
    const cell_geometry cell = geometry_load(tables, row);
    geometry_find_positions(&cell);
    for (int q = 0; q < tables->n_points; q++) {
        double x[3] = {0};
        for (int i = 0; i < cell.dim; i++) x[i] = geometry_position(&cell, q, i);
        sample->function(x, sample->at_point, sample->context);
        for (int e = 0; e < sample->count; e++) {
            if (!isfinite(sample->at_point[e]))
                return FAIL(SUMAC_ERROR_ARGUMENT, "the function for '%s' is not finite at (%g, %g, %g)",
                            sample->name, x[0], x[1], x[2]);
            sample->values[((int64_t)row * sample->count + e) * tables->n_points + q] = sample->at_point[e];
        }
    }
    return SUMAC_OK;
}

static sumac_status sample_function(const operator_form *form, sampler *sample, sumac_vector **vector)
{
    const int64_t length = size_product((int64_t)form->domain.n_rows * form_points(form), sample->count);
    geometry_tables tables;
    sumac_status status = geometry_tables_create(&form->domain, &form->points, &tables);
    if (!status) status = ALLOCATE(sample->at_point, sample->count);
    if (!status) status = ALLOCATE(sample->values, length);
    for (sumac_index k = 0; k < form->domain.n_active && !status; k++)
        status = sample_row(&tables, form->domain.active[k], sample);
    if (!status) status = sumac_vector_create(form->device, length, form->precision, vector);
    if (!status) status = sumac_vector_set_values(*vector, sample->values, length);
    free(sample->at_point);
    free(sample->values);
    geometry_tables_free(&tables);
    return status;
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
    if (!status)
        status = sample_function(form, &(sampler){name, function, context, count, NULL, NULL}, &vector);
    if (!status) status = set_varying(form, place, name, VARIES_BY_POINT, vector);
    sumac_vector_destroy(vector);
    return status ? status : promises_check_again(form, place);
}

sumac_status sumac_operator_set_cell_data(sumac_operator *op, const char *name, const sumac_vector *data)
{
    operator_form *form = NULL;
    int place = 0;
    sumac_status status = find_item(op, __func__, ROLE_PARAMETER, name, &form, &place);
    if (!status) status = set_varying(form, place, name, VARIES_BY_CELL, data);
    return status ? status : promises_check_again(form, place);
}

sumac_status sumac_operator_set_point_data(sumac_operator *op, const char *name, const sumac_vector *data)
{
    operator_form *form = NULL;
    int place = 0;
    sumac_status status = find_item(op, __func__, ROLE_PARAMETER, name, &form, &place);
    if (!status) status = set_varying(form, place, name, VARIES_BY_POINT, data);
    return status ? status : promises_check_again(form, place);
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

static void fill_positions(const geometry_tables *tables, double *positions)
{
#pragma omp parallel for num_threads(threads_available())
    for (sumac_index row = 0; row < tables->domain->n_rows; row++) {
        const cell_geometry cell = geometry_load(tables, row);
        double *to = positions + (int64_t)row * tables->n_points * cell.dim;
        geometry_find_positions(&cell);
        for (int q = 0; q < tables->n_points; q++)
            for (int i = 0; i < cell.dim; i++) *to++ = geometry_position(&cell, q, i);
    }
}

sumac_status sumac_operator_get_points(const sumac_operator *op, double *positions, int64_t length)
{
    operator_form *form = NULL;
    sumac_status status = operator_form_of(op, __func__, &form);
    if (!status)
        status = space_check_array(positions, "positions", length,
                                   (int64_t)form->domain.n_rows * form_points(form) * form->domain.mesh->dim);
    if (status) return status;
    geometry_tables tables;
    status = geometry_tables_create(&form->domain, &form->points, &tables);
    if (!status) fill_positions(&tables, positions);
    geometry_tables_free(&tables);
    return status;
}
