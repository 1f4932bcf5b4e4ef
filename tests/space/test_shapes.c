/* Spaces on triangles, tetrahedra, prisms and pyramids, and on meshes that mix shapes. */
#include <math.h>
#include <string.h>

#include "core/integers.h"
#include "mesh/cell.h"
#include "mesh/raw.h"
#include "space/fields.h"
#include "space/meshes.h"
#include "space/numbering.h"
#include "support/support.h"

/* Of a lattice with n cubes on each axis, whose first axes are periodic. A cube that is cut around its centre
 * has, beside the nodes of a hexahedron, those of the grid between them. */
static int count_nodes(lattice_kind kind, int n, int degree, int n_periodic)
{
    const int dim = lattice_dim(kind);
    const int centres = kind == LATTICE_MIXED_3D             ? n * (n * n / 2)
                        : dim == 3 && kind != LATTICE_PRISMS ? n * n * n
                                                             : 0;
    return int_power(n * degree, n_periodic) * int_power(n * degree + 1, dim - n_periodic) +
           centres * int_power(degree, 3);
}

static void a_lattice_has_continuous_polynomials_of_every_degree(void **state)
{
    for (lattice_kind kind = 0; kind < LATTICE_KINDS; kind++) {
        const int highest = lattice_dim(kind) == 2 ? SUMAC_MAX_DEGREE : test_is_full() ? 8 : 5;
        for (int degree = 1; degree <= highest; degree++) {
            const int n = degree < 4 ? 3 : 2;
            sumac_mesh *mesh = lattice_create(kind, n, LATTICE_STRAIGHT, degree);
            sumac_space *space = space_of(mesh, degree, 1 + (degree == 3));
            assert_int_equal(space->n_unknowns, count_nodes(kind, n, degree, 0) * space->components);
            assert_places_are_distinct(space);
            assert_reproduces_polynomials(space);
            assert_continuous(space, 0);
            sumac_space_destroy(space);
            sumac_mesh_destroy(mesh);
        }
    }
}

/* ---- Two cells that share a face, in every way ---- */

typedef struct {
    int block, side;
} raw_side;

static const reference_entity *raw_face(const raw_mesh *raw, raw_side at)
{
    return shape_side(raw->blocks[at.block].shape, at.side);
}

/* Adds a cell whose face has the given points, in the order of its corners, and lies in a plane z = 0. The
 * cell lies above that or below. */
static void add_glued_cell(raw_mesh *raw, raw_side at, const int64_t *shared, double up)
{
    raw_block *block = &raw->blocks[at.block];
    const reference_cell *shape = block->shape;
    const reference_entity *face = raw_face(raw, at);
    const vec3 origin = vec3_load(3, shape->corners[face->corners[0]]),
               first = vec3_load(3, raw->points + 3 * shared[0]);
    jacobian own = {.column[2] = vec3_scale(-1, vec3_load(3, shape->normals[at.side]))};
    for (int a = 0; a < 2; a++)
        own.column[a] = vec3_minus(vec3_load(3, shape->corners[face->corners[a + 1]]), origin);
    const jacobian dual = jacobian_dual(&own);
    int64_t *points = block->cells + block->n_cells++ * shape_corners(shape);
    for (int k = 0; k < shape_corners(shape); k++) {
        const vec3 along = vec3_along(dual.column, vec3_minus(vec3_load(3, shape->corners[k]), origin));
        vec3 x = vec3_add(first, up * along.x[2], (vec3){{0, 0, 1}});
        for (int a = 0; a < 2; a++)
            x = vec3_add(x, along.x[a], vec3_minus(vec3_load(3, raw->points + 3 * shared[a + 1]), first));
        points[k] = raw->n_points++;
        memcpy(raw->points + 3 * points[k], x.x, sizeof x.x);
    }
    for (int k = 0; k < shape_corners(face->shape); k++) points[face->corners[k]] = shared[k];
}

/* Returns the nodes of the pair at a degree. */
static int add_glued_pair(raw_mesh *raw, raw_side lower, raw_side upper, int orientation, int degree)
{
    const reference_cell *face = raw_face(raw, lower)->shape;
    const int n = shape_corners(face);
    const uint8_t *shuffle = face->orientations[bits_mix(raw->n_points) % face->n_orientations];
    int64_t shared[MAX_SIDE_CORNERS] = {0}, turned[MAX_SIDE_CORNERS] = {0};
    for (int k = 0; k < n; k++) {
        shared[k] = raw->n_points + shuffle[k];
        memcpy(raw->points + 3 * shared[k], face->corners[k], sizeof(double[3]));
        raw->points[3 * shared[k]] += (double)raw->n_points;
    }
    raw->n_points += n;
    for (int k = 0; k < n; k++) turned[k] = shared[face->orientations[orientation][k]];
    add_glued_cell(raw, lower, shared, -1);
    add_glued_cell(raw, upper, turned, 1);
    return lagrange_size(raw->blocks[lower.block].shape, degree) +
           lagrange_size(raw->blocks[upper.block].shape, degree) - lagrange_size(face, degree);
}

static void assert_cells_agree_on_positions(const sumac_space *space)
{
    double *positions = positions_of(space), x[3 * ELEMENT_MAX_DOFS];
    for (sumac_index cell = 0; cell < space->mesh->n_cells; cell++) {
        const element *e = space_element(space, cell);
        assert_ok(sumac_mesh_map_points(space->mesh, cell, e->n_dofs, (const double *)e->nodes, x));
        for (int k = 0; k < 3 * e->n_dofs; k++)
            assert_near(positions[3 * space_unknown(space, cell, 0, k / 3) + k % 3], x[k], 1e-9);
    }
    free(positions);
}

static void any_two_sides_share_their_nodes_in_every_orientation(void **state)
{
    enum {
        DEGREE = 4, /* the least at which a triangle's inner nodes tell all its orientations apart */
        PAIRS = 55 * 6 + 55 * 8
    };
    raw_mesh raw = {.dim = 3, .n_blocks = 4, .points = calloc((size_t)PAIRS * 20, sizeof(double[3]))};
    raw_side sides[20];
    int n_sides = 0, n_nodes = 0;
    for (int b = 0; b < 4; b++) {
        raw.blocks[b] = (raw_block){reference_cell_of(b ? SUMAC_TRIANGLE + b : SUMAC_HEXAHEDRON), 1, 0,
                                    calloc((size_t)PAIRS * 16, sizeof(int64_t))};
        for (int side = 0; side < shape_sides(raw.blocks[b].shape); side++)
            sides[n_sides++] = (raw_side){b, side};
    }
    for (int i = 0; i < n_sides; i++)
        for (int j = 0; j <= i; j++) {
            const reference_cell *face = raw_face(&raw, sides[i])->shape;
            for (int o = 0; face == raw_face(&raw, sides[j])->shape && o < face->n_orientations; o++)
                n_nodes += add_glued_pair(&raw, sides[i], sides[j], o, DEGREE);
        }
    sumac_mesh *mesh = NULL;
    assert_ok(mesh_build_strictly(&raw, &mesh));
    assert_int_equal(mesh->n_cells, 2 * PAIRS);
    sumac_space *space = space_of(mesh, DEGREE, 1);
    assert_int_equal(space->n_unknowns, n_nodes);
    assert_cells_agree_on_positions(space);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
}

/* ---- Lattices again ---- */

/* A polynomial of degree p in x has degree 2p, or 2p on each axis, in a cell with quadratic geometry. */
static void curved_cells_hold_polynomials_of_half_their_degree(void **state)
{
    for (lattice_kind kind = 0; kind < LATTICE_KINDS; kind++) {
        sumac_mesh *mesh = lattice_create(kind, 2, LATTICE_CURVED, 2);
        sumac_space *space = space_of(mesh, 4, 1);
        polynomial_shape shape = {2, 1};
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
    const sumac_periodic_pair pairs[] = {{"1", "2"}, {"4", "3"}, {"5", "6"}};
    for (lattice_kind kind = 0; kind < LATTICE_KINDS; kind++)
        for (int n = 1; n <= 2; n++)
            for (int degree = 1; degree <= 4; degree++) {
                const int n_pairs = lattice_dim(kind) - (n + degree) % 2;
                sumac_mesh *mesh = lattice_create(kind, n, LATTICE_STRAIGHT, degree);
                sumac_space *space = NULL;
                assert_ok(sumac_space_create(
                    mesh, SUMAC_SPACE(.degree = degree, .n_periodic = n_pairs, .periodic = pairs), &space));
                assert_int_equal(space->n_unknowns, count_nodes(kind, n, degree, n_pairs));
                assert_continuous(space, n_pairs);
                sumac_space_destroy(space);
                sumac_mesh_destroy(mesh);
            }
}

/* Users select nodes by comparing their coordinates with those of a wall. */
static void nodes_on_the_sides_of_a_box_lie_exactly_there(void **state)
{
    for (lattice_kind kind = 0; kind < LATTICE_KINDS; kind++) {
        const int dim = lattice_dim(kind);
        sumac_mesh *mesh = lattice_create(kind, 2, LATTICE_STRAIGHT, 1);
        for (int degree = 1; degree <= (dim == 2 ? SUMAC_MAX_DEGREE : 5); degree++) {
            sumac_space *space = space_of(mesh, degree, 1);
            double *x = positions_of(space);
            int exact = 0;
            for (int i = 0; i < dim * space->n_unknowns; i++) exact += x[i] == 0 || x[i] == 2;
            assert_int_equal(exact, 2 * dim * int_power(2 * degree + 1, dim - 1));
            free(x);
            sumac_space_destroy(space);
        }
        sumac_mesh_destroy(mesh);
    }
}

static bool on_boundary(const double *x, int dim, int component)
{
    bool on = false;
    for (int a = 0; a < dim; a++) on |= fabs(x[a] - 1) > 1 - 1e-9;
    return on;
}

static bool second_on_top(const double *x, int dim, int component)
{
    return component == 1 && x[1] > 2 - 1e-9;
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
    for (int variant = 0; variant < 2 * LATTICE_KINDS; variant++) {
        sumac_mesh *mesh = lattice_create(variant / 2, 2, variant % 2, variant);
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
    sumac_mesh *mesh = lattice_create(LATTICE_MIXED_3D, 2, LATTICE_STRAIGHT, 1);
    sumac_space *space = space_of(mesh, 3, 1);
    const int nodes_of_shape[MAX_CORNERS + 1] = {[4] = 20, [5] = 30, [6] = 40, [8] = 64};
    sumac_index unknowns[34][64], keys[34][MAX_CORNERS];
    int n_dofs[34], n_keys[34];
    assert_int_equal(mesh->n_cells, 34);
    for (sumac_index a = 0; a < 34; a++) {
        assert_ok(sumac_space_count_cell_nodes(space, a, &n_dofs[a]));
        assert_ok(sumac_space_get_cell_unknowns(space, a, unknowns[a], n_dofs[a], NULL));
        n_keys[a] = space_key_count(space, (int)(mesh_block_of(mesh, a) - mesh->blocks));
        space_cell_keys(space, a, keys[a]);
        assert_int_equal(n_keys[a], shape_corners(mesh_shape_of(mesh, a)));
        assert_int_equal(n_dofs[a], nodes_of_shape[n_keys[a]]);
        for (sumac_index b = 0; b < a; b++)
            assert_int_equal(have_common(keys[a], n_keys[a], keys[b], n_keys[b]),
                             have_common(unknowns[a], n_dofs[a], unknowns[b], n_dofs[b]));
    }
    assert_int_equal(info_of(space).nodes_per_cell, 64);
    assert_refused(sumac_space_get_cell_unknowns(space, 0, unknowns[0], 64, NULL), SUMAC_ERROR_ARGUMENT,
                   "40 are needed");
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
}

/* No family has such an element yet, so this one is Lagrange's of degree 3 without its vertices. */
static void an_element_without_vertex_unknowns_is_numbered_and_keyed_by_edges(void **state)
{
    sumac_mesh *mesh = lattice_create(LATTICE_TRIANGLES, 3, LATTICE_STRAIGHT, 1);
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

static void what_needs_tensor_cells_is_refused_by_name(void **state)
{
    for (lattice_kind kind = 0; kind < LATTICE_KINDS; kind++) {
        sumac_mesh *mesh = lattice_create(kind, 2, LATTICE_STRAIGHT, 1);
        sumac_space *space = NULL;
        const char *name = mesh_shape_of(mesh, 0)->plural;
        const sumac_numbering *numbering =
            SUMAC_NUMBERING(.unknowns = 9, .map = (sumac_index[24]){0}, .map_length = 24);
        assert_refused(sumac_space_create_numbered(mesh, NULL, numbering, &space), SUMAC_ERROR_UNSUPPORTED,
                       name);
        assert_refused(sumac_space_create_from_plain_map(mesh, NULL, numbering, &space),
                       SUMAC_ERROR_UNSUPPORTED, name);
        sumac_mesh_destroy(mesh);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lattice_has_continuous_polynomials_of_every_degree),
        cmocka_unit_test(any_two_sides_share_their_nodes_in_every_orientation),
        cmocka_unit_test(curved_cells_hold_polynomials_of_half_their_degree),
        cmocka_unit_test(opposite_sides_share_their_unknowns_even_one_cell_apart),
        cmocka_unit_test(nodes_on_the_sides_of_a_box_lie_exactly_there),
        cmocka_unit_test(faces_and_nodes_are_fixed_by_their_tags),
        cmocka_unit_test(cells_share_a_key_just_if_they_share_an_unknown),
        cmocka_unit_test(an_element_without_vertex_unknowns_is_numbered_and_keyed_by_edges),
        cmocka_unit_test(what_needs_tensor_cells_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
