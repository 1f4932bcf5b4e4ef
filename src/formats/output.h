/* Files that appear only once they are complete. Until then a file is a draft without a name, so it vanishes
 * however the process ends. Where the file system has no such files, it is a hidden `.part` file beside its
 * place. */
#pragma once

#include "formats/names.h"

/** Starts zeroed. No message here names the file. */
typedef struct {
    const char *path;    /* borrowed */
    file_path temporary; /* the path by which the draft can be opened again; empty unless there is one */
    int descriptor;
    bool is_named; /* the draft is a `.part` file */
    int entry;     /* of that name, in the list of partial files */
} output_file;

/** Refuses a `path` that names something other than a regular file. */
sumac_status output_open(const char *path, output_file *file);
sumac_status output_write(output_file *file, const char *text);

/** Makes sure that the disk has room for a file of this size, and gives the file that size. */
sumac_status output_reserve(output_file *file, int64_t size);
sumac_status output_truncate(output_file *file, int64_t size);

/** Puts the file in its place. */
sumac_status output_commit(output_file *file);

/** The same for two that belong together, if `second` is not NULL. Both are on the disk before either takes
 * its place. */
sumac_status output_commit_pair(output_file *first, output_file *second);

/** Removes the file, unless it was committed. */
void output_close(output_file *file);

/** Fails as output_open would, and leaves nothing. */
sumac_status output_check(const char *path);
