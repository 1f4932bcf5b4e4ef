/* Adds the cells' matrices into CSR arrays. An element is one cell of one term, for one repeat of its
 * physics. Each row belongs to one thread, which takes the elements in their order. */
#include "operator/assemble.h"

#include <omp.h>
#include <string.h>
#include <sumac/assemble.h>

#include "core/integers.h"
#include "core/threads.h"
#include "linalg/matrix.h"
#include "operator/border.h"

enum {
    CHUNK_BYTES = 64 << 20, /* of the cells' matrices that come to the host at once */
    ROW_BLOCK = 16          /* consecutive rows that go to one thread */
};

/* Points into one array: its rows, then its columns. -1 stands for a fixed unknown, or a spare slot. */
typedef struct {
    const sumac_index *rows;
    int n_rows, n_columns;
} element;

/* All arrays are owned. */
typedef struct {
    sumac_operator *op;
    sumac_index n_rows, n_columns; /* ghosts included */
    int64_t n_elements;
    element *elements;     /* by term, slot and repeat */
    sumac_index *unknowns; /* what they point into */
    int64_t *first_member; /* [rows + 1] */
    sumac_index *members;  /* for each row, the elements that write it */
    int64_t longest;       /* the most columns that a row's elements have together */
} assembly;

static const sumac_index *columns_of(const element *part)
{
    return part->rows + part->n_rows;
}

static int64_t count_elements(const operator_term *term)
{
    return schedule_positions(&term->setup.schedule) * term->kernels.plan.plan.instances;
}

/* `entries` is NULL but for the border's cells. */
static void decode(const plan_component *channels, int n_channels, int instance, const uint32_t *record,
                   int lanes, sumac_index length, const sumac_index *entries, sumac_index *unknowns)
{
    for (const plan_component *channel = channels; channel < channels + n_channels; channel++)
        for (int node = 0; node < channel->size; node++) {
            const int64_t entry = channel->map + instance * channel->map_step + node;
            const uint32_t code = record[entry * lanes] & ~DOF_FIRST_WRITE;
            *unknowns++ = code >= (uint32_t)length ? -1 : entries ? entries[code] : (sumac_index)code;
        }
}

static sumac_status list_cells(const operator_term *term, sumac_index *const *entries, element *elements,
                               sumac_index *unknowns)
{
    const cell_plan *plan = &term->kernels.plan.plan;
    const int lanes = term->kernels.packing.lanes;
    const int input = term->source_layouts[SOURCE_X];
    uint32_t *map = NULL;
    sumac_status status = ALLOCATE(map, term->setup.map.bytes / (int64_t)sizeof *map);
    if (!status)
        status = device_download(term->form->device, map, term->setup.map.data, term->setup.map.bytes);
    for (int64_t k = 0; k < count_elements(term) && !status; k++) {
        const uint32_t *record = map + record_start(k / plan->instances, lanes, plan->map_size);
        const int instance = (int)(k % plan->instances);
        sumac_index *own = unknowns + k * (plan->n_rows + plan->n_columns);
        elements[k] = (element){own, plan->n_rows, plan->n_columns};
        decode(plan->out, plan->n_out, instance, record, lanes, term->layouts[0]->length,
               entries ? entries[0] : NULL, own);
        decode(plan->in, plan->n_active, instance, record, lanes, term->layouts[input]->length,
               entries ? entries[input] : NULL, own + plan->n_rows);
    }
    free(map);
    return status;
}

static int64_t count_unknowns(const operator_term *term)
{
    return count_elements(term) * (term->kernels.plan.plan.n_rows + term->kernels.plan.plan.n_columns);
}

static bool is_border(const operator_term *term, const operator_term *cells)
{
    return term->border && cells == &term->border->cells;
}

static sumac_status list_elements(assembly *work)
{
    const sumac_operator *op = work->op;
    int64_t n_unknowns = 0;
    for (int t = 0; t < op->n_terms; t++)
        for (int k = 0; term_cells(op->terms[t].term, k); k++) {
            work->n_elements += count_elements(term_cells(op->terms[t].term, k));
            n_unknowns += count_unknowns(term_cells(op->terms[t].term, k));
        }
    sumac_index narrowed = 0;
    sumac_status status = index_narrow(work->n_elements, "cell matrices", &narrowed);
    if (!status) status = ALLOCATE(work->elements, work->n_elements);
    if (!status) status = ALLOCATE(work->unknowns, n_unknowns);
    for (int64_t t = 0, first = 0, at = 0; t < op->n_terms; t++)
        for (int k = 0; term_cells(op->terms[t].term, k) && !status; k++) {
            const operator_term *term = op->terms[t].term, *cells = term_cells(op->terms[t].term, k);
            status = list_cells(cells, is_border(term, cells) ? term->border->entries : NULL,
                                work->elements + first, work->unknowns + at);
            first += count_elements(cells);
            at += count_unknowns(cells);
        }
    return status;
}

/* A counting sort that fills each row's list from its end. */
static sumac_status list_members(assembly *work)
{
    const sumac_index n_rows = work->n_rows;
    sumac_status status = ALLOCATE(work->first_member, (int64_t)n_rows + 1);
    if (status) return status;
    int64_t *first = work->first_member, most_members = 0, most_columns = 0;
    for (const element *part = work->elements; part < work->elements + work->n_elements; part++) {
        if (part->n_columns > most_columns) most_columns = part->n_columns;
        for (int i = 0; i < part->n_rows; i++)
            if (part->rows[i] >= 0 && ++first[part->rows[i]] > most_members) most_members++;
    }
    work->longest = most_members * most_columns + 1;
    for (sumac_index row = 0; row < n_rows; row++) first[row + 1] += first[row];
    status = ALLOCATE(work->members, first[n_rows]);
    for (sumac_index k = 0; k < work->n_elements && !status; k++)
        for (int i = 0; i < work->elements[k].n_rows; i++)
            if (work->elements[k].rows[i] >= 0) work->members[--first[work->elements[k].rows[i]]] = k;
    return status;
}

/* Lists a row's columns once each, in no order. `seen` has a bit for each column, and is left clear. */
static int64_t gather_row(const assembly *work, sumac_index row, uint8_t *seen, sumac_index *columns)
{
    int64_t count = 0;
    if (work->op->square) {
        columns[count++] = row;
        seen[row / 8] = (uint8_t)(1U << row % 8);
    }
    for (int64_t k = work->first_member[row]; k < work->first_member[row + 1]; k++) {
        const element *part = &work->elements[work->members[k]];
        for (int j = 0; j < part->n_columns; j++) {
            const sumac_index column = columns_of(part)[j];
            if (column < 0 || seen[column / 8] >> column % 8 & 1) continue;
            seen[column / 8] |= 1U << column % 8;
            columns[count++] = column;
        }
    }
    for (int64_t j = 0; j < count; j++) seen[columns[j] / 8] = 0;
    return count;
}

/* Counts each row's columns into offsets[row + 1], or with `out` writes them there. */
static sumac_status walk_rows(const assembly *work, int64_t *offsets, const host_csr *out)
{
    const int threads = threads_available();
    const int64_t seen_bytes = work->n_columns / 8 + 64;
    uint8_t *seen = NULL;
    sumac_index *lists = NULL;
    sumac_status status = ALLOCATE(seen, threads * seen_bytes);
    if (!status) status = ALLOCATE(lists, size_product(threads, work->longest));
    const sumac_index n_rows = status ? 0 : work->n_rows;
#pragma omp parallel for schedule(dynamic, 256) num_threads(threads)
    for (sumac_index row = 0; row < n_rows; row++) {
        sumac_index *columns = lists + omp_get_thread_num() * work->longest;
        const int64_t count = gather_row(work, row, seen + omp_get_thread_num() * seen_bytes, columns);
        if (!out) {
            offsets[row + 1] = count;
            continue;
        }
        qsort(columns, (size_t)count, sizeof *columns, compare_indices);
        for (int64_t j = 0; j < count; j++)
            set_integer_at(out->indices, out->csr.index_bytes, offsets[row] + j, columns[j]);
    }
    free(seen);
    free(lists);
    return status;
}

static sumac_status find_pattern(const assembly *work, int index_bytes, host_csr *out)
{
    const int64_t n_rows = work->n_rows;
    int64_t *offsets = NULL;
    sumac_status status = ALLOCATE(offsets, n_rows + 1);
    if (!status) status = walk_rows(work, offsets, NULL);
    for (int64_t row = 0; row < n_rows && !status; row++) offsets[row + 1] += offsets[row];
    if (!status)
        status =
            csr_allocate(*SUMAC_CSR(.rows = n_rows, .columns = work->n_columns, .entries = offsets[n_rows],
                                    .offset_bytes = sizeof *offsets, .index_bytes = index_bytes),
                         out);
    if (!status) memcpy(out->offsets, offsets, (size_t)(n_rows + 1) * sizeof *offsets);
    if (!status) status = walk_rows(work, offsets, out);
    free(offsets);
    return status;
}

/* The entry must be in the pattern. */
static double *entry_of(const host_csr *matrix, sumac_index row, sumac_index column)
{
    int64_t at = csr_offset(&matrix->csr, row);
    for (int64_t left = csr_offset(&matrix->csr, row + 1) - at; left > 1; left -= left / 2)
        at += csr_index(&matrix->csr, at + left / 2) <= column ? left / 2 : 0;
    return (double *)matrix->values + at;
}

/* `results` is [element][column][row]. */
static void add_elements(const weighted_term *term, const element *elements, int64_t count,
                         const void *results, const host_csr *out)
{
    const sumac_precision precision = term->term->form->precision;
#pragma omp parallel num_threads(threads_available())
    {
        const int thread = omp_get_thread_num(), threads = omp_get_num_threads();
        for (int64_t k = 0; k < count; k++) {
            const element *part = &elements[k];
            for (int i = 0; i < part->n_rows; i++) {
                if (part->rows[i] < 0 || part->rows[i] / ROW_BLOCK % threads != thread) continue;
                for (int j = 0; j < part->n_columns; j++)
                    if (columns_of(part)[j] >= 0)
                        *entry_of(out, part->rows[i], columns_of(part)[j]) +=
                            term->weight *
                            load_number(results, precision, (k * part->n_columns + j) * part->n_rows + i);
            }
        }
    }
}

static sumac_status add_cells(const weighted_term *part, cell_arguments args, const element *elements,
                              const host_csr *out)
{
    operator_term *term = part->term;
    if (!term->setup.schedule.n_batches) return SUMAC_OK;
    const cell_plan *plan = &term->kernels.plan.plan;
    const cell_schedule *schedule = &term->setup.schedule;
    const int64_t in_batch = (int64_t)schedule->batch_cells * plan->instances;
    const int64_t size = (int64_t)plan->n_rows * plan->n_columns;
    int64_t chunk = divide_up(CHUNK_BYTES / sizeof(double), in_batch * size);
    if (chunk > schedule->n_batches) chunk = schedule->n_batches;
    double *results = NULL;
    sumac_status status = ALLOCATE(results, size_product(chunk * in_batch, size));
    for (int64_t first = 0; first < schedule->n_batches && !status; first += chunk) {
        args.first_batch = (int)first;
        args.n_batches = (int)(first + chunk < schedule->n_batches ? chunk : schedule->n_batches - first);
        status = term_collect(term, &args, size * plan->instances, results);
        if (!status) add_elements(part, elements + first * in_batch, args.n_batches * in_batch, results, out);
    }
    free(results);
    return status;
}

/* Moves `elements` past the term's. */
static sumac_status add_term(const weighted_term *part, const element **elements, const host_csr *out)
{
    operator_term *term = part->term;
    cell_arguments args;
    sumac_status status = term_arguments(term, JOB_MATRICES, NULL, READ_FREE, &args);
    cell_arguments in_halos = args;
    if (term->border) status = border_fetch(term, status, READ_FREE, &in_halos);
    for (int k = 0; term_cells(term, k) && !status; k++) {
        const weighted_term cells = {term_cells(term, k), part->weight};
        status = add_cells(&cells, is_border(term, cells.term) ? in_halos : args, *elements, out);
        *elements += count_elements(cells.term);
    }
    return status;
}

sumac_status operator_assemble(sumac_operator *op, int index_bytes, host_csr *out)
{
    assembly work = {
        .op = op, .n_rows = layout_local_length(op->output), .n_columns = layout_local_length(op->input)};
    sumac_status status = list_elements(&work);
    if (!status) status = list_members(&work);
    if (!status) status = find_pattern(&work, index_bytes, out);
    const element *next = work.elements;
    for (int t = 0; t < op->n_terms && !status; t++) status = add_term(&op->terms[t], &next, out);
    for (sumac_index k = 0; k < op->output->n_fixed && op->square && !status; k++)
        *entry_of(out, op->output->fixed[k], op->output->fixed[k]) = operator_fixed_value(op);
    free(work.elements);
    free(work.unknowns);
    free(work.first_member);
    free(work.members);
    return operator_comm(op) ? assemble_across_ranks(op, status, out) : status;
}

static sumac_status assemble(sumac_operator *op, sumac_matrix *matrix)
{
    if (matrix_comm(matrix) != operator_comm(op))
        return FAIL(SUMAC_ERROR_ARGUMENT,
                    "the devices of the operator and of the matrix span different ranks");
    if (!op->linear)
        return FAIL(SUMAC_ERROR_ARGUMENT,
                    "a residual has no matrix: declare its physics linear, or take its Jacobian");
    if (!op->input->n_blocks || !op->output->n_blocks)
        return FAIL(SUMAC_ERROR_ARGUMENT, "only an operator with a trial and a test field has a matrix");
    host_csr arrays = {0};
    sumac_status status = operator_assemble(op, sizeof(sumac_index), &arrays);
    if (!status) status = sumac_matrix_fill(matrix, &arrays.csr);
    csr_free(&arrays);
    return status;
}

sumac_status sumac_operator_assemble(sumac_operator *op, sumac_matrix *matrix)
{
    sumac_comm *comm = op ? operator_comm(op) : matrix_comm(matrix);
    comm_enter(comm);
    return comm_agree(comm, REQUIRE(op) || REQUIRE(matrix) ? SUMAC_ERROR_ARGUMENT : assemble(op, matrix));
}
