/* The entities of a quadrilateral or a hexahedron by bit arithmetic, in the numbering of its reference cell.
 *
 * Coordinate a of corner k is bit a of k. Side 2a + s lies where coordinate a is s. In 3D, edge 4a + k runs
 * along axis a, and the bits of k give its place on the two other axes, the lower axis first.
 */
#pragma once

#include "mesh/cell.h"

/** Corner k, in tensor order, of a side. */
static inline int side_corner(int side, int k)
{
    const int axis = side / 2, below = (1 << axis) - 1;
    return (k & below) | (side & 1) << axis | (k & ~below) << 1;
}

/** The edge along `axis` through a corner. In 2D it is a side, and has that side's number. */
static inline int edge_through(int dim, int corner, int axis)
{
    const int below = (1 << axis) - 1, k = (corner & below) | (corner >> 1 & ~below);
    return dim == 3 ? 4 * axis + k : 2 * (1 - axis) + k;
}

static inline int edges_per_cell(int dim)
{
    return dim == 3 ? 12 : 4;
}

/** An entity of a cell, which reaches from the corner `base` along the axes whose
 *  bits are set in `axes`. The two have no bit in common. */
typedef struct {
    int base;
    int axes;
} cell_span;

/** The least span that holds two corners. */
static inline cell_span span_between(int corner, int other)
{
    return (cell_span){corner & other, corner ^ other};
}

static inline cell_span span_of_side(int dim, int side)
{
    return (cell_span){(side & 1) << side / 2, ((1 << dim) - 1) ^ 1 << side / 2};
}

static inline int span_dim(cell_span span)
{
    return (span.axes & 1) + (span.axes >> 1 & 1) + (span.axes >> 2);
}

/** For a span that is a side. */
static inline int span_side(cell_span span)
{
    const int normal = __builtin_ctz(~(unsigned)span.axes);
    return 2 * normal + (span.base >> normal & 1);
}

/** Corner k, in tensor order, of a span. */
static inline int span_corner(cell_span span, int k)
{
    int corner = span.base;
    for (int axes = span.axes; axes; axes &= axes - 1, k >>= 1) corner |= (k & 1) * (axes & -axes);
    return corner;
}

/** Six bits, which span_unpack takes from the low end of a number. */
static inline int span_pack(cell_span span)
{
    return span.base + 8 * span.axes;
}

static inline cell_span span_unpack(int packed)
{
    return (cell_span){packed & 7, packed >> 3 & 7};
}

static inline cell_entity span_entity(int dim, cell_span span)
{
    const int d = span_dim(span);
    if (d == 0 || d == dim) return (cell_entity){d, span.base};
    return (cell_entity){d,
                         d == 1 ? edge_through(dim, span.base, __builtin_ctz(span.axes)) : span_side(span)};
}

static inline cell_span entity_span(const reference_cell *shape, cell_entity entity)
{
    const uint8_t *corners = shape->entities[entity.dim][entity.index].corners;
    return span_between(corners[0], corners[(1 << entity.dim) - 1]);
}

static inline vec3 cell_span_middle(const sumac_mesh *mesh, int64_t cell, cell_span span)
{
    return cell_entity_middle(mesh, cell, span_entity(mesh->dim, span));
}

static inline int nodes_per_cell(const sumac_mesh *mesh)
{
    return mesh->blocks[0].geometry->n_dofs;
}

/** The node at a corner, in a cell with degree + 1 nodes on each axis. */
static inline int corner_node(int degree, int corner)
{
    const int n = degree + 1;
    return degree * ((corner & 1) + n * ((corner >> 1 & 1) + n * (corner >> 2)));
}
