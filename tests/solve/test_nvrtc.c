#include "kernels/prolongation/prolongation.h"
#include "support/support.h"

static void compile_transfer(int architecture, sumac_precision precision, transfer_shape shape)
{
    static const double tables[TRANSFER_TABLES];
    cell_transfer transfer = {
        .device = test_nvrtc_open(architecture), .precision = precision, .shape = shape};
    sumac_device *device = transfer.device;
    transfer_mirrors mirrors = {0};
    assert_ok(transfer_prepare(&transfer, tables, &mirrors));
    assert_non_null(transfer.module);
    transfer_free(&transfer);
    sumac_device_destroy(device);
}

static void transfers_compile_for_ampere_and_hopper(void **state)
{
    compile_transfer(90, SUMAC_FLOAT32, (transfer_shape){3, 5, 3});
    compile_transfer(90, SUMAC_FLOAT32, (transfer_shape){3, 2, 2});
    compile_transfer(80, SUMAC_FLOAT64, (transfer_shape){2, 4, 2});
    if (test_is_full()) compile_transfer(80, SUMAC_FLOAT64, (transfer_shape){3, 16, 8});
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(transfers_compile_for_ampere_and_hopper)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
