"""What a solve reports, against the residual that its solution has."""

import numpy as np
import pytest
import scipy.sparse.linalg
import sumac
from numpy.testing import assert_allclose

METHODS = ["cg", "gmres"]
PRECONDITIONERS = ["none", "jacobi", "chebyshev", "multigrid"]
STEEL = {"lambda": 1.2e11, "mu": 8e10}


def residual_of(system, b, x):
    return np.linalg.norm((b - system @ x).astype(float)) / np.linalg.norm(b.astype(float))


def cantilever(slenderness, dtype=np.float64):
    """Under its own weight, in SI units."""
    space = sumac.Space(sumac.Mesh.box((20, 1), upper=(1, 1 / slenderness)), degree=2, components=2)
    options = {"constraints": sumac.Constraints(space).fix(1), "dtype": dtype}
    weight = sumac.Operator(space, "load", parameters={"f": [0, -7.7e4]}, **options)
    return sumac.Operator(space, "elasticity", parameters=STEEL, **options), weight.apply()


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("form", ["matrix", *PRECONDITIONERS])
def test_a_tolerance_below_rounding_fails_early_with_what_was_reached(space, fixed, form, method, dtype):
    system = sumac.Operator(space, "laplace", constraints=fixed, dtype=dtype)
    b = sumac.Operator(space, "load", constraints=fixed, dtype=dtype).apply()
    system, preconditioner = (system.assemble(), "jacobi") if form == "matrix" else (system, form)
    steps = []
    options = {"method": method, "preconditioner": preconditioner, "monitor": lambda i, _: steps.append(i)}
    with pytest.raises(
        sumac.SolveError, match="rounding errors: the true relative residual stalls"
    ) as failure:
        sumac.Solver(system, tolerance=1e-25, accept_rounding=False, **options).solve(b)
    result = failure.value.result
    assert result.reason == "tolerance out of reach"
    assert steps == list(range(result.iterations + 1))
    assert result.iterations < 100
    assert result.residual == pytest.approx(residual_of(system, b, failure.value.x), rel=1e-6, abs=0)
    assert result.residual < 20 * np.finfo(dtype).eps

    solver = sumac.Solver(system, tolerance=3 * result.residual, **options)
    assert residual_of(system, b, solver.solve(b)) <= 3 * result.residual
    assert solver.result.reason == "converged"


@pytest.mark.parametrize("preconditioner", PRECONDITIONERS)
def test_cg_does_not_diverge_on_a_pure_neumann_problem_once_rounding_is_reached(preconditioner):
    space = sumac.Space(sumac.Mesh.box((8, 8)), degree=4)
    laplace = sumac.Operator(space, "laplace")
    b = sumac.Operator(space, "load", parameters={"f": lambda x: x[0] - 0.5}).apply()
    with pytest.warns(sumac.RoundingWarning):
        u = sumac.Solver(laplace, preconditioner=preconditioner, tolerance=1e-25).solve(b)
    assert residual_of(laplace, b, u) < 1e-12


def test_a_chosen_tolerance_gives_way_with_a_warning_at_the_line_of_the_solve():
    beam, weight = cantilever(100)
    solver = sumac.Solver(beam, preconditioner="multigrid", tolerance=1e-9)
    with pytest.warns(sumac.RoundingWarning) as caught:
        u = solver.solve(weight)
    assert solver.result.reason == "limited by rounding"
    assert [warning.filename for warning in caught] == [__file__]
    assert f"is {residual_of(beam, weight, u):.3g}, and not the 1e-09" in str(caught[0].message)


@pytest.mark.filterwarnings("error")
def test_a_whole_solve_warns_if_the_default_tolerance_gives_way_far():
    def solve(slenderness, **options):
        beam = cantilever(slenderness)[0]
        weight = sumac.Operator(beam.space, "load", parameters={"f": [0, -7.7e4]})
        return sumac.solve(beam, weight, preconditioner="multigrid", **options)

    solve(50)
    with pytest.warns(sumac.RoundingWarning, match="not the 1e-10"):
        solve(50, tolerance=1e-10)
    with pytest.warns(sumac.RoundingWarning, match="not the 1e-10"):
        solve(300)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("slenderness", "dtype"), [(100, np.float64), (10, np.float32)])
def test_the_default_tolerance_gives_way_to_rounding_on_a_steel_beam(method, slenderness, dtype):
    beam, weight = cantilever(slenderness, dtype)
    solver = sumac.Solver(beam, method=method, preconditioner="multigrid")
    u = solver.solve(weight)
    assert solver.result.reason == "limited by rounding"
    assert solver.result.residual == pytest.approx(residual_of(beam, weight, u), rel=1e-6)
    beam, weight = cantilever(slenderness)
    want = scipy.sparse.linalg.spsolve(beam.assemble().to_scipy().tocsc(), weight)
    assert_allclose(u, want, atol=1e-4 * abs(want).max())


@pytest.mark.parametrize("tolerance", [0, 1e-8])
@pytest.mark.parametrize(("slenderness", "dtype"), [(2000, np.float64), (60, np.float32)])
def test_a_tolerance_gives_way_only_up_to_a_bound(slenderness, dtype, tolerance):
    beam, weight = cantilever(slenderness, dtype)
    with pytest.raises(sumac.SolveError, match="stopped by rounding errors"):
        sumac.Solver(beam, preconditioner="multigrid", tolerance=tolerance).solve(weight)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("preconditioner", PRECONDITIONERS[:3])
@pytest.mark.parametrize(("dtype", "size"), [(np.float64, 1e290), (np.float32, 1e34)])
def test_operators_and_loads_of_extreme_size_are_solved(space, fixed, method, preconditioner, dtype, size):
    b = sumac.Operator(space, "load", constraints=fixed).apply()
    laplace = sumac.Operator(space, "laplace", constraints=fixed)
    want = scipy.sparse.linalg.spsolve(laplace.assemble().to_scipy().tocsc(), b)
    for c, f in ((size, size), (1 / size, 1 / size), (size, 1), (1 / size, 1), (1, size), (1, 1 / size)):
        scaled = sumac.Operator(space, "laplace", constraints=fixed, dtype=dtype, parameters={"c": c})
        u = sumac.Solver(scaled, method=method, preconditioner=preconditioner).solve((f * b).astype(dtype))
        assert_allclose(u.astype(float) * (c / f), want, atol=1e-5 if dtype == np.float32 else 1e-10)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("method", METHODS)
def test_a_singular_problem_that_no_check_names_fails_early(method, dtype):
    """Three squares that touch at corners, with the outer two pinned, are a linkage."""
    corners = [[(x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1)] for x, y in [(0, 0), (1, 1), (2, 0)]]
    points, cells = np.unique(np.reshape(corners, (-1, 2)).astype(float), axis=0, return_inverse=True)
    space = sumac.Space(sumac.Mesh(points, cells.reshape(3, 4)), degree=4, components=2)
    x, y = space.positions().T
    pins = sumac.Constraints(space).fix_unknowns(np.flatnonzero((y == 0) & (x % 3 == 0)))
    options = {"constraints": pins, "dtype": dtype}
    solver = sumac.Solver(sumac.Operator(space, "elasticity", **options), method=method)
    with pytest.raises(sumac.SolveError, match=r"singular|not positive definite") as failure:
        solver.solve(sumac.Operator(space, "load", **options).apply())
    assert failure.value.result.iterations < 1500


def test_gmres_names_its_stagnation_on_a_slender_beam():
    beam, weight = cantilever(1000)
    with pytest.raises(sumac.SolveError, match=r"stagnated.*use CG") as failure:
        sumac.Solver(beam, method="gmres", preconditioner="jacobi").solve(weight)
    assert (failure.value.result.reason, failure.value.result.iterations < 1000) == ("stagnation", True)


def test_a_load_whose_norm_is_past_the_range_of_float32_is_solved():
    matrix = sumac.Matrix(scipy.sparse.diags_array(np.linspace(100, 200, 50, dtype=np.float32)))
    b = np.full(50, 3e38, np.float32)
    assert_allclose(sumac.Solver(matrix).solve(b), b / np.linspace(100, 200, 50), rtol=1e-4)
