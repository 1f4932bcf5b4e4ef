/* Structs that cross the API with their size in front, so that they can grow. */
#pragma once

#include "core/status.h"

/** Copies the caller's struct, or NULL, into ours. Fields that theirs lacks become zero. */
#define OPTIONS_READ(ours, theirs) options_read(&(ours), sizeof(ours), theirs)

/** Copies as much of our struct as the caller's has room for, and keeps its size. */
#define INFO_WRITE(theirs, ours) info_write(theirs, &(ours), sizeof(ours))

sumac_status options_read(void *ours, size_t size, const void *theirs);
sumac_status info_write(void *theirs, const void *ours, size_t size);

/** For a call that fails with `status`, which this returns: empties the caller's struct, if it is a valid
 * one. */
sumac_status info_refuse(void *theirs, sumac_status status);

/** Fails unless 0 <= value <= last. `what` names the option. */
sumac_status options_check_enum(int64_t value, int last, const char *what);
