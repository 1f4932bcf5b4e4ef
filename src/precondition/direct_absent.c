/* Stands in for direct.c in a build without CHOLMOD. Its update fails, so it is never applied. */
#include "precondition/preconditioner.h"

static sumac_status refuse(preconditioner *self)
{
    (void)self;
    return FAIL(SUMAC_ERROR_UNSUPPORTED, "this build has no CHOLMOD: configure it with -Dcholmod=enabled");
}

const preconditioner_ops direct_ops = {"cholesky", .update = refuse};
