/* The figures here were measured on an H100. None is read off the machine, so the order of sums is the same
 * on all. */
#include "kernels/cuda/shape.h"

#include <string.h>

enum {
    MOST_POINTS = 16,       /* in a direction */
    MOST_OWN_NUMBERS = 100, /* of all components in a thread's lines; past that, registers spill too much */
    MOST_GROUP_NUMBERS = 30,
    BANK_BYTES = 128,
    RECORD_PADDING = 16, /* bytes after a staged record; see tuned.cuh */
    REGISTERS = 65536,   /* of a multiprocessor */
    MOST_RESIDENT = 16,
    WARP = 32
};

/* Cells in a block in 3D, by the points in a direction. Their threads nearly fill whole warps. */
static const int cells_by_points[MOST_POINTS + 1] = {0, 0, 32, 14, 8, 5, 3, 5, 2, 3, 2, 1, 1, 1, 1, 1, 1};

/* Thousands of unknowns in a slab in float64, by degree. A longer slab makes the waits between launches
 * rarer. A shorter one stays in the cache, which matters more where more of a cell's unknowns are shared. */
static const int colored_slabs[] = {0, 400, 700, 1000, 2000, 2400, 3600};
/* The same for deferred sums. Where one such slab holds the mesh, the colors' launches would take longer than
 * their work. */
static const int deferred_slabs[] = {0, 250, 450, 700};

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
    const int n = plan->points, banks = BANK_BYTES / number_bytes;
    block_shape shape = {.cells = cells, .group = group, .threads = cells * plan->n_points / n};
    shape.step_a = pad(shape.threads, 1, banks);
    shape.step_b = pad(shape.threads, n, banks);
    const int arrays = group * channels_of(plan) * n * (shape.step_a + (plan->dim == 3 ? shape.step_b : 0));
    shape.shared_bytes =
        number_bytes * ((arrays + 3) / 4 * 4 + cells * (plan->dim << plan->dim)) + cells * RECORD_PADDING;
    return shape;
}

block_shape shape_for_plan(const cell_plan *plan, sumac_precision precision, cuda_properties gpu)
{
    const int n = plan->points, own_numbers = channels_of(plan) * n;
    if (!plan_has_enough_points(plan) || n > MOST_POINTS || !own_numbers || own_numbers > MOST_OWN_NUMBERS)
        return (block_shape){0};
    const int bytes = (int)precision_size(precision);
    int group = 3;
    while (plan->repeats % group || (group > 1 && group * own_numbers > MOST_GROUP_NUMBERS)) group--;
    int cells = plan->dim == 3 ? cells_by_points[n] : 4 * WARP / n;
    while (cells > 1 && lay_out(plan, bytes, cells, group).shared_bytes > gpu.shared_bytes / 3) cells--;
    const block_shape shape = lay_out(plan, bytes, cells, group);
    return shape.shared_bytes > gpu.shared_bytes ? (block_shape){0} : shape;
}

/* The fewest registers with which a thread does not spill much. A nonlinear physics tends to be a long one.
 */
static int registers_needed(const block_shape *shape, const cell_kernels *kernels, int forms)
{
    const cell_plan *plan = &kernels->plan.plan;
    const int n = plan->points, holders = shape->group * channels_of(plan);
    int registers = n < 9 ? 64 : 80;
    if (plan->frame != FRAME_NONE && forms != 1 << FORM_AFFINE)
        registers = n < 8 && forms == 1 << FORM_MULTILINEAR ? 80 : 128;
    if (holders > 1)
        registers = holders * n <= 18 || plan->frame == FRAME_NONE ? 128 : holders * n <= 24 ? 168 : 255;
    if (!kernels->physics->declaration.linear || plan->work_size || n > 10)
        registers = holders > 1 ? 255 : 168;
    if (kernels->precision == SUMAC_FLOAT32) registers = registers * 2 / 3 < 48 ? 48 : registers * 2 / 3;
    return registers;
}

int shape_resident_blocks(const block_shape *shape, const cell_kernels *kernels, int forms)
{
    const int per_block =
        registers_needed(shape, kernels, forms) * WARP * (int)divide_up(shape->threads, WARP);
    const int blocks = REGISTERS / per_block;
    return blocks < 1 ? 1 : blocks > MOST_RESIDENT ? MOST_RESIDENT : blocks;
}

/* A table's last entry holds for all higher degrees. */
#define ENTRY_FOR(table, degree)                                                                             \
    (table)[(degree) < (int)(sizeof(table) / sizeof *(table)) ? (degree)                                     \
                                                              : (int)(sizeof(table) / sizeof *(table)) - 1]

sumac_status shape_choose_sums(const cell_plan *plan, sumac_precision precision, int64_t n_cells,
                               setup_packing *packing)
{
    const char *forced = getenv("SUMAC_CUDA_SUMS");
    if (forced && *forced && strcmp(forced, "colored") && strcmp(forced, "deferred"))
        return FAIL(SUMAC_ERROR_ARGUMENT, "SUMAC_CUDA_SUMS is '%.40s', not colored or deferred", forced);
    if (!plan->n_out) return SUMAC_OK;
    const int degree = plan->out[0].nodes - 1, scale = precision == SUMAC_FLOAT32 ? 2000 : 1000;
    const int64_t unknowns = n_cells * int_power(degree, plan->dim) * plan->n_out * plan->repeats;
    packing->deferred = forced && *forced ? !strcmp(forced, "deferred")
                                          : unknowns <= scale * ENTRY_FOR(deferred_slabs, degree);
    packing->slab_unknowns =
        scale * (packing->deferred ? ENTRY_FOR(deferred_slabs, degree) : ENTRY_FOR(colored_slabs, degree));
    return SUMAC_OK;
}
