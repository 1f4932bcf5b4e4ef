/* Opening a device by name, and what every device answers. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <sumac/kokkos.h>

#include "core/lock.h"
#include "core/options.h"
#include "device/backend.h"
#include "device/cuda/launch.h"

sumac_status device_open_backend(const device_backend *backend, int index, sumac_device **out)
{
    sumac_device *device = NULL;
    sumac_status status = ALLOCATE(device, 1);
    if (status) return status;
    device->backend = *backend;
    device->index = index;
    device->fork_depth = fork_depth();
    device->lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    status = backend->open(device, index);
    if (status)
        sumac_device_destroy(device);
    else
        *out = device;
    return status;
}

static sumac_status open_best(int gpu, sumac_device **device)
{
    if (!device_open_backend(&cuda_backend, gpu, device)) return SUMAC_OK;
    char note[sizeof(*device)->note];
    (void)snprintf(note, sizeof note, "%s", sumac_last_error());
    const sumac_status status = device_open_backend(&host_backend, 0, device);
    if (!status) memcpy((*device)->note, note, sizeof note);
    return status;
}

/* Whether `name` is "FAMILY" or "FAMILY:N". Only the second sets `index`. */
static bool match_numbered(const char *name, const char *family, int *index)
{
    const size_t length = strlen(family);
    if (strncmp(name, family, length) != 0) return false;
    const char *rest = name + length;
    if (!*rest) return true;
    if (rest[0] != ':' || !isdigit((unsigned char)rest[1])) return false;
    char *end = NULL;
    const long number = strtol(rest + 1, &end, 10);
    if (*end || number > INT32_MAX) return false;
    *index = (int)number;
    return true;
}

sumac_status sumac_device_open(const char *name, sumac_device **device)
{
    if (!device) return REQUIRE(device);
    *device = NULL;
    return name ? device_open_at(name, 0, device) : REQUIRE(name);
}

sumac_status device_open_at(const char *name, int place, sumac_device **device)
{
    if (!strcmp(name, "cpu")) return device_open_backend(&host_backend, 0, device);
    int n_gpus = 0;
    int index = place && !cuda_count_devices(&n_gpus) && n_gpus ? place % n_gpus : 0;
    if (!strcmp(name, "auto")) return open_best(index, device);
    if (match_numbered(name, "cuda", &index)) return device_open_backend(&cuda_backend, index, device);
    if (match_numbered(name, "pinned", &index)) return device_open_backend(&pinned_backend, index, device);
    if (!strcmp(name, "kokkos")) return sumac_device_open_kokkos(NULL, device);
    if (!strcmp(name, "kokkos:portable"))
        return sumac_device_open_kokkos(SUMAC_KOKKOS(.choice = SUMAC_KOKKOS_PORTABLE), device);
    return FAIL(
        SUMAC_ERROR_ARGUMENT,
        "there is no device \"%.100s\": use cpu, cuda, cuda:N, pinned, kokkos, kokkos:portable or auto",
        name);
}

sumac_status device_open_staging(const sumac_device *gpu, sumac_device **staging)
{
    return device_open_backend(&pinned_backend, gpu->index, staging);
}

device_ranks *device_ranks_of(const sumac_device *device)
{
    return (device_ranks *)&device->ranks;
}

void sumac_device_destroy(sumac_device *device)
{
    if (!device || !owners_remove(&device->owners)) return;
    if (device->workspace.state) device->workspace.release(device, device->workspace.state);
    if (device->workspace.scratch) device->backend.free(device, device->workspace.scratch);
    if (device->backend.close) device->backend.close(device);
    if (device->ranks.comm) device->ranks.release(device->ranks.comm);
    free(device);
}

sumac_status sumac_device_get_info(const sumac_device *device, sumac_device_info *info)
{
    if (!device) return info_refuse(info, REQUIRE(device));
    const sumac_device_info ours = {
        .backend = device->backend.name,
        .name = device->name,
        .description = device->description,
        .note = device->note,
        .memory = device->memory,
        .bytes_in_use = device->bytes_in_use,
        .copies = device->copies,
        .gpu = device->backend.kind == DEVICE_CUDA ? device->index : -1,
        .stream = device->stream,
    };
    return INFO_WRITE(info, ours);
}

sumac_status sumac_device_count_gpus(int *count)
{
    if (!count) return REQUIRE(count);
    *count = 0;
    return cuda_count_devices(count);
}

sumac_status sumac_device_set_stream(sumac_device *device, void *stream)
{
    if (!device) return REQUIRE(device);
    if (device->kokkos && stream != device->stream)
        return FAIL(
            SUMAC_ERROR_ARGUMENT,
            "the streams of %s are Kokkos's: open it on an execution space instance that has this one",
            device->name);
    if (stream && !device->backend.order_streams)
        return FAIL(SUMAC_ERROR_ARGUMENT, "%s has no streams: pass NULL", device->name);
    device->stream = stream;
    return SUMAC_OK;
}

void *cuda_get_stream(const sumac_device *device)
{
    return device->stream;
}

sumac_status sumac_device_order_streams(sumac_device *device, void *first, void *then)
{
    if (!device) return REQUIRE(device);
    if (device->backend.order_streams) return device->backend.order_streams(device, first, device, then);
    return first || then ? FAIL(SUMAC_ERROR_ARGUMENT, "%s has no streams: pass NULL", device->name)
                         : SUMAC_OK;
}

sumac_status sumac_device_wait(sumac_device *device)
{
    if (!device) return REQUIRE(device);
    return device->backend.wait ? device->backend.wait(device) : SUMAC_OK;
}

device_kind device_get_kind(const sumac_device *device)
{
    return device->backend.kind;
}

sumac_device *device_retain(sumac_device *device)
{
    owners_add(&device->owners);
    return device;
}

const char *device_name(const sumac_device *device)
{
    return device->name;
}

bool device_same_memory(const sumac_device *a, const sumac_device *b)
{
    return a->backend.kind == b->backend.kind && (a->backend.kind == DEVICE_HOST || a->index == b->index);
}

int64_t device_copy_count(const sumac_device *device)
{
    return device->copies;
}

sumac_status device_lock_workspace(sumac_device *device, device_workspace **workspace)
{
    /* A thread that the child lacks may hold the lock. */
    if (device->fork_depth != fork_depth())
        return FAIL(SUMAC_ERROR_DEVICE,
                    "%s was opened before a fork, and a child cannot use its parent's GPU: "
                    "start the process with exec or spawn",
                    device->name);
    (void)pthread_mutex_lock(&device->lock);
    *workspace = &device->workspace;
    if (device->workspace.scratch) return SUMAC_OK;
    const sumac_status status =
        device->backend.allocate(device, DEVICE_SCRATCH_BYTES, &device->workspace.scratch);
    if (status) device_unlock_workspace(device);
    return status;
}

void device_unlock_workspace(sumac_device *device)
{
    (void)pthread_mutex_unlock(&device->lock);
}
