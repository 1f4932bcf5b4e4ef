#include "device/cuda/library.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    N_PLACES = 9 /* the loader's path, and two folders under each root */
};

static void *open_at(int place, const char *soname)
{
    if (!place) return dlopen(soname, RTLD_NOW);
    const char *const roots[N_PLACES / 2] = {secure_getenv("CUDA_PATH"), secure_getenv("CUDA_HOME"),
                                             SUMAC_TOOLKIT, "/usr/local/cuda"};
    const char *root = roots[(place - 1) / 2], *folder = place % 2 ? "lib64" : "lib";
    char path[PATH_MAX];
    if (!root || !*root || snprintf(path, sizeof path, "%s/%s/%s", root, folder, soname) >= PATH_MAX)
        return NULL;
    return dlopen(path, RTLD_NOW);
}

void *library_next(const char *variable, const char *const *sonames, int *tried)
{
    const char *chosen = secure_getenv(variable);
    void *library = NULL;
    if (chosen && *chosen) {
        if ((*tried)++) return NULL;
        library = dlopen(chosen, RTLD_NOW);
        if (!library) error_set("%s cannot be loaded (%s)", variable, dlerror());
        return library;
    }
    for (; !library && sonames[*tried / N_PLACES]; ++*tried) {
        library = open_at(*tried % N_PLACES, sonames[*tried / N_PLACES]);
        if (!library && !*tried) error_set("%s; set %s if it is elsewhere", dlerror(), variable);
    }
    return library;
}

void library_find(void *library, const char *name, void *destination, sumac_status *status)
{
    if (*status) return;
    void *function = dlsym(library, name);
    memcpy(destination, &function, sizeof function);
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
