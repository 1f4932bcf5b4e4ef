"""Bodies that nothing holds and loads that do not balance, and the well-posed problems that resemble them."""

import itertools

import numpy as np
import pytest
import scipy.sparse.linalg
import sumac
from numpy.testing import assert_allclose

PRECONDITIONERS = ["none", "jacobi", "chebyshev", "multigrid"]
DTYPES = [np.float64, np.float32]
CORNERS = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (0, 0, 1), (1, 0, 1), (1, 1, 1), (0, 1, 1)]

SPRING = """
#include <sumac/pointwise.h>

SUMAC_TRIAL(u, vector, value)
SUMAC_TEST(v, vector, value)
SUMAC_PARAMETER(direction, vector)
SUMAC_PROPERTIES(linear)

SUMAC_POINTWISE(in, out)
{
    out->v = sumac_vec_scale(sumac_vec_dot(in->direction, in->u), in->direction);
}
"""


def cubes(*origins):
    """Unit squares or cubes of two cells a side, which share the points that they have at one place."""
    dim = len(origins[0])
    lowest = np.array(list(itertools.product([0, 1], repeat=dim)))
    corners = np.array(origins)[:, None, None] + (lowest[:, None] + np.array(CORNERS)[: 2**dim, :dim]) / 2
    points, cells = np.unique(corners.reshape(-1, dim), axis=0, return_inverse=True)
    return sumac.Mesh(points, cells.reshape(-1, 2**dim))


def fix_where(space, *conditions):
    """Each condition takes the positions and the components of the unknowns."""
    x, component = space.positions().T, np.arange(space.unknowns) % space.components
    chosen = np.any([condition(x, component) for condition in conditions], axis=0)
    return sumac.Constraints(space).fix_unknowns(np.flatnonzero(chosen))


def elasticity(mesh, *conditions, **options):
    space = sumac.Space(mesh, degree=2, components=mesh.dim)
    fixed = fix_where(space, *conditions) if conditions else None
    return sumac.Operator(space, "elasticity", constraints=fixed, **options)


def left(x, _):
    return x[0] == 0


def load_of(operator, f=1.0):
    options = {"constraints": operator.constraints, "dtype": operator.dtype, "parameters": {"f": f}}
    return sumac.Operator(operator.space, "load", **options)


def solve_unloaded(operator, **options):
    sumac.Solver(operator, **options).solve(np.zeros(operator.shape[0], operator.dtype))


def assert_solves(operator, **options):
    """The operator must be regular, and the solver must find what a direct one does."""
    b = np.random.default_rng(1).standard_normal(operator.shape[0])
    solver = sumac.Solver(operator, **{"preconditioner": "jacobi", **options})
    want = scipy.sparse.linalg.spsolve(operator.assemble().to_scipy().tocsc(), b)
    assert_allclose(solver.solve(b), want, atol=1e-6 * abs(want).max())
    assert solver.info.free_modes == 0


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("preconditioner", PRECONDITIONERS)
def test_a_separate_body_without_a_fixed_unknown_is_named(preconditioner, dtype):
    space = sumac.Space(cubes((0, 0), (2, 0)), degree=4)
    laplace = sumac.Operator(space, "laplace", constraints=fix_where(space, left), dtype=dtype)
    with pytest.raises(sumac.SolveError, match=r"nothing holds the body from \(2, 0\) to \(3, 1\), one of 2"):
        sumac.solve(laplace, load_of(laplace), preconditioner=preconditioner)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(
    ("dim", "condition", "freedom"),
    [
        (3, lambda x, c: c < 0, "to move in three directions and to rotate about three axes"),
        (3, lambda x, c: (x[0] == 0) & (c == 0), "to move in two directions and to rotate about an axis"),
        (3, lambda x, c: (x == 0).all(axis=0), "to rotate about three axes"),
        (3, lambda x, c: (x[0] == x[1]) & (x[1] == x[2]), "to rotate about an axis"),
        (3, lambda x, c: (c == 2) | ((x[0] == 0) & (c == 0)), "to move in one direction"),
        (2, lambda x, c: (x == 0.5).all(axis=0), "to rotate about an axis"),
        (2, lambda x, c: (x[1] == 0) & (c == 1), "to move in one direction"),
    ],
)
def test_rigid_motions_are_named(dim, condition, freedom, dtype):
    with pytest.raises(
        sumac.SolveError, match=f"nothing holds the body .* rigid body it is free {freedom}\\."
    ):
        solve_unloaded(elasticity(cubes((0,) * dim), condition, dtype=dtype))


@pytest.mark.parametrize(
    ("origin", "freedom"), [((1, 1), "an axis"), ((1, 1, 0), "an axis"), ((1, 1, 1), "three axes")]
)
def test_a_piece_on_a_hinge_is_named(origin, freedom):
    operator = elasticity(cubes((0,) * len(origin), origin), left)
    for up_to_constant in (False, True):
        with pytest.raises(sumac.SolveError, match=f"nothing holds the piece .* to rotate about {freedom}"):
            solve_unloaded(operator, up_to_constant=up_to_constant)
    assert_solves(sumac.Operator(operator.space, "laplace", constraints=operator.constraints))


def test_a_solver_of_a_free_solid_still_preconditions():
    solid = elasticity(cubes((0, 0)))
    solver, r = sumac.Solver(solid, preconditioner="jacobi"), np.ones(solid.shape[0])
    with pytest.raises(sumac.SolveError) as failure:
        solver.solve(r)
    assert failure.value.result[:2] == ("not held", 0)
    assert_allclose(solver.precondition(r), r / solid.diagonal())


def test_a_hosts_numbering_may_have_any_order_and_unknowns_of_no_cell():
    mesh = cubes((0, 0))
    own = sumac.Space(mesh, degree=2, components=2)
    numbers = np.random.default_rng(1).permutation(own.unknowns + 3)
    cells = [numbers[own.cell_unknowns(cell)[0]] for cell in range(mesh.n_cells)]
    space = sumac.Space(mesh, degree=2, components=2, numbering=sumac.Numbering(len(numbers), cells))
    x = own.positions().T
    for is_held, chosen in ((True, x[0] == 0), (False, (x == 0).all(axis=0))):
        fixed = sumac.Constraints(space).fix_unknowns([*numbers[:-3][chosen], *numbers[-3:]])
        operator = sumac.Operator(space, "elasticity", constraints=fixed)
        if is_held:
            assert_solves(operator)
        else:
            with pytest.raises(sumac.SolveError, match="free to rotate about an axis"):
                solve_unloaded(operator)


def test_supports_that_hold_only_together_are_enough():
    assert_solves(elasticity(cubes((0, 0, 0)), lambda x, c: np.choose(c, x) == 0))
    assert_solves(elasticity(cubes((0, 0)), lambda x, c: (x[1] == 0) & (abs(x[0] - 0.5) == 0.25)))
    three_hinges = (lambda x, c: (x[0] == 0) & (x[1] == 0), lambda x, c: (x[0] == 2) & (x[1] == 1))
    assert_solves(elasticity(cubes((0, 0), (1, 1)), *three_hinges))


@pytest.mark.parametrize("size", [1e-9, 1, 1e6])
def test_the_verdict_depends_on_neither_units_nor_the_origin(size):
    points = np.array(list(itertools.product([0, 1], [0, 1])))[[0, 2, 3, 1]]
    mesh = sumac.Mesh(size * (points + 1000.0), [[0, 1, 2, 3]]).refine(1)
    space = sumac.Space(mesh, degree=2, components=2)
    options = {"parameters": {"lambda": 1e24 * size**3, "mu": 1e24 * size**3}}
    pinned = sumac.Constraints(space).fix_unknowns([0, 1])
    with pytest.raises(sumac.SolveError, match="free to rotate about an axis"):
        solve_unloaded(sumac.Operator(space, "elasticity", constraints=pinned, **options))
    held = sumac.Operator(space, "elasticity", constraints=pinned.fix_unknowns([2, 3]), **options)
    assert sumac.Solver(held).info.free_modes == 0


def test_mass_and_face_terms_hold_a_body_as_far_as_they_act():
    mesh = sumac.Mesh.box((2, 2), perturb=0.2)
    solid = elasticity(mesh)
    assert_solves(solid + 1e-3 * sumac.Operator(solid.space, "mass"))
    assert_solves(solid + sumac.Operator(solid.space, "mass", domain="faces", tag=1))
    physics = sumac.Physics(SPRING)
    below, beside = (
        sumac.Operator(solid.space, physics, domain="faces", tag=tag, parameters={"direction": direction})
        for tag, direction in ((3, [1, 2]), (1, [1e3, 0]))
    )
    assert_solves(solid + below + beside)
    sliding = sumac.Solver(solid + below)
    assert sliding.info.free_modes == 1
    with pytest.raises(sumac.SolveError, match="forces or their moments do not balance"):
        sliding.solve(load_of(solid, [1, 0]).apply())


def test_a_solver_follows_the_parameters_that_hold_a_body(space):
    robin = sumac.Operator(space, "mass", domain="faces")
    operator, b = sumac.Operator(space, "laplace") + robin, sumac.Operator(space, "load").apply()
    solver = sumac.Solver(operator, preconditioner="multigrid")
    want = solver.solve(b)
    robin.set_parameter("c", 0)
    solver.update()
    with pytest.raises(sumac.SolveError, match="sources do not balance") as failure:
        solver.solve(b)
    assert failure.value.result[:2] == ("incompatible data", 0)
    robin.set_parameter("c", 1)
    assert_allclose(solver.solve(b), want, atol=1e-8)


def test_periodic_pairs_and_hanging_nodes_hold_what_they_join():
    mesh = sumac.Mesh.box((3, 3))
    periodic = sumac.Space(mesh, degree=2, components=2, periodic=[(1, 2)])
    pinned = sumac.Constraints(periodic).fix_unknowns([0, 1])
    assert_solves(sumac.Operator(periodic, "elasticity", constraints=pinned))
    assert sumac.Solver(sumac.Operator(periodic, "elasticity")).info.free_modes == 2
    refined = mesh.adapt([0, 0, 0, 0, 1, 0, 0, 0, 0])
    assert_solves(elasticity(refined, left))
    with pytest.raises(sumac.SolveError, match=r"nothing holds the body .* free to rotate about an axis"):
        solve_unloaded(elasticity(refined, lambda x, c: (x == 0).all(axis=0)))


@pytest.mark.parametrize("form", ["matrix", *PRECONDITIONERS])
def test_each_floating_body_must_balance_and_then_has_its_own_constant(form):
    space = sumac.Space(cubes((0, 0), (2, 0)), degree=2)
    laplace, x = sumac.Operator(space, "laplace"), space.positions().T
    solver = (
        sumac.Solver(laplace.assemble()) if form == "matrix" else sumac.Solver(laplace, preconditioner=form)
    )
    with pytest.raises(sumac.SolveError, match=r"do not balance on the body .* one of 2 .* 100% of them"):
        solver.solve(load_of(laplace, lambda x: np.sign(1.5 - x[0])).apply())
    exact, weights = np.sin(x[0] + 2 * x[1]), load_of(laplace).apply()
    u = solver.solve(laplace @ exact)
    assert_allclose([u[x[0] < 1.5].sum(), u[x[0] > 1.5].sum()], 0, atol=1e-12)
    solver.set_means(u, weights, weights * exact)
    assert_allclose(u, exact, atol=1e-8)
    assert solver.info.free_modes == 2


def test_an_imbalance_is_dropped_only_on_request_and_is_reported(space):
    laplace = sumac.Operator(space, "laplace")
    b = load_of(laplace, lambda x: x[0] - 0.499).apply()
    for options in ({}, {"up_to_constant": True, "imbalance": 1e-3}):
        with pytest.raises(sumac.SolveError, match=r"0\.399% of them is left over"):
            sumac.Solver(laplace, **options).solve(b)
    for options in ({"up_to_constant": True}, {"imbalance": 0.005}):
        solver = sumac.Solver(laplace, **options)
        assert_allclose(laplace @ solver.solve(b), b - b.mean(), atol=1e-11)
        assert solver.imbalance == pytest.approx(b.sum() / abs(b).sum())


@pytest.mark.parametrize("preconditioner", ["jacobi", "multigrid"])
def test_a_free_solid_in_balance_is_solved_up_to_its_rigid_motions(preconditioner):
    solid = elasticity(cubes((0, 0, 0), (2, 0, 0)))
    solver = sumac.Solver(solid, up_to_constant=True, preconditioner=preconditioner)
    b = solid @ np.random.default_rng(1).standard_normal(solid.shape[0])
    assert_allclose(solid @ solver.solve(b), b, atol=1e-8)
    assert solver.info.free_modes == 12
    assert preconditioner == "jacobi" or solver.result.iterations < 20
    with pytest.raises(sumac.SolveError, match="moments do not balance"):
        solver.solve(load_of(solid, lambda x: [0.5 - x[2], 0, 0]).apply())


def test_an_operator_without_symmetry_is_not_held_to_sums_of_zero(space, x):
    flow = sumac.Operator(space, "advection_diffusion", parameters={"velocity": [3, 1]})
    with pytest.raises(sumac.SolveError, match="nothing holds the body"):
        solve_unloaded(flow, method="gmres")
    u = sumac.Solver(flow, method="gmres", up_to_constant=True, restart=90).solve(flow @ x)
    assert_allclose(u, x - x.mean(), atol=1e-7)


def test_newton_names_a_body_that_nothing_holds(root):
    space = sumac.Space(cubes((0, 0), (2, 0)), degree=2)
    fixed = fix_where(space, left)
    conduction = sumac.Operator(space, root / "examples/physics/conduction.c", constraints=fixed)
    with pytest.raises(sumac.SolveError, match="nothing holds the body from"):
        sumac.Newton(conduction - load_of(conduction), np.zeros(space.unknowns)).solve()
    floating = sumac.Operator(space, conduction.physics)
    residual, u = floating - load_of(floating, lambda x: x[1] - 0.5), np.ones(space.unknowns)
    for _ in range(2):
        sumac.Newton(residual, u).solve()
        assert abs(residual(u)).max() < 1e-11
    with pytest.raises(sumac.SolveError, match="do not balance"):
        sumac.Newton(floating - load_of(floating, lambda x: x[1] - 0.499), u).solve()
