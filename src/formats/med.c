/* MED, the format of SALOME and Code_Aster. Tags are family numbers, and their names are the families'
 * groups. */
#include <inttypes.h>
#include <string.h>

#include "formats/format.h"
#include "formats/hdf_tags.h"
#include "formats/med_nodes.h"

static sumac_status find_kind(const char *type, entity_kind *kind)
{
    static const struct {
        char type[4];
        file_shape shape;
        int nodes;
    } types[] = {
        {"PO1", SHAPE_POINT, 1},         {"SE2", SHAPE_LINE, 2},          {"SE3", SHAPE_LINE, 3},
        {"SE4", SHAPE_LINE, 4},          {"TR3", SHAPE_TRIANGLE, 3},      {"TR6", SHAPE_TRIANGLE, 6},
        {"TR7", SHAPE_TRIANGLE, 7},      {"QU4", SHAPE_QUADRILATERAL, 4}, {"QU8", SHAPE_QUADRILATERAL, 8},
        {"QU9", SHAPE_QUADRILATERAL, 9}, {"TE4", SHAPE_TETRAHEDRON, 4},   {"T10", SHAPE_TETRAHEDRON, 10},
        {"PY5", SHAPE_PYRAMID, 5},       {"P13", SHAPE_PYRAMID, 13},      {"PE6", SHAPE_PRISM, 6},
        {"P15", SHAPE_PRISM, 15},        {"P18", SHAPE_PRISM, 18},        {"O12", SHAPE_PRISM, 12},
        {"HE8", SHAPE_HEXAHEDRON, 8},    {"H20", SHAPE_HEXAHEDRON, 20},   {"H27", SHAPE_HEXAHEDRON, 27},
        {"POG", SHAPE_POLYGON, 0},       {"PO2", SHAPE_POLYGON, 0},       {"POE", SHAPE_POLYHEDRON, 0}};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        *kind = (entity_kind){.shape = types[i].shape, .nodes = types[i].nodes, .order = ORDER_MED};
        if (!strcmp(type, types[i].type)) return SUMAC_OK;
    }
    return FAIL(SUMAC_ERROR_UNSUPPORTED, "MED's element type %s is not supported", type);
}

/* MED's arrays are flat, and hold one column after another. */
static sumac_status read_table(const hdf_file *file, const char *path, number_request request,
                               int64_t columns, number_array *table)
{
    const sumac_status status = hdf_read(file, path, request, table);
    if (status) return status;
    const int64_t rows = hdf_integer_attribute(file, path, "NBR", table->count / columns);
    if (rows < 0 || size_product(rows, columns) != table->count)
        return FAIL(SUMAC_ERROR_FILE,
                    "%s declares %" PRId64 " rows of %" PRId64 " values, but has %" PRId64 " values", path,
                    rows, columns, table->count);
    return numbers_transpose(table, columns);
}

static sumac_status add_points(const hdf_file *file, const char *mesh, const char *step, entity_list *list)
{
    const int64_t dim = hdf_integer_attribute(file, mesh, "ESP", hdf_integer_attribute(file, mesh, "DIM", 0));
    if (hdf_integer_attribute(file, mesh, "TYP", 0) != 0)
        return FAIL(SUMAC_ERROR_UNSUPPORTED,
                    "the mesh is a structured grid: save it as an unstructured mesh");
    if (hdf_integer_attribute(file, mesh, "REP", 0) > 0)
        return FAIL(SUMAC_ERROR_UNSUPPORTED,
                    "the coordinates are cylindrical or spherical: save Cartesian ones");
    if (dim != 2 && dim != 3)
        return FAIL(SUMAC_ERROR_MESH, "points need 2 or 3 coordinates, but these have %" PRId64, dim);
    number_array points = {0};
    sumac_status status = read_table(file, HDF_PATH("%s/NOE/COO", step), AS_REALS, dim, &points);
    if (!status) status = entities_add_points(list, &points);
    numbers_free(&points);
    return status;
}

/* Their index has one entry more than there are of them. */
static sumac_status count_polytopes(const hdf_file *file, const char *group, entity_kind kind,
                                    entity_list *list)
{
    number_array index = {0};
    entity_run run;
    const char *name = kind.shape == SHAPE_POLYGON ? "INN" : "IFN";
    const sumac_status status = hdf_read(file, HDF_PATH("%s/%s", group, name), AS_INTEGERS, &index);
    const int64_t count = index.count ? index.count - 1 : 0;
    numbers_free(&index);
    return status ? status : entities_add(list, kind, count, NULL, &run);
}

static sumac_status add_elements(const hdf_file *file, const char *step, const char *type, entity_list *list)
{
    const hdf_path group = hdf_format_path("%s/MAI/%s", step, type);
    entity_kind kind;
    sumac_status status = find_kind(type, &kind);
    if (status) return status;
    if (!kind.nodes) return count_polytopes(file, group.text, kind, list);
    if (!hdf_exists(file, HDF_PATH("%s/NOD", group.text)))
        return FAIL(SUMAC_ERROR_UNSUPPORTED,
                    "the %s elements list no nodes: save the mesh with nodal connectivity", type);
    number_array nodes = {0}, families = {0};
    tag_arrays tags = {0};
    status = read_table(file, HDF_PATH("%s/NOD", group.text), AS_INTEGERS, kind.nodes, &nodes);
    if (!status && hdf_exists(file, HDF_PATH("%s/FAM", group.text))) {
        status = read_table(file, HDF_PATH("%s/FAM", group.text), AS_INTEGERS, 1, &families);
        if (!status) status = tag_arrays_add(&tags, &families);
    }
    if (!status) status = tag_arrays_check_rows(&tags, numbers_rows(&nodes));
    if (!status) status = tag_arrays_add_entities(&tags, 0, list, kind, numbers_rows(&nodes), nodes.integers);
    numbers_free(&nodes);
    numbers_free(&families);
    tag_arrays_free(&tags);
    return status;
}

static sumac_status add_group_names(const hdf_file *file, const char *family, entity_list *list)
{
    int64_t number = 0;
    name_list groups = {0};
    sumac_status status = med_read_family(file, family, &number, &groups);
    for (int64_t i = 0; !status && i < groups.count; i++)
        status = entities_name(list, ANY_DIMENSION, number, groups.names[i], SIZE_MAX);
    name_list_free(&groups);
    return status;
}

static sumac_status add_names(const hdf_file *file, const char *families, entity_list *list)
{
    name_list members = {0};
    sumac_status status = hdf_list(file, families, &members);
    for (int64_t i = 0; !status && i < members.count; i++)
        status = add_group_names(file, HDF_PATH("%s/%s", families, members.names[i]), list);
    name_list_free(&members);
    return status;
}

/* From version 3 on, a mesh has steps, whose names sort by time, and its families lie apart from it. */
static void locate(const hdf_file *file, const char *mesh, hdf_path *step, hdf_path *families)
{
    const bool has_steps = !hdf_exists(file, HDF_PATH("%s/NOE", mesh));
    *step = hdf_format_path(has_steps ? "%s/%s" : "%s", mesh, hdf_first_member(file, mesh).text);
    *families = has_steps ? hdf_format_path("/FAS/%s", name_of_file(mesh)) : hdf_format_path("%s/FAS", mesh);
}

static sumac_status med_read(const mesh_source *source, entity_list *list)
{
    const hdf_file *file = &source->hdf;
    hdf_path mesh, step, families;
    name_list types = {0};
    list->first_index = 1;
    sumac_status status = hdf_choose_mesh(file, "/ENS_MAA", source->options.name, &mesh);
    if (!status) locate(file, mesh.text, &step, &families);
    if (!status) status = add_points(file, mesh.text, step.text, list);
    if (!status) status = hdf_list(file, HDF_PATH("%s/MAI", step.text), &types);
    for (int64_t i = 0; !status && i < types.count; i++)
        status = add_elements(file, step.text, types.names[i], list);
    if (!status) status = add_names(file, HDF_PATH("%s/ELEME", families.text), list);
    if (!status)
        status = med_add_node_sets(file, HDF_PATH("%s/NOE/FAM", step.text),
                                   HDF_PATH("%s/NOEUD", families.text), list);
    if (!status) status = hdf_count_members(file, "/CHA", &list->report.skipped_arrays);
    name_list_free(&types);
    return status;
}

static bool med_probe(const mesh_source *source)
{
    return hdf_exists(&source->hdf, "/ENS_MAA");
}

const mesh_format med_format = {
    .name = "MED", .abilities = CHOOSES_MESH, .probe = med_probe, .read = med_read};
