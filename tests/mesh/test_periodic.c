#include "mesh/periodic/seam.h"
#include "mesh/samples.h"
#include "mesh/solids.h"
#include "mesh/split_quads.h"
#include "mesh/tags.h"
#include "mesh/tensor/corners.h"
#include "space/meshes.h"

static sumac_status match(const sumac_mesh *mesh, const char *tag, const char *partner, link_list *links)
{
    face_pair pair = {0};
    const sumac_status status = periodic_match_tags(mesh, (sumac_periodic_pair){tag, partner}, &pair, links);
    for (int side = 0; side < 2; side++) free(pair.faces[side]);
    return status;
}

static int link_corners(const sumac_mesh *mesh, const mesh_link *link)
{
    return shape_corners(
        side_entity(mesh, (mesh_side){link->cell, link_side(mesh, link->cell, link->corners)})->shape);
}

/** A corner lies at its source's or, in a face that hangs, in the middle between that and the anchor's. */
static void check_pairs(const sumac_mesh *mesh, vec3 shift, int64_t expected, double tolerance)
{
    link_list links = {0};
    assert_ok(match(mesh, "1", "2", &links));
    assert_int_equal(links.count, expected);
    for (const mesh_link *link = links.items; link && link < links.items + links.count; link++)
        for (int k = 0; k < link_corners(mesh, link); k++) {
            const int anchor = link->anchor ? link_position(link, link->anchor - 1) : k;
            const vec3 here = vertex_position(mesh, vertices_of(mesh, link->cell)[link->corners[k]]);
            const vec3 there =
                k == anchor
                    ? vertex_position(mesh, vertices_of(mesh, link->source)[link->source_corners[k]])
                    : cell_span_middle(mesh, link->source,
                                       span_between(link->source_corners[k], link->source_corners[anchor]));
            const vec3 step = vec3_minus(there, here);
            assert_near(vec3_distance(vec3_scale(vec3_dot(step, shift) < 0 ? -1 : 1, step), shift), 0,
                        tolerance);
        }
    free(links.items);
}

static sumac_status try_pair(const sumac_mesh *mesh, const char *tag, const char *partner)
{
    link_list links = {0};
    const sumac_status status = match(mesh, tag, partner, &links);
    assert_true(!status || links.count == 0);
    free(links.items);
    return status;
}

/** For a mesh without tags: gives 1 to the faces at x = 0 and 2 to those at x = `width`. */
static void tag_ends(sumac_mesh *mesh, double width)
{
    mesh_tags_free(mesh->tags);
    assert_ok(mesh_tags_create(0, NULL, &mesh->tags));
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++)
        for (int side = 0; side < 2 * mesh->dim; side++) {
            const double x = cell_span_middle(mesh, cell, span_of_side(mesh->dim, side)).x[0];
            const int tag = (fabs(x) < 1e-12) + 2 * (fabs(x - width) < 1e-12);
            if (tag)
                assert_ok(tag_list_add(&mesh->tags->lists[SUMAC_FACE_TAGS], tag, (mesh_side){cell, side}));
        }
    assert_ok(mesh_settle_tags(mesh));
}

static void faces_pair_in_every_orientation(void **state)
{
    for (int dim = 2; dim <= 3; dim++)
        for (int n = 1; n <= 6; n++) {
            sumac_mesh *mesh = shuffled_lattice(dim, n, n);
            tag_ends(mesh, n);
            check_pairs(mesh, (vec3){{n, 0, 0}}, int_power(n, dim - 1), 0);
            sumac_mesh_destroy(mesh);
        }
}

static vec3 wave(vec3 point)
{
    const double x = point.x[0], y = point.x[1], z = point.x[2];
    return (vec3){{1e6 + x + 0.1 * sin(5 * y + z), y + 0.4 * x, z}};
}

static void curved_faces_pair_under_a_slanted_translation(void **state)
{
    for (int dim = 2; dim <= 3; dim++) {
        sumac_mesh *mesh = mapped_box(dim, 2, 3, wave);
        refine_cell(&mesh, 1);
        check_pairs(mesh, (vec3){{1, 0.4, 0}}, dim == 2 ? 3 : 7, 1e-9);
        refine_cell(&mesh, 0);
        check_pairs(mesh, (vec3){{1, 0.4, 0}}, dim == 2 ? 3 : 7, 1e-9);
        sumac_mesh_destroy(mesh);
    }
}

static void triangles_pair_with_triangles_and_with_quadrilaterals(void **state)
{
    const sumac_periodic_pair pairs[] = {{"1", "2"}, {"3", "4"}};
    for (int variant = 0; variant < 4; variant++) {
        sumac_mesh *mesh = split_square(4, 1 + variant % 2, 1 + variant / 2), *paired = NULL;
        check_pairs(mesh, (vec3){{1, 0, 0}}, 4, 1e-15);
        assert_refused(try_pair(mesh, "1", "3"), SUMAC_ERROR_MESH, "do not match: the face of cell");
        periodic_seam seam = {0};
        assert_ok(sumac_mesh_make_periodic(mesh, 2, pairs, &paired));
        assert_ok(seam_create(paired, (named_pairs){0}, false, &seam));
        assert_int_equal(seam.faces.count, 8);
        for (const mesh_link *link = seam.faces.items; link < seam.faces.items + seam.faces.count; link++) {
            const mesh_side own = {link->cell, link_side(paired, link->cell, link->corners)},
                            source = {link->source, link_side(paired, link->source, link->source_corners)};
            assert_near(vec3_distance(side_middle(paired, own), side_middle(paired, source)), 1, 1e-14);
        }
        seam_free(&seam);
        sumac_mesh_destroy(mesh);
        sumac_mesh_destroy(paired);
    }
}

static void solids_of_every_shape_pair_corner_by_corner(void **state)
{
    static const sumac_cell_type types[] = {SUMAC_TETRAHEDRON, SUMAC_PRISM, SUMAC_PYRAMID, SUMAC_MIXED};
    for (int variant = 0; variant < 12; variant++) {
        const sumac_cell_type type = types[variant % 4];
        sumac_mesh *mesh = solid_cube(3, 1 + variant / 4, type);
        check_pairs(mesh, (vec3){{1, 0, 0}}, type == SUMAC_TETRAHEDRON ? 18 : 9, 1e-15);
        assert_ok(try_pair(mesh, "4", "3"));
        if (type == SUMAC_MIXED)
            assert_refused(try_pair(mesh, "5", "6"), SUMAC_ERROR_MESH, "do not match: the face of cell");
        else
            assert_ok(try_pair(mesh, "5", "6"));
        sumac_mesh_destroy(mesh);
    }
}

static void triangles_cannot_hang_across_a_pair(void **state)
{
    const double points[] = {0, 0, 1, 0, 1, 0.5, 1, 1, 0, 1};
    const int64_t cells[] = {0, 1, 2, 0, 2, 4, 2, 3, 4}, faces[] = {0, 4, 1, 2, 2, 3};
    sumac_mesh *mesh = NULL;
    assert_ok(sumac_mesh_create(SUMAC_MESH(.cell_type = SUMAC_TRIANGLE, .n_points = 5, .points = points,
                                           .n_cells = 3, .cells = cells, .n_tagged_faces = 3,
                                           .tagged_faces = faces, .face_tags = (const int32_t[]){1, 2, 2}),
                                &mesh));
    assert_refused(try_pair(mesh, "1", "2"), SUMAC_ERROR_UNSUPPORTED, "a mesh with triangles");
    assert_refused(try_pair(mesh, "2", "1"), SUMAC_ERROR_UNSUPPORTED, "a mesh with triangles");
    sumac_mesh_destroy(mesh);
}

/** A straight square beside two cubic triangles. Their far side swings out, but not at its middle. */
static sumac_mesh *square_and_cubic_triangles(double swing)
{
    double points[18][2] = {[16] = {-1, 0}, {-1, 1}};
    for (int y = 0; y < 4; y++)
        for (int x = 0; x < 4; x++) {
            points[4 * y + x][0] = x / 3.0;
            points[4 * y + x][1] = y / 3.0;
        }
    points[7][0] += swing;
    points[11][0] -= swing;
    const int64_t square[] = {16, 0, 12, 17}, faces[] = {16, 17, 3, 15},
                  triangles[] = {0, 3, 12, 1, 2, 6, 9, 8, 4, 5, 15, 12, 3, 14, 13, 9, 6, 7, 11, 10};
    const sumac_cell_block blocks[] = {{sizeof *blocks, SUMAC_QUADRILATERAL, 4, 1, square, NULL},
                                       {sizeof *blocks, SUMAC_TRIANGLE, 10, 2, triangles, NULL}};
    sumac_mesh *mesh = NULL;
    assert_ok(sumac_mesh_create_mixed(SUMAC_MESH(.n_points = 18, .points = points[0], .n_tagged_faces = 2,
                                                 .tagged_faces = faces, .face_tags = (const int32_t[]){1, 2}),
                                      2, blocks, &mesh));
    return mesh;
}

static void faces_of_different_degrees_are_compared_at_the_higher(void **state)
{
    sumac_mesh *flat = square_and_cubic_triangles(0), *bent = square_and_cubic_triangles(0.02);
    assert_ok(try_pair(flat, "1", "2"));
    assert_ok(try_pair(flat, "2", "1"));
    assert_refused(try_pair(bent, "1", "2"), SUMAC_ERROR_MESH, "do not match");
    assert_refused(try_pair(bent, "2", "1"), SUMAC_ERROR_MESH, "do not match");
    sumac_mesh_destroy(flat);
    sumac_mesh_destroy(bent);
}

/** Leaves the corners and the middle of a side where they are. */
static vec3 ripple(vec3 point)
{
    const double y = point.x[1];
    point.x[0] += point.x[0] * y * (y - 0.5) * (y - 1);
    return point;
}

static void faces_that_differ_are_refused(void **state)
{
    sumac_mesh *meshes[3] = {mapped_box(2, 3, 1, bend), mapped_box(2, 1, 3, ripple)};
    sample step = {.dim = 2};
    sample_add(&step, (brick){{0, 0, 0}, {0.5, 1, 0}, 0}, 1, 2, 1);
    sample_add(&step, (brick){{0.5, 0, 0}, {1, 0.5, 0}, 0}, 1, 1, 1);
    assert_ok(sample_build(&step, &meshes[2]));
    for (int i = 0; i < 3; i++) {
        assert_refused(try_pair(meshes[i], "1", "2"), SUMAC_ERROR_MESH, "do not match: the face of cell");
        assert_refused(try_pair(meshes[i], "2", "1"), SUMAC_ERROR_MESH, "do not match: the face of cell");
        sumac_mesh_destroy(meshes[i]);
    }
}

static void a_jump_of_two_levels_is_refused(void **state)
{
    for (int dim = 2; dim <= 3; dim++) {
        sumac_mesh *mesh = mapped_box(dim, 2, 3, wave);
        refine_cell(&mesh, 0);
        refine_cell(&mesh, 0);
        assert_refused(try_pair(mesh, "1", "2"), SUMAC_ERROR_UNSUPPORTED, "jump of two levels");
        assert_refused(try_pair(mesh, "2", "1"), SUMAC_ERROR_UNSUPPORTED, "sumac_mesh_make_periodic");
        sumac_mesh_destroy(mesh);
    }
}

static vec3 half_ring(vec3 point)
{
    const double radius = 1 + point.x[1], angle = M_PI * point.x[0];
    return (vec3){{radius * cos(angle), radius * sin(angle), point.x[2]}};
}

static void faces_that_look_the_same_way_are_refused(void **state)
{
    for (int dim = 2; dim <= 3; dim++) {
        sumac_mesh *mesh = mapped_box(dim, 4, dim - 1, half_ring);
        assert_refused(try_pair(mesh, "1", "2"), SUMAC_ERROR_MESH, "do not face each other");
        assert_refused(try_pair(mesh, "2", "1"), SUMAC_ERROR_MESH, "do not face each other");
        sumac_mesh_destroy(mesh);
    }
}

static void an_empty_mesh_has_no_links(void **state)
{
    sumac_mesh *mesh = NULL;
    assert_ok(sumac_mesh_create_box(SUMAC_BOX(.dim = 3), &mesh));
    check_pairs(mesh, (vec3){{1, 0, 0}}, 0, 0);
    sumac_mesh_destroy(mesh);
}

static void wrong_tags_are_refused(void **state)
{
    sumac_mesh *mesh = shuffled_lattice(2, 2, 1);
    tag_ends(mesh, 1);
    assert_refused(try_pair(mesh, "1", "2"), SUMAC_ERROR_ARGUMENT, "not lie in the boundary");
    assert_refused(try_pair(mesh, "1", "1"), SUMAC_ERROR_ARGUMENT, "same face");
    assert_refused(try_pair(mesh, "1", "outlet"), SUMAC_ERROR_ARGUMENT, "it has 1, 2");
    sumac_mesh_destroy(mesh);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(faces_pair_in_every_orientation),
        cmocka_unit_test(curved_faces_pair_under_a_slanted_translation),
        cmocka_unit_test(triangles_pair_with_triangles_and_with_quadrilaterals),
        cmocka_unit_test(solids_of_every_shape_pair_corner_by_corner),
        cmocka_unit_test(triangles_cannot_hang_across_a_pair),
        cmocka_unit_test(faces_of_different_degrees_are_compared_at_the_higher),
        cmocka_unit_test(faces_that_differ_are_refused),
        cmocka_unit_test(a_jump_of_two_levels_is_refused),
        cmocka_unit_test(faces_that_look_the_same_way_are_refused),
        cmocka_unit_test(an_empty_mesh_has_no_links),
        cmocka_unit_test(wrong_tags_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
