#include "kernels/cpu/variant.h"

#include <string.h>

#include "core/threads.h"
#include "kernels/cpu/lanes.h"

#include "kernels/cpu/dense/tuned.h"
#include "kernels/cpu/tensor/tuned.h"
#include "kernels/general/jobs.h"

enum {
    PARALLEL_ENTRIES = 8192 /* a shorter vector is left to one thread */
};

static int64_t scratch_bytes(const cell_plan *plan)
{
    tensor_work work;
    const int64_t tuned = plan->basis == BASIS_TENSOR ? tensor_place(plan, NULL, &work) : dense_scratch(plan),
                  general = GENERAL_SCRATCH(plan);
    return (int64_t)sizeof(simd) * (tuned > general ? tuned : general);
}

static void run(const cell_arguments *args, const cpu_worker *worker, int first_batch, int end_batch)
{
    int32_t tags[RUN_POINTS][LANES] = {{0}};
    point_stage stage = stage_create(args, (point_physics){worker->loop, tags[0]}, worker->may_shortcut);
    const bool is_dense = args->plan->basis == BASIS_DENSE;
    dense_work dense = {.stage = &stage};
    tensor_work tensor;
    tensor.stage = &stage;
    if (worker->tuned && is_dense)
        dense_start(args->plan, (look_ahead){worker->lines, first_batch, end_batch}, worker->scratch, &dense);
    if (worker->tuned && !is_dense) tensor_start(args, worker->scratch, &tensor);
    for (int batch = first_batch; batch < end_batch; batch++) {
        const int64_t position = (int64_t)batch * LANES;
        for (int q = 0; q < RUN_POINTS && args->arrays.tags; q++)
            memcpy(tags[q], args->arrays.tags + position, sizeof *tags);
        stage_enter(&stage, args, position, batch + 1 < end_batch);
        if (!worker->tuned)
            run_general(stage.cell, &stage.physics, worker->scratch);
        else if (is_dense)
            apply_dense(&dense);
        else
            apply_tensor(&tensor);
        stage.first_batch = false;
    }
}

static void write_all_unwritten(const unwritten_entries *args)
{
#pragma omp for nowait
    for (int32_t k = 0; k < args->n_entries; k++) write_unwritten(args, k);
}

static void scale(void *y, double factor, int64_t length)
{
#pragma omp parallel for num_threads(threads_if(length > PARALLEL_ENTRIES))
    for (int64_t i = 0; i < length; i++) ((real *)y)[i] *= (real)factor;
}

static void differentiate(const evaluation_arguments *args, sumac_point_loop *loop)
{
    const int32_t tags[LANES] = {0};
    const point_physics physics = {loop, tags};
    const int64_t n = args->n_points;
#pragma omp parallel for num_threads(threads_if(n > PARALLEL_ENTRIES))
    for (int64_t i = 0; i < n; i += LANES) {
        const size_t bytes = sizeof(real) * (size_t)(n - i < LANES ? n - i : LANES);
        simd t = spread(((const real *)args->in)[i]);
        memcpy(&t, (const real *)args->in + i, bytes);
        const simd derivative = differentiate_entry(&physics, (real)args->typical, t);
        memcpy((real *)args->out + i, &derivative, bytes);
    }
}

const cpu_variant VARIANT = {ISA, ISA ", tuned",       ISA ", general", LANES,        scratch_bytes,
                             run, write_all_unwritten, scale,           differentiate};
