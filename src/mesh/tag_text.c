/* Which tags a text stands for: [faces:|nodes:|filled:][name:|number:]TEXT. */
#include <string.h>

#include "core/text.h"
#include "mesh/tags.h"

/** A name may itself look like a number or start like a prefix, so a text can be read in several ways. */
enum {
    AS_WHOLE_NAME = 1,
    AS_NAME = 2, /* after the prefix for the kind */
    AS_MARKED_NAME = 4,
    AS_NUMBER = 8
};

/** What follows `prefix`, or the whole text if it starts otherwise. */
static const char *after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) ? text : text + strlen(prefix);
}

const char *tag_as_shown(const char *text)
{
    return after(text, "number:");
}

static const char *after_kind(sumac_tag_kind kind, const char *text)
{
    if (kind == SUMAC_NODE_TAGS) return after(text, after(text, "nodes:") == text ? "filled:" : "nodes:");
    return kind == SUMAC_FACE_TAGS ? after(text, "faces:") : text;
}

/** Gives each tag the readings that select it, and returns all that select any. */
static unsigned mark_readings(const mesh_tags *tags, sumac_tag_kind kind, const char *text, uint8_t *readings)
{
    const tag_list *list = &tags->lists[kind];
    const char *rest = after_kind(kind, text), *marked = after(rest, "name:");
    unsigned used = 0;
    for (const raw_tag_name *name = tags->names; name < tags->names + tags->n_names; name++) {
        if (name->kind != kind) continue;
        const unsigned found = (strcmp(name->name, text) ? 0 : AS_WHOLE_NAME) |
                               (strcmp(name->name, rest) ? 0 : AS_NAME) |
                               (marked == rest || strcmp(name->name, marked) ? 0 : AS_MARKED_NAME);
        const int position = found ? tag_list_find(list, name->tag) : -1;
        if (position < 0) continue;
        readings[position] |= found;
        used |= found;
    }
    const char *digits = after(rest, "number:");
    char *end = NULL;
    const int position = tag_list_find(list, strtoll(digits, &end, 10));
    if (*end || end == digits || position < 0) return used;
    readings[position] |= AS_NUMBER;
    return used | AS_NUMBER;
}

static int32_t first_with(const tag_list *list, const uint8_t *readings, unsigned wanted, unsigned unwanted)
{
    int found = -1;
    for (int position = list->n_tags - 1; position >= 0; position--)
        if (readings[position] & wanted && (found < 0 || !(readings[position] & unwanted))) found = position;
    return list->entries[found].number;
}

static sumac_status refuse_two_meanings(const tag_list *list, sumac_tag_kind kind, const char *text,
                                        const uint8_t *readings, unsigned used)
{
    const unsigned second = used & AS_NUMBER ? AS_NUMBER : used & AS_MARKED_NAME ? AS_MARKED_NAME : AS_NAME;
    const int32_t named = first_with(list, readings, used & ~second, second),
                  other = first_with(list, readings, second, used & ~second);
    const char *rest = after_kind(kind, text);
    const int prefix = (int)(rest - text);
    return FAIL(SUMAC_ERROR_ARGUMENT,
                "\"%s\" is ambiguous: it is both the name of %s tag %d and the %s of tag %d. Write "
                "\"%.*sname:%s\" for the first, or \"%.*snumber:%d\" for the second",
                text, tag_kind_name(kind), named, second == AS_NUMBER ? "number" : "prefixed name", other,
                prefix, text, used & AS_WHOLE_NAME ? text : rest, prefix, text, other);
}

sumac_status tags_choose(const sumac_mesh *mesh, sumac_tag_kind kind, const char *text, tag_choice *choice)
{
    const tag_list *list = &mesh->tags->lists[kind];
    uint8_t *readings = NULL;
    *choice = (tag_choice){.filled = after(text, "filled:") != text};
    sumac_status status = ALLOCATE(readings, list->n_tags);
    const unsigned used = status ? 0 : mark_readings(mesh->tags, kind, text, readings);
    choice->by_name = used && !(used & AS_NUMBER);
    int64_t count = 0;
    for (int k = 0; !status && k < list->n_tags; k++) {
        if (!readings[k]) continue;
        if (readings[k] != used) status = refuse_two_meanings(list, kind, text, readings, used);
        count += list->entries[k].end - list->entries[k].first;
    }
    if (!status) status = ALLOCATE(choice->members, count);
    for (int k = 0; !status && k < list->n_tags; k++) {
        choice->n_tags += readings[k] != 0;
        for (int64_t i = list->entries[k].first; readings[k] && i < list->entries[k].end; i++)
            choice->members[choice->n_members++] = list->members[i];
    }
    free(readings);
    return status;
}

static void append_tags(const tag_list *list, text_buffer *known)
{
    const int most_listed = 40;
    if (list->n_tags == 0) text_append(known, "none");
    for (int position = 0; position < list->n_tags && position < most_listed; position++) {
        text_append(known, "%s%d", position ? ", " : "", list->entries[position].number);
        if (*list->entries[position].name) text_append(known, " (%s)", list->entries[position].name);
    }
    if (list->n_tags > most_listed) text_append(known, " and %d more", list->n_tags - most_listed);
}

static sumac_status refuse_unknown(const mesh_tags *tags, sumac_tag_kind kind, const char *text)
{
    text_buffer known = {0};
    append_tags(&tags->lists[kind], &known);
    if (kind == SUMAC_FACE_TAGS && tags->lists[SUMAC_NODE_TAGS].n_tags) {
        text_append(&known, ". Its node tags are ");
        append_tags(&tags->lists[SUMAC_NODE_TAGS], &known);
    }
    sumac_status status = known.status;
    if (!status)
        status = FAIL(SUMAC_ERROR_ARGUMENT, "the mesh has no %s tag \"%s\"; it has %s", tag_kind_name(kind),
                      tag_as_shown(text), known.chars);
    text_free(&known);
    return status;
}

sumac_status tags_require(const sumac_mesh *mesh, sumac_tag_kind kind, const char *text, tag_choice *choice)
{
    sumac_status status = tags_choose(mesh, kind, text, choice);
    if (status || choice->n_tags || mesh->n_cells == 0) return status;
    tag_choice nodes = {0};
    if (kind == SUMAC_FACE_TAGS) status = tags_choose(mesh, SUMAC_NODE_TAGS, text, &nodes);
    free(nodes.members);
    if (!status && nodes.n_tags)
        status =
            FAIL(SUMAC_ERROR_ARGUMENT,
                 "\"%s\" is a node set, which has no area and can only be fixed: a flux, a face term or a "
                 "periodic pair needs a face tag, such as a side set",
                 tag_as_shown(text));
    return status ? status : refuse_unknown(mesh->tags, kind, text);
}
