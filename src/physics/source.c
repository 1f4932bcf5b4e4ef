#include "physics/source.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "core/memory.h"
#include "core/options.h"
#include "core/text.h"

sumac_status physics_source_create(const sumac_physics *physics, physics_source *source)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    *source = (physics_source){0};
    sumac_physics given;
    sumac_status status = OPTIONS_READ(given, physics);
    if (status) return status;
    if (!given.file || !given.text)
        return FAIL(SUMAC_ERROR_ARGUMENT, "the physics lacks its name or its text");
    if (strnlen(given.text, PHYSICS_MAX_BYTES + 1) > PHYSICS_MAX_BYTES)
        return FAIL(SUMAC_ERROR_LIMIT, "%s: a physics has at most %d bytes", given.file, PHYSICS_MAX_BYTES);
    if (!strncmp(given.text, byte_order_mark, strlen(byte_order_mark))) given.text += strlen(byte_order_mark);

    char *file = NULL, *text = NULL;
    status = text_copy(given.file, &file);
    if (!status) status = text_copy(given.text, &text);
    source->physics = given;
    source->physics.file = file;
    source->physics.text = text;
    if (!status) status = physics_parse(file, text, &source->declaration);
    if (status) physics_source_free(source);
    return status;
}

/* Reads one byte more than a physics may have, so that a longer file is refused. */
static sumac_status read_text(const char *path, char *text)
{
    FILE *file = fopen(path, "rbe");
    if (!file) return FAIL(SUMAC_ERROR_FILE, "%s: %s", path, strerror(errno));
    const size_t length = fread(text, 1, PHYSICS_MAX_BYTES + 1, file);
    sumac_status status = SUMAC_OK;
    if (ferror(file))
        status = FAIL(SUMAC_ERROR_FILE, "%s: %s", path, strerror(errno));
    else if (strlen(text) != length)
        status = FAIL(SUMAC_ERROR_FILE, "%s: it holds zero bytes: save it as UTF-8 text, not UTF-16", path);
    (void)fclose(file);
    return status;
}

sumac_status physics_source_read(const char *path, physics_source *source)
{
    *source = (physics_source){0};
    char *text = NULL;
    sumac_status status = ALLOCATE(text, PHYSICS_MAX_BYTES + 2);
    if (!status) status = read_text(path, text);
    if (!status)
        status = physics_source_create(SUMAC_OPTIONS(sumac_physics, .file = path, .text = text), source);
    free(text);
    return status;
}

void physics_source_free(physics_source *source)
{
    free((char *)source->physics.file);
    free((char *)source->physics.text);
    *source = (physics_source){0};
}
