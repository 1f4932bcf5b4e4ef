/* The checks and measures of single cells, on every shape in 3D. */
#include "support/support.h"

#include <string.h>

#include "mesh/cell.h"
#include "mesh/node_order.h"

static const struct {
    const reference_cell *shape;
    double volume, of_x, of_yzz; /* integrals over the reference cell */
} SHAPES[] = {{&reference_tetrahedron, 1.0 / 6, 1.0 / 24, 1.0 / 360},
              {&reference_prism, 1.0 / 2, 1.0 / 6, 1.0 / 18},
              {&reference_pyramid, 1.0 / 3, 1.0 / 8, 1.0 / 120},
              {&reference_hexahedron, 1, 1.0 / 2, 1.0 / 6}};

enum {
    N_SHAPES = sizeof SHAPES / sizeof *SHAPES
};

/** The reference cell itself. The caller destroys its element. */
static void start_cell(const reference_cell *shape, int degree, cell_map *cell)
{
    assert_ok(element_create_geometry(shape, degree, &cell->geometry));
    cell->origin = (vec3){{0}};
    memcpy(cell->nodes, cell->geometry->nodes, cell->geometry->n_dofs * sizeof *cell->nodes);
}

/** `measures` may be NULL. */
static sumac_status try_cell(const cell_map *cell, sumac_mesh_measures *measures)
{
    static int order[MESH_MAX_NODES];
    static int64_t indices[MESH_MAX_NODES];
    const int n = cell->geometry->n_dofs;
    node_order_lexicographic(cell->geometry, order);
    for (int i = 0; i < n; i++) indices[i] = order[i];
    sumac_mesh *mesh = NULL;
    const sumac_status status =
        sumac_mesh_create(SUMAC_MESH(.cell_type = cell->geometry->cell->type, .nodes_per_cell = n,
                                     .node_order = SUMAC_ORDER_TENSOR, .n_points = n,
                                     .points = (const double *)cell->nodes, .n_cells = 1, .cells = indices),
                          &mesh);
    if (!status && measures) {
        measures->size = sizeof *measures;
        assert_ok(sumac_mesh_measure(mesh, measures));
    }
    sumac_mesh_destroy(mesh);
    return status;
}

static sumac_mesh_measures measure(const cell_map *cell)
{
    sumac_mesh_measures measures = {0};
    assert_ok(try_cell(cell, &measures));
    return measures;
}

static vec3 random_vector(uint64_t *seed)
{
    vec3 v;
    for (int a = 0; a < 3; a++) v.x[a] = test_random(seed);
    return v;
}

static void shake(cell_map *cell, double amount, uint64_t *seed)
{
    for (int i = 0; i < cell->geometry->n_dofs; i++)
        cell->nodes[i] = vec3_add(vec3_load(3, cell->geometry->nodes[i]), amount, random_vector(seed));
}

/* Its determinant is 1 + x / 2 + 0.12 y z^2. */
static vec3 bend(const double *at)
{
    const double x = at[0], y = at[1], z = at[2];
    return (vec3){{x + 0.2 * y * y, y + 0.3 * z * z, z * (1 + 0.5 * x)}};
}

static void curved_cells_have_their_volume_also_when_inside_out(void **state)
{
    static cell_map cell;
    for (int s = 0; s < N_SHAPES; s++)
        for (int degree = 2; degree <= (test_is_full() ? MESH_MAX_DEGREE : 4); degree += degree < 6 ? 1 : 4) {
            start_cell(SHAPES[s].shape, degree, &cell);
            for (int sign = -1; sign <= (degree < 6 ? 1 : -1); sign += 2) {
                for (int i = 0; i < cell.geometry->n_dofs; i++)
                    cell.nodes[i] = vec3_add((vec3){{3, -5, 7}}, sign, bend(cell.geometry->nodes[i]));
                assert_near(measure(&cell).volume,
                            SHAPES[s].volume + SHAPES[s].of_x / 2 + 0.12 * SHAPES[s].of_yzz, 1e-12);
            }
            element_destroy(cell.geometry);
        }
}

static double cone(const vec3 *nodes, const uint8_t *corners, int a, int b, int c)
{
    return jacobian_determinant(&(jacobian){{nodes[corners[a]], nodes[corners[b]], nodes[corners[c]]}}) / 6;
}

/* The cone from a point to a bilinear face is the mean of those for its two splits into triangles. */
static double volume_by_cones(const reference_cell *shape, const vec3 *nodes)
{
    double volume = 0;
    for (int side = 0; side < shape_sides(shape); side++) {
        const reference_entity *face = shape_side(shape, side);
        const uint8_t *k = face->corners;
        vec3 around_inside[MAX_CORNERS] = {0};
        for (int i = 0; i < shape_corners(shape); i++)
            around_inside[i] = vec3_minus(vec3_load(3, shape->corners[i]), (vec3){{0.1, 0.1, 0.1}});
        double part = cone(nodes, k, 0, 1, 2);
        if (face->shape->tensor)
            part = (part + cone(nodes, k, 1, 3, 2) + cone(nodes, k, 0, 1, 3) + cone(nodes, k, 0, 3, 2)) / 2;
        volume += cone(around_inside, k, 0, 1, 2) > 0 ? part : -part;
    }
    return volume;
}

static void straight_cells_with_warped_faces_have_their_volume(void **state)
{
    static cell_map cell;
    uint64_t seed = 1;
    for (int s = 0; s < N_SHAPES; s++) {
        start_cell(SHAPES[s].shape, 1, &cell);
        for (int trial = 0; trial < 10; trial++) {
            shake(&cell, 0.15, &seed);
            assert_near(measure(&cell).volume, volume_by_cones(SHAPES[s].shape, cell.nodes), 1e-14);
        }
        element_destroy(cell.geometry);
    }
}

static void cells_with_equal_edges_have_the_best_quality(void **state)
{
    const double r = sqrt(0.75);
    const jacobian regular[N_SHAPES] = {{{{{1}}, {{0.5, r}}, {{0.5, r / 3, sqrt(2.0 / 3)}}}},
                                        {{{{1}}, {{0.5, r}}, {{0, 0, 1}}}},
                                        {{{{1}}, {{0, 1}}, {{0.5, 0.5, sqrt(0.5)}}}},
                                        {{{{1}}, {{0, 1}}, {{0, 0, 1}}}}};
    static cell_map cell;
    for (int s = 0; s < N_SHAPES; s++)
        for (int degree = 1; degree <= 2; degree++) {
            start_cell(SHAPES[s].shape, degree, &cell);
            for (int shear = 0; shear < 2; shear++) {
                for (int i = 0; i < cell.geometry->n_dofs; i++) {
                    cell.nodes[i] = (vec3){{0}};
                    for (int a = 0; a < 3; a++)
                        cell.nodes[i] =
                            vec3_add(cell.nodes[i], cell.geometry->nodes[i][a], regular[s].column[a]);
                    cell.nodes[i].x[0] += 100 * shear * cell.nodes[i].x[2];
                }
                assert_near(measure(&cell).worst_quality, !shear, shear ? 0.02 : 1e-13);
            }
            element_destroy(cell.geometry);
        }
}

static double least_determinant(const cell_map *cell, const element_tables *samples)
{
    static vec3 columns[3][MESH_MAX_NODES], scratch[2 * MESH_MAX_NODES];
    for (int a = 0; a < 3; a++)
        element_evaluate(samples, a, 3, (const double *)cell->nodes, (double *)columns[a], (double *)scratch);
    double least = INFINITY;
    for (int q = 0; q < samples->n_points; q++)
        least = fmin(least, jacobian_determinant(&(jacobian){{columns[0][q], columns[1][q], columns[2][q]}}));
    return least;
}

/* The grid stops just short of a pyramid's apex, where the Jacobian depends on the direction. */
static void tabulate_everywhere(const element *geometry, element_tables *tables)
{
    static double points[11 * 11 * 11][3];
    const quadrature grid = {geometry->cell, WHOLE_CELL, 11 * 11 * 11, .points = (double *)points};
    for (int q = 0; q < grid.n_points; q++) {
        for (int a = 0, rest = q; a < 3; a++, rest /= 11) points[q][a] = rest % 11 * 0.0999999;
        shape_collapse(grid.shape, points[q]);
    }
    assert_ok(element_tables_at_rule(geometry, &grid, tables));
}

/* Only cells that are sound at all their nodes are tried. A straight pyramid's tangles all show at its
 * corners. */
static void tangles_that_no_node_shows_are_found(void **state)
{
    static const struct {
        const reference_cell *shape;
        int degree;
        double amount;
    } cases[] = {{&reference_prism, 1, 0.9},
                 {&reference_tetrahedron, 2, 0.25},
                 {&reference_prism, 2, 0.2},
                 {&reference_pyramid, 2, 0.2},
                 {&reference_tetrahedron, 3, 0.08}};
    static cell_map cell;
    static element_tables at_nodes, everywhere;
    uint64_t seed = 2;
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        start_cell(cases[k].shape, cases[k].degree, &cell);
        assert_ok(element_tables_at_nodes(cell.geometry, cell.geometry, &at_nodes));
        tabulate_everywhere(cell.geometry, &everywhere);
        for (int tangled = 0, sound = 0; tangled < 5 || sound < 30;) {
            shake(&cell, cases[k].amount * fabs(test_random(&seed)), &seed);
            const double at_a_node = least_determinant(&cell, &at_nodes);
            if (at_a_node <= 0 || at_a_node > 0.3) continue;
            const double least = least_determinant(&cell, &everywhere);
            if (least < 0) assert_refused(try_cell(&cell, NULL), SUMAC_ERROR_MESH, "is tangled");
            if (least < 0)
                assert_int_equal(!!strstr(sumac_last_error(), "HighOrderOptimize"),
                                 cell.geometry->degree > 1);
            if (least > 0.05 && sound++ < 30) assert_ok(try_cell(&cell, NULL));
            tangled += least < 0;
        }
        element_tables_free(&at_nodes);
        element_tables_free(&everywhere);
        element_destroy(cell.geometry);
    }
}

static void straight_cells_tangle_just_past_a_flat_corner(void **state)
{
    static cell_map cell;
    for (int past = 0; past < 2; past++)
        for (int is_prism = 0; is_prism < 2; is_prism++) {
            start_cell(is_prism ? &reference_prism : &reference_pyramid, 1, &cell);
            /* On the pyramid, the base turns concave. On the prism, one upright edge leans past the level. */
            cell.nodes[3] = is_prism ? (vec3){{-0.5, -0.5, -1e-6 * past}} : (vec3){{0.5, 0.5 - 1e-6 * past}};
            if (past)
                assert_refused(try_cell(&cell, NULL), SUMAC_ERROR_MESH, "is tangled");
            else
                assert_ok(try_cell(&cell, NULL));
            element_destroy(cell.geometry);
        }
}

/* Squeezes the reference cell along a random direction, or along z, and moves it. */
static void squeeze(cell_map *cell, double thickness, bool slanted, double distance, uint64_t *seed)
{
    const vec3 normal = slanted ? vec3_unit(random_vector(seed)) : (vec3){{0, 0, 1}};
    const vec3 place = vec3_scale(distance, random_vector(seed));
    for (int i = 0; i < cell->geometry->n_dofs; i++) {
        const vec3 x = vec3_load(3, cell->geometry->nodes[i]);
        cell->nodes[i] = vec3_add(place, 1, vec3_add(x, (thickness - 1) * vec3_dot(normal, x), normal));
    }
}

static void slivers_pass_and_flat_cells_are_refused_far_from_the_origin(void **state)
{
    static cell_map cell;
    uint64_t seed = 3;
    for (int s = 0; s < N_SHAPES; s++)
        for (int degree = 1; degree <= 2; degree++) {
            start_cell(SHAPES[s].shape, degree, &cell);
            for (int trial = 0; trial < 60; trial++) {
                const double distance = (const double[]){0, 1e3, degree == 1 ? 1e6 : 1e5}[trial % 3];
                squeeze(&cell, trial % 4 < 2 ? 1e-9 : -1e-9, trial % 2, distance, &seed);
                assert_near(measure(&cell).volume / SHAPES[s].volume, 1e-9, 1e-15 * (1 + distance));
                squeeze(&cell, 0, trial % 2, distance, &seed);
                assert_refused(try_cell(&cell, NULL), SUMAC_ERROR_MESH,
                               degree == 1 ? "is flat" : "cell 0 near");
            }
            element_destroy(cell.geometry);
        }
}

/* Also at the corners, and beside a pyramid's apex. */
static void points_are_found_in_their_cell_and_others_are_not(void **state)
{
    static cell_map cell;
    uint64_t seed = 4;
    for (int s = 0; s < N_SHAPES; s++)
        for (int degree = 1; degree <= 3; degree++) {
            const reference_cell *shape = SHAPES[s].shape;
            start_cell(shape, degree, &cell);
            shake(&cell, 0.1 / (degree * degree), &seed);
            for (int trial = 0; trial < 100; trial++) {
                vec3 wanted = vec3_add((vec3){{0.5, 0.5, 0.5}}, 0.5, random_vector(&seed)),
                     found = shape_centre(shape);
                if (trial % 2) wanted.x[2] = 1 - pow(0.1, trial % 13);
                shape_collapse(shape, wanted.x);
                if (trial < shape_corners(shape)) wanted = vec3_load(3, shape->corners[trial]);
                const vec3 image = cell_map_evaluate(&cell, wanted, NULL);
                assert_true(cell_map_locate(&cell, image, &found));
                assert_near(vec3_distance(found, wanted), 0, 1e-7);
                assert_false(
                    cell_map_locate(&cell, vec3_add(image, 2.5, vec3_unit(random_vector(&seed))), &found));
            }
            element_destroy(cell.geometry);
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(curved_cells_have_their_volume_also_when_inside_out),
        cmocka_unit_test(straight_cells_with_warped_faces_have_their_volume),
        cmocka_unit_test(cells_with_equal_edges_have_the_best_quality),
        cmocka_unit_test(tangles_that_no_node_shows_are_found),
        cmocka_unit_test(straight_cells_tangle_just_past_a_flat_corner),
        cmocka_unit_test(slivers_pass_and_flat_cells_are_refused_far_from_the_origin),
        cmocka_unit_test(points_are_found_in_their_cell_and_others_are_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
