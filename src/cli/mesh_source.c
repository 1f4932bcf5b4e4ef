#include "mesh_source.h"

#include <hdf5.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sumac/sumac.h>

#include "expression.h"
#include "progress.h"
#include "ranks.h"

enum {
    ENOUGH_CELLS = 16 /* on each rank, for a partition to be fairly even */
};

enum {
    BOX_TENSOR = 1,
    BOX_SIMPLEX,
    BOX_PRISM,
    BOX_PYRAMID
};

/* In 2D and in 3D. */
static const sumac_cell_type box_cells[][2] = {[BOX_TENSOR] = {SUMAC_QUADRILATERAL, SUMAC_HEXAHEDRON},
                                               [BOX_SIMPLEX] = {SUMAC_TRIANGLE, SUMAC_TETRAHEDRON},
                                               [BOX_PRISM] = {[1] = SUMAC_PRISM},
                                               [BOX_PYRAMID] = {[1] = SUMAC_PYRAMID}};

static const char box_prefix[] = "box:";

const char *mesh_name;

static struct {
    double perturb;
    int shape, refine, ignore_periodic; /* the shape is 0 if it is not given */
    text_list refine_where;
    sumac_read_options read;
} given = {.read.size = sizeof given.read};

const option_row mesh_options[] = {
    {"Mesh", .kind = OPTION_HEADING},
    {"MESH", OPTION_OPERAND, &mesh_name,
     .help = "a file, or box:NX,NY[,NZ]: the unit box with sides tagged 1 to 6"},
    {"perturb", OPTION_REAL, &given.perturb, "F",
     "move a box's inner vertices at random by up to F/2 cell widths", .most = 1},
    {"shape", OPTION_CHOICE, &given.shape, "tensor|simplex|prism|pyramid",
     "of a box's cells; simplex gives triangles or tetrahedra", .least = BOX_TENSOR},
    {"refine", OPTION_INTEGER, &given.refine, "N", "split every cell N times", .most = 30},
    {"refine-where", OPTION_LIST, &given.refine_where, "EXPR",
     .help = "then split the cells at whose centre this is positive"},
    {"mesh-name", OPTION_TEXT, &given.read.name, "NAME",
     .help = "the mesh to read from a file that holds several"},
    {"points-dataset", OPTION_TEXT, &given.read.points, "PATH",
     .help = "the coordinates in a plain HDF5 file"},
    {"cells-dataset", OPTION_TEXT, &given.read.cells, "PATH",
     .help = "the cells' nodes in a plain HDF5 file"},
    {"tags", OPTION_TEXT, &given.read.tags, "NAME", .help = "the file's array or label that holds the tags"},
    {"coincident", OPTION_CHOICE, &given.read.coincident, "merge|crack",
     "join faces at one place with different points, or keep them apart", .least = SUMAC_COINCIDENT_MERGE},
    {"overlap", OPTION_CHOICE, &given.read.overlap, "refuse|allow", "cells that cover the same place",
     .initial = "refuse"},
    {"ignore-periodic", OPTION_FLAG, &given.ignore_periodic,
     .help = "do not join the faces that the file makes periodic"},
    {0}};

point_words words_of_point(int dim, const double *x)
{
    point_words words;
    snprintf(words.text, sizeof words.text, dim == 3 ? "(%g, %g, %g)" : "(%g, %g)", x[0], x[1], x[2]);
    return words;
}

const char *mesh_file(void)
{
    return strncmp(mesh_name, box_prefix, strlen(box_prefix)) != 0 ? mesh_name : NULL;
}

static bool parse_box(const char *text, sumac_box_options *box)
{
    while (box->dim < 3 && read_integer(&text, &box->cells[box->dim])) {
        box->dim++;
        if (*text != ',') return box->dim >= 2 && *text == '\0';
        text++;
    }
    return false;
}

static outcome make_box(sumac_mesh **mesh)
{
    sumac_box_options box = {.size = sizeof box, .perturb = given.perturb};
    if (!parse_box(mesh_name + strlen(box_prefix), &box))
        return MISUSE("%s: a box is box:NX,NY or box:NX,NY,NZ, with whole numbers of cells", mesh_name);
    if (given.read.name || given.read.points || given.read.cells || given.read.tags)
        return MISUSE("%s is a box, and has no meshes, datasets or arrays to choose by name", mesh_name);
    box.cell_type = box_cells[given.shape][box.dim - 2];
    if (given.shape && !box.cell_type)
        return MISUSE("%s is a 2D box, so its --shape is tensor or simplex", mesh_name);
    progress_stage("making the box");
    return check_about(mesh_name, sumac_mesh_create_box(&box, mesh));
}

static outcome refuse_coincident(const sumac_mesh *mesh)
{
    sumac_mesh_info info = {.size = sizeof info};
    sumac_bodies_info found = {.size = sizeof found};
    outcome result = check(sumac_mesh_get_bodies(mesh, &found));
    if (!result) result = check(sumac_mesh_get_info(mesh, &info));
    if (result || !found.coincident_faces) return result;
    char bodies[64] = "";
    if (found.bodies > 1)
        snprintf(bodies, sizeof bodies, " The mesh has %" PRId64 " separate bodies.", found.bodies);
    return REFUSE(
        "%s: %" PRId64 " %s without sharing points, the first at %s between cells %" PRId64 " and %" PRId64
        ".%s If that is a crack, which nothing crosses, give --coincident crack. If the points were left "
        "unmerged by mistake, give --coincident merge",
        mesh_name, found.coincident_faces,
        found.coincident_faces == 1 ? "pair of faces coincides" : "pairs of faces coincide",
        words_of_point(info.dim, found.position).text, found.cells[0], found.cells[1], bodies);
}

static outcome read_file(sumac_mesh **mesh, sumac_read_report *found)
{
    if (given.perturb != 0 || given.shape)
        return MISUSE("--%s is for boxes, and %s is a file", given.shape ? "shape" : "perturb", mesh_name);
    progress_stage("reading the mesh");
    sumac_read_options options = given.read;
    options.ignore_periodic = given.ignore_periodic;
    if (!options.coincident) options.coincident = SUMAC_COINCIDENT_CRACK;
    /* After a damaged file HDF5 complains again at exit, unless the program has switched its messages off. */
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    return check(sumac_mesh_read_with(mesh_name, &options, mesh, found));
}

static outcome refine_all(int times, sumac_mesh **mesh)
{
    progress_stage("refining the mesh");
    sumac_mesh *coarse = *mesh;
    const sumac_status status = sumac_mesh_refine(coarse, times, mesh);
    sumac_mesh_destroy(coarse);
    return check_about(mesh_name, status);
}

static outcome refine_where(const char *text, sumac_mesh **mesh)
{
    progress_stage("refining the mesh");
    sumac_mesh *coarse = *mesh;
    sumac_mesh_info info = {.size = sizeof info};
    expression *where = NULL;
    *mesh = NULL;
    outcome result = check(sumac_mesh_get_info(coarse, &info));
    int8_t *marks = calloc(info.cells + 1, sizeof *marks);
    double *values = calloc(info.cells * (1 + info.dim) + 1, sizeof *values); /* and then the centres */
    if (!result && (!values || !marks)) result = REFUSE("--refine-where: too little host memory");
    if (!result) result = expression_create("--refine-where", text, info.dim, 1, &where);
    if (!result) result = check(sumac_mesh_get_centres(coarse, info.cells, values + info.cells));
    if (!result)
        result = expression_evaluate_all(where, (point_rows){info.cells, NULL, values + info.cells, info.dim},
                                         values);
    if (!result) result = expression_check(where);
    for (int64_t cell = 0; cell < info.cells && !result; cell++)
        marks[cell] = values[cell] > 0 ? SUMAC_REFINE : SUMAC_KEEP;
    free(values);
    if (!result) result = check_about(mesh_name, sumac_mesh_adapt(coarse, info.cells, marks, mesh));
    expression_destroy(where);
    free(marks);
    sumac_mesh_destroy(coarse);
    return result;
}

static outcome partition(sumac_mesh **mesh)
{
    progress_stage("partitioning the mesh");
    sumac_mesh *old = *mesh;
    const sumac_status status = sumac_mesh_partition(ranks_comm(), old, NULL, mesh);
    sumac_mesh_destroy(old);
    return check_about(mesh_name, status);
}

static bool has_few_cells(const sumac_mesh *mesh)
{
    sumac_mesh_info info = {.size = sizeof info};
    return !sumac_mesh_get_info(mesh, &info) && info.global_cells < (int64_t)ENOUGH_CELLS * ranks_count();
}

outcome mesh_load(mesh_use use, sumac_mesh **mesh, sumac_read_report *found)
{
    const bool in_parts = use != MESH_WHOLE && ranks_comm();
    int times = given.refine;
    *mesh = NULL;
    outcome result = mesh_file() ? read_file(mesh, found) : make_box(mesh);
    if (!result && use == MESH_TO_SOLVE && mesh_file() && !given.read.coincident)
        result = refuse_coincident(*mesh);
    if (!result && in_parts) result = partition(mesh);
    for (; !result && in_parts && times > 0 && has_few_cells(*mesh); times--) {
        result = refine_all(1, mesh);
        if (!result) result = partition(mesh);
    }
    if (!result && times > 0) result = refine_all(times, mesh);
    for (int i = 0; i < given.refine_where.count && !result; i++)
        result = refine_where(given.refine_where.items[i], mesh);
    return !result && in_parts && given.refine_where.count ? partition(mesh) : result;
}
