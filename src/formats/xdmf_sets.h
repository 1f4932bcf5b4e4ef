/* XDMF's Set elements: lists of a grid's nodes or cells, with a name and without a number. */
#pragma once

#include "formats/xdmf_grid.h"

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

/** Before the grid's elements are added: notes the ghost cells, and has the rows recorded if a set needs
 * them. */
sumac_status xdmf_prepare_sets(xdmf_file *file, const xdmf_grid *grid, tag_arrays *tags);

/** After they are added. */
sumac_status xdmf_collect_sets(xdmf_file *file, const xdmf_grid *grid, const tag_arrays *tags,
                               xdmf_sets *sets, entity_list *list);

/** Makes tags of the sets, with numbers that no other tag has. */
sumac_status xdmf_number_sets(const xdmf_sets *sets, entity_list *list);
void xdmf_sets_free(xdmf_sets *sets);
