"""Newton's method on a physics from a string: -div((1 + u^2) grad u) = f, where u = x + 2 y."""

import numpy as np
import sumac

CONDUCTION = """
#include <sumac/pointwise.h>

SUMAC_TRIAL(u, scalar, value, gradient)
SUMAC_TEST(v, scalar, value, gradient)
SUMAC_PARAMETER(f, scalar)

SUMAC_POINTWISE(in, out)
{
    out->grad_v = sumac_vec_scale(1 + in->u * in->u, in->grad_u);
    out->v = -in->f;
}
"""

space = sumac.Space(sumac.Mesh.box((4, 4)), degree=2)
fixed = sumac.Constraints(space).fix(value=lambda x: x[0] + 2 * x[1])
F = sumac.Operator(space, CONDUCTION, constraints=fixed)
F.set_parameter("f", lambda x: -10 * (x[0] + 2 * x[1]))

u = np.zeros(space.unknowns)
fixed.write(u)
result = sumac.Newton(F, u, linear={"preconditioner": "jacobi"}).solve()

print(result)
np.testing.assert_allclose(u, space.positions() @ [1, 2], atol=1e-8)
