#include "support/support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <sumac/device.h>

enum {
    EXIT_SKIPPED = 77
};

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

sumac_device *test_device_open(void)
{
    int gpus = 0;
    if (getenv("SUMAC_TEST_SKIP_WITHOUT_GPU") && sumac_device_count_gpus(&gpus)) {
        printf("skipped: %s\n", sumac_last_error());
        exit(EXIT_SKIPPED);
    }
    const char *name = getenv("SUMAC_TEST_BACKEND");
    sumac_device *device = NULL;
    assert_ok(sumac_device_open(name && *name ? name : "cpu", &device));
    return device;
}

bool test_device_is_emulated(void)
{
    return getenv("SUMAC_TEST_EMULATED") != NULL;
}

const char *test_path(const char *relative)
{
    static char paths[16][4096];
    static unsigned next;
    const char *root = getenv("TEST_SOURCE_DIR");
    char *path = paths[next++ % 16];
    const int length = snprintf(path, sizeof *paths, "%s/%s", root ? root : TEST_SOURCE_DIR, relative);
    assert_in_range(length, 0, sizeof *paths - 1);
    return path;
}
