#include "mesh/tensor/bernstein.h"

#include <string.h>

/* Bounds tighten fourfold with each halving, so only a polynomial that lies on the floor along a whole curved
 * surface uses up this many boxes. It then counts as not below. */
enum {
    MOST_BOXES = 20000
};

static void binomials(int n, double *row)
{
    row[0] = 1;
    for (int k = 1; k < n; k++) row[k] = row[k - 1] * (n - k) / k;
}

void bernstein_grid_fill(int dim, int n, bernstein_grid *grid)
{
    grid->dim = dim;
    grid->n = n;
    double weights[BERNSTEIN_MAX];
    binomials(n, weights);
    for (int node = 0; node < n; node++) {
        /* A Lagrange polynomial is a product of linear factors, each known by its values at 0 and 1. */
        double product[BERNSTEIN_MAX] = {1};
        for (int other = 0; other < n; other++) {
            if (other == node) continue;
            const double at_0 = (double)other / (other - node),
                         at_1 = (double)(other - n + 1) / (other - node);
            for (int i = n - 1; i >= 0; i--) product[i] = product[i] * at_0 + (i ? product[i - 1] * at_1 : 0);
        }
        for (int i = 0; i < n; i++) grid->from_nodes[i * n + node] = product[i] / weights[i];
    }
}

void bernstein_interpolate(const bernstein_grid *grid, vec3 *values)
{
    const int n = grid->n;
    vec3 spare[MESH_MAX_NODES];
    for (int a = 0; n > 2 && a < grid->dim; a++) {
        basis_contract(grid->from_nodes, n, n, 3 * int_power(n, a), int_power(n, grid->dim - 1 - a),
                       (const double *)values, (double *)spare);
        memcpy(values, spare, int_power(n, grid->dim) * sizeof *values);
    }
}

static inline __attribute__((always_inline)) jacobian subtract_neighbours(int dim, int n, const vec3 *nodes,
                                                                          bernstein slopes[3][3])
{
    jacobian sums = {.column[2].x[2] = dim == 2};
#pragma GCC unroll 3
    for (int a = 0, stride = 1; a < dim; a++, stride *= n) {
        const int counts[3] = {n - (a == 0), n - (a == 1), dim == 3 ? n - (a == 2) : 1};
        for (int x = 0; x < 3; x++) memcpy(slopes[a][x].n, counts, sizeof counts);
        int term = 0;
        for (int k = 0; k < counts[2]; k++)
            for (int j = 0; j < counts[1]; j++)
                for (int i = 0; i < counts[0]; i++, term++) {
                    const vec3 *node = &nodes[(k * n + j) * n + i];
                    const vec3 step = vec3_minus(node[stride], node[0]);
                    for (int x = 0; x < 3; x++) slopes[a][x].c[term] = step.x[x];
                    sums.column[a] = vec3_add(sums.column[a], 1, step);
                }
    }
    return sums;
}

jacobian bernstein_differentiate(const bernstein_grid *grid, vec3 *nodes, bernstein slopes[3][3])
{
    if (grid->dim == 3 && grid->n == 2) return subtract_neighbours(3, 2, nodes, slopes); /* unrolled */
    bernstein_interpolate(grid, nodes);
    return subtract_neighbours(grid->dim, grid->n, nodes, slopes);
}

void bernstein_weigh(bernstein *p, int power)
{
    if (p->n[0] <= 2 && p->n[1] <= 2 && p->n[2] <= 2) return;
    double rows[3][BERNSTEIN_MAX];
    for (int a = 0; a < 3; a++) binomials(p->n[a], rows[a]);
    double *c = p->c;
    for (int k = 0; k < p->n[2]; k++)
        for (int j = 0; j < p->n[1]; j++)
            for (int i = 0; i < p->n[0]; i++, c++) {
                const double weight = rows[0][i] * rows[1][j] * rows[2][k];
                *c = power > 0 ? *c * weight : *c / weight;
            }
}

void bernstein_start_product(const bernstein *a, const bernstein *b, bernstein *product)
{
    for (int axis = 0; axis < 3; axis++) product->n[axis] = a->n[axis] + b->n[axis] - 1;
    memset(product->c, 0, bernstein_size(product) * sizeof *product->c);
}

static void add_shifted(double factor, const bernstein *term, const int *n, double *sum)
{
    const double *c = term->c;
    for (int k = 0; k < term->n[2]; k++)
        for (int j = 0; j < term->n[1]; j++)
            for (int i = 0; i < term->n[0]; i++) sum[(k * n[1] + j) * n[0] + i] += factor * *c++;
}

void bernstein_add_product(double sign, const bernstein *a, const bernstein *b, bernstein *product)
{
    const int *n = product->n;
    const double *c = a->c;
    for (int k = 0; k < a->n[2]; k++)
        for (int j = 0; j < a->n[1]; j++)
            for (int i = 0; i < a->n[0]; i++)
                add_shifted(sign * *c++, b, n, &product->c[(k * n[1] + j) * n[0] + i]);
}

static int stride_of(const bernstein *p, int axis)
{
    return (axis > 0 ? p->n[0] : 1) * (axis > 1 ? p->n[1] : 1);
}

void bernstein_deflate(bernstein *p, int axis)
{
    const int stride = stride_of(p, axis), degree = p->n[axis] - 1, size = bernstein_size(p);
    double *out = p->c;
    for (int plane = 0; plane < size; plane += (degree + 1) * stride)
        for (int k = 0; k < degree; k++) {
            const double factor = (double)degree / (degree - k);
            for (int i = 0; i < stride; i++) *out++ = factor * p->c[plane + k * stride + i];
        }
    p->n[axis] = degree;
}

/** The coefficients at the corners are values. */
static bool a_corner_is_below(const bernstein *p, double floor)
{
    for (int corner = 0; corner < 8; corner++) {
        int i = 0;
        for (int a = 0; a < 3; a++) i += (corner >> a & 1) * (p->n[a] - 1) * stride_of(p, a);
        if (p->c[i] < floor) return true;
    }
    return false;
}

/** Second differences measure how far the coefficients lie from the values. */
static int most_bent_axis(const bernstein *p)
{
    int best = 0;
    double most = 0;
    for (int axis = 0; axis < 3; axis++) {
        const int stride = stride_of(p, axis);
        for (int i = 0; i < bernstein_size(p); i++) {
            if (i / stride % p->n[axis] < 2) continue;
            const double bend = fabs(p->c[i] - 2 * p->c[i - stride] + p->c[i - 2 * stride]);
            if (bend <= most) continue;
            most = bend;
            best = axis;
        }
    }
    return best;
}

/** De Casteljau's algorithm: `p` becomes its upper half. */
static void halve(bernstein *p, int axis, double *lower)
{
    const int stride = stride_of(p, axis), n = p->n[axis];
    for (int plane = 0; plane < bernstein_size(p); plane += n * stride)
        for (int first = plane; first < plane + stride; first++)
            for (int step = 0; step < n; step++) {
                lower[first + step * stride] = p->c[first];
                for (int i = first; i < first + (n - 1 - step) * stride; i += stride)
                    p->c[i] = (p->c[i] + p->c[i + stride]) / 2;
            }
}

bool bernstein_falls_below(bernstein p, double floor)
{
    double *const stack = p.c;
    const int64_t size = bernstein_size(&p);
    int depths[BERNSTEIN_DEPTH + 1] = {0};
    for (int top = 0, boxes = 0; top >= 0 && boxes < MOST_BOXES; boxes++) {
        p.c = stack + top * size;
        if (a_corner_is_below(&p, floor)) return true;
        bool may_be_below = false;
        for (int i = 0; !may_be_below && i < size; i++) may_be_below = p.c[i] < floor;
        if (depths[top] == BERNSTEIN_DEPTH || !may_be_below) {
            top--;
            continue;
        }
        halve(&p, most_bent_axis(&p), p.c + size);
        depths[top + 1] = ++depths[top];
        top++;
    }
    return false;
}
