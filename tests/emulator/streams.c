/* The stand-in driver's streams, events and graphs. No stream is ordered with another unless an event says
 * so. */
#include <stdlib.h>
#include <string.h>

#include "emulator/emulator.h"

enum {
    MOST_STREAMS = 256,
    MOST_PENDING = 1024
};

typedef struct work {
    struct work *next;
    void (*run)(const void *payload);
    size_t bytes;
    _Alignas(16) char payload[];
} work;

/* Also a stream's queue, and an instantiated graph. */
struct CUgraph_st {
    work *first;
    work *last;
};

struct CUstream_st {
    bool alive;
    int gpu;
    struct CUgraph_st pending;
    int64_t enqueued;
    int64_t done;
    CUgraph capture;
};

struct CUevent_st {
    CUstream stream;
    int64_t position;
};

/* The first are the GPUs' default streams. */
static struct CUstream_st streams[MOST_STREAMS];
static int captures;

static void append(CUgraph list, void (*run)(const void *), const void *payload, size_t bytes)
{
    work *item = allocate(sizeof *item + bytes);
    item->run = run;
    item->bytes = bytes;
    memcpy(item->payload, payload, bytes);
    *(list->last ? &list->last->next : &list->first) = item;
    list->last = item;
}

static void run_until(CUstream stream, int64_t position)
{
    if (stream->done >= position) return;
    memory_open();
    while (stream->done < position) {
        work *item = stream->pending.first;
        stream->pending.first = item->next;
        if (item == stream->pending.last) stream->pending.last = NULL;
        stream->done++;
        if (!has_fault()) item->run(item->payload);
        free(item);
    }
    memory_close();
}

/* NULL unless the handle is a stream of the current context. */
static CUstream resolve(CUstream handle)
{
    if (handle) return handle->alive && handle->gpu == current_gpu() ? handle : NULL;
    streams[current_gpu()].gpu = current_gpu();
    return &streams[current_gpu()];
}

CUresult capture_status(void)
{
    return captures ? CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED : CUDA_SUCCESS;
}

CUresult stream_enqueue(CUstream stream, void (*run)(const void *payload), const void *payload, size_t bytes)
{
    stream = resolve(stream);
    if (!stream) return CUDA_ERROR_INVALID_HANDLE;
    append(stream->capture ? stream->capture : &stream->pending, run, payload, bytes);
    if (!stream->capture && ++stream->enqueued - stream->done > MOST_PENDING)
        run_until(stream, stream->enqueued);
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *phStream, unsigned Flags)
{
    IN_CONTEXT;
    int at = MOST_GPUS;
    while (at < MOST_STREAMS && streams[at].alive) at++;
    if (at == MOST_STREAMS) return CUDA_ERROR_OUT_OF_MEMORY;
    streams[at].alive = true;
    streams[at].gpu = current_gpu();
    *phStream = &streams[at];
    return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream hStream)
{
    IN_CONTEXT;
    CUstream stream = resolve(hStream);
    if (!stream) return CUDA_ERROR_INVALID_HANDLE;
    if (stream->capture) return capture_status();
    run_until(stream, stream->enqueued);
    return context_status();
}

CUresult cuStreamDestroy(CUstream hStream)
{
    LOCKED;
    run_until(hStream, hStream->enqueued);
    hStream->alive = false;
    return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize(void)
{
    LOCKED;
    if (context_status() == CUDA_ERROR_INVALID_CONTEXT) return context_status();
    if (captures) fault("a context was waited for while a graph was being captured");
    for (int at = 0; at < MOST_STREAMS; at++)
        if (streams[at].gpu == current_gpu()) run_until(&streams[at], streams[at].enqueued);
    return context_status();
}

CUresult cuEventCreate(CUevent *phEvent, unsigned Flags)
{
    IN_CONTEXT;
    *phEvent = allocate(sizeof(struct CUevent_st));
    return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent hEvent, CUstream hStream)
{
    IN_CONTEXT;
    CUstream stream = resolve(hStream);
    if (!stream) return CUDA_ERROR_INVALID_HANDLE;
    *hEvent = (struct CUevent_st){stream, stream->enqueued};
    return stream->capture ? capture_status() : CUDA_SUCCESS;
}

static void run_wait(const void *payload)
{
    const struct CUevent_st *event = payload;
    if (event->stream) run_until(event->stream, event->position);
}

CUresult cuStreamWaitEvent(CUstream hStream, CUevent hEvent, unsigned Flags)
{
    IN_CONTEXT;
    return stream_enqueue(hStream, run_wait, hEvent, sizeof *hEvent);
}

CUresult cuEventDestroy(CUevent hEvent)
{
    free(hEvent);
    return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture(CUstream hStream, CUstreamCaptureMode mode)
{
    IN_CONTEXT;
    if (!hStream || !resolve(hStream) || hStream->capture) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    hStream->capture = allocate(sizeof(struct CUgraph_st));
    captures++;
    return CUDA_SUCCESS;
}

CUresult cuStreamIsCapturing(CUstream hStream, CUstreamCaptureStatus *captureStatus)
{
    IN_CONTEXT;
    CUstream stream = resolve(hStream);
    if (!stream) return CUDA_ERROR_INVALID_HANDLE;
    *captureStatus = stream->capture ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
    return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream hStream, CUgraph *phGraph)
{
    LOCKED;
    if (!hStream || !hStream->capture) return CUDA_ERROR_INVALID_VALUE;
    *phGraph = hStream->capture;
    hStream->capture = NULL;
    captures--;
    return context_status();
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *phGraphExec, CUgraph hGraph, unsigned long long flags)
{
    CUgraph copy = allocate(sizeof *copy);
    for (const work *item = hGraph->first; item; item = item->next)
        append(copy, item->run, item->payload, item->bytes);
    *phGraphExec = (CUgraphExec)copy;
    return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec hGraphExec, CUstream hStream)
{
    IN_CONTEXT;
    CUresult result = CUDA_SUCCESS;
    for (const work *item = ((CUgraph)hGraphExec)->first; !result && item; item = item->next)
        result = stream_enqueue(hStream, item->run, item->payload, item->bytes);
    return result;
}

CUresult cuGraphDestroy(CUgraph hGraph)
{
    while (hGraph->first) {
        work *item = hGraph->first;
        hGraph->first = item->next;
        free(item);
    }
    free(hGraph);
    return CUDA_SUCCESS;
}

CUresult cuGraphExecDestroy(CUgraphExec hGraphExec)
{
    return cuGraphDestroy((CUgraph)hGraphExec);
}
