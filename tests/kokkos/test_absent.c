/* A program that does not ask for Kokkos, and one that asks in vain. */
#include <dlfcn.h>
#include <stdlib.h>
#include <sumac/device.h>

#include "support/support.h"

static void other_devices_do_not_load_kokkos(void **state)
{
    sumac_device *device = NULL;
    assert_ok(sumac_device_open("cpu", &device));
    assert_null(dlopen("libsumac_kokkos.so", RTLD_NOW | RTLD_NOLOAD));
    sumac_device_destroy(device);
}

static void a_missing_back_end_names_the_meson_option(void **state)
{
    sumac_device *device = NULL;
    setenv("SUMAC_KOKKOS_LIBRARY", test_temporary_path("libsumac_kokkos.so"), 1);
    assert_refused(sumac_device_open("kokkos", &device), SUMAC_ERROR_DEVICE, "-Dkokkos=enabled");
    assert_null(device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(other_devices_do_not_load_kokkos),
        cmocka_unit_test(a_missing_back_end_names_the_meson_option),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
