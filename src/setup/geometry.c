#include "setup/geometry.h"

#include <float.h>
#include <math.h>
#include <omp.h>
#include <string.h>

#include "core/threads.h"
#include "kernels/layout.h"

/* A thread's scratch space, in arrays of equal size. */
enum {
    NODES,
    POSITIONS,
    TANGENTS,
    FRAMES = TANGENTS + 3,
    TEMPORARY = FRAMES + 5,
    ARRAYS = TEMPORARY + 2
};

sumac_status geometry_tables_create(const cell_domain *domain, const rule *points, geometry_tables *tables)
{
    const int dim = domain->mesh->dim;
    const rule nodes = rule_equispaced(domain->mesh->geometry_degree + 1), end = {.n = 1, .w = {1}};
    *tables = (geometry_tables){.domain = domain, .n_points = 1, .n_threads = omp_get_max_threads()};
    for (int a = 0; a < 3; a++) {
        tables->axes[a] = a < dim - (domain->faces != NULL) ? *points : end;
        tables->n_points *= tables->axes[a].n;
        basis_tabulate(&nodes, tables->axes[a].n, tables->axes[a].x, tables->values[a],
                       tables->derivatives[a]);
    }
    /* Whole cache lines, so that threads do not share one. */
    tables->array_size =
        8 * (int64_t)(dim * int_power(nodes.n > points->n ? nodes.n : points->n, dim) / 8 + 2);
    sumac_status status = ALLOCATE(tables->scratch, tables->array_size * ARRAYS * tables->n_threads);
    if (!status) status = ALLOCATE(tables->weights, tables->n_points);
    const rule *axes = tables->axes;
    for (int q = 0; q < tables->n_points && !status; q++) {
        const int line = q / axes[0].n;
        tables->weights[q] =
            axes[0].w[q % axes[0].n] * axes[1].w[line % axes[1].n] * axes[2].w[line / axes[1].n];
    }
    if (status) geometry_tables_free(tables);
    return status;
}

void geometry_tables_free(geometry_tables *tables)
{
    free(tables->scratch);
    free(tables->weights);
    tables->scratch = tables->weights = NULL;
}

static double *scratch_array(const cell_geometry *cell, int array)
{
    return cell->nodes + cell->tables->array_size * array;
}

static int nodes_per_axis(const cell_geometry *cell)
{
    return cell->tables->domain->mesh->geometry_degree + 1;
}

cell_geometry geometry_load(const geometry_tables *tables, sumac_index row)
{
    const cell_domain *domain = tables->domain;
    /* Outside a loop of ours, this is the number of a thread in the caller's own team. */
    const int dim = domain->mesh->dim, thread = omp_get_thread_num() % tables->n_threads;
    cell_geometry cell = {tables, dim, .nodes = tables->scratch + tables->array_size * ARRAYS * thread};
    cell.positions = scratch_array(&cell, POSITIONS);
    cell.frames = scratch_array(&cell, FRAMES);
    cell.inward = domain->inward && domain->inward[row];

    double *given = scratch_array(&cell, TEMPORARY);
    mesh_cell_nodes(domain->mesh, domain_cell(domain, row), given);
    memcpy(cell.origin, given, (size_t)dim * sizeof *given);
    const int n = nodes_per_axis(&cell), n_nodes = int_power(n, dim);
    for (int node = 0; node < n_nodes; node++) {
        const int from = domain->faces ? domain_turn_node(domain, row, n, node) : node;
        for (int i = 0; i < dim; i++) cell.nodes[node * dim + i] = given[from * dim + i] - cell.origin[i];
    }
    return cell;
}

/* The monomial coefficients of the map through the corners, without the origin. */
static void relative_monomials(const cell_geometry *cell, double monomials[8][3])
{
    const int dim = cell->dim, n = nodes_per_axis(cell);
    memset(monomials, 0, 8 * sizeof *monomials);
    for (int m = 0; m < 1 << dim; m++) {
        const int corner = (n - 1) * ((m & 1) + n * ((m >> 1 & 1) + n * (m >> 2)));
        for (int i = 0; i < dim; i++) monomials[m][i] = cell->nodes[corner * dim + i];
    }
    for (int a = 0; a < 3; a++)
        for (int m = 0; m < 8; m++)
            for (int i = 0; i < 3 && m >> a & 1 && a < dim; i++)
                monomials[m][i] -= monomials[m - (1 << a)][i];
}

void geometry_monomials(const cell_geometry *cell, double monomials[8][3])
{
    relative_monomials(cell, monomials);
    for (int i = 0; i < cell->dim; i++) monomials[0][i] += cell->origin[i];
}

/* Sweeps the nodes to the points, differentiating along the axis `along`, if that is one. */
static void sweep_to_points(const cell_geometry *cell, int along, double *out)
{
    const geometry_tables *tables = cell->tables;
    const int n = nodes_per_axis(cell);
    const double *from = cell->nodes;
    int inner = cell->dim;
    for (int a = 0; a < cell->dim; a++) {
        double *to = a == cell->dim - 1 ? out : scratch_array(cell, TEMPORARY + a);
        basis_contract(a == along ? tables->derivatives[a] : tables->values[a], tables->axes[a].n, n, inner,
                       int_power(n, cell->dim - 1 - a), from, to);
        inner *= tables->axes[a].n;
        from = to;
    }
}

void geometry_find_positions(const cell_geometry *cell)
{
    sweep_to_points(cell, -1, cell->positions);
    for (int q = 0; q < cell->tables->n_points; q++)
        for (int i = 0; i < cell->dim; i++) cell->positions[q * cell->dim + i] += cell->origin[i];
}

/* Inlined with constant options, the steps at a point are straight-line code, and a loop over points
 * vectorizes. */
#define POINT_STEP static inline __attribute__((always_inline))

/* at[a] is the tangent along axis a, or row a of K. In 2D the third tangent is the third axis. */
typedef struct {
    double at[3][3];
} matrix;

POINT_STEP double dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* Takes from `a` its part along `b`, and returns how many times `b` that was. */
POINT_STEP double project_out(double a[3], const double b[3], double inverse_square)
{
    const double share = dot(a, b) * inverse_square;
    for (int i = 0; i < 3; i++) a[i] -= share * b[i];
    return share;
}

/* With J = Q R by Gram-Schmidt, K in the axes of Q is the inverse of R. */
POINT_STEP matrix triangular_inverse(matrix t)
{
    const double first = 1 / dot(t.at[0], t.at[0]);
    const double r01 = project_out(t.at[1], t.at[0], first), r02 = project_out(t.at[2], t.at[0], first);
    const double second = 1 / dot(t.at[1], t.at[1]), r12 = project_out(t.at[2], t.at[1], second);
    const double k11 = sqrt(second), k22 = 1 / sqrt(dot(t.at[2], t.at[2]));
    return (matrix){{{sqrt(first), -r01 * k11, (r01 * r12 - r02) * k22}, {0, k11, -r12 * k22}, {0, 0, k22}}};
}

/* K times det J. */
POINT_STEP matrix cofactors(matrix t)
{
    matrix k;
    for (int a = 0; a < 3; a++) {
        const double *b = t.at[(a + 1) % 3], *c = t.at[(a + 2) % 3];
        k.at[a][0] = b[1] * c[2] - b[2] * c[1];
        k.at[a][1] = b[2] * c[0] - b[0] * c[2];
        k.at[a][2] = b[0] * c[1] - b[1] * c[0];
    }
    return k;
}

/* `tangents` are [a][point][i], `tangent_step` apart for each a. `frames` is as in geometry_find_frames. */
POINT_STEP void invert_points(int dim, int inverse_kind, bool face, int n, const double *restrict weights,
                              const double *restrict tangents, int64_t tangent_step, double *restrict frames)
{
    const int64_t step = n;
#ifndef __clang__
#pragma GCC ivdep
#endif
    for (int64_t q = 0; q < n; q++) {
        matrix t = {{{0}, {0}, {0, 0, 1}}};
        for (int a = 0; a < dim; a++)
            for (int i = 0; i < dim; i++) t.at[a][i] = tangents[a * tangent_step + q * dim + i];
        const matrix c = cofactors(t), k = inverse_kind == INVERSE_TRIANGULAR ? triangular_inverse(t) : c;
        const double determinant = dot(t.at[0], c.at[0]),
                     scale = inverse_kind == INVERSE_FULL ? 1 / determinant : 1;
        const double *across = c.at[dim - 1], measure = face ? sqrt(dot(across, across)) : fabs(determinant);
        int64_t entry = 0;
        for (int a = 0; a < dim && inverse_kind != INVERSE_NONE; a++)
            for (int i = 0; i < dim; i++)
                if (inverse_kind == INVERSE_FULL || i >= a) frames[entry++ * step + q] = scale * k.at[a][i];
        frames[entry++ * step + q] = weights[q] * measure;
        for (int i = 0; i < dim && face; i++)
            frames[entry++ * step + q] = -across[i] / copysign(measure, determinant);
    }
}

/* Only cells in 3D are many enough to earn loops of their own. */
static void find_frames(const cell_geometry *cell, int inverse_kind, bool face, int n, const double *weights)
{
    const double *tangents = scratch_array(cell, TANGENTS);
    const int64_t step = cell->tables->array_size;
    if (cell->dim == 2 || face)
        invert_points(cell->dim == 2 ? 2 : 3, inverse_kind, face, n, weights, tangents, step, cell->frames);
    else if (inverse_kind == INVERSE_NONE)
        invert_points(3, INVERSE_NONE, false, n, weights, tangents, step, cell->frames);
    else if (inverse_kind == INVERSE_TRIANGULAR)
        invert_points(3, INVERSE_TRIANGULAR, false, n, weights, tangents, step, cell->frames);
    else
        invert_points(3, INVERSE_FULL, false, n, weights, tangents, step, cell->frames);
}

static matrix tangents_at_centre(int dim, double monomials[8][3])
{
    matrix t = {{{0}, {0}, {0, 0, 1}}};
    for (int a = 0; a < dim; a++) {
        const int own = 1 << a, b = 1 << (a + 1) % 3, c = 1 << (a + 2) % 3;
        for (int i = 0; i < dim; i++)
            t.at[a][i] =
                monomials[own][i] + (monomials[own + b][i] + monomials[own + c][i]) / 2 + monomials[7][i] / 4;
    }
    return t;
}

void geometry_find_centre(const cell_geometry *cell, int inverse_kind)
{
    const double weight = 1;
    double monomials[8][3];
    relative_monomials(cell, monomials);
    const matrix t = tangents_at_centre(cell->dim, monomials);
    for (int a = 0; a < cell->dim; a++)
        for (int i = 0; i < cell->dim; i++) scratch_array(cell, TANGENTS + a)[i] = t.at[a][i];
    find_frames(cell, inverse_kind, false, 1, &weight);
}

void geometry_find_frames(const cell_geometry *cell, int inverse_kind)
{
    const geometry_tables *tables = cell->tables;
    for (int a = 0; a < cell->dim; a++) sweep_to_points(cell, a, scratch_array(cell, TANGENTS + a));
    find_frames(cell, inverse_kind, tables->domain->faces != NULL, tables->n_points, tables->weights);
}

static cell_size size_at_centre(const cell_geometry *cell, double monomials[8][3])
{
    const matrix t = tangents_at_centre(cell->dim, monomials), c = cofactors(t);
    const double volume = fabs(dot(t.at[0], c.at[0])), *across = c.at[cell->dim - 1];
    double edge = 0, side = 0; /* the squares of the largest */
    for (int a = 0; a < cell->dim; a++) {
        const double own_edge = dot(t.at[a], t.at[a]), own_side = dot(c.at[a], c.at[a]);
        edge = own_edge > edge ? own_edge : edge;
        side = own_side > side ? own_side : side;
    }
    return (cell_size){volume / sqrt(side), sqrt(edge),
                       cell->tables->domain->faces ? sqrt(dot(across, across)) : volume};
}

cell_size geometry_size(const cell_geometry *cell)
{
    double monomials[8][3];
    relative_monomials(cell, monomials);
    return size_at_centre(cell, monomials);
}

/* Sets `gaps` to how far the nodes lie from the map through the corners, along each axis of space. */
static void find_curvature(const cell_geometry *cell, double monomials[8][3], double gaps[3])
{
    const int n = nodes_per_axis(cell), n_nodes = int_power(n, cell->dim);
    for (int node = 0; node < n_nodes && n > 2; node++) {
        const int at[3] = {node % n, node / n % n, node / (n * n)};
        double products[8] = {1};
        for (int a = 0; a < 3; a++)
            for (int m = 0; m < 1 << a; m++) products[m + (1 << a)] = products[m] * at[a] / (n - 1);
        for (int i = 0; i < cell->dim; i++) {
            double gap = cell->nodes[node * cell->dim + i];
            for (int m = 0; m < 8; m++) gap -= products[m] * monomials[m][i];
            if (fabs(gap) > gaps[i]) gaps[i] = fabs(gap);
        }
    }
}

/* A gap is dropped only if the rounding of its own coordinate explains it, and if it is nothing beside the
 * cell's thickness. Far from the origin the first alone would flatten a thin wedge. */
static bool are_negligible(const cell_geometry *cell, double monomials[8][3], const double gaps[3])
{
    const double share_of_thickness = 0x1p-33;
    double largest = 0;
    for (int i = 0; i < cell->dim; i++) {
        const double size =
            fabs(cell->origin[i]) + fabs(monomials[1][i]) + fabs(monomials[2][i]) + fabs(monomials[4][i]);
        /* A mixed term sums eight coordinates, each rounded by up to half a unit in the last place, maybe
         * twice. */
        if (gaps[i] > 8 * DBL_EPSILON * size) return false;
        if (gaps[i] > largest) largest = gaps[i];
    }
    return largest == 0 || largest <= share_of_thickness * size_at_centre(cell, monomials).thickness;
}

int geometry_form(const cell_geometry *cell)
{
    double monomials[8][3], gaps[3] = {0};
    relative_monomials(cell, monomials);
    find_curvature(cell, monomials, gaps);
    if (!are_negligible(cell, monomials, gaps)) return GEOMETRY_STORED;
    for (int m = 3; m < 8; m++)
        for (int i = 0; i < 3 && m != 4; i++)
            if (fabs(monomials[m][i]) > gaps[i]) gaps[i] = fabs(monomials[m][i]);
    return are_negligible(cell, monomials, gaps) ? GEOMETRY_AFFINE : GEOMETRY_MULTILINEAR;
}

sumac_status geometry_check_float32(const geometry_tables *tables, bool *extreme)
{
    const cell_domain *domain = tables->domain;
    double least = INFINITY, most = 0;
    bool moderate = true;
#pragma omp parallel for reduction(min : least) reduction(max : most) reduction(& : moderate) num_threads(threads_available())
    for (sumac_index k = 0; k < domain->n_active; k++) {
        const cell_geometry cell = geometry_load(tables, domain->active[k]);
        const cell_size size = geometry_size(&cell);
        least = size.measure < least ? size.measure : least;
        most = size.measure > most ? size.measure : most;
        moderate &= size_is_moderate(size);
    }
    *extreme = !moderate;
    /* The lower limit leaves room for the weights of the points. */
    const bool too_small = least < 0x1p12 * FLT_MIN;
    if (!too_small && most <= 0x1p-8 * FLT_MAX) return SUMAC_OK;
    const char *const measures[] = {"length", "area", "volume"};
    return FAIL(SUMAC_ERROR_LIMIT,
                "a %s has the %s %.2g, which is too %s for float32: use float64, or another unit of length",
                domain->faces ? "face" : "cell", measures[domain->mesh->dim - 1 - (domain->faces != NULL)],
                too_small ? least : most, too_small ? "small" : "large");
}
