/* One reader for each format. */
#pragma once

#include "formats/entities.h"
#include "formats/hdf.h"

typedef struct {
    const char *path;
    sumac_read_options options;
    input *bytes;
    hdf_file hdf;                      /* open if the file is HDF5 */
    struct file_periodicity *periodic; /* for what the file says of periodic faces; NULL if that is ignored */
} mesh_source;

/** Fills the list, within a turn at HDF5. The message does not name the file. */
typedef sumac_status mesh_reader(const mesh_source *source, entity_list *list);

mesh_reader dolfinx_read;
mesh_reader exodus_read;
mesh_reader gmsh_read;
mesh_reader med_read;
mesh_reader meshio_read;
mesh_reader plain_read;
mesh_reader plex_read;
mesh_reader vtkhdf_read;
mesh_reader xdmf_read;

sumac_status dolfinx_find_layout(const hdf_file *file, bool *found);

/** Adds the data files that an XDMF file names; for a file of another format, none. */
sumac_status xdmf_list_data_files(const char *path, name_list *files);
