/* PETSc's DMPlex: cells and tags from its native layouts, and its layout for viewing. */
#include "formats/plex.h"

#include <inttypes.h>
#include <string.h>

#include "formats/format.h"

enum {
    MOST_IN_CLOSURE = 27,
    EXTRUDED_TRIANGLE = 9 /* DM_POLYTOPE_TRI_PRISM_TENSOR */
};

/** The nodes of a cell or face, each with a bit for every entry of the cone that it lies in. */
typedef struct {
    int count; /* past MOST_IN_CLOSURE if there are too many */
    int64_t nodes[MOST_IN_CLOSURE];
    unsigned sides[MOST_IN_CLOSURE];
} closure;

static void note_node(closure *found, int64_t node, unsigned side)
{
    int k = 0;
    while (k < found->count && found->nodes[k] != node) k++;
    if (k == found->count && ++found->count > MOST_IN_CLOSURE) return;
    found->nodes[k] = node;
    found->sides[k] |= side;
}

/* With `side` 0, each entry of the cone gets a bit of its own. */
static void gather(const plex_graph *graph, int64_t number, unsigned side, bool corners_only, closure *found)
{
    const plex_point *point = &graph->points[number];
    if (point->size > MAX_CORNERS) found->count = MOST_IN_CLOSURE + 1;
    if (found->count > MOST_IN_CLOSURE) return;
    if (point->node != NO_NODE && !(corners_only && point->depth)) note_node(found, point->node, side);
    for (int i = 0; i < point->size; i++)
        gather(graph, graph->cones[point->start + i], side ? side : 1U << i, corners_only, found);
}

/* A tensor cell's cone has z-, z+, y-, y+, x+, x- or, in 2D, y-, x+, y+, x-. In an extruded cell the opposite
 * sides come in other places, so they are found by having no node in common. */
static void pair_sides(const closure *found, const reference_cell *shape, unsigned *entries)
{
    unsigned left = (1U << shape_sides(shape)) - 1;
    for (int lower = shape_sides(shape) - 2; lower >= 0; lower -= 2) {
        const unsigned first = left & -left;
        unsigned opposite = left;
        for (int k = 0; k < found->count; k++)
            if (found->sides[k] & first) opposite &= ~found->sides[k];
        entries[lower] = lower ? first : opposite;
        entries[lower + 1] = lower ? opposite : first;
        left &= ~(first | opposite);
    }
}

typedef struct {
    sumac_index number; /* in its block, plus 1; 0 for a point that is no cell */
    int block;
} stored_cell;

typedef struct {
    const hdf_file *file;
    plex_graph graph;
    stored_cell *cells; /* for each point */
    entity_list *list;
    /* By the bits of the sides that a node lies in: its local index plus 1. */
    uint8_t local[SHAPE_COUNT][1 << MAX_SIDES];
    int n_nodes[SHAPE_COUNT]; /* 0 until that row is filled */
} plex_mesh;

static sumac_status list_local_indices(plex_mesh *mesh, file_shape shape)
{
    const reference_cell *cell = file_shapes[shape].cell;
    const element *geometry = NULL;
    const sumac_status status = element_create_geometry(cell, mesh->graph.degree, &geometry);
    if (status) return status;
    unsigned sides[MOST_IN_CLOSURE] = {0};
    for (int side = 0, on_side[MOST_IN_CLOSURE]; side < shape_sides(cell); side++)
        for (int k = element_closure(geometry, cell->dim - 1, side, on_side); k--;)
            sides[on_side[k]] |= 1U << side;
    for (int k = 0; k < geometry->n_dofs; k++) mesh->local[shape][sides[k]] = (uint8_t)(k + 1);
    mesh->n_nodes[shape] = geometry->n_dofs;
    element_destroy(geometry);
    return SUMAC_OK;
}

/* The sides that a node lies in give its local index, so PETSc's orientations are not needed. False for a
 * cell that does not have this shape. */
static bool arrange_nodes(const plex_mesh *mesh, file_shape shape, const closure *found, int64_t *nodes)
{
    const reference_cell *cell = file_shapes[shape].cell;
    if (found->count != mesh->n_nodes[shape]) return false;
    unsigned entries[MAX_SIDES] = {0}, filled = 0; /* for each side, the bit of its entry in the cone */
    for (int i = 0; i < shape_sides(cell); i++) entries[file_shapes[shape].cone_sides[i]] = 1U << i;
    if (cell->tensor) pair_sides(found, cell, entries);
    for (int k = 0; k < found->count; k++) {
        unsigned sides = 0;
        for (int side = 0; side < shape_sides(cell); side++)
            sides |= found->sides[k] & entries[side] ? 1U << side : 0;
        const int local = mesh->local[shape][sides] - 1;
        if (local < 0) return false;
        nodes[local] = found->nodes[k];
        filled |= 1U << local;
    }
    return filled == (1U << found->count) - 1;
}

static file_shape shape_of(int64_t dim, int64_t corners)
{
    if (dim < 2) return dim != 1 ? SHAPE_POINT : corners == 2 ? SHAPE_LINE : SHAPE_POLYLINE;
    if (dim == 2) return corners == 4 ? SHAPE_QUADRILATERAL : corners == 3 ? SHAPE_TRIANGLE : SHAPE_POLYGON;
    if (corners == 4 || corners == 5) return corners == 4 ? SHAPE_TETRAHEDRON : SHAPE_PYRAMID;
    return corners == 8 ? SHAPE_HEXAHEDRON : corners == 6 ? SHAPE_PRISM : SHAPE_POLYHEDRON;
}

static sumac_status add_cell(plex_mesh *mesh, int64_t point, entity_run *run)
{
    const plex_graph *graph = &mesh->graph;
    closure found = {0};
    int64_t nodes[MOST_IN_CLOSURE] = {0};
    gather(graph, point, 0, true, &found);
    entity_kind kind = {
        .shape = shape_of(graph->dim, found.count), .nodes = found.count, .order = ORDER_PETSC};
    const reference_cell *cell = file_shapes[kind.shape].cell;
    if (!cell || graph->depth <= 1) return entities_add(mesh->list, kind, 1, found.nodes, run);
    const sumac_status status = mesh->n_nodes[kind.shape] ? SUMAC_OK : list_local_indices(mesh, kind.shape);
    if (status) return status;
    if (graph->degree > 1) gather(graph, point, 0, false, &found);
    kind = (entity_kind){.shape = kind.shape, .nodes = found.count, .order = ORDER_LOCAL};
    if (graph->points[point].size != shape_sides(cell) || !arrange_nodes(mesh, kind.shape, &found, nodes))
        kind.shape = graph->dim == 3 ? SHAPE_POLYHEDRON : SHAPE_POLYGON;
    return entities_add(mesh->list, kind, 1, nodes, run);
}

/* An extruded triangle that lists its vertices has its bottom the other way round than PETSc's other prisms.
 * Only the label of the cells' types tells them apart. */
static sumac_status turn_bottoms(plex_mesh *mesh, const char *root)
{
    const plex_graph *graph = &mesh->graph;
    const hdf_path path = hdf_format_path("%s/labels/celltype/%d/indices", root, EXTRUDED_TRIANGLE);
    number_array cells = {0};
    const sumac_status status = graph->depth == 1 && hdf_exists(mesh->file, path.text)
                                    ? plex_read_indices(mesh->file, path.text, &cells)
                                    : SUMAC_OK;
    for (int64_t i = 0; !status && i < cells.count; i++) {
        const int64_t point = cells.integers[i];
        if (point < 0 || point >= graph->count || graph->points[point].size != 6) continue;
        sumac_index *cone = graph->cones + graph->points[point].start;
        const sumac_index second = cone[1];
        cone[1] = cone[2];
        cone[2] = second;
    }
    numbers_free(&cells);
    return status;
}

static sumac_status add_cells(plex_mesh *mesh)
{
    const plex_graph *graph = &mesh->graph;
    sumac_status status = ALLOCATE(mesh->cells, graph->count);
    for (int64_t point = 0; !status && point < graph->count; point++) {
        entity_run run = {0};
        if (graph->points[point].depth == graph->depth) status = add_cell(mesh, point, &run);
        if (run.block)
            mesh->cells[point] =
                (stored_cell){(sumac_index)run.first + 1, (int)(run.block - mesh->list->blocks)};
    }
    return status;
}

/** What a label's points stand for. Those below a tagged cell or face only complete it. */
enum {
    CELLS_AND_FACES = 1,
    EDGES = 2,
    NODE_SET = 4
};

/* The ring of a face follows its cone, and gives its normal. */
static sumac_status tag_face_or_edge(const plex_mesh *mesh, int64_t point, int64_t tag)
{
    const int dim = mesh->graph.points[point].depth;
    closure found = {0};
    gather(&mesh->graph, point, 0, true, &found);
    const entity_kind kind = {.shape = shape_of(dim, found.count), .nodes = found.count};
    if (!file_shapes[kind.shape].cell) {
        mesh->list->report.unmatched_faces++;
        return SUMAC_OK;
    }
    const bool starts_at_second = dim == 2 && found.sides[0] & 2;
    const int64_t ring[4] = {found.nodes[starts_at_second], found.nodes[!starts_at_second], found.nodes[2],
                             found.nodes[3]};
    entity_run run;
    const sumac_status status = entities_add(mesh->list, kind, 1, ring, &run);
    return status ? status : entities_tag_all(run, WHOLE_ENTITY, tag);
}

static sumac_status tag_nodes(const plex_mesh *mesh, int64_t point, int64_t tag)
{
    closure found = {0};
    entity_run run;
    gather(&mesh->graph, point, 0, false, &found);
    if (found.count > MOST_IN_CLOSURE) return SUMAC_OK;
    const sumac_status status = entities_add_set_nodes(mesh->list, found.count, found.nodes, &run);
    return status ? status : entities_tag_all(run, SET_NODE, tag);
}

static sumac_status tag_point(const plex_mesh *mesh, int64_t point, unsigned roles, int64_t tag)
{
    const plex_graph *graph = &mesh->graph;
    if (point < 0 || point >= graph->count)
        return FAIL(SUMAC_ERROR_FILE, "the label %" PRId64 " names point %" PRId64 ", an index out of range",
                    tag, point);
    const int depth = graph->points[point].depth;
    const stored_cell cell = mesh->cells[point];
    if (cell.number && roles & CELLS_AND_FACES)
        return entities_tag_all((entity_run){&mesh->list->blocks[cell.block], cell.number - 1, 1, mesh->list},
                                WHOLE_ENTITY, tag);
    if (graph->dim < 2 || depth == graph->depth) return SUMAC_OK;
    if ((roles & CELLS_AND_FACES && depth == graph->dim - 1) || (roles & EDGES && depth == 1))
        return tag_face_or_edge(mesh, point, tag);
    return roles & NODE_SET ? tag_nodes(mesh, point, tag) : SUMAC_OK;
}

/* A label has a group for each of its values. */
static sumac_status add_label(const plex_mesh *mesh, const char *label, unsigned roles)
{
    name_list values = {0};
    sumac_status status = hdf_list(mesh->file, label, &values);
    for (int64_t v = 0; !status && v < values.count; v++) {
        char *end = NULL;
        const int64_t tag = strtoll(values.names[v], &end, 10);
        const hdf_path path = hdf_format_path("%s/%s/indices", label, values.names[v]);
        number_array points = {0};
        if (!*end && hdf_exists(mesh->file, path.text))
            status = plex_read_indices(mesh->file, path.text, &points);
        for (int64_t i = 0; !status && i < points.count; i++)
            status = tag_point(mesh, points.integers[i], roles, tag);
        numbers_free(&points);
    }
    name_list_free(&values);
    return status;
}

static unsigned roles_of(const char *label, const char *wanted, int dim)
{
    if (wanted) return strcmp(label, wanted) ? 0 : CELLS_AND_FACES | NODE_SET;
    if (!strcmp(label, "Cell Sets") || !strcmp(label, "Face Sets")) return CELLS_AND_FACES;
    if (!strcmp(label, "Edge Sets") && dim == 3) return EDGES;
    return strcmp(label, "Vertex Sets") ? 0 : NODE_SET;
}

static sumac_status add_labels(const plex_mesh *mesh, const char *root, const char *wanted)
{
    if (wanted && !hdf_exists(mesh->file, HDF_PATH("%s/labels/%s", root, wanted)))
        return FAIL(SUMAC_ERROR_FILE, "no label is named \"%s\"", wanted);
    name_list labels = {0};
    sumac_status status = hdf_list(mesh->file, HDF_PATH("%s/labels", root), &labels);
    for (int64_t i = 0; !status && i < labels.count; i++) {
        const char *label = labels.names[i];
        const unsigned roles = roles_of(label, wanted, mesh->graph.dim);
        if (roles)
            status = add_label(mesh, HDF_PATH("%s/labels/%s", root, label), roles);
        else
            mesh->list->report.skipped_sets += strcmp(label, "celltype") != 0 && strcmp(label, "depth") != 0;
    }
    name_list_free(&labels);
    return status;
}

static sumac_status add_viewed_cells(const hdf_file *file, const char *path, entity_list *list)
{
    number_array nodes = {0};
    entity_run run;
    sumac_status status = hdf_read(file, path, AS_INTEGERS, &nodes);
    const int64_t dim = hdf_integer_attribute(file, path, "cell_dim", list->columns);
    const entity_kind kind = {.shape = shape_of(dim, nodes.columns), .nodes = nodes.columns};
    if (!status) status = entities_add(list, kind, numbers_rows(&nodes), nodes.integers, &run);
    numbers_free(&nodes);
    return status;
}

/* Each type of cell has a group of its own. */
static sumac_status read_viewed(const mesh_source *source, entity_list *list)
{
    const hdf_file *file = &source->hdf;
    if (source->options.tags)
        return FAIL(SUMAC_ERROR_FILE, "it has no labels: save it in the format hdf5_petsc");
    number_array points = {0};
    name_list groups = {0};
    sumac_status status = hdf_read(file, "/geometry/vertices", AS_REALS, &points);
    if (!status) status = entities_add_points(list, &points);
    if (!status) status = hdf_list(file, "/viz", &groups);
    for (int64_t i = 0; !status && i < groups.count; i++)
        if (strstr(groups.names[i], "topology"))
            status = add_viewed_cells(file, HDF_PATH("/viz/%s/cells", groups.names[i]), list);
    name_list_free(&groups);
    return status;
}

static sumac_status plex_read(const mesh_source *source, entity_list *list)
{
    const hdf_file *file = &source->hdf;
    hdf_path root = {""};
    sumac_status status = SUMAC_OK;
    list->hint = "PETSc's files lack the shape of periodic cells, and hold that of curved ones only in the "
                 "native layouts";
    if (hdf_exists(file, "/topologies"))
        status = hdf_choose_mesh(file, "/topologies", source->options.name, &root);
    else if (source->options.name)
        status = FAIL(SUMAC_ERROR_FILE, "no mesh is named \"%s\": the file holds one, without a name",
                      source->options.name);
    if (status) return status;
    if (hdf_exists(file, "/viz") && !hdf_exists(file, HDF_PATH("%s/topology", root.text)))
        return read_viewed(source, list);
    plex_mesh mesh = {.file = file, .list = list};
    status = plex_graph_read(file, root.text, &mesh.graph, list);
    if (!status) status = turn_bottoms(&mesh, root.text);
    if (!status) status = add_cells(&mesh);
    if (!status) status = add_labels(&mesh, root.text, source->options.tags);
    free(mesh.graph.points);
    free(mesh.graph.cones);
    free(mesh.cells);
    return status;
}

static bool plex_probe(const mesh_source *source)
{
    return hdf_exists(&source->hdf, "/topologies") || hdf_exists(&source->hdf, "/viz/topology") ||
           hdf_exists(&source->hdf, "/topology/cones");
}

const mesh_format plex_format = {
    .name = "PETSc DMPlex", .abilities = CHOOSES_MESH | CHOOSES_TAGS, .probe = plex_probe, .read = plex_read};
