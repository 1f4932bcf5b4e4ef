/* HDF5 files with little more than points and cells: plain ones, and the data files of XDMF's writers. */
#include <inttypes.h>
#include <string.h>

#include "formats/format.h"
#include "formats/xdmf.h"
#include "mesh/vec3.h"

#define TAKEN_FOR(nodes, taken, other)                                                                       \
    "rows of " #nodes " nodes whose points do not lie in one plane z = constant are taken for " taken        \
    ", since " other " would be only a surface. Their nodes come in VTK's order"

/* The mean squared distance of the nodes on a cell's edges from the places that straight edges give them. */
static sumac_status measure_bend(const entity_list *list, entity_kind kind, const int64_t *nodes,
                                 double *bend)
{
    const reference_cell *shape = file_shapes[kind.shape].cell;
    const int degree = entity_degree(kind), n_edges = shape->n_entities[1];
    const element *geometry = NULL;
    const sumac_status status = element_create_geometry(shape, degree, &geometry);
    int local[MESH_MAX_NODES];
    vec3 at[MESH_MAX_NODES] = {0};
    if (!status) node_order_list(kind.order, geometry, (int)kind.nodes, local);
    for (int k = 0; !status && k < kind.nodes; k++)
        if (local[k] >= 0 && nodes[k] >= list->first_index && nodes[k] - list->first_index < list->n_points)
            at[local[k]] = vec3_load(3, &list->points[3 * (nodes[k] - list->first_index)]);
    *bend = 0;
    for (int e = 0; !status && e < n_edges; e++) {
        const uint8_t *ends = shape->entities[1][e].corners;
        const vec3 from = at[element_corner_node(geometry, ends[0])],
                   chord = vec3_minus(at[element_corner_node(geometry, ends[1])], from);
        for (int m = 1; m < degree; m++) {
            const vec3 straight = vec3_add(from, (double)m / degree, chord);
            *bend += pow(vec3_distance(at[geometry->entity_dofs[1][e].dofs[m - 1]], straight), 2) / n_edges /
                     (degree - 1);
        }
    }
    element_destroy(geometry);
    return status;
}

/* Of the shapes with so many nodes, the first of those that bend this cell least. Leaves `kind` if there is
 * none. */
static sumac_status choose_solid(const entity_list *list, const int64_t *nodes, entity_kind *kind)
{
    static const file_shape shapes[] = {SHAPE_HEXAHEDRON, SHAPE_PRISM, SHAPE_PYRAMID, SHAPE_TETRAHEDRON};
    sumac_status status = SUMAC_OK;
    double least = NAN, bend = 0;
    for (size_t i = 0; !status && i < sizeof shapes / sizeof *shapes; i++) {
        const entity_kind tried = {.shape = shapes[i], .nodes = kind->nodes, .order = kind->order};
        if (!entity_degree(tried)) continue;
        status = measure_bend(list, tried, nodes, &bend);
        if (file_shapes[kind->shape].dim == 3 && !(bend < least)) continue;
        *kind = tried;
        least = bend;
    }
    return status;
}

/* The file gives no type. It follows from the number of nodes, and from whether the points are flat. A shape
 * in 2D whose points are not is refused later, as only a surface. */
static sumac_status infer_kind(entity_list *list, const number_array *cells, entity_kind *kind)
{
    const int64_t nodes = cells->columns;
    const bool flat = points_are_flat(list, false);
    *kind = (entity_kind){.shape = SHAPE_QUADRILATERAL, .nodes = nodes, .order = ORDER_XDMF};
    if (!entity_degree(*kind)) kind->shape = nodes == 2 ? SHAPE_LINE : SHAPE_TRIANGLE;
    if (!flat && nodes == 4) list->hint = TAKEN_FOR(4, "tetrahedra", "quadrilaterals");
    if (!flat && nodes == 6) list->hint = TAKEN_FOR(6, "prisms", "triangles");
    const sumac_status status = flat ? SUMAC_OK : choose_solid(list, cells->integers, kind);
    if (status || (entity_degree(*kind) && (flat || nodes != 7))) return status;
    return FAIL(SUMAC_ERROR_UNSUPPORTED,
                "the rows of cells have %" PRId64 " entries, but need the nodes of one %s each", nodes,
                flat ? "triangle (3, 6, 10...) or quadrilateral (4, 8, 9, 16...)"
                     : "tetrahedron (4, 10...), pyramid (5, 13, 14...), prism (6, 15, 18...) or hexahedron "
                       "(8, 20, 27...)");
}

static bool counts_from_one(const number_array *cells, int64_t n_points)
{
    bool has_last = false;
    for (int64_t i = 0; i < cells->count; i++) {
        if (cells->integers[i] < 1) return false;
        has_last |= cells->integers[i] >= n_points;
    }
    return has_last;
}

/* With `of_xdmf` the points count from 0, and a flat array of cells is a Mixed topology. */
static sumac_status add_mesh(const hdf_file *file, const char *points, const char *cells, bool of_xdmf,
                             tag_arrays *tags, entity_list *list)
{
    entity_kind kind;
    number_array x = {0}, nodes = {0}, corners = {0};
    const hdf_path mixed = hdf_text_attribute(file, cells, MIXED_TOPOLOGY_ATTRIBUTE);
    int64_t count = 0;
    sumac_status status = hdf_read(file, points, AS_REALS, &x);
    /* Fortran and MATLAB store a column for each point, and then for each cell too. */
    const bool transposed = x.columns > 3 && (numbers_rows(&x) == 2 || numbers_rows(&x) == 3);
    if (!status && transposed) status = numbers_transpose(&x, numbers_rows(&x));
    if (!status) status = entities_add_points(list, &x);
    if (!status) status = hdf_read(file, cells, AS_INTEGERS, &nodes);
    if (!status && nodes.count && transposed) status = numbers_transpose(&nodes, numbers_rows(&nodes));
    if (!status && (of_xdmf || *mixed.text) && nodes.columns == 1) {
        status = xdmf_add_mixed(list, &nodes, NULL, tags, false, &count);
    } else if (!status && *mixed.text) {
        status = hdf_read(file, mixed.text, AS_INTEGERS, &corners);
        if (!status) status = xdmf_add_mixed(list, &corners, &nodes, tags, false, &count);
    } else if (!status && nodes.count) {
        count = numbers_rows(&nodes);
        list->first_index = !of_xdmf && counts_from_one(&nodes, list->n_points);
        status = infer_kind(list, &nodes, &kind);
        if (!status) status = tag_arrays_check_rows(tags, count);
        if (!status) status = tag_arrays_add_entities(tags, 0, list, kind, count, nodes.integers);
    }
    numbers_free(&x);
    numbers_free(&corners);
    numbers_free(&nodes);
    return status;
}

/* The datasets of `group` that are neither the points nor the cells. */
static sumac_status count_other_datasets(const hdf_file *file, const char *group, const char *points,
                                         const char *cells, int64_t *count)
{
    name_list members = {0};
    const sumac_status status = hdf_list(file, group, &members);
    for (int64_t i = 0; !status && i < members.count; i++) {
        const char *name = members.names[i];
        *count += strcmp(name, name_of_file(points)) != 0 && strcmp(name, name_of_file(cells)) != 0 &&
                  !hdf_is_group(file, HDF_PATH("%s/%s", group, name));
    }
    name_list_free(&members);
    return status;
}

static sumac_status add_tagged_mesh(const mesh_source *source, const char *points, const char *cells,
                                    bool of_xdmf, entity_list *list)
{
    const char *beside = source->options.tags ? source->options.tags : cells, *slash = strrchr(beside, '/');
    const hdf_path group = hdf_format_path("%.*s", slash ? (int)(slash - beside) : 0, beside);
    const char *wanted = source->options.tags && slash ? slash + 1 : source->options.tags;
    tag_arrays tags = {0};
    sumac_status status = hdf_read_tags(&source->hdf, group.text, wanted, false, &tags);
    if (!status) status = add_mesh(&source->hdf, points, cells, of_xdmf, &tags, list);
    if (!status) status = hdf_read_tag_names(&source->hdf, list);
    int64_t others = 0;
    if (!status) status = count_other_datasets(&source->hdf, group.text, points, cells, &others);
    if (others > tags.n_read) list->report.skipped_arrays += others - tags.n_read;
    tag_arrays_free(&tags);
    return status;
}

static sumac_status meshio_read(const mesh_source *source, entity_list *list)
{
    const bool capital = !hdf_exists(&source->hdf, "/data1");
    return add_tagged_mesh(source, capital ? "/Data0" : "/data0", capital ? "/Data1" : "/data1", true, list);
}

/* The path that the caller has `named`, or else that of the first dataset with a usual name; empty if none.
 */
static hdf_path find_usual(const hdf_file *file, const char *group, const name_list *members,
                           const char *const *usual, const char *named)
{
    hdf_path found = hdf_format_path("%s", named ? named : "");
    for (; *usual && !*found.text; usual++)
        for (int64_t i = 0; i < members->count; i++) {
            if (!name_equals(members->names[i], *usual)) continue;
            const hdf_path path = hdf_format_path("%s/%s", group, members->names[i]);
            if (!hdf_is_group(file, path.text)) found = path;
        }
    return found;
}

/* Looks in the root and, if both datasets are not there, in the groups just below it. */
static sumac_status find_datasets(const mesh_source *source, hdf_path *points, hdf_path *cells)
{
    static const char *const of_points[] = {"points", "coordinates", "vertices", "nodes",
                                            "coords", "geometry",    NULL};
    static const char *const of_cells[] = {"cells", "connectivity", "elements", "topology", "conn", NULL};
    const hdf_file *file = &source->hdf;
    name_list top = {0};
    int found = 0;
    sumac_status status = hdf_list(file, "", &top);
    for (int64_t i = -1; !status && i < top.count; i++) {
        const hdf_path group = i < 0 ? (hdf_path){""} : hdf_format_path("/%s", top.names[i]);
        if (i >= 0 && !hdf_is_group(file, group.text)) continue;
        name_list members = {0};
        status = hdf_list(file, group.text, &members);
        const hdf_path x = find_usual(file, group.text, &members, of_points, source->options.points);
        const hdf_path nodes = find_usual(file, group.text, &members, of_cells, source->options.cells);
        name_list_free(&members);
        if (!*x.text || !*nodes.text) continue;
        *points = x;
        *cells = nodes;
        found++;
        if (i < 0) break;
    }
    if (!status && found != 1)
        status = name_list_quote(
            &top, FAIL(SUMAC_ERROR_FILE,
                       "the HDF5 file has %s: name the datasets of its points and cells. It holds",
                       found ? "several meshes" : "no mesh in a known layout"));
    name_list_free(&top);
    return status;
}

static sumac_status plain_read(const mesh_source *source, entity_list *list)
{
    hdf_path points, cells;
    const sumac_status status = find_datasets(source, &points, &cells);
    list->hint = "in plain HDF5 nodes come in VTK's order, and count from 1 if none is 0 and one is the "
                 "number of points";
    return status ? status : add_tagged_mesh(source, points.text, cells.text, false, list);
}

static bool dolfinx_probe(const mesh_source *source)
{
    const hdf_path first = hdf_first_member(&source->hdf, "/Mesh");
    return *first.text && hdf_exists(&source->hdf, HDF_PATH("/Mesh/%s/topology", first.text));
}

/* A set lists cells again, or faces, edges or vertices, of the same degree. */
static entity_kind kind_of_set(const entity_block *cells, int64_t nodes)
{
    entity_kind kind = {.shape = cells->kind.shape, .nodes = nodes, .order = ORDER_XDMF, .repeats = true};
    if (nodes == cells->kind.nodes) return kind;
    for (kind.shape = SHAPE_POINT; file_shapes[kind.shape].dim < cells->dim; kind.shape++) {
        const reference_cell *shape = file_shapes[kind.shape].cell;
        if (shape && nodes == lagrange_size(shape, cells->geometry->degree)) return kind;
    }
    kind.shape = SHAPE_POLYLINE;
    return kind;
}

static sumac_status add_tag_set(const hdf_file *file, const char *set, entity_list *list)
{
    const hdf_path path = hdf_format_path("/MeshTags/%s/Values", set);
    number_array nodes = {0}, values = {0};
    tag_arrays tags = {.zero_is_tag = true};
    sumac_status status = hdf_read(file, path.text, AS_SHAPE, &values);
    if (status || !values.stored_as_integers || values.columns != 1) {
        list->report.skipped_sets++;
        return status;
    }
    status = hdf_read(file, path.text, AS_INTEGERS, &values);
    if (!status) status = tag_arrays_add(&tags, &values);
    if (!status) status = hdf_read(file, HDF_PATH("/MeshTags/%s/topology", set), AS_INTEGERS, &nodes);
    const entity_kind kind = kind_of_set(&list->blocks[0], nodes.columns);
    if (!status) status = tag_arrays_check_rows(&tags, numbers_rows(&nodes));
    if (!status) status = tag_arrays_add_entities(&tags, 0, list, kind, numbers_rows(&nodes), nodes.integers);
    numbers_free(&nodes);
    tag_arrays_free(&tags);
    return status;
}

static sumac_status dolfinx_read(const mesh_source *source, entity_list *list)
{
    const hdf_file *file = &source->hdf;
    hdf_path mesh;
    name_list meshes = {0}, sets = {0};
    sumac_status status = hdf_choose_mesh(file, "/Mesh", source->options.name, &mesh);
    if (!status)
        status = add_mesh(file, HDF_PATH("%s/geometry", mesh.text), HDF_PATH("%s/topology", mesh.text), true,
                          &(tag_arrays){0}, list);
    /* Among several meshes, only the XML says which one a set is for. */
    if (!status) status = hdf_list(file, "/Mesh", &meshes);
    if (!status && meshes.count == 1 && list->n_blocks == 1 && list->blocks[0].dim >= 2)
        status = hdf_list(file, "/MeshTags", &sets);
    else if (!status)
        status = hdf_count_members(file, "/MeshTags", &list->report.skipped_sets);
    for (int64_t i = 0; !status && i < sets.count; i++) status = add_tag_set(file, sets.names[i], list);
    name_list_free(&meshes);
    name_list_free(&sets);
    return status;
}

static bool meshio_probe(const mesh_source *source)
{
    return hdf_exists(&source->hdf, "/data1") || hdf_exists(&source->hdf, "/Data1");
}

static bool plain_probe(const mesh_source *source)
{
    return source->hdf.id > 0;
}

const mesh_format dolfinx_format = {
    .name = "HDF5 from DOLFINx", .abilities = CHOOSES_MESH, .probe = dolfinx_probe, .read = dolfinx_read};
const mesh_format meshio_format = {
    .name = "HDF5 from meshio or VTK", .abilities = CHOOSES_TAGS, .probe = meshio_probe, .read = meshio_read};
const mesh_format plain_format = {
    .name = "HDF5", .abilities = CHOOSES_TAGS | CHOOSES_DATASETS, .probe = plain_probe, .read = plain_read};
