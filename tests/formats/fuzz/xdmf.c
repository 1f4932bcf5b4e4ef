/* XDMF: the XML's tree, XPath, and values in the XML or in data files. */
#include <string.h>

#include "formats/xdmf.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_write("<", data, size);
    name_list files = {0};
    xdmf_list_data(FUZZ_FILE, false, &files);
    /* No file outside the scratch folder is opened. */
    bool stays_inside = true;
    for (int64_t i = 0; i < files.count; i++) stays_inside &= !strchr(files.names[i], '/');
    if (stays_inside) fuzz_read(FUZZ_FILE);
    name_list_free(&files);
    return 0;
}
