/* Arrays, mirrors and copies, with the book-keeping that all back ends share. */
#include "device/backend.h"

static sumac_status check_size(int64_t bytes)
{
    return bytes < 0 ? FAIL(SUMAC_ERROR_ARGUMENT, "an array cannot have a negative size") : SUMAC_OK;
}

sumac_status device_allocate(sumac_device *device, int64_t bytes, device_array *array)
{
    *array = (device_array){0};
    void *data = NULL;
    sumac_status status = check_size(bytes);
    if (!status && bytes) status = device->backend->allocate(device, bytes, &data);
    if (status) return status;
    *array = (device_array){data, bytes};
    device->bytes_in_use += bytes;
    return SUMAC_OK;
}

void device_free(sumac_device *device, device_array *array)
{
    if (array->data) {
        device->backend->free(device, array->data);
        device->bytes_in_use -= array->bytes;
    }
    *array = (device_array){0};
}

/* Where the device's memory is the host's, a mirror is allocated as the array that it will become. */
static bool mirror_is_array(const sumac_device *device)
{
    return device->backend->kind == DEVICE_HOST && !device->backend->mirror;
}

static sumac_status allocate_mirror(sumac_device *device, device_array *memory)
{
    if (device->backend->mirror) return device->backend->mirror(device, memory->bytes, &memory->data);
    return mirror_is_array(device) ? device_allocate(device, memory->bytes, memory)
                                   : host_allocate(memory->bytes, 0, &memory->data);
}

sumac_status device_mirror_create(sumac_device *device, int64_t bytes, device_mirror *mirror)
{
    device_array memory = {.bytes = bytes};
    sumac_status status = check_size(bytes);
    if (!status && bytes) status = allocate_mirror(device, &memory);
    *mirror = status ? (device_mirror){0} : (device_mirror){memory.data, bytes};
    return status;
}

static sumac_status commit_by_backend(sumac_device *device, device_mirror *mirror, device_array *array)
{
    *array = (device_array){0};
    const sumac_status status = device->backend->commit(device, mirror->host, &array->data);
    if (!status) {
        array->bytes = mirror->bytes;
        device->bytes_in_use += mirror->bytes;
        device->copies++;
        mirror->host = NULL;
    }
    device_mirror_free(device, mirror);
    return status;
}

sumac_status device_mirror_commit(sumac_device *device, device_mirror *mirror, device_array *array)
{
    if (device->backend->commit && mirror->bytes) return commit_by_backend(device, mirror, array);
    if (mirror_is_array(device)) {
        *array = (device_array){mirror->host, mirror->bytes};
        *mirror = (device_mirror){0};
        if (array->bytes) device->copies++;
        return SUMAC_OK;
    }
    sumac_status status = device_allocate(device, mirror->bytes, array);
    if (!status) status = device_upload(device, array->data, mirror->host, mirror->bytes);
    if (status) device_free(device, array);
    device_mirror_free(device, mirror);
    return status;
}

void device_mirror_free(sumac_device *device, device_mirror *mirror)
{
    if (mirror->host && mirror_is_array(device))
        device_free(device, &(device_array){mirror->host, mirror->bytes});
    else if (mirror->host && device->backend->mirror)
        device->backend->free(device, mirror->host);
    else
        free(mirror->host);
    *mirror = (device_mirror){0};
}

static sumac_status enqueue_upload(sumac_device *device, void *to, const void *from, int64_t bytes)
{
    const device_backend *backend = device->backend;
    device->copies++;
    return (backend->upload ? backend->upload : backend->copy)(device, to, from, bytes);
}

static sumac_status enqueue_download(sumac_device *device, void *to, const void *from, int64_t bytes)
{
    const device_backend *backend = device->backend;
    return (backend->download ? backend->download : backend->copy)(device, to, from, bytes);
}

sumac_status device_upload(sumac_device *device, void *to, const void *from, int64_t bytes)
{
    if (!bytes) return SUMAC_OK;
    const sumac_status status = enqueue_upload(device, to, from, bytes);
    return status ? status : sumac_device_wait(device);
}

sumac_status device_download(sumac_device *device, void *to, const void *from, int64_t bytes)
{
    if (!bytes) return SUMAC_OK;
    const sumac_status status = enqueue_download(device, to, from, bytes);
    return status ? status : sumac_device_wait(device);
}

sumac_status device_copy(sumac_device *device, void *to, const void *from, int64_t bytes)
{
    return bytes && to != from ? device->backend->copy(device, to, from, bytes) : SUMAC_OK;
}

sumac_status device_follow(sumac_device *device, sumac_device *other)
{
    if (device == other || !other->backend->wait) return SUMAC_OK;
    return device->backend == other->backend ? device->backend->follow(device, other)
                                             : sumac_device_wait(other);
}

sumac_status device_transfer(sumac_device *target, void *to, sumac_device *source, const void *from,
                             int64_t bytes)
{
    if (!bytes) return SUMAC_OK;
    const bool from_host = source->backend->kind == DEVICE_HOST;
    const bool to_host = target->backend->kind == DEVICE_HOST;
    if (to_host && !from_host) return enqueue_download(source, to, from, bytes);
    if (from_host && !to_host) return enqueue_upload(target, to, from, bytes);
    sumac_status status = device_follow(target, source);
    if (!status) status = device_copy(target, to, from, bytes);
    if (!status) status = device_follow(source, target);
    return status;
}

sumac_status device_zero(sumac_device *device, void *to, int64_t bytes)
{
    return bytes ? device->backend->zero(device, to, bytes) : SUMAC_OK;
}

sumac_status device_check_pointer(const sumac_device *device, const void *data, int64_t bytes,
                                  size_t alignment, const char *what)
{
    if (!bytes) return SUMAC_OK;
    if (!data) return FAIL(SUMAC_ERROR_ARGUMENT, "%s is NULL", what);
    if ((uintptr_t)data % alignment)
        return FAIL(SUMAC_ERROR_ARGUMENT, "%s is not aligned to %zu bytes", what, alignment);
    const device_backend *backend = device->backend;
    return backend->check_pointer ? backend->check_pointer(device, data, bytes, what) : SUMAC_OK;
}
