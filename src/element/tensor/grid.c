#include "element/tensor/grid.h"

void grid_rule(int dim, const rule *line, double (*points)[3], double *weights)
{
    for (int q = 0; q < grid_size(dim, line->n); q++) {
        weights[q] = 1;
        for (int a = 0, rest = q; a < dim; a++, rest /= line->n) {
            points[q][a] = line->x[rest % line->n];
            weights[q] *= line->w[rest % line->n];
        }
    }
}

/* The 1D basis at each coordinate of a point. An axis beyond the cell's has the one function 1. */
typedef struct {
    int n[3];
    double value[3][BASIS_MAX], slope[3][BASIS_MAX];
} point_factors;

static inline void find_factors(const element *e, const double x[3], point_factors *f)
{
    for (int a = 0; a < 3; a++) {
        f->n[a] = a < e->cell->dim ? e->degree + 1 : 1;
        f->value[a][0] = f->n[a] == 1 ? 1 : 1 - x[a];
        f->slope[a][0] = f->n[a] == 1 ? 0 : -1;
        f->value[a][1] = f->n[a] == 1 ? 0 : x[a];
        f->slope[a][1] = 1;
        if (f->n[a] > 2) basis_tabulate(e->tensor, 1, &x[a], f->value[a], f->slope[a]);
    }
}

void grid_tabulate(const element *e, const double x[3], double *values, double *gradients, int64_t stride)
{
    point_factors f;
    find_factors(e, x, &f);
    for (int along = values ? -1 : 0; along < (gradients ? e->cell->dim : 0); along++) {
        double *out = along < 0 ? values : gradients + along * stride;
        for (int dof = 0; dof < e->n_dofs; dof++) {
            out[dof] = 1;
            for (int a = 0; a < 3; a++) out[dof] *= (a == along ? f.slope : f.value)[a][e->lattice[dof][a]];
        }
    }
}

static inline __attribute__((always_inline)) void sum_at_point(const point_factors *f, const int n[3],
                                                               int dim, int width, const double *data,
                                                               double *restrict values,
                                                               double *restrict gradients)
{
    for (int c = 0; c < width; c++) {
        const double *node = data + c;
        double value = 0, gradient[3] = {0};
        for (int k = 0; k < n[2]; k++)
            for (int j = 0; j < n[1]; j++) {
                double line = 0, tangent = 0;
                for (int i = 0; i < n[0]; i++, node += width) {
                    line += f->value[0][i] * *node;
                    tangent += f->slope[0][i] * *node;
                }
                value += f->value[1][j] * f->value[2][k] * line;
                gradient[0] += f->value[1][j] * f->value[2][k] * tangent;
                gradient[1] += f->slope[1][j] * f->value[2][k] * line;
                gradient[2] += f->value[1][j] * f->slope[2][k] * line;
            }
        values[c] = value;
        for (int a = 0; gradients && a < 3 && a < dim; a++) gradients[a * width + c] = gradient[a];
    }
}

void grid_evaluate_at(const element *e, const double x[3], int width, const double *data, double *values,
                      double *gradients)
{
    point_factors f;
    find_factors(e, x, &f);
    /* Unrolled for the map of a straight-sided hexahedron, which searches call often. */
    if (f.n[2] == 2 && width == 3)
        sum_at_point(&f, (const int[]){2, 2, 2}, 3, 3, data, values, gradients);
    else
        sum_at_point(&f, f.n, e->cell->dim, width, data, values, gradients);
}

void element_tables_on_grid(const element *e, const rule *axes, element_tables *out)
{
    out->element = e;
    out->n_points = 1;
    out->dense = NULL;
    for (int a = 0; a < e->cell->dim; a++) {
        out->n_points *= out->n_along[a] = axes[a].n;
        basis_tabulate(e->tensor, axes[a].n, axes[a].x, out->factors[a][0], out->factors[a][1]);
    }
}

void grid_tables(const element *e, const rule *line, int side, element_tables *out)
{
    rule axes[3] = {*line, *line, *line};
    if (side != WHOLE_CELL) axes[side / 2] = (rule){.n = 1, .x = {side % 2}};
    element_tables_on_grid(e, axes, out);
}

/* Room for the result of each contraction but the last. */
int64_t grid_scratch_size(const element_tables *tables, int width)
{
    int64_t size = (int64_t)width * tables->element->n_dofs, total = 0;
    for (int a = 0; a < tables->element->cell->dim - 1; a++)
        total += size = size / tables->element->tensor->n * tables->n_along[a];
    return total;
}

void grid_evaluate(const element_tables *tables, int along, int width, const double *data, double *out,
                   double *scratch)
{
    const int dim = tables->element->cell->dim, n = tables->element->tensor->n;
    for (int a = 0, inner = width; a < dim; a++) {
        const int outer = int_power(n, dim - 1 - a);
        double *to = a == dim - 1 ? out : scratch;
        basis_contract(tables->factors[a][a == along], tables->n_along[a], n, inner, outer, data, to);
        inner *= tables->n_along[a];
        if (a < dim - 1) scratch += (int64_t)inner * outer;
        data = to;
    }
}
