/* sumac convert: a mesh of any format, written as XDMF or VTKHDF. */
#include <sumac/sumac.h>

#include "command.h"
#include "mesh_source.h"
#include "progress.h"

static struct {
    const char *output;
    int format;
} given;

static const option_row output_options[] = {
    {"Output", .kind = OPTION_HEADING},
    {"OUT", OPTION_OPERAND, &given.output,
     .help = "NAME.xdmf, whose data goes into NAME.h5 if that is free, or NAME.vtkhdf"},
    {"format", OPTION_CHOICE, &given.format, "xdmf|vtkhdf", "the format, whatever the suffix of OUT",
     .least = SUMAC_FORMAT_XDMF},
    {0}};

static outcome run_convert(report *out)
{
    sumac_mesh *mesh = NULL;
    const sumac_write_options *options = SUMAC_WRITE(.format = given.format, .keep = mesh_file());
    sumac_mesh_info info = {.size = sizeof info};
    outcome result = check(sumac_mesh_check_path(given.output, options));
    if (!result) result = mesh_load(MESH_WHOLE, &mesh, NULL);
    if (!result) result = check(sumac_mesh_get_info(mesh, &info));
    if (!result) progress_stage("writing the mesh");
    if (!result) result = check(sumac_mesh_write(mesh, given.output, options));
    report_text(out, "output", "written", given.output);
    report_integer(out, "cells", "cells", info.cells);
    sumac_mesh_destroy(mesh);
    return result;
}

const command convert_command = {"convert",
                                 "Write a mesh as XDMF or VTKHDF, with its tags and curved geometry",
                                 {mesh_options, output_options},
                                 run_convert,
                                 false};
