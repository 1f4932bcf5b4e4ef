/* Which NVRTC compiles for a GPU. The emulator's knows sm_70 to sm_90, and has the version that it is told.
 */
#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <sumac/sumac.h>

#include "device/cuda/context.h"
#include "support/support.h"

static void set_number(const char *variable, int number)
{
    char text[16];
    snprintf(text, sizeof text, "%d", number);
    setenv(variable, text, 1);
}

static sumac_status choose(int gpu, int nvrtc_version, compile_target *target)
{
    set_number("SUMAC_EMULATOR_NVRTC", nvrtc_version);
    const sumac_status status = target_choose(gpu, target);
    unsetenv("SUMAC_EMULATOR_NVRTC");
    return status;
}

static void a_cubin_comes_before_ptx_and_both_must_suit_the_driver(void **state)
{
    if (!test_device_is_emulated()) skip();
    assert_ok(driver_load());
    const int own = driver->version;
    const struct {
        int gpu, nvrtc, architecture;
        bool ptx;
    } cases[] = {{90, own, 90, false},
                 {87, 11080, 86, false},
                 {90, own + 10, 90, false},
                 {100, own, 90, true},
                 {120, 11080, 90, true}};
    compile_target target = {0};
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        assert_ok(choose(cases[k].gpu, cases[k].nvrtc, &target));
        assert_int_equal(target.architecture, cases[k].architecture);
        assert_int_equal(target.ptx, cases[k].ptx);
    }
    assert_refused(choose(90, own + 1000, &target), SUMAC_ERROR_DEVICE, "is too new for the driver");
    assert_refused(choose(100, own + 10, &target), SUMAC_ERROR_DEVICE, "its PTX is too new for the driver");
}

static bool is_emulators(const compile_target *target)
{
    Dl_info place = {0};
    assert_true(dladdr((void *)target->nvrtc.Version, &place));
    return strstr(place.dli_fname, "libemulator") != NULL;
}

/* Makes the emulator the toolkit's NVRTC under this name, and leaves the search to the library. */
static sumac_status search_with(const char *soname, int gpu, int nvrtc_version, compile_target *target)
{
    const char *emulator = getenv("SUMAC_CUDA_LIBRARY");
    if (!emulator) return FAIL(SUMAC_ERROR_ARGUMENT, "SUMAC_CUDA_LIBRARY is not set");
    char link[64];
    snprintf(link, sizeof link, "lib64/%s", soname);
    mkdir(test_temporary_path("lib64"), S_IRWXU);
    assert_int_equal(symlink(emulator, test_temporary_path(link)), 0);
    setenv("CUDA_PATH", test_temporary_path(""), 1);
    unsetenv("SUMAC_NVRTC_LIBRARY");
    const sumac_status status = choose(gpu, nvrtc_version, target);
    setenv("SUMAC_NVRTC_LIBRARY", emulator, 1);
    unsetenv("CUDA_PATH");
    unlink(test_temporary_path(link));
    return status;
}

/* NVRTC 13 knows sm_100, and has dropped sm_70. */
static void an_nvrtc_that_does_not_suit_is_passed_over(void **state)
{
    compile_target target = {0};
    if (!test_device_is_emulated() || CUDA_VERSION / 1000 != 13 ||
        access(SUMAC_TOOLKIT "/lib64/libnvrtc.so.13", R_OK))
        skip();
    assert_ok(driver_load());
    assert_ok(search_with("libnvrtc.so.13", 100, 12000, &target));
    assert_true(!is_emulators(&target) && target.architecture == 100 && !target.ptx);
    assert_ok(search_with("libnvrtc.so.13", 90, 14000, &target));
    assert_false(is_emulators(&target));
    assert_ok(search_with("libnvrtc.so.12", 70, 12000, &target));
    assert_int_equal(target.architecture, 70);
    assert_refused(search_with("libnvrtc.so.12", 61, 12000, &target), SUMAC_ERROR_DEVICE, "sm_70 or newer");
}

static void parabola(const double *x, double *value, void *context)
{
    *value = x[0] * x[1];
}

/* The integral of |grad u|^2 for u = x y is 2/3. */
static void assert_energy_is_right(sumac_device *device)
{
    enum {
        UNKNOWNS = 49
    };
    sumac_mesh *mesh = NULL;
    sumac_space *space = NULL;
    sumac_operator *op = NULL;
    sumac_vector *x = NULL, *y = NULL;
    double values[UNKNOWNS], energy = 0;
    assert_ok(sumac_mesh_create_box(SUMAC_BOX(.dim = 2, .cells = {3, 3}, .perturb = 0.2), &mesh));
    assert_ok(sumac_space_create(mesh, SUMAC_SPACE(.degree = 2), &space));
    assert_ok(sumac_space_interpolate(space, parabola, NULL, values, UNKNOWNS));
    assert_ok(sumac_operator_create(device, space, sumac_laplace(), NULL, &op));
    assert_ok(sumac_vector_create(device, UNKNOWNS, SUMAC_FLOAT64, &x));
    assert_ok(sumac_vector_create(device, UNKNOWNS, SUMAC_FLOAT64, &y));
    assert_ok(sumac_vector_set_values(x, values, UNKNOWNS));
    assert_ok(sumac_operator_apply(op, x, y));
    assert_ok(sumac_vector_dot(x, y, &energy));
    assert_near(energy, 2.0 / 3, 1e-13);
    sumac_vector_destroy(x);
    sumac_vector_destroy(y);
    sumac_operator_destroy(op);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
}

/* A real GPU is given the target that an NVRTC from before its time would have led to. */
static void kernels_run_through_ptx(void **state)
{
    setenv("SUMAC_EMULATOR_ARCH", "120", 1);
    sumac_device *device = test_device_open();
    cuda_context *gpu = context_of(device);
    if (test_device_is_emulated()) {
        assert_non_null(strstr(device->description, "through PTX for compute_90"));
    } else {
        gpu->target.ptx = true;
        if (gpu->target.architecture > 80) gpu->properties.architecture = gpu->target.architecture = 80;
    }
    const bool driver_reads_it =
        1000 * gpu->target.nvrtc.major + 10 * gpu->target.nvrtc.minor <= driver->version;
    if (driver_reads_it) assert_energy_is_right(device);
    sumac_device_destroy(device);
    unsetenv("SUMAC_EMULATOR_ARCH");
    if (!driver_reads_it) skip();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernels_run_through_ptx),
        cmocka_unit_test(a_cubin_comes_before_ptx_and_both_must_suit_the_driver),
        cmocka_unit_test(an_nvrtc_that_does_not_suit_is_passed_over),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
