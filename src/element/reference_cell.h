/* The shapes of cells, and of their vertices, edges and faces. */
#pragma once

#include <stdbool.h>
#include <sumac/mesh.h>

/* Bounds over all shapes, for arrays. */
enum {
    MAX_CORNERS = 8,
    MAX_EDGES = 12,
    MAX_SIDES = 6,
    MAX_SIDE_CORNERS = 4
};

typedef struct reference_cell reference_cell;

/** A vertex, an edge, a face or the interior of a cell. Corner k of its shape is the cell's corners[k]. */
typedef struct {
    const reference_cell *shape;
    uint8_t corners[MAX_CORNERS];
} reference_entity;

/** Constant tables. Every shape lies in the unit cube, has corner 0 at the origin and a corner at the end of
 *  each axis, and is mirrored by swapping x and y. A point has three coordinates, zero beyond `dim`. */
struct reference_cell {
    const char *name, *plural;
    sumac_cell_type type; /* 0 for the point and the segment */
    int dim;
    bool tensor;                         /* a product of segments */
    int n_entities[4];                   /* by dimension; [dim] is 1, the cell itself */
    const reference_entity *entities[4]; /* those of dimension dim - 1 are the sides */
    const double (*corners)[3];
    uint8_t axis_corners[3];     /* the corner at the end of each axis */
    uint8_t mirror[MAX_CORNERS]; /* where each corner goes when x and y are swapped */
    /* The shape is the image of the unit cube under x_a = u_a times (1 - u_b) for each b with shrinks[a][b].
     * That map *collapses* the cube. On a triangle it is x = u (1 - v), y = v. */
    bool shrinks[3][3];
    /* [side]: outward, and as long as the side's measure over that of its own reference cell. */
    const double (*normals)[3];

    /* The ways in which a cell can meet an edge or face of this shape. In orientation o, what the cell takes
     * for corner k is the shared entity's corner orientations[o][k]. Orientation 0 is the identity. */
    int n_orientations;
    const uint8_t (*orientations)[MAX_CORNERS];

    /* The rest is NULL on tensor shapes, where it follows from the segment. */
    /** The Lagrange basis of degree 1 in closed form, at x: the value and the gradient for each corner. */
    void (*corner_basis)(const double x[3], double *values, double (*gradients)[3]);
    /** The same for an orthonormal basis of the Lagrange space of a degree. It starts with that of each lower
     *  degree. */
    void (*orthonormal_basis)(int degree, const double x[3], double *values, double (*gradients)[3]);
    /** Where the Lagrange element has the inner node that equal spacing would put at lattice / degree. */
    void (*lobatto_node)(int degree, const int lattice[3], double x[3]);
    /** Returns the size of a rule that is exact to a degree, and fills it in unless `points` is NULL. */
    int (*rule)(int degree, double (*points)[3], double *weights);
};

/* The table of shapes. Each row names the constant that one file defines. */
#define SHAPE_TABLE(ROW)                                                                                     \
    ROW(reference_vertex)                                                                                    \
    ROW(reference_segment)                                                                                   \
    ROW(reference_quadrilateral)                                                                             \
    ROW(reference_hexahedron)                                                                                \
    ROW(reference_triangle)                                                                                  \
    ROW(reference_tetrahedron)                                                                               \
    ROW(reference_prism)                                                                                     \
    ROW(reference_pyramid)

#define SHAPE_DECLARE(shape) extern const reference_cell shape;
SHAPE_TABLE(SHAPE_DECLARE)

/** NULL if no shape of cells has this type. */
const reference_cell *reference_cell_of(sumac_cell_type type);

static inline int shape_corners(const reference_cell *shape)
{
    return shape->n_entities[0];
}

/** On a simplex every map of degree 1 is affine, and gradients have one degree less than their functions. */
static inline bool shape_is_simplex(const reference_cell *shape)
{
    return shape_corners(shape) == shape->dim + 1;
}

static inline int shape_sides(const reference_cell *shape)
{
    return shape->n_entities[shape->dim - 1];
}

static inline const reference_entity *shape_side(const reference_cell *shape, int side)
{
    return &shape->entities[shape->dim - 1][side];
}

/** Bit k is set if the entity has the cell's corner k. */
unsigned entity_corner_bits(const reference_entity *entity);

/** The entity of dimension d that has exactly the corners whose bits are set, or -1. */
int shape_find_entity(const reference_cell *shape, int d, unsigned corner_bits);

/** The orientation of an edge or face of this shape whose vertices a cell lists as `own`, and which itself
 *  lists them as `shared`. Returns -1 if no orientation fits. */
int shape_orientation(const reference_cell *shape, const sumac_index *own, const sumac_index *shared);

/** Maps a point from an entity's own reference cell into the cell of `shape`. */
void shape_entity_point(const reference_cell *shape, const reference_entity *entity, const double own[3],
                        double x[3]);

/** Collapses a point of the unit cube onto the shape, in place. */
void shape_collapse(const reference_cell *shape, double x[3]);

/** The mean of an entity's corners. */
void shape_entity_centre(const reference_cell *shape, const reference_entity *entity, double x[3]);

/** How far x lies beyond the plane of a side, in lengths of 1 / |normal|: negative on the inner side. */
static inline double shape_beyond_side(const reference_cell *shape, int side, const double x[3])
{
    const double *corner = shape->corners[shape_side(shape, side)->corners[0]];
    double sum = 0;
    for (int i = 0; i < shape->dim; i++) sum += shape->normals[side][i] * (x[i] - corner[i]);
    return sum;
}

/** The largest of those over all sides: negative inside the cell, and zero on its boundary. */
double shape_beyond(const reference_cell *shape, const double x[3]);
