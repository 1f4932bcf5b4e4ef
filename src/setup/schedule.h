/* The order in which the cells run. */
#pragma once

#include "kernels/layout_host.h"
#include "setup/domain.h"
#include "setup/vector_layout.h"
#include "setup/waits.h"

typedef struct {
    const cell_domain *domain;
    const vector_layout *written;
    const uint8_t *storages; /* optional, [row] */
    const uint16_t *masks;   /* optional, [cell] */
    int batch_cells;
    int unit_cells;    /* in a colored unit. With 1, a task is one batch; otherwise it is a unit. */
    int tile_unknowns; /* 0 for the default */
    summation sums;
    bool waits;
} schedule_request;

sumac_status schedule_create(const schedule_request *request, cell_schedule *out);
void schedule_free(cell_schedule *schedule);
