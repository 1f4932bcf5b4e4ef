/* Finding CUDA's shared libraries at run time. They are never unloaded. */
#pragma once

#include <stdbool.h>

#include "core/status.h"

/** Opens the file that the environment's `variable` names. Without one, opens the first of `sonames`, a list
 * that ends in NULL, that is on the loader's path or in a folder of the toolkit. */
sumac_status library_open(const char *variable, const char *const *sonames, void **library);

/** Whether a search ends with this library. */
typedef bool library_judge(void *library, void *context);

/** Offers each such library in that order, until one is accepted. It fails only if there is none at all. */
sumac_status library_search(const char *variable, const char *const *sonames, library_judge *judge,
                            void *context);

/** Stores the address of a function in the pointer at `destination`. It does nothing if `status` is set, and
 * sets it if the function is missing. */
void library_find(void *library, const char *name, void *destination, sumac_status *status);

/** How a library's one attempt at loading went. */
typedef struct {
    sumac_status status;
    char message[512];
} library_outcome;

/** Keeps a status with this thread's message, and gives both to a later caller. */
void library_record(library_outcome *outcome, sumac_status status);
sumac_status library_recall(const library_outcome *outcome);
