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
                "namespace sumac_kernels {\ntypedef %s real;\n#include \"kernels/cuda/lanes.cuh\"\n",
                real, real, real);
}

static void end(const physics_source *physics, int dim, sumac_precision precision, const char *file,
                text_buffer *code)
{
    text_append(code, "#include \"kernels/cuda/%s.cuh\"\n}\n#define restrict __restrict__\n", file);
    physics_generate_point(physics, dim, precision, code);
}

/* Defines a constant struct that has only ints. */
static void write_constant(const char *declaration, const void *value, size_t bytes, text_buffer *code)
{
    text_append(code, "constexpr %s = {", declaration);
    for (size_t at = 0; at < bytes; at += sizeof(int)) {
        int number = 0;
        memcpy(&number, (const char *)value + at, sizeof number);
        text_append(code, "%d,", number);
    }
    text_append(code, "};\n");
}

/* A whole number times a power of two is exact, and the same in every locale. NVRTC refuses a constant that
 * underflows, which in a table is a zero with a rounding error. */
static void write_tables(const cell_kernels *kernels, int count, text_buffer *code)
{
    const double least = kernels->precision == SUMAC_FLOAT32 ? FLT_MIN : DBL_MIN;
    text_append(code, "__constant__ real TABLES[] = {");
    for (int k = 0; k < count; k++) {
        const double number = kernels->tables.numbers[k];
        int exponent = 0;
        const double fraction = frexp(fabs(number) < least ? 0 : number, &exponent);
        text_append(code, "(real)%s0x%llxp%d,", fraction < 0 ? "-" : "",
                    (unsigned long long)ldexp(fabs(fraction), DBL_MANT_DIG), exponent - DBL_MANT_DIG);
    }
    text_append(code, "0};\n");
}

sumac_status program_compile(const cell_kernels *kernels, const char *file, const kernel_config *config,
                             cuda_module **module)
{
    text_buffer code = {0};
    begin(kernels->precision, &code);
    if (config) {
        write_constant("cell_plan PLAN", &kernels->plan, sizeof kernels->plan, &code);
        kernel_config fixed = *config;
        fixed.shared_bytes = 0; /* so that one compilation serves patches of any size */
        write_constant("kernel_config CONFIG", &fixed, sizeof fixed, &code);
        write_tables(kernels, config->n_constants, &code);
    }
    text_append(&code, "#include \"kernels/cuda/finish.cuh\"\n");
    end(kernels->physics, kernels->plan.dim, kernels->precision, file, &code);
    sumac_status status = code.status;
    if (!status) status = cuda_module_create(kernels->device, code.chars, kernel_sources, NULL, module);
    text_free(&code);
    return status;
}

sumac_status program_evaluate(sumac_device *device, sumac_precision precision, const physics_source *physics,
                              const evaluation_arguments *args)
{
    text_buffer code = {0};
    begin(precision, &code);
    text_append(&code, "constexpr bool DERIVATIVE = %d;\n", args->derivative);
    end(physics, args->dim, precision, "evaluation", &code);
    const kernel_text kernel = {code.chars, kernel_sources, "sumac_evaluation", ENTRY_THREADS};
    const sumac_status status =
        code.status ? code.status
                    : cuda_launch_text(device, &kernel, divide_up(args->n_points, ENTRY_THREADS), args);
    text_free(&code);
    return status;
}
