#include "vectors.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <xxhash.h>

#include "ranks.h"

outcome vector_pair_create(const problem *task, vector_pair *out)
{
    *out = (vector_pair){.length = task->unknowns, .host = calloc(task->unknowns + 1, sizeof(double))};
    if (!out->host)
        return REFUSE("%s: too little host memory for a vector of %" PRId64 " unknowns", task->mesh_name,
                      task->unknowns);
    sumac_status status = sumac_vector_create(task->device, out->length, task->op_info.precision, &out->x);
    if (!status) status = sumac_vector_create(task->device, out->length, task->op_info.precision, &out->y);
    return check_about(task->mesh_name, status);
}

void vector_pair_destroy(vector_pair *pair)
{
    sumac_vector_destroy(pair->x);
    sumac_vector_destroy(pair->y);
    free(pair->host);
}

outcome hash_result(vector_pair *pair, uint64_t *checksum)
{
    outcome result = check(sumac_vector_get_values(pair->y, pair->host, pair->length));
    const uint64_t own = XXH3_64bits_withSeed(pair->host, pair->length * sizeof *pair->host, ranks_own());
    int64_t high = (int64_t)(own >> 32), low = (int64_t)(own & UINT32_MAX);
    if (!result) result = ranks_sum((int64_t *[]){&high, &low}, 2);
    *checksum = ((uint64_t)high << 32) + (uint64_t)low;
    return result;
}

outcome apply_and_hash(sumac_operator *op, vector_pair *pair, uint64_t *checksum)
{
    outcome result = check(sumac_vector_fill(pair->y, NAN));
    if (!result) result = check(sumac_operator_apply(op, pair->x, pair->y));
    if (!result) result = hash_result(pair, checksum);
    return result;
}

void report_checksum(report *out, uint64_t checksum)
{
    char digits[17];
    snprintf(digits, sizeof digits, "%016" PRIx64, checksum);
    report_text(out, "checksum", "checksum", digits);
}
