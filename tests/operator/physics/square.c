/* t^2 */
#include <sumac/pointwise.h>

SUMAC_TRIAL(t, scalar, value)
SUMAC_TEST(f, scalar, value)

SUMAC_POINTWISE(in, out)
{
    out->f = in->t * in->t;
}
