/* One reader for each format. */
#pragma once

#include "mesh/formats/elements.h"
#include "mesh/formats/hdf.h"

typedef struct {
    const char *path;
    sumac_read_options options;
    input *bytes;
    hdf_file hdf; /* open if the file is HDF5 */
} mesh_source;

/** Fills the list, within a turn at HDF5. The message does not name the file. */
typedef sumac_status mesh_reader(const mesh_source *source, element_list *list);

mesh_reader xdmf_read;
