/** @file
 * An operator as a sparse matrix.
 */
#ifndef SUMAC_ASSEMBLE_H
#define SUMAC_ASSEMBLE_H

#include <sumac/base.h>

SUMAC_BEGIN_C

/** Collective. Fills `matrix`, of any device and precision, so that its product is the apply of a linear
 * operator.
 *
 *  An entry is stored wherever a cell couples two free unknowns, even if it is zero, so the pattern does not
 *  depend on the parameters. Fixed rows and columns are empty, but for the diagonal of a square operator. The
 *  operator's device computes the cells' matrices, and the host adds them up in a fixed order. The matrix
 *  spans the operator's ranks; with several fields, global numbers count rank by rank, and within a rank
 * field by field. */
SUMAC_API sumac_status sumac_operator_assemble(sumac_operator *op, sumac_matrix *matrix);

SUMAC_END_C

#endif
