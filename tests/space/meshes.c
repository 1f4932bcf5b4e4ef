#include "space/meshes.h"

#include "core/memory.h"
#include "support/support.h"

enum {
    GRID = 12 /* points lie on a grid this much finer than the unit cells, which holds all centroids */
};

static const int permutations[6][3] = {{0, 1, 2}, {1, 0, 2}, {1, 2, 0}, {2, 1, 0}, {2, 0, 1}, {0, 2, 1}};

typedef struct {
    int corners[8][3];
} grid_cell;

int rotation_count(int dim)
{
    return dim == 2 ? 4 : 24;
}

static int random_below(int n, uint64_t *seed)
{
    return (int)((test_random(seed) + 1) / 2 * n);
}

static bool is_right_handed(int dim, const grid_cell *cell)
{
    int e[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (int a = 0; a < dim; a++)
        for (int b = 0; b < dim; b++) e[a][b] = cell->corners[1 << a][b] - cell->corners[0][b];
    int determinant = 0;
    for (int p = 0; p < 6; p++) {
        const int *to = permutations[p];
        determinant += (p % 2 ? -1 : 1) * e[0][to[0]] * e[1][to[1]] * e[2][to[2]];
    }
    return determinant > 0;
}

/* A rotation permutes the axes and flips any of them but the first, which flips to keep the cell
 * right-handed. */
static grid_cell rotated(int dim, const grid_cell *cell, int rotation)
{
    const int *axes = permutations[rotation >> (dim - 1)];
    grid_cell result = {0};
    for (int flips = 2 * rotation % (1 << dim); !is_right_handed(dim, &result); flips++)
        for (int k = 0; k < 1 << dim; k++) {
            int from = 0;
            for (int a = 0; a < dim; a++) from |= ((k ^ flips) >> a & 1) << axes[a];
            for (int a = 0; a < dim; a++) result.corners[k][a] = cell->corners[from][a];
        }
    return result;
}

/* The side of the box in which a side of the cell lies, counted from 1, or 0. */
static int32_t tag_of_side(int dim, int n, const grid_cell *cell, int side)
{
    const int first = (side & 1) << side / 2, last = first ^ ((1 << dim) - 1) ^ 1 << side / 2;
    for (int k = 0; k < 2 * dim; k++) {
        const int end = (k & 1) * GRID * n;
        if (cell->corners[first][k / 2] == end && cell->corners[last][k / 2] == end) return k + 1;
    }
    return 0;
}

static sumac_mesh *mesh_of_cells(int dim, int n, int n_cells, const grid_cell *cells)
{
    const int width = GRID * n + 1, n_corners = n_cells << dim;
    int64_t *numbers = calloc((size_t)int_power(width, dim), sizeof *numbers); /* counted from 1 */
    int64_t *corners = calloc((size_t)n_corners + 1, sizeof *corners), n_points = 0;
    double *points = calloc((size_t)n_corners * 3 + 1, sizeof *points);
    for (int i = 0; i < n_corners; i++) {
        const int *at = cells[i >> dim].corners[i % (1 << dim)];
        int64_t *number = &numbers[at[0] + width * (at[1] + width * at[2])];
        if (!*number) *number = ++n_points;
        corners[i] = *number - 1;
        for (int a = 0; a < dim; a++) points[corners[i] * dim + a] = (double)at[a] / GRID;
    }
    int64_t *faces = calloc((size_t)n_corners * 3 + 1, sizeof *faces), *next = faces, n_faces = 0;
    int32_t *tags = calloc((size_t)n_corners + 1, sizeof *tags);
    for (int cell = 0; cell < n_cells; cell++)
        for (int side = 0; side < 2 * dim; side++) {
            tags[n_faces] = tag_of_side(dim, n, &cells[cell], side);
            if (!tags[n_faces]) continue;
            n_faces++;
            for (int k = 0; k < 1 << dim; k++)
                if ((k >> side / 2 & 1) == (side & 1)) *next++ = corners[(cell << dim) + k];
        }
    sumac_mesh *mesh = NULL;
    assert_ok(
        sumac_mesh_create(SUMAC_MESH(.cell_type = dim == 2 ? SUMAC_QUADRILATERAL : SUMAC_HEXAHEDRON,
                                     .node_order = SUMAC_ORDER_TENSOR, .n_points = n_points, .points = points,
                                     .n_cells = n_cells, .cells = corners, .n_tagged_faces = n_faces,
                                     .tagged_faces = faces, .face_tags = tags),
                          &mesh));
    free(numbers);
    free(corners);
    free(points);
    free(faces);
    free(tags);
    return mesh;
}

/* Frees the cells. */
static sumac_mesh *shuffled_mesh(int dim, int n, int n_cells, grid_cell *cells, uint64_t seed)
{
    for (int i = 0; i < n_cells; i++) {
        const grid_cell cell = rotated(dim, &cells[i], random_below(rotation_count(dim), &seed));
        const int other = random_below(i + 1, &seed);
        cells[i] = cells[other];
        cells[other] = cell;
    }
    sumac_mesh *mesh = mesh_of_cells(dim, n, n_cells, cells);
    free(cells);
    return mesh;
}

static grid_cell unit_cell(int dim, int n, int index)
{
    grid_cell cell = {0};
    for (int a = 0; a < dim; a++, index /= n)
        for (int k = 0; k < 1 << dim; k++) cell.corners[k][a] = GRID * (index % n + (k >> a & 1));
    return cell;
}

sumac_mesh *two_rotated_cells(int dim, int first_rotation, int second_rotation)
{
    const grid_cell first = unit_cell(dim, 2, 0), second = unit_cell(dim, 2, 1);
    return mesh_of_cells(
        dim, 2, 2,
        (grid_cell[]){rotated(dim, &first, first_rotation), rotated(dim, &second, second_rotation)});
}

sumac_mesh *l_shape(void)
{
    grid_cell cells[3];
    for (int i = 0; i < 3; i++) {
        const grid_cell cell = unit_cell(3, 2, i);
        cells[i] = rotated(3, &cell, 7 * i);
    }
    return mesh_of_cells(3, 2, 3, cells);
}

sumac_mesh *shuffled_lattice(int dim, int n, uint64_t seed)
{
    const int n_cells = int_power(n, dim);
    grid_cell *cells = calloc((size_t)n_cells, sizeof *cells);
    for (int i = 0; i < n_cells; i++) cells[i] = unit_cell(dim, n, i);
    return shuffled_mesh(dim, n, n_cells, cells, seed);
}

/* The simplex runs from the cube's first corner to its last along the axes in the given order. The corners of
 * the cell at its vertex `apex` are the centroids of the sets of vertices that hold the apex. */
static grid_cell simplex_cell(int dim, const grid_cell *cube, const int *axes, int apex)
{
    int vertices[4] = {0};
    for (int a = 0; a < dim; a++) vertices[a + 1] = vertices[a] | 1 << axes[a];
    grid_cell cell = {0};
    for (int k = 0; k < 1 << dim; k++)
        for (int a = 0; a < dim; a++) {
            int sum = cube->corners[vertices[apex]][a];
            for (int b = 0; b < dim; b++)
                if (k >> b & 1) sum += cube->corners[vertices[(apex + 1 + b) % (dim + 1)]][a];
            cell.corners[k][a] = sum / (1 + __builtin_popcount((unsigned)k));
        }
    return cell;
}

sumac_mesh *unstructured_mesh(int dim, int n, uint64_t seed)
{
    const int per_cube = dim == 2 ? 2 * 3 : 6 * 4, n_cells = int_power(n, dim) * per_cube;
    grid_cell *cells = calloc((size_t)n_cells, sizeof *cells);
    for (int i = 0; i < n_cells; i++) {
        const grid_cell cube = unit_cell(dim, n, i / per_cube);
        cells[i] = simplex_cell(dim, &cube, permutations[i % per_cube / (dim + 1)], i % (dim + 1));
    }
    return shuffled_mesh(dim, n, n_cells, cells, seed);
}

int64_t cell_count(const sumac_mesh *mesh)
{
    sumac_mesh_info info = {.size = sizeof info};
    assert_ok(sumac_mesh_get_info(mesh, &info));
    return info.cells;
}

int32_t *levels_of(const sumac_mesh *mesh)
{
    int32_t *levels = calloc((size_t)cell_count(mesh), sizeof *levels);
    assert_ok(sumac_mesh_get_levels(mesh, cell_count(mesh), levels));
    return levels;
}

sumac_mesh *adapted(sumac_mesh *mesh, const int8_t *marks)
{
    sumac_mesh *result = NULL;
    assert_ok(sumac_mesh_adapt(mesh, cell_count(mesh), marks, &result));
    sumac_mesh_destroy(mesh);
    return result;
}

sumac_mesh *adapted_at_random(sumac_mesh *mesh, int rounds, double share, uint64_t seed)
{
    for (int round = 0; round < rounds; round++) {
        const int64_t n_cells = cell_count(mesh);
        int8_t *marks = calloc((size_t)n_cells, sizeof *marks);
        for (int64_t cell = 0; cell < n_cells; cell++)
            if (test_random(&seed) < 2 * share - 1) marks[cell] = SUMAC_REFINE;
        mesh = adapted(mesh, marks);
        free(marks);
    }
    return mesh;
}
