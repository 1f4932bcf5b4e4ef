#include "kernels/cuda/dense/tables.h"

/* One component's table at the points of one chunk. */
typedef struct {
    const plan_component *component;
    int offset, n_points, numbers;
    int first_point;
} table_chunk;

/* The entry that joins row `row` of thread `row_thread` with DoF `dof` of thread `dof_thread`. */
static double table_entry(const plan_tables *tables, const table_chunk *chunk, int row, int row_thread,
                          int dof, int dof_thread)
{
    const plan_component *component = chunk->component;
    const int along = row % chunk->numbers + !component->value, local = dof * QUAD + dof_thread;
    const int q = chunk->first_point + row / chunk->numbers * QUAD + row_thread;
    if (q >= chunk->n_points || local >= component->n_dofs) return 0;
    return tables->numbers[chunk->offset + (along * chunk->n_points + q) * component->n_dofs + local];
}

/* The matrix from the DoFs to the rows, or `backwards`. */
static void pack_chunk(const table_chunk *chunk, int points, bool backwards, plan_tables *tables)
{
    const int rows = points * chunk->numbers, dofs = (int)divide_up(chunk->component->n_dofs, QUAD);
    double *matrix = NULL;
    if (!tables->status) tables->status = ALLOCATE(matrix, PACKED_SIZE(rows, dofs));
    for (int r = 0; r < rows * QUAD && !tables->status; r++)
        for (int d = 0; d < dofs * QUAD; d++) {
            const int row = r / QUAD, row_thread = r % QUAD, dof = d / QUAD, dof_thread = d % QUAD;
            matrix[backwards ? PACKED_ENTRY(rows, dof, dof_thread, row, row_thread)
                             : PACKED_ENTRY(dofs, row, row_thread, dof, dof_thread)] =
                table_entry(tables, chunk, row, row_thread, dof, dof_thread);
        }
    tables_append(tables, matrix, PACKED_SIZE(rows, dofs));
    free(matrix);
}

/* Returns the offset of the first chunk. */
static int pack_component(const cell_plan *plan, const plan_component *component, bool modal,
                          int chunk_points, bool backwards, plan_tables *tables)
{
    const int offset = (int)tables->count;
    table_chunk chunk = {component, modal ? component->modal : component->dense,
                         modal ? plan->n_modes : plan->n_points,
                         component->value + component->gradient * plan->dim, 0};
    for (; chunk.first_point < chunk.n_points; chunk.first_point += chunk_points * QUAD) {
        const int left = (int)divide_up(chunk.n_points - chunk.first_point, QUAD);
        pack_chunk(&chunk, left < chunk_points ? left : chunk_points, backwards, tables);
    }
    return offset;
}

/* The first of `count` components that has the same tables, or `count`. */
static int first_alike(const plan_component *component, const plan_component *list, int count)
{
    int k = 0;
    while (k < count && !components_share_tables(&list[k], component)) k++;
    return k;
}

/* The tensor cores read an output's matrix transposed, so that it can be that of an input too, and takes half
 * of the cache. Their twin would be slow at that. */
static void pack_components(const cell_plan *plan, bool modal, plan_tables *tables, dense_config *config)
{
    int *in = config->matrices[modal][0], *out = config->matrices[modal][1];
    const int points = config->chunk_points[modal];
    for (int c = 0; c < plan->n_in; c++) {
        const int k = first_alike(&plan->in[c], plan->in, c);
        in[c] = k < c ? in[k] : pack_component(plan, &plan->in[c], modal, points, false, tables);
    }
    for (int c = 0; c < plan->n_out; c++) {
        const int k = first_alike(&plan->out[c], plan->out, c),
                  input = first_alike(&plan->out[c], plan->in, plan->n_in);
        if (config->tensor_cores && input < plan->n_in)
            out[c] = in[input];
        else
            out[c] = k < c
                         ? out[k]
                         : pack_component(plan, &plan->out[c], modal, points, !config->tensor_cores, tables);
    }
}

void pack_tables_for_quads(const cell_plan *plan, plan_tables *tables, dense_config *config)
{
    const double zeros[TILE_NUMBERS] = {0};
    tables_append(tables, zeros, TILE_NUMBERS - (int)(tables->count % TILE_NUMBERS));
    for (int modal = 0; modal <= (plan->n_modes > 0); modal++) pack_components(plan, modal, tables, config);
}
