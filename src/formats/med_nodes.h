/* MED's groups of nodes. */
#pragma once

#include "formats/entities.h"
#include "formats/hdf.h"

/** Gives the number of the family at this path, and adds the names of its groups. */
sumac_status med_read_family(const hdf_file *file, const char *family, int64_t *number, name_list *groups);

/** Adds node sets from the dataset `numbers`, which has each point's family, and from the families in the
 * group `families`. It comes after the cells and faces, since it makes up numbers that no other tag has. */
sumac_status med_add_node_sets(const hdf_file *file, const char *numbers, const char *families,
                               entity_list *list);
