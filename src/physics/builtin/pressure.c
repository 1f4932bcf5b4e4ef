/* -p n . v: the load of a pressure on faces */
#include <sumac/pointwise.h>

SUMAC_TEST(v, vector, value)
SUMAC_PARAMETER(p, scalar, 1)
SUMAC_USES(normal)

SUMAC_POINTWISE(in, out)
{
    out->v = sumac_vec_scale(-in->p, in->normal);
}
