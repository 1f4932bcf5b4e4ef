/* From spaces and a domain to the arrays that the kernels read, each copied to the device once. */
#pragma once

#include "device/device.h"
#include "element/basis_1d.h"
#include "setup/schedule.h"

enum {
    SETUP_MAX_LAYOUTS = 10
};

/** What a back end asks of the packing. */
typedef struct {
    int lanes; /* slots whose records are interleaved; it divides batch_cells */
    int batch_cells;
    int unit_cells;    /* see schedule_request */
    bool x_slowest;    /* stored geometry counts its points y, z, x, and not x, y, z */
    int tile_unknowns; /* 0 for the default */
    bool deferred;     /* sums; see layout.h. It needs one lane, and units of one cell. */
    bool patches;      /* see layout.h. It needs one lane, one layout, and units of one batch. */
    int blocks; /* for each batch, if one launch has all colors; see layout.h. A task must be one batch. */
} setup_packing;

/** Setups that run one after another into one vector. Zeroed means that there is just one. */
typedef struct {
    bool *written;  /* [the vector's length]: by those before; this one's entries are added */
    bool continued; /* another follows, and lists the entries that none writes */
} setup_sequence;

typedef struct {
    sumac_device *device;
    const cell_domain *domain;
    setup_sequence sequence;
    rule points;
    sumac_precision precision;
    setup_packing packing;

    /* A cell's record of the map is [layout][block][component][node]. The first layout is the written one. */
    int n_layouts;
    const vector_layout *layouts[SETUP_MAX_LAYOUTS];
    const uint16_t *masks; /* optional, [cell] */

    int least_storage;
    int inverse_kind;
    bool position, normal, tags;
} setup_request;

/** Starts zeroed. */
typedef struct {
    cell_schedule schedule;
    cell_arrays arrays;
    wait_arrays waits;    /* if the packing has blocks */
    sum_arrays sums;      /* if deferred */
    patch_arrays patches; /* if the packing has them */
    /* In the device's memory: each layout's fixed unknowns. Those of the first go on with the other entries
     * that no cell writes, n_unwritten in all. */
    const int32_t *fixed[SETUP_MAX_LAYOUTS];
    sumac_index n_unwritten;

    int64_t geometry_cells[GEOMETRY_KINDS];
    int64_t masked_cells;
    int64_t copies;
    int64_t bytes; /* that an apply reads */
    device_array map, geometry, masks, lists;
} cell_setup;

sumac_status setup_create(const setup_request *request, cell_setup *out);
void setup_free(sumac_device *device, cell_setup *setup);

/** Where the record of a slot starts, if records have `size` entries. Its entries are `lanes` apart. */
static inline int64_t record_start(int64_t slot, int lanes, int64_t size)
{
    return slot / lanes * lanes * size + slot % lanes;
}

static inline void store_number(void *array, sumac_precision precision, int64_t index, double number)
{
    if (precision == SUMAC_FLOAT32)
        ((float *)array)[index] = (float)number;
    else
        ((double *)array)[index] = number;
}

static inline double load_number(const void *array, sumac_precision precision, int64_t index)
{
    return precision == SUMAC_FLOAT32 ? ((const float *)array)[index] : ((const double *)array)[index];
}
