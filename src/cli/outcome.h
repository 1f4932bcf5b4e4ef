/* How a step of the program ends. A step that fails has printed the one message; its callers only pass the
 * outcome on. */
#pragma once

#include <sumac/base.h>

/** The values are the exit statuses. */
typedef enum {
    OUTCOME_OK = 0,
    OUTCOME_FAILED = 1, /* a refused input or a failure */
    OUTCOME_USAGE = 2
} outcome;

/** Each prints a message and evaluates to its outcome. */
#define REFUSE(...) (say(__VA_ARGS__), OUTCOME_FAILED)
#define MISUSE(...) (say(__VA_ARGS__), OUTCOME_USAGE)

/** One line on standard error, after the program's name. Under a launcher it waits for ranks_conclude. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/** The outcome of a library call. */
static inline outcome check(sumac_status status)
{
    return status ? REFUSE("%s", sumac_last_error()) : OUTCOME_OK;
}

/** The same, for a call whose message does not name the file or option that it is about. */
static inline outcome check_about(const char *subject, sumac_status status)
{
    return status ? REFUSE("%s: %s", subject, sumac_last_error()) : OUTCOME_OK;
}
