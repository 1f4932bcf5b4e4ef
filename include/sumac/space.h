/** @file
 * Finite-element spaces: continuous Q_p on Gauss-Lobatto nodes. A space never changes.
 *
 * Nodes are numbered along a space-filling curve, and component c of node n is unknown n * components + c.
 * The numbering depends on the mesh and the options alone, so a vector means the same on every device.
 */
#ifndef SUMAC_SPACE_H
#define SUMAC_SPACE_H

#include <sumac/base.h>

SUMAC_BEGIN_C

typedef struct {
    size_t size;
    int degree;     /**< 1 to SUMAC_MAX_DEGREE; default 1 */
    int components; /**< default 1 */
} sumac_space_options;
#define SUMAC_SPACE(...) SUMAC_OPTIONS(sumac_space_options, __VA_ARGS__)

SUMAC_API sumac_status sumac_space_create(const sumac_mesh *mesh, const sumac_space_options *options,
                                          sumac_space **space);
SUMAC_API void sumac_space_destroy(sumac_space *space);

typedef struct {
    size_t size;
    const sumac_mesh *mesh; /**< borrowed */
    int degree;
    int components;
    int nodes_per_cell;
    int64_t unknowns; /**< the length of a vector; fixed ones count, hanging nodes do not */
} sumac_space_info;

SUMAC_API sumac_status sumac_space_get_info(const sumac_space *space, sumac_space_info *info);

/** The position of every unknown: `positions` is [unknowns][dim], and `length` its number of entries. */
SUMAC_API sumac_status sumac_space_get_positions(const sumac_space *space, double *positions, int64_t length);

/** Sets `values`, one for each unknown in host memory, to the function at the unknowns' positions. */
SUMAC_API sumac_status sumac_space_interpolate(const sumac_space *space, sumac_function *function,
                                               void *context, double *values, int64_t length);

SUMAC_END_C

#endif
