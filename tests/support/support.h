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

/** The device that SUMAC_TEST_BACKEND names, by default "cpu". */
const char *test_backend(void);

/** Opens that device. The caller destroys it. In the suite `gpu`, on a machine without one, the whole program
 *  is skipped with the reason. */
sumac_device *test_device_open(void);

/** Whether "cuda" is the emulator, which is slow: keep problems small there. */
bool test_device_is_emulated(void);

/** For the suite `nvrtc`: a device for which the real NVRTC compiles, as for a GPU of this architecture (90
 * for sm_90). Memory and copies work, and launches do nothing. Without NVRTC the program is skipped. */
sumac_device *test_nvrtc_open(int architecture);

/** Gives the device a stream of its own, which is not ordered with the default stream. It is NULL on the CPU.
 *  Destroying it waits for it, and puts the device back on the default stream. */
void *test_stream_create(sumac_device *device);
void test_stream_destroy(sumac_device *device, void *stream);

/** What a GPU device enqueues between `begin` and `end` is recorded and not run; to allocate or wait there
 *  fails. The device must be on a stream from test_stream_create. A launch enqueues the recorded work. */
void test_graph_begin(sumac_device *device);
void *test_graph_end(sumac_device *device);
void test_graph_launch(sumac_device *device, void *graph);
void test_graph_destroy(sumac_device *device, void *graph);

/** The free memory of a GPU in bytes, as its driver reports it; 0 on the CPU. */
int64_t test_gpu_free_bytes(sumac_device *device);

/** The path of a file of the source tree, such as "data/pipe.xdmf". The tree is TEST_SOURCE_DIR of the
 *  environment, or else the working directory if that is one, or else the one that was built. The string
 * lasts for the next 15 calls. */
const char *test_path(const char *relative);

/** The path of a file in an empty folder that is removed when the program ends. It lasts as test_path's does.
 */
const char *test_temporary_path(const char *name);
