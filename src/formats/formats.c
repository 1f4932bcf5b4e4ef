/* The table of formats, and the choice among them. */
#include <string.h>

#include "formats/format.h"

/* A file has the first format whose probe accepts it. Plain HDF5 accepts every HDF5 file, and so comes after
 * the others that are built on HDF5. */
#define FORMAT_TABLE(ROW)                                                                                    \
    ROW(vtkhdf_format)                                                                                       \
    ROW(med_format)                                                                                          \
    ROW(plex_format)                                                                                         \
    ROW(exodus_format)                                                                                       \
    ROW(dolfinx_format)                                                                                      \
    ROW(meshio_format)                                                                                       \
    ROW(plain_format)                                                                                        \
    ROW(xdmf_format)                                                                                         \
    ROW(gmsh_format)

#define FORMAT_DECLARE(format) extern const mesh_format format;
#define FORMAT_ADDRESS(format) &(format),
FORMAT_TABLE(FORMAT_DECLARE)
static const mesh_format *const formats[] = {FORMAT_TABLE(FORMAT_ADDRESS) NULL};

static sumac_status refuse_format(const input *in)
{
    static const struct {
        const char *start, *advice;
    } known[] = {
        {"\x1f\x8b", "it is compressed: run gunzip on it"},
        {"PK\x03\x04", "it is a zip archive: unpack it"},
        {"\xff\xfe", "it is UTF-16 text: save it as UTF-8"},
        {"\xfe\xff", "it is UTF-16 text: save it as UTF-8"},
        {"# vtk DataFile",
         "it is a legacy VTK file: save it from ParaView as VTKHDF, or convert it with meshio"},
        {"\211HDF", "it is an HDF5 file that is truncated, or damaged by a transfer that changes line ends"}};
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (input_has_bytes(in, 0, known[i].start, strlen(known[i].start)))
            return FAIL(SUMAC_ERROR_UNSUPPORTED, "%s", known[i].advice);
    error_set("the format is none of %s", formats[0]->name);
    for (int i = 1; formats[i]; i++) error_set("%s, %s", sumac_last_error(), formats[i]->name);
    return FAIL(SUMAC_ERROR_UNSUPPORTED, "%s: export the mesh as one of them, or convert it with meshio",
                sumac_last_error());
}

sumac_status format_recognize(mesh_source *source, const mesh_format **format)
{
    const sumac_read_options *options = &source->options;
    const unsigned wanted = (options->name ? CHOOSES_MESH : 0) | (options->tags ? CHOOSES_TAGS : 0) |
                            (options->points || options->cells ? CHOOSES_DATASETS : 0);
    const bool is_hdf = hdf_has_signature(source->bytes);
    const sumac_status status = is_hdf ? hdf_open(source->path, &source->hdf) : SUMAC_OK;
    if (status) return status;
    if (!input_skip_to_text(source->bytes))
        return FAIL(SUMAC_ERROR_FILE, "the file is empty, but for blanks");
    const mesh_format *const *row = formats;
    while (*row && !(*row)->probe(source)) row++;
    /* Datasets that the caller names are read whatever else the file holds. */
    *format = is_hdf && wanted & CHOOSES_DATASETS ? &plain_format : *row;
    if (!*format) return refuse_format(source->bytes);
    const unsigned unused = wanted & ~(*format)->abilities;
    if (!unused) return SUMAC_OK;
    return FAIL(SUMAC_ERROR_ARGUMENT, "its format, %s, has no %s to choose by name", (*format)->name,
                unused & CHOOSES_DATASETS ? "datasets of points and cells"
                : unused & CHOOSES_MESH   ? "meshes"
                                          : "arrays of tags");
}

static bool has_suffix_of(const mesh_format *format, const char *path)
{
    for (size_t i = 0; i < sizeof format->suffixes / sizeof *format->suffixes; i++)
        if (format->suffixes[i] && name_equals(name_suffix(path), format->suffixes[i])) return true;
    return false;
}

sumac_status format_for_writing(sumac_file_format number, const char *path, const mesh_format **format)
{
    for (int i = 0; (*format = formats[i]); i++)
        if (number ? number == (*format)->number : has_suffix_of(*format, path)) return SUMAC_OK;
    if (number) return FAIL(SUMAC_ERROR_ARGUMENT, "the format %d is none that can be written", (int)number);
    return FAIL(SUMAC_ERROR_ARGUMENT, "the suffix names no format that can be written: use .xdmf or .vtkhdf");
}
