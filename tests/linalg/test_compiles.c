#include <sumac/sumac.h>

#include "support/support.h"

static void the_kernels_compile_for_ampere_and_hopper(void **state)
{
    for (int architecture = 80; architecture <= 90; architecture += 10) {
        sumac_device *device = test_nvrtc_open(architecture);
        for (sumac_precision precision = SUMAC_FLOAT64; precision <= SUMAC_FLOAT32; precision++) {
            sumac_vector *x = NULL;
            assert_ok(sumac_vector_create(device, 1, precision, &x));
            assert_ok(sumac_vector_fill(x, 1));
            sumac_vector_destroy(x);
        }
        sumac_device_destroy(device);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_kernels_compile_for_ampere_and_hopper)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
