/* Where the unknowns lie, and functions evaluated there. */
#include <math.h>
#include <string.h>

#include "element/basis_1d.h"
#include "space/space.h"
#include "space/tensor/nodes.h"

enum {
    TABLE_MAX = BASIS_MAX * BASIS_MAX
};

typedef struct {
    const sumac_space *space;
    bool *pending;
    node_visitor *visit;
    void *context;
    /* From the geometry's nodes to the cell's own, and to those of its parent if it is the lower or upper
     * half. */
    double to_nodes[TABLE_MAX];
    double to_parent[2][TABLE_MAX];
    double *buffers[2];    /* each [CELL_NODES_MAX][3] */
    sumac_index *unknowns; /* [components] */
} node_walk;

static void fill_tables(node_walk *walk)
{
    const rule geometry = rule_equispaced(walk->space->mesh->geometry_degree + 1);
    const rule nodes = rule_create(SUMAC_LOBATTO, walk->space->degree + 1);
    basis_tabulate(&geometry, nodes.n, nodes.x, walk->to_nodes, NULL);
    for (int upper = 0; upper < 2; upper++) {
        double points[BASIS_MAX] = {0};
        for (int i = 0; i < nodes.n; i++) points[i] = 2 * nodes.x[i] - upper;
        basis_tabulate(&geometry, nodes.n, points, walk->to_parent[upper], NULL);
    }
}

/* The positions, [nodes_per_cell][dim], of the nodes of the cell or of its parent. */
static const double *locate_nodes(const node_walk *walk, sumac_index cell, bool of_parent)
{
    const sumac_mesh *mesh = walk->space->mesh;
    const int rows = walk->space->degree + 1, columns = mesh->geometry_degree + 1;
    const unsigned mask = space_cell_mask(walk->space, cell);
    mesh_cell_nodes(mesh, cell, walk->buffers[0]);
    for (int a = 0; a < mesh->dim; a++) {
        const double *table = of_parent ? walk->to_parent[(mask & SUMAC_MASK_UPPER(a)) != 0] : walk->to_nodes;
        basis_contract(table, rows, columns, mesh->dim * int_power(rows, a),
                       int_power(columns, mesh->dim - 1 - a), walk->buffers[a & 1], walk->buffers[~a & 1]);
    }
    return walk->buffers[mesh->dim & 1];
}

static bool take_pending(const node_walk *walk, sumac_index cell, int slot)
{
    bool any = false;
    for (int c = 0; c < walk->space->components; c++) {
        const sumac_index unknown = space_unknown(walk->space, cell, c, slot);
        walk->unknowns[c] = walk->pending[unknown] ? unknown : -1;
        if (!walk->pending[unknown]) continue;
        walk->pending[unknown] = false;
        any = true;
    }
    return any;
}

/* Visits either the slots that hang or those that do not. */
static void visit_cell(const node_walk *walk, sumac_index cell, bool hanging)
{
    const sumac_space *space = walk->space;
    const int dim = space->mesh->dim;
    const unsigned mask = space_cell_mask(space, cell);
    const double *positions = NULL;
    for (int slot = 0; slot < space->nodes_per_cell; slot++) {
        if (mask && local_node_hangs(mask, space->degree, dim, slot) != hanging) continue;
        if (!take_pending(walk, cell, slot)) continue;
        if (!positions) positions = locate_nodes(walk, cell, hanging);
        double x[3] = {0};
        for (int a = 0; a < dim; a++) x[a] = positions[slot * dim + a];
        walk->visit(x, walk->unknowns, walk->context);
    }
}

sumac_status space_visit_nodes(const sumac_space *space, bool *pending, node_visitor *visit, void *context)
{
    node_walk walk = {.space = space, .pending = pending, .visit = visit, .context = context};
    sumac_status status = ALLOCATE(walk.buffers[0], (int64_t)3 * CELL_NODES_MAX);
    if (!status) status = ALLOCATE(walk.buffers[1], (int64_t)3 * CELL_NODES_MAX);
    if (!status) status = ALLOCATE(walk.unknowns, space->components);
    if (!status) {
        fill_tables(&walk);
        for (sumac_index i = 0; i < space->mesh->n_cells; i++) visit_cell(&walk, space->cell_order[i], false);
        /* A host's cells may hang on a cell that another process has. */
        for (sumac_index cell = 0; cell < space->mesh->n_cells; cell++)
            if (space_cell_mask(space, cell)) visit_cell(&walk, cell, true);
    }
    free(walk.buffers[0]);
    free(walk.buffers[1]);
    free(walk.unknowns);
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
