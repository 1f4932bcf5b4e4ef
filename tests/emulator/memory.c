/* The stand-in driver's allocations and copies. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "emulator/emulator.h"

enum {
    POISON = 0xff, /* a NaN in both precisions, and -1 as an index */
    FENCE_BYTES = 256,
    ALIGNMENT = 256
};

/* A NaN too, but not the one that arithmetic on poison gives. */
static const uint32_t fence_word = 0x7ffa5a5a;

typedef enum {
    DEVICE,
    PINNED,
    MANAGED
} memory_kind;

typedef struct allocation {
    struct allocation *next;
    fenced_memory memory;
    memory_kind kind;
    int gpu;
} allocation;

static allocation *allocations;
static size_t used[MOST_GPUS];
static int openings;

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static size_t round_up(size_t bytes, size_t unit)
{
    return (bytes + unit - 1) / unit * unit;
}

static char fence_byte(const char *address)
{
    return ((const char *)&fence_word)[(uintptr_t)address % sizeof fence_word];
}

bool fenced_create(size_t bytes, size_t alignment, fenced_memory *memory)
{
    const size_t padded = round_up(bytes, alignment);
    const size_t mapped = round_up(FENCE_BYTES + padded, page_size());
    char *mapping =
        mmap(NULL, mapped + page_size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) return false;
    char *end = mapping + mapped;
    mprotect(end, page_size(), PROT_NONE);
    *memory = (fenced_memory){mapping, mapped, end - padded, bytes};
    for (char *at = memory->data - FENCE_BYTES; at < memory->data; at++) *at = fence_byte(at);
    memset(memory->data, POISON, bytes);
    for (char *at = memory->data + bytes; at < end; at++) *at = fence_byte(at);
    return true;
}

static bool is_fence(const char *from, const char *to)
{
    while (from < to && *from == fence_byte(from)) from++;
    return from == to;
}

bool fenced_is_intact(const fenced_memory *memory)
{
    return is_fence(memory->data - FENCE_BYTES, memory->data) &&
           is_fence(memory->data + memory->bytes, memory->mapping + memory->mapped);
}

void fenced_destroy(fenced_memory *memory)
{
    munmap(memory->mapping, memory->mapped + page_size());
}

static void protect(const allocation *block, int access)
{
    if (block->kind == DEVICE) mprotect(block->memory.mapping, block->memory.mapped, access);
}

void memory_open(void)
{
    if (openings++) return;
    for (const allocation *block = allocations; block; block = block->next)
        protect(block, PROT_READ | PROT_WRITE);
}

void memory_close(void)
{
    if (--openings) return;
    for (const allocation *block = allocations; block; block = block->next) {
        if (!fenced_is_intact(&block->memory))
            fault("a write went outside an allocation of %zu bytes", block->memory.bytes);
        protect(block, PROT_NONE);
    }
}

static const allocation *find(CUdeviceptr address)
{
    const allocation *block = allocations;
    while (block && address - (uintptr_t)block->memory.data >= block->memory.bytes) block = block->next;
    return block;
}

bool memory_is_known(const void *data, size_t bytes)
{
    const allocation *block = find((uintptr_t)data);
    return !bytes ||
           (block && bytes <= block->memory.bytes - (size_t)((const char *)data - block->memory.data));
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice dev)
{
    *bytes = (size_t)SETTING("MEMORY", 4096) << 20;
    return CUDA_SUCCESS;
}

CUresult cuMemGetInfo(size_t *free, size_t *total)
{
    IN_CONTEXT;
    cuDeviceTotalMem(total, current_gpu());
    *free = *total > used[current_gpu()] ? *total - used[current_gpu()] : 0;
    return CUDA_SUCCESS;
}

static CUresult create(memory_kind kind, size_t bytes, CUdeviceptr *address)
{
    IN_CONTEXT;
    if (capture_status()) return capture_status();
    if (!bytes) return CUDA_ERROR_INVALID_VALUE;
    size_t available = 0;
    size_t total = 0;
    cuMemGetInfo(&available, &total);
    fenced_memory memory;
    if ((kind == DEVICE && bytes > available) || !fenced_create(bytes, ALIGNMENT, &memory))
        return CUDA_ERROR_OUT_OF_MEMORY;
    allocation *block = allocate(sizeof *block);
    *block = (allocation){allocations, memory, kind, current_gpu()};
    allocations = block;
    if (kind == DEVICE) used[block->gpu] += bytes;
    protect(block, PROT_NONE);
    *address = (uintptr_t)memory.data;
    return CUDA_SUCCESS;
}

/* It does not wait, which a driver need not either: pending work on this memory then faults. */
static CUresult destroy(CUdeviceptr address, bool pinned)
{
    LOCKED;
    if (context_status() == CUDA_ERROR_INVALID_CONTEXT) return context_status();
    allocation **link = &allocations;
    while (*link && (uintptr_t)(*link)->memory.data != address) link = &(*link)->next;
    allocation *block = *link;
    if (!block || (block->kind == PINNED) != pinned) {
        fault("memory was freed that this call did not allocate");
        return CUDA_ERROR_INVALID_VALUE;
    }
    *link = block->next;
    if (block->kind == DEVICE) used[block->gpu] -= block->memory.bytes;
    fenced_destroy(&block->memory);
    free(block);
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize)
{
    return create(DEVICE, bytesize, dptr);
}

CUresult cuMemAllocManaged(CUdeviceptr *dptr, size_t bytesize, unsigned flags)
{
    return create(MANAGED, bytesize, dptr);
}

CUresult cuMemHostAlloc(void **pp, size_t bytesize, unsigned Flags)
{
    CUdeviceptr address = 0;
    const CUresult result = create(PINNED, bytesize, &address);
    *pp = (void *)address;
    return result;
}

CUresult cuMemFree(CUdeviceptr dptr)
{
    return destroy(dptr, false);
}

CUresult cuMemFreeHost(void *p)
{
    return destroy((uintptr_t)p, true);
}

static CUresult describe(const allocation *block, CUdeviceptr address, CUpointer_attribute attribute,
                         void *answer)
{
    const unsigned type = block && block->kind == PINNED ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
    switch (attribute) {
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
        *(unsigned *)answer = block ? type : 0;
        break;
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
        *(unsigned *)answer = block && block->kind == MANAGED;
        break;
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
        *(int *)answer = block ? block->gpu : CU_DEVICE_INVALID;
        break;
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
        *(CUdeviceptr *)answer = block ? address : 0;
        break;
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
        *(CUdeviceptr *)answer = block ? (uintptr_t)block->memory.data : 0;
        break;
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
        *(size_t *)answer = block ? block->memory.bytes : 0;
        break;
    default:
        return CUDA_ERROR_INVALID_VALUE;
    }
    return CUDA_SUCCESS;
}

CUresult cuPointerGetAttributes(unsigned numAttributes, CUpointer_attribute *attributes, void **data,
                                CUdeviceptr ptr)
{
    IN_CONTEXT;
    CUresult result = CUDA_SUCCESS;
    for (unsigned i = 0; !result && i < numAttributes; i++)
        result = describe(find(ptr), ptr, attributes[i], data[i]);
    return result;
}

typedef struct {
    void *to;
    const void *from; /* NULL to fill */
    size_t bytes;
    unsigned char value;
} transfer;

static void run_transfer(const void *payload)
{
    const transfer *job = payload;
    if (job->from)
        memcpy(job->to, job->from, job->bytes);
    else
        memset(job->to, job->value, job->bytes);
}

static bool overruns(CUdeviceptr address, size_t bytes)
{
    return find(address) && !memory_is_known((void *)address, bytes);
}

CUresult cuMemcpyAsync(CUdeviceptr dst, CUdeviceptr src, size_t ByteCount, CUstream hStream)
{
    IN_CONTEXT;
    if (overruns(dst, ByteCount) || overruns(src, ByteCount)) return CUDA_ERROR_INVALID_VALUE;
    const transfer job = {(void *)dst, (void *)src, ByteCount, 0};
    const CUresult result = stream_enqueue(hStream, run_transfer, &job, sizeof job);
    /* A driver is done with pageable memory when it returns. */
    return result || (find(dst) && find(src)) ? result : cuStreamSynchronize(hStream);
}

CUresult cuMemsetD8Async(CUdeviceptr dstDevice, unsigned char uc, size_t N, CUstream hStream)
{
    IN_CONTEXT;
    if (!memory_is_known((void *)dstDevice, N)) return CUDA_ERROR_INVALID_VALUE;
    const transfer job = {(void *)dstDevice, NULL, N, uc};
    return stream_enqueue(hStream, run_transfer, &job, sizeof job);
}
