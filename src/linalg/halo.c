#include "linalg/halo.h"

#include "core/threads.h"
#include "linalg/gpu_state.h"

enum {
    CHUNK = 4096, /* entries that a thread takes at a time */
    AHEAD = 192   /* entries between asking memory for one and moving it */
};

/* The entry of the vector that each of the halo's stands for; -1 for a ghost. */
static void list_entries(const vector_halo *halo, int32_t *entries)
{
    int32_t *shared = entries + halo->length;
    for (const halo_field *field = halo->fields; field < halo->fields + halo->n_fields; field++) {
        for (sumac_index k = 0; k < field->n_copies; k++)
            *entries++ = field->offset + (field->copies ? field->copies[k] : k);
        for (sumac_index k = 0; k < field->plan->n_ghosts; k++) *entries++ = -1;
        for (sumac_index k = 0; k < field->plan->n_shared; k++)
            *shared++ = field->offset + field->plan->shared[k];
    }
}

/* Inverts that list, by a counting sort: `words` gets the sources, the targets and their starts. */
static sumac_status list_sums(vector_halo *halo, const int32_t *entries, int64_t count, int32_t *words)
{
    const halo_field *last = &halo->fields[halo->n_fields - 1];
    const int64_t length = (int64_t)last->offset + last->plan->n_owned;
    int32_t *next = NULL, *targets = words + count, *starts = targets + count, n_targets = 0;
    const sumac_status status = ALLOCATE(next, length);
    if (status) return status;
    for (int64_t k = 0; k < count; k++)
        if (entries[k] >= 0) next[entries[k]]++;
    starts[0] = 0;
    for (int32_t target = 0; target < length; target++) {
        if (!next[target]) continue;
        targets[n_targets] = target;
        starts[n_targets + 1] = starts[n_targets] + next[target];
        next[target] = starts[n_targets++];
    }
    for (int32_t k = 0; k < count; k++)
        if (entries[k] >= 0) words[next[entries[k]]++] = k;
    halo->listed.count = n_targets;
    free(next);
    return SUMAC_OK;
}

static sumac_status send_lists(vector_halo *halo)
{
    const int64_t count = (int64_t)halo->length + halo->n_shared;
    int32_t *entries = NULL;
    device_mirror mirror = {0};
    halo->listed = (listed_arguments){.count = count, .is_float32 = halo->precision == SUMAC_FLOAT32};
    sumac_status status = device_mirror_create(
        halo->device, (halo->adds ? 3 * count + 1 : count) * (int64_t)sizeof *entries, &mirror);
    if (!status && halo->adds) status = ALLOCATE(entries, count);
    if (!status) list_entries(halo, halo->adds ? entries : mirror.host);
    if (!status && halo->adds) status = list_sums(halo, entries, count, mirror.host);
    if (!status) status = device_mirror_commit(halo->device, &mirror, &halo->lists);
    device_mirror_free(halo->device, &mirror);
    free(entries);
    halo->listed.sources = halo->lists.data;
    if (!status && halo->adds) {
        halo->listed.targets = halo->listed.sources + count;
        halo->listed.starts = halo->listed.targets + count;
    }
    return status;
}

static bool is_on_host(const vector_halo *halo)
{
    return device_get_kind(halo->device) == DEVICE_HOST;
}

/* Inlined for each precision. The vector's entries lie too far apart for the hardware to prefetch them. */
static inline __attribute__((always_inline)) void move_chunk(listed_arguments args, bool is_float32,
                                                             int64_t first)
{
    const int64_t end = first + CHUNK < args.count ? first + CHUNK : args.count;
    const int64_t size = is_float32 ? sizeof(float) : sizeof(double), last = args.count - 1;
    args.is_float32 = is_float32;
    if (args.starts)
        for (int64_t k = first; k < end; k++) {
            __builtin_prefetch((char *)args.to + size * args.targets[k + AHEAD < last ? k + AHEAD : last]);
            move_listed(&args, k);
        }
    else
        for (int64_t k = first; k < end; k++) {
            const int32_t coming = args.sources[k + AHEAD < last ? k + AHEAD : last];
            if (coming >= 0) __builtin_prefetch((const char *)args.from + size * coming);
            move_listed(&args, k);
        }
}

static sumac_status move_entries(const vector_halo *halo, void *to, const void *from)
{
    listed_arguments args = halo->listed;
    args.to = to;
    args.from = from;
    if (!is_on_host(halo))
        return gpu_state_launch(halo->device, halo->precision, GPU_MOVE_ENTRIES, args.count, &args);
#pragma omp parallel for num_threads(threads_if(args.count > 4 * CHUNK))
    for (int64_t first = 0; first < args.count; first += CHUNK) {
        if (args.is_float32)
            move_chunk(args, true, first);
        else
            move_chunk(args, false, first);
    }
    return SUMAC_OK;
}

sumac_status halo_create(vector_halo *halo)
{
    const int64_t size = (int64_t)precision_size(halo->precision);
    int64_t n_copies = 0, n_ghosts = 0, n_shared = 0;
    for (const halo_field *field = halo->fields; field < halo->fields + halo->n_fields; field++) {
        n_copies += field->n_copies;
        n_ghosts += field->plan->n_ghosts;
        n_shared += field->plan->n_shared;
    }
    sumac_status status = index_narrow(n_copies + n_ghosts + n_shared, "entries of a halo", &halo->length);
    if (status || !halo->length) return status;
    halo->n_ghosts = (sumac_index)n_ghosts;
    halo->n_shared = (sumac_index)n_shared;
    status = device_allocate(halo->device, halo->length * size, &halo->entries);
    halo->length -= halo->n_shared;
    if (!status) status = device_zero(halo->device, halo->entries.data, halo->entries.bytes);
    if (!status) status = send_lists(halo);
    if (status || is_on_host(halo) || halo->fields[0].plan->comm->facts.takes_device_buffers) return status;
    status = device_open_staging(halo->device, &halo->staging);
    return status ? status : device_allocate(halo->staging, (n_ghosts + n_shared) * size, &halo->staged);
}

sumac_status halo_create_whole(sumac_device *device, sumac_precision precision, bool adds,
                               const ghost_plan *plan, vector_halo *halo)
{
    *halo = (vector_halo){device, precision, adds, .n_fields = 1, .fields = {{plan, 0, plan->n_owned, NULL}}};
    return halo_create(halo);
}

void halo_free(vector_halo *halo)
{
    if (halo->device) device_free(halo->device, &halo->entries);
    if (halo->device) device_free(halo->device, &halo->lists);
    if (halo->staging) device_free(halo->staging, &halo->staged);
    sumac_device_destroy(halo->staging);
    *halo = (vector_halo){0};
}

/* Where a field's messages lie: on the device, and where MPI has them. */
typedef struct {
    char *ghosts, *shared;
    char *mpi_ghosts, *mpi_shared;
} field_places;

static char *entry_at(const vector_halo *halo, const device_array *array, int64_t index)
{
    return array->data ? (char *)array->data + index * (int64_t)precision_size(halo->precision) : NULL;
}

static field_places places_of(const vector_halo *halo, int f)
{
    int64_t copies = halo->fields[f].n_copies, ghosts = 0, shared = 0;
    for (const halo_field *field = halo->fields; field < halo->fields + f; field++) {
        copies += field->n_copies;
        ghosts += field->plan->n_ghosts;
        shared += field->plan->n_shared;
    }
    field_places at = {.ghosts = entry_at(halo, &halo->entries, copies + ghosts),
                       .shared = entry_at(halo, &halo->entries, halo->length + shared)};
    at.mpi_ghosts = halo->staging ? entry_at(halo, &halo->staged, ghosts) : at.ghosts;
    at.mpi_shared = halo->staging ? entry_at(halo, &halo->staged, halo->n_ghosts + shared) : at.shared;
    return at;
}

/* Enqueues the copies of what leaves to pinned memory, or of what has come from there. */
static sumac_status stage(const vector_halo *halo, bool leaving)
{
    const bool of_ghosts = leaving == halo->adds;
    sumac_status status = SUMAC_OK;
    for (int f = 0; halo->staging && f < halo->n_fields && !status; f++) {
        const field_places at = places_of(halo, f);
        const ghost_plan *plan = halo->fields[f].plan;
        const int64_t bytes =
            (of_ghosts ? plan->n_ghosts : plan->n_shared) * (int64_t)precision_size(halo->precision);
        char *on_device = of_ghosts ? at.ghosts : at.shared,
             *on_host = of_ghosts ? at.mpi_ghosts : at.mpi_shared;
        status = leaving ? device_transfer(halo->staging, on_host, halo->device, on_device, bytes)
                         : device_transfer(halo->device, on_device, halo->staging, on_host, bytes);
    }
    return status;
}

/* An MPI that takes a GPU's memory needs its context to be current, from the first post to the wait. */
static bool enter_for_mpi(sumac_device *device, const sumac_comm *comm)
{
    return device_get_kind(device) != DEVICE_HOST && comm->facts.takes_device_buffers && !cuda_enter(device);
}

sumac_status halo_start(vector_halo *halo, sumac_status status, const void *vector)
{
    if (!halo->entries.data) return status;
    if (!status && !halo->adds) status = move_entries(halo, halo->entries.data, vector);
    if (!status) status = stage(halo, true);
    /* After this, earlier work no longer reads what the messages will overwrite either. */
    if (!status) status = sumac_device_wait(halo->device);
    const bool entered = enter_for_mpi(halo->device, halo->fields[0].plan->comm);
    for (int f = 0; f < halo->n_fields; f++) {
        const field_places at = places_of(halo, f);
        const sumac_status posted =
            ghost_plan_post(halo->fields[f].plan, halo->adds, (int64_t)precision_size(halo->precision),
                            at.mpi_shared, at.mpi_ghosts);
        if (!status) status = posted;
    }
    if (entered) cuda_leave(halo->device);
    return status;
}

sumac_status halo_wait(sumac_device *device, sumac_status status)
{
    const bool entered = enter_for_mpi(device, device_comm(device));
    const sumac_status ended = ghost_plan_wait(device_comm(device));
    if (entered) cuda_leave(device);
    return status ? status : ended;
}

sumac_status halo_finish(vector_halo *halo, sumac_status status, void *vector)
{
    if (status || !halo->entries.data) return status;
    status = stage(halo, false);
    return status || !halo->adds ? status : move_entries(halo, vector, halo->entries.data);
}

sumac_status halo_exchange(vector_halo *halo, sumac_status status, void *vector)
{
    status = comm_agree(device_comm(halo->device), status);
    if (status) return status;
    return halo_finish(halo, halo_wait(halo->device, halo_start(halo, status, vector)), vector);
}
