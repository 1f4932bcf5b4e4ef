/* Domains and their geometry on every shape, and on mixed meshes. */
#include "support/support.h"

#include "kernels/layout.h"
#include "setup/geometry.h"
#include "space/fields.h"
#include "space/meshes.h"

/* Sums over all domains of cells or of faces. */
typedef struct {
    int n_domains;
    int rows, storages[GEOMETRY_KINDS];
    long double measure; /* of thousands of points */
    long double flux;    /* of the field x, through faces */
} totals;

/* The entries of K in a cell's factors, as a matrix. */
static void load_inverse(const cell_geometry *cell, int inverse_kind, int n_points, int q, double k[3][3])
{
    const double *entry = cell->factors + q;
    for (int a = 0; a < cell->dim; a++)
        for (int i = 0; i < cell->dim; i++) {
            const bool is_kept = inverse_kind == INVERSE_FULL || i >= a;
            k[a][i] = is_kept ? *entry : 0;
            if (is_kept) entry += n_points;
        }
}

/* K J is the identity, with J from differences of the map. In rotated axes K K^T stays the same. */
static void check_inverse(const cell_geometry *cell, int q)
{
    const int n = cell->tables->n_points, dim = cell->dim;
    const double step = 0x1p-17;
    double k[3][3] = {{0}}, rotated[3][3] = {{0}};
    geometry_find_factors(cell, INVERSE_TRIANGULAR);
    load_inverse(cell, INVERSE_TRIANGULAR, n, q, rotated);
    geometry_find_factors(cell, INVERSE_FULL);
    load_inverse(cell, INVERSE_FULL, n, q, k);
    /* Central differences are exact at any step, but for a pyramid's map, which is no polynomial. */
    const bool exact = cell->element->cell != &reference_pyramid;
    for (int b = 0; b < dim; b++) {
        vec3 ends[2] = {0};
        for (int end = 0; end < 2; end++) {
            vec3 xi = vec3_load(3, cell->tables->quadrature->points + 3 * (ptrdiff_t)q);
            xi.x[b] += (end - 0.5) * (exact ? 1 : step);
            element_evaluate_at(cell->element, xi.x, dim, cell->nodes, ends[end].x, NULL);
        }
        const vec3 tangent = vec3_scale(exact ? 1 : 1 / step, vec3_minus(ends[1], ends[0]));
        for (int a = 0; a < dim; a++) {
            assert_near(vec3_dot(vec3_load(3, k[a]), tangent), a == b, exact ? 1e-13 : 1e-8);
            assert_near(vec3_dot(vec3_load(3, rotated[a]), vec3_load(3, rotated[b])),
                        vec3_dot(vec3_load(3, k[a]), vec3_load(3, k[b])), 1e-13);
        }
    }
}

/* The one record of an affine cell holds what all of its points do. */
static void check_affine(const cell_geometry *cell)
{
    const int64_t n = cell->tables->n_points;
    const int last = cell->dim * cell->dim;
    double record[10];
    geometry_find_affine(cell, INVERSE_FULL);
    for (int e = 0; e <= last; e++) record[e] = cell->factors[e];
    geometry_find_factors(cell, INVERSE_FULL);
    for (int q = 0; q < n; q++)
        for (int e = 0; e <= last; e++)
            assert_near(cell->factors[e * n + q],
                        record[e] * (e == last ? cell->tables->quadrature->weights[q] : 1), 1e-13);
}

static void add_row(const geometry_tables *tables, sumac_index row, totals *sums)
{
    const cell_geometry cell = geometry_load(tables, row);
    const int storage = geometry_storage(&cell), n = tables->n_points;
    sums->rows++;
    sums->storages[storage]++;
    check_inverse(&cell, row % n);
    if (storage == GEOMETRY_AFFINE && !tables->domain->faces) check_affine(&cell);
    geometry_find_factors(&cell, INVERSE_NONE);
    geometry_find_positions(&cell);
    for (int q = 0; q < n; q++) {
        sums->measure += cell.factors[q];
        for (int i = 0; i < cell.dim && tables->domain->faces; i++)
            sums->flux += cell.factors[q] * cell.factors[(1 + i) * n + q] * geometry_position(&cell, q, i);
    }
}

static totals integrate(const sumac_mesh *mesh, bool on_faces, const char *tag)
{
    sumac_space *space = space_of(mesh, 1, 1);
    cell_domain *domains = NULL;
    totals sums = {0};
    assert_ok(on_faces ? domains_of_faces(space, tag, false, &domains, &sums.n_domains)
                       : domains_of_cells(space, tag, &domains, &sums.n_domains));
    for (cell_domain *domain = domains; domain < domains + sums.n_domains; domain++) {
        quadrature points;
        geometry_tables tables;
        assert_ok(domain_quadrature(domain, SUMAC_GAUSS, 5, &points));
        assert_ok(geometry_tables_create(domain, &points, &tables));
        for (sumac_index k = 0; k < domain->n_active; k++) add_row(&tables, domain->active[k], &sums);
        geometry_tables_free(&tables);
        quadrature_free(&points);
        domain_free(domain);
    }
    free(domains);
    sumac_space_destroy(space);
    return sums;
}

static void a_box_has_its_volume_its_surface_and_outward_normals(void **state)
{
    const int face_domains[LATTICE_KINDS] = {3, 3 + 1, 4, 5, 5, 4 + 5 + 5 + 1};
    for (int variant = 0; variant < 2 * LATTICE_KINDS; variant++) {
        const int kind = variant / 2, bend = variant % 2, dim = lattice_dim(kind);
        const double wall = int_power(2, dim - 1), volume = 2 * wall;
        sumac_mesh *mesh = lattice_create(kind, 2, bend, 3);
        const totals cells = integrate(mesh, false, NULL), all = integrate(mesh, true, NULL);
        assert_true(cells.n_domains == mesh->n_blocks && cells.rows == mesh->n_cells);
        assert_int_equal(cells.storages[bend ? GEOMETRY_STORED : GEOMETRY_AFFINE], mesh->n_cells);
        assert_near(cells.measure, volume, 1e-13);
        assert_int_equal(all.n_domains, face_domains[kind]);
        assert_near(all.measure, 2 * dim * wall, 1e-13);
        assert_near(all.flux, dim * volume, 1e-12);
        const totals top = integrate(mesh, true, "4");
        assert_near(top.measure, wall, 1e-13);
        assert_near(top.flux, volume, 1e-13);
        sumac_mesh_destroy(mesh);
    }
}

static void straight_cells_in_a_curved_mesh_are_affine(void **state)
{
    for (lattice_kind kind = 0; kind < LATTICE_KINDS; kind++) {
        sumac_mesh *mesh = lattice_create(kind, 2, LATTICE_CURVED_AT_WALL, 1);
        const totals cells = integrate(mesh, false, NULL);
        assert_int_equal(cells.storages[GEOMETRY_STORED], mesh->n_cells / 2);
        assert_int_equal(cells.storages[GEOMETRY_AFFINE], mesh->n_cells / 2);
        sumac_mesh_destroy(mesh);
    }
}

static sumac_mesh *one_cell(sumac_cell_type type, int n_nodes, const double *points)
{
    sumac_mesh *mesh = NULL;
    assert_ok(sumac_mesh_create(SUMAC_MESH(.cell_type = type, .nodes_per_cell = n_nodes, .n_points = n_nodes,
                                           .node_order = SUMAC_ORDER_TENSOR, .points = points, .n_cells = 1,
                                           .cells = (const int64_t[]){0, 1, 2, 3, 4, 5, 6, 7, 8, 9}),
                                &mesh));
    return mesh;
}

/* The volume of a frustum is h (A + sqrt(A a) + a) / 3, and that of a pyramid is h A / 3. */
static void prisms_and_pyramids_that_are_not_affine_are_stored(void **state)
{
    sumac_mesh *frustum =
        one_cell(SUMAC_PRISM, 6, (double[]){0, 0, 0, 2, 0, 0, 0, 2, 0, 0, 0, 3, 1, 0, 3, 0, 1, 3});
    sumac_mesh *kite = one_cell(SUMAC_PYRAMID, 5, (double[]){0, 0, 0, 1, 0, 0, 0, 1, 0, 2, 2, 0, 0, 0, 3});
    const totals of_frustum = integrate(frustum, false, NULL), of_kite = integrate(kite, false, NULL);
    assert_true(of_frustum.storages[GEOMETRY_STORED] && of_kite.storages[GEOMETRY_STORED]);
    assert_near(of_frustum.measure, 3.5, 1e-14);
    assert_near(of_kite.measure, 2, 1e-14);
    assert_near(integrate(frustum, true, NULL).flux, 3 * 3.5, 1e-13);
    assert_near(integrate(kite, true, NULL).flux, 3 * 2, 1e-13);
    sumac_mesh_destroy(frustum);
    sumac_mesh_destroy(kite);
}

/* The sum of the mass matrix's entries in float32. Destroys the mesh. */
static double volume_in_float32(sumac_mesh *mesh, sumac_operator_info *info)
{
    sumac_space *space = space_of(mesh, 2, 1);
    sumac_device *device = test_device_open();
    sumac_operator *op = NULL;
    sumac_vector *vectors[2];
    double sum = 0;
    assert_ok(
        sumac_operator_create(device, space, sumac_mass(), SUMAC_OPERATOR(.precision = SUMAC_FLOAT32), &op));
    assert_ok(sumac_operator_get_info(op, info));
    for (int k = 0; k < 2; k++)
        assert_ok(sumac_vector_create(device, space->n_unknowns, SUMAC_FLOAT32, &vectors[k]));
    assert_ok(sumac_vector_fill(vectors[0], 1));
    assert_ok(sumac_operator_apply(op, vectors[0], vectors[1]));
    assert_ok(sumac_vector_sum(vectors[1], &sum));
    for (int k = 0; k < 2; k++) sumac_vector_destroy(vectors[k]);
    sumac_operator_destroy(op);
    sumac_device_destroy(device);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
    return sum;
}

static void a_sliver_far_from_the_origin_is_affine_and_keeps_its_volume_in_float32(void **state)
{
    const double height = 0x1p-20, far = 1024;
    const double points[] = {far, 0, far, far + 1, 0, far, far, 1, far, far + 1, 1, far + height};
    sumac_operator_info info = {.size = sizeof info};
    assert_near(volume_in_float32(one_cell(SUMAC_TETRAHEDRON, 4, points), &info), height / 6, 1e-6 * height);
    assert_int_equal(info.affine_cells, 1);
}

/* An arch, whose three corners lie on the x axis. */
static void a_curved_cell_with_flat_corners_works_in_float32(void **state)
{
    const double points[] = {-1, 0, -0.55, 0.3, 0, 0, 0, 1.2, 0.55, 0.3, 1, 0};
    sumac_mesh *mesh = one_cell(SUMAC_TRIANGLE, 6, points);
    sumac_operator_info info = {.size = sizeof info};
    const double area = (double)integrate(mesh, false, NULL).measure;
    assert_near(volume_in_float32(mesh, &info), area, 1e-6);
}

/* The unit triangle of degree 2, scaled and then shifted. The middle of its long side moves by `bulge` along
 * both axes. */
static sumac_mesh *one_triangle(double scale, double shift, double bulge)
{
    double points[] = {0, 0, 1, 0, 0, 1, 0.5, 0, 0.5 + bulge, 0.5 + bulge, 0, 0.5};
    for (int k = 0; k < 12; k++) points[k] = shift + scale * points[k];
    sumac_mesh *mesh = NULL;
    assert_ok(sumac_mesh_create(SUMAC_MESH(.cell_type = SUMAC_TRIANGLE, .nodes_per_cell = 6, .n_points = 6,
                                           .points = points, .n_cells = 1,
                                           .cells = (const int64_t[]){0, 1, 2, 3, 4, 5}),
                                &mesh));
    return mesh;
}

/* The area under a parabola is two thirds of its base times its height. */
static void a_curved_side_encloses_the_area_of_its_parabola(void **state)
{
    sumac_mesh *mesh = one_triangle(1, 2, 0.2);
    const double area = 0.5 + 2.0 / 3 * 2 * 0.2;
    assert_near(integrate(mesh, false, NULL).measure, area, 1e-14);
    assert_near(integrate(mesh, true, NULL).flux, 2 * area, 1e-14);
    sumac_mesh_destroy(mesh);
}

static void only_rounding_is_dropped_from_a_triangle(void **state)
{
    sumac_mesh *rounded = one_triangle(1.1, 100.3, 0), *bent = one_triangle(1.1, 100.3, 1e-11);
    assert_int_equal(integrate(rounded, false, NULL).storages[GEOMETRY_AFFINE], 1);
    assert_int_equal(integrate(bent, false, NULL).storages[GEOMETRY_STORED], 1);
    sumac_mesh_destroy(rounded);
    sumac_mesh_destroy(bent);
}

static void a_cell_that_is_too_small_for_float32_is_refused(void **state)
{
    sumac_mesh *mesh = one_triangle(1e-20, 0, 0);
    sumac_space *space = space_of(mesh, 2, 1);
    sumac_device *device = test_device_open();
    sumac_operator *op = NULL;
    assert_refused(
        sumac_operator_create(device, space, sumac_mass(), SUMAC_OPERATOR(.precision = SUMAC_FLOAT32), &op),
        SUMAC_ERROR_LIMIT, "the area 5e-41, which is too small for float32");
    sumac_device_destroy(device);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_box_has_its_volume_its_surface_and_outward_normals),
        cmocka_unit_test(straight_cells_in_a_curved_mesh_are_affine),
        cmocka_unit_test(prisms_and_pyramids_that_are_not_affine_are_stored),
        cmocka_unit_test(a_sliver_far_from_the_origin_is_affine_and_keeps_its_volume_in_float32),
        cmocka_unit_test(a_curved_cell_with_flat_corners_works_in_float32),
        cmocka_unit_test(a_curved_side_encloses_the_area_of_its_parabola),
        cmocka_unit_test(only_rounding_is_dropped_from_a_triangle),
        cmocka_unit_test(a_cell_that_is_too_small_for_float32_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
