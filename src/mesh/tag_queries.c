/* Describing a mesh's tags, and selecting the cells and faces that carry one. */
#include <string.h>

#include "core/options.h"
#include "core/text.h"
#include "mesh/cell.h"
#include "mesh/tags.h"

static int32_t number_at(const tag_list *list, int position)
{
    return list->numbers[position];
}

/** -1 if there is no such tag. */
static int position_of(const tag_list *list, long long number)
{
    int low = 0, high = list->n_tags;
    while (low < high) {
        const int middle = low + (high - low) / 2;
        if (number_at(list, middle) < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low < list->n_tags && number_at(list, low) == number ? low : -1;
}

static const char *name_of(const mesh_tags *tags, sumac_tag_kind kind, int32_t number)
{
    for (int64_t i = 0; i < tags->n_names; i++)
        if (tags->names[i].kind == kind && tags->names[i].tag == number) return tags->names[i].name;
    return "";
}

static const char *kind_name(sumac_tag_kind kind)
{
    return kind == SUMAC_CELL_TAGS ? "cell" : "face";
}

sumac_status sumac_mesh_get_tag(const sumac_mesh *mesh, sumac_tag_kind kind, int position,
                                sumac_tag_info *info)
{
    sumac_status status = REQUIRE(mesh);
    if (!status) status = options_check_enum((int)kind, SUMAC_FACE_TAGS, "kind of tag");
    const tag_list *list = status ? NULL : &mesh->tags->lists[kind];
    if (!status && (position < 0 || position >= list->n_tags))
        status = FAIL(SUMAC_ERROR_ARGUMENT, "position %d is out of range: the mesh has %d %s tags", position,
                      list->n_tags, kind_name(kind));
    if (status) return info_refuse(info, status);
    sumac_tag_info ours = {.number = number_at(list, position),
                           .name = name_of(mesh->tags, kind, number_at(list, position)),
                           .count = list->start[position + 1] - list->start[position]};
    for (int64_t i = list->start[position]; kind == SUMAC_FACE_TAGS && i < list->start[position + 1]; i++)
        ours.boundary_count += side_is_boundary(mesh, list->members[i].place);
    return INFO_WRITE(info, ours);
}

static sumac_status refuse_tag(const mesh_tags *tags, sumac_tag_kind kind, const char *tag)
{
    const int most_listed = 40;
    const tag_list *list = &tags->lists[kind];
    text_buffer known = {0};
    if (list->n_tags == 0) text_append(&known, "none");
    for (int position = 0; position < list->n_tags && position < most_listed; position++) {
        const char *name = name_of(tags, kind, number_at(list, position));
        text_append(&known, "%s%d", position ? ", " : "", number_at(list, position));
        if (name[0]) text_append(&known, " (%s)", name);
    }
    if (list->n_tags > most_listed) text_append(&known, " and %d more", list->n_tags - most_listed);
    const sumac_status status = known.status
                                    ? known.status
                                    : FAIL(SUMAC_ERROR_ARGUMENT, "the mesh has no %s tag \"%s\"; it has %s",
                                           kind_name(kind), tag, known.chars);
    text_free(&known);
    return status;
}

/** Sets chosen[position] for the tags with this name or, if there are none, this number. */
static bool choose_tags(const mesh_tags *tags, sumac_tag_kind kind, const char *tag, bool *chosen)
{
    const tag_list *list = &tags->lists[kind];
    bool found = false;
    for (int64_t i = 0; i < tags->n_names; i++) {
        if (tags->names[i].kind != kind || strcmp(tags->names[i].name, tag) != 0) continue;
        const int position = position_of(list, tags->names[i].tag);
        if (position >= 0) found = chosen[position] = true;
    }
    if (found) return true;
    char *end = NULL;
    const int position = position_of(list, strtoll(tag, &end, 10));
    if (*end || position < 0) return false;
    chosen[position] = true;
    return true;
}

/** Sets bit `side` of marks[cell] for each member. An empty mesh has every tag, with no members. */
static sumac_status mark_members(const sumac_mesh *mesh, sumac_tag_kind kind, const char *tag, uint8_t *marks)
{
    const tag_list *list = &mesh->tags->lists[kind];
    bool *chosen = NULL;
    sumac_status status = ALLOCATE(chosen, list->n_tags);
    if (!status && !choose_tags(mesh->tags, kind, tag, chosen) && mesh->n_cells > 0)
        status = refuse_tag(mesh->tags, kind, tag);
    for (int position = 0; !status && position < list->n_tags; position++)
        for (int64_t i = list->start[position]; chosen[position] && i < list->start[position + 1]; i++)
            marks[list->members[i].place.cell] |= 1 << list->members[i].place.side;
    free(chosen);
    return status;
}

static sumac_status list_marked_sides(const sumac_mesh *mesh, const uint8_t *marks, mesh_side **sides,
                                      int64_t *count)
{
    int64_t most = 0;
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++) most += __builtin_popcount(marks[cell]);
    bool *listed = NULL;
    sumac_status status = ALLOCATE(listed, mesh->n_faces);
    if (!status) status = ALLOCATE(*sides, most);
    for (sumac_index cell = 0; !status && cell < mesh->n_cells; cell++)
        for (int side = 0; marks[cell] >> side; side++) {
            const mesh_side place = {cell, side};
            if (!(marks[cell] >> side & 1) || listed[face_of(mesh, place)]) continue;
            listed[face_of(mesh, place)] = true;
            (*sides)[(*count)++] = place;
        }
    free(listed);
    return status;
}

sumac_status mesh_select_sides(const sumac_mesh *mesh, const char *tag, mesh_side **sides, int64_t *count)
{
    *sides = NULL;
    *count = 0;
    if (!tag) return list_marked_sides(mesh, mesh->boundary_sides, sides, count);
    uint8_t *marks = NULL;
    sumac_status status = ALLOCATE(marks, mesh->n_cells);
    if (!status) status = mark_members(mesh, SUMAC_FACE_TAGS, tag, marks);
    if (!status) status = list_marked_sides(mesh, marks, sides, count);
    free(marks);
    return status;
}

sumac_status mesh_select_cells(const sumac_mesh *mesh, const char *tag, bool *selected)
{
    uint8_t *marks = NULL;
    sumac_status status = ALLOCATE(marks, mesh->n_cells);
    if (!status && tag) status = mark_members(mesh, SUMAC_CELL_TAGS, tag, marks);
    for (sumac_index cell = 0; !status && cell < mesh->n_cells; cell++) selected[cell] = !tag || marks[cell];
    free(marks);
    return status;
}

void mesh_least_cell_tags(const sumac_mesh *mesh, int32_t *tags)
{
    const tag_list *list = &mesh->tags->lists[SUMAC_CELL_TAGS];
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++) tags[cell] = 0;
    for (int64_t i = list->n_members - 1; i >= 0; i--)
        tags[list->members[i].place.cell] = list->members[i].tag;
}
