#include <float.h>
#include <math.h>

#include "device/c_kernel.h"
#include "device/cuda/launch.h"
#include "support/driver.h"
#include "support/support.h"

enum {
    THREADS = 64,
    BLOCKS = 3,
    LENGTH = THREADS * BLOCKS,
    LARGE_SHARED = 96 << 10
};

typedef struct {
    double *data;
    double x;
} arguments;

/* Reverses each block's entries through the end of a large shared memory, and adds x. */
static const char text[] = "#include \"c_kernel\"\n"
                           "KERNEL(turn, use, 64, 1) {\n"
                           "    double *stage = shared_memory<double>() + 96 * 128 - 64;\n"
                           "    double *mine = args.out + blockIdx.x * blockDim.x + threadIdx.x;\n"
                           "    allow_next_launch();\n"
                           "    wait_for_previous_launch();\n"
                           "    stage[threadIdx.x] = *mine;\n"
                           "    __syncthreads();\n"
                           "    *mine = stage[63 - threadIdx.x] + args.x;\n"
                           "}\n";

static sumac_device *device;
static cuda_module *module;
static device_array array;

static void enqueue_turns(int count)
{
    cuda_kernel kernel;
    assert_ok(cuda_kernel_find(device, module, "turn", THREADS, LARGE_SHARED, &kernel));
    assert_ok(cuda_enter(device));
    for (int i = 0; i < count; i++)
        assert_ok(cuda_launch(device, &kernel, BLOCKS, i > 0, &(arguments){array.data, 1000}));
    assert_ok(cuda_launch(device, &kernel, 0, false, NULL));
    cuda_leave(device);
}

static void start_with_indices(void)
{
    double values[LENGTH];
    for (int i = 0; i < LENGTH; i++) values[i] = i;
    assert_ok(device_upload(device, array.data, values, sizeof values));
}

static void assert_turned(int count)
{
    double values[LENGTH];
    assert_ok(device_download(device, values, array.data, sizeof values));
    for (int i = 0; i < LENGTH; i++)
        assert_near(values[i], (count % 2 ? i ^ (THREADS - 1) : i) + 1000 * count, 0);
}

static void dependent_launches_see_each_other_and_large_shared_memory(void **state)
{
    start_with_indices();
    enqueue_turns(7);
    assert_turned(7);
}

static void a_graph_replays_captured_launches(void **state)
{
    void *stream = test_stream_create(device);
    start_with_indices();
    test_graph_begin(device);
    assert_ok(device_check_pointer(device, array.data, array.bytes, 8, "the array"));
    enqueue_turns(3);
    void *graph = test_graph_end(device);
    assert_turned(0);
    for (int i = 0; i < 3; i++) test_graph_launch(device, graph);
    assert_turned(9);
    test_graph_destroy(device, graph);
    test_stream_destroy(device, stream);
}

static void c_headers_give_what_they_give_on_the_host(void **state)
{
    const double x = 0.75;
    cuda_kernel kernel;
    assert_ok(cuda_kernel_find(device, module, "use_c", 1, 0, &kernel));
    assert_ok(cuda_enter(device));
    assert_ok(cuda_launch(device, &kernel, 1, false, &(arguments){array.data, x}));
    cuda_leave(device);
    double got[C_KERNEL_VALUES];
    assert_ok(device_download(device, got, array.data, sizeof got));
    const double want[] = {sqrt(x) + pow(x, 3) + 1 + x,
                           sin(x) + cos(M_PI * x) + exp(x) + log(x),
                           DBL_EPSILON,
                           FLT_MAX,
                           0x1p31,
                           26,
                           8,
                           1,
                           20.3125};
    for (int i = 0; i < C_KERNEL_VALUES; i++)
        assert_near(got[i], want[i], i == 1 || i == 8 ? 1e-5 : 1e-15 * want[i]);
}

static void blocks_past_the_limits_are_refused(void **state)
{
    cuda_kernel kernel;
    assert_refused(cuda_kernel_find(device, module, "turn", THREADS, 1 << 20, &kernel), SUMAC_ERROR_LIMIT,
                   "shared memory");
    assert_refused(cuda_kernel_find(device, module, "turn", 2 * THREADS, 0, &kernel), SUMAC_ERROR_LIMIT,
                   "threads");
    assert_refused(cuda_launch(device, &kernel, INT64_C(1) << 31, false, NULL), SUMAC_ERROR_LIMIT, "blocks");
}

static void managed_and_pinned_memory_count_as_the_gpus(void **state)
{
    CUdeviceptr managed = 0;
    assert_ok(cuda_enter(device));
    assert_int_equal(test_driver()->MemAllocManaged(&managed, 4096, CU_MEM_ATTACH_GLOBAL), CUDA_SUCCESS);
    assert_ok(device_check_pointer(device, (void *)managed, 4096, 8, "managed"));
    assert_int_equal(driver->MemFree(managed), CUDA_SUCCESS);
    cuda_leave(device);

    sumac_device *host = NULL;
    device_array pinned;
    assert_ok(sumac_device_open("pinned", &host));
    assert_ok(device_allocate(host, 4096, &pinned));
    assert_ok(device_check_pointer(device, pinned.data, 4096, 8, "pinned"));
    device_free(host, &pinned);
    sumac_device_destroy(host);
}

static void no_context_is_left_current(void **state)
{
    CUcontext current = NULL;
    assert_int_equal(test_driver()->CtxGetCurrent(&current), CUDA_SUCCESS);
    assert_null(current);
}

static int load(void **state)
{
    const source_file files[] = {{"c_kernel", c_kernel}, {NULL, NULL}};
    assert_ok(cuda_module_create(device, text, files, NULL, &module));
    assert_ok(device_allocate(device, LENGTH * sizeof(double), &array));
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dependent_launches_see_each_other_and_large_shared_memory),
        cmocka_unit_test(a_graph_replays_captured_launches),
        cmocka_unit_test(c_headers_give_what_they_give_on_the_host),
        cmocka_unit_test(blocks_past_the_limits_are_refused),
        cmocka_unit_test(managed_and_pinned_memory_count_as_the_gpus),
        cmocka_unit_test(no_context_is_left_current),
    };
    device = test_device_open();
    const int failures = cmocka_run_group_tests(tests, load, NULL);
    device_free(device, &array);
    cuda_module_destroy(device, module);
    sumac_device_destroy(device);
    return failures;
}
