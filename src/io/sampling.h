/* Functions of spaces, sampled at the equally spaced nodes of VTK's Lagrange cells. */
#pragma once

#include "formats/writers.h"
#include "space/space.h"

/** A field, or an array on the cells. Owns its values, and keeps `space` alive. */
typedef struct {
    char name[256];
    sumac_space *space; /* NULL for an array on the cells */
    value_type type;
    int columns;
    void *values; /* a field's unknowns with the ghosts, or a row for each cell */
} result;

/** Collective. Fills the points and cells of a grid that grid_create made with the same `degree`, and
 * adds an array for each field among the results. */
sumac_status sample_fields(int degree, int64_t count, const result *results, output_grid *out);
