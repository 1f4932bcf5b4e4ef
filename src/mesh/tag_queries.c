/* Describing a mesh's tags, and selecting the cells that carry one. */
#include "core/options.h"
#include "mesh/tags.h"

sumac_status sumac_mesh_get_tag(const sumac_mesh *mesh, sumac_tag_kind kind, int position,
                                sumac_tag_info *info)
{
    sumac_status status = REQUIRE(mesh);
    if (!status) status = options_check_enum((int)kind, SUMAC_NODE_TAGS, "kind of tag");
    const tag_list *list = status ? NULL : &mesh->tags->lists[kind];
    if (!status && (position < 0 || position >= list->n_tags))
        status = FAIL(SUMAC_ERROR_ARGUMENT, "position %d is out of range: the mesh has %d %s tags", position,
                      list->n_tags, tag_kind_name(kind));
    if (status) return info_refuse(info, status);
    const tag_entry *entry = &list->entries[position];
    sumac_tag_info ours = {.number = entry->number, .name = entry->name, .count = entry->count};
    for (int64_t i = entry->first; kind == SUMAC_FACE_TAGS && i < entry->end; i++)
        ours.boundary_count += side_is_boundary(mesh, member_side(list->members[i]));
    return INFO_WRITE(info, ours);
}

static sumac_status describe_faces(const sumac_mesh *mesh, const char *tag, sumac_tag_match *match)
{
    mesh_side *sides = NULL;
    tag_choice nodes = {0};
    vertex_difference difference = {0};
    int64_t count = 0;
    sumac_status status = mesh_select_sides(mesh, tag, &sides, &count);
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++)
        match->boundary_difference += __builtin_popcount(mesh->boundary_sides[cell]);
    for (int64_t i = 0; i < count; i++)
        match->boundary_difference += side_is_boundary(mesh, sides[i]) ? -1 : 1;
    if (!status) status = tags_choose(mesh, SUMAC_NODE_TAGS, tag, &nodes);
    const bool has_two_meanings = status == SUMAC_ERROR_ARGUMENT; /* among the node tags */
    if (has_two_meanings) status = SUMAC_OK;
    if (!status && nodes.n_tags) status = node_tags_compare_with_faces(mesh, tag, &difference);
    match->hides_nodes = has_two_meanings || difference.only_in_faces || difference.only_in_nodes;
    free(sides);
    free(nodes.members);
    return status;
}

sumac_status sumac_mesh_find_tag(const sumac_mesh *mesh, sumac_tag_kind kind, const char *tag,
                                 sumac_tag_match *match)
{
    tag_choice choice = {0};
    sumac_status status = REQUIRE(mesh);
    if (!status) status = REQUIRE(tag);
    if (!status) status = options_check_enum((int)kind, SUMAC_NODE_TAGS, "kind of tag");
    if (!status) status = tags_choose(mesh, kind, tag, &choice);
    free(choice.members);
    sumac_tag_match ours = {.tags = choice.n_tags};
    if (!status && choice.n_tags && kind == SUMAC_FACE_TAGS) status = describe_faces(mesh, tag, &ours);
    return status ? info_refuse(match, status) : INFO_WRITE(match, ours);
}

sumac_status mesh_select_cells(const sumac_mesh *mesh, const char *tag, bool *selected)
{
    tag_choice choice = {0};
    const sumac_status status = tag ? tags_require(mesh, SUMAC_CELL_TAGS, tag, &choice) : SUMAC_OK;
    for (sumac_index cell = 0; !status && cell < mesh->n_cells; cell++) selected[cell] = !tag;
    for (int64_t i = 0; i < choice.n_members; i++) selected[choice.members[i].place.cell] = true;
    free(choice.members);
    return status;
}

void mesh_least_cell_tags(const sumac_mesh *mesh, int32_t *tags)
{
    const tag_list *list = &mesh->tags->lists[SUMAC_CELL_TAGS];
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++) tags[cell] = 0;
    for (int64_t i = list->n_members - 1; i >= 0; i--)
        tags[list->members[i].place.cell] = list->members[i].tag;
}
