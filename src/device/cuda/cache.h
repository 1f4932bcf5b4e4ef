/* Compiled modules on disk. The cache is only ever a short cut, so nothing here fails. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <xxhash.h>

typedef XXH128_hash_t cache_key;

/** A cubin, or PTX with its closing zero. Zeroed means empty. */
typedef struct {
    char *bytes; /* owned */
    size_t size;
} module_image;

/** Mixes a string, and where it ends, into a key that starts zeroed. */
void cache_key_add(cache_key *key, const char *text);

/** False if the key has no file, or a damaged one. */
bool cache_read(cache_key key, module_image *image);
/** Then removes the least recently used files that are past the size of the cache. */
void cache_write(cache_key key, const module_image *image);
