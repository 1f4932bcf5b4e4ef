/* The order in which the cells of a loop run: colored, cut into tasks and batches, and sorted by variant. */
#pragma once

#include "kernels/layout_host.h"
#include "setup/domain.h"
#include "setup/vector_layout.h"

typedef struct {
    const cell_domain *domain;
    const vector_layout *written;
    const uint8_t *storages; /* optional, [row] */
    const uint16_t *masks;   /* optional, [cell] */
    setup_packing packing;
} schedule_request;

/** Leaves to setup_create what depends on the geometry or on the map. */
sumac_status schedule_create(const schedule_request *request, cell_schedule *out);
void schedule_free(cell_schedule *schedule);
