#include "setup/geometry.h"

#include <float.h>
#include <math.h>
#include <omp.h>
#include <string.h>

#include "setup/layout.h"

/* A thread's scratch space, in arrays of equal size. */
enum {
    NODES,
    POSITIONS,
    TANGENTS,
    TEMPORARY = TANGENTS + 3,
    ARRAYS = TEMPORARY + 2
};

sumac_status geometry_tables_create(const cell_domain *domain, const rule *points, geometry_tables *tables)
{
    const int dim = domain->mesh->dim;
    const rule nodes = rule_equispaced(domain->mesh->geometry_degree + 1), end = {.n = 1, .w = {1}};
    *tables = (geometry_tables){.domain = domain, .n_points = 1};
    for (int a = 0; a < 3; a++) {
        tables->axes[a] = a < dim - (domain->faces != NULL) ? *points : end;
        tables->n_points *= tables->axes[a].n;
        basis_tabulate(&nodes, tables->axes[a].n, tables->axes[a].x, tables->values[a],
                       tables->derivatives[a]);
    }
    /* Whole cache lines, so that threads do not share one. */
    tables->array_size =
        8 * (int64_t)(dim * int_power(nodes.n > points->n ? nodes.n : points->n, dim) / 8 + 2);
    return ALLOCATE(tables->scratch, tables->array_size * ARRAYS * omp_get_max_threads());
}

void geometry_tables_free(geometry_tables *tables)
{
    free(tables->scratch);
    tables->scratch = NULL;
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
    const int dim = domain->mesh->dim, thread = omp_get_thread_num() % omp_get_max_threads();
    cell_geometry cell = {tables, dim, .nodes = tables->scratch + tables->array_size * ARRAYS * thread};
    cell.positions = scratch_array(&cell, POSITIONS);
    for (int a = 0; a < 3; a++) cell.tangents[a] = scratch_array(&cell, TANGENTS + a);

    double *given = scratch_array(&cell, TEMPORARY);
    mesh_cell_nodes(domain->mesh, domain_cell(domain, row), given);
    memcpy(cell.origin, given, (size_t)dim * sizeof *given);
    const int n = nodes_per_axis(&cell), n_nodes = int_power(n, dim);
    for (int node = 0; node < n_nodes; node++) {
        const int from = domain_turn_node(domain, row, n, node);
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
    for (int bit = 1; bit < 1 << dim; bit *= 2)
        for (int m = bit; m < 1 << dim; m = (m + 1) | bit)
            for (int i = 0; i < 3; i++) monomials[m][i] -= monomials[m - bit][i];
}

void geometry_monomials(const cell_geometry *cell, double monomials[8][3])
{
    relative_monomials(cell, monomials);
    for (int i = 0; i < cell->dim; i++) monomials[0][i] += cell->origin[i];
}

static bool is_multilinear(const cell_geometry *cell, double monomials[8][3], double tolerance)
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
            if (fabs(gap) > tolerance) return false;
        }
    }
    return true;
}

int geometry_form(const cell_geometry *cell)
{
    double monomials[8][3], size = 0;
    relative_monomials(cell, monomials);
    for (int i = 0; i < cell->dim; i++)
        size = fmax(size, fabs(cell->origin[i]) + fabs(monomials[1][i]) + fabs(monomials[2][i]) +
                              fabs(monomials[4][i]));
    /* A mixed term sums eight coordinates, each rounded by up to half a unit in the last place, maybe twice.
     */
    const double tolerance = 8 * DBL_EPSILON * size;
    if (!is_multilinear(cell, monomials, tolerance)) return FORM_STORED;
    for (int m = 3; m < 8; m++)
        for (int i = 0; i < 3 && m != 4; i++)
            if (fabs(monomials[m][i]) > tolerance) return FORM_MULTILINEAR;
    return FORM_AFFINE;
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

void geometry_find_tangents(const cell_geometry *cell)
{
    for (int a = 0; a < cell->dim; a++) sweep_to_points(cell, a, cell->tangents[a]);
}

void geometry_find_positions(const cell_geometry *cell)
{
    sweep_to_points(cell, -1, cell->positions);
}

static double dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* With J = Q R, the rows of J^-1 in the axes of Q are those of R^-1. They follow from the rows of J^-1 by
 * Gram-Schmidt from the last row up. */
static void turn_to_triangle(double k[3][3])
{
    double turned[3][3] = {{0}};
    for (int i = 2; i >= 0; i--) {
        const double length = sqrt(dot(k[i], k[i])), inverse = 1 / length;
        turned[i][i] = length;
        for (int a = 0; a < i; a++) {
            turned[a][i] = dot(k[a], k[i]) * inverse;
            for (int j = 0; j < 3; j++) k[a][j] -= turned[a][i] * inverse * k[i][j];
        }
    }
    memcpy(k, turned, sizeof turned);
}

/* In 2D the third tangent is the third axis. */
static point_geometry invert(double t[3][3], int dim, int frame, bool face, double weight)
{
    point_geometry point = {0};
    if (dim == 2) t[2][2] = 1;
    for (int a = 0; a < 3; a++) {
        const double *b = t[(a + 1) % 3], *c = t[(a + 2) % 3];
        point.k[a][0] = b[1] * c[2] - b[2] * c[1];
        point.k[a][1] = b[2] * c[0] - b[0] * c[2];
        point.k[a][2] = b[0] * c[1] - b[1] * c[0];
    }
    const double determinant = dot(t[0], point.k[0]), inverse = 1 / determinant;
    point.jxw = weight * fabs(determinant);
    if (face) {
        const double *across = point.k[dim - 1], area = sqrt(dot(across, across));
        for (int i = 0; i < 3; i++) point.normal[i] = -across[i] / copysign(area, determinant);
        point.jxw = weight * area;
    }
    for (int a = 0; a < 3; a++)
        for (int i = 0; i < 3; i++) point.k[a][i] *= inverse;
    if (frame == FRAME_TRIANGULAR) turn_to_triangle(point.k);
    return point;
}

point_geometry geometry_at_centre(const cell_geometry *cell, int frame)
{
    double monomials[8][3], tangents[3][3] = {{0}};
    relative_monomials(cell, monomials);
    for (int a = 0; a < cell->dim; a++)
        for (int m = 1 << a; m < 8; m = (m + 1) | 1 << a)
            for (int i = 0; i < 3; i++)
                tangents[a][i] += monomials[m][i] * 2 / (1 << __builtin_popcount((unsigned)m));
    return invert(tangents, cell->dim, frame, false, 1);
}

point_geometry geometry_at_point(const cell_geometry *cell, int frame, int point)
{
    const rule *axes = cell->tables->axes;
    const int line = point / axes[0].n;
    const double weight =
        axes[0].w[point % axes[0].n] * axes[1].w[line % axes[1].n] * axes[2].w[line / axes[1].n];
    double tangents[3][3] = {{0}};
    for (int a = 0; a < cell->dim; a++)
        for (int i = 0; i < cell->dim; i++) tangents[a][i] = cell->tangents[a][point * cell->dim + i];
    return invert(tangents, cell->dim, frame, cell->tables->domain->faces != NULL, weight);
}
