/* A compact copy, on the device, of the entries that some cells touch, ghosts included.
 *
 *   | copies  ghosts | copies  ghosts | shared  shared |      `shared` is what other ranks read or add to
 *        field 0          field 1         0       1
 *   |<----------- length ------------>|
 *
 * A halo either reads a vector or adds to one. Between halo_start and halo_finish the device is free for
 * other work, and halo_wait must be called. A rank makes all three calls whatever has failed on it, or its
 * neighbours would wait for ever; the calls pass its status through.
 */
#pragma once

#include "comm/ghosts.h"
#include "linalg/kernels/listed.h"
#include "linalg/vector.h"

enum {
    HALO_MAX_FIELDS = 8
};

typedef struct {
    const ghost_plan *plan; /* borrowed */
    sumac_index offset;     /* of its owned entries in the vector */
    sumac_index n_copies;
    const sumac_index *copies; /* rising, from `offset`; NULL for the first n_copies; read on creation */
} halo_field;

/** Starts zeroed, and is then one that does nothing. */
typedef struct {
    sumac_device *device; /* borrowed */
    sumac_precision precision;
    bool adds;
    int n_fields;
    halo_field fields[HALO_MAX_FIELDS];
    sumac_index length, n_ghosts, n_shared;
    device_array entries; /* zero at first */
    device_array lists;
    listed_arguments listed;
    sumac_device *staging; /* NULL if MPI takes the device's memory */
    device_array staged;   /* the ghosts, then the shared entries */
} vector_halo;

/** The caller sets the members up to `fields`. Free it whatever the status. */
sumac_status halo_create(vector_halo *halo);
/** One with copies of all the own entries, so that a space's map or a matrix's columns index it. */
sumac_status halo_create_whole(sumac_device *device, sumac_precision precision, bool adds,
                               const ghost_plan *plan, vector_halo *halo);
void halo_free(vector_halo *halo);

static inline sumac_vector halo_view(const vector_halo *halo)
{
    return vector_view(halo->device, halo->entries.data, halo->length, halo->precision);
}

/** Reading: copies from `vector`, and sends what is shared. Adding: sends the ghosts. */
sumac_status halo_start(vector_halo *halo, sumac_status status, const void *vector);
/** Ends the messages of all halos on the device's ranks. */
sumac_status halo_wait(sumac_device *device, sumac_status status);
/** Reading: puts the ghosts in place. Adding: adds to `vector` the copies, and then what came, rank by rank.
 */
sumac_status halo_finish(vector_halo *halo, sumac_status status, void *vector);

/** Collective. All three. */
sumac_status halo_exchange(vector_halo *halo, sumac_status status, void *vector);
