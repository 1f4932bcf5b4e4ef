#include "io/grid_pieces.h"

#include <stdio.h>
#include <string.h>

#include "comm/mail.h"

typedef struct {
    char name[256];
    bool on_cells;
    value_type type;
    int64_t columns;
} array_kind;

/* On rank 0, all that the joined grid points to. */
typedef struct {
    comm_mail kinds;
    void *points, *cells, *piece_points, *piece_cells;
    grid_array *arrays;
    int n_arrays;
} joined_grid;

static sumac_status list_kinds(sumac_comm *comm, sumac_status status, const output_grid *own,
                               comm_mail *kinds)
{
    comm_mail ours = MAIL_OF(array_kind);
    for (int k = 0; !status && k < own->n_arrays; k++) {
        const grid_array *array = &own->arrays[k];
        array_kind kind = {"", array->on_cells, array->table.type, array->table.columns};
        (void)snprintf(kind.name, sizeof kind.name, "%s", array->name);
        status = mail_add(&ours, MAIL_TO_ALL, &kind);
    }
    status = mail_deliver(comm, status, &ours, kinds);
    mail_free(&ours);
    return status;
}

static const grid_array *find_array(const grid_array *arrays, int count, const array_kind *kind)
{
    for (int k = 0; k < count; k++)
        if (arrays[k].on_cells == kind->on_cells && !strcmp(arrays[k].name, kind->name)) return &arrays[k];
    return NULL;
}

static sumac_status join_array(sumac_comm *comm, const output_grid *own, const array_kind *kind,
                               grid_array *joined)
{
    const grid_array *ours = find_array(own->arrays, own->n_arrays, kind);
    const int64_t row_bytes = (kind->columns ? kind->columns : 1) * (int64_t)value_size(kind->type);
    const int64_t bytes = (kind->on_cells ? own->n_cells : own->n_points) * row_bytes;
    char *zeros = NULL;
    void *all = NULL;
    int64_t all_bytes = 0;
    sumac_status status = ours ? SUMAC_OK : ALLOCATE(zeros, bytes);
    status = comm_collect(comm, status, false, ours ? ours->table.values : zeros, bytes, &all, &all_bytes);
    *joined =
        (grid_array){kind->name, kind->on_cells, {kind->type, all_bytes / row_bytes, kind->columns, all}};
    free(zeros);
    return status;
}

static sumac_status join_cells(sumac_comm *comm, sumac_status status, const output_grid *own,
                               joined_grid *joined, output_grid *grid)
{
    const int64_t point_bytes = 8 * (int64_t)own->dim,
                  cell_bytes = 8 * (int64_t)int_power(own->degree + 1, own->dim);
    const int64_t count_bytes = own->n_cells ? 8 : 0;
    int64_t bytes[3] = {0};
    status = comm_collect(comm, status, false, own->points, own->n_points * point_bytes, &joined->points,
                          &bytes[0]);
    status =
        comm_collect(comm, status, false, own->cells, own->n_cells * cell_bytes, &joined->cells, &bytes[1]);
    status = comm_collect(comm, status, false, &own->n_points, count_bytes, &joined->piece_points, &bytes[2]);
    status = comm_collect(comm, status, false, &own->n_cells, count_bytes, &joined->piece_cells, &bytes[2]);
    *grid = *own;
    grid->points = joined->points;
    grid->n_points = bytes[0] / point_bytes;
    grid->cells = joined->cells;
    grid->n_cells = bytes[1] / cell_bytes;
    grid->n_pieces = bytes[2] / 8;
    grid->piece_points = joined->piece_points;
    grid->piece_cells = joined->piece_cells;
    return status;
}

sumac_status grid_write_pieces(sumac_comm *comm, sumac_status status, const output_grid *own,
                               const char *path, const sumac_write_options *options)
{
    if (status) return status;
    joined_grid joined = {0};
    output_grid grid;
    status = join_cells(comm, status, own, &joined, &grid);
    status = list_kinds(comm, status, own, &joined.kinds);
    if (!status) status = ALLOCATE(joined.arrays, joined.kinds.count);
    for (int64_t k = 0; !status && k < joined.kinds.count; k++)
        if (!find_array(joined.arrays, joined.n_arrays, mail_item(&joined.kinds, k)))
            status = join_array(comm, own, mail_item(&joined.kinds, k), &joined.arrays[joined.n_arrays++]);
    grid.arrays = joined.arrays;
    grid.n_arrays = joined.n_arrays;
    if (!status && comm_rank(comm) == 0) status = grid_write(&grid, path, options);
    for (int k = 0; k < joined.n_arrays; k++) free((void *)joined.arrays[k].table.values);
    free(joined.arrays);
    free(joined.points);
    free(joined.cells);
    free(joined.piece_points);
    free(joined.piece_cells);
    mail_free(&joined.kinds);
    return status;
}
