/* For each of its keys, a batch waits only for the latest earlier batch that has it too. That one has itself
 * waited for those before it. */
#include "setup/waits.h"

/* Batches count from 1 here, so that 0 is none. */
typedef struct {
    sumac_index *writers; /* [unknown]: the latest batch that has it as a key */
    sumac_index *waiters; /* [batch]: the last batch that waits for it */
    int64_t count, capacity;
} wait_finder;

static sumac_status take_keys(wait_finder *state, sumac_index batch, const sumac_index *keys, int n_keys,
                              wait_lists *out)
{
    const sumac_status status = RESERVE(out->batches, state->capacity, state->count + n_keys);
    for (int k = 0; k < n_keys && !status; k++) {
        const sumac_index before = state->writers[keys[k]];
        state->writers[keys[k]] = batch;
        if (!before || before == batch || state->waiters[before] == batch) continue;
        state->waiters[before] = batch;
        out->batches[state->count++] = before - 1;
    }
    return status;
}

sumac_status wait_lists_create(const cell_domain *domain, const cell_keys *keys, const sumac_index *rows,
                               sumac_index n_batches, int batch_cells, wait_lists *out)
{
    wait_finder state = {0};
    sumac_index *places = NULL; /* [row]: its index in domain->active */
    sumac_status status = ALLOCATE(places, domain->n_rows);
    if (!status) status = ALLOCATE(state.writers, keys->length);
    if (!status) status = ALLOCATE(state.waiters, (int64_t)n_batches + 1);
    if (!status) status = ALLOCATE(out->starts, (int64_t)n_batches + 1);
    for (sumac_index k = 0; !status && k < domain->n_active; k++) places[domain->active[k]] = k;
    for (sumac_index batch = 1; !status && keys->per_cell && batch <= n_batches; batch++) {
        for (int k = 0; !status && k < batch_cells; k++, rows++)
            if (*rows >= 0)
                status = take_keys(&state, batch, keys->unknowns + (int64_t)places[*rows] * keys->per_cell,
                                   keys->per_cell, out);
        if (!status) status = index_narrow(state.count, "waits between batches", &out->starts[batch]);
    }
    free(places);
    free(state.writers);
    free(state.waiters);
    return status;
}
