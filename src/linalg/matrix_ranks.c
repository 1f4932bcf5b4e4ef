/* A matrix whose rows are spread over the ranks. */
#include <inttypes.h>

#include "comm/mail.h"
#include "core/integers.h"
#include "linalg/matrix.h"

static sumac_status count_own_columns(sumac_comm *comm, sumac_status status, const sumac_csr *csr,
                                      int64_t *global_rows, sumac_index *count)
{
    int64_t given = 0;
    status = comm_check_same(comm, status, csr->columns, "the numbers of columns");
    status = comm_count(comm, status, csr->rows, NULL, global_rows);
    status = comm_count(comm, status, csr->own_columns, NULL, &given);
    if (!status && given != csr->columns && (given || *global_rows != csr->columns))
        status = FAIL(SUMAC_ERROR_ARGUMENT,
                      "the matrix has %" PRId64 " rows and %" PRId64
                      " columns, but own_columns sums to %" PRId64 " over the ranks",
                      *global_rows, csr->columns, given);
    return status ? status
                  : index_narrow(given == csr->columns ? csr->own_columns : csr->rows, "own columns", count);
}

static bool is_own(const ghost_plan *plan, int64_t column)
{
    return column >= ghost_plan_first(plan) && column < ghost_plan_first(plan) + plan->n_owned;
}

static sumac_status find_ghosts(ghost_plan *plan, sumac_status status, const sumac_csr *csr)
{
    int64_t *ghosts = NULL, count = 0, capacity = 0;
    for (int64_t at = 0; !status && at < csr->entries; at++) {
        if (is_own(plan, csr_index(csr, at))) continue;
        status = RESERVE(ghosts, capacity, count + 1);
        if (!status) ghosts[count++] = csr_index(csr, at);
    }
    count = rising_make(ghosts, count);
    if (!status) status = index_narrow(plan->n_owned + count, "columns of a rank", &(sumac_index){0});
    return ghost_plan_finish(plan, status, (sumac_index)count, ghosts);
}

static sumac_status localize(const ghost_plan *plan, const sumac_csr *global, host_csr *local)
{
    sumac_index *indices = NULL;
    const sumac_status status = ALLOCATE(indices, global->entries);
    for (int64_t at = 0; !status && at < global->entries; at++) {
        const int64_t column = csr_index(global, at);
        indices[at] = (sumac_index)(is_own(plan, column)
                                        ? column - ghost_plan_first(plan)
                                        : plan->n_owned + rising_find(plan->ghosts, plan->n_ghosts, column));
    }
    *local = (host_csr){.csr = *global, .indices = indices};
    local->csr.columns = plan->n_owned + plan->n_ghosts;
    local->csr.indices = indices;
    local->csr.index_bytes = sizeof *indices;
    return status;
}

sumac_status distribution_create(sumac_device *device, sumac_precision precision, sumac_status status,
                                 const sumac_csr *global, host_csr *local, matrix_distribution **out)
{
    sumac_comm *comm = device_comm(device);
    sumac_index n_own = 0;
    if (!status) status = ALLOCATE(*out, 1);
    if (status) return status;
    matrix_distribution *distribution = *out;
    status = comm_check_same(comm, status, precision, "the precisions of the matrix");
    status = count_own_columns(comm, status, global, &distribution->global_rows, &n_own);
    status = ghost_plan_start(comm, status, n_own, &distribution->columns);
    status = find_ghosts(&distribution->columns, status, global);
    if (!status) status = localize(&distribution->columns, global, local);
    if (!status)
        status = halo_create_whole(device, precision, false, &distribution->columns, &distribution->reads);
    return status;
}

void distribution_free(sumac_device *device, matrix_distribution *distribution)
{
    if (!distribution) return;
    halo_free(&distribution->reads);
    halo_free(&distribution->sums);
    device_free(device, &distribution->indices);
    ghost_plan_free(&distribution->columns);
    free(distribution);
}

sumac_status csr_gather(sumac_comm *comm, sumac_status status, const sumac_csr *own, bool everywhere,
                        host_csr *all)
{
    host_csr own64 = {0};
    int64_t before = 0, total = 0, bytes[3] = {0};
    *all = (host_csr){.csr = *SUMAC_CSR(.columns = own->columns, .offset_bytes = 8, .index_bytes = 8)};
    status = comm_count(comm, status, own->entries, &before, &total);
    sumac_csr sizes = all->csr;
    sizes.rows = own->rows;
    sizes.entries = own->entries;
    if (!status) status = csr_allocate(sizes, &own64);
    for (int64_t row = 0; !status && row < own->rows; row++)
        ((int64_t *)own64.offsets)[row + 1] = before + csr_offset(own, row + 1);
    for (int64_t at = 0; !status && at < own->entries; at++) {
        ((int64_t *)own64.indices)[at] = csr_index(own, at);
        ((double *)own64.values)[at] = csr_value(own, at);
    }
    /* Only rank 0 brings the offset that all start from. */
    const int skipped = comm_rank(comm) > 0;
    status = comm_collect(comm, status, everywhere, status ? NULL : (int64_t *)own64.offsets + skipped,
                          8 * (own->rows + 1 - skipped), &all->offsets, &bytes[0]);
    status =
        comm_collect(comm, status, everywhere, own64.indices, 8 * own->entries, &all->indices, &bytes[1]);
    status = comm_collect(comm, status, everywhere, own64.values, 8 * own->entries, &all->values, &bytes[2]);
    all->csr.rows = bytes[0] ? bytes[0] / 8 - 1 : 0;
    all->csr.entries = bytes[1] / 8;
    all->csr.offsets = all->offsets;
    all->csr.indices = all->indices;
    all->csr.values = all->values;
    csr_free(&own64);
    return status;
}
