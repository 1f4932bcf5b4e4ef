#include "core/options.h"

#include <stdbool.h>
#include <string.h>

/* No struct of ours comes near this, so a larger size is one that was never set. */
enum {
    LARGEST_STRUCT = 4096
};

/* No field is narrower than an int. */
static bool is_valid_size(size_t size)
{
    return size >= sizeof size && size <= LARGEST_STRUCT && size % sizeof(int) == 0;
}

static sumac_status read_size(const void *theirs, size_t *size)
{
    memcpy(size, theirs, sizeof *size);
    if (!is_valid_size(*size))
        return FAIL(SUMAC_ERROR_ARGUMENT, "a struct's size field is %zu: set it to the struct's sizeof",
                    *size);
    return SUMAC_OK;
}

sumac_status options_read(void *ours, size_t size, const void *theirs)
{
    memset(ours, 0, size);
    if (!theirs) return SUMAC_OK;
    size_t given = 0;
    const sumac_status status = read_size(theirs, &given);
    if (status) return status;
    for (size_t i = size; i < given; i++)
        if (((const char *)theirs)[i])
            return FAIL(SUMAC_ERROR_UNSUPPORTED, "an option is set that is newer than sumac %s",
                        sumac_version());
    memcpy(ours, theirs, given < size ? given : size);
    return SUMAC_OK;
}

sumac_status info_write(void *theirs, const void *ours, size_t size)
{
    if (!theirs) return FAIL(SUMAC_ERROR_ARGUMENT, "the struct to fill is NULL");
    size_t given = 0;
    const sumac_status status = read_size(theirs, &given);
    if (status) return status;
    memset(theirs, 0, given);
    memcpy(theirs, ours, given < size ? given : size);
    memcpy(theirs, &given, sizeof given);
    return SUMAC_OK;
}

sumac_status info_refuse(void *theirs, sumac_status status)
{
    size_t given = 0;
    if (theirs) memcpy(&given, theirs, sizeof given);
    if (is_valid_size(given)) memset((char *)theirs + sizeof given, 0, given - sizeof given);
    return status;
}

sumac_status options_check_enum(int64_t value, int last, const char *what)
{
    if (value < 0 || value > last)
        return FAIL(SUMAC_ERROR_ARGUMENT, "%lld is not a known %s", (long long)value, what);
    return SUMAC_OK;
}
