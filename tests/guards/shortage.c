#include "guards/shortage.h"

#include <glob.h>
#include <inttypes.h>
#include <string.h>

#include "guards/allocations.h"

static void assert_no_leak(const api_call *call, int64_t failing, holdings before)
{
    holdings held = allocations_held();
    /* A real driver opens and closes descriptors as it sees fit. */
    if (is_on_gpu() && !test_device_is_emulated()) held.descriptors = before.descriptors;
    glob_t drafts;
    if (memcmp(&held, &before, sizeof held) != 0)
        fail_msg("%s, without allocation %" PRId64 ", leaks %" PRId64 " on the host, %" PRId64
                 " on the GPU, %" PRId64 " descriptors and %" PRId64 " objects of HDF5",
                 call->name, failing, held.host - before.host, held.gpu - before.gpu,
                 held.descriptors - before.descriptors, held.hdf5 - before.hdf5);
    assert_int_equal(glob(test_temporary_path(".sumac-*"), 0, NULL, &drafts), GLOB_NOMATCH);
    globfree(&drafts);
}

int64_t fail_each_allocation(const api_call *call, bool may_do_without)
{
    const trial good = trial_run(call, (trial){0});
    if (good.status && !call->is_optional) fail_msg("%s fails: %s", call->name, good.message);
    destroy_objects();
    const holdings before = allocations_held();
    int64_t failures = 0;
    for (int64_t failing = 1; failing <= good.allocations; failing++) {
        const trial run = trial_run(call, (trial){.failing = failing});
        const bool reports = run.status == SUMAC_ERROR_MEMORY && strstr(run.message, "memory");
        if (!reports && (run.status || !may_do_without))
            fail_msg("%s, without allocation %" PRId64 ", gives %s: %s", call->name, failing,
                     sumac_status_name(run.status), run.message);
        failures += reports;
        /* The objects must still serve. */
        const bool repeats = (test_is_full() && !is_on_gpu()) || !(failing & (failing - 1));
        if (repeats) assert_int_equal(trial_run(call, (trial){0}).status, good.status);
        destroy_objects();
        assert_no_leak(call, failing, before);
    }
    return failures;
}
