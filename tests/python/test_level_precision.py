"""Multigrid keeps float32 levels where they do as well as float64 ones, and only there."""

import numpy as np
import pytest
import sumac


def problem(physics, cells, upper, refine=1, **parameters):
    mesh = sumac.Mesh.box(cells, upper=upper, perturb=0.2).refine(refine)
    space = sumac.Space(mesh, degree=2, components=len(cells) if physics == "elasticity" else 1)
    fixed = sumac.Constraints(space).fix(1)
    op = sumac.Operator(space, physics, constraints=fixed, parameters=parameters)
    return op, sumac.Operator(space, "load", constraints=fixed).apply()


def precision_that_serves(op, b, **options):
    solvers = [sumac.Solver(op, preconditioner="multigrid", float64_levels=f, **options) for f in (0, 1)]
    x, right = (solver.solve(b) for solver in solvers)
    assert np.abs(x - right).max() < 1e-8 * np.abs(right).max()
    assert solvers[0].result.iterations <= solvers[1].result.iterations + 2
    assert solvers[0].info.coarse == solvers[1].info.coarse
    return solvers[0].info.precision


@pytest.mark.parametrize("side", [1e-13, 1e-9, 1, 6e6])
@pytest.mark.parametrize("modulus", [1e-50, 1e-24, 2e11, 1e24, 1e50])
def test_units_change_no_iteration_count(side, modulus):
    op, b = problem("elasticity", (2, 2, 2), (side,) * 3, mu=modulus, **{"lambda": modulus})
    precision_that_serves(op, b, coarse_size=1)


@pytest.mark.parametrize("side", [1e-3, 1, 100])
def test_a_steel_part_in_pascals_keeps_float32(side):
    op, b = problem("elasticity", (5, 1, 1), (5 * side, side, side), mu=8e10, **{"lambda": 1.2e11})
    assert precision_that_serves(op, b) == "float32"


@pytest.mark.parametrize("method", ["cg", "gmres"])
def test_an_ill_conditioned_problem_takes_the_iterations_of_float64(method):
    beam = problem("elasticity", (60, 1), (60, 1))
    speck = problem("laplace", (4, 4), (1, 1), 3, c=lambda x: 1 + 1e6 * (np.hypot(*(x[:2] - 0.51)) < 0.02))
    half = problem("laplace", (1, 1), (1, 1), 5, c=lambda x: 1 + 1e4 * (x[0] > 0.5))
    for op, b in (beam, speck, half):
        precision_that_serves(op, b, method=method, coarse_size=100)


def test_a_coefficient_that_underflows_in_a_part_of_the_body_gets_float64():
    op, b = problem("laplace", (2, 2), (1, 1), c=lambda x: np.where(x[0] > 0.5, 1e-50, 1))
    assert precision_that_serves(op, b) == "float64"


@pytest.mark.parametrize("size", [1e-200, 1e-45, 1e45])
def test_the_preconditioner_alone_takes_residuals_of_any_size(size):
    op, b = problem("laplace", (2, 2), (1, 1))
    solver = sumac.Solver(op, preconditioner="multigrid")
    assert solver.info.precision == "float32"
    assert solver.precondition(size * b) / size == pytest.approx(solver.precondition(b), rel=1e-4)
