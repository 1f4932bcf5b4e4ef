/* One uniform grid of an XDMF file. */
#include <inttypes.h>

#include "formats/xdmf.h"

sumac_status xdmf_add_points(xdmf_file *file, const xdmf_grid *grid)
{
    const char *type =
        xml_attribute(grid->geometry, "GeometryType", xml_attribute(grid->geometry, "Type", "XYZ"));
    const int columns = name_equals(type, "XY") || name_equals(type, "X_Y") ? 2 : 3;
    const bool by_axis = name_equals(type, "X_Y_Z") || name_equals(type, "X_Y");
    if (!by_axis && !name_equals(type, "XYZ") && !name_equals(type, "XY"))
        return FAIL(SUMAC_ERROR_UNSUPPORTED,
                    "the geometry type \"%s\" is not supported: save an unstructured grid, with XYZ or XY",
                    type);
    number_array points = {0}, column;
    sumac_status status = by_axis ? SUMAC_OK : xdmf_read_item(file, grid->geometry, 0, AS_REALS, &points);
    for (int a = 0; !status && by_axis && a < columns; a++) {
        status = xdmf_read_item(file, grid->geometry, a, AS_REALS, &column);
        if (!status) status = numbers_set_column(&points, columns, a, &column);
    }
    /* The array's own shape counts for more than the type, which some writers leave at XYZ. */
    if (points.columns == 1) points.columns = columns;
    if (!status) status = entities_add_points(file->list, &points);
    numbers_free(&points);
    return status;
}

typedef struct {
    xdmf_file *file;
    tag_arrays tags;
    const xml_node *curved; /* the attribute CURVED_NODES_ARRAY, or NULL */
    name_list names;        /* of the other attributes on cells */
    int64_t capacity;
    const void **attributes; /* the xml_node of each */
} grid_reader;

static sumac_status read_attribute(void *context, int64_t i, number_request request, number_array *array)
{
    const grid_reader *reader = context;
    return xdmf_read_item(reader->file, reader->attributes[i], 0, request, array);
}

static sumac_status note_attribute(grid_reader *reader, const xml_node *node)
{
    const char *name = xml_attribute(node, "Name", ""), *centre = xml_attribute(node, "Center", "Node");
    if (name_equals(centre, "Node") && name_equals(name, GHOST_ARRAY) && !reader->tags.point_flags.integers)
        return xdmf_read_item(reader->file, node, 0, AS_INTEGERS, &reader->tags.point_flags);
    const bool on_cells = name_equals(centre, "Cell"), is_curved = name_equals(name, CURVED_NODES_ARRAY);
    reader->tags.n_skipped += !on_cells;
    if (on_cells && is_curved && !reader->curved) reader->curved = node;
    if (!on_cells || is_curved) return SUMAC_OK;
    const sumac_status status = RESERVE(reader->attributes, reader->capacity, reader->names.count + 1);
    if (!status) reader->attributes[reader->names.count] = node;
    return status ? status : name_list_add(&reader->names, name);
}

static sumac_status add_name(const xml_node *map, entity_list *list)
{
    int64_t dim = 0;
    input in = {0};
    sumac_status status = xdmf_number(map, "dim", ANY_DIMENSION, &dim);
    if (!status) status = input_open_text(xml_text(map), &in);
    const int64_t tag = status ? 0 : input_integer(&in);
    if (in.status) status = FAIL(in.status, "in the names of the tags, %s", sumac_last_error());
    if (!status && dim <= 3)
        status = entities_name(list, (int)dim, tag, xml_attribute(map, "key", ""), SIZE_MAX);
    input_close(&in);
    return status;
}

/* As meshio reads them: the text of an Information is itself XML, <main><map key="wall" dim="2">7</map>... */
static sumac_status add_names(const xml_node *information, entity_list *list)
{
    if (!name_starts_with(xml_text(information), "<main>")) return SUMAC_OK;
    xml_document names = {0};
    input in;
    sumac_status status = input_open_text(xml_text(information), &in);
    if (!status) status = xml_parse(&in, &names);
    for (const xml_node *node = xml_root(&names); !status && node; node = xml_following(node))
        if (xml_is(node, "map")) status = add_name(node, list);
    xml_free(&names);
    input_close(&in);
    return status;
}

static sumac_status count_uniform(const xml_node *topology, const number_array *nodes, entity_kind *kind,
                                  int64_t *count)
{
    int64_t declared = 0;
    const sumac_status status =
        xdmf_number(topology, "NodesPerElement", nodes->columns > 1 ? nodes->columns : 2, &declared);
    if (status) return status;
    if (!kind->nodes) {
        kind->nodes = kind->shape == SHAPE_POINT ? 1 : declared;
        if (kind->shape == SHAPE_LINE && declared != 2) kind->shape = SHAPE_POLYLINE;
    }
    if (!kind->nodes || nodes->count % kind->nodes || (nodes->columns > 1 && nodes->columns != kind->nodes))
        return FAIL(SUMAC_ERROR_FILE,
                    "the topology's type has %" PRId64 " nodes, but its array has the shape %" PRId64
                    " by %" PRId64,
                    kind->nodes, numbers_rows(nodes), nodes->columns);
    *count = nodes->count / kind->nodes;
    return SUMAC_OK;
}

static sumac_status add_entities(grid_reader *reader, const xml_node *topology, bool repeats, int64_t *count)
{
    xdmf_file *file = reader->file;
    const xml_node *curved = reader->curved;
    const char *type = xml_attribute(topology, "TopologyType", xml_attribute(topology, "Type", ""));
    const bool mixed = name_equals(type, "Mixed");
    entity_kind kind = {0};
    number_array nodes = {0}, stream = {0};
    sumac_status status =
        mixed ? xdmf_read_item(file, topology, 0, AS_INTEGERS, &stream) : xdmf_kind(type, &kind);
    if (!status && (curved || !mixed))
        status = xdmf_read_item(file, curved ? curved : topology, 0, AS_INTEGERS, &nodes);
    kind.repeats = repeats;
    if (curved) kind.nodes = nodes.columns;
    if (!status && mixed)
        status = xdmf_add_mixed(file->list, &stream, curved ? &nodes : NULL, &reader->tags, repeats, count);
    if (!status && !mixed) {
        status = count_uniform(topology, &nodes, &kind, count);
        if (!status) status = tag_arrays_check_rows(&reader->tags, *count);
        if (!status)
            status = tag_arrays_add_entities(&reader->tags, 0, file->list, kind, *count, nodes.integers);
    }
    numbers_free(&stream);
    numbers_free(&nodes);
    return status;
}

static sumac_status add_topology(grid_reader *reader, const xml_node *topology, bool repeats)
{
    if (xml_attribute(topology, "Order", NULL))
        return FAIL(SUMAC_ERROR_UNSUPPORTED,
                    "a Topology's Order is not supported: save the nodes in VTK order");
    int64_t base = 0, declared = 0, count = 0;
    sumac_status status = xdmf_number(topology, "BaseOffset", 0, &base);
    if (!status && base > INT32_MAX) status = FAIL(SUMAC_ERROR_LIMIT, "the BaseOffset does not fit 32 bits");
    if (!status) reader->file->list->first_index = (int)base;
    if (!status) status = xdmf_number(topology, "NumberOfElements", -1, &declared);
    if (!status) status = add_entities(reader, topology, repeats, &count);
    if (status || declared < 0 || declared == count) return status;
    return FAIL(SUMAC_ERROR_FILE, "the topology declares %" PRId64 " elements, but its array holds %" PRId64,
                declared, count);
}

sumac_status xdmf_add_grid(xdmf_file *file, const xdmf_grid *grid, const char *wanted, bool repeats)
{
    grid_reader reader = {.file = file};
    sumac_status status = SUMAC_OK;
    for (const xml_node *node = grid->node->children; !status && node; node = node->next)
        if (xml_is(node, "Attribute")) status = note_attribute(&reader, node);
    const array_source source = {reader.names.count, reader.names.names, read_attribute, &reader, true};
    if (!status) status = tag_arrays_read(&source, wanted, &reader.tags);
    reader.tags.zero_is_tag |= repeats; /* a further grid lists only what it tags */
    file->list->report.skipped_arrays += reader.tags.n_skipped;
    if (!status) status = xdmf_prepare_sets(file, grid, &reader.tags);
    if (!status) status = add_topology(&reader, grid->topology, repeats);
    for (const xml_node *node = grid->node->children; !status && node; node = node->next) {
        if (xml_is(node, "Information")) status = add_names(node, file->list);
        if (xml_is(node, "Set")) status = xdmf_collect_set(file, node, &reader.tags);
    }
    tag_arrays_free(&reader.tags);
    name_list_free(&reader.names);
    free((void *)reader.attributes);
    return status;
}
