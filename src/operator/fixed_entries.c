/* The fixed entries of a vector on any device. The constraints keep a copy of their list on the device of the
 * latest call. */
#include <math.h>

#include "linalg/vector.h"
#include "space/constraints.h"

typedef struct {
    sumac_device *device; /* kept alive */
    device_array unknowns;
    device_array values;
    double largest; /* in magnitude */
} device_list;

static void discard_list(void *cache)
{
    device_list *list = cache;
    if (!list) return;
    device_free(list->device, &list->unknowns);
    device_free(list->device, &list->values);
    sumac_device_destroy(list->device);
    free(list);
}

static sumac_status upload(sumac_device *device, const void *host, int64_t bytes, device_array *array)
{
    const sumac_status status = device_allocate(device, bytes, array);
    return status ? status : device_upload(device, array->data, host, bytes);
}

static sumac_status keep_list_on(sumac_device *device, sumac_constraints *constraints)
{
    device_list *list = constraints->cache;
    if (list && list->device == device) return SUMAC_OK;
    const fixed_list *fixed = &constraints->fixed;
    sumac_status status = ALLOCATE(list, 1);
    if (status) return status;
    list->device = device_retain(device);
    for (sumac_index k = 0; k < fixed->count; k++)
        list->largest = fmax(list->largest, fabs(fixed->values[k]));
    status = upload(device, fixed->unknowns, fixed->count * (int64_t)sizeof(sumac_index), &list->unknowns);
    if (!status)
        status = upload(device, fixed->values, fixed->count * (int64_t)sizeof(double), &list->values);
    discard_list(status ? list : constraints->cache);
    if (!status) constraints->cache = list;
    constraints->discard = discard_list;
    return status;
}

static sumac_status set_entries(sumac_constraints *constraints, bool to_values, sumac_vector *x)
{
    if (REQUIRE(constraints) || REQUIRE(x)) return SUMAC_ERROR_ARGUMENT;
    sumac_status status = vector_check(x, "x", x->device, x->precision, constraints->space->n_unknowns);
    if (status || !constraints->fixed.count) return status;
    status = keep_list_on(x->device, constraints);
    const device_list *list = constraints->cache;
    if (!status && to_values) status = scalar_check(list->largest, "the largest fixed value", x->precision);
    if (!status)
        status = vector_scatter(constraints->fixed.count, list->unknowns.data,
                                to_values ? list->values.data : NULL, x);
    return status;
}

sumac_status sumac_constraints_write(sumac_constraints *constraints, sumac_vector *x)
{
    return set_entries(constraints, true, x);
}

sumac_status sumac_constraints_zero(sumac_constraints *constraints, sumac_vector *x)
{
    return set_entries(constraints, false, x);
}
