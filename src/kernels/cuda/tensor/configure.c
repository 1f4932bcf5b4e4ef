/* The figures here were measured on an H100. None is read off the machine, so the order of sums is the same
 * on all. */
#include "kernels/cuda/tensor/configure.h"

#include <string.h>

enum {
    MOST_POINTS = 16,       /* in a direction */
    MOST_OWN_NUMBERS = 100, /* of all components in a thread's lines; past that, registers spill too much */
    MOST_GROUP_NUMBERS = 30,
    MOST_PLANE_NUMBERS = 12,
    MOST_PATCH_REPEATS = 3,
    PATCH_THREADS = 128,
    PATCH_SLAB = 1500000,         /* unknowns */
    LEAST_PATCHED_CELLS = 200000, /* at degree 2; fewer leave a color too few patches */
    MOST_BATCH_BYTES =
        95 << 10, /* for a block of several cells; all GPUs but sm_75 have that much shared memory */
    MOST_CELL_BYTES = 226 << 10, /* for a block of one */
    TICKET_BYTES = 16,
    BANK_BYTES = 128,
    RECORD_PADDING = 16,  /* bytes after a staged record; see tuned.cuh */
    REGISTERS = 65536,    /* of a multiprocessor */
    MOST_REGISTERS = 255, /* of a thread */
    MOST_RESIDENT = 16,
    WARP = 32
};

/* Cells in a block in 3D, by the points in a direction; the second row is for points that are the nodes.
 * Their threads nearly fill whole warps. */
static const int cells_by_points[2][MOST_POINTS + 1] = {
    {0, 0, 32, 14, 8, 5, 7, 5, 2, 3, 1, 1, 1, 1, 1, 1, 1},
    {0, 0, 32, 14, 6, 5, 3, 5, 2, 3, 1, 1, 1, 1, 1, 1, 1}};

/* Thousands of unknowns in a slab, by degree. With a longer one, blocks wait less for earlier colors.
 * A shorter one stays in the cache, which matters more where more of a cell's unknowns are shared.
 */
static const int colored_slabs[] = {0, 400, 800, 1200, 1600, 2000, 2400};
/* The same for deferred sums. Where one such slab holds the mesh, waiting for earlier colors would take
 * longer than the work. */
static const int deferred_slabs[] = {0, 80, 150, 200, 350};

static int channels_of(const cell_plan *plan)
{
    return plan->n_in > plan->n_out ? plan->n_in : plan->n_out;
}

/* The least number from `least` on that is `remainder` modulo the banks. */
static int pad(int least, int remainder, int banks)
{
    return least + ((remainder - least) % banks + banks) % banks;
}

static block_shape lay_out(const cell_plan *plan, int number_bytes, int cells, int group)
{
    const int n = plan->tensor.points, banks = BANK_BYTES / number_bytes;
    block_shape shape = {.cells = cells,
                         .group = group,
                         .rounds = plan->instances / group,
                         .threads = cells * plan->n_points / n};
    shape.step_a = pad(shape.threads, 1, banks);
    shape.step_b = pad(shape.threads, n, banks);
    const int arrays = group * channels_of(plan) * n * (shape.step_a + (plan->dim == 3 ? shape.step_b : 0));
    shape.shared_bytes =
        number_bytes * ((arrays + 3) / 4 * 4 + cells * (plan->dim << plan->dim)) + cells * RECORD_PADDING;
    return shape;
}

static block_shape shape_for_lines(const cell_plan *plan, sumac_precision precision)
{
    const int n = plan->tensor.points, own_numbers = channels_of(plan) * n;
    if (!plan_suits_tuned(plan) || n > MOST_POINTS || !own_numbers || own_numbers > MOST_OWN_NUMBERS)
        return (block_shape){0};
    const int bytes = (int)precision_size(precision);
    int group = 3;
    while (plan->instances % group || (group > 1 && group * own_numbers > MOST_GROUP_NUMBERS)) group--;
    int cells = plan->dim == 3 ? cells_by_points[plan->tensor.collocated][n] : 4 * WARP / n;
    while (cells > 1 && lay_out(plan, bytes, cells, group).shared_bytes > MOST_BATCH_BYTES) cells--;
    const block_shape shape = lay_out(plan, bytes, cells, group);
    return shape.shared_bytes > MOST_CELL_BYTES ? (block_shape){0} : shape;
}

/* A patch has one list of unknowns for reading and writing, and a thread holds a plane of each channel. */
static block_shape shape_for_patches(const cell_plan *plan, sumac_precision precision)
{
    const int nodes = plan->in[0].tensor.nodes;
    bool fits = plan->dim == 3 && plan_suits_tuned(plan) && plan->tensor.points <= nodes + 1 &&
                plan->n_in == plan->n_active && plan->n_in == plan->n_out &&
                plan->n_in * nodes * nodes <= MOST_PLANE_NUMBERS && plan->instances <= MOST_PATCH_REPEATS &&
                plan->map_size == plan->n_rows * plan->instances;
    for (int c = 0; c < plan->n_in && fits; c++)
        fits = plan->in[c].tensor.nodes == nodes && plan->in[c].map_offset == plan->out[c].map_offset;
    if (!fits) return (block_shape){0};
    const int cells = PATCH_THREADS / plan->instances / 8 * 8, entries = cells * plan->map_size;
    return (block_shape){.cells = cells,
                         .group = 1,
                         .rounds = 1,
                         .threads = cells * plan->instances,
                         .shared_bytes = (entries + entries / PATCH_GAP) * (int)precision_size(precision)};
}

/* By lines, the components of a cell share the work on its geometry, which from degree 2 on counts for more.
 */
static bool patches_pay(const cell_plan *plan, int64_t n_cells)
{
    if (plan->in[0].tensor.nodes == 2) return true;
    return n_cells >= LEAST_PATCHED_CELLS && (plan->instances == 1 || plan->inverse_kind == INVERSE_NONE);
}

/* Registers for patches, by degree, operator and form of geometry. The operators are those without gradients,
 * those with, and those whose points are the nodes. */
static const int patch_registers[2][3][GEOMETRY_KINDS] = {
    {{64, 128, 64}, {96, 168, 96}, {64, 128, 96}}, {{128, 168, 128}, {168, 255, 255}, {168, 255, 168}}};

static int registers_for_patches(const cell_kernels *kernels, int storages)
{
    const cell_plan *plan = &kernels->plan;
    if (!plan->one_component || !kernels->physics->declaration.linear) return MOST_REGISTERS;
    const int *by_form =
        patch_registers[plan->in[0].tensor.nodes - 2]
                       [plan->inverse_kind == INVERSE_NONE ? 0 : 1 + plan->tensor.collocated];
    int registers = by_form[GEOMETRY_AFFINE];
    for (int storage = 0; storage < GEOMETRY_KINDS; storage++)
        if (storages >> storage & 1 && by_form[storage] > registers) registers = by_form[storage];
    return registers;
}

/* For a thread with one line. */
static int registers_for_line(const cell_plan *plan, int storages)
{
    const int n = plan->tensor.points;
    if (plan->inverse_kind == INVERSE_NONE) return n < 7 ? 56 : n < 10 ? 64 : 80;
    if (storages == 1 << GEOMETRY_AFFINE) return n < 9 ? 64 : 80;
    if (n < 8) return plan->tensor.collocated && storages >> GEOMETRY_STORED ? 96 : 80;
    return plan->tensor.collocated ? 128 : 96;
}

/* The fewest registers with which a thread does not spill much. A nonlinear physics tends to be a long one,
 * and repeats, unlike channels, pass through it one at a time. */
static int registers_for_lines(const block_shape *shape, const cell_kernels *kernels, int storages)
{
    const cell_plan *plan = &kernels->plan;
    const int n = plan->tensor.points, holders = shape->group * channels_of(plan);
    if (!kernels->physics->declaration.linear || plan->point.work_size || n > 10)
        return holders > 1 ? 255 : 168;
    if (holders == 1) return registers_for_line(plan, storages);
    if (plan->inverse_kind == INVERSE_NONE) return holders * n <= 15 ? 96 : n < 10 ? 128 : 168;
    if (channels_of(plan) == 1) return n == 8 || n == 10 ? 168 : 128;
    return holders * n <= 18 ? 128 : holders * n <= 24 ? 168 : 255;
}

/* `registers` are those of float64. */
static int blocks_with(const block_shape *shape, sumac_precision precision, int registers)
{
    if (precision == SUMAC_FLOAT32) registers = registers * 2 / 3 < 48 ? 48 : registers * 2 / 3;
    const int blocks = REGISTERS / (registers * WARP * (int)divide_up(shape->threads, WARP));
    return blocks < 1 ? 1 : blocks > MOST_RESIDENT ? MOST_RESIDENT : blocks;
}

int shape_resident_blocks(const block_shape *shape, const cell_kernels *kernels, int storages)
{
    return blocks_with(shape, kernels->precision,
                       kernels->packing.sums == SUM_PATCHES ? registers_for_patches(kernels, storages)
                                                            : registers_for_lines(shape, kernels, storages));
}

/* A mass matrix whose points are the nodes is diagonal as it is. */
bool shape_separates(const cell_kernels *kernels, const cell_schedule *schedule)
{
    const cell_plan *plan = &kernels->plan;
    return schedule->separable && !schedule->extreme_sizes && kernels->packing.sums != SUM_PATCHES &&
           plan->dim == 3 && plan->one_component && kernels->physics->declaration.linear &&
           !(plan->tensor.collocated && plan->inverse_kind == INVERSE_NONE);
}

int shape_resident_separable(const block_shape *shape, const cell_kernels *kernels)
{
    const int nodes = kernels->plan.in[0].tensor.nodes;
    int registers = nodes <= 5 ? 48 : nodes <= 8 ? 64 : 80;
    if (shape->group > 1 || nodes > 10) registers = 128;
    return blocks_with(shape, kernels->precision, registers);
}

/* A table's last entry holds for all higher degrees. */
#define ENTRY_FOR(table, degree)                                                                             \
    (table)[(degree) < (int)(sizeof(table) / sizeof *(table)) ? (degree)                                     \
                                                              : (int)(sizeof(table) / sizeof *(table)) - 1]

/* Only where the arrays are depends on the GPU, and no result depends on that. Patches fit every GPU. */
static sumac_status place_arrays(const cell_kernels *kernels, block_shape *shape)
{
    long room = cuda_get_properties(kernels->device).shared_bytes;
    const char *most = getenv("SUMAC_CUDA_SHARED");
    if (most && *most) {
        char *end = NULL;
        const long bytes = strtol(most, &end, 10);
        if (*end || bytes < 0)
            return FAIL(SUMAC_ERROR_ARGUMENT, "SUMAC_CUDA_SHARED is '%.40s', not a number of bytes", most);
        if (bytes < room) room = bytes;
    }
    if (kernels->packing.sums != SUM_PATCHES && shape->shared_bytes + TICKET_BYTES > room) {
        shape->spilled = shape->shared_bytes / (int)precision_size(kernels->precision);
        shape->shared_bytes = 0;
    }
    return SUMAC_OK;
}

sumac_status shape_choose(cell_kernels *kernels, int64_t n_cells, block_shape *shape)
{
    const char *forced = getenv("SUMAC_CUDA_SUMS");
    if (forced && !*forced) forced = NULL;
    if (forced && strcmp(forced, "colored") && strcmp(forced, "deferred") && strcmp(forced, "patches"))
        return FAIL(SUMAC_ERROR_ARGUMENT, "SUMAC_CUDA_SUMS is '%.40s', not patches, colored or deferred",
                    forced);

    const cell_plan *plan = &kernels->plan;
    setup_packing *packing = &kernels->packing;
    *packing =
        (setup_packing){.lanes = 1, .batch_cells = 1, .unit_cells = 1, .x_slowest = !plan->tensor.collocated};
    *shape = shape_for_lines(plan, kernels->precision);
    if (plan->n_out) {
        const int degree = plan->out[0].degree;
        const int64_t unknowns = n_cells * int_power(degree, plan->dim) * plan->n_out * plan->instances;
        const block_shape patch = shape_for_patches(plan, kernels->precision);
        const bool deferred =
            forced ? !strcmp(forced, "deferred") : unknowns <= 1000L * ENTRY_FOR(deferred_slabs, degree);
        const bool patches =
            patch.cells && (forced ? !strcmp(forced, "patches") : !deferred && patches_pay(plan, n_cells));
        packing->sums = deferred ? SUM_DEFERRED : patches ? SUM_PATCHES : SUM_COLORED;
        packing->tile_unknowns = patches    ? PATCH_SLAB
                                 : deferred ? 1000 * ENTRY_FOR(deferred_slabs, degree)
                                            : 1000 * ENTRY_FOR(colored_slabs, degree);
        if (patches) *shape = patch;
    }
    if (packing->sums != SUM_DEFERRED) packing->thread_blocks = shape->rounds;
    if (shape->cells) packing->batch_cells = shape->cells;
    if (packing->sums == SUM_PATCHES) packing->unit_cells = shape->cells;
    return place_arrays(kernels, shape);
}
