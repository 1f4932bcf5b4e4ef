#include "kernels/cuda/shape.h"

enum {
    MOST_POINTS = 16,       /* in a direction */
    MOST_OWN_NUMBERS = 100, /* of all components in a thread's lines; past that, registers spill too much */
    BANK_BYTES = 128,
    REGISTERS = 65536, /* of a multiprocessor */
    WARP = 32
};

/* Cells in a block in 3D, by the points in a direction. Their threads nearly fill whole warps. */
static const int cells_by_points[MOST_POINTS + 1] = {0, 0, 32, 14, 8, 5, 7, 5, 2, 3, 1, 1, 1, 1, 1, 1, 1};

/* The least number from `least` on that is `remainder` modulo the banks. */
static int pad(int least, int remainder, int banks)
{
    return least + ((remainder - least) % banks + banks) % banks;
}

static block_shape lay_out(const cell_plan *plan, int number_bytes, int cells, int group)
{
    const int n = plan->points, banks = BANK_BYTES / number_bytes;
    const int holders = group * (plan->n_in > plan->n_out ? plan->n_in : plan->n_out);
    block_shape shape = {.cells = cells, .group = group, .threads = cells * plan->n_points / n};
    shape.step_a = pad(shape.threads, 1, banks);
    shape.step_b = pad(shape.threads, n, banks);
    const int arrays = holders * n * (shape.step_a + (plan->dim == 3 ? shape.step_b : 0));
    shape.shared_bytes = number_bytes * ((arrays + 3) / 4 * 4 + cells * (plan->dim << plan->dim));
    return shape;
}

static int tune(const char *name, int otherwise)
{
    return getenv(name) ? atoi(getenv(name)) : otherwise;
}

block_shape shape_for_plan(const cell_plan *plan, sumac_precision precision, cuda_properties gpu)
{
    const int n = plan->points, channels = plan->n_in > plan->n_out ? plan->n_in : plan->n_out;
    if (!plan_has_enough_points(plan) || n > MOST_POINTS || !channels || channels * n > MOST_OWN_NUMBERS)
        return (block_shape){0};
    const int bytes = (int)precision_size(precision);
    int group = 3;
    while (plan->repeats % group || (group > 1 && group * channels * n > 30)) group--;
    group = tune("T_GROUP", group);
    int cells = tune("T_CELLS", plan->dim == 3 ? cells_by_points[n] : 128 / n);
    while (cells > 1 && lay_out(plan, bytes, cells, group).shared_bytes > gpu.shared_bytes / 3) cells--;
    block_shape shape = lay_out(plan, bytes, cells, group);
    if (shape.shared_bytes > gpu.shared_bytes) return (block_shape){0};
    const int registers = tune("T_REGS", group * channels > 1 || plan->work_size ? 200 : 128);
    shape.resident = REGISTERS / (registers * WARP * (int)divide_up(shape.threads, WARP));
    if (shape.resident < 1) shape.resident = 1;
    return shape;
}
