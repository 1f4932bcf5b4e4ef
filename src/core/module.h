/* Finding the modules of sumac that are loaded on demand. */
#pragma once

/** dlopen of the file that the environment's `variable` names, if not NULL, or else of `file` from beside the
 * library, or else from the loader's path. After NULL, dlerror() has the cause. */
void *module_open(const char *file, const char *variable, int flags);
