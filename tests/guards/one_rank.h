/* A communicator of one rank that needs no MPI, so that the collective paths run in any build. */
#pragma once

#include <sumac/base.h>

sumac_comm *one_rank_create(void);
