/* Quadrature rules on a reference cell, or on one of its sides. */
#pragma once

#include "element/basis_1d.h"
#include "element/reference_cell.h"

enum {
    WHOLE_CELL = -1 /* in place of a side's number */
};

/** The weights are positive, and sum to the measure of the reference cell, or of the side's own. On a tensor
 *  shape the points are a grid, and count x fastest. Starts zeroed. */
typedef struct {
    const reference_cell *shape;
    int side; /* or WHOLE_CELL */
    int n_points;
    double *points;  /* [n_points][3], in the cell's coordinates; owned */
    double *weights; /* owned */
    rule line;       /* the 1D rule of the kind and degree, which is the factor on a tensor shape */
} quadrature;

/** The degree to which a 1D rule of n points is exact. On any shape, "n points" asks for this degree. */
static inline int quadrature_degree_of(sumac_quadrature kind, int n)
{
    return kind == SUMAC_LOBATTO ? 2 * n - 3 : 2 * n - 1;
}

/** A rule on a side, or on the WHOLE_CELL, that is exact for polynomials of a degree; on a tensor shape, of
 *  that degree in each direction. On a prism the degree holds for x and y together and for z apart, and on a
 * pyramid for each axis of the collapsed cube. Only tensor shapes have Lobatto rules. A failure leaves `out`
 * zeroed. */
sumac_status quadrature_on_side(const reference_cell *shape, int side, sumac_quadrature kind, int degree,
                                quadrature *out);

static inline sumac_status quadrature_create(const reference_cell *shape, sumac_quadrature kind, int degree,
                                             quadrature *out)
{
    return quadrature_on_side(shape, WHOLE_CELL, kind, degree, out);
}

void quadrature_free(quadrature *q);
