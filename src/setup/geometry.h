/* The map of one cell: its cheapest exact form, and its values at the quadrature points. */
#pragma once

#include "basis/basis.h"
#include "setup/domain.h"

/** Tables for the geometry of a domain, and scratch space for every thread. Starts zeroed. */
typedef struct {
    const cell_domain *domain; /* borrowed */
    rule axes[3];              /* a face has the one point 0 along its last axis */
    int n_points;
    int n_threads; /* that have scratch space */
    double values[3][BASIS_MAX * (MESH_MAX_DEGREE + 1)];
    double derivatives[3][BASIS_MAX * (MESH_MAX_DEGREE + 1)];
    int64_t array_size;
    double *weights; /* [point], owned */
    double *scratch; /* owned */
} geometry_tables;

sumac_status geometry_tables_create(const cell_domain *domain, const rule *points, geometry_tables *tables);
void geometry_tables_free(geometry_tables *tables);

/** One cell, in the calling thread's scratch space, valid until that thread loads the next. */
typedef struct {
    const geometry_tables *tables;
    int dim;
    double origin[3];
    double *nodes;     /* [node][i], less the origin, so that an offset costs no digits */
    double *frames;    /* [entry][point]: the entries of K, JxW, and for a face the outward normal */
    double *positions; /* [point][i] */
} cell_geometry;

cell_geometry geometry_load(const geometry_tables *tables, sumac_index row);

/** FORM_AFFINE, FORM_MULTILINEAR or FORM_STORED, up to the rounding of the coordinates. */
int geometry_form(const cell_geometry *cell);

/** The record of the multilinear form (see layout.h). */
void geometry_monomials(const cell_geometry *cell, double monomials[8][3]);

/** Fills cell->frames, with K in the given FRAME_. Points count x fastest. */
void geometry_find_frames(const cell_geometry *cell, int frame);
/** The same for one point of weight 1 at the centre of a multilinear cell: the record of the affine form. */
void geometry_find_centre(const cell_geometry *cell, int frame);

/** Fills cell->positions. */
void geometry_find_positions(const cell_geometry *cell);

/** Needs the positions. */
static inline double geometry_position(const cell_geometry *cell, int point, int i)
{
    return cell->positions[point * cell->dim + i];
}
