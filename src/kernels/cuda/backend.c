/* The CUDA back end: compiles an operator's kernels, and launches them color by color. */
#include "kernels/cuda/program.h"

enum {
    MOST_SCRATCH_BYTES = 256 << 20
};

typedef struct {
    cuda_module *module; /* NULL until it is needed */
    cuda_kernel cells, rest;
} loaded_program;

typedef struct {
    block_shape shape;
    loaded_program tuned, general;
    int64_t general_blocks;
    device_array scratch; /* for that many blocks */
} cuda_state;

static sumac_status choose(cell_kernels *kernels, int64_t n_cells)
{
    (void)n_cells;
    cuda_state *state = NULL;
    const sumac_status status = ALLOCATE(state, 1);
    if (status) return status;
    const cell_plan *plan = &kernels->plan.plan;
    kernels->state = state;
    state->shape = shape_for_plan(plan, kernels->precision, cuda_get_properties(kernels->device));
    kernels->packing = (setup_packing){.lanes = 1,
                                       .batch_cells = state->shape.cells ? state->shape.cells : 1,
                                       .unit_cells = 1,
                                       .x_slowest = !plan->collocated};
    return SUMAC_OK;
}

static void unload(sumac_device *device, loaded_program *program)
{
    if (program->module) cuda_module_destroy(device, program->module);
    *program = (loaded_program){0};
}

static sumac_status find_kernels(sumac_device *device, int threads, int shared_bytes, loaded_program *program)
{
    sumac_status status =
        cuda_kernel_find(device, program->module, "sumac_cells", threads, shared_bytes, &program->cells);
    if (!status)
        status = cuda_kernel_find(device, program->module, "sumac_rest", ENTRY_THREADS, 0, &program->rest);
    if (status) unload(device, program);
    return status;
}

static sumac_status load_general(cell_kernels *kernels, const cell_schedule *schedule)
{
    cuda_state *state = kernels->state;
    if (state->general.module) return SUMAC_OK;
    const int64_t block_bytes =
        GENERAL_SCRATCH(&kernels->plan.plan) * (int64_t)precision_size(kernels->precision);
    int64_t blocks = (int64_t)cuda_get_properties(kernels->device).multiprocessors * GENERAL_RESIDENT;
    if (blocks > schedule_slots(schedule)) blocks = schedule_slots(schedule);
    if (blocks > divide_up(MOST_SCRATCH_BYTES, block_bytes))
        blocks = divide_up(MOST_SCRATCH_BYTES, block_bytes);
    state->general_blocks = blocks;
    device_free(kernels->device, &state->scratch);
    sumac_status status = device_allocate(kernels->device, blocks * block_bytes, &state->scratch);
    if (!status) status = program_general(kernels, &state->general.module);
    return status ? status : find_kernels(kernels->device, GENERAL_THREADS, 0, &state->general);
}

/* In the tuned kernel all threads of a cell write at once, so no two of its slots may hold one unknown. */
static sumac_status prepare(cell_kernels *kernels, const cell_schedule *schedule)
{
    cuda_state *state = kernels->state;
    const bool tuned = state->shape.cells && !schedule->folded;
    kernels->name = tuned ? "cuda, tuned" : "cuda, general";
    if (!tuned) return load_general(kernels, schedule);
    const sumac_status status = program_tuned(kernels, &state->shape, schedule, &state->tuned.module);
    return status ? status
                  : find_kernels(kernels->device, state->shape.threads, state->shape.shared_bytes,
                                 &state->tuned);
}

static void release(cell_kernels *kernels)
{
    cuda_state *state = kernels->state;
    unload(kernels->device, &state->tuned);
    unload(kernels->device, &state->general);
    device_free(kernels->device, &state->scratch);
    free(state);
}

static sumac_status launch_general(const cell_kernels *kernels, const cell_arguments *args)
{
    const cuda_state *state = kernels->state;
    const int64_t slots = (int64_t)args->n_batches * args->batch_cells;
    return cuda_launch(kernels->device, &state->general.cells,
                       slots < state->general_blocks ? slots : state->general_blocks, false, args);
}

/* The first launch is a plain one, so that x is complete. Tuned launches after it overlap the one before. */
static sumac_status launch_colors(const cell_kernels *kernels, bool tuned, const cell_schedule *schedule,
                                  cell_arguments *args, const rest_arguments *rest)
{
    const cuda_state *state = kernels->state;
    const loaded_program *program = tuned ? &state->tuned : &state->general;
    sumac_status status =
        cuda_launch(kernels->device, &program->rest, divide_up(rest->n_entries, ENTRY_THREADS), false, rest);
    bool follows = rest->n_entries > 0;
    for (sumac_index color = 0; color < schedule->n_colors && !status; color++) {
        args->first_batch = schedule->task_start[schedule->color_start[color]];
        args->n_batches = schedule->task_start[schedule->color_start[color + 1]] - args->first_batch;
        if (tuned)
            status = cuda_launch(kernels->device, &program->cells,
                                 (int64_t)args->n_batches * (kernels->plan.plan.repeats / state->shape.group),
                                 follows, args);
        else
            status = launch_general(kernels, args);
        follows |= args->n_batches > 0;
    }
    return status;
}

static sumac_status run(cell_kernels *kernels, const cell_schedule *schedule, cell_arguments *args,
                        const rest_arguments *rest)
{
    const cuda_state *state = kernels->state;
    const bool tuned = state->tuned.module && args->job == JOB_APPLY;
    sumac_status status = tuned ? SUMAC_OK : load_general(kernels, schedule);
    if (!status) status = cuda_enter(kernels->device);
    if (status) return status;
    args->scratch = state->scratch.data;
    status = rest ? launch_colors(kernels, tuned, schedule, args, rest) : launch_general(kernels, args);
    cuda_leave(kernels->device);
    return status;
}

static sumac_status differentiate(sumac_device *device, sumac_precision precision,
                                  const physics_source *physics, const difference_arguments *args)
{
    cuda_module *module = NULL;
    cuda_kernel kernel = {0};
    sumac_status status = program_difference(device, precision, physics, &module);
    if (status) return status;
    status = cuda_kernel_find(device, module, "sumac_difference", ENTRY_THREADS, 0, &kernel);
    if (!status) status = cuda_enter(device);
    if (!status) {
        status = cuda_launch(device, &kernel, divide_up(args->length, ENTRY_THREADS), false, args);
        cuda_leave(device);
    }
    cuda_module_destroy(device, module);
    return status;
}

const kernel_backend cuda_kernels = {choose, prepare, release, run, differentiate};
