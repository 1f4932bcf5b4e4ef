#include <string.h>

#include "guards/trial.h"

static void check_refusals(const api_call *call)
{
    const trial good = trial_run(call, (trial){0});
    if (good.status && !call->is_optional) fail_msg("%s fails: %s", call->name, good.message);
    destroy_objects();
    for (int fault = 1;; fault++) {
        const trial bad = trial_run(call, (trial){.fault = fault});
        if (!bad.fault_text) {
            assert_int_equal(bad.status, good.status);
            break;
        }
        if (bad.status != bad.expected || !strcmp(bad.message, good.message))
            fail_msg("%s gives %s (\"%s\"), given %s", call->name, sumac_status_name(bad.status), bad.message,
                     bad.fault_text);
    }
    destroy_objects();
}

static void each_call_refuses_each_bad_argument_and_then_still_works(void **state)
{
    trial_skip_unless_quick();
    for (int ranks = 0; ranks < 2; ranks++) {
        on_ranks = ranks;
        for (const api_call *call = api_calls; call; call = call->next) check_refusals(call);
    }
}

static void unknown_values_have_names(void **state)
{
    for (int value = -1; value < 100; value += 100) {
        assert_string_equal(sumac_status_name(value), "unknown status");
        assert_string_equal(sumac_stop_reason_name(value), "unknown reason");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_call_refuses_each_bad_argument_and_then_still_works),
        cmocka_unit_test(unknown_values_have_names),
    };
    return cmocka_run_group_tests(tests, objects_start, objects_end);
}
