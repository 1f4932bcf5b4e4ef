/* The multilinear map through the corners of a tensor-product cell. */
#pragma once

#include "setup/geometry.h"

/** x is the sum over m of at[m] times the product of those xi_a for which bit a is set in m. */
typedef struct {
    int count;
    vec3 at[8];
} monomials;

/** Without the cell's origin. */
static inline monomials multilinear_map(const cell_geometry *cell)
{
    monomials map = {.count = 1 << cell->dim};
    for (int m = 0; m < map.count; m++)
        map.at[m] = geometry_node(cell, element_corner_node(cell->element, m));
    for (int a = 0; a < 3; a++)
        for (int m = 0; m < 8; m++)
            if (m >> a & 1 && a < cell->dim) map.at[m] = vec3_minus(map.at[m], map.at[m - (1 << a)]);
    return map;
}

static inline jacobian multilinear_centre_jacobian(const cell_geometry *cell)
{
    const monomials map = multilinear_map(cell);
    jacobian j = {.column[2].x[2] = 1};
    for (int a = 0; a < cell->dim; a++) {
        const int own = 1 << a, b = 1 << (a + 1) % 3, c = 1 << (a + 2) % 3;
        const vec3 mixed = vec3_add(map.at[own + b], 1, map.at[own + c]);
        j.column[a] = vec3_add(vec3_add(map.at[own], 0.5, mixed), 0.25, map.at[7]);
    }
    return j;
}

/** For each coordinate, raises `curved` to the largest distance of a node from the multilinear map, and
 *  `twisted` to the largest coefficient of that map which an affine one lacks. */
static inline void multilinear_gaps(const cell_geometry *cell, vec3 *curved, vec3 *twisted)
{
    const element *e = cell->element;
    const monomials map = multilinear_map(cell);
    for (int node = 0; node < e->n_dofs && e->degree > 1; node++) {
        double products[8] = {1};
        for (int a = 0; a < 3; a++)
            for (int m = 0; m < 1 << a; m++)
                products[m + (1 << a)] = products[m] * e->lattice[node][a] / e->degree;
        vec3 gap = geometry_node(cell, node);
        for (int m = 0; m < 8; m++) gap = vec3_add(gap, -products[m], map.at[m]);
        raise_to_gap(curved, gap);
    }
    for (int m = 3; m < 8; m++)
        if (m != 4) raise_to_gap(twisted, map.at[m]);
}
