/* sumac bandwidth: how fast a device copies its own memory, which bounds the rate of an apply. */
#include <sumac/sumac.h>

#include "command.h"
#include "progress.h"
#include "timing.h"

static struct {
    const char *backend;
    int megabytes;
} given;

static const option_row bandwidth_options[] = {
    {"Copy", .kind = OPTION_HEADING},
    {"backend", OPTION_TEXT, &given.backend, "NAME", "auto, cpu, cuda or cuda:N", .initial = "auto"},
    {"megabytes", OPTION_INTEGER, &given.megabytes, "N", "of each array; it should far exceed the caches",
     "1000", 1, .most = 1e6},
    {0}};

static sumac_status copy(void *context)
{
    sumac_vector **vectors = context;
    return sumac_vector_copy_async(vectors[0], vectors[1]);
}

static outcome run_bandwidth(report *out)
{
    const int64_t length = given.megabytes * (int64_t)(1000000 / sizeof(double));
    sumac_device *device = NULL;
    sumac_device_info info = {.size = sizeof info};
    sumac_vector *vectors[2] = {NULL, NULL};
    timing time = {0};
    progress_stage("timing a copy");
    outcome result = check(sumac_device_open(given.backend, &device));
    if (!result) result = check(sumac_device_get_info(device, &info));
    for (int k = 0; k < 2 && !result; k++) {
        result = check(sumac_vector_create(device, length, SUMAC_FLOAT64, &vectors[k]));
        /* Pages that were never written may all be one page of zeros. */
        if (!result) result = check(sumac_vector_fill(vectors[k], 1));
    }
    if (!result) result = time_work(device, NULL, copy, vectors, 0.2, &time);
    if (!result) {
        const double gigabytes = 2e-3 * given.megabytes;
        report_device(out, &info);
        report_real(out, "gbytes", NULL, gigabytes / time.median);
        report_line(out, "copy", "%.4g GB/s read and written (%.4g to %.4g)", gigabytes / time.median,
                    gigabytes / time.slowest, gigabytes / time.fastest);
    }
    sumac_vector_destroy(vectors[0]);
    sumac_vector_destroy(vectors[1]);
    sumac_device_destroy(device);
    return result;
}

const command bandwidth_command = {
    "bandwidth", "Time a copy in a device's memory", {bandwidth_options}, run_bandwidth, false};
