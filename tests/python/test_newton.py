"""Newton's method with no options, in any units, against closed forms and SciPy's direct solves."""

import numpy as np
import pytest
import sumac
from scipy.sparse.linalg import spsolve

KIRCHHOFF = """
#include <sumac/pointwise.h>
SUMAC_TRIAL(u, scalar, value, gradient)
SUMAC_TEST(v, scalar, gradient)
SUMAC_PARAMETER(unit, scalar)
SUMAC_PROPERTIES(only_2d)
SUMAC_POINTWISE(in, out) { out->grad_v = sumac_vec_scale(exp(in->u / in->unit), in->grad_u); }
"""


@pytest.fixture(scope="module")
def operator(root):
    """Takes a text or a name in tests/operator/physics. The operators stay, so each is compiled once."""
    made = []

    def make(name, fixed, **parameters):
        text = name if "\n" in name else (root / "tests/operator/physics" / f"{name}.c").read_text()
        made.append(sumac.Operator(fixed.space, text, constraints=fixed, parameters=parameters))
        return made[-1]

    return make


def bar(cells, length=1, metre=1, degree=2):
    upper = (length * metre, metre, metre)
    return sumac.Space(sumac.Mesh.box(cells, upper=upper), degree=degree, components=3)


def pulled(space, fixed=None, by=0):
    return (fixed or sumac.Constraints(space)).fix(1).fix(2, [by, 0, 0])


def with_values(fixed):
    u = np.zeros(fixed.space.unknowns)
    fixed.write(u)
    return u


def uniaxial(space, strain):
    return space.interpolate(lambda x: [strain * x[0], 0 * x[0], 0 * x[0]])


def cantilever(operator, name, traction, metre=1, **parameters):
    fixed = sumac.Constraints(bar((4, 1, 1), 4, metre)).fix(1)
    load = sumac.Operator(fixed.space, "load", constraints=fixed, domain="faces", tag=2)
    load.set_parameter("f", [0, 0, traction])
    return operator(name, fixed, **parameters) - load


def full_steps(residual, u, typical=1e-3):
    for _ in range(12):
        u = u - spsolve(residual.jacobian(u, typical=typical).assemble().to_scipy().tocsc(), residual(u))
    return u


def assert_close(u, right, share):
    assert np.abs(u - right).max() < share * np.abs(right).max()


@pytest.mark.parametrize("cells", [2, 40])
@pytest.mark.parametrize("strain", [0.3, -0.3])
def test_a_prescribed_displacement_takes_few_steps_on_any_mesh(operator, cells, strain):
    space = bar((cells, 1, 1))
    fixed = pulled(space, by=strain)
    u = with_values(fixed)
    result = sumac.Newton(operator("neo_hookean", fixed, **{"lambda": 0}), u).solve()
    assert result.reason == "converged"
    assert result.iterations <= 3
    assert_close(u, uniaxial(space, strain), 1e-8)
    assert (u[fixed.unknowns] == fixed.values).all()


@pytest.mark.parametrize("keeps_the_method", [True, False])
def test_each_load_step_starts_from_the_values_before(operator, keeps_the_method):
    space = bar((16, 1, 1))
    fixed = pulled(space)
    op, u = operator("neo_hookean", fixed, **{"lambda": 0}), with_values(fixed)
    newton = sumac.Newton(op, u)
    for strain in (-0.15, -0.3, 0.2, 0):
        pulled(space, fixed, strain).write(u)
        assert (newton if keeps_the_method else sumac.Newton(op, u)).solve().iterations <= 8
        assert np.abs(u - uniaxial(space, strain)).max() < 1e-8


def twisted(space, angle, fixed=None):
    def move(x):
        place = x[1] + 1j * x[2] - (0.5 + 0.5j)
        moved = (np.exp(1j * angle) - 1) * place
        return [0 * x[0], moved.real, moved.imag]

    return (fixed or sumac.Constraints(space)).fix(1).fix(2, move)


def test_a_quarter_turn_at_once_ends_where_small_turns_do(operator):
    space = bar((3, 2, 2))
    fixed = twisted(space, np.pi / 2)
    op, u, right = operator("neo_hookean", fixed), with_values(fixed), np.zeros(space.unknowns)
    sumac.Newton(op, u).solve()
    newton = sumac.Newton(op, right)
    for angle in np.linspace(0, np.pi / 2, 9)[1:]:
        twisted(space, angle, fixed).write(right)
        newton.solve()
    assert_close(u, right, 1e-8)


def test_a_failure_on_the_way_keeps_the_values_and_can_be_resumed(operator):
    fixed = twisted(bar((3, 2, 2)), np.pi / 2)
    op, u = operator("neo_hookean", fixed), with_values(fixed)
    with pytest.raises(sumac.SolveError, match="ran out of iterations"):
        sumac.Newton(op, u, max_iterations=2).solve()
    assert (u[fixed.unknowns] == fixed.values).all()
    assert sumac.Newton(op, u).solve().reason == "converged"
    assert np.linalg.norm(op(u)) < 1e-9


def test_plastic_bending_is_the_same_in_any_units(operator):
    residual = cantilever(operator, "plasticity", 24)
    right, residuals = full_steps(residual, np.zeros(residual.shape[1])), []
    for pascal, metre in [(1, 1), (1e6, 1e-3), (1e24, 1e6), (1e-24, 1e-9)]:
        u = np.zeros_like(right)
        problem = cantilever(operator, "plasticity", 24 * pascal, metre, unit=pascal)
        assert sumac.Newton(problem, u, monitor=lambda _, r: residuals.append(r)).solve().iterations <= 12
        assert_close(u / metre, right, 1e-8)
    assert max(residuals) > 2, "the residual has to rise on the way"


def test_a_yield_strain_far_below_the_usual_difference_is_found(operator):
    residual = cantilever(operator, "plasticity", 24)
    u = np.zeros(residual.shape[1])
    sumac.Newton(cantilever(operator, "plasticity", 24e-6, **{"yield": 250e-6}), u).solve()
    assert_close(1e6 * u, full_steps(residual, 0 * u), 1e-8)


def test_a_bar_on_rollers_is_pulled_past_its_yield(operator):
    space, strain = bar((12, 1, 1)), 0.02
    fixed = sumac.Constraints(space).fix(2, strain, components=[0])
    for axis in range(3):
        fixed.fix(1 + 2 * axis, components=[axis])
    u = with_values(fixed)
    sumac.Newton(operator("plasticity", fixed), u).solve()
    young = 9 / (3 / 80e3 + 1 / 160e3)
    stress = (strain + 250 / 2e3) / (1 / young + 1 / 2e3)
    across = (stress / 160e3 / 3 - strain) / 2
    assert_close(u, space.interpolate(lambda x: [strain * x[0], across * x[1], across * x[2]]), 1e-7)


@pytest.mark.parametrize(("unit", "metre"), [(1, 1e-9), (1e-12, 1), (1e20, 1e7)])
def test_values_and_gradients_each_get_a_step_of_their_size(operator, unit, metre):
    space = sumac.Space(sumac.Mesh.box((8, 1), upper=(metre, metre / 8)), degree=5)
    fixed = sumac.Constraints(space).fix(1).fix(2, unit)
    u = with_values(fixed)
    op = operator(KIRCHHOFF, fixed, unit=unit)
    assert sumac.Newton(op, u).solve().iterations <= 6
    assert_close(u, space.interpolate(lambda x: unit * np.log(1 + (np.e - 1) * x[0] / metre)), 1e-7)


def test_rounding_in_the_physics_ends_the_iteration_early(operator):
    residual = cantilever(operator, "neo_hookean", 1e-9)
    u = np.zeros(residual.shape[1])
    first = np.linalg.norm(residual(u))
    result = sumac.Newton(residual, u).solve()
    assert (result.reason, result.iterations < 6) == ("limited by rounding", True)
    assert result.residual == pytest.approx(np.linalg.norm(residual(u)) / first)
    assert_close(u, full_steps(residual, 0 * u, typical=1), 1e-5)
    with pytest.raises(sumac.SolveError, match="stopped by rounding") as failure:
        sumac.Newton(residual, 0 * u, tolerance=1e-10, accept_rounding=False).solve()
    assert failure.value.result.iterations < 6
    with pytest.warns(sumac.RoundingWarning, match="not the 1e-10 of the tolerance"):
        assert sumac.Newton(residual, 0 * u, tolerance=1e-10).solve() == result


@pytest.mark.parametrize("linear", [None, {"preconditioner": "multigrid"}])
def test_a_body_that_nothing_holds_is_named(operator, linear):
    fixed = sumac.Constraints(bar((2, 1, 1))).fix(1, components=[0]).fix(2, 0.1, components=[0])
    with pytest.raises(sumac.SolveError) as failure:
        sumac.Newton(operator("neo_hookean", fixed), with_values(fixed), linear=linear).solve()
    assert failure.value.result.reason == "not held"


@pytest.mark.parametrize(("name", "ratio"), [("stiff layer", 1e5), ("rubber", 1e4)])
def test_float32_ends_at_the_solution_and_not_just_at_a_small_residual(root, name, ratio):
    space = sumac.Space(sumac.Mesh.box((4, 4)), degree=2, components=2)
    fixed = sumac.Constraints(space).fix(1).fix(2, [0.1, 0])
    layer = {key: lambda x: 1 + ratio * (x[0] > 0.75) for key in ("lambda", "mu")}
    text = (root / "tests/operator/physics/neo_hookean.c").read_text()
    solutions = [with_values(fixed).astype(dtype) for dtype in (np.float64, np.float32)]
    for u in solutions:
        parameters = {"lambda": ratio} if name == "rubber" else layer
        residual = sumac.Operator(space, text, constraints=fixed, dtype=u.dtype, parameters=parameters)
        sumac.Newton(residual, u, linear={"preconditioner": "jacobi", "method": "cg"}).solve()
    assert_close(solutions[1], solutions[0], 2e-3)


def test_an_indefinite_jacobian_needs_no_options():
    space = sumac.Space(sumac.Mesh.box((4, 4)), degree=2)
    fixed = sumac.Constraints(space).fix()

    def term(physics, **parameters):
        return sumac.Operator(space, physics, constraints=fixed, parameters=parameters)

    residual = term(KIRCHHOFF, unit=1) - term("mass", c=35) - term("load")
    u = np.zeros(space.unknowns)
    sumac.Newton(residual, u).solve()
    assert_close(u, full_steps(residual, 0 * u, typical=1), 1e-8)


def test_the_multigrid_of_an_earlier_state_serves_past_a_loss_of_stability(operator):
    space = sumac.Space(sumac.Mesh.box((4, 4)), degree=3)
    fixed = sumac.Constraints(space).fix()
    load = sumac.Operator(space, "load", constraints=fixed)
    mass = sumac.Operator(space, "mass", constraints=fixed, parameters={"c": 15})
    residual, u = operator(KIRCHHOFF, fixed, unit=1) - mass - load, np.zeros(space.unknowns)
    newton = sumac.Newton(residual, u, linear={"preconditioner": "multigrid"})
    newton.solve()
    u[:] = space.interpolate(lambda x: -1.5 * np.sin(np.pi * x[0]) * np.sin(np.pi * x[1]))
    fixed.write(u)
    right = full_steps(residual, u, typical=1)
    assert np.linalg.eigvals(residual.jacobian(right).assemble().to_scipy().toarray()).real.min() < 0
    newton.solve()
    assert_close(u, right, 1e-8)
