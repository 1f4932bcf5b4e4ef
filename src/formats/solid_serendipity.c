/* A tetrahedron, prism or pyramid with nodes on its edges only is the straight-sided cell, plus a blend of
 * what each edge departs from its chord. With the corners' basis functions N, the edge from a to b adds
 *
 *   N_a N_b / S  d(t) / (t (1 - t))      at t = (1 + (N_b - N_a) / S) / 2
 *
 * where d is that departure, and S sums N over the edge's ends and the corners that form a triangle with it.
 * On a face this depends only on the face's own edges, however they are numbered, so neighbours leave no gap.
 * At degree 2 it is the usual map of 15-node prisms and 13-node pyramids.
 *
 * The extra digits make two cells round the nodes of their face alike, in any order of summing. */
#include "formats/entities.h"

long double solid_corner_basis(const element *geometry, int corner, const int *at)
{
    const reference_cell *shape = geometry->cell;
    const double *c = shape->corners[corner];
    const long double p = geometry->degree, rest = p - at[2];
    if (shape == &reference_pyramid)
        return (c[2] ? at[2] : (c[0] ? at[0] : rest - at[0]) * (c[1] ? at[1] : rest - at[1]) / rest) / p;
    if (shape == &reference_prism)
        return (c[0] ? at[0] : c[1] ? at[1] : p - at[0] - at[1]) * (c[2] ? at[2] : rest) / (p * p);
    return (corner ? at[corner - 1] : rest - at[0] - at[1]) / p;
}

static long double sum_around_edge(const reference_cell *shape, const uint8_t *ends, const long double *basis)
{
    const unsigned edge = 1U << ends[0] | 1U << ends[1];
    long double sum = basis[ends[0]] + basis[ends[1]];
    for (int side = 0; side < shape_sides(shape); side++) {
        const reference_entity *face = shape_side(shape, side);
        const unsigned corners = entity_corner_bits(face);
        if (!face->shape->tensor && (corners & edge) == edge) sum += basis[__builtin_ctz(corners & ~edge)];
    }
    return sum;
}

/* The weight of the departure at an edge's inner node m, from 1 to p - 1, in d(t) / (t (1 - t)). */
static long double departure_weight(int p, int m, long double t)
{
    long double weight = (long double)(p * p) / (m * (p - m));
    for (int other = 1; other < p; other++)
        if (other != m) weight *= (p * t - other) / (m - other);
    return weight;
}

void solid_serendipity(const element *geometry, const double *points, const int64_t *nodes, int local,
                       double *x)
{
    const reference_cell *shape = geometry->cell;
    const int p = geometry->degree;
    long double basis[MAX_CORNERS] = {0}, of_corner[MAX_CORNERS] = {0}, sum[3] = {0};
    for (int k = 0; k < shape_corners(shape); k++)
        of_corner[k] = basis[k] = solid_corner_basis(geometry, k, geometry->lattice[local]);
    for (int e = 0; e < shape->n_entities[1]; e++) {
        const uint8_t *ends = shape->entities[1][e].corners;
        const long double from = basis[ends[0]], to = basis[ends[1]];
        if (from * to == 0) continue;
        const long double around = sum_around_edge(shape, ends, basis), t = (1 + (to - from) / around) / 2;
        for (int m = 1; m < p; m++) {
            const long double weight = from * to / around * departure_weight(p, m, t);
            const double *node = &points[3 * nodes[geometry->entity_dofs[1][e].dofs[m - 1]]];
            for (int a = 0; a < 3; a++) sum[a] += weight * node[a];
            of_corner[ends[0]] -= weight * (p - m) / p;
            of_corner[ends[1]] -= weight * m / p;
        }
    }
    for (int k = 0; k < shape_corners(shape); k++)
        for (int a = 0; a < 3; a++)
            sum[a] += of_corner[k] * points[3 * nodes[element_corner_node(geometry, k)] + a];
    for (int a = 0; a < 3; a++) x[a] = (double)sum[a];
}
