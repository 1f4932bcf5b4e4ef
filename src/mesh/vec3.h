/* Points, directions and Jacobians in space. */
#pragma once

#include <math.h>

/** A point or a direction. The last entry of a point is zero in 2D. */
typedef struct {
    double x[3];
} vec3;

static inline vec3 vec3_load(int dim, const double *x)
{
    return (vec3){{x[0], x[1], dim == 3 ? x[2] : 0}};
}

/** a + scale b */
static inline vec3 vec3_add(vec3 a, double scale, vec3 b)
{
    return (vec3){{a.x[0] + scale * b.x[0], a.x[1] + scale * b.x[1], a.x[2] + scale * b.x[2]}};
}

static inline vec3 vec3_minus(vec3 a, vec3 b)
{
    return vec3_add(a, -1, b);
}

static inline vec3 vec3_scale(double scale, vec3 a)
{
    return (vec3){{scale * a.x[0], scale * a.x[1], scale * a.x[2]}};
}

static inline double vec3_dot(vec3 a, vec3 b)
{
    return a.x[0] * b.x[0] + a.x[1] * b.x[1] + a.x[2] * b.x[2];
}

static inline vec3 vec3_cross(vec3 a, vec3 b)
{
    return (vec3){{a.x[1] * b.x[2] - a.x[2] * b.x[1], a.x[2] * b.x[0] - a.x[0] * b.x[2],
                   a.x[0] * b.x[1] - a.x[1] * b.x[0]}};
}

static inline double vec3_length(vec3 a)
{
    return sqrt(vec3_dot(a, a));
}

static inline double vec3_distance(vec3 a, vec3 b)
{
    return vec3_length(vec3_minus(a, b));
}

/** Zero for a direction of zero. */
static inline vec3 vec3_unit(vec3 a)
{
    const double length = vec3_length(a);
    return vec3_scale(length > 0 ? 1 / length : 0, a);
}

/** The derivatives of a cell's map along the reference axes. In 2D the last is (0, 0, 1). */
typedef struct {
    vec3 column[3];
} jacobian;

static inline vec3 jacobian_apply(const jacobian *j, vec3 x)
{
    return vec3_add(vec3_add(vec3_scale(x.x[0], j->column[0]), x.x[1], j->column[1]), x.x[2], j->column[2]);
}

static inline double jacobian_determinant(const jacobian *j)
{
    return vec3_dot(vec3_cross(j->column[0], j->column[1]), j->column[2]);
}

/** The rows of the inverse, as the columns of the result. */
static inline jacobian jacobian_dual(const jacobian *j)
{
    const double scale = 1 / jacobian_determinant(j);
    jacobian dual;
    for (int a = 0; a < 3; a++)
        dual.column[a] = vec3_scale(scale, vec3_cross(j->column[(a + 1) % 3], j->column[(a + 2) % 3]));
    return dual;
}

/** The components of `a` along three directions. */
static inline vec3 vec3_along(const vec3 directions[3], vec3 a)
{
    return (vec3){{vec3_dot(directions[0], a), vec3_dot(directions[1], a), vec3_dot(directions[2], a)}};
}
