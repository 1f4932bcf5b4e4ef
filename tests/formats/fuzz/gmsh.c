/* Gmsh's text and binary files. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_write("$", data, size);
    fuzz_read(FUZZ_FILE);
    return 0;
}
