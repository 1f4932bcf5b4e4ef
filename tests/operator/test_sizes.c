/* Apply and diagonal against the reference, at every size of kernel. */
#include <stdlib.h>

#include "operator/fixture.h"

static const struct {
    sumac_quadrature quadrature;
    int points_past_degree;
} tuned_rules[] = {{SUMAC_GAUSS, 1}, {SUMAC_GAUSS, 2}, {SUMAC_LOBATTO, 1}};

static scenario tuned(int degree, int rule, physics_kind physics)
{
    return (scenario){.physics = physics,
                      .degree = degree,
                      .quadrature = tuned_rules[rule].quadrature,
                      .points = degree + tuned_rules[rule].points_past_degree,
                      .fix = FIX_AT_RANDOM};
}

/* Cells that run together take the most general form among them. So a mixed mesh has many copies where the
 * reference can afford them, and the cheaper forms also get meshes of their own. */
static sumac_mesh *mesh_for(int dim, int degree, grid_shape shape)
{
    const int copies = shape != GRID_MIXED ? 1 : dim == 2 ? 60 : degree < 4 ? 30 / degree : 1;
    return GRID_MESH(dim, {3, dim == 2 || degree < 6 ? 2 : 1, 1}, shape, .seed = degree, .copies = copies);
}

static void check_tuned_sizes(int dim)
{
    static const grid_shape shapes[] = {GRID_AFFINE, GRID_MIXED, GRID_MULTILINEAR};
    for (int degree = 1; degree <= 8; degree++)
        for (int rule = 0; rule < 3; rule++)
            for (int k = 0; k < 9; k++) {
                const int physics = k / 3, shape = k % 3;
                const bool has_sample =
                    dim == 2 ? degree == 1 || degree == 5 : degree == 1 || degree == 4 || degree == 8;
                if (!is_wanted(has_sample && rule == degree % 3 && physics == (degree + dim) % 3 &&
                               shape == degree % 3))
                    continue;
                const scenario plan = tuned(degree, rule, (physics_kind)physics);
                assert_scenario_agrees(mesh_for(dim, degree, shapes[shape]), &plan);
            }
}

static void tuned_sizes_agree_on_each_geometry_in_2d(void **state)
{
    check_tuned_sizes(2);
}

static void tuned_sizes_agree_on_each_geometry_in_3d(void **state)
{
    check_tuned_sizes(3);
}

static void each_degree_agrees_in_float32(void **state)
{
    for (int dim = 2; dim <= 3; dim++)
        for (int degree = 1; degree <= 9; degree++) {
            if (!is_wanted(dim == 3 && degree == 2)) continue;
            scenario plan = tuned(degree, degree % 3, HELMHOLTZ);
            plan.precision = SUMAC_FLOAT32;
            assert_scenario_agrees(mesh_for(dim, degree, degree % 2 ? GRID_MULTILINEAR : GRID_MIXED), &plan);
        }
}

static void components_and_coefficients_agree_at_each_degree(void **state)
{
    for (int dim = 2; dim <= 3; dim++)
        for (int degree = 1; degree <= 8; degree++)
            for (coefficient_kind kind = COEFFICIENT_CONSTANT; kind <= COEFFICIENT_VARIABLE; kind++) {
                if (!is_wanted(dim == 3 && degree == 7 && kind == COEFFICIENT_VARIABLE)) continue;
                scenario plan = tuned(degree, (degree + dim) % 3, (physics_kind)((degree + (int)kind) % 3));
                plan.coefficient = kind;
                plan.components = (const int[]){2, 3, 5}[degree % 3];
                plan.geometry = degree == 7 ? SUMAC_GEOMETRY_STORED : SUMAC_GEOMETRY_AUTO;
                assert_scenario_agrees(mesh_for(dim, degree, (grid_shape)((degree + (int)kind) % 4)), &plan);
            }
}

static void degrees_up_to_15_agree(void **state)
{
    for (int dim = 2; dim <= 3; dim++)
        for (int degree = 9; degree <= SUMAC_MAX_DEGREE; degree++) {
            /* The reference's work grows with the sixth power of the degree. */
            if (dim == 3 && degree > 10 && degree < SUMAC_MAX_DEGREE && !test_is_full()) continue;
            if (!is_wanted(degree == SUMAC_MAX_DEGREE)) continue;
            const scenario plan = tuned(degree, degree % 3, HELMHOLTZ);
            assert_scenario_agrees(GRID_MESH(dim, {2, 1, 1}, (grid_shape)(degree % 3)), &plan);
        }
}

static void the_largest_degree_agrees_with_the_most_points(void **state)
{
    for (int dim = 2; dim <= 3; dim++)
        if ((dim == 2 || test_is_full()) && is_wanted(false))
            assert_scenario_agrees(GRID_MESH(dim, {2, 1, 1}, GRID_CURVED),
                                   SCENARIO(.degree = SUMAC_MAX_DEGREE, .points = SUMAC_MAX_POINTS));
}

static void few_and_many_points_agree(void **state)
{
    static const scenario plans[] = {
        {.degree = 4, .points = 3},
        {.degree = 2, .points = 7, .quadrature = SUMAC_LOBATTO},
        {.degree = 1, .points = 1},
        {.degree = 5, .points = 1},
        {.degree = 3, .points = 2, .quadrature = SUMAC_LOBATTO},
        {.degree = 3, .points = 5, .quadrature = SUMAC_LOBATTO},
        {.degree = 8, .points = 8, .physics = LAPLACE, .components = 2},
        {.degree = 2, .points = 2, .physics = MASS, .coefficient = COEFFICIENT_VARIABLE},
        {.degree = 1, .points = SUMAC_MAX_POINTS},
    };
    for (int dim = 2; dim <= 3; dim++)
        for (int k = 0; k < (int)(sizeof plans / sizeof *plans); k++)
            if (is_wanted(k == 3 - dim))
                assert_scenario_agrees(GRID_MESH(dim, {3, 1, 1}, k < 2 ? GRID_MULTILINEAR : GRID_MIXED),
                                       &plans[k]);
}

static void check_instruction_set(int dim, int degree, int rule, sumac_precision precision)
{
    scenario plan = tuned(degree, rule, (physics_kind)((degree + rule) % 3));
    plan.precision = precision;
    plan.components = 1 + degree % 2;
    const grid_shape shape = (grid_shape)((degree + rule + (int)precision) % 4);
    const bool is_small = dim == 2 || degree < 5;
    assert_scenario_agrees(GRID_MESH(dim, {3, is_small ? 2 : 1, 1}, shape, .split = is_small ? 2 : 0), &plan);
}

/* The other tests get the best one that the processor has. */
static void the_lesser_instruction_sets_agree(void **state)
{
    if (!device_is_cpu()) skip();
#ifdef __x86_64__
    static const char *const names[] = {"baseline", "avx2"};
#else
    static const char *const names[] = {"baseline"};
#endif
    for (size_t isa = 0; isa < sizeof names / sizeof *names; isa++) {
        setenv("SUMAC_CPU_ISA", names[isa], 1);
        for (int dim = 2; dim <= 3; dim++)
            for (int degree = 1; degree <= 9; degree++)
                for (int k = 0; k < 6; k++)
                    if (is_wanted(false)) check_instruction_set(dim, degree, k % 3, (sumac_precision)(k / 3));
    }
    unsetenv("SUMAC_CPU_ISA");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tuned_sizes_agree_on_each_geometry_in_2d),
        cmocka_unit_test(tuned_sizes_agree_on_each_geometry_in_3d),
        cmocka_unit_test(each_degree_agrees_in_float32),
        cmocka_unit_test(components_and_coefficients_agree_at_each_degree),
        cmocka_unit_test(degrees_up_to_15_agree),
        cmocka_unit_test(the_largest_degree_agrees_with_the_most_points),
        cmocka_unit_test(few_and_many_points_agree),
        cmocka_unit_test(the_lesser_instruction_sets_agree),
    };
    return RUN_ON_DEVICE(tests);
}
