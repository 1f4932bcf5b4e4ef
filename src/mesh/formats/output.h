/* Files that appear only once they are complete. Each is written under another name beside its place. */
#pragma once

#include <stdbool.h>

#include "core/text.h"

/** Starts zeroed. No message here names the file. */
typedef struct {
    const char *path;      /* borrowed */
    text_buffer temporary; /* empty unless a file of that name exists */
    int descriptor;
} output_file;

/** Refuses a `path` that names something other than a regular file. */
sumac_status output_open(const char *path, output_file *file);
sumac_status output_write(output_file *file, const char *bytes, int64_t length);

/** Makes sure that the disk has room for a file of this size, and gives the file that size. */
sumac_status output_reserve(output_file *file, int64_t size);
sumac_status output_truncate(output_file *file, int64_t size);

/** Puts the file in its place. */
sumac_status output_commit(output_file *file);

/** Removes the file, unless it was committed. */
void output_close(output_file *file);

/** Whether both paths lead to one existing file. */
bool output_is_same_file(const char *path, const char *other);
