#include "precondition/tensor/halves.h"

#include <math.h>

static int covers_along(const cell_placement *where, int axis)
{
    if (where->axes.column[axis].x[axis] == 1) return COVERS_WHOLE;
    return where->start.x[axis] == 0 ? COVERS_LOWER : COVERS_UPPER;
}

void halves_tabulate(const rule *fine, const rule *coarse, double *tables)
{
    const prolongation_sizes sizes = {.fine = fine->n, .coarse = coarse->n};
    for (int covers = 0; covers < COVERS_COUNT; covers++) {
        double points[BASIS_MAX];
        for (int i = 0; i < fine->n; i++)
            points[i] = covers == COVERS_WHOLE ? fine->x[i] : (fine->x[i] + (covers == COVERS_UPPER)) / 2;
        basis_tabulate(coarse, fine->n, points, tables + prolongation_table(sizes, covers), NULL);
    }
    for (int upper = 0; upper < 2; upper++)
        basis_half(coarse, upper, tables + prolongation_half_table(sizes, upper));
}

uint16_t halves_placement(const cell_placement *where, int dim, unsigned mask)
{
    for (int a = 0; a < dim; a++) mask |= (unsigned)covers_along(where, a) << PLACEMENT_BIT(a);
    return (uint16_t)mask;
}

bool halves_couple(prolongation_sizes sizes, const double *tables, unsigned placement, int fine_node,
                   int coarse_node)
{
    for (int a = 0; a < sizes.axes; a++, fine_node /= sizes.fine, coarse_node /= sizes.coarse) {
        const double *table = tables + prolongation_table(sizes, (int)(placement >> PLACEMENT_BIT(a) & 3));
        if (table[fine_node % sizes.fine * sizes.coarse + coarse_node % sizes.coarse] == 0) return false;
    }
    return true;
}

static void fill_shares(const rule *fine, const rule *coarse, double start, double length, double *shares)
{
    double lower = 0;
    for (int i = 0; i < coarse->n; i++) {
        const double upper = lower + coarse->w[i];
        double from = start;
        for (int j = 0; j < fine->n; j++) {
            const double to = from + length * fine->w[j];
            shares[i * fine->n + j] = fmax(0, fmin(upper, to) - fmax(lower, from));
            from = to;
        }
        lower = upper;
    }
}

void interval_shares_fill(const rule *fine, const rule *coarse, interval_shares *out)
{
    out->fine_points = fine->n;
    out->coarse_points = coarse->n;
    for (int covers = 0; covers < COVERS_COUNT; covers++)
        fill_shares(fine, coarse, covers == COVERS_UPPER ? 0.5 : 0, covers == COVERS_WHOLE ? 1 : 0.5,
                    out->shares[covers]);
}

void interval_shares_add(interval_shares *work, const cell_domain *domain, sumac_index row,
                         const cell_placement *where, const double *values, double *sums)
{
    const int dim = domain->mesh->dim - (domain->faces != NULL);
    const int n = work->fine_points, m = work->coarse_points;
    for (int q = 0; q < int_power(n, dim); q++) work->buffers[0][q] = values ? values[q] : 1;
    for (int a = 0; a < dim; a++) {
        /* A face's cell has its axes permuted, so that the last one takes the place of the normal's. */
        const int axis = domain->faces && a == domain->faces[row].side / 2 ? dim : a;
        basis_contract(work->shares[covers_along(where, axis)], m, n, int_power(m, a),
                       int_power(n, dim - 1 - a), work->buffers[a & 1], work->buffers[~a & 1]);
    }
    for (int q = 0; q < int_power(m, dim); q++) sums[q] += work->buffers[dim & 1][q];
}
