/* Where the unknowns lie, and functions evaluated there. */
#include <math.h>
#include <string.h>

#include "core/threads.h"
#include "space/space.h"

/* An unknown is visited in the first cell of the space's order that has it. Several threads each take a run
 * of those cells, after raising the marks of its unknowns to their own, which is higher for an earlier run.
 */
typedef struct {
    const sumac_space *space;
    int n_runs;
    _Atomic uint8_t *marks; /* [unknown]: 0 if it is not to be visited, or else n_runs less its run */
    sumac_function *function;
    sample_visitor *visit;
    void *context, *target;   /* of those two */
    double *values;           /* [components]: the function's */
    element_tables *to_nodes; /* [blocks]: the geometry at the space's nodes */
} sampling;

/* One run. */
typedef struct {
    const sampling *job;
    uint8_t mark;
    sumac_index first, end; /* in the space's order */
    element_tables to_parent;
    double geometry[3 * MESH_MAX_NODES], positions[3 * ELEMENT_MAX_DOFS], scratch[6 * ELEMENT_MAX_DOFS];
} node_walk;

/* Sets `positions`, [n_dofs][dim], to those of the nodes of the cell or of its parent. */
static void locate_nodes(node_walk *walk, sumac_index cell, bool of_parent)
{
    const sumac_space *space = walk->job->space;
    const dof_block *block = space_block_of(space, cell);
    const element_tables *own = &walk->job->to_nodes[block - space->blocks];
    if (of_parent) hanging_parent_tables(own->element, block->element, space->masks[cell], &walk->to_parent);
    mesh_cell_nodes(space->mesh, cell, walk->geometry);
    element_evaluate(of_parent ? &walk->to_parent : own, ELEMENT_VALUES, space->mesh->dim, walk->geometry,
                     walk->positions, walk->scratch);
}

/* The cell at a place in the order. */
static inline sumac_index next_cell(const sumac_space *space, int64_t place)
{
    if (place + ORDER_LOOKAHEAD < space->mesh->n_cells && !space->application_map) {
        const sumac_index later = space->cell_order[place + ORDER_LOOKAHEAD];
        const entity_map *map = &space_block_of(space, later)->map;
        __builtin_prefetch(map->first + entity_map_row(map, later));
        __builtin_prefetch(map->first + entity_map_row(map, later + 1) - 1);
        __builtin_prefetch(vertices_of(space->mesh, later));
    }
    return space->cell_order[place];
}

static void claim_cell(const node_walk *walk, sumac_index cell)
{
    const sumac_space *space = walk->job->space;
    sumac_index unknowns[ELEMENT_MAX_DOFS];
    for (int c = 0; c < space->components; c++) {
        space_cell_unknowns(space, cell, c, unknowns);
        for (int local = 0, count = space_element(space, cell)->n_dofs; local < count; local++) {
            _Atomic uint8_t *mark = &walk->job->marks[unknowns[local]];
            uint8_t before = atomic_load_explicit(mark, memory_order_relaxed);
            while (before && before < walk->mark && !space_node_hangs(space, cell, local))
                if (atomic_compare_exchange_weak(mark, &before, walk->mark)) break;
        }
    }
}

/* Visits either the nodes that hang or those that do not. */
static sumac_status visit_cell(node_walk *walk, sumac_index cell, bool hanging)
{
    const sampling *job = walk->job;
    const sumac_space *space = job->space;
    const int dim = space->mesh->dim, count = space_element(space, cell)->n_dofs;
    sumac_index of_component_0[ELEMENT_MAX_DOFS];
    unknown_sample sample = {.dim = dim};
    sumac_status status = SUMAC_OK;
    space_cell_unknowns(space, cell, 0, of_component_0);
    for (int local = 0, visited = -1; local < count; local++)
        for (int c = 0; c < space->components && !status; c++) {
            sample.unknown = c && space->application_map ? space_unknown(space, cell, c, local)
                                                         : of_component_0[local] + c;
            _Atomic uint8_t *mark = &job->marks[sample.unknown];
            if (atomic_load_explicit(mark, memory_order_relaxed) != walk->mark ||
                space_node_hangs(space, cell, local) != hanging)
                continue;
            atomic_store_explicit(mark, 0, memory_order_relaxed);
            if (visited < 0) locate_nodes(walk, cell, hanging);
            for (int a = 0; a < dim; a++) sample.x[a] = walk->positions[local * dim + a];
            if (job->function && visited != local) job->function(sample.x, job->values, job->context);
            visited = local;
            sample.component = c;
            sample.value = job->values[c];
            status = job->visit(&sample, job->target);
        }
    return status;
}

static sumac_status visit_run(node_walk *walk)
{
    sumac_status status = SUMAC_OK;
    for (sumac_index i = walk->first; i < walk->end && !status; i++)
        status = visit_cell(walk, next_cell(walk->job->space, i), false);
    return status;
}

/* The last run's mark is 1, which all unknowns have at first. */
static void visit_runs_at_once(const sampling *job, node_walk *walks)
{
#pragma omp parallel num_threads(job->n_runs)
    {
#pragma omp for
        for (int run = 0; run < job->n_runs - 1; run++)
            for (sumac_index i = walks[run].first; i < walks[run].end; i++)
                claim_cell(&walks[run], next_cell(job->space, i));
#pragma omp for
        for (int run = 0; run < job->n_runs; run++) (void)visit_run(&walks[run]);
    }
}

/* With several runs there must be no function, and no visit may fail. */
static sumac_status run_sampling(sampling *job)
{
    const sumac_space *space = job->space;
    const sumac_mesh *mesh = space->mesh;
    const int64_t n_cells = mesh->n_cells;
    node_walk *walks = NULL;
    sumac_status status = ALLOCATE(walks, job->n_runs);
    if (!status) status = ALLOCATE(job->values, space->components);
    if (!status) status = ALLOCATE(job->to_nodes, mesh->n_blocks);
    for (int b = 0; b < mesh->n_blocks && !status; b++)
        status =
            element_tables_at_nodes(mesh->blocks[b].geometry, space->blocks[b].element, &job->to_nodes[b]);
    for (int run = 0; run < job->n_runs && !status; run++) {
        walks[run].job = job;
        walks[run].mark = (uint8_t)(job->n_runs - run);
        walks[run].first = (sumac_index)(n_cells * run / job->n_runs);
        walks[run].end = (sumac_index)(n_cells * (run + 1) / job->n_runs);
    }
    if (!status && job->n_runs > 1) visit_runs_at_once(job, walks);
    if (!status && job->n_runs == 1) status = visit_run(walks);
    /* An application's cells may hang on a cell that another process has. */
    for (sumac_index cell = 0; space->masks && cell < n_cells && !status; cell++)
        if (space->masks[cell]) status = visit_cell(&walks[job->n_runs - 1], cell, true);
    for (int b = 0; job->to_nodes && b < mesh->n_blocks; b++) element_tables_free(&job->to_nodes[b]);
    free(job->to_nodes);
    free(job->values);
    free(walks);
    return status;
}

sumac_status space_sample(const sumac_space *space, bool *pending, sumac_function *function, void *context,
                          sample_visitor *visit, void *target)
{
    return run_sampling(
        &(sampling){space, 1, (_Atomic uint8_t *)pending, function, visit, context, .target = target});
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
    const int threads = threads_if(!function && space->mesh->n_cells > MESH_PARALLEL_MINIMUM);
    sampling job = {space,        threads < UINT8_MAX ? threads : UINT8_MAX, (_Atomic uint8_t *)pending,
                    function,     function ? store_value : store_position,   context,
                    .target = out};
    if (!status) status = run_sampling(&job);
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
