/* The map of one cell: the cheapest storage that is exact for it, and its values at the quadrature points.
 * J is the map's Jacobian and K its inverse, K[a][i] = d xi_a / d x_i. */
#pragma once

#include "mesh/vec3.h"
#include "setup/domain.h"

/** Tables for the geometry of a domain, and scratch space for every thread. */
typedef struct {
    const cell_domain *domain;    /* borrowed */
    const quadrature *quadrature; /* borrowed */
    element_tables basis;         /* of the block's geometry element */
    int n_points;
    int n_threads; /* that have scratch space */
    int64_t array_size;
    double *scratch; /* owned */
} geometry_tables;

/** `points` comes from domain_quadrature. The tables may be freed whatever the status. */
sumac_status geometry_tables_create(const cell_domain *domain, const quadrature *points,
                                    geometry_tables *tables);
void geometry_tables_free(geometry_tables *tables);

/** One cell, in the calling thread's scratch space, valid until that thread loads the next. */
typedef struct {
    const geometry_tables *tables;
    const element *element;
    int dim;
    double origin[3];
    double *nodes;     /* [node][i], less the origin, so that an offset costs no digits */
    double *factors;   /* [entry][point]: the entries of K, JxW, and for a face the outward normal */
    double *positions; /* [point][i] */
    bool inward;       /* the face's own normal is the opposite of the cell's */
} cell_geometry;

cell_geometry geometry_load(const geometry_tables *tables, sumac_index row);

/** For a loop that is at rows[k], of `count`: prefetches for a row that comes soon, unless that is -1. */
void geometry_prefetch(const geometry_tables *tables, const sumac_index *rows, int64_t k, int64_t count);

static inline vec3 geometry_node(const cell_geometry *cell, int node)
{
    return vec3_load(cell->dim, cell->nodes + (ptrdiff_t)node * cell->dim);
}

static inline void raise_to_gap(vec3 *largest, vec3 gap)
{
    for (int i = 0; i < 3; i++)
        largest->x[i] = fabs(gap.x[i]) > largest->x[i] ? fabs(gap.x[i]) : largest->x[i];
}

/** GEOMETRY_AFFINE, GEOMETRY_STORED, or on a tensor shape GEOMETRY_MULTILINEAR. What the storage leaves out
 * is no more than the rounding of the coordinates, and never more than 1.2e-10 of the cell's thickness. */
int geometry_storage(const cell_geometry *cell);

/** Of the parallelepiped that the tangents span: in a tensor cell at the centre of its straight-sided map,
 * and in any other at the rule's first point. */
typedef struct {
    double thickness, length; /* its least height and its longest edge */
    double measure;           /* det J, or in a domain of faces the like for that side */
} cell_size;

cell_size geometry_size(const cell_geometry *cell);

/** Whether float32 has room for the fourth power of the cell's size, times the numbers of a problem. */
static inline bool size_is_moderate(cell_size size)
{
    return size.thickness >= 0x1p-16 && size.length <= 0x1p16;
}

/** Fails with SUMAC_ERROR_LIMIT if float32 cannot hold the measure of an active cell or face. Sets `extreme`
 * if the size of one is not moderate. */
sumac_status geometry_check_float32(const geometry_tables *tables, bool *extreme);

/** Fills cell->factors at the points of the rule, with the entries of K that `inverse_kind` names. */
void geometry_find_factors(const cell_geometry *cell, int inverse_kind);
/** The same for one point of weight 1 in an affine cell, which makes its record. */
void geometry_find_affine(const cell_geometry *cell, int inverse_kind);

/** Fills cell->positions. */
void geometry_find_positions(const cell_geometry *cell);

/** Needs the positions. */
static inline double geometry_position(const cell_geometry *cell, int point, int i)
{
    return cell->positions[point * cell->dim + i];
}
