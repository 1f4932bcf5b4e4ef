#include "mesh/tags.h"

#include <string.h>

#include "core/integers.h"
#include "core/text.h"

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
    for (int kind = 0; !status && kind < TAG_KINDS; kind++) {
        tag_list *list = &(*tags)->lists[kind];
        list->n_tags = model->lists[kind].n_tags;
        status = ALLOCATE(list->entries, list->n_tags);
        for (int k = 0; !status && k < list->n_tags; k++)
            list->entries[k].number = model->lists[kind].entries[k].number;
    }
    return status;
}

void mesh_tags_free(mesh_tags *tags)
{
    if (!tags) return;
    for (int kind = 0; kind < TAG_KINDS; kind++) {
        free(tags->lists[kind].members);
        free(tags->lists[kind].entries);
    }
    for (int64_t i = 0; i < tags->n_names; i++) free(tags->names[i].name);
    free(tags->names);
    free(tags);
}

sumac_status tag_list_add(tag_list *list, int32_t tag, mesh_side place)
{
    const sumac_status status = RESERVE(list->members, list->capacity, list->n_members + 1);
    if (!status) list->members[list->n_members++] = (tag_member){tag, place};
    return status;
}

/** The digits of a member, from the least to the most significant: its side, and the bytes of its cell and
 * tag. */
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

static inline bool place_precedes(mesh_side a, mesh_side b)
{
    return a.cell < b.cell || (a.cell == b.cell && a.side < b.side);
}

/* A radix sort, since every cell of a large mesh may carry a tag. Most sources list them in order. */
sumac_status tag_list_sort(tag_list *list)
{
    const int64_t n = list->n_members;
    bool sorted = true, places_rise = true;
    for (int64_t i = 1; i < n; i++) {
        const tag_member a = list->members[i - 1], b = list->members[i];
        sorted &= a.tag < b.tag || (a.tag == b.tag && place_precedes(a.place, b.place));
        places_rise &= !place_precedes(b.place, a.place);
    }
    tag_member *spare = NULL;
    const sumac_status status = sorted ? SUMAC_OK : ALLOCATE(spare, n);
    if (sorted || status) return status;
    for (int digit = places_rise ? FIRST_TAG_DIGIT : 0; digit < DIGITS; digit++) {
        tag_member *members = list->members;
        int64_t next[PACKED_PLACES + 1] = {0};
        for (int64_t i = 0; i < n; i++) next[digit_of(&members[i], digit) + 1]++;
        if (next[digit_of(members, digit) + 1] == n) continue;
        for (int value = 0; value < PACKED_PLACES; value++) next[value + 1] += next[value];
        for (int64_t i = 0; i < n; i++) spare[next[digit_of(&members[i], digit)]++] = members[i];
        list->members = spare;
        list->capacity = n;
        spare = members;
    }
    free(spare);
    int64_t kept = 0;
    for (int64_t i = 0; i < list->n_members; i++)
        if (!kept || memcmp(&list->members[i], &list->members[kept - 1], sizeof *list->members) != 0)
            list->members[kept++] = list->members[i];
    list->n_members = kept;
    return SUMAC_OK;
}

int tag_list_find(const tag_list *list, long long number)
{
    const int32_t key = (int32_t)number;
    const tag_entry *found = bsearch(&key, list->entries, list->n_tags, sizeof *found, compare_indices);
    return found && key == number ? (int)(found - list->entries) : -1;
}

const char *tag_kind_name(sumac_tag_kind kind)
{
    return kind == SUMAC_CELL_TAGS ? "cell" : kind == SUMAC_FACE_TAGS ? "face" : "node";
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
    if (!status) status = ALLOCATE(list->entries, count);
    for (int64_t i = 0, position = 0; !status && i < list->n_members; i++)
        if (starts_a_tag(list, i)) list->entries[position++].number = list->members[i].tag;
    return status;
}

/** Gives each entry its members, their count and its name. */
static void fill_entries(const mesh_tags *tags, sumac_tag_kind kind, tag_list *list)
{
    for (int64_t k = 0, first = 0, end = 0; k < list->n_tags; k++, first = end) {
        const int32_t number = list->entries[k].number;
        while (end < list->n_members && list->members[end].tag == number) end++;
        list->entries[k] = (tag_entry){number, "", first, end, end - first};
    }
    for (int64_t i = tags->n_names - 1; i >= 0; i--) {
        const int position = tags->names[i].kind == kind ? tag_list_find(list, tags->names[i].tag) : -1;
        if (position >= 0) list->entries[position].name = tags->names[i].name;
    }
}

sumac_status mesh_settle_tags(sumac_mesh *mesh)
{
    tag_list *lists = mesh->tags->lists;
    sumac_status status = SUMAC_OK;
    for (int kind = 0; !status && kind < TAG_KINDS; kind++) {
        status = tag_list_sort(&lists[kind]);
        if (!status && kind == SUMAC_NODE_TAGS) node_list_drop_covered(mesh, &lists[kind]);
        if (!status && !lists[kind].entries) status = find_numbers(&lists[kind]);
        if (!status) fill_entries(mesh->tags, (sumac_tag_kind)kind, &lists[kind]);
    }
    if (!status) status = face_list_count(mesh, &lists[SUMAC_FACE_TAGS]);
    return status ? status : node_list_count(mesh, &lists[SUMAC_NODE_TAGS]);
}
