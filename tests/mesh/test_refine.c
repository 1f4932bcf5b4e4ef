/* Red splits and bisections of conforming meshes. */
#include "mesh/origins.h"
#include "mesh/samples.h"
#include "mesh/solids.h"
#include "mesh/split_quads.h"
#include "mesh/subset.h"
#include "mesh/tags.h"
#include "partition/part.h"
#include "refine/closure.h"

enum {
    TRIANGLES,
    TETRAHEDRA,
    SIMPLEX_KINDS,
    MIXED_2D = SIMPLEX_KINDS,
    PRISMS,
    PYRAMIDS,
    MIXED_3D,
    KINDS
};

/** Of volume 1, with the sides of a box. */
static sumac_mesh *sample_of(int kind, int degree)
{
    static const sumac_cell_type types[] = {[TETRAHEDRA] = SUMAC_TETRAHEDRON,
                                            [PRISMS] = SUMAC_PRISM,
                                            [PYRAMIDS] = SUMAC_PYRAMID,
                                            [MIXED_3D] = SUMAC_MIXED};
    if (!types[kind]) return split_square(3, degree > 1 ? 2 : 1, kind == TRIANGLES ? 1 : 2);
    return solid_cube(kind == MIXED_3D ? 2 : 1, degree, types[kind]);
}

/** A box of simplices, sheared so that its sides have equilateral triangles. All edges are about as long, so
 *  their ranking is as irregular as it can be. */
static sumac_mesh *skewed_box(int dim, int n, double perturb, uint64_t seed)
{
    sumac_mesh *mesh = NULL;
    assert_ok(sumac_mesh_create_box(SUMAC_BOX(.dim = dim, .cells = {n, n, dim == 3 ? n : 0},
                                              .perturb = perturb, .seed = seed,
                                              .cell_type = dim == 2 ? SUMAC_TRIANGLE : SUMAC_TETRAHEDRON),
                                    &mesh));
    for (double *x = mesh->vertices; x < mesh->vertices + (int64_t)mesh->n_vertices * dim; x += dim) {
        const double z = dim == 3 ? x[2] : 0;
        x[0] += 0.1 - (x[1] + z) / 2;
        x[1] = (x[1] - z / 3) * sqrt(0.75);
        if (dim == 3) x[2] *= sqrt(2.0 / 3);
    }
    return mesh;
}

static void refine_all(sumac_mesh **mesh, int times)
{
    sumac_mesh *old = *mesh;
    assert_ok(sumac_mesh_refine(old, times, mesh));
    sumac_mesh_destroy(old);
}

static sumac_tag_info tag_of(const sumac_mesh *mesh, sumac_tag_kind kind, int position)
{
    sumac_tag_info info = {.size = sizeof info};
    assert_ok(sumac_mesh_get_tag(mesh, kind, position, &info));
    return info;
}

/** The topology is what a search among the vertices finds, and only tagged faces lack a neighbour. */
static void assert_conforms(const sumac_mesh *mesh)
{
    sumac_mesh *copy = NULL;
    assert_ok(mesh_extract(mesh, mesh->n_cells, NULL, &copy));
    for (int d = 1; d < mesh->dim; d++) {
        assert_int_equal(mesh->n_entities[d], copy->n_entities[d]);
        sumac_index *ours = test_calloc(copy->n_entities[d], sizeof *ours);
        for (int round = 0; round < 2; round++)
            for (sumac_index cell = 0; cell < mesh->n_cells; cell++)
                for (int i = 0; i < mesh_shape_of(mesh, cell)->n_entities[d]; i++) {
                    sumac_index *known = &ours[entities_of(mesh, d, cell)[i]];
                    if (round) assert_int_equal(*known, entities_of(copy, d, cell)[i]);
                    *known = entities_of(copy, d, cell)[i];
                }
        test_free(ours);
    }
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++)
        for (mesh_side side = {cell, 0}; side.side < shape_sides(mesh_shape_of(mesh, cell)); side.side++)
            assert_int_equal(mesh_neighbour(mesh, side), mesh_neighbour(copy, side));
    assert_memory_equal(mesh->boundary_sides, copy->boundary_sides, mesh->n_cells);
    int64_t tagged = 0, n_mirrored = 0;
    for (int k = 0; k < info_of(mesh).face_tags; k++) {
        tagged += tag_of(mesh, SUMAC_FACE_TAGS, k).count;
        assert_int_equal(tag_of(mesh, SUMAC_FACE_TAGS, k).count,
                         tag_of(mesh, SUMAC_FACE_TAGS, k).boundary_count);
    }
    assert_int_equal(tagged, info_of(mesh).boundary_faces);
    assert_ok(mesh_orient_cells(copy, &n_mirrored));
    assert_int_equal(n_mirrored, 0);
    sumac_mesh_destroy(copy);
}

/** Each cell is a restriction of its root's map, and a tagged face has the tag of the root's face around it.
 */
static void assert_lies_in_root(const sumac_mesh *root, const sumac_mesh *mesh)
{
    assert_near(volume_of(mesh), volume_of(root), 1e-12);
    sumac_index *ancestors = NULL;
    assert_ok(mesh_find_ancestors(root, mesh, &ancestors));
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++) {
        const cell_placement placement = mesh_placement(root, ancestors[cell], mesh, cell);
        const vec3 x = {{0.3, 0.1, mesh->dim == 3 ? 0.2 : 0}};
        assert_near(vec3_distance(mapped(mesh, cell, x),
                                  mapped(root, ancestors[cell], placement_apply(&placement, x))),
                    0, 1e-13);
    }
    const tag_list *ours = &mesh->tags->lists[SUMAC_FACE_TAGS], *theirs = &root->tags->lists[SUMAC_FACE_TAGS];
    for (const tag_member *member = ours->members; member < ours->members + ours->n_members; member++) {
        const tag_member wanted = {member->tag,
                                   {ancestors[member->place.cell], side_in_root(mesh, member->place)}};
        int64_t i = 0;
        while (i < theirs->n_members && memcmp(&theirs->members[i], &wanted, sizeof wanted) != 0) i++;
        assert_true(i < theirs->n_members);
    }
    free(ancestors);
}

static void assert_same_cells(const sumac_mesh *a, const sumac_mesh *b)
{
    assert_int_equal(a->n_blocks, b->n_blocks);
    assert_int_equal(a->n_cells, b->n_cells);
    assert_int_equal(a->n_vertices, b->n_vertices);
    for (sumac_index cell = 0; cell < a->n_cells; cell++) {
        double ours[64 * 3], theirs[64 * 3];
        assert_ptr_equal(mesh_shape_of(a, cell), mesh_shape_of(b, cell));
        mesh_cell_nodes(a, cell, ours);
        mesh_cell_nodes(b, cell, theirs);
        for (int i = 0; i < mesh_block_of(a, cell)->geometry->n_dofs * a->dim; i++)
            assert_near(ours[i], theirs[i], 1e-13);
    }
    for (int kind = 0; kind < TAG_KINDS; kind++) {
        const tag_list *ours = &a->tags->lists[kind], *theirs = &b->tags->lists[kind];
        assert_int_equal(ours->n_members, theirs->n_members);
        if (ours->n_members)
            assert_memory_equal(ours->members, theirs->members, ours->n_members * sizeof *ours->members);
    }
}

/** Coarsens by the public call until nothing changes, which must be at the root. */
static void assert_coarsens_to(sumac_mesh *mesh, const sumac_mesh *root)
{
    for (sumac_index before = 0; mesh->n_cells != before;) {
        before = mesh->n_cells;
        adapt_at_random(&mesh, 0, 1, &(uint64_t){0});
        assert_conforms(mesh);
    }
    assert_same_cells(mesh, root);
    sumac_mesh_destroy(mesh);
}

static void red_splits_conform_and_keep_the_geometry_of_every_shape(void **state)
{
    for (int kind = 0; kind < KINDS; kind++)
        for (int degree = 1; degree <= (test_is_full() ? 3 : 2); degree++) {
            sumac_mesh *root = sample_of(kind, degree), *mesh = mesh_retain(root);
            for (int level = 1; level <= (kind == MIXED_3D && degree > 1 ? 1 : 2); level++) {
                refine_all(&mesh, 1);
                assert_conforms(mesh);
                assert_lies_in_root(root, mesh);
                assert_int_equal(info_of(mesh).boundary_faces,
                                 info_of(root).boundary_faces << level * (root->dim - 1));
            }
            if (kind == PYRAMIDS) assert_int_equal(mesh->blocks[0].n_cells, 6 * 6 * 6);
            if (kind == PYRAMIDS) assert_int_equal(mesh->blocks[1].n_cells, 6 * (4 * 8 + 6 * 4));
            assert_coarsens_to(mesh, root);
            sumac_mesh_destroy(root);
        }
}

/* The pyramid's map is rational, so its children meet only if they interpolate it at one degree. */
static void straight_pyramid_beside_a_curved_tetrahedron_leaves_no_gap(void **state)
{
    double points[12][3] = {{0, 0, 0}, {1, 0, 0}, {1.2, 1.3, 0.2}, {0, 1, 0}, {0.5, 0.5, 1}, {0.5, -1, 0.5}};
    const int ends[6][2] = {{0, 1}, {1, 4}, {0, 4}, {0, 5}, {1, 5}, {4, 5}};
    for (int i = 0; i < 18; i++)
        points[6 + i / 3][i % 3] =
            (points[ends[i / 3][0]][i % 3] + points[ends[i / 3][1]][i % 3]) / 2 + (i > 14) * 0.05;
    const sumac_cell_block pyramid = {sizeof pyramid, SUMAC_PYRAMID, 5, 1, (int64_t[]){0, 1, 2, 3, 4}, NULL},
                           tetrahedron = {sizeof pyramid,
                                          SUMAC_TETRAHEDRON,
                                          10,
                                          1,
                                          (int64_t[]){0, 1, 4, 5, 6, 7, 8, 9, 10, 11},
                                          NULL};
    const sumac_cell_block blocks[] = {pyramid, tetrahedron, pyramid};
    for (int first = 0; first < 2; first++) {
        sumac_mesh *mesh = NULL;
        assert_ok(
            sumac_mesh_create_mixed(SUMAC_MESH(.n_points = 12, .points = *points), 2, blocks + first, &mesh));
        const double volume = volume_of(mesh);
        for (int step = 0; step < 4; step++) {
            if (step < 2)
                refine_all(&mesh, 1);
            else
                adapt_at_random(&mesh, 0, 1, &(uint64_t){0});
            assert_near(volume_of(mesh), volume, 1e-14);
        }
        assert_int_equal(mesh->n_cells, 2);
        sumac_mesh_destroy(mesh);
    }
}

static void pyramid_whose_child_would_be_tangled_is_refused(void **state)
{
    const double points[] = {0, 0, 0.2, 1, 0, -0.2, 1, 1, 0.2, 0, 1, -0.2, 0.1, 0.1, 0.3};
    sumac_mesh *mesh = NULL, *fine = NULL;
    assert_ok(sumac_mesh_create(SUMAC_MESH(.cell_type = SUMAC_PYRAMID, .n_points = 5, .points = points,
                                           .n_cells = 1, .cells = (int64_t[]){0, 1, 2, 3, 4}),
                                &mesh));
    assert_refused(sumac_mesh_refine(mesh, 1, &fine), SUMAC_ERROR_MESH, "too distorted to be split");
    sumac_mesh_destroy(mesh);
}

static double worst_quality(const sumac_mesh *mesh)
{
    sumac_mesh_measures measures = {.size = sizeof measures};
    assert_ok(sumac_mesh_measure(mesh, &measures));
    return measures.worst_quality;
}

static sumac_mesh *tetrahedron_at(const double points[12])
{
    sumac_mesh *mesh = NULL;
    assert_ok(sumac_mesh_create(SUMAC_MESH(.cell_type = SUMAC_TETRAHEDRON, .n_points = 4, .points = points,
                                           .n_cells = 1, .cells = (int64_t[]){0, 1, 2, 3}),
                                &mesh));
    return mesh;
}

static sumac_mesh *random_tetrahedron(uint64_t *seed)
{
    double points[12];
    for (int i = 0; i < 12; i++) points[i] = test_random(seed);
    return tetrahedron_at(points);
}

/** The volume to the power 2/3, over the sum of the squared edges. A child's least angle may be several times
 *  smaller than its parent's, so angles would tell little. */
static double mean_ratio(const sumac_mesh *tetrahedron)
{
    double squares = 0;
    for (sumac_index j = 1; j < 4; j++)
        for (sumac_index i = 0; i < j; i++)
            squares +=
                pow(vec3_distance(vertex_position(tetrahedron, i), vertex_position(tetrahedron, j)), 2);
    return pow(volume_of(tetrahedron), 2.0 / 3) / squares;
}

static void red_splits_of_tetrahedra_keep_their_quality(void **state)
{
    uint64_t seed = 1;
    for (int round = 0; round < (test_is_full() ? 100 : 10); round++) {
        sumac_mesh *mesh = random_tetrahedron(&seed);
        const double first = mean_ratio(mesh);
        double settled = 0;
        for (int level = 0; level < 24; level += 2) { /* follows the worst cell */
            refine_all(&mesh, 2);
            sumac_mesh_measures measures = {.size = sizeof measures};
            assert_ok(sumac_mesh_measure(mesh, &measures));
            if (level == 2) settled = measures.worst_quality;
            assert_true(measures.worst_quality > 0.999 * settled);
            double points[12];
            mesh_cell_nodes(mesh, (sumac_index)measures.worst_cell, points);
            sumac_mesh_destroy(mesh);
            mesh = tetrahedron_at(points);
            assert_true(mean_ratio(mesh) > first / 2);
        }
        sumac_mesh_destroy(mesh);
    }
    sumac_mesh *cube = sample_of(TETRAHEDRA, 1);
    const double quality = worst_quality(cube);
    refine_all(&cube, 3);
    assert_near(worst_quality(cube), quality, 1e-13);
    sumac_mesh_destroy(cube);
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/** Adds the shapes of the cells, told by their edges' lengths, to a list of the distinct ones. */
static void add_similarity_classes(const sumac_mesh *mesh, double (*classes)[6], int *count)
{
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++) {
        const reference_cell *shape = mesh_shape_of(mesh, cell);
        double *own = classes[*count];
        for (int edge = 0; edge < 6; edge++) {
            const uint8_t *ends = shape->entities[1][edge].corners;
            own[edge] = vec3_distance(vertex_position(mesh, vertices_of(mesh, cell)[ends[0]]),
                                      vertex_position(mesh, vertices_of(mesh, cell)[ends[1]]));
        }
        qsort(own, 6, sizeof *own, compare_doubles);
        for (int edge = 0; edge < 6; edge++) own[edge] /= own[5];
        bool is_new = true;
        for (int known = 0; is_new && known < *count; known++) {
            is_new = false;
            for (int edge = 0; edge < 6; edge++) is_new |= fabs(classes[known][edge] - own[edge]) > 1e-7;
        }
        *count += is_new;
        assert_true(*count <= 73); /* the cell itself, and the bound of Arnold, Mukherjee and Pouly */
    }
}

static void bisection_makes_few_shapes_however_deep_it_goes(void **state)
{
    uint64_t seed = 2;
    for (int round = 0; round < (test_is_full() ? 40 : 6); round++) {
        sumac_mesh *mesh = random_tetrahedron(&seed);
        double classes[80][6];
        int count = 0;
        for (int level = 0; level < 40; level++) {
            if (level < 7)
                adapt_at_random(&mesh, 1, 0, &seed);
            else
                refine_cell(&mesh, 0);
            if (level < 7 || level % 11 == 6) add_similarity_classes(mesh, classes, &count);
        }
        assert_true(mesh->origins[0].level >= 40);
        sumac_mesh_destroy(mesh);
    }
}

static void bisection_conforms_on_any_mesh_and_is_undone(void **state)
{
    for (uint64_t round = 0; round < (test_is_full() ? 60 : 8); round++) {
        uint64_t seed = round;
        const int dim = 2 + (int)(round % 2), curved = round % 8 > 5;
        sumac_mesh *root = curved ? sample_of(dim - 2, 2) : skewed_box(dim, 5 - dim, 0.4, seed),
                   *mesh = mesh_retain(root);
        for (int step = 0; step < 9; step++) {
            sumac_mesh *old = mesh;
            int8_t *marks = random_marks(old, fmin(0.3, 12.0 / old->n_cells), step < 6 ? 0 : 0.9, &seed);
            sumac_index *ancestors = NULL;
            assert_ok(sumac_mesh_adapt(old, old->n_cells, marks, &mesh));
            if (step < 6) assert_ok(mesh_find_ancestors(old, mesh, &ancestors));
            for (sumac_index cell = 0; ancestors && cell < mesh->n_cells; cell++)
                assert_true(origin_of(mesh, cell).level >=
                            origin_of(old, ancestors[cell]).level + marks[ancestors[cell]]);
            if (step == (round % 8 < 2 ? 0 : 1) && round % 8 < 4) refine_all(&mesh, 1);
            assert_conforms(mesh);
            free(ancestors);
            free(marks);
            sumac_mesh_destroy(old);
        }
        assert_lies_in_root(root, mesh);
        assert_coarsens_to(mesh, root);
        sumac_mesh_destroy(root);
    }
}

static void closure_and_coarsening_change_as_little_as_they_must(void **state)
{
    sumac_mesh *root = NULL;
    assert_ok(sumac_mesh_create_box(SUMAC_BOX(.dim = 3, .cells = {3, 3, 3}, .cell_type = SUMAC_TETRAHEDRON),
                                    &root));
    sumac_mesh *mesh = mesh_retain(root);
    refine_cell(&mesh, 80);
    assert_int_equal(mesh->n_cells, root->n_cells + 6); /* the cells around the diagonal of one cube */
    adapt_at_random(&mesh, 1, 0, &(uint64_t){0});
    const sumac_index count = mesh->n_cells;
    adapt_at_random(&mesh, 0, 0.5, &(uint64_t){0});
    assert_true(mesh->n_cells > count - 24); /* few vertices have only marked cells around them */
    sumac_mesh_destroy(mesh);
    mesh = mesh_retain(root);
    for (int level = 0; level < 3; level++) adapt_at_random(&mesh, 1, 0, &(uint64_t){0});
    assert_int_equal(mesh->n_vertices, 7 * 7 * 7);
    adapt_at_random(&mesh, 0, 1, &(uint64_t){0});
    assert_same_cells(mesh, root);
    sumac_mesh_destroy(mesh);
    sumac_mesh_destroy(root);
}

static void one_closure_may_bisect_a_cell_many_times(void **state)
{
    sumac_mesh *root = skewed_box(3, 2, 0.4, 1), *mesh = NULL;
    const periodic_seam seam = {0};
    adapt_plan plan = {.marks = (int8_t[48]){0}};
    bisection_closure *closure = NULL;
    assert_ok(plan_start_bisections(root, &seam, &plan));
    assert_ok(closure_create(root, &plan, &closure));
    assert_ok(closure_add(closure, (cell_descendant){0, 1 << 11})); /* the first child, 11 times over */
    assert_ok(closure_complete(closure, &seam));
    assert_ok(plan_apply(root, &plan, &mesh));
    assert_true(mesh->origins[0].level >= 12);
    int64_t count = 0;
    for (sumac_index cell = 0; cell < root->n_cells; cell++)
        count += plan_count_made(root, &plan, cell, &reference_tetrahedron);
    assert_int_equal(count, mesh->n_cells);
    assert_conforms(mesh);
    assert_lies_in_root(root, mesh);
    assert_coarsens_to(mesh, root);
    closure_destroy(closure);
    plan_free(&plan);
    sumac_mesh_destroy(root);
}

static void levels_of_multigrid_lead_back_to_the_root(void **state)
{
    for (int dim = 2; dim <= 3; dim++) {
        uint64_t seed = dim;
        sumac_mesh *root = skewed_box(dim, 2, 0.4, seed), *mesh = NULL;
        assert_ok(sumac_mesh_refine(root, 1, &mesh));
        for (int step = 0; step < 8; step++) adapt_at_random(&mesh, 20.0 / mesh->n_cells, 0, &seed);
        int count = 0;
        for (sumac_mesh *coarse = NULL;; mesh = coarse, count++) {
            assert_ok(mesh_coarsen_across(mesh, (named_pairs){0}, &coarse));
            if (!coarse) break;
            assert_conforms(coarse);
            assert_near(volume_of(coarse), volume_of(root), 1e-13);
            sumac_mesh_destroy(mesh);
        }
        assert_true(count <= 5);
        assert_same_cells(mesh, root);
        sumac_mesh_destroy(mesh);
        sumac_mesh_destroy(root);
    }
}

/** A space refuses pairs whose faces do not match one to one. */
static void assert_is_periodic(const sumac_mesh *mesh, int n_pairs)
{
    sumac_space *space = NULL;
    assert_ok(sumac_space_create(mesh, SUMAC_SPACE(.degree = 1), &space));
    sumac_space_destroy(space);
    for (int pair = 0; pair < n_pairs; pair++) {
        sumac_periodic_info info = {.size = sizeof info};
        assert_ok(sumac_mesh_get_periodic(mesh, pair, &info));
        assert_int_equal(info.faces, tag_of(mesh, SUMAC_FACE_TAGS, 2 * pair).count);
        assert_int_equal(info.partner_faces, info.faces);
    }
}

static void periodic_faces_keep_matching(void **state)
{
    const sumac_periodic_pair pairs[] = {{"1", "2"}, {"3", "4"}, {"5", "6"}};
    for (uint64_t round = 0; round < (test_is_full() ? 40 : 8); round++) {
        uint64_t seed = round;
        const int dim = 2 + (round % 4 > 0), solids = round % 8 == 7, n_pairs = solids ? 2 : dim;
        sumac_mesh *plain =
                       solids ? sample_of(MIXED_3D, 1) : skewed_box(dim, 1 + (int)(round % 3), 0.3, seed),
                   *mesh = NULL;
        if (round % 2) refine_all(&plain, 1);
        assert_ok(sumac_mesh_make_periodic(plain, n_pairs, pairs, &mesh));
        if (solids) refine_all(&mesh, 1);
        for (int step = 0; step < (solids ? 1 : 7); step++) {
            if (!solids) adapt_at_random(&mesh, fmin(0.3, 6.0 / mesh->n_cells), step < 4 ? 0 : 0.97, &seed);
            assert_conforms(mesh);
            assert_is_periodic(mesh, n_pairs);
        }
        sumac_mesh_destroy(plain);
        sumac_mesh_destroy(mesh);
    }
}

/* The lengths of the boundary's edges differ only by rounding, so the pairs change how they rank. */
static void pairs_that_come_after_bisections_never_open_a_crack(void **state)
{
    const sumac_periodic_pair pairs[] = {{"1", "2"}, {"3", "4"}, {"5", "6"}};
    sumac_mesh *root = skewed_box(3, 3, 0.6, 1);
    int n_refused = 0;
    for (sumac_index cell = 0; cell < root->n_cells; cell++) {
        sumac_mesh *mesh = mesh_retain(root), *paired = NULL, *fine = NULL;
        refine_cell(&mesh, cell);
        int8_t *marks = random_marks(mesh, 1, 0, &(uint64_t){0});
        if (!sumac_mesh_make_periodic(mesh, 3, pairs, &paired) &&
            sumac_mesh_adapt(paired, mesh->n_cells, marks, &fine)) {
            assert_non_null(strstr(sumac_last_error(), "periodic pairs before adapting"));
            n_refused++;
        }
        if (fine) assert_conforms(fine);
        free(marks);
        sumac_mesh_destroy(mesh);
        sumac_mesh_destroy(paired);
        sumac_mesh_destroy(fine);
    }
    assert_true(n_refused > 0);
    sumac_mesh_destroy(root);
}

static void tag_nodes(raw_mesh *raw, int32_t tag, int64_t point, int64_t *capacity)
{
    assert_ok(RESERVE(raw->node_tags, *capacity, raw->n_node_tags + 1));
    raw->node_tags[raw->n_node_tags++] = (raw_node_tag){.tag = tag, .source = NODES_OF_SET, .first = point};
}

static bool is_on_first_edge(vec3 point)
{
    return fabs(point.x[1]) < 1e-9 && fabs(point.x[2] - 0.3 * point.x[0] * (1 - point.x[0])) < 1e-9;
}

/** A cube of degree 2 whose cells have their number plus 1 as a tag. Node tag 1 has all nodes, 2 the edge
 * from the origin along x, and 3 the middle of that edge. */
static sumac_mesh *cube_with_node_tags(sumac_cell_type type)
{
    raw_mesh raw;
    sumac_mesh *mesh = NULL;
    int64_t capacities[2] = {0}, n_cells = 0;
    raw_solid_cube(1, 2, type, &raw);
    for (int side = 0; side < 6; side++)
        tag_lattice_plane(&raw, 3, side / 2, side % 2 * 2, side + 1, &capacities[0]);
    for (int64_t point = 0; point < raw.n_points; point++) {
        const vec3 x = vec3_load(3, raw.points + 3 * point);
        tag_nodes(&raw, 1, point, &capacities[1]);
        if (is_on_first_edge(x)) tag_nodes(&raw, 2, point, &capacities[1]);
        if (is_on_first_edge(x) && fabs(x.x[0] - 0.5) < 1e-9) tag_nodes(&raw, 3, point, &capacities[1]);
    }
    for (int b = 0; b < raw.n_blocks; b++) n_cells += raw.blocks[b].n_cells;
    assert_ok(ALLOCATE(raw.cell_tags, n_cells));
    for (; raw.n_cell_tags < n_cells; raw.n_cell_tags++)
        raw.cell_tags[raw.n_cell_tags] = (raw_cell_tag){raw.n_cell_tags, (int32_t)raw.n_cell_tags + 1};
    assert_ok(mesh_build_strictly(&raw, &mesh));
    return mesh;
}

static void assert_tags_hold(const sumac_mesh *mesh)
{
    int32_t *tags = test_calloc(mesh->n_cells, sizeof *tags);
    mesh_least_cell_tags(mesh, tags);
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++)
        assert_int_equal(tags[cell], origin_of(mesh, cell).root + 1);
    test_free(tags);
    sumac_space *space = NULL;
    sumac_space_info info = {.size = sizeof info};
    assert_ok(sumac_space_create(mesh, SUMAC_SPACE(.degree = 2), &space));
    assert_ok(sumac_space_get_info(space, &info));
    sumac_space_destroy(space);
    int on_edge = 0;
    for (sumac_index vertex = 0; vertex < mesh->n_vertices; vertex++)
        on_edge += is_on_first_edge(vertex_position(mesh, vertex));
    assert_int_equal(tag_of(mesh, SUMAC_NODE_TAGS, 0).count, info.unknowns);
    assert_int_equal(tag_of(mesh, SUMAC_NODE_TAGS, 1).count, 2 * on_edge - 1);
    assert_int_equal(tag_of(mesh, SUMAC_NODE_TAGS, 2).count, 1);
}

static void cell_and_node_tags_follow_every_split(void **state)
{
    const sumac_cell_type types[] = {SUMAC_TETRAHEDRON, SUMAC_PRISM, SUMAC_PYRAMID};
    for (int k = 0; k < 3; k++) {
        uint64_t seed = 4;
        sumac_mesh *root = cube_with_node_tags(types[k]), *mesh = mesh_retain(root);
        for (int step = 0; step < (k ? 2 : 6); step++) {
            if (k || step == 4)
                refine_all(&mesh, 1);
            else
                adapt_at_random(&mesh, 0.4, 0, &seed);
            assert_tags_hold(mesh);
        }
        assert_coarsens_to(mesh, root);
        sumac_mesh_destroy(root);
    }
}

static void simplices_of_a_mixed_mesh_are_bisected_unless_that_cuts_other_shapes(void **state)
{
    for (int kind = MIXED_2D; kind < KINDS; kind++) {
        sumac_mesh *mesh = sample_of(kind, 1), *fine = NULL;
        refine_all(&mesh, kind == MIXED_3D ? 2 : kind != PRISMS);
        int n_done = 0, n_refused = 0;
        int8_t *marks = test_calloc(mesh->n_cells, sizeof *marks);
        for (sumac_index cell = 0; cell < mesh->n_cells;
             marks[cell] = SUMAC_KEEP, cell += 1 + mesh->n_cells / 40) {
            marks[cell] = SUMAC_REFINE;
            if (!shape_is_simplex(mesh_shape_of(mesh, cell))) {
                assert_refused(sumac_mesh_adapt(mesh, mesh->n_cells, marks, &fine), SUMAC_ERROR_UNSUPPORTED,
                               mesh_shape_of(mesh, cell)->name);
                n_refused++;
            } else if (sumac_mesh_adapt(mesh, mesh->n_cells, marks, &fine)) {
                assert_non_null(strstr(sumac_last_error(), "would have to cut cell"));
            } else if (n_done++ < 3) {
                assert_conforms(fine);
            }
            sumac_mesh_destroy(fine);
        }
        assert_true(n_refused > 0);
        if (kind == MIXED_2D || kind == MIXED_3D) assert_true(n_done > 0);
        test_free(marks);
        sumac_mesh_destroy(mesh);
    }
}

static void bisection_stops_at_the_last_level(void **state)
{
    for (int kind = 0; kind < SIMPLEX_KINDS; kind++) {
        sumac_mesh *mesh = sample_of(kind, 1), *fine = NULL;
        for (int level = 0; level < 60; level++) {
            sumac_index cell = 0;
            while (corner_of(mesh, cell, 0) < 0) cell++;
            refine_cell(&mesh, cell);
        }
        assert_conforms(mesh);
        int8_t *marks = random_marks(mesh, 1, 0, &(uint64_t){0});
        assert_refused(sumac_mesh_adapt(mesh, mesh->n_cells, marks, &fine), SUMAC_ERROR_LIMIT, "last level");
        assert_refused(sumac_mesh_refine(mesh, 1, &fine), SUMAC_ERROR_LIMIT, "last level");
        assert_refused(sumac_mesh_refine(mesh, 40, &fine), SUMAC_ERROR_LIMIT, "32-bit");
        free(marks);
        sumac_mesh_destroy(mesh);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(red_splits_conform_and_keep_the_geometry_of_every_shape),
        cmocka_unit_test(straight_pyramid_beside_a_curved_tetrahedron_leaves_no_gap),
        cmocka_unit_test(pyramid_whose_child_would_be_tangled_is_refused),
        cmocka_unit_test(red_splits_of_tetrahedra_keep_their_quality),
        cmocka_unit_test(bisection_makes_few_shapes_however_deep_it_goes),
        cmocka_unit_test(bisection_conforms_on_any_mesh_and_is_undone),
        cmocka_unit_test(closure_and_coarsening_change_as_little_as_they_must),
        cmocka_unit_test(one_closure_may_bisect_a_cell_many_times),
        cmocka_unit_test(levels_of_multigrid_lead_back_to_the_root),
        cmocka_unit_test(periodic_faces_keep_matching),
        cmocka_unit_test(pairs_that_come_after_bisections_never_open_a_crack),
        cmocka_unit_test(cell_and_node_tags_follow_every_split),
        cmocka_unit_test(simplices_of_a_mixed_mesh_are_bisected_unless_that_cuts_other_shapes),
        cmocka_unit_test(bisection_stops_at_the_last_level),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
