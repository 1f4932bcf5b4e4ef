/* Copies of vectors between any two devices and precisions, and of values into listed entries. */
#include "linalg/fused.h"
#include "linalg/gpu_state.h"
#include "linalg/kernels/row.h"

static sumac_status copy_bytes(const sumac_vector *from, const sumac_vector *to)
{
    return device_transfer(to->device, to->data, from->device, from->data, vector_bytes(from));
}

/* A GPU converts, piece by piece through its scratch memory, so that the host need not wait. */
static sumac_status copy_and_convert(const sumac_vector *from, const sumac_vector *to)
{
    const int64_t piece = DEVICE_SCRATCH_BYTES / sizeof(double);
    const bool on_arrival = device_get_kind(to->device) != DEVICE_HOST;
    sumac_device *gpu = on_arrival ? to->device : from->device;
    gpu_state *state = NULL;
    sumac_status status = gpu_state_enter(gpu, SUMAC_FLOAT64, &state);
    if (status) return status;
    for (int64_t at = 0; !status && at < from->length; at += piece) {
        const int64_t count = from->length - at < piece ? from->length - at : piece;
        const sumac_vector source = vector_range(from, at, count);
        const sumac_vector target = vector_range(to, at, count);
        const sumac_vector stage =
            vector_view(gpu, state->scratch, count, (on_arrival ? from : to)->precision);
        status = on_arrival ? copy_bytes(&source, &stage) : vector_convert(1, &source, &stage);
        if (!status) status = on_arrival ? vector_convert(1, &stage, &target) : copy_bytes(&stage, &target);
    }
    gpu_state_leave(gpu);
    return status;
}

static sumac_status enqueue_copy(const sumac_vector *from, const sumac_vector *to)
{
    const bool same_precision = from->precision == to->precision;
    if (!from->length) return SUMAC_OK;
    if (same_precision && from->data == to->data) return device_follow(to->device, from->device);
    if (vector_overlaps(from, to))
        return FAIL(SUMAC_ERROR_ARGUMENT, "the source and the destination overlap");
    if (same_precision) return copy_bytes(from, to);
    return device_same_memory(from->device, to->device) ? vector_convert(1, from, to)
                                                        : copy_and_convert(from, to);
}

/* The old memory goes last: the source may lie in it, and a failure must leave it. */
static sumac_status copy_resized(const sumac_vector *from, sumac_vector *to)
{
    sumac_vector *resized = NULL;
    sumac_status status = vector_check_resize(to, from->length);
    if (!status) status = sumac_vector_create(to->device, from->length, to->precision, &resized);
    if (!status) status = enqueue_copy(from, resized);
    if (!status) status = sumac_device_wait(from->device);
    if (!status) vector_swap(to, resized);
    sumac_vector_destroy(resized);
    return status;
}

sumac_status sumac_vector_copy_async(const sumac_vector *from, sumac_vector *to)
{
    if (!from || !to)
        return FAIL(SUMAC_ERROR_ARGUMENT, "the %s of a copy is NULL", from ? "destination" : "source");
    return from->length == to->length ? enqueue_copy(from, to) : copy_resized(from, to);
}

sumac_status sumac_vector_copy(const sumac_vector *from, sumac_vector *to)
{
    sumac_status status = sumac_vector_copy_async(from, to);
    if (!status) status = sumac_device_wait(from->device);
    if (!status) status = sumac_device_wait(to->device);
    return status;
}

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
