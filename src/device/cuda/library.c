#include "device/cuda/library.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *open_in_toolkit(const char *soname)
{
    const char *const roots[] = {secure_getenv("CUDA_PATH"), secure_getenv("CUDA_HOME"), SUMAC_TOOLKIT,
                                 "/usr/local/cuda"};
    const char *const folders[] = {"lib64", "lib"};
    void *library = NULL;
    for (size_t i = 0; !library && i < 2 * sizeof roots / sizeof *roots; i++) {
        const char *root = roots[i / 2];
        char path[PATH_MAX];
        if (root && *root && snprintf(path, sizeof path, "%s/%s/%s", root, folders[i % 2], soname) < PATH_MAX)
            library = dlopen(path, RTLD_NOW);
    }
    return library;
}

sumac_status library_open(const char *variable, const char *const *sonames, void **library)
{
    const char *chosen = secure_getenv(variable);
    if (chosen && *chosen) {
        *library = dlopen(chosen, RTLD_NOW);
        return *library ? SUMAC_OK
                        : FAIL(SUMAC_ERROR_DEVICE, "%s cannot be loaded (%s)", variable, dlerror());
    }
    for (const char *const *soname = sonames; *soname; soname++) {
        *library = dlopen(*soname, RTLD_NOW);
        if (*library) return SUMAC_OK;
        if (soname == sonames) error_set("%s; set %s if it is elsewhere", dlerror(), variable);
        *library = open_in_toolkit(*soname);
        if (*library) return SUMAC_OK;
    }
    return SUMAC_ERROR_DEVICE;
}

void library_find(void *library, const char *name, void *slot, sumac_status *status)
{
    if (*status) return;
    void *function = dlsym(library, name);
    memcpy(slot, &function, sizeof function);
    if (!function)
        *status = FAIL(SUMAC_ERROR_DEVICE, "the library lacks %s: CUDA 11.8 or newer is needed", name);
}

void library_record(library_outcome *outcome, sumac_status status)
{
    outcome->status = status;
    if (status) (void)snprintf(outcome->message, sizeof outcome->message, "%s", sumac_last_error());
}

sumac_status library_recall(const library_outcome *outcome)
{
    return outcome->status ? FAIL(outcome->status, "%s", outcome->message) : SUMAC_OK;
}
