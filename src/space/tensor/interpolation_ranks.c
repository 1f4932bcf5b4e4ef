/* The interpolation between spaces on parts, whose cells may lie on different ranks. Each old cell's values
 * go to the ranks that have new cells in or around it. */
#include <string.h>

#include "comm/mail.h"
#include "space/tensor/interpolation.h"

/* Where a run of one rank's consecutive cells starts. */
typedef struct {
    int64_t number;
    mesh_origin origin;
    int rank;
} run_start;

typedef struct {
    mesh_origin origin;
    double values[]; /* [components][n_dofs] */
} cell_item;

static int compare_runs(const void *a, const void *b)
{
    const int64_t left = ((const run_start *)a)->number, right = ((const run_start *)b)->number;
    return (left > right) - (left < right);
}

static sumac_status list_runs(const sumac_mesh *mesh, sumac_status status, comm_mail *runs)
{
    comm_mail ours = MAIL_OF(run_start);
    for (sumac_index cell = 0; !status && cell < mesh->n_cells; cell++) {
        const run_start start = {mesh_global_cell(mesh, cell), mesh->origins[cell],
                                 comm_rank(mesh_comm(mesh))};
        if (cell == 0 || start.number != mesh_global_cell(mesh, cell - 1) + 1)
            status = mail_add(&ours, MAIL_TO_ALL, &start);
    }
    status = mail_deliver(mesh_comm(mesh), status, &ours, runs);
    if (runs->count) qsort(runs->items, (size_t)runs->count, sizeof(run_start), compare_runs);
    mail_free(&ours);
    return status;
}

static sumac_status pack_cells(const interpolation *work, const double *values, const comm_mail *runs,
                               comm_mail *out)
{
    const run_start *starts = (const run_start *)runs->items;
    const sumac_space *from = work->from;
    cell_item *item = memory_allocate(1, (size_t)out->item_bytes);
    sumac_status status = item ? SUMAC_OK : SUMAC_ERROR_MEMORY;
    for (int64_t cell = 0, first = 0; !status && cell < from->mesh->n_cells; cell++) {
        item->origin = from->mesh->origins[cell];
        for (int c = 0; c < from->components; c++)
            space_gather_cell(from, values, (sumac_index)cell, c, item->values + c * work->n_dofs);
        while (first + 1 < runs->count && origin_compare(starts[first + 1].origin, item->origin) < 0) first++;
        for (int64_t run = first;
             !status && run < runs->count && origin_compare(starts[run].origin, item->origin) <= 0; run++)
            status = mail_add(out, starts[run].rank, item);
    }
    free(item);
    return status;
}

static void take_cell(interpolation *work, const cell_item *item, double *to_values)
{
    const sumac_mesh *mesh = work->to->mesh;
    sumac_index cell = 0;
    for (sumac_index end = mesh->n_cells; cell < end;) {
        const sumac_index middle = cell + (end - cell) / 2;
        if (origin_compare(mesh->origins[middle], item->origin) < 0)
            cell = middle + 1;
        else
            end = middle;
    }
    for (; cell < mesh->n_cells && origin_compare(mesh->origins[cell], item->origin) == 0; cell++) {
        mesh_overlap overlap = {.to_cell = cell};
        overlap_describe(mesh->dim, item->origin, mesh->origins[cell], &overlap);
        interpolate_overlap(work, &overlap, item->values, to_values);
    }
}

sumac_status interpolate_between_parts(interpolation *work, const double *from_values, double *to_values)
{
    const sumac_space *from = work->from, *to = work->to;
    comm_mail runs = {0}, cells = {0}, sent = MAIL_OF(cell_item);
    sent.item_bytes += from->components * work->n_dofs * (int64_t)sizeof(double);
    double *known = NULL, *found = NULL;
    sumac_status status = mesh_check_one_root(from->mesh, to->mesh);
    if (!status) status = ALLOCATE(known, space_local_unknowns(from));
    if (!status) status = ALLOCATE(found, space_local_unknowns(to));
    if (!status && from->n_unknowns) memcpy(known, from_values, from->n_unknowns * sizeof *known);
    if (!status) status = sumac_space_fetch_ghosts(from, known, space_local_unknowns(from));
    if (!status) status = list_runs(to->mesh, status, &runs);
    if (!status) status = pack_cells(work, known, &runs, &sent);
    if (!status) status = mail_deliver(space_comm(to), status, &sent, &cells);
    for (int64_t i = 0; !status && i < cells.count; i++) take_cell(work, mail_item(&cells, i), found);
    if (!status && to->n_unknowns) memcpy(to_values, found, to->n_unknowns * sizeof *found);
    mail_free(&runs);
    mail_free(&sent);
    mail_free(&cells);
    free(known);
    free(found);
    return status;
}
