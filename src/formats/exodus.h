/* What the files of the Exodus II reader share. */
#pragma once

#include "formats/format.h"

enum {
    UNSETTLED_SIDES = 16 /* plus a triangle's side in the file, until exodus_settle_triangles has run */
};

sumac_status exodus_read(const mesh_source *source, entity_list *list);
sumac_status exodus_settle_triangles(entity_list *list);
