/* The node tags of an element list: its node sets, its tagged points and, in 3D, its tagged lines. */
#pragma once

#include "formats/entities.h"
#include "mesh/raw.h"

/** Gives a raw mesh its node tags, and appends their names to those that it has. */
sumac_status entities_collect_node_tags(const entity_list *list, raw_mesh *raw);
