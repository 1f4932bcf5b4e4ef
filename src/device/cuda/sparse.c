#include "device/cuda/sparse.h"

#include <cusparse.h>
#include <pthread.h>

#include "device/cuda/context.h"
#include "device/cuda/library.h"

#define CUSPARSE_FUNCTIONS(X)                                                                                \
    X(GetErrorString)                                                                                        \
    X(Create)                                                                                                \
    X(Destroy)                                                                                               \
    X(SetStream) X(CreateCsr) X(DestroySpMat) X(CreateDnVec) X(DestroyDnVec) X(SpMV_bufferSize) X(SpMV)

/* The only algorithm of cuSPARSE whose results repeat bit for bit, and only without a transpose. */
#define ALGORITHM CUSPARSE_SPMV_CSR_ALG2

/* Constant once it is loaded. */
static struct {
    library_outcome outcome;
#define DECLARE(name) __typeof__(&cusparse##name) name; // NOLINT(bugprone-macro-parentheses)
    CUSPARSE_FUNCTIONS(DECLARE)
#undef DECLARE
} cusparse;

static void load(void)
{
    /* CUDA 13 ships it under the name of version 12. */
    static const char *const sonames[] = {"libcusparse.so.12", "libcusparse.so.11", NULL};
    void *library = library_next("SUMAC_CUSPARSE_LIBRARY", sonames + (driver->version < 12000), &(int){0});
    sumac_status status = library ? SUMAC_OK : SUMAC_ERROR_DEVICE;
#define FIND(name) library_find(library, "cusparse" #name, &cusparse.name, &status);
    CUSPARSE_FUNCTIONS(FIND)
#undef FIND
    if (status) error_set("matrices on a GPU need cuSPARSE, from the CUDA toolkit: %s", sumac_last_error());
    library_record(&cusparse.outcome, status);
}

static sumac_status check(cusparseStatus_t result, const char *action)
{
    if (result == CUSPARSE_STATUS_SUCCESS) return SUMAC_OK;
    return FAIL(result == CUSPARSE_STATUS_ALLOC_FAILED ? SUMAC_ERROR_MEMORY : SUMAC_ERROR_DEVICE,
                "cuSPARSE could not %s: %s (error %d)", action, cusparse.GetErrorString(result), (int)result);
}

static cudaDataType value_type(const sumac_csr *arrays)
{
    return arrays->precision == SUMAC_FLOAT32 ? CUDA_R_32F : CUDA_R_64F;
}

void sparse_close(sumac_device *device, sparse_handle *handle)
{
    if (!handle || !context_enter_idle(device)) return;
    (void)cusparse.Destroy((cusparseHandle_t)handle);
    cuda_leave(device);
}

sumac_status sparse_describe(const sumac_csr *arrays, sparse_matrix *matrix)
{
    if (matrix->descriptor) return SUMAC_OK;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, load);
    const cusparseIndexType_t index = arrays->index_bytes == 8 ? CUSPARSE_INDEX_64I : CUSPARSE_INDEX_32I;
    cusparseSpMatDescr_t descriptor = NULL;
    sumac_status status = library_recall(&cusparse.outcome);
    if (!status)
        status =
            check(cusparse.CreateCsr(&descriptor, arrays->rows, arrays->columns, arrays->entries,
                                     (void *)arrays->offsets, (void *)arrays->indices, (void *)arrays->values,
                                     index, index, CUSPARSE_INDEX_BASE_ZERO, value_type(arrays)),
                  "describe the matrix");
    if (!status) matrix->descriptor = descriptor;
    return status;
}

void sparse_release(sumac_device *device, sparse_matrix *matrix)
{
    device_free(device, &matrix->buffer);
    if (matrix->descriptor) (void)cusparse.DestroySpMat(matrix->descriptor);
    matrix->descriptor = NULL;
}

static sumac_status enqueue_product(sumac_device *device, cusparseHandle_t handle, sparse_matrix *matrix,
                                    cudaDataType type, double alpha, cusparseDnVecDescr_t x,
                                    cusparseDnVecDescr_t y)
{
    const double doubles[] = {alpha, 0};
    const float floats[] = {(float)alpha, 0};
    const void *factor = type == CUDA_R_32F ? (const void *)floats : doubles;
    const void *zero = type == CUDA_R_32F ? (const void *)(floats + 1) : doubles + 1;
    const cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
    size_t bytes = 0;
    sumac_status status = check(cusparse.SetStream(handle, device->stream), "take the stream");
    if (!status && !matrix->buffer.data) {
        status = check(cusparse.SpMV_bufferSize(handle, plain, factor, matrix->descriptor, x, zero, y, type,
                                                ALGORITHM, &bytes),
                       "plan a product");
        if (!status) status = device_allocate(device, bytes ? (int64_t)bytes : 1, &matrix->buffer);
    }
    if (!status)
        status = check(cusparse.SpMV(handle, plain, factor, matrix->descriptor, x, zero, y, type, ALGORITHM,
                                     matrix->buffer.data),
                       "multiply");
    return status;
}

sumac_status sparse_multiply(sumac_device *device, sparse_handle **handle, const sumac_csr *arrays,
                             sparse_matrix *matrix, double alpha, const void *x, void *y)
{
    const cudaDataType type = value_type(arrays);
    cusparseHandle_t library = (cusparseHandle_t)*handle;
    cusparseDnVecDescr_t input = NULL;
    cusparseDnVecDescr_t output = NULL;
    sumac_status status = sparse_describe(arrays, matrix);
    if (!status && !library) status = check(cusparse.Create(&library), "start");
    if (!status) *handle = (sparse_handle *)library;
    if (!status) status = check(cusparse.CreateDnVec(&input, arrays->columns, (void *)x, type), "describe x");
    if (!status) status = check(cusparse.CreateDnVec(&output, arrays->rows, y, type), "describe y");
    /* cuSPARSE may read y even to multiply it by 0, and a NaN would survive that. */
    if (!status) status = device_zero(device, y, arrays->rows * (int64_t)precision_size(arrays->precision));
    if (!status) status = enqueue_product(device, library, matrix, type, alpha, input, output);
    if (input) (void)cusparse.DestroyDnVec(input);
    if (output) (void)cusparse.DestroyDnVec(output);
    return status;
}
