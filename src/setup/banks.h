/* Places in a patch's buffer that spare the threads bank conflicts in shared memory. An access is what 16
 * threads read or write at once, and it takes as long as the bank that it needs most often. */
#pragma once

#include "setup/setup.h"

enum {
    BANKS = 16
};

/** An entry of a patch's map. */
typedef struct {
    uint32_t dof;    /* encoded, but without DOF_FIRST_WRITE */
    uint16_t first;  /* whether it had that */
    uint16_t number; /* its index among the patch's `places` */
} map_entry;

/** Bit b is set where an access needs bank b. */
typedef struct {
    uint16_t once, twice;
} bank_use;

/** Sets `accesses`, [index among a patch's places], to the access that reads each. Their numbers are below
 * n_places / 4. */
void number_accesses(const setup_request *request, int n_places, uint16_t *accesses);

/** The first place from `least` to `most` whose bank the access does not need yet, or else `least`. */
int choose_row_start(int least, int most, bank_use *access);

/** Gives each of the `length` entries of a row one of the places from `start` on. */
void choose_places(const map_entry *entries, int start, int length, const uint16_t *accesses, bank_use *uses,
                   uint16_t *places);
