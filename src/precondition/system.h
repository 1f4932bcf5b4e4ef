/* The matrix of a linear system, however it is given. */
#pragma once

#include <sumac/solver.h>

#include "linalg/fused.h"

/** Borrows all that it points to. It has an operator, a matrix or a function. A coarse solver may add an
 * operator's matrix, which then takes over the products. */
typedef struct {
    sumac_device *device;
    sumac_precision precision;
    int64_t length;
    sumac_operator *op;
    sumac_matrix *matrix;
    sumac_apply_function *apply;
    void *context;
    const sumac_vector *diagonal; /* optional: read in place of computing it */
} linear_system;

linear_system system_of_operator(sumac_operator *op);

static inline sumac_comm *system_comm(const linear_system *system)
{
    return device_comm(system->device);
}

sumac_status system_apply(const linear_system *system, const sumac_vector *x, sumac_vector *y);

/** Creates a vector of the system, unless `*vector` is one already. */
sumac_status system_vector(const linear_system *system, sumac_vector **vector);
sumac_status system_check_vector(const linear_system *system, const sumac_vector *vector, const char *what);

/** On any rank. */
bool system_has_fixed(const linear_system *system);
sumac_status system_zero_fixed(const linear_system *system, sumac_vector *x);

/** Whether it is an operator on a mesh with cells that have dense tables. Multigrid is tuned apart for those.
 */
bool system_has_dense_cells(const linear_system *system);

/** The number of coordinates in a position. */
int system_dim(const linear_system *system);

/** Entries in [-1, 1) that depend on the seed and the rank alone, and zeros at the fixed unknowns. */
sumac_status system_noise(const linear_system *system, int seed, sumac_vector *x);

/** 1 over the diagonal, and 1 where that is zero. With `positive`, a negative entry is refused. It creates
 * the vector if need be. */
sumac_status system_invert_diagonal(const linear_system *system, bool positive, sumac_vector **inverse);

static inline double precision_epsilon(sumac_precision precision)
{
    return precision == SUMAC_FLOAT32 ? 0x1p-23 : 0x1p-52;
}
