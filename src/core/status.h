/* Recording the message that goes with a failed status. */
#pragma once

#include <sumac/base.h>

/** Sets this thread's message and evaluates to `status`: `return FAIL(SUMAC_ERROR_MESH, "cell %d ...", c)`.
 *  Inside a parallel loop, note where the fault is and fail after the loop: the message is per thread. */
#define FAIL(status, ...) (error_set(__VA_ARGS__), (status))

/** Fails, naming the calling function and the argument, if `pointer` is NULL. */
#define REQUIRE(pointer)                                                                                     \
    ((pointer) ? SUMAC_OK : FAIL(SUMAC_ERROR_ARGUMENT, "%s: %s is NULL", __func__, #pointer))

/** The arguments may include sumac_last_error(), to put a file's name before a message. A message is cut at
 *  4 kB. */
void error_set(const char *format, ...) __attribute__((format(printf, 1, 2)));
