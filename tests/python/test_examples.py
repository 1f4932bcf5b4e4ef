"""Each example checks its own result, but for the shortest."""

import os
import runpy
import subprocess

import h5py
import pytest
from numpy.testing import assert_allclose

ONE_RANK_FAILS = """
from mpi4py import MPI
import sumac
try:
    with sumac.Communicator(MPI.COMM_WORLD) as communicator:
        mesh = sumac.Mesh.box((4, 4))
        if communicator.rank == 1:
            raise KeyError("only here")
        mesh.partition(communicator)
except Exception as error:
    outcomes = MPI.COMM_WORLD.gather(f"{type(error).__name__} {'only here' in str(error)}")
if outcomes:
    print(*outcomes)
"""


@pytest.fixture
def mpirun():
    pytest.importorskip("mpi4py", reason="there is no mpi4py")
    if "SUMAC_MPIRUN" not in os.environ:
        pytest.skip("there is no MPI with METIS")
    return [os.environ["SUMAC_MPIRUN"], "-n", "2"]


def test_poisson_takes_ten_lines_and_agrees_with_the_program(python, root, tmp_path):
    example, mesh = root / "examples/poisson.py", root / "data/plate.xdmf"
    assert len(example.read_text().splitlines()) <= 10
    python(example, mesh, tmp_path / "python.vtkhdf")
    options = ["--degree", "4", "--rhs", "1", "--dirichlet", "x*y", "--output", tmp_path / "c.vtkhdf"]
    subprocess.run([os.environ["SUMAC_PROGRAM"], "solve", mesh, *options], check=True)
    with h5py.File(tmp_path / "python.vtkhdf") as ours, h5py.File(tmp_path / "c.vtkhdf") as theirs:
        assert_allclose(ours["VTKHDF/PointData/u"], theirs["VTKHDF/PointData/u"], atol=1e-8)


@pytest.mark.parametrize("name", ["with_scipy", "own_physics"])
def test_an_example_holds(root, name):
    assert runpy.run_path(root / f"examples/{name}.py")["u"].shape[0] > 0


def test_the_example_on_ranks_holds(python, root, mpirun):
    assert python(root / "examples/with_mpi.py", launcher=mpirun) == ""


def test_an_exception_on_one_rank_reaches_all(python, mpirun):
    assert python("-c", ONE_RANK_FAILS, launcher=mpirun) == "ArgumentError True KeyError True\n"
