# Solves -div grad u = 1 with u = x y on the boundary: python poisson.py MESH OUT.vtkhdf
import sys

import sumac

space = sumac.Space(sumac.Mesh.read(sys.argv[1]), degree=4)
fixed = sumac.Constraints(space).fix(value=lambda x: x[0] * x[1])
laplace = sumac.Operator(space, "laplace", constraints=fixed)
u = sumac.solve(laplace, sumac.Operator(space, "load"), preconditioner="multigrid")
space.write(sys.argv[2], u)
