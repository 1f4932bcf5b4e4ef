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
    void *points, *cells, *blocks;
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
        if (arrays[k].on_cells == kind->on_cells && arrays[k].table.columns == kind->columns &&
            !strcmp(arrays[k].name, kind->name))
            return &arrays[k];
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

/* A rank without cells adds no piece. */
static sumac_status join_cells(sumac_comm *comm, output_grid *grid, joined_grid *joined)
{
    const int64_t point_bytes = grid->dim * (int64_t)sizeof *grid->points, block_bytes = sizeof(grid_block);
    grid_block blocks[MESH_MAX_BLOCKS] = {0};
    memcpy(blocks, grid->blocks, grid->n_blocks * block_bytes);
    blocks[0].piece_points = grid->n_points;
    int64_t bytes[3] = {grid->n_points * point_bytes, grid->n_nodes * 8,
                        grid->n_cells ? grid->n_blocks * block_bytes : 0};
    sumac_status status =
        comm_collect(comm, SUMAC_OK, false, grid->points, bytes[0], &joined->points, &bytes[0]);
    status = comm_collect(comm, status, false, grid->cells, bytes[1], &joined->cells, &bytes[1]);
    status = comm_collect(comm, status, false, blocks, bytes[2], &joined->blocks, &bytes[2]);
    grid->points = joined->points;
    grid->n_points = bytes[0] / point_bytes;
    grid->cells = joined->cells;
    grid->n_nodes = bytes[1] / 8;
    grid->blocks = joined->blocks;
    grid->n_blocks = status ? 0 : bytes[2] / block_bytes;
    grid->n_cells = 0;
    for (int64_t b = 0; joined->blocks && b < grid->n_blocks; b++) grid->n_cells += grid->blocks[b].n_cells;
    return status;
}

sumac_status grid_write_pieces(sumac_comm *comm, const output_grid *own, const char *path,
                               const sumac_write_options *options)
{
    joined_grid joined = {0};
    output_grid grid = *own;
    sumac_status status = join_cells(comm, &grid, &joined);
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
    free(joined.blocks);
    mail_free(&joined.kinds);
    return status;
}
