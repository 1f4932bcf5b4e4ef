#include "formats/names.h"

#include <stdio.h>
#include <string.h>

sumac_status name_list_add(name_list *list, const char *name)
{
    sumac_status status = RESERVE(list->names, list->capacity, list->count + 1);
    if (!status) status = text_copy(name, &list->names[list->count]);
    if (!status) list->count++;
    return status;
}

sumac_status name_list_add_rows(name_list *list, const char *chars, int64_t bytes, int64_t length)
{
    char *row = NULL;
    sumac_status status = bytes ? ALLOCATE(row, length + 1) : SUMAC_OK;
    for (int64_t start = 0; !status && row && start + length <= bytes; start += length) {
        memcpy(row, chars + start, length);
        status = name_list_add(list, row);
    }
    free(row);
    return status;
}

void name_list_free(name_list *list)
{
    for (int64_t i = 0; i < list->count; i++) free(list->names[i]);
    free((void *)list->names);
    *list = (name_list){0};
}

void name_list_quote(const name_list *list, text_buffer *text)
{
    const int most = 12;
    for (int64_t i = 0; i < list->count && i < most; i++)
        text_append(text, "%s\"%s\"", i ? ", " : "", list->names[i]);
    text_append(text, "%s", list->count > most ? " and more" : list->count ? "" : "nothing");
}

sumac_status name_choose_mesh(const name_list *meshes, const char *wanted, int64_t *chosen)
{
    if (!meshes->count) return FAIL(SUMAC_ERROR_FILE, "the file holds no mesh");
    for (*chosen = 0; *chosen < meshes->count; ++*chosen)
        if (wanted ? !strcmp(wanted, meshes->names[*chosen]) : meshes->count == 1) return SUMAC_OK;
    text_buffer all = {0};
    name_list_quote(meshes, &all);
    sumac_status status = all.status;
    if (!status && wanted)
        status = FAIL(SUMAC_ERROR_FILE, "no mesh is named \"%s\": the file holds %s", wanted, all.chars);
    if (!status)
        status = FAIL(SUMAC_ERROR_FILE, "the file holds several meshes: choose by name among %s", all.chars);
    text_free(&all);
    return status;
}

/* The bytes of the printable character at `text`; 0 if there is none. */
static int printable_length(const unsigned char *text)
{
    static const uint32_t least[] = {0, 0x20, 0xa0, 0x800, 0x10000};
    if (*text < 0x80) return *text >= 0x20 && *text != 0x7f;
    if (*text < 0xc0 || *text >= 0xf8) return 0;
    const int length = 2 + (*text >= 0xe0) + (*text >= 0xf0);
    uint32_t code = *text & (0x7fU >> length);
    for (int i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80) return 0;
        code = code << 6 | (text[i] & 0x3fU);
    }
    const bool reserved = (code >= 0xd800 && code < 0xe000) || code == 0xfffe || code == 0xffff;
    return code >= least[length] && code <= 0x10ffff && !reserved ? length : 0;
}

void name_make_printable(char *name)
{
    while (*name) {
        const int length = printable_length((const unsigned char *)name);
        if (!length) *name++ = '?';
        name += length;
    }
}

sumac_status name_fail_about(const char *path, sumac_status status)
{
    char cause[4096];
    snprintf(cause, sizeof cause, "%s", sumac_last_error());
    name_make_printable(cause);
    return FAIL(status, "%s: %s", path, cause);
}

const char *name_of_file(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static int lower(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

bool name_starts_with(const char *name, const char *start)
{
    for (; *start; name++, start++)
        if (lower(*name) != lower(*start)) return false;
    return true;
}

bool name_equals(const char *name, const char *other)
{
    return name_starts_with(name, other) && !name[strlen(other)];
}
