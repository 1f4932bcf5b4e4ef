/* The CPU back end: picks the instruction set, and shares the tasks among the threads. */
#include <omp.h>
#include <string.h>

#include "core/threads.h"
#include "kernels/cpu/compile.h"
#include "kernels/cpu/task_order.h"
#include "kernels/cpu/variant.h"
#include "kernels/kernels.h"

enum {
    /* The larger a task, the fewer entries of x and y it shares with others and so loads again. */
    TASK_UNKNOWNS = 32768,
    LEAST_TASKS = 384, /* so that a small mesh still has work for many threads */
    RANKS_OF_NODE = 8, /* up to so many ranks are taken to share those threads */
    CHUNK = 8192       /* entries of a vector that a thread takes at a time */
};

typedef struct {
    const cpu_variant *variants[2]; /* by precision */
    const char *name, *tuned, *general;
} instruction_set;

#define INSTRUCTION_SET(name)                                                                                \
    {                                                                                                        \
        {&cpu_##name##_double, &cpu_##name##_float}, #name, #name ", tuned", #name ", general"               \
    }

static const instruction_set instruction_sets[] = {
    INSTRUCTION_SET(baseline),
#ifdef __x86_64__
    INSTRUCTION_SET(avx2),
    INSTRUCTION_SET(avx512),
#endif
};

typedef struct {
    sumac_isa isa;
    const cpu_variant *variant;
    compiled_loop physics;
    bool tuned;
    int64_t thread_bytes;
    device_array scratch;
    task_order order; /* made by the first run with several threads */
} cpu_state;

/* The best that the processor has, but no better than SUMAC_CPU_ISA names. */
static sumac_status pick_isa(sumac_isa *isa)
{
    *isa = SUMAC_ISA_BASELINE;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) *isa = SUMAC_ISA_AVX2;
    if (*isa && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512dq"))
        *isa = SUMAC_ISA_AVX512;
#endif
    const char *most = getenv("SUMAC_CPU_ISA");
    if (!most || !*most) return SUMAC_OK;
    for (sumac_isa k = 0; k < sizeof instruction_sets / sizeof *instruction_sets; k++)
        if (!strcmp(most, instruction_sets[k].name)) {
            if (k < *isa) *isa = k;
            return SUMAC_OK;
        }
    return FAIL(SUMAC_ERROR_ARGUMENT, "SUMAC_CPU_ISA is '%.40s', not baseline or, on x86-64, avx2 or avx512",
                most);
}

static int cells_in_task(const cell_kernels *kernels, int lanes, int64_t n_cells)
{
    const cell_plan *plan = &kernels->plan;
    const int64_t most = TASK_UNKNOWNS / (plan->n_out ? plan->out[0].added_dofs : 1);
    const int tasks = LEAST_TASKS / (kernels->ranks < RANKS_OF_NODE ? kernels->ranks : RANKS_OF_NODE);
    int cells = lanes;
    while (2 * cells <= most && 2 * cells <= n_cells / tasks) cells *= 2;
    return cells;
}

static sumac_status choose(cell_kernels *kernels, int64_t n_cells)
{
    cpu_state *state = NULL;
    sumac_status status = ALLOCATE(state, 1);
    kernels->state = state;
    if (!status) status = pick_isa(&state->isa);
    if (status) return status;
    const cell_plan *plan = &kernels->plan;
    const instruction_set *set = &instruction_sets[state->isa];
    state->variant = set->variants[kernels->precision];
    state->tuned = plan_suits_tuned(plan);
    state->thread_bytes = divide_up(state->variant->scratch_bytes(plan), 128) * 128;
    kernels->name = state->tuned ? set->tuned : set->general;
    kernels->packing = (setup_packing){.lanes = state->variant->lanes,
                                       .batch_cells = state->variant->lanes,
                                       .unit_cells = cells_in_task(kernels, state->variant->lanes, n_cells)};
    return compiled_loop_find(kernels->physics, plan->dim, kernels->precision, state->isa, &state->physics);
}

/* The caller may raise the number of threads at any time. */
static sumac_status reserve_scratch(cell_kernels *kernels)
{
    cpu_state *state = kernels->state;
    const int64_t bytes = state->thread_bytes * omp_get_max_threads();
    if (state->scratch.bytes >= bytes) return SUMAC_OK;
    device_free(kernels->device, &state->scratch);
    return device_allocate(kernels->device, bytes, &state->scratch);
}

static sumac_status prepare(cell_kernels *kernels, const cell_schedule *schedule)
{
    (void)schedule;
    return reserve_scratch(kernels);
}

static void release(cell_kernels *kernels)
{
    cpu_state *state = kernels->state;
    compiled_loop_free(&state->physics);
    device_free(kernels->device, &state->scratch);
    task_order_free(&state->order);
    free(state);
}

static int64_t chunk_end(int64_t first, int64_t count)
{
    return count - first < CHUNK ? count : first + CHUNK;
}

/* All threads of a team call this. The cells do not touch the unwritten entries, so no barrier need follow
 * those. */
static void run_tasks(cpu_state *state, const cell_schedule *schedule, const cell_arguments *args,
                      const unwritten_entries *unwritten, const cpu_worker *worker)
{
    const cpu_variant *variant = state->variant;
#pragma omp for nowait
    for (int64_t first = 0; first < unwritten->n_entries; first += CHUNK)
        variant->write_unwritten(unwritten, (int32_t)first, (int32_t)chunk_end(first, unwritten->n_entries));
    if (omp_get_num_threads() == 1) {
        variant->run(args, worker, 0, schedule->n_batches);
        return;
    }
    for (task_cursor at = {-1, 0}; task_order_next(&state->order, &at);)
        variant->run(args, worker, schedule->task_start[at.task], schedule->task_start[at.task + 1]);
}

/* Scales all of y now, so that the cells only add. */
static void apply_beta(const cpu_variant *variant, cell_arguments *args, unwritten_entries *unwritten)
{
#pragma omp parallel for num_threads(threads_if(args->y_length > CHUNK))
    for (int64_t first = 0; first < args->y_length; first += CHUNK)
        variant->scale(args->y, args->beta, first, chunk_end(first, args->y_length));
    unwritten->fixed_from_y /= args->beta;
    unwritten->others_from_y /= args->beta;
    args->beta = 1;
}

static sumac_status run(cell_kernels *kernels, const cell_schedule *schedule, cell_arguments *args,
                        const unwritten_entries *given_unwritten)
{
    cpu_state *state = kernels->state;
    const int threads = threads_if(schedule->n_tasks > schedule->n_colors);
    sumac_status status = reserve_scratch(kernels);
    if (!status && threads > 1 && given_unwritten)
        status = task_order_start(&state->order, schedule, args, &kernels->plan);
    if (status) return status;
    kernels->last_run = state->tuned && args->job == JOB_APPLY ? KERNEL_TUNED : KERNEL_GENERAL;
    unwritten_entries unwritten = given_unwritten ? *given_unwritten : (unwritten_entries){0};
    if (args->beta != 0 && args->beta != 1) apply_beta(state->variant, args, &unwritten);
#pragma omp parallel num_threads(threads)
    {
        const cpu_worker worker = {state->physics.loop,
                                   (char *)state->scratch.data + state->thread_bytes * omp_get_thread_num(),
                                   kernels->last_run == KERNEL_TUNED,
                                   kernels->physics->declaration.linear && !schedule->extreme_sizes};
        if (given_unwritten) {
            run_tasks(state, schedule, args, &unwritten, &worker);
        } else {
#pragma omp for schedule(dynamic)
            for (int batch = args->first_batch; batch < args->first_batch + args->n_batches; batch++)
                state->variant->run(args, &worker, batch, batch + 1);
        }
    }
    return SUMAC_OK;
}

static sumac_status evaluate(sumac_device *device, sumac_precision precision, const physics_source *physics,
                             const evaluation_arguments *args)
{
    (void)device;
    const int64_t n = args->n_points;
    sumac_isa isa = SUMAC_ISA_BASELINE;
    compiled_loop function = {0};
    sumac_status status = pick_isa(&isa);
    if (!status)
        status = compiled_loop_find(physics, args->dim, precision, args->derivative ? (int)isa : ANY_ISA,
                                    &function);
    if (!status && !args->derivative) function.loop((int)n, (int)n, args->in, args->out, args->tags);
    if (!status && args->derivative) {
#pragma omp parallel for num_threads(threads_if(n > CHUNK))
        for (int64_t first = 0; first < n; first += CHUNK)
            instruction_sets[isa].variants[precision]->differentiate(args, function.loop, first,
                                                                     chunk_end(first, n));
    }
    compiled_loop_free(&function);
    return status;
}

const kernel_backend cpu_kernels = {choose, prepare, release, run, evaluate, &cpu_prolongation};
