#include "core/integers.h"

#include <stdlib.h>

int compare_indices(const void *a, const void *b)
{
    const sumac_index left = *(const sumac_index *)a, right = *(const sumac_index *)b;
    return (left > right) - (left < right);
}

int64_t rising_find(const int64_t *numbers, int64_t count, int64_t number)
{
    int64_t low = 0;
    while (low < count) {
        const int64_t middle = low + (count - low) / 2;
        if (numbers[middle] < number)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static int compare_numbers(const void *a, const void *b)
{
    const int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

void rising_sort(int64_t *numbers, int64_t count)
{
    if (count) qsort(numbers, (size_t)count, sizeof *numbers, compare_numbers);
}

int64_t rising_make(int64_t *numbers, int64_t count)
{
    int64_t kept = 0;
    rising_sort(numbers, count);
    for (int64_t i = 0; i < count; i++)
        if (!kept || numbers[i] != numbers[kept - 1]) numbers[kept++] = numbers[i];
    return kept;
}
