"""Solvers, their checks of ill-posed problems and Newton's method, on triangles and on mixed meshes."""

import itertools

import numpy as np
import pytest
import sumac
from numpy.testing import assert_allclose
from test_ill_posed import elasticity, fix_where, left, load_of, solve_unloaded
from test_newton import KIRCHHOFF

each_mesh = pytest.mark.parametrize("mixed", [False, True], ids=["triangles", "mixed"])


def squares(mixed, *origins, n=4):
    """Unit squares of n x n cells, cut into triangles. If `mixed`, every third cell stays whole."""
    lowest = np.array(list(itertools.product(range(n), repeat=2)))
    corners = np.array(origins)[:, None, None] + (lowest[:, None] + [(0, 0), (1, 0), (1, 1), (0, 1)]) / n
    points, cells = np.unique(corners.reshape(-1, 2), axis=0, return_inverse=True)
    cells = cells.reshape(-1, 4)
    whole = mixed & (np.arange(len(cells)) % 3 == 1)
    triangles = cells[~whole][:, [0, 1, 2, 2, 3, 0]].reshape(-1, 3)
    return sumac.Mesh(points, {"triangle": triangles, "quadrilateral": cells[whole]} if mixed else triangles)


@each_mesh
@pytest.mark.parametrize("preconditioner", ["none", "jacobi", "chebyshev", "multigrid"])
def test_boundary_values_give_the_harmonic_polynomial(mixed, preconditioner):
    space = sumac.Space(squares(mixed, (0, 0)), degree=3)
    x, y = space.positions().T
    fixed = sumac.Constraints(space).fix(value=lambda x: x[0] ** 3 - 3 * x[0] * x[1] ** 2)
    u = sumac.solve(sumac.Operator(space, "laplace", constraints=fixed), preconditioner=preconditioner)
    assert_allclose(u, x**3 - 3 * x * y**2, atol=1e-8)


@each_mesh
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_multigrid_is_its_coarse_solver_and_says_so(mixed, dtype):
    operator = elasticity(squares(mixed, (0, 0)), left, dtype=dtype)
    x = np.random.default_rng(1).standard_normal(operator.shape[0]).astype(dtype)
    solver = sumac.Solver(operator, preconditioner="multigrid")
    assert_allclose(solver.solve(operator @ x), x, atol=1e-8 if dtype == np.float64 else 1e-2)
    info = solver.info
    assert (info.levels, info.coarse_unknowns, info.precision) == (1, len(x), np.dtype(dtype).name)
    assert solver.result.iterations <= {"cholesky": 2, "chebyshev": 7}[info.coarse]


@each_mesh
def test_what_nothing_holds_is_named(mixed):
    def pin(x, _):
        return (x[0] == 0) & (x[1] == 0)

    for mesh, condition, words in [
        (squares(mixed, (0, 0)), pin, "free to rotate about an axis"),
        (squares(mixed, (0, 0), (2, 0)), left, r"body from \(2, 0\) to \(3, 1\), one of 2 separate"),
        (squares(mixed, (0, 0), (1, 1)), left, r"piece from \(1, 1\) to \(2, 2\).* only at a point"),
    ]:
        with pytest.raises(sumac.SolveError, match=words):
            solve_unloaded(elasticity(mesh, condition))


@each_mesh
@pytest.mark.parametrize("preconditioner", ["jacobi", "multigrid"])
def test_free_bodies_are_solved_up_to_their_rigid_motions_if_the_loads_balance(mixed, preconditioner):
    operator = elasticity(squares(mixed, (0, 0), (2, 0)))
    b = operator @ np.random.default_rng(1).standard_normal(operator.shape[0])
    solver = sumac.Solver(operator, preconditioner=preconditioner, up_to_constant=True)
    assert_allclose(operator @ solver.solve(b), b, atol=1e-8)
    assert solver.info.free_modes == 6
    with pytest.raises(sumac.SolveError, match="do not balance"):
        solver.solve(load_of(operator).apply())


@each_mesh
def test_newton_finds_the_logarithm(mixed):
    """div(exp(u) grad u) = 0 makes exp(u) linear."""
    space = sumac.Space(squares(mixed, (0, 0)), degree=4)
    x = space.positions()[:, 0]
    fixed = fix_where(space, left, lambda x, _: np.isclose(x[0], 1))
    residual = sumac.Operator(space, KIRCHHOFF, constraints=fixed, parameters={"unit": 1})
    u = np.where(np.isclose(x, 1), np.log(2), 0)
    assert sumac.Newton(residual, u).solve().iterations < 8
    assert_allclose(u, np.log(1 + x), atol=1e-5)
