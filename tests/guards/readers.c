/* For test_readers.py: reads the mesh file that the argument names, with each allocation failing in turn. */
#include "guards/shortage.h"

static const char *path;

static sumac_status read_mesh(void)
{
    return sumac_mesh_read(path, MAY_OUT(made.mesh));
}

static void the_reader_survives_each_failing_allocation(void **state)
{
    assert_true(fail_each_allocation(&(api_call){path, .run = read_mesh}, false) > 10);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_reader_survives_each_failing_allocation)};
    path = argv[1];
    return cmocka_run_group_tests(tests, objects_start, objects_end);
}
