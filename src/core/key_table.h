/* A hash table that numbers keys, each a few integers, in the order of their first insertion. */
#pragma once

#include "core/memory.h"

typedef struct {
    int width; /* integers in a key */
    int64_t count;
    int64_t capacity;
    int64_t *keys; /* [count][width], owned */
    int64_t n_buckets;
    int64_t *buckets; /* a key's number plus 1, or 0; owned */
} key_table;

/** Makes room for `count` keys in all, which spares the steps of growing. */
sumac_status key_table_reserve(key_table *table, int64_t count);

/** The key's number, or -1. */
int64_t key_table_find(const key_table *table, const int64_t *key);

/** Gives the key's number, which for a new key is the count before the call. */
sumac_status key_table_insert(key_table *table, const int64_t *key, int64_t *number);

void key_table_free(key_table *table);

/** Sorts a few integers, so that a set makes a key. */
void key_sort(int64_t *key, int width);
