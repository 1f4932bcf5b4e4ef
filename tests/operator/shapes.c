#include "operator/shapes.h"

#include <math.h>
#include <stdlib.h>

#include "operator/reference.h"
#include "support/support.h"

const char *const shape_set_names[SHAPE_SETS] = {"triangles", "mixed 2D", "tetrahedra",
                                                 "prisms",    "pyramids", "mixed 3D"};

enum {
    STEPS = 4,  /* of the lattice of nodes along a cube: an edge of degree 2 can end at its centre */
    CENTRE = 8, /* after the cube's corners, which count x fastest */
    TYPES = SUMAC_PYRAMID + 1,
    MOST_PIECES = 8,
    MOST_NODES = 27
};

/* The cube's corners at a cell's origin and at the ends of its axes. All cells are affine in the lattice. */
typedef struct {
    sumac_cell_type type;
    int corners[4];
} piece;

/* Every other cube is mirrored along each axis, so that the cuts of neighbours meet. The last has a cell
 * between its centre and each face, or each half of its bottom and top, which fit prisms. */
static const piece two_triangles[] = {{SUMAC_TRIANGLE, {0, 1, 3}}, {SUMAC_TRIANGLE, {0, 2, 3}}, {0}},
                   whole_square[] = {{SUMAC_QUADRILATERAL, {0, 1, 2}}, {0}},
                   whole_cube[] = {{SUMAC_HEXAHEDRON, {0, 1, 2, 4}}, {0}},
                   two_prisms[] = {{SUMAC_PRISM, {0, 1, 3, 4}}, {SUMAC_PRISM, {0, 2, 3, 4}}, {0}};
static const piece three_pyramids[] = {
    {SUMAC_PYRAMID, {0, 1, 2, 7}}, {SUMAC_PYRAMID, {0, 1, 4, 7}}, {SUMAC_PYRAMID, {0, 2, 4, 7}}, {0}};
static const piece six_tetrahedra[] = {{SUMAC_TETRAHEDRON, {0, 1, 3, 7}},
                                       {SUMAC_TETRAHEDRON, {0, 1, 5, 7}},
                                       {SUMAC_TETRAHEDRON, {0, 2, 3, 7}},
                                       {SUMAC_TETRAHEDRON, {0, 2, 6, 7}},
                                       {SUMAC_TETRAHEDRON, {0, 4, 5, 7}},
                                       {SUMAC_TETRAHEDRON, {0, 4, 6, 7}},
                                       {0}};
static const piece around_centre[] = {{SUMAC_PYRAMID, {0, 1, 4, CENTRE}},
                                      {SUMAC_PYRAMID, {0, 2, 4, CENTRE}},
                                      {SUMAC_PYRAMID, {1, 3, 5, CENTRE}},
                                      {SUMAC_PYRAMID, {2, 3, 6, CENTRE}},
                                      {SUMAC_TETRAHEDRON, {0, 1, 3, CENTRE}},
                                      {SUMAC_TETRAHEDRON, {0, 2, 3, CENTRE}},
                                      {SUMAC_TETRAHEDRON, {4, 5, 7, CENTRE}},
                                      {SUMAC_TETRAHEDRON, {4, 6, 7, CENTRE}},
                                      {0}};

/* In the reference cell, coordinate a and those whose bits are set sum to at most 1. */
static const int tied_axes[TYPES][3] = {[SUMAC_TRIANGLE] = {2, 1},
                                        [SUMAC_TETRAHEDRON] = {6, 5, 3},
                                        [SUMAC_PRISM] = {2, 1},
                                        [SUMAC_PYRAMID] = {4, 4}};

static const piece *cut_of(shape_set shapes, const int cube[3])
{
    static const piece *const cuts[SHAPE_SETS] = {[TRIANGLES] = two_triangles,
                                                  [TETRAHEDRA] = six_tetrahedra,
                                                  [PRISMS] = two_prisms,
                                                  [PYRAMIDS] = three_pyramids};
    const int column = (cube[0] + 2 * cube[1]) % 3;
    if (shapes == MIXED_2D) return column ? two_triangles : whole_square;
    if (shapes != MIXED_3D) return cuts[shapes];
    return !column ? whole_cube : column == 1 && cube[2] % 2 == 0 ? two_prisms : around_centre;
}

typedef struct {
    sumac_cell_type type;
    int origin[3], axes[3][3]; /* in the lattice */
} frame;

typedef struct {
    int dim, n, degree, face_corners;
    cell_form form;
    uint64_t random;
    int64_t *point_of_site; /* 1 + the point, or 0 */
    int64_t n_points, n_faces;
    double *points;
    int64_t *faces, *cells[TYPES];
    int32_t *face_tags, *cell_tags[TYPES];
    sumac_cell_block blocks[TYPES];
} builder;

/* Smooth maps of the unit interval and of the unit box, so that finer meshes have the same distortion. */
static double graded(double t)
{
    return t + 0.2 * t * (1 - t) * (t - 0.5) * (t + 1);
}

static void place_site(const builder *mesh, const int site[3], double *x)
{
    double bump = mesh->form == CELLS_AFFINE ? 0 : mesh->dim == 2 ? 0.8 : 3;
    for (int a = 0; a < mesh->dim; a++) {
        const int cube = site[a] / STEPS;
        const double low = graded((double)cube / mesh->n), high = graded((cube + 1.0) / mesh->n);
        x[a] = low + (high - low) * (site[a] % STEPS) / STEPS;
        bump *= x[a] * (1 - x[a]);
    }
    if (mesh->form == CELLS_PARTLY_CURVED) bump *= fmax(0, 4 * x[0] - 2);
    const double direction[3] = {0.9, x[0] - 0.8, 0.3 + x[1] / 2};
    for (int a = 0; a < mesh->dim; a++) x[a] += bump * direction[a];
}

static int64_t point_at(builder *mesh, const int site[3])
{
    const int64_t side = STEPS * mesh->n + 1;
    int64_t *point = &mesh->point_of_site[(site[2] * side + site[1]) * side + site[0]];
    if (*point == 0) {
        place_site(mesh, site, mesh->points + mesh->n_points * mesh->dim);
        *point = ++mesh->n_points;
    }
    return *point - 1;
}

/* Lists the sites of a cell's nodes of a degree, x fastest, and returns their number. */
static int list_sites(const frame *cell, int dim, int degree, int sites[MOST_NODES][3])
{
    const int m = degree + 1;
    int count = 0;
    for (int node = 0; node < m * m * (dim == 3 ? m : 1); node++) {
        const int at[3] = {node % m, node / m % m, node / m / m};
        bool is_inside = true;
        for (int a = 0; a < 3; a++) {
            const int tied = tied_axes[cell->type][a];
            is_inside &= at[a] + (tied & 1) * at[0] + (tied >> 1 & 1) * at[1] + (tied >> 2) * at[2] <= degree;
        }
        for (int i = 0; i < 3 && is_inside; i++) {
            sites[count][i] = cell->origin[i];
            for (int a = 0; a < 3; a++) sites[count][i] += at[a] * cell->axes[a][i] / degree;
        }
        count += is_inside;
    }
    return count;
}

/* Each step swaps x and y, or moves the origin to the end of an axis. Both are symmetries of the cell. */
static void turn_at_random(builder *mesh, frame *cell)
{
    const int reversible = cell->type == SUMAC_PYRAMID ? 2 : mesh->dim;
    for (int steps = 8 + (test_random(&mesh->random) < 0); steps > 0; steps--) {
        const int a = (int)((test_random(&mesh->random) + 1) / 2 * (reversible + 1));
        for (int i = 0; i < 3; i++) {
            const int along = cell->axes[a % reversible][i];
            if (a == reversible) {
                cell->axes[0][i] = cell->axes[1][i];
                cell->axes[1][i] = along;
                continue;
            }
            cell->origin[i] += along;
            cell->axes[a][i] = -along;
            for (int b = 0; b < 3; b++) cell->axes[b][i] -= (tied_axes[cell->type][a] >> b & 1) * along;
        }
    }
}

/* Tags the cell's face in the plane site[axis] = level, if it has one there, with the normal along `axis`. */
static void tag_face(builder *mesh, const frame *cell, int axis, int level, int32_t tag)
{
    const int dim = mesh->dim, width = mesh->face_corners, u = (axis + 1) % dim, v = (axis + 2) % dim;
    int sites[MOST_NODES][3], count = 0;
    const int *corners[MOST_NODES] = {sites[0], sites[0], sites[0]};
    for (int k = list_sites(cell, dim, 1, sites); k-- > 0;)
        if (sites[k][axis] == level) corners[count++] = sites[k];
    if (count < dim) return;
    const int *a = corners[0], *b = corners[1], *c = corners[dim - 1];
    const bool is_reversed =
        dim == 2 ? b[u] > a[u] : (b[u] - a[u]) * (c[v] - a[v]) < (b[v] - a[v]) * (c[u] - a[u]);
    for (int k = 0; k < width; k++)
        mesh->faces[mesh->n_faces * width + k] =
            k < count ? point_at(mesh, corners[k < 2 && is_reversed ? 1 - k : k]) : -1;
    mesh->face_tags[mesh->n_faces++] = tag;
}

static void add_cell(builder *mesh, const int cube[3], const piece *part)
{
    const int dim = mesh->dim, layer = cube[dim - 1];
    frame cell = {.type = part->type};
    for (int i = 0; i < dim; i++)
        for (int k = 0; k <= dim; k++) {
            const int corner = part->corners[k];
            const int step = corner == CENTRE ? STEPS / 2 : STEPS * ((corner >> i ^ cube[i]) & 1);
            *(k ? &cell.axes[k - 1][i] : &cell.origin[i]) = STEPS * cube[i] + step - cell.origin[i];
        }
    turn_at_random(mesh, &cell);

    int sites[MOST_NODES][3];
    sumac_cell_block *block = &mesh->blocks[cell.type];
    block->nodes_per_cell = list_sites(&cell, dim, mesh->degree, sites);
    for (int k = 0; k < block->nodes_per_cell; k++)
        mesh->cells[cell.type][block->n_cells * block->nodes_per_cell + k] = point_at(mesh, sites[k]);
    mesh->cell_tags[cell.type][block->n_cells++] = 6 + layer % 2;
    for (int side = 0; side < 2 * dim; side++)
        tag_face(mesh, &cell, side / 2, side % 2 * STEPS * mesh->n, 1 + side);
    if (layer == 1) tag_face(mesh, &cell, dim - 1, STEPS, 9);
}

static sumac_mesh *hand_over(builder *mesh)
{
    sumac_cell_block blocks[TYPES];
    int n_blocks = 0;
    for (int type = 0; type < TYPES; type++)
        if (mesh->blocks[type].n_cells) blocks[n_blocks++] = mesh->blocks[type];
    sumac_mesh *result = NULL;
    assert_ok(sumac_mesh_create_mixed(SUMAC_MESH(.node_order = SUMAC_ORDER_TENSOR, .n_points = mesh->n_points,
                                                 .points = mesh->points, .n_tagged_faces = mesh->n_faces,
                                                 .tagged_faces = mesh->faces, .face_tags = mesh->face_tags),
                                      n_blocks, blocks, &result));
    return result;
}

sumac_mesh *shape_mesh(shape_set shapes, int n, cell_form form)
{
    const int dim = shape_set_dim(shapes), cubes = (int)pow(n, dim);
    const int64_t n_sites = (int64_t)pow(STEPS * n + 1, dim), most_faces = (int64_t)2 * 7 * cubes / n;
    builder mesh = {.dim = dim,
                    .n = n,
                    .degree = form >= CELLS_CURVED ? 2 : 1,
                    .face_corners = shapes == TETRAHEDRA ? 3 : 2 * (dim - 1),
                    .form = form,
                    .random = 5,
                    .point_of_site = reference_allocate(n_sites, sizeof(int64_t)),
                    .points = reference_allocate(n_sites * dim, sizeof(double)),
                    .faces = reference_allocate(4 * most_faces, sizeof(int64_t)),
                    .face_tags = reference_allocate(most_faces, sizeof(int32_t))};
    for (int type = 0; type < TYPES; type++) {
        mesh.cells[type] = reference_allocate((int64_t)cubes * MOST_PIECES * MOST_NODES, sizeof(int64_t));
        mesh.cell_tags[type] = reference_allocate((int64_t)cubes * MOST_PIECES, sizeof(int32_t));
        mesh.blocks[type] = (sumac_cell_block){sizeof *mesh.blocks, type, .cells = mesh.cells[type],
                                               .cell_tags = mesh.cell_tags[type]};
    }
    for (int k = 0; k < cubes; k++) {
        const int cube[3] = {k % n, k / n % n, k / n / n};
        for (const piece *part = cut_of(shapes, cube); part->type; part++) add_cell(&mesh, cube, part);
    }
    sumac_mesh *result = hand_over(&mesh);
    for (int type = 0; type < TYPES; type++) {
        free(mesh.cells[type]);
        free(mesh.cell_tags[type]);
    }
    free(mesh.point_of_site);
    free(mesh.points);
    free(mesh.faces);
    free(mesh.face_tags);
    return result;
}
