/* Where the unknowns lie, and functions evaluated there. */
#include <math.h>
#include <string.h>

#include "space/space.h"

typedef struct {
    const sumac_space *space;
    bool *pending;
    sumac_function *function;
    sample_visitor *visit;
    void *context, *target;                              /* of those two */
    element_tables to_nodes[MESH_MAX_BLOCKS], to_parent; /* the geometry at the space's nodes */
    double geometry[3 * MESH_MAX_NODES], positions[3 * ELEMENT_MAX_DOFS], scratch[6 * ELEMENT_MAX_DOFS];
    double values[]; /* [components]: the function's */
} node_walk;

/* Sets `positions`, [n_dofs][dim], to those of the nodes of the cell or of its parent. */
static void locate_nodes(node_walk *walk, sumac_index cell, bool of_parent)
{
    const sumac_space *space = walk->space;
    const dof_block *block = space_block_of(space, cell);
    const element_tables *own = &walk->to_nodes[block - space->blocks];
    if (of_parent) hanging_parent_tables(own->element, block->element, space->masks[cell], &walk->to_parent);
    mesh_cell_nodes(space->mesh, cell, walk->geometry);
    element_evaluate(of_parent ? &walk->to_parent : own, ELEMENT_VALUES, space->mesh->dim, walk->geometry,
                     walk->positions, walk->scratch);
}

/* Visits either the nodes that hang or those that do not. */
static sumac_status visit_cell(node_walk *walk, sumac_index cell, bool hanging)
{
    const sumac_space *space = walk->space;
    const int dim = space->mesh->dim, count = space_element(space, cell)->n_dofs;
    sumac_index of_component_0[ELEMENT_MAX_DOFS];
    unknown_sample sample = {.dim = dim};
    sumac_status status = SUMAC_OK;
    space_cell_unknowns(space, cell, 0, of_component_0);
    for (int local = 0, visited = -1; local < count; local++)
        for (int c = 0; c < space->components && !status; c++) {
            sample.unknown = c ? space_unknown(space, cell, c, local) : of_component_0[local];
            if (!walk->pending[sample.unknown] || space_node_hangs(space, cell, local) != hanging) continue;
            walk->pending[sample.unknown] = false;
            if (visited < 0) locate_nodes(walk, cell, hanging);
            for (int a = 0; a < dim; a++) sample.x[a] = walk->positions[local * dim + a];
            if (walk->function && visited != local) walk->function(sample.x, walk->values, walk->context);
            visited = local;
            sample.component = c;
            sample.value = walk->values[c];
            status = walk->visit(&sample, walk->target);
        }
    return status;
}

sumac_status space_sample(const sumac_space *space, bool *pending, sumac_function *function, void *context,
                          sample_visitor *visit, void *target)
{
    const sumac_mesh *mesh = space->mesh;
    node_walk *walk = memory_allocate(1, sizeof *walk + (size_t)space->components * sizeof *walk->values);
    if (!walk) return SUMAC_ERROR_MEMORY;
    walk->space = space;
    walk->pending = pending;
    walk->function = function;
    walk->visit = visit;
    walk->context = context;
    walk->target = target;
    sumac_status status = SUMAC_OK;
    for (int b = 0; b < mesh->n_blocks && !status; b++)
        status =
            element_tables_at_nodes(mesh->blocks[b].geometry, space->blocks[b].element, &walk->to_nodes[b]);
    for (sumac_index i = 0; i < mesh->n_cells && !status; i++)
        status = visit_cell(walk, space->cell_order[i], false);
    /* An application's cells may hang on a cell that another process has. */
    for (sumac_index cell = 0; cell < mesh->n_cells && !status; cell++)
        if (space_cell_mask(space, cell)) status = visit_cell(walk, cell, true);
    for (int b = 0; b < mesh->n_blocks; b++) element_tables_free(&walk->to_nodes[b]);
    free(walk);
    return status;
}

static sumac_status store_position(const unknown_sample *sample, void *positions)
{
    for (int a = 0; a < sample->dim; a++)
        ((double *)positions)[(int64_t)sample->unknown * sample->dim + a] = sample->x[a];
    return SUMAC_OK;
}

static sumac_status store_value(const unknown_sample *sample, void *values)
{
    ((double *)values)[sample->unknown] = sample->value;
    return SUMAC_OK;
}

/* Sets `out` to the function's value for each unknown, or without one to its position. An unknown that no
 * cell has gets the value 0, and the position NaN. */
static sumac_status sample_all(const sumac_space *space, sumac_function *function, void *context, double *out,
                               int64_t length)
{
    const int64_t width = function ? 1 : space->mesh->dim;
    bool *pending = NULL;
    sumac_status status = space_check_array(out, function ? "the array of values" : "the array of positions",
                                            length, space->n_unknowns * width);
    if (!status) status = ALLOCATE(pending, space_local_unknowns(space));
    if (!status) memset(pending, true, (size_t)space->n_unknowns);
    if (!status)
        status =
            space_sample(space, pending, function, context, function ? store_value : store_position, out);
    for (int64_t u = 0; u < space->n_unknowns && !status; u++)
        for (int a = 0; a < width && pending[u]; a++) out[u * width + a] = function ? 0 : NAN;
    free(pending);
    return status;
}

sumac_status sumac_space_get_positions(const sumac_space *space, double *positions, int64_t length)
{
    return space ? sample_all(space, NULL, NULL, positions, length) : REQUIRE(space);
}

sumac_status sumac_space_interpolate(const sumac_space *space, sumac_function *function, void *context,
                                     double *values, int64_t length)
{
    if (REQUIRE(space) || REQUIRE(function)) return SUMAC_ERROR_ARGUMENT;
    return sample_all(space, function, context, values, length);
}
