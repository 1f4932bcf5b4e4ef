/* The CPU as a device. Every call is complete on return. */
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

#include "core/threads.h"
#include "device/backend.h"

enum {
    ALIGNMENT = 64
};

static int64_t physical_memory(void)
{
    const long pages = sysconf(_SC_PHYS_PAGES);
    return pages > 0 ? size_product(pages, sysconf(_SC_PAGESIZE)) : INT64_MAX;
}

sumac_status host_allocate(int64_t bytes, int64_t held, void **data)
{
    /* Linux may grant more than it has, and then kill the process that touches it. */
    const int64_t memory = physical_memory();
    if (bytes > memory - held || posix_memalign(data, ALIGNMENT, (size_t)bytes)) {
        *data = NULL;
        return FAIL(SUMAC_ERROR_MEMORY,
                    "out of host memory: %.4g MB more are needed, and the machine has %.0f MB",
                    (double)bytes * 1e-6, (double)memory * 1e-6);
    }
    memory_advise_huge_pages(*data, bytes);
    return SUMAC_OK;
}

static void read_processor_name(char name[128])
{
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (!file) return;
    char line[256];
    while (fgets(line, sizeof line, file) && sscanf(line, "model name : %127[^\n]", name) != 1) {
    }
    (void)fclose(file);
}

sumac_status host_open(sumac_device *device, int index)
{
    (void)index;
    char processor[128] = "CPU";
    read_processor_name(processor);
    const int threads = omp_get_max_threads();
    (void)snprintf(device->name, sizeof device->name, "cpu");
    (void)snprintf(device->description, sizeof device->description, "%s, %d thread%s", processor, threads,
                   threads == 1 ? "" : "s");
    device->memory = physical_memory();
    return SUMAC_OK;
}

static sumac_status allocate(sumac_device *device, int64_t bytes, void **data)
{
    return host_allocate(bytes, device->bytes_in_use, data);
}

static void release(sumac_device *device, void *data)
{
    (void)device;
    free(data);
}

sumac_status host_copy(sumac_device *device, void *to, const void *from, int64_t bytes)
{
    (void)device;
    threads_copy(to, from, bytes);
    return SUMAC_OK;
}

const device_backend host_backend = {.name = "cpu",
                                     .kind = DEVICE_HOST,
                                     .open = host_open,
                                     .allocate = allocate,
                                     .free = release,
                                     .copy = host_copy};
