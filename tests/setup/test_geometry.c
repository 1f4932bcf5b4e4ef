/* Domains and their geometry on triangles, and on meshes that mix them with quadrilaterals. */
#include "support/support.h"

#include "kernels/layout.h"
#include "setup/geometry.h"
#include "space/fields.h"
#include "space/meshes.h"

/* Sums over all domains of cells or of faces. */
typedef struct {
    int n_domains;
    int rows, storages[GEOMETRY_KINDS];
    double measure;
    double flux; /* of the field x, through faces */
} totals;

/* The entries of K in a cell's factors, as a matrix. */
static void load_inverse(const cell_geometry *cell, int inverse_kind, int n_points, int q, double k[2][2])
{
    const double *entry = cell->factors + q;
    for (int a = 0; a < 2; a++)
        for (int i = 0; i < 2; i++) {
            const bool is_kept = inverse_kind == INVERSE_FULL || i >= a;
            k[a][i] = is_kept ? *entry : 0;
            if (is_kept) entry += n_points;
        }
}

/* K J is the identity, with J from differences of the map. These are exact for maps of degree 2 or less. In
 * rotated axes K K^T stays the same. */
static void check_inverse(const cell_geometry *cell, int q)
{
    const int n = cell->tables->n_points;
    double k[2][2], rotated[2][2];
    geometry_find_factors(cell, INVERSE_TRIANGULAR);
    load_inverse(cell, INVERSE_TRIANGULAR, n, q, rotated);
    geometry_find_factors(cell, INVERSE_FULL);
    load_inverse(cell, INVERSE_FULL, n, q, k);
    for (int b = 0; b < 2; b++) {
        double ends[2][2];
        for (int end = 0; end < 2; end++) {
            vec3 xi = vec3_load(3, cell->tables->quadrature->points + 3 * (ptrdiff_t)q);
            xi.x[b] += end - 0.5;
            element_evaluate_at(cell->element, xi.x, 2, cell->nodes, ends[end], NULL);
        }
        for (int a = 0; a < 2; a++) {
            assert_near(k[a][0] * (ends[1][0] - ends[0][0]) + k[a][1] * (ends[1][1] - ends[0][1]), a == b,
                        1e-13);
            assert_near(rotated[a][0] * rotated[b][0] + rotated[a][1] * rotated[b][1],
                        k[a][0] * k[b][0] + k[a][1] * k[b][1], 1e-13);
        }
    }
}

/* The one record of an affine cell holds what all of its points do. */
static void check_affine(const cell_geometry *cell)
{
    const int64_t n = cell->tables->n_points;
    double record[5];
    geometry_find_affine(cell, INVERSE_FULL);
    for (int e = 0; e < 5; e++) record[e] = cell->factors[e];
    geometry_find_factors(cell, INVERSE_FULL);
    for (int q = 0; q < n; q++)
        for (int e = 0; e < 5; e++)
            assert_near(cell->factors[e * n + q],
                        record[e] * (e == 4 ? cell->tables->quadrature->weights[q] : 1), 1e-14);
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
        for (int i = 0; i < 2 && tables->domain->faces; i++)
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

static void a_square_has_its_area_its_perimeter_and_outward_normals(void **state)
{
    for (int variant = 0; variant < 4; variant++) {
        const bool mixed = variant & 1, curved = variant & 2;
        sumac_mesh *mesh = triangle_lattice(4, mixed, curved, 3);
        const totals cells = integrate(mesh, false, NULL), all = integrate(mesh, true, NULL);
        assert_true(cells.n_domains == 1 + mixed && cells.rows == mesh->n_cells);
        assert_int_equal(cells.storages[curved ? GEOMETRY_STORED : GEOMETRY_AFFINE], mesh->n_cells);
        assert_near(cells.measure, 16, 1e-13);
        assert_true(all.n_domains == 3 + mixed && all.rows == 16);
        assert_near(all.measure, 16, 1e-13);
        assert_near(all.flux, 2 * 16, 1e-13);
        const totals top = integrate(mesh, true, "4");
        assert_near(top.measure, 4, 1e-13);
        assert_near(top.flux, 16, 1e-13);
        sumac_mesh_destroy(mesh);
    }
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

static void what_triangles_cannot_have_is_refused(void **state)
{
    sumac_mesh *mesh = one_triangle(1e-20, 0, 0);
    sumac_space *space = space_of(mesh, 2, 1);
    sumac_device *device = test_device_open();
    sumac_cell_data *data = NULL;
    sumac_operator *op = NULL;
    assert_refused(sumac_cell_data_create(device, space, NULL, &data), SUMAC_ERROR_UNSUPPORTED, "triangles");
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
        cmocka_unit_test(a_square_has_its_area_its_perimeter_and_outward_normals),
        cmocka_unit_test(a_curved_side_encloses_the_area_of_its_parabola),
        cmocka_unit_test(only_rounding_is_dropped_from_a_triangle),
        cmocka_unit_test(what_triangles_cannot_have_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
