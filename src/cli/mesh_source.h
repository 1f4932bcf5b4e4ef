/* The MESH of a command: a file or a box, and its refinement. */
#pragma once

#include <sumac/mesh_file.h>

#include "options.h"

typedef struct {
    const char *name; /* a path, or box:NX,NY[,NZ] */
    int refine;
    text_list refine_where;
    double perturb;
    int shape;               /* of a box's cells: 0 if it is not given */
    sumac_read_options read; /* its size is not set */
    bool ignore_periodic;
    bool needs_choice; /* set by a command that refuses coincident faces without --coincident */
} mesh_settings;

/** Fills a mesh_settings. */
extern const option_group mesh_options;

typedef struct {
    char text[64];
} point_words;

/** Such as "(0.5, 1)". */
point_words words_of_point(int dim, const double *x);

/** The file that MESH names, which no output may replace; NULL for a box. */
const char *mesh_file_of(const char *name);

/** Under a launcher it gives this rank's part, unless the `whole` mesh is wanted. `found` may be NULL, and a
 * box leaves it as it is. */
outcome mesh_load(const mesh_settings *settings, bool whole, sumac_mesh **mesh, sumac_read_report *found);
