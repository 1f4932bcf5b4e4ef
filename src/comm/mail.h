/* An all-to-all exchange of items of one size, for setup. The receivers need not know what will come. */
#pragma once

#include "comm/comm.h"

/** Starts zeroed but for `item_bytes`, and owns its arrays. */
typedef struct {
    int64_t item_bytes;
    int64_t count;
    char *items;
    int *ranks; /* [count]: where each goes, or where it came from */
    int64_t item_capacity, rank_capacity;
} comm_mail;

#define MAIL_OF(type) ((comm_mail){.item_bytes = sizeof(type)})

enum {
    MAIL_TO_ALL = -1 /* in place of a rank, for all items of a mail or for none */
};

/** Appends a copy of `item`. */
sumac_status mail_add(comm_mail *mail, int rank, const void *item);
void mail_free(comm_mail *mail);

static inline void *mail_item(const comm_mail *mail, int64_t i)
{
    return mail->items + i * mail->item_bytes;
}

/** Collective. `in` gets what was sent here: by sender, and then in the order of adding. Free it whatever the
 *  status. */
sumac_status mail_deliver(sumac_comm *comm, sumac_status status, const comm_mail *out, comm_mail *in);

/** Collective. Sends the items of `in`, which may have been changed, back to their places in `out`. */
sumac_status mail_return(sumac_comm *comm, sumac_status status, const comm_mail *in, comm_mail *out);

/** Collective. Rank 0, and if `everywhere` each rank, gets the bytes of all ranks, rank after rank; the
 * others get none. `all` is the caller's to free, whatever the status. */
sumac_status comm_collect(sumac_comm *comm, sumac_status status, bool everywhere, const void *mine,
                          int64_t bytes, void **all, int64_t *all_bytes);
