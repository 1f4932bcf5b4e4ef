#include <float.h>

#include "core/threads.h"
#include "setup/fill.h"
#include "setup/tensor/multilinear.h"

/* Writes entries one after another into a record. */
typedef struct {
    void *array;
    sumac_precision precision;
    int64_t at;
    int64_t step;
} record_writer;

/* The numbers stand `stride` apart. */
static void put(record_writer *writer, const double *numbers, int count, ptrdiff_t stride)
{
    const record_writer to = *writer;
    for (int k = 0; k < count; k++)
        store_number(to.array, to.precision, to.at + k * to.step, numbers[k * stride]);
    writer->at += count * to.step;
}

static int64_t record_size(const setup_request *request, int storage, int n_points)
{
    const int dim = request->domain->mesh->dim;
    const int at_point =
        STORED_POSITION(request->inverse_kind, dim) + dim * (request->position + request->normal);
    return GEOMETRY_SIZE(storage, request->inverse_kind, dim, at_point * n_points);
}

/* The multilinear kernels multiply by cofactors twice before they divide by the determinant, which needs room
 * in float32. */
static bool may_be_multilinear(const setup_request *request, const cell_geometry *cell)
{
    if (!cell->element->tensor) return false;
    return request->precision == SUMAC_FLOAT64 || request->inverse_kind == INVERSE_NONE ||
           size_is_moderate(geometry_size(cell));
}

void choose_storages(const setup_request *request, const geometry_tables *tables, uint8_t *storages)
{
    const cell_domain *domain = request->domain;
    const bool linear = tables->basis.element->n_dofs == domain->mesh->dim + 1; /* so all cells are affine */
#pragma omp parallel for num_threads(threads_available())
    for (sumac_index k = 0; k < domain->n_active; k++) {
        int storage = request->least_storage;
        if (storage != GEOMETRY_STORED && (storage != GEOMETRY_AFFINE || !linear)) {
            geometry_prefetch(tables, domain->active, k, domain->n_active);
            const cell_geometry cell = geometry_load(tables, domain->active[k]);
            const int needed = geometry_storage(&cell);
            if (needed > storage) storage = needed;
            if (storage == GEOMETRY_MULTILINEAR && !may_be_multilinear(request, &cell))
                storage = GEOMETRY_STORED;
        }
        storages[domain->active[k]] = (uint8_t)storage;
    }
}

static void write_affine(const setup_request *request, const cell_geometry *cell, record_writer writer)
{
    geometry_find_affine(cell, request->inverse_kind);
    put(&writer, cell->factors, INVERSE_ENTRIES(request->inverse_kind, cell->dim) + 1, 1);
}

/* Of an affine cell whose factors have the triangular K, up to rounding. */
static bool has_right_angles(const cell_geometry *cell)
{
    double k[3][3] = {{0}};
    const double *entry = cell->factors;
    for (int a = 0; a < cell->dim; a++)
        for (int i = a; i < cell->dim; i++) k[a][i] = fabs(*entry++);
    bool right = true;
    for (int a = 0; a < cell->dim; a++)
        for (int i = a + 1; i < cell->dim; i++) right &= k[a][i] <= 8 * DBL_EPSILON * fmin(k[a][a], k[i][i]);
    return right;
}

static void write_multilinear(const cell_geometry *cell, record_writer writer)
{
    monomials map = multilinear_map(cell);
    for (int i = 0; i < cell->dim; i++) map.at[0].x[i] += cell->origin[i];
    for (int m = 0; m < map.count; m++) put(&writer, map.at[m].x, cell->dim, 1);
}

/* One entry at all points, which stand `stride` apart in the order of the rule. */
static void put_points(const setup_request *request, record_writer *writer, const double *numbers,
                       int n_points, ptrdiff_t stride)
{
    const int runs = request->packing.x_slowest ? request->quadrature->line.n : 1;
    for (int x = 0; x < runs; x++) put(writer, numbers + x * stride, n_points / runs, runs * stride);
}

static void write_stored(const setup_request *request, const cell_geometry *cell, record_writer writer)
{
    const int dim = cell->dim, n = cell->tables->n_points;
    double *row = cell->factors;
    geometry_find_factors(cell, request->inverse_kind);
    for (int e = 0; e < STORED_POSITION(request->inverse_kind, dim); e++, row += n)
        put_points(request, &writer, row, n, 1);
    if (request->position) geometry_find_positions(cell);
    for (int i = 0; i < dim && request->position; i++)
        put_points(request, &writer, cell->positions + i, n, dim);
    for (int i = 0; i < dim * n && request->normal && cell->inward; i++) row[i] = -row[i];
    for (int i = 0; i < dim && request->normal; i++, row += n) put_points(request, &writer, row, n, 1);
}

static void fill_geometry(const setup_request *request, const geometry_tables *tables,
                          cell_schedule *schedule, void *geometry)
{
    const int lanes = schedule_has_patches(schedule) ? schedule->batch_cells : request->packing.lanes;
    bool separable = domain_shape(request->domain)->tensor && request->inverse_kind != INVERSE_FULL;
#pragma omp parallel for schedule(dynamic, schedule->batch_cells < 64 ? 64 : 4) reduction(& : separable) num_threads(threads_available())
    for (sumac_index b = 0; b < schedule->n_batches; b++) {
        const cell_batch *batch = &schedule->batches[b];
        const sumac_index *rows = schedule->rows + (int64_t)b * schedule->batch_cells;
        const int64_t size = record_size(request, batch->storage, tables->n_points);
        for (int s = 0; s < schedule->batch_cells; s++) {
            geometry_prefetch(tables, schedule->rows, rows + s - schedule->rows,
                              schedule_positions(schedule));
            const cell_geometry cell = geometry_load(tables, rows[s] < 0 ? rows[0] : rows[s]);
            const record_writer writer = {geometry, request->precision,
                                          batch->geometry + record_start(s, lanes, size), lanes};
            if (batch->storage == GEOMETRY_AFFINE) write_affine(request, &cell, writer);
            if (batch->storage == GEOMETRY_MULTILINEAR) write_multilinear(&cell, writer);
            if (batch->storage == GEOMETRY_STORED) write_stored(request, &cell, writer);
            separable &= batch->storage == GEOMETRY_AFFINE &&
                         (request->inverse_kind != INVERSE_TRIANGULAR || has_right_angles(&cell));
        }
    }
    schedule->separable = separable;
}

sumac_status send_geometry(const setup_request *request, const geometry_tables *tables, cell_setup *out)
{
    cell_schedule *schedule = &out->schedule;
    int64_t numbers = 0;
    for (cell_batch *batch = schedule->batches; batch < schedule->batches + schedule->n_batches; batch++) {
        batch->geometry = numbers;
        numbers += record_size(request, batch->storage, tables->n_points) * schedule->batch_cells;
    }
    device_mirror mirror = {0};
    const sumac_status status = device_mirror_create(
        request->device, size_product(numbers, (int64_t)precision_size(request->precision)), &mirror);
    if (status) return status;
    fill_geometry(request, tables, schedule, mirror.host);
    return device_mirror_commit(request->device, &mirror, &out->geometry);
}
