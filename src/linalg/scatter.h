/* Setting listed entries of a vector. */
#pragma once

#include "linalg/vector.h"

/** Enqueues y[indices[k]] = values[k], or with NULL = 0, for k below `count`. Both arrays are memory of y's
 *  device. The indices must be distinct and in range. */
sumac_status vector_scatter(sumac_index count, const sumac_index *indices, const double *values,
                            sumac_vector *y);
