/* A file is a cubin followed by a checksum of it and of its key. */
#include "device/cuda/cache.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/memory.h"

enum {
    LARGEST_FILE = 256 << 20
};

static cache_key mix(cache_key key, const void *bytes, size_t size)
{
    const cache_key pair[] = {key, XXH3_128bits(bytes, size)};
    return XXH3_128bits(pair, sizeof pair);
}

void cache_key_add(cache_key *key, const char *text)
{
    *key = mix(*key, text, strlen(text));
}

static bool find_path(cache_key key, const char *suffix, char path[PATH_MAX])
{
    static const char *const places[][2] = {
        {"SUMAC_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/sumac"}, {"HOME", "/.cache/sumac"}};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        const char *root = secure_getenv(places[i][0]);
        if (root && *root)
            return snprintf(path, PATH_MAX, "%s%s/%016" PRIx64 "%016" PRIx64 "%s", root, places[i][1],
                            key.high64, key.low64, suffix) < PATH_MAX;
    }
    return false;
}

static bool read_checked(FILE *file, cache_key key, cubin *binary)
{
    struct stat facts;
    cache_key stored;
    if (fstat(fileno(file), &facts) || facts.st_size <= (off_t)sizeof stored || facts.st_size > LARGEST_FILE)
        return false;
    binary->size = (size_t)facts.st_size - sizeof stored;
    return !ALLOCATE(binary->bytes, (int64_t)binary->size) && fread(binary->bytes, binary->size, 1, file) &&
           fread(&stored, sizeof stored, 1, file) &&
           XXH128_isEqual(stored, mix(key, binary->bytes, binary->size));
}

bool cache_read(cache_key key, cubin *binary)
{
    *binary = (cubin){0};
    char path[PATH_MAX];
    FILE *file = find_path(key, ".cubin", path) ? fopen(path, "rbe") : NULL;
    if (!file) return false;
    const bool whole = read_checked(file, key, binary);
    (void)fclose(file);
    if (!whole) {
        free(binary->bytes);
        *binary = (cubin){0};
    }
    return whole;
}

static void make_parent_folders(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        (void)mkdir(path, S_IRWXU);
        *slash = '/';
    }
}

/* No fsync: a file that a crash leaves short fails its checksum. */
void cache_write(cache_key key, const cubin *binary)
{
    char path[PATH_MAX];
    char draft[PATH_MAX];
    if (!find_path(key, ".cubin", path) || !find_path(key, ".XXXXXX", draft)) return;
    make_parent_folders(draft);
    const int file = mkostemp(draft, O_CLOEXEC);
    if (file < 0) return;
    const cache_key checksum = mix(key, binary->bytes, binary->size);
    const bool written = write(file, binary->bytes, binary->size) == (ssize_t)binary->size &&
                         write(file, &checksum, sizeof checksum) == (ssize_t)sizeof checksum;
    if (close(file) || !written || rename(draft, path)) (void)unlink(draft);
}
