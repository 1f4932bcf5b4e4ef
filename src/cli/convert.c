/* sumac convert: a mesh of any format, written as XDMF or VTKHDF. */
#include <sumac/sumac.h>

#include "command.h"
#include "mesh_source.h"
#include "progress.h"

typedef struct {
    mesh_settings mesh;
    const char *output;
    int format;
} convert_settings;

static const option_group output_options = {
    "Output",
    (const option_row[]){{"OUT", OPTION_OPERAND, offsetof(convert_settings, output),
                          .help = "NAME.xdmf, whose data goes into NAME.h5 if that is free, or NAME.vtkhdf"},
                         {"format", OPTION_CHOICE, offsetof(convert_settings, format), "xdmf|vtkhdf",
                          "the format, whatever the suffix of OUT", .least = SUMAC_FORMAT_XDMF},
                         {0}}};

static outcome run_convert(const void *given, report *out)
{
    const convert_settings *settings = given;
    sumac_mesh *mesh = NULL;
    const sumac_write_options *options =
        SUMAC_WRITE(.format = settings->format, .keep = mesh_file_of(settings->mesh.name));
    sumac_mesh_info info = {.size = sizeof info};
    outcome result = check(sumac_mesh_check_path(settings->output, options));
    if (!result) result = mesh_load(&settings->mesh, true, &mesh, NULL);
    if (!result) result = check(sumac_mesh_get_info(mesh, &info));
    if (!result) {
        progress_stage("writing the mesh");
        result = check(sumac_mesh_write(mesh, settings->output, options));
    }
    report_text(out, "output", "written", settings->output);
    report_integer(out, "cells", "cells", info.cells);
    sumac_mesh_destroy(mesh);
    return result;
}

const command convert_command = {
    "convert",
    "Write a mesh as XDMF or VTKHDF, with its tags and curved geometry",
    (const placed_group[]){{&mesh_options, offsetof(convert_settings, mesh)}, {&output_options, 0}, {0}},
    sizeof(convert_settings),
    run_convert,
    false};
