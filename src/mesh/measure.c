/* The volume of a mesh and its worst cell. */
#include "core/options.h"
#include "core/threads.h"
#include "element/basis_1d.h"
#include "mesh/cell.h"

enum {
    BLOCK = 1024, /* cells whose volumes are summed together, whatever the number of threads */
    ROW = MESH_MAX_DEGREE + 1
};

/** A tensor grid of reference points, with the geometry's basis at them. */
typedef struct {
    rule points;
    double values[BASIS_MAX * ROW];
    double slopes[BASIS_MAX * ROW];
} grid;

typedef struct {
    double volume;
    double quality;
    int64_t cell;
} tally;

static void grid_fill(int degree, rule points, grid *out)
{
    const rule nodes = rule_equispaced(degree + 1);
    out->points = points;
    basis_tabulate(&nodes, points.n, points.x, out->values, out->slopes);
}

static inline vec3 combine(int n, const double *weights, const vec3 *terms, int stride)
{
    vec3 sum = {{0}};
    for (int i = 0; i < n; i++) sum = vec3_add(sum, weights[i], terms[i * stride]);
    return sum;
}

static inline double scaled_jacobian(const jacobian *j)
{
    const double lengths = vec3_length(j->column[0]) * vec3_length(j->column[1]) * vec3_length(j->column[2]);
    const double scaled = jacobian_determinant(j) / lengths;
    return scaled > 0 ? scaled : 0;
}

/** Over the q^dim points of a grid, the integral of det J or, if `least`, the least scaled Jacobian. The sums
 *  over the n^dim nodes go one axis at a time. */
static double sweep(const cell_map *shape, const grid *at, bool least)
{
    const int dim = shape->dim, n = shape->degree + 1, q = at->points.n;
    double result = least ? 1 : 0;
    for (int k = 0; k < (dim == 3 ? q : 1); k++) {
        vec3 plane[ROW * ROW], plane_z[ROW * ROW];
        for (int i = 0; i < n * n; i++) {
            plane[i] = dim == 3 ? combine(n, at->values + k * n, shape->nodes + i, n * n) : shape->nodes[i];
            plane_z[i] =
                dim == 3 ? combine(n, at->slopes + k * n, shape->nodes + i, n * n) : (vec3){{0, 0, 1}};
        }
        for (int j = 0; j < q; j++) {
            vec3 line[ROW], line_y[ROW], line_z[ROW];
            for (int i = 0; i < n; i++) {
                line[i] = combine(n, at->values + j * n, plane + i, n);
                line_y[i] = combine(n, at->slopes + j * n, plane + i, n);
                line_z[i] = combine(n, at->values + j * n, plane_z + i, n);
            }
            for (int i = 0; i < q; i++) {
                const jacobian here = {{combine(n, at->slopes + i * n, line, 1),
                                        combine(n, at->values + i * n, line_y, 1),
                                        combine(n, at->values + i * n, line_z, 1)}};
                const double *w = at->points.w, quality = least ? scaled_jacobian(&here) : 0;
                if (!least) result += w[i] * w[j] * (dim == 3 ? w[k] : 1) * jacobian_determinant(&here);
                if (least && quality < result) result = quality;
            }
        }
    }
    return result;
}

static inline double triple_product(vec3 a, vec3 b, vec3 c)
{
    return jacobian_determinant(&(jacobian){{a, b, c}});
}

/** The same in closed form for a straight-sided hexahedron with x[0] = 0: the volume from the diagonals of
 * the faces at corners 0 and 7, and the Jacobians at the corners from the edges. */
static tally measure_hexahedron(const vec3 *x, int64_t cell)
{
    const vec3 a = vec3_minus(x[7], x[1]), b = vec3_minus(x[7], x[2]), c = vec3_minus(x[7], x[4]);
    const double volume = triple_product(vec3_add(a, 1, x[6]), b, x[3]) +
                          triple_product(x[6], vec3_add(b, 1, x[5]), c) +
                          triple_product(a, x[5], vec3_add(c, 1, x[3]));
    vec3 edges[12];
#pragma GCC unroll 12
    for (int edge = 0; edge < 12; edge++)
        edges[edge] = vec3_unit(vec3_minus(x[edge_corner(3, edge, 1)], x[edge_corner(3, edge, 0)]));
    double least = 1;
#pragma GCC unroll 8
    for (int k = 0; k < 8; k++) {
        const double scaled = triple_product(edges[edge_through(3, k, 0)], edges[edge_through(3, k, 1)],
                                             edges[edge_through(3, k, 2)]);
        least = scaled < least ? scaled : least;
    }
    return (tally){volume / 12, least > 0 ? least : 0, cell};
}

static tally measure_cell(const sumac_mesh *mesh, int64_t cell, const grid *gauss, const grid *nodes)
{
    cell_map shape;
    cell_map_load(mesh, cell, &shape);
    if (mesh->dim == 3 && mesh->geometry_degree == 1) return measure_hexahedron(shape.nodes, cell);
    return (tally){sweep(&shape, gauss, false), sweep(&shape, nodes, true), cell};
}

static void tally_add(tally *total, tally part)
{
    total->volume += part.volume;
    if (total->cell >= 0 && part.quality >= total->quality) return;
    total->quality = part.quality;
    total->cell = part.cell;
}

sumac_status sumac_mesh_measure(const sumac_mesh *mesh, sumac_mesh_measures *measures)
{
    if (!mesh) return info_refuse(measures, REQUIRE(mesh));
    const int64_t n_blocks = divide_up(mesh->n_cells, BLOCK);
    tally *blocks = NULL;
    const sumac_status status = ALLOCATE(blocks, n_blocks);
    if (status) return info_refuse(measures, status);

    /* det J has the degree dim * degree - 1 on each axis. */
    const int degree = mesh->geometry_degree;
    grid gauss, nodes;
    grid_fill(degree, rule_create(SUMAC_GAUSS, (mesh->dim * degree + 1) / 2), &gauss);
    grid_fill(degree, rule_equispaced(2 * degree), &nodes);
#pragma omp parallel for num_threads(threads_if(mesh->n_cells > MESH_PARALLEL_MINIMUM))
    for (int64_t block = 0; block < n_blocks; block++) {
        tally sum = {.cell = -1};
        for (int64_t cell = block * BLOCK; cell < (block + 1) * BLOCK && cell < mesh->n_cells; cell++) {
            cell_prefetch(mesh, cell + 4);
            tally_add(&sum, measure_cell(mesh, cell, &gauss, &nodes));
        }
        blocks[block] = sum;
    }
    tally total = {.quality = 1, .cell = -1};
    for (int64_t block = 0; block < n_blocks; block++) tally_add(&total, blocks[block]);
    free(blocks);

    sumac_mesh_measures ours = {
        .volume = total.volume, .worst_quality = total.quality, .worst_cell = total.cell};
    if (total.cell >= 0) mesh_cell_centre(mesh, (sumac_index)total.cell, ours.worst_position);
    return INFO_WRITE(measures, ours);
}
