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

typedef struct {
    const sumac_space *space;
    sumac_precision precision;
    geometry_tables tables;
    device_mirror mirrors[ARRAY_COUNT];
} plain_setup;

static sumac_status order_cells(const sumac_space *space, const cell_domain *domain, cell_schedule *schedule)
{
    vector_layout layout = {0};
    sumac_status status = layout_add_field(&layout, space, NULL);
    layout.length += space->ghosts.n_ghosts;
    if (!status)
        status = schedule_create(&(schedule_request){.domain = domain,
                                                     .written = &layout,
                                                     .packing = {.batch_cells = 1, .unit_cells = 1}},
                                 schedule);
    layout_free(&layout);
    return status;
}

static sumac_status create_mirrors(sumac_device *device, unsigned update, plain_setup *setup)
{
    const sumac_space *space = setup->space;
    const int64_t dim = space->mesh->dim;
    const int64_t at_points = setup->tables.n_points * (int64_t)precision_size(setup->precision);
    const int64_t row_bytes[ARRAY_COUNT] = {
        [MAP] = (int64_t)space->components * space->blocks[0].element->n_dofs * (int64_t)sizeof(sumac_index),
        [POINTS] = dim * at_points,
        [JXW] = at_points,
        [INVERSE_JACOBIANS] = dim * dim * at_points,
        [MASKS] = sizeof(uint16_t),
    };
    sumac_status status = SUMAC_OK;
    for (int a = 0; a < ARRAY_COUNT && !status; a++)
        if (update >> a & 1)
            status = device_mirror_create(device, size_product(space->mesh->n_cells, row_bytes[a]),
                                          &setup->mirrors[a]);
    return status;
}

static void fill_geometry_row(const plain_setup *setup, int64_t k, sumac_index number)
{
    void *points = setup->mirrors[POINTS].host, *jxw = setup->mirrors[JXW].host;
    void *inverses = setup->mirrors[INVERSE_JACOBIANS].host;
    if (!points && !jxw && !inverses) return;
    const cell_geometry cell = geometry_load(&setup->tables, number);
    const int dim = cell.dim, n = setup->tables.n_points;
    if (points) geometry_find_positions(&cell);
    for (int i = 0; i < dim && points; i++)
        for (int q = 0; q < n; q++)
            store_number(points, setup->precision, (k * dim + i) * n + q, geometry_position(&cell, q, i));
    if (!jxw && !inverses) return;
    geometry_find_factors(&cell, INVERSE_FULL);
    const int entries = dim * dim * n;
    for (int e = 0; e < entries && inverses; e++)
        store_number(inverses, setup->precision, k * entries + e, cell.factors[e]);
    for (int q = 0; q < n && jxw; q++)
        store_number(jxw, setup->precision, k * n + q, cell.factors[entries + q]);
}

static void fill_mirrors(const plain_setup *setup, const sumac_index *cells)
{
    const sumac_space *space = setup->space;
    sumac_index *map = setup->mirrors[MAP].host;
    uint16_t *masks = setup->mirrors[MASKS].host;
#pragma omp parallel for num_threads(threads_available())
    for (int64_t k = 0; k < space->mesh->n_cells; k++) {
        for (int c = 0; c < space->components && map; c++)
            space_cell_unknowns(space, cells[k], c,
                                map + (k * space->components + c) * space->blocks[0].element->n_dofs);
        if (masks) masks[k] = space->masks ? space->masks[cells[k]] : 0;
        fill_geometry_row(setup, k, cells[k]);
    }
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

    plain_setup setup = {.space = space, .precision = options->precision};
    cell_domain *domain = NULL;
    int n_domains = 0;
    quadrature grid = {0};
    sumac_status status = domains_of_cells(space, NULL, &domain, &n_domains);
    if (!status) status = order_cells(space, domain, &data->schedule);
    if (!status)
        status = domain_quadrature(domain, options->quadrature,
                                   quadrature_degree_of(options->quadrature, points->n), &grid);
    if (!status) status = geometry_tables_create(domain, &grid, &setup.tables);
    if (!status)
        status = create_mirrors(data->device, options->update ? options->update : SUMAC_UPDATE_ALL, &setup);
    if (!status) fill_mirrors(&setup, data->schedule.rows);
    for (int a = 0; a < ARRAY_COUNT; a++) {
        if (!status) status = device_mirror_commit(data->device, &setup.mirrors[a], &data->arrays[a]);
        device_mirror_free(data->device, &setup.mirrors[a]);
    }
    geometry_tables_free(&setup.tables);
    quadrature_free(&grid);
    if (n_domains) domain_free(domain);
    free(domain);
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
