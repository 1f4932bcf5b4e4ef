/* Arrays, mirrors and copies, with the book-keeping that all back ends share. */
#include <string.h>

#include "device/backend.h"

static sumac_status allocate(sumac_device *device, bool mirrored, int64_t bytes, device_array *array)
{
    *array = (device_array){0};
    if (bytes < 0) return FAIL(SUMAC_ERROR_ARGUMENT, "an array cannot have a negative size");
    void *data = NULL;
    const sumac_status status =
        bytes ? (mirrored ? device->backend.mirror : device->backend.allocate)(device, bytes, &data)
              : SUMAC_OK;
    if (status) return status;
    *array = (device_array){data, bytes};
    device->bytes_in_use += bytes;
    return SUMAC_OK;
}

sumac_status device_allocate(sumac_device *device, int64_t bytes, device_array *array)
{
    return allocate(device, false, bytes, array);
}

void device_free(sumac_device *device, device_array *array)
{
    if (array->data) {
        device->backend.free(device, array->data);
        device->bytes_in_use -= array->bytes;
    }
    *array = (device_array){0};
}

/* Whether a mirror is ordinary host memory. If not, it is allocated as the array that it will become. */
static bool is_staged(const sumac_device *device, int64_t bytes)
{
    return bytes > 0 && device->backend.kind != DEVICE_HOST && !device->backend.mirror;
}

sumac_status device_mirror_create(sumac_device *device, int64_t bytes, device_mirror *mirror)
{
    device_array memory = {0};
    const sumac_status status = is_staged(device, bytes)
                                    ? host_allocate(bytes, 0, &memory.data)
                                    : allocate(device, device->backend.mirror != NULL, bytes, &memory);
    *mirror = (device_mirror){memory.data, status ? 0 : bytes};
    return status;
}

sumac_status device_mirror_commit(sumac_device *device, device_mirror *mirror, device_array *array)
{
    sumac_status status = SUMAC_OK;
    if (is_staged(device, mirror->bytes)) {
        status = device_allocate(device, mirror->bytes, array);
        if (!status) status = device_upload(device, array->data, mirror->host, mirror->bytes);
        device_mirror_free(device, mirror);
    } else {
        *array = (device_array){mirror->host, mirror->bytes};
        *mirror = (device_mirror){0};
        if (array->bytes && device->backend.commit) status = device->backend.commit(device, &array->data);
        device->copies += array->bytes && !status;
    }
    if (status) device_free(device, array);
    return status;
}

void device_mirror_free(sumac_device *device, device_mirror *mirror)
{
    if (is_staged(device, mirror->bytes))
        free(mirror->host);
    else
        device_free(device, &(device_array){mirror->host, mirror->bytes});
    *mirror = (device_mirror){0};
}

static sumac_status copy_across(sumac_device *device, bool to_host, void *to, const void *from, int64_t bytes)
{
    device->copies += !to_host;
    return device->backend.copy_across ? device->backend.copy_across(device, to_host, to, from, bytes)
                                       : device->backend.copy(device, to, from, bytes);
}

sumac_status device_upload(sumac_device *device, void *to, const void *from, int64_t bytes)
{
    if (!bytes) return SUMAC_OK;
    const sumac_status status = copy_across(device, false, to, from, bytes);
    return status ? status : sumac_device_wait(device);
}

sumac_status device_download(sumac_device *device, void *to, const void *from, int64_t bytes)
{
    if (!bytes) return SUMAC_OK;
    const sumac_status status = copy_across(device, true, to, from, bytes);
    return status ? status : sumac_device_wait(device);
}

sumac_status device_copy(sumac_device *device, void *to, const void *from, int64_t bytes)
{
    return bytes && to != from ? device->backend.copy(device, to, from, bytes) : SUMAC_OK;
}

sumac_status device_follow(sumac_device *device, sumac_device *other)
{
    if (device == other) return SUMAC_OK;
    const device_backend *ours = &device->backend, *theirs = &other->backend;
    if (ours->order_streams && ours->kind == theirs->kind && !strcmp(ours->name, theirs->name))
        return ours->order_streams(other, other->stream, device, device->stream);
    return sumac_device_wait(other);
}

sumac_status device_transfer(sumac_device *target, void *to, sumac_device *source, const void *from,
                             int64_t bytes)
{
    if (!bytes) return SUMAC_OK;
    const bool to_host = target->backend.kind == DEVICE_HOST;
    if (to_host != (source->backend.kind == DEVICE_HOST))
        return copy_across(to_host ? source : target, to_host, to, from, bytes);
    sumac_status status = device_follow(target, source);
    if (!status) status = device_copy(target, to, from, bytes);
    if (!status) status = device_follow(source, target);
    return status;
}

sumac_status device_zero(sumac_device *device, void *to, int64_t bytes)
{
    return bytes ? device->backend.copy(device, to, NULL, bytes) : SUMAC_OK;
}

sumac_status device_check_pointer(const sumac_device *device, const void *data, int64_t bytes,
                                  size_t alignment, const char *what)
{
    if (!bytes) return SUMAC_OK;
    if (!data) return FAIL(SUMAC_ERROR_ARGUMENT, "%s is NULL", what);
    if ((uintptr_t)data % alignment)
        return FAIL(SUMAC_ERROR_ARGUMENT, "%s is not aligned to %zu bytes", what, alignment);
    return device->backend.check_pointer ? device->backend.check_pointer(device, data, bytes, what)
                                         : SUMAC_OK;
}
