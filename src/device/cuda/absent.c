/* The CUDA back end of a build without the toolkit's headers: it never opens. */
#include "device/backend.h"
#include "device/cuda/launch.h"
#include "device/cuda/sparse.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter)

static sumac_status refuse(void)
{
    return FAIL(SUMAC_ERROR_DEVICE,
                "this sumac was built without CUDA: install the headers of the CUDA toolkit "
                "and configure with -Dcuda=enabled, and -Dtoolkit=FOLDER if they are not found");
}

static sumac_status open_cuda(sumac_device *device, int index)
{
    return refuse();
}

const device_backend cuda_backend = {.name = "cuda", .kind = DEVICE_CUDA, .open = open_cuda};

const device_backend pinned_backend = {.name = "cpu", .kind = DEVICE_HOST, .open = open_cuda};

sumac_status cuda_count_devices(int *count)
{
    return refuse();
}

cuda_properties cuda_get_properties(const sumac_device *device)
{
    return (cuda_properties){0};
}

sumac_status cuda_module_create(sumac_device *device, const char *text, const source_file *embedded,
                                const source_file *generated, cuda_module **module)
{
    *module = NULL;
    return refuse();
}

void cuda_module_destroy(sumac_device *device, cuda_module *module)
{
}

sumac_status cuda_kernel_find(sumac_device *device, cuda_module *module, const char *name, int threads,
                              int shared_bytes, cuda_kernel *kernel)
{
    return refuse();
}

sumac_status cuda_enter(sumac_device *device)
{
    return refuse();
}

void cuda_leave(sumac_device *device)
{
}

sumac_status cuda_launch(sumac_device *device, const cuda_kernel *kernel, int64_t blocks, bool dependent,
                         const void *argument)
{
    return refuse();
}

sumac_status cuda_launch_text(sumac_device *device, const kernel_text *text, int64_t blocks,
                              const void *argument)
{
    return refuse();
}

void sparse_close(sumac_device *device, sparse_handle *handle)
{
}

sumac_status sparse_describe(const sumac_csr *arrays, sparse_matrix *matrix)
{
    return refuse();
}

void sparse_release(sumac_device *device, sparse_matrix *matrix)
{
}

sumac_status sparse_multiply(sumac_device *device, sparse_handle **handle, const sumac_csr *arrays,
                             sparse_matrix *matrix, double alpha, const void *x, void *y)
{
    return refuse();
}

// NOLINTEND(misc-unused-parameters,readability-non-const-parameter)
