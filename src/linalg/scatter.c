#include "linalg/scatter.h"

#include "linalg/gpu_state.h"
#include "linalg/kernels/row.h"

sumac_status vector_scatter(sumac_index count, const sumac_index *indices, const double *values,
                            sumac_vector *y)
{
    const scatter_arguments args = {.data = y->data, .indices = indices, .values = values, .count = count};
    if (device_get_kind(y->device) != DEVICE_HOST)
        return gpu_state_launch(y->device, y->precision, GPU_SCATTER, count, &args);
    for (sumac_index k = 0; k < count; k++)
        set_real_at(y->data, y->precision == SUMAC_FLOAT32, indices[k], values ? values[k] : 0);
    return SUMAC_OK;
}
