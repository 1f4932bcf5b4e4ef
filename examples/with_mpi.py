"""Poisson's equation on many ranks, where u = x y z: mpirun -n 4 python with_mpi.py"""

import numpy as np
import sumac
from mpi4py import MPI

with sumac.Communicator(MPI.COMM_WORLD) as communicator:
    part = sumac.Mesh.box((4, 4, 4)).partition(communicator)
    space = sumac.Space(part, degree=2)
    fixed = sumac.Constraints(space).fix(value=lambda x: x[0] * x[1] * x[2])
    u = sumac.solve(sumac.Operator(space, "laplace", constraints=fixed), preconditioner="multigrid")

assert space.info.global_unknowns == 9**3
np.testing.assert_allclose(u, space.positions().prod(axis=1), atol=1e-9)
