/* An operator's matrix in host memory. */
#pragma once

#include "linalg/csr.h"
#include "operator/operator.h"

/** Collective. For a linear operator. The offsets have 8 bytes, the values are float64, and each row's
 * columns ascend. A square operator has its whole diagonal stored. Free `out` also after a failure. */
sumac_status operator_assemble(sumac_operator *op, int index_bytes, host_csr *out);

/** Collective. `matrix` has the sums of this rank's cells, with a row and a column for each ghost too. It
 * becomes the rank's own rows of the whole matrix, with global column indices of 8 bytes. */
sumac_status assemble_across_ranks(const sumac_operator *op, sumac_status status, host_csr *matrix);
