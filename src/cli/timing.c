#include "timing.h"

#include <math.h>
#include <stdlib.h>
#include <sumac/sumac.h>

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

/* Doubles a group until it takes half of `group_seconds`, which also warms up the caches and the clocks, and
 * then scales it to the whole. */
static sumac_status size_group(const job *timed, double group_seconds, int64_t *calls)
{
    for (*calls = 1; *calls < MAX_GROUP_CALLS; *calls *= 2) {
        double seconds = 0;
        const sumac_status status = time_group(timed, *calls, &seconds);
        if (status) return status;
        if (seconds > group_seconds / 2) {
            *calls = (int64_t)fmax(1, round((double)*calls * group_seconds / seconds));
            break;
        }
    }
    return SUMAC_OK;
}

static int compare_reals(const void *a, const void *b)
{
    const double first = *(const double *)a;
    const double second = *(const double *)b;
    return (first > second) - (first < second);
}

outcome time_work(sumac_device *device, sumac_comm *comm, timed_work *work, void *context, double seconds,
                  timing *out)
{
    const job timed = {device, comm, work, context};
    int64_t calls = 0;
    double groups[GROUPS] = {0};
    sumac_status status = size_group(&timed, seconds / (GROUPS + 1), &calls);
    for (int group = 0; group < GROUPS && !status; group++)
        status = time_group(&timed, calls, &groups[group]);

    qsort(groups, GROUPS, sizeof *groups, compare_reals);
    *out = (timing){.median = groups[GROUPS / 2] / (double)calls,
                    .fastest = groups[0] / (double)calls,
                    .slowest = groups[GROUPS - 1] / (double)calls,
                    .calls = GROUPS * calls};
    return check(status);
}
