/* Assertions and small helpers that every test uses. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <sumac/base.h>

/** The call succeeds; if not, its message is shown. */
#define assert_ok(call) check_ok(call, #call, __FILE__, __LINE__)
/** The call fails with this status, and its message contains `words`. */
#define assert_refused(call, status, words) check_refused(call, status, words, #call, __FILE__, __LINE__)
/** |got - want| <= tolerance; a NaN never passes. */
#define assert_near(got, want, tolerance) check_near(got, want, tolerance, #got, __FILE__, __LINE__)

void check_ok(sumac_status got, const char *call, const char *file, int line);
void check_refused(sumac_status got, sumac_status want, const char *words, const char *call, const char *file,
                   int line);
void check_near(double got, double want, double tolerance, const char *what, const char *file, int line);

/** The next number in [-1, 1) of the sequence that `state` seeds. */
double test_random(uint64_t *state);

/** Whether the long variants are wanted: `./dev test --full` sets SUMAC_TEST_FULL. */
bool test_is_full(void);

/** Opens the device that SUMAC_TEST_BACKEND names, by default "cpu". The caller destroys it. In the suite
 * `gpu`, on a machine without one, the whole program is skipped with the reason. */
sumac_device *test_device_open(void);

/** Whether "cuda" is the emulator, which is slow: keep problems small there. */
bool test_device_is_emulated(void);

/** The path of a file of the source tree, such as "data/pipe.xdmf". TEST_SOURCE_DIR in the environment
 *  overrides where the tree is. The string lasts for the next 15 calls. */
const char *test_path(const char *relative);
