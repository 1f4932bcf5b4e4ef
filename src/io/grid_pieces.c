#include "io/grid_pieces.h"

#include <string.h>

#include "comm/mail.h"
#include "formats/vtk_pyramids.h"

/* Rank 0 gets the rows of all ranks, each of `size` bytes, in the pointer at `all`. */
static sumac_status join_rows(sumac_comm *comm, sumac_status status, const void *own, int64_t rows,
                              int64_t size, void *all, int64_t *all_rows)
{
    int64_t bytes = 0;
    status = comm_collect(comm, status, false, own, rows * size, all, &bytes);
    *all_rows = status ? 0 : bytes / size;
    return status;
}

static const grid_array *find_array(const output_grid *grid, const grid_array *like)
{
    for (const grid_array *array = grid->arrays; array && array < grid->arrays + grid->n_arrays; array++)
        if (array->on_cells == like->on_cells && array->table.columns == like->table.columns &&
            !strcmp(array->name, like->name))
            return array;
    return NULL;
}

/* `like` is some rank's array, whose values are out of reach. */
static sumac_status join_array(sumac_comm *comm, const output_grid *own, const grid_array *like,
                               grid_array *joined)
{
    const grid_array *ours = find_array(own, like);
    const int64_t rows = like->on_cells ? own->n_cells : own->n_points;
    const int64_t size =
        (like->table.columns ? like->table.columns : 1) * (int64_t)value_size(like->table.type);
    char *zeros = NULL;
    sumac_status status = ours ? SUMAC_OK : ALLOCATE(zeros, rows * size);
    *joined = *like;
    joined->table.values = NULL;
    status = join_rows(comm, status, ours ? ours->table.values : zeros, rows, size,
                       (void *)&joined->table.values, &joined->table.rows);
    free(zeros);
    return status;
}

sumac_status grid_write_pieces(sumac_comm *comm, output_grid *own, const char *path,
                               const sumac_write_options *options)
{
    output_grid all = {.dim = own->dim, .mesh = own->mesh};
    comm_mail ours = MAIL_OF(grid_array), arrays = {0};
    sumac_status status = grid_collapse_pyramids(own);
    own->blocks[0].piece_points = own->n_points;
    const int64_t n_blocks = own->n_cells ? own->n_blocks : 0; /* a rank without cells adds no piece */
    status = join_rows(comm, status, own->points, own->n_points, own->dim * (int64_t)sizeof(double),
                       (void *)&all.points, &all.n_points);
    status =
        join_rows(comm, status, own->cells, own->n_nodes, sizeof(int64_t), (void *)&all.cells, &all.n_nodes);
    status = join_rows(comm, status, own->pyramids, own->n_pyramid_nodes, sizeof(int64_t),
                       (void *)&all.pyramids, &all.n_pyramid_nodes);
    status = join_rows(comm, status, own->blocks, n_blocks, sizeof(grid_block), (void *)&all.blocks,
                       &all.n_blocks);
    for (int64_t b = 0; all.blocks && b < all.n_blocks; b++) all.n_cells += all.blocks[b].n_cells;
    for (int64_t k = 0; !status && k < own->n_arrays; k++)
        status = mail_add(&ours, MAIL_TO_ALL, &own->arrays[k]);
    status = mail_deliver(comm, status, &ours, &arrays);
    if (!status) status = ALLOCATE(all.arrays, arrays.count);
    for (int64_t k = 0; !status && k < arrays.count; k++)
        if (!find_array(&all, mail_item(&arrays, k)))
            status = join_array(comm, own, mail_item(&arrays, k), &all.arrays[all.n_arrays++]);
    if (!status && comm_rank(comm) == 0) status = grid_write(&all, path, options);
    grid_free(&all);
    mail_free(&ours);
    mail_free(&arrays);
    return status;
}
