/** @file
 * Operators: a physics on a space, set up on a device.
 *
 * A linear apply reads fixed unknowns as zero, and has 1 (or, by option, 0) on their diagonal. For a given
 * device and build its result repeats bit for bit, whatever the number of threads.
 *
 * An operator serves one call at a time. On a GPU an apply only enqueues work on the device's stream: it does
 * not allocate, compile or wait, so it can be captured in a graph.
 */
#ifndef SUMAC_OPERATOR_H
#define SUMAC_OPERATOR_H

#include <sumac/base.h>

SUMAC_BEGIN_C

typedef enum {
    SUMAC_GEOMETRY_AUTO = 0,  /**< the cheapest exact form for each cell */
    SUMAC_GEOMETRY_STORED = 1 /**< numbers at every point of every cell */
} sumac_geometry;

typedef enum {
    SUMAC_FIXED_ONE = 0,
    SUMAC_FIXED_ZERO = 1
} sumac_fixed_diagonal;

typedef struct {
    size_t size;
    const sumac_constraints *constraints; /**< default: nothing is fixed */
    sumac_quadrature quadrature;
    int points; /**< in each direction, up to SUMAC_MAX_POINTS; default: degree + 1 */
    sumac_precision precision;
    sumac_geometry geometry;
    sumac_fixed_diagonal fixed_diagonal;
} sumac_operator_options;
#define SUMAC_OPERATOR(...) SUMAC_OPTIONS(sumac_operator_options, __VA_ARGS__)

/** Colors the cells, fills the arrays, copies each to the device once, and compiles what an apply needs. */
SUMAC_API sumac_status sumac_operator_create(sumac_device *device, const sumac_space *space,
                                             const sumac_physics *physics,
                                             const sumac_operator_options *options, sumac_operator **op);
SUMAC_API void sumac_operator_destroy(sumac_operator *op);

typedef struct {
    size_t size;
    sumac_device *device; /**< borrowed */
    sumac_precision precision;
    int64_t rows;
    int64_t columns;
    int64_t points_per_cell;
    int64_t colors;       /**< over all slabs */
    int64_t setup_copies; /**< arrays handed to the device; on the CPU the mirror becomes the array */
    int64_t setup_bytes;  /**< their size, which is also what one apply reads beside its vectors */
    int64_t affine_cells; /**< cells by the form of their geometry */
    int64_t multilinear_cells;
    int64_t stored_cells;
    int64_t masked_cells;
    const char *kernel; /**< which code runs, for people, such as "avx2, tuned"; lives as long as `op` */
} sumac_operator_info;

SUMAC_API sumac_status sumac_operator_get_info(const sumac_operator *op, sumac_operator_info *info);

/** Sets a parameter of the physics to `count` numbers, the same at all points. */
SUMAC_API sumac_status sumac_operator_set_parameter(sumac_operator *op, const char *name,
                                                    const double *values, int count);

/** Sets a parameter to a function of position, which is evaluated now at every quadrature point. */
SUMAC_API sumac_status sumac_operator_set_function(sumac_operator *op, const char *name,
                                                   sumac_function *function, void *context);

/** y = A x. The vectors must not overlap, and what y holds before is not read. */
SUMAC_API sumac_status sumac_operator_apply(sumac_operator *op, const sumac_vector *x, sumac_vector *y);

/** y = alpha A x + beta y. With beta = 0, y is not read. */
SUMAC_API sumac_status sumac_operator_apply_scaled(sumac_operator *op, double alpha, const sumac_vector *x,
                                                   double beta, sumac_vector *y);

/** The same on the caller's arrays, which are memory of the operator's device, in its precision. */
SUMAC_API sumac_status sumac_operator_apply_arrays(sumac_operator *op, double alpha, const void *x,
                                                   double beta, void *y);

/** The diagonal of a square linear operator. On a GPU the first call compiles a kernel. */
SUMAC_API sumac_status sumac_operator_diagonal(sumac_operator *op, sumac_vector *diagonal);

SUMAC_END_C

#endif
