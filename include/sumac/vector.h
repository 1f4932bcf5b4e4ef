/** @file
 * Arrays of numbers on a device.
 *
 * The vectors of one call have the same device, precision and length; only copies may mix them. An output may
 * be one of the inputs, but must not overlap one in part. On a GPU the arithmetic that returns no number to
 * the host only enqueues work. The first such call on a device in each precision also compiles kernels and
 * allocates; later ones can be captured in a graph.
 *
 * Sums are formed in float64, in an order that depends on the back end and the length alone, so they repeat
 * bit for bit whatever the number of threads.
 *
 * On a device from sumac_device_open_on, a vector holds this rank's entries. The dot product, the sum, the
 * norms and the checks are then collective, cover all ranks, and wait for the device. All other calls are
 * local.
 */
#ifndef SUMAC_VECTOR_H
#define SUMAC_VECTOR_H

#include <sumac/base.h>

SUMAC_BEGIN_C

/** A vector of zeros that owns its memory. */
SUMAC_API sumac_status sumac_vector_create(sumac_device *device, int64_t length, sumac_precision precision,
                                           sumac_vector **vector);

/** A vector that borrows `data`, which must be memory of this device and outlive the vector's use. */
SUMAC_API sumac_status sumac_vector_wrap(sumac_device *device, void *data, int64_t length,
                                         sumac_precision precision, sumac_vector **vector);

/** A vector that shares `length` entries of `vector`, from `first` on, and keeps it alive. Neither can be
 * resized while the view exists. sumac_operator_view_field gives the view of one field. */
SUMAC_API sumac_status sumac_vector_view(const sumac_vector *vector, int64_t first, int64_t length,
                                         sumac_vector **view);

/** Borrowed memory is left alone. */
SUMAC_API void sumac_vector_destroy(sumac_vector *vector);

/** What sumac_vector_get_info fills. */
typedef struct {
    size_t size;
    int64_t length;
    sumac_precision precision;
    sumac_device *device; /**< borrowed */
    void *data;           /**< borrowed; memory of the device */
} sumac_vector_info;

/** The length of a vector, and where its entries lie. */
SUMAC_API sumac_status sumac_vector_get_info(const sumac_vector *vector, sumac_vector_info *info);

/** Sets all entries from host memory, rounding them for a float32 vector. `values` is free on return. */
SUMAC_API sumac_status sumac_vector_set_values(sumac_vector *vector, const double *values, int64_t length);

/** Copies all entries to host memory, after the pending work on the device's stream. */
SUMAC_API sumac_status sumac_vector_get_values(const sumac_vector *vector, double *values, int64_t length);

/** Copies between any two devices and precisions, after the pending work of both, and waits for the copy. If
 *  the lengths differ, `to` is resized; that is refused if it borrows its memory or another object holds it.
 */
SUMAC_API sumac_status sumac_vector_copy(const sumac_vector *from, sumac_vector *to);

/** The same without the wait, unless it resizes. Later work on the GPUs involved runs after the copy. A
 * vector in host memory is in use until the other device has been waited for; only "pinned" memory never
 * blocks. */
SUMAC_API sumac_status sumac_vector_copy_async(const sumac_vector *from, sumac_vector *to);

/** y = value, which may be any number. */
SUMAC_API sumac_status sumac_vector_fill(sumac_vector *y, double value);

/** y = y + value. Here and below, a scalar must be finite in the vectors' precision. */
SUMAC_API sumac_status sumac_vector_shift(sumac_vector *y, double value);

/** y = alpha y. */
SUMAC_API sumac_status sumac_vector_scale(sumac_vector *y, double alpha);

/** y = alpha x + beta y. With beta = 0, y is not read. */
SUMAC_API sumac_status sumac_vector_update(double alpha, const sumac_vector *x, double beta, sumac_vector *y);

/** z = alpha x + beta y. */
SUMAC_API sumac_status sumac_vector_combine(double alpha, const sumac_vector *x, double beta,
                                            const sumac_vector *y, sumac_vector *z);

/** z = x y and z = x / y, entry by entry. A zero in y gives an infinity or a NaN, which the checks find. */
SUMAC_API sumac_status sumac_vector_multiply(const sumac_vector *x, const sumac_vector *y, sumac_vector *z);
SUMAC_API sumac_status sumac_vector_divide(const sumac_vector *x, const sumac_vector *y, sumac_vector *z);

/** x . y, and the sum of the entries of x. Both wait for the device. */
SUMAC_API sumac_status sumac_vector_dot(const sumac_vector *x, const sumac_vector *y, double *dot);
SUMAC_API sumac_status sumac_vector_sum(const sumac_vector *x, double *sum);

/** The root of the sum of squares, the sum of magnitudes, and the largest magnitude. */
typedef enum {
    SUMAC_NORM_2 = 0,
    SUMAC_NORM_1 = 1,
    SUMAC_NORM_MAX = 2
} sumac_norm;

/** A NaN in x gives NaN. The 2-norm does not overflow or underflow on the way. */
SUMAC_API sumac_status sumac_vector_norm(const sumac_vector *x, sumac_norm kind, double *norm);

/** Each sets `answer` to 1 or 0, after one kernel on the device. */
SUMAC_API sumac_status sumac_vector_has_nan(const sumac_vector *x, int *answer);
SUMAC_API sumac_status sumac_vector_has_inf(const sumac_vector *x, int *answer);
SUMAC_API sumac_status sumac_vector_is_finite(const sumac_vector *x, int *answer);

/** Which question sumac_vector_check_async answers. */
typedef enum {
    SUMAC_HAS_NAN = 0,
    SUMAC_HAS_INF = 1,
    SUMAC_IS_FINITE = 2
} sumac_check;

/** The same with no wait: `answer` is memory of the vector's device. */
SUMAC_API sumac_status sumac_vector_check_async(const sumac_vector *x, sumac_check check, int *answer);

SUMAC_END_C

#endif
