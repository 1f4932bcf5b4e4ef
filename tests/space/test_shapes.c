/* Spaces on triangles, and on meshes that mix them with quadrilaterals. */
#include <math.h>
#include <string.h>

#include "space/fields.h"
#include "space/meshes.h"
#include "space/numbering.h"
#include "support/support.h"

static void a_lattice_has_continuous_polynomials_of_every_degree(void **state)
{
    for (int mixed = 0; mixed < 2; mixed++)
        for (int degree = 1; degree <= SUMAC_MAX_DEGREE; degree++) {
            const int n = degree < 6 ? 4 : 2;
            sumac_mesh *mesh = triangle_lattice(n, mixed, false, degree);
            sumac_space *space = space_of(mesh, degree, 1 + degree % 2);
            assert_int_equal(space->n_unknowns, int_power(n * degree + 1, 2) * space->components);
            assert_places_are_distinct(space);
            assert_reproduces_polynomials(space);
            assert_continuous(space, 0);
            sumac_space_destroy(space);
            sumac_mesh_destroy(mesh);
        }
}

/* A polynomial of degree p in x has degree 2p, or 2p on each axis, in a cell with quadratic geometry. */
static void curved_cells_hold_polynomials_of_half_their_degree(void **state)
{
    for (int mixed = 0; mixed < 2; mixed++) {
        sumac_mesh *mesh = triangle_lattice(3, mixed, true, 2);
        sumac_space *space = space_of(mesh, 4, 2);
        polynomial_shape shape = {2, 2};
        double *values = interpolant_of(space, polynomial, &shape);
        assert_holds_function(space, values, polynomial, &shape);
        assert_continuous(space, 0);
        free(values);
        sumac_space_destroy(space);
        sumac_mesh_destroy(mesh);
    }
}

static void opposite_sides_share_their_unknowns_even_one_cell_apart(void **state)
{
    const sumac_periodic_pair pairs[] = {{"1", "2"}, {"4", "3"}};
    for (int n = 1; n <= 4; n++)
        for (int degree = 1; degree <= 5; degree++)
            for (int n_pairs = 1; n_pairs <= 2; n_pairs++) {
                sumac_mesh *mesh = triangle_lattice(n, n % 2 == 0, false, degree);
                sumac_space *space = NULL;
                assert_ok(sumac_space_create(
                    mesh, SUMAC_SPACE(.degree = degree, .n_periodic = n_pairs, .periodic = pairs), &space));
                assert_int_equal(space->n_unknowns, n * degree * (n * degree + 2 - n_pairs));
                assert_continuous(space, n_pairs);
                sumac_space_destroy(space);
                sumac_mesh_destroy(mesh);
            }
}

static void nodes_on_the_sides_of_the_unit_square_lie_exactly_there(void **state)
{
    sumac_mesh *mesh = NULL;
    assert_ok(
        sumac_mesh_create_box(SUMAC_BOX(.dim = 2, .cells = {3, 3}, .cell_type = SUMAC_TRIANGLE), &mesh));
    sumac_mesh *meshes[] = {mesh, triangle_lattice(2, false, false, 1), triangle_lattice(2, true, false, 2)};
    for (int k = 0; k < 3; k++) {
        const int n = k ? 2 : 3;
        const double width =
            k ? 2 : 1; /* the lattices have the same digits, and their cells every orientation */
        for (int degree = 1; degree <= SUMAC_MAX_DEGREE; degree++) {
            sumac_space *space = space_of(meshes[k], degree, 1);
            const int64_t length = 2 * (int64_t)space->n_unknowns;
            double *x = calloc((size_t)length, sizeof *x);
            assert_ok(sumac_space_get_positions(space, x, length));
            int exact = 0;
            for (int64_t i = 0; i < length; i++) exact += x[i] == 0 || x[i] == width;
            assert_int_equal(exact, 4 * (n * degree + 1));
            free(x);
            sumac_space_destroy(space);
        }
        sumac_mesh_destroy(meshes[k]);
    }
}

static bool on_boundary(const double *x, int dim, int component)
{
    return fmin(x[0], x[1]) < 1e-9 || fmax(x[0], x[1]) > 3 - 1e-9;
}

static bool second_on_top(const double *x, int dim, int component)
{
    return component == 1 && x[1] > 3 - 1e-9;
}

static bool on_tagged_nodes(const double *x, int dim, int component)
{
    return fabs(x[1] - 1) < 1e-9;
}

static void faces_and_nodes_are_fixed_by_their_tags(void **state)
{
    bool (*const wanted[])(const double *, int, int) = {on_boundary, second_on_top, on_tagged_nodes};
    const char *const tags[] = {NULL, "4", "filled:9"};
    polynomial_shape shape = {3, 2};
    for (int kind = 0; kind < 4; kind++) {
        sumac_mesh *mesh = triangle_lattice(3, kind % 2, kind / 2, kind);
        sumac_space *space = space_of(mesh, 4, 2);
        double *values = interpolant_of(space, polynomial, &shape);
        for (int k = 0; k < 3; k++) {
            sumac_constraints *fixed = constraints_of(space);
            assert_ok(sumac_constraints_fix(fixed, SUMAC_FIX(.tag = tags[k], .components = k == 1 ? 2 : 0,
                                                             .function = polynomial, .context = &shape)));
            assert_fixes(space, fixed, wanted[k], values);
            sumac_constraints_destroy(fixed);
        }
        free(values);
        sumac_space_destroy(space);
        sumac_mesh_destroy(mesh);
    }
}

static bool have_common(const sumac_index *a, int n_a, const sumac_index *b, int n_b)
{
    bool found = false;
    for (int k = 0; k < n_a * n_b; k++) found |= a[k / n_b] == b[k % n_b];
    return found;
}

static void cells_share_a_key_just_if_they_share_an_unknown(void **state)
{
    sumac_mesh *mesh = triangle_lattice(4, true, false, 1);
    sumac_space *space = space_of(mesh, 3, 1);
    sumac_index unknowns[24][16], keys[24][4];
    int n_dofs[24], n_keys[24];
    assert_int_equal(mesh->n_cells, 24);
    for (sumac_index a = 0; a < 24; a++) {
        assert_ok(sumac_space_count_cell_nodes(space, a, &n_dofs[a]));
        assert_ok(sumac_space_get_cell_unknowns(space, a, unknowns[a], n_dofs[a], NULL));
        n_keys[a] = space_key_count(space, a >= 16);
        space_cell_keys(space, a, keys[a]);
        assert_int_equal(n_dofs[a], a < 16 ? 10 : 16);
        assert_int_equal(n_keys[a], a < 16 ? 3 : 4);
        for (sumac_index b = 0; b < a; b++)
            assert_int_equal(have_common(keys[a], n_keys[a], keys[b], n_keys[b]),
                             have_common(unknowns[a], n_dofs[a], unknowns[b], n_dofs[b]));
    }
    assert_int_equal(info_of(space).nodes_per_cell, 16);
    assert_refused(sumac_space_get_cell_unknowns(space, 0, unknowns[0], 16, NULL), SUMAC_ERROR_ARGUMENT,
                   "10 are needed");
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
}

/* No family has such an element yet, so this one is Lagrange's of degree 3 without its vertices. */
static void an_element_without_vertex_unknowns_is_numbered_and_keyed_by_edges(void **state)
{
    sumac_mesh *mesh = triangle_lattice(3, false, false, 1);
    sumac_space *lagrange = space_of(mesh, 3, 1), space = *lagrange;
    element edges = *lagrange->blocks[0].element;
    int locals[3][4] = {{0, 1, 1, 0}, {2, 3, 3, 2}, {4, 5, 5, 4}};
    edges.n_dofs = 7;
    edges.entity_dofs[2][0].dofs = (int[]){6};
    for (int k = 0; k < 3; k++) {
        edges.entity_dofs[0][k].count = 0;
        edges.entity_dofs[1][k].dofs = locals[k];
    }
    space.blocks[0].element = &edges;
    assert_ok(numbering_in_order(&space));
    assert_int_equal(space.n_unknowns, 2 * mesh->n_entities[1] + mesh->n_cells);
    assert_int_equal(space_key_count(&space, 0), 3);
    sumac_index in_lagrange[2 * 33 + 18], keys[3];
    memset(in_lagrange, -1, sizeof in_lagrange);
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++) {
        space_cell_keys(&space, cell, keys);
        for (int local = 0; local < 7; local++) {
            const sumac_index unknown = space_unknown(&space, cell, 0, local);
            if (in_lagrange[unknown] < 0) in_lagrange[unknown] = space_unknown(lagrange, cell, 0, local + 3);
            assert_int_equal(in_lagrange[unknown], space_unknown(lagrange, cell, 0, local + 3));
            if (local < 6) assert_in_range(unknown, keys[local / 2], keys[local / 2] + 1);
        }
    }
    space_free_maps(&space);
    sumac_space_destroy(lagrange);
    sumac_mesh_destroy(mesh);
}

/* The mean number of vertices in a run of 128 triangles, which is 81 for a square and 130 for a row. */
static void runs_along_the_curve_are_compact(void **state)
{
    sumac_mesh *mesh = triangle_lattice(40, false, false, 1);
    sumac_space *space = space_of(mesh, 1, 1);
    int last_run[41 * 41] = {0}, total = 0;
    for (int i = 0; i < mesh->n_cells; i++)
        for (int k = 0; k < 3; k++) {
            int *last = &last_run[vertices_of(mesh, space->cell_order[i])[k]];
            total += *last != i / 128 + 1;
            *last = i / 128 + 1;
        }
    assert_in_range(total / (2 * 40 * 40 / 128), 81, 100);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
}

static void what_needs_tensor_cells_is_refused_by_name(void **state)
{
    const sumac_status unsupported = SUMAC_ERROR_UNSUPPORTED;
    for (int mixed = 0; mixed < 2; mixed++) {
        sumac_mesh *mesh = triangle_lattice(2, mixed, false, 1);
        sumac_space *space = space_of(mesh, 1, 1), *other = NULL;
        const sumac_numbering *numbering =
            SUMAC_NUMBERING(.unknowns = 9, .map = (sumac_index[24]){0}, .map_length = 24);
        assert_refused(sumac_space_create_numbered(mesh, NULL, numbering, &other), unsupported, "triangles");
        assert_refused(sumac_space_create_from_plain_map(mesh, NULL, numbering, &other), unsupported,
                       "triangles");
        double from[9] = {0}, to[9];
        assert_refused(sumac_space_transfer(space, from, 9, space, to, 9), unsupported, "triangles");
        sumac_space_destroy(space);
        sumac_mesh_destroy(mesh);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lattice_has_continuous_polynomials_of_every_degree),
        cmocka_unit_test(curved_cells_hold_polynomials_of_half_their_degree),
        cmocka_unit_test(opposite_sides_share_their_unknowns_even_one_cell_apart),
        cmocka_unit_test(nodes_on_the_sides_of_the_unit_square_lie_exactly_there),
        cmocka_unit_test(faces_and_nodes_are_fixed_by_their_tags),
        cmocka_unit_test(cells_share_a_key_just_if_they_share_an_unknown),
        cmocka_unit_test(an_element_without_vertex_unknowns_is_numbered_and_keyed_by_edges),
        cmocka_unit_test(runs_along_the_curve_are_compact),
        cmocka_unit_test(what_needs_tensor_cells_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
