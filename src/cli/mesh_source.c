#include "mesh_source.h"

#include <string.h>
#include <sumac/sumac.h>

#include "progress.h"

static const char box_prefix[] = "box:";

const option_group mesh_options = {
    "Mesh",
    (const option_row[]){{"MESH", OPTION_OPERAND, offsetof(mesh_settings, name),
                          .help = "a file, or box:NX,NY[,NZ]: the unit box with sides tagged 1 to 6"},
                         {"perturb", OPTION_REAL, offsetof(mesh_settings, perturb), "F",
                          "move a box's inner vertices at random by up to F/2 cell widths", .most = 1},
                         {"mesh-name", OPTION_TEXT, offsetof(mesh_settings, read.name), "NAME",
                          .help = "the mesh to read from a file that holds several"},
                         {"points-dataset", OPTION_TEXT, offsetof(mesh_settings, read.points), "PATH",
                          .help = "the coordinates in a plain HDF5 file"},
                         {"cells-dataset", OPTION_TEXT, offsetof(mesh_settings, read.cells), "PATH",
                          .help = "the cells' nodes in a plain HDF5 file"},
                         {"tags", OPTION_TEXT, offsetof(mesh_settings, read.tags), "NAME",
                          .help = "the file's array or label that holds the tags"},
                         {0}}};

static bool parse_box(const char *text, sumac_box_options *box)
{
    while (box->dim < 3 && read_integer(&text, &box->cells[box->dim])) {
        box->dim++;
        if (*text != ',') return box->dim >= 2 && *text == '\0';
        text++;
    }
    return false;
}

static outcome make_box(const mesh_settings *settings, sumac_mesh **mesh)
{
    sumac_box_options box = {.size = sizeof box, .perturb = settings->perturb};
    if (!parse_box(settings->name + strlen(box_prefix), &box))
        return MISUSE("%s: a box is box:NX,NY or box:NX,NY,NZ, with whole numbers of cells", settings->name);
    if (settings->read.name || settings->read.points || settings->read.cells || settings->read.tags)
        return MISUSE("%s is a box, and has no meshes, datasets or arrays to choose by name", settings->name);
    progress_stage("making the box");
    return check_about(settings->name, sumac_mesh_create_box(&box, mesh));
}

static outcome read_file(const mesh_settings *settings, sumac_mesh **mesh, sumac_read_report *found)
{
    if (settings->perturb != 0) return MISUSE("--perturb is for boxes, and %s is a file", settings->name);
    progress_stage("reading the mesh");
    sumac_read_options options = settings->read;
    options.size = sizeof options;
    return check(sumac_mesh_read_with(settings->name, &options, mesh, found));
}

outcome mesh_load_reporting(const mesh_settings *settings, sumac_mesh **mesh, sumac_read_report *found)
{
    *mesh = NULL;
    const bool is_box = strncmp(settings->name, box_prefix, strlen(box_prefix)) == 0;
    return is_box ? make_box(settings, mesh) : read_file(settings, mesh, found);
}

outcome mesh_load(const mesh_settings *settings, sumac_mesh **mesh)
{
    return mesh_load_reporting(settings, mesh, NULL);
}
