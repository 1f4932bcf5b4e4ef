/* What examples/clients/cuda relies on, in a form that also runs on the emulator. */
#include <math.h>
#include <sumac/sumac.h>

#include "support/support.h"

enum {
    UNKNOWNS = 37 /* of 2 x 2 quadratic cells, one of them split */
};

static sumac_space *create_space(void)
{
    sumac_mesh *coarse = NULL, *mesh = NULL;
    sumac_space *space = NULL;
    assert_ok(sumac_mesh_create_box(SUMAC_BOX(.dim = 2, .cells = {2, 2}, .perturb = 0.3), &coarse));
    assert_ok(sumac_mesh_adapt(coarse, 4, (int8_t[4]){SUMAC_REFINE}, &mesh));
    assert_ok(sumac_space_create(mesh, SUMAC_SPACE(.degree = 2), &space));
    sumac_mesh_destroy(coarse);
    sumac_mesh_destroy(mesh);
    return space;
}

static void *data_of(const sumac_vector *vector)
{
    sumac_vector_info info = {.size = sizeof info};
    assert_ok(sumac_vector_get_info(vector, &info));
    return info.data;
}

static void reaction(const double *x, double *value, void *context)
{
    *value = 1 + x[0] * x[1];
}

static void the_first_apply_can_be_captured_and_replays_on_new_input(void **state)
{
    sumac_device *device = *state;
    void *stream = test_stream_create(device);
    sumac_space *space = create_space();
    sumac_operator *op = NULL;
    sumac_vector *x = NULL, *y = NULL;
    assert_ok(sumac_operator_create(device, space, sumac_helmholtz(), NULL, &op));
    assert_ok(sumac_operator_set_function(op, "c", reaction, NULL, 1));
    assert_ok(sumac_vector_create(device, UNKNOWNS, SUMAC_FLOAT64, &x));
    assert_ok(sumac_vector_create(device, UNKNOWNS, SUMAC_FLOAT64, &y));

    test_graph_begin(device);
    assert_ok(sumac_operator_apply_arrays(op, 1, data_of(x), 0, data_of(y)));
    void *graph = test_graph_end(device);

    uint64_t seed = 1;
    for (int replay = 0; replay < 2; replay++) {
        double values[UNKNOWNS], replayed[UNKNOWNS];
        for (int i = 0; i < UNKNOWNS; i++) values[i] = test_random(&seed), replayed[i] = NAN;
        assert_ok(sumac_vector_set_values(x, values, UNKNOWNS));
        assert_ok(sumac_vector_set_values(y, replayed, UNKNOWNS));
        test_graph_launch(device, graph);
        assert_ok(sumac_vector_get_values(y, replayed, UNKNOWNS));
        assert_ok(sumac_operator_apply(op, x, y));
        assert_ok(sumac_vector_get_values(y, values, UNKNOWNS));
        for (int i = 0; i < UNKNOWNS; i++) assert_near(replayed[i], values[i], 0);
    }

    test_graph_destroy(device, graph);
    sumac_vector_destroy(x);
    sumac_vector_destroy(y);
    sumac_operator_destroy(op);
    sumac_space_destroy(space);
    test_stream_destroy(device, stream);
}

int main(void)
{
    sumac_device *device = test_device_open();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(the_first_apply_can_be_captured_and_replays_on_new_input, device),
    };
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    sumac_device_destroy(device);
    return failed;
}
