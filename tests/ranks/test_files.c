#include <stdio.h>
#include <stdlib.h>
#include <sumac/mpi.h>

#include "ranks/twins.h"
#include "space/meshes.h"

static const sumac_periodic_pair pair = {"5", "6"};
static const sumac_space_options cubic = {.size = sizeof cubic, .degree = 3, .components = 2};

/* Makes the first `count` ranks the world, and says if this is one of them. */
static bool shrink_world(int count)
{
    MPI_Comm some = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, world.rank < count ? 0 : MPI_UNDEFINED, 0, &some);
    if (some == MPI_COMM_NULL) return false;
    assert_ok(sumac_comm_create(some, &world.comm));
    MPI_Comm_free(&some);
    return true;
}

static void wave(const double *x, double *values, void *context)
{
    values[0] = x[0] * x[0] * x[1] + 5 * x[2];
    values[1] = 1 / (2 + x[0] + x[1] * x[2]);
}

static void save_or_load_on(int count, bool saving, const sumac_mesh *whole)
{
    const test_world all = world;
    if (shrink_world(count < world.ranks ? count : world.ranks)) {
        sumac_device *device = NULL;
        sumac_mesh *part = NULL;
        sumac_space *space = NULL;
        sumac_vector *vector = NULL;
        sumac_space_info info = {.size = sizeof info};
        assert_ok(sumac_device_open_on(world.comm, "cpu", &device));
        assert_ok(sumac_mesh_partition(world.comm, whole, NULL, &part));
        assert_ok(sumac_space_create(part, &cubic, &space));
        assert_ok(sumac_space_get_info(space, &info));
        double *expected = calloc(info.unknowns + 1, sizeof *expected);
        assert_ok(sumac_space_interpolate(space, wave, NULL, expected, info.unknowns));
        assert_ok(sumac_vector_create(device, saving ? info.unknowns : 0, SUMAC_FLOAT64, &vector));
        if (saving) assert_ok(sumac_vector_set_values(vector, expected, info.unknowns));
        assert_ok(saving ? sumac_vector_save(vector, space, shared_path("u.h5"))
                         : sumac_vector_load(shared_path("u.h5"), space, vector));
        double *found = values_of(vector, 0);
        for (int64_t u = 0; u < info.unknowns; u++) assert_near(found[u], expected[u], 1e-13);
        free(found);
        free(expected);
        sumac_vector_destroy(vector);
        sumac_space_destroy(space);
        sumac_mesh_destroy(part);
        sumac_device_destroy(device);
        sumac_comm_destroy(world.comm);
    }
    world = all;
    MPI_Barrier(MPI_COMM_WORLD);
}

static void a_vector_saved_on_three_ranks_loads_on_one_and_on_four(void **state)
{
    twin_mesh mesh = twin_box(3, 4, 3, 2);
    twin_adapt(&mesh, 1, 0.2, 0);
    save_or_load_on(3, true, mesh.of[WHOLE]);
    save_or_load_on(1, false, mesh.of[WHOLE]);
    save_or_load_on(4, false, mesh.of[WHOLE]);
    twin_mesh_destroy(mesh);
}

static void a_vector_on_any_shape_loads_on_other_ranks(void **state)
{
    const lattice_kind kinds[] = {LATTICE_MIXED_2D, LATTICE_MIXED_3D, LATTICE_TETRAHEDRA};
    for (int k = 0; k < 2 + test_is_full(); k++) {
        sumac_mesh *whole = lattice_create(kinds[k], 4 - k, LATTICE_CURVED, 1);
        save_or_load_on(3, true, whole);
        save_or_load_on(1, false, whole);
        save_or_load_on(4, false, whole);
        sumac_mesh_destroy(whole);
    }
}

static void a_vector_from_a_whole_mesh_of_other_shapes_loads_on_parts(void **state)
{
    twin_mesh mesh = twin_partition(lattice_create(LATTICE_MIXED_3D, 2, LATTICE_STRAIGHT, 1));
    const twin_space space =
        twin_space_create(mesh, SUMAC_SPACE(.degree = 4, .n_periodic = 1, .periodic = &pair));
    const twin_vector u = twin_vector_create(&space, SUMAC_FLOAT64, 1);
    if (world.rank == 0) assert_ok(sumac_vector_save(u.of[WHOLE], space.of[WHOLE], shared_path("whole.h5")));
    MPI_Barrier(MPI_COMM_WORLD);
    assert_ok(sumac_vector_fill(u.of[PART], 0));
    assert_ok(sumac_vector_load(shared_path("whole.h5"), space.of[PART], u.of[PART]));
    assert_twins_agree(&space, u, 0);
    twin_vector_destroy(u);
    twin_space_destroy(space);
    twin_mesh_destroy(mesh);
}

static void a_saved_vector_has_the_same_bits_in_any_partition_and_in_none(void **state)
{
    twin_mesh mesh = twin_box(3, 3, 3, 2);
    twin_refine(&mesh, 1);
    const sumac_space_options *options = SUMAC_SPACE(.degree = 3, .n_periodic = 1, .periodic = &pair);
    const twin_space space = twin_space_create(mesh, options);
    const twin_vector saved = twin_vector_create(&space, SUMAC_FLOAT32, 1);
    assert_ok(sumac_vector_save(saved.of[PART], space.of[PART], shared_path("v.h5")));
    twin_scatter(&mesh, 4);
    const twin_space other = twin_space_create(mesh, options),
                     plain = twin_space_create(mesh, SUMAC_SPACE(.degree = 3));
    const twin_vector loaded = twin_vector_create(&other, SUMAC_FLOAT32, 0);
    FOR_TWINS (k) assert_ok(sumac_vector_load(shared_path("v.h5"), other.of[k], loaded.of[k]));
    assert_twins_agree(&other, loaded, 0);
    assert_twins_agree(&other, (twin_vector){{saved.of[WHOLE], loaded.of[PART]}}, 0);
    FOR_TWINS (k)
        assert_refused(sumac_vector_load(shared_path("v.h5"), plain.of[k], loaded.of[k]),
                       SUMAC_ERROR_ARGUMENT, "another space");

    assert_ok(sumac_vector_save(saved.of[PART], NULL, shared_path("w.h5")));
    assert_ok(sumac_vector_fill(saved.of[PART], 0));
    assert_ok(sumac_vector_load(shared_path("w.h5"), NULL, saved.of[PART]));
    assert_twins_agree(&space, saved, 0);
    twin_vector_destroy(saved);
    twin_vector_destroy(loaded);
    twin_space_destroy(space);
    twin_space_destroy(other);
    twin_space_destroy(plain);
    twin_mesh_destroy(mesh);
}

/* Destroys the mesh. */
static void write_and_read_back(twin_mesh mesh)
{
    const twin_space space = twin_space_create(mesh, NULL);
    const twin_vector u = twin_vector_create(&space, SUMAC_FLOAT64, 1);
    assert_ok(sumac_solution_write(space.of[PART], u.of[PART], shared_path("u.vtkhdf"), NULL));
    sumac_mesh *read = NULL;
    assert_ok(sumac_mesh_read(shared_path("u.vtkhdf"), &read));
    const sumac_mesh_info found = info_of_mesh(read), expected = info_of_mesh(mesh.of[WHOLE]);
    assert_int_equal(found.cells, expected.cells);
    assert_int_equal(found.boundary_faces, expected.boundary_faces);
    assert_int_equal(found.cell_tags, expected.cell_tags);
    assert_int_equal(found.face_tags, expected.face_tags);
    sumac_mesh_destroy(read);
    twin_vector_destroy(u);
    twin_space_destroy(space);
    twin_mesh_destroy(mesh);
}

static void a_written_solution_reads_back_as_the_whole_mesh(void **state)
{
    write_and_read_back(twin_read("data/bracket.xdmf"));
    write_and_read_back(twin_by_shapes(lattice_create(LATTICE_MIXED_3D, 2, LATTICE_CURVED, 1)));
}

static void a_writer_takes_an_array_on_all_ranks_or_on_none(void **state)
{
    twin_mesh mesh = twin_read("data/plate.xdmf");
    const sumac_mesh *part = mesh.of[PART];
    sumac_writer *writer = NULL;
    double *ranks = calloc(info_of_mesh(part).cells + 1, sizeof *ranks);
    for (int64_t cell = 0; cell < info_of_mesh(part).cells; cell++) ranks[cell] = world.rank;
    assert_ok(sumac_writer_create(part, shared_path("w.vtkhdf"), NULL, &writer));
    assert_refused(
        sumac_writer_add_cell_data(writer, world.rank == 1 ? "a/b" : "a", 1, ranks, info_of_mesh(part).cells),
        SUMAC_ERROR_ARGUMENT, "name");
    assert_ok(sumac_writer_add_cell_data(writer, "rank", 1, ranks, info_of_mesh(part).cells));
    assert_ok(sumac_writer_write(writer));
    sumac_mesh *read = NULL;
    assert_refused(sumac_mesh_read_with(shared_path("w.vtkhdf"), SUMAC_READ(.tags = "a"), &read, NULL),
                   SUMAC_ERROR_FILE, "no array");
    assert_ok(sumac_mesh_read_with(shared_path("w.vtkhdf"), SUMAC_READ(.tags = "rank"), &read, NULL));
    assert_int_equal(info_of_mesh(read).cell_tags, world.ranks - 1);
    sumac_mesh_destroy(read);
    sumac_writer_destroy(writer);
    free(ranks);
    twin_mesh_destroy(mesh);
}

/* Rank r has the row r, with r in the first column and r + 1/2 in the last. */
static void a_market_file_has_the_rows_of_all_ranks(void **state)
{
    sumac_matrix *matrix = NULL;
    const int64_t offsets[] = {0, 2};
    const sumac_index columns[] = {world.ranks, 0};
    const double values[] = {world.rank + 0.5, world.rank};
    assert_ok(sumac_matrix_create(world.devices[PART], NULL, &matrix));
    assert_ok(sumac_matrix_fill(matrix, SUMAC_CSR(.rows = 1, .columns = world.ranks + 1,
                                                  .own_columns = 1 + !world.rank, .entries = 2,
                                                  .offsets = offsets, .indices = columns, .values = values)));
    assert_ok(sumac_matrix_write_market(matrix, shared_path("a.mtx")));
    FILE *file = fopen(shared_path("a.mtx"), "re");
    char line[128], expected[128];
    assert_non_null(file);
    for (int k = -2; k < 2 * world.ranks; k++) {
        assert_non_null(fgets(line, sizeof line, file));
        snprintf(expected, sizeof expected, "%d %d %g\n", k / 2 + 1, k % 2 ? world.ranks + 1 : 1, k / 2.0);
        if (k >= 0) assert_string_equal(line, expected);
    }
    fclose(file);
    sumac_matrix_destroy(matrix);
    MPI_Barrier(MPI_COMM_WORLD);
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(a_vector_saved_on_three_ranks_loads_on_one_and_on_four),
    cmocka_unit_test(a_vector_on_any_shape_loads_on_other_ranks),
    cmocka_unit_test(a_vector_from_a_whole_mesh_of_other_shapes_loads_on_parts),
    cmocka_unit_test(a_saved_vector_has_the_same_bits_in_any_partition_and_in_none),
    cmocka_unit_test(a_written_solution_reads_back_as_the_whole_mesh),
    cmocka_unit_test(a_writer_takes_an_array_on_all_ranks_or_on_none),
    cmocka_unit_test(a_market_file_has_the_rows_of_all_ranks),
};
const test_group file_tests = TEST_GROUP(tests);
