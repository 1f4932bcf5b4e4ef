#include "kernels/kernels.h"
#include "support/support.h"

static void compile_prolongation(int architecture, sumac_precision precision, prolongation_sizes sizes)
{
    prolongation_kernels kernels = {test_nvrtc_open(architecture), precision, sizes,
                                    .batch = sizes.fine < 8 || sizes.axes == 1 ? 16 : 1};
    const prolongation_backend *backend = kernels_prolongation(kernels.device);
    assert_ptr_equal(backend, &cuda_prolongation);
    assert_ok(backend->prepare(&kernels));
    backend->release(&kernels);
    sumac_device_destroy(kernels.device);
}

static void prolongations_compile_for_ampere_and_hopper(void **state)
{
    compile_prolongation(90, SUMAC_FLOAT32, (prolongation_sizes){3, 5, 3});
    compile_prolongation(90, SUMAC_FLOAT32, (prolongation_sizes){3, 2, 2});
    compile_prolongation(80, SUMAC_FLOAT64, (prolongation_sizes){2, 4, 2});
    compile_prolongation(90, SUMAC_FLOAT32, (prolongation_sizes){1, 35, 10});
    if (test_is_full()) compile_prolongation(80, SUMAC_FLOAT64, (prolongation_sizes){1, 165, 35});
    if (test_is_full()) compile_prolongation(80, SUMAC_FLOAT64, (prolongation_sizes){3, 16, 8});
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(prolongations_compile_for_ampere_and_hopper)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
