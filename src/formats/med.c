/* MED, the format of SALOME and Code_Aster. Tags are family numbers, and their names are the families'
 * groups. */
#include <inttypes.h>
#include <string.h>

#include "core/key_table.h"
#include "formats/format.h"
#include "formats/tag_arrays.h"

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
        {"P15", SHAPE_PRISM, 15},        {"P18", SHAPE_PRISM, 18},        {"O12", SHAPE_POLYHEDRON, 12},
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
    const char *name = kind.shape == SHAPE_POLYGON ? "INN" : "IFN";
    const sumac_status status = hdf_read(file, HDF_PATH("%s/%s", group, name), AS_INTEGERS, &index);
    if (index.count) list->counts[kind.shape] += index.count - 1;
    numbers_free(&index);
    return status;
}

static sumac_status add_entities(const hdf_file *file, const char *step, const char *type, entity_list *list)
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

enum {
    MED_NAME_LENGTH = 80
};

typedef struct {
    const char *group;
    int64_t family;
} membership;

/** Which groups the families are in. Starts zeroed. */
typedef struct {
    name_list names; /* which the memberships borrow */
    int64_t count, capacity;
    membership *all;
} family_groups;

/* Reads the families in `folder`, or only those in `wanted` if that is not NULL. */
static sumac_status read_groups(const hdf_file *file, const char *folder, const key_table *wanted,
                                family_groups *groups)
{
    name_list families = {0}, *names = &groups->names;
    sumac_status status = hdf_list(file, folder, &families);
    for (int64_t f = 0; !status && f < families.count; f++) {
        const hdf_path path = hdf_format_path("%s/%s/GRO/NOM", folder, families.names[f]);
        const int64_t number =
            hdf_integer_attribute(file, HDF_PATH("%s/%s", folder, families.names[f]), "NUM", 0);
        if (!hdf_exists(file, path.text) || (wanted && key_table_find(wanted, &number) < 0)) continue;
        status = hdf_read_texts(file, path.text, MED_NAME_LENGTH, names);
        if (!status) status = RESERVE(groups->all, groups->capacity, names->count);
        for (; !status && groups->count < names->count; groups->count++) {
            char *name = names->names[groups->count];
            for (size_t length = strlen(name); length && name[length - 1] == ' ';) name[--length] = 0;
            groups->all[groups->count] = (membership){name, number};
        }
    }
    name_list_free(&families);
    return status;
}

static sumac_status add_names(const hdf_file *file, const char *folder, entity_list *list)
{
    family_groups groups = {0};
    sumac_status status = read_groups(file, folder, NULL, &groups);
    for (int64_t i = 0; !status && i < groups.count; i++)
        status = entities_name(list, ANY_DIMENSION, groups.all[i].family, groups.all[i].group, SIZE_MAX);
    name_list_free(&groups.names);
    free(groups.all);
    return status;
}

/** The points of the family at place f in `numbers` are the entities start[f] .. start[f + 1] of the run. */
typedef struct {
    key_table numbers;
    int64_t *start;
    entity_run run;
} node_families;

static sumac_status add_nodes(node_families *families, number_array *of_point, entity_list *list)
{
    int64_t *points = NULL;
    sumac_status status = ALLOCATE(families->start, of_point->count + 2);
    for (int64_t i = 0; !status && i < of_point->count; i++) {
        int64_t family = -1;
        if (of_point->integers[i])
            status = key_table_insert(&families->numbers, &of_point->integers[i], &family);
        of_point->integers[i] = family;
        if (!status && family >= 0) families->start[family + 2]++;
    }
    if (!status) status = ALLOCATE(points, of_point->count);
    if (status) return status;
    for (int64_t f = 0; f < families->numbers.count; f++) families->start[f + 2] += families->start[f + 1];
    for (int64_t i = 0; i < of_point->count; i++)
        if (of_point->integers[i] >= 0)
            points[families->start[of_point->integers[i] + 1]++] = i + list->first_index;
    status = entities_add_set_nodes(list, families->start[families->numbers.count], points, &families->run);
    free(points);
    return status;
}

static sumac_status tag_family(const node_families *families, int64_t family, int64_t tag)
{
    const int64_t f = key_table_find(&families->numbers, &family);
    sumac_status status = SUMAC_OK;
    for (int64_t i = families->start[f]; !status && i < families->start[f + 1]; i++)
        status = entities_tag(families->run, i, SET_NODE, tag);
    return status;
}

static int compare_groups(const void *a, const void *b)
{
    return strcmp(((const membership *)a)->group, ((const membership *)b)->group);
}

/* A node is in one family, so groups that overlap are cut into several. The edges and faces of a group run
 * across those cuts, so each such group becomes a node set of its own. */
static sumac_status add_groups(const node_families *families, membership *all, int64_t count,
                               entity_list *list)
{
    if (count) qsort(all, (size_t)count, sizeof *all, compare_groups);
    sumac_status status = SUMAC_OK;
    for (int64_t first = 0, end = 0; !status && first < count; first = end) {
        while (end < count && !compare_groups(&all[first], &all[end])) end++;
        const bool is_cut = end - first > 1;
        const int64_t tag = is_cut ? list->greatest_tag + 1 : all[first].family;
        for (int64_t i = first; !status && is_cut && i < end; i++)
            status = tag_family(families, all[i].family, tag);
        if (!status) status = entities_name(list, OF_NODE_SET, tag, all[first].group, SIZE_MAX);
    }
    return status;
}

/* The dataset `numbers` has each point's family, and the group `families` describes them. This comes after
 * the cells and faces, since it makes up numbers that no other tag has. */
static sumac_status add_node_sets(const hdf_file *file, const char *numbers, const char *families,
                                  entity_list *list)
{
    if (!hdf_exists(file, numbers)) return SUMAC_OK;
    node_families found = {.numbers.width = 1};
    number_array of_point = {0};
    family_groups groups = {0};
    sumac_status status = hdf_read(file, numbers, AS_INTEGERS, &of_point);
    if (!status && of_point.count != list->n_points)
        status =
            FAIL(SUMAC_ERROR_FILE, "sizes mismatch: there are %" PRId64 " families for %" PRId64 " nodes",
                 of_point.count, list->n_points);
    if (!status) status = add_nodes(&found, &of_point, list);
    for (int64_t f = 0; !status && f < found.numbers.count; f++)
        status = tag_family(&found, found.numbers.keys[f], found.numbers.keys[f]);
    if (!status) status = read_groups(file, families, &found.numbers, &groups);
    if (!status) status = add_groups(&found, groups.all, groups.count, list);
    numbers_free(&of_point);
    key_table_free(&found.numbers);
    free(found.start);
    name_list_free(&groups.names);
    free(groups.all);
    return status;
}

static sumac_status med_read(const mesh_source *source, entity_list *list)
{
    const hdf_file *file = &source->hdf;
    hdf_path mesh;
    sumac_status status = hdf_choose_mesh(file, "/ENS_MAA", source->options.name, &mesh);
    if (status) return status;
    /* From version 3 on, a mesh has steps, whose names sort by time, and its families lie apart from it. */
    const bool has_steps = !hdf_exists(file, HDF_PATH("%s/NOE", mesh.text));
    const hdf_path step =
        has_steps ? hdf_format_path("%s/%s", mesh.text, hdf_first_member(file, mesh.text).text) : mesh;
    const hdf_path families = has_steps ? hdf_format_path("/FAS/%s", name_of_file(mesh.text))
                                        : hdf_format_path("%s/FAS", mesh.text);
    name_list types = {0};
    list->first_index = 1;
    status = add_points(file, mesh.text, step.text, list);
    if (!status) status = hdf_list(file, HDF_PATH("%s/MAI", step.text), &types);
    for (int64_t i = 0; !status && i < types.count; i++)
        status = add_entities(file, step.text, types.names[i], list);
    if (!status) status = add_names(file, HDF_PATH("%s/ELEME", families.text), list);
    if (!status)
        status =
            add_node_sets(file, HDF_PATH("%s/NOE/FAM", step.text), HDF_PATH("%s/NOEUD", families.text), list);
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
