/* How many threads a parallel region takes. Every region says so in its num_threads clause.
 *
 * A thread at a barrier spins. If the one that it waits for has no core, a region of microseconds lasts a
 * time slice of the scheduler, and a solve has thousands of regions. So each thread of the application
 * watches how long the members of its team wait for a core, and leaves out as many as have none. No result
 * depends on the count. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/** For the region that this thread is about to start: 1 to omp_get_max_threads(), which therefore sizes
 * scratch memory. It may differ from call to call. */
int threads_available(void);

/** The same, or 1 for work that is too small to share. */
static inline int threads_if(bool large)
{
    return large ? threads_available() : 1;
}

/** memcpy by all threads, or if `from` is NULL a fill with zeros. */
void threads_copy(void *to, const void *from, int64_t bytes);
