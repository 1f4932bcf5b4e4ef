#include "element/dense.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "core/memory.h"

/* Gauss-Jordan elimination with row pivoting. `rows` is [n][2 n], and its left half becomes the identity. */
static void eliminate(int64_t n, double *rows)
{
    for (int64_t column = 0; column < n; column++) {
        double *own = rows + 2 * n * column, *best = own;
        for (double *row = own; row < rows + 2 * n * n; row += 2 * n)
            if (fabs(row[column]) > fabs(best[column])) best = row;
        const double pivot = best[column];
        for (int64_t j = column; j < 2 * n; j++) {
            const double scaled = best[j] / pivot;
            best[j] = own[j];
            own[j] = scaled;
        }
        for (double *row = rows; row < rows + 2 * n * n; row += 2 * n) {
            const double factor = row[column];
            for (int64_t j = column; row != own && j < 2 * n; j++) row[j] -= factor * own[j];
        }
    }
}

sumac_status dense_find_coefficients(element *e)
{
    const int64_t n = e->n_dofs;
    double *rows = NULL, unused[DENSE_MAX_DOFS][3];
    sumac_status status = ALLOCATE(rows, 2 * n * n);
    if (!status) status = ALLOCATE(e->coefficients, n * n);
    for (int64_t node = 0; node < n && !status; node++) {
        e->cell->orthonormal_basis(e->degree, e->nodes[node], rows + 2 * n * node, unused);
        rows[2 * n * node + n + node] = 1;
    }
    if (!status) eliminate(n, rows);
    for (int64_t mode = 0; mode < n && !status; mode++)
        memcpy(e->coefficients + mode * n, rows + 2 * n * mode + n, n * sizeof *rows);
    free(rows);
    return status;
}

static bool is_on_side(const reference_cell *shape, int side, const double x[3])
{
    return fabs(shape_beyond_side(shape, side, x)) <= 2 * DBL_EPSILON;
}

/* Without this, a node on the line x = 0 could be placed at x = 1e-17, and one on x = 1 at 1 - 1e-16. The
 * side's last node takes what the others leave of 1, so that adding the values in order gives exactly that.
 */
static void clean_on_boundary(const element *e, const double x[3], double *values)
{
    for (int side = 0; side < shape_sides(e->cell); side++) {
        if (!is_on_side(e->cell, side, x)) continue;
        for (int dof = 0; dof < e->n_dofs; dof++)
            if (!is_on_side(e->cell, side, e->nodes[dof])) values[dof] = 0;
        int last = e->n_dofs - 1;
        while (last && values[last] == 0) last--;
        double others = 0;
        for (int dof = 0; dof < last; dof++) others += values[dof];
        values[last] = 1 - others;
    }
}

/* out[dof] = the sum of modes[mode * step] * coefficients[mode][dof]. At degree 1 the modes are the basis. */
static void combine(const element *e, const double *modes, int step, double *out)
{
    const int64_t n = e->n_dofs;
    for (int64_t dof = 0; dof < n; dof++) out[dof] = e->degree == 1 ? modes[dof * step] : 0;
    for (int64_t mode = 0; e->degree > 1 && mode < n; mode++)
        for (int64_t dof = 0; dof < n; dof++)
            out[dof] += modes[mode * step] * e->coefficients[mode * n + dof];
}

void dense_tabulate(const element *e, const double x[3], double *values, double *gradients, int64_t stride)
{
    double modes[DENSE_MAX_DOFS], slopes[3 * DENSE_MAX_DOFS];
    if (e->degree == 1)
        e->cell->corner_basis(x, modes, (double(*)[3])slopes);
    else
        e->cell->orthonormal_basis(e->degree, x, modes, (double(*)[3])slopes);
    if (values) combine(e, modes, 1, values);
    if (values) clean_on_boundary(e, x, values);
    for (int a = 0; gradients && a < e->cell->dim; a++) combine(e, slopes + a, 3, gradients + a * stride);
}

void dense_evaluate_at(const element *e, const double x[3], int width, const double *data, double *values,
                       double *gradients)
{
    double basis[DENSE_MAX_DOFS], slopes[3 * DENSE_MAX_DOFS];
    element_tabulate(e, 1, x, basis, gradients ? slopes : NULL);
    basis_contract(basis, 1, e->n_dofs, width, 1, data, values);
    if (gradients) basis_contract(slopes, e->cell->dim, e->n_dofs, width, 1, data, gradients);
}
