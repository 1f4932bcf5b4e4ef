/* What the bases, nodes and rules of simplices are made of. */
#pragma once

#include "element/basis_1d.h"

/** A polynomial's value and gradient at one point. */
typedef struct {
    double value, gradient[3];
} jet;

jet jet_product(jet a, jet b);

/** out[k] = scale^k P_k(z / scale) for k = 0 to n, where P_k is Jacobi's polynomial for the weight
 *  (1 - z)^alpha on [-1, 1]. Nothing is divided by `scale`, so this holds at a collapsed corner too. */
void jacobi_scaled(int alpha, int n, jet z, jet scale, jet *out);

/** The Gauss rule of n points for the weight (1 - x)^alpha on [0, 1]. */
rule jacobi_rule(int alpha, int n);

/** The barycentric coordinates of the recursive Gauss-Lobatto node with `count` barycentric indices, whose
 *  sum is the degree (T. Isaac, "Recursive, parameter-free, explicitly defined interpolation nodes for
 *  simplices", 2020). */
void simplex_node(int count, const int *indices, double *coordinates);
