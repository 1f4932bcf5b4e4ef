/* Stands in for cholesky.c in a build without CHOLMOD. */
#include "precondition/cholesky.h"

static sumac_status refuse(void)
{
    return FAIL(SUMAC_ERROR_UNSUPPORTED, "this build has no CHOLMOD: configure it with -Dcholmod=enabled");
}

sumac_status cholesky_create(cholesky **out)
{
    (void)out;
    return refuse();
}

void cholesky_destroy(cholesky *factor)
{
    (void)factor;
}

sumac_status cholesky_factor(cholesky *factor, const sumac_csr *matrix, double most_flops, double least_pivot)
{
    (void)factor, (void)matrix, (void)most_flops, (void)least_pivot;
    return refuse();
}

sumac_status cholesky_solve(cholesky *factor, double *values)
{
    (void)factor, (void)values;
    return refuse();
}
