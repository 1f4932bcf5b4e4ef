/* The CUDA back end: compiles the kernels of a cell loop, and launches them. */
#include "core/memory.h"
#include "kernels/cuda/choose.h"
#include "kernels/cuda/dense/configure.h"
#include "kernels/cuda/program.h"
#include "kernels/cuda/tensor/configure.h"

static const struct {
    const char *file, *name, *spilled_name;
} kinds[] = {
    [KERNEL_GENERAL] = {"general", "cuda, general", NULL},
    [KERNEL_TUNED] = {"tensor/by_lines", "cuda, tuned", "cuda, tuned, spilled"},
    [KERNEL_SEPARABLE] = {"tensor/separable", "cuda, tuned, separable", "cuda, tuned, separable, spilled"},
    [KERNEL_PATCHES] = {"tensor/by_patches", "cuda, tuned, by patches", NULL}};

typedef struct {
    kernel_kind kind;
    kernel_config config;
    cuda_module *module; /* NULL until it is loaded */
    cuda_kernel cells, finish;
} cell_program;

typedef struct {
    cell_program general, tuned;
    cell_program shortcut;     /* separable or by modes, for parameters that are constant in each cell */
    cell_program diagonals[2]; /* with paired sums: [by modes] */
    device_array buffer;       /* for deferred sums */
} cuda_state;

static sumac_status choose(cell_kernels *kernels, int64_t n_cells)
{
    cuda_state *state = kernels->state;
    return choose_packing(kernels, n_cells, &state->tuned.config);
}

static void unload(sumac_device *device, cell_program *program)
{
    if (program->module) cuda_module_destroy(device, program->module);
    program->module = NULL;
}

static sumac_status load(const cell_kernels *kernels, const char *file, kernel_kind kind,
                         cell_program *program)
{
    sumac_device *device = kernels->device;
    const kernel_config *config = &program->config;
    program->kind = kind;
    sumac_status status =
        program_compile(kernels, file, kind == KERNEL_GENERAL ? NULL : config, &program->module);
    if (!status)
        status = cuda_kernel_find(device, program->module, "sumac_cells", config->threads,
                                  config->shared_bytes, &program->cells);
    if (!status)
        status =
            cuda_kernel_find(device, program->module, "sumac_finish", ENTRY_THREADS, 0, &program->finish);
    if (status) unload(device, program);
    return status;
}

static sumac_status load_general(cell_kernels *kernels, const cell_schedule *schedule)
{
    cuda_state *state = kernels->state;
    const int blocks = cuda_get_properties(kernels->device).multiprocessors * GENERAL_RESIDENT;
    const sumac_status status =
        kernels_reserve_teams(kernels, schedule, blocks, GENERAL_BLOCK_SCRATCH(&kernels->plan));
    state->general.config.threads = GENERAL_THREADS;
    return status ? status : load(kernels, kinds[KERNEL_GENERAL].file, KERNEL_GENERAL, &state->general);
}

static sumac_status load_tuned(const cell_kernels *kernels, const cell_schedule *schedule, kernel_kind kind,
                               cell_program *program)
{
    const sumac_status status = choose_specialization(kernels, schedule, &program->config);
    return status ? status : load(kernels, kinds[kind].file, kind, program);
}

/* An apply needs the points even where it has modes, if a parameter may come to vary by point. */
static sumac_status load_dense(cell_kernels *kernels, const cell_schedule *schedule)
{
    cuda_state *state = kernels->state;
    kernel_config dense = state->tuned.config;
    sumac_status status = choose_specialization(kernels, schedule, &dense);
    const bool has_modes = kernels->plan.n_modes && dense.storages >> GEOMETRY_AFFINE & 1;
    state->tuned.config = configure_dense_apply(kernels, schedule, &dense, false);
    state->shortcut.config = configure_dense_apply(kernels, schedule, &dense, true);
    if (!status && has_modes) status = load(kernels, "dense/apply", KERNEL_PATCHES, &state->shortcut);
    if (!status && (!has_modes || kernels->plan.point.n_parameters))
        status = load(kernels, "dense/apply", KERNEL_PATCHES, &state->tuned);
    return status;
}

static sumac_status allocate_buffer(cell_kernels *kernels, const cell_schedule *schedule)
{
    cuda_state *state = kernels->state;
    int64_t batches = 0;
    for (sumac_index color = 0; color < schedule->n_colors; color++) {
        const int64_t count =
            schedule_first_batch(schedule, color + 1) - schedule_first_batch(schedule, color);
        if (count > batches) batches = count;
    }
    const int64_t numbers = batches * schedule->batch_cells * kernels->plan.n_rows * kernels->plan.instances;
    return device_allocate(kernels->device, numbers * (int64_t)precision_size(kernels->precision),
                           &state->buffer);
}

/* The fastest program that is loaded and can take an apply. */
static cell_program *program_for_apply(cuda_state *state, bool varies_by_point)
{
    if (state->shortcut.module && !varies_by_point) return &state->shortcut;
    return state->tuned.module ? &state->tuned : &state->general;
}

/* In colored cells all threads of a cell write at once, so no cell may have an unknown twice. */
static sumac_status prepare(cell_kernels *kernels, const cell_schedule *schedule)
{
    cuda_state *state = kernels->state;
    sumac_status status = SUMAC_OK;
    if (!state->tuned.config.cells || (schedule->sums == SUM_COLORED && schedule->repeated_dofs)) {
        status = load_general(kernels, schedule);
    } else if (schedule->sums == SUM_PAIRED) {
        status = load_dense(kernels, schedule);
    } else if (schedule->sums == SUM_PATCHES) {
        status = load_tuned(kernels, schedule, KERNEL_PATCHES, &state->tuned);
    } else {
        state->tuned.config = configure_batch(kernels, &state->tuned.config, schedule->batch_cells);
        state->shortcut.config = configure_separable(kernels, schedule, &state->tuned.config);
        status = load_tuned(kernels, schedule, KERNEL_TUNED, &state->tuned);
        if (!status && state->shortcut.config.cells)
            status = load_tuned(kernels, schedule, KERNEL_SEPARABLE, &state->shortcut);
    }
    if (!status && schedule->sums == SUM_DEFERRED) status = allocate_buffer(kernels, schedule);
    const cell_program *program = program_for_apply(state, false);
    kernels->name = program->config.spilled ? kinds[program->kind].spilled_name : kinds[program->kind].name;
    if (program->config.dense.cell_threads == QUAD) kernels->name = "cuda, tuned, by patches, in quads";
    return status;
}

static void release(cell_kernels *kernels)
{
    cuda_state *state = kernels->state;
    unload(kernels->device, &state->shortcut);
    unload(kernels->device, &state->tuned);
    for (int modal = 0; modal < 2; modal++) unload(kernels->device, &state->diagonals[modal]);
    unload(kernels->device, &state->general);
    device_free(kernels->device, &state->buffer);
}

/* The launches of one job. The first is a plain one, so that x is complete. A later one may overlap the one
 * before, unless both use the same scratch space, as the general kernel and spilled arrays do. */
typedef struct {
    const cell_kernels *kernels;
    const cell_schedule *schedule;
    cell_program *program;
    bool has_launched;
} launcher;

static sumac_status launch_cells(launcher *job, cell_arguments *args)
{
    sumac_device *device = job->kernels->device;
    const cell_program *program = job->program;
    const bool overlaps = job->has_launched;
    job->has_launched |= args->n_batches > 0;
    if (program->kind == KERNEL_GENERAL) {
        const int64_t cells = (int64_t)args->n_batches * args->batch_cells, most = job->kernels->teams;
        return cuda_launch(device, &program->cells, cells < most ? cells : most, false, args);
    }
    if (job->schedule->sums == SUM_PAIRED)
        return cuda_launch(device, &program->cells, job->schedule->n_tasks, false, args);
    const bool spilled = program->config.spilled;
    const int64_t blocks = (int64_t)args->n_batches * program->config.thread_blocks;
    sumac_status status = SUMAC_OK;
    for (int64_t first = 0, count = 0; first < blocks && !status; first += count) {
        count = spilled && blocks - first > SPILL_BLOCKS ? SPILL_BLOCKS : blocks - first;
        args->first_block = (int)first;
        status = cuda_launch(device, &program->cells, count, overlaps && !spilled, args);
    }
    return status;
}

static sumac_status launch_finish(launcher *job, const finish_arguments *args)
{
    const int64_t blocks = divide_up(args->n_targets + args->unwritten.n_entries, ENTRY_THREADS);
    const bool overlaps = job->has_launched;
    job->has_launched |= blocks > 0;
    return cuda_launch(job->kernels->device, &job->program->finish, blocks, overlaps, args);
}

/* A tuned kernel takes all colors in one launch, unless the sums are deferred. The unwritten entries go with
 * the first deferred sums, or else at the end. */
static sumac_status launch_colors(launcher *job, cell_arguments *args, const unwritten_entries *unwritten)
{
    const cell_schedule *schedule = job->schedule;
    finish_arguments finish = {args->arrays.sums, 0, 0, args->buffer, args->alpha, args->beta, *unwritten};
    const bool deferred = schedule->sums == SUM_DEFERRED;
    const sumac_index step = deferred || job->program->kind == KERNEL_GENERAL ? 1 : schedule->n_colors;
    sumac_status status = SUMAC_OK;
    for (sumac_index color = 0; color < schedule->n_colors && !status; color += step) {
        args->first_batch = schedule_first_batch(schedule, color);
        args->n_batches = schedule_first_batch(schedule, color + step) - args->first_batch;
        status = launch_cells(job, args);
        if (status || !deferred) continue;
        finish.first_target = schedule->color_slices[color] * SUM_SLICE;
        finish.n_targets = schedule->color_slices[color + 1] * SUM_SLICE - finish.first_target;
        status = launch_finish(job, &finish);
        finish.n_targets = finish.unwritten.n_entries = 0;
    }
    return status ? status : launch_finish(job, &finish);
}

/* Only what an apply needs is loaded in advance. */
static sumac_status find_program(cell_kernels *kernels, const cell_schedule *schedule,
                                 const cell_arguments *args, cell_program **program)
{
    cuda_state *state = kernels->state;
    cell_program *apply = program_for_apply(state, kernels_vary_by_point(kernels, args));
    if (args->job == JOB_DIAGONAL && schedule->sums == SUM_PAIRED) {
        *program = &state->diagonals[apply->config.dense.modal];
        if ((*program)->module) return SUMAC_OK;
        (*program)->config = configure_dense_diagonal(schedule, &apply->config);
        return load(kernels, "dense/diagonal", KERNEL_PATCHES, *program);
    }
    *program = args->job == JOB_APPLY ? apply : &state->general;
    return (*program)->module ? SUMAC_OK : load_general(kernels, schedule);
}

static sumac_status run(cell_kernels *kernels, const cell_schedule *schedule, cell_arguments *args,
                        const unwritten_entries *unwritten)
{
    const cuda_state *state = kernels->state;
    launcher job = {.kernels = kernels, .schedule = schedule};
    sumac_status status = find_program(kernels, schedule, args, &job.program);
    if (!status) status = cuda_enter(kernels->device);
    if (status) return status;
    kernels->last_run = job.program->kind;
    args->scratch = kernels->scratch.data;
    args->buffer = state->buffer.data;
    status = unwritten ? launch_colors(&job, args, unwritten) : launch_cells(&job, args);
    cuda_leave(kernels->device);
    return status;
}

const kernel_backend cuda_kernels = {sizeof(cuda_state), choose, prepare, release, run, program_evaluate,
                                     &cuda_prolongation};
