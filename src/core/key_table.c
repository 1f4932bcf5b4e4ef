#include "core/key_table.h"

#include <string.h>

#include "core/integers.h"

/* The bucket that holds the key, or the empty one where it belongs. */
static int64_t *find_bucket(const key_table *table, const int64_t *key)
{
    uint64_t hash = 0;
    for (int i = 0; i < table->width; i++) hash = bits_mix(hash ^ (uint64_t)key[i]);
    for (;; hash++) {
        int64_t *bucket = &table->buckets[hash & (uint64_t)(table->n_buckets - 1)];
        if (!*bucket || !memcmp(&table->keys[(*bucket - 1) * table->width], key, table->width * sizeof *key))
            return bucket;
    }
}

sumac_status key_table_reserve(key_table *table, int64_t count)
{
    if (2 * count <= table->n_buckets) return SUMAC_OK;
    int64_t n_buckets = 64;
    while (n_buckets < 2 * count) n_buckets *= 2;
    int64_t *buckets = NULL;
    const sumac_status status = ALLOCATE(buckets, n_buckets);
    if (status) return status;
    free(table->buckets);
    table->buckets = buckets;
    table->n_buckets = n_buckets;
    for (int64_t i = 0; i < table->count; i++) *find_bucket(table, &table->keys[i * table->width]) = i + 1;
    return SUMAC_OK;
}

int64_t key_table_find(const key_table *table, const int64_t *key)
{
    return table->count ? *find_bucket(table, key) - 1 : -1;
}

sumac_status key_table_insert(key_table *table, const int64_t *key, int64_t *number)
{
    sumac_status status = RESERVE(table->keys, table->capacity, (table->count + 1) * table->width);
    if (!status) status = key_table_reserve(table, table->count + 1);
    if (status) return status;
    int64_t *bucket = find_bucket(table, key);
    if (!*bucket) {
        memcpy(&table->keys[table->count * table->width], key, table->width * sizeof *key);
        *bucket = ++table->count;
    }
    *number = *bucket - 1;
    return SUMAC_OK;
}

void key_table_free(key_table *table)
{
    free(table->keys);
    free(table->buckets);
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
