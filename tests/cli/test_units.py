"""The program on parts whose numbers are extreme for float32."""

import h5py
import numpy as np
import pytest

SINGLE = ("--precision", "float32", "--backend", "cpu")


@pytest.fixture
def speck(tmp_path):
    """A cube of one nanometre, in metres."""
    with h5py.File(tmp_path / "speck.h5", "w") as file:
        square = [(0, 0), (1, 0), (1, 1), (0, 1)]
        file["points"] = 1e-9 * np.array([(*corner, z) for z in (0, 1) for corner in square])
        file["cells"] = [list(range(8))]
    return tmp_path / "speck.h5"


def test_an_error_whose_square_is_below_float32_is_measured(sumac, speck):
    report = sumac.json(
        "solve", speck, *SINGLE, "--degree", 2, "--rhs", 0, "--dirichlet", 0, "--exact", 1e-25
    )
    assert report["l2_error"] / (1e-25 * 1e-9**1.5) == pytest.approx(1)


@pytest.mark.parametrize("field", ["1e-14", "1e-25", "1e-50"])
def test_a_result_that_underflows_is_refused(sumac, speck, field):
    assert "too small for float32" in sumac.refusal(
        "apply", speck, *SINGLE, "--operator", "mass", "--field", field
    )


def test_a_true_zero_is_no_underflow(sumac, speck):
    assert sumac.json("apply", speck, *SINGLE, "--field", 0)["norm"] == 0
    assert sumac.json("apply", speck, *SINGLE, "--coefficient", 0)["norm"] == 0


@pytest.mark.parametrize(
    "options", ["--rhs 1e-13", "--rhs 1e-25", "--rhs 1e-50", "--rhs 1e-6 --coefficient 1e16"]
)
def test_a_solve_that_underflows_is_refused(sumac, speck, options):
    assert "too small for float32" in sumac.refusal("solve", speck, *SINGLE, "--degree", 2, *options.split())


def test_a_solution_of_zero_is_no_underflow(sumac, speck):
    assert sumac.json("solve", speck, *SINGLE, "--degree", 2, "--rhs", 0)["solution_norm"] == 0
