/* From the sums of a rank's own cells to its own rows: the rows of ghosts go to their owners. */
#include "comm/mail.h"
#include "operator/assemble.h"

typedef struct {
    int64_t row, column; /* the row counts within its rank */
    double value;
} matrix_entry;

/* Which rank owns an entry of a layout, and its numbers there and globally. Global numbers count rank by
 * rank, and within each field by field. */
typedef struct {
    int rank;
    int64_t local, global;
} entry_home;

static entry_home home_of(const vector_layout *layout, int64_t entry)
{
    const ghost_plan *plan = &layout->spaces[0]->ghosts;
    entry_home home = {comm_rank(plan->comm), entry, 0};
    int field = 0;
    if (entry >= layout->length) {
        for (entry -= layout->length; entry >= plan->n_ghosts; plan = &layout->spaces[++field]->ghosts)
            entry -= plan->n_ghosts;
        home.rank = ghost_plan_owner(plan, plan->ghosts[entry]);
        home.local = plan->ghosts[entry] - plan->starts[home.rank];
    }
    for (int f = 0; f < layout->n_fields; f++) {
        const int64_t *start = layout->spaces[f]->ghosts.starts + home.rank;
        if (f < field) home.local += start[1] - start[0];
        home.global += start[0];
    }
    home.global += home.local;
    return home;
}

static sumac_status pack_ghost_rows(const sumac_operator *op, const sumac_csr *sums, const int64_t *columns,
                                    comm_mail *out)
{
    sumac_status status = SUMAC_OK;
    for (int64_t row = op->output->length; row < sums->rows; row++) {
        const entry_home home = home_of(op->output, row);
        for (int64_t at = csr_offset(sums, row); !status && at < csr_offset(sums, row + 1); at++)
            status = mail_add(out, home.rank,
                              &(matrix_entry){home.local, columns[csr_index(sums, at)], csr_value(sums, at)});
    }
    return status;
}

static void append_entry(const host_csr *matrix, int64_t *next, matrix_entry entry)
{
    const int64_t at = next[entry.row]++;
    ((int64_t *)matrix->indices)[at] = entry.column;
    ((double *)matrix->values)[at] = entry.value;
}

/* Each row gets the rank's own entries, and then the others' in the order of the ranks. */
static sumac_status join_rows(const sumac_operator *op, const sumac_csr *sums, const int64_t *columns,
                              const comm_mail *received, host_csr *out)
{
    const int64_t n_rows = op->output->length;
    const matrix_entry *entries = (const matrix_entry *)received->items;
    const sumac_status status = csr_allocate(
        *SUMAC_CSR(.rows = n_rows, .columns = layout_global_length(op->input),
                   .own_columns = op->input->length, .entries = csr_offset(sums, n_rows) + received->count,
                   .offset_bytes = 8, .index_bytes = 8),
        out);
    if (status) return status;
    int64_t *next = (int64_t *)out->offsets + 1;
    for (int64_t i = 0; i < received->count; i++) next[entries[i].row]++;
    for (int64_t row = 0, before = 0; row < n_rows; row++) {
        const int64_t added = next[row];
        next[row] = csr_offset(sums, row) + before;
        before += added;
        for (int64_t at = csr_offset(sums, row); at < csr_offset(sums, row + 1); at++)
            append_entry(out, next, (matrix_entry){row, columns[csr_index(sums, at)], csr_value(sums, at)});
    }
    for (int64_t i = 0; i < received->count; i++) append_entry(out, next, entries[i]);
    return SUMAC_OK;
}

sumac_status assemble_across_ranks(const sumac_operator *op, sumac_status status, host_csr *matrix)
{
    comm_mail sent = MAIL_OF(matrix_entry), received;
    host_csr joined = {0};
    int64_t *columns = NULL;
    if (!status) status = ALLOCATE(columns, matrix->csr.columns);
    for (int64_t k = 0; !status && k < matrix->csr.columns; k++) columns[k] = home_of(op->input, k).global;
    if (!status) status = pack_ghost_rows(op, &matrix->csr, columns, &sent);
    status = mail_deliver(operator_comm(op), status, &sent, &received);
    if (!status) status = join_rows(op, &matrix->csr, columns, &received, &joined);
    mail_free(&sent);
    mail_free(&received);
    free(columns);
    csr_free(matrix);
    if (!status) status = csr_accept(&joined.csr, matrix);
    if (!status && !matrix->offsets)
        *matrix = joined;
    else
        csr_free(&joined);
    return status;
}
