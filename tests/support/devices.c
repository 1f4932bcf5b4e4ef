#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device/cuda/launch.h"
#include "support/support.h"

enum {
    EXIT_SKIPPED = 77
};

static sumac_device *open_or_skip(const char *name)
{
    sumac_device *device = NULL;
    const sumac_status status = sumac_device_open(name, &device);
    if (status == SUMAC_ERROR_DEVICE && getenv("SUMAC_TEST_SKIP_WITHOUT_GPU")) {
        printf("skipped: %s\n", sumac_last_error());
        exit(EXIT_SKIPPED);
    }
    assert_ok(status);
    return device;
}

const char *test_backend(void)
{
    const char *name = getenv("SUMAC_TEST_BACKEND");
    return name && *name ? name : "cpu";
}

sumac_device *test_device_open(void)
{
    return open_or_skip(test_backend());
}

bool test_device_is_emulated(void)
{
    const char *library = getenv("SUMAC_CUDA_LIBRARY");
    return library && strstr(library, "libemulator");
}

sumac_device *test_nvrtc_open(int architecture)
{
    char number[16];
    snprintf(number, sizeof number, "%d", architecture);
    setenv("SUMAC_EMULATOR_ARCH", number, 1);
    setenv("SUMAC_EMULATOR_SKIP_LAUNCHES", "1", 1);
    assert_true(test_device_is_emulated());
    sumac_device *device = open_or_skip("cuda");
    assert_int_equal(cuda_get_properties(device).architecture, architecture);
    return device;
}

#ifdef SUMAC_TOOLKIT

#include "support/driver.h"

#define IN_CONTEXT_OF(device, call)                                                                          \
    do {                                                                                                     \
        assert_ok(cuda_enter(device));                                                                       \
        const sumac_status status = driver_check(call, #call);                                               \
        cuda_leave(device);                                                                                  \
        assert_ok(status);                                                                                   \
    } while (0)

const test_driver_functions *test_driver(void)
{
    static test_driver_functions functions;
    assert_ok(driver_load());
#define FIND(name, version)                                                                                  \
    driver->GetProcAddress("cu" #name, (void **)&functions.name, version, CU_GET_PROC_ADDRESS_DEFAULT);      \
    assert_non_null(functions.name);
    TEST_FUNCTIONS(FIND)
#undef FIND
    return &functions;
}

#else

/* Without CUDA no device is a GPU, so this is never reached. */
#define IN_CONTEXT_OF(device, call) fail()
typedef void *CUstream;
typedef void *CUgraph;
typedef void *CUgraphExec;

#endif

void *test_stream_create(sumac_device *device)
{
    if (device_get_kind(device) == DEVICE_HOST) return NULL;
    CUstream stream = NULL;
    assert_ok(sumac_device_wait(device));
    IN_CONTEXT_OF(device, test_driver()->StreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    assert_ok(sumac_device_set_stream(device, stream));
    return stream;
}

void test_stream_destroy(sumac_device *device, void *stream)
{
    if (!stream) return;
    IN_CONTEXT_OF(device, driver->StreamSynchronize(stream));
    IN_CONTEXT_OF(device, test_driver()->StreamDestroy(stream));
    assert_ok(sumac_device_set_stream(device, NULL));
}

void test_graph_begin(sumac_device *device)
{
    IN_CONTEXT_OF(device,
                  test_driver()->StreamBeginCapture(cuda_get_stream(device), CU_STREAM_CAPTURE_MODE_GLOBAL));
}

void *test_graph_end(sumac_device *device)
{
    __attribute__((unused)) CUgraph recorded = NULL;
    CUgraphExec graph = NULL;
    IN_CONTEXT_OF(device, test_driver()->StreamEndCapture(cuda_get_stream(device), &recorded));
    IN_CONTEXT_OF(device, test_driver()->GraphInstantiateWithFlags(&graph, recorded, 0));
    IN_CONTEXT_OF(device, test_driver()->GraphDestroy(recorded));
    return graph;
}

void test_graph_launch(sumac_device *device, void *graph)
{
    IN_CONTEXT_OF(device, test_driver()->GraphLaunch(graph, cuda_get_stream(device)));
}

void test_graph_destroy(sumac_device *device, void *graph)
{
    IN_CONTEXT_OF(device, test_driver()->GraphExecDestroy(graph));
}

int64_t test_gpu_free_bytes(sumac_device *device)
{
    size_t sizes[2] = {0};
    if (device_get_kind(device) != DEVICE_HOST)
        IN_CONTEXT_OF(device, driver->MemGetInfo(&sizes[0], &sizes[1]));
    return (int64_t)sizes[0];
}
