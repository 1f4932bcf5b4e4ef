/* Creating vectors and views, and copying their entries to and from the host. */
#include "linalg/vector.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <sumac/kokkos.h>

#include "core/options.h"

enum {
    STAGED_ENTRIES = 1 << 20
};

static sumac_status check_sizes(int64_t length, sumac_precision precision)
{
    if (length < 0) return FAIL(SUMAC_ERROR_ARGUMENT, "a vector cannot have %" PRId64 " entries", length);
    return options_check_enum((int)precision, SUMAC_FLOAT32, "precision");
}

static sumac_status create_handle(sumac_device *device, void *data, int64_t length, sumac_precision precision,
                                  sumac_vector **vector)
{
    const sumac_status status = ALLOCATE(*vector, 1);
    if (!status) **vector = vector_view(device_retain(device), data, length, precision);
    return status;
}

sumac_status sumac_vector_create(sumac_device *device, int64_t length, sumac_precision precision,
                                 sumac_vector **vector)
{
    if (!vector) return REQUIRE(vector);
    *vector = NULL;
    device_array storage = {0};
    sumac_status status = REQUIRE(device);
    if (!status) status = check_sizes(length, precision);
    if (!status)
        status = device_allocate(device, size_product(length, (int64_t)precision_size(precision)), &storage);
    if (!status) status = device_zero(device, storage.data, storage.bytes);
    /* The zeros must also be there for a stream that is set later. */
    if (!status) status = sumac_device_wait(device);
    if (!status) status = create_handle(device, storage.data, length, precision, vector);
    if (status) {
        device_free(device, &storage);
    } else {
        (*vector)->storage = storage;
        (*vector)->resizable = true;
    }
    return status;
}

sumac_status sumac_vector_wrap(sumac_device *device, void *data, int64_t length, sumac_precision precision,
                               sumac_vector **vector)
{
    if (!vector) return REQUIRE(vector);
    *vector = NULL;
    const size_t size = precision_size(precision);
    sumac_status status = REQUIRE(device);
    if (!status) status = check_sizes(length, precision);
    if (!status)
        status = device_check_pointer(device, data, size_product(length, (int64_t)size), size, "the array");
    if (!status) status = create_handle(device, data, length, precision, vector);
    return status;
}

sumac_status sumac_kokkos_wrap(sumac_device *device, void *data, int64_t length, int64_t span,
                               sumac_precision precision, sumac_vector **vector)
{
    if (!vector) return REQUIRE(vector);
    *vector = NULL;
    if (length && span != length)
        return FAIL(SUMAC_ERROR_ARGUMENT,
                    "the View is not contiguous: its %" PRId64 " entries are spread over %" PRId64, length,
                    span);
    return sumac_vector_wrap(device, data, length, precision, vector);
}

sumac_status sumac_vector_view(const sumac_vector *vector, int64_t first, int64_t length, sumac_vector **view)
{
    if (view) *view = NULL;
    if (REQUIRE(view) || REQUIRE(vector)) return SUMAC_ERROR_ARGUMENT;
    if (first < 0 || length < 0 || length > vector->length - first)
        return FAIL(SUMAC_ERROR_ARGUMENT,
                    "a view of %" PRId64 " entries from %" PRId64 " on does not fit a vector of %" PRId64,
                    length, first, vector->length);
    const sumac_status status = create_handle(vector->device, vector_range(vector, first, length).data,
                                              length, vector->precision, view);
    if (!status) (*view)->whole = vector_retain(vector);
    return status;
}

void sumac_vector_destroy(sumac_vector *vector)
{
    if (!vector || !owners_remove(&vector->owners)) return;
    device_free(vector->device, &vector->storage);
    sumac_vector_destroy(vector->whole);
    sumac_device_destroy(vector->device);
    free(vector);
}

sumac_vector *vector_retain(const sumac_vector *vector)
{
    owners_add(&vector->owners);
    return (sumac_vector *)vector;
}

sumac_status sumac_vector_get_info(const sumac_vector *vector, sumac_vector_info *info)
{
    if (!vector) return info_refuse(info, REQUIRE(vector));
    const sumac_vector_info ours = {
        .length = vector->length,
        .precision = vector->precision,
        .device = vector->device,
        .data = vector->data,
    };
    return INFO_WRITE(info, ours);
}

sumac_status vector_check(const sumac_vector *vector, const char *what, const sumac_device *device,
                          sumac_precision precision, int64_t length)
{
    if (!vector) return FAIL(SUMAC_ERROR_ARGUMENT, "%s is NULL", what);
    if (!device_same_memory(vector->device, device))
        return FAIL(SUMAC_ERROR_ARGUMENT, "%s is on the device %s, and must be on %s", what,
                    device_name(vector->device), device_name(device));
    if (vector->precision != precision)
        return FAIL(SUMAC_ERROR_ARGUMENT, "%s has the precision %s, and must have %s", what,
                    precision_name(vector->precision), precision_name(precision));
    if (vector->length != length)
        return FAIL(SUMAC_ERROR_ARGUMENT, "%s has %" PRId64 " entries, and must have %" PRId64, what,
                    vector->length, length);
    return SUMAC_OK;
}

bool vector_overlaps(const sumac_vector *a, const sumac_vector *b)
{
    const uintptr_t first = (uintptr_t)a->data;
    const uintptr_t second = (uintptr_t)b->data;
    return a->length && b->length && first < second + (uintptr_t)vector_bytes(b) &&
           second < first + (uintptr_t)vector_bytes(a);
}

sumac_status vector_check_resize(const sumac_vector *vector, int64_t length)
{
    if (vector->length == length || (vector->resizable && !vector->owners.others)) return SUMAC_OK;
    return FAIL(SUMAC_ERROR_ARGUMENT,
                "the destination has %" PRId64 " entries and needs %" PRId64 ", but cannot be resized: %s",
                vector->length, length,
                vector->resizable ? "another object holds it" : "it borrows its memory");
}

void vector_swap(sumac_vector *a, sumac_vector *b)
{
    const device_array storage = a->storage;
    const int64_t length = a->length;
    a->storage = b->storage;
    a->length = b->length;
    b->storage = storage;
    b->length = length;
    a->data = a->storage.data;
    b->data = b->storage.data;
}

sumac_status scalar_check(double value, const char *what, sumac_precision precision)
{
    if (fabs(value) <= (precision == SUMAC_FLOAT32 ? FLT_MAX : DBL_MAX)) return SUMAC_OK;
    return FAIL(SUMAC_ERROR_ARGUMENT, "%s is %g, which is not finite in %s", what, value,
                precision_name(precision));
}

static sumac_status check_values(const sumac_vector *vector, const double *values, int64_t length)
{
    if (!vector) return FAIL(SUMAC_ERROR_ARGUMENT, "the vector is NULL");
    if (length != vector->length)
        return FAIL(SUMAC_ERROR_ARGUMENT, "the array has %" PRId64 " entries, and the vector has %" PRId64,
                    length, vector->length);
    return values || !length ? SUMAC_OK : FAIL(SUMAC_ERROR_ARGUMENT, "the array of values is NULL");
}

/* A float32 vector is converted on the host, piece by piece. `values` is written only if not `uploads`. */
static sumac_status copy_values(const sumac_vector *vector, bool uploads, double *values, int64_t length)
{
    const bool converts = vector && vector->precision == SUMAC_FLOAT32;
    const int64_t piece = converts && length > STAGED_ENTRIES ? STAGED_ENTRIES : length;
    float *stage = NULL;
    sumac_status status = check_values(vector, values, length);
    if (!status && converts) status = ALLOCATE(stage, piece);
    for (int64_t at = 0; !status && at < length; at += piece) {
        const sumac_vector range = vector_range(vector, at, length - at < piece ? length - at : piece);
        void *host = converts ? (void *)stage : values;
        for (int64_t i = 0; converts && uploads && i < range.length; i++) stage[i] = (float)values[at + i];
        status = uploads ? device_upload(vector->device, range.data, host, vector_bytes(&range))
                         : device_download(vector->device, host, range.data, vector_bytes(&range));
        for (int64_t i = 0; converts && !uploads && !status && i < range.length; i++)
            values[at + i] = stage[i];
    }
    free(stage);
    return status;
}

sumac_status sumac_vector_set_values(sumac_vector *vector, const double *values, int64_t length)
{
    return copy_values(vector, true, (double *)values, length);
}

sumac_status sumac_vector_get_values(const sumac_vector *vector, double *values, int64_t length)
{
    return copy_values(vector, false, values, length);
}
