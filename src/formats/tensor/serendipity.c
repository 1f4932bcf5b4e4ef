/* A serendipity map is the transfinite blend of the cell's edges: the sum over the axes of the blend of the
 * edges along that axis, less dim - 1 times the blend of the corners. */
#include "formats/entities.h"

/* Adds `factor` times the node `local`, blended linearly from the cell's sides along the axes in `axes`. */
static void add_blend(const element *geometry, const double *points, const int64_t *nodes, int local,
                      int axes, double factor, long double *x)
{
    const int dim = geometry->cell->dim, p = geometry->degree;
    for (int ends = 0; ends <= axes; ends++) {
        if (ends & ~axes) continue;
        long double weight = factor;
        int source = local;
        for (int a = 0, step = 1; a < dim; a++, step *= p + 1) {
            if (!(axes >> a & 1)) continue;
            const int position = geometry->lattice[local][a], upper = ends >> a & 1;
            weight *= (long double)(upper ? position : p - position) / p;
            source += (upper * p - position) * step;
        }
        for (int a = 0; a < dim; a++) x[a] += weight * points[nodes[source] * dim + a];
    }
}

void tensor_serendipity(const element *geometry, const double *points, const int64_t *nodes, int local,
                        double *x)
{
    const int dim = geometry->cell->dim, all_axes = (1 << dim) - 1;
    /* The extra digits make two cells round the nodes of their face alike, in any order of summing. */
    long double sum[3] = {0};
    for (int a = 0; a < dim; a++) add_blend(geometry, points, nodes, local, all_axes & ~(1 << a), 1, sum);
    add_blend(geometry, points, nodes, local, all_axes, 1 - dim, sum);
    for (int a = 0; a < dim; a++) x[a] = (double)sum[a];
}
