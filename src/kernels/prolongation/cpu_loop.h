/* The prolongation on the CPU, where a thread takes one record at a time. The including file defines `real`
 * and the function's name, PROLONGATION_CPU.
 */
#pragma once

#include "core/threads.h"
#include "kernels/prolongation/prolongation.h"

#define CELL_INLINE static inline __attribute__((always_inline, unused))
#define UNROLL
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares i
#define TEAM_FOR(i, count) for (int i = 0; i < (count); i++)
#define TEAM_SYNC() ((void)0)
#define load_constant(address) (*(address))
#define load_once(address) (*(address))
#define wait_for_previous_launch() ((void)0)
#define SOURCES_AT_ONCE 1
#define RESULTS_AT_ONCE PROLONGATION_PITCH
#define add_without_waiting(address, value) (*(address) += (value))

typedef real results __attribute__((vector_size(RESULTS_AT_ONCE * sizeof(real)), aligned(sizeof(real))));

#include "kernels/prolongation/steps.h"
#include "kernels/sum/deferred.h"

enum {
    CHUNK_RECORDS = 64,
    PARALLEL_NODES = 20000 /* with fewer, waking the threads costs more than they save */
};

CELL_INLINE void run_records(prolongation_sizes sizes, const prolongation_arguments *args, int64_t first)
{
    real values[PROLONGATION_MOST_NODES * PROLONGATION_MOST_NODES * PROLONGATION_MOST_NODES];
    for (int64_t record = first; record < first + CHUNK_RECORDS && record < args->n_records; record++) {
        const record_batch batch = {sizes, 1, record, values};
        if (args->restricts)
            restrict_batch(args, batch);
        else
            prolong_batch(args, batch);
    }
}

/* The sizes that multigrid makes up to degree 8 on hexahedra, up to 4 on quadrilaterals, triangles and
 * tetrahedra, and up to 2 on prisms. */
// clang-format off
#define USUAL_SIZES(X)                                                                                      \
    X(3, 2, 2) X(3, 3, 2) X(3, 4, 2) X(3, 5, 3) X(3, 6, 3) X(3, 7, 4) X(3, 8, 4) X(3, 9, 5)                  \
    X(2, 2, 2) X(2, 3, 2) X(2, 4, 2) X(2, 5, 3)                                                              \
    X(1, 3, 3) X(1, 6, 3) X(1, 10, 3) X(1, 15, 6)                                                            \
    X(1, 4, 4) X(1, 10, 4) X(1, 20, 4) X(1, 35, 10) X(1, 6, 6) X(1, 18, 6)
// clang-format on

static void run_chunk(prolongation_sizes sizes, const prolongation_arguments *args, int64_t first)
{
#define RUN_IF_EQUAL(d, f, c)                                                                                \
    if (sizes.axes == (d) && sizes.fine == (f) && sizes.coarse == (c)) {                                     \
        run_records((prolongation_sizes){d, f, c}, args, first);                                             \
        return;                                                                                              \
    }
    USUAL_SIZES(RUN_IF_EQUAL)
    run_records(sizes, args, first);
}

static bool is_worth_threads(prolongation_sizes sizes, const prolongation_arguments *args, int64_t n_entries)
{
    return args->n_records * raised(sizes.fine, sizes.axes) + n_entries > PARALLEL_NODES;
}

void PROLONGATION_CPU(prolongation_sizes sizes, const prolongation_arguments *args,
                      const finish_arguments *sums)
{
    const int64_t n_entries = sums ? sums->n_targets + sums->unwritten.n_entries : 0;
#pragma omp parallel num_threads(threads_if(is_worth_threads(sizes, args, n_entries)))
    {
#pragma omp for schedule(static)
        for (int64_t first = 0; first < args->n_records; first += CHUNK_RECORDS)
            run_chunk(sizes, args, first);
#pragma omp for schedule(static) nowait
        for (int64_t k = 0; k < n_entries; k++) finish_entry(sums, k);
    }
}
