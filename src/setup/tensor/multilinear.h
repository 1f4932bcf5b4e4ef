/* The multilinear map through the corners of a tensor-product cell. */
#pragma once

#include <math.h>

#include "setup/geometry.h"

/** x_i is the sum over m of at[m][i] times the product of those xi_a for which bit a is set in m. */
typedef struct {
    int count;
    double at[MAX_CORNERS][3];
} monomials;

/** Without the cell's origin. */
static inline monomials multilinear_map(const cell_geometry *cell)
{
    const int dim = cell->dim;
    monomials map = {.count = 1 << dim};
    for (int m = 0; m < map.count; m++)
        for (int i = 0; i < dim; i++)
            map.at[m][i] = cell->nodes[element_corner_node(cell->element, m) * dim + i];
    for (int a = 0; a < 3; a++)
        for (int m = 0; m < 8; m++)
            for (int i = 0; i < 3 && m >> a & 1 && a < dim; i++) map.at[m][i] -= map.at[m - (1 << a)][i];
    return map;
}

static inline matrix3 multilinear_centre_tangents(const cell_geometry *cell)
{
    const monomials map = multilinear_map(cell);
    matrix3 t = {{{0}, {0}, {0, 0, 1}}};
    for (int a = 0; a < cell->dim; a++) {
        const int own = 1 << a, b = 1 << (a + 1) % 3, c = 1 << (a + 2) % 3;
        for (int i = 0; i < cell->dim; i++)
            t.at[a][i] = map.at[own][i] + (map.at[own + b][i] + map.at[own + c][i]) / 2 + map.at[7][i] / 4;
    }
    return t;
}

/** For each coordinate, raises `curved` to the largest distance of a node from the multilinear map, and
 *  `twisted` to the largest coefficient of that map which an affine one lacks. */
static inline void multilinear_gaps(const cell_geometry *cell, double curved[3], double twisted[3])
{
    const element *e = cell->element;
    const monomials map = multilinear_map(cell);
    for (int node = 0; node < e->n_dofs && e->degree > 1; node++) {
        double products[8] = {1};
        for (int a = 0; a < 3; a++)
            for (int m = 0; m < 1 << a; m++)
                products[m + (1 << a)] = products[m] * e->lattice[node][a] / e->degree;
        for (int i = 0; i < cell->dim; i++) {
            double gap = cell->nodes[node * cell->dim + i];
            for (int m = 0; m < 8; m++) gap -= products[m] * map.at[m][i];
            if (fabs(gap) > curved[i]) curved[i] = fabs(gap);
        }
    }
    for (int m = 3; m < 8; m++)
        for (int i = 0; i < 3 && m != 4; i++)
            if (fabs(map.at[m][i]) > twisted[i]) twisted[i] = fabs(map.at[m][i]);
}
