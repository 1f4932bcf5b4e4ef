"""Solvers, and Python functions inside them."""

import signal

import numpy as np
import pytest
import scipy.sparse.linalg
import sumac
from numpy.testing import assert_allclose


@pytest.mark.parametrize("method", ["cg", "gmres"])
@pytest.mark.parametrize("preconditioner", ["none", "jacobi", "chebyshev", "multigrid"])
def test_a_solve_undoes_an_apply(laplace, x, method, preconditioner):
    history = []
    solver = sumac.Solver(
        laplace, method=method, preconditioner=preconditioner, monitor=lambda *step: history.append(step)
    )
    assert_allclose(solver.solve(laplace @ x), x, atol=1e-7)
    assert solver.result.reason == "converged"
    assert history[-1] == (solver.result.iterations, solver.result.residual)
    assert (solver.info.levels > 0) == (preconditioner == "multigrid")


def test_a_solver_follows_an_update_and_takes_a_guess(laplace, x):
    solver = sumac.Solver(laplace, preconditioner="jacobi", initial_guess=True)
    laplace.set_parameter("c", 5)
    solver.update()
    assert_allclose(solver.precondition(x), x / laplace.diagonal())
    solver.solve(laplace @ x, out=x)
    assert solver.result.iterations == 0
    with pytest.raises(sumac.ArgumentError, match="needs out"):
        solver.solve(x)


def test_an_exact_preconditioner_in_python_leaves_one_iteration(mass, x):
    matrix = mass.assemble()
    factors, seen = scipy.sparse.linalg.splu(matrix.to_scipy().tocsc()), []
    solver = sumac.Solver(matrix, preconditioner=lambda r: seen.append(r) or factors.solve(r))
    assert_allclose(solver.solve(mass @ x), x)
    assert solver.result.iterations == 1
    del solver
    assert_allclose(factors.solve(seen[0]) / x, factors.solve(seen[0])[0] / x[0])


def test_a_failed_solve_has_its_result_and_iterate(laplace, x):
    with pytest.raises(sumac.SolveError, match="CG was stopped by its monitor at iteration 3") as failure:
        sumac.Solver(laplace, monitor=lambda iteration, _: iteration == 3).solve(x)
    assert failure.value.result[:2] == ("stopped", 3)
    free = np.delete(np.arange(81), laplace.constraints.unknowns)
    residual = np.linalg.norm((x - laplace @ failure.value.x)[free]) / np.linalg.norm(x[free])
    assert failure.value.result.residual == pytest.approx(residual)


@pytest.mark.parametrize("role", ["monitor", "preconditioner"])
def test_an_exception_in_a_callback_propagates_once(space, laplace, x, role):
    errors = [KeyError("first"), KeyError("second")]

    def function(*arguments):
        if errors:
            raise errors.pop(0)
        return arguments[0] if role == "preconditioner" else None

    with pytest.raises(KeyError, match="first"):
        sumac.solve(laplace, sumac.Operator(space, "load"), **{role: function})
    solver = sumac.Solver(laplace, **{role: function})
    with pytest.raises(KeyError, match="second"):
        solver.solve(x)
    assert_allclose(solver.solve(laplace @ x), x, atol=1e-7)


def test_control_c_stops_a_monitored_solve(laplace, x):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    steps = []
    with pytest.raises(KeyboardInterrupt):
        sumac.Solver(
            laplace, monitor=lambda i, _: steps.append(i) or signal.raise_signal(signal.SIGINT)
        ).solve(x)
    assert steps == [0]
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler


def test_newton_takes_loads_monitors_and_a_jacobian(root, space):
    fixed = sumac.Constraints(space).fix(value=lambda x: x[0])
    conduction = sumac.Operator(space, root / "examples/physics/conduction.c", constraints=fixed)
    residual = conduction - sumac.Operator(
        space, "load", constraints=fixed, parameters={"f": lambda x: -2 * x[0]}
    )
    u, steps = np.zeros(81), []
    fixed.write(u)
    with pytest.raises(sumac.SolveError, match="ran out of iterations") as failure:
        sumac.Newton(residual, u, max_iterations=1).solve()
    assert failure.value.x is u
    newton = sumac.Newton(residual, u, jacobian=residual.jacobian(u), monitor=lambda i, _: steps.append(i))
    assert newton.solve().iterations == steps[-1] > 0
    assert_allclose(u, space.positions()[:, 0], atol=1e-8)


def test_a_solver_refuses_to_run_inside_itself(laplace, x):
    solver = sumac.Solver(laplace, method="gmres", monitor=lambda *_: solver.solve(x))
    with pytest.raises(sumac.ArgumentError, match="from within"):
        solver.solve(x)


@pytest.mark.parametrize(
    ("options", "kind", "message"),
    [
        ({"rtol": 1e-3}, TypeError, "no option 'rtol'"),
        ({"method": "minres"}, sumac.ArgumentError, "not a known method"),
        ({"tolerance": 2}, sumac.ArgumentError, "between 0 and 1"),
        ({"monitor": 1}, TypeError, "must be a function"),
        ({"preconditioner": lambda r: r[1:]}, sumac.ArgumentError, "result has 80 entries"),
        ({"preconditioner": lambda r: None}, TypeError, "result must be an array"),
    ],
)
def test_bad_options_are_refused(laplace, x, options, kind, message):
    with pytest.raises(kind, match=message):
        sumac.Solver(laplace, **options).solve(x)


def test_one_call_solves_for_several_fields(root):
    """Poiseuille flow under a body force, with the pressure up to its constant, or fixed at one point."""
    mesh = sumac.Mesh.box((2, 2))
    velocities, pressures = sumac.Space(mesh, degree=2, components=2), sumac.Space(mesh)
    walls = sumac.Constraints(velocities).fix(value=lambda x: [x[1] * (1 - x[1]), 0])
    pinned = sumac.Constraints(pressures).fix_unknowns([0], [7.0])
    physics = sumac.Physics(root / "tests/operator/physics/stokes.c")
    force = sumac.Operator(velocities, "load", constraints=walls, parameters={"f": [5, 0]})
    u = velocities.interpolate(lambda x: [x[1] * (1 - x[1]), 0])
    p = pressures.interpolate(lambda x: 3 * x[0])
    for field, pressure in ((pressures, p - p.mean()), ((pressures, pinned), p - p[0] + 7)):
        stokes = sumac.Operator(velocities, physics, constraints=walls, fields={"p": field})
        found = sumac.solve(1.0 * stokes, force, method="gmres", preconditioner="jacobi", restart=100)
        assert_allclose(found, np.concatenate([u, pressure]), atol=1e-7)


@pytest.mark.parametrize("assembled", [False, True])
def test_products_take_blocks_of_any_order_and_strides(space, assembled):
    operator = sumac.Operator(space, "advection_diffusion", parameters={"velocity": [3, 1]})
    dense = operator.assemble().to_scipy().toarray()
    system = operator.assemble() if assembled else operator
    whole = np.random.default_rng(1).standard_normal((162, 6))
    for block in (whole[:81], whole[::2, ::-2], whole[:81, :1], np.asfortranarray(whole[:81])):
        assert_allclose(system @ block, dense @ block, atol=1e-12)
        assert_allclose(system.T @ block, dense.T @ block, atol=1e-12)
        assert_allclose(system.H @ block, dense.T @ block, atol=1e-12)
        assert_allclose(block.T @ system, block.T @ dense, atol=1e-12)
    assert_allclose(system.matvec(whole[::2, 1]), dense @ whole[::2, 1], atol=1e-12)
    assert_allclose(system.rmatvec(whole[::2, 1]), dense.T @ whole[::2, 1], atol=1e-12)


def test_scipy_finds_the_eigenvalues_of_a_square_and_none_for_its_fixed_unknowns():
    space = sumac.Space(sumac.Mesh.box((4, 4)), degree=3)
    fixed = sumac.Constraints(space).fix()
    K = sumac.Operator(space, "laplace", constraints=fixed)
    M = sumac.Operator(space, "mass", constraints=fixed, fixed_diagonal="zero")
    solver = sumac.Solver(K, preconditioner="multigrid")
    inverse = scipy.sparse.linalg.LinearOperator(K.shape, solver.solve, dtype=K.dtype)
    values, modes = scipy.sparse.linalg.eigsh(K, k=3, M=M, sigma=0, OPinv=inverse)
    assert_allclose(values, np.pi**2 * np.array([2, 5, 5]), rtol=1e-3)
    assert_allclose(modes[fixed.unknowns], 0, atol=1e-10)

    guess = np.random.default_rng(1).standard_normal((space.unknowns, 3))
    guess[fixed.unknowns] = 0
    values, modes = scipy.sparse.linalg.lobpcg(
        K, guess, B=M, M=solver.preconditioner, largest=False, maxiter=100
    )
    assert_allclose(values, np.pi**2 * np.array([2, 5, 5]), rtol=1e-3)


def test_time_steps_keep_a_steady_state_with_boundary_values(space):
    fixed, dt = sumac.Constraints(space).fix(value=1.0), 0.01
    explicit = sumac.Operator(space, "mass") - dt / 2 * sumac.Operator(space, "laplace")
    mass, laplace = (sumac.Operator(space, name, constraints=fixed) for name in ("mass", "laplace"))
    implicit = mass + dt / 2 * laplace
    solver, u = sumac.Solver(implicit, preconditioner="jacobi"), np.ones(space.unknowns)
    for _ in range(20):
        b = explicit @ u
        fixed.write(u)
        implicit.lift(u, b)
        solver.solve(b, out=u)
    assert_allclose(u, 1, atol=1e-9)
