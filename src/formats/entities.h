/* The list that every reader fills: points, elements of all dimensions, their tags, and the tags' names.
 *
 * A reader adds points, and then the elements that use them. Adding points again starts another part, whose
 * elements count its points from the start; points that repeat those of an earlier part are merged later.
 */
#pragma once

#include <sumac/mesh_file.h>

#include "formats/node_order.h"
#include "formats/numbers.h"
#include "mesh/mesh.h"

/** Single points, lines, quadrilaterals and hexahedra are stored. The others are only counted. */
typedef enum {
    SHAPE_POINT,
    SHAPE_LINE,
    SHAPE_POLYLINE,
    SHAPE_QUADRILATERAL,
    SHAPE_TRIANGLE,
    SHAPE_POLYGON,
    SHAPE_HEXAHEDRON,
    SHAPE_TETRAHEDRON,
    SHAPE_PYRAMID,
    SHAPE_PRISM,
    SHAPE_POLYHEDRON,
    SHAPE_COUNT
} file_shape;

typedef struct {
    file_shape shape;
    int64_t nodes;
    node_order order;
    bool serendipity; /* nodes on edges only; goes without saying for 8-node quadrilaterals and 20-node
                         hexahedra */
    bool repeats;     /* if it turns out to be a cell, it is one of the others, listed again to be tagged */
} entity_kind;

enum {
    /* In place of a side: */
    WHOLE_ENTITY = -1,
    REVERSED_ENTITY = -2, /* the whole, with the opposite normal */
    SET_NODE = -3,        /* a point that is in a node set */
    NODE_PLACES = 256,    /* plus a packed node_place: those nodes of a cell */
    /* In place of the dimension of the elements that a name is for: */
    ANY_DIMENSION = -1,
    OF_NODE_SET = -2,

    NO_NODE = -1,    /* inside a serendipity element */
    MOST_TAGS = 1000 /* where a file gives many elements the same list, or has an array for each */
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

/** The elements of one shape and degree. Of a line only the ends are kept. */
typedef struct {
    entity_kind kind; /* of those added last, which `places` is for */
    int *places;
    int dim;
    int degree;
    int width; /* (degree + 1)^dim */
    int64_t count, capacity;
    int64_t *nodes; /* [count][width] in tensor order, all in range or NO_NODE */
    int64_t n_tags, tag_capacity;
    entity_tag *tags;
} entity_block;

typedef struct {
    int dim;
    int32_t tag;
    char *name;
} entity_tag_name;

/** What a reader has passed over; see sumac_read_report. */
typedef struct {
    int64_t hidden_cells, ghost_cells, faces, sets, arrays;
} left_out_counts;

/** Starts zeroed, and owns its arrays. */
typedef struct {
    int first_index; /* the number that the file gives its first point */
    int columns;     /* coordinates of a point: 2 or 3 */
    int64_t n_points, point_capacity;
    double *points;
    int64_t n_parts, part_capacity;
    int64_t *part_starts;
    int64_t counts[SHAPE_COUNT];
    int n_blocks;
    entity_block blocks[2 * (2 + 2 * MESH_MAX_DEGREE)];
    int64_t n_names, name_capacity;
    entity_tag_name *names;
    int64_t greatest_tag; /* so far, and at least 0 */
    bool names_zero[4];   /* by dimension: whether the tag 0 has a name */
    left_out_counts left_out;
    const char *hint; /* a constant, or NULL: what may be wrong if the cells form no valid mesh */
} entity_list;

/** Elements that were added together. `block` is NULL if they were only counted. */
typedef struct {
    entity_block *block;
    int64_t first;
    int64_t count;
    entity_list *list;
} entity_run;

int shape_dimension(file_shape shape);

/** Starts a part with these reals, and frees them. */
sumac_status entities_add_points(entity_list *list, number_array *points);

/** The same, but adds to the latest part. */
sumac_status entities_extend_points(entity_list *list, number_array *points);

/** `nodes` is [count][kind.nodes]; it is not looked at for shapes that are only counted. */
sumac_status entities_add(entity_list *list, entity_kind kind, int64_t count, const int64_t *nodes,
                          entity_run *run);

/** Adds the points of node sets, to be tagged with SET_NODE. They do not count as elements. */
sumac_status entities_add_set_nodes(entity_list *list, int64_t count, const int64_t *points, entity_run *run);

/** Tags element `i` of a run, or one of its sides. Where 0 means no tag, the reader must leave it out. */
sumac_status entities_tag(entity_run run, int64_t i, int side, int64_t tag);
sumac_status entities_tag_all(entity_run run, int side, int64_t tag);

/** Refuses a tag that does not fit 32 bits. */
sumac_status entities_check_tag(int64_t tag);

/** Refuses more tags for one element, or more arrays of tags, than MOST_TAGS. */
sumac_status entities_check_tag_count(int64_t count);

/** Names a tag with up to `length` bytes of `name`, less trailing blanks. */
sumac_status entities_name(entity_list *list, int dim, int64_t tag, const char *name, size_t length);

/** Builds the mesh of the highest-dimensional elements, taking arrays out of the list. */
sumac_status entities_build_mesh(entity_list *list, mesh_choices choices, sumac_mesh **mesh,
                                 sumac_read_report *report);

void entities_free(entity_list *list);
