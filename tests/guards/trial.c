#include "guards/trial.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/status.h"
#include "guards/allocations.h"

enum {
    POISON = 0x5a,
    MOST_OUTPUTS = 4
};

api_call *api_calls;

/* The run that is under way. */
static struct {
    trial trial;
    int marks, structs, n_outputs;
    struct {
        const unsigned char *bytes;
        size_t size;
    } outputs[MOST_OUTPUTS];
    const size_t *cut_info;
} now;

void trial_evaluate(int unused, ...)
{
}

bool trial_is_fault(const char *what, sumac_status status)
{
    if (++now.marks != now.trial.fault) return false;
    now.trial.fault_text = what;
    now.trial.expected = status;
    return true;
}

sumac_vector *trial_vector(sumac_vector *vector, const char *what)
{
    sumac_vector_info info = {.size = sizeof info};
    assert_ok(sumac_vector_get_info(vector, &info));
    if (trial_is_fault(what, SUMAC_ERROR_ARGUMENT)) return NULL;
    if (trial_is_fault(what, SUMAC_ERROR_ARGUMENT))
        return odd_vector(info.device, info.length + 1, info.precision);
    if (trial_is_fault(what, SUMAC_ERROR_ARGUMENT))
        return odd_vector(info.device, info.length, SUMAC_FLOAT32);
    if (is_on_gpu() && trial_is_fault(what, SUMAC_ERROR_ARGUMENT))
        return odd_vector(the_cpu(), info.length, info.precision);
    return vector;
}

void *trial_output(void *place, size_t size)
{
    assert_in_range(now.n_outputs, 0, MOST_OUTPUTS - 1);
    now.outputs[now.n_outputs].bytes = memset(place, POISON, size);
    now.outputs[now.n_outputs++].size = size;
    return place;
}

/* Zeroed memory that ends at a page that cannot be touched. A call has at most three structs. */
static unsigned char *before_a_fence(size_t size)
{
    static unsigned char *pages;
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    if (!pages) {
        pages = mmap(NULL, 6 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        assert_true(pages != MAP_FAILED);
        for (size_t k = 1; k < 6; k += 2) assert_int_equal(mprotect(pages + k * page, page, PROT_NONE), 0);
    }
    return memset(pages + (now.structs % 3 * 2 + 1) * page - size, 0, size);
}

/* A copy of the struct, as this trial wants it. */
static size_t *place_struct(const void *good)
{
    const size_t full = *(const size_t *)good;
    const bool is_cut = ++now.structs == now.trial.cut;
    const size_t kept = is_cut && now.trial.cut_size < full ? now.trial.cut_size : full;
    const size_t size = is_cut && !now.trial.zeros_for_cut ? now.trial.cut_size : full;
    size_t *copy = memcpy(before_a_fence(size), good, kept);
    *copy = size;
    if (is_cut) now.trial.full_size = full;
    return copy;
}

static bool spoil_size(size_t *size)
{
    const size_t bad[] = {0, sizeof *size - 1, *size - 1, SIZE_MAX};
    for (size_t k = 0; k < sizeof bad / sizeof *bad; k++)
        if (trial_is_fault("a struct with a wrong size field", SUMAC_ERROR_ARGUMENT)) {
            *size = bad[k];
            return true;
        }
    return false;
}

void *trial_options(void *options)
{
    size_t *copy = place_struct(options);
    if (spoil_size(copy) || !trial_is_fault("an option of a newer header", SUMAC_ERROR_UNSUPPORTED))
        return copy;
    const size_t size = *copy + sizeof *copy;
    copy = memcpy(before_a_fence(size), options, *(size_t *)options);
    copy[0] = size;
    copy[size / sizeof *copy - 1] = 1;
    return copy;
}

void *trial_info(size_t size)
{
    const size_t blank[LARGEST_STRUCT / sizeof(size_t)] = {size};
    assert_in_range(size, sizeof size, sizeof blank - 2 * sizeof size);
    size_t *copy = place_struct(blank);
    if (now.structs == now.trial.cut) now.cut_info = copy;
    if (!spoil_size(copy)) trial_output(copy + 1, *copy - sizeof *copy);
    return copy;
}

static void check_failure(const api_call *call, const trial *run)
{
    const char *cause = run->fault_text ? run->fault_text : "no bad argument";
    if (!*run->message) fail_msg("%s fails without a message, given %s", call->name, cause);
    for (int k = 0; k < now.n_outputs; k++)
        for (size_t at = 0; at < now.outputs[k].size; at++)
            if (now.outputs[k].bytes[at])
                fail_msg("%s leaves an output set, given %s: %s", call->name, cause, run->message);
}

trial trial_run(const api_call *call, trial plan)
{
    memset(&now, 0, sizeof now);
    if (call->prepare) call->prepare();
    memset(&made, 0, sizeof made);
    memset(&now, 0, sizeof now);
    now.trial = plan;
    error_set("%s", "");
    allocations_start(plan.failing);
    now.trial.status = call->run();
    allocations_stop(&now.trial.allocations, &now.trial.bytes);
    if (now.cut_info) {
        assert_int_equal(*now.cut_info, plan.zeros_for_cut ? now.trial.full_size : plan.cut_size);
        memcpy(now.trial.contents, now.cut_info + 1, *now.cut_info - sizeof(size_t));
    }
    if (now.trial.status) {
        snprintf(now.trial.message, sizeof now.trial.message, "%.500s", sumac_last_error());
        check_failure(call, &now.trial);
    }
    destroy_made();
    return now.trial;
}

void trial_skip_unless_quick(void)
{
    if (!is_on_gpu() || test_is_full()) return;
    print_message("skipped: on a GPU this needs SUMAC_TEST_FULL\n");
    skip();
}
