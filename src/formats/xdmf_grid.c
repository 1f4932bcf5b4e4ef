#include "formats/xdmf_grid.h"

#include <inttypes.h>

static sumac_status read_columns(xdmf_file *file, const xml_node *geometry, int columns, number_array *points)
{
    sumac_status status = SUMAC_OK;
    for (int a = 0; !status && a < columns; a++) {
        number_array column;
        status = xdmf_read_item(file, geometry, a, AS_REALS, &column);
        if (!status) status = numbers_set_column(points, columns, a, &column);
        numbers_free(&column);
    }
    return status;
}

static sumac_status read_rows(xdmf_file *file, const xml_node *geometry, int columns, number_array *points)
{
    const sumac_status status = xdmf_read_item(file, geometry, 0, AS_REALS, points);
    /* The array's own shape counts for more than the type, which some writers leave at XYZ. */
    if (points->columns == 1) points->columns = columns;
    return status;
}

sumac_status xdmf_add_points(xdmf_file *file, const xdmf_grid *grid, entity_list *list)
{
    const char *type =
        xml_attribute(grid->geometry, "GeometryType", xml_attribute(grid->geometry, "Type", "XYZ"));
    const int columns = name_equals(type, "XY") || name_equals(type, "X_Y") ? 2 : 3;
    number_array points = {0};
    sumac_status status;
    if (name_equals(type, "XYZ") || name_equals(type, "XY"))
        status = read_rows(file, grid->geometry, columns, &points);
    else if (name_equals(type, "X_Y_Z") || name_equals(type, "X_Y"))
        status = read_columns(file, grid->geometry, columns, &points);
    else
        status = FAIL(SUMAC_ERROR_UNSUPPORTED,
                      "the geometry type \"%s\" is not supported: save an unstructured grid, with XYZ or XY",
                      type);
    if (!status) status = entities_add_points(list, &points);
    numbers_free(&points);
    return status;
}

typedef struct {
    xdmf_file *file;
    name_list names;
    int64_t capacity;
    const void **nodes; /* each an xml_node */
} cell_attributes;

static sumac_status read_attribute(void *context, int64_t i, number_request request, number_array *array)
{
    const cell_attributes *attributes = context;
    return xdmf_read_item(attributes->file, attributes->nodes[i], 0, request, array);
}

static bool is_cell_attribute(const xml_node *node)
{
    return xml_is(node, "Attribute") && name_equals(xml_attribute(node, "Center", "Node"), "Cell");
}

static sumac_status read_other_attribute(xdmf_file *file, const xml_node *node, tag_arrays *tags)
{
    if (name_equals(xml_attribute(node, "Center", "Node"), "Node") && !tags->point_flags.integers &&
        name_equals(xml_attribute(node, "Name", ""), GHOST_ARRAY))
        return xdmf_read_item(file, node, 0, AS_INTEGERS, &tags->point_flags);
    tags->n_skipped++;
    return SUMAC_OK;
}

sumac_status xdmf_read_tags(xdmf_file *file, const xdmf_grid *grid, const char *wanted, tag_arrays *tags)
{
    cell_attributes found = {.file = file};
    sumac_status status = SUMAC_OK;
    for (const xml_node *node = grid->node->children; !status && node; node = node->next) {
        if (xml_is(node, "Attribute") && !is_cell_attribute(node))
            status = read_other_attribute(file, node, tags);
        if (!is_cell_attribute(node) || name_equals(xml_attribute(node, "Name", ""), CURVED_NODES_ARRAY))
            continue;
        status = RESERVE(found.nodes, found.capacity, found.names.count + 1);
        if (!status) found.nodes[found.names.count] = node;
        if (!status) status = name_list_add(&found.names, xml_attribute(node, "Name", ""));
    }
    const array_source source = {found.names.count, found.names.names, read_attribute, &found, true};
    if (!status) status = tag_arrays_read(&source, wanted, tags);
    name_list_free(&found.names);
    free((void *)found.nodes);
    return status;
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

static const xml_node *find_curved_nodes(const xdmf_grid *grid)
{
    for (const xml_node *node = grid->node->children; node; node = node->next)
        if (is_cell_attribute(node) && name_equals(xml_attribute(node, "Name", ""), CURVED_NODES_ARRAY))
            return node;
    return NULL;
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

static sumac_status add_topology(xdmf_file *file, const xdmf_grid *grid, const tag_arrays *tags, bool repeats,
                                 entity_list *list, int64_t *count)
{
    const char *type =
        xml_attribute(grid->topology, "TopologyType", xml_attribute(grid->topology, "Type", ""));
    const bool mixed = name_equals(type, "Mixed");
    const xml_node *curved = find_curved_nodes(grid);
    entity_kind kind = {0};
    number_array nodes = {0}, stream = {0};
    sumac_status status =
        mixed ? xdmf_read_item(file, grid->topology, 0, AS_INTEGERS, &stream) : xdmf_kind(type, &kind);
    if (!status && (curved || !mixed))
        status = xdmf_read_item(file, curved ? curved : grid->topology, 0, AS_INTEGERS, &nodes);
    kind.repeats = repeats;
    if (curved) kind.nodes = nodes.columns;
    if (!status && mixed)
        status = xdmf_add_mixed(list, &stream, curved ? &nodes : NULL, tags, repeats, count);
    if (!status && !mixed) {
        status = count_uniform(grid->topology, &nodes, &kind, count);
        if (!status) status = tag_arrays_check_rows(tags, *count);
        if (!status) status = tag_arrays_add_entities(tags, 0, list, kind, *count, nodes.integers);
    }
    numbers_free(&stream);
    numbers_free(&nodes);
    return status;
}

sumac_status xdmf_add_entities(xdmf_file *file, const xdmf_grid *grid, const tag_arrays *tags, bool repeats,
                               entity_list *list)
{
    if (xml_attribute(grid->topology, "Order", NULL))
        return FAIL(SUMAC_ERROR_UNSUPPORTED,
                    "a Topology's Order is not supported: save the nodes in VTK order");
    int64_t base = 0, declared = 0, count = 0;
    sumac_status status = xdmf_number(grid->topology, "BaseOffset", 0, &base);
    if (!status && base > INT32_MAX) status = FAIL(SUMAC_ERROR_LIMIT, "the BaseOffset does not fit 32 bits");
    if (!status) list->first_index = (int)base;
    if (!status) status = xdmf_number(grid->topology, "NumberOfElements", -1, &declared);
    if (!status) status = add_topology(file, grid, tags, repeats, list, &count);
    if (!status && declared >= 0 && declared != count)
        status =
            FAIL(SUMAC_ERROR_FILE, "the topology declares %" PRId64 " elements, but its array holds %" PRId64,
                 declared, count);
    for (const xml_node *node = grid->node->children; !status && node; node = node->next)
        if (xml_is(node, "Information")) status = add_names(node, list);
    return status;
}
