/* XDMF 3 with one uniform grid, the form that meshio, DOLFINx and ParaView all read. */
#include <inttypes.h>
#include <string.h>

#include "formats/data_files.h"
#include "formats/periodic.h"
#include "formats/writers.h"
#include "formats/xdmf.h"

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

static void write_topology(xdmf_output *out, const output_grid *grid, int degree, const char *dataset,
                           const int64_t *nodes)
{
    const int n = int_power(degree + 1, grid->dim);
    text_append(&out->xml, "      <Topology TopologyType=\"%s",
                grid->dim == 3 ? "Hexahedron" : "Quadrilateral");
    if (degree > 1) text_append(&out->xml, "_%d", n);
    text_append(&out->xml, "\" NumberOfElements=\"%" PRId64 "\" NodesPerElement=\"%d\">\n", grid->n_cells, n);
    write_item(out, "", dataset, (value_table){VALUES_INT64, grid->n_cells, n, nodes});
    text_append(&out->xml, "      </Topology>\n");
}

/* See CURVED_NODES_ARRAY. */
static void write_high_order(xdmf_output *out, const output_grid *grid)
{
    const int n = int_power(grid->degree + 1, grid->dim), n_corners = 1 << grid->dim;
    int64_t *corners = NULL;
    if (!out->data.status) out->data.status = ALLOCATE(corners, grid->n_cells * n_corners);
    for (int64_t cell = 0; corners && cell < grid->n_cells; cell++)
        memcpy(corners + cell * n_corners, grid->cells + cell * n, n_corners * sizeof *corners);
    write_topology(out, grid, 1, "corners", corners);
    write_attribute(
        out, &(grid_array){CURVED_NODES_ARRAY, true, {VALUES_INT64, grid->n_cells, n, grid->cells}}, "cells");
    free(corners);
}

/* meshio's form: XML inside the text of an Information. A name's "]]>" is escaped with the rest. */
static void write_names(text_buffer *xml, const output_grid *grid)
{
    if (!grid->n_names) return;
    text_append(xml, "      <Information Name=\"tag_names\" Value=\"%" PRId64 "\"><![CDATA[<main>\n",
                grid->n_names);
    for (const raw_tag_name *name = grid->names; name < grid->names + grid->n_names; name++) {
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
    if (grid->degree <= 2)
        write_topology(out, grid, grid->degree, "cells", grid->cells);
    else
        write_high_order(out, grid);
    for (int i = 0; i < grid->n_arrays; i++) write_attribute(out, &grid->arrays[i], grid->arrays[i].name);
    write_names(&out->xml, grid);
    grid_write_names(grid, &out->data);
    periodic_write(grid->mesh, &out->data);
    text_append(&out->xml, "    </Grid>\n  </Domain>\n</Xdmf>\n");
    return out->xml.status ? out->xml.status : hdf_finish(&out->data);
}

sumac_status xdmf_write(const output_grid *grid, const char *path, const char *data_path)
{
    xdmf_output out = {.data_name = name_of_file(data_path)};
    output_file xml;
    sumac_status status = output_open(path, &xml);
    if (!status) hdf_create(data_path, &out.data);
    if (!status) status = data_file_blame(write_content(&out, grid), data_path);
    if (!status) status = output_write(&xml, out.xml.chars, out.xml.length);
    if (!status) status = output_commit_pair(&out.data.file, &xml);
    output_close(&xml);
    hdf_output_close(&out.data);
    text_free(&out.xml);
    return status;
}
