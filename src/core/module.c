#include "core/module.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void *module_find(const char *file, const char *variable, int flags, const char *symbol)
{
    static const char anchor = 0;
    const char *chosen = variable ? secure_getenv(variable) : NULL;
    Dl_info ours;
    char path[PATH_MAX];
    const char *slash = dladdr(&anchor, &ours) ? strrchr(ours.dli_fname, '/') : NULL;
    const bool named = slash && snprintf(path, sizeof path, "%.*s/%s", (int)(slash - ours.dli_fname),
                                         ours.dli_fname, file) < PATH_MAX;
    if (!chosen || !*chosen) chosen = named && !access(path, F_OK) ? path : file;
    void *module = dlopen(chosen, flags);
    return module ? dlsym(module, symbol) : NULL;
}
