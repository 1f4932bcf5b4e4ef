/* A file is an image followed by a checksum of it and of its key. The time of its last change is that of its
 * last use. There are no locks: a file appears by renaming, and one that is removed can still be read to its
 * end, so a race between processes costs at most a compilation. */
#include "device/cuda/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "core/memory.h"

enum {
    LARGEST_FILE = 256 << 20,
    DEFAULT_MEBIBYTES = 256,
    KEY_DIGITS = 32,
    DRAFT_SECONDS = 24 * 3600 /* an unfinished file that is older was left by a process that was killed */
};

#define FILE_SUFFIX ".cubin"
#define DRAFT_MARK ".sumac-draft-"
#define DRAFT_SUFFIX DRAFT_MARK "XXXXXX"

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

static bool read_checked(FILE *file, cache_key key, module_image *image)
{
    struct stat facts;
    cache_key stored;
    if (fstat(fileno(file), &facts) || facts.st_size <= (off_t)sizeof stored || facts.st_size > LARGEST_FILE)
        return false;
    image->size = (size_t)facts.st_size - sizeof stored;
    return !ALLOCATE(image->bytes, (int64_t)image->size) && fread(image->bytes, image->size, 1, file) &&
           fread(&stored, sizeof stored, 1, file) &&
           XXH128_isEqual(stored, mix(key, image->bytes, image->size));
}

static bool read_file(cache_key key, bool counts_as_use, module_image *image)
{
    *image = (module_image){0};
    char path[PATH_MAX];
    FILE *file = find_path(key, FILE_SUFFIX, path) ? fopen(path, "rbe") : NULL;
    if (!file) return false;
    const bool whole = read_checked(file, key, image);
    if (whole && counts_as_use) (void)futimens(fileno(file), NULL);
    (void)fclose(file);
    if (!whole) {
        free(image->bytes);
        *image = (module_image){0};
    }
    return whole;
}

bool cache_read(cache_key key, module_image *image)
{
    return read_file(key, true, image);
}

typedef struct {
    cache_key key;
    int64_t bytes;
    struct timespec used;
} cached_file;

typedef struct {
    int64_t count, capacity;
    cached_file *files; /* owned */
} file_list;

/* What follows the key in a file's name; NULL if the name does not start with one. */
static const char *parse_name(const char *name, cache_key *key)
{
    if (strspn(name, "0123456789abcdef") != KEY_DIGITS) return NULL;
    char high[KEY_DIGITS / 2 + 1] = "";
    memcpy(high, name, KEY_DIGITS / 2);
    key->high64 = strtoull(high, NULL, 16);
    key->low64 = strtoull(name + KEY_DIGITS / 2, NULL, 16);
    return name + KEY_DIGITS;
}

/* Lists the files that are named as ours are, and removes old unfinished ones on the way. */
static void list_files(DIR *folder, file_list *list)
{
    for (const struct dirent *entry; (entry = readdir(folder));) {
        cache_key key;
        struct stat facts;
        const char *suffix = parse_name(entry->d_name, &key);
        if (!suffix || fstatat(dirfd(folder), entry->d_name, &facts, AT_SYMLINK_NOFOLLOW) ||
            !S_ISREG(facts.st_mode))
            continue;
        if (!strncmp(suffix, DRAFT_MARK, strlen(DRAFT_MARK)) && facts.st_mtime < time(NULL) - DRAFT_SECONDS)
            (void)unlinkat(dirfd(folder), entry->d_name, 0);
        if (!strcmp(suffix, FILE_SUFFIX) && !RESERVE(list->files, list->capacity, list->count + 1))
            list->files[list->count++] = (cached_file){key, facts.st_size, facts.st_mtim};
    }
}

static int latest_first(const void *a, const void *b)
{
    const struct timespec left = ((const cached_file *)a)->used, right = ((const cached_file *)b)->used;
    if (left.tv_sec != right.tv_sec) return left.tv_sec < right.tv_sec ? 1 : -1;
    return (left.tv_nsec < right.tv_nsec) - (left.tv_nsec > right.tv_nsec);
}

static double cache_bytes(void)
{
    const char *text = secure_getenv("SUMAC_CACHE_SIZE");
    const bool is_number = text && *text && !text[strspn(text, "0123456789")];
    return (is_number ? (double)strtoull(text, NULL, 10) : DEFAULT_MEBIBYTES) * (1 << 20);
}

/* Other programs name their files by a hash too, so only the checksum shows that one is ours. */
static void remove_if_ours(cache_key key)
{
    module_image image;
    char path[PATH_MAX];
    if (read_file(key, false, &image) && find_path(key, FILE_SUFFIX, path)) (void)unlink(path);
    free(image.bytes);
}

static void trim(const char *folder_path)
{
    DIR *folder = opendir(folder_path);
    if (!folder) return;
    file_list list = {0};
    list_files(folder, &list);
    (void)closedir(folder);
    if (list.count) qsort(list.files, (size_t)list.count, sizeof *list.files, latest_first);
    double room = cache_bytes();
    for (int64_t i = 0; i < list.count; i++) {
        room -= (double)list.files[i].bytes;
        if (room < 0) remove_if_ours(list.files[i].key);
    }
    free(list.files);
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
void cache_write(cache_key key, const module_image *image)
{
    char path[PATH_MAX];
    char draft[PATH_MAX];
    if (!find_path(key, FILE_SUFFIX, path) || !find_path(key, DRAFT_SUFFIX, draft)) return;
    make_parent_folders(draft);
    const int file = mkostemp(draft, O_CLOEXEC);
    if (file < 0) return;
    const cache_key checksum = mix(key, image->bytes, image->size);
    const bool written = write(file, image->bytes, image->size) == (ssize_t)image->size &&
                         write(file, &checksum, sizeof checksum) == (ssize_t)sizeof checksum;
    if (close(file) || !written || rename(draft, path)) (void)unlink(draft);
    path[strlen(path) - strlen(FILE_SUFFIX) - KEY_DIGITS] = 0;
    trim(path);
}
