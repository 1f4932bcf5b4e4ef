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

/** What follows `prefix`, or NULL if the text starts otherwise. */
static const char *after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

const char *tag_as_shown(const char *text)
{
    const char *digits = after(text, "number:");
    return digits ? digits : text;
}

static const char *after_kind(sumac_tag_kind kind, const char *text)
{
    const char *rest = kind == SUMAC_FACE_TAGS ? after(text, "faces:") : NULL;
    if (kind == SUMAC_NODE_TAGS) rest = after(text, "nodes:");
    if (kind == SUMAC_NODE_TAGS && !rest) rest = after(text, "filled:");
    return rest ? rest : text;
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
                               (!marked || strcmp(name->name, marked) ? 0 : AS_MARKED_NAME);
        const int position = found ? tag_list_find(list, name->tag) : -1;
        if (position < 0) continue;
        readings[position] |= found;
        used |= found;
    }
    const char *digits = after(rest, "number:") ? after(rest, "number:") : rest;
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
    return list->numbers[found];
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

static sumac_status copy_members(const tag_list *list, const uint8_t *readings, tag_choice *choice)
{
    int64_t count = 0;
    for (int position = 0; position < list->n_tags; position++)
        if (readings[position]) count += list->start[position + 1] - list->start[position];
    const sumac_status status = ALLOCATE(choice->members, count);
    for (int position = 0; !status && position < list->n_tags; position++) {
        if (!readings[position]) continue;
        choice->n_tags++;
        for (int64_t i = list->start[position]; i < list->start[position + 1]; i++)
            choice->members[choice->n_members++] = list->members[i];
    }
    return status;
}

sumac_status tags_choose(const sumac_mesh *mesh, sumac_tag_kind kind, const char *text, tag_choice *choice)
{
    const tag_list *list = &mesh->tags->lists[kind];
    uint8_t *readings = NULL;
    *choice = (tag_choice){.filled = after(text, "filled:") != NULL};
    sumac_status status = ALLOCATE(readings, list->n_tags);
    const unsigned used = status ? 0 : mark_readings(mesh->tags, kind, text, readings);
    for (int position = 0; !status && position < list->n_tags; position++)
        if (readings[position] && readings[position] != used)
            status = refuse_two_meanings(list, kind, text, readings, used);
    choice->by_name = used && !(used & AS_NUMBER);
    if (!status) status = copy_members(list, readings, choice);
    free(readings);
    return status;
}

static void append_tags(const tag_list *list, text_buffer *known)
{
    const int most_listed = 40;
    if (list->n_tags == 0) text_append(known, "none");
    for (int position = 0; position < list->n_tags && position < most_listed; position++) {
        text_append(known, "%s%d", position ? ", " : "", list->numbers[position]);
        if (*list->first_names[position]) text_append(known, " (%s)", list->first_names[position]);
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
