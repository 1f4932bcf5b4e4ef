#include "linalg/fused.h"

#include "linalg/gpu_state.h"

/* How a kernel with sums uses a GPU's scratch memory. */
typedef struct {
    double partial_sums[FUSED_SUMS * FUSED_MOST_GRID];
    double sums[FUSED_SUMS];
} scratch_sums;

static sumac_precision precision_of(fused_kind kind, const fused_call *call)
{
    return kind == FUSED_TO_FLOAT32 || kind == FUSED_TO_FLOAT64 ? SUMAC_FLOAT64 : call->vectors[0]->precision;
}

static sumac_status check_vectors(fused_kind kind, const fused_call *call)
{
#define LETTERS(name, letters, written, first_read, sums) letters,
    static const char *const all_letters[] = {FUSED_KERNELS(LETTERS)};
    const char *letters = all_letters[kind];
    const fused_signature signature = fused_signature_of(kind);
    const sumac_vector *first = call->vectors[0];
    if (!first) return FAIL(SUMAC_ERROR_ARGUMENT, "%c is NULL", letters[0]);
    sumac_status status = SUMAC_OK;
    for (int k = 0; !status && k < signature.vectors; k++) {
        const sumac_vector *vector = call->vectors[k];
        const sumac_precision precision =
            fused_is_float32(kind, k) ? SUMAC_FLOAT32 : precision_of(kind, call);
        status = vector_check(vector, (char[]){letters[k], 0}, first->device, precision, first->length);
        for (int out = 0; !status && out < k && out < signature.written; out++) {
            const sumac_vector *output = call->vectors[out];
            const bool is_same = output->data == vector->data && output->precision == vector->precision;
            if (vector_overlaps(output, vector) && (!is_same || k < signature.written))
                status = FAIL(SUMAC_ERROR_ARGUMENT, "%c and %c overlap", letters[out], letters[k]);
        }
    }
    return status;
}

static sumac_status launch(sumac_device *device, fused_kind kind, sumac_precision precision,
                           fused_arguments args)
{
    gpu_state *state = NULL;
    sumac_status status = gpu_state_enter(device, precision, &state);
    if (status) return status;
    const gpu_kernels *kernels = &state->kernels[precision];
    const int n_sums = fused_signature_of(kind).sums;
    int64_t thread_blocks =
        divide_up(args.length * (int64_t)precision_size(precision), FUSED_THREADS * FUSED_THREAD_BYTES);
    if (n_sums && thread_blocks > FUSED_MOST_GRID) thread_blocks = FUSED_MOST_GRID;
    const join_arguments join = {state->scratch, args.sums, (int)thread_blocks, kind == FUSED_LARGEST};
    args.sums = state->scratch;
    status = cuda_launch(device, &kernels->fused[kind], thread_blocks, false, &args);
    if (!status) status = cuda_launch(device, &kernels->join_sums, n_sums, thread_blocks > 0, &join);
    gpu_state_leave(device);
    return status;
}

/* The vectors may belong to other handles of the same GPU, with other streams. */
static sumac_status run_checked(fused_kind kind, const fused_call *call, double *sums)
{
    sumac_device *device = call->vectors[0]->device;
    const sumac_precision precision = precision_of(kind, call);
    const int n_vectors = fused_signature_of(kind).vectors;
    fused_arguments args = {.length = call->vectors[0]->length, .predicate = call->predicate, .sums = sums};
    for (int k = 0; k < n_vectors; k++) args.data[k] = call->vectors[k]->data;
    for (int k = 0; k < FUSED_COEFFICIENTS; k++) args.coefficients[k] = call->coefficients[k];
    sumac_status status = SUMAC_OK;
    if (device_get_kind(device) == DEVICE_HOST) {
        (precision == SUMAC_FLOAT32 ? fused_cpu_float32 : fused_cpu_float64)(kind, &args);
    } else {
        for (int k = 1; !status && k < n_vectors; k++)
            status = device_follow(device, call->vectors[k]->device);
        if (!status) status = launch(device, kind, precision, args);
        for (int k = 1; !status && k < n_vectors; k++)
            status = device_follow(call->vectors[k]->device, device);
    }
    return status;
}

static sumac_status run_to_host(fused_kind kind, const fused_call *call, double *sums)
{
    sumac_device *device = call->vectors[0]->device;
    if (device_get_kind(device) == DEVICE_HOST) return run_checked(kind, call, sums);
    gpu_state *state = NULL;
    sumac_status status = gpu_state_enter(device, precision_of(kind, call), &state);
    if (status) return status;
    scratch_sums *scratch = state->scratch;
    status = run_checked(kind, call, scratch->sums);
    if (!status)
        status = device_download(device, sums, scratch->sums,
                                 fused_signature_of(kind).sums * (int64_t)sizeof *sums);
    gpu_state_leave(device);
    return status;
}

sumac_status fused_run_to_host(fused_kind kind, const fused_call *call, double *sums)
{
    sumac_comm *comm = NULL;
    for (int k = 0; k < fused_signature_of(kind).vectors && !comm; k++) comm = vector_comm(call->vectors[k]);
    comm_enter(comm);
    sumac_status status = check_vectors(kind, call);
    for (int k = 0; k < fused_signature_of(kind).vectors && !status; k++)
        if (vector_comm(call->vectors[k]) != comm)
            status = FAIL(SUMAC_ERROR_ARGUMENT, "the vectors' devices span different ranks");
    if (!status) status = run_to_host(kind, call, sums);
    return comm_reduce(comm, status, kind == FUSED_LARGEST, sums, fused_signature_of(kind).sums);
}

sumac_status fused_run(fused_kind kind, const fused_call *call)
{
    const int n_sums = fused_signature_of(kind).sums;
    sumac_status status = check_vectors(kind, call);
    if (!status && n_sums) status = REQUIRE(call->sums);
    if (status) return status;
    if (!n_sums || !vector_comm(call->vectors[0])) return run_checked(kind, call, call->sums);
    double sums[FUSED_SUMS] = {0};
    status = fused_run_to_host(kind, call, sums);
    return status ? status
                  : device_upload(call->vectors[0]->device, call->sums, sums, n_sums * (int64_t)sizeof *sums);
}

sumac_status vector_convert(double factor, const sumac_vector *x, const sumac_vector *y)
{
    return fused_run(y->precision == SUMAC_FLOAT32 ? FUSED_TO_FLOAT32 : FUSED_TO_FLOAT64,
                     &(fused_call){.vectors = {y, x}, .coefficients = {{.factor = factor}}});
}

sumac_status fused_run_check(const sumac_vector *x, sumac_check check, int *answer)
{
    gpu_state *state = NULL;
    sumac_status status = device_get_kind(x->device) == DEVICE_HOST
                              ? SUMAC_OK
                              : gpu_state_enter(x->device, x->precision, &state);
    if (status) return status;
    double on_host[FUSED_SUMS] = {0}, *counts = state ? ((scratch_sums *)state->scratch)->sums : on_host;
    const answer_arguments args = {counts, answer, check};
    status = fused_run(FUSED_NOT_FINITE, &(fused_call){.vectors = {x}, .sums = counts});
    if (!status && !state) fused_answer(&args);
    if (!status && state)
        status = cuda_launch(x->device, &state->kernels[x->precision].answer_check, 1, false, &args);
    if (state) gpu_state_leave(x->device);
    return status;
}
