#include "core/partial_files.h"

#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <string.h>
#include <sumac/base.h>
#include <unistd.h>

enum {
    ENTRIES = 32,
    FREE = 0,
    BUSY = -1
};

/* A handler can take no lock, and must not read memory that another thread frees. */
static struct {
    atomic_int writer; /* FREE, BUSY or the process, since a forked child inherits the list */
    char path[PATH_MAX];
} entries[ENTRIES];

int partial_file_note(const char *path)
{
    const size_t size = strlen(path) + 1;
    for (int k = 0; k < ENTRIES && size <= PATH_MAX; k++) {
        int expected = FREE;
        if (!atomic_compare_exchange_strong(&entries[k].writer, &expected, BUSY)) continue;
        memcpy(entries[k].path, path, size);
        atomic_store(&entries[k].writer, getpid());
        return k;
    }
    return -1;
}

void partial_file_forget(int entry)
{
    if (entry >= 0) atomic_store(&entries[entry].writer, FREE);
}

/* If an entry is reused meanwhile, the name that is read is that of another unfinished file, or of none. */
void sumac_remove_partial_files(void)
{
    const int error = errno;
    for (int k = 0; k < ENTRIES; k++)
        if (atomic_load(&entries[k].writer) == getpid()) unlink(entries[k].path);
    errno = error;
}
