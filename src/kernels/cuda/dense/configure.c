/* The numbers here were measured on an H100. The order of the sums does not depend on the GPU that runs. */
#include "kernels/cuda/dense/configure.h"

#include <string.h>

#include "device/cuda/launch.h"
#include "kernels/cuda/dense/tables.h"

enum {
    BATCH_CELLS = 16,
    MOST_PATCH_CELLS = 1024,
    MOST_BUFFER_BYTES = 64 << 10,  /* all GPUs have that much shared memory */
    LARGE_BUFFER_BYTES = 56 << 10, /* four larger ones do not fit a multiprocessor */
    LEAST_PATCHES = 512,           /* fewer leave a large GPU idle, so a small mesh gets smaller ones */
    SMALL_PATCH_CELLS = 64,
    MOST_CONSTANT_BYTES = 48 << 10,
    MOST_PRODUCTS = 2500, /* multiplications from the DoFs to the points, which a thread by itself unrolls */
    MOST_ROWS = 15,       /* of a quad's thread that takes all its points at once */
    MOST_UNROLLED_DOFS = 9, /* of a quad's thread without tensor cores */
    WARP = 32,
    TENSOR_CORE_ARCHITECTURE = 80,
    REGISTERS = 65536 /* of a multiprocessor */
};

/* Over the inputs or over the outputs, whichever gives more. */
typedef struct {
    int dofs;     /* of a thread */
    int numbers;  /* at a point */
    int products; /* of a cell, for one point */
} work_size;

static int larger(int a, int b)
{
    return a > b ? a : b;
}

static work_size size_of_side(const cell_plan *plan, const plan_component *list, int count, int cell_threads)
{
    work_size size = {0};
    for (const plan_component *c = list; c < list + count; c++) {
        const int numbers = c->value + c->gradient * plan->dim;
        size.dofs += (int)divide_up(c->n_dofs, cell_threads);
        size.numbers += numbers;
        size.products += numbers * c->n_dofs;
    }
    return size;
}

static work_size size_of_work(const cell_plan *plan, int cell_threads)
{
    const work_size in = size_of_side(plan, plan->in, plan->n_in, cell_threads);
    const work_size out = size_of_side(plan, plan->out, plan->n_out, cell_threads);
    return (work_size){larger(in.dofs, out.dofs), larger(in.numbers, out.numbers),
                       larger(in.products, out.products)};
}

static int64_t patch_entries(const cell_plan *plan, int cells)
{
    return (int64_t)cells * plan->n_rows * plan->instances;
}

static int64_t buffer_bytes(const cell_kernels *kernels, int cells)
{
    const int64_t entries = patch_entries(&kernels->plan, cells);
    return (entries + entries / PATCH_GAP) * (int64_t)precision_size(kernels->precision);
}

/* Powers of two, since aligned runs of that length are compact in the order of the cells. */
static int largest_patch(const cell_kernels *kernels)
{
    int cells = MOST_PATCH_CELLS;
    while (cells >= BATCH_CELLS && buffer_bytes(kernels, cells) > MOST_BUFFER_BYTES) cells /= 2;
    /* The cache has what the buffers leave, and one component of a high degree needs it for its table. */
    const bool one = kernels->plan.n_out * kernels->plan.instances == 1;
    return one && cells > SMALL_PATCH_CELLS && buffer_bytes(kernels, cells) > LARGE_BUFFER_BYTES ? cells / 2
                                                                                                 : cells;
}

/* float32 has no tensor cores, and twice the room in the registers. */
static bool thread_takes_cell(const cell_kernels *kernels)
{
    const work_size work = size_of_work(&kernels->plan, 1);
    return work.dofs <= (kernels->precision == SUMAC_FLOAT32 ? 30 : 12) &&
           work.products * kernels->plan.n_points <= MOST_PRODUCTS &&
           kernels->tables.count * (int64_t)precision_size(kernels->precision) <= MOST_CONSTANT_BYTES;
}

/* With all points at once, the DoFs of the input and of the output are never in the registers together.
 * Stored geometry leaves room for few points, and without tensor cores a long chunk is very long code. */
static int chunk_points(const cell_plan *plan, const dense_config *dense, bool modal)
{
    const work_size work = size_of_work(plan, dense->cell_threads);
    const int all = modal ? (int)divide_up(plan->n_modes, dense->cell_threads) : 0;
    if (dense->cell_threads == 1 && plan->n_arrays > 1) return all && all <= 4 ? all : 1;
    if (dense->cell_threads == 1) return modal ? 1 : 2;
    if (!all || !dense->tensor_cores) return 2;
    if (all * work.numbers <= MOST_ROWS) return all;
    return plan->n_arrays == 1 && work.dofs > 14 && work.dofs <= 21 ? 8 : 2;
}

static sumac_status find_tensor_cores(const cell_kernels *kernels, int *usable)
{
    const char *text = getenv("SUMAC_CUDA_TENSOR_CORES");
    const bool refused = text && !strcmp(text, "0");
    *usable = !refused && kernels->precision == SUMAC_FLOAT64 &&
              cuda_get_properties(kernels->device).architecture >= TENSOR_CORE_ARCHITECTURE;
    if (refused || !text || !*text || !strcmp(text, "1")) return SUMAC_OK;
    return FAIL(SUMAC_ERROR_ARGUMENT, "SUMAC_CUDA_TENSOR_CORES is '%.40s', not 0 or 1", text);
}

sumac_status configure_dense(cell_kernels *kernels, int64_t n_cells, kernel_config *config)
{
    const cell_plan *plan = &kernels->plan;
    *config = (kernel_config){0};
    int cells = largest_patch(kernels);
    if (cells < BATCH_CELLS) return SUMAC_OK;
    while (cells > SMALL_PATCH_CELLS && n_cells < (int64_t)cells * LEAST_PATCHES) cells /= 2;

    const bool quads = !thread_takes_cell(kernels), float64 = kernels->precision == SUMAC_FLOAT64;
    *config = (kernel_config){.cells = BATCH_CELLS,
                              .instances = 1,
                              .thread_blocks = 1,
                              .n_constants = quads ? 0 : (int)kernels->tables.count};
    dense_config *dense = &config->dense;
    const sumac_status status = find_tensor_cores(kernels, &dense->tensor_cores);
    dense->cell_threads = quads ? QUAD : 1;
    dense->loops_over_dofs =
        quads && !dense->tensor_cores && size_of_work(plan, QUAD).dofs > MOST_UNROLLED_DOFS;
    /* At degree 1 the records of geometry would be most of the memory traffic. */
    dense->from_corners = !quads && float64 && plan->out[0].degree == 1 && plan->inverse_kind != INVERSE_NONE;
    for (int modal = 0; modal < 2; modal++) dense->chunk_points[modal] = chunk_points(plan, dense, modal);
    if (quads) pack_tables_for_quads(plan, &kernels->tables, dense);
    /* Stored geometry passes through the cache too, which smaller patches leave more room. */
    kernels->packing = (setup_packing){
        .sums = SUM_PAIRED,
        .lanes = 1,
        .batch_cells = BATCH_CELLS,
        .unit_cells = cells,
        .stored_cells = quads && plan->n_arrays == 1 && cells > SMALL_PATCH_CELLS ? cells / 2 : 0,
        .quads = quads,
        .corners = dense->from_corners};
    return status ? status : kernels->tables.status;
}

/* The fewest with which a thread spills little. A nonlinear physics tends to be a long one. */
static int registers_for_apply(const cell_kernels *kernels, const kernel_config *config)
{
    const cell_plan *plan = &kernels->plan;
    const work_size work = size_of_work(plan, config->dense.cell_threads);
    const bool by_modes = config->dense.modal && config->storages == 1 << GEOMETRY_AFFINE;
    const int words = (int)precision_size(kernels->precision) / 4;
    if (!kernels->physics->declaration.linear || plan->point.work_size) return 255;
    if (config->dense.cell_threads == 1 && by_modes && plan->n_arrays == 1)
        return words * work.dofs <= 10 ? 64 : words * work.dofs <= 20 ? 80 : 128;
    if (config->dense.cell_threads == 1) return by_modes || plan->n_arrays == 1 ? 128 : 168;
    if (config->dense.loops_over_dofs) return plan->n_arrays == 1 ? 128 : 255;
    if (by_modes && config->dense.chunk_points[1] * QUAD >= plan->n_modes) return 128;
    if (by_modes) return words * work.dofs <= 28 ? 168 : 255;
    return words * work.dofs <= 10 && plan->n_arrays == 1 ? 168 : 255;
}

/* As many as a thread has of a usual patch's unknowns, if its registers allow. */
static int targets_at_once(const cell_plan *plan, int cells, int threads, int registers)
{
    const int64_t entries = patch_entries(plan, cells);
    const int64_t count = entries * plan->out[0].degree / (plan->dim == 3 ? 10 : 5) / threads + 1;
    const int most = registers <= 80 ? 5 : registers <= 168 ? 8 : 12;
    return count < most ? (int)count : most;
}

kernel_config configure_dense_apply(const cell_kernels *kernels, const cell_schedule *schedule,
                                    const kernel_config *dense, bool modal)
{
    kernel_config config = *dense;
    config.shared_bytes =
        (int)buffer_bytes(kernels, schedule->n_tasks ? schedule->task_start[1] * BATCH_CELLS : 0);
    config.dense.modal = modal;
    const int registers = registers_for_apply(kernels, &config);
    const bool quads = config.dense.cell_threads == QUAD;
    /* Where few thread blocks fit the shared memory, they need more threads to fill the registers. */
    const bool halved = kernels->packing.stored_cells && config.storages == 1 << GEOMETRY_STORED;
    const int cells = largest_patch(kernels) / (1 + halved),
              warps = cells / BATCH_CELLS * kernels->plan.instances;
    const bool large = buffer_bytes(kernels, cells) > LARGE_BUFFER_BYTES;
    config.threads = registers <= 128 && (large || !quads) ? 256 : 128;
    if (quads && config.threads > warps * WARP) config.threads = warps * WARP;
    config.resident = REGISTERS / (registers * config.threads);
    config.dense.at_once = targets_at_once(&kernels->plan, cells, config.threads, registers);
    config.dense.rereads =
        quads && !config.dense.loops_over_dofs && size_of_work(&kernels->plan, QUAD).dofs > 6;
    return config;
}

kernel_config configure_dense_diagonal(const cell_schedule *schedule, const kernel_config *apply)
{
    kernel_config config = *apply;
    config.threads = 128;
    config.resident = 2;
    config.n_constants = 0;
    config.dense = (dense_config){
        .cell_threads = 1, .modal = apply->dense.modal, .repeated_dofs = schedule->repeated_dofs};
    return config;
}
