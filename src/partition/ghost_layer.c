/* Ghosted meshes, and exchanging one integer for each of their cells. */
#include "comm/mail.h"
#include "core/integers.h"
#include "partition/steps.h"

sumac_status ghosted_allocate(ghosted_mesh *ghosted)
{
    sumac_status status = ALLOCATE(ghosted->numbers, ghosted->mesh->n_cells);
    if (!status) status = ALLOCATE(ghosted->ranks, ghosted->mesh->n_cells);
    return status ? status : ALLOCATE(ghosted->marks, ghosted->mesh->n_cells);
}

void ghosted_free(ghosted_mesh *ghosted)
{
    sumac_mesh_destroy(ghosted->mesh);
    free(ghosted->numbers);
    free(ghosted->ranks);
    free(ghosted->marks);
    *ghosted = (ghosted_mesh){0};
}

sumac_index ghosted_find(const ghosted_mesh *ghosted, int64_t number)
{
    return (sumac_index)rising_find(ghosted->numbers, ghosted->mesh->n_cells, number);
}

sumac_status ghosted_ask_owners(sumac_comm *comm, sumac_status status, const ghosted_mesh *ghosted,
                                comm_mail *asking, comm_mail *asked)
{
    *asking = (comm_mail){.item_bytes = sizeof *ghosted->numbers};
    for (sumac_index cell = 0; !status && cell < ghosted->mesh->n_cells; cell++)
        if (ghosted->ranks[cell] != comm_rank(comm))
            status = mail_add(asking, ghosted->ranks[cell], &ghosted->numbers[cell]);
    return mail_deliver(comm, status, asking, asked);
}

sumac_status ghosted_share(sumac_comm *comm, sumac_status status, const ghosted_mesh *ghosted,
                           int64_t *values)
{
    comm_mail asking, asked;
    status = ghosted_ask_owners(comm, status, ghosted, &asking, &asked);
    for (int64_t i = 0; !status && i < asked.count; i++) {
        int64_t *item = mail_item(&asked, i);
        *item = values[ghosted_find(ghosted, *item)];
    }
    status = mail_return(comm, status, &asked, &asking);
    for (sumac_index cell = 0, i = 0; !status && cell < ghosted->mesh->n_cells; cell++)
        if (ghosted->ranks[cell] != comm_rank(comm)) values[cell] = *(int64_t *)mail_item(&asking, i++);
    mail_free(&asking);
    mail_free(&asked);
    return status;
}

typedef struct {
    int64_t number, count;
} counted_cell;

/* Rank r sums over the cells from r * share on. */
sumac_status ghosted_scan(sumac_comm *comm, sumac_status status, const ghosted_mesh *ghosted, int64_t n_cells,
                          int64_t *counts, int64_t *total)
{
    const int64_t share = n_cells / comm_size(comm) + 1;
    int64_t *sums = NULL, before = 0;
    comm_mail ours = MAIL_OF(counted_cell), theirs;
    for (sumac_index cell = 0; !status && cell < ghosted->mesh->n_cells; cell++) {
        const counted_cell item = {ghosted->numbers[cell], counts[cell]};
        if (ghosted->ranks[cell] == comm_rank(comm))
            status = mail_add(&ours, (int)(item.number / share), &item);
    }
    status = mail_deliver(comm, status, &ours, &theirs);
    if (!status) status = ALLOCATE(sums, share + 1);
    counted_cell *items = (counted_cell *)theirs.items;
    for (int64_t i = 0; !status && i < theirs.count; i++) sums[items[i].number % share + 1] = items[i].count;
    for (int64_t k = 0; !status && k < share; k++) sums[k + 1] += sums[k];
    if (!status) status = comm_count(comm, status, sums[share], &before, total);
    for (int64_t i = 0; !status && i < theirs.count; i++)
        items[i].count = before + sums[items[i].number % share];
    free(sums);
    status = mail_return(comm, status, &theirs, &ours);
    for (sumac_index cell = 0, i = 0; !status && cell < ghosted->mesh->n_cells; cell++)
        if (ghosted->ranks[cell] == comm_rank(comm))
            counts[cell] = ((const counted_cell *)ours.items)[i++].count;
    mail_free(&ours);
    mail_free(&theirs);
    return status;
}
