#include "core/memory.h"

#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>

static void note_shortage(int64_t count, size_t size)
{
    error_set("out of host memory: %.4g MB more are needed", (double)count * (double)size * 1e-6);
}

static bool can_exist(int64_t count, size_t size)
{
    return count >= 0 && size_product(count, (int64_t)size) < INT64_MAX;
}

void memory_advise_huge_pages(char *data, int64_t bytes)
{
#ifdef MADV_HUGEPAGE
    const int64_t lead = (int64_t)(-(uintptr_t)data % HUGE_PAGE);
    const int64_t whole = (bytes - lead) / HUGE_PAGE * HUGE_PAGE;
    if (whole > 0) (void)madvise(data + lead, (size_t)whole, MADV_HUGEPAGE);
#endif
}

void *memory_allocate(int64_t count, size_t size)
{
    void *memory = can_exist(count, size) ? calloc(count ? (size_t)count : 1, size) : NULL;
    if (memory)
        memory_advise_huge_pages(memory, count * (int64_t)size);
    else
        note_shortage(count, size);
    return memory;
}

sumac_status memory_reserve(void *pointer_address, int64_t *capacity, int64_t count, size_t size)
{
    if (count <= *capacity) return SUMAC_OK;
    const int64_t grown = *capacity + *capacity / 2 + 16;
    const int64_t wanted = count > grown ? count : grown;
    void *memory = NULL;
    memcpy(&memory, pointer_address, sizeof memory);
    memory = can_exist(wanted, size) ? realloc(memory, (size_t)wanted * size) : NULL;
    if (!memory) {
        note_shortage(wanted, size);
        return SUMAC_ERROR_MEMORY;
    }
    memcpy(pointer_address, &memory, sizeof memory);
    *capacity = wanted;
    return SUMAC_OK;
}

sumac_status index_narrow(int64_t count, const char *what, sumac_index *out)
{
    if (count < 0) return FAIL(SUMAC_ERROR_ARGUMENT, "the number of %s is negative: %" PRId64, what, count);
    if (count >= SUMAC_INDEX_MAX)
        return FAIL(SUMAC_ERROR_LIMIT, "%s%" PRId64 " %s do not fit 32-bit local indices (the limit is %d)",
                    count == INT64_MAX ? "more than " : "", count, what, SUMAC_INDEX_MAX - 1);
    *out = (sumac_index)count;
    return SUMAC_OK;
}
