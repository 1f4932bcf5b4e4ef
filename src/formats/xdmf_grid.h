/* One uniform grid of an XDMF file. */
#pragma once

#include "formats/xdmf.h"

typedef struct {
    const xml_node *node;
    const xml_node *topology;
    const xml_node *geometry;
} xdmf_grid;

/** Starts a piece with the grid's points. */
sumac_status xdmf_add_points(xdmf_file *file, const xdmf_grid *grid, entity_list *list);

/** Reads the attribute called `wanted` or, with NULL, those that hold tags by convention. */
sumac_status xdmf_read_tags(xdmf_file *file, const xdmf_grid *grid, const char *wanted, tag_arrays *tags);

/** Adds the grid's entities, and the names of its tags. See entity_kind for `repeats`. */
sumac_status xdmf_add_entities(xdmf_file *file, const xdmf_grid *grid, const tag_arrays *tags, bool repeats,
                               entity_list *list);

/* A Set lists nodes or cells of a grid. It has a name, and no number. */

typedef struct {
    entity_run run;
    int64_t set; /* its place among the names */
    bool of_nodes;
} set_member;

/** Starts zeroed. The members wait here until all other tags are known. */
typedef struct {
    name_list names;
    int64_t count, capacity;
    set_member *members;
} xdmf_sets;

/** Before the grid's entities are added: notes the ghost cells. If a set lists cells, it also makes `tags`
 * record where each row of the topology is stored. */
sumac_status xdmf_prepare_sets(xdmf_file *file, const xdmf_grid *grid, tag_arrays *tags);

/** After they are added. */
sumac_status xdmf_collect_sets(xdmf_file *file, const xdmf_grid *grid, const tag_arrays *tags,
                               xdmf_sets *sets, entity_list *list);

/** Makes tags of the sets, with numbers that no other tag has. */
sumac_status xdmf_number_sets(const xdmf_sets *sets, entity_list *list);
void xdmf_sets_free(xdmf_sets *sets);
