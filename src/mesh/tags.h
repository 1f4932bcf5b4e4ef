/* The tags of a mesh's cells, faces and nodes. */
#pragma once

#include "mesh/stages.h"

enum {
    TAG_KINDS = SUMAC_NODE_TAGS + 1,
    /* On a hanging face: the normal points into the cell, since no cell on the other side has this face. */
    SIDE_INWARD = 8,
    PLACE_ENTITIES = 64 /* see node_place_pack */
};

/** One use of a tag, on a cell or on a place in it. What `place.side` holds depends on the kind of tag:
 *
 *   cells   0
 *   faces   the side, plus SIDE_INWARD. The normal points out of the cell. A face may be listed from both.
 *   nodes   a node_place, packed. Every cell that touches the nodes lists its own largest places.
 */
typedef struct {
    int32_t tag;
    mesh_side place;
} tag_member;

/** How much of an entity a node tag holds. */
typedef enum {
    HOLDS_ALL,
    HOLDS_MIDDLE,  /* the one node in its middle */
    HOLDS_CORNERS, /* all its corners, in a straight-sided cell; the source does not say if it means the
                      inside */
    HOLDS_UNKNOWN, /* a descendant of such a place */
    HOLDS_CHORD    /* its corners, and the inside only with "filled:"; see node_list_find_chords */
} node_extent;

enum {
    PACKED_PLACES = PLACE_ENTITIES * (HOLDS_CHORD + 1)
};

/** The nodes that a node tag holds in one entity of a cell and in the entity's boundary. */
typedef struct {
    cell_entity entity;
    node_extent extent;
} node_place;

/** A number below PACKED_PLACES, which files store. It is 64 extent + 8 axes + base on a tensor shape (see
 * cell_span), and 64 extent + 16 dim + index on others. */
int node_place_pack(const reference_cell *shape, node_place place);
node_place member_place(const sumac_mesh *mesh, tag_member member);

static inline void member_set_extent(tag_member *member, node_extent extent)
{
    member->place.side = member->place.side % PLACE_ENTITIES + PLACE_ENTITIES * (int)extent;
}

static inline unsigned corners_of_entity(const reference_cell *shape, cell_entity entity)
{
    return entity_corner_bits(&shape->entities[entity.dim][entity.index]);
}

static inline mesh_side member_side(tag_member member)
{
    return (mesh_side){member.place.cell, member.place.side & ~SIDE_INWARD};
}

typedef struct {
    int32_t number;     /* first, since it is the key of searches */
    const char *name;   /* the first of its names, borrowed, or "" */
    int64_t first, end; /* its members; a rank's part may have none */
    int64_t count;      /* of the distinct cells, faces or nodes */
} tag_entry;

/** Starts zeroed. mesh_settle_tags sorts the members and fills in the entries. */
typedef struct {
    int64_t n_members, capacity;
    tag_member *members; /* by tag, then cell, then side */
    int n_tags;
    tag_entry *entries; /* by rising number */
} tag_list;

struct mesh_tags {
    tag_list lists[TAG_KINDS]; /* by sumac_tag_kind */
    int64_t n_names;
    raw_tag_name *names; /* a tag may have several, and several tags may share one */
};

/** Tags with copies of these names, and no members yet. On failure `tags` may still need freeing. */
sumac_status mesh_tags_create(int64_t n_names, const raw_tag_name *names, mesh_tags **tags);
/** The same with the names and the numbers of `model`. */
sumac_status mesh_tags_inherit(const mesh_tags *model, mesh_tags **tags);
void mesh_tags_free(mesh_tags *tags);

sumac_status tag_list_add(tag_list *list, int32_t tag, mesh_side place);

/** Sorts the members, and drops the repeated ones. */
sumac_status tag_list_sort(tag_list *list);

/** -1 if there is no such tag. */
int tag_list_find(const tag_list *list, long long number);

/** Sorts, indexes and counts the members of all kinds. Needs the topology. */
sumac_status mesh_settle_tags(sumac_mesh *mesh);

/** "cell", "face" or "node". */
const char *tag_kind_name(sumac_tag_kind kind);

/* Choosing tags by text: tag_text.c */

/** The tags of one kind that a text stands for. The caller frees `members`, which are copies. */
typedef struct {
    int n_tags;
    bool by_name;
    bool filled; /* the text asks for the inside of cells whose corners are all in a node tag */
    int64_t n_members;
    tag_member *members;
} tag_choice;

/** Refuses an ambiguous text, but not one that stands for no tag. */
sumac_status tags_choose(const sumac_mesh *mesh, sumac_tag_kind kind, const char *text, tag_choice *choice);

/** Also refuses a text that stands for no tag, except on an empty mesh, which has every tag. */
sumac_status tags_require(const sumac_mesh *mesh, sumac_tag_kind kind, const char *text, tag_choice *choice);

/* Faces and nodes: face_tags.c, node_tags.c, node_sets.c and node_chords.c */

/** These set the count of each entry of a settled list. Nodes are those of the geometry. */
sumac_status face_list_count(const sumac_mesh *mesh, tag_list *list);
sumac_status node_list_count(const sumac_mesh *mesh, tag_list *list);

/** Drops from a sorted list the places that lie in a larger one of the same tag and cell, but for a chord. */
void node_list_drop_covered(const sumac_mesh *mesh, tag_list *list);

/** Compares the face tags and the node tags that one text stands for, by their vertices in the mesh's own
 * cells. Only vertices of the unrefined mesh count. */
typedef struct {
    bool only_in_faces, only_in_nodes;
} vertex_difference;

sumac_status node_tags_compare_with_faces(const sumac_mesh *mesh, const char *text, vertex_difference *found);

/** Adds a raw mesh's node tags to `mesh`, whose cells are oriented. `roles` is [n_points]. Counts the tagged
 * points and edges that have no place in a cell. */
sumac_status node_sets_locate(const raw_mesh *raw, const uint32_t *roles, sumac_mesh *mesh,
                              int64_t *unmatched);

/** Completes them once the mesh has its topology. */
sumac_status node_sets_finish(sumac_mesh *mesh, const vertex_cells *around);

/** A step of that, for a sorted list in a mesh that is not of tensor cells alone. There the vertices of a
 * surface also span edges, faces and cells that cut a corner or cross a neck. So of the members that hold
 * only corners, those in the boundary get HOLDS_ALL, except for faces in a corner of the next surface, and
 * edges that merely join two held faces. These and the others whose corners all lie on held places of the
 * same tag get HOLDS_CHORD. The rest stay ambiguous. */
sumac_status node_list_find_chords(const sumac_mesh *mesh, tag_list *list);

/* Nodes that hang: tensor/node_places.c */

/** A hanging vertex has no unknown of its own, so this adds for each one in the list the middle of the coarse
 * edge or face that it hangs on. */
sumac_status node_list_add_coarse_middles(const sumac_mesh *mesh, tag_list *list);
