/* In a file with three coordinates, Exodus II and Cubit take a TRI for a shell, whose edges are the sides 3
 * to 5. Other programs number the edges from 1 all the same. Their files show it by having side 1 or 2 beside
 * side 3, and no side 4 or 5. */
#include "formats/exodus.h"

void exodus_settle_triangles(entity_list *list)
{
    unsigned used = 0;
    for (const entity_block *block = list->blocks; block < list->blocks + list->n_blocks; block++)
        for (int64_t i = 0; i < block->n_tags; i++)
            if (block->tags[i].side > UNSETTLED_SIDES) used |= 1U << (block->tags[i].side - UNSETTLED_SIDES);
    const int first_edge = used > 1U << 3 && used < 1U << 4 ? 1 : 3;
    for (entity_block *block = list->blocks; used && block < list->blocks + list->n_blocks; block++) {
        int64_t kept = 0;
        for (int64_t i = 0; i < block->n_tags; i++) {
            entity_tag tag = block->tags[i];
            const int edge = tag.side - UNSETTLED_SIDES - first_edge;
            if (tag.side > UNSETTLED_SIDES && edge < 0) continue;
            if (tag.side > UNSETTLED_SIDES) tag.side = exodus_sides[SHAPE_TRIANGLE][edge];
            block->tags[kept++] = tag;
        }
        list->report.unmatched_faces += block->n_tags - kept;
        block->n_tags = kept;
    }
}
