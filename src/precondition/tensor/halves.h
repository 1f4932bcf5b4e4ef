/* Along each axis a fine tensor cell covers the whole of its coarse one, or a half. So three 1D tables serve
 * all cells, both to interpolate and to average. */
#pragma once

#include "kernels/prolongation/arguments.h"
#include "mesh/split.h"
#include "setup/domain.h"

/** Fills the tables of a prolongation between two sets of 1D nodes. */
void halves_tabulate(const rule *fine, const rule *coarse, double *tables);

/** `mask` is the coarse cell's. */
uint16_t halves_placement(const cell_placement *where, int dim, unsigned mask);

bool halves_couple(prolongation_sizes sizes, const double *tables, unsigned placement, int fine_node,
                   int coarse_node);

/** Along an axis, each quadrature point stands for an interval as long as its weight. A share is the length
 * that the intervals of a fine and a coarse point have in common. */
typedef struct {
    int fine_points, coarse_points;                     /* in each direction */
    double shares[COVERS_COUNT][BASIS_MAX * BASIS_MAX]; /* [covers][coarse][fine] */
    double buffers[2][BASIS_MAX * BASIS_MAX * BASIS_MAX];
} interval_shares;

void interval_shares_fill(const rule *fine, const rule *coarse, interval_shares *out);

/** Adds `values`, or with NULL ones, at the points of a fine row to those of its coarse row, by their shares.
 */
void interval_shares_add(interval_shares *work, const cell_domain *domain, sumac_index row,
                         const cell_placement *where, const double *values, double *sums);
