/* One-dimensional nodes, quadrature and Lagrange tables, all on [0, 1]. */
#pragma once

#include "core/status.h"

enum {
    BASIS_MAX = SUMAC_MAX_POINTS, /* the most nodes or points in a direction */
    NEWTON_STEPS = 8 /* for the points of a rule: each doubles the digits, and the first guess has one */
};

/** Points in rising order, mirrored exactly about 1/2, with weights that sum to 1. */
typedef struct {
    int n;
    double x[BASIS_MAX];
    double w[BASIS_MAX];
} rule;

/** Needs 1 <= n <= BASIS_MAX, and n >= 2 for Lobatto. The nodes of degree p are Lobatto's p + 1 points. */
rule rule_create(sumac_quadrature kind, int n);

/** The same for a caller's options: checks them, and takes degree + 1 points for 0. */
sumac_status rule_from_options(sumac_quadrature kind, int n, int degree, rule *out);

/** n >= 2 equally spaced points from 0 to 1, the nodes of a mesh's geometry. The weights are zero. */
rule rule_equispaced(int n);

/** The Lagrange polynomials through `nodes`, and their derivatives, at `n_points` places. Both tables are
 *  [point][node]; either may be NULL. At a node the values are exactly 0 and 1. */
void basis_tabulate(const rule *nodes, int n_points, const double *points, double *values,
                    double *derivatives);

/** [fine node][node]: interpolates from `nodes` onto their images in the lower (0) or upper (1) half. */
void basis_half(const rule *nodes, int upper, double *values);

/** With the tables of n polynomials at n or more points, finds W, [mode][node], and the eigenvalues L for
 * which the mass matrix is W^T W and the stiffness matrix W^T L W. The first (n + 1) / 2 modes are even about
 * 1/2, and the others odd. */
void basis_modes(const rule *points, int n, const double *values, const double *derivatives, double *to_modes,
                 double *eigenvalues);

/** Applies `table`, [rows][columns], to `in`, [outer][columns][inner]. `out` is [outer][rows][inner]. */
void basis_contract(const double *table, int rows, int columns, int inner, int outer, const double *in,
                    double *out);
