/* Finite elements: a basis on a reference cell, and which entity each of its DoFs belongs to. */
#pragma once

#include <sumac/space.h>

#include "element/quadrature.h"

enum {
    ELEMENT_MAX_DOFS = (SUMAC_MAX_DEGREE + 1) * (SUMAC_MAX_DEGREE + 1) * (SUMAC_MAX_DEGREE + 1)
};

/** How values go from the reference cell to a cell of the mesh. */
enum {
    MAPPING_IDENTITY
};

/** The DoFs inside one entity. The cells that share the entity agree on their order: in a cell that meets it
 *  in orientation o (see reference_cell), the m-th has the local index dofs[o * count + m]. */
typedef struct {
    int count;
    int *dofs; /* [n_orientations][count]; on a tensor shape the first `count` rise */
} entity_dofs;

/** On a tensor shape the local indices count x fastest. On others they go entity by entity: the corners, the
 *  edges, the faces, the interior. All arrays are owned. */
typedef struct element {
    const reference_cell *cell;
    int family, degree, n_dofs, value_size, mapping;
    entity_dofs entity_dofs[4][MAX_EDGES]; /* [dimension][entity] */
    double (*nodes)[3];                    /* [n_dofs]: each DoF is the value at its node */
    int (*lattice)[3];    /* [n_dofs]: equal spacing would put the node at lattice / degree */
    rule *tensor;         /* the 1D nodes if the basis is a tensor product, or else NULL */
    double *coefficients; /* or else [function of the shape's orthonormal basis][DoF] */
} element;

/** What a family's file defines. */
typedef struct {
    int lowest_degree;
    /** Fills an element that has only its cell, family and degree. After a failure it is destroyed. */
    sumac_status (*build)(element *e);
    /** The basis at one point; see element_tabulate. Gradients along different axes are `stride` apart. */
    void (*tabulate)(const element *e, const double x[3], double *values, double *gradients, int64_t stride);
} element_family;

/* The table of families: the public sumac_family, and the constant that one file defines. */
#define ELEMENT_FAMILY_TABLE(ROW) ROW(SUMAC_LAGRANGE, lagrange_family)

enum {
    ELEMENT_EQUISPACED = -1 /* in place of a family: Lagrange with equally spaced nodes, which no space has */
};

/** Checks a caller's family and degree, and replaces a degree of 0 by the family's lowest. */
sumac_status element_check_options(int64_t family, int *degree);

/** Does not check the family and degree, but refuses a degree past the shape's limit. Sets `out` to NULL on
 * failure. */
sumac_status element_create(const reference_cell *shape, int family, int degree, const element **out);

/** The element in which meshes and files describe the map of a cell. */
static inline sumac_status element_create_geometry(const reference_cell *shape, int degree,
                                                   const element **out)
{
    return element_create(shape, ELEMENT_EQUISPACED, degree, out);
}

void element_destroy(const element *e);

/** The number of nodes of a Lagrange element. */
int lagrange_size(const reference_cell *shape, int degree);

/** The local index of the node at a point of the lattice in the cell. */
int element_node_at(const element *e, const int lattice[3]);

static inline int element_corner_node(const element *e, int corner)
{
    return e->entity_dofs[0][corner].dofs[0];
}

/** About how many DoFs each cell adds to a large mesh, and at least 1. */
int element_added_dofs(const element *e);

/** Lists the local indices of the DoFs in entity i of dimension d and in its boundary, and returns their
 *  number. They go entity by entity, from the corners up. */
int element_closure(const element *e, int d, int i, int *dofs);

/** The whole basis at `points`, [n_points][3]. `values` is [point][DoF] and `gradients` [axis][point][DoF],
 *  for the cell's `dim` axes. Either may be NULL. */
void element_tabulate(const element *e, int n_points, const double *points, double *values,
                      double *gradients);

/* The evaluator. Its `data` is [n_dofs][width]: a cell's nodes, or the values of a function there. */

/** At one point: `values` is [width] and `gradients` [3][width], of which the first `dim` rows are set.
 *  `gradients` may be NULL. */
void element_evaluate_at(const element *e, const double x[3], int width, const double *data, double *values,
                         double *gradients);

/** The basis at a fixed set of points. A tensor product on a grid has one small table for each axis, and is
 *  evaluated by sum factorization. Anything else has the tables of element_tabulate. Starts zeroed. */
typedef struct {
    const element *element; /* borrowed */
    int n_points;
    int n_along[3];                              /* of a grid: the points on each axis */
    double factors[3][2][BASIS_MAX * BASIS_MAX]; /* of a grid: [axis][value, derivative][point][node] */
    double *dense;                               /* else [1 + dim][point][DoF]: values, gradients; owned */
} element_tables;

sumac_status element_tables_at_rule(const element *e, const quadrature *q, element_tables *out);
/** At the nodes of `to`, on the same shape: evaluating then interpolates from `e` into `to`. */
sumac_status element_tables_at_nodes(const element *e, const element *to, element_tables *out);
/** For a tensor product, at the grid of `dim` sets of 1D points. These tables need not be freed. */
void element_tables_on_grid(const element *e, const rule *axes, element_tables *out);
void element_tables_free(element_tables *tables);

/** The doubles that element_evaluate needs as scratch space: fewer than 2 * width * BASIS_MAX^3. */
int64_t element_scratch_size(const element_tables *tables, int width);

enum {
    ELEMENT_VALUES = -1
};

/** Sets `out`, [point][width], to the ELEMENT_VALUES of the data, or to its derivative along a reference
 * axis. The three arrays must not overlap. */
void element_evaluate(const element_tables *tables, int along, int width, const double *data, double *out,
                      double *scratch);
