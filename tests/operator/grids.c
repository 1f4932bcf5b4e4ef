#include "operator/grids.h"

#include <math.h>
#include <stdlib.h>
#include <sumac/mesh.h>

#include "operator/reference.h"
#include "support/support.h"

/* All nodes lie on a lattice with this many steps to a cell: children of degree 2 need four. */
enum {
    STEPS = 4
};

typedef struct {
    grid plan;
    int degree;
    int nodes_per_cell;
    uint64_t random;
    int copy;
    int64_t lattice_size;
    int64_t *point_of_site; /* [lattice_size], for this copy: 1 + the point, or 0 */
    int64_t n_points, n_cells;
    double *points;
    int64_t *cells;
} builder;

int grid_orientations(int dim)
{
    return dim == 2 ? 8 : 48;
}

/* Moves a node of a cell by a symmetry: a permutation of the axes, then a flip of some. */
static void orient_node(int dim, int orientation, int degree, const int from[3], int to[3])
{
    static const int permutations[6][3] = {{0, 1, 2}, {1, 0, 2}, {1, 2, 0}, {0, 2, 1}, {2, 0, 1}, {2, 1, 0}};
    const int rotations = grid_orientations(dim) / 2;
    const int which = (orientation % rotations) >> (dim - 1);
    int flips = orientation & ((1 << (dim - 1)) - 1);
    /* The permutations are even and odd alternately. The last flip makes the whole a rotation, or a mirror.
     */
    flips |= ((which + __builtin_popcount(flips) + orientation / rotations) & 1) << (dim - 1);
    for (int a = 0; a < dim; a++) {
        const int step = from[permutations[which][a]];
        to[a] = flips >> a & 1 ? degree - step : step;
    }
}

static double vertex_shift(const grid *plan, const int vertex[3], int axis)
{
    if (plan->shape == GRID_AFFINE || plan->shape >= GRID_RECTANGULAR ||
        (plan->shape == GRID_MIXED && vertex[0] < 2))
        return 0;
    uint64_t state = plan->seed + ((vertex[2] * 101ULL + vertex[1]) * 103 + vertex[0]) * 3 + axis;
    for (int round = 0; round < 3; round++) {
        test_random(&state);
        state ^= state >> 29;
    }
    return 0.15 * test_random(&state);
}

/* The multilinear interpolation of the vertices' shifts. */
static double site_shift(const grid *plan, const int site[3], int axis)
{
    double shift = 0;
    for (int corner = 0; corner < 8; corner++) {
        int vertex[3];
        double weight = 1;
        for (int a = 0; a < 3; a++) {
            const double t = (double)(site[a] % STEPS) / STEPS;
            vertex[a] = site[a] / STEPS + (corner >> a & 1);
            weight *= corner >> a & 1 ? t : 1 - t;
        }
        if (weight != 0) shift += weight * vertex_shift(plan, vertex, axis);
    }
    return shift;
}

/* A parabola over each cell along `axis`. */
static double bulge(const int site[3], int axis)
{
    const double t = (double)(site[axis] % STEPS) / STEPS;
    return 0.25 * t * (1 - t);
}

static void place_site(const builder *mesh, const int site[3], double *x)
{
    static const double shear[3][3] = {{1.0, 0.2, -0.1}, {0.1, 0.9, 0.15}, {-0.2, 0.05, 1.1}};
    static const double right_angles[2][3][3] = {{{0.75, -0.5}, {1, 0.375}},
                                                 {{0.25, 1, -0.75}, {0.5, 0.5, 0.75}, {0.5, -1, -0.375}}};
    const grid *plan = &mesh->plan;
    const double(*map)[3] = plan->shape >= GRID_RECTANGULAR ? right_angles[plan->dim - 2] : shear;
    double y[3] = {0};
    for (int a = 0, copy = mesh->copy; a < plan->dim; a++, copy /= 16) {
        const int place = a == plan->dim - 1 ? copy : copy % 16;
        y[a] = (double)site[a] / STEPS + site_shift(plan, site, a) + place * (plan->cells[a] + 1);
        if (plan->shape == GRID_CURVED) y[a] += bulge(site, (a + 1) % plan->dim);
    }
    if (plan->shape == GRID_MIXED && site[0] > 2 * STEPS) y[1] += bulge(site, 0);
    if (plan->shape == GRID_NEARLY_RECTANGULAR) y[0] += 1e-8 * y[plan->dim - 1];
    for (int i = 0; i < plan->dim; i++) x[i] = map[i][0] * y[0] + map[i][1] * y[1] + map[i][2] * y[2];
}

static int64_t point_at(builder *mesh, const int site[3])
{
    const int *cells = mesh->plan.cells;
    int64_t *point =
        &mesh->point_of_site[(site[2] * (STEPS * cells[1] + 1) + site[1]) * (STEPS * cells[0] + 1) + site[0]];
    if (*point == 0) {
        place_site(mesh, site, mesh->points + mesh->n_points * mesh->plan.dim);
        *point = ++mesh->n_points;
    }
    return *point - 1;
}

static double random_share(builder *mesh)
{
    return (test_random(&mesh->random) + 1) / 2;
}

static void add_cell(builder *mesh, const int origin[3], int width)
{
    const int dim = mesh->plan.dim;
    const int n = mesh->degree + 1;
    const int orientation = mesh->plan.orientation
                                ? mesh->plan.orientation(mesh->n_cells, dim) % grid_orientations(dim)
                                : (int)(random_share(mesh) * grid_orientations(dim) / 2);
    for (int node = 0; node < mesh->nodes_per_cell; node++) {
        int site[3] = {0};
        orient_node(dim, orientation, mesh->degree, (const int[3]){node % n, node / n % n, node / n / n},
                    site);
        for (int a = 0; a < dim; a++) site[a] = origin[a] + site[a] * width / mesh->degree;
        mesh->cells[mesh->n_cells * mesh->nodes_per_cell + node] = point_at(mesh, site);
    }
    mesh->n_cells++;
}

static void add_copy(builder *mesh)
{
    const grid *plan = &mesh->plan;
    const int *cells = plan->cells;
    mesh->point_of_site = reference_allocate(mesh->lattice_size, sizeof(int64_t));
    for (int k = 0; k < cells[0] * cells[1] * cells[2]; k++) {
        const int place[3] = {k % cells[0], k / cells[0] % cells[1], k / cells[0] / cells[1]};
        const bool is_split = random_share(mesh) < plan->split_share || (k < 64 && plan->split >> k & 1);
        for (int child = 0; child < (is_split ? 1 << plan->dim : 1); child++) {
            int origin[3];
            for (int a = 0; a < 3; a++) origin[a] = STEPS * place[a] + (child >> a & 1) * STEPS / 2;
            add_cell(mesh, origin, is_split ? STEPS / 2 : STEPS);
        }
    }
    free(mesh->point_of_site);
}

sumac_mesh *grid_mesh(const grid *plan)
{
    const int dim = plan->dim;
    const int copies = plan->copies ? plan->copies : 1;
    const int degree = plan->shape == GRID_CURVED || plan->shape == GRID_MIXED ? 2 : 1;
    builder mesh = {*plan, degree, (int)pow(degree + 1, dim), .random = plan->seed + 1, .lattice_size = 1};
    if (dim == 2) mesh.plan.cells[2] = 1;
    int64_t most_cells = (int64_t)copies << dim;
    for (int a = 0; a < dim; a++) {
        mesh.lattice_size *= STEPS * plan->cells[a] + 1;
        most_cells *= plan->cells[a];
    }
    mesh.points = reference_allocate(copies * mesh.lattice_size * dim, sizeof(double));
    mesh.cells = reference_allocate(most_cells * mesh.nodes_per_cell, sizeof(int64_t));
    for (mesh.copy = 0; mesh.copy < copies; mesh.copy++) add_copy(&mesh);

    sumac_mesh *result = NULL;
    assert_ok(
        sumac_mesh_create(SUMAC_MESH(.cell_type = dim == 2 ? SUMAC_QUADRILATERAL : SUMAC_HEXAHEDRON,
                                     .nodes_per_cell = mesh.nodes_per_cell, .node_order = SUMAC_ORDER_TENSOR,
                                     .n_points = mesh.n_points, .points = mesh.points,
                                     .n_cells = mesh.n_cells, .cells = mesh.cells),
                          &result));
    free(mesh.points);
    free(mesh.cells);
    return result;
}

sumac_mesh *box_mesh(int dim, int cells_a_side, double perturb)
{
    const int n = cells_a_side;
    sumac_mesh *mesh = NULL;
    assert_ok(sumac_mesh_create_box(
        SUMAC_BOX(.dim = dim, .cells = {n, n, dim == 3 ? n : 0}, .perturb = perturb), &mesh));
    return mesh;
}
