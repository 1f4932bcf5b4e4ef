/* A Kokkos device is opened as the CPU or a GPU. Kokkos then takes over its allocations, and its copies
 * between host and device. */
#include "device/kokkos/device.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "core/module.h"
#include "core/options.h"
#include "device/backend.h"

const kokkos_device *kokkos_of(const sumac_device *device)
{
    return device->kokkos;
}

sumac_status kokkos_check(sumac_status status, const shim_message *message)
{
    return status ? FAIL(status, "Kokkos: %s", message->text) : SUMAC_OK;
}

static const device_backend *base_of(const sumac_device *device)
{
    return device->backend.kind == DEVICE_CUDA ? &cuda_backend : &host_backend;
}

static void close_device(sumac_device *device)
{
    device->kokkos->shim->close(device->kokkos->space);
    free(device->kokkos);
    if (base_of(device)->close) base_of(device)->close(device);
}

/* The driver reports a kernel's fault where Kokkos would abort. */
static sumac_status wait_for_space(sumac_device *device)
{
    shim_message message;
    if (base_of(device)->wait && device->kokkos->shim->is_running()) return base_of(device)->wait(device);
    return kokkos_check(device->kokkos->shim->fence(device->kokkos->space, &message), &message);
}

static sumac_status make_view(sumac_device *device, int64_t bytes, bool mirrored, void **data)
{
    const bool on_host = device->backend.kind == DEVICE_HOST;
    shim_message message;
    *data = NULL;
    /* Linux may grant more than it has, and then kill the process that touches it. */
    if (bytes > device->memory - device->bytes_in_use)
        return FAIL(SUMAC_ERROR_MEMORY, "out of %s memory on %s: %.4g MB more are needed, and it has %.0f MB",
                    on_host ? "host" : "device", device->name, (double)bytes * 1e-6,
                    (double)device->memory * 1e-6);
    const sumac_status status = kokkos_check(
        device->kokkos->shim->allocate(device->kokkos->space, bytes, mirrored, data, &message), &message);
    if (!status && (on_host || mirrored)) memory_advise_huge_pages(*data, bytes);
    return status;
}

static sumac_status allocate(sumac_device *device, int64_t bytes, void **data)
{
    return make_view(device, bytes, false, data);
}

static sumac_status mirror(sumac_device *device, int64_t bytes, void **host)
{
    return make_view(device, bytes, true, host);
}

static sumac_status commit(sumac_device *device, void **data)
{
    shim_message message;
    return kokkos_check(device->kokkos->shim->commit(device->kokkos->space, *data, data, &message), &message);
}

static void release(sumac_device *device, void *data)
{
    device->kokkos->shim->release(device->kokkos->space, data);
}

static sumac_status deep_copy(sumac_device *device, bool to_host, void *to, const void *from, int64_t bytes)
{
    shim_message message;
    return kokkos_check(device->kokkos->shim->copy(device->kokkos->space, to_host, to, from, bytes, &message),
                        &message);
}

/* Finds the library sumac_kokkos at run time, so that a program without Kokkos loads neither it nor C++'s. */
static sumac_status load_shim(const sumac_kokkos_shim **shim)
{
    const sumac_kokkos_shim *(*get_shim)(void) = (const sumac_kokkos_shim *(*)(void))module_find(
        "libsumac_kokkos.so", "SUMAC_KOKKOS_LIBRARY", RTLD_NOW, "sumac_kokkos_get_shim");
    if (!get_shim)
        return FAIL(SUMAC_ERROR_DEVICE,
                    "the Kokkos back end cannot be loaded (%s): configure with -Dkokkos=enabled, or set "
                    "SUMAC_KOKKOS_LIBRARY if it is elsewhere",
                    dlerror());
    *shim = get_shim();
    return SUMAC_OK;
}

static sumac_status open_space(const sumac_kokkos_options *options, kokkos_device *kokkos)
{
    kokkos->shim = options->shim;
    sumac_status status = kokkos->shim ? SUMAC_OK : load_shim(&kokkos->shim);
    if (status) return status;
    if (strcmp(kokkos->shim->version, sumac_version()) != 0)
        return FAIL(SUMAC_ERROR_DEVICE, "the library sumac_kokkos is of sumac %s, not %s",
                    kokkos->shim->version, sumac_version());
    shim_message message;
    status = kokkos->shim->open(options->space, &kokkos->space, &kokkos->facts, &message);
    kokkos->portable = options->choice == SUMAC_KOKKOS_PORTABLE || kokkos->facts.kind == SPACE_OTHER;
    kokkos->kernels = options->kernels;
    return kokkos_check(status, &message);
}

static void take_over(sumac_device *device, kokkos_device *kokkos)
{
    const shim_facts *facts = &kokkos->facts;
    device->kokkos = kokkos;
    device->stream = facts->stream;
    device->backend.name = "kokkos";
    device->backend.close = close_device;
    device->backend.wait = wait_for_space;
    device->backend.allocate = allocate;
    device->backend.free = release;
    device->backend.mirror = mirror;
    device->backend.commit = commit;
    device->backend.copy_across = deep_copy;
    char hardware[sizeof device->description];
    memcpy(hardware, device->description, sizeof hardware);
    (void)snprintf(device->name, sizeof device->name, kokkos->portable ? "kokkos:portable" : "kokkos");
    (void)snprintf(device->description, sizeof device->description, "Kokkos %d.%d.%d, %.20s, on %.180s",
                   facts->version / 10000, facts->version / 100 % 100, facts->version % 100, facts->name,
                   hardware);
}

sumac_status sumac_device_open_kokkos(const sumac_kokkos_options *options, sumac_device **device)
{
    if (!device) return REQUIRE(device);
    *device = NULL;
    sumac_kokkos_options given;
    kokkos_device *kokkos = NULL;
    sumac_status status = OPTIONS_READ(given, options);
    if (!status) status = options_check_enum((int)given.choice, SUMAC_KOKKOS_PORTABLE, "choice of kernels");
    if (!status) status = ALLOCATE(kokkos, 1);
    if (!status) status = open_space(&given, kokkos);
    if (!status)
        status = device_open_backend(kokkos->facts.kind == SPACE_CUDA ? &cuda_backend : &host_backend,
                                     kokkos->facts.gpu, device);
    if (status) {
        if (kokkos && kokkos->space) kokkos->shim->close(kokkos->space);
        free(kokkos);
        return status;
    }
    take_over(*device, kokkos);
    return SUMAC_OK;
}
