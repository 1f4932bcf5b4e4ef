/* Opening the device. CUDA takes about half a second to start, so it does that on a thread of its own, while
 * the program reads the mesh and numbers the unknowns. */
#pragma once

#include <sumac/device.h>

#include "outcome.h"

/** Collective. May return before the device of this name is open. */
outcome opening_start(const char *backend);

/** Waits for the device, and hands it over. Only now is a GPU that is missing refused. */
outcome opening_finish(sumac_device **device);

/** Waits too, and destroys a device that was not handed over. */
void opening_abandon(void);
