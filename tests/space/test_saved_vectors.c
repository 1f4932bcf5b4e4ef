/* The files in data/ hold `wave` on the spaces of `stored_space`. Those of quadrilaterals and hexahedra have
 * version 1 from the whole mesh, and version 2 from three ranks. They and those of mixed meshes stand for
 * what users have stored, so never write them again. */
#include <hdf5.h>
#include <math.h>
#include <stdio.h>

#include "space/fields.h"
#include "space/meshes.h"
#include "space/numbering.h"
#include "support/support.h"

/* Its period along x is the width of the meshes. */
static void wave(const double *x, double *values, void *context)
{
    for (int c = 0; c < *(const int *)context; c++)
        values[c] = sin(M_PI * x[0] + 1) + (c + 1) * x[1] * x[1] + exp(x[2]);
}

/* The cells are in all orientations, and some hang, also across the periodic pair. */
static sumac_mesh *stored_mesh(int dim)
{
    sumac_mesh *mesh = dim == 2 ? unstructured_mesh(2, 2, 3) : shuffled_lattice(3, 2, 7);
    int8_t marks[24] = {[0] = SUMAC_REFINE, [5] = dim == 2 ? SUMAC_REFINE : 0};
    return adapted(mesh, marks);
}

static sumac_space *stored_space(const sumac_mesh *mesh, int dim, int degree)
{
    const sumac_periodic_pair pair = {"1", "2"};
    sumac_space *space = NULL;
    assert_ok(sumac_space_create(
        mesh,
        SUMAC_SPACE(.degree = degree, .components = dim == 2 ? 2 : 1, .n_periodic = 1, .periodic = &pair),
        &space));
    return space;
}

static sumac_vector *wave_on(sumac_device *device, const sumac_space *space)
{
    sumac_space_info info = info_of(space);
    double *values = interpolant_of(space, wave, &info.components);
    sumac_vector *vector = NULL;
    assert_ok(sumac_vector_create(device, info.unknowns, SUMAC_FLOAT64, &vector));
    assert_ok(sumac_vector_set_values(vector, values, info.unknowns));
    free(values);
    return vector;
}

static void assert_loads_wave(const char *path, const sumac_space *space)
{
    sumac_space_info info = info_of(space);
    sumac_device *device = test_device_open();
    sumac_vector *vector = NULL;
    double *wanted = interpolant_of(space, wave, &info.components), *found = random_values(space, 1);
    assert_ok(sumac_vector_create(device, 0, SUMAC_FLOAT64, &vector));
    assert_ok(sumac_vector_load(path, space, vector));
    assert_ok(sumac_vector_get_values(vector, found, info.unknowns));
    for (int64_t u = 0; u < info.unknowns; u++) assert_near(found[u], wanted[u], 1e-13);
    free(wanted);
    free(found);
    sumac_vector_destroy(vector);
    sumac_device_destroy(device);
}

static void stored_files_of_both_versions_load(void **state)
{
    for (int dim = 2; dim <= 3; dim++) {
        sumac_mesh *mesh = stored_mesh(dim);
        sumac_space *space = stored_space(mesh, dim, 3);
        for (int version = 1; version <= 2; version++) {
            char name[64];
            snprintf(name, sizeof name, "tests/space/data/wave_%dd_version%d.h5", dim, version);
            assert_loads_wave(test_path(name), space);
        }
        sumac_space_destroy(space);
        sumac_mesh_destroy(mesh);
    }
}

static void stored_files_of_mixed_meshes_load(void **state)
{
    for (int dim = 2; dim <= 3; dim++) {
        char name[64];
        sumac_mesh *mesh =
            lattice_create(dim == 2 ? LATTICE_MIXED_2D : LATTICE_MIXED_3D, 2, LATTICE_CURVED, 1);
        sumac_space *space = stored_space(mesh, dim, 4);
        snprintf(name, sizeof name, "tests/space/data/wave_%dd_mixed.h5", dim);
        assert_loads_wave(test_path(name), space);
        sumac_space_destroy(space);
        sumac_mesh_destroy(mesh);
    }
}

/* The meshes of one kind have the same counts of everything, and differ in their diagonals and rotations, or
 * in their curves. */
static void a_vector_on_any_shape_loads_on_its_own_space_alone(void **state)
{
    enum {
        COUNT = 3 * LATTICE_KINDS
    };
    const char *path = test_temporary_path("shapes.h5");
    sumac_device *device = test_device_open();
    sumac_space *spaces[COUNT];
    for (int k = 0; k < COUNT; k++) {
        sumac_mesh *mesh = lattice_create(k / 3, 2, k % 3 == 2, k % 3 == 1);
        spaces[k] = space_of(mesh, 3, 2);
        sumac_mesh_destroy(mesh);
    }
    for (int k = 0; k < COUNT; k++) {
        sumac_vector *vector = wave_on(device, spaces[k]);
        assert_ok(sumac_vector_save(vector, spaces[k], path));
        assert_loads_wave(path, spaces[k]);
        for (int step = 1; step <= 3; step++)
            assert_refused(sumac_vector_load(path, spaces[(k + step) % COUNT], vector), SUMAC_ERROR_ARGUMENT,
                           "another space");
        sumac_vector_destroy(vector);
    }
    for (int k = 0; k < COUNT; k++) sumac_space_destroy(spaces[k]);
    sumac_device_destroy(device);
}

static void a_vector_on_other_shapes_loads_after_their_order_has_changed(void **state)
{
    const char *path = test_temporary_path("order.h5");
    sumac_device *device = test_device_open();
    sumac_mesh *mesh = lattice_create(LATTICE_MIXED_3D, 2, LATTICE_STRAIGHT, 1);
    sumac_space *space = space_of(mesh, 4, 1);
    sumac_vector *vector = wave_on(device, space);
    assert_ok(sumac_vector_save(vector, space, path));
    for (sumac_index k = 0; k < mesh->n_cells; k++) space->cell_order[k] = mesh->n_cells - 1 - k;
    space_free_maps(space);
    assert_ok(numbering_in_order(space));
    assert_loads_wave(path, space);
    sumac_vector_destroy(vector);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
    sumac_device_destroy(device);
}

static void a_vector_of_another_family_is_refused(void **state)
{
    const char *path = test_temporary_path("family.h5");
    sumac_device *device = test_device_open();
    sumac_mesh *mesh = shuffled_lattice(2, 2, 1);
    sumac_space *space = space_of(mesh, 1, 1);
    sumac_vector *vector = wave_on(device, space);
    assert_ok(sumac_vector_save(vector, space, path));
    const hid_t file = H5Fopen(path, H5F_ACC_RDWR, H5P_DEFAULT),
                values = H5Dopen2(file, "values", H5P_DEFAULT);
    const hid_t family = H5Aopen(values, "family", H5P_DEFAULT);
    assert_true(H5Awrite(family, H5T_NATIVE_INT, &(int){1}) >= 0);
    H5Aclose(family);
    H5Dclose(values);
    H5Fclose(file);
    assert_refused(sumac_vector_load(path, space, vector), SUMAC_ERROR_ARGUMENT, "another family");
    sumac_vector_destroy(vector);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
    sumac_device_destroy(device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stored_files_of_both_versions_load),
        cmocka_unit_test(stored_files_of_mixed_meshes_load),
        cmocka_unit_test(a_vector_on_any_shape_loads_on_its_own_space_alone),
        cmocka_unit_test(a_vector_on_other_shapes_loads_after_their_order_has_changed),
        cmocka_unit_test(a_vector_of_another_family_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
