/* The stand-in for cuSPARSE. It takes only what the real one is known to do correctly and repeatably. */
#include <cusparse.h>
#include <stdlib.h>

#include "emulator/emulator.h"
#include "linalg/kernels/row.h"

enum {
    BUFFER_BYTES = 100
};

/* The names of the descriptors' types changed with CUDA 12. */
#if CUSPARSE_VER_MAJOR < 12
typedef cusparseSpMatDescr_t cusparseConstSpMatDescr_t;
typedef cusparseDnVecDescr_t cusparseConstDnVecDescr_t;
#endif

struct cusparseContext {
    int gpu;
    CUstream stream;
};

struct cusparseSpMatDescr {
    int64_t rows, columns, entries;
    const void *offsets, *indices, *values;
    int index_bytes;
    cudaDataType type;
};

struct cusparseDnVecDescr {
    int64_t size;
    void *values;
    cudaDataType type;
};

const char *cusparseGetErrorString(cusparseStatus_t status)
{
    return status == CUSPARSE_STATUS_NOT_SUPPORTED ? "operation not supported" : "invalid value";
}

cusparseStatus_t cusparseCreate(cusparseHandle_t *handle)
{
    LOCKED;
    if (context_status() || capture_status()) return CUSPARSE_STATUS_NOT_INITIALIZED;
    *handle = allocate(sizeof **handle);
    (*handle)->gpu = current_gpu();
    return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseDestroy(cusparseHandle_t handle)
{
    free(handle);
    return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseSetStream(cusparseHandle_t handle, cudaStream_t streamId)
{
    handle->stream = streamId;
    return CUSPARSE_STATUS_SUCCESS;
}

/* NOLINTNEXTLINE(readability-function-size): the parameters are cuSPARSE's */
cusparseStatus_t cusparseCreateCsr(cusparseSpMatDescr_t *spMatDescr, int64_t rows, int64_t cols, int64_t nnz,
                                   void *csrRowOffsets, void *csrColInd, void *csrValues,
                                   cusparseIndexType_t csrRowOffsetsType, cusparseIndexType_t csrColIndType,
                                   cusparseIndexBase_t idxBase, cudaDataType valueType)
{
    if (csrRowOffsetsType != csrColIndType || idxBase != CUSPARSE_INDEX_BASE_ZERO)
        return CUSPARSE_STATUS_NOT_SUPPORTED;
    *spMatDescr = allocate(sizeof **spMatDescr);
    **spMatDescr = (struct cusparseSpMatDescr){
        rows,     cols, nnz, csrRowOffsets, csrColInd, csrValues, csrColIndType == CUSPARSE_INDEX_64I ? 8 : 4,
        valueType};
    return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseDestroySpMat(cusparseConstSpMatDescr_t spMatDescr)
{
    free((void *)spMatDescr);
    return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseCreateDnVec(cusparseDnVecDescr_t *dnVecDescr, int64_t size, void *values,
                                     cudaDataType valueType)
{
    *dnVecDescr = allocate(sizeof **dnVecDescr);
    **dnVecDescr = (struct cusparseDnVecDescr){size, values, valueType};
    return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseDestroyDnVec(cusparseConstDnVecDescr_t dnVecDescr)
{
    free((void *)dnVecDescr);
    return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseSpMV_bufferSize(cusparseHandle_t handle, cusparseOperation_t opA, const void *alpha,
                                         cusparseConstSpMatDescr_t matA, cusparseConstDnVecDescr_t vecX,
                                         const void *beta, cusparseDnVecDescr_t vecY,
                                         cudaDataType computeType, cusparseSpMVAlg_t alg, size_t *bufferSize)
{
    *bufferSize = BUFFER_BYTES;
    if (opA != CUSPARSE_OPERATION_NON_TRANSPOSE || alg != CUSPARSE_SPMV_CSR_ALG2)
        return CUSPARSE_STATUS_NOT_SUPPORTED;
    const bool fits = matA->entries && vecX->size == matA->columns && vecY->size == matA->rows &&
                      (uintptr_t)vecY->values % 16 == 0;
    const bool one_type = matA->type == computeType && vecX->type == computeType && vecY->type == computeType;
    return fits && one_type ? CUSPARSE_STATUS_SUCCESS : CUSPARSE_STATUS_INVALID_VALUE;
}

typedef struct {
    struct cusparseSpMatDescr matrix;
    const void *x;
    void *y;
    double alpha, beta;
} product;

/* It reads y even if beta is 0, as the real one may. */
static void run_product(const void *payload)
{
    const product *job = payload;
    const struct cusparseSpMatDescr *a = &job->matrix;
    const bool narrow = a->type == CUDA_R_32F;
    for (int64_t row = 0, at = 0; row < a->rows; row++) {
        double sum = 0;
        for (; at < integer_at(a->offsets, a->index_bytes, row + 1); at++)
            sum += real_at(a->values, narrow, at) *
                   real_at(job->x, narrow, integer_at(a->indices, a->index_bytes, at));
        set_real_at(job->y, narrow, row, job->alpha * sum + job->beta * real_at(job->y, narrow, row));
    }
}

cusparseStatus_t cusparseSpMV(cusparseHandle_t handle, cusparseOperation_t opA, const void *alpha,
                              cusparseConstSpMatDescr_t matA, cusparseConstDnVecDescr_t vecX,
                              const void *beta, cusparseDnVecDescr_t vecY, cudaDataType computeType,
                              cusparseSpMVAlg_t alg, void *externalBuffer)
{
    LOCKED;
    size_t bytes = 0;
    const cusparseStatus_t status =
        cusparseSpMV_bufferSize(handle, opA, alpha, matA, vecX, beta, vecY, computeType, alg, &bytes);
    if (status) return status;
    const bool narrow = computeType == CUDA_R_32F;
    const product job = {*matA, vecX->values, vecY->values, real_at(alpha, narrow, 0),
                         real_at(beta, narrow, 0)};
    const bool ready =
        !context_status() && handle->gpu == current_gpu() && memory_is_known(externalBuffer, bytes);
    return ready && !stream_enqueue(handle->stream, run_product, &job, sizeof job)
               ? CUSPARSE_STATUS_SUCCESS
               : CUSPARSE_STATUS_EXECUTION_FAILED;
}
