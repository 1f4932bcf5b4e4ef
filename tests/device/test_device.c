#include <string.h>

#include "device/device.h"
#include "support/support.h"

static sumac_device *device;

static sumac_device_info describe(const sumac_device *which)
{
    sumac_device_info info = {.size = sizeof info};
    assert_ok(sumac_device_get_info(which, &info));
    return info;
}

static void a_device_opens_again_by_its_name(void **state)
{
    sumac_device *again = NULL;
    assert_ok(sumac_device_open(describe(device).name, &again));
    assert_true(device_same_memory(device, again));
    assert_true(describe(again).memory > 0);
    print_message("%s: %s\n", describe(again).name, describe(again).description);
    sumac_device_destroy(again);
}

static void unknown_names_are_refused(void **state)
{
    const char *const names[] = {"", "gpu", "cuda:", "cuda:-1", "cuda:1x", "cuda:99999999999", "cpu:0"};
    sumac_device *other = NULL;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        assert_refused(sumac_device_open(names[i], &other), SUMAC_ERROR_ARGUMENT, "there is no device");
    assert_refused(sumac_device_open(NULL, &other), SUMAC_ERROR_ARGUMENT, "NULL");
    if (device_get_kind(device) == DEVICE_CUDA)
        assert_refused(sumac_device_open("cuda:999", &other), SUMAC_ERROR_DEVICE, "there is no GPU 999");
    assert_null(other);
}

static void a_mirror_arrives_in_one_counted_copy(void **state)
{
    const char text[] = "seventeen bytes.";
    const int64_t copies = device_copy_count(device);
    device_mirror mirror;
    device_array array;
    assert_ok(device_mirror_create(device, sizeof text, &mirror));
    memcpy(mirror.host, text, sizeof text);
    assert_ok(device_mirror_commit(device, &mirror, &array));
    assert_int_equal(device_copy_count(device), copies + 1);
    assert_int_equal(describe(device).bytes_in_use, sizeof text);

    char back[sizeof text];
    assert_ok(device_copy(device, (char *)array.data + 10, array.data, 5));
    assert_ok(device_zero(device, (char *)array.data + 15, 1));
    assert_ok(device_download(device, back, array.data, sizeof back));
    assert_string_equal(back, "seventeen seven");
    device_free(device, &array);
    assert_int_equal(describe(device).bytes_in_use, 0);
}

static void too_little_memory_is_refused_and_the_device_goes_on(void **state)
{
    const int64_t memory = describe(device).memory;
    device_array first;
    device_array second;
    assert_refused(device_allocate(device, INT64_MAX, &first), SUMAC_ERROR_MEMORY, "out of");
    assert_ok(device_allocate(device, 4 << 20, &first));
    assert_refused(device_allocate(device, memory, &second), SUMAC_ERROR_MEMORY, "MB more are needed");
    assert_null(second.data);
    assert_ok(device_zero(device, first.data, first.bytes));
    assert_ok(sumac_device_wait(device));
    device_free(device, &first);
}

static void foreign_pointers_are_refused(void **state)
{
    device_array array;
    assert_ok(device_allocate(device, 4 << 20, &array));
    char *data = array.data;
    assert_ok(device_check_pointer(device, data + 8, array.bytes - 8, 8, "x"));
    assert_refused(device_check_pointer(device, NULL, 8, 8, "x"), SUMAC_ERROR_ARGUMENT, "x is NULL");
    assert_refused(device_check_pointer(device, data + 4, 8, 8, "x"), SUMAC_ERROR_ARGUMENT, "aligned");
    if (device_get_kind(device) == DEVICE_CUDA) {
        const double on_host = 0;
        assert_refused(device_check_pointer(device, &on_host, 8, 8, "x"), SUMAC_ERROR_ARGUMENT,
                       "is not memory of");
        assert_refused(device_check_pointer(device, data + 8, array.bytes, 8, "x"), SUMAC_ERROR_ARGUMENT,
                       "allocation ends");
    }
    device_free(device, &array);
}

static void a_stream_can_be_made_to_wait_for_another(void **state)
{
    const bool is_gpu = device_get_kind(device) == DEVICE_CUDA;
    double value = 1;
    device_array array = {0};
    sumac_device *writer = NULL;
    assert_ok(sumac_device_open(is_gpu ? "cuda" : "cpu", &writer));
    void *stream = test_stream_create(writer);
    assert_ptr_equal(describe(writer).stream, stream);
    assert_int_equal(describe(device).gpu, is_gpu ? 0 : -1);
    assert_ok(device_allocate(device, sizeof value, &array));
    assert_ok(device_upload(device, array.data, &value, sizeof value));
    assert_ok(device_zero(writer, array.data, sizeof value));
    assert_ok(sumac_device_order_streams(device, stream, describe(device).stream));
    assert_ok(device_download(device, &value, array.data, sizeof value));
    assert_near(value, 0, 0);
    assert_refused(sumac_device_order_streams(NULL, NULL, NULL), SUMAC_ERROR_ARGUMENT, "device");
    if (!is_gpu)
        assert_refused(sumac_device_order_streams(device, &value, NULL), SUMAC_ERROR_ARGUMENT, "no streams");
    device_free(device, &array);
    test_stream_destroy(writer, stream);
    sumac_device_destroy(writer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_device_opens_again_by_its_name),
        cmocka_unit_test(unknown_names_are_refused),
        cmocka_unit_test(a_mirror_arrives_in_one_counted_copy),
        cmocka_unit_test(too_little_memory_is_refused_and_the_device_goes_on),
        cmocka_unit_test(foreign_pointers_are_refused),
        cmocka_unit_test(a_stream_can_be_made_to_wait_for_another),
    };
    device = test_device_open();
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    sumac_device_destroy(device);
    return failures;
}
