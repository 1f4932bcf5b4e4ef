/* Kokkos allocates, and copies between host and device. The back end under it does the rest. */
#include "device/kokkos/device.h"

#include <stdio.h>
#include <string.h>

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
    return device->backend->kind == DEVICE_CUDA ? &cuda_backend : &host_backend;
}

static sumac_status open_base(sumac_device *device, int index)
{
    return base_of(device)->open(device, index);
}

static void close_device(sumac_device *device)
{
    if (device->kokkos) device->kokkos->shim->close(device->kokkos->space);
    free(device->kokkos);
    if (base_of(device)->close) base_of(device)->close(device);
}

static sumac_status set_stream(sumac_device *device, void *stream)
{
    if (stream == device->kokkos->facts.stream) return SUMAC_OK;
    return FAIL(SUMAC_ERROR_ARGUMENT,
                "the streams of %s are Kokkos's: open it on an execution space instance that has this one",
                device->name);
}

/* The driver reports a kernel's fault where Kokkos would abort. */
static sumac_status wait_for_space(sumac_device *device)
{
    shim_message message;
    if (base_of(device)->wait && device->kokkos->shim->is_running()) return base_of(device)->wait(device);
    return kokkos_check(device->kokkos->shim->fence(device->kokkos->space, &message), &message);
}

static sumac_status follow(sumac_device *device, sumac_device *other)
{
    return base_of(device)->follow ? base_of(device)->follow(device, other) : wait_for_space(other);
}

static sumac_status make_view(sumac_device *device, int64_t bytes, bool mirrored, void **data)
{
    const bool on_host = device->backend->kind == DEVICE_HOST;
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

static sumac_status commit(sumac_device *device, void *host, void **data)
{
    shim_message message;
    return kokkos_check(device->kokkos->shim->commit(device->kokkos->space, host, data, &message), &message);
}

static void release(sumac_device *device, void *data)
{
    device->kokkos->shim->release(device->kokkos->space, data);
}

static sumac_status check_pointer(const sumac_device *device, const void *data, int64_t bytes,
                                  const char *what)
{
    return base_of(device)->check_pointer ? base_of(device)->check_pointer(device, data, bytes, what)
                                          : SUMAC_OK;
}

static sumac_status deep_copy(sumac_device *device, bool to_host, void *to, const void *from, int64_t bytes)
{
    shim_message message;
    return kokkos_check(device->kokkos->shim->copy(device->kokkos->space, to_host, to, from, bytes, &message),
                        &message);
}

static sumac_status upload(sumac_device *device, void *to, const void *from, int64_t bytes)
{
    return deep_copy(device, false, to, from, bytes);
}

static sumac_status download(sumac_device *device, void *to, const void *from, int64_t bytes)
{
    return deep_copy(device, true, to, from, bytes);
}

static sumac_status copy(sumac_device *device, void *to, const void *from, int64_t bytes)
{
    return base_of(device)->copy(device, to, from, bytes);
}

static sumac_status zero(sumac_device *device, void *to, int64_t bytes)
{
    return base_of(device)->zero(device, to, bytes);
}

#define KOKKOS_BACKEND(base_kind)                                                                            \
    {                                                                                                        \
        .name = "kokkos", .kind = (base_kind), .open = open_base, .close = close_device,                     \
        .set_stream = set_stream, .wait = wait_for_space, .follow = follow, .allocate = allocate,            \
        .free = release, .check_pointer = check_pointer, .mirror = mirror, .commit = commit,                 \
        .upload = upload, .download = download, .copy = copy, .zero = zero                                   \
    }

static const device_backend on_host = KOKKOS_BACKEND(DEVICE_HOST), on_cuda = KOKKOS_BACKEND(DEVICE_CUDA);

static sumac_status open_space(const sumac_kokkos_options *options, kokkos_device *kokkos)
{
    kokkos->shim = options->shim;
    sumac_status status = kokkos->shim ? SUMAC_OK : kokkos_load_shim(&kokkos->shim);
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

static void name_device(sumac_device *device)
{
    const shim_facts *facts = &device->kokkos->facts;
    char hardware[sizeof device->description];
    memcpy(hardware, device->description, sizeof hardware);
    (void)snprintf(device->name, sizeof device->name,
                   device->kokkos->portable ? "kokkos:portable" : "kokkos");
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
        status = device_open_backend(kokkos->facts.kind == SPACE_CUDA ? &on_cuda : &on_host,
                                     kokkos->facts.gpu, device);
    if (status) {
        if (kokkos && kokkos->space) kokkos->shim->close(kokkos->space);
        free(kokkos);
        return status;
    }
    (*device)->kokkos = kokkos;
    name_device(*device);
    return kokkos->facts.kind == SPACE_CUDA ? cuda_backend.set_stream(*device, kokkos->facts.stream)
                                            : SUMAC_OK;
}
