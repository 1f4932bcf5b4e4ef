/* What the library sumac_kokkos offers to C: Kokkos's default execution space, its Views and its copies. */
#pragma once

#include <stdbool.h>
#include <sumac/kokkos.h>

/** A copy of an execution space instance, with the Views that were made on it. */
typedef struct shim_space shim_space;

typedef enum {
    SPACE_HOST,
    SPACE_CUDA,
    SPACE_OTHER /* its Views are in memory that the host shares */
} shim_kind;

typedef struct {
    shim_kind kind;
    int gpu; /* these two for CUDA */
    void *stream;
    const void *instance; /* the Kokkos::DefaultExecutionSpace; lives as long as the shim_space */
    const char *name;
    int version;       /* 40601 for 4.6.1 */
    int team_size;     /* of the portable kernels */
    int teams;         /* that fill the hardware */
    int scratch_bytes; /* the most for a team */
} shim_facts;

typedef struct {
    char text[512];
} shim_message;

/** No exception leaves these functions: one that fails fills the message. */
struct sumac_kokkos_shim {
    const char *version; /* sumac's; the rest may differ from one to the next */
    const sumac_kokkos_kernels *(*builtin_kernels)(void);

    /** `instance` may be NULL for the default one. */
    sumac_status (*open)(const void *instance, shim_space **space, shim_facts *facts, shim_message *message);
    void (*close)(shim_space *space);
    bool (*is_running)(void);
    sumac_status (*fence)(shim_space *space, shim_message *message);

    /** Makes a View that is not initialized. With `mirrored`, `data` is that of its host mirror. */
    sumac_status (*allocate)(shim_space *space, int64_t bytes, bool mirrored, void **data,
                             shim_message *message);
    /** Calls deep_copy from a mirror to its View, waits, and drops the mirror. */
    sumac_status (*commit)(shim_space *space, void *host, void **data, shim_message *message);
    /** Takes the data of a View or of a mirror. */
    void (*release)(shim_space *space, void *data);
    /** Enqueues a deep_copy from the host or to it. */
    sumac_status (*copy)(shim_space *space, bool to_host, void *to, const void *from, int64_t bytes,
                         shim_message *message);
};
