#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_other_source_is_compiled_again),
        cmocka_unit_test(a_damaged_file_is_replaced),
        cmocka_unit_test(a_cache_that_cannot_be_written_costs_only_a_compilation),
    };
    device = test_device_open();
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    sumac_device_destroy(device);
    return failures;
}
