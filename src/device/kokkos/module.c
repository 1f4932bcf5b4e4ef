/* Finding the shim at run time, so that a program without Kokkos loads neither it nor C++'s library. */
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "device/kokkos/device.h"

static const char module_name[] = "libsumac_kokkos.so";

static void *open_beside_library(void)
{
    Dl_info ours;
    char path[PATH_MAX];
    const char *slash = dladdr(module_name, &ours) ? strrchr(ours.dli_fname, '/') : NULL;
    const bool named = slash && snprintf(path, sizeof path, "%.*s/%s", (int)(slash - ours.dli_fname),
                                         ours.dli_fname, module_name) < PATH_MAX;
    return dlopen(named && !access(path, F_OK) ? path : module_name, RTLD_NOW);
}

sumac_status kokkos_load_shim(const sumac_kokkos_shim **shim)
{
    const char *chosen = secure_getenv("SUMAC_KOKKOS_LIBRARY");
    void *module = chosen && *chosen ? dlopen(chosen, RTLD_NOW) : open_beside_library();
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
