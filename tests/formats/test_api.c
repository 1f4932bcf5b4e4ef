/* Reading and writing inside an application, with its own locale, threads and use of HDF5 and libxml2. */
#include <hdf5.h>
#include <libxml/parser.h>
#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sumac/sumac.h>

#include "formats/writers.h"
#include "support/support.h"

static const char *write_text(const char *name, const char *text)
{
    const char *path = test_temporary_path(name);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
    return path;
}

/* Negative if the file is refused. */
static double volume_in(const char *path)
{
    sumac_mesh *mesh = NULL;
    sumac_mesh_measures measures = {.size = sizeof measures};
    const bool failed = sumac_mesh_read(path, &mesh) || sumac_mesh_measure(mesh, &measures);
    sumac_mesh_destroy(mesh);
    return failed ? -1 : measures.volume;
}

/* A rectangle of 1.5 by 0.25. Two groups share a name. */
static const char rectangle[] =
    "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n"
    "$PhysicalNames\n3\n1 5 \"long side\"\n1 6 \"long side\"\n2 5 \"sheet\"\n$EndPhysicalNames\n"
    "$Nodes\n4\n1 0 0 0\n2 1.5 0 0\n3 1.5 0.25 0\n4 0 0.25 0\n$EndNodes\n"
    "$Elements\n3\n1 1 1 5 1 2\n2 1 1 6 3 4\n3 3 1 5 1 2 3 4\n$EndElements\n";

static void wrong_arguments_are_refused(void **state)
{
    const char *path = write_text("a.msh", rectangle), *out = test_temporary_path("a.xdmf");
    sumac_mesh *mesh = (sumac_mesh *)&mesh;
    sumac_read_report report = {.size = sizeof report, .turned_cells = 1};
    assert_refused(sumac_mesh_read(NULL, &mesh), SUMAC_ERROR_ARGUMENT, "path");
    assert_null(mesh);
    assert_refused(sumac_mesh_read(path, NULL), SUMAC_ERROR_ARGUMENT, "mesh");
    assert_refused(sumac_mesh_read_with(path, &(sumac_read_options){0}, &mesh, NULL), SUMAC_ERROR_ARGUMENT,
                   "size");
    assert_refused(sumac_mesh_read_with(path, NULL, &mesh, &(sumac_read_report){0}), SUMAC_ERROR_ARGUMENT,
                   "size");
    assert_refused(sumac_mesh_read_with(out, NULL, &mesh, &report), SUMAC_ERROR_FILE, out);
    assert_int_equal(report.turned_cells, 0);

    assert_ok(sumac_mesh_read(path, &mesh));
    assert_refused(sumac_mesh_write(NULL, out, NULL), SUMAC_ERROR_ARGUMENT, "mesh");
    assert_refused(sumac_mesh_write(mesh, NULL, NULL), SUMAC_ERROR_ARGUMENT, "path");
    assert_refused(sumac_mesh_write(mesh, out, SUMAC_WRITE(.format = 3)), SUMAC_ERROR_ARGUMENT, "format");
    assert_refused(sumac_mesh_write(mesh, out, SUMAC_WRITE(.keep = out)), SUMAC_ERROR_FILE, "file to keep");
    sumac_mesh_destroy(mesh);
}

static void a_name_selects_all_its_tags_after_a_round_trip(void **state)
{
    sumac_mesh *mesh = NULL, *copy = NULL;
    mesh_side *sides = NULL;
    int64_t count = 0;
    bool selected = false;
    assert_ok(sumac_mesh_read(write_text("a.msh", rectangle), &mesh));
    assert_ok(sumac_mesh_write(mesh, test_temporary_path("a.vtkhdf"), NULL));
    assert_ok(sumac_mesh_read(test_temporary_path("a.vtkhdf"), &copy));
    assert_ok(mesh_select_sides(copy, "long side", &sides, &count));
    assert_int_equal(count, 2);
    assert_true(sides[0].side / 2 == 1 && sides[1].side == (sides[0].side ^ 1));
    assert_ok(mesh_select_cells(copy, "sheet", &selected));
    assert_true(selected);
    assert_int_equal(mesh_select_cells(copy, "long side", &selected), SUMAC_ERROR_ARGUMENT);
    free(sides);
    sumac_mesh_destroy(mesh);
    sumac_mesh_destroy(copy);
}

static void a_decimal_comma_changes_nothing(void **state)
{
    /* While LOCPATH is set, glibc leaks in each newlocale, which libraries call as they load. */
    const char *folder = getenv("TEST_LOCALES");
    if (folder) setenv("LOCPATH", folder, 1);
    const bool found = setlocale(LC_ALL, "de_DE.ISO-8859-1");
    unsetenv("LOCPATH");
    if (!found) {
        print_message("skipped: there is no German locale\n");
        skip();
    }
    assert_string_equal(localeconv()->decimal_point, ",");
    assert_near(volume_in(write_text("a.msh", rectangle)), 0.375, 1e-15);
    assert_near(
        volume_in(write_text(
            "a.xdmf",
            "<Xdmf><Domain><Grid><Topology Type='Quadrilateral'><DataItem Dimensions='4'>0 1 2 "
            "3</DataItem></Topology>"
            "<Geometry Type='XY'><DataItem Dimensions='4 2'>0 0 1.5 0 1.5 0.25 0 0.25</DataItem></Geometry>"
            "</Grid></Domain></Xdmf>")),
        0.375, 1e-15);
    assert_string_equal(localeconv()->decimal_point, ",");
    setlocale(LC_ALL, "C");
}

static herr_t count_error(hid_t stack, void *count)
{
    ++*(int *)count;
    return 0;
}

static void the_applications_hdf5_handler_is_not_called_and_stays(void **state)
{
    int count = 0;
    sumac_mesh *mesh = NULL;
    H5Eset_auto2(H5E_DEFAULT, count_error, &count);
    assert_refused(sumac_mesh_read(write_text("cut.h5", "\211HDF\r\n\032\n"), &mesh), SUMAC_ERROR_FILE,
                   "HDF5");

    /* This passes for Exodus II, so netCDF starts up, which sets a handler of its own. */
    const hdf_lock lock = hdf_enter();
    hdf_output out;
    hdf_create(test_temporary_path("a.exo"), &out);
    hdf_write(&out, "/num_dim", (value_table){VALUES_INT32, 1, 0, &count});
    hdf_write(&out, "/num_nodes", (value_table){VALUES_INT32, 1, 0, &count});
    assert_ok(hdf_finish(&out));
    assert_ok(output_commit(&out.file));
    hdf_output_close(&out);
    hdf_leave(lock);
    assert_true(sumac_mesh_read(test_temporary_path("a.exo"), &mesh) && strstr(sumac_last_error(), "netCDF"));

    assert_ok(sumac_mesh_read(test_path("data/plate.xdmf"), &mesh));
    assert_ok(sumac_mesh_write(mesh, test_temporary_path("plate.xdmf"), NULL));
    sumac_mesh_destroy(mesh);
    assert_int_equal(count, 0);
    assert_int_equal(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_ALL), 0);
    H5Fclose(H5I_INVALID_HID);
    assert_int_equal(count, 1);
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

static void count_xml_error(void *count, const xmlError *error)
{
    ++*(int *)count;
}

static void the_applications_libxml2_handler_and_error_stay(void **state)
{
    int count = 0;
    sumac_mesh *mesh = NULL;
    xmlSetStructuredErrorFunc(&count, (xmlStructuredErrorFunc)count_xml_error);
    assert_null(xmlReadDoc(BAD_CAST "<a>&ours;</a>", NULL, NULL, 0));
    const int before = count;
    assert_refused(sumac_mesh_read(write_text("a.xdmf", "<Xdmf><Domain></Xdmf>"), &mesh), SUMAC_ERROR_FILE,
                   "mismatch");
    assert_refused(
        sumac_mesh_read(
            write_text("a.xdmf", "<Xdmf><Domain><Grid><Topology Reference='f(['/></Grid></Domain></Xdmf>"),
            &mesh),
        SUMAC_ERROR_UNSUPPORTED, "XPath");
    assert_int_equal(count, before);
    assert_string_equal(xmlGetLastError()->str1, "ours");
    assert_null(xmlReadDoc(BAD_CAST "<a>", NULL, NULL, 0));
    assert_true(before > 0 && count > before);
    xmlSetStructuredErrorFunc(NULL, NULL);
    xmlResetLastError();
}

typedef struct {
    const char *path;
    double volume;
} reading;

static void *read_volume(void *job)
{
    ((reading *)job)->volume = volume_in(((reading *)job)->path);
    return NULL;
}

static void threads_can_read_at_once(void **state)
{
    pthread_t threads[4];
    reading jobs[4];
    for (int i = 0; i < 4; i++) {
        jobs[i].path = test_path("data/plate.xdmf");
        assert_int_equal(pthread_create(&threads[i], NULL, read_volume, &jobs[i]), 0);
    }
    for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
    for (int i = 0; i < 4; i++) assert_near(jobs[i].volume, 2 - 0.04 * M_PI, 2e-6);
}

static void assert_dataset_equal(const char *path, const char *dataset, int count, const double *expected)
{
    const hdf_lock lock = hdf_enter();
    hdf_file file = {0};
    number_array values = {0};
    assert_ok(hdf_open(path, &file));
    assert_ok(hdf_read(&file, dataset, AS_REALS, &values));
    assert_int_equal(values.count, count);
    assert_memory_equal(values.reals, expected, count * sizeof *expected);
    numbers_free(&values);
    hdf_close(&file);
    hdf_leave(lock);
}

static void arrays_on_points_and_cells_are_written(void **state)
{
    double points[] = {0, 0, 2, 0, 2, 3, 0, 3}, error = 0.5;
    sumac_mesh *mesh = NULL;
    assert_ok(sumac_mesh_read(write_text("a.msh", rectangle), &mesh));
    grid_array arrays[] = {{"u", false, {VALUES_FLOAT32, 4, 2, (const float[]){0, 0, 2, 0, 2, 3, 0, 3}}},
                           {"error", true, {VALUES_FLOAT64, 1, 0, &error}}};
    output_grid grid = {.dim = 2,
                        .n_points = 4,
                        .points = points,
                        .n_blocks = 1,
                        .blocks = &(grid_block){.type = SUMAC_QUADRILATERAL, .nodes = 4, .n_cells = 1},
                        .n_cells = 1,
                        .n_nodes = 4,
                        .cells = (int64_t[]){0, 1, 2, 3},
                        .n_arrays = 2,
                        .arrays = arrays,
                        .mesh = mesh};
    assert_ok(grid_write(&grid, test_temporary_path("u.vtkhdf"), NULL));
    assert_ok(grid_write(&grid, test_temporary_path("u.xdmf"), NULL));
    assert_near(volume_in(test_temporary_path("u.vtkhdf")), 6, 1e-14);
    assert_near(volume_in(test_temporary_path("u.xdmf")), 6, 1e-14);
    assert_dataset_equal(test_temporary_path("u.vtkhdf"), "/VTKHDF/PointData/u", 8, points);
    assert_dataset_equal(test_temporary_path("u.vtkhdf"), "/VTKHDF/CellData/error", 1, &error);
    assert_dataset_equal(test_temporary_path("u.h5"), "/point_data/u", 8, points);
    assert_dataset_equal(test_temporary_path("u.h5"), "/error", 1, &error);
    sumac_mesh_destroy(mesh);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrong_arguments_are_refused),
        cmocka_unit_test(a_name_selects_all_its_tags_after_a_round_trip),
        cmocka_unit_test(a_decimal_comma_changes_nothing),
        cmocka_unit_test(the_applications_hdf5_handler_is_not_called_and_stays),
        cmocka_unit_test(the_applications_libxml2_handler_and_error_stay),
        cmocka_unit_test(threads_can_read_at_once),
        cmocka_unit_test(arrays_on_points_and_cells_are_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
