/* Every test runs on every row of the table of shapes. */
#include "support/support.h"

#include <math.h>

#include "core/memory.h"
#include "element/element.h"

#define ADDRESS(shape) &(shape),
static const reference_cell *const shapes[] = {SHAPE_TABLE(ADDRESS) NULL};

typedef void element_check(const element *e);

static void check_all_elements(element_check *check)
{
    for (const reference_cell *const *shape = shapes; *shape; shape++)
        for (int degree = 1; degree <= SUMAC_MAX_DEGREE && (*shape)->dim; degree++) {
            if ((*shape)->dim == 3 && degree > (test_is_full() ? 8 : 4)) break;
            for (int family = degree <= 6 ? ELEMENT_EQUISPACED : 0; family <= SUMAC_LAGRANGE; family++) {
                const element *e = NULL;
                assert_ok(element_create(*shape, family, degree, &e));
                check(e);
                element_destroy(e);
            }
        }
}

static quadrature gauss_rule(const reference_cell *shape, int side, int degree)
{
    quadrature q;
    assert_ok(quadrature_on_side(shape, side, SUMAC_GAUSS, degree, &q));
    return q;
}

static double monomial(const double *x, const int powers[3])
{
    return pow(x[0], powers[0]) * pow(x[1], powers[1]) * pow(x[2], powers[2]);
}

static double integrate(const quadrature *q, const int powers[3])
{
    double sum = 0;
    for (int64_t k = 0; k < q->n_points; k++) sum += q->weights[k] * monomial(q->points + 3 * k, powers);
    return sum;
}

static void assert_same_point(const double *a, const double *b)
{
    for (int i = 0; i < 3; i++) assert_near(a[i], b[i], 4e-16);
}

static void entities_are_affine_images_of_their_shapes(void **state)
{
    for (const reference_cell *const *at = shapes; *at; at++) {
        const reference_cell *shape = *at;
        int euler = 0;
        for (int d = 0; d <= shape->dim; d++)
            for (int i = 0; i < shape->n_entities[d]; i++) {
                const reference_entity *entity = &shape->entities[d][i];
                euler += d % 2 ? -1 : 1;
                assert_int_equal(entity->shape->dim, d);
                assert_int_equal(shape_find_entity(shape, d, entity_corner_bits(entity)), i);
                for (int k = 0; k < shape_corners(entity->shape); k++) {
                    double x[3];
                    shape_entity_point(shape, entity, entity->shape->corners[k], x);
                    assert_same_point(x, shape->corners[entity->corners[k]]);
                }
            }
        assert_int_equal(euler, 1);
        assert_ptr_equal(reference_cell_of(shape->type), shape->dim > 1 ? shape : NULL);
        for (int k = 0; k < shape_corners(shape) && shape->dim > 1; k++) {
            const double *x = shape->corners[k];
            assert_same_point(shape->corners[shape->mirror[k]], (const double[]){x[1], x[0], x[2]});
        }
    }
    assert_null(reference_cell_of(SUMAC_MIXED));
}

/* The integral of d/dx_a (x^2 y^3 z) over the cell is its flux through the sides. */
static void normals_and_rules_on_sides_obey_the_divergence_theorem(void **state)
{
    for (const reference_cell *const *at = shapes; *at; at++)
        for (int a = 0; a < 3 && a < (*at)->dim; a++) {
            int powers[3] = {2, (*at)->dim > 1 ? 3 : 0, (*at)->dim > 2};
            double flux = 0;
            for (int side = 0; side < shape_sides(*at); side++) {
                quadrature q = gauss_rule(*at, side, 6);
                flux += (*at)->normals[side][a] * integrate(&q, powers);
                assert_near(shape_beyond(*at, q.points), 0, 2e-16);
                assert_near(shape_beyond_side(*at, side, q.points), 0, 2e-16);
                quadrature_free(&q);
            }
            quadrature q = gauss_rule(*at, WHOLE_CELL, 6);
            const int factor = powers[a]--;
            assert_near(flux, factor * integrate(&q, powers), 1e-15);
            quadrature_free(&q);
        }
}

static double beta(int a, int b)
{
    return tgamma(a + 1) * tgamma(b + 1) / tgamma(a + b + 2);
}

/* The integral of x^i y^j z^k, one axis after the other. */
static double exact_integral(const reference_cell *shape, int i, int j, int k)
{
    if (shape == &reference_pyramid) return beta(k, i + j + 2) / (i + 1) / (j + 1);
    const double triangle = beta(j, i + 1) / (i + 1);
    return shape == &reference_tetrahedron ? triangle * beta(k, i + j + 2) : triangle / (k + 1);
}

/* The monomials of the highest degree and the next. At high degrees, those of every fifth power of x and y.
 */
static void check_exactness(const quadrature *q, int degree)
{
    const int step = q->shape->dim == 2 || q->n_points < 400 ? 1 : 5;
    assert_near(integrate(q, (const int[3]){0}) / exact_integral(q->shape, 0, 0, 0), 1, 1e-13);
    for (int sum = degree ? degree - 1 : 0; sum <= degree; sum++)
        for (int i = 0; i <= sum; i += step)
            for (int j = q->shape->dim == 2 ? sum - i : 0; i + j <= sum; j += step) {
                const int k = q->shape == &reference_prism ? sum : sum - i - j;
                assert_near(integrate(q, (const int[]){i, j, k}) / exact_integral(q->shape, i, j, k), 1,
                            q->n_points < 400 && degree <= 21 ? 2e-14 : 1e-13);
            }
}

static void rules_are_exact_positive_and_inside(void **state)
{
    for (const reference_cell *const *at = shapes; *at; at++)
        for (int degree = 0; degree < 2 * SUMAC_MAX_POINTS && !(*at)->tensor; degree++) {
            if ((*at)->dim == 3 && degree > 21 && degree < 2 * SUMAC_MAX_POINTS - 1) continue;
            quadrature q = gauss_rule(*at, WHOLE_CELL, degree);
            for (int64_t k = 0; k < q.n_points; k++)
                assert_true(q.weights[k] > 0 && shape_beyond(q.shape, q.points + 3 * k) < 0);
            check_exactness(&q, degree);
            quadrature_free(&q);
        }
}

/* The cost of a kernel is in proportion to these counts, which docs/elements.md lists. */
static void rules_have_the_documented_counts(void **state)
{
    static const int triangle[] = {1,  1,  3,  6,  6,  7,  12, 15, 16, 19, 25, 28,
                                   33, 37, 42, 49, 55, 60, 67, 73, 79, 87, 144};
    static const int tetrahedron[] = {1,   1,   4,   8,   14,  14,  24,   35,   46,   59,   79,  96,
                                      123, 145, 213, 213, 306, 306, 1000, 1000, 1331, 1331, 1728};
    for (int degree = 0; degree <= 22; degree++) {
        const int n = degree / 2 + 1;
        assert_int_equal(reference_triangle.rule(degree, NULL, NULL), triangle[degree]);
        assert_int_equal(reference_tetrahedron.rule(degree, NULL, NULL), tetrahedron[degree]);
        assert_int_equal(reference_prism.rule(degree, NULL, NULL), n * triangle[degree]);
        assert_int_equal(reference_pyramid.rule(degree, NULL, NULL), n * n * n);
    }
}

static void tensor_rules_have_the_points_that_are_asked_for(void **state)
{
    for (sumac_quadrature kind = SUMAC_GAUSS; kind <= SUMAC_LOBATTO; kind++)
        for (int n = 2; n <= SUMAC_MAX_POINTS; n += 3) {
            const int degree = quadrature_degree_of(kind, n);
            quadrature q;
            assert_ok(quadrature_create(&reference_hexahedron, kind, degree, &q));
            assert_true(q.line.n == n && q.n_points == n * n * n);
            assert_near(integrate(&q, (const int[]){degree, 1, degree}) * 2 * (degree + 1) * (degree + 1), 1,
                        1e-13);
            quadrature_free(&q);
        }
}

static void rules_that_do_not_exist_are_refused(void **state)
{
    quadrature q;
    assert_refused(quadrature_create(&reference_triangle, SUMAC_LOBATTO, 3, &q), SUMAC_ERROR_UNSUPPORTED,
                   "triangles have no Lobatto");
    assert_refused(quadrature_create(&reference_triangle, SUMAC_GAUSS, 40, &q), SUMAC_ERROR_ARGUMENT,
                   "0 to 39");
    assert_refused(quadrature_create(&reference_hexahedron, SUMAC_LOBATTO, -1, &q), SUMAC_ERROR_ARGUMENT,
                   "0 to 37");
    assert_null(q.points);
}

static void the_basis_under_dense_elements_is_orthonormal(void **state)
{
    enum {
        DEGREE = 5,
        MOST = (DEGREE + 1) * (DEGREE + 1) * (DEGREE + 1)
    };
    for (const reference_cell *const *at = shapes; *at; at++) {
        if ((*at)->tensor) continue;
        const int n = lagrange_size(*at, DEGREE);
        double values[MOST], gradients[MOST][3], *mass = NULL;
        assert_ok(ALLOCATE(mass, (int64_t)n * n));
        quadrature q = gauss_rule(*at, WHOLE_CELL, 2 * DEGREE);
        for (int64_t k = 0; k < q.n_points; k++) {
            (*at)->orthonormal_basis(DEGREE, q.points + 3 * k, values, gradients);
            for (int i = 0; i < n * n; i++) mass[i] += q.weights[k] * values[i / n] * values[i % n];
        }
        for (int i = 0; i < n * n; i++) assert_near(mass[i], i / n == i % n, 1e-14);
        quadrature_free(&q);
        free(mass);
    }
}

/* Against central differences. The basis of a lower degree must be the start of it. */
static void the_orthonormal_basis_is_hierarchical_and_has_the_right_gradients(void **state)
{
    enum {
        DEGREE = 4,
        MOST = (DEGREE + 1) * (DEGREE + 1) * (DEGREE + 1)
    };
    for (const reference_cell *const *at = shapes; *at; at++)
        for (int a = 0; !(*at)->tensor && a < 3 && a < (*at)->dim; a++) {
            double x[3] = {0.21, 0.13, (*at)->dim == 3 ? 0.4 : 0}, values[3][MOST], gradients[3][MOST][3];
            for (int k = 0; k < 3; k++) {
                (*at)->orthonormal_basis(DEGREE + (k == 1 ? -1 : 0), x, values[k], gradients[k]);
                x[a] += 1e-6;
            }
            for (int i = 0; i < lagrange_size(*at, DEGREE - 1); i++)
                assert_near((values[2][i] - values[0][i]) / 2e-6, gradients[1][i][a], 1e-7);
        }
}

/* The gradient there is the limit from the middle of the base. */
static void a_pyramid_is_regular_at_its_apex(void **state)
{
    static double table[2][4][ELEMENT_MAX_DOFS];
    for (int degree = 1; degree <= 5; degree++) {
        const element *e = NULL;
        assert_ok(element_create(&reference_pyramid, SUMAC_LAGRANGE, degree, &e));
        for (int k = 0; k < 2; k++) {
            const double gap = k * 0x1p-40;
            element_tabulate(e, 1, (const double[]){gap / 2, gap / 2, 1 - gap}, table[k][0], table[k][1]);
        }
        for (int dof = 0; dof < e->n_dofs; dof++) assert_near(table[0][0][dof], table[1][0][dof], 1e-9);
        for (int i = 0; i < 3 * e->n_dofs; i++) assert_near(table[0][1][i], table[1][1][i], 1e-9);
        element_destroy(e);
    }
}

static void check_nodal(const element *e)
{
    static double values[ELEMENT_MAX_DOFS], gradients[3 * ELEMENT_MAX_DOFS];
    for (int node = 0; node < e->n_dofs; node++) {
        element_tabulate(e, 1, e->nodes[node], values, NULL);
        for (int dof = 0; dof < e->n_dofs; dof++) assert_near(values[dof], dof == node, 2e-14);
        assert_int_equal(element_node_at(e, e->lattice[node]), node);
    }
    for (int corner = 0; corner < shape_corners(e->cell); corner++) {
        element_tabulate(e, 1, e->cell->corners[corner], values, NULL);
        for (int dof = 0; dof < e->n_dofs; dof++)
            assert_true(values[dof] == (dof == element_corner_node(e, corner)));
    }
    element_tabulate(e, 1, (const double[]){0.21, 0.13, 0.4}, values, gradients);
    for (int along = -1; along < e->cell->dim; along++) {
        double sum = 0;
        for (int dof = 0; dof < e->n_dofs; dof++)
            sum += along < 0 ? values[dof] : gradients[along * e->n_dofs + dof];
        assert_near(sum, along < 0, 1e-12);
    }
}

static void bases_are_nodal_and_sum_to_one(void **state)
{
    check_all_elements(check_nodal);
}

/* Two polynomials of the element's full degree, or their derivatives along an axis. */
static double polynomial(int degree, int which, int along, const double *x)
{
    const double slopes[2][3] = {{0.5, -0.7, 0.3}, {-0.4, 0.2, -0.6}}, *s = slopes[which];
    const double linear = 0.3 + s[0] * x[0] + s[1] * x[1] + s[2] * x[2];
    return along < 0 ? pow(linear, degree) : degree * s[along] * pow(linear, degree - 1);
}

/* Frees the tables. The arrays have their exact sizes, for the sanitizers. */
static void check_evaluator(element_tables *tables, const double *points)
{
    const element *e = tables->element;
    double *data = NULL, *out = NULL, *scratch = NULL;
    assert_ok(ALLOCATE(data, 2 * (int64_t)e->n_dofs));
    assert_ok(ALLOCATE(out, 2 * (int64_t)tables->n_points));
    assert_ok(ALLOCATE(scratch, element_scratch_size(tables, 2)));
    for (int i = 0; i < 2 * e->n_dofs; i++) data[i] = polynomial(e->degree, i % 2, -1, e->nodes[i / 2]);
    for (int along = ELEMENT_VALUES; along < e->cell->dim; along++) {
        double single[4][2];
        element_evaluate(tables, along, 2, data, out, scratch);
        for (int64_t i = 0; i < 2 * (int64_t)tables->n_points; i++)
            assert_near(out[i], polynomial(e->degree, (int)i % 2, along, points + i / 2 * 3), 1e-12);
        element_evaluate_at(e, points, 2, data, single[0], (double *)(single + 1));
        for (int c = 0; c < 2; c++) assert_near(single[along + 1][c], out[c], 1e-13);
    }
    free(data);
    free(out);
    free(scratch);
    element_tables_free(tables);
}

static void check_interpolation(const element *e)
{
    element_tables tables;
    for (int side = WHOLE_CELL; side < shape_sides(e->cell); side++) {
        quadrature q = gauss_rule(e->cell, side, 7);
        assert_ok(element_tables_at_rule(e, &q, &tables));
        assert_int_equal(tables.n_points, q.n_points);
        check_evaluator(&tables, q.points);
        quadrature_free(&q);
    }
    const element *to = NULL;
    assert_ok(element_create_geometry(e->cell, 3, &to));
    assert_ok(element_tables_at_nodes(e, to, &tables));
    check_evaluator(&tables, (const double *)to->nodes);
    element_destroy(to);
}

static void the_evaluator_reproduces_polynomials_and_their_gradients(void **state)
{
    check_all_elements(check_interpolation);
}

/* A neighbour of any shape has an edge's or a face's nodes where the element of that entity's shape has them.
 */
static void check_entity(const element *e, const reference_entity *entity, const entity_dofs *inner)
{
    const reference_cell *shape = entity->shape;
    const element *alone = NULL;
    assert_ok(element_create(shape, e->family, e->degree, &alone));
    const entity_dofs *wanted = &alone->entity_dofs[shape->dim][0];
    assert_int_equal(inner->count, wanted->count);
    for (int o = 0; o < shape->n_orientations; o++) {
        reference_entity shared = {.shape = shape};
        sumac_index own[MAX_CORNERS] = {0}, others[MAX_CORNERS] = {0};
        for (int k = 0; k < shape_corners(shape); k++)
            own[k] = others[shape->orientations[o][k]] = shared.corners[shape->orientations[o][k]] =
                entity->corners[k];
        assert_int_equal(shape_orientation(shape, own, others), o);
        for (int m = 0; m < inner->count; m++) {
            double x[3];
            shape_entity_point(e->cell, &shared, alone->nodes[wanted->dofs[m]], x);
            assert_same_point(e->nodes[inner->dofs[o * inner->count + m]], x);
        }
    }
    element_destroy(alone);
}

static void check_orientations(const element *e)
{
    for (int d = 1; d <= e->cell->dim; d++)
        for (int i = 0; i < e->cell->n_entities[d]; i++)
            check_entity(e, &e->cell->entities[d][i], &e->entity_dofs[d][i]);
}

static void neighbours_agree_on_nodes_in_every_orientation(void **state)
{
    check_all_elements(check_orientations);
    assert_int_equal(
        shape_orientation(&reference_quadrilateral, (sumac_index[]){4, 5, 6, 7}, (sumac_index[]){4, 5, 7, 6}),
        -1);
}

static void check_traces(const element *e)
{
    static int dofs[ELEMENT_MAX_DOFS];
    static double values[ELEMENT_MAX_DOFS];
    assert_int_equal(element_closure(e, e->cell->dim, 0, dofs), e->n_dofs);
    for (int side = 0; side < shape_sides(e->cell); side++) {
        const int count = element_closure(e, e->cell->dim - 1, side, dofs);
        assert_int_equal(count, lagrange_size(shape_side(e->cell, side)->shape, e->degree));
        quadrature q = gauss_rule(e->cell, side, 3);
        element_tabulate(e, 1, q.points, values, NULL);
        for (int k = 0; k < count; k++) values[dofs[k]] = 0;
        for (int dof = 0; dof < e->n_dofs; dof++) assert_true(values[dof] == 0);
        quadrature_free(&q);
    }
}

static void only_the_closure_of_a_side_is_seen_on_it(void **state)
{
    check_all_elements(check_traces);
}

/* From Basix 0.11.0 of the FEniCS project, with the variants gll_isaac and equispaced: some DoFs' nodes, and
 * their functions' values and gradients at (0.2, 0.3). */
static void triangles_agree_with_basix(void **state)
{
    static const struct {
        int family, degree, dof;
        double node[3], at_point[3];
    } rows[] = {
        {SUMAC_LAGRANGE, 4, 1, {1, 0}, {-0.019062273210090522, 0.66031677187476512, -0.044616364280120807}},
        {SUMAC_LAGRANGE,
         4,
         6,
         {0, 0.17267316464601146},
         {-0.065838775538709246, -1.4466117718478455, -1.2277396774973099}},
        {SUMAC_LAGRANGE,
         4,
         13,
         {0.55568960354210051, 0.22215519822894975},
         {-0.072662615121589016, 3.0617217004808817, -0.096883486828784574}},
        {SUMAC_LAGRANGE, 15, 1, {1, 0}, {-0.10621572142841001, 1.1373724987614047, -0.21269325969819791}},
        {SUMAC_LAGRANGE,
         15,
         17,
         {0, 0.015215976864890901},
         {-0.042164439505981262, -1.4755799955814624, -1.4376841978946993}},
        {SUMAC_LAGRANGE,
         15,
         134,
         {0.064677234399413738, 0.91188916165776113},
         {-0.061792596834410109, -0.75448167332052563, 1.4819080668733047}},
        {ELEMENT_EQUISPACED,
         3,
         5,
         {0, 0.33333333333333331},
         {0.33750000000000002, -2.6999999999999997, -1.5749999999999988}},
        {ELEMENT_EQUISPACED,
         3,
         9,
         {0.33333333333333331, 0.33333333333333331},
         {0.80999999999999972, 2.4300000000000002, 1.080000000000001}},
    };
    static double table[3 * ELEMENT_MAX_DOFS];
    for (size_t k = 0; k < sizeof rows / sizeof *rows; k++) {
        const element *e = NULL;
        assert_ok(element_create(&reference_triangle, rows[k].family, rows[k].degree, &e));
        assert_same_point(e->nodes[rows[k].dof], rows[k].node);
        element_tabulate(e, 1, (const double[]){0.2, 0.3, 0}, table, table + e->n_dofs);
        for (int d = 0; d < 3; d++)
            assert_near(table[d * e->n_dofs + rows[k].dof], rows[k].at_point[d], 1e-12);
        element_destroy(e);
    }
}

static void a_caller_can_choose_only_the_public_families(void **state)
{
    int degree = 0;
    assert_ok(element_check_options(SUMAC_LAGRANGE, &degree));
    assert_int_equal(degree, 1);
    assert_refused(element_check_options((sumac_family)ELEMENT_EQUISPACED, &degree), SUMAC_ERROR_ARGUMENT,
                   "family");
    assert_refused(element_check_options(SUMAC_LAGRANGE + 1, &degree), SUMAC_ERROR_ARGUMENT, "family");
    assert_refused(element_check_options(SUMAC_LAGRANGE, &(int){-1}), SUMAC_ERROR_ARGUMENT, "1 to 15");
}

static void the_highest_degree_works_and_the_next_is_refused(void **state)
{
    for (const reference_cell *const *at = shapes; *at; at++) {
        if ((*at)->tensor || (*at)->dim < 3) continue;
        const element *e = NULL;
        assert_refused(element_create(*at, SUMAC_LAGRANGE, 11, &e), SUMAC_ERROR_ARGUMENT,
                       "it must be 1 to 10");
        if (*at != &reference_tetrahedron && !test_is_full()) continue;
        assert_ok(element_create(*at, SUMAC_LAGRANGE, 10, &e));
        check_interpolation(e);
        check_traces(e);
        element_destroy(e);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(entities_are_affine_images_of_their_shapes),
        cmocka_unit_test(normals_and_rules_on_sides_obey_the_divergence_theorem),
        cmocka_unit_test(rules_are_exact_positive_and_inside),
        cmocka_unit_test(rules_have_the_documented_counts),
        cmocka_unit_test(tensor_rules_have_the_points_that_are_asked_for),
        cmocka_unit_test(rules_that_do_not_exist_are_refused),
        cmocka_unit_test(the_basis_under_dense_elements_is_orthonormal),
        cmocka_unit_test(the_orthonormal_basis_is_hierarchical_and_has_the_right_gradients),
        cmocka_unit_test(a_pyramid_is_regular_at_its_apex),
        cmocka_unit_test(bases_are_nodal_and_sum_to_one),
        cmocka_unit_test(the_evaluator_reproduces_polynomials_and_their_gradients),
        cmocka_unit_test(neighbours_agree_on_nodes_in_every_orientation),
        cmocka_unit_test(only_the_closure_of_a_side_is_seen_on_it),
        cmocka_unit_test(triangles_agree_with_basix),
        cmocka_unit_test(the_highest_degree_works_and_the_next_is_refused),
        cmocka_unit_test(a_caller_can_choose_only_the_public_families),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
