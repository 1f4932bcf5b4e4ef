/* What XDMF's reader and writer share: references, arrays and types of topology. */
#pragma once

#include "formats/tag_arrays.h"
#include "formats/xml.h"

/** Above degree 2, XDMF has no cells in 2D and meshio reads no hexahedra. Nor does meshio read curved cells
 * in a Mixed topology. There we give the corners as the topology, and all nodes, in VTK's order, in this
 * attribute. A row that is too long for its cell is filled with NO_NODE. */
#define CURVED_NODES_ARRAY "sumac_nodes"

typedef struct {
    const char *path; /* data files are named relative to it */
    xml_document xml;
} xdmf_file;

/** Adds the data files that an XDMF file names; for a file of another format, none. */
sumac_status xdmf_list_data_files(const char *path, name_list *files);

/** Refuses a node that includes another file. */
sumac_status xdmf_check_include(const xml_node *node);

/** The child at `position` among those that are, include or refer to a `name`; NULL if there is none. */
sumac_status xdmf_child(xdmf_file *file, const xml_node *parent, const char *name, int position,
                        const xml_node **found);

/** An attribute that is an integer or a list of extents, which gives their product; `absent` if missing. */
sumac_status xdmf_number(const xml_node *node, const char *name, int64_t absent, int64_t *value);

/** Reads the DataItem at `position` in `parent`. */
sumac_status xdmf_read_item(xdmf_file *file, const xml_node *parent, int position, number_request request,
                            number_array *array);

/** Appends the path of the file that holds a DataItem's values; nothing if they stand in the XML. */
void xdmf_item_file(const xdmf_file *file, const xml_node *item, text_buffer *path);

/** The kind of entity that a TopologyType names. `nodes` is 0 if the name leaves it open. */
sumac_status xdmf_kind(const char *type, entity_kind *kind);

/** What a straight-sided cell is called as a TopologyType, and in a Mixed topology. */
const char *xdmf_type_name(const reference_cell *shape);
int xdmf_type_code(const reference_cell *shape);

/** Adds the entities of a Mixed topology, each a type's code and then its nodes, and counts them. `curved` is
 * the CURVED_NODES_ARRAY, or NULL. */
sumac_status xdmf_add_mixed(entity_list *list, const number_array *stream, const number_array *curved,
                            const tag_arrays *tags, bool repeats, int64_t *count);
