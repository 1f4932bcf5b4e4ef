/* The text of a physics, with what it declares. */
#pragma once

#include <sumac/compiled/physics.h>

#include "physics/declaration.h"

/** Starts zeroed, and owns its strings. */
typedef struct {
    sumac_physics physics; /* first, so that a handle made at run time is one of these */
    physics_declaration declaration;
} physics_source;

/** Copies and parses a physics. */
sumac_status physics_source_create(const sumac_physics *physics, physics_source *source);
sumac_status physics_source_read(const char *path, physics_source *source);
void physics_source_free(physics_source *source);
