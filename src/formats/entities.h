/* The list that every reader fills: points, entities of all dimensions, their tags, and the tags' names. An
 * entity is what most formats call an element: a cell, or a face, an edge or a vertex that the file lists.
 *
 * A reader adds points, and then the entities that use them. Adding points again starts another piece, whose
 * entities count its points from the start; points that repeat those of an earlier piece are merged later.
 */
#pragma once

#include <sumac/mesh_file.h>

#include "formats/node_order.h"
#include "formats/numbers.h"
#include "mesh/raw.h"

/** The shapes that files can have, by rising dimension. */
typedef enum {
    SHAPE_POINT,
    SHAPE_LINE,
    SHAPE_POLYLINE,
    SHAPE_QUADRILATERAL,
    SHAPE_TRIANGLE,
    SHAPE_STRIP,
    SHAPE_POLYGON,
    SHAPE_HEXAHEDRON,
    SHAPE_TETRAHEDRON,
    SHAPE_PYRAMID,
    SHAPE_PRISM,
    SHAPE_POLYHEDRON,
    SHAPE_COUNT
} file_shape;

/** Sets x to where a serendipity cell's own map puts its node `local`. `nodes` are the cell's `points`. */
typedef void serendipity_map(const element *geometry, const double *points, const int64_t *nodes, int local,
                             double *x);
serendipity_map tensor_serendipity, triangle_serendipity, solid_serendipity;

/** The linear basis function of a corner of a tetrahedron, prism or pyramid, at a point of the element's
 * lattice other than a pyramid's apex. It is exactly 0 on the faces that lack the corner. */
long double solid_corner_basis(const element *geometry, int corner, const int *at);

/** A shape is read as cells once its row has the fields after `dim`. */
typedef struct {
    const char *plural;
    int dim;
    uint8_t exodus_sides[MAX_SIDES]; /* for each side in Exodus II, the reference cell's */
    uint8_t cone_sides[MAX_SIDES];   /* the same for a DMPlex cone, unless the shape is a tensor one */
    const reference_cell *cell;      /* if NULL, such entities are only counted, and refused as cells */
    serendipity_map *complete;
} shape_facts;

extern const shape_facts file_shapes[SHAPE_COUNT];

/** How a file lists an entity. */
typedef struct {
    file_shape shape;
    int64_t nodes;
    node_order order;
    bool serendipity; /* it has nodes on its edges only; at degree 2 their number shows that */
    bool repeats;     /* if it is a cell, it is one that the file has listed before, and now tags */
} entity_kind;

enum {
    /* In place of a side: */
    WHOLE_ENTITY = -1,
    REVERSED_ENTITY = -2, /* the whole, with the opposite normal */
    SET_NODE = -3,        /* a point that is in a node set */
    NODE_PLACES = 256,    /* plus a packed node_place: those nodes of a cell */
    /* In place of the dimension of the entities that a name is for: */
    ANY_DIMENSION = -1,
    OF_NODE_SET = -2,

    NO_NODE = -1,         /* inside a serendipity cell or face */
    MOST_PASSED_OVER = 5, /* nodes that an enriched cell has beyond those of its degree */
    MOST_TAGS = 1000      /* where a file gives many entities the same list, or has an array for each */
};

typedef struct {
    int64_t entity;
    int32_t tag;
    int32_t side;
} entity_tag;

static inline bool tags_whole_entity(const entity_tag *tag)
{
    return tag->side == WHOLE_ENTITY || tag->side == REVERSED_ENTITY;
}

/** The nodes that a quadratic solid has in the middle of its triangles, and maybe of its interior. */
typedef struct {
    int64_t entity;
    int count;
    int64_t middles[MOST_PASSED_OVER]; /* in the file's order */
} enriched_cell;

/** The entities of one shape and degree. Of a line only the ends are kept. */
typedef struct {
    const element *geometry;
    int dim, width;    /* its dimension, and its number of nodes */
    entity_kind kind;  /* of those added last */
    int n_listed;      /* of that kind's nodes, those that `local` covers */
    int *local;        /* see node_order_list */
    int n_passed_over; /* listed nodes that the geometry lacks */
    bool incomplete;   /* some entities have NO_NODE */
    int64_t count, capacity;
    int64_t *nodes; /* [count][width] by local index, all in range or NO_NODE */
    int64_t n_enriched, enriched_capacity;
    enriched_cell *enriched; /* by rising entity */
    int64_t n_tags, tag_capacity;
    entity_tag *tags;
    bool has_cells; /* of the mesh; known when the mesh is built */
    int64_t first_cell;
} entity_block;

static inline int64_t block_corner(const entity_block *block, int64_t entity, int corner)
{
    return block->nodes[entity * block->width + element_corner_node(block->geometry, corner)];
}

typedef struct {
    int dim;
    int32_t tag;
    char *name;
} entity_tag_name;

/** Starts zeroed, and owns its arrays. */
typedef struct {
    int first_index; /* the number that the file gives its first point */
    int columns;     /* coordinates of a point: 2 or 3 */
    int64_t n_points, point_capacity;
    double *points;
    int64_t n_pieces, piece_capacity;
    int64_t *piece_starts;
    int64_t counts[SHAPE_COUNT];
    int n_blocks;
    entity_block blocks[2 * SHAPE_COUNT * MESH_MAX_DEGREE];
    int64_t n_names, name_capacity;
    entity_tag_name *names;
    int64_t greatest_tag;     /* so far, and at least 0 */
    bool names_zero[4];       /* by dimension: whether the tag 0 has a name */
    sumac_read_report report; /* a reader counts here what it passes over */
    const char *hint;         /* a constant, or NULL: what may be wrong if the cells form no valid mesh */
} entity_list;

/** Entities that were added together. `block` is NULL if they were only counted. */
typedef struct {
    entity_block *block;
    int64_t first;
    int64_t count;
    entity_list *list;
} entity_run;

/** The degree of the geometry that a kind's nodes describe; 0 if there is none, or its shape has no cell.
 * Nodes in the middle of triangles and interiors that this degree lacks do not count. */
int entity_degree(entity_kind kind);

/** Starts a piece with these reals, and frees them. */
sumac_status entities_add_points(entity_list *list, number_array *points);

/** `nodes` is [count][kind.nodes]; it is not looked at for shapes that are only counted. */
sumac_status entities_add(entity_list *list, entity_kind kind, int64_t count, const int64_t *nodes,
                          entity_run *run);

/** Makes room for entities that will be added in several steps. `count` is not 0, and the kind has a cell and
 * a known order. */
sumac_status entities_expect(entity_list *list, entity_kind kind, int64_t count, bool tagged);

/** Adds the points of node sets, to be tagged with SET_NODE. They do not count as entities. */
sumac_status entities_add_set_nodes(entity_list *list, int64_t count, const int64_t *points, entity_run *run);

/** Tags entity `i` of a run, or one of its sides. Where 0 means no tag, the reader must leave it out. */
sumac_status entities_tag(entity_run run, int64_t i, int side, int64_t tag);
sumac_status entities_tag_all(entity_run run, int side, int64_t tag);

/** Refuses a tag that does not fit 32 bits. */
sumac_status entities_check_tag(int64_t tag);

/** Refuses more tags for one entity, or more arrays of tags, than MOST_TAGS. */
sumac_status entities_check_tag_count(int64_t count);

/** Names a tag with up to `length` bytes of `name`, less trailing blanks. */
sumac_status entities_name(entity_list *list, int dim, int64_t tag, const char *name, size_t length);

/** Builds the mesh whose cells are the entities of the highest dimension. Leaves the list with only its
 *  completed `report`. */
sumac_status entities_build_mesh(entity_list *list, mesh_choices choices, sumac_mesh **mesh);

void entities_free(entity_list *list);

/* The steps of entities_build_mesh. */

/** Makes entities use, for a point that an earlier piece has at the very same place, that earlier one. */
sumac_status points_merge_pieces(entity_list *list);

/** Whether the points share one z up to rounding: all of them, or only those of cells in 2D. */
bool points_are_flat(const entity_list *list, bool only_of_cells);

/** Leaves as many coordinates as the cells have dimensions. Cells in 2D must share one z. */
sumac_status points_fit_dimension(entity_list *list, int dim);

/** Adds a point for each node that a serendipity cell lacks, where the cell's own map puts it. */
sumac_status points_complete_cells(entity_list *list, entity_block *cells);

/** If the middle node of a triangle lies off the quadratic surface, gives the block's cells, which must be
 * complete, the degree 4 and new points, so that they have the faces that the file describes. */
sumac_status points_keep_bulges(entity_list *list, entity_block *cells);

/** Gives a raw mesh the names of all tags, and its node tags: the node sets, the tagged points and, in 3D,
 * the tagged lines. */
sumac_status entities_collect_nodes_and_names(const entity_list *list, raw_mesh *raw);
