#include "guards/one_rank.h"

#include <string.h>

#include "comm/comm.h"
#include "support/support.h"

/* A rank posts at most one message to itself, and the receiving end first. */
static void *receiver;

static const char *gather(mpi_link *link, const void *mine, void *all, int bytes)
{
    memcpy(all, mine, (size_t)bytes);
    return NULL;
}

static const char *broadcast(mpi_link *link, void *data, int bytes, int root)
{
    return NULL;
}

static const char *transpose(mpi_link *link, const int64_t *to, int64_t *from)
{
    *from = *to;
    return NULL;
}

static const char *post(mpi_link *link, bool sending, void *data, int64_t bytes, int rank)
{
    if (sending && bytes) memcpy(receiver, data, (size_t)bytes);
    receiver = sending ? NULL : data;
    return NULL;
}

static const char *wait_for_all(mpi_link *link)
{
    return NULL;
}

static const char *partition(const weighted_graph *graph, int n_parts, int32_t *parts)
{
    memset(parts, 0, (size_t)graph->n_vertices * sizeof *parts);
    return NULL;
}

sumac_comm *one_rank_create(void)
{
    static const mpi_calls calls = {NULL,      NULL, NULL,         gather,   broadcast,
                                    transpose, post, wait_for_all, partition};
    sumac_comm *comm = memory_allocate(1, sizeof *comm);
    assert_non_null(comm);
    assert_ok(ALLOCATE(comm->records, 1));
    comm->mpi = &calls;
    comm->facts = (mpi_facts){.size = 1, .node_size = 1};
    return comm;
}
