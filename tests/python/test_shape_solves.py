"""Solvers, their checks of ill-posed problems and Newton's method, on each shape and on mixed meshes."""

import itertools

import numpy as np
import pytest
import sumac
from numpy.testing import assert_allclose
from test_ill_posed import CORNERS, elasticity, fix_where, left, load_of, solve_unloaded
from test_newton import KIRCHHOFF

# The cells into which a square or a cube is cut, by its corners. Corner 8 is the centre.
WALLS = [(0, 1, 5, 4, 8), (1, 2, 6, 5, 8), (2, 3, 7, 6, 8), (3, 0, 4, 7, 8)]
TRIANGLES = {"triangle": [(0, 1, 2), (2, 3, 0)]}
PRISMS = {"prism": [(0, 1, 2, 4, 5, 6), (2, 3, 0, 6, 7, 4)]}
AROUND_CENTRE = {"pyramid": WALLS, "tetrahedron": [(0, 1, 2, 8), (2, 3, 0, 8), (4, 5, 6, 8), (6, 7, 4, 8)]}
# The columns of a grid take these cuts in turn.
CUTS = {
    "triangles": [TRIANGLES],
    "mixed2d": [TRIANGLES, {"quadrilateral": [range(4)]}],
    "tetrahedra": [
        {"tetrahedron": [(0, a, b, 6) for a, b in [(1, 2), (2, 3), (3, 7), (7, 4), (4, 5), (5, 1)]]}
    ],
    "prisms": [PRISMS],
    "pyramids": [{"pyramid": [*WALLS, (0, 1, 2, 3, 8), (4, 5, 6, 7, 8)]}],
    "mixed3d": [PRISMS, {"hexahedron": [range(8)]}, AROUND_CENTRE],
}

CONDUCTION = """
#include <sumac/pointwise.h>
SUMAC_TRIAL(u, scalar, gradient)
SUMAC_TEST(v, scalar, gradient)
SUMAC_FIELD(w, scalar, value)
SUMAC_PROPERTIES(linear)
SUMAC_POINTWISE(in, out) { out->grad_v = sumac_vec_scale(exp(in->w), in->grad_u); }
"""

each_mesh = pytest.mark.parametrize("shapes", CUTS)


def dim_of(shapes):
    return 2 if "triangle" in CUTS[shapes][0] else 3


def boxes(shapes, *origins, n=2):
    """Unit squares or cubes with n cuts a side, which share the points that they have at one place."""
    dim, cuts = dim_of(shapes), CUTS[shapes]
    corners, cells = np.array([*CORNERS, (0.5, 0.5, 0.5)])[:, :dim], {}
    for origin, lowest in itertools.product(origins or [(0, 0, 0)], itertools.product(range(n), repeat=dim)):
        for shape, pieces in cuts[(lowest[0] + lowest[1]) % len(cuts)].items():
            cells.setdefault(shape, []).extend(origin[:dim] + (lowest + corners[np.array(pieces)]) / n)
    points = sorted({tuple(x) for block in cells.values() for cell in block for x in cell})
    numbers = {x: k for k, x in enumerate(points)}
    blocks = {shape: [[numbers[tuple(x)] for x in cell] for cell in block] for shape, block in cells.items()}
    return sumac.Mesh(np.array(points), {shape: np.array(block) for shape, block in blocks.items()})


@each_mesh
def test_each_preconditioner_gives_the_harmonic_polynomial(shapes):
    space = sumac.Space(boxes(shapes), degree=3)
    x, y = space.positions().T[:2]
    fixed = sumac.Constraints(space).fix(value=lambda x: x[0] ** 3 - 3 * x[0] * x[1] ** 2)
    laplace = sumac.Operator(space, "laplace", constraints=fixed)
    for preconditioner in ["none", "jacobi", "chebyshev", "multigrid"]:
        assert_allclose(sumac.solve(laplace, preconditioner=preconditioner), x**3 - 3 * x * y**2, atol=1e-8)


@each_mesh
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_multigrid_lowers_the_degree_and_undoes_refinement(shapes, dtype):
    coarse = boxes(shapes)
    operator = elasticity(coarse.refine(1), left, dtype=dtype)
    x = np.random.default_rng(1).standard_normal(operator.shape[0]).astype(dtype)
    solver = sumac.Solver(operator, preconditioner="multigrid", coarse_size=1)
    assert_allclose(solver.solve(operator @ x), x, atol=1e-7 if dtype == np.float64 else 1e-2)
    info, lowest = solver.info, sumac.Space(coarse, degree=1, components=coarse.dim)
    assert (info.levels, info.coarse_unknowns, info.precision) == (3, lowest.unknowns, "float32")
    assert solver.result.iterations <= 20


@each_mesh
def test_what_nothing_holds_is_named(shapes):
    def pin(x, _):
        return (x[0] == 0) & (x[1] == 0)

    for origins, condition, words in [
        ([], pin, "free to rotate about an axis"),
        ([(0, 0, 0), (2, 0, 0)], left, r"body from \(2, 0.*\) to \(3, 1.*\), one of 2 separate"),
        ([(0, 0, 0), (1, 1, 0)], left, r"piece from \(1, 1.*\) to \(2, 2.*\).* only at a point"),
        ([(0, 0, 0), (1, 1, 1)], left, r"piece from \(1, 1.*\) to \(2, 2.*\).* only at a point"),
    ]:
        with pytest.raises(sumac.SolveError, match=words):
            solve_unloaded(elasticity(boxes(shapes, *origins), condition))


@each_mesh
@pytest.mark.parametrize("preconditioner", ["jacobi", "multigrid"])
def test_free_bodies_are_solved_up_to_their_rigid_motions_if_the_loads_balance(shapes, preconditioner):
    operator = elasticity(boxes(shapes, (0, 0, 0), (2, 0, 0)))
    b = operator @ np.random.default_rng(1).standard_normal(operator.shape[0])
    solver = sumac.Solver(operator, preconditioner=preconditioner, up_to_constant=True)
    assert_allclose(operator @ solver.solve(b), b, atol=1e-8)
    assert solver.info.free_modes == {2: 6, 3: 12}[dim_of(shapes)]
    with pytest.raises(sumac.SolveError, match="do not balance"):
        solver.solve(load_of(operator).apply())


@each_mesh
def test_newton_finds_the_logarithm(shapes):
    """div(exp(u) grad u) = 0 makes exp(u) linear."""
    space = sumac.Space(boxes(shapes).refine(1), degree=4)
    x = space.positions()[:, 0]
    fixed = fix_where(space, left, lambda x, _: np.isclose(x[0], 1))
    residual = sumac.Operator(
        space, KIRCHHOFF.replace("SUMAC_PROPERTIES(only_2d)", ""), constraints=fixed, parameters={"unit": 1}
    )
    u = np.where(np.isclose(x, 1), np.log(2), 0)
    result = sumac.Newton(residual, u, linear={"preconditioner": "multigrid", "coarse_size": 1}).solve()
    assert result.iterations < 8
    assert result.linear_iterations < 30
    assert_allclose(u, np.log(1 + x), atol=1e-5)


@each_mesh
def test_multigrid_follows_coefficients_on_cells_and_on_a_robin_boundary(shapes):
    def jump(x):
        return np.where(x[0] < 0.5, 1000, 1) * (1 + x[1])

    space = sumac.Space(boxes(shapes).refine(1), degree=2)
    laplace = sumac.Operator(space, "laplace", parameters={"c": jump})
    operator = laplace + sumac.Operator(space, "mass", domain="faces", parameters={"c": jump})
    x = np.random.default_rng(1).standard_normal(space.unknowns)
    solver = sumac.Solver(operator, preconditioner="multigrid", coarse_size=1)
    assert_allclose(solver.solve(operator @ x), x, atol=1e-5)
    assert solver.result.iterations <= 12


@pytest.mark.parametrize("shapes", ["tetrahedra", "mixed3d"])
def test_multigrid_carries_a_read_only_field_on_a_space_of_its_own(shapes):
    mesh = boxes(shapes).refine(1)
    space, linear = sumac.Space(mesh, degree=2), sumac.Space(mesh, degree=1)
    operator = sumac.Operator(space, CONDUCTION, constraints=fix_where(space, left), fields={"w": linear})
    operator.set_field("w", 8 - 5 * linear.positions()[:, 0])
    x = np.random.default_rng(1).standard_normal(space.unknowns)
    solver = sumac.Solver(operator, preconditioner="multigrid", coarse_size=1)
    assert_allclose(solver.solve(operator @ x), x, atol=1e-6)
    assert solver.info.levels == 3
    assert solver.result.iterations <= 12
