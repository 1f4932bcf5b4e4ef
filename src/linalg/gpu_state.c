#include "linalg/gpu_state.h"

extern const source_file linalg_sources[];

static void release(sumac_device *device, void *opaque)
{
    gpu_state *state = opaque;
    cuda_module_destroy(device, state->kernels[SUMAC_FLOAT64].module);
    cuda_module_destroy(device, state->kernels[SUMAC_FLOAT32].module);
    sparse_close(device, state->sparse);
    free(state);
}

static sumac_status load_kernels(sumac_device *device, sumac_precision precision, gpu_kernels *kernels)
{
#define KERNELS_OF(type) "typedef " #type " real;\n#include \"linalg/kernels/kernels.cuh\"\n"
#define KERNEL_NAME(name, letters, written, first_read, sums) "fused_" #name,
    static const char *const names[] = {FUSED_KERNELS(KERNEL_NAME)};
    static const char *const entry_names[] = {
        [GPU_SCATTER] = "scatter", [GPU_MEASURE_ROWS] = "measure_rows", [GPU_MOVE_ENTRIES] = "move_entries"};
    const int bytes_a_sum = FUSED_THREADS * sizeof(double);
    const char *text = precision == SUMAC_FLOAT32 ? KERNELS_OF(float) : KERNELS_OF(double);
    cuda_module *module = NULL;
    sumac_status status = cuda_module_create(device, text, linalg_sources, NULL, &module);
    for (fused_kind kind = 0; !status && kind < N_FUSED_KERNELS; kind++)
        status = cuda_kernel_find(device, module, names[kind], FUSED_THREADS,
                                  fused_signature_of(kind).sums * bytes_a_sum, &kernels->fused[kind]);
    if (!status)
        status =
            cuda_kernel_find(device, module, "join_sums", FUSED_THREADS, bytes_a_sum, &kernels->join_sums);
    if (!status) status = cuda_kernel_find(device, module, "answer_check", 1, 0, &kernels->answer_check);
    for (entry_kernel kernel = 0; !status && kernel < N_ENTRY_KERNELS; kernel++)
        status = cuda_kernel_find(device, module, entry_names[kernel], FUSED_THREADS, 0,
                                  &kernels->by_entry[kernel]);
    if (status)
        cuda_module_destroy(device, module);
    else
        kernels->module = module;
    return status;
}

sumac_status gpu_state_enter(sumac_device *device, sumac_precision precision, gpu_state **state)
{
    device_workspace *workspace = NULL;
    sumac_status status = device_lock_workspace(device, &workspace);
    if (status) return status;
    *state = workspace->state;
    if (!*state) status = ALLOCATE(*state, 1);
    if (!status) {
        workspace->state = *state;
        workspace->release = release;
        (*state)->scratch = workspace->scratch;
        gpu_kernels *kernels = &(*state)->kernels[precision];
        if (!kernels->module) status = load_kernels(device, precision, kernels);
    }
    if (!status) status = cuda_enter(device);
    if (status) device_unlock_workspace(device);
    return status;
}

void gpu_state_leave(sumac_device *device)
{
    cuda_leave(device);
    device_unlock_workspace(device);
}

sumac_status gpu_state_launch(sumac_device *device, sumac_precision precision, entry_kernel kernel,
                              int64_t count, const void *arguments)
{
    gpu_state *state = NULL;
    sumac_status status = gpu_state_enter(device, precision, &state);
    if (status) return status;
    status = cuda_launch(device, &state->kernels[precision].by_entry[kernel], divide_up(count, FUSED_THREADS),
                         false, arguments);
    gpu_state_leave(device);
    return status;
}
