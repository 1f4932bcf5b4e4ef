/* XDMF 3 with one uniform grid, the layout that meshio, DOLFINx and ParaView all read. */
#include <inttypes.h>

#include "formats/writers.h"
#include "formats/xdmf.h"
#include "mesh/tags.h"

typedef struct {
    text_buffer xml;
    hdf_output data;
    const char *data_name;
} xdmf_output;

static void write_item(xdmf_output *out, const char *group, const char *name, value_table table)
{
    static const char *const types[] = {"Float", "Float", "Int", "Int", "UChar"};
    const hdf_path path = hdf_format_path("%s/%s", group, name);
    hdf_write(&out->data, path.text, table);
    text_append(&out->xml,
                "        <DataItem Format=\"HDF\" DataType=\"%s\" Precision=\"%zu\" Dimensions=\"%" PRId64,
                types[table.type], value_size(table.type), table.rows);
    if (table.columns) text_append(&out->xml, " %" PRId64, table.columns);
    text_append(&out->xml, "\">");
    xml_append_escaped(&out->xml, out->data_name);
    text_append(&out->xml, ":");
    xml_append_escaped(&out->xml, path.text);
    text_append(&out->xml, "</DataItem>\n");
}

static void write_attribute(xdmf_output *out, const grid_array *array, const char *dataset)
{
    const int64_t columns = array->table.columns;
    text_append(&out->xml, "      <Attribute Name=\"");
    xml_append_escaped(&out->xml, array->name);
    text_append(&out->xml, "\" Center=\"%s\" AttributeType=\"%s\">\n", array->on_cells ? "Cell" : "Node",
                columns <= 1   ? "Scalar"
                : columns == 3 ? "Vector"
                               : "Matrix");
    write_item(out, array->on_cells ? "" : "/point_data", dataset, array->table);
    text_append(&out->xml, "      </Attribute>\n");
}

static void write_topology(xdmf_output *out, const output_grid *grid, const char *type, const char *dataset,
                           value_table nodes)
{
    text_append(&out->xml, "      <Topology TopologyType=\"%s\" NumberOfElements=\"%" PRId64 "\"", type,
                grid->n_cells);
    if (nodes.columns) text_append(&out->xml, " NodesPerElement=\"%" PRId64 "\"", nodes.columns);
    text_append(&out->xml, ">\n");
    write_item(out, "", dataset, nodes);
    text_append(&out->xml, "      </Topology>\n");
}

/* The topology has only the corners, each cell after its code if it is Mixed. See CURVED_NODES_ARRAY. */
static void write_corners_and_nodes(xdmf_output *out, const output_grid *grid, bool curved)
{
    const bool mixed = grid->n_blocks > 1;
    const reference_cell *shape = NULL;
    int64_t *corners = NULL, *rows = NULL, n_entries = 0, width = 0;
    for (int64_t b = 0; b < grid->n_blocks; b++)
        if (grid->blocks[b].nodes > width) width = grid->blocks[b].nodes;
    if (!out->data.status) out->data.status = ALLOCATE(corners, grid->n_cells * (1 + MAX_CORNERS));
    if (!out->data.status && curved && mixed) out->data.status = ALLOCATE(rows, grid->n_cells * width);
    const int64_t *nodes = grid->cells;
    for (int64_t b = 0, cell = 0; !out->data.status && b < grid->n_blocks; b++) {
        const grid_block *block = &grid->blocks[b];
        shape = reference_cell_of(block->type);
        for (int64_t i = 0; i < block->n_cells; i++, cell++, nodes += block->nodes) {
            if (mixed) corners[n_entries++] = xdmf_type_code(shape);
            for (int k = 0; k < shape_corners(shape); k++) corners[n_entries++] = nodes[k];
            for (int k = 0; rows && k < width; k++)
                rows[cell * width + k] = k < block->nodes ? nodes[k] : NO_NODE;
        }
    }
    const char *topology = curved ? "corners" : "cells";
    if (shape)
        write_topology(out, grid, mixed ? "Mixed" : xdmf_type_name(shape), topology,
                       (value_table){VALUES_INT64, mixed ? n_entries : grid->n_cells,
                                     mixed ? 0 : shape_corners(shape), corners});
    const grid_array all = {
        CURVED_NODES_ARRAY, true, {VALUES_INT64, grid->n_cells, width, rows ? rows : grid->cells}};
    if (curved) write_attribute(out, &all, "cells");
    if (mixed) hdf_write_text_attribute(&out->data, "/cells", MIXED_TOPOLOGY_ATTRIBUTE, topology);
    free(corners);
    free(rows);
}

static void write_cells(xdmf_output *out, const output_grid *grid)
{
    const reference_cell *shape = reference_cell_of(grid->blocks[0].type);
    const int nodes = grid->blocks[0].nodes;
    bool curved = false;
    for (int64_t b = 0; b < grid->n_blocks; b++)
        curved |= grid->blocks[b].nodes > shape_corners(reference_cell_of(grid->blocks[b].type));
    if (grid->n_blocks > 1 || nodes > lagrange_size(shape, shape == &reference_pyramid ? 1 : 2))
        write_corners_and_nodes(out, grid, curved);
    else
        write_topology(out, grid, HDF_PATH(curved ? "%s_%d" : "%s", xdmf_type_name(shape), nodes), "cells",
                       (value_table){VALUES_INT64, grid->n_cells, nodes, grid->cells});
}

/* As meshio has them: XML inside the text of an Information. A name's "]]>" is escaped with the rest. */
static void write_names(text_buffer *xml, const output_grid *grid)
{
    const mesh_tags *tags = grid->mesh->tags;
    if (!tags->n_names) return;
    text_append(xml, "      <Information Name=\"tag_names\" Value=\"%" PRId64 "\"><![CDATA[<main>\n",
                tags->n_names);
    for (const raw_tag_name *name = tags->names; name < tags->names + tags->n_names; name++) {
        text_append(xml, "        <map key=\"");
        xml_append_escaped(xml, name->name);
        text_append(xml, "\" dim=\"%d\">%" PRId32 "</map>\n", tag_name_dimension(name, grid->dim), name->tag);
    }
    text_append(xml, "      </main>]]></Information>\n");
}

static sumac_status write_content(xdmf_output *out, const output_grid *grid)
{
    text_append(&out->xml,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<Xdmf Version=\"3.0\">\n  <Domain>\n"
                "    <Grid Name=\"mesh\" GridType=\"Uniform\">\n      <Geometry GeometryType=\"%s\">\n",
                grid->dim == 3 ? "XYZ" : "XY");
    write_item(out, "", "points", (value_table){VALUES_FLOAT64, grid->n_points, grid->dim, grid->points});
    text_append(&out->xml, "      </Geometry>\n");
    write_cells(out, grid);
    for (int i = 0; i < grid->n_arrays; i++) write_attribute(out, &grid->arrays[i], grid->arrays[i].name);
    write_names(&out->xml, grid);
    grid_write_extras(grid, &out->data);
    text_append(&out->xml, "    </Grid>\n  </Domain>\n</Xdmf>\n");
    return out->xml.status ? out->xml.status : hdf_finish(&out->data);
}

sumac_status xdmf_write(output_grid *grid, const char *path, const char *data_path)
{
    xdmf_output out = {.data_name = name_of_file(data_path)};
    output_file xml;
    sumac_status status = output_open(path, &xml);
    if (!status) hdf_create(data_path, &out.data);
    if (!status) status = data_file_blame(write_content(&out, grid), data_path);
    if (!status) status = output_write(&xml, out.xml.chars);
    if (!status) status = output_commit_pair(&out.data.file, &xml);
    output_close(&xml);
    hdf_output_close(&out.data);
    text_free(&out.xml);
    return status;
}
