/* The map of one cell: its cheapest exact form, and its values at the quadrature points. */
#pragma once

#include "basis/basis.h"
#include "setup/domain.h"

/** Tables for the geometry of a domain, and scratch space for every thread. Starts zeroed. */
typedef struct {
    const cell_domain *domain; /* borrowed */
    rule axes[3];              /* a face has the one point 0 along its last axis */
    int n_points;
    double values[3][BASIS_MAX * (MESH_MAX_DEGREE + 1)];
    double derivatives[3][BASIS_MAX * (MESH_MAX_DEGREE + 1)];
    int64_t array_size;
    double *scratch; /* owned */
} geometry_tables;

sumac_status geometry_tables_create(const cell_domain *domain, const rule *points, geometry_tables *tables);
void geometry_tables_free(geometry_tables *tables);

/** One cell, in the calling thread's scratch space, valid until that thread loads the next. */
typedef struct {
    const geometry_tables *tables;
    int dim;
    double origin[3];
    double *nodes;       /* [node][i], less the origin, so that an offset costs no digits */
    double *tangents[3]; /* [a][point][i]: d x_i / d xi_a */
    double *positions;   /* [point][i], less the origin */
} cell_geometry;

cell_geometry geometry_load(const geometry_tables *tables, sumac_index row);

/** FORM_AFFINE, FORM_MULTILINEAR or FORM_STORED, up to the rounding of the coordinates. */
int geometry_form(const cell_geometry *cell);

/** The record of the multilinear form (see layout.h). */
void geometry_monomials(const cell_geometry *cell, double monomials[8][3]);

typedef struct {
    double k[3][3];   /* d xi_a / d x_i */
    double jxw;       /* of the cell or of the face */
    double normal[3]; /* of a face, outward */
} point_geometry;

/** K in the given FRAME_, and det J, at the centre of a multilinear cell. */
point_geometry geometry_at_centre(const cell_geometry *cell, int frame);

/** These fill cell->tangents and cell->positions. */
void geometry_find_tangents(const cell_geometry *cell);
void geometry_find_positions(const cell_geometry *cell);

/** Needs the tangents. Points count x fastest. */
point_geometry geometry_at_point(const cell_geometry *cell, int frame, int point);

/** Needs the positions. */
static inline double geometry_position(const cell_geometry *cell, int point, int i)
{
    return cell->origin[i] + cell->positions[point * cell->dim + i];
}
