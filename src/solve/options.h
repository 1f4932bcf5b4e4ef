/* The options of a linear solver. */
#pragma once

#include <sumac/solver.h>

/** Checks a caller's options, and fills in the defaults but for the method and the tolerance. */
sumac_status solver_read_options(const sumac_solver_options *theirs, sumac_solver_options *ours);

/** Collective. Fails unless all ranks have the same. */
sumac_status solver_agree_on_options(sumac_comm *comm, sumac_status status,
                                     const sumac_solver_options *options);
