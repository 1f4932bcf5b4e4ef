/* The measures of a straight-sided hexahedron in closed form, from its corners x[0 .. 8) with x[0] = 0. */
#pragma once

#include "mesh/tensor/corners.h"

static inline double triple_product(vec3 a, vec3 b, vec3 c)
{
    return jacobian_determinant(&(jacobian){{a, b, c}});
}

/** From the diagonals of the faces at corners 0 and 7. */
static inline double hexahedron_volume(const vec3 *x)
{
    const vec3 a = vec3_minus(x[7], x[1]), b = vec3_minus(x[7], x[2]), c = vec3_minus(x[7], x[4]);
    const double volume = triple_product(vec3_add(a, 1, x[6]), b, x[3]) +
                          triple_product(x[6], vec3_add(b, 1, x[5]), c) +
                          triple_product(a, x[5], vec3_add(c, 1, x[3]));
    return volume / 12;
}

/** The least scaled Jacobian at the corners. */
static inline double hexahedron_quality(const vec3 *x)
{
    vec3 edges[12]; /* edge 4a + k joins the corners k of the two sides across axis a */
#pragma GCC unroll 12
    for (int edge = 0; edge < 12; edge++)
        edges[edge] = vec3_unit(
            vec3_minus(x[side_corner(edge / 4 * 2 + 1, edge % 4)], x[side_corner(edge / 4 * 2, edge % 4)]));
    double least = 1;
#pragma GCC unroll 8
    for (int k = 0; k < 8; k++) {
        const double scaled = triple_product(edges[edge_through(3, k, 0)], edges[edge_through(3, k, 1)],
                                             edges[edge_through(3, k, 2)]);
        least = scaled < least ? scaled : least;
    }
    return least > 0 ? least : 0;
}
