#include "formats/names.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

sumac_status name_list_add_part(name_list *list, const char *name, size_t length)
{
    length = strnlen(name, length);
    sumac_status status = RESERVE(list->names, list->capacity, list->count + 1);
    if (!status) status = ALLOCATE(list->names[list->count], (int64_t)length + 1);
    if (!status) memcpy(list->names[list->count++], name, length);
    return status;
}

sumac_status name_list_add(name_list *list, const char *name)
{
    return name_list_add_part(list, name, strlen(name));
}

sumac_status name_list_add_rows(name_list *list, const char *chars, int64_t bytes, int64_t length)
{
    sumac_status status = SUMAC_OK;
    for (int64_t start = 0; !status && bytes && start + length <= bytes; start += length)
        status = name_list_add_part(list, chars + start, length);
    return status;
}

void name_list_free(name_list *list)
{
    for (int64_t i = 0; i < list->count; i++) free(list->names[i]);
    free((void *)list->names);
    *list = (name_list){0};
}

int64_t name_list_find(const name_list *list, const char *name)
{
    for (int64_t i = 0; i < list->count; i++)
        if (!strcmp(list->names[i], name)) return i;
    return -1;
}

sumac_status name_list_quote(const name_list *list, sumac_status status)
{
    const int most = 12;
    for (int64_t i = 0; i < list->count && i < most; i++)
        error_set("%s%s \"%s\"", sumac_last_error(), i ? "," : "", list->names[i]);
    return FAIL(status, "%s%s", sumac_last_error(),
                list->count > most ? " and more"
                : list->count      ? ""
                                   : " nothing");
}

sumac_status name_choose_mesh(const name_list *meshes, const char *wanted, int64_t *chosen)
{
    if (!meshes->count) return FAIL(SUMAC_ERROR_FILE, "the file holds no mesh");
    *chosen = wanted ? name_list_find(meshes, wanted) : 0;
    if (wanted ? *chosen >= 0 : meshes->count == 1) return SUMAC_OK;
    if (wanted) error_set("no mesh is named \"%s\": the file holds", wanted);
    if (!wanted) error_set("the file holds several meshes: choose by name among");
    return name_list_quote(meshes, SUMAC_ERROR_FILE);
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

file_path path_beside(const char *path, const char *format, ...)
{
    file_path beside;
    const size_t folder = MIN(name_of_file(path) - path, PATH_MAX);
    memcpy(beside.chars, path, folder);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(beside.chars + folder, sizeof beside.chars - folder, format, arguments);
    va_end(arguments);
    return beside;
}

const char *name_of_file(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *name_suffix(const char *path)
{
    const char *dot = strrchr(name_of_file(path), '.');
    return dot ? dot : path + strlen(path);
}

int name_lower_case(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

bool name_starts_with(const char *name, const char *start)
{
    for (; *start; name++, start++)
        if (name_lower_case(*name) != name_lower_case(*start)) return false;
    return true;
}

bool name_equals(const char *name, const char *other)
{
    return name_starts_with(name, other) && !name[strlen(other)];
}
