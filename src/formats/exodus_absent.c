/* Stands in for the Exodus II reader in a build without netCDF. */
#include "formats/readers.h"

sumac_status exodus_read(const mesh_source *source, entity_list *list)
{
    (void)source, (void)list;
    return FAIL(
        SUMAC_ERROR_UNSUPPORTED,
        "it is a netCDF file such as Exodus II, but this build has no netCDF: install it (libnetcdf-dev) "
        "and build again, or convert the mesh with meshio");
}
