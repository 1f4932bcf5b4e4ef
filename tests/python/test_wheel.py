"""The main job from an installed package, in a fresh environment outside the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile

import h5py
import pytest
import sumac

pytestmark = pytest.mark.skipif(
    os.environ.get("SUMAC_TEST_FULL") != "1", reason="it builds the library again; set SUMAC_TEST_FULL=1"
)
QUICK = ["--config-settings=setup-args=-Doptimization=0", "--no-cache-dir"]


def run(folder, *command):
    clean = {name: value for name, value in os.environ.items() if not name.startswith(("SUMAC_", "PYTHON"))}
    environment = clean | {"SUMAC_CACHE_DIR": str(folder / "cache")}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def pip(tmp_path):
    run(tmp_path, sys.executable, "-m", "venv", "venv")
    return lambda *arguments: run(tmp_path, "venv/bin/python", "-m", "pip", *arguments)


def check_main_job(root, folder):
    for name in ("examples/poisson.py", "examples/own_physics.py", "data/plate.xdmf", "data/plate.h5"):
        shutil.copy(root / name, folder)
    run(folder, "venv/bin/python", "poisson.py", "plate.xdmf", "u.vtkhdf")
    with h5py.File(folder / "u.vtkhdf") as file:
        excess = file["VTKHDF/PointData/u"][:].ravel() - file["VTKHDF/Points"][:, :2].prod(axis=1)
    # x y is harmonic, so the source adds a bump that is zero on the boundary.
    assert excess.max() > 0
    assert abs(excess.min()) < 1e-4 * excess.max()
    run(folder, "venv/bin/python", "own_physics.py")
    tetrahedra = "sumac.Space(sumac.Mesh.box((2, 2, 2), shape='tetrahedron'), 2)"
    volume = f"import sumac; print(sumac.Operator({tetrahedra}, 'load').apply().sum())"
    assert float(run(folder, "venv/bin/python", "-c", volume)) == pytest.approx(1)
    report = "import sumac, importlib.metadata as m; print(sumac._library._library._name, m.version('sumac'))"
    library, version = run(folder, "venv/bin/python", "-c", report).split()
    assert (library.startswith(str(folder)), version) == (True, sumac.__version__)


def test_the_main_job_runs_from_a_wheel(root, tmp_path, pip):
    pip("wheel", "--no-deps", *QUICK, root)
    (wheel,) = tmp_path.glob("sumac-*-abi3-*.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert {"sumac/py.typed", "sumac/libsumac.so"} <= names
    assert all(name.startswith("sumac/") and "__pycache__" not in name for name in names)
    pip("install", "--no-compile", wheel)
    check_main_job(root, tmp_path)


def test_the_main_job_runs_from_a_git_url(root, tmp_path, pip):
    if not (root / ".git").exists():
        pytest.skip("the source tree is not a git checkout")
    slim = [f"--config-settings=setup-args=-D{feature}=disabled" for feature in ("kokkos", "mpi")]
    pip("install", "--no-compile", *QUICK, *slim, f"git+{root.as_uri()}")
    check_main_job(root, tmp_path)
