#include "comm/mail.h"

#include <string.h>

sumac_status mail_add(comm_mail *mail, int rank, const void *item)
{
    sumac_status status = RESERVE(mail->items, mail->item_capacity, (mail->count + 1) * mail->item_bytes);
    if (!status) status = RESERVE(mail->ranks, mail->rank_capacity, mail->count + 1);
    if (status) return status;
    memcpy(mail_item(mail, mail->count), item, mail->item_bytes);
    mail->ranks[mail->count++] = rank;
    return SUMAC_OK;
}

void mail_free(comm_mail *mail)
{
    free(mail->items);
    free(mail->ranks);
    *mail = (comm_mail){.item_bytes = mail->item_bytes};
}

/* Counts of items, for each rank. The three arrays are one allocation, which starts at `sent`. */
typedef struct {
    int64_t *sent, *received;
    int64_t *first; /* of those sent, once they are sorted by rank */
} delivery;

static sumac_status count_by_rank(const comm_mail *mail, int size, delivery *d)
{
    const sumac_status status = ALLOCATE(d->sent, 3 * (int64_t)size);
    if (status) return status;
    d->received = d->sent + size;
    d->first = d->received + size;
    const bool to_all = mail->count && mail->ranks[0] == MAIL_TO_ALL;
    for (int rank = 0; rank < size && to_all; rank++) d->sent[rank] = mail->count;
    for (int64_t i = 0; i < mail->count && !to_all; i++) d->sent[mail->ranks[i]]++;
    for (int rank = 1; rank < size && !to_all; rank++)
        d->first[rank] = d->first[rank - 1] + d->sent[rank - 1];
    return SUMAC_OK;
}

/* Leaves `sorted` NULL if the items are in order already. */
static sumac_status sort_by_rank(const comm_mail *mail, int size, delivery *d, char **sorted)
{
    bool rising = true;
    for (int64_t i = 1; i < mail->count; i++) rising &= mail->ranks[i - 1] <= mail->ranks[i];
    if (rising) return SUMAC_OK;
    const sumac_status status = ALLOCATE(*sorted, mail->count * mail->item_bytes);
    if (status) return status;
    for (int64_t i = 0; i < mail->count; i++)
        memcpy(*sorted + d->first[mail->ranks[i]]++ * mail->item_bytes, mail_item(mail, i), mail->item_bytes);
    for (int rank = 0; rank < size; rank++) d->first[rank] -= d->sent[rank];
    return SUMAC_OK;
}

static sumac_status make_room(const delivery *d, int size, comm_mail *in)
{
    int64_t count = 0;
    for (int rank = 0; rank < size; rank++) count += d->received[rank];
    sumac_status status = ALLOCATE(in->items, size_product(count, in->item_bytes));
    if (!status) status = ALLOCATE(in->ranks, count);
    for (int rank = 0; rank < size && !status; rank++)
        for (int64_t i = 0; i < d->received[rank]; i++) in->ranks[in->count++] = rank;
    return status;
}

static sumac_status move_items(sumac_comm *comm, const delivery *d, char *items, const comm_mail *in)
{
    const int64_t bytes = in->item_bytes;
    const char *fault = NULL;
    char *next = in->items;
    for (int rank = 0; rank < comm_size(comm) && !fault; next += d->received[rank++] * bytes) {
        fault = comm->mpi->post(comm->link, false, next, d->received[rank] * bytes, rank);
        if (!fault && d->sent[rank])
            fault = comm->mpi->post(comm->link, true, items + d->first[rank] * bytes, d->sent[rank] * bytes,
                                    rank);
    }
    return comm_check(fault ? fault : comm->mpi->wait(comm->link));
}

sumac_status mail_deliver(sumac_comm *comm, sumac_status status, const comm_mail *out, comm_mail *in)
{
    const int size = comm_size(comm);
    delivery d = {0};
    char *sorted = NULL;
    *in = (comm_mail){.item_bytes = out->item_bytes};
    if (!status) status = count_by_rank(out, size, &d);
    if (!status) status = sort_by_rank(out, size, &d, &sorted);
    status = comm_agree(comm, status);
    if (!status) status = comm_check(comm->mpi->transpose(comm->link, d.sent, d.received));
    if (!status) status = make_room(&d, size, in);
    status = comm_agree(comm, status);
    if (!status) status = move_items(comm, &d, sorted ? sorted : out->items, in);
    if (status) mail_free(in);
    free(sorted);
    free(d.sent);
    return status;
}

sumac_status mail_return(sumac_comm *comm, sumac_status status, const comm_mail *in, comm_mail *out)
{
    comm_mail back;
    delivery d = {0};
    status = mail_deliver(comm, status, in, &back);
    if (!status) status = count_by_rank(out, comm_size(comm), &d);
    for (int64_t i = 0; i < out->count && !status; i++)
        memcpy(mail_item(out, i), mail_item(&back, d.first[out->ranks[i]]++), out->item_bytes);
    free(d.sent);
    mail_free(&back);
    return status;
}

sumac_status comm_collect(sumac_comm *comm, sumac_status status, bool everywhere, const void *mine,
                          int64_t bytes, void **all, int64_t *all_bytes)
{
    const int size = comm_size(comm);
    const bool receives = everywhere || comm_rank(comm) == 0;
    delivery d = {0};
    comm_mail in = {.item_bytes = 1};
    if (!status) status = count_by_rank(&in, size, &d);
    const sumac_status agreed = comm_gather(comm, status, (comm_record){.counts = {bytes}});
    status = agreed ? agreed : status;
    for (int rank = 0; rank < size && !status; rank++) {
        d.sent[rank] = everywhere || rank == 0 ? bytes : 0;
        d.received[rank] = receives ? comm->records[rank].counts[0] : 0;
        in.count += d.received[rank];
    }
    if (!status) status = ALLOCATE(in.items, in.count);
    status = comm_agree(comm, status);
    if (!status) status = move_items(comm, &d, (char *)mine, &in);
    *all = in.items;
    *all_bytes = status ? 0 : in.count;
    free(d.sent);
    return status;
}
