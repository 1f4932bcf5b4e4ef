/* What the files of the Exodus II reader share. */
#pragma once

#include "formats/format.h"

enum {
    UNSETTLED_SIDES = 16 /* plus a triangle's side in the file, until exodus_settle_triangles has run */
};

/** For each of Exodus's sides, the reference cell's. */
extern const uint8_t exodus_sides[SHAPE_COUNT][MAX_SIDES];

sumac_status exodus_read(const mesh_source *source, entity_list *list);
void exodus_settle_triangles(entity_list *list);
