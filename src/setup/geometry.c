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

void geometry_prefetch(const geometry_tables *tables, const sumac_index *rows, int64_t k, int64_t count)
{
    if (k + ORDER_LOOKAHEAD >= count || rows[k + ORDER_LOOKAHEAD] < 0) return;
    const sumac_mesh *mesh = tables->domain->mesh;
    const sumac_index cell = domain_cell(tables->domain, rows[k + ORDER_LOOKAHEAD]);
    const double *curved = curved_nodes_of(mesh, cell);
    if (!curved) __builtin_prefetch(vertices_of(mesh, cell));
    for (int i = 0; curved && i < tables->basis.element->n_dofs * mesh->dim; i += 8)
        __builtin_prefetch(curved + i);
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

/* With J = Q R by Gram-Schmidt, K is the inverse of R if the columns of Q are taken as the axes of space.
 * Here and below, the rows of K are the columns of the result. */
POINT_STEP jacobian triangular_inverse(jacobian j)
{
    const vec3 q0 = j.column[0];
    const double first = 1 / vec3_dot(q0, q0);
    const double r01 = vec3_dot(j.column[1], q0) * first, r02 = vec3_dot(j.column[2], q0) * first;
    const vec3 q1 = vec3_add(j.column[1], -r01, q0), rest = vec3_add(j.column[2], -r02, q0);
    const double second = 1 / vec3_dot(q1, q1), r12 = vec3_dot(rest, q1) * second;
    const double k11 = sqrt(second), k22 = 1 / vec3_length(vec3_add(rest, -r12, q1));
    return (jacobian){
        {{{sqrt(first), -r01 * k11, (r01 * r12 - r02) * k22}}, {{0, k11, -r12 * k22}}, {{0, 0, k22}}}};
}

/* K times det J. */
POINT_STEP jacobian cofactors(jacobian j)
{
    const vec3 *t = j.column;
    return (jacobian){{vec3_cross(t[1], t[2]), vec3_cross(t[2], t[0]), vec3_cross(t[0], t[1])}};
}

/* Nanson's formula: det J K^T takes a side's reference normal to its normal, scaled by the ratio of areas. */
POINT_STEP vec3 map_normal(jacobian cofactor, const double reference[3])
{
    vec3 sum = {{-0.0, -0.0, -0.0}}; /* adding to this keeps the sign of a zero */
    for (int a = 0; a < 3; a++)
        if (reference[a] != 0) sum = vec3_add(sum, reference[a], cofactor.column[a]);
    return sum;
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
        jacobian j = {.column[2].x[2] = 1};
        for (int a = 0; a < dim; a++) j.column[a] = vec3_load(dim, tangents + a * tangent_step + q * dim);
        const jacobian c = cofactors(j), k = inverse_kind == INVERSE_TRIANGULAR ? triangular_inverse(j) : c;
        const double determinant = vec3_dot(j.column[0], c.column[0]);
        const double scale = inverse_kind == INVERSE_FULL ? 1 / determinant : 1;
        const vec3 across = normal ? map_normal(c, normal) : (vec3){{0}};
        const double measure = normal ? vec3_length(across) : fabs(determinant);
        int64_t entry = 0;
        for (int a = 0; a < dim && inverse_kind != INVERSE_NONE; a++)
            for (int i = 0; i < dim; i++)
                if (inverse_kind == INVERSE_FULL || i >= a)
                    factors[entry++ * step + q] = scale * k.column[a].x[i];
        factors[entry++ * step + q] = weights[q] * measure;
        for (int i = 0; i < dim && normal; i++)
            factors[entry++ * step + q] = across.x[i] / copysign(measure, determinant);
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
static jacobian first_edges(const cell_geometry *cell)
{
    const element *e = cell->element;
    jacobian j = {.column[2].x[2] = 1};
    for (int a = 0; a < cell->dim; a++)
        j.column[a] = vec3_minus(geometry_node(cell, element_corner_node(e, e->cell->axis_corners[a])),
                                 geometry_node(cell, 0));
    return j;
}

/* A curved cell may be valid although its corners lie in one plane, so its size is taken at a point. */
static jacobian first_point_jacobian(const cell_geometry *cell)
{
    const int64_t n_nodes = cell->element->n_dofs, table = n_nodes * cell->tables->n_points;
    const double *gradients = cell->tables->basis.dense + table;
    jacobian j = {.column[2].x[2] = cell->dim == 2};
    for (int a = 0; a < cell->dim; a++)
        for (int node = 0; node < n_nodes; node++)
            j.column[a] = vec3_add(j.column[a], gradients[a * table + node], geometry_node(cell, node));
    return j;
}

void geometry_find_affine(const cell_geometry *cell, int inverse_kind)
{
    const jacobian j = cell->element->tensor ? multilinear_centre_jacobian(cell) : first_edges(cell);
    for (int a = 0; a < cell->dim; a++) memcpy(scratch_array(cell, TANGENTS + a), &j.column[a], sizeof(vec3));
    find_factors(cell, inverse_kind, NULL, 1, &(const double){1});
}

cell_size geometry_size(const cell_geometry *cell)
{
    const jacobian j = cell->element->tensor ? multilinear_centre_jacobian(cell) : first_point_jacobian(cell);
    const jacobian c = cofactors(j);
    const double volume = fabs(vec3_dot(j.column[0], c.column[0])), *normal = side_normal(cell);
    double edge = 0, side = 0; /* the squares of the largest */
    for (int a = 0; a < cell->dim; a++) {
        const double own_edge = vec3_dot(j.column[a], j.column[a]),
                     own_side = vec3_dot(c.column[a], c.column[a]);
        edge = own_edge > edge ? own_edge : edge;
        side = own_side > side ? own_side : side;
    }
    return (cell_size){volume / sqrt(side), sqrt(edge), normal ? vec3_length(map_normal(c, normal)) : volume};
}

/* A gap is dropped only if the rounding of its own coordinate explains it, and if it is nothing beside the
 * cell's thickness. Far from the origin the first alone would flatten a thin wedge. */
static bool are_negligible(const cell_geometry *cell, vec3 gaps)
{
    if (gaps.x[0] == 0 && gaps.x[1] == 0 && gaps.x[2] == 0) return true;
    const double share_of_thickness = 0x1p-33;
    const jacobian edges = first_edges(cell);
    double largest = 0;
    for (int i = 0; i < cell->dim; i++) {
        double size = fabs(cell->origin[i]);
        for (int a = 0; a < cell->dim; a++) size += fabs(edges.column[a].x[i]);
        /* A gap sums up to eight coordinates, each rounded by up to half a unit in the last place, maybe
         * twice. */
        if (gaps.x[i] > 8 * DBL_EPSILON * size) return false;
        if (gaps.x[i] > largest) largest = gaps.x[i];
    }
    return largest <= share_of_thickness * geometry_size(cell).thickness;
}

/* For each coordinate, raises `curved` to the largest distance of a node from the first edges' affine map. */
static void affine_gaps(const cell_geometry *cell, vec3 *curved)
{
    const jacobian edges = first_edges(cell);
    for (int node = 0; node < cell->element->n_dofs; node++) {
        vec3 gap = geometry_node(cell, node);
        for (int a = 0; a < cell->dim; a++)
            gap = vec3_add(gap, -cell->element->nodes[node][a], edges.column[a]);
        raise_to_gap(curved, gap);
    }
}

int geometry_storage(const cell_geometry *cell)
{
    vec3 curved = {{0}}, twisted = {{0}};
    if (cell->element->tensor)
        multilinear_gaps(cell, &curved, &twisted);
    else
        affine_gaps(cell, &curved);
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
        geometry_prefetch(tables, domain->active, k, domain->n_active);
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
