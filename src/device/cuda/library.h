/* Finding CUDA's shared libraries at run time. They are never unloaded. */
#pragma once

#include "core/status.h"

/** Opens the next candidate, or returns NULL at the end. `tried` starts at 0. The file that the environment's
 *  `variable` names is the only candidate. Without one, they are those of `sonames`, a list that ends in
 * NULL, that are on the loader's path or in a folder of the toolkit. If there is none at all, the message
 * says why. */
void *library_next(const char *variable, const char *const *sonames, int *tried);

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
