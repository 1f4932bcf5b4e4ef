/* From spaces, a domain and a quadrature rule to the arrays that the kernels read, each copied to the device
 * once. */
#pragma once

#include "device/device.h"
#include "setup/schedule.h"

enum {
    SETUP_MAX_LAYOUTS = 10
};

/** Setups that run one after another into one vector. Zeroed means that there is just one. */
typedef struct {
    bool *written;  /* [the vector's length]: the entries that those before write; this one sets its own */
    bool continued; /* another follows; only the last lists the entries that no cell writes */
} setup_sequence;

typedef struct {
    sumac_device *device;
    const cell_domain *domain;
    setup_sequence sequence;
    const quadrature *quadrature; /* from domain_quadrature */
    sumac_precision precision;
    setup_packing packing;

    /* A cell's record of the map is [layout][field][component][local index]. Cells write to the first layout.
     */
    int n_layouts;
    const vector_layout *layouts[SETUP_MAX_LAYOUTS];
    const uint16_t *masks; /* optional, [cell] */

    int least_storage; /* a cell may get a more general one */
    int inverse_kind;
    bool position, normal, tags; /* whether the physics reads them */
} setup_request;

/** Starts zeroed. */
typedef struct {
    cell_schedule schedule;
    cell_arrays arrays;
    /* In the device's memory: each layout's fixed unknowns. Those of the first go on with the other entries
     * that no cell writes, n_unwritten in all. */
    const int32_t *fixed[SETUP_MAX_LAYOUTS];
    sumac_index n_unwritten;

    int64_t geometry_cells[GEOMETRY_KINDS];
    int64_t masked_cells;
    int64_t copies; /* to the device */
    int64_t bytes;  /* that an apply reads */
    device_array map, geometry, masks, lists;
} cell_setup;

sumac_status setup_create(const setup_request *request, cell_setup *out);
void setup_free(sumac_device *device, cell_setup *setup);
