/** @file
 * Saving a vector in HDF5, and loading it on any device. Entries stream through 16 MiB of host memory.
 *
 * A vector loads on any number of ranks, and on a whole mesh, if it was saved with a space on a partitioned
 * mesh, or on one with other shapes than quadrilaterals and hexahedra. Each rank then also holds a copy of
 * its own entries. Without a space, the entries count rank after rank.
 */
#ifndef SUMAC_VECTOR_FILE_H
#define SUMAC_VECTOR_FILE_H

#include <sumac/base.h>

SUMAC_BEGIN_C

/** Collective. Saves the vector, and what identifies its space; `space` may be NULL. The file takes its
 * place only once it is complete, so a failure or a kill leaves an older one whole. */
SUMAC_API sumac_status sumac_vector_save(const sumac_vector *vector, const sumac_space *space,
                                         const char *path);

/** Collective. Refuses a file that is damaged, of a newer version or, unless `space` is NULL, not of that
 * space, and then leaves the vector as it was. Resizes and converts as sumac_vector_copy does. The file is
 * read twice. */
SUMAC_API sumac_status sumac_vector_load(const char *path, const sumac_space *space, sumac_vector *vector);

SUMAC_END_C

#endif
