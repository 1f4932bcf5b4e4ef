/* Level jumps across periodic pairs. */
#include <math.h>
#include <string.h>

#include "core/integers.h"
#include "core/memory.h"
#include "space/fields.h"
#include "space/meshes.h"
#include "support/support.h"

static const sumac_periodic_pair sides[3] = {{"1", "2"}, {"4", "3"}, {"5", "6"}};

/* Destroys the mesh that it is given. */
static sumac_mesh *made_periodic(sumac_mesh *mesh, int n_pairs)
{
    sumac_mesh *paired = NULL;
    assert_ok(sumac_mesh_make_periodic(mesh, n_pairs, sides, &paired));
    sumac_mesh_destroy(mesh);
    return paired;
}

typedef struct {
    int dim, n, n_pairs;
    int offset; /* the marks are moved by this many cells along each periodic axis */
    uint64_t seed;
} pattern;

/* The marks depend only on where a cell lies in the pattern, and from the third round on families coarsen. */
static sumac_mesh *adapted_to(pattern p, int rounds)
{
    sumac_mesh *mesh = made_periodic(shuffled_lattice(p.dim, p.n, p.seed + p.offset), p.n_pairs);
    for (int round = 0; round < rounds; round++) {
        const int64_t n_cells = cell_count(mesh);
        double *centres = calloc((size_t)n_cells * p.dim, sizeof *centres);
        int8_t *marks = calloc((size_t)n_cells, 1);
        assert_ok(sumac_mesh_get_centres(mesh, n_cells, centres));
        for (int64_t cell = 0; cell < n_cells; cell++) {
            uint64_t hash = bits_mix(8 * p.seed + round);
            for (int a = 0; a < p.dim; a++)
                hash = bits_mix(
                    hash + llround(256 * fmod(centres[cell * p.dim + a] + (a < p.n_pairs) * p.offset, p.n)));
            const bool refined = n_cells == 1 || hash % (round ? 2 * p.dim * round : 3) == 0;
            marks[cell] = (int8_t)(refined ? SUMAC_REFINE : round >= 2 ? SUMAC_COARSEN : SUMAC_KEEP);
        }
        mesh = adapted(mesh, marks);
        free(centres);
        free(marks);
    }
    return mesh;
}

/* Continuity shows that enough is joined. That nothing more is shows in the counts, which must not depend on
 * where the seam cuts the pattern. */
static void check_pattern(pattern p, int degree)
{
    int64_t cells = 0, unknowns = 0;
    for (p.offset = 0; p.offset < p.n; p.offset++) {
        sumac_mesh *mesh = adapted_to(p, 3);
        sumac_space *space = space_of(mesh, degree, 1);
        assert_continuous(space, p.n_pairs);
        assert_places_are_distinct(space);
        if (p.offset) assert_int_equal(cell_count(mesh), cells);
        if (p.offset) assert_int_equal(info_of(space).unknowns, unknowns);
        cells = cell_count(mesh);
        unknowns = info_of(space).unknowns;
        sumac_space_destroy(space);
        sumac_mesh_destroy(mesh);
    }
}

static void a_seam_acts_as_the_inside_of_the_mesh_does(void **state)
{
    for (uint64_t seed = 1; seed <= (test_is_full() ? 40 : 2); seed++)
        for (int dim = 2; dim <= 3; dim++)
            for (int n = 1; n <= 3; n++)
                for (int n_pairs = 1; n_pairs <= dim; n_pairs++)
                    check_pattern((pattern){dim, n, n_pairs, 0, seed}, 1 + (int)(seed + n + n_pairs) % 4);
}

/* Around the edge along z at the origin, two fine cells and two coarse ones alternate. */
static void coarse_cells_that_meet_only_in_an_edge_share_it(void **state)
{
    sumac_mesh *mesh = NULL;
    sumac_space *space = NULL;
    assert_ok(sumac_mesh_create_box(SUMAC_BOX(.dim = 3, .cells = {2, 2, 1}), &mesh));
    mesh = adapted(mesh, (const int8_t[]){1, 0, 0, 1});
    assert_ok(sumac_space_create(mesh, SUMAC_SPACE(.degree = 2, .n_periodic = 2, .periodic = sides), &space));
    /* The coarse lattice has 4 x 4 x 3 nodes. Each family has 3 x 3 x 5 off its sides, in place of 3. */
    assert_int_equal(info_of(space).unknowns, 48 + 2 * (45 - 3));
    assert_continuous(space, 2);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
}

static sumac_mesh *refined_near(sumac_mesh *mesh, double x, double y)
{
    double centres[128][3];
    int8_t marks[128] = {0};
    const int64_t n_cells = cell_count(mesh);
    int64_t nearest = 0;
    assert_ok(sumac_mesh_get_centres(mesh, n_cells, centres[0]));
    for (int64_t cell = 0; cell < n_cells; cell++)
        if (hypot(centres[cell][0] - x, centres[cell][1] - y) <
            hypot(centres[nearest][0] - x, centres[nearest][1] - y))
            nearest = cell;
    marks[nearest] = SUMAC_REFINE;
    return adapted(mesh, marks);
}

static void a_jump_of_two_levels_across_an_edge_alone_is_refused(void **state)
{
    sumac_mesh *mesh = NULL;
    sumac_space *space = NULL;
    assert_ok(sumac_mesh_create_box(SUMAC_BOX(.dim = 3, .cells = {3, 3, 1}), &mesh));
    mesh = refined_near(refined_near(refined_near(refined_near(mesh, 0, 0), 1, 0), 0, 1), 0, 0);
    assert_refused(sumac_space_create(mesh, SUMAC_SPACE(.n_periodic = 2, .periodic = sides), &space),
                   SUMAC_ERROR_UNSUPPORTED, "jump of two levels");
    sumac_mesh_destroy(mesh);
}

static void a_function_survives_refinement_beside_the_seam(void **state)
{
    for (int dim = 2; dim <= 3; dim++) {
        const pattern p = {dim, 3, dim, 0, 1};
        sumac_mesh *meshes[2] = {adapted_to(p, 1), adapted_to(p, 2)};
        sumac_space *coarse = space_of(meshes[0], 3, 2), *fine = space_of(meshes[1], 3, 2);
        const int64_t n = info_of(coarse).unknowns, n_fine = info_of(fine).unknowns;
        double *x = random_values(coarse, 1), *moved = random_values(fine, 2);
        assert_ok(sumac_space_transfer(coarse, x, n, fine, moved, n_fine));
        double *y = helmholtz_times(coarse, NULL, x), *fine_y = helmholtz_times(fine, NULL, moved);
        double energies[2] = {0};
        for (int64_t u = 0; u < n; u++) energies[0] += x[u] * y[u];
        for (int64_t u = 0; u < n_fine; u++) energies[1] += moved[u] * fine_y[u];
        assert_true(n_fine > n);
        assert_near(energies[1], energies[0], 1e-12 * energies[0]);
        free(x);
        free(moved);
        free(y);
        free(fine_y);
        sumac_space_destroy(coarse);
        sumac_space_destroy(fine);
        for (int k = 0; k < 2; k++) sumac_mesh_destroy(meshes[k]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_seam_acts_as_the_inside_of_the_mesh_does),
        cmocka_unit_test(coarse_cells_that_meet_only_in_an_edge_share_it),
        cmocka_unit_test(a_jump_of_two_levels_across_an_edge_alone_is_refused),
        cmocka_unit_test(a_function_survives_refinement_beside_the_seam),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
