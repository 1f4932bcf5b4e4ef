/* A host's Kokkos View as a vector. */
#include <inttypes.h>
#include <sumac/kokkos.h>
#include <sumac/vector.h>

#include "core/status.h"

sumac_status sumac_kokkos_wrap(sumac_device *device, void *data, int64_t length, int64_t span,
                               sumac_precision precision, sumac_vector **vector)
{
    if (!vector) return REQUIRE(vector);
    *vector = NULL;
    if (length && span != length)
        return FAIL(SUMAC_ERROR_ARGUMENT,
                    "the View is not contiguous: its %" PRId64 " entries are spread over %" PRId64, length,
                    span);
    return sumac_vector_wrap(device, data, length, precision, vector);
}
