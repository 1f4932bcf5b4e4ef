/* The sign of det J over each whole cell.
 *
 * A cell's map is written as a polynomial on the unit cube, in the Bernstein basis. For a shape that is no
 * tensor product, that cube is collapsed onto the reference cell, and the factors by which the collapse
 * shrinks each axis are divided out of the derivatives. Their determinant is then det J, and its coefficients
 * bound it.
 */
#include <float.h>
#include <string.h>

#include "core/threads.h"
#include "mesh/node_order.h"
#include "mesh/stages.h"
#include "mesh/tensor/bernstein.h"

typedef enum {
    CELL_POSITIVE,
    CELL_NEGATIVE,
    CELL_TANGLED,
    CELL_FLAT,
    CELL_OUT_OF_RANGE
} verdict;

static const char *const CAUSES[] = {
    [CELL_TANGLED] = "is tangled: its Jacobian changes sign. Check the order of its nodes",
    [CELL_FLAT] = "is flat or tangled: its Jacobian is zero",
    [CELL_OUT_OF_RANGE] = "is too large: its Jacobian is past 1e150. Scale the mesh"};

/* Shares of the product of the lengths of J's columns. Above the first, det J is far from any rounding of
 * ours. Above the second, a cell is flat only if storing its coordinates as doubles explains all of its
 * thickness. */
static const double PLAIN_VOLUME = 1e-6, SLIVER_VOLUME = 1e-11;

/** What one thread needs to judge the cells of a block. */
typedef struct {
    cell_map map;
    vec3 on_cube[MESH_MAX_NODES]; /* the map at the grid, unless its own nodes are that grid */
    bool is_affine;
    bernstein_grid grid;
    int mirrored[MESH_MAX_NODES];
    bernstein slopes[3][3]; /* J over the geometry's degree: [reference axis][coordinate] */
    bernstein minor;
    bernstein determinant;
    double numbers[];
} workspace;

/** Returns NULL if memory is short. */
static workspace *workspace_create(const element *geometry)
{
    const int dim = geometry->cell->dim, degree = geometry->degree;
    const int64_t most = bernstein_size_of(dim, degree), terms = bernstein_size_of(dim, dim * degree);
    workspace *work =
        memory_allocate(1, sizeof *work + (9 * most + (BERNSTEIN_DEPTH + 2) * terms) * sizeof(double));
    if (!work) return NULL;
    work->map.geometry = geometry;
    work->is_affine = degree == 1 && shape_is_simplex(geometry->cell);
    node_order_mirrored(geometry, work->mirrored);
    for (int64_t k = 0; k < 9; k++) work->slopes[k / 3][k % 3].c = work->numbers + k * most;
    work->minor.c = work->numbers + 9 * most;
    work->determinant.c = work->minor.c + terms;
    bernstein_grid_fill(dim, degree + 1, &work->grid);
    return work;
}

static vec3 slope_term(const workspace *work, int axis, int term)
{
    const bernstein *slopes = work->slopes[axis];
    return (vec3){{slopes[0].c[term], slopes[1].c[term], slopes[2].c[term]}};
}

/** The cheap test. Each column of J is a convex sum of its coefficients, which so bound each entry of J in
 * the basis `mean`. Take the least of each diagonal entry, and minus the largest size of each other one. If
 * that matrix has positive leading minors, then some scaling of the axes makes J diagonally dominant, and it
 * is never singular. */
static bool is_plainly_regular(const workspace *work, jacobian mean)
{
    for (int a = 0; a < 3; a++) mean.column[a] = vec3_scale(1 / vec3_length(mean.column[a]), mean.column[a]);
    if (!(fabs(jacobian_determinant(&mean)) > PLAIN_VOLUME)) return false;
    const jacobian dual = jacobian_dual(&mean);
    jacobian bounds = {.column[2].x[2] = 1};
    for (int a = 0; a < work->grid.dim; a++) {
        double along = INFINITY, across[2] = {0};
        const vec3 turned[3] = {dual.column[a], dual.column[(a + 1) % 3], dual.column[(a + 2) % 3]};
        for (int term = 0, n = bernstein_size(work->slopes[a]); term < n; term++) {
            const vec3 step = vec3_along(turned, slope_term(work, a, term));
            along = along < step.x[0] ? along : step.x[0];
            for (int k = 0; k < 2; k++)
                across[k] = across[k] > fabs(step.x[1 + k]) ? across[k] : fabs(step.x[1 + k]);
        }
        for (int k = 0; k < 3; k++) bounds.column[a].x[(a + k) % 3] = k ? -across[k - 1] : along;
    }
    return bounds.column[0].x[0] > 0 && vec3_cross(bounds.column[0], bounds.column[1]).x[2] > 0 &&
           jacobian_determinant(&bounds) > 0;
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
    const int dim = work->grid.dim;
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

/** How much a change of J's entries by the spacing of doubles at `place` can change its determinant. */
static double storage_noise(const jacobian *j, vec3 place)
{
    double noise = 0;
    for (int a = 0; a < 3; a++) {
        const vec3 cofactors = vec3_cross(j->column[(a + 1) % 3], j->column[(a + 2) % 3]);
        for (int x = 0; x < 3; x++)
            noise += fabs(cofactors.x[x]) * (nextafter(fabs(place.x[x]), INFINITY) - fabs(place.x[x]));
    }
    return noise;
}

/** How much a few roundings of the coordinates can change det J. Sets `flat` to the size up to which det J
 * counts as zero, which is less, so that slivers far from the origin pass. */
static double determinant_noise(const workspace *work, double *flat)
{
    double volume = 1, reach = vec3_length(work->map.origin), inverse_lengths = 0;
    jacobian longest = {.column[2].x[2] = 1};
    *flat = 0;
    for (int a = 0; a < work->grid.dim; a++) {
        double square = 0;
        for (int term = 0; term < bernstein_size(work->slopes[a]); term++) {
            const vec3 step = slope_term(work, a, term);
            if (vec3_dot(step, step) <= square) continue;
            square = vec3_dot(step, step);
            longest.column[a] = step;
        }
        if (square == 0) return 0;
        volume *= sqrt(square);
        reach += sqrt(square);
        inverse_lengths += 1 / sqrt(square);
    }
    const double noise = 4 * DBL_EPSILON * reach * inverse_lengths * volume;
    *flat = SLIVER_VOLUME * volume;
    *flat = noise < *flat ? noise : fmin(noise, fmax(*flat, storage_noise(&longest, work->map.origin)));
    return noise;
}

static verdict judge_by_determinant(workspace *work)
{
    double flat = 0;
    const double noise = determinant_noise(work, &flat);
    expand_determinant(work);
    double *c = work->determinant.c, sum = 0, largest = 0;
    const int size = bernstein_size(&work->determinant);
    for (int i = 0; i < size; i++) {
        sum += c[i];
        if (fabs(c[i]) > largest) largest = fabs(c[i]);
    }
    if (largest <= flat) return CELL_FLAT;
    for (int i = 0; sum < 0 && i < size; i++) c[i] = -c[i];
    const double slack = fmin(noise + 1e-10 * fabs(sum) / size, 1e-2 * fabs(sum) / size);
    if (bernstein_falls_below(work->determinant, -slack)) return CELL_TANGLED;
    return sum < 0 ? CELL_NEGATIVE : CELL_POSITIVE;
}

/** Sets the slopes, and returns a multiple of their mean. */
static jacobian differentiate(const element_tables *on_cube, workspace *work)
{
    const reference_cell *shape = work->map.geometry->cell;
    if (shape->tensor) return bernstein_differentiate(&work->grid, work->map.nodes, work->slopes);
    element_evaluate(on_cube, ELEMENT_VALUES, 3, (const double *)work->map.nodes, (double *)work->on_cube,
                     NULL);
    const jacobian mean = bernstein_differentiate(&work->grid, work->on_cube, work->slopes);
    for (int a = 0; a < shape->dim; a++)
        for (int b = 0; b < shape->dim; b++)
            for (int x = 0; shape->shrinks[a][b] && x < 3; x++) bernstein_deflate(&work->slopes[a][x], b);
    return mean;
}

/** The determinant of a straight simplex if its sign is beyond doubt, or else 0. */
static inline double plain_determinant(const sumac_mesh *mesh, int dim, const sumac_index *vertices)
{
    const vec3 origin = vertex_position(mesh, vertices[0]);
    jacobian edges = {.column[2].x[2] = 1};
    double least = PLAIN_VOLUME * PLAIN_VOLUME;
    for (int a = 0; a < dim; a++) {
        edges.column[a] = vec3_minus(vertex_position(mesh, vertices[1 + a]), origin);
        least *= vec3_dot(edges.column[a], edges.column[a]);
    }
    const double determinant = jacobian_determinant(&edges);
    return determinant * determinant > least && least < 1e280 ? determinant : 0;
}

static verdict judge(const sumac_mesh *mesh, int64_t cell, const element_tables *on_cube, workspace *work)
{
    const double plain = work->is_affine ? plain_determinant(mesh, mesh->dim, vertices_of(mesh, cell)) : 0;
    if (plain != 0) return plain < 0 ? CELL_NEGATIVE : CELL_POSITIVE;
    cell_map_load(mesh, cell, &work->map);
    const jacobian mean = differentiate(on_cube, work);
    const double determinant = jacobian_determinant(&mean);
    if (!(fabs(determinant) < 1e150)) return CELL_OUT_OF_RANGE;
    if (determinant == 0 || !is_plainly_regular(work, mean)) return judge_by_determinant(work);
    return determinant < 0 ? CELL_NEGATIVE : CELL_POSITIVE;
}

static void mirror(sumac_mesh *mesh, int64_t cell, const workspace *work)
{
    const element *geometry = work->map.geometry;
    sumac_index *vertices = vertices_of(mesh, cell), old[MAX_CORNERS];
    memcpy(old, vertices, shape_corners(geometry->cell) * sizeof *old);
    for (int k = 0; k < shape_corners(geometry->cell); k++) vertices[k] = old[geometry->cell->mirror[k]];
    double *nodes = curved_nodes_of(mesh, cell);
    for (int i = 0; nodes && i < geometry->n_dofs; i++)
        for (int a = 0, other = work->mirrored[i]; other > i && a < mesh->dim; a++) {
            const double held = nodes[i * mesh->dim + a];
            nodes[i * mesh->dim + a] = nodes[other * mesh->dim + a];
            nodes[other * mesh->dim + a] = held;
        }
}

static sumac_status orient_block(sumac_mesh *mesh, const cell_block *block, const element_tables *on_cube)
{
    /* The least of cell * 8 + verdict names the first faulty cell, whichever thread meets it. */
    int64_t fault = INT64_MAX;
    bool short_of_memory = false;
    // NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): it does not see the use in the pragma
    const bool large = (int64_t)block->n_cells * block->geometry->n_dofs / 8 > MESH_PARALLEL_MINIMUM;
#pragma omp parallel reduction(min : fault) reduction(|| : short_of_memory) num_threads(threads_if(large))
    {
        workspace *work = workspace_create(block->geometry);
        short_of_memory = !work;
#pragma omp for schedule(static, 256)
        for (int64_t cell = block->first_cell; cell < block->first_cell + block->n_cells; cell++) {
            if (!work || fault < INT64_MAX) continue;
            if ((cell - block->first_cell) % 256 < 252) cell_prefetch(mesh, cell + 4);
            const verdict found = judge(mesh, cell, on_cube, work);
            mesh->mirrored[cell] = found == CELL_NEGATIVE;
            if (mesh->mirrored[cell]) mirror(mesh, cell, work);
            if (found > CELL_NEGATIVE) fault = cell * 8 + found;
        }
        free(work);
    }
    if (short_of_memory) return FAIL(SUMAC_ERROR_MEMORY, "out of host memory while checking the cells");
    if (fault == INT64_MAX) return SUMAC_OK;
    const char *remedy = block->nodes && fault % 8 == CELL_TANGLED
                             ? ". If a mesh generator has curved it, let that untangle the mesh (in Gmsh, "
                               "Mesh.HighOrderOptimize = 2), or use smaller cells there"
                             : "";
    return FAIL(SUMAC_ERROR_MESH, "%s %s%s", cell_phrase(mesh, fault / 8).text, CAUSES[fault % 8], remedy);
}

sumac_status mesh_orient_cells(sumac_mesh *mesh, int64_t *n_mirrored)
{
    sumac_status status = ALLOCATE(mesh->mirrored, mesh->n_cells);
    for (int b = 0; !status && b < mesh->n_blocks; b++) {
        const element *geometry = mesh->blocks[b].geometry;
        element_tables on_cube = {0};
        status = cell_tables_on_cube(geometry, geometry->degree + 1, &on_cube);
        if (!status) status = orient_block(mesh, &mesh->blocks[b], &on_cube);
        element_tables_free(&on_cube);
    }
    for (sumac_index cell = 0; !status && cell < mesh->n_cells; cell++) *n_mirrored += mesh->mirrored[cell];
    if (*n_mirrored) return status;
    free(mesh->mirrored);
    mesh->mirrored = NULL;
    return status;
}
