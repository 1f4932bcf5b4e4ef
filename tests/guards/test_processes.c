/* Processes that compile the same kernels at once. The parent never opens a device, so it can fork. */
#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sumac/sumac.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/support.h"

enum {
    PROCESSES = 8,
    UNKNOWNS = 9,
    EXIT_SKIPPED = 77
};

static const char cube[] = "#include <sumac/pointwise.h>\n"
                           "SUMAC_TRIAL(t, scalar, value) SUMAC_TEST(f, scalar, value)\n"
                           "SUMAC_POINTWISE(in, out) { out->f = in->t * in->t * in->t; }\n";

/* At t = 2 the derivative is 12, and the entries of the residual sum to 8 times the area. */
static sumac_status compute(sumac_device *device, double *error)
{
    double values[UNKNOWNS] = {2, 2, 2, 2, 2, 2, 2, 2, 2}, sum = 0;
    sumac_physics *physics = NULL;
    sumac_mesh *mesh = NULL;
    sumac_space *space = NULL;
    sumac_operator *op = NULL;
    sumac_vector *t = NULL, *f = NULL;
    sumac_status status = sumac_physics_create("cube", cube, &physics);
    if (!status) status = sumac_vector_create(device, UNKNOWNS, SUMAC_FLOAT64, &t);
    if (!status) status = sumac_vector_create(device, UNKNOWNS, SUMAC_FLOAT64, &f);
    if (!status) status = sumac_vector_set_values(t, values, UNKNOWNS);
    if (!status) status = sumac_vector_differentiate(physics, t, NULL, f);
    if (!status) status = sumac_vector_get_values(f, values, UNKNOWNS);
    for (int k = 0; k < UNKNOWNS; k++) *error += fabs(values[k] - 12);
    if (!status) status = sumac_mesh_create_box(SUMAC_BOX(.dim = 2, .cells = {2, 2}), &mesh);
    if (!status) status = sumac_space_create(mesh, NULL, &space);
    if (!status) status = sumac_operator_create(device, space, physics, NULL, &op);
    if (!status) status = sumac_operator_apply(op, t, f);
    if (!status) status = sumac_vector_get_values(f, values, UNKNOWNS);
    for (int k = 0; k < UNKNOWNS; k++) sum += values[k];
    *error += fabs(sum - 8);
    return status;
}

/* It starts to compile when all others have opened their devices, and so have closed their ends of the pipe.
 */
static int run_child(const int gate[2])
{
    sumac_device *device = NULL;
    double error = 0;
    sumac_status status = sumac_device_open(test_backend(), &device);
    const bool skips = status == SUMAC_ERROR_DEVICE && getenv("SUMAC_TEST_SKIP_WITHOUT_GPU");
    close(gate[1]);
    if (read(gate[0], &(char){0}, 1) != 0) return EXIT_FAILURE;
    if (!status) status = compute(device, &error);
    if (!status && error < 1e-7) return EXIT_SUCCESS;
    fprintf(stderr, "%s: %s\n", skips ? "skipped" : "failed", status ? sumac_last_error() : "wrong numbers");
    return skips ? EXIT_SKIPPED : EXIT_FAILURE;
}

static void run_children(int count)
{
    int gate[2], successes = 0, status = 0;
    assert_int_equal(pipe(gate), 0);
    for (int k = 0; k < count; k++)
        if (!fork()) _exit(run_child(gate));
    close(gate[0]);
    close(gate[1]);
    while (wait(&status) > 0) successes += status == 0;
    if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_SKIPPED) exit(EXIT_SKIPPED);
    assert_int_equal(successes, count);
}

/* The sum of the files' inodes, which a file that is written again changes. */
static size_t count_files(const char *pattern, ino_t *inodes)
{
    glob_t found;
    const size_t count = glob(test_temporary_path(pattern), 0, NULL, &found) ? 0 : found.gl_pathc;
    *inodes = 0;
    for (size_t k = 0; k < count; k++) {
        struct stat facts;
        assert_int_equal(stat(found.gl_pathv[k], &facts), 0);
        *inodes += facts.st_ino;
    }
    globfree(&found);
    return count;
}

static void processes_that_fill_one_cold_cache_all_get_right_results(void **state)
{
    ino_t filled = 0, used = 0;
    assert_int_equal(mkdir(test_temporary_path("tmp"), S_IRWXU), 0);
    setenv("SUMAC_CACHE_DIR", test_temporary_path("cold/cache"), 1);
    setenv("TMPDIR", test_temporary_path("tmp"), 1);
    run_children(PROCESSES);
    const size_t kernels = count_files("cold/cache/*", &filled);
    assert_int_equal(kernels > 0, strcmp(test_backend(), "cpu") != 0);
    assert_int_equal(count_files("tmp/sumac-*", &used), 0);

    /* No draft is left, and a later process finds every file whole. */
    run_children(1);
    assert_int_equal(count_files("cold/cache/*.cubin", &used), kernels);
    assert_int_equal(used, filled);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(processes_that_fill_one_cold_cache_all_get_right_results)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
