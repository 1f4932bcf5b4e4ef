/* CUDA's rules of compatibility:
 *
 *   a cubin  runs on GPUs of its own major architecture from its minor on, and needs a driver of at least
 *            NVRTC's major version;
 *   PTX      runs on all GPUs from its architecture on, and needs a driver that is at least as new as NVRTC.
 */
#include "device/cuda/target.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "core/text.h"
#include "device/cuda/driver.h"
#include "device/cuda/library.h"

enum {
    OLDEST_ARCHITECTURE = 70, /* for __grid_constant__ */
    MOST_ARCHITECTURES = 256
};

/* NVRTC opens its builtins by soname, which fails off the loader's path unless they are loaded already. */
static void load_builtins(const nvrtc_library *nvrtc, const char *nvrtc_path)
{
    const char *slash = strrchr(nvrtc_path, '/');
    char path[PATH_MAX];
    if (slash && snprintf(path, sizeof path, "%.*s/libnvrtc-builtins.so.%d.%d", (int)(slash - nvrtc_path),
                          nvrtc_path, nvrtc->major, nvrtc->minor) < PATH_MAX)
        (void)dlopen(path, RTLD_NOW);
}

/* nvrtcVersion leaves out the patch level, for which the file's size and date stand in. */
static void identify(nvrtc_library *nvrtc)
{
    Dl_info place = {0};
    struct stat file = {0};
    if (dladdr((void *)nvrtc->Version, &place) && !stat(place.dli_fname, &file))
        load_builtins(nvrtc, place.dli_fname);
    (void)snprintf(nvrtc->identity, sizeof nvrtc->identity, "%d.%d %lld %lld", nvrtc->major, nvrtc->minor,
                   (long long)file.st_size, (long long)file.st_mtime);
}

/* The newest architecture that NVRTC knows and that is not newer than the GPU; 0 if there is none. */
static int newest_architecture(const nvrtc_library *nvrtc, int gpu_architecture)
{
    int known[MOST_ARCHITECTURES], count = 0, newest = 0;
    if (nvrtc->GetNumSupportedArchs(&count) || count > MOST_ARCHITECTURES || nvrtc->GetSupportedArchs(known))
        return 0;
    for (int i = 0; i < count; i++)
        if (known[i] >= OLDEST_ARCHITECTURE && known[i] <= gpu_architecture && known[i] > newest)
            newest = known[i];
    return newest;
}

static sumac_status fit_to_gpu(void *library, int gpu_architecture, compile_target *target)
{
    nvrtc_library *nvrtc = &target->nvrtc;
    sumac_status status = SUMAC_OK;
#define FIND(name) library_find(library, "nvrtc" #name, &nvrtc->name, &status);
    NVRTC_FUNCTIONS(FIND)
#undef FIND
    if (status) return status;
    (void)nvrtc->Version(&nvrtc->major, &nvrtc->minor);
    target->architecture = newest_architecture(nvrtc, gpu_architecture);
    target->ptx = target->architecture / 10 != gpu_architecture / 10;
    const char *fault = NULL;
    if (nvrtc->major > driver->version / 1000)
        fault = "is too new for the driver";
    else if (!target->architecture)
        fault = "no longer supports the GPU";
    else if (target->ptx && 1000 * nvrtc->major + 10 * nvrtc->minor > driver->version)
        fault = "is too old for the GPU, and its PTX is too new for the driver";
    return fault ? FAIL(SUMAC_ERROR_DEVICE, "version %d.%d %s", nvrtc->major, nvrtc->minor, fault) : SUMAC_OK;
}

sumac_status target_choose(int gpu_architecture, compile_target *target)
{
    static const char *const sonames[] = {"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2", NULL};
    if (gpu_architecture < OLDEST_ARCHITECTURE)
        return FAIL(SUMAC_ERROR_DEVICE, "the GPU is sm_%d, and sm_%d or newer is needed", gpu_architecture,
                    OLDEST_ARCHITECTURE);
    text_buffer faults = {0}; /* of the libraries that were passed over */
    int tried = 0, n_found = 0;
    *target = (compile_target){0};
    for (void *library; (library = library_next("SUMAC_NVRTC_LIBRARY", sonames, &tried)); n_found++) {
        compile_target found = {0};
        const bool fits = !fit_to_gpu(library, gpu_architecture, &found);
        if (!fits && !(faults.chars && strstr(faults.chars, sumac_last_error())))
            text_append(&faults, "%s; ", sumac_last_error());
        if (fits && (!found.ptx || !target->architecture)) *target = found;
        if (fits && !found.ptx) break;
    }
    if (target->architecture)
        identify(&target->nvrtc);
    else if (!n_found)
        error_set("the GPU needs NVRTC, the run-time compiler of the CUDA toolkit: %s", sumac_last_error());
    else
        error_set("no NVRTC can compile for this GPU, sm_%d, with a driver for CUDA %d.%d: %sset "
                  "SUMAC_NVRTC_LIBRARY to a version that can",
                  gpu_architecture, driver->version / 1000, driver->version % 1000 / 10,
                  faults.chars ? faults.chars : "");
    text_free(&faults);
    return target->architecture ? SUMAC_OK : SUMAC_ERROR_DEVICE;
}
