/* What the bases, nodes and rules of simplices, prisms and pyramids are made of. */
#pragma once

#include "element/basis_1d.h"
#include "element/reference_cell.h"

/** A function's value and gradient at one point. */
typedef struct {
    double value, gradient[3];
} jet;

static inline jet jet_product(jet a, jet b)
{
    jet product = {.value = a.value * b.value};
    for (int i = 0; i < 3; i++) product.gradient[i] = a.gradient[i] * b.value + a.value * b.gradient[i];
    return product;
}

/** Makes `factor` times `a` one function of a basis. */
static inline void jet_store(double factor, jet a, int function, double *values, double (*gradients)[3])
{
    values[function] = factor * a.value;
    for (int i = 0; i < 3; i++) gradients[function][i] = factor * a.gradient[i];
}

/** out[k] = scale^k P_k(z / scale) for k = 0 to n, where P_k is Jacobi's polynomial for the weight
 *  (1 - z)^alpha on [-1, 1]. Nothing is divided by `scale`, so this holds at a collapsed corner too. */
void jacobi_scaled(int alpha, int n, jet z, jet scale, jet *out);

/** The same without a scale, for one coordinate of x in [0, 1]. */
void jacobi_along(int axis, const double x[3], int alpha, int n, jet *out);

/** A product of Gauss-Jacobi rules on the cube, collapsed onto the shape; see reference_cell.rule. */
int collapsed_rule(const reference_cell *shape, int degree, double (*points)[3], double *weights);

/** The points of a simplex's rule whose barycentric coordinates are permutations of each other. */
typedef struct {
    int degree;    /* of the rule */
    double weight; /* of each point */
    double coordinates[4];
} orbit;

/** The orbits of rules of rising degree. A degree of 0 ends each list. */
extern const orbit triangle_orbits[], tetrahedron_orbits[];

/** The first rule in the list that is exact to the degree, or else the collapsed rule. */
int simplex_rule(const reference_cell *shape, const orbit *list, int degree, double (*points)[3],
                 double *weights);

/** The recursive Gauss-Lobatto node of a simplex (T. Isaac, "Recursive, parameter-free, explicitly defined
 *  interpolation nodes for simplices", 2020); see reference_cell.lobatto_node. */
void simplex_node(int dim, int degree, const int *lattice, double x[3]);
