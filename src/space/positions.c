/* Where the unknowns lie, and functions evaluated there. */
#include <math.h>
#include <string.h>

#include "space/space.h"

typedef struct {
    const sumac_space *space;
    bool *pending;
    node_visitor *visit;
    void *context;
    element_tables to_nodes[MESH_MAX_BLOCKS], to_parent; /* the geometry at the space's nodes */
    double geometry[3 * MESH_MAX_NODES], positions[3 * ELEMENT_MAX_DOFS], scratch[6 * ELEMENT_MAX_DOFS];
    sumac_index unknowns[]; /* [components] */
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

static bool take_pending(node_walk *walk, sumac_index cell, int local, sumac_index of_component_0)
{
    const sumac_space *space = walk->space;
    bool any = false;
    for (int c = 0; c < space->components; c++) {
        const sumac_index unknown = c ? space_unknown(space, cell, c, local) : of_component_0;
        walk->unknowns[c] = walk->pending[unknown] ? unknown : -1;
        if (!walk->pending[unknown]) continue;
        walk->pending[unknown] = false;
        any = true;
    }
    return any;
}

/* Visits either the nodes that hang or those that do not. */
static void visit_cell(node_walk *walk, sumac_index cell, bool hanging)
{
    const sumac_space *space = walk->space;
    const int dim = space->mesh->dim, count = space_element(space, cell)->n_dofs;
    sumac_index unknowns[ELEMENT_MAX_DOFS];
    bool located = false;
    space_cell_unknowns(space, cell, 0, unknowns);
    for (int local = 0; local < count; local++) {
        if (space_node_hangs(space, cell, local) != hanging) continue;
        if (!take_pending(walk, cell, local, unknowns[local])) continue;
        if (!located) locate_nodes(walk, cell, hanging);
        located = true;
        double x[3] = {0};
        for (int a = 0; a < dim; a++) x[a] = walk->positions[local * dim + a];
        walk->visit(x, walk->unknowns, walk->context);
    }
}

sumac_status space_visit_nodes(const sumac_space *space, bool *pending, node_visitor *visit, void *context)
{
    const sumac_mesh *mesh = space->mesh;
    node_walk *walk = memory_allocate(1, sizeof *walk + (size_t)space->components * sizeof *walk->unknowns);
    if (!walk) return SUMAC_ERROR_MEMORY;
    walk->space = space;
    walk->pending = pending;
    walk->visit = visit;
    walk->context = context;
    sumac_status status = SUMAC_OK;
    for (int b = 0; b < mesh->n_blocks && !status; b++)
        status =
            element_tables_at_nodes(mesh->blocks[b].geometry, space->blocks[b].element, &walk->to_nodes[b]);
    for (sumac_index i = 0; i < mesh->n_cells && !status; i++) visit_cell(walk, space->cell_order[i], false);
    /* An application's cells may hang on a cell that another process has. */
    for (sumac_index cell = 0; cell < mesh->n_cells && !status; cell++)
        if (space_cell_mask(space, cell)) visit_cell(walk, cell, true);
    for (int b = 0; b < mesh->n_blocks; b++) element_tables_free(&walk->to_nodes[b]);
    free(walk);
    return status;
}

typedef struct {
    const sumac_space *space;
    double *out;
    sumac_function *function;
    void *context;
    double *values; /* [components] */
} sampler;

/* Visits every unknown. One that no cell has gets `width` times the value `absent`. */
static sumac_status sample_all(sampler *samples, node_visitor *visit, int width, double absent)
{
    const sumac_index n_unknowns = samples->space->n_unknowns;
    bool *pending = NULL;
    sumac_status status = ALLOCATE(pending, space_local_unknowns(samples->space));
    if (!status) memset(pending, true, (size_t)n_unknowns);
    if (!status) status = space_visit_nodes(samples->space, pending, visit, samples);
    for (int64_t u = 0; u < n_unknowns && !status; u++)
        for (int a = 0; a < width && pending[u]; a++) samples->out[u * width + a] = absent;
    free(pending);
    return status;
}

static void store_position(const double x[3], const sumac_index *unknowns, void *context)
{
    const sampler *samples = context;
    const int dim = samples->space->mesh->dim;
    for (int c = 0; c < samples->space->components; c++)
        for (int a = 0; a < dim && unknowns[c] >= 0; a++) samples->out[(int64_t)unknowns[c] * dim + a] = x[a];
}

static void store_values(const double x[3], const sumac_index *unknowns, void *context)
{
    const sampler *samples = context;
    samples->function(x, samples->values, samples->context);
    for (int c = 0; c < samples->space->components; c++)
        if (unknowns[c] >= 0) samples->out[unknowns[c]] = samples->values[c];
}

sumac_status sumac_space_get_positions(const sumac_space *space, double *positions, int64_t length)
{
    sumac_status status = REQUIRE(space);
    if (status) return status;
    const int dim = space->mesh->dim;
    status = space_check_array(positions, "the array of positions", length, (int64_t)space->n_unknowns * dim);
    if (status) return status;
    return sample_all(&(sampler){.space = space, .out = positions}, store_position, dim, NAN);
}

sumac_status sumac_space_interpolate(const sumac_space *space, sumac_function *function, void *context,
                                     double *values, int64_t length)
{
    sampler samples = {.space = space, .out = values, .function = function, .context = context};
    sumac_status status = REQUIRE(space);
    if (!status) status = REQUIRE(function);
    if (!status) status = space_check_array(values, "the array of values", length, space->n_unknowns);
    if (!status) status = ALLOCATE(samples.values, space->components);
    if (!status) status = sample_all(&samples, store_values, 1, 0);
    free(samples.values);
    return status;
}
