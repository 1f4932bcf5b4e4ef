/* Refusing numbers that lie below float32's range, where they would lose their digits or become zero unseen.
 * In float64 these checks do nothing. They are collective. */
#pragma once

#include "conditions.h"

/** Of the field in the problem's `host`. */
outcome underflow_check_field(const problem *task);

/** Of y = A x. It may overwrite both vectors. */
outcome underflow_check_apply(const problem *task);

/** Of the solution in x and, for a linear problem, the right-hand side in y, which it overwrites. */
outcome underflow_check_solve(const problem *task, const condition_list *conditions);
