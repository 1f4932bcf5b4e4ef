#include "support/support.h"

#include <math.h>

#include "element/basis_1d.h"

static void assert_exact_up_to(const rule *points, int degree)
{
    for (int power = 0; power <= degree; power++) {
        double sum = 0;
        for (int q = 0; q < points->n; q++) sum += points->w[q] * pow(points->x[q], power);
        assert_near(sum, 1.0 / (power + 1), 4e-15);
    }
}

static void rules_integrate_polynomials_of_their_order_exactly(void **state)
{
    for (int n = 1; n <= BASIS_MAX; n++) {
        const rule gauss = rule_create(SUMAC_GAUSS, n);
        assert_exact_up_to(&gauss, 2 * n - 1);
    }
    for (int n = 2; n <= BASIS_MAX; n++) {
        const rule lobatto = rule_create(SUMAC_LOBATTO, n);
        assert_exact_up_to(&lobatto, 2 * n - 3);
        assert_true(lobatto.x[0] == 0 && lobatto.x[n - 1] == 1);
    }
}

static void tables_reproduce_a_polynomial_and_its_derivative(void **state)
{
    for (int p = 1; p <= SUMAC_MAX_DEGREE; p++) {
        const rule nodes = rule_create(SUMAC_LOBATTO, p + 1), points = rule_create(SUMAC_GAUSS, p + 2);
        double values[BASIS_MAX * BASIS_MAX], derivatives[BASIS_MAX * BASIS_MAX], half[BASIS_MAX * BASIS_MAX];
        double f[BASIS_MAX], g[BASIS_MAX];
        basis_tabulate(&nodes, points.n, points.x, values, derivatives);
        basis_half(&nodes, 1, half);
        for (int i = 0; i <= p; i++) f[i] = pow(nodes.x[i], p);
        basis_contract(values, points.n, nodes.n, 1, 1, f, g);
        for (int q = 0; q < points.n; q++) assert_near(g[q], pow(points.x[q], p), 1e-14);
        basis_contract(derivatives, points.n, nodes.n, 1, 1, f, g);
        for (int q = 0; q < points.n; q++) assert_near(g[q], p * pow(points.x[q], p - 1), 1e-12);
        basis_contract(half, nodes.n, nodes.n, 1, 1, f, g);
        for (int i = 0; i <= p; i++) assert_near(g[i], pow((1 + nodes.x[i]) / 2, p), 1e-14);
    }
}

static void point_counts_out_of_range_are_refused(void **state)
{
    rule points;
    assert_refused(rule_from_options(SUMAC_LOBATTO, 1, 2, &points), SUMAC_ERROR_ARGUMENT, "2 to 20");
    assert_refused(rule_from_options(SUMAC_GAUSS, 21, 2, &points), SUMAC_ERROR_ARGUMENT, "1 to 20");
    assert_refused(rule_from_options((sumac_quadrature)7, 3, 2, &points), SUMAC_ERROR_ARGUMENT, "quadrature");
}

static void modes_give_the_mass_and_stiffness_matrices(void **state)
{
    for (int n = 2; n <= SUMAC_MAX_DEGREE + 1; n++)
        for (int extra = 0; extra < 3; extra++) {
            const rule nodes = rule_create(SUMAC_LOBATTO, n);
            const rule points = rule_create(extra ? SUMAC_GAUSS : SUMAC_LOBATTO, n + extra / 2);
            double values[BASIS_MAX * BASIS_MAX], slopes[BASIS_MAX * BASIS_MAX];
            double w[BASIS_MAX * BASIS_MAX], eigenvalues[BASIS_MAX];
            basis_tabulate(&nodes, points.n, points.x, values, slopes);
            basis_modes(&points, n, values, slopes, w, eigenvalues);
            for (int i = 0; i < n; i++)
                for (int j = 0; j < n; j++) {
                    double mass = 0, stiffness = 0;
                    for (int q = 0; q < points.n; q++) {
                        mass += points.w[q] * values[q * n + i] * values[q * n + j];
                        stiffness += points.w[q] * slopes[q * n + i] * slopes[q * n + j];
                    }
                    for (int m = 0; m < n; m++) {
                        mass -= w[m * n + i] * w[m * n + j];
                        stiffness -= w[m * n + i] * eigenvalues[m] * w[m * n + j];
                    }
                    assert_true(fabs(mass) < 1e-15 && fabs(stiffness) < 1e-14 * n * n);
                }
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(modes_give_the_mass_and_stiffness_matrices),
        cmocka_unit_test(rules_integrate_polynomials_of_their_order_exactly),
        cmocka_unit_test(tables_reproduce_a_polynomial_and_its_derivative),
        cmocka_unit_test(point_counts_out_of_range_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
