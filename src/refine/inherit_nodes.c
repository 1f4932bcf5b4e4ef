/* The curved nodes that children take from their parent, and a parent from its children. */
#include <string.h>

#include "core/threads.h"
#include "refine/generation.h"
#include "refine/nested.h"

/** For the parents of one block: [split or joined][way][child]. Each is owned, and NULL if it is not used. */
typedef nested_nodes *block_tables[2][SPLIT_WAYS][MAX_CHILDREN];

static nested_nodes **tables_of(const generation *g, block_tables *tables, sumac_index cell, int child)
{
    const int64_t block = mesh_block_of(g->made, g->first[cell]) - g->made->blocks;
    return &tables[block][g->marks[cell] == SUMAC_COARSEN][g->steps[cell].split.way][child];
}

static sumac_status add_tables(const generation *g, block_tables *tables, sumac_index cell, int child)
{
    const bool joined = g->marks[cell] == SUMAC_COARSEN;
    const cell_split split = g->steps[cell].split;
    nested_nodes **own = tables_of(g, tables, cell, child);
    const cell_block *to = mesh_block_of(g->made, joined ? g->first[cell] : generation_child(g, cell, child));
    if (*own || !to->nodes) return SUMAC_OK;
    cell_placement placement = split_placement(split, child);
    if (joined) placement = placement_inverse(&placement);
    const sumac_status status = ALLOCATE(*own, 1);
    return status ? status
                  : nested_nodes_find(mesh_block_of(g->old, cell)->geometry, to->geometry, &placement, *own);
}

static void interpolate(const generation *g, const nested_nodes *tables, sumac_index from, sumac_index to)
{
    const int dim = g->old->dim;
    double known[MESH_MAX_NODES * 3], found[MESH_MAX_NODES * 3], scratch[2 * MESH_MAX_NODES * 3];
    double *nodes = curved_nodes_of(g->made, to);
    if (!nodes) return;
    mesh_cell_nodes(g->old, from, known);
    element_evaluate(&tables->tables, ELEMENT_VALUES, dim, known, found, scratch);
    for (int i = 0; i < tables->tables.n_points; i++)
        memcpy(nodes + tables->nodes[i] * dim, found + i * dim, dim * sizeof *nodes);
}

/** A node that several children have comes from the first. */
static void collect(const generation *g, block_tables *tables, sumac_index member)
{
    if (g->families.next[member] >= 0) collect(g, tables, g->families.next[member]);
    interpolate(g, *tables_of(g, tables, member, g->steps[member].child), member, g->first[member]);
}

static void fill_nodes(const generation *g, block_tables *tables)
{
#pragma omp parallel for schedule(dynamic, 256)                                                              \
    num_threads(threads_if(g->made->n_cells > MESH_PARALLEL_MINIMUM))
    for (sumac_index cell = 0; cell < g->old->n_cells; cell++) {
        if (g->marks[cell] == SUMAC_KEEP && curved_nodes_of(g->old, cell))
            mesh_cell_nodes(g->old, cell, curved_nodes_of(g->made, g->first[cell]));
        if (g->marks[cell] == SUMAC_COARSEN && g->families.leaders[cell] == cell) collect(g, tables, cell);
        for (int child = 0; g->marks[cell] == SUMAC_REFINE && child < split_size(g->steps[cell].split);
             child++)
            interpolate(g, *tables_of(g, tables, cell, child), cell, generation_child(g, cell, child));
    }
}

sumac_status generation_inherit_nodes(const generation *g)
{
    if (!mesh_is_curved(g->made)) return SUMAC_OK;
    block_tables tables[MESH_MAX_BLOCKS] = {0};
    sumac_status status = SUMAC_OK;
    for (sumac_index cell = 0; !status && cell < g->old->n_cells; cell++) {
        if (g->marks[cell] == SUMAC_COARSEN) status = add_tables(g, tables, cell, g->steps[cell].child);
        for (int child = 0;
             !status && g->marks[cell] == SUMAC_REFINE && child < split_size(g->steps[cell].split); child++)
            status = add_tables(g, tables, cell, child);
    }
    if (!status) fill_nodes(g, tables);
    for (int b = 0; b < MESH_MAX_BLOCKS; b++)
        for (int way = 0; way < 2 * SPLIT_WAYS; way++)
            for (int child = 0; child < MAX_CHILDREN; child++) {
                nested_nodes *own = tables[b][way % 2][way / 2][child];
                if (own) element_tables_free(&own->tables);
                free(own);
            }
    return status;
}
