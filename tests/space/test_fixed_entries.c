#include "space/fields.h"
#include "space/meshes.h"
#include "support/support.h"

enum {
    LENGTH = 41 * 41
};

typedef struct {
    sumac_device *device;
    sumac_constraints *fixed;
} fixture;

static int set_up(void **state)
{
    fixture *f = *state = calloc(1, sizeof *f);
    sumac_mesh *mesh = shuffled_lattice(2, 10, 1);
    sumac_space *space = space_of(mesh, 4, 1);
    f->device = test_device_open();
    f->fixed = constraints_of(space);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
    return 0;
}

static int tear_down(void **state)
{
    fixture *f = *state;
    sumac_device_destroy(f->device);
    sumac_constraints_destroy(f->fixed);
    free(f);
    return 0;
}

/* Fixes every third unknown u to u + offset. */
static void fix_thirds(sumac_constraints *fixed, double offset)
{
    sumac_index unknowns[LENGTH], count = 0;
    double values[LENGTH];
    for (sumac_index u = 0; u < LENGTH; u += 3, count++) {
        unknowns[count] = u;
        values[count] = u + offset;
    }
    assert_ok(sumac_constraints_fix_unknowns(fixed, count, unknowns, values));
}

static void assert_thirds(const sumac_vector *x, double slope, double offset, double others)
{
    double got[LENGTH];
    assert_ok(sumac_vector_get_values(x, got, LENGTH));
    for (int u = 0; u < LENGTH; u++) assert_near(got[u], u % 3 ? others : slope * u + offset, 0);
}

static void only_fixed_entries_are_written_and_zeroed_on_any_device(void **state)
{
    const fixture *f = *state;
    sumac_device *devices[2] = {f->device, NULL};
    assert_ok(sumac_device_open("cpu", &devices[1]));
    for (int round = 0; round < 8; round++) {
        const double offset = round < 4 ? 0.5 : 0.25;
        sumac_vector *x = NULL;
        assert_ok(sumac_vector_create(devices[round / 2 % 2], LENGTH,
                                      round % 2 ? SUMAC_FLOAT32 : SUMAC_FLOAT64, &x));
        assert_ok(sumac_vector_fill(x, -7));
        if (round == 0) {
            assert_ok(sumac_constraints_write(f->fixed, x));
            assert_thirds(x, 0, -7, -7);
        }
        if (round % 4 == 0) fix_thirds(f->fixed, offset);
        assert_ok(sumac_constraints_write(f->fixed, x));
        assert_thirds(x, 1, offset, -7);
        assert_ok(sumac_constraints_zero(f->fixed, x));
        assert_thirds(x, 0, 0, -7);
        sumac_vector_destroy(x);
    }
    sumac_device_destroy(devices[1]);
}

static void a_vector_that_cannot_hold_the_values_is_refused(void **state)
{
    const fixture *f = *state;
    sumac_vector *x = NULL, *shorter = NULL;
    assert_ok(sumac_vector_create(f->device, LENGTH, SUMAC_FLOAT32, &x));
    assert_ok(sumac_vector_create(f->device, LENGTH - 1, SUMAC_FLOAT64, &shorter));
    fix_thirds(f->fixed, -1e100);
    assert_refused(sumac_constraints_write(f->fixed, x), SUMAC_ERROR_ARGUMENT, "float32");
    assert_thirds(x, 0, 0, 0);
    assert_refused(sumac_constraints_zero(f->fixed, shorter), SUMAC_ERROR_ARGUMENT, "1680");
    assert_refused(sumac_constraints_zero(f->fixed, NULL), SUMAC_ERROR_ARGUMENT, "x is NULL");
    assert_refused(sumac_constraints_write(NULL, x), SUMAC_ERROR_ARGUMENT, "constraints is NULL");
    sumac_vector_destroy(x);
    sumac_vector_destroy(shorter);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_fixed_entries_are_written_and_zeroed_on_any_device),
        cmocka_unit_test(a_vector_that_cannot_hold_the_values_is_refused),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
