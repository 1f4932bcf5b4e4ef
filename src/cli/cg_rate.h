/* The rate of plain CG, which the CEED benchmark problems ask for. */
#pragma once

#include "vectors.h"

/** Solves for the right-hand side in y, which must be in the operator's range, and overwrites x. Takes about
 *  `seconds`. An operator on which CG fails has no rate, which is no failure. */
outcome report_cg_rate(const problem *task, vector_pair *work, double apply_seconds, double seconds,
                       report *out);
