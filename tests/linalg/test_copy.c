#include "linalg/vectors.h"

enum {
    SHORT = 3001,
    LONG = DEVICE_SCRATCH_BYTES / sizeof(double) + 1001 /* a conversion on the way takes two pieces */
};

static bool on_gpu(void)
{
    return device_get_kind(device) != DEVICE_HOST;
}

/* Each place has a handle and a stream of its own. The source is still being scaled when the copy is asked
 * for, and is cleared right after it. */
static void assert_copy(sumac_device *source, sumac_device *target, int variant, int64_t length)
{
    const bool blocking = variant & 4;
    sumac_vector *from = random_vector(source, length, variant & 1, 1);
    sumac_vector *to = random_vector(target, length, variant >> 1 & 1, 2);
    double *want = values_of(from);
    for (int64_t i = 0; i < length; i++) want[i] *= 2;
    assert_ok(sumac_vector_scale(from, 2));
    assert_ok(blocking ? sumac_vector_copy(from, to) : sumac_vector_copy_async(from, to));
    if (!blocking && device_get_kind(source) == DEVICE_HOST) assert_ok(sumac_device_wait(target));
    assert_ok(sumac_vector_fill(from, 0));
    if (!blocking) assert_ok(sumac_device_wait(source));
    assert_holds(to, want, length);
    free(want);
    sumac_vector_destroy(from);
    sumac_vector_destroy(to);
}

static void assert_copies_among(const char *const *names, int count)
{
    sumac_device *places[4];
    void *streams[4];
    for (int i = 0; i < count; i++) {
        assert_ok(sumac_device_open(names[i], &places[i]));
        streams[i] = test_stream_create(places[i]);
    }
    for (int pair = 0; pair < count * count; pair++)
        for (int variant = 0; variant < 8; variant++) {
            const bool is_long =
                (variant == 1 || variant == 2) && (pair == count - 1 || pair == count * (count - 1));
            assert_copy(places[pair / count], places[pair % count], variant, is_long ? LONG : SHORT);
        }
    for (int i = 0; i < count; i++) {
        test_stream_destroy(places[i], streams[i]);
        assert_int_equal(bytes_in_use(places[i]), 0);
        sumac_device_destroy(places[i]);
    }
}

static void every_pair_of_places_and_precisions_copies_in_order(void **state)
{
    if (on_gpu())
        assert_copies_among((const char *[]){"pinned", "cpu", "cuda", "cuda"}, 4);
    else
        assert_copies_among((const char *[]){"cpu", "cpu"}, 2);
}

static void two_gpus_copy_in_order(void **state)
{
    int gpus = 0;
    if (on_gpu()) assert_ok(sumac_device_count_gpus(&gpus));
    if (gpus < 2) {
        print_message("skipped: this needs two GPUs\n");
        skip();
    }
    assert_copies_among((const char *[]){"cuda:0", "cuda:1"}, 2);
}

static void a_destination_that_owns_its_memory_is_resized(void **state)
{
    const double values[] = {0.1, 0.2, 0.3};
    sumac_vector *from = vector_of(values, 3, SUMAC_FLOAT64);
    sumac_vector *to = vector_of(NULL, 0, SUMAC_FLOAT32);
    assert_ok(sumac_vector_copy_async(from, to));
    assert_holds(to, values, 3);
    const sumac_vector tail = vector_range(from, 1, 2);
    assert_ok(sumac_vector_copy(&tail, from));
    assert_holds(from, values + 1, 2);
    const sumac_vector nothing = vector_range(from, 0, 0);
    assert_ok(sumac_vector_copy(&nothing, to));
    assert_int_equal(bytes_in_use(device), 2 * sizeof(double));
    sumac_vector_destroy(from);
    sumac_vector_destroy(to);
}

static void a_copy_onto_itself_or_a_refused_one_changes_nothing(void **state)
{
    const double values[] = {1, 2, 3};
    sumac_vector *x = vector_of(values, 3, SUMAC_FLOAT64);
    sumac_vector *head = NULL;
    assert_ok(sumac_vector_wrap(device, x->data, 2, SUMAC_FLOAT64, &head));
    const sumac_vector tail = vector_range(x, 1, 2);
    assert_ok(sumac_vector_copy(x, x));
    assert_refused(sumac_vector_copy(&tail, head), SUMAC_ERROR_ARGUMENT, "overlap");
    assert_refused(sumac_vector_copy(x, head), SUMAC_ERROR_ARGUMENT, "borrows its memory");
    assert_refused(sumac_vector_copy(NULL, x), SUMAC_ERROR_ARGUMENT, "source");
    assert_refused(sumac_vector_copy_async(x, NULL), SUMAC_ERROR_ARGUMENT, "destination");
    sumac_vector *held = vector_retain(x);
    assert_refused(sumac_vector_copy(head, x), SUMAC_ERROR_ARGUMENT, "another object holds it");
    sumac_vector_destroy(held);
    assert_holds(x, values, 3);
    sumac_vector_destroy(head);
    sumac_vector_destroy(x);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_pair_of_places_and_precisions_copies_in_order),
        cmocka_unit_test(two_gpus_copy_in_order),
        cmocka_unit_test(a_destination_that_owns_its_memory_is_resized),
        cmocka_unit_test(a_copy_onto_itself_or_a_refused_one_changes_nothing),
    };
    return RUN_ON_DEVICE(tests);
}
