#include <math.h>

#include "mesh/raw.h"
#include "space/meshes.h"
#include "support/support.h"

/* The points are those of a grid with half the spacing of the unit squares. */
static int64_t point_at(int n, double x, double y)
{
    return llround(2 * x) + (2 * n + 1) * llround(2 * y);
}

/* Appends the cell whose reference axes lead from `origin` to the points `x` and `y`. */
static void add_cell(raw_block *block, int n, const double *origin, const double *x, const double *y)
{
    const element *geometry = NULL;
    assert_ok(element_create_geometry(block->shape, block->geometry_degree, &geometry));
    int64_t *nodes = block->cells + block->n_cells++ * geometry->n_dofs;
    for (int k = 0; k < geometry->n_dofs; k++) {
        const double *xi = geometry->nodes[k];
        double at[2];
        for (int a = 0; a < 2; a++)
            at[a] = origin[a] + xi[0] * (x[a] - origin[a]) + xi[1] * (y[a] - origin[a]);
        nodes[k] = point_at(n, at[0], at[1]);
    }
    element_destroy(geometry);
}

static int random_below(int n, uint64_t *seed)
{
    return (int)((test_random(seed) + 1) / 2 * n);
}

static void add_square(raw_mesh *raw, int n, int i, int j, uint64_t *seed)
{
    const double square[4][2] = {{i, j}, {i + 1, j}, {i + 1, j + 1}, {i, j + 1}};
    const int start = random_below(4, seed);
    if (raw->n_blocks == 2 && (i + j) % 2) {
        add_cell(&raw->blocks[1], n, square[start], square[(start + 1) % 4], square[(start + 3) % 4]);
        return;
    }
    for (int half = 0; half < 2; half++) {
        const int first = random_below(3, seed);
        const double *corners[3];
        for (int k = 0; k < 3; k++) corners[k] = square[(start + 2 * half + (first + k) % 3) % 4];
        add_cell(&raw->blocks[0], n, corners[0], corners[1], corners[2]);
    }
}

static void add_tags(raw_mesh *raw, int n)
{
    raw->face_tags = calloc(4 * (size_t)n, sizeof *raw->face_tags);
    raw->node_tags = calloc(2 * (size_t)n + 1, sizeof *raw->node_tags);
    for (int side = 0; side < 4; side++)
        for (int k = 0; k < n; k++) {
            raw_face_tag *face = &raw->face_tags[raw->n_face_tags++];
            const int end = side % 2 * n;
            *face = (raw_face_tag){.side = -1, .tag = side + 1};
            for (int i = 0; i < 2; i++)
                face->corners[i] = side < 2 ? point_at(n, end, k + i) : point_at(n, k + i, end);
        }
    for (int k = 0; k <= 2 * n; k += 2 / raw->blocks[0].geometry_degree)
        raw->node_tags[raw->n_node_tags++] = (raw_node_tag){NODES_OF_SET, 9, point_at(n, k / 2.0, 1), 0};
}

sumac_mesh *triangle_lattice(int n, bool mixed, bool curved, uint64_t seed)
{
    const int64_t width = 2 * n + 1;
    raw_mesh raw = {.dim = 2, .n_points = width * width, .n_blocks = 1 + mixed};
    raw.points = calloc(2 * (size_t)raw.n_points, sizeof *raw.points);
    for (int64_t k = 0; k < raw.n_points; k++) {
        const int64_t i = k % width, j = k / width;
        const double x = (double)i / 2, y = (double)j / 2;
        raw.points[2 * k] = x + curved * 0.1 * sin(M_PI * x / n) * sin(M_PI * y);
        raw.points[2 * k + 1] = y;
    }
    for (int b = 0; b < raw.n_blocks; b++)
        raw.blocks[b] = (raw_block){b ? &reference_quadrilateral : &reference_triangle, 1 + curved, 0,
                                    calloc(12 * (size_t)n * n, sizeof(int64_t))};
    for (int k = 0; k < n * n; k++) add_square(&raw, n, k % n, k / n, &seed);
    add_tags(&raw, n);
    sumac_mesh *mesh = NULL;
    assert_ok(mesh_build_strictly(&raw, &mesh));
    return mesh;
}
