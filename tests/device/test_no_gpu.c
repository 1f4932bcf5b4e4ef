/* The driver is loaded once for a process, so this program is the one in which that fails. */
#include <stdlib.h>
#include <string.h>

#include <sumac/device.h>

#include "support/support.h"

#ifdef SUMAC_TOOLKIT
#define CAUSE "no usable NVIDIA driver"
#else
#define CAUSE "built without CUDA"
#endif

static void cuda_is_refused_with_the_cause(void **state)
{
    const char *const names[] = {"cuda", "cuda:1", "pinned"};
    for (int i = 0; i < 3; i++) {
        sumac_device *device = NULL;
        assert_refused(sumac_device_open(names[i], &device), SUMAC_ERROR_DEVICE, CAUSE);
        assert_null(device);
    }
    int count = -1;
    assert_refused(sumac_device_count_gpus(&count), SUMAC_ERROR_DEVICE, CAUSE);
    assert_int_equal(count, 0);
}

static void auto_takes_the_cpu_and_says_why(void **state)
{
    sumac_device *device = NULL;
    sumac_device_info info = {.size = sizeof info};
    assert_ok(sumac_device_open("auto", &device));
    assert_ok(sumac_device_get_info(device, &info));
    assert_string_equal(info.backend, "cpu");
    assert_non_null(strstr(info.note, CAUSE));
    sumac_device_destroy(device);
}

int main(void)
{
    setenv("SUMAC_CUDA_LIBRARY", test_temporary_path("libcuda.so.1"), 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cuda_is_refused_with_the_cause),
        cmocka_unit_test(auto_takes_the_cpu_and_says_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
