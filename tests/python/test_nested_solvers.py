"""A solver as another's preconditioner, and views of one field of a vector."""

import gc
from pathlib import Path

import numpy as np
import pytest
import sumac
from numpy.testing import assert_allclose, assert_array_equal

PHYSICS = Path(__file__).parents[1] / "operator" / "physics"


def test_multigrid_on_the_diffusion_preconditions_a_problem_with_advection():
    space = sumac.Space(sumac.Mesh.box((12, 12)), degree=2)
    fixed = sumac.Constraints(space).fix(value=1)
    diffusion = sumac.Operator(space, "laplace", constraints=fixed)
    transport = sumac.Operator(space, "advection_diffusion", constraints=fixed)
    transport.set_parameter("velocity", [3, 1])
    load = sumac.Operator(space, "load", constraints=fixed)
    inner = sumac.Solver(diffusion, preconditioner="multigrid", max_iterations=1)
    u = sumac.solve(transport, load, preconditioner=inner, max_iterations=20)
    assert_allclose(u, sumac.solve(transport, load, method="gmres", restart=200), atol=1e-8)


def test_a_singular_inner_solver_serves_a_pure_neumann_problem(space, x):
    laplace = sumac.Operator(space, "laplace")
    solver = sumac.Solver(laplace, method="cg", preconditioner=sumac.Solver(laplace, tolerance=1e-3))
    gc.collect()
    assert_allclose(solver.solve(laplace @ x), x - x.mean(), atol=1e-7)
    assert solver.result.iterations <= 4


def test_an_exception_two_solvers_down_reaches_the_caller(laplace, x):
    errors = [KeyError("deep")]

    def identity(r):
        if errors:
            raise errors.pop()
        return r

    innermost = sumac.Solver(laplace, preconditioner=identity, max_iterations=3)
    outer = sumac.Solver(
        laplace, preconditioner=sumac.Solver(laplace, preconditioner=innermost, tolerance=0.1)
    )
    with pytest.raises(KeyError, match="deep"):
        outer.solve(x)
    assert_allclose(outer.solve(laplace @ x), x, atol=1e-7)


def test_an_inner_solver_that_fails_is_named(laplace, x):
    with pytest.raises(sumac.SolveError, match=r"in the inner solver: .* not positive definite"):
        sumac.Solver(laplace, preconditioner=sumac.Solver(laplace, preconditioner=lambda r: -r)).solve(x)


def test_a_view_of_a_field_is_a_vector_of_its_space():
    mesh = sumac.Mesh.box((2, 2))
    velocities, pressures = sumac.Space(mesh, degree=2, components=2), sumac.Space(mesh, degree=1)
    stokes = sumac.Operator(velocities, PHYSICS / "stokes.c", fields={"p": pressures})
    x = np.zeros(59)
    stokes.view_field("p", x)[:] = 3
    assert_array_equal(x, [0] * 50 + [3] * 9)
    view = stokes.view_field("q", sumac.Vector.wrap(x + 1))
    gc.collect()
    assert (sumac.Operator(pressures, "mass") @ view).sum() == pytest.approx(4)
    assert len(stokes.view_field("u", x)) == 50
    with pytest.raises(sumac.ArgumentError, match="no trial or test field 'w'"):
        stokes.view_field("w", x)
    with pytest.raises(sumac.ArgumentError, match="must have 59"):
        stokes.view_field("p", x[1:])
    x.flags.writeable = False
    with pytest.raises(sumac.ArgumentError, match="read-only"):
        sumac.Vector.wrap(x).view(1, 2).fill(0)
