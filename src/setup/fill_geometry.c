#include "setup/fill.h"

/* Writes entries one after another into a record. */
typedef struct {
    void *array;
    sumac_precision precision;
    int64_t at;
    int64_t step;
} record_writer;

static void put(record_writer *writer, double number)
{
    store_number(writer->array, writer->precision, writer->at, number);
    writer->at += writer->step;
}

static int64_t record_size(const setup_request *request, int form, int n_points)
{
    const int dim = request->domain->mesh->dim;
    const int at_point = STORED_POSITION(request->frame, dim) + dim * (request->position + request->normal);
    return GEOMETRY_SIZE(form, request->frame, dim, at_point * n_points);
}

void fill_forms(const setup_request *request, const geometry_tables *tables, uint8_t *forms)
{
    const cell_domain *domain = request->domain;
#pragma omp parallel for
    for (sumac_index k = 0; k < domain->n_active; k++) {
        int form = request->least_form;
        if (form != FORM_STORED) {
            const cell_geometry cell = geometry_load(tables, domain->active[k]);
            const int needed = geometry_form(&cell);
            if (needed > form) form = needed;
        }
        forms[domain->active[k]] = (uint8_t)form;
    }
}

int64_t place_geometry(const setup_request *request, int n_points, cell_schedule *schedule)
{
    int64_t size = 0;
    for (cell_batch *batch = schedule->batches; batch < schedule->batches + schedule->n_batches; batch++) {
        batch->geometry = size;
        size += record_size(request, batch->form, n_points) * schedule->batch_cells;
    }
    return size;
}

static void put_frame(const point_geometry *point, int frame, int dim, record_writer *writer)
{
    for (int a = 0; a < dim && frame != FRAME_NONE; a++)
        for (int i = frame == FRAME_TRIANGULAR ? a : 0; i < dim; i++) put(writer, point->k[a][i]);
}

static void write_affine(const setup_request *request, const cell_geometry *cell, record_writer writer)
{
    const point_geometry centre = geometry_at_centre(cell, request->frame);
    put_frame(&centre, request->frame, cell->dim, &writer);
    put(&writer, centre.jxw);
}

static void write_multilinear(const cell_geometry *cell, record_writer writer)
{
    double monomials[8][3];
    geometry_monomials(cell, monomials);
    for (int m = 0; m < 1 << cell->dim; m++)
        for (int i = 0; i < cell->dim; i++) put(&writer, monomials[m][i]);
}

static void write_stored(const setup_request *request, const cell_geometry *cell, record_writer record)
{
    const int n_points = cell->tables->n_points, along_x = request->points.n;
    geometry_find_tangents(cell);
    if (request->position) geometry_find_positions(cell);
    for (int q = 0; q < n_points; q++) {
        const int place = request->packing.x_slowest ? q % along_x * (n_points / along_x) + q / along_x : q;
        record_writer writer = {record.array, record.precision, record.at + place * record.step,
                                n_points * record.step};
        const point_geometry point = geometry_at_point(cell, request->frame, q);
        put_frame(&point, request->frame, cell->dim, &writer);
        if (request->frame != FRAME_TRIANGULAR) put(&writer, point.jxw);
        for (int i = 0; i < cell->dim && request->position; i++) put(&writer, geometry_position(cell, q, i));
        for (int i = 0; i < cell->dim && request->normal; i++) put(&writer, point.normal[i]);
    }
}

void fill_geometry(const setup_request *request, const geometry_tables *tables, const cell_schedule *schedule,
                   void *geometry)
{
    const int lanes = request->packing.lanes;
#pragma omp parallel for schedule(dynamic, 64)
    for (sumac_index b = 0; b < schedule->n_batches; b++) {
        const cell_batch *batch = &schedule->batches[b];
        const sumac_index *rows = schedule->rows + (int64_t)b * schedule->batch_cells;
        const int64_t size = record_size(request, batch->form, tables->n_points);
        for (int s = 0; s < schedule->batch_cells; s++) {
            const cell_geometry cell = geometry_load(tables, rows[s] < 0 ? rows[0] : rows[s]);
            const record_writer writer = {geometry, request->precision,
                                          batch->geometry + record_start(s, lanes, size), lanes};
            if (batch->form == FORM_AFFINE) write_affine(request, &cell, writer);
            if (batch->form == FORM_MULTILINEAR) write_multilinear(&cell, writer);
            if (batch->form == FORM_STORED) write_stored(request, &cell, writer);
        }
    }
}
