/* What an application relies on: the five arrays, the cost of the setup, and a numbering of its own. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "device/device.h"
#include "operator/fixture.h"

static sumac_cell_data *cell_data_of(const sumac_space *space, const sumac_cell_data_options *options,
                                     sumac_cell_arrays *arrays)
{
    sumac_cell_data *data = NULL;
    *arrays = (sumac_cell_arrays){.size = sizeof *arrays};
    assert_ok(sumac_cell_data_create(the_device, space, options, &data));
    assert_ok(sumac_cell_data_get(data, arrays));
    return data;
}

static void *host_copy(const void *array, int64_t count, size_t size)
{
    void *copy = reference_allocate(count, size);
    assert_ok(device_download(the_device, copy, array, count * (int64_t)size));
    return copy;
}

/* ---- Laplace from the five arrays alone ---- */

typedef struct {
    sumac_cell_arrays arrays; /* those of the device are replaced by copies */
    int dim, components;
    int nodes, points; /* of a cell */
} own_kernel;

/* In space, of the shape function `node` at the point q of row k. */
static void shape_gradient(const own_kernel *kernel, int64_t k, int q, int node, double gradient[3])
{
    const sumac_cell_arrays *arrays = &kernel->arrays;
    const double *inverse = arrays->inverse_jacobians;
    memset(gradient, 0, 3 * sizeof *gradient);
    for (int a = 0; a < kernel->dim; a++) {
        double slope = 1;
        for (int b = 0, i = node, j = q; b < kernel->dim; b++, i /= arrays->n_nodes, j /= arrays->n_points)
            slope *= (a == b ? arrays->derivatives
                             : arrays->values)[j % arrays->n_points * arrays->n_nodes + i % arrays->n_nodes];
        for (int i = 0; i < kernel->dim; i++)
            gradient[i] += slope * inverse[((k * kernel->dim + a) * kernel->dim + i) * kernel->points + q];
    }
}

static void add_point(const own_kernel *kernel, int64_t k, int q, int component, const double *x, double *y)
{
    const sumac_index *map = kernel->arrays.map + (k * kernel->components + component) * kernel->nodes;
    double position[3] = {0}, gradient[3], flux[3] = {0};
    for (int i = 0; i < kernel->dim; i++)
        position[i] = ((const double *)kernel->arrays.points)[(k * kernel->dim + i) * kernel->points + q];
    const double weight =
        variable_coefficient(position) * ((const double *)kernel->arrays.jxw)[k * kernel->points + q];
    for (int node = 0; node < kernel->nodes; node++) {
        shape_gradient(kernel, k, q, node, gradient);
        for (int i = 0; i < 3; i++) flux[i] += weight * gradient[i] * x[map[node]];
    }
    for (int node = 0; node < kernel->nodes; node++) {
        shape_gradient(kernel, k, q, node, gradient);
        y[map[node]] += dot_values(gradient, flux, 3);
    }
}

static void check_rebuilt_laplace(int dim)
{
    fixture *setup =
        fixture_create(GRID_MESH(dim, {4, 3, 2}, GRID_MIXED),
                       SCENARIO(LAPLACE, COEFFICIENT_VARIABLE, .degree = 2, .components = 2, .points = 4));
    own_kernel kernel = {
        .dim = dim, .components = 2, .nodes = int_power(3, dim), .points = int_power(4, dim)};
    sumac_cell_arrays *arrays = &kernel.arrays;
    sumac_cell_data *data = cell_data_of(setup->space, SUMAC_CELL_DATA(.points = 4), arrays);
    const int64_t n_points = arrays->n_cells * kernel.points;
    void *copies[] = {
        host_copy(arrays->map, arrays->n_cells * kernel.components * kernel.nodes, sizeof(sumac_index)),
        host_copy(arrays->points, n_points * dim, sizeof(double)),
        host_copy(arrays->jxw, n_points, sizeof(double)),
        host_copy(arrays->inverse_jacobians, n_points * dim * dim, sizeof(double))};
    arrays->map = copies[0];
    arrays->points = copies[1];
    arrays->jxw = copies[2];
    arrays->inverse_jacobians = copies[3];

    double *y = reference_allocate(setup->n, sizeof *y);
    for (int64_t k = 0; k < arrays->n_cells; k++)
        for (int q = 0; q < kernel.points; q++)
            for (int c = 0; c < kernel.components; c++) add_point(&kernel, k, q, c, setup->input, y);
    assert_agrees(setup, fixture_apply(setup), y, "the application's kernel");
    free(y);
    for (int i = 0; i < 4; i++) free(copies[i]);
    sumac_cell_data_destroy(data);
    fixture_destroy(setup);
}

static void laplace_rebuilt_from_the_five_arrays_is_the_operator(void **state)
{
    for (int dim = 2; dim <= 3; dim++)
        if (is_wanted(dim == 2)) check_rebuilt_laplace(dim);
}

static void halves_interpolate_a_cubic_onto_each_half_of_its_line(void **state)
{
    const double nodes[] = {0, (5 - sqrt(5)) / 10, (5 + sqrt(5)) / 10, 1};
    sumac_mesh *mesh = GRID_MESH(2, {1, 1, 1}, GRID_AFFINE);
    sumac_space *space = space_on(mesh, 3, 1);
    sumac_cell_arrays arrays;
    sumac_cell_data *data = cell_data_of(space, SUMAC_CELL_DATA(.update = SUMAC_UPDATE_MASKS), &arrays);
    const double *row = arrays.halves;
    for (int half = 0; half < 2; half++)
        for (int fine = 0; fine < 4; fine++, row += 4) {
            double value = 0;
            for (int node = 0; node < 4; node++) value += row[node] * pow(nodes[node] + 1, 3);
            assert_true(fabs(value - pow((half + nodes[fine]) / 2 + 1, 3)) < 1e-14);
        }
    sumac_cell_data_destroy(data);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
}

static void rows_hold_their_cells_maps_and_masks_and_colors_never_collide(void **state)
{
    enum {
        ROW = 2 * 27
    };
    sumac_mesh *mesh = unstructured_mesh(3, 2, 0.3, 1);
    sumac_space *space = space_on(mesh, 2, 2);
    sumac_cell_arrays arrays;
    sumac_cell_data *data = cell_data_of(space, NULL, &arrays);
    assert_int_equal(arrays.n_cells, info_of_mesh(mesh).cells);
    assert_int_equal(arrays.start[arrays.n_colors] - arrays.start[0], arrays.n_cells);
    sumac_index *map = host_copy(arrays.map, arrays.n_cells * ROW, sizeof *map);
    uint16_t *masks = host_copy(arrays.masks, arrays.n_cells, sizeof *masks);
    int64_t *last_writer = reference_allocate(unknowns_of(space), sizeof *last_writer); /* 1 + its row */
    int *visits = reference_allocate(arrays.n_cells, sizeof *visits);
    for (int64_t color = 0; color < arrays.n_colors; color++)
        for (int64_t k = arrays.start[color]; k < arrays.start[color + 1]; k++) {
            sumac_index row[ROW];
            uint16_t mask = 0;
            assert_ok(sumac_space_get_cell_unknowns(space, arrays.cells[k], row, ROW, &mask));
            assert_int_equal(visits[arrays.cells[k]]++, 0);
            assert_memory_equal(map + k * ROW, row, sizeof row);
            assert_int_equal(masks[k], mask);
            for (int i = 0; i < ROW; i++) assert_true(last_writer[row[i]] <= arrays.start[color]);
            for (int i = 0; i < ROW; i++) last_writer[row[i]] = k + 1;
        }
    free(map);
    free(masks);
    free(last_writer);
    free(visits);
    sumac_cell_data_destroy(data);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
}

static void an_array_that_is_not_asked_for_is_never_allocated(void **state)
{
    const int64_t cells = 64, points = 27, real = sizeof(float);
    const int64_t bytes[] = {27 * sizeof(sumac_index), 3 * points * real, points * real, 9 * points * real,
                             sizeof(uint16_t)};
    sumac_mesh *mesh = box_mesh(3, 4, 0.2);
    sumac_space *space = space_on(mesh, 2, 1);
    for (unsigned update = 1; update <= SUMAC_UPDATE_ALL; update++) {
        const sumac_device_info before = info_of_device();
        sumac_cell_arrays arrays;
        sumac_cell_data *data =
            cell_data_of(space, SUMAC_CELL_DATA(update, .precision = SUMAC_FLOAT32), &arrays);
        const void *pointers[] = {arrays.map, arrays.points, arrays.jxw, arrays.inverse_jacobians,
                                  arrays.masks};
        int64_t wanted = 0;
        for (int i = 0; i < 5; i++) {
            assert_int_equal(pointers[i] != NULL, update >> i & 1);
            wanted += (update >> i & 1) * cells * bytes[i];
        }
        assert_int_equal(info_of_device().bytes_in_use - before.bytes_in_use, wanted);
        assert_int_equal(info_of_device().copies - before.copies, __builtin_popcount(update));
        sumac_cell_data_destroy(data);
        assert_int_equal(info_of_device().bytes_in_use, before.bytes_in_use);
    }
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
}

static void cell_data_works_on_zero_cells(void **state)
{
    sumac_mesh *mesh = box_mesh(2, 0, 0);
    sumac_space *space = space_on(mesh, 3, 1);
    sumac_cell_arrays arrays;
    sumac_cell_data *data = cell_data_of(space, NULL, &arrays);
    assert_int_equal(arrays.n_cells, 0);
    assert_int_equal(arrays.start[arrays.n_colors], 0);
    sumac_cell_data_destroy(data);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
}

/* ---- The setup ---- */

/* The device's own count also has the tables and the parameters. */
typedef struct {
    int64_t by_operator, by_device;
} copy_counts;

/* Takes over the mesh. */
static copy_counts copies_of_setup(sumac_mesh *mesh)
{
    sumac_space *space = space_on(mesh, 2, 1);
    const sumac_device_info before = info_of_device();
    sumac_operator *op = operator_of(space, sumac_helmholtz(), NULL);
    const copy_counts copies = {info_of_operator(op).setup_copies, info_of_device().copies - before.copies};
    assert_in_range(copies.by_operator, 1, copies.by_device);
    sumac_operator_destroy(op);
    assert_int_equal(info_of_device().bytes_in_use, before.bytes_in_use);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
    return copies;
}

static void assert_same_copies(sumac_mesh *small, sumac_mesh *large)
{
    const copy_counts few = copies_of_setup(small), many = copies_of_setup(large);
    assert_int_equal(few.by_operator, many.by_operator);
    assert_int_equal(few.by_device, many.by_device);
}

static void the_number_of_copies_does_not_depend_on_the_cells(void **state)
{
    assert_same_copies(GRID_MESH(3, {3, 2, 2}), box_mesh(3, 50, 0.2));
    assert_same_copies(GRID_MESH(3, {3, 2, 2}, .split = 1), GRID_MESH(3, {12, 12, 12}, .split_share = 0.3));
}

/* ---- An application's numbering ---- */

/* The setting's space with unknown i renamed to names[i]. */
static sumac_space *renamed_space(const setting *place, const sumac_index *names, int64_t n_names)
{
    const reference_space *ours = place->reference;
    const int row = ours->components * ours->nodes_per_cell;
    sumac_index *map = reference_allocate(ours->n_cells * row, sizeof *map);
    uint16_t *masks = reference_allocate(ours->n_cells, sizeof *masks);
    for (int64_t cell = 0; cell < ours->n_cells; cell++)
        assert_ok(sumac_space_get_cell_unknowns(place->space, cell, map + cell * row, row, masks + cell));
    for (int64_t i = 0; i < ours->n_cells * row; i++) map[i] = names[map[i]];
    sumac_space *space = NULL;
    assert_ok(sumac_space_create_numbered(place->mesh, SUMAC_SPACE(ours->nodes.n - 1, ours->components),
                                          SUMAC_NUMBERING(n_names, map, ours->n_cells * row, masks), &space));
    free(map);
    free(masks);
    return space;
}

static void helmholtz(const reference_point *at, const reference_jet *u, reference_jet *v, void *context)
{
    memcpy(v, u, REFERENCE_MAX_COMPONENTS * sizeof *v);
}

/* P^T A P x, where (P x)[i] = x[names[i]]. */
static double *renamed_product(const setting *place, const sumac_index *names, int64_t n_names,
                               const double *x)
{
    const reference_form form = form_on(place, helmholtz);
    double *ours = reference_allocate(place->n, sizeof *ours);
    double *y = reference_allocate(n_names, sizeof *y);
    for (int64_t i = 0; i < place->n; i++) ours[i] = x[names[i]];
    double *product = expected_residual(&form, NULL, ours);
    for (int64_t i = 0; i < place->n; i++) y[names[i]] += product[i];
    free(ours);
    free(product);
    return y;
}

/* Takes over the setting and the names. */
static void check_renamed(setting *place, sumac_index *names, int64_t n_names)
{
    sumac_space *space = renamed_space(place, names, n_names);
    sumac_operator *op = operator_of(space, sumac_helmholtz(), NULL);
    double *x = random_values(n_names, 1);
    assert_results_agree(op, product_of(op, x), renamed_product(place, names, n_names, x), "apply");

    double *diagonal = reference_allocate(n_names, sizeof *diagonal);
    for (int64_t i = 0; i < n_names; i++) {
        for (int64_t j = 0; j < n_names; j++) x[j] = i == j;
        double *column = renamed_product(place, names, n_names, x);
        diagonal[i] = column[i];
        free(column);
    }
    assert_results_agree(op, diagonal_of(op), diagonal, "diagonal");
    free(x);
    free(names);
    sumac_operator_destroy(op);
    sumac_space_destroy(space);
    setting_destroy(place);
}

static void a_shuffled_numbering_with_gaps_and_masks_agrees(void **state)
{
    const int64_t prime = 401;
    for (int dim = 2; dim <= 3; dim++) {
        if (!is_wanted(dim == 2)) continue;
        setting place = setting_create(GRID_MESH(dim, {2, 1, 1}, .split = 1), 5 - dim, 2);
        assert_in_range(place.n, 1, prime - 1);
        sumac_index *names = reference_allocate(place.n, sizeof *names);
        for (int64_t i = 0; i < place.n; i++) names[i] = (sumac_index)((i + 1) * 173 % prime);
        check_renamed(&place, names, prime);
    }
}

/* As in a periodic mesh that is one cell wide: the nodes at x = 1 are those at x = 0. */
static void one_unknown_may_have_two_local_indices_in_a_cell(void **state)
{
    for (int dim = 2; dim <= 3; dim++) {
        if (!is_wanted(dim == 3)) continue;
        sumac_mesh *mesh = NULL;
        assert_ok(sumac_mesh_create_box(SUMAC_BOX(dim, {1, 3, dim == 3 ? 2 : 0}), &mesh));
        setting place = setting_create(mesh, 2, 1);
        double(*x)[3] = place.reference->positions;
        sumac_index *names = reference_allocate(place.n, sizeof *names);
        for (sumac_index i = 0; i < place.n; i++)
            for (sumac_index j = 0; j < place.n; j++)
                if (fabs(fmod(x[i][0] + 1e-13, 1) - x[j][0]) + fabs(x[i][1] - x[j][1]) +
                        fabs(x[i][2] - x[j][2]) <
                    1e-9)
                    names[i] = j;
        check_renamed(&place, names, place.n);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(laplace_rebuilt_from_the_five_arrays_is_the_operator),
        cmocka_unit_test(halves_interpolate_a_cubic_onto_each_half_of_its_line),
        cmocka_unit_test(rows_hold_their_cells_maps_and_masks_and_colors_never_collide),
        cmocka_unit_test(an_array_that_is_not_asked_for_is_never_allocated),
        cmocka_unit_test(cell_data_works_on_zero_cells),
        cmocka_unit_test(the_number_of_copies_does_not_depend_on_the_cells),
        cmocka_unit_test(a_shuffled_numbering_with_gaps_and_masks_agrees),
        cmocka_unit_test(one_unknown_may_have_two_local_indices_in_a_cell),
    };
    return RUN_ON_DEVICE(tests);
}
