/* Finding the shim at run time, so that a program without Kokkos loads neither it nor C++'s library. */
#include <dlfcn.h>

#include "core/module.h"
#include "device/kokkos/device.h"

sumac_status kokkos_load_shim(const sumac_kokkos_shim **shim)
{
    void *module = module_open("libsumac_kokkos.so", "SUMAC_KOKKOS_LIBRARY", RTLD_NOW);
    const sumac_kokkos_shim *(*get_shim)(void) =
        module ? (const sumac_kokkos_shim *(*)(void))dlsym(module, "sumac_kokkos_get_shim") : NULL;
    if (!get_shim)
        return FAIL(SUMAC_ERROR_DEVICE,
                    "the Kokkos back end cannot be loaded (%s): configure with -Dkokkos=enabled, or set "
                    "SUMAC_KOKKOS_LIBRARY if it is elsewhere",
                    dlerror());
    *shim = get_shim();
    return SUMAC_OK;
}
