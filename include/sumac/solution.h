/** @file
 * Writing a finite-element function for ParaView and other VTK programs.
 */
#ifndef SUMAC_SOLUTION_H
#define SUMAC_SOLUTION_H

#include <sumac/base.h>

SUMAC_BEGIN_C

/** For sumac_solution_write. */
typedef struct {
    size_t size;
    const char *name;      /**< of the array on the points, without '/' or ':'; default "u" */
    const int32_t *colors; /**< optional, one for each cell, as sumac_operator_get_colors gives them */
    int64_t n_colors;      /**< its length */
    const char *keep;      /**< a mesh file that must not be overwritten, nor the data files that it names */
} sumac_solution_options;
#define SUMAC_SOLUTION(...) SUMAC_OPTIONS(sumac_solution_options, __VA_ARGS__)

/** Collective. Writes VTKHDF, to a `path` that ends in .vtkhdf or .hdf. The cells are Lagrange cells of the
 * space's or the geometry's degree, whichever is higher, so both are exact. They carry the arrays "cell_tags"
 * and "color". Two components in 2D get a third of zeros, which makes them a vector in ParaView.
 *
 *  The file takes the place of an older one only once it is complete. A message starts with `path`. On many
 *  ranks, rank 0 gathers the parts and writes each as a partition. */
SUMAC_API sumac_status sumac_solution_write(const sumac_space *space, const sumac_vector *values,
                                            const char *path, const sumac_solution_options *options);

/** Refuses, ahead of a long solve, a path with another suffix or in a folder that cannot be written.
 *  sumac_mesh_check_path also refuses one that `keep` forbids. */
SUMAC_API sumac_status sumac_solution_check_path(const char *path);

SUMAC_END_C

#endif
