/* Recognizing a file's format, and the public calls that read. */
#include <string.h>

#include "core/options.h"
#include "mesh/formats/readers.h"

typedef struct {
    const char *name;
    mesh_reader *read;
} mesh_format;

/* Leaves a text file at its first character, since XML allows no blanks before its declaration. */
static sumac_status recognize(mesh_source *source, mesh_format *format)
{
    input *in = source->bytes;
    if (input_has_bytes(in, 0, "\xef\xbb\xbf", 3)) input_seek(in, 3);
    if (input_at_end(in)) return FAIL(SUMAC_ERROR_FILE, "the file is empty, but for blanks");
    if (input_has_bytes(in, in->position, "<", 1))
        *format = (mesh_format){"XDMF", xdmf_read};
    else
        return FAIL(SUMAC_ERROR_UNSUPPORTED, "the format is not XDMF");
    return SUMAC_OK;
}

static sumac_status read_elements(const char *path, sumac_read_options options, element_list *list,
                                  const char **format_name)
{
    input bytes;
    mesh_source source = {.path = path, .options = options, .bytes = &bytes};
    mesh_format format = {0};
    const hdf_turn turn = hdf_enter();
    sumac_status status = input_open(path, &bytes);
    if (!status) status = recognize(&source, &format);
    if (!status) status = format.read(&source, list);
    *format_name = format.name;
    hdf_close(&source.hdf);
    input_close(&bytes);
    hdf_leave(turn);
    return status;
}

sumac_status sumac_mesh_read_with(const char *path, const sumac_read_options *options, sumac_mesh **mesh,
                                  sumac_read_report *report)
{
    sumac_read_options chosen;
    sumac_read_report found = {0};
    sumac_status status = REQUIRE(mesh);
    if (!status) *mesh = NULL;
    if (!status && report) status = INFO_WRITE(report, found);
    if (!status) status = REQUIRE(path);
    if (!status) status = OPTIONS_READ(chosen, options);
    if (status) return status;

    element_list list = {0};
    status = read_elements(path, chosen, &list, &found.format);
    if (!status) status = elements_build_mesh(&list, mesh, &found);
    elements_free(&list);
    if (status) return FAIL(status, "%s: %s", path, sumac_last_error());
    return report ? INFO_WRITE(report, found) : SUMAC_OK;
}

sumac_status sumac_mesh_read(const char *path, sumac_mesh **mesh)
{
    return sumac_mesh_read_with(path, NULL, mesh, NULL);
}
