/* Too little memory, at each point of a call. */
#pragma once

#include "guards/trial.h"

/** Makes the call once for each of its allocations, which then fails. Each run must leak nothing, and must
 *  report the failure unless it `may_do_without`, as multigrid does without a factor. Returns how many do. */
int64_t fail_each_allocation(const api_call *call, bool may_do_without);
