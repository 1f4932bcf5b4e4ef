/* The program under mpirun. Each rank stops at its first failure, and rank 0 alone prints. */
#pragma once

#include <stdbool.h>
#include <sumac/comm.h>

#include "outcome.h"

/** Starts MPI if the environment shows a launcher. Call ranks_end() whatever the outcome. */
outcome ranks_start(void);

/** Makes any rank's failure that of all. */
outcome ranks_conclude(outcome result);

/** Concludes, if that has not yet failed, and ends MPI. */
outcome ranks_end(outcome result);

/** NULL without a launcher. */
sumac_comm *ranks_comm(void);
int ranks_count(void);
int ranks_own(void);

/** Keeps a message for ranks_conclude. False if there is no launcher, and it must be printed. */
bool ranks_hold_message(const char *message);

/** Collective. Each count becomes its sum over the ranks. */
outcome ranks_sum(int64_t *const *counts, int n);
