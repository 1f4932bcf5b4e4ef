#include "mesh/periodic/rigid.h"

#include <float.h>

rigid_map rigid_inverse(const rigid_map *map)
{
    rigid_map inverse = {0};
    for (int a = 0; a < 3; a++)
        for (int b = 0; b < 3; b++) inverse.rows[a].x[b] = map->rows[b].x[a];
    inverse.shift = vec3_scale(-1, rigid_apply(&inverse, map->shift));
    return inverse;
}

bool rigid_is_translation(const rigid_map *map, double tolerance)
{
    const rigid_map identity = rigid_translation(map->shift);
    bool close = true;
    for (int a = 0; a < 3; a++) close &= vec3_distance(map->rows[a], identity.rows[a]) <= tolerance;
    return close;
}

bool rigid_is_valid(const rigid_map *map)
{
    bool valid = isfinite(vec3_length(map->shift));
    for (int a = 0; a < 3; a++)
        for (int b = 0; b <= a; b++) valid &= fabs(vec3_dot(map->rows[a], map->rows[b]) - (a == b)) <= 4e-6;
    return valid;
}

void rounding_include(point_rounding *rounding, vec3 point)
{
    bounds_include(&rounding->box, point);
    for (int a = 0; a < 3; a++) rounding->digits = digits_shown(point.x[a], rounding->digits);
}

/* Four points enter a comparison: the two that are compared, and two that gave the shift. Each is off by half
 * a digit on each axis. Points that were scaled after rounding show no digits, so float32's share of the
 * extent is always allowed. */
double rounding_noise(const point_rounding *rounding, const sumac_mesh *mesh)
{
    const bounds *box = &rounding->box;
    if (!(box->lower.x[0] <= box->upper.x[0])) return 0;
    vec3 largest = {{0}}, digit = {{0}};
    for (int a = 0; a < 3; a++) {
        largest.x[a] = fmax(fabs(box->lower.x[a]), fabs(box->upper.x[a]));
        digit.x[a] = digits_last_place(largest.x[a], rounding->digits);
    }
    const double stored = fmax(vec3_length(digit), mesh->rounding * vec3_length(largest));
    return 2 * fmax(stored, 2 * FLT_EPSILON * vec3_distance(box->lower, box->upper));
}
