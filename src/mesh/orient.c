/* The sign of det J over each whole cell. */
#include <float.h>
#include <string.h>

#include "core/threads.h"
#include "element/basis_1d.h"
#include "mesh/stages.h"
#include "mesh/tensor/bernstein.h"

typedef enum {
    CELL_POSITIVE,
    CELL_NEGATIVE,
    CELL_TANGLED,
    CELL_FLAT,
    CELL_OUT_OF_RANGE
} verdict;

/** What one thread needs to judge cells. */
typedef struct {
    double from_nodes[(MESH_MAX_DEGREE + 1) * (MESH_MAX_DEGREE + 1)];
    cell_map net; /* the map's Bernstein coefficients */
    vec3 spare[MESH_MAX_NODES];
    bernstein slopes[3][3]; /* [reference axis][coordinate], up to a positive factor */
    bernstein minor;
    bernstein determinant;
    double numbers[];
} workspace;

static workspace *workspace_create(int dim, int degree)
{
    const int64_t nodes = int_power(degree + 1, dim), terms = int_power(dim * degree + 1, dim);
    const int64_t numbers = 9 * nodes + (BERNSTEIN_DEPTH + 2) * terms;
    workspace *work = memory_allocate(1, sizeof *work + numbers * sizeof(double));
    if (!work) return NULL;
    bernstein_from_nodes(degree + 1, work->from_nodes);
    for (int a = 0; a < dim; a++)
        for (int x = 0; x < 3; x++) {
            bernstein *slope = &work->slopes[a][x];
            for (int b = 0; b < 3; b++) slope->n[b] = b < dim ? degree + (b != a) : 1;
            slope->c = work->numbers + (3 * a + x) * nodes;
        }
    work->minor.c = work->numbers + 9 * nodes;
    work->determinant.c = work->minor.c + terms;
    return work;
}

static void nodes_to_net(workspace *work)
{
    cell_map *net = &work->net;
    const int n = net->degree + 1;
    for (int a = 0; a < net->dim; a++) {
        basis_contract(work->from_nodes, n, n, 3 * int_power(n, a), int_power(n, net->dim - 1 - a),
                       (const double *)net->nodes, (double *)work->spare);
        memcpy(net->nodes, work->spare, int_power(n, net->dim) * sizeof(vec3));
    }
}

/** Fills the slopes, and returns their sums. */
static jacobian differentiate(workspace *work)
{
    const int n = work->net.degree + 1;
    jacobian sums = {.column[2].x[2] = work->net.dim == 2};
    for (int a = 0, stride = 1; a < work->net.dim; a++, stride *= n) {
        bernstein *slopes = work->slopes[a];
        int term = 0;
        for (int k = 0; k < slopes->n[2]; k++)
            for (int j = 0; j < slopes->n[1]; j++)
                for (int i = 0; i < slopes->n[0]; i++, term++) {
                    const vec3 *node = &work->net.nodes[(k * n + j) * n + i];
                    const vec3 step = vec3_minus(node[stride], node[0]);
                    for (int x = 0; x < 3; x++) slopes[x].c[term] = step.x[x];
                    sums.column[a] = vec3_add(sums.column[a], 1, step);
                }
    }
    return sums;
}

static vec3 slope_term(const workspace *work, int axis, int term)
{
    const bernstein *slopes = work->slopes[axis];
    return (vec3){{slopes[0].c[term], slopes[1].c[term], slopes[2].c[term]}};
}

/** The cheap test. Each column of J is a convex sum of its coefficients. If in the basis `mean` each of those
 *  points mostly along its own axis, then J is diagonally dominant in that basis, and so never singular. */
static bool is_plainly_regular(const workspace *work, jacobian mean)
{
    for (int a = 0; a < 3; a++) mean.column[a] = vec3_scale(1 / vec3_length(mean.column[a]), mean.column[a]);
    const double determinant = jacobian_determinant(&mean), sign = determinant > 0 ? 1 : -1;
    if (!(fabs(determinant) > 1e-6)) return false;
    vec3 dual[3];
    for (int a = 0; a < 3; a++) dual[a] = vec3_cross(mean.column[(a + 1) % 3], mean.column[(a + 2) % 3]);
    for (int a = 0; a < work->net.dim; a++)
        for (int term = 0; term < bernstein_size(work->slopes[a]); term++) {
            const vec3 step = slope_term(work, a, term);
            const double across =
                fabs(vec3_dot(dual[(a + 1) % 3], step)) + fabs(vec3_dot(dual[(a + 2) % 3], step));
            if (!(sign * vec3_dot(dual[a], step) > across)) return false;
        }
    return true;
}

/** The cross product's entry `x` of the first two columns. */
static void expand_minor(workspace *work, int x, bernstein *minor)
{
    const bernstein *u = work->slopes[0], *v = work->slopes[1];
    bernstein_start_product(u, v, minor);
    bernstein_add_product(1, &u[(x + 1) % 3], &v[(x + 2) % 3], minor);
    bernstein_add_product(-1, &u[(x + 2) % 3], &v[(x + 1) % 3], minor);
}

static void expand_determinant(workspace *work)
{
    const int dim = work->net.dim;
    for (int a = 0; a < dim; a++)
        for (int x = 0; x < dim; x++) bernstein_weigh(&work->slopes[a][x], 1);
    if (dim == 2) expand_minor(work, 2, &work->determinant);
    for (int x = 0; dim == 3 && x < 3; x++) {
        expand_minor(work, x, &work->minor);
        if (x == 0) bernstein_start_product(work->slopes[2], &work->minor, &work->determinant);
        bernstein_add_product(1, &work->slopes[2][x], &work->minor, &work->determinant);
    }
    bernstein_weigh(&work->determinant, -1);
}

/** How much the rounding of the coordinates can change det J. */
static double determinant_noise(const workspace *work)
{
    double volume = 1, reach = vec3_length(work->net.origin), inverse_lengths = 0;
    for (int a = 0; a < work->net.dim; a++) {
        double square = 0;
        for (int term = 0; term < bernstein_size(work->slopes[a]); term++) {
            const vec3 step = slope_term(work, a, term);
            if (vec3_dot(step, step) > square) square = vec3_dot(step, step);
        }
        if (square == 0) return 0;
        volume *= sqrt(square);
        reach += sqrt(square);
        inverse_lengths += 1 / sqrt(square);
    }
    return 4 * DBL_EPSILON * reach * inverse_lengths * volume;
}

static verdict judge_by_determinant(workspace *work)
{
    const double noise = determinant_noise(work);
    expand_determinant(work);
    double *c = work->determinant.c, sum = 0, largest = 0;
    const int size = bernstein_size(&work->determinant);
    for (int i = 0; i < size; i++) {
        sum += c[i];
        if (fabs(c[i]) > largest) largest = fabs(c[i]);
    }
    if (largest <= noise) return CELL_FLAT;
    for (int i = 0; sum < 0 && i < size; i++) c[i] = -c[i];
    const double slack = fmin(noise + 1e-10 * fabs(sum) / size, 1e-2 * fabs(sum) / size);
    if (bernstein_falls_below(work->determinant, -slack)) return CELL_TANGLED;
    return sum < 0 ? CELL_NEGATIVE : CELL_POSITIVE;
}

static verdict judge(const sumac_mesh *mesh, int64_t cell, workspace *work)
{
    cell_map_load(mesh, cell, &work->net);
    if (mesh->geometry_degree > 1) nodes_to_net(work);
    const jacobian mean = differentiate(work);
    const double determinant = jacobian_determinant(&mean);
    if (!(fabs(determinant) < 1e150)) return CELL_OUT_OF_RANGE;
    if (determinant == 0 || !is_plainly_regular(work, mean)) return judge_by_determinant(work);
    return determinant < 0 ? CELL_NEGATIVE : CELL_POSITIVE;
}

/** Swaps the first two axes of `layers` arrays of n by n items. */
static void transpose(void *items, size_t size, int n, int layers)
{
    char held[sizeof(vec3)], *layer = items;
    for (int k = 0; k < layers; k++, layer += size * n * n)
        for (int j = 0; j < n; j++)
            for (int i = 0; i < j; i++) {
                memcpy(held, layer + (j * n + i) * size, size);
                memcpy(layer + (j * n + i) * size, layer + (i * n + j) * size, size);
                memcpy(layer + (i * n + j) * size, held, size);
            }
}

static void turn(sumac_mesh *mesh, int64_t cell)
{
    const int dim = mesh->dim, n = mesh->geometry_degree + 1;
    transpose(vertices_of(mesh, cell), sizeof(sumac_index), 2, dim - 1);
    if (mesh->curved_nodes)
        transpose(mesh->curved_nodes + cell * nodes_per_cell(mesh) * dim, dim * sizeof(double), n,
                  dim == 3 ? n : 1);
}

static sumac_status refuse(const sumac_mesh *mesh, int64_t cell, verdict fault)
{
    const char *cause = "is tangled: its Jacobian changes sign. Check the order of its nodes";
    if (fault == CELL_FLAT) cause = "is flat or tangled: its Jacobian is zero";
    if (fault == CELL_OUT_OF_RANGE) cause = "is too large: its Jacobian is past 1e150. Scale the mesh";
    return FAIL(SUMAC_ERROR_MESH, "%s %s", cell_phrase(mesh, cell).text, cause);
}

sumac_status mesh_orient_cells(sumac_mesh *mesh, bool *turned)
{
    /* The least of cell * 8 + verdict names the first faulty cell, whichever thread meets it. */
    int64_t fault = INT64_MAX;
    bool short_of_memory = false;
    // NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): it does not see the use in the pragma
    const bool large = (int64_t)mesh->n_cells * nodes_per_cell(mesh) / 8 > MESH_PARALLEL_MINIMUM;
#pragma omp parallel reduction(min : fault) reduction(|| : short_of_memory) num_threads(threads_if(large))
    {
        workspace *work = workspace_create(mesh->dim, mesh->geometry_degree);
        short_of_memory = !work;
#pragma omp for schedule(static, 256)
        for (int64_t cell = 0; cell < mesh->n_cells; cell++) {
            if (!work || fault < INT64_MAX) continue;
            if (cell % 256 < 252) cell_prefetch(mesh, cell + 4);
            const verdict found = judge(mesh, cell, work);
            turned[cell] = found == CELL_NEGATIVE;
            if (turned[cell]) turn(mesh, cell);
            if (found > CELL_NEGATIVE) fault = cell * 8 + found;
        }
        free(work);
    }
    if (short_of_memory) return FAIL(SUMAC_ERROR_MEMORY, "out of host memory while checking the cells");
    return fault < INT64_MAX ? refuse(mesh, fault / 8, (verdict)(fault % 8)) : SUMAC_OK;
}
