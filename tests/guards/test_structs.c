/* Programs that were compiled against an older or a newer header than the library's. */
#include <string.h>
#include <sumac/compiled/physics.h>

#include "guards/trial.h"

/* Options show in the status and in what the call allocates; an info struct shows in itself. Returns false if
 * the struct is not there. */
static bool compare_with_todays(const api_call *call, int cut, size_t size, size_t *full_size)
{
    const trial todays = trial_run(call, (trial){.cut = cut, .cut_size = size, .zeros_for_cut = true});
    *full_size = todays.full_size;
    if (!todays.full_size) return false;
    const trial other = trial_run(call, (trial){.cut = cut, .cut_size = size});
    if (other.status != todays.status || strcmp(other.message, todays.message) != 0 ||
        other.bytes != todays.bytes)
        fail_msg("%s, with %zu bytes of struct %d, gives \"%s\" and not \"%s\", or allocates otherwise",
                 call->name, size, cut, other.message, todays.message);
    if (memcmp(other.contents, todays.contents, size - sizeof size) != 0)
        fail_msg("%s fills %zu bytes of struct %d otherwise", call->name, size, cut);
    return true;
}

static void every_struct_of_any_length_acts_as_todays_with_zeros(void **state)
{
    for (const api_call *call = api_calls; call; call = call->next) {
        size_t full_size = 0;
        /* What a call keeps from its first run would count as a difference. */
        trial_run(call, (trial){0});
        for (int cut = 1; compare_with_todays(call, cut, sizeof(size_t), &full_size); cut++)
            for (size_t size = 2 * sizeof size; size <= full_size + 2 * sizeof size; size += sizeof size)
                compare_with_todays(call, cut, size, &full_size);
        destroy_objects();
    }
}

static void a_space_gets_the_defaults_for_what_its_options_lack(void **state)
{
    sumac_space_options options = {offsetof(sumac_space_options, components), 3, 5, -1, NULL, 7};
    sumac_space_info info = {.size = offsetof(sumac_space_info, nodes_per_cell), .nodes_per_cell = -7};
    assert_ok(sumac_space_create(the_mesh(), &options, &made.space));
    assert_ok(sumac_space_get_info(made.space, &info));
    assert_int_equal(info.degree, 3);
    assert_int_equal(info.components, 1);
    assert_int_equal(info.nodes_per_cell, -7);
    destroy_made();
}

static void a_solver_gets_the_defaults_for_what_its_options_lack(void **state)
{
    const sumac_solver_options options = {.size = offsetof(sumac_solver_options, tolerance),
                                          .preconditioner = SUMAC_JACOBI,
                                          .tolerance = 0.5,
                                          .max_iterations = 1};
    sumac_solve_result result = {.size = sizeof result};
    assert_ok(sumac_solver_create(the_operator(), &options, &made.solver));
    assert_ok(sumac_solver_solve(made.solver, the_x(), the_y(), &result));
    assert_true(result.iterations > 1 && result.residual <= 1e-10);
    destroy_made();
}

static void a_compiled_physics_without_its_text_is_refused(void **state)
{
    sumac_physics physics = *sumac_mass();
    int components = 0;
    physics.size = offsetof(sumac_physics, text);
    assert_refused(sumac_operator_create(the_device(), the_space(), &physics, NULL, &made.op),
                   SUMAC_ERROR_ARGUMENT, "lacks its name or its text");
    assert_refused(sumac_physics_get_components(&physics, NULL, 2, &components), SUMAC_ERROR_ARGUMENT,
                   "lacks its name or its text");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_struct_of_any_length_acts_as_todays_with_zeros),
        cmocka_unit_test(a_space_gets_the_defaults_for_what_its_options_lack),
        cmocka_unit_test(a_solver_gets_the_defaults_for_what_its_options_lack),
        cmocka_unit_test(a_compiled_physics_without_its_text_is_refused),
    };
    return cmocka_run_group_tests(tests, objects_start, objects_end);
}
