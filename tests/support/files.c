#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/support.h"

static char temporary_folder[PATH_MAX];

static const char *join(const char *folder, const char *name)
{
    static char paths[16][PATH_MAX];
    static unsigned next;
    char *path = paths[next++ % 16];
    assert_in_range(snprintf(path, PATH_MAX, "%s/%s", folder, name), 0, PATH_MAX - 1);
    return path;
}

const char *test_path(const char *relative)
{
    const char *root = getenv("TEST_SOURCE_DIR");
    if (!root) root = access("include/sumac/sumac.h", F_OK) ? TEST_SOURCE_DIR : ".";
    return join(root, relative);
}

static int remove_entry(const char *path, const struct stat *facts, int type, struct FTW *place)
{
    return remove(path);
}

static void remove_temporary_folder(void)
{
    nftw(temporary_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *test_temporary_path(const char *name)
{
    if (!*temporary_folder) {
        const char *root = getenv("TMPDIR");
        snprintf(temporary_folder, PATH_MAX, "%s/sumac-test-XXXXXX", root && *root ? root : "/tmp");
        assert_non_null(mkdtemp(temporary_folder));
        atexit(remove_temporary_folder);
    }
    return join(temporary_folder, name);
}
