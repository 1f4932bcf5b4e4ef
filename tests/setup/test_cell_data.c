/* The five plain arrays on every shape and on mixed meshes, read by a kernel that knows nothing else. */
#include <math.h>

#include "device/device.h"
#include "space/fields.h"
#include "space/meshes.h"
#include "space/space.h"
#include "support/support.h"

/* A basis function at a point: its value for an axis of -1, or else its derivative along a reference axis. */
static double basis_at(const sumac_cell_arrays *arrays, int dim, int axis, int point, int node)
{
    const int n_nodes = arrays->n_nodes, n_points = arrays->n_points;
    if (arrays->cell_type != SUMAC_QUADRILATERAL && arrays->cell_type != SUMAC_HEXAHEDRON)
        return axis < 0 ? arrays->values[point * n_nodes + node]
                        : arrays->derivatives[(axis * n_points + point) * n_nodes + node];
    double product = 1;
    for (int a = 0; a < dim; a++, point /= n_points, node /= n_nodes)
        product *=
            (a == axis ? arrays->derivatives : arrays->values)[point % n_points * n_nodes + node % n_nodes];
    return product;
}

/* Adds u v + grad u . grad v at the point q of position k, for one component's row of the map. */
static void add_point(const sumac_cell_arrays *arrays, int dim, int64_t k, int q, const sumac_index *map,
                      const double *x, double *y)
{
    const int64_t n = arrays->points_per_cell;
    const double *inverse = (const double *)arrays->inverse_jacobians + k * dim * dim * n + q;
    const double jxw = ((const double *)arrays->jxw)[k * n + q];
    double u[4] = {0}, v[4] = {0}; /* a value, and the reference gradient */
    for (int a = -1; a < dim; a++)
        for (int node = 0; node < arrays->nodes_per_cell; node++)
            u[1 + a] += basis_at(arrays, dim, a, q, node) * x[map[node]];
    v[0] = u[0];
    for (int i = 0; i < dim; i++)
        for (int a = 0; a < dim; a++)
            for (int b = 0; b < dim; b++)
                v[1 + a] += inverse[(a * dim + i) * n] * inverse[(b * dim + i) * n] * u[1 + b];
    for (int a = -1; a < dim; a++)
        for (int node = 0; node < arrays->nodes_per_cell; node++)
            y[map[node]] += jxw * basis_at(arrays, dim, a, q, node) * v[1 + a];
}

static void *host_copy(sumac_device *device, const void *array, int64_t count, size_t size)
{
    void *copy = calloc((size_t)count + 1, size);
    assert_ok(device_download(device, copy, array, count * (int64_t)size));
    return copy;
}

static void assert_colors_never_collide(const sumac_space *space, const sumac_cell_arrays *arrays)
{
    const int64_t row = space->components * arrays->nodes_per_cell;
    int64_t *after_writer = calloc((size_t)space->n_unknowns, sizeof *after_writer);
    assert_int_equal(arrays->start[arrays->n_colors], arrays->n_cells);
    for (int64_t color = 0; color < arrays->n_colors; color++)
        for (int64_t i = arrays->start[color] * row; i < arrays->start[color + 1] * row; i++) {
            assert_true(after_writer[arrays->map[i]] <= arrays->start[color]);
            after_writer[arrays->map[i]] = i / row + 1;
        }
    free(after_writer);
}

static void assert_points_are_images_of_the_rule(const sumac_mesh *mesh, const sumac_cell_arrays *arrays)
{
    const int64_t n = arrays->points_per_cell, dim = mesh->dim;
    double *images = calloc((size_t)(n * dim), sizeof *images), measure = 0;
    for (int64_t k = 0; k < arrays->n_cells; k++) {
        assert_int_equal(mesh_shape_of(mesh, arrays->cells[k])->type, arrays->cell_type);
        assert_ok(sumac_mesh_map_points(mesh, arrays->cells[k], n, arrays->reference_points, images));
        for (int64_t i = 0; i < n * dim; i++)
            assert_near(((const double *)arrays->points)[(k * dim + i % dim) * n + i / dim], images[i],
                        1e-14);
    }
    const double cells_in_cube[] = {[SUMAC_QUADRILATERAL] = 1, [SUMAC_HEXAHEDRON] = 1, [SUMAC_TRIANGLE] = 2,
                                    [SUMAC_TETRAHEDRON] = 6,   [SUMAC_PRISM] = 2,      [SUMAC_PYRAMID] = 3};
    for (int q = 0; q < n; q++) measure += arrays->weights[q];
    assert_near(measure * cells_in_cube[arrays->cell_type], 1, 1e-14);
    free(images);
}

static void add_block(sumac_device *device, const sumac_space *space, sumac_cell_type type, const double *x,
                      double *y)
{
    const int dim = space->mesh->dim;
    sumac_cell_data *data = NULL;
    sumac_cell_arrays arrays = {.size = sizeof arrays};
    const int64_t copies_before = device_copy_count(device);
    assert_ok(sumac_cell_data_create(device, space, SUMAC_CELL_DATA(.cell_type = type), &data));
    assert_in_range(device_copy_count(device) - copies_before, 0, 5);
    assert_ok(sumac_cell_data_get(data, &arrays));
    const int64_t n_points = arrays.n_cells * arrays.points_per_cell,
                  n_rows = arrays.n_cells * space->components;
    void *copies[] = {host_copy(device, arrays.map, n_rows * arrays.nodes_per_cell, sizeof(sumac_index)),
                      host_copy(device, arrays.points, n_points * dim, sizeof(double)),
                      host_copy(device, arrays.jxw, n_points, sizeof(double)),
                      host_copy(device, arrays.inverse_jacobians, n_points * dim * dim, sizeof(double))};
    arrays.map = copies[0];
    arrays.points = copies[1];
    arrays.jxw = copies[2];
    arrays.inverse_jacobians = copies[3];
    assert_colors_never_collide(space, &arrays);
    assert_points_are_images_of_the_rule(space->mesh, &arrays);
    for (int64_t row = 0; row < n_rows; row++)
        for (int q = 0; q < arrays.points_per_cell; q++)
            add_point(&arrays, dim, row / space->components, q, arrays.map + row * arrays.nodes_per_cell, x,
                      y);
    for (int i = 0; i < 4; i++) free(copies[i]);
    sumac_cell_data_destroy(data);
}

static void a_plain_kernel_on_each_block_gives_the_operator(void **state)
{
    sumac_device *device = test_device_open();
    for (lattice_kind kind = 0; kind < LATTICE_KINDS; kind++) {
        sumac_mesh *mesh = lattice_create(kind, 2, LATTICE_CURVED_AT_WALL, 1);
        sumac_space *space = space_of(mesh, 3, 2);
        double *x = random_values(space, 1), *y = calloc((size_t)space->n_unknowns, sizeof *y);
        double *wanted = helmholtz_times(space, NULL, x);
        for (int b = 0; b < mesh->n_blocks; b++)
            add_block(device, space, mesh->n_blocks > 1 ? mesh->blocks[b].geometry->cell->type : 0, x, y);
        for (sumac_index u = 0; u < space->n_unknowns; u++) assert_near(y[u], wanted[u], 1e-12);
        free(x);
        free(y);
        free(wanted);
        sumac_space_destroy(space);
        sumac_mesh_destroy(mesh);
    }
    sumac_device_destroy(device);
}

static void a_mixed_mesh_needs_one_of_its_shapes_to_be_chosen(void **state)
{
    sumac_device *device = test_device_open();
    sumac_mesh *mesh = lattice_create(LATTICE_MIXED_2D, 2, LATTICE_STRAIGHT, 1);
    sumac_space *space = space_of(mesh, 2, 1);
    sumac_cell_data *data = NULL;
    assert_refused(sumac_cell_data_create(device, space, NULL, &data), SUMAC_ERROR_ARGUMENT,
                   "both triangles and quadrilaterals");
    assert_refused(sumac_cell_data_create(device, space, SUMAC_CELL_DATA(.cell_type = SUMAC_PRISM), &data),
                   SUMAC_ERROR_ARGUMENT, "no block");
    assert_refused(
        sumac_cell_data_create(
            device, space, SUMAC_CELL_DATA(.quadrature = SUMAC_LOBATTO, .cell_type = SUMAC_TRIANGLE), &data),
        SUMAC_ERROR_UNSUPPORTED, "triangles have no Lobatto");
    assert_null(data);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
    sumac_device_destroy(device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plain_kernel_on_each_block_gives_the_operator),
        cmocka_unit_test(a_mixed_mesh_needs_one_of_its_shapes_to_be_chosen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
