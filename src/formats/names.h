/* Names of tags, datasets and meshes, and paths of files. */
#pragma once

#include <limits.h>

#include "core/memory.h"
#include "core/text.h"

/** Starts zeroed, and owns its names. */
typedef struct {
    int64_t count;
    int64_t capacity;
    char **names;
} name_list;

sumac_status name_list_add(name_list *list, const char *name);

/** Adds at most `length` bytes of `name`. */
sumac_status name_list_add_part(name_list *list, const char *name, size_t length);

/** Adds a name for each row of `length` bytes among `bytes`. Each ends early at a zero. */
sumac_status name_list_add_rows(name_list *list, const char *chars, int64_t bytes, int64_t length);
void name_list_free(name_list *list);

/** The first place of `name` in the list, or -1. */
int64_t name_list_find(const name_list *list, const char *name);

/** Among a file's meshes, finds the one called `wanted` or, with NULL, the only one. */
sumac_status name_choose_mesh(const name_list *meshes, const char *wanted, int64_t *chosen);

/** Puts '?' for control characters and for bytes that are not UTF-8, which XML and JSON cannot hold. */
void name_make_printable(char *name);

/** Puts `path` before the latest message, whose quotes from the file become printable. */
sumac_status name_fail_about(const char *path, sumac_status status);

/** Appends the first few names to the latest message, in quotes and with commas, and returns `status`. */
sumac_status name_list_quote(const name_list *list, sumac_status status);

/** A path that does not fit is cut at a length that the system refuses. */
typedef struct {
    char chars[PATH_MAX + 1];
} file_path;

/** The folder of `path`, and after it a name from a format. */
file_path path_beside(const char *path, const char *format, ...) __attribute__((format(printf, 2, 3)));

/** What follows the last slash of a path. */
const char *name_of_file(const char *path);

/** From the last dot of a file's name on; empty if it has none. */
const char *name_suffix(const char *path);

/* These know the case of ASCII letters only, whatever the locale. The comparisons ignore it. */
int name_lower_case(char letter);
bool name_equals(const char *name, const char *other);
bool name_starts_with(const char *name, const char *start);
