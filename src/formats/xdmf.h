/* What the files of XDMF's reader and writer share. */
#pragma once

#include "formats/tag_arrays.h"
#include "formats/xml.h"

/** Above degree 2, XDMF has only hexahedra, which meshio does not read, and it has no complete quadratic
 * pyramid. Nor does meshio read curved cells in a Mixed topology. There we give the corners as the topology,
 * and all nodes, in VTK's order, in this attribute. A row that is too long for its cell is filled with
 * NO_NODE. */
#define CURVED_NODES_ARRAY "sumac_nodes"

/** In our data file of a mixed mesh, the dataset "cells" has this attribute, so that the file can be read
 * without its XML. It names the dataset of the Mixed topology: that same one, or another if "cells" holds
 * CURVED_NODES_ARRAY. */
#define MIXED_TOPOLOGY_ATTRIBUTE "sumac_mixed_topology"

/** Nodes or cells that are in a Set. That has a name and no number, so they wait until all tags are known. */
typedef struct {
    entity_run run;
    int64_t set; /* its place among the names */
    bool of_nodes;
} set_member;

/** A file that is being read. */
typedef struct {
    const char *path; /* data files are named relative to it */
    xml_document xml;
    entity_list *list;
    name_list set_names;
    int64_t n_members, member_capacity;
    set_member *members;
} xdmf_file;

/** A uniform grid. Its group is a child of the Domain: itself, or a collection of the pieces of one mesh. */
typedef struct {
    const xml_node *node, *topology, *geometry, *group;
    const xml_node *points; /* the first DataItem of its geometry */
    bool in_time;
} xdmf_grid;

/** Starts a piece with the grid's points. */
sumac_status xdmf_add_points(xdmf_file *file, const xdmf_grid *grid);

/** Adds the grid's entities, sets and names. The attribute called `wanted` holds the tags or, with NULL,
 * those that do by convention. See entity_kind for `repeats`. */
sumac_status xdmf_add_grid(xdmf_file *file, const xdmf_grid *grid, const char *wanted, bool repeats);

/** Before a grid's entities are added: notes the ghost cells, and whether a set needs the rows of `tags`. */
sumac_status xdmf_prepare_sets(xdmf_file *file, const xdmf_grid *grid, tag_arrays *tags);

/** After they are added: notes the members of a Set. */
sumac_status xdmf_collect_set(xdmf_file *file, const xml_node *set, const tag_arrays *tags);

/** Makes tags of the sets, with numbers that no other tag has. */
sumac_status xdmf_number_sets(const xdmf_file *file);

/** Adds the paths of the data files that an XDMF file names, or else its DataItems `as_written`, with their
 *  datasets. A file of another format has none. */
sumac_status xdmf_list_data(const char *path, bool as_written, name_list *data);

/** Puts the path of a data file before the message of a failure. */
static inline sumac_status data_file_blame(sumac_status status, const char *data)
{
    return status ? FAIL(status, "its data file %s: %s", data, sumac_last_error()) : SUMAC_OK;
}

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

/** The path of the file that holds a DataItem's values; empty if they stand in the XML. */
file_path xdmf_item_file(const xdmf_file *file, const xml_node *item);

/** The kind of entity that a TopologyType names. `nodes` is 0 if the name leaves it open. */
sumac_status xdmf_kind(const char *type, entity_kind *kind);

/** What a straight-sided cell is called as a TopologyType, and in a Mixed topology. */
const char *xdmf_type_name(const reference_cell *shape);
int xdmf_type_code(const reference_cell *shape);

/** Adds the entities of a Mixed topology, each a type's code and then its nodes, and counts them. `curved` is
 * the CURVED_NODES_ARRAY, or NULL. */
sumac_status xdmf_add_mixed(entity_list *list, const number_array *stream, const number_array *curved,
                            tag_arrays *tags, bool repeats, int64_t *count);
