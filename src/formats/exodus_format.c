/* Exodus II is recognized in every build, and read by exodus.c in those that have netCDF. */
#include "formats/exodus.h"

#ifndef NETCDF_LIBRARY
sumac_status exodus_read(const mesh_source *source, entity_list *list)
{
    (void)source, (void)list;
    return FAIL(
        SUMAC_ERROR_UNSUPPORTED,
        "it is a netCDF file such as Exodus II, but this build has no netCDF: install it (libnetcdf-dev) "
        "and build again, or convert the mesh with meshio");
}
#endif

static bool probe(const mesh_source *source)
{
    if (!source->hdf.id) return input_has_bytes(source->bytes, 0, "CDF", 3);
    return hdf_exists(&source->hdf, "/num_dim") && hdf_exists(&source->hdf, "/num_nodes");
}

const mesh_format exodus_format = {.name = "Exodus II", .probe = probe, .read = exodus_read};
