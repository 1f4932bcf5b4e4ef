/* The reference cell's corners, edges and sides, and the geometry of one cell. */
#pragma once

#include <math.h>

#include "mesh/mesh.h"

/* Loops over fewer items than this are not worth waking threads for. */
enum {
    MESH_PARALLEL_MINIMUM = 4096
};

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

static inline int edge_axis(int dim, int edge)
{
    return dim == 3 ? edge / 4 : 1 - edge / 2;
}

/** The corner at the lower (0) or upper (1) end of an edge. */
static inline int edge_corner(int dim, int edge, int end)
{
    return side_corner(2 * edge_axis(dim, edge) + end, edge & (dim == 3 ? 3 : 1));
}

static inline int edges_per_cell(int dim)
{
    return dim == 3 ? 12 : 4;
}

/** Edges in either dimension: those of a 2D mesh are its faces. */
static inline sumac_index edge_count(const sumac_mesh *mesh)
{
    return mesh->dim == 3 ? mesh->n_edges : mesh->n_faces;
}

static inline const sumac_index *edges_of(const sumac_mesh *mesh, int64_t cell)
{
    return mesh->dim == 3 ? mesh->cell_edges + 12 * cell : mesh->cell_faces + 4 * cell;
}

static inline sumac_index *vertices_of(const sumac_mesh *mesh, int64_t cell)
{
    return mesh->cell_vertices + (cell << mesh->dim);
}

static inline sumac_index face_of(const sumac_mesh *mesh, mesh_side side)
{
    return mesh->cell_faces[(int64_t)side.cell * 2 * mesh->dim + side.side];
}

static inline bool side_is_boundary(const sumac_mesh *mesh, mesh_side side)
{
    return mesh->boundary_sides[side.cell] >> side.side & 1;
}

/** Which corner of a cell a vertex is; -1 if none. */
static inline int corner_of(const sumac_mesh *mesh, int64_t cell, sumac_index vertex)
{
    const sumac_index *vertices = vertices_of(mesh, cell);
    for (int corner = 0; corner < 1 << mesh->dim; corner++)
        if (vertices[corner] == vertex) return corner;
    return -1;
}

/** A corner, an edge, a face or the whole of a cell: it reaches from the corner `base` along the axes whose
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

/** Whether two vertices are the ends of one of a cell's edges. */
static inline bool cell_has_edge(const sumac_mesh *mesh, int64_t cell, sumac_index a, sumac_index b)
{
    const int corner = corner_of(mesh, cell, a), other = corner_of(mesh, cell, b);
    return corner >= 0 && other >= 0 && span_dim(span_between(corner, other)) == 1;
}

static inline int nodes_per_cell(const sumac_mesh *mesh)
{
    return int_power(mesh->geometry_degree + 1, mesh->dim);
}

/** The node at a corner, in a cell with degree + 1 nodes on each axis. */
static inline int corner_node(int degree, int corner)
{
    const int n = degree + 1;
    return degree * ((corner & 1) + n * ((corner >> 1 & 1) + n * (corner >> 2)));
}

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

static inline vec3 vertex_position(const sumac_mesh *mesh, int64_t vertex)
{
    return vec3_load(mesh->dim, mesh->vertices + vertex * mesh->dim);
}

/** The derivatives of a cell's map along the reference axes. In 2D the last is (0, 0, 1). */
typedef struct {
    vec3 column[3];
} jacobian;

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

/** A cell's nodes, relative to its first corner so that a mesh far from the origin loses no digits. */
typedef struct {
    int dim;
    int degree;
    vec3 origin;
    vec3 nodes[MESH_MAX_NODES];
} cell_map;

void cell_map_load(const sumac_mesh *mesh, int64_t cell, cell_map *shape);

/** The image of a reference point, relative to the shape's origin. `derivatives` may be NULL. */
vec3 cell_map_evaluate(const cell_map *shape, vec3 reference, jacobian *derivatives);

/** The reference point on a side that is nearest to `position`, by Gauss-Newton steps, and the derivatives
 *  there. Returns the distance. */
double cell_map_project(const cell_map *shape, int side, vec3 position, vec3 *reference, jacobian *slopes);

/** The image of the middle of a span. */
vec3 cell_span_middle(const sumac_mesh *mesh, int64_t cell, cell_span span);

/** The least height of the parallelepipeds that the edges at each corner span. */
double cell_thickness(const sumac_mesh *mesh, int64_t cell);

/** Points closer than this count as one, among cells of this size whose coordinates are off by `noise`. */
static inline double same_place_tolerance(double size, double noise)
{
    return 1e-4 * size + (noise < 1e-2 * size ? noise : 1e-2 * size);
}

/** Asks the processor for the corners of a cell that a loop will soon reach, if there is such a cell.
 *  Unless it is inlined first, GCC drops the call as having no effect. */
static inline __attribute__((always_inline)) void cell_prefetch(const sumac_mesh *mesh, int64_t cell)
{
    if (cell >= mesh->n_cells) return;
    for (int corner = 0; corner < 1 << mesh->dim; corner++) {
        const double *x = mesh->vertices + (int64_t)vertices_of(mesh, cell)[corner] * mesh->dim;
        __builtin_prefetch(x);
        __builtin_prefetch(x + mesh->dim - 1);
    }
}

/** Words for a message, such as "(0.31, 1.2)" and "cell 412 near (0.31, 1.2)". */
typedef struct {
    char text[128];
} phrase;

phrase point_phrase(int dim, vec3 point);
phrase cell_phrase(const sumac_mesh *mesh, int64_t cell);
