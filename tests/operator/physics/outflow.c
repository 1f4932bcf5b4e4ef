/* On faces: the area, and what flows out of a field and of the position. */
#include <sumac/pointwise.h>

SUMAC_TRIAL(u, vector, value)
SUMAC_INTEGRAL(area, scalar)
SUMAC_INTEGRAL(outflow, scalar)
SUMAC_INTEGRAL(position_outflow, scalar)
SUMAC_USES(position, normal)

SUMAC_POINTWISE(in, out)
{
    out->area = 1;
    out->outflow = sumac_vec_dot(in->u, in->normal);
    out->position_outflow = sumac_vec_dot(in->x, in->normal);
}
