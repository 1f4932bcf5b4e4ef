#include "linalg/fused.h"

#include "linalg/gpu_state.h"
#include "linalg/kernels/cpu.h"

/* How a pass uses a GPU's scratch memory. */
typedef struct {
    double of_blocks[PASS_SUMS * PASS_MOST_BLOCKS];
    double sums[PASS_SUMS];
} scratch_sums;

static sumac_precision precision_of(pass_kind kind, const pass_call *call)
{
    return kind == PASS_NARROW || kind == PASS_WIDEN ? SUMAC_FLOAT64 : call->vectors[0]->precision;
}

static sumac_status check_vectors(pass_kind kind, const pass_call *call)
{
#define LETTERS(name, letters, written, first_read, sums) letters,
    static const char *const all_letters[] = {PASSES(LETTERS)};
    const char *letters = all_letters[kind];
    const pass_shape shape = pass_shape_of(kind);
    const sumac_vector *first = call->vectors[0];
    if (!first) return FAIL(SUMAC_ERROR_ARGUMENT, "%c is NULL", letters[0]);
    sumac_status status = SUMAC_OK;
    for (int k = 0; !status && k < shape.vectors; k++) {
        const sumac_vector *vector = call->vectors[k];
        const sumac_precision precision = pass_is_narrow(kind, k) ? SUMAC_FLOAT32 : precision_of(kind, call);
        status = vector_check(vector, (char[]){letters[k], 0}, first->device, precision, first->length);
        for (int out = 0; !status && out < k && out < shape.written; out++) {
            const sumac_vector *output = call->vectors[out];
            const bool is_same = output->data == vector->data && output->precision == vector->precision;
            if (vector_overlaps(output, vector) && (!is_same || k < shape.written))
                status = FAIL(SUMAC_ERROR_ARGUMENT, "%c and %c overlap", letters[out], letters[k]);
        }
    }
    return status;
}

static sumac_status launch(sumac_device *device, pass_kind kind, sumac_precision precision,
                           pass_arguments args)
{
    gpu_state *state = NULL;
    sumac_status status = gpu_state_enter(device, precision, &state);
    if (status) return status;
    const gpu_kernels *kernels = &state->kernels[precision];
    const int n_sums = pass_shape_of(kind).sums;
    int64_t blocks =
        divide_up(args.length * (int64_t)precision_size(precision), PASS_THREADS * PASS_THREAD_BYTES);
    if (n_sums && blocks > PASS_MOST_BLOCKS) blocks = PASS_MOST_BLOCKS;
    const join_arguments join = {state->scratch, args.sums, (int)blocks, kind == PASS_LARGEST};
    args.sums = state->scratch;
    status = cuda_launch(device, &kernels->passes[kind], blocks, false, &args);
    if (!status) status = cuda_launch(device, &kernels->join_blocks, n_sums, blocks > 0, &join);
    gpu_state_leave(device);
    return status;
}

/* The vectors may belong to other handles of the same GPU, with other streams. */
static sumac_status run_checked(pass_kind kind, const pass_call *call, double *sums)
{
    sumac_device *device = call->vectors[0]->device;
    const sumac_precision precision = precision_of(kind, call);
    const int n_vectors = pass_shape_of(kind).vectors;
    pass_arguments args = {.length = call->vectors[0]->length, .gate = call->gate, .sums = sums};
    for (int k = 0; k < n_vectors; k++) args.data[k] = call->vectors[k]->data;
    for (int k = 0; k < PASS_COEFFICIENTS; k++) args.coefficients[k] = call->coefficients[k];
    sumac_status status = SUMAC_OK;
    if (device_get_kind(device) == DEVICE_HOST) {
        (precision == SUMAC_FLOAT32 ? pass_cpu_float32 : pass_cpu_float64)(kind, &args);
    } else {
        for (int k = 1; !status && k < n_vectors; k++)
            status = device_follow(device, call->vectors[k]->device);
        if (!status) status = launch(device, kind, precision, args);
        for (int k = 1; !status && k < n_vectors; k++)
            status = device_follow(call->vectors[k]->device, device);
    }
    return status;
}

static sumac_status run_to_host(pass_kind kind, const pass_call *call, double *sums)
{
    sumac_device *device = call->vectors[0]->device;
    if (device_get_kind(device) == DEVICE_HOST) return run_checked(kind, call, sums);
    gpu_state *state = NULL;
    sumac_status status = gpu_state_enter(device, precision_of(kind, call), &state);
    if (status) return status;
    scratch_sums *scratch = state->scratch;
    status = run_checked(kind, call, scratch->sums);
    if (!status)
        status =
            device_download(device, sums, scratch->sums, pass_shape_of(kind).sums * (int64_t)sizeof *sums);
    gpu_state_leave(device);
    return status;
}

sumac_status pass_run_to_host(pass_kind kind, const pass_call *call, double *sums)
{
    sumac_comm *comm = NULL;
    for (int k = 0; k < pass_shape_of(kind).vectors && !comm; k++) comm = vector_comm(call->vectors[k]);
    comm_enter(comm);
    sumac_status status = check_vectors(kind, call);
    for (int k = 0; k < pass_shape_of(kind).vectors && !status; k++)
        if (vector_comm(call->vectors[k]) != comm)
            status = FAIL(SUMAC_ERROR_ARGUMENT, "the vectors' devices span different ranks");
    if (!status) status = run_to_host(kind, call, sums);
    return comm_reduce(comm, status, kind == PASS_LARGEST, sums, pass_shape_of(kind).sums);
}

sumac_status pass_run(pass_kind kind, const pass_call *call)
{
    const int n_sums = pass_shape_of(kind).sums;
    sumac_status status = check_vectors(kind, call);
    if (!status && n_sums) status = REQUIRE(call->sums);
    if (status) return status;
    if (!n_sums || !vector_comm(call->vectors[0])) return run_checked(kind, call, call->sums);
    double sums[PASS_SUMS] = {0};
    status = pass_run_to_host(kind, call, sums);
    return status ? status
                  : device_upload(call->vectors[0]->device, call->sums, sums, n_sums * (int64_t)sizeof *sums);
}

static sumac_status check_on_gpu(const sumac_vector *x, answer_arguments check)
{
    gpu_state *state = NULL;
    sumac_status status = gpu_state_enter(x->device, x->precision, &state);
    if (status) return status;
    scratch_sums *scratch = state->scratch;
    check.counts = scratch->sums;
    status = pass_run(PASS_NOT_FINITE, &(pass_call){.vectors = {x}, .sums = scratch->sums});
    if (!status)
        status = cuda_launch(x->device, &state->kernels[x->precision].answer_check, 1, false, &check);
    gpu_state_leave(x->device);
    return status;
}

sumac_status pass_run_check(const sumac_vector *x, answer_arguments check)
{
    if (device_get_kind(x->device) != DEVICE_HOST) return check_on_gpu(x, check);
    double counts[PASS_SUMS] = {0};
    check.counts = counts;
    const sumac_status status = pass_run(PASS_NOT_FINITE, &(pass_call){.vectors = {x}, .sums = counts});
    if (!status) pass_answer(&check);
    return status;
}
