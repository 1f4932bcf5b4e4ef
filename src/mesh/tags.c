#include "mesh/tags.h"

#include <string.h>

#include "core/options.h"
#include "core/text.h"
#include "mesh/cell.h"

sumac_status mesh_tags_create(int64_t n_names, const raw_tag_name *names, mesh_tags **tags)
{
    sumac_status status = ALLOCATE(*tags, 1);
    if (!status) status = ALLOCATE((*tags)->names, n_names);
    for (int64_t i = 0; !status && i < n_names; i++) {
        if (!names[i].name || !names[i].name[0]) continue;
        raw_tag_name *copy = &(*tags)->names[(*tags)->n_names++];
        *copy = (raw_tag_name){names[i].kind, names[i].tag, NULL};
        status = text_copy(names[i].name, &copy->name);
    }
    return status;
}

sumac_status mesh_tags_inherit(const mesh_tags *model, mesh_tags **tags)
{
    sumac_status status = mesh_tags_create(model->n_names, model->names, tags);
    for (int kind = 0; !status && kind < 2; kind++) {
        tag_list *list = &(*tags)->lists[kind];
        list->n_tags = model->lists[kind].n_tags;
        status = ALLOCATE(list->numbers, list->n_tags);
        if (!status) memcpy(list->numbers, model->lists[kind].numbers, list->n_tags * sizeof *list->numbers);
    }
    return status;
}

void mesh_tags_free(mesh_tags *tags)
{
    if (!tags) return;
    for (int kind = 0; kind < 2; kind++) {
        free(tags->lists[kind].members);
        free(tags->lists[kind].numbers);
        free(tags->lists[kind].start);
    }
    for (int64_t i = 0; i < tags->n_names; i++) free(tags->names[i].name);
    free(tags->names);
    free(tags);
}

sumac_status tag_list_add(tag_list *list, int32_t tag, mesh_side place)
{
    if (tag == 0) return SUMAC_OK;
    const sumac_status status = RESERVE(list->members, list->capacity, list->n_members + 1);
    if (!status) list->members[list->n_members++] = (tag_member){tag, place};
    return status;
}

/** The digits of a member, from the least to the most significant: its side, cell and tag, by bytes. */
enum {
    FIRST_TAG_DIGIT = 5,
    DIGITS = 9
};

static inline unsigned digit_of(const tag_member *member, int digit)
{
    if (digit == 0) return member->place.side;
    const uint32_t word =
        digit < FIRST_TAG_DIGIT ? (uint32_t)member->place.cell : (uint32_t)member->tag ^ 1U << 31;
    return word >> 8 * ((digit - 1) % 4) & 255;
}

static bool places_rise(const tag_list *list)
{
    for (int64_t i = 1; i < list->n_members; i++) {
        const mesh_side a = list->members[i - 1].place, b = list->members[i].place;
        if (a.cell > b.cell || (a.cell == b.cell && a.side > b.side)) return false;
    }
    return true;
}

/** A radix sort, since every cell of a large mesh may carry a tag. */
static sumac_status sort_members(tag_list *list)
{
    const int64_t n = list->n_members;
    tag_member *spare = NULL;
    const sumac_status status = ALLOCATE(spare, n);
    for (int digit = places_rise(list) ? FIRST_TAG_DIGIT : 0; !status && n > 0 && digit < DIGITS; digit++) {
        tag_member *members = list->members;
        int64_t next[257] = {0};
        for (int64_t i = 0; i < n; i++) next[digit_of(&members[i], digit) + 1]++;
        if (next[digit_of(members, digit) + 1] == n) continue;
        for (int value = 0; value < 256; value++) next[value + 1] += next[value];
        for (int64_t i = 0; i < n; i++) spare[next[digit_of(&members[i], digit)]++] = members[i];
        list->members = spare;
        list->capacity = n;
        spare = members;
    }
    free(spare);
    return status;
}

static sumac_status drop_repeats(const sumac_mesh *mesh, sumac_tag_kind kind, tag_list *list)
{
    int32_t *latest = NULL; /* the tag that each cell or face was last seen with */
    const sumac_status status = ALLOCATE(latest, kind == SUMAC_CELL_TAGS ? mesh->n_cells : mesh->n_faces);
    if (status) return status;
    int64_t kept = 0;
    for (int64_t i = 0; i < list->n_members; i++) {
        const tag_member member = list->members[i];
        int32_t *seen = &latest[kind == SUMAC_CELL_TAGS ? member.place.cell : face_of(mesh, member.place)];
        if (*seen != member.tag) list->members[kept++] = member;
        *seen = member.tag;
    }
    list->n_members = kept;
    free(latest);
    return SUMAC_OK;
}

static bool starts_a_tag(const tag_list *list, int64_t i)
{
    return i == 0 || list->members[i].tag != list->members[i - 1].tag;
}

static sumac_status find_numbers(tag_list *list)
{
    int64_t count = 0;
    for (int64_t i = 0; i < list->n_members; i++) count += starts_a_tag(list, i);
    sumac_status status = index_narrow(count, "tags", &list->n_tags);
    if (!status) status = ALLOCATE(list->numbers, count);
    for (int64_t i = 0, position = 0; !status && i < list->n_members; i++)
        if (starts_a_tag(list, i)) list->numbers[position++] = list->members[i].tag;
    return status;
}

static sumac_status find_starts(tag_list *list)
{
    const sumac_status status = ALLOCATE(list->start, (int64_t)list->n_tags + 1);
    for (int64_t i = 0, position = 0; !status && position < list->n_tags; position++) {
        while (i < list->n_members && list->members[i].tag == list->numbers[position]) i++;
        list->start[position + 1] = i;
    }
    return status;
}

sumac_status mesh_settle_tags(sumac_mesh *mesh)
{
    sumac_status status = SUMAC_OK;
    for (int kind = 0; !status && kind < 2; kind++) {
        tag_list *list = &mesh->tags->lists[kind];
        status = sort_members(list);
        if (!status) status = drop_repeats(mesh, (sumac_tag_kind)kind, list);
        if (!status && !list->numbers) status = find_numbers(list);
        if (!status) status = find_starts(list);
    }
    return status;
}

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
