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
    RANKS_OF_NODE = 8  /* up to so many ranks are taken to share those threads */
};

/* [sumac_isa][sumac_precision] */
static const cpu_variant *const variants[][2] = {
    {&cpu_baseline_double, &cpu_baseline_float},
#ifdef __x86_64__
    {&cpu_avx2_double, &cpu_avx2_float},
    {&cpu_avx512_double, &cpu_avx512_float},
#endif
};

typedef struct {
    const cpu_variant *variant;
    compiled_loop physics;
    int64_t thread_bytes;
    task_state *tasks; /* made by the first run with several threads */
    new_lines lines;   /* made by the first apply with a dense basis */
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
    for (sumac_isa k = 0; k < sizeof variants / sizeof *variants; k++)
        if (!strcmp(most, variants[k][0]->isa_name)) {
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

static bool has_tuned_apply(const cell_plan *plan)
{
    return plan->basis == BASIS_DENSE || plan_suits_tuned(plan);
}

static sumac_status choose(cell_kernels *kernels, int64_t n_cells)
{
    cpu_state *state = kernels->state;
    sumac_isa isa = SUMAC_ISA_BASELINE;
    const sumac_status status = pick_isa(&isa);
    if (status) return status;
    const cell_plan *plan = &kernels->plan;
    const cpu_variant *variant = state->variant = variants[isa][kernels->precision];
    state->thread_bytes = divide_up(variant->scratch_bytes(plan), 128) * 128;
    kernels->name = has_tuned_apply(plan) ? variant->tuned_name : variant->general_name;
    kernels->packing = (setup_packing){.lanes = variant->lanes,
                                       .batch_cells = variant->lanes,
                                       .unit_cells = cells_in_task(kernels, variant->lanes, n_cells)};
    return compiled_loop_find(kernels->physics, plan->dim, kernels->precision, isa, &state->physics);
}

/* Each run calls this again, since the application may raise the number of threads at any time. */
static sumac_status prepare(cell_kernels *kernels, const cell_schedule *schedule)
{
    (void)schedule;
    const cpu_state *state = kernels->state;
    return kernels_reserve_scratch(kernels, omp_get_max_threads(), state->thread_bytes);
}

static void release(cell_kernels *kernels)
{
    cpu_state *state = kernels->state;
    compiled_loop_free(&state->physics);
    free(state->tasks);
    new_lines_free(&state->lines);
}

/* All threads of a team call this. Tasks are handed out in order and wait only for earlier ones, so the
 * earliest that is not done can always run. */
static void run_tasks(const cpu_state *state, const cell_schedule *schedule, const cell_arguments *args,
                      const cpu_worker *worker)
{
    if (omp_get_num_threads() == 1) {
        state->variant->run(args, worker, 0, schedule->n_batches);
        return;
    }
    sumac_index n_done = 0;
#pragma omp for schedule(monotonic : dynamic) nowait
    for (sumac_index task = 0; task < schedule->n_tasks; task++) {
        n_done = task_order_wait(state->tasks, task, n_done);
        state->variant->run(args, worker, schedule->task_start[task], schedule->task_start[task + 1]);
        atomic_store_explicit(&state->tasks[task].done, true, memory_order_release);
    }
}

static sumac_status run(cell_kernels *kernels, const cell_schedule *schedule, cell_arguments *args,
                        const unwritten_entries *given_unwritten)
{
    cpu_state *state = kernels->state;
    const cell_plan *plan = &kernels->plan;
    const int threads = threads_if(schedule->n_tasks > schedule->n_colors);
    const bool tuned = has_tuned_apply(plan) && args->job == JOB_APPLY;
    sumac_status status = prepare(kernels, schedule);
    if (!status && threads > 1 && given_unwritten)
        status = task_order_start(schedule, args, plan, &state->tasks);
    if (!status && tuned && plan->basis == BASIS_DENSE)
        status = new_lines_find(schedule, args, CACHE_LINE / (int)precision_size(kernels->precision),
                                &state->lines);
    if (status) return status;
    const bool may_shortcut = kernels->physics->declaration.linear && plan->one_component &&
                              !schedule->extreme_sizes && !kernels_vary_by_point(kernels, args);
    kernels->last_run = tuned ? KERNEL_TUNED : KERNEL_GENERAL;
    unwritten_entries unwritten = given_unwritten ? *given_unwritten : (unwritten_entries){0};
    /* All of y is scaled first, so that the cells only add. */
    if (args->beta != 0 && args->beta != 1) {
        state->variant->scale(args->y, args->beta, args->y_length);
        unwritten.fixed_from_y /= args->beta;
        unwritten.others_from_y /= args->beta;
        args->beta = 1;
    }
#pragma omp parallel num_threads(threads)
    {
        void *scratch = (char *)kernels->scratch.data + state->thread_bytes * omp_get_thread_num();
        const cpu_worker worker = {state->physics.loop, scratch, state->lines, tuned, may_shortcut};
        if (given_unwritten) {
            state->variant->write_unwritten(&unwritten);
            run_tasks(state, schedule, args, &worker);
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
    sumac_isa isa = SUMAC_ISA_BASELINE;
    compiled_loop function = {0};
    sumac_status status = pick_isa(&isa);
    if (!status)
        status = compiled_loop_find(physics, args->dim, precision, args->derivative ? (int)isa : ANY_ISA,
                                    &function);
    if (!status && !args->derivative)
        function.loop((int)args->n_points, (int)args->n_points, args->in, args->out, args->tags);
    if (!status && args->derivative) variants[isa][precision]->differentiate(args, function.loop);
    compiled_loop_free(&function);
    return status;
}

const kernel_backend cpu_kernels = {sizeof(cpu_state), choose,           prepare, release, run,
                                    evaluate,          &cpu_prolongation};
