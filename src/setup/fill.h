/* The steps of the setup that fill the host copy of an array, each with all threads. */
#pragma once

#include "setup/geometry.h"
#include "setup/setup.h"

int map_record_size(const setup_request *request);

/** Sets written[i] for each unknown of the first layout that a cell writes, if the schedule is colored. */
sumac_status fill_map(const setup_request *request, const cell_schedule *schedule, uint32_t *map,
                      bool *written);

/** The storage of each active row, which is at least request->least_storage. */
void choose_storages(const setup_request *request, const geometry_tables *tables, uint8_t *storages);

/** Gives each batch of the schedule its place in the geometry, fills that and copies it to the device. Also
 * sets schedule.separable. */
sumac_status send_geometry(const setup_request *request, const geometry_tables *tables, cell_setup *out);
