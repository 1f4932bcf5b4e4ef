"""PETSc and deal.II drive the installed library. Each client fails if it differs from its host."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

CLIENTS = Path(__file__).resolve().parents[2] / "examples" / "clients"

pytestmark = pytest.mark.skipif(
    not os.environ.get("SUMAC_TEST_FULL"), reason="PETSc and deal.II are left to ./dev test --full"
)


@pytest.fixture(scope="module")
def petsc_client(installed, tmp_path_factory):
    if subprocess.run(["pkg-config", "--exists", "PETSc"], check=False).returncode:
        pytest.skip("there is no PETSc")
    if not (installed.libdir / "libsumac_mpi.so").exists():
        pytest.skip("this build has no MPI")
    folder = tmp_path_factory.mktemp("petsc")
    shutil.copytree(CLIENTS / "petsc", folder / "source")
    installed.run("meson", "setup", "--werror", folder / "build", folder / "source")
    installed.run("ninja", "-C", folder / "build")
    return folder / "build" / "petsc_client"


@pytest.mark.parametrize(("ranks", "cells", "degree"), [(1, 4, 2), (2, 8, 1), (3, 5, 3), (4, 3, 4)])
def test_petsc_solves_with_our_shell_and_gets_its_own_result(installed, petsc_client, ranks, cells, degree):
    report = installed.run("mpirun", "-n", ranks, petsc_client, "-cells", cells, "-degree", degree)
    assert re.findall(r"^(\w+): differs", report, re.M) == ["product", "diagonal", "integral", "integral"]
    # The series for the integral of u over the unit cube gives 0.0201685.
    integrals = [float(number) for number in re.findall(r"the integral of u is (\S+)", report)]
    assert integrals == pytest.approx([0.0201685] * 2, rel=0.05 if degree == 1 else 0.005)


def test_dealii_matrix_agrees_with_our_apply_on_its_adaptive_meshes(installed, tmp_path):
    if not any(
        Path(root, "include/deal.II").is_dir()
        for root in (os.environ.get("DEAL_II_DIR", "/usr"), "/usr/local")
    ):
        pytest.skip("there is no deal.II")
    shutil.copytree(CLIENTS / "dealii", tmp_path / "source")
    installed.run("cmake", "-G", "Ninja", "-S", tmp_path / "source", "-B", tmp_path / "build")
    installed.run("cmake", "--build", tmp_path / "build")
    report = installed.run(tmp_path / "build" / "dealii_client")
    cases = re.findall(r"^(\d)D, degree (\d).* (\d+) with hanging faces, (\d+) with lone edges", report, re.M)
    assert [int(degree) for _, degree, _, _ in cases] == [1, 2, 3, 4, 5, 6, 1, 2, 3, 4]
    for dim, _, faces, edges in cases:
        assert int(faces) > 0
        assert (int(edges) > 0) == (dim == "3")
