/* Sets up the transfer between an operator and its next level: see kernels/prolongation/prolongation.h. */
#pragma once

#include "kernels/prolongation/prolongation.h"
#include "operator/operator.h"

/** Collective. Fixed unknowns of either level take no part, and the coarse vector has its ghosts. Free `out`
 * also after a failure. */
sumac_status transfer_between(const sumac_operator *fine, const sumac_operator *coarse, cell_transfer *out);

/** Collective. The unknowns of `coarse` that fixed ones of `fine` depend on, rising. `unknowns` is the
 * caller's to free.
 */
sumac_status transfer_list_fixed(const vector_layout *fine, const sumac_space *coarse, sumac_index **unknowns,
                                 sumac_index *count);
