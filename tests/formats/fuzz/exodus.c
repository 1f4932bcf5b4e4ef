/* Our check of a netCDF-3 header, the netCDF library behind it, and the Exodus II reader. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_write("CDF", data, size);
    fuzz_read(FUZZ_FILE);
    return 0;
}
