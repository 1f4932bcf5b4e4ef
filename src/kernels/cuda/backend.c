/* The CUDA back end: compiles an operator's kernels, and launches them. */
#include "kernels/cuda/program.h"

enum {
    MOST_SCRATCH_BYTES = 256 << 20
};

typedef struct {
    cuda_module *module; /* NULL until it is needed */
    cuda_kernel cells, finish;
    cuda_kernel separable; /* zero unless the program has it */
} loaded_program;

typedef struct {
    block_shape shape;
    loaded_program tuned, general;
    int64_t general_blocks;
    device_array scratch; /* for that many blocks */
    device_array buffer;  /* for deferred sums */
} cuda_state;

static sumac_status choose(cell_kernels *kernels, int64_t n_cells)
{
    cuda_state *state = NULL;
    const sumac_status status = ALLOCATE(state, 1);
    kernels->state = state;
    return status ? status : shape_choose(kernels, n_cells, &state->shape);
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
        status =
            cuda_kernel_find(device, program->module, "sumac_finish", ENTRY_THREADS, 0, &program->finish);
    if (status) unload(device, program);
    return status;
}

static sumac_status load_general(cell_kernels *kernels, const cell_schedule *schedule)
{
    cuda_state *state = kernels->state;
    if (state->general.module) return SUMAC_OK;
    const int64_t block_bytes =
        GENERAL_BLOCK_SCRATCH(&kernels->plan) * (int64_t)precision_size(kernels->precision);
    int64_t blocks = (int64_t)cuda_get_properties(kernels->device).multiprocessors * GENERAL_RESIDENT;
    if (blocks > schedule_positions(schedule)) blocks = schedule_positions(schedule);
    if (blocks > divide_up(MOST_SCRATCH_BYTES, block_bytes))
        blocks = divide_up(MOST_SCRATCH_BYTES, block_bytes);
    state->general_blocks = blocks;
    device_free(kernels->device, &state->scratch);
    sumac_status status = device_allocate(kernels->device, blocks * block_bytes, &state->scratch);
    if (!status) status = program_general(kernels, &state->general.module);
    return status ? status : find_kernels(kernels->device, GENERAL_THREADS, 0, &state->general);
}

static sumac_status allocate_buffer(cell_kernels *kernels, const cell_schedule *schedule)
{
    cuda_state *state = kernels->state;
    const cell_plan *plan = &kernels->plan;
    int64_t batches = 0;
    for (sumac_index color = 0; color < schedule->n_colors; color++) {
        const int64_t count =
            schedule_first_batch(schedule, color + 1) - schedule_first_batch(schedule, color);
        if (count > batches) batches = count;
    }
    const int64_t numbers = batches * schedule->batch_cells * plan->n_rows * plan->instances;
    return device_allocate(kernels->device, numbers * (int64_t)precision_size(kernels->precision),
                           &state->buffer);
}

static const char *name_of(const cell_kernels *kernels, bool separates)
{
    const cuda_state *state = kernels->state;
    if (kernels->packing.sums == SUM_PATCHES) return "cuda, tuned, by patches";
    if (state->shape.spilled) return separates ? "cuda, tuned, separable, spilled" : "cuda, tuned, spilled";
    return separates ? "cuda, tuned, separable" : "cuda, tuned";
}

/* In colored cells all threads of a cell write at once, so no two of its slots may go to one place. */
static sumac_status prepare(cell_kernels *kernels, const cell_schedule *schedule)
{
    cuda_state *state = kernels->state;
    const bool tuned =
        state->shape.cells &&
        (schedule->sums == SUM_DEFERRED || kernels->packing.sums == SUM_PATCHES || !schedule->repeated_dofs);
    sumac_status status = schedule->sums == SUM_DEFERRED ? allocate_buffer(kernels, schedule) : SUMAC_OK;
    if (status) return status;
    kernels->name = "cuda, general";
    if (!tuned) return load_general(kernels, schedule);
    const block_shape *shape = &state->shape;
    const bool separates = shape_separates(kernels, schedule);
    kernels->name = name_of(kernels, separates);
    status = program_tuned(kernels, shape, schedule, &state->tuned.module);
    if (!status && separates)
        status = cuda_kernel_find(kernels->device, state->tuned.module, "sumac_separable", shape->threads,
                                  shape->shared_bytes, &state->tuned.separable);
    return status ? status
                  : find_kernels(kernels->device, shape->threads, shape->shared_bytes, &state->tuned);
}

static void release(cell_kernels *kernels)
{
    cuda_state *state = kernels->state;
    unload(kernels->device, &state->tuned);
    unload(kernels->device, &state->general);
    device_free(kernels->device, &state->scratch);
    device_free(kernels->device, &state->buffer);
    free(state);
}

static sumac_status launch_general(cell_kernels *kernels, const cell_arguments *args)
{
    kernels->last_run = KERNEL_GENERAL;
    const cuda_state *state = kernels->state;
    const int64_t slots = (int64_t)args->n_batches * args->batch_cells;
    return cuda_launch(kernels->device, &state->general.cells,
                       slots < state->general_blocks ? slots : state->general_blocks, false, args);
}

/* The first launch of a job is a plain one, so that x is complete. Later ones overlap the one before, but for
 * the general kernel, whose scratch space is in use until it ends. So are spilled arrays. */
typedef struct {
    cell_kernels *kernels;
    bool tuned;
    bool follows;
} launcher;

static sumac_status launch_spilled(sumac_device *device, const cuda_kernel *kernel, int64_t blocks,
                                   cell_arguments args)
{
    sumac_status status = SUMAC_OK;
    for (int64_t first = 0; first < blocks && !status; first += SPILL_BLOCKS) {
        args.first_block = (int)first;
        status = cuda_launch(device, kernel, blocks - first < SPILL_BLOCKS ? blocks - first : SPILL_BLOCKS,
                             false, &args);
    }
    return status;
}

static sumac_status launch_cells(launcher *job, const cell_arguments *args)
{
    const cuda_state *state = job->kernels->state;
    const bool follows = job->follows;
    job->follows |= args->n_batches > 0;
    if (!job->tuned) return launch_general(job->kernels, args);

    bool separates = state->tuned.separable.function != NULL;
    for (int p = 0; p < job->kernels->plan.point.n_parameters; p++)
        separates &= !args->parameters[p].point_step;
    job->kernels->last_run = separates                                   ? KERNEL_SEPARABLE
                             : job->kernels->packing.sums == SUM_PATCHES ? KERNEL_PATCHES
                                                                         : KERNEL_TUNED;
    const cuda_kernel *kernel = separates ? &state->tuned.separable : &state->tuned.cells;
    const int64_t blocks = (int64_t)args->n_batches * state->shape.rounds;
    return state->shape.spilled ? launch_spilled(job->kernels->device, kernel, blocks, *args)
                                : cuda_launch(job->kernels->device, kernel, blocks, follows, args);
}

static sumac_status launch_finish(launcher *job, const finish_arguments *args)
{
    const cuda_state *state = job->kernels->state;
    const int64_t blocks = divide_up(args->n_targets + args->unwritten.n_entries, ENTRY_THREADS);
    const bool follows = job->follows;
    job->follows |= blocks > 0;
    return cuda_launch(job->kernels->device, job->tuned ? &state->tuned.finish : &state->general.finish,
                       blocks, follows, args);
}

/* The tuned kernels take all colors in one launch. The rest goes with the first sums, or else at the end. */
static sumac_status launch_colors(launcher *job, const cell_schedule *schedule, cell_arguments *args,
                                  const unwritten_entries *rest)
{
    finish_arguments finish = {args->arrays.sums, 0, 0, args->buffer, args->alpha, args->beta, *rest};
    sumac_status status = SUMAC_OK;
    const sumac_index step = job->tuned && schedule->sums != SUM_DEFERRED ? schedule->n_colors : 1;
    for (sumac_index color = 0; color < schedule->n_colors && !status; color += step) {
        args->first_batch = schedule_first_batch(schedule, color);
        args->n_batches = schedule_first_batch(schedule, color + step) - args->first_batch;
        status = launch_cells(job, args);
        if (status || schedule->sums != SUM_DEFERRED) continue;
        finish.first_target = schedule->color_slices[color] * SUM_SLICE;
        finish.n_targets = schedule->color_slices[color + 1] * SUM_SLICE - finish.first_target;
        status = launch_finish(job, &finish);
        finish.n_targets = finish.unwritten.n_entries = 0;
    }
    return status ? status : launch_finish(job, &finish);
}

static sumac_status run(cell_kernels *kernels, const cell_schedule *schedule, cell_arguments *args,
                        const unwritten_entries *rest)
{
    const cuda_state *state = kernels->state;
    const bool tuned = state->tuned.module && args->job == JOB_APPLY;
    sumac_status status = tuned ? SUMAC_OK : load_general(kernels, schedule);
    if (!status) status = cuda_enter(kernels->device);
    if (status) return status;
    args->scratch = state->scratch.data;
    args->buffer = state->buffer.data;
    status = rest ? launch_colors(&(launcher){kernels, tuned, false}, schedule, args, rest)
                  : launch_general(kernels, args);
    cuda_leave(kernels->device);
    return status;
}

const kernel_backend cuda_kernels = {choose,           prepare,           release, run, program_differentiate,
                                     program_evaluate, &cuda_prolongation};
