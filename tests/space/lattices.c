#include "space/lattices.h"

#include <math.h>

#include "core/integers.h"
#include "mesh/raw.h"
#include "mesh/vec3.h"
#include "support/support.h"

/* The points are those of a grid with a quarter of the cubes' spacing. */
typedef struct {
    lattice_kind kind;
    int n;
    uint64_t seed, draws;
    raw_mesh raw;
} lattice;

/* The step is a prime, so this permutes the points. */
static int64_t point_at(const lattice *l, vec3 at)
{
    const int64_t width = 4 * l->n + 1;
    const int64_t place =
        llround(4 * at.x[0]) + width * (llround(4 * at.x[1]) + width * llround(4 * at.x[2]));
    return place * 7919 % l->raw.n_points;
}

static vec3 image_of(const vec3 *frame, const double *reference)
{
    vec3 at = frame[0];
    for (int a = 0; a < 3; a++) at = vec3_add(at, reference[a], vec3_minus(frame[a + 1], frame[0]));
    return at;
}

/* Draws the images of the origin and of the axes' ends until they map the shape onto the given corners. */
static void draw_frame(lattice *l, const reference_cell *shape, const vec3 *corners, vec3 *frame)
{
    const int n = shape_corners(shape);
    for (unsigned reached = 0; reached != (1U << n) - 1;) {
        for (int k = 0; k < 4; k++) frame[k] = corners[bits_mix(++l->draws) % n];
        reached = 0;
        for (int k = 0; k < n * n; k++)
            reached |= (unsigned)(vec3_distance(image_of(frame, shape->corners[k / n]), corners[k % n]) == 0)
                       << k % n;
    }
}

static void tag_sides(lattice *l, const reference_cell *shape, const vec3 *frame)
{
    for (int side = 0; side < shape_sides(shape); side++)
        for (int wall = 0; wall < 2 * shape->dim; wall++) {
            const reference_entity *own = shape_side(shape, side);
            raw_face_tag face = {.corners[3] = -1, .side = -1, .tag = wall + 1};
            bool in_wall = true;
            for (int k = 0; k < shape_corners(own->shape); k++) {
                const vec3 at = image_of(frame, shape->corners[own->corners[k]]);
                in_wall &= at.x[wall / 2] == wall % 2 * l->n;
                face.corners[k] = point_at(l, at);
            }
            if (in_wall) l->raw.face_tags[l->raw.n_face_tags++] = face;
        }
}

static void add_cell(lattice *l, const reference_cell *shape, const vec3 *corners)
{
    raw_block *block = l->raw.blocks;
    while (block->shape != shape) block++;
    const element *geometry = NULL;
    vec3 frame[4] = {0};
    assert_ok(element_create_geometry(shape, block->geometry_degree, &geometry));
    draw_frame(l, shape, corners, frame);
    int64_t *nodes = block->cells + block->n_cells++ * geometry->n_dofs;
    for (int k = 0; k < geometry->n_dofs; k++) nodes[k] = point_at(l, image_of(frame, geometry->nodes[k]));
    element_destroy(geometry);
    tag_sides(l, shape, frame);
}

/* Lists the corners of a cube's face round it, starting at an end of the diagonal on which it would be cut.
 * That depends on where the face lies within its plane, and only among tetrahedra on which plane it is. */
static void face_of_cube(const lattice *l, const int *cube, int side, vec3 *round)
{
    const int axis = side / 2, u = (axis + 1) % 3, v = (axis + 2) % 3, plane = cube[axis] + side % 2;
    const int depth = l->kind == LATTICE_TETRAHEDRA ? plane % l->n : 0;
    const int start = (int)(bits_mix(l->seed + 4096 * (cube[u] + 64 * (cube[v] + 64 * (uint64_t)depth))) % 2);
    for (int k = 0; k < 4; k++) {
        round[k].x[axis] = plane;
        round[k].x[u] = cube[u] + ((start + k + 1) >> 1 & 1);
        round[k].x[v] = cube[v] + ((start + k) >> 1 & 1);
    }
}

static void add_around_centre(lattice *l, const int *cube, bool cut_ends)
{
    const vec3 centre = {{cube[0] + 0.5, cube[1] + 0.5, cube[2] + 0.5}};
    for (int side = 0; side < 6; side++) {
        vec3 at[4];
        face_of_cube(l, cube, side, at);
        if (l->kind == LATTICE_TETRAHEDRA || (cut_ends && side >= 4))
            for (int half = 0; half < 2; half++)
                add_cell(l, &reference_tetrahedron, (vec3[]){at[0], at[1 + 2 * half], at[2], centre});
        else
            add_cell(l, &reference_pyramid, (vec3[]){at[0], at[1], at[2], at[3], centre});
    }
}

static void add_cube(lattice *l, const int *cube)
{
    const bool flat = l->raw.dim == 2;
    const bool cut_ends = l->kind == LATTICE_MIXED_2D   ? (cube[0] + cube[1]) % 2 == 0
                          : l->kind == LATTICE_MIXED_3D ? cube[0] % 2
                                                        : l->kind != LATTICE_PYRAMIDS;
    vec3 at[8];
    face_of_cube(l, cube, 4, at);
    face_of_cube(l, cube, 5, at + 4);
    if (l->kind == LATTICE_MIXED_3D ? (cube[1] + cube[2]) % 2 : !flat && l->kind != LATTICE_PRISMS)
        add_around_centre(l, cube, cut_ends);
    else if (!cut_ends)
        add_cell(l, flat ? &reference_quadrilateral : &reference_hexahedron, at);
    else
        for (int k = 1; k < 4; k += 2)
            add_cell(l, flat ? &reference_triangle : &reference_prism,
                     (vec3[]){at[0], at[k], at[2], at[4], at[4 + k], at[6]});
}

/* Needs the cells. */
static void add_points(lattice *l, lattice_bend bend)
{
    raw_mesh *raw = &l->raw;
    const int64_t width = 4 * l->n + 1;
    bool *used = calloc((size_t)raw->n_points, sizeof *used);
    for (const raw_block *block = raw->blocks; block < raw->blocks + raw->n_blocks; block++)
        for (int64_t k = block->n_cells * lagrange_size(block->shape, block->geometry_degree); k-- > 0;)
            used[block->cells[k]] = true;
    for (int64_t k = 0; k < raw->n_points; k++) {
        const int64_t steps[3] = {k % width, k / width % width, k / width / width};
        vec3 at = {{(double)steps[0] / 4, (double)steps[1] / 4, (double)steps[2] / 4}};
        const int64_t point = point_at(l, at);
        if (steps[1] == 4 && used[point])
            raw->node_tags[raw->n_node_tags++] = (raw_node_tag){NODES_OF_SET, 9, point, 0};
        if (bend == LATTICE_CURVED || (bend == LATTICE_CURVED_AT_WALL && steps[1] < 4))
            at.x[0] +=
                0.04 * sin(M_PI * at.x[0] / l->n) * sin(M_PI * at.x[1]) * (1 + sin(M_PI * at.x[2]) / 4);
        for (int a = 0; a < raw->dim; a++) raw->points[point * raw->dim + a] = at.x[a];
    }
    free(used);
}

sumac_mesh *lattice_create(lattice_kind kind, int n, lattice_bend bend, uint64_t seed)
{
    static const reference_cell *const shapes[2][4] = {
        {&reference_triangle, &reference_quadrilateral},
        {&reference_prism, &reference_hexahedron, &reference_tetrahedron, &reference_pyramid}};
    const int dim = lattice_dim(kind), n_cubes = int_power(n, dim);
    lattice l = {kind, n, bits_mix(seed + 1), seed << 32,
                 .raw = {dim, .n_points = int_power(4 * n + 1, dim), .n_blocks = 2 * dim - 2}};
    raw_mesh *raw = &l.raw;
    raw->points = calloc((size_t)raw->n_points * dim, sizeof *raw->points);
    raw->face_tags = calloc(12 * (size_t)n * n, sizeof *raw->face_tags);
    raw->node_tags = calloc((size_t)int_power(4 * n + 1, dim - 1), sizeof *raw->node_tags);
    for (int b = 0; b < raw->n_blocks; b++)
        raw->blocks[b] =
            (raw_block){shapes[dim - 2][b], bend ? 2 : 1, 0, calloc(120 * (size_t)n_cubes, sizeof(int64_t))};
    for (int k = 0; k < n_cubes; k++) add_cube(&l, (int[]){k % n, k / n % n, k / n / n});
    add_points(&l, bend);
    sumac_mesh *mesh = NULL;
    assert_ok(mesh_build_strictly(raw, &mesh));
    return mesh;
}
