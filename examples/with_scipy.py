"""SciPy's solvers on sumac's operators: -div grad u = -4, where u = x^2 + y^2."""

import numpy as np
import sumac
from scipy.sparse.linalg import cg, spsolve

space = sumac.Space(sumac.Mesh.box((8, 8), perturb=0.2), degree=2)
exact = space.interpolate(lambda x: x[0] ** 2 + x[1] ** 2)

A = sumac.Operator(space, "laplace", constraints=sumac.Constraints(space).fix())
b = sumac.Operator(space, "load", parameters={"f": -4}).apply()
A.lift(exact, b)

multigrid = sumac.Solver(A, preconditioner="multigrid")
u, info = cg(A, b, M=multigrid.preconditioner, rtol=1e-12)
direct = spsolve(A.assemble().to_scipy(), b)

assert info == 0
np.testing.assert_allclose(A @ u, b, atol=1e-9)
np.testing.assert_allclose(u, exact, atol=1e-9)
np.testing.assert_allclose(direct, exact, atol=1e-9)
