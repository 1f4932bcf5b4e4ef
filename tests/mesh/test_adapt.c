#include "mesh/origins.h"
#include "mesh/samples.h"

#include "mesh/tensor/corners.h"
#include "partition/part.h"
#include "space/meshes.h"

static void children_are_restrictions_of_a_curved_parent(void **state)
{
    for (int dim = 2; dim <= 3; dim++)
        for (int degree = 2; degree <= 3; degree++) {
            sumac_mesh *mesh = mapped_box(dim, 1, degree, bend), *fine = NULL;
            assert_ok(sumac_mesh_refine(mesh, 2, &fine));
            assert_int_equal(fine->n_vertices, int_power(5, dim));
            double centres[64 * 3];
            int32_t levels[64];
            assert_ok(sumac_mesh_get_centres(fine, 1 << 2 * dim, centres));
            assert_ok(sumac_mesh_get_levels(fine, 1 << 2 * dim, levels));
            for (sumac_index cell = 0; cell < fine->n_cells; cell++) {
                vec3 lower = {{0}};
                for (int a = 0; a < dim; a++)
                    lower.x[a] = 0.5 * (cell >> (dim + a) & 1) + 0.25 * (cell >> a & 1);
                const vec3 point = {{0.1, 0.8, 0.3 * (dim - 2)}}, middle = {{0.5, 0.5, 0.5 * (dim - 2)}};
                assert_near(vec3_distance(mapped(fine, cell, point), bend(vec3_add(lower, 0.25, point))), 0,
                            1e-14);
                assert_near(
                    vec3_distance(vec3_load(dim, centres + cell * dim), bend(vec3_add(lower, 0.25, middle))),
                    0, 1e-14);
                assert_int_equal(levels[cell], 2);
            }
            sumac_mesh_destroy(mesh);
            sumac_mesh_destroy(fine);
        }
}

/** For cells of a Cartesian mesh: whether they meet in a face or, in 3D, an edge. */
static bool are_neighbours(const sumac_mesh *mesh, sumac_index a, sumac_index b)
{
    const int last = (1 << mesh->dim) - 1;
    const sumac_index *p = vertices_of(mesh, a), *q = vertices_of(mesh, b);
    bool extended = false;
    for (int x = 0; x < mesh->dim; x++) {
        const double overlap =
            fmin(vertex_position(mesh, p[last]).x[x], vertex_position(mesh, q[last]).x[x]) -
            fmax(vertex_position(mesh, p[0]).x[x], vertex_position(mesh, q[0]).x[x]);
        if (overlap < 0) return false;
        extended |= overlap > 0;
    }
    return extended;
}

static bool lie_in_one_parent(const sumac_mesh *mesh, int level, sumac_index a, sumac_index b)
{
    const vec3 p = vertex_position(mesh, *vertices_of(mesh, a)),
               q = vertex_position(mesh, *vertices_of(mesh, b));
    for (int x = 0; x < 3; x++)
        if (floor(ldexp(p.x[x], level)) != floor(ldexp(q.x[x], level))) return false;
    return true;
}

/** The rules of sumac_mesh_adapt, by trying all pairs of cells of a refined unit box two cells wide. */
static void raise_by_definition(const sumac_mesh *mesh, int8_t *marks)
{
    int32_t *levels = test_calloc(mesh->n_cells, sizeof *levels);
    assert_ok(sumac_mesh_get_levels(mesh, mesh->n_cells, levels));
    for (bool raised = true; raised;) {
        raised = false;
        for (sumac_index a = 0; a < mesh->n_cells; a++)
            for (sumac_index b = 0; b < mesh->n_cells; b++) {
                const bool jump =
                    levels[b] + marks[b] > levels[a] + marks[a] + 1 && are_neighbours(mesh, a, b);
                const bool stays =
                    marks[a] == SUMAC_COARSEN &&
                    (levels[a] == 0 || ((marks[b] != SUMAC_COARSEN || levels[b] != levels[a]) &&
                                        lie_in_one_parent(mesh, levels[a], a, b)));
                if (!jump && !stays) continue;
                marks[a]++;
                raised = true;
            }
    }
    test_free(levels);
}

/** Cells that overlap lie in each other as their origins say, and the smaller cells of all such pairs fill
 * the mesh. */
static void check_overlaps(const sumac_mesh *from, const sumac_mesh *to, const int8_t *changes)
{
    double filled = 0;
    for (sumac_index i = 0, first = 0; i < from->n_cells; i++) {
        const mesh_origin old = origin_of(from, i);
        while (origin_compare(origin_of(to, first), old) < 0) first++;
        for (sumac_index j = first; j < to->n_cells && origin_compare(origin_of(to, j), old) == 0; j++) {
            const int levels = origin_of(to, j).level - old.level;
            if (changes) assert_int_equal(levels, changes[i]);
            const cell_placement placement =
                levels > 0 ? mesh_placement(from, i, to, j) : mesh_placement(to, j, from, i);
            const vec3 small = {{0.3, 0.6, 0.8}}, large = placement_apply(&placement, small);
            assert_near(vec3_distance(mapped(from, i, levels > 0 ? large : small),
                                      mapped(to, j, levels > 0 ? small : large)),
                        0, 1e-13);
            filled += ldexp(1, -from->dim * (old.level + (levels > 0 ? levels : 0)));
        }
    }
    assert_near(filled, origin_of(from, from->n_cells - 1).root + 1, 0);
}

static void balance_changes_as_little_as_it_must(void **state)
{
    for (uint64_t round = 0; round < (test_is_full() ? 200 : 10); round++) {
        uint64_t seed = round;
        const int dim = 2 + (int)(round % 2);
        sumac_mesh *mesh = mapped_box(dim, 2, 1, NULL);
        for (int step = 0; step < 9; step++) {
            const double refine = fmin(0.4, (dim == 2 ? 12.0 : 3.0) / mesh->n_cells);
            int8_t *marks =
                random_marks(mesh, step < 4 ? refine : refine / 3, step < 4 ? 0.3 : 0.98 - refine / 3, &seed);
            sumac_mesh *next = NULL;
            assert_ok(sumac_mesh_adapt(mesh, mesh->n_cells, marks, &next));
            raise_by_definition(mesh, marks);
            check_overlaps(mesh, next, marks);
            assert_hanging_fits_geometry(next);
            free(marks);
            sumac_mesh_destroy(mesh);
            mesh = next;
        }
        sumac_mesh_destroy(mesh);
    }
}

static int count_states(const sumac_mesh *mesh, bool *seen)
{
    int fresh = 0;
    for (sumac_index cell = 0; mesh->masks && cell < mesh->n_cells; cell++) {
        fresh += !seen[mesh->masks[cell]];
        seen[mesh->masks[cell]] = true;
    }
    return fresh;
}

static void random_refinement_reaches_every_mask(void **state)
{
    for (int dim = 2; dim <= 3; dim++) {
        bool seen[512] = {0};
        int count = 0;
        for (uint64_t round = 0; round < 60; round++) {
            sumac_mesh *mesh = shuffled_lattice(dim, 4, round);
            adapt_at_random(&mesh, 0.6, 0, &(uint64_t){round});
            const int fresh = count_states(mesh, seen);
            if (fresh) assert_hanging_fits_geometry(mesh);
            count += fresh;
            sumac_mesh_destroy(mesh);
        }
        assert_int_equal(count, dim == 3 ? 137 : 13);
    }
}

static int deepest_level(const sumac_mesh *mesh)
{
    int deepest = 0;
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++)
        if (mesh->origins[cell].level > deepest) deepest = mesh->origins[cell].level;
    return deepest;
}

static void coarsening_leads_back_to_the_root(void **state)
{
    for (uint64_t round = 0; round < 4; round++) {
        const int dim = 2 + (int)(round % 2);
        uint64_t seed = round;
        sumac_mesh *root = round < 2 ? unstructured_mesh(dim, 1, seed) : mapped_box(dim, 2, 3, bend);
        sumac_mesh *mesh = mesh_retain(root);
        for (int step = 0; step < 3; step++)
            adapt_at_random(&mesh, dim == 2 ? 0.4 : 0.4 / (1 + 5 * step), 0, &seed);
        check_overlaps(root, mesh, NULL);
        check_overlaps(mesh, root, NULL);
        for (;;) {
            sumac_mesh *coarse = NULL;
            assert_hanging_fits_geometry(mesh);
            assert_ok(mesh_coarsen_across(mesh, (named_pairs){0}, &coarse));
            if (!coarse) break;
            assert_int_equal(deepest_level(coarse), deepest_level(mesh) - 1);
            check_overlaps(mesh, coarse, NULL);
            sumac_mesh_destroy(mesh);
            mesh = coarse;
        }
        assert_true(mesh->n_cells == root->n_cells && mesh->n_vertices == root->n_vertices && !mesh->masks);
        check_overlaps(root, mesh, NULL);
        sumac_mesh_destroy(root);
        sumac_mesh_destroy(mesh);
    }
}

static void check_tags(const sumac_mesh *mesh)
{
    mesh_side *sides = NULL;
    int64_t count = 0;
    assert_ok(mesh_select_sides(mesh, "2", &sides, &count));
    double area = 0;
    for (int64_t i = 0; i < count; i++) {
        assert_near(cell_span_middle(mesh, sides[i].cell, span_of_side(3, sides[i].side)).x[0], 1, 0);
        area += ldexp(0.25, -2 * mesh->origins[sides[i].cell].level);
    }
    assert_near(area, 1, 0);
    free(sides);
    int32_t *tags = test_calloc(mesh->n_cells, sizeof *tags);
    mesh_least_cell_tags(mesh, tags);
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++)
        assert_int_equal(tags[cell], mapped(mesh, cell, (vec3){{0.5, 0.5, 0.5}}).x[1] < 0.5 ? 7 : -3);
    test_free(tags);
}

static void cell_of_the_highest_degree_is_refined_and_put_back(void **state)
{
    sumac_mesh *mesh = mapped_box(3, 1, MESH_MAX_DEGREE, bend), *fine = NULL, *coarse = NULL;
    assert_ok(sumac_mesh_refine(mesh, 1, &fine));
    assert_near(volume_of(fine), 1, 1e-11);
    assert_ok(mesh_coarsen_across(fine, (named_pairs){0}, &coarse));
    for (int i = 0; i < 3 * MESH_MAX_NODES; i++)
        assert_near(coarse->blocks->nodes[i], mesh->blocks->nodes[i], 1e-13);
    sumac_mesh_destroy(mesh);
    sumac_mesh_destroy(fine);
    sumac_mesh_destroy(coarse);
}

static void tags_follow_refining_and_coarsening(void **state)
{
    sample blocks = {.dim = 3};
    sample_add(&blocks, (brick){{0, 0, 0}, {1, 0.5, 1}, 7}, 2, 1, 2);
    sample_add(&blocks, (brick){{0, 0.5, 0}, {1, 1, 1}, -3}, 2, 1, 2);
    sumac_mesh *mesh = NULL;
    assert_ok(sample_build(&blocks, &mesh));
    uint64_t seed = 2;
    for (int step = 0; step < 6; step++) {
        adapt_at_random(&mesh, step < 3 ? 0.4 : 0.002, step < 3 ? 0 : 0.99, &seed);
        check_tags(mesh);
    }
    sumac_mesh_destroy(mesh);
}

static void unrelated_meshes_are_refused(void **state)
{
    sumac_mesh *box = mapped_box(2, 2, 1, NULL), *same = mapped_box(2, 2, 1, NULL),
               *bent = mapped_box(2, 2, 1, bend);
    refine_cell(&box, 0);
    check_overlaps(box, same, NULL);
    assert_ok(mesh_check_one_root(box, same));
    assert_refused(mesh_check_one_root(box, bent), SUMAC_ERROR_ARGUMENT, "one mesh");
    sumac_mesh_destroy(box);
    sumac_mesh_destroy(same);
    sumac_mesh_destroy(bent);
}

static void wrong_marks_and_limits_are_refused(void **state)
{
    sumac_mesh *mesh = mapped_box(2, 1, 1, NULL), *fine = mesh;
    const int8_t refine[200] = {SUMAC_REFINE};
    assert_refused(sumac_mesh_adapt(mesh, 1, (int8_t[]){2}, &fine), SUMAC_ERROR_ARGUMENT, "unknown mark 2");
    assert_null(fine);
    assert_refused(sumac_mesh_adapt(mesh, 2, refine, &fine), SUMAC_ERROR_ARGUMENT, "for 2 cells");
    assert_refused(sumac_mesh_adapt(mesh, 1, NULL, &fine), SUMAC_ERROR_ARGUMENT, "NULL");
    assert_refused(sumac_mesh_refine(mesh, -1, &fine), SUMAC_ERROR_ARGUMENT, "negative");
    assert_refused(sumac_mesh_refine(mesh, INT32_MAX, &fine), SUMAC_ERROR_LIMIT, "32-bit");
    for (int level = 0; level < MESH_MAX_LEVEL; level++) refine_cell(&mesh, 0);
    assert_refused(sumac_mesh_adapt(mesh, mesh->n_cells, refine, &fine), SUMAC_ERROR_LIMIT, "last level");
    sumac_mesh_destroy(mesh);
    assert_ok(sumac_mesh_create_box(
        SUMAC_BOX(.dim = 2, .cells = {1, 1}, .lower = {1e13}, .upper = {1e13 + 1, 1}), &mesh));
    assert_refused(sumac_mesh_refine(mesh, 6, &fine), SUMAC_ERROR_LIMIT, "rounding");
    assert_null(fine);
    sumac_mesh_destroy(mesh);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(children_are_restrictions_of_a_curved_parent),
        cmocka_unit_test(balance_changes_as_little_as_it_must),
        cmocka_unit_test(random_refinement_reaches_every_mask),
        cmocka_unit_test(coarsening_leads_back_to_the_root),
        cmocka_unit_test(cell_of_the_highest_degree_is_refined_and_put_back),
        cmocka_unit_test(tags_follow_refining_and_coarsening),
        cmocka_unit_test(unrelated_meshes_are_refused),
        cmocka_unit_test(wrong_marks_and_limits_are_refused),

    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
