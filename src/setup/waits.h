/* What orders the batches if one launch has all colors. layout.h has the format. */
#pragma once

#include "kernels/layout_host.h"
#include "setup/domain.h"

/** A few unknowns of each cell: two cells that write one unknown also share a key. See space_cell_keys. */
typedef struct {
    int per_cell;
    sumac_index *unknowns; /* [active cell][per_cell] */
    sumac_index length;    /* of the vector */
} cell_keys;

/** `rows` is [n_batches][batch_cells], with -1 in the padding. The caller frees both arrays of `out`,
 * whatever the status. */
sumac_status wait_lists_create(const cell_domain *domain, const cell_keys *keys, const sumac_index *rows,
                               sumac_index n_batches, int batch_cells, wait_lists *out);
