/* How the places that node tags hold pass between the levels of a refined mesh. */
#include "mesh/tags.h"
#include "mesh/tensor/corners.h"
#include "mesh/tensor/hanging.h"

/** Whether a child has a piece of its parent's span. It then has that piece as the same span. */
static bool child_touches(int child, cell_span span)
{
    return (child & ~span.axes) == span.base;
}

static sumac_status add_span(int32_t tag, sumac_index cell, cell_span span, node_extent extent,
                             tag_list *list)
{
    return tag_list_add(list, tag, (mesh_side){cell, span_pack(span) + PLACE_ENTITIES * (int)extent});
}

sumac_status node_member_inherit(int dim, tag_member member, sumac_mark mark, int child, sumac_index first,
                                 tag_list *made)
{
    const cell_span span = span_unpack(member.place.side);
    const node_extent extent = (node_extent)(member.place.side / PLACE_ENTITIES);
    /* Only the middle of a span gives a child a place that does not lie as it does in the parent. */
    if (mark == SUMAC_COARSEN && !child_touches(child, span))
        return add_span(member.tag, first, span_between(child, span.base), HOLDS_MIDDLE, made);
    if (mark != SUMAC_REFINE) return add_span(member.tag, first, span, extent, made);
    sumac_status status = SUMAC_OK;
    for (int k = 0; !status && k < 1 << dim; k++) {
        if (!child_touches(k, span)) continue;
        status = extent == HOLDS_MIDDLE
                     ? add_span(member.tag, first + k, (cell_span){k ^ span.axes, 0}, HOLDS_ALL, made)
                     : add_span(member.tag, first + k, span, extent == HOLDS_CORNERS ? HOLDS_UNKNOWN : extent,
                                made);
    }
    return status;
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
