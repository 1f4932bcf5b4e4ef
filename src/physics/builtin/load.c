/* f v: a source in the cells, or a flux or traction on faces */
#include <sumac/pointwise.h>

SUMAC_TEST(v, scalar, value)
SUMAC_PARAMETER(f, scalar, 1)

SUMAC_POINTWISE(in, out)
{
    out->v = in->f;
}
