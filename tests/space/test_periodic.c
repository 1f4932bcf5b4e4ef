#include <math.h>

#include "core/memory.h"
#include "space/fields.h"
#include "space/meshes.h"
#include "support/support.h"

static const sumac_periodic_pair sides[3] = {{"1", "2"}, {"4", "3"}, {"5", "6"}};

static sumac_space *periodic_space(const sumac_mesh *mesh, int degree, int n_pairs)
{
    sumac_space *space = NULL;
    assert_ok(sumac_space_create(
        mesh, SUMAC_SPACE(.degree = degree, .components = 2, .n_periodic = n_pairs, .periodic = sides),
        &space));
    return space;
}

static void opposite_sides_share_their_unknowns_even_one_cell_apart(void **state)
{
    for (int dim = 2; dim <= 3; dim++)
        for (int n = 1; n <= 3; n++)
            for (int degree = 1; degree <= 5; degree++) {
                sumac_mesh *mesh = shuffled_lattice(dim, n, degree);
                for (int n_pairs = 1; n_pairs <= dim; n_pairs++) {
                    sumac_space *space = periodic_space(mesh, degree, n_pairs);
                    const int nodes =
                        int_power(n * degree, n_pairs) * int_power(n * degree + 1, dim - n_pairs);
                    assert_int_equal(info_of(space).unknowns, 2 * nodes);
                    assert_continuous(space, n_pairs);
                    sumac_space_destroy(space);
                }
                sumac_mesh_destroy(mesh);
            }
}

static sumac_mesh *refined_where(sumac_mesh *mesh, bool (*wanted)(const double *x))
{
    const int64_t n_cells = cell_count(mesh);
    double centres[64][3];
    int8_t marks[64];
    assert_ok(sumac_mesh_get_centres(mesh, n_cells, centres[0]));
    for (int64_t cell = 0; cell < n_cells; cell++) marks[cell] = wanted(centres[cell]) ? 1 : 0;
    return adapted(mesh, marks);
}

static bool alike_on_both_sides(const double *x)
{
    return fabs(x[0] - 2) > 1 ? (int)x[1] == (int)x[2] : x[0] + x[1] < 4;
}

static void nodes_may_hang_within_and_behind_periodic_faces(void **state)
{
    for (int degree = 1; degree <= 4; degree++) {
        sumac_mesh *mesh = refined_where(shuffled_lattice(3, 4, degree), alike_on_both_sides);
        sumac_space *space = periodic_space(mesh, degree, 1);
        assert_continuous(space, 1);
        sumac_space_destroy(space);
        sumac_mesh_destroy(mesh);
    }
}

/* Compares with P^T A P x, where P copies each unknown to its places in the space without pairs. */
static void assert_folds_the_plain_operator(const sumac_space *space, const sumac_space *plain,
                                            const double *x)
{
    const sumac_space_info info = info_of(plain);
    const int row = info.components * info.nodes_per_cell;
    sumac_index *partners = calloc((size_t)info.unknowns, sizeof *partners), ours[54], theirs[54];
    double *spread = random_values(plain, 1);
    for (int64_t cell = 0; cell < cell_count(info.mesh); cell++) {
        assert_ok(sumac_space_get_cell_unknowns(space, cell, ours, row, NULL));
        assert_ok(sumac_space_get_cell_unknowns(plain, cell, theirs, row, NULL));
        for (int i = 0; i < row; i++) partners[theirs[i]] = ours[i];
    }
    for (int64_t u = 0; u < info.unknowns; u++) spread[u] = x[partners[u]];
    double *rest = helmholtz_times(space, NULL, x), *shares = helmholtz_times(plain, NULL, spread);
    for (int64_t u = 0; u < info.unknowns; u++) rest[partners[u]] -= shares[u];
    for (int64_t u = 0; u < info_of(space).unknowns; u++) assert_near(rest[u], 0, 1e-13);
    free(partners);
    free(spread);
    free(rest);
    free(shares);
}

static void an_operator_sums_over_all_places_of_an_unknown(void **state)
{
    for (int n = 1; n <= 4; n++) {
        sumac_mesh *mesh = shuffled_lattice(3, n, n);
        if (n == 4) mesh = refined_where(mesh, alike_on_both_sides);
        sumac_space *space = periodic_space(mesh, 2, n == 4 ? 1 : 3), *plain = periodic_space(mesh, 2, 0);
        double *x = random_values(space, n);
        assert_folds_the_plain_operator(space, plain, x);
        free(x);
        sumac_space_destroy(space);
        sumac_space_destroy(plain);
        sumac_mesh_destroy(mesh);
    }
}

static void the_diagonal_is_exact_where_an_unknown_fills_several_slots(void **state)
{
    sumac_mesh *mesh = shuffled_lattice(3, 1, 1);
    sumac_space *space = periodic_space(mesh, 2, 3);
    double *diagonal = helmholtz_times(space, NULL, NULL);
    for (int u = 0; u < 16; u += 2) {
        double unit[16] = {0};
        unit[u] = unit[u + 1] = 1;
        double *column = helmholtz_times(space, NULL, unit);
        for (int c = 0; c < 2; c++) assert_near(diagonal[u + c], column[u + c], 1e-13);
        free(column);
    }
    free(diagonal);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
}

static bool on_lower_or_upper_wall(const double *x, int dim, int component)
{
    return x[2] < 1e-12 || x[2] > 2 - 1e-12;
}

static void the_whole_boundary_leaves_out_periodic_faces(void **state)
{
    sumac_mesh *mesh = shuffled_lattice(3, 2, 1);
    sumac_space *space = periodic_space(mesh, 3, 2);
    sumac_constraints *fixed = constraints_of(space);
    assert_ok(sumac_constraints_fix_boundary(fixed, NULL));
    assert_fixes(space, fixed, on_lower_or_upper_wall, NULL);
    sumac_constraints_destroy(fixed);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
}

static bool on_the_left(const double *x)
{
    return x[0] < 0.6;
}

static sumac_status try_pair(const sumac_mesh *mesh, const char *tag, const char *partner)
{
    const sumac_periodic_pair pair = {tag, partner};
    sumac_space *space = NULL;
    const sumac_status status =
        sumac_space_create(mesh, SUMAC_SPACE(.n_periodic = 1, .periodic = &pair), &space);
    assert_null(space);
    return status;
}

static void sides_that_do_not_match_are_refused(void **state)
{
    sumac_mesh *mesh = shuffled_lattice(3, 2, 1);
    sumac_space *space = NULL;
    assert_refused(try_pair(mesh, "1", "3"), SUMAC_ERROR_MESH, "near (");
    assert_refused(try_pair(mesh, "1", "9"), SUMAC_ERROR_ARGUMENT, "1, 2, 3, 4, 5, 6");
    assert_refused(try_pair(mesh, "1", NULL), SUMAC_ERROR_ARGUMENT, "two tags");
    assert_refused(sumac_space_create(mesh, SUMAC_SPACE(.n_periodic = 1), &space), SUMAC_ERROR_ARGUMENT,
                   "n_periodic is 1");
    mesh = refined_where(refined_where(mesh, on_the_left), on_the_left);
    assert_refused(try_pair(mesh, "1", "2"), SUMAC_ERROR_UNSUPPORTED, "jump of two levels");
    sumac_mesh_destroy(mesh);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(opposite_sides_share_their_unknowns_even_one_cell_apart),
        cmocka_unit_test(nodes_may_hang_within_and_behind_periodic_faces),
        cmocka_unit_test(an_operator_sums_over_all_places_of_an_unknown),
        cmocka_unit_test(the_diagonal_is_exact_where_an_unknown_fills_several_slots),
        cmocka_unit_test(the_whole_boundary_leaves_out_periodic_faces),
        cmocka_unit_test(sides_that_do_not_match_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
