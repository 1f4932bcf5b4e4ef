#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "device/cuda/cache.h"
#include "device/cuda/launch.h"
#include "support/support.h"

static sumac_device *device;

/* The number is in an included file, so the key must cover those. */
static void assert_kernel_stores(int number)
{
    const char *text = "#include <stdint.h>\n#include \"number.h\"\n"
                       "struct place { int *at; };\nKERNEL(store, place, 1, 1) { *args.at = NUMBER; }\n";
    char definition[32];
    snprintf(definition, sizeof definition, "#define NUMBER %d\n", number);
    cuda_module *module = NULL;
    cuda_kernel kernel;
    device_array array;
    int got = 0;
    assert_ok(
        cuda_module_create(device, text, NULL, (source_file[]){{"number.h", definition}, {0}}, &module));
    assert_ok(cuda_kernel_find(device, module, "store", 1, 0, &kernel));
    assert_ok(device_allocate(device, sizeof got, &array));
    assert_ok(cuda_enter(device));
    assert_ok(cuda_launch(device, &kernel, 1, false, &array.data));
    cuda_leave(device);
    assert_ok(device_download(device, &got, array.data, sizeof got));
    assert_int_equal(got, number);
    device_free(device, &array);
    cuda_module_destroy(device, module);
}

static void use_cache(const char *name)
{
    setenv("SUMAC_CACHE_DIR", test_temporary_path(name), 1);
}

/* Gives the path and the facts of the first of the cache's files. */
static struct stat assert_files(size_t count, char path[PATH_MAX])
{
    glob_t found;
    struct stat facts;
    snprintf(path, PATH_MAX, "%s/*", getenv("SUMAC_CACHE_DIR"));
    assert_int_equal(glob(path, 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, count);
    snprintf(path, PATH_MAX, "%s", found.gl_pathv[0]);
    globfree(&found);
    assert_int_equal(stat(path, &facts), 0);
    return facts;
}

static void only_other_source_is_compiled_again(void **state)
{
    char path[PATH_MAX];
    use_cache("not/there/yet");
    assert_kernel_stores(1);
    const struct stat first = assert_files(1, path);
    assert_kernel_stores(1);
    assert_int_equal(assert_files(1, path).st_ino, first.st_ino);
    assert_kernel_stores(2);
    assert_files(2, path);
}

static void a_damaged_file_is_replaced(void **state)
{
    char path[PATH_MAX];
    use_cache("damaged");
    assert_kernel_stores(3);
    const off_t size = assert_files(1, path).st_size;
    for (off_t left = 0; left < size; left += size / 2 + 1) {
        assert_int_equal(truncate(path, left), 0);
        assert_kernel_stores(3);
        assert_true(assert_files(1, path).st_size > left);
    }
    FILE *file = fopen(path, "r+b");
    assert_non_null(file);
    fputs("not a cubin", file);
    fclose(file);
    const struct stat damaged = assert_files(1, path);
    assert_kernel_stores(3);
    assert_int_not_equal(assert_files(1, path).st_ino, damaged.st_ino);
}

/* Permissions do not bind root, but nobody can make a folder below a plain file. */
static void a_cache_that_cannot_be_written_costs_only_a_compilation(void **state)
{
    assert_int_equal(mkdir(test_temporary_path("read-only"), S_IRUSR | S_IXUSR), 0);
    use_cache("read-only");
    assert_kernel_stores(4);
    FILE *file = fopen(test_temporary_path("file"), "w");
    assert_non_null(file);
    fclose(file);
    use_cache("file/below");
    assert_kernel_stores(5);
}

enum {
    IMAGE_BYTES = 300000 /* a cache of 1 MiB holds three */
};

static void store_image(int number)
{
    static char bytes[IMAGE_BYTES];
    memset(bytes, number, sizeof bytes);
    cache_write((cache_key){.low64 = (uint64_t)number}, &(module_image){bytes, sizeof bytes});
}

/* -1 if it has other contents. */
static int has_image(int number)
{
    module_image image;
    if (!cache_read((cache_key){.low64 = (uint64_t)number}, &image)) return 0;
    const bool right = image.size == IMAGE_BYTES && image.bytes[IMAGE_BYTES - 1] == number;
    free(image.bytes);
    return right ? 1 : -1;
}

/* The path of a file of the cache, valid until the next call. */
static const char *path_of(int number, const char *suffix)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%032x%s", getenv("SUMAC_CACHE_DIR"), (unsigned)number, suffix);
    return path;
}

static void set_age(const char *path, int hours)
{
    const struct timespec then = {.tv_sec = time(NULL) - (time_t)3600 * hours};
    assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[]){then, then}, 0), 0);
}

static void the_least_recently_used_files_go_first(void **state)
{
    char path[PATH_MAX];
    use_cache("small");
    setenv("SUMAC_CACHE_SIZE", "1", 1);
    for (int number = 1; number <= 3; number++) {
        store_image(number);
        set_age(path_of(number, ".cubin"), 10 - number);
    }
    assert_int_equal(has_image(1), 1);
    store_image(4);
    assert_files(3, path);
    for (int number = 1; number <= 4; number++) assert_int_equal(has_image(number), number != 2);
    unsetenv("SUMAC_CACHE_SIZE");
    store_image(5);
    assert_files(4, path);
}

static void only_our_own_files_are_removed(void **state)
{
    static const struct {
        const char *suffix;
        int hours;
        bool stays;
    } files[] = {{".cubin", 100, true},
                 {".backup", 100, true},
                 {"0.cubin", 100, true},
                 {".sumac-draft-Ab12Cd", 1, true},
                 {".sumac-draft-Ef34Gh", 100, false}};
    use_cache("shared");
    store_image(1);
    for (size_t k = 0; k < sizeof files / sizeof *files; k++) {
        FILE *file = fopen(path_of(2, files[k].suffix), "w");
        assert_non_null(file);
        fputs("the kernels of another program, which also names its files by a hash", file);
        fclose(file);
        set_age(path_of(2, files[k].suffix), files[k].hours);
    }
    setenv("SUMAC_CACHE_SIZE", "0", 1);
    store_image(3);
    unsetenv("SUMAC_CACHE_SIZE");
    assert_int_equal(has_image(1) + has_image(3), 0);
    for (size_t k = 0; k < sizeof files / sizeof *files; k++)
        assert_int_equal(!access(path_of(2, files[k].suffix), F_OK), files[k].stays);
}

static void processes_that_share_a_full_cache_read_whole_files_or_none(void **state)
{
    enum {
        PROCESSES = 3
    };
    pid_t children[PROCESSES];
    use_cache("contended");
    setenv("SUMAC_CACHE_SIZE", "1", 1);
    for (int child = 0; child < PROCESSES; child++) {
        children[child] = fork();
        if (children[child]) continue;
        bool right = true;
        for (int k = 0; k < 40; k++) {
            store_image(1 + (k + child) % 7);
            right &= has_image(1 + k % 7) >= 0;
        }
        _exit(!right);
    }
    for (int child = 0; child < PROCESSES; child++) {
        int status = -1;
        assert_int_equal(waitpid(children[child], &status, 0), children[child]);
        assert_int_equal(status, 0);
    }
    unsetenv("SUMAC_CACHE_SIZE");
    int count = 0;
    for (int number = 1; number <= 7; number++) count += has_image(number);
    assert_in_range(count, 0, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_other_source_is_compiled_again),
        cmocka_unit_test(a_damaged_file_is_replaced),
        cmocka_unit_test(a_cache_that_cannot_be_written_costs_only_a_compilation),
        cmocka_unit_test(the_least_recently_used_files_go_first),
        cmocka_unit_test(only_our_own_files_are_removed),
        cmocka_unit_test(processes_that_share_a_full_cache_read_whole_files_or_none),
    };
    device = test_device_open();
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    sumac_device_destroy(device);
    return failures;
}
