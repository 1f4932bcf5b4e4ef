/* What Linux tells of the processor time that we get. */
#pragma once

#include <stdbool.h>

/** Seconds since a thread started. */
typedef struct {
    double running;
    double waiting; /* ready to run, but without a core */
} thread_times;

/** Of the calling thread; zeros where the system does not count them. */
thread_times scheduler_thread_times(void);

/** Also true where the system does not say. */
bool scheduler_has_other_threads(void);

/** The cores' worth of time that the process's control groups allow, rounded up; INT_MAX without a quota.
 * `groups` is the file that lists them, and `root` the folder where they are mounted. */
int scheduler_quota(const char *groups, const char *root);
