/* Translations, rotations and mirror images, and how closely stored points can follow one. */
#pragma once

#include "mesh/digits.h"
#include "mesh/point_tree.h"

/** x goes to rows x + shift. The rows are orthonormal, and in 2D the last is (0, 0, 1). */
typedef struct {
    vec3 rows[3];
    vec3 shift;
} rigid_map;

static inline rigid_map rigid_translation(vec3 shift)
{
    return (rigid_map){{{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}}, shift};
}

static inline vec3 rigid_apply(const rigid_map *map, vec3 x)
{
    return vec3_add(vec3_along(map->rows, x), 1, map->shift);
}

static inline bool rigid_is_mirror(const rigid_map *map)
{
    return vec3_dot(vec3_cross(map->rows[0], map->rows[1]), map->rows[2]) < 0;
}

rigid_map rigid_inverse(const rigid_map *map);

/** Whether the rows are those of the identity, each to within `tolerance`. */
bool rigid_is_translation(const rigid_map *map, double tolerance);

/** Whether the numbers are finite, and the rows orthonormal to about six digits. */
bool rigid_is_valid(const rigid_map *map);

/** What the coordinates of some points reveal about their rounding. */
typedef struct {
    bounds box;
    int digits; /* the fewest decimal digits that all their coordinates fit */
} point_rounding;

#define ROUNDING_START ((point_rounding){bounds_empty(), ROUND_DIGITS})

void rounding_include(point_rounding *rounding, vec3 point);

/** How far the image of one of the points can lie from its partner because of rounding alone. */
double rounding_noise(const point_rounding *rounding, const sumac_mesh *mesh);
