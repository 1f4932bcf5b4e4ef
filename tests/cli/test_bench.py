"""What `sumac bench` runs and reports. No test judges a time."""

import pytest

QUICK = ("--backend=cpu", "--seconds=0.001")


@pytest.mark.parametrize(
    ("problem", "options"),
    [
        ("bp1", "--operator=mass --points=5"),
        ("bp2", "--operator=mass --points=5 --components=3"),
        ("bp3", "--operator=laplace --points=5 --fix=all"),
        ("bp4", "--operator=laplace --points=5 --fix=all --components=3"),
        ("bp5", "--operator=laplace --quadrature=lobatto --fix=all"),
        ("bp6", "--operator=laplace --quadrature=lobatto --fix=all --components=3"),
    ],
)
def test_a_ceed_problem_is_its_operator(sumac, problem, options):
    common = ("bench", "box:3,2,2", "--perturb=0.2", "--degree=3", *QUICK)
    assert (
        sumac.json(*common, "--problem", problem)["checksum"]
        == sumac.json(*common, *options.split())["checksum"]
    )


def test_the_figures_fit_together(sumac):
    found = sumac.json("bench", "box:4,4,4", "--problem=bp3", "--degree=2", *QUICK)
    assert found["dofs"] == 9**3
    assert 0 < found["gdofs_min"] <= found["gdofs"] <= found["gdofs_max"]
    assert found["gdofs"] == pytest.approx(1e-9 * found["dofs"] / found["apply_seconds"])
    assert found["cells_per_second"] == pytest.approx(64 / found["apply_seconds"])
    assert found["setup_seconds"] > 0


@pytest.mark.parametrize("command", [("apply",), ("bench", "--seconds=0.001")])
def test_the_steps_add_up_to_the_first_result(sumac, command):
    found = sumac.json(*command, "box:4,4,4", "--shape=simplex")
    seconds = [found[f"{step}_seconds"] for step in ("mesh", "device", "input", "first_apply")]
    assert found["setup_seconds"] == pytest.approx(found["space_seconds"] + found["operator_seconds"])
    assert found["first_result_seconds"] == pytest.approx(sum(seconds) + found["setup_seconds"])
    assert min(seconds) > 0


def test_a_coefficient_that_varies_costs_its_bytes(sumac):
    """Each cell has 27 numbers, and its place in the data."""
    constant, varying = (
        sumac.json("bench", "box:4,4,4", "--degree=2", f"--coefficient={c}", *QUICK) for c in ("2", "2+x")
    )
    assert (varying["bytes_per_dof"] - constant["bytes_per_dof"]) * 9**3 >= 64 * (27 * 8 + 4) - 1e-6


def test_the_geometry_is_named_and_stored_geometry_costs_bytes(sumac):
    affine, multilinear, stored = (
        sumac.json("bench", "box:4,4,4", "--problem=bp5", "--degree=4", *QUICK, *options)
        for options in ([], ["--perturb=0.2"], ["--perturb=0.2", "--geometry=stored"])
    )
    assert [run["geometry"] for run in (affine, multilinear, stored)] == ["affine", "multilinear", "stored"]
    assert 16 < affine["bytes_per_dof"] < multilinear["bytes_per_dof"] < stored["bytes_per_dof"]
    assert stored["bytes_per_dof"] > 16 + 6 * 8 * 64 * 125 / 17**3
    assert stored["energy"] == pytest.approx(multilinear["energy"], rel=1e-12)


@pytest.mark.parametrize("mesh", ["box:0,0", "box:1,1", "box:1,1,1"])
@pytest.mark.parametrize("precision", ["float64", "float32"])
def test_the_smallest_meshes_pass_the_checks(sumac, mesh, precision):
    assert "GDoF/s" in sumac.text("bench", mesh, "--problem=bp4", "--precision", precision, *QUICK)


def test_each_field_can_have_its_own_degree(sumac, root):
    stokes = root / "tests/operator/physics/stokes.c"
    found = sumac.json("bench", "box:2,2,2", "--physics", stokes, "--degree=2", "--space=p=1", *QUICK)
    assert found["dofs"] == 3 * 5**3 + 3**3
    assert "NAME=DEGREE" in sumac.misuse("bench", "box:1,1", "--physics", stokes, "--space=p")
    assert "pressure" in sumac.refusal("bench", "box:1,1", "--physics", stokes, "--space=pressure=1")


def test_physics_that_is_not_symmetric_or_not_linear_passes_the_checks(sumac, root):
    advection = root / "src/physics/builtin/advection_diffusion.c"
    assert (
        sumac.json("bench", "box:3,3", "--physics", advection, "--parameter=velocity=y,1", *QUICK)["dofs"]
        == 16
    )
    solid = root / "tests/operator/physics/neo_hookean.c"
    assert sumac.json("bench", "box:3,3", "--physics", solid, *QUICK)["energy"] > 0


def test_the_check_finds_a_wrong_promise_of_linearity(sumac, root, tmp_path):
    path = tmp_path / "square.c"
    # With the position among its inputs, a kernel cannot put one matrix a cell in the physics' place.
    promises = "SUMAC_USES(position)\nSUMAC_PROPERTIES(linear)\n"
    path.write_text((root / "tests/operator/physics/square.c").read_text() + promises)
    assert "is not linear" in sumac.refusal("bench", "box:3,3", "--physics", path, *QUICK)


def test_a_problem_excludes_the_options_that_it_sets(sumac):
    assert "--points cannot be given with --problem" in sumac.misuse(
        "bench", "box:1,1", "--problem=bp1", "--points=3"
    )
