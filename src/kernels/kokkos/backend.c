/* The portable back end: finds the kernels that were built for a physics, and launches them color by color.
 */
#include <string.h>

#include "device/kokkos/device.h"
#include "kernels/cpu/compile.h"
#include "kernels/kernels.h"
#include "kernels/kokkos/job.h"
#include "kernels/kokkos/tensor/layout.h"

enum {
    HOST_BATCH_CELLS = 2,
    GPU_TILE_UNKNOWNS = 16 << 20 /* launches do not overlap, so each must keep a GPU busy for long */
};

typedef struct {
    const sumac_kokkos_kernels *kernels;
    portable_job job;   /* what all launches share */
    compiled_loop loop; /* for a physics that no kernels were built for */
    bool by_lines;      /* whether an apply takes that kernel */
} portable_state;

static bool find_in(const sumac_kokkos_kernels *kernels, const char *text, int dim, portable_state *state)
{
    for (int k = 0; kernels && k < kernels->n_physics; k++)
        if (!strcmp(kernels->physics[k].text, text)) {
            state->kernels = kernels;
            state->job.variant = 2 * k + dim - 2;
            state->by_lines = kernels->physics[k].by_lines[dim - 2];
            return true;
        }
    return false;
}

static sumac_status find_physics(const sumac_device *device, const physics_source *source, int dim,
                                 sumac_precision precision, portable_state *state)
{
    const kokkos_device *kokkos = kokkos_of(device);
    const char *text = source->physics.text;
    state->kernels = kokkos->shim->builtin_kernels();
    state->job = (portable_job){.instance = kokkos->facts.instance, .precision = precision};
    if (state->kernels->layout != PORTABLE_LAYOUT ||
        (kokkos->kernels && kokkos->kernels->layout != PORTABLE_LAYOUT))
        return FAIL(SUMAC_ERROR_DEVICE,
                    "the portable kernels were built for another sumac: build them again");
    if (find_in(kokkos->kernels, text, dim, state) || find_in(state->kernels, text, dim, state))
        return SUMAC_OK;
    if (kokkos->facts.kind != SPACE_HOST)
        return FAIL(SUMAC_ERROR_UNSUPPORTED,
                    "%s: there are no portable kernels for it on Kokkos's space %s: build them with "
                    "sumac-kokkos-physics, and open the device with them",
                    source->physics.file, kokkos->facts.name);
    const sumac_status status = compiled_loop_find(source, dim, precision, SUMAC_ISA_BASELINE, &state->loop);
    state->job.loop = state->loop.loop;
    return status;
}

/* As many cells as give each thread a line; 0 if the plan is not for the kernel by lines. */
static int cells_in_team(const cell_plan *plan, sumac_precision precision, const shim_facts *facts)
{
    if (!plan_suits_tuned(plan) || plan->tensor.points > LINES_MOST_POINTS || plan->point.mode.transposed ||
        plan->point.mode.difference)
        return 0;
    for (int c = 0; c < plan->n_in + plan->n_out; c++)
        if ((c < plan->n_in ? plan->in[c] : plan->out[c - plan->n_in]).tensor.nodes !=
            plan->in[0].tensor.nodes)
            return 0;
    const int fit = facts->scratch_bytes / (lay_out_lines(plan).cell * (int)precision_size(precision));
    const int cells =
        facts->team_size == 1 ? HOST_BATCH_CELLS : facts->team_size / (plan->n_points / plan->tensor.points);
    return cells < fit ? cells : fit;
}

static sumac_status choose(cell_kernels *kernels, int64_t n_cells)
{
    (void)n_cells;
    const cell_plan *plan = &kernels->plan;
    portable_state *state = kernels->state;
    const sumac_status status =
        find_physics(kernels->device, kernels->physics, plan->dim, kernels->precision, state);
    if (status) return status;
    const int cells =
        state->by_lines ? cells_in_team(plan, kernels->precision, &kokkos_of(kernels->device)->facts) : 0;
    state->by_lines = cells > 0;
    kernels->packing = (setup_packing){.lanes = 1, .batch_cells = cells ? cells : 1, .unit_cells = 1};
    if (kokkos_of(kernels->device)->facts.kind != SPACE_HOST)
        kernels->packing.tile_unknowns = GPU_TILE_UNKNOWNS;
    return SUMAC_OK;
}

static sumac_status reserve_scratch(cell_kernels *kernels, const cell_schedule *schedule)
{
    const int teams = kokkos_of(kernels->device)->facts.teams;
    return kernels_reserve_teams(kernels, schedule, teams, GENERAL_SCRATCH(&kernels->plan));
}

/* By lines all threads of a cell write at once, so the cell must not hold one unknown twice. */
static sumac_status prepare(cell_kernels *kernels, const cell_schedule *schedule)
{
    portable_state *state = kernels->state;
    state->by_lines &= !schedule->repeated_dofs;
    kernels->name = state->by_lines ? "portable, by lines" : "portable, general";
    return state->by_lines ? SUMAC_OK : reserve_scratch(kernels, schedule);
}

static void release(cell_kernels *kernels)
{
    portable_state *state = kernels->state;
    compiled_loop_free(&state->loop);
}

static sumac_status launch(const portable_state *state, portable_kind kind, portable_job job)
{
    shim_message message;
    job.kind = kind;
    return kokkos_check(state->kernels->launch(&job, &message), &message);
}

/* If the CPU reads the device's memory directly, callers take every call for complete. */
static sumac_status finish(sumac_device *device, sumac_status status)
{
    return status || device_get_kind(device) != DEVICE_HOST ? status : sumac_device_wait(device);
}

static sumac_status run(cell_kernels *kernels, const cell_schedule *schedule, cell_arguments *args,
                        const unwritten_entries *unwritten)
{
    const portable_state *state = kernels->state;
    const portable_kind kind = state->by_lines && args->job == JOB_APPLY ? PORTABLE_LINES : PORTABLE_GENERAL;
    sumac_status status = kind == PORTABLE_LINES ? SUMAC_OK : reserve_scratch(kernels, schedule);
    kernels->last_run = kind == PORTABLE_LINES ? KERNEL_TUNED : KERNEL_GENERAL;
    portable_job job = state->job;
    job.plan = &kernels->plan;
    job.tables = kernels->tables.numbers;
    job.cells = args;
    job.unwritten = unwritten;
    job.teams = (int)kernels->teams;
    args->scratch = kernels->scratch.data;
    if (!status) status = launch(state, unwritten ? PORTABLE_UNWRITTEN : kind, job);
    for (sumac_index color = 0; unwritten && color < schedule->n_colors && !status; color++) {
        args->first_batch = schedule_first_batch(schedule, color);
        args->n_batches = schedule_first_batch(schedule, color + 1) - args->first_batch;
        status = launch(state, kind, job);
    }
    return finish(kernels->device, status);
}

static sumac_status evaluate(sumac_device *device, sumac_precision precision, const physics_source *physics,
                             const evaluation_arguments *args)
{
    portable_state state = {0};
    sumac_status status = find_physics(device, physics, args->dim, precision, &state);
    state.job.evaluation = args;
    if (!status) status = finish(device, launch(&state, PORTABLE_EVALUATION, state.job));
    compiled_loop_free(&state.loop);
    return status;
}

const kernel_backend portable_kernels = {
    sizeof(portable_state), choose, prepare, release, run, evaluate, NULL};
