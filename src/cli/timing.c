#include "timing.h"

#include <math.h>
#include <stdlib.h>

#include "progress.h"

enum {
    GROUPS = 7,
    MAX_GROUP_CALLS = 1 << 20
};

typedef struct {
    sumac_device *device;
    sumac_comm *comm;
    timed_work *work;
    void *context;
} job;

static sumac_status time_group(const job *timed, int64_t calls, double *seconds)
{
    sumac_status status = sumac_device_wait(timed->device);
    const double start = clock_seconds();
    for (int64_t call = 0; call < calls && !status; call++) status = timed->work(timed->context);
    if (!status) status = sumac_device_wait(timed->device);
    *seconds = clock_seconds() - start;
    return status ? status : sumac_comm_max(timed->comm, seconds, 1);
}

static int compare_reals(const void *a, const void *b)
{
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

outcome time_work(sumac_device *device, sumac_comm *comm, timed_work *work, void *context, double seconds,
                  timing *out)
{
    const job timed = {device, comm, work, context};
    /* Doubles a group until it takes half of its time, which also warms up the caches and the clocks, and
     * then scales it to the whole. */
    const double wanted = seconds / (GROUPS + 1);
    double groups[GROUPS] = {0}, taken = 0;
    int64_t calls = 1;
    sumac_status status = time_group(&timed, calls, &taken);
    while (!status && taken <= wanted / 2 && calls < MAX_GROUP_CALLS) {
        calls *= 2;
        status = time_group(&timed, calls, &taken);
    }
    if (taken > wanted / 2) calls = (int64_t)fmax(1, round((double)calls * wanted / taken));
    for (int group = 0; group < GROUPS && !status; group++)
        status = time_group(&timed, calls, &groups[group]);

    qsort(groups, GROUPS, sizeof *groups, compare_reals);
    *out = (timing){.median = groups[GROUPS / 2] / (double)calls,
                    .fastest = groups[0] / (double)calls,
                    .slowest = groups[GROUPS - 1] / (double)calls,
                    .calls = GROUPS * calls};
    return check(status);
}
