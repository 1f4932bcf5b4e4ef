#include "kernels/cuda/tensor/configure.h"

#include "core/memory.h"

enum {
    MOST_POINTS = 16,       /* in a direction */
    MOST_OWN_NUMBERS = 100, /* of all components in a thread's lines; past that, registers spill too much */
    MOST_INSTANCES = 3,     /* of a thread by lines, or of a patch */
    MOST_INSTANCE_NUMBERS = 30, /* in the lines of a thread that takes several instances */
    MOST_PLANE_NUMBERS = 12,
    PATCH_THREADS = 128,
    LEAST_PATCHED_CELLS = 200000, /* at degree 2; fewer leave a color too few patches */
    MOST_BATCH_BYTES = 95 << 10,  /* for several cells; all GPUs but sm_75 have that much shared memory */
    MOST_CELL_BYTES = 226 << 10,  /* for a batch of one */
    LEAST_TICKET_UNKNOWNS = 450,  /* see affine_batch_cells */
    BANK_BYTES = 128,
    RECORD_PADDING = 16,  /* bytes after a staged record; see by_lines.cuh */
    REGISTERS = 65536,    /* of a multiprocessor */
    MOST_REGISTERS = 255, /* of a thread */
    MOST_RESIDENT = 16,
    WARP = 32
};

/* The columns of the tables. */
enum {
    ONLY_VALUES,
    WITH_GRADIENTS,
    COLLOCATED,
    OPERATOR_KINDS
};

/* Cells in a batch in 3D, by the points in a direction. Their threads nearly fill whole warps. The first row
 * is for threads with one line. */
static const int cells_by_points[OPERATOR_KINDS][MOST_POINTS + 1] = {
    [ONLY_VALUES] = {0, 0, 32, 14, 8, 5, 6, 5, 2, 3, 1, 1, 1, 1, 1, 1, 1},
    [WITH_GRADIENTS] = {0, 0, 32, 14, 8, 5, 7, 5, 2, 3, 1, 1, 1, 1, 1, 1, 1},
    [COLLOCATED] = {0, 0, 32, 14, 6, 5, 3, 5, 2, 3, 1, 1, 1, 1, 1, 1, 1}};

/* Registers for patches of degree 1 and 2, by the kind of operator and the storage of geometry. */
static const int patch_registers[2][OPERATOR_KINDS][GEOMETRY_KINDS] = {
    {{64, 128, 64}, {96, 168, 96}, {64, 128, 96}}, {{128, 168, 128}, {168, 255, 255}, {168, 255, 168}}};

static int operator_kind(const cell_plan *plan)
{
    if (plan->inverse_kind == INVERSE_NONE) return ONLY_VALUES;
    return plan->tensor.collocated ? COLLOCATED : WITH_GRADIENTS;
}

/* The least number from `least` on that is `remainder` modulo the banks. */
static int pad(int least, int remainder, int banks)
{
    return least + ((remainder - least) % banks + banks) % banks;
}

/* The arrays of lines.cuh for lines of n numbers, and after them the staged geometry. */
static kernel_config lay_out_lines(const cell_plan *plan, sumac_precision precision, int n, int cells,
                                   int instances)
{
    const int bytes = (int)precision_size(precision), banks = BANK_BYTES / bytes;
    kernel_config config = {.cells = cells,
                            .instances = instances,
                            .thread_blocks = plan->instances / instances,
                            .threads = cells * int_power(n, plan->dim - 1),
                            .line_length = n};
    config.step_a = pad(config.threads, 1, banks);
    config.step_b = pad(config.threads, n, banks);
    const int arrays =
        instances * plan->n_arrays * n * (config.step_a + (plan->dim == 3 ? config.step_b : 0));
    config.shared_bytes =
        bytes * ((arrays + 3) / 4 * 4 + cells * MULTILINEAR_SIZE(plan->dim)) + cells * RECORD_PADDING;
    return config;
}

kernel_config configure_lines(const cell_plan *plan, sumac_precision precision)
{
    const int n = plan->tensor.points, own_numbers = plan->n_arrays * n;
    if (!plan_suits_tuned(plan) || n > MOST_POINTS || !own_numbers || own_numbers > MOST_OWN_NUMBERS)
        return (kernel_config){0};
    int instances = MOST_INSTANCES;
    while (instances > 1 && (plan->instances % instances || instances * own_numbers > MOST_INSTANCE_NUMBERS))
        instances--;
    int kind = plan->tensor.collocated ? COLLOCATED : operator_kind(plan);
    if (kind == ONLY_VALUES && instances * own_numbers > n) kind = WITH_GRADIENTS;
    const int cells = plan->dim == 3 ? cells_by_points[kind][n] : 4 * WARP / n;
    kernel_config config = lay_out_lines(plan, precision, n, cells, instances);
    while (config.cells > 1 && config.shared_bytes > MOST_BATCH_BYTES)
        config = lay_out_lines(plan, precision, n, config.cells - 1, instances);
    return config.shared_bytes > MOST_CELL_BYTES ? (kernel_config){0} : config;
}

/* A patch has one list of unknowns for reading and writing, and a thread holds a plane of each component. */
kernel_config configure_patches(const cell_plan *plan, sumac_precision precision)
{
    const int nodes = plan->in[0].tensor.nodes;
    bool fits = plan->dim == 3 && plan_suits_tuned(plan) && plan->tensor.points <= nodes + 1 &&
                plan->n_in == plan->n_active && plan->n_in == plan->n_out &&
                plan->n_in * nodes * nodes <= MOST_PLANE_NUMBERS && plan->instances <= MOST_INSTANCES &&
                plan->map_size == plan->n_rows * plan->instances;
    for (int c = 0; c < plan->n_in && fits; c++)
        fits = plan->in[c].tensor.nodes == nodes && plan->in[c].map_offset == plan->out[c].map_offset;
    if (!fits) return (kernel_config){0};
    const int cells = PATCH_THREADS / plan->instances / 8 * 8, entries = cells * plan->map_size;
    return (kernel_config){.cells = cells,
                           .instances = 1,
                           .thread_blocks = 1,
                           .threads = cells * plan->instances,
                           .shared_bytes = (entries + entries / PATCH_GAP) * (int)precision_size(precision),
                           .line_length = plan->tensor.points};
}

/* By lines the instances of a cell share the work on its geometry, which outweighs the gather from degree 2
 * on. */
bool patches_are_faster(const cell_plan *plan, int64_t n_cells)
{
    if (plan->in[0].degree == 1) return true;
    return n_cells >= LEAST_PATCHED_CELLS && (plan->instances == 1 || plan->inverse_kind == INVERSE_NONE);
}

/* A collocated mass matrix is diagonal as it is. */
static bool may_separate(const cell_kernels *kernels)
{
    const cell_plan *plan = &kernels->plan;
    return plan->dim == 3 && plan->one_component && kernels->physics->declaration.linear &&
           !(plan->tensor.collocated && plan->inverse_kind == INVERSE_NONE);
}

/* An H100 hands out one ticket in 5 ns at most. The separable kernel would get through a small batch sooner.
 */
int affine_batch_cells(const cell_kernels *kernels, const kernel_config *lines)
{
    const int unknowns = lines->cells * lines->instances * int_power(kernels->plan.in[0].degree, 3);
    const bool doubles =
        may_separate(kernels) && unknowns < LEAST_TICKET_UNKNOWNS && lines->threads <= 4 * WARP;
    return doubles ? 2 * lines->cells : lines->cells;
}

kernel_config configure_batch(const cell_kernels *kernels, const kernel_config *lines, int cells)
{
    return lay_out_lines(&kernels->plan, kernels->precision, lines->line_length, cells, lines->instances);
}

kernel_config configure_separable(const cell_kernels *kernels, const cell_schedule *schedule,
                                  const kernel_config *lines)
{
    const cell_plan *plan = &kernels->plan;
    if (!schedule->separable || schedule->extreme_sizes || !may_separate(kernels)) return (kernel_config){0};
    kernel_config config =
        lay_out_lines(plan, kernels->precision, plan->in[0].tensor.nodes, lines->cells, lines->instances);
    config.separable = true;
    return config;
}

/* The functions below give the fewest registers with which a thread does not spill much, in float64. */

static int registers_for_patches(const cell_kernels *kernels, const kernel_config *config)
{
    const cell_plan *plan = &kernels->plan;
    if (!plan->one_component || !kernels->physics->declaration.linear) return MOST_REGISTERS;
    const int *by_storage = patch_registers[plan->in[0].degree - 1][operator_kind(plan)];
    int registers = by_storage[GEOMETRY_AFFINE];
    for (int storage = 0; storage < GEOMETRY_KINDS; storage++)
        if (config->storages >> storage & 1 && by_storage[storage] > registers)
            registers = by_storage[storage];
    return registers;
}

static int registers_for_one_line(const cell_plan *plan, int storages)
{
    const int n = plan->tensor.points;
    if (plan->inverse_kind == INVERSE_NONE) return n < 7 ? 56 : n < 10 ? 64 : 80;
    if (storages == 1 << GEOMETRY_AFFINE) return n < 9 ? 64 : 80;
    if (n < 8) return plan->tensor.collocated && storages >> GEOMETRY_STORED ? 96 : 80;
    return plan->tensor.collocated ? 128 : 96;
}

/* A nonlinear physics tends to be a long one. It takes all components at once, but instances one at a time.
 */
static int registers_for_lines(const cell_kernels *kernels, const kernel_config *config)
{
    const cell_plan *plan = &kernels->plan;
    const int n = config->line_length, lines = config->instances * plan->n_arrays;
    if (!kernels->physics->declaration.linear || plan->point.work_size || n > 10)
        return lines > 1 ? 255 : 168;
    if (lines == 1) return registers_for_one_line(plan, config->storages);
    if (plan->inverse_kind == INVERSE_NONE) return lines * n <= 15 ? 96 : n < 10 ? 128 : 168;
    if (plan->n_arrays == 1) return n == 8 || n == 10 ? 168 : 128;
    return lines * n <= 18 ? 128 : lines * n <= 24 ? 168 : 255;
}

static int registers_for_separable(const kernel_config *config)
{
    const int n = config->line_length;
    if (config->instances > 1 || n > 10) return 128;
    return n <= 4 ? 48 : n == 5 ? 56 : n <= 8 ? 64 : 80;
}

void configure_registers(const cell_kernels *kernels, kernel_config *config)
{
    int registers = 0;
    if (kernels->packing.sums == SUM_PATCHES)
        registers = registers_for_patches(kernels, config);
    else
        registers =
            config->separable ? registers_for_separable(config) : registers_for_lines(kernels, config);
    if (kernels->precision == SUMAC_FLOAT32) registers = registers * 2 / 3 < 48 ? 48 : registers * 2 / 3;
    const int blocks = REGISTERS / (registers * WARP * (int)divide_up(config->threads, WARP));
    config->resident = blocks < 1 ? 1 : blocks > MOST_RESIDENT ? MOST_RESIDENT : blocks;
}
