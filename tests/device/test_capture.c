/* Each call that the manual says only enqueues is run, then captured in a graph, which must give the same. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include <sumac/sumac.h>

#include "device/cuda/launch.h"
#include "support/support.h"

enum {
    N = 9
};

static sumac_device *device;

typedef struct {
    sumac_physics *square;
    sumac_constraints *fixed;
    sumac_operator *op;
    sumac_matrix *matrix;
    sumac_vector *x, *y, *answer;
} objects;

static sumac_status chain_of_vector_calls(const objects *all)
{
    sumac_vector_info answer = {.size = sizeof answer};
    assert_ok(sumac_vector_get_info(all->answer, &answer));
    assert_ok(sumac_vector_fill(all->y, 2));
    assert_ok(sumac_vector_shift(all->y, 1));
    assert_ok(sumac_vector_scale(all->y, 3));
    assert_ok(sumac_vector_update(1, all->x, 2, all->y));
    assert_ok(sumac_vector_combine(2, all->x, 3, all->y, all->y));
    assert_ok(sumac_vector_multiply(all->y, all->y, all->y));
    assert_ok(sumac_vector_divide(all->y, all->x, all->y));
    return sumac_vector_check_async(all->y, SUMAC_IS_FINITE, answer.data);
}

static sumac_status chain_of_matrix_calls(const objects *all)
{
    assert_ok(sumac_matrix_scale(all->matrix, 2));
    assert_ok(sumac_matrix_diagonal(all->matrix, all->y));
    assert_ok(sumac_matrix_apply_scaled(all->matrix, 2, all->x, 1, all->y));
    assert_ok(sumac_matrix_apply_transposed_scaled(all->matrix, 2, all->x, 1, all->y));
    assert_ok(sumac_matrix_residual(all->matrix, all->x, all->y, all->y, NULL));
    return sumac_matrix_divide(all->matrix, 2);
}

enum {
    N_CALLS = 8
};

static sumac_status enqueue(const objects *all, int call)
{
    switch (call) {
    case 0:
        return sumac_vector_differentiate(all->square, all->x, NULL, all->y);
    case 1:
        return sumac_vector_copy_async(all->x, all->y);
    case 2:
        return sumac_constraints_write(all->fixed, all->y);
    case 3:
        return sumac_constraints_zero(all->fixed, all->y);
    case 4:
        return sumac_operator_diagonal(all->op, all->y);
    case 5:
        return sumac_operator_lift(all->op, all->x, all->y);
    case 6:
        return chain_of_vector_calls(all);
    default:
        return chain_of_matrix_calls(all);
    }
}

static objects objects_create(void)
{
    objects all = {0};
    sumac_mesh *mesh = NULL;
    sumac_space *space = NULL;
    assert_ok(sumac_physics_read(test_path("tests/operator/physics/square.c"), &all.square));
    assert_ok(sumac_mesh_create_box(SUMAC_BOX(.dim = 2, .cells = {2, 2}), &mesh));
    assert_ok(sumac_space_create(mesh, NULL, &space));
    assert_ok(sumac_constraints_create(space, &all.fixed));
    assert_ok(sumac_constraints_fix_unknowns(all.fixed, 2, (sumac_index[]){0, 4}, (double[]){5, 6}));
    assert_ok(sumac_operator_create(device, space, sumac_laplace(), SUMAC_OPERATOR(.constraints = all.fixed),
                                    &all.op));
    assert_ok(sumac_matrix_create(device, NULL, &all.matrix));
    assert_ok(sumac_operator_assemble(all.op, all.matrix));
    assert_ok(sumac_vector_create(device, N, SUMAC_FLOAT64, &all.x));
    assert_ok(sumac_vector_create(device, N, SUMAC_FLOAT64, &all.y));
    assert_ok(sumac_vector_create(device, 1, SUMAC_FLOAT32, &all.answer));
    assert_ok(sumac_vector_set_values(all.x, (double[N]){1, 2, 3, 4, 5, 6, 7, 8, 9}, N));
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
    return all;
}

static void objects_destroy(objects *all)
{
    sumac_physics_destroy(all->square);
    sumac_constraints_destroy(all->fixed);
    sumac_operator_destroy(all->op);
    sumac_matrix_destroy(all->matrix);
    sumac_vector_destroy(all->x);
    sumac_vector_destroy(all->y);
    sumac_vector_destroy(all->answer);
}

static void calls_that_only_enqueue_can_be_captured_once_they_have_run(void **state)
{
    objects all = objects_create();
    for (int call = 0; call < N_CALLS; call++) {
        double direct[N], replayed[N];
        assert_ok(sumac_vector_fill(all.y, -1));
        assert_ok(enqueue(&all, call));
        assert_ok(sumac_vector_get_values(all.y, direct, N));
        for (int i = 0; i < N && !call; i++) assert_near(direct[i], 2 * (i + 1), 1e-8);
        test_graph_begin(device);
        assert_ok(enqueue(&all, call));
        void *graph = test_graph_end(device);
        assert_ok(sumac_vector_fill(all.y, -1));
        test_graph_launch(device, graph);
        assert_ok(sumac_vector_get_values(all.y, replayed, N));
        for (int i = 0; i < N; i++) assert_near(replayed[i], direct[i], 0);
        test_graph_destroy(device, graph);
    }
    objects_destroy(&all);
}

/* One module has all the kernels, so that it is compiled once. Kernel k stores k. */
static sumac_status launch_number(int number, const device_array *place)
{
    char text[4096] = "#include <stdint.h>\nstruct place { int *at; };\n", name[16];
    for (int k = 0; k < CUDA_KEPT_KERNELS + 2; k++)
        snprintf(text + strlen(text), sizeof text - strlen(text),
                 "KERNEL(store%d, place, 1, 1) { *args.at = %d; }\n", k, k);
    snprintf(name, sizeof name, "store%d", number);
    return cuda_launch_text(device, &(kernel_text){text, NULL, name, 1}, 1, (const void *)&place->data);
}

static void a_captured_kernel_outlives_those_that_are_discarded(void **state)
{
    device_array place;
    int got = 0;
    assert_ok(device_allocate(device, sizeof got, &place));
    assert_ok(launch_number(1, &place));
    test_graph_begin(device);
    assert_ok(launch_number(1, &place));
    void *graph = test_graph_end(device);
    assert_ok(launch_number(0, &place));
    for (int k = 2; k < CUDA_KEPT_KERNELS + 2; k++) assert_ok(launch_number(k, &place));
    test_graph_launch(device, graph);
    assert_ok(device_download(device, &got, place.data, sizeof got));
    assert_int_equal(got, 1);
    test_graph_destroy(device, graph);

    /* The emulator refuses to load a module during a capture, which shows that the oldest kernel is gone. */
    if (test_device_is_emulated()) {
        test_graph_begin(device);
        assert_ok(launch_number(2, &place));
        assert_ok(launch_number(CUDA_KEPT_KERNELS + 1, &place));
        assert_refused(launch_number(0, &place), SUMAC_ERROR_DEVICE, "captured");
        test_graph_destroy(device, test_graph_end(device));
    }
    device_free(device, &place);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_that_only_enqueue_can_be_captured_once_they_have_run),
        cmocka_unit_test(a_captured_kernel_outlives_those_that_are_discarded),
    };
    device = test_device_open();
    void *stream = test_stream_create(device);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    test_stream_destroy(device, stream);
    sumac_device_destroy(device);
    return failures;
}
