#include "setup/geometry.h"

#include <float.h>
#include <omp.h>
#include <string.h>

#include "core/threads.h"
#include "kernels/layout.h"
#include "setup/tensor/multilinear.h"

/* A thread's scratch space, in arrays of equal size. */
enum {
    NODES,
    POSITIONS,
    TANGENTS,
    FACTORS = TANGENTS + 3,
    TEMPORARY = FACTORS + 5,
    ARRAYS
};

sumac_status geometry_tables_create(const cell_domain *domain, const quadrature *points,
                                    geometry_tables *tables)
{
    const element *e = domain->mesh->blocks[domain->block].geometry;
    *tables =
        (geometry_tables){domain, points, .n_points = points->n_points, .n_threads = omp_get_max_threads()};
    const sumac_status status = element_tables_at_rule(e, points, &tables->basis);
    if (status) return status;
    const int64_t dim = e->cell->dim,
                  own = dim * (e->n_dofs > points->n_points ? e->n_dofs : points->n_points);
    const int64_t evaluator = element_scratch_size(&tables->basis, (int)dim);
    /* Whole cache lines, so that threads do not share one. */
    tables->array_size = 8 * ((own > evaluator ? own : evaluator) / 8 + 2);
    return ALLOCATE(tables->scratch, tables->array_size * ARRAYS * tables->n_threads);
}

void geometry_tables_free(geometry_tables *tables)
{
    element_tables_free(&tables->basis);
    free(tables->scratch);
    tables->scratch = NULL;
}

static double *scratch_array(const cell_geometry *cell, int array)
{
    return cell->nodes + cell->tables->array_size * array;
}

cell_geometry geometry_load(const geometry_tables *tables, sumac_index row)
{
    const cell_domain *domain = tables->domain;
    const element *e = tables->basis.element;
    /* Outside a loop of ours, this is the number of a thread in the caller's own team. */
    const int dim = domain->mesh->dim, thread = omp_get_thread_num() % tables->n_threads;
    cell_geometry cell = {tables, e, dim, .nodes = tables->scratch + tables->array_size * ARRAYS * thread};
    cell.positions = scratch_array(&cell, POSITIONS);
    cell.factors = scratch_array(&cell, FACTORS);
    cell.inward = domain->inward && domain->inward[row];

    double *given = scratch_array(&cell, TEMPORARY);
    mesh_cell_nodes(domain->mesh, domain_cell(domain, row), given);
    memcpy(cell.origin, given, (size_t)dim * sizeof *given);
    for (int node = 0; node < e->n_dofs; node++) {
        const int from = domain_local_index(domain, row, e, node);
        for (int i = 0; i < dim; i++) cell.nodes[node * dim + i] = given[from * dim + i] - cell.origin[i];
    }
    return cell;
}

static void evaluate(const cell_geometry *cell, int along, double *out)
{
    element_evaluate(&cell->tables->basis, along, cell->dim, cell->nodes, out,
                     scratch_array(cell, TEMPORARY));
}

void geometry_find_positions(const cell_geometry *cell)
{
    evaluate(cell, ELEMENT_VALUES, cell->positions);
    for (int q = 0; q < cell->tables->n_points; q++)
        for (int i = 0; i < cell->dim; i++) cell->positions[q * cell->dim + i] += cell->origin[i];
}

/* Inlined with constant options, the steps at a point are straight-line code, and a loop over points
 * vectorizes. */
#define POINT_STEP static inline __attribute__((always_inline))

POINT_STEP double dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* Subtracts from `a` its projection onto `b`, and returns how many times `b` that was. */
POINT_STEP double project_out(double a[3], const double b[3], double inverse_square)
{
    const double share = dot(a, b) * inverse_square;
    for (int i = 0; i < 3; i++) a[i] -= share * b[i];
    return share;
}

/* With J = Q R by Gram-Schmidt, K is the inverse of R if the columns of Q are taken as the axes of space. */
POINT_STEP matrix3 triangular_inverse(matrix3 t)
{
    const double first = 1 / dot(t.at[0], t.at[0]);
    const double r01 = project_out(t.at[1], t.at[0], first), r02 = project_out(t.at[2], t.at[0], first);
    const double second = 1 / dot(t.at[1], t.at[1]), r12 = project_out(t.at[2], t.at[1], second);
    const double k11 = sqrt(second), k22 = 1 / sqrt(dot(t.at[2], t.at[2]));
    return (matrix3){{{sqrt(first), -r01 * k11, (r01 * r12 - r02) * k22}, {0, k11, -r12 * k22}, {0, 0, k22}}};
}

/* K times det J. */
POINT_STEP matrix3 cofactors(matrix3 t)
{
    matrix3 k;
    for (int a = 0; a < 3; a++) {
        const double *b = t.at[(a + 1) % 3], *c = t.at[(a + 2) % 3];
        k.at[a][0] = b[1] * c[2] - b[2] * c[1];
        k.at[a][1] = b[2] * c[0] - b[0] * c[2];
        k.at[a][2] = b[0] * c[1] - b[1] * c[0];
    }
    return k;
}

/* Nanson's formula: det J K^T takes a side's reference normal to its normal, scaled by the ratio of areas. */
POINT_STEP void map_normal(matrix3 cofactor, const double reference[3], double out[3])
{
    for (int i = 0; i < 3; i++) {
        out[i] = -0.0; /* adding to this keeps the sign of a zero */
        for (int a = 0; a < 3; a++)
            if (reference[a] != 0) out[i] += reference[a] * cofactor.at[a][i];
    }
}

/* The reference normal of the domain's side, or NULL for cells. */
static const double *side_normal(const cell_geometry *cell)
{
    const int side = cell->tables->domain->side;
    return side == WHOLE_CELL ? NULL : cell->element->cell->normals[side];
}

/* `tangents` are [a][point][i], `tangent_step` apart for each a. `factors` is as in cell_geometry. */
POINT_STEP void invert_points(int dim, int inverse_kind, const double *normal, int n,
                              const double *restrict weights, const double *restrict tangents,
                              int64_t tangent_step, double *restrict factors)
{
    const int64_t step = n;
#ifndef __clang__
#pragma GCC ivdep
#endif
    for (int64_t q = 0; q < n; q++) {
        matrix3 t = {{{0}, {0}, {0, 0, 1}}};
        for (int a = 0; a < dim; a++)
            for (int i = 0; i < dim; i++) t.at[a][i] = tangents[a * tangent_step + q * dim + i];
        const matrix3 c = cofactors(t), k = inverse_kind == INVERSE_TRIANGULAR ? triangular_inverse(t) : c;
        const double determinant = dot(t.at[0], c.at[0]),
                     scale = inverse_kind == INVERSE_FULL ? 1 / determinant : 1;
        double across[3] = {0};
        if (normal) map_normal(c, normal, across);
        const double measure = normal ? sqrt(dot(across, across)) : fabs(determinant);
        int64_t entry = 0;
        for (int a = 0; a < dim && inverse_kind != INVERSE_NONE; a++)
            for (int i = 0; i < dim; i++)
                if (inverse_kind == INVERSE_FULL || i >= a) factors[entry++ * step + q] = scale * k.at[a][i];
        factors[entry++ * step + q] = weights[q] * measure;
        for (int i = 0; i < dim && normal; i++)
            factors[entry++ * step + q] = across[i] / copysign(measure, determinant);
    }
}

/* Only cells in 3D are many enough to earn specialized loops. */
static void find_factors(const cell_geometry *cell, int inverse_kind, const double *normal, int n,
                         const double *weights)
{
    const double *tangents = scratch_array(cell, TANGENTS);
    const int64_t step = cell->tables->array_size;
    if (cell->dim == 2 || normal)
        invert_points(cell->dim == 2 ? 2 : 3, inverse_kind, normal, n, weights, tangents, step,
                      cell->factors);
    else if (inverse_kind == INVERSE_NONE)
        invert_points(3, INVERSE_NONE, NULL, n, weights, tangents, step, cell->factors);
    else if (inverse_kind == INVERSE_TRIANGULAR)
        invert_points(3, INVERSE_TRIANGULAR, NULL, n, weights, tangents, step, cell->factors);
    else
        invert_points(3, INVERSE_FULL, NULL, n, weights, tangents, step, cell->factors);
}

void geometry_find_factors(const cell_geometry *cell, int inverse_kind)
{
    for (int a = 0; a < cell->dim; a++) evaluate(cell, a, scratch_array(cell, TANGENTS + a));
    find_factors(cell, inverse_kind, side_normal(cell), cell->tables->n_points,
                 cell->tables->quadrature->weights);
}

/* The edges from corner 0 along the reference axes. */
static matrix3 first_edges(const cell_geometry *cell)
{
    const element *e = cell->element;
    matrix3 t = {{{0}, {0}, {0, 0, 1}}};
    for (int a = 0; a < cell->dim; a++) {
        const int end = element_corner_node(e, e->cell->axis_corners[a]);
        for (int i = 0; i < cell->dim; i++) t.at[a][i] = cell->nodes[end * cell->dim + i] - cell->nodes[i];
    }
    return t;
}

static matrix3 centre_tangents(const cell_geometry *cell)
{
    return cell->element->tensor ? multilinear_centre_tangents(cell) : first_edges(cell);
}

void geometry_find_affine(const cell_geometry *cell, int inverse_kind)
{
    const matrix3 t = centre_tangents(cell);
    for (int a = 0; a < cell->dim; a++)
        for (int i = 0; i < cell->dim; i++) scratch_array(cell, TANGENTS + a)[i] = t.at[a][i];
    find_factors(cell, inverse_kind, NULL, 1, &(const double){1});
}

cell_size geometry_size(const cell_geometry *cell)
{
    const matrix3 t = centre_tangents(cell), c = cofactors(t);
    const double volume = fabs(dot(t.at[0], c.at[0])), *normal = side_normal(cell);
    double edge = 0, side = 0; /* the squares of the largest */
    for (int a = 0; a < cell->dim; a++) {
        const double own_edge = dot(t.at[a], t.at[a]), own_side = dot(c.at[a], c.at[a]);
        edge = own_edge > edge ? own_edge : edge;
        side = own_side > side ? own_side : side;
    }
    double across[3] = {0};
    if (normal) map_normal(c, normal, across);
    return (cell_size){volume / sqrt(side), sqrt(edge), normal ? sqrt(dot(across, across)) : volume};
}

/* A gap is dropped only if the rounding of its own coordinate explains it, and if it is nothing beside the
 * cell's thickness. Far from the origin the first alone would flatten a thin wedge. */
static bool are_negligible(const cell_geometry *cell, const double gaps[3])
{
    if (gaps[0] == 0 && gaps[1] == 0 && gaps[2] == 0) return true;
    const double share_of_thickness = 0x1p-33;
    const matrix3 edges = first_edges(cell);
    double largest = 0;
    for (int i = 0; i < cell->dim; i++) {
        const double size =
            fabs(cell->origin[i]) + fabs(edges.at[0][i]) + fabs(edges.at[1][i]) + fabs(edges.at[2][i]);
        /* A gap sums up to eight coordinates, each rounded by up to half a unit in the last place, maybe
         * twice. */
        if (gaps[i] > 8 * DBL_EPSILON * size) return false;
        if (gaps[i] > largest) largest = gaps[i];
    }
    return largest <= share_of_thickness * geometry_size(cell).thickness;
}

/* For each coordinate, raises `gaps` to the largest distance of a node from the affine map of the first
 * edges. */
static void affine_gaps(const cell_geometry *cell, double gaps[3])
{
    const matrix3 edges = first_edges(cell);
    for (int node = 0; node < cell->element->n_dofs; node++)
        for (int i = 0; i < cell->dim; i++) {
            double gap = cell->nodes[node * cell->dim + i];
            for (int a = 0; a < cell->dim; a++) gap -= cell->element->nodes[node][a] * edges.at[a][i];
            if (fabs(gap) > gaps[i]) gaps[i] = fabs(gap);
        }
}

int geometry_storage(const cell_geometry *cell)
{
    double curved[3] = {0}, twisted[3] = {0};
    if (cell->element->tensor)
        multilinear_gaps(cell, curved, twisted);
    else
        affine_gaps(cell, curved);
    if (!are_negligible(cell, curved)) return GEOMETRY_STORED;
    return are_negligible(cell, twisted) ? GEOMETRY_AFFINE : GEOMETRY_MULTILINEAR;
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
    double reference = 0; /* the measure of the reference cell or side */
    for (int q = 0; q < tables->n_points; q++) reference += tables->quadrature->weights[q];
    const char *const measures[] = {"length", "area", "volume"};
    return FAIL(SUMAC_ERROR_LIMIT,
                "a %s has the %s %.2g, which is too %s for float32: use float64, or another unit of length",
                domain->faces ? "face" : "cell", measures[domain->mesh->dim - 1 - (domain->faces != NULL)],
                reference * (too_small ? least : most), too_small ? "small" : "large");
}
