#include "comm/ghosts.h"

#include <string.h>

#include "comm/mail.h"
#include "core/integers.h"

int ghost_plan_owner(const ghost_plan *plan, int64_t global)
{
    return (int)rising_find(plan->starts, comm_size(plan->comm), global + 1) - 1;
}

sumac_status ghost_plan_start(sumac_comm *comm, sumac_status status, sumac_index n_owned, ghost_plan *plan)
{
    *plan = (ghost_plan){.comm = comm_retain(comm), .n_owned = n_owned};
    if (!status) status = ALLOCATE(plan->starts, comm_size(comm) + 1);
    if (status) return status;
    status = comm_gather(comm, status, (comm_record){.counts = {n_owned}});
    for (int rank = 0; rank < comm_size(comm) && !status; rank++)
        plan->starts[rank + 1] = plan->starts[rank] + comm->records[rank].counts[0];
    return status;
}

static sumac_status list_messages(const comm_mail *mail, ghost_messages *messages)
{
    int64_t capacity = 0;
    for (sumac_index i = 0; i < mail->count; i++) {
        if (i == 0 || mail->ranks[i] != mail->ranks[i - 1]) {
            const sumac_status status = RESERVE(messages->list, capacity, messages->count + 1);
            if (status) return status;
            messages->list[messages->count++] = (ghost_message){mail->ranks[i], i, 0};
        }
        messages->list[messages->count - 1].count++;
    }
    return SUMAC_OK;
}

sumac_status ghost_plan_finish(ghost_plan *plan, sumac_status status, sumac_index n_ghosts, int64_t *ghosts)
{
    comm_mail wanted = MAIL_OF(sumac_index), asked;
    plan->n_ghosts = n_ghosts;
    plan->ghosts = ghosts;
    for (sumac_index i = 0; i < n_ghosts && !status; i++) {
        const int owner = ghost_plan_owner(plan, ghosts[i]);
        status = mail_add(&wanted, owner, &(sumac_index){(sumac_index)(ghosts[i] - plan->starts[owner])});
    }
    status = mail_deliver(plan->comm, status, &wanted, &asked);
    if (!status) status = index_narrow(asked.count, "unknowns that other ranks read", &plan->n_shared);
    if (!status) status = list_messages(&wanted, &plan->owners);
    if (!status) status = list_messages(&asked, &plan->readers);
    plan->shared = (sumac_index *)asked.items;
    free(asked.ranks);
    mail_free(&wanted);
    return status;
}

void ghost_plan_free(ghost_plan *plan)
{
    sumac_comm_destroy(plan->comm);
    free(plan->starts);
    free(plan->ghosts);
    free(plan->shared);
    free(plan->owners.list);
    free(plan->readers.list);
    *plan = (ghost_plan){0};
}

static const char *post_all(sumac_comm *comm, const ghost_messages *messages, bool sending, int64_t size,
                            char *entries)
{
    const char *fault = NULL;
    for (int k = 0; k < messages->count && !fault; k++) {
        const ghost_message *message = &messages->list[k];
        fault = comm->mpi->post(comm->link, sending, entries + message->first * size, message->count * size,
                                message->rank);
    }
    return fault;
}

sumac_status ghost_plan_post(const ghost_plan *plan, bool returning, int64_t size, void *shared, void *ghosts)
{
    const char *fault = post_all(plan->comm, &plan->owners, returning, size, ghosts);
    return comm_check(fault ? fault : post_all(plan->comm, &plan->readers, !returning, size, shared));
}

sumac_status ghost_plan_wait(sumac_comm *comm)
{
    return comm_check(comm->mpi->wait(comm->link));
}

static sumac_status exchange(const ghost_plan *plan, sumac_status status, bool returning, int64_t size,
                             void *shared, void *ghosts)
{
    status = comm_agree(plan->comm, status);
    if (status) return status;
    status = ghost_plan_post(plan, returning, size, shared, ghosts);
    const sumac_status ended = ghost_plan_wait(plan->comm);
    return status ? status : ended;
}

sumac_status ghost_plan_fetch(const ghost_plan *plan, sumac_status status, int64_t size, const void *owned,
                              void *ghosts)
{
    if (!plan->comm) return status;
    char *shared = NULL;
    if (!status) status = ALLOCATE(shared, plan->n_shared * size);
    for (sumac_index i = 0; i < plan->n_shared && !status; i++)
        memcpy(shared + i * size, (const char *)owned + plan->shared[i] * size, size);
    status = exchange(plan, status, false, size, shared, ghosts);
    free(shared);
    return status;
}

sumac_status ghost_plan_join_flags(const ghost_plan *plan, sumac_status status, bool *flags)
{
    if (!plan->comm || status) return status;
    bool *shared = NULL;
    status = ALLOCATE(shared, plan->n_shared);
    status = exchange(plan, status, true, sizeof *flags, shared, flags + plan->n_owned);
    for (sumac_index i = 0; i < plan->n_shared && !status; i++) flags[plan->shared[i]] |= shared[i];
    free(shared);
    return status;
}
