/* Tags as options give them: a name, a number, or the word for the whole boundary. */
#pragma once

#include <stdbool.h>
#include <sumac/mesh.h>

#include "outcome.h"

/** Says the same as "all", also on a mesh that has a tag of that name. */
#define WHOLE_BOUNDARY "boundary:all"

bool tag_is_whole_boundary(const char *text);

/** Collective. Gives the library's text for an option's tag, which is NULL for the whole boundary. Refuses
 * "all" if a tag has that name and lies elsewhere. A tag `to_fix` may be a node tag. */
outcome tag_resolve(const sumac_mesh *mesh, const char *text, bool to_fix, const char **tag);

/** Collective. After a tag was fixed: says so if it meant faces, and could have meant nodes. */
outcome tag_note_hidden_nodes(const sumac_mesh *mesh, const char *text);

/** The '=' that ends the tag in TAG=EXPR, where a name may hold one too; NULL if there is none. */
const char *tag_find_end(const sumac_mesh *mesh, const char *assignment);
