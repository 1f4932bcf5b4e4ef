/* Timing work on a device: a warm-up, then several groups of calls with a wait around each. */
#pragma once

#include "problem.h"

/** Enqueues the work once. */
typedef sumac_status timed_work(void *context);

/** Seconds for one call, over the groups. */
typedef struct {
    double median, fastest, slowest;
    int64_t calls; /* in all groups */
} timing;

/** Takes about `seconds`, or one call a group if that is longer. A group lasts as long as on the slowest
 * rank of `comm`, which may be NULL. */
outcome time_work(sumac_device *device, sumac_comm *comm, timed_work *work, void *context, double seconds,
                  timing *out);

/** Solves for the right-hand side in y, which must be in the operator's range, and overwrites x. Takes about
 *  `seconds`. An operator on which CG fails has no rate, which is no failure. */
outcome report_cg_rate(const problem *task, double apply_seconds, double seconds, report *out);
