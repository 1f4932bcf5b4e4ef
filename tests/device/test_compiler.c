#include "device/c_kernel.h"
#include "device/cuda/context.h"
#include "support/support.h"

static void c_headers_and_the_prelude_compile_for_ampere_and_hopper_and_to_ptx(void **state)
{
    const char *text =
        "#include \"c_kernel\"\n"
        "KERNEL(use_prelude, use, 64, 2) {\n"
        "    allow_next_launch();\n"
        "    shared_memory<double>()[threadIdx.x] = load_once(args.out) + load_constant(args.out + 1);\n"
        "    __syncthreads();\n"
        "    wait_for_previous_launch();\n"
        "    UNROLL for (int i = 0; i < 2; i++) add_without_waiting(args.out + 2, "
        "shared_memory<double>()[i]);\n"
        "}\n";
    const source_file files[] = {{"c_kernel", c_kernel}, {NULL, NULL}};
    for (int k = 0; k < 3; k++) {
        sumac_device *device = test_nvrtc_open(k ? 90 : 80);
        context_of(device)->target.ptx = k == 2;
        cuda_module *module = NULL;
        cuda_kernel kernel;
        assert_ok(cuda_module_create(device, text, NULL, files, &module));
        assert_ok(cuda_kernel_find(device, module, "use_c", 1, 0, &kernel));
        assert_ok(cuda_kernel_find(device, module, "use_prelude", 64, 512, &kernel));
        assert_refused(cuda_kernel_find(device, module, "other", 1, 0, &kernel), SUMAC_ERROR_DEVICE, "other");
        cuda_module_destroy(device, module);
        sumac_device_destroy(device);
    }
}

static void a_compile_error_names_the_file_and_line(void **state)
{
    sumac_device *device = test_nvrtc_open(90);
    const source_file files[] = {{"mine.h", "\n\nint f() { return missing; }\n"}, {NULL, NULL}};
    cuda_module *module = NULL;
    assert_refused(cuda_module_create(device, "#include \"mine.h\"\n", files, NULL, &module),
                   SUMAC_ERROR_COMPILE, "mine.h(3)");
    assert_null(module);
    sumac_device_destroy(device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(c_headers_and_the_prelude_compile_for_ampere_and_hopper_and_to_ptx),
        cmocka_unit_test(a_compile_error_names_the_file_and_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
