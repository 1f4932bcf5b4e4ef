/** @file
 * Writing finite-element functions and data on cells, for ParaView and other VTK programs.
 */
#ifndef SUMAC_SOLUTION_H
#define SUMAC_SOLUTION_H

#include <sumac/base.h>

SUMAC_BEGIN_C

/** Collects results on one mesh, and writes them into one file. It serves one call at a time. Adding a name
 *  again replaces that field, or that array on the cells. */
typedef struct sumac_writer sumac_writer;

/** For sumac_writer_create. */
typedef struct {
    size_t size;
    const char *keep; /**< a mesh file that must not be overwritten, nor the data files that it names */
} sumac_writer_options;
#define SUMAC_WRITER(...) SUMAC_OPTIONS(sumac_writer_options, __VA_ARGS__)

/** Collective. A writer of VTKHDF, for a `path` that ends in .vtkhdf or .hdf. It refuses a folder that cannot
 * be written, but writes nothing yet. It keeps the mesh alive. The writer's messages start with `path`. */
SUMAC_API sumac_status sumac_writer_create(const sumac_mesh *mesh, const char *path,
                                           const sumac_writer_options *options, sumac_writer **writer);

/** Collective. Adds a function of a space on the writer's mesh, as an array on the points. The values are
 * copied. `name` has no '/' or ':'. Two components in 2D get a third of zeros, which makes them a vector in
 * ParaView. */
SUMAC_API sumac_status sumac_writer_add_field(sumac_writer *writer, const char *name,
                                              const sumac_space *space, const sumac_vector *values);

/** Collective. Adds an array on the cells. `values` is [cells][components] in host memory, and is copied. */
SUMAC_API sumac_status sumac_writer_add_cell_data(sumac_writer *writer, const char *name, int components,
                                                  const double *values, int64_t length);

/** Collective. Writes all that has been added, with the mesh's tags. The cells are Lagrange cells of the
 * highest degree among the fields and the geometry, so all are exact. VTK has no Lagrange pyramid, so above
 * degree 1 a pyramid is a hexahedron whose top face is collapsed.
 *
 *  The file takes the place of an older one only once it is complete. On many ranks, rank 0 gathers the parts
 * and writes each as a partition. */
SUMAC_API sumac_status sumac_writer_write(const sumac_writer *writer);

/** Writes nothing. NULL is ignored. */
SUMAC_API void sumac_writer_destroy(sumac_writer *writer);

/** For sumac_solution_write. */
typedef struct {
    size_t size;
    const char *name;      /**< of the array on the points, without '/' or ':'; default "u" */
    const int32_t *colors; /**< optional, one for each cell, as sumac_operator_get_colors gives them */
    int64_t n_colors;      /**< its length */
    const char *keep;      /**< a mesh file that must not be overwritten, nor the data files that it names */
} sumac_solution_options;
#define SUMAC_SOLUTION(...) SUMAC_OPTIONS(sumac_solution_options, __VA_ARGS__)

/** Collective. Writes one field, as a sumac_writer does. The cells carry the arrays "cell_tags" and "color".
 */
SUMAC_API sumac_status sumac_solution_write(const sumac_space *space, const sumac_vector *values,
                                            const char *path, const sumac_solution_options *options);

/** Refuses, ahead of a long solve, a path with another suffix or in a folder that cannot be written.
 *  sumac_mesh_check_path also refuses one that `keep` forbids. */
SUMAC_API sumac_status sumac_solution_check_path(const char *path);

SUMAC_END_C

#endif
