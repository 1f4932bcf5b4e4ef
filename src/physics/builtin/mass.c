/* c u v */
#include <sumac/pointwise.h>

SUMAC_TRIAL(u, scalar, value)
SUMAC_TEST(v, scalar, value)
SUMAC_PARAMETER(c, scalar, 1)
SUMAC_PROPERTIES(linear)

SUMAC_POINTWISE(in, out)
{
    out->v = in->c * in->u;
}
