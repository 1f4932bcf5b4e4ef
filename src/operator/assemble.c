/* Adds local matrices into CSR arrays. A local matrix is that of one cell in one term, for one instance of
 * the physics. Each row belongs to one thread, which takes the local matrices in their order. */
#include "operator/assemble.h"

#include <omp.h>
#include <string.h>
#include <sumac/assemble.h>

#include "core/integers.h"
#include "core/threads.h"
#include "linalg/matrix.h"

enum {
    CHUNK_BYTES = 64 << 20, /* of the cells' matrices that come to the host at once */
    ROW_RUN = 16            /* consecutive rows that go to one thread */
};

/* `rows` has the unknowns of its rows, and then of its columns. -1 stands for a fixed one, or for padding. */
typedef struct {
    const sumac_index *rows;
    int n_rows, n_columns;
} local_matrix;

/* All arrays are owned. */
typedef struct {
    sumac_operator *op;
    sumac_index n_rows, n_columns; /* ghosts included */
    int64_t n_matrices;
    local_matrix *matrices; /* by term, loop, position and instance */
    sumac_index *unknowns;  /* what they point into */
    int64_t *first_member;  /* [rows + 1] */
    sumac_index *members;   /* for each row, the local matrices that add to it */
    int64_t longest;        /* the most columns that a row's members have together */
} assembly;

static const sumac_index *columns_of(const local_matrix *local)
{
    return local->rows + local->n_rows;
}

static int64_t count_matrices(const cell_loop *loop)
{
    return schedule_positions(&loop->setup.schedule) * loop->form->instances;
}

/* From a cell's record of the map to the unknowns of some components, which have the given layout. */
static void decode(const operator_term *term, const cell_loop *loop, int layout,
                   const plan_component *components, int count, int instance, const uint32_t *record,
                   sumac_index *unknowns)
{
    const uint32_t length = (uint32_t)loop->layouts->list[layout]->length;
    const sumac_index *entries = loop->stage == STAGE_BORDER ? term->border->entries[layout] : NULL;
    for (const plan_component *component = components; component < components + count; component++)
        for (int i = 0; i < component->n_dofs; i++) {
            const int64_t entry = component->map_offset + instance * component->instance_step + i;
            const uint32_t dof = record[entry * loop->kernels.packing.lanes] & ~DOF_FIRST_WRITE;
            *unknowns++ = dof >= length ? -1 : entries ? entries[dof] : (sumac_index)dof;
        }
}

/* Appends the loop's local matrices and their unknowns, and moves both pointers past them. */
static sumac_status list_loop(const operator_term *term, const cell_loop *loop, local_matrix **matrices,
                              sumac_index **unknowns)
{
    const cell_plan *plan = &loop->kernels.plan;
    const device_array *on_device = &loop->setup.map;
    uint32_t *map = NULL;
    sumac_status status = ALLOCATE(map, on_device->bytes / (int64_t)sizeof *map);
    if (!status) status = device_download(term->form->device, map, on_device->data, on_device->bytes);
    for (int64_t k = 0; k < count_matrices(loop) && !status; k++) {
        const uint32_t *record =
            map + record_start(k / plan->instances, loop->kernels.packing.lanes, plan->map_size);
        const int instance = (int)(k % plan->instances);
        sumac_index *rows = *unknowns;
        *unknowns += plan->n_rows + plan->n_columns;
        *(*matrices)++ = (local_matrix){rows, plan->n_rows, plan->n_columns};
        decode(term, loop, 0, plan->out, plan->n_out, instance, record, rows);
        decode(term, loop, term->layouts.of_source[SOURCE_X], plan->in, plan->n_active, instance, record,
               rows + plan->n_rows);
    }
    free(map);
    return status;
}

static sumac_status list_matrices(assembly *work)
{
    const sumac_operator *op = work->op;
    int64_t n_unknowns = 0;
    for (int t = 0; t < op->n_terms; t++)
        for (int k = 0; k < op->terms[t].term->n_loops; k++) {
            const cell_loop *loop = &op->terms[t].term->loops[k];
            work->n_matrices += count_matrices(loop);
            n_unknowns += count_matrices(loop) * (loop->kernels.plan.n_rows + loop->kernels.plan.n_columns);
        }
    sumac_status status = index_narrow(work->n_matrices, "cell matrices", &(sumac_index){0});
    if (!status) status = ALLOCATE(work->matrices, work->n_matrices);
    if (!status) status = ALLOCATE(work->unknowns, n_unknowns);
    local_matrix *matrices = work->matrices;
    sumac_index *unknowns = work->unknowns;
    for (int t = 0; t < op->n_terms; t++)
        for (int k = 0; k < op->terms[t].term->n_loops && !status; k++)
            status = list_loop(op->terms[t].term, &op->terms[t].term->loops[k], &matrices, &unknowns);
    return status;
}

/* A counting sort that fills each row's list from its end. */
static sumac_status list_members(assembly *work)
{
    const sumac_index n_rows = work->n_rows;
    sumac_status status = ALLOCATE(work->first_member, (int64_t)n_rows + 1);
    if (status) return status;
    int64_t *first = work->first_member, most_members = 0, most_columns = 0;
    for (const local_matrix *local = work->matrices; local < work->matrices + work->n_matrices; local++) {
        if (local->n_columns > most_columns) most_columns = local->n_columns;
        for (int i = 0; i < local->n_rows; i++)
            if (local->rows[i] >= 0 && ++first[local->rows[i]] > most_members) most_members++;
    }
    work->longest = most_members * most_columns + 1;
    for (sumac_index row = 0; row < n_rows; row++) first[row + 1] += first[row];
    status = ALLOCATE(work->members, first[n_rows]);
    for (sumac_index k = 0; k < work->n_matrices && !status; k++)
        for (int i = 0; i < work->matrices[k].n_rows; i++)
            if (work->matrices[k].rows[i] >= 0) work->members[--first[work->matrices[k].rows[i]]] = k;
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
        const local_matrix *local = &work->matrices[work->members[k]];
        for (int j = 0; j < local->n_columns; j++) {
            const sumac_index column = columns_of(local)[j];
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

/* Where a walk over a term's loops adds its values. */
typedef struct {
    const host_csr *out;
    double weight;
    const local_matrix *next;
} value_sums;

/* Adds the next `count` local matrices. `results` is [matrix][column][row]. */
static void add_matrices(value_sums *sums, int64_t count, const void *results, sumac_precision precision)
{
#pragma omp parallel num_threads(threads_available())
    {
        const int thread = omp_get_thread_num(), threads = omp_get_num_threads();
        for (int64_t k = 0; k < count; k++) {
            const local_matrix *local = &sums->next[k];
            for (int i = 0; i < local->n_rows; i++) {
                if (local->rows[i] < 0 || local->rows[i] / ROW_RUN % threads != thread) continue;
                for (int j = 0; j < local->n_columns; j++)
                    if (columns_of(local)[j] >= 0)
                        *entry_of(sums->out, local->rows[i], columns_of(local)[j]) +=
                            sums->weight *
                            load_number(results, precision, (k * local->n_columns + j) * local->n_rows + i);
            }
        }
    }
    sums->next += count;
}

static sumac_status add_loop(cell_loop *loop, cell_arguments *args, void *sums)
{
    const cell_plan *plan = &loop->kernels.plan;
    const cell_schedule *schedule = &loop->setup.schedule;
    if (!schedule->n_batches) return SUMAC_OK;
    const sumac_precision precision = loop->form->precision;
    const int64_t in_batch = (int64_t)schedule->batch_cells * plan->instances;
    const int64_t size = (int64_t)plan->n_rows * plan->n_columns;
    int64_t chunk = divide_up(CHUNK_BYTES / sizeof(double), in_batch * size);
    if (chunk > schedule->n_batches) chunk = schedule->n_batches;
    double *results = NULL;
    sumac_status status = ALLOCATE(results, size_product(chunk * in_batch, size));
    for (int64_t first = 0; first < schedule->n_batches && !status; first += chunk) {
        args->first_batch = (int)first;
        args->n_batches = (int)(first + chunk < schedule->n_batches ? chunk : schedule->n_batches - first);
        status =
            loop_collect(loop, args, size * plan->instances * (int64_t)precision_size(precision), results);
        if (!status) add_matrices(sums, args->n_batches * in_batch, results, precision);
    }
    free(results);
    return status;
}

sumac_status operator_assemble(sumac_operator *op, int index_bytes, host_csr *out)
{
    assembly work = {
        .op = op, .n_rows = layout_local_length(op->output), .n_columns = layout_local_length(op->input)};
    sumac_status status = list_matrices(&work);
    if (!status) status = list_members(&work);
    if (!status) status = find_pattern(&work, index_bytes, out);
    value_sums sums = {.out = out, .next = work.matrices};
    const term_job job = {JOB_MATRICES, .reads = READ_FREE, .collect = add_loop, .context = &sums};
    for (int t = 0; t < op->n_terms && !status; t++) {
        sums.weight = op->terms[t].weight;
        status = term_check(op->terms[t].term, &job);
        if (!status) status = term_run(op->terms[t].term, job);
    }
    for (sumac_index k = 0; k < op->output->n_fixed && op->square && !status; k++)
        *entry_of(out, op->output->fixed[k], op->output->fixed[k]) = operator_fixed_value(op);
    free(work.matrices);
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
    if (!op->input->n_fields || !op->output->n_fields)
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
