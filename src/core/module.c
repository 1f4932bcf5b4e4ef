#include "core/module.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void *module_open(const char *file, const char *variable, int flags)
{
    static const char anchor = 0;
    const char *chosen = variable ? secure_getenv(variable) : NULL;
    if (chosen && *chosen) return dlopen(chosen, flags);
    Dl_info ours;
    char path[PATH_MAX];
    const char *slash = dladdr(&anchor, &ours) ? strrchr(ours.dli_fname, '/') : NULL;
    const bool named = slash && snprintf(path, sizeof path, "%.*s/%s", (int)(slash - ours.dli_fname),
                                         ours.dli_fname, file) < PATH_MAX;
    return dlopen(named && !access(path, F_OK) ? path : file, flags);
}
