#include "mesh/samples.h"

#include <string.h>

void sample_add(sample *blocks, brick box, int nx, int ny, int nz)
{
    const int n[3] = {nx, ny, blocks->dim == 3 ? nz : 1};
    for (int i = 0; i < n[0] * n[1] * n[2]; i++) {
        assert_true(blocks->n_blocks < (int)(sizeof blocks->blocks / sizeof *blocks->blocks));
        const int at[3] = {i % nx, i / nx % ny, i / nx / ny};
        brick *part = &blocks->blocks[blocks->n_blocks++];
        part->sheet = box.sheet;
        for (int a = 0; a < 3; a++) {
            part->lower[a] = box.lower[a] + (box.upper[a] - box.lower[a]) * at[a] / n[a];
            part->upper[a] = box.lower[a] + (box.upper[a] - box.lower[a]) * (at[a] + 1) / n[a];
        }
    }
}

static vec3 block_node(const brick *cell, int dim, int degree, int node)
{
    vec3 point = {{0}};
    for (int a = 0; a < dim; a++, node /= degree + 1)
        point.x[a] = cell->lower[a] + (cell->upper[a] - cell->lower[a]) * (node % (degree + 1)) / degree;
    return point;
}

/** Every cell lists its own nodes as points. This is the first of those that a node is shared with. */
static int64_t first_twin(const sample *blocks, const vec3 *places, int n, int64_t i)
{
    int64_t twin = 0;
    while (vec3_distance(places[twin], places[i]) > 1e-13 ||
           (blocks->blocks[twin / n].sheet != blocks->blocks[i / n].sheet && places[i].x[0] < blocks->tip))
        twin++;
    return twin;
}

sumac_status sample_build(const sample *blocks, sumac_mesh **mesh)
{
    const int dim = blocks->dim, degree = blocks->degree ? blocks->degree : 1, n = int_power(degree + 1, dim);
    const int64_t n_cells = blocks->n_blocks;
    vec3 *places = test_calloc(n_cells * n, sizeof *places);
    double *points = test_calloc(n_cells * n * dim, sizeof *points);
    int64_t *cells = test_calloc(n_cells * n, sizeof *cells),
            *faces = test_calloc(8 * n_cells, sizeof *faces);
    int32_t *cell_tags = test_calloc(3 * n_cells, sizeof *cell_tags), *face_tags = cell_tags + n_cells;
    for (int64_t i = 0; i < n_cells * n; i++) {
        places[i] = block_node(&blocks->blocks[i / n], dim, degree, (int)(i % n));
        cells[i] = first_twin(blocks, places, n, i);
        const vec3 point = blocks->map ? blocks->map(places[i]) : places[i];
        memcpy(points + i * dim, point.x, dim * sizeof *points);
    }
    int64_t n_faces = 0;
    for (int64_t cell = 0; cell < n_cells; cell++) {
        const brick *given = &blocks->blocks[cell];
        cell_tags[cell] = given->sheet;
        for (int side = 0; side < 2; side++) {
            if ((side ? given->upper[0] : given->lower[0]) != side) continue;
            for (int k = 0; k < 1 << (dim - 1); k++)
                faces[(n_faces << (dim - 1)) + k] =
                    cells[cell * n + corner_node(degree, side_corner(side, k))];
            face_tags[n_faces++] = side + 1;
        }
    }
    const sumac_status status = sumac_mesh_create(
        SUMAC_MESH(.cell_type = dim == 3 ? SUMAC_HEXAHEDRON : SUMAC_QUADRILATERAL, .nodes_per_cell = n,
                   .node_order = SUMAC_ORDER_TENSOR, .n_points = n_cells * n, .points = points,
                   .n_cells = n_cells, .cells = cells, .cell_tags = cell_tags, .n_tagged_faces = n_faces,
                   .tagged_faces = faces, .face_tags = face_tags),
        mesh);
    test_free(places);
    test_free(points);
    test_free(cells);
    test_free(faces);
    test_free(cell_tags);
    return status;
}

sumac_mesh *mapped_box(int dim, int n, int degree, point_map *map)
{
    sample blocks = {.dim = dim, .degree = degree, .map = map};
    sample_add(&blocks, (brick){.upper = {1, 1, 1}}, n, n, n);
    sumac_mesh *mesh = NULL;
    assert_ok(sample_build(&blocks, &mesh));
    return mesh;
}

vec3 bend(vec3 point)
{
    const double x = point.x[0], y = point.x[1], z = point.x[2];
    return (vec3){{x + 0.4 * x * (1 - x) * (y * y - z), y + 0.5 * y * (1 - y) * (x * x + z - 1),
                   z + 0.4 * z * (1 - z) * (x - y * y)}};
}

static int random_below(int64_t n, uint64_t *seed)
{
    return (int)((test_random(seed) + 1) / 2 * n);
}

/** Axis a of the new cell is axis axes[a] of the old one, backwards if bit a of `flips` is set. */
static int turned_node(int dim, int degree, const int *axes, int flips, int node)
{
    int old = 0;
    for (int a = 0; a < dim; a++, node /= degree + 1) {
        const int i = node % (degree + 1);
        old += (flips >> a & 1 ? degree - i : i) * int_power(degree + 1, axes[a]);
    }
    return old;
}

static void shuffle(int *items, int n, uint64_t *seed)
{
    for (int i = 0; i < n; i++) {
        const int other = random_below(i + 1, seed);
        items[i] = items[other];
        items[other] = i;
    }
}

sumac_status copy_as_leaves(const sumac_mesh *mesh, point_map *map, uint64_t seed, sumac_mesh **copy)
{
    const int dim = mesh->dim, degree = mesh->blocks[0].geometry->degree, n = nodes_per_cell(mesh);
    const int64_t n_nodes = (int64_t)mesh->n_cells * n, n_points = n_nodes + mesh->n_vertices;
    double *points = test_calloc(n_points * dim, sizeof *points);
    int64_t *cells = test_calloc(n_nodes, sizeof *cells);
    int *order = test_calloc(mesh->n_cells, sizeof *order);
    memcpy(points + n_nodes * dim, mesh->vertices, (size_t)mesh->n_vertices * dim * sizeof *points);
    shuffle(order, mesh->n_cells, &seed);
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++) {
        mesh_cell_nodes(mesh, cell, points + cell * n * dim);
        int axes[3] = {0};
        shuffle(axes, dim, &seed);
        const int flips = random_below(8, &seed);
        int64_t *nodes = cells + order[cell] * n;
        for (int i = 0; i < n; i++) nodes[i] = cell * n + turned_node(dim, degree, axes, flips, i);
        for (int k = 0; k < 1 << dim; k++)
            nodes[corner_node(degree, k)] =
                n_nodes + vertices_of(mesh, cell)[turned_node(dim, 1, axes, flips, k)];
    }
    for (int64_t i = 0; map && i < n_points; i++) {
        const vec3 point = map(vec3_load(dim, points + i * dim));
        memcpy(points + i * dim, point.x, dim * sizeof *points);
    }
    const sumac_status status =
        sumac_mesh_create(SUMAC_MESH(.cell_type = info_of(mesh).cell_type, .nodes_per_cell = n,
                                     .node_order = SUMAC_ORDER_TENSOR, .n_points = n_points, .points = points,
                                     .n_cells = mesh->n_cells, .cells = cells),
                          copy);
    test_free(points);
    test_free(cells);
    test_free(order);
    return status;
}

int8_t *random_marks(const sumac_mesh *mesh, double refine, double coarsen, uint64_t *seed)
{
    int8_t *marks = NULL;
    assert_ok(ALLOCATE(marks, mesh->n_cells));
    for (sumac_index cell = 0; marks && cell < mesh->n_cells; cell++) {
        const double draw = (test_random(seed) + 1) / 2;
        marks[cell] = (int8_t)((draw < refine) - (1 - draw <= coarsen));
    }
    return marks;
}

static void replace(sumac_mesh **mesh, int8_t *marks)
{
    sumac_mesh *old = *mesh;
    assert_ok(sumac_mesh_adapt(old, old->n_cells, marks, mesh));
    sumac_mesh_destroy(old);
    free(marks);
}

void adapt_at_random(sumac_mesh **mesh, double refine, double coarsen, uint64_t *seed)
{
    replace(mesh, random_marks(*mesh, refine, coarsen, seed));
}

void refine_cell(sumac_mesh **mesh, int64_t cell)
{
    int8_t *marks = random_marks(*mesh, 0, 0, &(uint64_t){0});
    marks[cell] = SUMAC_REFINE;
    replace(mesh, marks);
}

sumac_mesh_info info_of(const sumac_mesh *mesh)
{
    sumac_mesh_info info = {.size = sizeof info};
    assert_ok(sumac_mesh_get_info(mesh, &info));
    return info;
}

double volume_of(const sumac_mesh *mesh)
{
    sumac_mesh_measures measures = {.size = sizeof measures};
    assert_ok(sumac_mesh_measure(mesh, &measures));
    return measures.volume;
}

vec3 mapped(const sumac_mesh *mesh, int64_t cell, vec3 reference)
{
    vec3 position = {{0}};
    assert_ok(sumac_mesh_map_points(mesh, cell, 1, reference.x, position.x));
    return position;
}
