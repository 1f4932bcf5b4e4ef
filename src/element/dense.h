/* A nodal basis that is no tensor product, as combinations of its shape's orthonormal basis. */
#pragma once

#include "element/element.h"

enum {
    DENSE_MAX_DEGREE_3D = 10, /* the cost of the tables grows with the ninth power of the degree */
    DENSE_MAX_DOFS =
        (DENSE_MAX_DEGREE_3D + 1) * (DENSE_MAX_DEGREE_3D + 1) * (DENSE_MAX_DEGREE_3D + 2) / 2 /* a prism's */
};

/** Sets e->coefficients from the nodes, by inverting their Vandermonde matrix. */
sumac_status dense_find_coefficients(element *e);

/** See element_family. As with a tensor product, the values are exactly 0 and 1 at a corner, and on a side
 *  exactly 0 for the nodes off that side. */
void dense_tabulate(const element *e, const double x[3], double *values, double *gradients, int64_t stride);

void dense_evaluate_at(const element *e, const double x[3], int width, const double *data, double *values,
                       double *gradients);
