#include "tag_options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "expression.h"
#include "progress.h"
#include "ranks.h"

bool tag_is_whole_boundary(const char *text)
{
    return !strcmp(text, "all") || !strcmp(text, WHOLE_BOUNDARY);
}

outcome tag_resolve(const sumac_mesh *mesh, const char *text, bool to_fix, const char **tag)
{
    *tag = tag_is_whole_boundary(text) ? NULL : text;
    if (strcmp(text, "all") != 0) return OUTCOME_OK;
    sumac_tag_match faces = {.size = sizeof faces}, nodes = {.size = sizeof nodes};
    outcome result = check(sumac_mesh_find_tag(mesh, SUMAC_FACE_TAGS, "all", &faces));
    if (!result && to_fix) result = check(sumac_mesh_find_tag(mesh, SUMAC_NODE_TAGS, "all", &nodes));
    if (result || (!faces.tags && !nodes.tags)) return result;
    int64_t differences = faces.tags ? faces.boundary_difference + (to_fix && faces.hides_nodes) : 1;
    result = ranks_sum((int64_t *const[]){&differences}, 1);
    if (result || !differences) return result;
    return REFUSE(
        "'all' is ambiguous: it is both the whole boundary and the name of a %s tag. Write '%s' for the "
        "first, or 'name:all' for the second",
        faces.tags ? "face" : "node", WHOLE_BOUNDARY);
}

/* The library refuses a name that both a face tag and a node tag have, but such a number means the faces. */
outcome tag_note_hidden_nodes(const sumac_mesh *mesh, const char *text)
{
    sumac_tag_match faces = {.size = sizeof faces};
    outcome result = check(sumac_mesh_find_tag(mesh, SUMAC_FACE_TAGS, text, &faces));
    int64_t hides = faces.hides_nodes;
    if (!result) result = ranks_sum((int64_t *const[]){&hides}, 1);
    if (result || !hides || ranks_own() != 0) return result;
    progress_end();
    fprintf(
        stderr,
        "sumac: note: '%s' is both a face tag (a side set) and a node set that lies elsewhere, and the faces "
        "are fixed. Write 'nodes:%s' for the node set, or 'faces:%s' to drop this note\n",
        text, text, text);
    return OUTCOME_OK;
}

static bool starts_with_tag(const sumac_mesh *mesh, const char *assignment, const char *end)
{
    char *text = strndup(assignment, (size_t)(end - assignment));
    bool known = text && tag_is_whole_boundary(text);
    for (int kind = SUMAC_FACE_TAGS; text && !known && kind <= SUMAC_NODE_TAGS; kind++) {
        sumac_tag_match match = {.size = sizeof match};
        known = !sumac_mesh_find_tag(mesh, (sumac_tag_kind)kind, text, &match) && match.tags;
    }
    free(text);
    return known;
}

const char *tag_find_end(const sumac_mesh *mesh, const char *assignment)
{
    const char *first = strchr(assignment, '='), *sign = first;
    while (sign && expression_find_assignment(sign + 1)) sign = strchr(sign + 1, '=');
    /* In "1=x=0" the slip is more likely in the expression, whose message says so. */
    const bool is_slip =
        sign != first && !starts_with_tag(mesh, assignment, sign) && starts_with_tag(mesh, assignment, first);
    return is_slip ? first : sign;
}
