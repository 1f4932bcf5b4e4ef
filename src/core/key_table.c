#include "core/key_table.h"

#include <string.h>

/* The slot that holds the key, or the empty one where it belongs. */
static int64_t *find_slot(const key_table *table, const int64_t *key)
{
    uint64_t hash = 0;
    for (int i = 0; i < table->width; i++) {
        hash ^= (uint64_t)key[i];
        hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15ULL;
        hash = (hash ^ hash >> 29) * 0x9e3779b97f4a7c15ULL;
    }
    for (hash ^= hash >> 32;; hash++) {
        int64_t *slot = &table->slots[hash & (uint64_t)(table->n_slots - 1)];
        if (!*slot || !memcmp(&table->keys[(*slot - 1) * table->width], key, table->width * sizeof *key))
            return slot;
    }
}

sumac_status key_table_reserve(key_table *table, int64_t count)
{
    if (2 * count <= table->n_slots) return SUMAC_OK;
    int64_t n_slots = 64;
    while (n_slots < 2 * count) n_slots *= 2;
    int64_t *slots = NULL;
    const sumac_status status = ALLOCATE(slots, n_slots);
    if (status) return status;
    free(table->slots);
    table->slots = slots;
    table->n_slots = n_slots;
    for (int64_t i = 0; i < table->count; i++) *find_slot(table, &table->keys[i * table->width]) = i + 1;
    return SUMAC_OK;
}

int64_t key_table_find(const key_table *table, const int64_t *key)
{
    return table->count ? *find_slot(table, key) - 1 : -1;
}

sumac_status key_table_insert(key_table *table, const int64_t *key, int64_t *number)
{
    sumac_status status = RESERVE(table->keys, table->capacity, (table->count + 1) * table->width);
    if (!status) status = key_table_reserve(table, table->count + 1);
    if (status) return status;
    int64_t *slot = find_slot(table, key);
    if (!*slot) {
        memcpy(&table->keys[table->count * table->width], key, table->width * sizeof *key);
        *slot = ++table->count;
    }
    *number = *slot - 1;
    return SUMAC_OK;
}

void key_table_free(key_table *table)
{
    free(table->keys);
    free(table->slots);
    *table = (key_table){.width = table->width};
}

void key_sort(int64_t *key, int width)
{
    for (int i = 1; i < width; i++) {
        const int64_t value = key[i];
        int j = i;
        for (; j > 0 && key[j - 1] > value; j--) key[j] = key[j - 1];
        key[j] = value;
    }
}
