#include "support/support.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void check_ok(sumac_status got, const char *call, const char *file, int line)
{
    if (got != SUMAC_OK) fail_msg("%s:%d: %s failed: %s", file, line, call, sumac_last_error());
}

void check_refused(sumac_status got, sumac_status want, const char *words, const char *call, const char *file,
                   int line)
{
    if (got != want || !strstr(sumac_last_error(), words))
        fail_msg("%s:%d: %s gave %s (\"%s\"), not %s with \"%s\"", file, line, call, sumac_status_name(got),
                 got ? sumac_last_error() : "", sumac_status_name(want), words);
}

void check_near(double got, double want, double tolerance, const char *what, const char *file, int line)
{
    if (!(fabs(got - want) <= tolerance))
        fail_msg("%s:%d: %s is %.17g, not within %.3g of %.17g", file, line, what, got, tolerance, want);
}

double test_random(uint64_t *state)
{
    *state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (double)(*state >> 11) * 0x1p-52 - 1;
}

bool test_is_full(void)
{
    return getenv("SUMAC_TEST_FULL") != NULL;
}
