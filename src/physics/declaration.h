/* The fields that the source of a physics declares. sumac/pointwise.h describes the language. */
#pragma once

#include <stdbool.h>

#include "core/status.h"

enum {
    PHYSICS_MAX_BYTES = 1 << 20,
    PHYSICS_MAX_NAME = 48,
    PHYSICS_MAX_COUNT = 256, /* entries of an array */
    PHYSICS_MAX_FIELDS = 8,  /* each of trial, test and read-only fields, outputs and integrals */
    PHYSICS_MAX_PARAMETERS = 16
};

typedef enum {
    ROLE_TRIAL,
    ROLE_FIELD,
    ROLE_PARAMETER,
    ROLE_TEST,
    ROLE_OUTPUT,
    ROLE_INTEGRAL,
    ROLE_COUNT
} physics_role;

typedef enum {
    ITEM_SCALAR,
    ITEM_VECTOR,
    ITEM_MATRIX,
    ITEM_ARRAY
} physics_type;

typedef struct {
    char name[PHYSICS_MAX_NAME];
    physics_type type;
    int count; /* of an array */
    bool value;
    bool gradient;
    double initial; /* of a parameter */
} physics_item;

/** At a point the numbers of all items stand in one row, component by component, the value before the
 * gradient:
 *
 *   in:   trial fields | read-only fields | position | normal | parameters
 *   out:  test fields | outputs | integrals
 *
 * Compiled physics relies on this order, so it must not change. */
typedef struct {
    int n_items[ROLE_COUNT];
    physics_item items[ROLE_COUNT][PHYSICS_MAX_PARAMETERS];
    bool position, normal, tag;
    bool linear, isotropic, only_2d, only_3d;
} physics_declaration;

/** A message starts with `file` and the line. */
sumac_status physics_parse(const char *file, const char *text, physics_declaration *out);

int physics_components(const physics_item *item, int dim);
/** How many numbers the items of a role have at a point. */
int physics_numbers(const physics_declaration *declaration, physics_role role, int dim);
bool physics_has_dimension(const physics_declaration *declaration, int dim);
/** The place of an item among those of its role, or -1. */
int physics_find(const physics_declaration *declaration, physics_role role, const char *name);
