"""A float32 solve is right or fails, whatever its residual says."""

import numpy as np
import pytest
import sumac
from numpy.testing import assert_allclose
from scipy.sparse.linalg import spsolve

SOLVERS = [("cg", name) for name in ("none", "jacobi", "chebyshev", "multigrid")] + [("gmres", "multigrid")]


def system(physics, fixed, f, dtype, **parameters):
    options = {"constraints": fixed, "dtype": dtype}
    operator = sumac.Operator(fixed.space, physics, parameters=parameters, **options)
    b = sumac.Operator(fixed.space, "load", parameters={"f": f}, **options).apply()
    values = np.zeros_like(b)
    fixed.write(values)
    operator.lift(values, b)
    return operator, b


def error_in_float32(physics, fixed, f, options, **parameters):
    """Against SciPy's direct solve in float64, as a share of the largest entry."""
    operator, b = system(physics, fixed, f, np.float64, **parameters)
    want = spsolve(operator.assemble().to_scipy().tocsc(), b)
    operator, b = system(physics, fixed, f, np.float32, **parameters)
    return abs(sumac.Solver(operator, **options).solve(b) - want).max() / abs(want).max()


def clamped_beam(slenderness):
    mesh = sumac.Mesh.box((20, 1), upper=(1, 1 / slenderness))
    return sumac.Constraints(sumac.Space(mesh, degree=2, components=2)).fix(1)


@pytest.mark.parametrize("cells", [(256, 1), (256, 1, 1)])
@pytest.mark.parametrize(("degree", "quadrature"), [(3, "gauss"), (4, "gauss"), (4, "lobatto")])
def test_fine_cells_with_right_angles_keep_their_accuracy(cells, degree, quadrature):
    space = sumac.Space(sumac.Mesh.box(cells, upper=[1] + [1 / 256] * (len(cells) - 1)), degree=degree)
    options = {"constraints": sumac.Constraints(space).fix(1).fix(2), "dtype": np.float32}
    laplace = sumac.Operator(space, "laplace", quadrature=quadrature, **options)
    u = sumac.solve(laplace, sumac.Operator(space, "load", **options), preconditioner="multigrid")
    assert_allclose(u, space.interpolate(lambda x: x[0] * (1 - x[0]) / 2), atol=1e-5)


@pytest.mark.parametrize(("method", "preconditioner"), SOLVERS)
def test_the_soft_part_beside_a_stiff_layer_is_solved_too(method, preconditioner):
    fixed = sumac.Constraints(sumac.Space(sumac.Mesh.box((8, 8)), degree=2)).fix(1).fix(2, 1)
    options = {"method": method, "preconditioner": preconditioner}
    assert error_in_float32("laplace", fixed, 1, options, c=lambda x: 1 + 1e6 * (x[0] > 0.75)) < 1e-3


def test_a_tolerance_that_was_chosen_and_met_is_taken_at_its_word():
    fixed = sumac.Constraints(sumac.Space(sumac.Mesh.box((8, 8)), degree=2)).fix(1).fix(2, 1)
    options = {"tolerance": 1e-5}
    assert error_in_float32("laplace", fixed, 1, options, c=lambda x: 1 + 1e6 * (x[0] > 0.75)) > 0.1


@pytest.mark.parametrize(("method", "preconditioner"), SOLVERS)
def test_an_ordinary_beam_takes_a_prescribed_deflection(method, preconditioner):
    fixed = clamped_beam(20).fix(2, 1, components=[1])
    options = {"method": method, "preconditioner": preconditioner}
    assert error_in_float32("elasticity", fixed, [0, 0], options) < 1e-3


@pytest.mark.parametrize(
    ("method", "preconditioner", "load"),
    [*[(*solver, "deflection") for solver in SOLVERS], ("cg", "jacobi", "tension")],
)
def test_the_bending_of_a_slender_beam_is_right_or_refused(method, preconditioner, load):
    """Bending adds so little to the right-hand side that the residual hides it."""
    fixed = clamped_beam(300).fix(2, 1, components=[1]) if load == "deflection" else clamped_beam(1000)
    f = [0, 0] if load == "deflection" else [1, 3e-6]
    options = {"method": method, "preconditioner": preconditioner, "max_iterations": 3000}
    try:
        outcome = error_in_float32("elasticity", fixed, f, options) < 1e-2
    except sumac.SolveError as error:
        outcome = error.result.reason in ("tolerance out of reach", "out of iterations", "stagnation")
    assert outcome


@pytest.mark.parametrize("method", ["cg", "gmres"])
def test_the_free_constant_is_not_taken_for_an_error(method):
    space = sumac.Space(sumac.Mesh.box((32, 32)), degree=3)
    laplace, b = system("laplace", sumac.Constraints(space), lambda x: x[0] - 0.5, np.float32)
    u = sumac.Solver(laplace, method=method, preconditioner="chebyshev").solve(b)
    want = space.interpolate(lambda x: x[0] ** 2 / 4 - x[0] ** 3 / 6)
    assert_allclose(u, want - want.mean(), atol=1e-5)
