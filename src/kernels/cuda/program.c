#include "kernels/cuda/program.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "kernels/sources.h"
#include "physics/generate.h"

/* Our names stand in a namespace, and the user's text comes last, so that neither disturbs the other. */
static void begin(sumac_precision precision, text_buffer *code)
{
    const char *real = precision == SUMAC_FLOAT32 ? "float" : "double";
    text_append(code,
                "#include <stdint.h>\n"
                "static __device__ __forceinline__ void sumac_point(const %s *, %s *, int, int32_t);\n"
                "namespace sumac_kernels {\ntypedef %s real;\n"
                "constexpr int ENTRY_THREADS = %d, GENERAL_THREADS = %d, GENERAL_RESIDENT = %d;\n"
                "#include \"kernels/cuda/lanes.cuh\"\n",
                real, real, real, ENTRY_THREADS, GENERAL_THREADS, GENERAL_RESIDENT);
}

static void end(const physics_source *physics, int dim, sumac_precision precision, const char *kernel,
                text_buffer *code)
{
    text_append(code, "#include \"kernels/cuda/%s.cuh\"\n}\n#define restrict __restrict__\n", kernel);
    physics_generate_point(physics, dim, precision, code);
}

/* Frees the code. */
static sumac_status finish(sumac_device *device, const physics_source *physics, int dim,
                           sumac_precision precision, const char *kernel, text_buffer *code,
                           cuda_module **module)
{
    end(physics, dim, precision, kernel, code);
    sumac_status status = code->status;
    if (!status) status = cuda_module_create(device, code->chars, kernel_sources, NULL, module);
    text_free(code);
    return status;
}

static void write_plan(const cell_plan *plan, text_buffer *code)
{
    int numbers[sizeof *plan / sizeof(int)];
    memcpy(numbers, plan, sizeof numbers);
    text_append(code, "constexpr cell_plan PLAN = {");
    for (size_t k = 0; k < sizeof numbers / sizeof *numbers; k++) text_append(code, "%d,", numbers[k]);
    text_append(code, "};\n");
}

/* A whole number times a power of two is exact, and the same in every locale. */
static void write_tables(const plan_tables *tables, text_buffer *code)
{
    text_append(code, "__constant__ real TABLES[] = {");
    for (int k = 0; k < tables->count; k++) {
        int exponent = 0;
        const double fraction = frexp(tables->numbers[k], &exponent);
        text_append(code, "(real)%s0x%llxp%d,", fraction < 0 ? "-" : "",
                    (unsigned long long)ldexp(fabs(fraction), DBL_MANT_DIG), exponent - DBL_MANT_DIG);
    }
    text_append(code, "};\n");
}

sumac_status program_tuned(const cell_kernels *kernels, const block_shape *shape,
                           const cell_schedule *schedule, cuda_module **module)
{
    int storages = 0, masked = 0, many_waits = 0;
    const int32_t *starts = schedule->waits.starts;
    for (sumac_index b = 0; b < schedule->n_batches; b++) {
        storages |= 1 << schedule->batches[b].storage;
        masked |= schedule->batches[b].masked;
        many_waits |= starts && (starts[b + 1] - starts[b]) * shape->rounds > shape->threads;
    }
    text_buffer code = {0};
    begin(kernels->precision, &code);
    write_plan(&kernels->plan, &code);
    write_tables(&kernels->tables, &code);
    text_append(
        &code,
        "constexpr int CELLS = %d, THREADS = %d, GROUP = %d, RESIDENT = %d, STEP_A = %d, STEP_B = %d, "
        "FORMS = %d, MASKED = %d, DEFERRED = %d, SEPARABLE_RESIDENT = %d, ROUNDS = %d, MANY_WAITS = %d, "
        "SPILLED = %d, SPILL_BLOCKS = %d;\n",
        shape->cells, shape->threads, shape->group, shape_resident_blocks(shape, kernels, storages),
        shape->step_a, shape->step_b, storages, masked, schedule->sums == SUM_DEFERRED,
        shape_resident_separable(shape, kernels), shape->rounds, many_waits, shape->spilled, SPILL_BLOCKS);
    return finish(kernels->device, kernels->physics, kernels->plan.dim, kernels->precision,
                  kernels->packing.sums == SUM_PATCHES ? "tensor/by_patches"
                  : shape_separates(kernels, schedule) ? "tensor/separable"
                                                       : "tensor/by_lines",
                  &code, module);
}

sumac_status program_general(const cell_kernels *kernels, cuda_module **module)
{
    text_buffer code = {0};
    begin(kernels->precision, &code);
    return finish(kernels->device, kernels->physics, kernels->plan.dim, kernels->precision, "general", &code,
                  module);
}

/* The kernel sumac_`file`, with a thread for each entry. */
static sumac_status launch_entries(sumac_device *device, const physics_source *physics, int dim,
                                   sumac_precision precision, const char *file, int64_t entries,
                                   const void *args)
{
    text_buffer code = {0}, name = {0};
    text_append(&name, "sumac_%s", file);
    begin(precision, &code);
    end(physics, dim, precision, file, &code);
    const kernel_text kernel = {code.chars, kernel_sources, name.chars, ENTRY_THREADS};
    sumac_status status = code.status ? code.status : name.status;
    if (!status) status = cuda_launch_text(device, &kernel, divide_up(entries, ENTRY_THREADS), args);
    text_free(&code);
    text_free(&name);
    return status;
}

sumac_status program_differentiate(sumac_device *device, sumac_precision precision,
                                   const physics_source *physics, const difference_arguments *args)
{
    return launch_entries(device, physics, physics->declaration.only_2d ? 2 : 3, precision, "difference",
                          args->length, args);
}

sumac_status program_evaluate(sumac_device *device, sumac_precision precision, const physics_source *physics,
                              const evaluation_arguments *args)
{
    return launch_entries(device, physics, args->dim, precision, "evaluation", args->n_points, args);
}
