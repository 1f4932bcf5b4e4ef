/* The emulator finds the faults that it promises to find. */
#include <math.h>
#include <stdlib.h>

#include "device/cuda/launch.h"
#include "support/support.h"

enum {
    THREADS = 32
};

static const char text[] =
    "#include <stdint.h>\n"
    "struct place { double *at; };\n"
    "KERNEL(overrun, place, 32, 1) { args.at[threadIdx.x + 1] = 0; }\n"
    "KERNEL(underrun, place, 32, 1) { args.at[(int)threadIdx.x - 1] = 0; }\n"
    "KERNEL(overrun_shared, place, 32, 1) { shared_memory<double>()[threadIdx.x + 1] = 0; }\n"
    "KERNEL(diverge, place, 32, 1) { if (threadIdx.x) __syncthreads(); }\n"
    "KERNEL(race, place, 32, 1) {\n"
    "    shared_memory<double>()[threadIdx.x] = 1;\n"
    "    args.at[0] = threadIdx.x == 1 ? shared_memory<double>()[0] : args.at[0];\n"
    "}\n";

/* A fault lasts until the device is closed, so each run has its own. */
static sumac_status run(const char *name, bool dependent, double *first)
{
    sumac_device *device = test_device_open();
    cuda_module *module = NULL;
    cuda_kernel kernel;
    device_array array;
    assert_ok(cuda_module_create(device, text, NULL, NULL, &module));
    assert_ok(cuda_kernel_find(device, module, name, THREADS, THREADS * sizeof(double), &kernel));
    assert_ok(device_allocate(device, THREADS * sizeof(double), &array));
    assert_ok(cuda_enter(device));
    assert_ok(cuda_launch(device, &kernel, 1, dependent, &array.data));
    cuda_leave(device);
    const sumac_status status = device_download(device, first, array.data, sizeof *first);
    device_free(device, &array);
    cuda_module_destroy(device, module);
    sumac_device_destroy(device);
    return status;
}

static void faults_of_kernels_are_named(void **state)
{
    double first = 0;
    assert_refused(run("overrun", false, &first), SUMAC_ERROR_DEVICE, "thread 31: illegal address");
    assert_refused(run("underrun", false, &first), SUMAC_ERROR_DEVICE, "outside an allocation");
    assert_refused(run("overrun_shared", false, &first), SUMAC_ERROR_DEVICE, "illegal address");
    assert_refused(run("diverge", false, &first), SUMAC_ERROR_DEVICE, "divergent barrier");
    assert_refused(run("race", true, &first), SUMAC_ERROR_DEVICE, "never waits");
}

static void a_missing_barrier_shows_in_the_reverse_order(void **state)
{
    double first = 0;
    assert_ok(run("race", false, &first));
    assert_near(first, 1, 0);
    setenv("SUMAC_EMULATOR_REVERSE", "1", 1);
    assert_ok(run("race", false, &first));
    unsetenv("SUMAC_EMULATOR_REVERSE");
    assert_true(isnan(first));
}

static void a_capture_forbids_allocating_and_waiting(void **state)
{
    sumac_device *device = test_device_open();
    void *stream = test_stream_create(device);
    device_array array;
    test_graph_begin(device);
    assert_refused(device_allocate(device, 8, &array), SUMAC_ERROR_DEVICE, "captured");
    assert_refused(sumac_device_wait(device), SUMAC_ERROR_DEVICE, "captured");
    test_graph_destroy(device, test_graph_end(device));
    test_stream_destroy(device, stream);
    sumac_device_destroy(device);
}

static void a_gpu_that_is_too_old_is_refused(void **state)
{
    sumac_device *device = NULL;
    setenv("SUMAC_EMULATOR_ARCH", "61", 1);
    assert_refused(sumac_device_open("cuda", &device), SUMAC_ERROR_DEVICE, "sm_70 or newer");
    unsetenv("SUMAC_EMULATOR_ARCH");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(faults_of_kernels_are_named),
        cmocka_unit_test(a_missing_barrier_shows_in_the_reverse_order),
        cmocka_unit_test(a_capture_forbids_allocating_and_waiting),
        cmocka_unit_test(a_gpu_that_is_too_old_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
