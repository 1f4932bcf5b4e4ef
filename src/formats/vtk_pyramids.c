#include "formats/vtk_pyramids.h"

#include <string.h>

/** How the nodes of a hexahedron, in VTK's order, follow from those of a pyramid in ours. Starts zeroed. */
typedef struct {
    int n_from, n_to, n_new;
    int *same;       /* [n_to]: the pyramid's node at that place, or -1 */
    double *weights; /* [n_to][n_from] */
} collapse;

static void fill_collapse(const element *pyramid, const element *cube, collapse *map)
{
    const int p = pyramid->degree;
    int from[ELEMENT_MAX_DOFS], to[ELEMENT_MAX_DOFS];
    node_order_list(ORDER_VTK, pyramid, map->n_from, from);
    node_order_list(ORDER_VTK, cube, map->n_to, to);
    for (int k = 0; k < map->n_to; k++) {
        const int *at = cube->lattice[to[k]];
        const int fine[3] = {at[0] * (p - at[2]), at[1] * (p - at[2]), at[2] * p}; /* in steps of 1 / p^2 */
        double x[3], values[ELEMENT_MAX_DOFS];
        for (int a = 0; a < 3; a++) x[a] = (double)fine[a] / (p * p);
        element_tabulate(pyramid, 1, x, values, NULL);
        map->same[k] = -1;
        for (int i = 0; i < map->n_from; i++) {
            const int *own = pyramid->lattice[from[i]];
            if (own[0] * p == fine[0] && own[1] * p == fine[1] && own[2] == at[2]) map->same[k] = i;
            map->weights[k * map->n_from + i] = values[from[i]];
        }
        map->n_new += map->same[k] < 0;
    }
}

static sumac_status collapse_create(int nodes, collapse *map)
{
    const element *pyramid = NULL, *cube = NULL;
    int degree = 2;
    while (lagrange_size(&reference_pyramid, degree) < nodes) degree++;
    *map = (collapse){.n_from = nodes, .n_to = lagrange_size(&reference_hexahedron, degree)};
    sumac_status status = element_create_geometry(&reference_pyramid, degree, &pyramid);
    if (!status) status = element_create_geometry(&reference_hexahedron, degree, &cube);
    if (!status) status = ALLOCATE(map->same, map->n_to);
    if (!status) status = ALLOCATE(map->weights, (int64_t)map->n_to * nodes);
    if (!status) fill_collapse(pyramid, cube, map);
    element_destroy(pyramid);
    element_destroy(cube);
    return status;
}

/* Appends the rows of the new points to an array on the points. `values` points at its pointer. */
static sumac_status add_rows(const output_grid *grid, const collapse *map, int64_t columns, double **values)
{
    const int64_t n_cells = grid->n_pyramid_nodes / map->n_from;
    int64_t capacity = 0;
    const sumac_status status = RESERVE(*values, capacity, (grid->n_points + n_cells * map->n_new) * columns);
    double *next = *values + grid->n_points * columns;
    for (int64_t cell = 0; !status && cell < n_cells; cell++) {
        const int64_t *points = grid->pyramids + cell * map->n_from;
        for (int k = 0; k < map->n_to; k++)
            for (int64_t a = 0; map->same[k] < 0 && a < columns; a++) {
                /* Differences keep the digits of a mesh that lies far from the origin. */
                const double first = (*values)[points[0] * columns + a];
                double sum = 0;
                for (int i = 1; i < map->n_from; i++)
                    sum += map->weights[k * map->n_from + i] * ((*values)[points[i] * columns + a] - first);
                *next++ = first + sum;
            }
    }
    return status;
}

/* The block's nodes start at `first` in the grid's cells. */
static sumac_status replace_cells(output_grid *grid, grid_block *block, int64_t first, const collapse *map)
{
    const int64_t rest = first + grid->n_pyramid_nodes, growth = block->n_cells * (map->n_to - map->n_from);
    int64_t capacity = 0;
    const sumac_status status = RESERVE(grid->cells, capacity, grid->n_nodes + growth);
    if (status) return status;
    memmove(grid->cells + rest + growth, grid->cells + rest, (grid->n_nodes - rest) * sizeof *grid->cells);
    for (int64_t cell = 0; cell < block->n_cells; cell++)
        for (int k = 0; k < map->n_to; k++)
            grid->cells[first + cell * map->n_to + k] =
                map->same[k] < 0 ? grid->n_points++ : grid->pyramids[cell * map->n_from + map->same[k]];
    grid->n_nodes += growth;
    grid->point_capacity = grid->n_points * grid->dim;
    block->type = SUMAC_HEXAHEDRON;
    block->nodes = map->n_to;
    for (grid_array *array = grid->arrays; array < grid->arrays + grid->n_arrays; array++)
        if (!array->on_cells) array->table.rows = grid->n_points;
    return SUMAC_OK;
}

static sumac_status collapse_block(output_grid *grid, grid_block *block, int64_t first)
{
    collapse map = {0};
    grid->n_pyramid_nodes = block->n_cells * block->nodes;
    sumac_status status = collapse_create(block->nodes, &map);
    if (!status) status = ALLOCATE(grid->pyramids, grid->n_pyramid_nodes);
    if (!status) memcpy(grid->pyramids, grid->cells + first, grid->n_pyramid_nodes * sizeof *grid->cells);
    if (!status) status = add_rows(grid, &map, grid->dim, &grid->points);
    for (int64_t i = 0; !status && i < grid->n_arrays; i++) {
        value_table *table = &grid->arrays[i].table;
        double *values = (double *)table->values;
        if (!grid->arrays[i].on_cells)
            status = add_rows(grid, &map, table->columns ? table->columns : 1, &values);
        table->values = values;
    }
    if (!status) status = replace_cells(grid, block, first, &map);
    free(map.same);
    free(map.weights);
    return status;
}

sumac_status grid_collapse_pyramids(output_grid *grid)
{
    int64_t first = 0;
    for (grid_block *block = grid->blocks; block < grid->blocks + grid->n_blocks; block++) {
        if (block->type == SUMAC_PYRAMID && block->nodes > shape_corners(&reference_pyramid) &&
            block->n_cells)
            return collapse_block(grid, block, first);
        first += block->n_cells * block->nodes;
    }
    return SUMAC_OK;
}

sumac_status vtk_restore_pyramid(const number_array *pyramids, int64_t *taken, entity_kind *kind,
                                 const int64_t **nodes)
{
    const int degree =
        kind->shape == SHAPE_HEXAHEDRON && kind->nodes > MAX_CORNERS && (*nodes)[4] == (*nodes)[6]
            ? entity_degree(*kind)
            : 0;
    if (!degree) return SUMAC_OK;
    const int64_t count = lagrange_size(&reference_pyramid, degree), *own = pyramids->integers + *taken;
    if (count > pyramids->count - *taken ||
        memcmp(own, *nodes, shape_corners(&reference_pyramid) * sizeof *own) != 0)
        return FAIL(SUMAC_ERROR_FILE,
                    "the pyramids in " PYRAMIDS_DATASET " are damaged, or belong to another mesh");
    *kind = (entity_kind){.shape = SHAPE_PYRAMID, .nodes = count, .order = ORDER_VTK};
    *nodes = own;
    *taken += count;
    return SUMAC_OK;
}
