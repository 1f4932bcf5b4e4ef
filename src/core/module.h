/* Finding the modules of sumac that are loaded on demand. */
#pragma once

/** Finds `symbol` in the file that the environment's `variable` names, if not NULL, or else in `file` from
 * beside the library, or else from the loader's path. `flags` are dlopen's. After NULL, dlerror() has the
 * cause. */
void *module_find(const char *file, const char *variable, int flags, const char *symbol);
