/* Reading the declarations of a physics. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sumac/physics.h>

#include "physics/declaration.h"
#include "support/support.h"

#define BODY "\nSUMAC_POINTWISE(in, out) {}\n"
#define TEST_FIELD "SUMAC_TEST(v, scalar, value)\n"

static void types_give_their_counts_in_each_dimension(void **state)
{
    physics_declaration found;
    assert_ok(physics_parse("a.c",
                            "SUMAC_TRIAL(u, vector, gradient, value) SUMAC_TRIAL(p, scalar, value)\n"
                            "SUMAC_TEST(v, 5, gradient) SUMAC_PARAMETER(k, matrix, -2.5e-1)\n"
                            "SUMAC_USES(tag, position) SUMAC_PROPERTIES(linear)" BODY,
                            &found));
    assert_int_equal(physics_numbers(&found, ROLE_TRIAL, 2), 7);
    assert_int_equal(physics_numbers(&found, ROLE_TRIAL, 3), 13);
    assert_int_equal(physics_numbers(&found, ROLE_TEST, 3), 15);
    assert_int_equal(physics_numbers(&found, ROLE_PARAMETER, 3), 9);
    assert_near(found.items[ROLE_PARAMETER][0].initial, -0.25, 0);
    assert_true(found.tag && found.position && found.linear && !found.normal && !found.isotropic);
}

static void comments_strings_and_macros_declare_nothing(void **state)
{
    physics_declaration found;
    assert_ok(physics_parse("a.c",
                            "/* SUMAC_TRIAL(a, scalar, value) */ // SUMAC_TRIAL(b, scalar, value)\n"
                            "#define UNUSED SUMAC_TRIAL(c, scalar, \\\n value)\n"
                            "static const char *s = \"SUMAC_TRIAL(d, \\\" scalar, value)\", q = '\"';\n"
                            "SUMAC_TEST(v, /* a type */ scalar, // and then\n value)" BODY,
                            &found));
    assert_int_equal(found.n_items[ROLE_TRIAL], 0);
    assert_int_equal(found.n_items[ROLE_TEST], 1);
}

static void an_apostrophe_in_a_directive_hides_no_declaration(void **state)
{
    physics_declaration found;
    assert_ok(
        physics_parse("a.c", "#warning it's slow\nSUMAC_PROPERTIES(only_2d)\n" TEST_FIELD BODY, &found));
    assert_true(found.only_2d);
}

static void a_file_saved_on_windows_reads_like_a_clean_one(void **state)
{
    const char *path = test_temporary_path("saved on windows.c");
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    fputs("\xEF\xBB\xBF#include <sumac/pointwise.h>\r\n#define A \\\r\n SUMAC_TRIAL(\r\n\r\n"
          "SUMAC_TEST(v,\tvector,\r\n value);\r\nSUMAC_POINTWISE(in, out) {}",
          file);
    fclose(file);
    sumac_physics *physics = NULL;
    int components = 0;
    assert_ok(sumac_physics_read(path, &physics));
    assert_ok(sumac_physics_get_components(physics, NULL, 3, &components));
    assert_int_equal(components, 3);
    sumac_physics_destroy(physics);
}

static void each_fault_is_named_with_its_line(void **state)
{
    static const char *const cases[][2] = {
        {"\n\nSUMAC_TEST(v, tensor, value)" BODY,
         "a.c:3: expected scalar, vector, matrix or a count, not 'tensor'"},
        {"SUMAC_TEST(v, scalar)" BODY, "a.c:1: expected ', value' or ', gradient'"},
        {"SUMAC_TEST(v, scalar, value", "the file ends"},
        {TEST_FIELD "SUMAC_TRIAL(v, scalar, value)" BODY, "a.c:2: 'v' is declared twice"},
        {"SUMAC_TEST(v, matrix, gradient)" BODY, "has no gradient"},
        {"#if 1\n" TEST_FIELD "#endif" BODY, "a.c:2: a declaration cannot stand under #if"},
        {"#include \"mine.h\"\n" TEST_FIELD BODY, "a.c:1: a physics is one file"},
        {TEST_FIELD, "no SUMAC_POINTWISE"},
        {"SUMAC_TRIAL(u, scalar, value)" BODY, "gives no result"},
        {TEST_FIELD "SUMAC_PROPERTIES(linear)" BODY, "has no SUMAC_TRIAL"},
        {"SUMAC_TEST(v, vector, value) SUMAC_PROPERTIES(isotropic)" BODY, "cannot be declared isotropic"},
    };
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        sumac_physics *physics = NULL;
        assert_refused(sumac_physics_create("a.c", cases[k][0], &physics), SUMAC_ERROR_COMPILE, cases[k][1]);
        assert_null(physics);
    }
}

static void text_past_the_limits_is_refused(void **state)
{
    sumac_physics *physics = NULL;
    assert_refused(sumac_physics_create("a.c", "SUMAC_OUTPUT(r, 257)" BODY, &physics), SUMAC_ERROR_LIMIT,
                   "1 to 256");
    char *text = calloc(PHYSICS_MAX_BYTES + 2, 1);
    assert_non_null(text);
    memset(text, ' ', PHYSICS_MAX_BYTES + 1);
    assert_refused(sumac_physics_create("a.c", text, &physics), SUMAC_ERROR_LIMIT, "at most 1048576 bytes");
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(types_give_their_counts_in_each_dimension),
        cmocka_unit_test(comments_strings_and_macros_declare_nothing),
        cmocka_unit_test(an_apostrophe_in_a_directive_hides_no_declaration),
        cmocka_unit_test(a_file_saved_on_windows_reads_like_a_clean_one),
        cmocka_unit_test(each_fault_is_named_with_its_line),
        cmocka_unit_test(text_past_the_limits_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
