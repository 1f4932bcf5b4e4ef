/* The connected components of a system. Cells that share a face are in one piece, and pieces that share an
 * unknown are in one body. All calls are collective, and the numbers are the same on all ranks. */
#pragma once

#include "precondition/system.h"

/** Starts zeroed. Free `labels` also after a failure. */
typedef struct {
    sumac_index count;   /* on all ranks together */
    sumac_index *labels; /* for each own cell or unknown; -1 if it is in none */
} labeling;

/** Labels the cells over which a term of the operator integrates. */
sumac_status pieces_of_cells(const sumac_operator *op, labeling *pieces);

/** Labels the unknowns of those cells by their body. If there are fewer bodies than pieces, `interiors`
 * labels by their piece those unknowns of joined pieces that only one piece has. */
sumac_status bodies_of_operator(const sumac_operator *op, const labeling *pieces, labeling *bodies,
                                labeling *interiors);

/** Labels the rows that entries off the diagonal connect. */
sumac_status bodies_of_matrix(const sumac_matrix *matrix, labeling *bodies);

typedef struct {
    double upper[3], minus_lower[3];
} bounding_box;

/** The position of each unknown, [length][dim], and the box around those of each body. Without an operator a
 * position is the global number. With `components`, the boxes leave out unknowns whose entry there is
 * negative. Free both arrays also after a failure. */
sumac_status bodies_measure(const linear_system *system, const labeling *bodies, const int8_t *components,
                            double **positions, bounding_box **boxes);
