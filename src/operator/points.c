#include "operator/points.h"

#include <math.h>
#include <sumac/parameters.h>

#include "core/threads.h"
#include "operator/operator.h"
#include "setup/geometry.h"

typedef struct {
    const char *name;
    sumac_function *function;
    void *context;
    int count;
    double *at_point; /* [count] */
} sampler;

/* `values` is [count][point]. */
static sumac_status sample_row(const sampler *sample, const geometry_tables *tables, sumac_index row,
                               double *values)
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
            values[(int64_t)e * tables->n_points + q] = sample->at_point[e];
        }
    }
    return SUMAC_OK;
}

static sumac_status sample_region(const sampler *sample, const form_region *region, double *values)
{
    geometry_tables tables;
    sumac_status status = geometry_tables_create(&region->domain, &region->quadrature, &tables);
    for (sumac_index k = 0; k < region->domain.n_active && !status; k++) {
        const sumac_index row = region->domain.active[k];
        status = sample_row(sample, &tables, row, values + region_point(region, row) * sample->count);
    }
    geometry_tables_free(&tables);
    return status;
}

sumac_status points_sample(const operator_form *form, const char *name, sumac_function *function,
                           void *context, int count, sumac_vector **vector)
{
    const int64_t length = size_product(form->n_points, count);
    sampler sample = {name, function, context, count, NULL};
    double *values = NULL;
    sumac_status status = ALLOCATE(sample.at_point, count);
    if (!status) status = ALLOCATE(values, length);
    for (int r = 0; r < form->n_regions && !status; r++)
        status = sample_region(&sample, &form->regions[r], values);
    if (!status) status = sumac_vector_create(form->device, length, form->precision, vector);
    if (!status) status = sumac_vector_set_values(*vector, values, length);
    free(sample.at_point);
    free(values);
    return status;
}

static sumac_status fill_positions(const form_region *region, double *positions)
{
    geometry_tables tables;
    const sumac_status status = geometry_tables_create(&region->domain, &region->quadrature, &tables);
    const sumac_index n_rows = status ? 0 : region->domain.n_rows;
#pragma omp parallel for num_threads(threads_available())
    for (sumac_index row = 0; row < n_rows; row++) {
        const cell_geometry cell = geometry_load(&tables, row);
        double *to = positions + region_point(region, row) * cell.dim;
        geometry_find_positions(&cell);
        for (int q = 0; q < tables.n_points; q++)
            for (int i = 0; i < cell.dim; i++) *to++ = geometry_position(&cell, q, i);
    }
    geometry_tables_free(&tables);
    return status;
}

sumac_status sumac_operator_get_points(const sumac_operator *op, double *positions, int64_t length)
{
    operator_form *form = NULL;
    sumac_status status = operator_form_of(op, __func__, &form);
    if (!status) status = space_check_array(positions, "positions", length, form->n_points * form_dim(form));
    for (int r = 0; !status && r < form->n_regions; r++)
        status = fill_positions(&form->regions[r], positions);
    return status;
}

sumac_status sumac_operator_get_row_offsets(const sumac_operator *op, int64_t *offsets, int64_t length)
{
    operator_form *form = NULL;
    sumac_status status = operator_form_of(op, __func__, &form);
    if (!status) status = space_check_array(offsets, "offsets", length, form->n_rows + 1);
    if (status) return status;
    for (const form_region *region = form->regions; region < form->regions + form->n_regions; region++)
        for (sumac_index row = 0; row < region->domain.n_rows; row++) *offsets++ = region_point(region, row);
    *offsets = form->n_points;
    return SUMAC_OK;
}
