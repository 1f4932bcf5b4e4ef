/* The vectors of y = A x for a problem, and the hash of y's bits. */
#pragma once

#include "problem.h"

typedef struct {
    int64_t length;
    sumac_vector *x, *y;
    double *host; /* room for one of them; hashing overwrites it */
} vector_pair;

/** Call vector_pair_destroy() whatever the outcome. */
outcome vector_pair_create(const problem *task, vector_pair *out);
void vector_pair_destroy(vector_pair *pair);

outcome hash_result(vector_pair *pair, uint64_t *checksum);

/** The apply finds y full of NaN, so that an entry which it reads or skips shows in the result. */
outcome apply_and_hash(sumac_operator *op, vector_pair *pair, uint64_t *checksum);

void report_checksum(report *out, uint64_t checksum);
