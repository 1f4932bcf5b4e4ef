#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "guards/allocations.h"
#include "guards/job.h"
#include "guards/shortage.h"

static void each_call_survives_each_failing_allocation(void **state)
{
    trial_skip_unless_quick();
    allocations_number_host(!is_on_gpu());
    int64_t failures = 0;
    for (int ranks = 0; ranks < 2; ranks++) {
        on_ranks = ranks;
        for (const api_call *call = api_calls; call; call = call->next)
            failures += fail_each_allocation(call, strstr(call->name, "sumac_solver_") != NULL);
    }
    print_message("%" PRId64 " failures\n", failures);
    assert_true(failures > 100);
}

static sumac_status run_main_job(void)
{
    job task = {.backend = test_backend(),
                .mesh_path = test_temporary_path("job.xdmf"),
                .vector_path = test_temporary_path("job_u.h5"),
                .solution_path = test_temporary_path("job.vtkhdf")};
    const sumac_status status = job_run(&task);
    if (!status) assert_near(task.error, 0, 1e-9);
    return status;
}

static void the_main_job_survives_each_failing_allocation(void **state)
{
    allocations_number_host(!is_on_gpu() || test_is_full());
    assert_ok(job_write_mesh(test_temporary_path("job.xdmf")));
    const int64_t failures = fail_each_allocation(&(api_call){"the job", .run = run_main_job}, true);
    print_message("%" PRId64 " failures\n", failures);
    assert_true(failures > 30);
}

/* A mesh this small takes deferred sums by itself. */
static void the_main_job_survives_them_with_colored_cells(void **state)
{
    if (!is_on_gpu() || !test_is_full()) skip();
    assert_int_equal(setenv("SUMAC_CUDA_SUMS", "colored", 1), 0);
    the_main_job_survives_each_failing_allocation(state);
    assert_int_equal(unsetenv("SUMAC_CUDA_SUMS"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_main_job_survives_each_failing_allocation),
        cmocka_unit_test(the_main_job_survives_them_with_colored_cells),
        cmocka_unit_test(each_call_survives_each_failing_allocation),
    };
    return cmocka_run_group_tests(tests, objects_start, objects_end);
}
