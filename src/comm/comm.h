/* Ranks, and how they agree on a failure. A NULL communicator is one rank, for which nothing is sent.
 *
 * Every collective step takes the status so far, and starts with the same small all-gather, which carries
 * that status. So a rank that fails may skip ahead to any later step: its all-gather matches that of
 * whichever step the others have reached, and all return its failure. Later steps return the failure without
 * communicating. A public call thus reads
 *
 *   comm_enter(comm);
 *   status = ...;                        local work and collective steps, in any mix
 *   return comm_agree(comm, status);
 */
#pragma once

#include <sumac/comm.h>

#include "comm/module.h"
#include "core/memory.h"

enum {
    COMM_WORDS = 3
};

/** What a rank adds to the all-gather. */
typedef struct {
    int64_t status;
    union {
        int64_t counts[COMM_WORDS];
        double numbers[COMM_WORDS];
    };
} comm_record;

struct sumac_comm {
    owners owners;
    const mpi_calls *mpi;
    mpi_link *link;
    mpi_facts facts;
    int fork_depth;       /* of the process that created it; see core/lock.h */
    bool failed;          /* every rank has seen this call's failure */
    comm_record *records; /* [size], of the latest all-gather */
};

static inline int comm_rank(const sumac_comm *comm)
{
    return comm ? comm->facts.rank : 0;
}

static inline int comm_size(const sumac_comm *comm)
{
    return comm ? comm->facts.size : 1;
}

/** Adds an owner, who calls sumac_comm_destroy. */
static inline sumac_comm *comm_retain(sumac_comm *comm)
{
    if (comm) owners_add(&comm->owners);
    return comm;
}

/** Starts a collective call. */
static inline void comm_enter(sumac_comm *comm)
{
    if (comm) comm->failed = false;
}

/** The all-gather. On success comm->records has every rank's `mine`. `comm` is not NULL. */
sumac_status comm_gather(sumac_comm *comm, sumac_status status, comm_record mine);

/** Returns the failure of the lowest rank that has one, and sets its message. */
static inline sumac_status comm_agree(sumac_comm *comm, sumac_status status)
{
    const sumac_status agreed = comm ? comm_gather(comm, status, (comm_record){0}) : status;
    return agreed ? agreed : status;
}

/** A whole collective call that has failed on this rank before its first step. */
static inline sumac_status comm_refuse(sumac_comm *comm, sumac_status status)
{
    comm_enter(comm);
    return comm_agree(comm, status);
}

/** Each number becomes its sum in the order of the ranks or, if `largest`, its maximum or NaN. */
sumac_status comm_reduce(sumac_comm *comm, sumac_status status, bool largest, double *numbers, int count);

/** The sums of `mine` over the lower ranks, unless `before` is NULL, and over all ranks, modulo 2^64. */
sumac_status comm_count(sumac_comm *comm, sumac_status status, int64_t mine, int64_t *before, int64_t *total);

/** Fails unless all ranks have the same `value`. `what` is plural, such as "the degrees". */
sumac_status comm_check_same(sumac_comm *comm, sumac_status status, int64_t value, const char *what);
sumac_status comm_check_numbers(sumac_comm *comm, sumac_status status, const double *numbers, int count,
                                const char *what);

/** The status for what a call of the module returned. */
sumac_status comm_check(const char *fault);

/** The ranks that a device's vectors span; NULL if it was opened for one. */
sumac_comm *device_comm(const sumac_device *device);
