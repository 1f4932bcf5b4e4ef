/* Tensor polynomials on [0, 1]^3 in the Bernstein basis, whose coefficients bound their values. */
#pragma once

#include "mesh/cell.h"

enum {
    BERNSTEIN_MAX = 3 * MESH_MAX_DEGREE, /* coefficients along an axis */
    BERNSTEIN_DEPTH = 48                 /* halvings of a box */
};

typedef struct {
    int n[3];  /* degree + 1 */
    double *c; /* [n[2]][n[1]][n[0]], borrowed */
} bernstein;

static inline int bernstein_size(const bernstein *p)
{
    return p->n[0] * p->n[1] * p->n[2];
}

/** The number of coefficients with one degree along `dim` axes. */
static inline int bernstein_size_of(int dim, int degree)
{
    return int_power(degree + 1, dim);
}

/** A grid of n equally spaced nodes along each of `dim` axes, x fastest. */
typedef struct {
    int dim, n;
    double from_nodes[(MESH_MAX_DEGREE + 1) * (MESH_MAX_DEGREE + 1)]; /* in 1D: [coefficient][node] */
} bernstein_grid;

void bernstein_grid_fill(int dim, int n, bernstein_grid *grid);

/** Replaces values at the grid's nodes by the coefficients of the polynomial through them. */
void bernstein_interpolate(const bernstein_grid *grid, vec3 *values);

/** Sets slopes[axis][coordinate] to the derivatives of the map through `nodes`, over its degree, and returns
 * the sums of their coefficients. It overwrites `nodes`. */
jacobian bernstein_differentiate(const bernstein_grid *grid, vec3 *nodes, bernstein slopes[3][3]);

/** Divides by 1 - x along an axis. The polynomial must vanish at x = 1. */
void bernstein_deflate(bernstein *p, int axis);

/** Multiplies (power 1) or divides (-1) the coefficients by their binomials. In the weighted form a product
 *  of polynomials is a convolution. */
void bernstein_weigh(bernstein *p, int power);

/** Gives `product` the size of a b, and zeroes it. */
void bernstein_start_product(const bernstein *a, const bernstein *b, bernstein *product);

/** product += sign a b, all in the weighted form. */
void bernstein_add_product(double sign, const bernstein *a, const bernstein *b, bernstein *product);

/** Whether the polynomial falls below `floor` anywhere. Its coefficients are overwritten, and need room for
 *  BERNSTEIN_DEPTH further copies behind them. */
bool bernstein_falls_below(bernstein p, double floor);
