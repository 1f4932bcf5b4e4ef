/* (u - exact)^2, whose integral is the square of the L2 error */
#include <sumac/pointwise.h>

SUMAC_TRIAL(u, scalar, value)
SUMAC_PARAMETER(exact, scalar, 0)
SUMAC_INTEGRAL(squared_error, scalar)

SUMAC_POINTWISE(in, out)
{
    out->squared_error = (in->u - in->exact) * (in->u - in->exact);
}
