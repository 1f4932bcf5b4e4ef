/* The mesh of unstructured_mesh(). A vertex is the mean of some corners of a simplex, and a simplex is a path
 * along the box's edges from its lowest corner to its highest. */
#include <stdlib.h>

#include "operator/grids.h"
#include "operator/harness.h"
#include "operator/reference.h"

enum {
    MAX_CELLS = 24,
    MAX_POINTS = 8 * MAX_CELLS,
    MAX_FACES = 6 * MAX_CELLS
};

typedef struct {
    int dim;
    int64_t n_points, n_cells, n_faces;
    int64_t point_of_set[256]; /* by the set of the box's corners: 1 + the point, or 0 */
    double points[3 * MAX_POINTS];
    int64_t cells[8 * MAX_CELLS];
    int32_t cell_tags[MAX_CELLS];
    int64_t faces[4 * MAX_FACES];
    int32_t face_tags[MAX_FACES];
} builder;

static int64_t mean_of_corners(builder *mesh, unsigned set)
{
    if (!mesh->point_of_set[set]) {
        double *x = mesh->points + mesh->n_points * mesh->dim;
        for (int a = 0; a < mesh->dim; a++) {
            for (int corner = 0; corner < 8; corner++) x[a] += set >> corner & corner >> a & 1;
            x[a] /= __builtin_popcount(set);
        }
        mesh->point_of_set[set] = ++mesh->n_points;
    }
    return mesh->point_of_set[set] - 1;
}

static void tag_sides(builder *mesh, const int64_t *cell)
{
    const int per_face = mesh->dim == 2 ? 2 : 4;
    for (int side = 0; side < 2 * mesh->dim; side++) {
        int count = 0;
        for (int corner = 0; corner < 2 * per_face; corner++)
            if (mesh->points[cell[corner] * mesh->dim + side / 2] == side % 2)
                mesh->faces[mesh->n_faces * per_face + count++] = cell[corner];
        if (count == per_face) mesh->face_tags[mesh->n_faces++] = side + 1;
    }
}

/* Half of the cells come out mirrored. */
static void add_simplex(builder *mesh, const int axes[3])
{
    const int dim = mesh->dim;
    int path[4] = {0};
    for (int step = 0; step < dim; step++) path[step + 1] = path[step] | 1 << axes[step];
    const bool x_comes_first = ((path[1] & 3) ? path[1] & 3 : path[2] & 3) == 1;
    for (int home = 0; home <= dim; home++) {
        int64_t *cell = mesh->cells + (mesh->n_cells << dim);
        for (int corner = 0; corner < 1 << dim; corner++) {
            unsigned set = 1U << path[home];
            for (int a = 0; a < dim; a++)
                if (corner >> a & 1) set |= 1U << path[(home + 1 + a) % (dim + 1)];
            cell[corner] = mean_of_corners(mesh, set);
        }
        tag_sides(mesh, cell);
        mesh->cell_tags[mesh->n_cells++] = x_comes_first ? 7 : 8;
    }
}

static sumac_mesh *refine_at_random(sumac_mesh *coarse, double share, uint64_t *state)
{
    const int64_t n_cells = info_of_mesh(coarse).cells;
    int8_t *marks = reference_allocate(n_cells, sizeof *marks);
    for (int64_t cell = 0; cell < n_cells; cell++)
        if (test_random(state) < 2 * share - 1) marks[cell] = SUMAC_REFINE;
    sumac_mesh *fine = NULL;
    assert_ok(sumac_mesh_adapt(coarse, n_cells, marks, &fine));
    sumac_mesh_destroy(coarse);
    free(marks);
    return fine;
}

sumac_mesh *unstructured_mesh(int dim, int rounds, double share, uint64_t seed)
{
    static const int orders[6][3] = {{0, 1, 2}, {1, 0, 2}, {0, 2, 1}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
    builder parts = {.dim = dim};
    for (int simplex = 0; simplex < (dim == 2 ? 2 : 6); simplex++) add_simplex(&parts, orders[simplex]);

    sumac_mesh *mesh = NULL;
    assert_ok(
        sumac_mesh_create(SUMAC_MESH(.cell_type = dim == 2 ? SUMAC_QUADRILATERAL : SUMAC_HEXAHEDRON,
                                     .node_order = SUMAC_ORDER_TENSOR, .n_points = parts.n_points,
                                     .points = parts.points, .n_cells = parts.n_cells, .cells = parts.cells,
                                     .cell_tags = parts.cell_tags, .n_tagged_faces = parts.n_faces,
                                     .tagged_faces = parts.faces, .face_tags = parts.face_tags),
                          &mesh));
    for (int round = 0; round < rounds; round++) mesh = refine_at_random(mesh, share, &seed);
    return mesh;
}
