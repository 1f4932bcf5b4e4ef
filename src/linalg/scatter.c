#include "linalg/scatter.h"

#include "linalg/gpu_state.h"

static void scatter_on_host(const scatter_arguments *args, sumac_precision precision)
{
    for (int64_t k = 0; k < args->count; k++) {
        const double value = args->values ? args->values[k] : 0;
        if (precision == SUMAC_FLOAT32)
            ((float *)args->data)[args->indices[k]] = (float)value;
        else
            ((double *)args->data)[args->indices[k]] = value;
    }
}

sumac_status vector_scatter(sumac_index count, const sumac_index *indices, const double *values,
                            sumac_vector *y)
{
    const scatter_arguments args = {.data = y->data, .indices = indices, .values = values, .count = count};
    if (device_get_kind(y->device) == DEVICE_HOST) {
        scatter_on_host(&args, y->precision);
        return SUMAC_OK;
    }
    gpu_state *state = NULL;
    sumac_status status = gpu_state_enter(y->device, y->precision, &state);
    if (status) return status;
    status = cuda_launch(y->device, &state->kernels[y->precision].scatter, divide_up(count, PASS_THREADS),
                         false, &args);
    gpu_state_leave(y->device);
    return status;
}
