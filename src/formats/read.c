/* Recognizing a file's format, and the public calls that read. */
#include <string.h>

#include "core/options.h"
#include "formats/periodic.h"
#include "formats/readers.h"
#include "formats/xml.h"
#include "mesh/bodies/bodies.h"

typedef struct {
    const char *name;
    mesh_reader *read;
} mesh_format;

static const mesh_format exodus = {"Exodus II", exodus_read};
static const mesh_format plain = {"HDF5", plain_read};

static mesh_format recognize_layout(const mesh_source *source, bool of_dolfinx)
{
    const hdf_file *file = &source->hdf;
    if (source->options.points || source->options.cells) return plain;
    if (hdf_exists(file, "/VTKHDF")) return (mesh_format){"VTKHDF", vtkhdf_read};
    if (hdf_exists(file, "/ENS_MAA")) return (mesh_format){"MED", med_read};
    if (hdf_exists(file, "/topologies") || hdf_exists(file, "/viz/topology") ||
        hdf_exists(file, "/topology/cones"))
        return (mesh_format){"PETSc DMPlex", plex_read};
    if (hdf_exists(file, "/num_dim") && hdf_exists(file, "/num_nodes")) return exodus;
    if (of_dolfinx) return (mesh_format){"HDF5 from DOLFINx", dolfinx_read};
    if (hdf_exists(file, "/data1") || hdf_exists(file, "/Data1"))
        return (mesh_format){"HDF5 from meshio or VTK", meshio_read};
    return plain;
}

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
    return FAIL(
        SUMAC_ERROR_UNSUPPORTED,
        "the format is none of XDMF, HDF5, DMPlex, VTKHDF, MED, Exodus II and Gmsh's .msh: export the "
        "mesh as one of them, or convert it with meshio");
}

static sumac_status recognize(mesh_source *source, mesh_format *format)
{
    input *in = source->bytes;
    sumac_status status = SUMAC_OK;
    if (hdf_has_signature(in)) {
        bool of_dolfinx = false;
        status = hdf_open(source->path, &source->hdf);
        if (!status) status = dolfinx_find_layout(&source->hdf, &of_dolfinx);
        if (!status) *format = recognize_layout(source, of_dolfinx);
    } else if (input_has_bytes(in, 0, "CDF", 3)) {
        *format = exodus;
    } else if (!input_skip_to_text(in)) {
        status = FAIL(SUMAC_ERROR_FILE, "the file is empty, but for blanks");
    } else if (xml_starts_here(in)) {
        *format = (mesh_format){"XDMF", xdmf_read};
    } else if (input_has_bytes(in, in->position, "$", 1)) {
        *format = (mesh_format){"Gmsh", gmsh_read};
    } else {
        status = refuse_format(in);
    }
    return status;
}

/* An option that the format has no use for is refused, lest the caller think that it took effect. */
static sumac_status check_options(const sumac_read_options *options, const mesh_format *format)
{
    mesh_reader *const read = format->read;
    const bool has_names =
        read != gmsh_read && read != exodus_read && read != meshio_read && read != plain_read;
    const bool has_arrays = read == xdmf_read || read == vtkhdf_read || read == meshio_read ||
                            read == plain_read || read == plex_read;
    const char *unused = (options->points || options->cells) && read != plain_read
                             ? "datasets of points and cells"
                         : options->name && !has_names  ? "meshes"
                         : options->tags && !has_arrays ? "arrays of tags"
                                                        : NULL;
    if (!unused) return SUMAC_OK;
    return FAIL(SUMAC_ERROR_ARGUMENT, "its format, %s, has no %s to choose by name", format->name, unused);
}

static sumac_status read_elements(const char *path, sumac_read_options options, entity_list *list,
                                  file_periodicity *periodic, const char **format_name)
{
    input bytes;
    mesh_source source = {.path = path, .options = options, .bytes = &bytes};
    source.periodic = options.ignore_periodic ? NULL : periodic;
    mesh_format format = plain;
    const hdf_lock lock = hdf_enter();
    sumac_status status = input_open(path, &bytes);
    if (!status) status = recognize(&source, &format);
    if (!status) status = check_options(&options, &format);
    if (!status) status = format.read(&source, list);
    if (!status) status = periodic_read_hdf(&source.hdf, source.periodic);
    *format_name = format.name;
    hdf_close(&source.hdf);
    input_close(&bytes);
    hdf_leave(lock);
    return status;
}

sumac_status sumac_mesh_read_with(const char *path, const sumac_read_options *options, sumac_mesh **mesh,
                                  sumac_read_report *report)
{
    sumac_read_options chosen;
    mesh_choices choices;
    sumac_read_report found = {0};
    if (mesh) *mesh = NULL;
    sumac_status status = report ? INFO_WRITE(report, found) : SUMAC_OK;
    if (!status) status = REQUIRE(mesh);
    if (!status) status = REQUIRE(path);
    if (!status) status = OPTIONS_READ(chosen, options);
    if (!status) status = mesh_choose(chosen.coincident, chosen.overlap, &choices);
    if (status) return status;

    entity_list list = {0};
    file_periodicity periodic = {0};
    status = read_elements(path, chosen, &list, &periodic, &found.format);
    if (!status) status = entities_build_mesh(&list, choices, mesh, &found);
    if (!status) status = periodic_apply(&periodic, mesh, &found.dropped_links);
    file_periodicity_free(&periodic);
    entities_free(&list);
    if (status) return name_fail_about(path, status);
    return report ? INFO_WRITE(report, found) : SUMAC_OK;
}

sumac_status sumac_mesh_read(const char *path, sumac_mesh **mesh)
{
    return sumac_mesh_read_with(path, NULL, mesh, NULL);
}
