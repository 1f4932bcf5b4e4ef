/* The public calls that read. */
#include "core/options.h"
#include "formats/format.h"
#include "formats/periodic.h"
#include "mesh/bodies/bodies.h"

static sumac_status read_entities(const char *path, sumac_read_options options, entity_list *list,
                                  file_periodicity *periodic)
{
    input bytes;
    mesh_source source = {.path = path, .options = options, .bytes = &bytes};
    source.periodic = options.ignore_periodic ? NULL : periodic;
    const mesh_format *format = NULL;
    const hdf_lock lock = hdf_enter();
    sumac_status status = input_open(path, &bytes);
    if (!status) status = format_recognize(&source, &format);
    if (!status) status = format->read(&source, list);
    if (!status) status = periodic_read_hdf(&source.hdf, source.periodic);
    if (!status) list->report.format = format->name;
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
    entity_list list = {0};
    if (mesh) *mesh = NULL;
    sumac_status status = report ? INFO_WRITE(report, list.report) : SUMAC_OK;
    if (!status) status = REQUIRE(mesh);
    if (!status) status = REQUIRE(path);
    if (!status) status = OPTIONS_READ(chosen, options);
    if (!status) status = mesh_choose(chosen.coincident, chosen.overlap, &choices);
    if (status) return status;

    file_periodicity periodic = {0};
    status = read_entities(path, chosen, &list, &periodic);
    if (!status) status = entities_build_mesh(&list, choices, mesh);
    if (!status) status = periodic_apply(&periodic, mesh, &list.report.dropped_links);
    file_periodicity_free(&periodic);
    entities_free(&list);
    if (status) return name_fail_about(path, status);
    return report ? INFO_WRITE(report, list.report) : SUMAC_OK;
}

sumac_status sumac_mesh_read(const char *path, sumac_mesh **mesh)
{
    return sumac_mesh_read_with(path, NULL, mesh, NULL);
}
