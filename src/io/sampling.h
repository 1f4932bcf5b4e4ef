/* Functions of spaces, sampled at the equally spaced nodes of VTK's Lagrange cells. */
#pragma once

#include "formats/writers.h"
#include "space/space.h"

typedef struct {
    const char *name;
    const sumac_space *space;
    const double *unknowns; /* with the ghosts */
} sampled_field;

/** Collective. Fills the points and cells of a grid that mesh_grid_create made with the same `degree`, and
 * adds an array for each field. */
sumac_status sample_fields(int degree, int64_t n_fields, const sampled_field *fields, mesh_grid *out);
