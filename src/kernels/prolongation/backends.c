/* The prolongation in the tables of the CPU and of CUDA. */
#include <stdio.h>

#include "device/cuda/launch.h"
#include "kernels/prolongation/prolongation.h"
#include "kernels/sources.h"

static sumac_status run_on_cpu(const prolongation_kernels *kernels, const prolongation_arguments *args,
                               const finish_arguments *sums)
{
    (kernels->precision == SUMAC_FLOAT32 ? prolongation_cpu_float32
                                         : prolongation_cpu_float64)(kernels->sizes, args, sums);
    return SUMAC_OK;
}

const prolongation_backend cpu_prolongation = {.run = run_on_cpu};

typedef struct {
    cuda_module *module;
    cuda_kernel prolongation, restriction, finish;
} cuda_state;

static sumac_status compile(prolongation_kernels *kernels)
{
    sumac_device *device = kernels->device;
    const prolongation_sizes sizes = kernels->sizes;
    const int batch = kernels->batch, threads = PROLONGATION_THREADS;
    const int values = SIZES_ARE_DENSE(sizes) ? prolongation_pitch(batch * sizes.fine) + batch * sizes.coarse
                                              : batch * int_power(sizes.fine, sizes.axes);
    const int shared = values * (int)precision_size(kernels->precision);
    char text[256];
    snprintf(text, sizeof text,
             "typedef %s real;\nconstexpr int AXES = %d, FINE = %d, COARSE = %d, BATCH = %d;\n"
             "#include \"kernels/prolongation/kernels.cuh\"\n",
             kernels->precision == SUMAC_FLOAT32 ? "float" : "double", sizes.axes, sizes.fine, sizes.coarse,
             batch);
    cuda_state *own = NULL;
    sumac_status status = ALLOCATE(own, 1);
    kernels->state = own;
    if (!status) status = cuda_module_create(device, text, kernel_sources, NULL, &own->module);
    if (!status)
        status = cuda_kernel_find(device, own->module, "prolongation", threads, shared, &own->prolongation);
    if (!status)
        status = cuda_kernel_find(device, own->module, "restriction", threads, shared, &own->restriction);
    return status ? status : cuda_kernel_find(device, own->module, "sumac_finish", threads, 0, &own->finish);
}

static void release(prolongation_kernels *kernels)
{
    cuda_state *own = kernels->state;
    if (own && own->module) cuda_module_destroy(kernels->device, own->module);
    free(own);
}

static sumac_status launch(const prolongation_kernels *kernels, const prolongation_arguments *args,
                           const finish_arguments *sums)
{
    const cuda_state *own = kernels->state;
    sumac_status status = cuda_enter(kernels->device);
    if (status) return status;
    status = cuda_launch(kernels->device, args->restricts ? &own->restriction : &own->prolongation,
                         divide_up(args->n_records, kernels->batch), false, args);
    if (!status && sums)
        status = cuda_launch(kernels->device, &own->finish,
                             divide_up(sums->n_targets + sums->unwritten.n_entries, PROLONGATION_THREADS),
                             false, sums);
    cuda_leave(kernels->device);
    return status;
}

const prolongation_backend cuda_prolongation = {compile, release, launch};
