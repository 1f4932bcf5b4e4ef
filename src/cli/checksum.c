/* The hash of a result's bits. */
#include <inttypes.h>
#include <math.h>
#include <xxhash.h>

#include "problem.h"
#include "ranks.h"

outcome problem_hash_result(const problem *task, uint64_t *checksum)
{
    outcome result = check(sumac_vector_get_values(task->y, task->host, task->unknowns));
    const uint64_t own = XXH3_64bits_withSeed(task->host, task->unknowns * sizeof *task->host, ranks_own());
    int64_t high = (int64_t)(own >> 32), low = (int64_t)(own & UINT32_MAX);
    if (!result) result = ranks_sum((int64_t *[]){&high, &low}, 2);
    *checksum = ((uint64_t)high << 32) + (uint64_t)low;
    return result;
}

outcome problem_apply_and_hash(problem *task, uint64_t *checksum)
{
    outcome result = check(sumac_vector_fill(task->y, NAN));
    if (!result) result = check(sumac_operator_apply(task->op, task->x, task->y));
    if (!result) result = check(sumac_device_wait(task->device));
    problem_end_step(task, STEP_APPLY);
    return result ? result : problem_hash_result(task, checksum);
}

void report_checksum(report *out, uint64_t checksum)
{
    char digits[17];
    snprintf(digits, sizeof digits, "%016" PRIx64, checksum);
    report_text(out, "checksum", "checksum", digits);
}
