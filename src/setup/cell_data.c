/* The five arrays in the plain layout of sumac/cell_data.h. */
#include <inttypes.h>
#include <sumac/cell_data.h>

#include "core/options.h"
#include "core/threads.h"
#include "setup/geometry.h"
#include "setup/setup.h"

/* In the order of the update flags' bits. */
enum {
    MAP,
    POINTS,
    JXW,
    INVERSE_JACOBIANS,
    MASKS,
    ARRAY_COUNT
};

struct sumac_cell_data {
    sumac_device *device;   /* kept alive */
    cell_schedule schedule; /* whose rows are the mesh's cells */
    quadrature rule;        /* whose points have `dim` coordinates each */
    int nodes_per_cell;
    int n_nodes, n_points; /* of the tables: in each direction of a tensor cell, or else all */
    double *values, *derivatives, *halves; /* one allocation, which starts at `values` */
    device_array arrays[ARRAY_COUNT];
};

static sumac_status order_cells(const sumac_space *space, const cell_domain *domain, cell_schedule *schedule)
{
    const vector_layout layout = {
        .n_fields = 1, .spaces = {(sumac_space *)space}, .length = space_local_unknowns(space)};
    const schedule_request request = {domain, &layout, .packing = {.batch_cells = 1, .unit_cells = 1}};
    return schedule_create(&request, schedule);
}

/* Fills position k of each mirror that is not empty. */
static void fill_position(const sumac_space *space, const geometry_tables *tables, sumac_precision precision,
                          sumac_index row, int64_t k, const device_mirror *mirrors)
{
    const sumac_index number = domain_cell(tables->domain, row);
    const int n_nodes = space_element(space, number)->n_dofs;
    sumac_index *map = mirrors[MAP].host;
    uint16_t *masks = mirrors[MASKS].host;
    for (int c = 0; c < space->components && map; c++)
        space_cell_unknowns(space, number, c, map + (k * space->components + c) * n_nodes);
    if (masks) masks[k] = (uint16_t)space_cell_mask(space, number);

    void *points = mirrors[POINTS].host, *jxw = mirrors[JXW].host,
         *inverses = mirrors[INVERSE_JACOBIANS].host;
    if (!points && !jxw && !inverses) return;
    const cell_geometry cell = geometry_load(tables, row);
    const int dim = cell.dim, n = tables->n_points, entries = dim * dim * n;
    if (points) geometry_find_positions(&cell);
    for (int i = 0; i < dim && points; i++)
        for (int q = 0; q < n; q++)
            store_number(points, precision, (k * dim + i) * n + q, geometry_position(&cell, q, i));
    if (jxw || inverses) geometry_find_factors(&cell, INVERSE_FULL);
    for (int e = 0; e < entries && inverses; e++)
        store_number(inverses, precision, k * entries + e, cell.factors[e]);
    for (int q = 0; q < n && jxw; q++) store_number(jxw, precision, k * n + q, cell.factors[entries + q]);
}

static sumac_status send_arrays(const sumac_space *space, const geometry_tables *tables,
                                const sumac_cell_data_options *options, sumac_cell_data *data)
{
    const int64_t dim = space->mesh->dim, n_cells = tables->domain->n_rows;
    const int64_t at_points = tables->n_points * (int64_t)precision_size(options->precision);
    const int64_t row_bytes[ARRAY_COUNT] = {
        [MAP] = (int64_t)space->components * data->nodes_per_cell * (int64_t)sizeof(sumac_index),
        [POINTS] = dim * at_points,
        [JXW] = at_points,
        [INVERSE_JACOBIANS] = dim * dim * at_points,
        [MASKS] = sizeof(uint16_t),
    };
    device_mirror mirrors[ARRAY_COUNT] = {0};
    sumac_status status = SUMAC_OK;
    for (int a = 0; a < ARRAY_COUNT && !status; a++)
        if (!options->update || options->update >> a & 1)
            status = device_mirror_create(data->device, size_product(n_cells, row_bytes[a]), &mirrors[a]);
    if (!status) {
#pragma omp parallel for num_threads(threads_available())
        for (int64_t k = 0; k < n_cells; k++)
            fill_position(space, tables, options->precision, data->schedule.rows[k], k, mirrors);
    }
    for (int a = 0; a < ARRAY_COUNT; a++) {
        if (!status) status = device_mirror_commit(data->device, &mirrors[a], &data->arrays[a]);
        device_mirror_free(data->device, &mirrors[a]);
    }
    return status;
}

static sumac_status tabulate(const element *e, sumac_cell_data *data)
{
    const rule *line = &data->rule.line;
    data->nodes_per_cell = e->n_dofs;
    data->n_nodes = e->tensor ? e->tensor->n : e->n_dofs;
    data->n_points = e->tensor ? line->n : data->rule.n_points;
    const int64_t size = (int64_t)data->n_points * data->n_nodes,
                  half = (int64_t)data->n_nodes * data->n_nodes;
    const sumac_status status =
        ALLOCATE(data->values, e->tensor ? 2 * (size + half) : (1 + e->cell->dim) * size);
    if (status) return status;
    data->derivatives = data->values + size;
    if (e->tensor) {
        data->halves = data->derivatives + size;
        basis_tabulate(e->tensor, line->n, line->x, data->values, data->derivatives);
        for (int upper = 0; upper < 2; upper++) basis_half(e->tensor, upper, data->halves + upper * half);
    } else {
        element_tabulate(e, data->n_points, data->rule.points, data->values, data->derivatives);
    }
    return SUMAC_OK;
}

/* From a block's rows to the mesh's cells, and from three coordinates of a point to `dim`. */
static void convert_for_caller(const cell_domain *domain, sumac_cell_data *data)
{
    const int dim = domain->mesh->dim;
    sumac_index *rows = data->schedule.rows;
    for (sumac_index k = 0; k < domain->n_rows; k++) rows[k] = domain_cell(domain, rows[k]);
    for (int i = 0; i < dim * data->rule.n_points; i++)
        data->rule.points[i] = data->rule.points[i / dim * 3 + i % dim];
}

static sumac_status build(const sumac_space *space, const sumac_cell_data_options *options, int block,
                          int n_points, sumac_cell_data *data)
{
    const int degree = quadrature_degree_of(options->quadrature, n_points);
    cell_domain domain = {0};
    geometry_tables tables = {0};
    sumac_status status = domain_of_block(space, block, NULL, &domain);
    if (!status) status = domain_quadrature(&domain, options->quadrature, degree, &data->rule);
    if (!status) status = tabulate(space->blocks[block].element, data);
    if (!status) status = order_cells(space, &domain, &data->schedule);
    if (!status) status = geometry_tables_create(&domain, &data->rule, &tables);
    if (!status) status = send_arrays(space, &tables, options, data);
    if (!status) convert_for_caller(&domain, data);
    geometry_tables_free(&tables);
    domain_free(&domain);
    return status;
}

static sumac_status find_block(const sumac_mesh *mesh, int64_t cell_type, int *block)
{
    if (!cell_type && mesh->n_blocks > 1)
        return FAIL(SUMAC_ERROR_ARGUMENT,
                    "the mesh has both %s and %s, and cell data holds one shape: choose it by the option "
                    "cell_type, once for each of the mesh's blocks",
                    mesh->blocks[0].geometry->cell->plural, mesh->blocks[1].geometry->cell->plural);
    for (*block = 0; *block < mesh->n_blocks; ++*block)
        if (!cell_type || mesh->blocks[*block].geometry->cell->type == cell_type) return SUMAC_OK;
    return FAIL(SUMAC_ERROR_ARGUMENT, "the mesh has no block with the cell_type %" PRId64, cell_type);
}

sumac_status sumac_cell_data_create(sumac_device *device, const sumac_space *space,
                                    const sumac_cell_data_options *options, sumac_cell_data **data)
{
    if (REQUIRE(data)) return SUMAC_ERROR_ARGUMENT;
    *data = NULL;
    if (REQUIRE(device) || REQUIRE(space)) return SUMAC_ERROR_ARGUMENT;
    sumac_cell_data_options chosen;
    rule points;
    int block = 0;
    sumac_status status = OPTIONS_READ(chosen, options);
    if (!status) status = options_check_enum((int)chosen.update, SUMAC_UPDATE_ALL, "set of update flags");
    if (!status) status = options_check_enum((int)chosen.precision, SUMAC_FLOAT32, "precision");
    if (!status) status = find_block(space->mesh, chosen.cell_type, &block);
    if (!status) status = rule_from_options(chosen.quadrature, chosen.points, space->degree, &points);
    sumac_cell_data *created = NULL;
    if (!status) status = ALLOCATE(created, 1);
    if (status) return status;

    created->device = device_retain(device);
    status = build(space, &chosen, block, points.n, created);
    if (status)
        sumac_cell_data_destroy(created);
    else
        *data = created;
    return status;
}

void sumac_cell_data_destroy(sumac_cell_data *data)
{
    if (!data) return;
    for (int a = 0; a < ARRAY_COUNT; a++) device_free(data->device, &data->arrays[a]);
    schedule_free(&data->schedule);
    quadrature_free(&data->rule);
    free(data->values);
    sumac_device_destroy(data->device);
    free(data);
}

sumac_status sumac_cell_data_get(const sumac_cell_data *data, sumac_cell_arrays *arrays)
{
    if (!data) return info_refuse(arrays, REQUIRE(data));
    const sumac_cell_arrays ours = {
        .n_cells = data->schedule.n_batches,
        .n_colors = data->schedule.n_colors,
        .n_nodes = data->n_nodes,
        .n_points = data->n_points,
        .start = data->schedule.color_start,
        .cells = data->schedule.rows,
        .values = data->values,
        .derivatives = data->derivatives,
        .map = data->arrays[MAP].data,
        .points = data->arrays[POINTS].data,
        .jxw = data->arrays[JXW].data,
        .inverse_jacobians = data->arrays[INVERSE_JACOBIANS].data,
        .masks = data->arrays[MASKS].data,
        .halves = data->halves,
        .cell_type = data->rule.shape->type,
        .nodes_per_cell = data->nodes_per_cell,
        .points_per_cell = data->rule.n_points,
        .reference_points = data->rule.points,
        .weights = data->rule.weights,
    };
    return INFO_WRITE(arrays, ours);
}
