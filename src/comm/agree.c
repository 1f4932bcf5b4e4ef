/* The all-gather that tells every rank of a failure, and the reductions that use it. MPI's own reductions do
 * not fix the order of their sums. */
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

#include "comm/comm.h"
#include "core/lock.h"

static sumac_status learn_cause(sumac_comm *comm, int culprit, bool everywhere)
{
    char cause[4000];
    (void)snprintf(cause, sizeof cause, "%s", sumac_last_error());
    const sumac_status status = comm_check(comm->mpi->broadcast(comm->link, cause, sizeof cause, culprit));
    if (status) return status;
    if (everywhere)
        error_set("%s", cause);
    else
        error_set("%s (on rank %d)", cause, culprit);
    return (sumac_status)comm->records[culprit].status;
}

sumac_status comm_gather(sumac_comm *comm, sumac_status status, comm_record mine)
{
    if (status && comm->failed) return status;
    if (comm->fork_depth != fork_depth())
        return FAIL(SUMAC_ERROR_ARGUMENT,
                    "the communicator was made before a fork, and the child is no rank of it");
    mine.status = status;
    status = comm_check(comm->mpi->gather(comm->link, &mine, comm->records, sizeof mine));
    int culprit = 0, n_failed = 0;
    for (int rank = comm_size(comm) - 1; rank >= 0 && !status; rank--) {
        if (!comm->records[rank].status) continue;
        culprit = rank;
        n_failed++;
    }
    if (n_failed) status = learn_cause(comm, culprit, n_failed == comm_size(comm));
    comm->failed = status != SUMAC_OK;
    return status;
}

static double join_records(const sumac_comm *comm, bool largest, int word)
{
    double joined = comm->records[0].numbers[word];
    for (int rank = 1; rank < comm_size(comm); rank++) {
        const double number = comm->records[rank].numbers[word];
        joined = !largest ? joined + number : number > joined || isnan(number) ? number : joined;
    }
    return joined;
}

sumac_status comm_reduce(sumac_comm *comm, sumac_status status, bool largest, double *numbers, int count)
{
    if (status || !comm) return comm_agree(comm, status);
    for (int first = 0; first < count && !status; first += COMM_WORDS) {
        const int n = count - first < COMM_WORDS ? count - first : COMM_WORDS;
        comm_record mine = {0};
        memcpy(mine.numbers, numbers + first, n * sizeof *numbers);
        status = comm_gather(comm, status, mine);
        for (int k = 0; k < n && !status; k++) numbers[first + k] = join_records(comm, largest, k);
    }
    return status;
}

sumac_status comm_count(sumac_comm *comm, sumac_status status, int64_t mine, int64_t *before, int64_t *total)
{
    uint64_t sum = 0;
    if (comm) status = comm_gather(comm, status, (comm_record){.counts = {mine}});
    for (int rank = 0; rank < comm_size(comm) && !status; rank++) {
        if (before && rank == comm_rank(comm)) *before = (int64_t)sum;
        sum += (uint64_t)(comm ? comm->records[rank].counts[0] : mine);
    }
    *total = (int64_t)sum;
    return status;
}

sumac_status comm_check_same(sumac_comm *comm, sumac_status status, int64_t value, const char *what)
{
    if (comm) status = comm_gather(comm, status, (comm_record){.counts = {value}});
    for (int rank = 1; rank < comm_size(comm) && !status; rank++) {
        if (comm->records[rank].counts[0] == comm->records[0].counts[0]) continue;
        comm->failed = true;
        status = FAIL(SUMAC_ERROR_ARGUMENT, "%s differ between ranks 0 and %d", what, rank);
    }
    return status;
}

sumac_status comm_check_numbers(sumac_comm *comm, sumac_status status, const double *numbers, int count,
                                const char *what)
{
    return comm_check_same(comm, status, (int64_t)XXH3_64bits(numbers, count * sizeof *numbers), what);
}

static sumac_status reduce_values(sumac_comm *comm, bool largest, double *values, int count)
{
    sumac_status status = SUMAC_OK;
    if (count < 0 || (count && !values))
        status = FAIL(SUMAC_ERROR_ARGUMENT, "the count is %d, but there are not so many values", count);
    comm_enter(comm);
    status = comm_check_same(comm, status, count, "the counts of values");
    return comm_reduce(comm, status, largest, values, count);
}

sumac_status sumac_comm_sum(sumac_comm *comm, double *values, int count)
{
    return reduce_values(comm, false, values, count);
}

sumac_status sumac_comm_max(sumac_comm *comm, double *values, int count)
{
    return reduce_values(comm, true, values, count);
}

sumac_status sumac_comm_conclude(sumac_comm *comm, sumac_status status, const char *cause)
{
    if (status && cause) error_set("%s", cause);
    if (status > SUMAC_ERROR_SOLVE)
        status = FAIL(SUMAC_ERROR_ARGUMENT, "%d is not a known status: %s", (int)status, sumac_last_error());
    status = comm_agree(comm, status);
    comm_enter(comm);
    return status;
}
