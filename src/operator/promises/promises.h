/* Checks a physics' promises, which are the properties that it declares in SUMAC_PROPERTIES. The physics runs
 * on the operator's own device for that.
 *
 * A promise need hold only for the parameters with which the operator runs, and those are set one by one
 * after it is created. So the form keeps a verdict, which each change of a parameter renews and each run
 * reads. */
#pragma once

#include "operator/form.h"

/** For a new operator of `physics`, once its kernels are compiled. It fails if a promise is false whatever
 * the parameters. Local, so the ranks must agree on the status. */
sumac_status promises_check(operator_form *form, const sumac_physics *physics);

/** After a parameter has been set. A false promise is no failure here, since another may be set next. */
sumac_status promises_check_again(operator_form *form, int parameter);

/** Fails if a promise is false with the present parameters. It does not touch the device. */
static inline sumac_status promises_verdict(const operator_form *form)
{
    return form->promises.verdict ? FAIL(form->promises.verdict, "%s", form->promises.message) : SUMAC_OK;
}
