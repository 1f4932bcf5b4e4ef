/* The tags of a mesh's cells and faces. */
#pragma once

#include "mesh/raw.h"

/** A cell, with a side of 0, or a face that carries a tag. An inner face is given by one of its cells. */
typedef struct {
    int32_t tag;
    mesh_side place;
} tag_member;

/** Starts zeroed. Once settled, the tag at `position` has members[start[position] .. start[position + 1]). */
typedef struct {
    int64_t n_members;
    int64_t capacity;
    tag_member *members; /* by tag, then cell, then side */
    int n_tags;
    int32_t *numbers; /* [n_tags], rising; a rank's part may have no member of some */
    int64_t *start;
} tag_list;

struct mesh_tags {
    tag_list lists[2]; /* by sumac_tag_kind */
    int64_t n_names;
    raw_tag_name *names; /* a tag may have several, and several tags may share one */
};

/** Tags with copies of these names, and no members yet. On failure `tags` may still need freeing. */
sumac_status mesh_tags_create(int64_t n_names, const raw_tag_name *names, mesh_tags **tags);
/** The same with the names and the numbers of `model`. */
sumac_status mesh_tags_inherit(const mesh_tags *model, mesh_tags **tags);
void mesh_tags_free(mesh_tags *tags);

/** Does nothing for a tag of 0. */
sumac_status tag_list_add(tag_list *list, int32_t tag, mesh_side place);

/** Sorts the members of both kinds, and drops the repeated ones. Needs the topology. */
sumac_status mesh_settle_tags(sumac_mesh *mesh);
