/* What identifies a saved vector's entries and its space. Each is a sum of terms that depend on global
 * numbers alone, so the ranks' shares can be added in any order. docs/linear-algebra.md defines them, and
 * they must never change. */
#pragma once

#include "linalg/vector.h"

/** Of entries in host memory, the first of which has the index `first`. */
uint64_t entries_checksum(const sumac_vector *entries, int64_t first);

typedef struct {
    int64_t dim;
    int64_t family;
    int64_t degree;
    int64_t components;
    int64_t cells;
    uint64_t numbering;
    double moments[3]; /* of the geometry; they may differ by rounding */
    double size;       /* the sum of the coordinates' magnitudes, which bounds that rounding */
} space_fingerprint;

/** Collective. `counts` is NULL for version 1. For version 2 it has, for each cell, how many entries of the
 * file the cell contributes. */
sumac_status space_fingerprint_of(const sumac_space *space, const int64_t *counts, space_fingerprint *print);
