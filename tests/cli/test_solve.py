"""sumac solve, against exact solutions."""

import json
import math
import os

import pytest

FULL = os.environ.get("SUMAC_TEST_FULL") == "1"
CPU = ("--backend", "cpu")
SMOOTH = ("--rhs", "5*sin(x+2*y)", "--dirichlet", "sin(x+2*y)", "--exact", "sin(x+2*y)")
SQUARE = [(0, 0), (1, 0), (1, 1), (0, 1)]
PRECONDITIONERS = ["none", "jacobi", "chebyshev", "multigrid"]


@pytest.mark.parametrize("degree", [1, 2, 3, 4])
def test_errors_fall_as_h_to_the_degree_plus_one(sumac, degree):
    problem = ("solve", "box:3,3", "--perturb", 0.2, "--degree", degree, "--tolerance", 1e-13, *SMOOTH, *CPU)
    coarse, fine = (sumac.json(*problem, "--refine", times)["l2_error"] for times in (2, 3))
    assert math.log2(coarse / fine) == pytest.approx(degree + 1, abs=0.1)


@pytest.mark.parametrize("refine", [1, 2, 3] if FULL else [1])
@pytest.mark.parametrize("degree", range(2, 9) if FULL else [2, 4, 7])
def test_multigrid_takes_at_most_twelve_iterations(sumac, degree, refine):
    found = sumac.json("solve", "box:5,4,4", "--perturb", 0.2, "--refine", refine, "--degree", degree, *CPU)
    assert 1 < found["iterations"] <= 12
    assert max(found["residual"], found["true_residual"]) <= 1e-10


@pytest.mark.parametrize("preconditioner", PRECONDITIONERS)
def test_a_solve_has_the_same_bits_on_any_number_of_threads(sumac, preconditioner):
    problem = ("solve", "box:4,4,4", "--refine", 1, "--refine-where", "x<0.3", "--degree", 2, *CPU)
    runs = [sumac.json(*problem, "--preconditioner", preconditioner, OMP_NUM_THREADS=n) for n in (1, 3)]
    assert runs[0]["checksum"] == runs[1]["checksum"]


@pytest.mark.parametrize("method", ["cg", "gmres"])
def test_values_and_fluxes_by_tag_give_a_polynomial(sumac, method):
    values = ("--dirichlet-on", "1=y^2", "--dirichlet-on", "3=x^2")
    fluxes = ("--neumann-on", "2=2", "--neumann-on", "4=2")
    data = ("--rhs", -4, "--exact", "x^2+y^2", "--method", method)
    assert sumac.json("solve", "box:3,4", "--degree", 2, *values, *fluxes, *data, *CPU)["l2_error"] < 1e-9


@pytest.mark.parametrize("preconditioner", PRECONDITIONERS)
def test_a_pure_neumann_problem_is_solved_up_to_its_constant(sumac, preconditioner):
    data = ("--components", 2, "--rhs", "-2,-4", "--exact", "x^2+7,2*x^2-1", "--neumann-on", "2=2,4")
    mesh = ("box:4,4", "--perturb", 0.2, "--refine", 2, "--degree", 2)
    assert sumac.json("solve", *mesh, *data, "--preconditioner", preconditioner, *CPU)["l2_error"] < 1e-9


def test_neumann_problems_without_a_solution_are_refused_by_name(sumac):
    assert "pure Neumann" in sumac.refusal("solve", "box:4,4", "--rhs", 1, "--neumann-on", "all=0", *CPU)
    assert "pure Neumann" in sumac.refusal(
        "solve", "box:4,4", "--operator", "elasticity", "--neumann-on", "2=1,0"
    )


@pytest.fixture
def two_squares(tmp_path):
    """A Gmsh file of two cells with a gap between them. The left side of the first has the tag 1."""
    points = [f"{4 * k + i + 1} {2 * k + x} {y} 0" for k in (0, 1) for i, (x, y) in enumerate(SQUARE)]
    elements = ["1 1 2 1 1 1 4", "2 3 2 5 5 1 2 3 4", "3 3 2 5 5 5 6 7 8"]
    lines = ["$MeshFormat", "2.2 0 8", "$EndMeshFormat", "$Nodes", "8", *points, "$EndNodes"]
    path = tmp_path / "two.msh"
    path.write_text("\n".join([*lines, "$Elements", "3", *elements, "$EndElements", ""]))
    return (path, "--refine", 2, "--degree", 3, *CPU)


def test_separate_bodies_must_each_be_held_or_each_balance(sumac, two_squares):
    assert "nothing holds the body from (2, 0) to (3, 1)" in sumac.refusal("solve", *two_squares, "--fix", 1)
    floating = ("solve", *two_squares, "--neumann-on", "all=0")
    assert "do not balance on the body" in sumac.refusal(*floating, "--rhs", "x<1.5?1:-1")
    assert sumac.json(*floating, "--rhs", "y-0.5", "--exact", "y^2/4-y^3/6+(x>1.5)")["l2_error"] < 1e-9
    one_fixed = ("solve", *two_squares, "--fix", 1, "--up-to-constant")
    assert sumac.json(*one_fixed, "--rhs", "x<1.5", "--exact", "x<1.5?x-x^2/2:7")["l2_error"] < 1e-9


def test_only_the_imbalance_that_quadrature_explains_is_dropped_unasked(sumac):
    problem = ("solve", "box:3,3", "--degree", 1, "--neumann-on", "all=0", *CPU)
    assert 1e-7 < sumac.json(*problem, "--rhs", "exp(3*x)-(exp(3)-1)/3")["imbalance"] < 1e-3
    assert "quadrature explains only" in sumac.refusal(*problem, "--rhs", "x-0.499")
    found = sumac.json(*problem, "--rhs", "x-0.499", "--imbalance", 0.01)
    assert found["imbalance"] == pytest.approx(0.001 / (13 / 54))


def test_a_steel_beam_is_solved_as_far_as_rounding_allows(sumac, tmp_path):
    points = [f"{i + 1} {x} {y / 100} 0" for i, (x, y) in enumerate(SQUARE)]
    path = tmp_path / "beam.msh"
    lines = [
        "$MeshFormat",
        "2.2 0 8",
        "$EndMeshFormat",
        "$Nodes",
        "4",
        *points,
        "$EndNodes",
        "$Elements",
        "2",
    ]
    path.write_text("\n".join([*lines, "1 1 2 1 1 1 4", "2 3 2 5 5 1 2 3 4", "$EndElements", ""]))
    steel = ("--operator", "elasticity", "--lambda", 1.2e11, "--mu", 8e10, "--rhs", "0,-7.7e4")
    problem = ("solve", path, "--refine", 1, "--degree", 3, "--fix", 1, *steel, *CPU)
    found = sumac.json(*problem)
    assert found["reason"] == "limited by rounding"
    assert 1e-10 < found["true_residual"] < 1e-4
    assert "stopped by rounding errors" in sumac.refusal(*problem, "--precision", "float32")


@pytest.mark.parametrize("physics", [None, "neo_hookean.c"])
def test_a_chosen_tolerance_gives_way_to_rounding_and_says_so(sumac, root, physics):
    solid = ("--physics", root / f"tests/operator/physics/{physics}", "--rhs", "0,0,0.1") if physics else ()
    problem = ("solve", "box:2,2,2", "--degree", 2, *solid, *CPU)
    done = sumac.run(*problem, "--tolerance", 1e-20, "--json")
    found = json.loads(done.stdout)
    assert (done.returncode, found["reason"]) == (0, "limited by rounding")
    assert f"is {found['residual']:.2g}, and not the 1e-20 of --tolerance: rounding" in done.stderr
    assert found["solution_norm"] == pytest.approx(sumac.json(*problem)["solution_norm"], rel=1e-8)
    assert "limited by rounding (1e-20 was wanted)" in sumac.run(*problem, "--tolerance", 1e-20).stdout


def test_a_zero_right_hand_side_gives_zero(sumac):
    found = sumac.json("solve", "box:4,4", "--degree", 3, "--rhs", 0, *CPU)
    assert (found["iterations"], found["solution_norm"]) == (0, 0)


@pytest.mark.parametrize("size", [1e-12, 1e12])
def test_the_tolerance_does_not_depend_on_the_units(sumac, size):
    data = ("--coefficient", size, "--dirichlet", "x*y", "--exact", "x*y")
    assert sumac.json("solve", "box:6,6", "--degree", 2, *data, *CPU)["l2_error"] < 1e-9


def test_float32_reaches_its_own_accuracy(sumac):
    found = sumac.json("solve", "box:6,6", "--degree", 4, "--precision", "float32", *SMOOTH, *CPU)
    assert found["l2_error"] < 1e-4


@pytest.mark.parametrize("preconditioner", PRECONDITIONERS)
def test_an_indefinite_operator_is_named(sumac, preconditioner):
    problem = ("solve", "box:8,8", "--degree", 2, "--operator", "helmholtz", "--coefficient", -100)
    assert "not positive definite" in sumac.refusal(*problem, "--preconditioner", preconditioner, *CPU)


def test_other_failures_are_named(sumac):
    problem = ("solve", "box:8,8", "--degree", 3, *CPU)
    assert "ran out of iterations" in sumac.refusal(*problem, "--max-iterations", 2)
    assert "NaN" in sumac.refusal(
        *problem, "--coefficient", 1e300, "--dirichlet", 1e300, "--preconditioner", "none"
    )
    assert "not finite" in sumac.refusal(*problem, "--rhs", "sqrt(x-2)")
    assert "nowhere" in sumac.refusal(*problem, "--dirichlet-on", "nowhere=1")
    assert "TAG=EXPR" in sumac.misuse(*problem, "--neumann-on", "2")
    assert "also fixed" in sumac.misuse(*problem, "--neumann-on", "2=1", "--fix", 2)


def test_a_physics_that_is_not_linear_is_solved_by_newton(sumac, root):
    scherk = "log(cos(y)/cos(x))"
    physics = ("--physics", root / "tests/operator/physics/minimal_surface.c", "--coefficient", 0)
    found = sumac.json(
        "solve", "box:4,4", "--degree", 4, *physics, "--dirichlet", scherk, "--exact", scherk, *CPU
    )
    assert found["l2_error"] < 1e-5
    assert 1 < found["iterations"] < found["linear_iterations"]


def test_bench_times_cg(sumac):
    found = sumac.json("bench", "box:4,4,4", "--problem", "bp3", "--degree", 3, "--seconds", 0.01, *CPU)
    assert found["cg_gdofs"] > 0
    assert found["cg_iterations"] >= 4
