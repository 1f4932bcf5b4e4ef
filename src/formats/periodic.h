/* Periodic pairs in files. XDMF and VTKHDF have no place for them, so they go into a group of our own:
 *
 *   /sumac/periodic/maps    [pairs][12]   the rows of the matrix, and the shift
 *   /sumac/periodic/faces   [faces][4]    the cell, its side, the pair, and 1 on the side where the map lands
 */
#pragma once

#include "formats/hdf_write.h"
#include "mesh/periodic/links.h"

/** What a reader finds: Gmsh's links, or the datasets of our group. Starts zeroed. */
typedef struct file_periodicity {
    node_links links;
    number_array maps, faces;
} file_periodicity;

void file_periodicity_free(file_periodicity *found);

/** Does nothing if `found` is NULL, or the file is not open or lacks the group. */
sumac_status periodic_read_hdf(const hdf_file *file, file_periodicity *found);

/** Gives the pairs to a mesh that was just built from the file, and checks that they match. If not, it
 * destroys the mesh and sets the pointer to NULL. */
sumac_status periodic_apply(file_periodicity *found, sumac_mesh **mesh, int64_t *dropped_links);

/** Does nothing if the mesh has no pairs, or is a part that lacks some of the whole mesh's cells. */
void periodic_write(const sumac_mesh *mesh, hdf_output *out);
