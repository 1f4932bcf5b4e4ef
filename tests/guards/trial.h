/* Every public call that returns a status, with good arguments. Marks on them say how each can be wrong, so
 * that one table serves the tests of arguments, of structs and of memory. test_coverage.py holds it complete.
 */
#pragma once

#include <math.h>
#include <sumac/kokkos.h>
#include <sumac/sumac.h>

#include "guards/objects.h"
#include "support/support.h"

typedef struct api_call {
    const char *name;
    void (*prepare)(void); /* makes the objects that it takes */
    sumac_status (*run)(void);
    bool is_optional; /* it fails where the build, the machine or the back end lacks what it needs */
    struct api_call *next;
} api_call;

extern api_call *api_calls;

#define CALL(...) CALL_AT(__COUNTER__, false, __VA_ARGS__)
#define OPTIONAL_CALL(...) CALL_AT(__COUNTER__, true, __VA_ARGS__)
#define CALL_AT(place, ...) CALL_NUMBERED(place, __VA_ARGS__)
#define CALL_NUMBERED(place, is_optional, name, ...)                                                         \
    static void prepare_##place(void)                                                                        \
    {                                                                                                        \
        trial_evaluate(0, __VA_ARGS__);                                                                      \
    }                                                                                                        \
    static sumac_status run_##place(void)                                                                    \
    {                                                                                                        \
        return name(__VA_ARGS__);                                                                            \
    }                                                                                                        \
    __attribute__((constructor)) static void list_##place(void)                                              \
    {                                                                                                        \
        static api_call call = {#name, prepare_##place, run_##place, is_optional, NULL};                     \
        call.next = api_calls;                                                                               \
        api_calls = &call;                                                                                   \
    }                                                                                                        \
    extern api_call *api_calls

/** The call must refuse `bad` in place of `good`. */
#define WRONG(good, bad) WRONG_AS(SUMAC_ERROR_ARGUMENT, good, bad)
#define WRONG_AS(status, good, bad) (trial_is_fault(#bad " for " #good, status) ? (bad) : (good))
#define NEED(pointer) (trial_is_fault("NULL for " #pointer, SUMAC_ERROR_ARGUMENT) ? NULL : (pointer))
/** NULL has a meaning here. */
#define MAY(pointer) (pointer)
#define ENUM(value) WRONG(WRONG((int)(value), -1), 99)
#define LENGTH(count) WRONG(WRONG(WRONG(count, (count) + 1), (count)-1), -1)
#define FINITE(value) WRONG(WRONG(value, NAN), INFINITY)
#define VECTOR(vector) trial_vector(vector, "another vector for " #vector)

/** An output, which a failure must leave zero. */
#define OUT(place) NEED(MAY_OUT(place))
#define MAY_OUT(place) ((__typeof__(place) *)trial_output(&(place), sizeof(__typeof__(place))))

/** Structs that start with their size. */
#define OPTIONS(type, ...) ((type *)trial_options(SUMAC_OPTIONS(type, __VA_ARGS__)))
#define INFO(type) ((type *)trial_info(sizeof(type)))

void trial_evaluate(int unused, ...);
bool trial_is_fault(const char *what, sumac_status status);
sumac_vector *trial_vector(sumac_vector *vector, const char *what);
void *trial_output(void *place, size_t size);
void *trial_options(void *options);
void *trial_info(size_t size);

enum {
    LARGEST_STRUCT = 256
};

/** One run of a call. The marks count from 1, in the order in which the compiler evaluates them. */
typedef struct {
    int fault;          /* which mark takes its bad value; 0 for none */
    int cut;            /* which struct ends after `cut_size` bytes, at a page that cannot be touched */
    size_t cut_size;    /* it may be longer than today's, and then goes on with zeros */
    bool zeros_for_cut; /* that struct is today's instead, with zeros from there on */
    int64_t failing;    /* which allocation fails; 0 for none */

    /* What the run has found. */
    const char *fault_text; /* NULL if there is no such mark */
    sumac_status expected;
    size_t full_size;                       /* of the struct that was to be cut; 0 if there is none */
    unsigned char contents[LARGEST_STRUCT]; /* what the call has filled it with, after its size */
    int64_t allocations, bytes;
    sumac_status status;
    char message[512];
} trial;

/** Makes the call, checks that a failure has a message and leaves the outputs empty, and destroys what the
 *  call has made. */
trial trial_run(const api_call *call, trial plan);

/** Skips a test of the whole table where that would compile dozens of kernels, unless all tests are wanted.
 */
void trial_skip_unless_quick(void);
