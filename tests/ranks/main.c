/* Runs under mpirun. An argument picks the tests by a pattern with * and ?. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sumac/mpi.h>

#include "ranks/twins.h"

test_world world;
static char folder[2048];

int64_t sum_over_ranks(int64_t count)
{
    MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    return count;
}

const char *shared_path(const char *name)
{
    static char path[sizeof folder + 64];
    snprintf(path, sizeof path, "%s%s", folder, name);
    return path;
}

static void open_world(void)
{
    const char *backend = getenv("SUMAC_TEST_BACKEND");
    MPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world.ranks);
    snprintf(folder, sizeof folder, "%s", test_temporary_path("shared-"));
    MPI_Bcast(folder, sizeof folder, MPI_CHAR, 0, MPI_COMM_WORLD);
    assert_ok(sumac_comm_create(MPI_COMM_WORLD, &world.comm));
    assert_ok(sumac_device_open("cpu", &world.devices[WHOLE]));
    assert_ok(sumac_device_open_on(world.comm, backend && *backend ? backend : "cpu", &world.devices[PART]));
}

int main(int argc, char **argv)
{
    /* Before MPI starts, so that a machine without the back end skips cleanly. */
    sumac_device_destroy(test_device_open());
    assert_refused(sumac_comm_create(MPI_COMM_WORLD, &world.comm), SUMAC_ERROR_DEVICE, "call MPI_Init first");
    /* A rank that left a test alone would keep the others waiting. */
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    MPI_Init(&argc, &argv);
    open_world();
    if (world.rank > 0 && !freopen("/dev/null", "w", stdout)) return 1;
    if (argc > 1) cmocka_set_test_filter(argv[1]);
    const test_group groups[] = {mesh_tests, operator_tests, file_tests, solve_tests, failure_tests};
    const bool is_short = test_device_is_emulated() && !test_is_full() && argc < 2;
    if (is_short) print_message("skipped: under the emulator, solves and failures need SUMAC_TEST_FULL\n");
    int failed = 0;
    for (size_t k = 0; k < sizeof groups / sizeof *groups - (is_short ? 2 : 0); k++)
        failed += _cmocka_run_group_tests("ranks", groups[k].tests, groups[k].count, NULL, NULL);
    sumac_device_destroy(world.devices[WHOLE]);
    sumac_device_destroy(world.devices[PART]);
    MPI_Finalize();
    /* Objects may outlive MPI. */
    sumac_comm_destroy(world.comm);
    return failed != 0;
}
