/** @file
 * Meshes in files.
 */
#ifndef SUMAC_MESH_FILE_H
#define SUMAC_MESH_FILE_H

#include <sumac/base.h>

SUMAC_BEGIN_C

/** Reads and validates a mesh. A message about it starts with `path`. */
SUMAC_API sumac_status sumac_mesh_read(const char *path, sumac_mesh **mesh);

SUMAC_END_C

#endif
