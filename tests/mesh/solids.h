/* Meshes of tetrahedra, prisms and pyramids, straight or curved, from the arrays of a grid of hexahedra. */
#pragma once

#include <string.h>

#include "core/integers.h"
#include "mesh/raw.h"
#include "mesh/vec3.h"
#include "support/support.h"

/** Each word has the corners of a cell in the cube, and 8 is the cube's centre. With SUMAC_MIXED, each face
 * across z is cut or not by its first point, so that all four shapes occur. */
static inline const char *cube_words(sumac_cell_type type, int64_t lower_point, int64_t upper_point)
{
    static const char *const mixed[] = {"01234567", "02468 15378 04158 23678 46578 0138 0328",
                                        "02468 15378 04158 23678 01238 4578 4768", "013457 032476"};
    if (type == SUMAC_MIXED) return mixed[bits_mix(lower_point) % 2 + bits_mix(upper_point) % 2 * 2];
    if (type == SUMAC_TETRAHEDRON) return "0137 0327 0267 0467 0457 0157";
    if (type == SUMAC_PYRAMID) return "02468 13578 01458 23678 01238 45678";
    return mixed[type == SUMAC_PRISM ? 3 : 0];
}

static inline vec3 cube_corner(char digit)
{
    return digit == '8' ? (vec3){{0.5, 0.5, 0.5}} : vec3_load(3, reference_hexahedron.corners[digit - '0']);
}

static inline int64_t add_point_of_cube(raw_mesh *raw, const element *cube, const int64_t *points, vec3 at)
{
    vec3 nodes[64], image, first = vec3_load(3, raw->points + 3 * points[0]);
    for (int i = 0; i < cube->n_dofs; i++)
        nodes[i] = vec3_minus(vec3_load(3, raw->points + 3 * points[i]), first);
    element_evaluate_at(cube, at.x, 3, (const double *)nodes, image.x, NULL);
    memcpy(raw->points + 3 * raw->n_points, vec3_add(first, 1, image).x, sizeof image);
    return raw->n_points++;
}

static inline void split_cube(raw_mesh *raw, const element *const *elements, sumac_cell_type type,
                              const int64_t *points)
{
    const element *cube = elements[0];
    int64_t corners[9] = {[8] = add_point_of_cube(raw, cube, points, cube_corner('8'))};
    for (int k = 0; k < 8; k++) corners[k] = points[element_corner_node(cube, k)];
    for (const char *word = cube_words(type, corners[0], corners[4]); *word; word += *word == ' ') {
        int b = 0;
        while (shape_corners(raw->blocks[b].shape) != (int)strcspn(word, " ")) b++;
        const element *e = elements[b];
        int64_t *cell = raw->blocks[b].cells + raw->blocks[b].n_cells++ * e->n_dofs;
        jacobian axes;
        for (int a = 0; a < 3; a++)
            axes.column[a] = vec3_minus(cube_corner(word[e->cell->axis_corners[a]]), cube_corner(word[0]));
        for (int i = 0; e->degree > 1 && i < e->n_dofs; i++)
            cell[i] = add_point_of_cube(
                raw, cube, points,
                vec3_add(cube_corner(word[0]), 1, jacobian_apply(&axes, vec3_load(3, e->nodes[i]))));
        for (int k = 0; k < shape_corners(e->cell); k++)
            cell[element_corner_node(e, k)] = corners[*word++ - '0'];
    }
}

/** Fills `raw` with cells of one shape or, for SUMAC_MIXED, of all. The hexahedra must all have the same
 * axes, and a degree of at most 3. Some of the cells are inside out. Tags are dropped. */
static inline void raw_solids(const sumac_mesh_arrays *arrays, sumac_cell_type type, raw_mesh *raw)
{
    static const reference_cell *const shapes[] = {&reference_hexahedron, &reference_prism,
                                                   &reference_pyramid, &reference_tetrahedron};
    raw_mesh cubes = {0};
    assert_ok(raw_mesh_from_arrays(arrays, &cubes));
    const int degree = cubes.blocks[0].geometry_degree, n = int_power(degree + 1, 3);
    const element *elements[4];
    *raw = (raw_mesh){.dim = 3, .choices = cubes.choices, .n_points = cubes.n_points, .n_blocks = 4};
    assert_ok(ALLOCATE(raw->points, 3 * (cubes.n_points + arrays->n_cells * 7 * n)));
    memcpy(raw->points, cubes.points, 3 * cubes.n_points * sizeof *raw->points);
    for (int b = 0; b < 4; b++) {
        raw->blocks[b] = (raw_block){shapes[b], .geometry_degree = degree};
        assert_ok(element_create_geometry(shapes[b], degree, &elements[b]));
        assert_ok(ALLOCATE(raw->blocks[b].cells, 6 * arrays->n_cells * n));
    }
    for (int64_t cell = 0; cell < arrays->n_cells; cell++)
        split_cube(raw, elements, type, cubes.blocks[0].cells + cell * n);
    for (int b = 0; b < 4; b++) element_destroy(elements[b]);
    raw_mesh_free(&cubes);
}

/** The unit cube with n^3 hexahedra before they are split. Point x + r (y + r z) is that of the lattice with
 * r = n degree + 1 points along each axis. Above degree 1 the grid lines are waves, and opposite sides are
 * still translations of each other. */
static inline void raw_solid_cube(int n, int degree, sumac_cell_type type, raw_mesh *raw)
{
    const int steps = n * degree, row = steps + 1, nodes = int_power(degree + 1, 3);
    double(*points)[3] = test_calloc(int_power(row, 3), sizeof *points);
    int64_t *cells = test_calloc((size_t)int_power(n, 3) * nodes, sizeof *cells);
    for (int i = 0; i < int_power(row, 3); i++)
        for (int a = 0; a < 3; a++) {
            const int own = i / int_power(row, a) % row, next = i / int_power(row, (a + 1) % 3) % row;
            const double x = (double)own / steps, y = (double)next / steps;
            points[i][a] = x + (degree > 1 ? 0.3 : 0) * y * (1 - y);
        }
    for (int i = 0; i < int_power(n, 3) * nodes; i++)
        for (int a = 0, cell = i / nodes, node = i % nodes; a < 3; a++, cell /= n, node /= degree + 1)
            cells[i] += (int64_t)(cell % n * degree + node % (degree + 1)) * int_power(row, a);
    raw_solids(SUMAC_MESH(.cell_type = SUMAC_HEXAHEDRON, .nodes_per_cell = nodes,
                          .node_order = SUMAC_ORDER_TENSOR, .n_points = int_power(row, 3),
                          .points = points[0], .n_cells = int_power(n, 3), .cells = cells),
               type, raw);
    test_free(points);
    test_free(cells);
}

/** Tags by their corners the faces in the plane of the lattice where the index along `axis` is `at`. */
static inline void tag_lattice_plane(raw_mesh *raw, int row, int axis, int at, int32_t tag, int64_t *capacity)
{
    for (const raw_block *block = raw->blocks; block < raw->blocks + raw->n_blocks; block++) {
        const element *e = NULL;
        assert_ok(element_create_geometry(block->shape, block->geometry_degree, &e));
        for (int64_t i = 0; i < block->n_cells * shape_sides(e->cell); i++) {
            const reference_entity *side = shape_side(e->cell, (int)(i % shape_sides(e->cell)));
            const int64_t *points = block->cells + i / shape_sides(e->cell) * e->n_dofs;
            raw_face_tag face = {.corners[3] = -1, .tag = tag};
            bool inside = true;
            for (int k = 0; k < shape_corners(side->shape); k++) {
                face.corners[k] = points[element_corner_node(e, side->corners[k])];
                inside &=
                    face.corners[k] < int_power(row, 3) && face.corners[k] / int_power(row, axis) % row == at;
            }
            assert_ok(RESERVE(raw->face_tags, *capacity, raw->n_face_tags + 1));
            if (inside) raw->face_tags[raw->n_face_tags++] = face;
        }
        element_destroy(e);
    }
}

/** That cube, with its sides tagged as a box's are. Those across z do not match if it is SUMAC_MIXED. */
static inline sumac_mesh *solid_cube(int n, int degree, sumac_cell_type type)
{
    raw_mesh raw;
    sumac_mesh *mesh = NULL;
    int64_t capacity = 0;
    raw_solid_cube(n, degree, type, &raw);
    for (int side = 0; side < 6; side++)
        tag_lattice_plane(&raw, n * degree + 1, side / 2, side % 2 * n * degree, side + 1, &capacity);
    assert_ok(mesh_build_strictly(&raw, &mesh));
    return mesh;
}
