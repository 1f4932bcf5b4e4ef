#include "support/support.h"

#include "core/memory.h"
#include "core/options.h"
#include "core/text.h"

typedef struct {
    size_t size;
    int64_t first;
} old_options;

typedef struct {
    size_t size;
    int64_t first;
    int64_t second;
} new_options;

static void shorter_options_get_defaults_for_the_rest(void **state)
{
    new_options ours = {.second = 9};
    assert_ok(OPTIONS_READ(ours, SUMAC_OPTIONS(old_options, .first = 4)));
    assert_int_equal(ours.first, 4);
    assert_int_equal(ours.second, 0);
}

static void longer_options_pass_only_while_the_new_ones_are_unset(void **state)
{
    old_options ours;
    assert_ok(OPTIONS_READ(ours, SUMAC_OPTIONS(new_options, .first = 4)));
    assert_refused(OPTIONS_READ(ours, SUMAC_OPTIONS(new_options, .second = 1)), SUMAC_ERROR_UNSUPPORTED,
                   "newer");
    assert_refused(OPTIONS_READ(ours, &(old_options){0}), SUMAC_ERROR_ARGUMENT, "size field");
}

static void info_is_cut_to_the_size_of_the_callers_struct(void **state)
{
    const new_options ours = {.first = 1, .second = 2};
    new_options theirs = {.size = sizeof(old_options), .second = 7};
    assert_ok(INFO_WRITE(&theirs, ours));
    assert_int_equal(theirs.size, sizeof(old_options));
    assert_int_equal(theirs.first, 1);
    assert_int_equal(theirs.second, 7);
}

static void sizes_that_overflow_are_refused(void **state)
{
    double *array = NULL;
    sumac_index index = 0;
    assert_refused(ALLOCATE(array, size_product(1LL << 40, 1LL << 40)), SUMAC_ERROR_MEMORY, "host memory");
    assert_null(array);
    assert_refused(index_narrow(1LL << 31, "cells", &index), SUMAC_ERROR_LIMIT, "2147483648 cells");
    free(array);
}

static void a_message_can_quote_the_one_before(void **state)
{
    error_set("cell %d is flat", 3);
    error_set("a.xdmf: %s", sumac_last_error());
    assert_string_equal(sumac_last_error(), "a.xdmf: cell 3 is flat");
}

static void text_grows_as_it_is_appended_to(void **state)
{
    text_buffer text = {0};
    for (int i = 0; i < 1000; i++) text_append(&text, "%03d", i);
    assert_ok(text.status);
    assert_int_equal(text.length, 3000);
    assert_string_equal(text.chars + 2994, "998999");
    text_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shorter_options_get_defaults_for_the_rest),
        cmocka_unit_test(longer_options_pass_only_while_the_new_ones_are_unset),
        cmocka_unit_test(info_is_cut_to_the_size_of_the_callers_struct),
        cmocka_unit_test(sizes_that_overflow_are_refused),
        cmocka_unit_test(a_message_can_quote_the_one_before),
        cmocka_unit_test(text_grows_as_it_is_appended_to),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
