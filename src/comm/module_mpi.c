/* The library's only calls of MPI. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include "comm/module.h"

enum {
    MOST_MESSAGE_BYTES = 1 << 30, /* counts are ints, so a longer message goes in pieces */
    VERSION_BYTES = 16384         /* twice the longest that MPICH and the standard ABI allow */
};

struct mpi_link {
    MPI_Comm comm;
    int n_requests, capacity;
    MPI_Request *requests;
};

static const char *words_of(int error)
{
    static _Thread_local char words[MPI_MAX_ERROR_STRING];
    int length = 0;
    if (error == MPI_SUCCESS) return NULL;
    return MPI_Error_string(error, words, &length) == MPI_SUCCESS ? words : "an unknown error";
}

/* The standard ABI of MPI 5 has integers in place of Fortran's handles. */
static MPI_Comm from_handle(int handle)
{
#ifdef MPI_ABI_VERSION
    return MPI_Comm_fromint(handle);
#else
    return MPI_Comm_f2c(handle);
#endif
}

/* Open MPI and MPICH each have their own question. */
static bool takes_device_buffers(void)
{
#if defined(MPIX_GPU_SUPPORT_CUDA)
    int supported = 0;
    return MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &supported) == MPI_SUCCESS && supported;
#elif defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
    return MPIX_Query_cuda_support() == 1;
#else
    return false;
#endif
}

static bool is_running(void)
{
    int started = 0, ended = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    return started && !ended;
}

static void close_link(mpi_link *link)
{
    if (is_running()) MPI_Comm_free(&link->comm);
    free(link->requests);
    free(link);
}

static int find_facts(MPI_Comm comm, mpi_facts *facts)
{
    MPI_Comm node = MPI_COMM_NULL;
    int error = MPI_Comm_rank(comm, &facts->rank);
    if (!error) error = MPI_Comm_size(comm, &facts->size);
    if (!error) error = MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    if (!error) error = MPI_Comm_rank(node, &facts->node_rank);
    if (!error) error = MPI_Comm_size(node, &facts->node_size);
    if (node != MPI_COMM_NULL) MPI_Comm_free(&node);
    facts->takes_device_buffers = takes_device_buffers();
    return error;
}

/* An MPI, as the one call shows it that every ABI has in common and that is allowed at any time. */
typedef struct {
    char version[VERSION_BYTES];
    const char *file;
    bool has_standard_abi; /* one MPI may come with both its own ABI and that */
} mpi_identity;

/* Of the first MPI among the libraries of `scope`; empty if there is none. */
static void identify(void *scope, mpi_identity *mpi)
{
    int (*get_version)(char *, int *) = (int (*)(char *, int *))dlsym(scope, "MPI_Get_library_version");
    Dl_info library;
    if (!get_version) return;
    get_version(mpi->version, &(int){0});
    mpi->version[strcspn(mpi->version, ",\n")] = 0;
    for (char *tab = mpi->version; (tab = strchr(tab, '\t'));) *tab = ' ';
    mpi->file = dladdr((void *)get_version, &library) ? library.dli_fname : "";
    mpi->has_standard_abi = strstr(mpi->file, "libmpi_abi") != NULL;
}

/* The application's symbols come first, so another MPI would be handed our MPI's constants and handles. */
static const char *check_mpi(void)
{
    static _Thread_local char words[1024];
    static const char advice[] =
        "build the module with the application's MPI, and name it in SUMAC_MPI_MODULE";
    mpi_identity ours = {.file = ""}, theirs = {.file = ""};
    Dl_info self;
    void *module = dladdr(advice, &self) ? dlopen(self.dli_fname, RTLD_NOW | RTLD_NOLOAD) : NULL;
    if (module) identify(module, &ours);
    if (module) dlclose(module);
    identify(RTLD_DEFAULT, &theirs);
    const bool differ =
        strcmp(ours.version, theirs.version) != 0 || ours.has_standard_abi != theirs.has_standard_abi;
    if (*ours.version && differ)
        (void)snprintf(
            words, sizeof words,
            "the application uses %.80s (%.300s), but sumac's module is built for %.80s (%.300s): %s",
            theirs.version, theirs.file, ours.version, ours.file, advice);
    else if (!is_running())
        (void)snprintf(
            words, sizeof words,
            "it is not running: call MPI_Init first. If the application has, with another MPI than %.80s "
            "(%.300s), %s",
            ours.version, ours.file, advice);
    else
        return NULL;
    return words;
}

static const char *count_ranks(int fortran_handle, int *size)
{
    const char *fault = check_mpi();
    if (fault) return fault;
#ifdef SUMAC_HAVE_METIS
    /* Before CHOLMOD can load the same METIS, and bind it to the application's. */
    module_load_metis();
#endif
    MPI_Comm given = from_handle(fortran_handle);
    if (!given || given == MPI_COMM_NULL) return "the handle is no communicator";
    return words_of(MPI_Comm_size(given, size));
}

static const char *open_link(int fortran_handle, bool *ready, mpi_link **link, mpi_facts *facts)
{
    MPI_Comm own = MPI_COMM_NULL;
    mpi_link *made = *ready ? calloc(1, sizeof *made) : NULL;
    int all_ready = made != NULL;
    int error = MPI_Comm_dup(from_handle(fortran_handle), &own);
    if (!error) error = MPI_Comm_set_errhandler(own, MPI_ERRORS_RETURN);
    if (!error) error = find_facts(own, facts);
    if (!error) error = MPI_Allreduce(MPI_IN_PLACE, &all_ready, 1, MPI_INT, MPI_LAND, own);
    *ready = made && all_ready && !error;
    if (*ready) {
        made->comm = own;
        *link = made;
    } else {
        if (own != MPI_COMM_NULL) MPI_Comm_free(&own);
        free(made);
    }
    return words_of(error);
}

static const char *gather(mpi_link *link, const void *mine, void *all, int bytes)
{
    if (!is_running()) return "it has been finalized";
    return words_of(MPI_Allgather(mine, bytes, MPI_BYTE, all, bytes, MPI_BYTE, link->comm));
}

static const char *broadcast(mpi_link *link, void *data, int bytes, int root)
{
    return words_of(MPI_Bcast(data, bytes, MPI_BYTE, root, link->comm));
}

static const char *transpose(mpi_link *link, const int64_t *to, int64_t *from)
{
    return words_of(MPI_Alltoall(to, 1, MPI_INT64_T, from, 1, MPI_INT64_T, link->comm));
}

static MPI_Request *next_request(mpi_link *link)
{
    if (link->n_requests == link->capacity) {
        const int capacity = 2 * link->capacity + 256;
        MPI_Request *requests = realloc(link->requests, (size_t)capacity * sizeof(MPI_Request));
        if (!requests) return NULL;
        link->requests = requests;
        link->capacity = capacity;
    }
    link->requests[link->n_requests] = MPI_REQUEST_NULL;
    return &link->requests[link->n_requests++];
}

static const char *post(mpi_link *link, bool sending, void *data, int64_t bytes, int rank)
{
    int error = MPI_SUCCESS;
    for (int64_t at = 0; at < bytes && !error; at += MOST_MESSAGE_BYTES) {
        const int count = bytes - at < MOST_MESSAGE_BYTES ? (int)(bytes - at) : MOST_MESSAGE_BYTES;
        MPI_Request *request = next_request(link);
        if (!request) return "out of host memory";
        error = sending ? MPI_Isend((char *)data + at, count, MPI_BYTE, rank, 0, link->comm, request)
                        : MPI_Irecv((char *)data + at, count, MPI_BYTE, rank, 0, link->comm, request);
    }
    return words_of(error);
}

static const char *wait_for_all(mpi_link *link)
{
    const int count = link->n_requests;
    link->n_requests = 0;
    return count ? words_of(MPI_Waitall(count, link->requests, MPI_STATUSES_IGNORE)) : NULL;
}

__attribute__((visibility("default"))) const mpi_calls sumac_mpi_calls_1 = {
    .count_ranks = count_ranks,
    .open = open_link,
    .close = close_link,
    .gather = gather,
    .broadcast = broadcast,
    .transpose = transpose,
    .post = post,
    .wait = wait_for_all,
#ifdef SUMAC_HAVE_METIS
    .partition = module_partition,
#endif
};
