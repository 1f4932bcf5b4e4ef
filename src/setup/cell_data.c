/* The five arrays in the plain layout of sumac/cell_data.h. */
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
    sumac_device *device; /* kept alive */
    cell_schedule schedule;
    int n_nodes, n_points;
    double values[BASIS_MAX * BASIS_MAX];
    double derivatives[BASIS_MAX * BASIS_MAX];
    double halves[2 * BASIS_MAX * BASIS_MAX];
    device_array arrays[ARRAY_COUNT];
};

static sumac_status order_cells(const sumac_space *space, const cell_domain *domain, cell_schedule *schedule)
{
    const vector_layout layout = {
        .n_fields = 1, .spaces = {(sumac_space *)space}, .length = space_local_unknowns(space)};
    const schedule_request request = {domain, &layout, .packing = {.batch_cells = 1, .unit_cells = 1}};
    return schedule_create(&request, schedule);
}

/* Fills row k of each mirror that is not empty. */
static void fill_row(const sumac_space *space, const geometry_tables *tables, sumac_precision precision,
                     sumac_index number, int64_t k, const device_mirror *mirrors)
{
    sumac_index *map = mirrors[MAP].host;
    uint16_t *masks = mirrors[MASKS].host;
    for (int c = 0; c < space->components && map; c++)
        space_cell_unknowns(space, number, c,
                            map + (k * space->components + c) * space->blocks[0].element->n_dofs);
    if (masks) masks[k] = space->masks ? space->masks[number] : 0;

    void *points = mirrors[POINTS].host, *jxw = mirrors[JXW].host,
         *inverses = mirrors[INVERSE_JACOBIANS].host;
    if (!points && !jxw && !inverses) return;
    const cell_geometry cell = geometry_load(tables, number);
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
    const int64_t dim = space->mesh->dim, n_cells = space->mesh->n_cells;
    const int64_t at_points = tables->n_points * (int64_t)precision_size(options->precision);
    const int64_t row_bytes[ARRAY_COUNT] = {
        [MAP] = (int64_t)space->components * space->blocks[0].element->n_dofs * (int64_t)sizeof(sumac_index),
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
            fill_row(space, tables, options->precision, data->schedule.rows[k], k, mirrors);
    }
    for (int a = 0; a < ARRAY_COUNT; a++) {
        if (!status) status = device_mirror_commit(data->device, &mirrors[a], &data->arrays[a]);
        device_mirror_free(data->device, &mirrors[a]);
    }
    return status;
}

static sumac_status build(const sumac_space *space, const sumac_cell_data_options *options,
                          const rule *points, sumac_cell_data *data)
{
    const rule nodes = *space->blocks[0].element->tensor;
    data->n_nodes = nodes.n;
    data->n_points = points->n;
    basis_tabulate(&nodes, points->n, points->x, data->values, data->derivatives);
    basis_half(&nodes, 0, data->halves);
    basis_half(&nodes, 1, data->halves + (ptrdiff_t)nodes.n * nodes.n);

    /* The mesh has one block, so its rows are its cells. */
    const sumac_index n_cells = space->mesh->n_cells;
    const cell_domain domain = {space->mesh, .side = WHOLE_CELL, .n_rows = n_cells, .n_active = n_cells,
                                .active = space->cell_order};
    const int degree = quadrature_degree_of(options->quadrature, points->n);
    quadrature grid = {0};
    geometry_tables tables = {0};
    sumac_status status = order_cells(space, &domain, &data->schedule);
    if (!status) status = domain_quadrature(&domain, options->quadrature, degree, &grid);
    if (!status) status = geometry_tables_create(&domain, &grid, &tables);
    if (!status) status = send_arrays(space, &tables, options, data);
    geometry_tables_free(&tables);
    quadrature_free(&grid);
    return status;
}

sumac_status sumac_cell_data_create(sumac_device *device, const sumac_space *space,
                                    const sumac_cell_data_options *options, sumac_cell_data **data)
{
    if (REQUIRE(data)) return SUMAC_ERROR_ARGUMENT;
    *data = NULL;
    if (REQUIRE(device) || REQUIRE(space)) return SUMAC_ERROR_ARGUMENT;
    sumac_cell_data_options chosen;
    rule points;
    sumac_status status = OPTIONS_READ(chosen, options);
    if (!status) status = options_check_enum((int)chosen.update, SUMAC_UPDATE_ALL, "set of update flags");
    if (!status) status = options_check_enum((int)chosen.precision, SUMAC_FLOAT32, "precision");
    if (!status) status = mesh_require_tensor(space->mesh, "sumac_cell_data");
    if (!status) status = rule_from_options(chosen.quadrature, chosen.points, space->degree, &points);
    sumac_cell_data *created = NULL;
    if (!status) status = ALLOCATE(created, 1);
    if (status) return status;

    created->device = device_retain(device);
    status = build(space, &chosen, &points, created);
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
    };
    return INFO_WRITE(arrays, ours);
}
