/* The places that node tags hold at hanging vertices. */
#include "mesh/tags.h"
#include "mesh/tensor/corners.h"
#include "mesh/tensor/hanging.h"

static sumac_status add_span(int32_t tag, sumac_index cell, cell_span span, node_extent extent,
                             tag_list *list)
{
    return tag_list_add(list, tag, (mesh_side){cell, span_pack(span) + PLACE_ENTITIES * (int)extent});
}

sumac_status node_list_add_coarse_middles(const sumac_mesh *mesh, tag_list *list)
{
    midpoint *hanging = NULL;
    sumac_status status = hanging_table_create(mesh, &hanging);
    for (int64_t i = 0, count = list->n_members; !status && hanging && i < count; i++) {
        const tag_member member = list->members[i];
        const cell_span span = span_unpack(member.place.side);
        const midpoint *middle = &hanging[vertices_of(mesh, member.place.cell)[span.base]];
        if (span.axes || !middle->n_parents) continue;
        status = add_span(member.tag, middle->source, midpoint_span(mesh, middle), HOLDS_MIDDLE, list);
    }
    free(hanging);
    return status;
}
