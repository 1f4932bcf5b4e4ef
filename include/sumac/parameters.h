/** @file
 * What an operator's physics reads and writes beside x and y. None of these calls causes a new setup or a
 * compilation. For a sum, make them on its terms.
 *
 * A parameter has as many entries as it has components. Where a scalar physics acts on each component of a
 * space, it may instead have these entries for each of them, one component after another; an output always
 * has.
 *
 * Data has a row for each cell of the mesh, in the mesh's order, or for each face of an operator on faces.
 * On quadrilaterals and hexahedra the points count in tensor order, x fastest; sumac_operator_get_points
 * gives their order on any shape. Rows can differ in their number of points: on a mesh of several shapes, and
 * on the faces of prisms and pyramids. They still follow each other without gaps, and
 * sumac_operator_get_row_offsets says where each starts.
 *
 * A vector that is set here is kept alive, not copied: each apply
 * uses what it holds then.
 */
#ifndef SUMAC_PARAMETERS_H
#define SUMAC_PARAMETERS_H

#include <sumac/base.h>

SUMAC_BEGIN_C

/** Sets a parameter to `count` entries, the same at all points. */
SUMAC_API sumac_status sumac_operator_set_parameter(sumac_operator *op, const char *name,
                                                    const double *values, int count);

/** Sets a parameter to a function of position with `count` entries, which is evaluated now at every point. */
SUMAC_API sumac_status sumac_operator_set_function(sumac_operator *op, const char *name,
                                                   sumac_function *function, void *context, int count);

/** Reads a parameter from `data`, which is [row][entry]. */
SUMAC_API sumac_status sumac_operator_set_cell_data(sumac_operator *op, const char *name,
                                                    const sumac_vector *data);

/** Reads a parameter from `data`, which is [row][entry][point]. */
SUMAC_API sumac_status sumac_operator_set_point_data(sumac_operator *op, const char *name,
                                                     const sumac_vector *data);

/** Gives a read-only field its unknowns. Each such field needs them before the first apply. */
SUMAC_API sumac_status sumac_operator_set_field(sumac_operator *op, const char *name,
                                                const sumac_vector *unknowns);

/** An apply stores an output in `data`, which is [row][entry][point]; at first, and after NULL, nowhere. Rows
 * of cells that the operator's tag leaves out stay as they are. */
SUMAC_API sumac_status sumac_operator_set_output(sumac_operator *op, const char *name, sumac_vector *data);

/** The quadrature points: `positions` is host memory, [row][point][dim], and `length` its number of entries.
 */
SUMAC_API sumac_status sumac_operator_get_points(const sumac_operator *op, double *positions, int64_t length);

/** For each row, the number of points in all rows before it, and last the number of all points. `offsets` is
 * host memory, and its `length` is the operator's data_rows + 1. In data with n entries at a point, row r
 * starts at n * offsets[r], and has offsets[r + 1] - offsets[r] points. */
SUMAC_API sumac_status sumac_operator_get_row_offsets(const sumac_operator *op, int64_t *offsets,
                                                      int64_t length);

SUMAC_END_C

#endif
