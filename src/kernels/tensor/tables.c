/* The 1D tables of sum factorization. */
#include "kernels/tables.h"

/* Entry (i, j) of the matrix is table[i * row_step + j * column_step]. even_odd.h describes the result. */
static int append_even_odd(plan_tables *tables, const double *table, int rows, int columns, int row_step,
                           int column_step)
{
    double split[BASIS_MAX * BASIS_MAX];
    int count = 0;
    for (const double *row = table; row < table + (rows + 1) / 2 * row_step; row += row_step)
        for (int sign = 1; sign >= -1; sign -= 2)
            for (int j = 0; j < (sign > 0 ? columns + 1 : columns) / 2; j++)
                split[count++] = (row[j * column_step] + sign * row[(columns - 1 - j) * column_step]) / 2;
    return tables_append(tables, split, count);
}

void tensor_plan_rule(const rule *points, bool face, cell_plan *plan, plan_tables *tables)
{
    const int n = points->n;
    double derivatives[BASIS_MAX * BASIS_MAX];
    basis_tabulate(points, n, points->x, NULL, derivatives);
    plan->n_points = int_power(n, plan->dim - face);
    plan->largest = int_power(n, plan->dim);
    plan->tensor = (tensor_rule){.points = n, .face = face, .collocated = true};
    tables_append(tables, points->x, n);
    plan->tensor.weights = tables_append(tables, points->w, n);
    plan->tensor.derivative = append_even_odd(tables, derivatives, n, n, n, 1);
    plan->tensor.derivative_back = append_even_odd(tables, derivatives, n, n, 1, n);
}

static void append_modes(const rule *points, const double *values, const double *derivatives,
                         tensor_basis *basis, plan_tables *tables)
{
    const int n = basis->nodes;
    double to_modes[BASIS_MAX * BASIS_MAX], eigenvalues[BASIS_MAX], mass[BASIS_MAX * BASIS_MAX] = {0};
    basis_modes(points, n, values, derivatives, to_modes, eigenvalues);
    basis->to_modes = tables_append(tables, to_modes, n * n);
    basis->eigenvalues = tables_append(tables, eigenvalues, n);
    for (int q = 0; q < points->n; q++, values += n)
        for (int e = 0; e < n * n; e++) mass[e] += points->w[q] * values[e / n] * values[e % n];
    basis->mass = append_even_odd(tables, mass, n, n, n, 1);
}

tensor_basis tensor_plan_basis(const rule *points, const rule *nodes, cell_plan *plan, plan_tables *tables)
{
    const int m = points->n, n = nodes->n;
    double places[BASIS_MAX + 1] = {0}, half[BASIS_MAX * BASIS_MAX], half_back[BASIS_MAX * BASIS_MAX];
    double values[(BASIS_MAX + 1) * BASIS_MAX], derivatives[(BASIS_MAX + 1) * BASIS_MAX];
    memcpy(places, points->x, (size_t)m * sizeof *places);
    basis_tabulate(nodes, m + 1, places, values, derivatives);
    basis_half(nodes, 0, half);
    for (int e = 0; e < n * n; e++) half_back[e] = half[e % n * n + e / n];
    for (int q = 0; q < m; q++) plan->tensor.collocated &= m == n && points->x[q] == nodes->x[q];

    tensor_basis basis = {.nodes = n};
    basis.to_points = append_even_odd(tables, values, m, n, n, 1);
    basis.to_nodes = append_even_odd(tables, values, n, m, 1, n);
    basis.half = tables_append(tables, half, n * n);
    basis.half_back = tables_append(tables, half_back, n * n);
    basis.values = tables_append(tables, values, (m + 1) * n);
    basis.derivatives = tables_append(tables, derivatives, (m + 1) * n);
    if (m >= n) append_modes(points, values, derivatives, &basis, tables);
    return basis;
}
