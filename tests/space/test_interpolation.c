#include "space/fields.h"
#include "space/lattices.h"
#include "space/meshes.h"
#include "support/support.h"

static double *moved(const sumac_space *from, const double *values, const sumac_space *to)
{
    double *result = random_values(to, 9);
    assert_ok(sumac_space_transfer(from, values, info_of(from).unknowns, to, result, info_of(to).unknowns));
    return result;
}

/* The children of a cell follow each other, so the levels say which new cells make up an old one, and where
 * they lie in it. */
static void assert_same_function(const sumac_space *old, const double *old_values, const sumac_space *new,
                                 const double *new_values)
{
    const sumac_space_info from = info_of(old), to = info_of(new);
    const int dim = dim_of(old);
    int32_t *old_levels = levels_of(from.mesh), *new_levels = levels_of(to.mesh);
    uint64_t seed = 3;
    for (int64_t parent = 0, cell = 0; parent < cell_count(from.mesh); parent++) {
        const int split = new_levels[cell] - old_levels[parent];
        for (int child = 0; child < 1 << dim * split; child++, cell++) {
            double point[3], in_parent[3], got[3] = {0}, want[3] = {0};
            for (int a = 0; a < 3; a++) {
                point[a] = (1 + test_random(&seed)) / 2;
                in_parent[a] = (point[a] + (child >> a & 1)) / (1 + split);
            }
            assert_ok(sumac_space_evaluate(old, old_values, from.unknowns, parent, 1, in_parent, want));
            assert_ok(sumac_space_evaluate(new, new_values, to.unknowns, cell, 1, point, got));
            for (int c = 0; c < 3; c++) assert_near(got[c], want[c], 1e-13);
        }
    }
    free(old_levels);
    free(new_levels);
}

static void refining_a_vector_keeps_its_function_and_coarsening_brings_it_back(void **state)
{
    for (int seed = 0; seed < (test_is_full() ? 200 : 12); seed++) {
        const int dim = 2 + seed % 2, degree = 1 + seed % 5, components = 1 + seed % 3;
        sumac_mesh *mesh = adapted_at_random(unstructured_mesh(dim, 4 - dim, seed), 1, 0.3, seed);
        sumac_space *old = space_of(mesh, degree, components);
        mesh = adapted_at_random(mesh, 1, 0.15, seed + 1000);
        sumac_space *new = space_of(mesh, degree + (seed % 4 > 1), components);
        double *values = random_values(old, seed), *there = moved(old, values, new);
        double *back = moved(new, there, old);
        assert_same_function(old, values, new, there);
        for (int64_t u = 0; u < info_of(old).unknowns; u++) assert_near(back[u], values[u], 1e-13);
        free(values);
        free(there);
        free(back);
        sumac_space_destroy(old);
        sumac_space_destroy(new);
        sumac_mesh_destroy(mesh);
    }
}

static void polynomials_pass_between_meshes_that_were_adapted_apart(void **state)
{
    for (int dim = 2; dim <= 3; dim++) {
        sumac_mesh *one = adapted_at_random(unstructured_mesh(dim, 4 - dim, 1), 3, 0.1, 1);
        sumac_mesh *other = adapted_at_random(unstructured_mesh(dim, 4 - dim, 1), 3, 0.1, 2);
        sumac_space *from = space_of(one, 4, 2), *to = space_of(other, 3, 2);
        polynomial_shape shape = {3, 2};
        double *values = interpolant_of(from, polynomial, &shape), *result = moved(from, values, to);
        assert_holds_function(to, result, polynomial, &shape);
        free(values);
        free(result);
        sumac_space_destroy(from);
        sumac_space_destroy(to);
        sumac_mesh_destroy(one);
        sumac_mesh_destroy(other);
    }
}

static sumac_mesh *refined(sumac_mesh *mesh, int times)
{
    sumac_mesh *fine = NULL;
    assert_ok(sumac_mesh_refine(mesh, times, &fine));
    sumac_mesh_destroy(mesh);
    return fine;
}

static bool has_only_simplices(lattice_kind kind)
{
    return kind == LATTICE_TRIANGLES || kind == LATTICE_TETRAHEDRA;
}

/** Destroys both meshes. */
static void assert_polynomials_pass_both_ways(sumac_mesh *one, sumac_mesh *other, int degree)
{
    sumac_space *spaces[] = {space_of(one, degree + 1, 2), space_of(other, degree, 2)};
    polynomial_shape shape = {degree, 2};
    for (int k = 0; k < 2; k++) {
        double *values = interpolant_of(spaces[k], polynomial, &shape),
               *result = moved(spaces[k], values, spaces[!k]);
        assert_holds_function(spaces[!k], result, polynomial, &shape);
        free(values);
        free(result);
    }
    for (int k = 0; k < 2; k++) sumac_space_destroy(spaces[k]);
    sumac_mesh_destroy(one);
    sumac_mesh_destroy(other);
}

static void polynomials_pass_between_the_levels_of_every_shape(void **state)
{
    for (lattice_kind kind = 0; kind < LATTICE_KINDS; kind++)
        for (int degree = test_is_full() ? 1 : 2; degree <= (test_is_full() ? 4 : 2); degree++) {
            const int n = kind == LATTICE_MIXED_3D || lattice_dim(kind) == 2 ? 2 : 1;
            assert_polynomials_pass_both_ways(
                lattice_create(kind, n, LATTICE_STRAIGHT, 1),
                refined(lattice_create(kind, n, LATTICE_STRAIGHT, 1), kind == LATTICE_MIXED_3D ? 1 : 2),
                degree);
        }
}

/* Neither mesh refines the other, and their cells cut across each other. */
static void polynomials_pass_between_red_splits_and_bisections(void **state)
{
    for (lattice_kind kind = 0; kind < LATTICE_KINDS; kind++) {
        if (!has_only_simplices(kind)) continue;
        sumac_mesh *red = refined(lattice_create(kind, 1, LATTICE_STRAIGHT, 1), 1);
        sumac_mesh *bisected = adapted_at_random(lattice_create(kind, 1, LATTICE_STRAIGHT, 1), 4, 0.5, 2);
        assert_polynomials_pass_both_ways(adapted_at_random(red, 2, 0.1, 3), bisected, 2);
    }
}

/* The energy tells whether the function is the same. A pyramid's children do not hold all of its functions.
 */
static void finer_spaces_hold_any_function_of_a_coarser_one(void **state)
{
    for (lattice_kind kind = 0; kind < LATTICE_KINDS; kind++) {
        const bool nested = kind != LATTICE_PYRAMIDS && kind != LATTICE_MIXED_3D;
        sumac_mesh *mesh = lattice_create(kind, lattice_dim(kind) == 2 || kind == LATTICE_MIXED_3D ? 2 : 1,
                                          LATTICE_STRAIGHT, 2);
        sumac_space *spaces[2] = {space_of(mesh, 2, 1)};
        if (nested) mesh = refined(mesh, 1);
        if (has_only_simplices(kind)) mesh = adapted_at_random(mesh, 2, 0.1, 5);
        spaces[1] = space_of(mesh, 3, 1);
        double *values[2] = {random_values(spaces[0], 1)}, energies[2] = {0};
        values[1] = moved(spaces[0], values[0], spaces[1]);
        double *back = moved(spaces[1], values[1], spaces[0]);
        for (int64_t u = 0; u < info_of(spaces[0]).unknowns; u++) assert_near(back[u], values[0][u], 1e-13);
        for (int k = 0; k < 2; k++) {
            double *product = helmholtz_times(spaces[k], NULL, values[k]);
            for (int64_t u = 0; u < info_of(spaces[k]).unknowns; u++)
                energies[k] += values[k][u] * product[u];
            free(product);
            free(values[k]);
            sumac_space_destroy(spaces[k]);
        }
        assert_near(energies[1], energies[0], 1e-12 * energies[0]);
        free(back);
        sumac_mesh_destroy(mesh);
    }
}

static void spaces_and_vectors_that_do_not_belong_together_are_refused(void **state)
{
    sumac_mesh *mesh = shuffled_lattice(2, 2, 1), *other = shuffled_lattice(2, 2, 2);
    sumac_space *space = space_of(mesh, 1, 1), *pair = space_of(mesh, 1, 2), *foreign = space_of(other, 1, 1);
    double x[18] = {0}, y[18] = {0};
    const sumac_status argument = SUMAC_ERROR_ARGUMENT;
    assert_refused(sumac_space_transfer(space, x, 9, NULL, y, 9), argument, "to is NULL");
    assert_refused(sumac_space_transfer(space, x, 9, pair, y, 18), argument, "components");
    assert_refused(sumac_space_transfer(space, x, 8, space, y, 9), argument, "the old vector has 8");
    assert_refused(sumac_space_transfer(space, x, 9, space, NULL, 9), argument, "the new vector is NULL");
    assert_refused(sumac_space_transfer(space, x, 9, space, x + 8, 9), argument, "overlap");
    assert_refused(sumac_space_transfer(space, x, 9, foreign, y, 9), argument, "from one mesh");
    sumac_space_destroy(space);
    sumac_space_destroy(pair);
    sumac_space_destroy(foreign);
    sumac_mesh_destroy(mesh);
    sumac_mesh_destroy(other);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(refining_a_vector_keeps_its_function_and_coarsening_brings_it_back),
        cmocka_unit_test(polynomials_pass_between_meshes_that_were_adapted_apart),
        cmocka_unit_test(polynomials_pass_between_the_levels_of_every_shape),
        cmocka_unit_test(polynomials_pass_between_red_splits_and_bisections),
        cmocka_unit_test(finer_spaces_hold_any_function_of_a_coarser_one),
        cmocka_unit_test(spaces_and_vectors_that_do_not_belong_together_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
