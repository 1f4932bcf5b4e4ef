/* The MESH of a command: a file or a box, and its refinement. */
#pragma once

#include <sumac/mesh_file.h>

#include "options.h"

extern const option_row mesh_options[];
extern const char *mesh_name; /* MESH: a path, or box:NX,NY[,NZ] */

typedef struct {
    char text[64];
} point_words;

/** Such as "(0.5, 1)". */
point_words words_of_point(int dim, const double *x);

/** The file that MESH names, which no output may replace; NULL for a box. */
const char *mesh_file(void);

typedef enum {
    MESH_WHOLE,
    MESH_IN_PARTS, /* under a launcher, each rank gets its own */
    MESH_TO_SOLVE  /* the same, and coincident faces are refused without --coincident */
} mesh_use;

/** `found` may be NULL, and a box leaves it as it is. */
outcome mesh_load(mesh_use use, sumac_mesh **mesh, sumac_read_report *found);
