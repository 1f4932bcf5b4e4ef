/* The MESH of a command: a file or a box, and its refinement. */
#pragma once

#include "options.h"

typedef struct {
    const char *name; /* a path, or box:NX,NY[,NZ] */
    double perturb;
} mesh_settings;

/** Fills a mesh_settings. */
extern const option_group mesh_options;

outcome mesh_load(const mesh_settings *settings, sumac_mesh **mesh);
