#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "mesh/cell.h"
#include "partition/part.h"
#include "ranks/twins.h"
#include "space/lattices.h"

static void assert_same_tags(twin_mesh mesh, sumac_tag_kind kind, int n_tags)
{
    for (int position = 0; position < n_tags; position++) {
        sumac_tag_info tags[2] = {{.size = sizeof *tags}, {.size = sizeof *tags}};
        FOR_TWINS (k) assert_ok(sumac_mesh_get_tag(mesh.of[k], kind, position, &tags[k]));
        assert_int_equal(tags[PART].number, tags[WHOLE].number);
        assert_string_equal(tags[PART].name, tags[WHOLE].name);
        assert_int_equal(sum_over_ranks(tags[PART].count), tags[WHOLE].count);
    }
}

static void assert_parts_make_the_whole(twin_mesh mesh)
{
    const sumac_mesh *whole = mesh.of[WHOLE], *part = mesh.of[PART];
    const sumac_mesh_info info = info_of_mesh(whole);
    int64_t *numbers = global_cells_of(part);
    assert_int_equal(info_of_mesh(part).global_cells, info.cells);
    assert_int_equal(part->n_blocks, whole->n_blocks);
    assert_int_equal(sum_over_ranks(part->n_cells), info.cells);
    for (sumac_index cell = 0; cell < part->n_cells; cell++) {
        double ours[27 * 3], theirs[27 * 3];
        mesh_cell_nodes(part, cell, ours);
        mesh_cell_nodes(whole, (sumac_index)numbers[cell], theirs);
        assert_ptr_equal(mesh_shape_of(part, cell), mesh_shape_of(whole, numbers[cell]));
        for (int k = 0; k < mesh_block_of(part, cell)->geometry->n_dofs * part->dim; k++)
            assert_near(ours[k], theirs[k], 1e-13);
        assert_int_equal(part->boundary_sides[cell], whole->boundary_sides[numbers[cell]]);
    }
    assert_same_tags(mesh, SUMAC_CELL_TAGS, info.cell_tags);
    assert_same_tags(mesh, SUMAC_FACE_TAGS, info.face_tags);
    twin_space_destroy(twin_space_create(mesh, SUMAC_SPACE(.degree = 3)));
    free(numbers);
}

static void assert_balanced(const sumac_mesh *part, double excess)
{
    const sumac_mesh_info info = info_of_mesh(part);
    assert_true((double)info.cells <= (1 + excess) * (double)info.global_cells / world.ranks);
}

static void metis_gives_even_compact_parts_and_repeats_them(void **state)
{
    twin_mesh mesh = twin_read("data/bracket.xdmf"), again = twin_read("data/bracket.xdmf");
    assert_parts_make_the_whole(mesh);
    assert_balanced(mesh.of[PART], 0.02);
    const int64_t n_cells = mesh.of[PART]->n_cells;
    int64_t *numbers = global_cells_of(mesh.of[PART]), *repeated = global_cells_of(again.of[PART]);
    assert_int_equal(again.of[PART]->n_cells, n_cells);
    assert_memory_equal(numbers, repeated, n_cells * sizeof *numbers);
    assert_true(sum_over_ranks(mesh.of[PART]->part->ghosted.mesh->n_cells) <
                2 * (int64_t)mesh.of[WHOLE]->n_cells);
    free(numbers);
    free(repeated);
    twin_mesh_destroy(mesh);
    twin_mesh_destroy(again);
}

static void partitioning_leaves_the_applications_random_numbers_alone(void **state)
{
    srandom(7);
    const long expected = random();
    srandom(7);
    twin_mesh_destroy(twin_box(2, 12, 12, 0));
    assert_int_equal(random(), expected);
}

static void the_applications_partition_is_taken_as_it_is(void **state)
{
    twin_mesh mesh = {{NULL}};
    int32_t ranks[30];
    for (int cell = 0; cell < 30; cell++) ranks[cell] = cell * 5 % 11 % world.ranks;
    assert_ok(sumac_mesh_create_box(SUMAC_BOX(.dim = 3, .cells = {5, 3, 2}), &mesh.of[WHOLE]));
    assert_ok(sumac_mesh_partition(world.comm, mesh.of[WHOLE], SUMAC_PARTITION(.ranks = ranks, .n_cells = 30),
                                   &mesh.of[PART]));
    int64_t *numbers = global_cells_of(mesh.of[PART]);
    for (int cell = 0; cell < mesh.of[PART]->n_cells; cell++)
        assert_int_equal(ranks[numbers[cell]], world.rank);
    assert_parts_make_the_whole(mesh);
    free(numbers);
    twin_mesh_destroy(mesh);
}

/* The leaves of an adapted mesh, cell by cell with points of their own, as an application would hold them. */
static void an_applications_own_cells_are_joined_by_their_global_ids(void **state)
{
    twin_mesh mesh = twin_box(3, 3, 2, 2);
    twin_adapt(&mesh, 3, 0.3, 0);
    const sumac_mesh *whole = mesh.of[WHOLE];
    double points[100 * 8 * 3];
    int64_t corners[100 * 8], point_ids[100 * 8], cell_ids[100], faces[100 * 4], n = 0, n_faces = 0;
    int32_t face_tags[100];
    assert_true(whole->masks && whole->n_cells <= 100);
    for (sumac_index cell = whole->n_cells - 1; cell >= 0; cell--) {
        if (cell % world.ranks != world.rank) continue;
        mesh_cell_nodes(whole, cell, points + 24 * n);
        for (int k = 0; k < 8; k++) {
            corners[8 * n + k] = 8 * n + k;
            point_ids[8 * n + k] = (INT64_C(1) << 40) - 3 * (int64_t)vertices_of(whole, cell)[k];
        }
        for (int k = 0; k < 4; k++) faces[4 * n_faces + k] = 8 * n + k;
        face_tags[n_faces] = 9;
        n_faces += points[24 * n + 2] == 0;
        cell_ids[n++] = 10 * (int64_t)cell - 50;
    }
    sumac_mesh_destroy(mesh.of[PART]);
    assert_ok(sumac_mesh_create_part(
        world.comm,
        SUMAC_MESH(.cell_type = SUMAC_HEXAHEDRON, .node_order = SUMAC_ORDER_TENSOR, .n_points = 8 * n,
                   .points = points, .n_cells = n, .cells = corners, .n_tagged_faces = n_faces,
                   .tagged_faces = faces, .face_tags = face_tags),
        SUMAC_GLOBAL_IDS(.points = point_ids, .cells = cell_ids), &mesh.of[PART]));
    assert_int_equal(mesh.of[PART]->n_cells, n);
    twin_space_destroy(twin_space_create(mesh, SUMAC_SPACE(.degree = 3)));
    sumac_tag_info tags[2] = {{.size = sizeof *tags}, {.size = sizeof *tags}};
    FOR_TWINS (k) assert_ok(sumac_mesh_get_tag(mesh.of[k], SUMAC_FACE_TAGS, k == WHOLE ? 4 : 0, &tags[k]));
    assert_int_equal(sum_over_ranks(tags[PART].boundary_count), tags[WHOLE].count);
    twin_mesh_destroy(mesh);
}

static void every_shape_is_partitioned_and_moved(void **state)
{
    const sumac_periodic_pair pairs[] = {{"1", "2"}, {"3", "4"}};
    const int more = world.ranks > 4; /* so that one cell is well below the excess that a part may have */
    for (lattice_kind kind = 0; kind < LATTICE_KINDS; kind++) {
        twin_mesh mesh =
            twin_partition(lattice_create(kind, (lattice_dim(kind) == 2 ? 7 : 3) + 2 * more, kind % 2, 1));
        assert_parts_make_the_whole(mesh);
        if (mesh.of[WHOLE]->n_blocks == 1) assert_balanced(mesh.of[PART], 0.15);
        twin_scatter(&mesh, kind);
        assert_parts_make_the_whole(mesh);
        twin_space_destroy(
            twin_space_create(mesh, SUMAC_SPACE(.degree = 4, .n_periodic = 2, .periodic = pairs)));
        twin_mesh_destroy(mesh);
    }
}

/* The left half has squares, and the right half twice as many triangles. */
static void the_parts_of_a_mixed_mesh_have_equal_shares_of_its_unknowns(void **state)
{
    enum {
        WIDE = 40,
        HIGH = 6,
        ROW = WIDE + 1
    };
    double points[ROW * (HIGH + 1)][2], area = 0;
    int64_t squares[WIDE * HIGH / 2][4], triangles[WIDE * HIGH / 2][6];
    for (int k = 0; k < ROW * (HIGH + 1); k++) {
        const div_t at = div(k, ROW);
        points[k][0] = at.rem;
        points[k][1] = at.quot;
    }
    for (int k = 0; k < WIDE * HIGH / 2; k++) {
        const int64_t a = k / HIGH + k % HIGH * ROW, b = a + WIDE / 2;
        memcpy(squares[k], (int64_t[]){a, a + 1, a + ROW + 1, a + ROW}, sizeof *squares);
        memcpy(triangles[k], (int64_t[]){b, b + 1, b + ROW, b + 1, b + ROW + 1, b + ROW}, sizeof *triangles);
    }
    const sumac_cell_block blocks[] = {
        {sizeof *blocks, SUMAC_QUADRILATERAL, .n_cells = WIDE * HIGH / 2, .cells = *squares},
        {sizeof *blocks, SUMAC_TRIANGLE, .n_cells = (int64_t)WIDE * HIGH, .cells = *triangles}};
    sumac_mesh *whole = NULL;
    assert_ok(sumac_mesh_create_mixed(SUMAC_MESH(.n_points = (int64_t)ROW * (HIGH + 1), .points = *points), 2,
                                      blocks, &whole));
    const twin_mesh mesh = twin_partition(whole);
    for (int b = 0; b < 2; b++) area += mesh.of[PART]->blocks[b].n_cells / (1.0 + b);
    assert_near(area * world.ranks / (WIDE * HIGH), 1, 0.1);
    twin_mesh_destroy(mesh);
}

/* Lists the cell's faces in the plane z = 0, with the tag 9. */
static int list_low_faces(const sumac_mesh *mesh, sumac_index cell, int64_t (*faces)[4], int32_t *tags)
{
    int count = 0;
    for (int side = 0; side < shape_sides(mesh_shape_of(mesh, cell)); side++) {
        sumac_index vertices[4] = {[3] = -1};
        bool low = true;
        for (int k = side_vertices(mesh, (mesh_side){cell, side}, vertices); k-- > 0;)
            low &= vertex_position(mesh, vertices[k]).x[2] == 0;
        for (int k = 0; k < 4; k++) faces[count][k] = vertices[k];
        tags[count] = 9;
        count += low;
    }
    return count;
}

/* Rank 0 has all the prisms, and the others have the other shapes. All list their cells backwards. */
static void an_applications_own_cells_may_have_several_shapes(void **state)
{
    twin_mesh mesh = {{lattice_create(LATTICE_MIXED_3D, 2, LATTICE_STRAIGHT, 1)}};
    const sumac_mesh *whole = mesh.of[WHOLE];
    int64_t corners[4][128], point_ids[31], cell_ids[34], faces[16][4], n = 0, n_faces = 0;
    int32_t face_tags[16];
    sumac_cell_block blocks[4];
    for (int point = 0; point < 31; point++) point_ids[point] = 100 - point;
    for (int b = 0; b < 4; b++) {
        const cell_block *block = &whole->blocks[b];
        const int n_corners = shape_corners(block->geometry->cell);
        blocks[b] = (sumac_cell_block){sizeof *blocks, block->geometry->cell->type, .cells = corners[b]};
        for (sumac_index cell = block->first_cell + block->n_cells - 1; cell >= block->first_cell; cell--) {
            if (world.rank != (b && world.ranks > 1 ? 1 + cell % (world.ranks - 1) : 0)) continue;
            for (int k = 0; k < n_corners; k++)
                corners[b][blocks[b].n_cells * n_corners + k] = vertices_of(whole, cell)[k];
            blocks[b].n_cells++;
            cell_ids[n++] = cell - 1000 * b;
            n_faces += list_low_faces(whole, cell, faces + n_faces, face_tags + n_faces);
        }
    }
    const sumac_mesh_arrays *arrays =
        SUMAC_MESH(.node_order = SUMAC_ORDER_TENSOR, .n_points = 31, .points = whole->vertices,
                   .n_tagged_faces = n_faces, .tagged_faces = *faces, .face_tags = face_tags);
    const sumac_global_ids *ids = SUMAC_GLOBAL_IDS(.points = point_ids, .cells = cell_ids);
    if (world.ranks > 1)
        assert_refused(
            sumac_mesh_create_mixed_part(world.comm, arrays, world.rank ? 4 : 3, blocks, ids, &mesh.of[PART]),
            SUMAC_ERROR_ARGUMENT, "the kinds of cell differ");
    assert_ok(sumac_mesh_create_mixed_part(world.comm, arrays, 4, blocks, ids, &mesh.of[PART]));
    assert_int_equal(mesh.of[PART]->n_cells, n);
    sumac_tag_info tag = {.size = sizeof tag};
    assert_ok(sumac_mesh_get_tag(mesh.of[PART], SUMAC_FACE_TAGS, 0, &tag));
    assert_true(tag.count == n_faces && sum_over_ranks(n_faces) == 6);
    twin_space_destroy(twin_space_create(mesh, SUMAC_SPACE(.degree = 4)));
    twin_mesh_destroy(mesh);
}

/* Each rank tags the triangles that its cells have in the plane z = 0. The last rank has no cells. */
static void an_applications_own_tetrahedra_keep_their_tagged_triangles(void **state)
{
    twin_mesh mesh = {{lattice_create(LATTICE_TETRAHEDRA, 2, LATTICE_STRAIGHT, 1)}};
    const sumac_mesh *whole = mesh.of[WHOLE];
    int64_t corners[96][4], point_ids[35], cell_ids[96], rows[12][4], faces[8][3], n = 0, n_faces = 0;
    int32_t face_tags[12];
    for (int point = 0; point < 35; point++) point_ids[point] = 100 - point;
    for (sumac_index cell = 0; cell < whole->n_cells; cell++) {
        if (world.rank != (world.ranks > 1 ? cell % (world.ranks - 1) : 0)) continue;
        for (int k = 0; k < 4; k++) corners[n][k] = vertices_of(whole, cell)[k];
        cell_ids[n++] = cell;
        n_faces += list_low_faces(whole, cell, rows + n_faces, face_tags + n_faces);
    }
    for (int k = 0; k < n_faces; k++) memcpy(faces[k], rows[k], sizeof *faces);
    assert_ok(sumac_mesh_create_part(
        world.comm,
        SUMAC_MESH(.cell_type = SUMAC_TETRAHEDRON, .n_points = 35, .points = whole->vertices, .n_cells = n,
                   .cells = *corners, .n_tagged_faces = n_faces, .tagged_faces = *faces,
                   .face_tags = face_tags),
        SUMAC_GLOBAL_IDS(.points = point_ids, .cells = cell_ids), &mesh.of[PART]));
    sumac_tag_info tag = {.size = sizeof tag};
    assert_ok(sumac_mesh_get_tag(mesh.of[PART], SUMAC_FACE_TAGS, 0, &tag));
    assert_true(tag.count == n_faces && sum_over_ranks(n_faces) == 8);
    twin_adapt(&mesh, 1, 0.2, 0);
    twin_space_destroy(twin_space_create(mesh, SUMAC_SPACE(.degree = 3)));
    sumac_tag_info low = {.size = sizeof low};
    assert_ok(sumac_mesh_get_tag(mesh.of[PART], SUMAC_FACE_TAGS, 0, &tag));
    assert_ok(sumac_mesh_get_tag(mesh.of[WHOLE], SUMAC_FACE_TAGS, 4, &low));
    assert_int_equal(sum_over_ranks(tag.count), low.count);
    twin_mesh_destroy(mesh);
}

/* Or multigrid could not undo the split, on any rank. */
static void the_children_of_a_pyramid_go_to_one_rank(void **state)
{
    sumac_mesh *root = NULL, *whole = NULL, *coarse = NULL;
    assert_ok(sumac_mesh_create_box(
        SUMAC_BOX(.dim = 3, .cells = {2, 3, world.ranks}, .cell_type = SUMAC_PYRAMID), &root));
    assert_ok(sumac_mesh_refine(root, 1, &whole));
    const twin_mesh mesh = twin_partition(whole);
    assert_ok(mesh_coarsen_across(mesh.of[PART], (named_pairs){0}, &coarse));
    assert_non_null(coarse);
    assert_parts_make_the_whole((twin_mesh){{root, coarse}});
    twin_mesh_destroy((twin_mesh){{root, coarse}});
    twin_mesh_destroy(mesh);
}

static void a_refined_part_holds_only_its_cells_and_one_layer(void **state)
{
    twin_mesh mesh = twin_box(2, 8, 7, 0);
    const int64_t coarse = mesh.of[PART]->n_cells;
    twin_refine(&mesh, 4);
    assert_parts_make_the_whole(mesh);
    assert_int_equal(mesh.of[PART]->n_cells, 256 * coarse);
    assert_true(mesh.of[PART]->part->ghosted.mesh->n_cells <= 18 * 18 * coarse);
    twin_mesh_destroy(mesh);
}

static void adapt_at_random(twin_mesh mesh, uint64_t seed)
{
    twin_adapt(&mesh, seed, 0.3, 0);
    for (uint64_t round = 1; round <= 4; round++) {
        if (round % 2 == 0) twin_scatter(&mesh, seed + round);
        twin_adapt(&mesh, seed + 10 * round, 0.03, round < 2 ? 0 : 0.93);
        assert_parts_make_the_whole(mesh);
    }
    twin_adapt(&mesh, seed, 0, 1);
    assert_parts_make_the_whole(mesh);
    twin_mesh_destroy(mesh);
}

static void adapting_parts_gives_the_adapted_whole(void **state)
{
    for (uint64_t seed = 100; seed <= (test_is_full() ? 3000 : 100); seed += 100) {
        adapt_at_random(twin_box(3, 4, 3, 3), seed);
        adapt_at_random(twin_read("data/plate.xdmf"), seed);
        if (test_is_full() && seed <= 500) adapt_at_random(twin_read("data/pipe.xdmf"), seed);
    }
}

static void parts_are_balanced_across_periodic_pairs_as_the_whole_is(void **state)
{
    const sumac_periodic_pair pairs[] = {{"1", "2"}, {"3", "4"}, {"5", "6"}};
    for (int round = 0; round < (test_is_full() ? 36 : 2); round++) {
        const int dim = 2 + round % 2;
        sumac_mesh *box = NULL, *paired = NULL;
        assert_ok(sumac_mesh_create_box(SUMAC_BOX(.dim = dim, .cells = {5, 3 - round % 3, dim == 3 ? 2 : 0}),
                                        &box));
        assert_ok(sumac_mesh_make_periodic(box, dim - round / 6 % 2, pairs, &paired));
        adapt_at_random(twin_partition(paired), 100 * (uint64_t)round);
        sumac_mesh_destroy(box);
    }
}

static twin_mesh twin_lattice(lattice_kind kind, lattice_bend bend, bool periodic, uint64_t seed)
{
    const sumac_periodic_pair pairs[] = {{"1", "2"}, {"3", "4"}, {"5", "6"}};
    const int dim = lattice_dim(kind);
    sumac_mesh *plain = lattice_create(kind,
                                       dim == 2                                     ? 4
                                       : kind == LATTICE_MIXED_3D || test_is_full() ? 2
                                                                                    : 1,
                                       bend, seed),
               *mesh = NULL;
    assert_ok(sumac_mesh_make_periodic(plain, periodic ? dim : 0, pairs, &mesh));
    sumac_mesh_destroy(plain);
    return twin_partition(mesh);
}

static void parts_of_every_shape_are_refined_and_coarsened_as_the_whole_is(void **state)
{
    for (lattice_kind kind = 0; kind < LATTICE_KINDS; kind++) {
        twin_mesh mesh = twin_lattice(kind, kind % 3, kind % 2, kind);
        const int64_t n_cells = mesh.of[WHOLE]->n_cells;
        const int times = test_is_full() ? 2 : 1;
        for (int round = 0; round < 2 * times; round++) {
            twin_scatter(&mesh, round);
            if (round < times)
                twin_refine(&mesh, 1);
            else
                twin_adapt(&mesh, 0, 0, 1);
            assert_parts_make_the_whole(mesh);
        }
        assert_int_equal(info_of_mesh(mesh.of[PART]).global_cells, n_cells);
        twin_mesh_destroy(mesh);
    }
}

static void bisecting_parts_gives_the_bisected_whole(void **state)
{
    for (int round = 0; round < (test_is_full() ? 12 : 2); round++) {
        twin_mesh mesh = twin_lattice(round % 2 ? LATTICE_TETRAHEDRA : LATTICE_TRIANGLES, (round + 1) / 2 % 2,
                                      round % 3 < 2, round);
        if (round >= 8) twin_adapt(&mesh, 1, 0.05, 0);
        if (round >= 8 && round % 2 == 0) twin_refine(&mesh, 1);
        adapt_at_random(mesh, 100 * (uint64_t)round);
    }
}

static void partitioning_again_evens_out_local_refinement(void **state)
{
    twin_mesh mesh = twin_box(2, 6, 6, 0);
    for (int round = 0; round < 5; round++) {
        const twin_mesh old = mesh;
        FOR_TWINS (k) {
            const int64_t n = old.of[k]->n_cells;
            double *centres = calloc(2 * n + 1, sizeof *centres);
            int8_t *marks = calloc(n + 1, 1);
            assert_ok(sumac_mesh_get_centres(old.of[k], n, centres));
            for (int64_t cell = 0; cell < n; cell++)
                marks[cell] = (int8_t)(hypot(centres[2 * cell], centres[2 * cell + 1]) < 0.3);
            assert_ok(sumac_mesh_adapt(old.of[k], n, marks, &mesh.of[k]));
            free(centres);
            free(marks);
        }
        twin_mesh_destroy(old);
    }
    sumac_mesh *uneven = mesh.of[PART];
    assert_ok(sumac_mesh_partition(world.comm, uneven, NULL, &mesh.of[PART]));
    assert_balanced(mesh.of[PART], 0.08);
    assert_parts_make_the_whole(mesh);
    sumac_mesh_destroy(uneven);
    twin_mesh_destroy(mesh);
}

/* Destroys both meshes. */
static void assert_transfers_agree(twin_mesh old_mesh, twin_mesh mesh)
{
    const twin_space from = twin_space_create(old_mesh, SUMAC_SPACE(.degree = 2, .components = 2));
    const twin_space to = twin_space_create(mesh, SUMAC_SPACE(.degree = 3, .components = 2));
    const twin_vector x = twin_vector_create(&from, SUMAC_FLOAT64, 1),
                      y = twin_vector_create(&to, SUMAC_FLOAT64, 0);
    FOR_TWINS (k) {
        double *old = values_of(x.of[k], 0), *moved = values_of(y.of[k], 0);
        assert_ok(sumac_space_transfer(from.of[k], old, from.lengths[k], to.of[k], moved, to.lengths[k]));
        assert_ok(sumac_vector_set_values(y.of[k], moved, to.lengths[k]));
        free(old);
        free(moved);
    }
    assert_twins_agree(&to, y, 1e-13);
    twin_vector_destroy(x);
    twin_vector_destroy(y);
    twin_space_destroy(from);
    twin_space_destroy(to);
    twin_mesh_destroy(old_mesh);
    twin_mesh_destroy(mesh);
}

static twin_mesh twin_retain(twin_mesh mesh)
{
    return (twin_mesh){{mesh_retain(mesh.of[WHOLE]), mesh_retain(mesh.of[PART])}};
}

static void values_follow_their_cells_through_adapting_and_partitioning(void **state)
{
    twin_mesh old = twin_box(3, 3, 2, 2);
    twin_adapt(&old, 1, 0.6, 0);
    twin_mesh mesh = twin_retain(old);
    twin_adapt(&mesh, 2, 0.04, 0.96);
    twin_scatter(&mesh, 3);
    assert_transfers_agree(old, mesh);
}

/* On simplices one mesh is bisected and the other split, so that neither refines the other. */
static void values_pass_between_the_refined_parts_of_every_shape(void **state)
{
    for (lattice_kind kind = 0; kind < LATTICE_KINDS; kind++) {
        twin_mesh one = twin_lattice(kind, LATTICE_STRAIGHT, false, 1), other = twin_retain(one);
        for (int round = 0; round < 2 && (kind == LATTICE_TRIANGLES || kind == LATTICE_TETRAHEDRA); round++)
            twin_adapt(&one, round, 0.3, 0);
        twin_refine(&other, kind == LATTICE_PYRAMIDS && test_is_full() ? 2 : 1);
        twin_scatter(&other, 3);
        assert_transfers_agree(twin_retain(one), twin_retain(other));
        assert_transfers_agree(other, one);
    }
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(metis_gives_even_compact_parts_and_repeats_them),
    cmocka_unit_test(partitioning_leaves_the_applications_random_numbers_alone),
    cmocka_unit_test(the_applications_partition_is_taken_as_it_is),
    cmocka_unit_test(an_applications_own_cells_are_joined_by_their_global_ids),
    cmocka_unit_test(the_parts_of_a_mixed_mesh_have_equal_shares_of_its_unknowns),
    cmocka_unit_test(every_shape_is_partitioned_and_moved),
    cmocka_unit_test(an_applications_own_cells_may_have_several_shapes),
    cmocka_unit_test(an_applications_own_tetrahedra_keep_their_tagged_triangles),
    cmocka_unit_test(the_children_of_a_pyramid_go_to_one_rank),
    cmocka_unit_test(a_refined_part_holds_only_its_cells_and_one_layer),
    cmocka_unit_test(adapting_parts_gives_the_adapted_whole),
    cmocka_unit_test(parts_are_balanced_across_periodic_pairs_as_the_whole_is),
    cmocka_unit_test(parts_of_every_shape_are_refined_and_coarsened_as_the_whole_is),
    cmocka_unit_test(bisecting_parts_gives_the_bisected_whole),
    cmocka_unit_test(partitioning_again_evens_out_local_refinement),
    cmocka_unit_test(values_follow_their_cells_through_adapting_and_partitioning),
    cmocka_unit_test(values_pass_between_the_refined_parts_of_every_shape),
};
const test_group mesh_tests = TEST_GROUP(tests);
