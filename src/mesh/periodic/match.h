/* Finding which faces of a periodic pair lie on each other. */
#pragma once

#include "mesh/periodic/names.h"
#include "mesh/periodic/table.h"
#include "mesh/side.h"

/** Starts zeroed. */
typedef struct {
    int64_t count, capacity;
    mesh_link *items; /* owned */
} link_list;

static inline sumac_status link_list_add(link_list *list, mesh_link link)
{
    const sumac_status status = RESERVE(list->items, list->capacity, list->count + 1);
    if (!status) list->items[list->count++] = link;
    return status;
}

/** Two sets of faces. The map takes the first onto the second. */
typedef struct {
    phrase name; /* such as: the periodic faces "1" and "2" */
    int64_t counts[2];
    mesh_side *faces[2];
    rigid_map map;
} face_pair;

/** Adds a link for each two faces that coincide, and for each face that is a half or a quarter of one in the
 *  other set, which is then its source. Refuses a pair whose faces are not all covered in these ways, or do
 * not face each other. */
sumac_status periodic_match(const sumac_mesh *mesh, const face_pair *pair, link_list *links);

/** The same for two tags, between which it finds the translation. The caller frees the faces of `pair`, which
 *  starts zeroed, also after a failure. */
sumac_status periodic_match_tags(const sumac_mesh *mesh, sumac_periodic_pair tags, face_pair *pair,
                                 link_list *links);
