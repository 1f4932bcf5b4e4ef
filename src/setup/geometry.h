/* The map of one cell: its cheapest exact form, and its values at the quadrature points. */
#pragma once

#include "element/basis_1d.h"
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
    bool inward;       /* the face's own normal is the opposite of the cell's */
} cell_geometry;

cell_geometry geometry_load(const geometry_tables *tables, sumac_index row);

/** GEOMETRY_AFFINE, GEOMETRY_MULTILINEAR or GEOMETRY_STORED. It drops no more than the rounding of the
 * coordinates, and never more than 1.2e-10 of the cell's thickness. */
int geometry_form(const cell_geometry *cell);

/** Of the parallelepiped that a cell resembles at its centre. */
typedef struct {
    double thickness, length; /* its least height and its longest edge */
    double measure;           /* its volume, or in a domain of faces the area of that side */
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

/** The record of the multilinear form (see layout.h). */
void geometry_monomials(const cell_geometry *cell, double monomials[8][3]);

/** Fills cell->frames, with K in the given FRAME_. Points count x fastest. */
void geometry_find_frames(const cell_geometry *cell, int inverse_kind);
/** The same for one point of weight 1 at the centre of a multilinear cell: the record of the affine form. */
void geometry_find_centre(const cell_geometry *cell, int inverse_kind);

/** Fills cell->positions. */
void geometry_find_positions(const cell_geometry *cell);

/** Needs the positions. */
static inline double geometry_position(const cell_geometry *cell, int point, int i)
{
    return cell->positions[point * cell->dim + i];
}
