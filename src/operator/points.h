/* The quadrature points of a form, in space. */
#pragma once

#include "operator/form.h"

/** Makes per-point data from a function of position with `count` entries. `name` is for messages. */
sumac_status points_sample(const operator_form *form, const char *name, sumac_function *function,
                           void *context, int count, sumac_vector **vector);
