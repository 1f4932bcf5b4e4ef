/* The grids of all ranks, as the pieces of one. */
#pragma once

#include "comm/comm.h"
#include "formats/writers.h"

/** Collective. Rank 0 gathers the grids and writes them as VTKHDF. Where a rank lacks an array that another
 * has, it has zeros. */
sumac_status grid_write_pieces(sumac_comm *comm, output_grid *own, const char *path,
                               const sumac_write_options *options);
