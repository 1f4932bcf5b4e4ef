"""Beside a mock of another launcher, MPI or METIS, and in an application with threads and handlers."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
MOCKS = Path(__file__).with_name("mocks")
PROGRAM = Path(os.environ.get("SUMAC_PROGRAM", "build/sumac")).resolve()
BUILD = PROGRAM.parent
HOST = [os.environ.get("SUMAC_MPIRUN", "mpirun"), "-n", "2", BUILD / "tests/ranks/test_ranks_host"]


def run(*command, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300, check=False)


def output(*command, **variables):
    done = run(*command, **variables)
    assert done.returncode == 0, done.stderr
    return done.stdout


def compile_c(target, *arguments):
    includes = [f"-I{folder}" for folder in (MOCKS, ROOT / "include", ROOT / "src")]
    flags = ["-D_GNU_SOURCE", "-fPIC", "-Werror=implicit-function-declaration", *includes]
    output("cc", *flags, *arguments, "-o", target)
    return target


@pytest.fixture
def plain_build(build_options):
    if build_options["b_sanitize"] not in ("none", []) or not (BUILD / "libsumac.so").exists():
        pytest.skip("the mocks need the shared library, without sanitizers")


def test_an_application_keeps_its_handlers_and_can_fork_and_save_from_two_threads(tmp_path):
    assert output(*HOST, tmp_path, SUMAC_MPI_MODULE=BUILD / "libsumac_mpi.so") == "32 cells, 0 signals\n"


@pytest.mark.usefixtures("plain_build")
def test_the_applications_own_metis_is_not_called(tmp_path):
    metis = compile_c(tmp_path / "libhost.so", "-shared", MOCKS / "metis.c")
    assert output(*HOST, LD_PRELOAD=metis) == "32 cells, 0 signals\n"


@pytest.mark.usefixtures("plain_build")
def test_a_64_bit_metis_in_the_place_of_ours_works_and_swallows_no_signal(tmp_path):
    words = output("objdump", "-p", BUILD / "libsumac_metis.so").split()
    names = [word for word in words if word.startswith("libmetis.so")]
    if not names:
        pytest.skip("METIS is linked statically, so nothing can take its place")
    metis = compile_c(tmp_path / names[0], "-shared", MOCKS / "metis.c", f"-Wl,-soname,{names[0]}")
    assert output(*HOST, LD_PRELOAD=metis) == "16 cells, 1 signals\n"


@pytest.mark.usefixtures("plain_build")
def test_another_mpi_is_refused_by_name_and_works_with_a_module_of_its_own(tmp_path):
    mpi = compile_c(tmp_path / "libmock.so", "-shared", MOCKS / "mpi.c")
    library = [BUILD / "libsumac.so", f"-Wl,-rpath,{BUILD}"]
    host = compile_c(tmp_path / "host", MOCKS / "mpi_host.c", mpi, *library)
    message = output(host)
    assert "the application uses Mock MPI 5" in message
    assert "SUMAC_MPI_MODULE" in message
    module = compile_c(tmp_path / "module.so", "-shared", ROOT / "src/comm/module_mpi.c", mpi)
    assert output(host, SUMAC_MPI_MODULE=module) == "1 rank, device buffers 1\n"


@pytest.fixture(scope="module")
def program_on_mock(tmp_path_factory):
    """A copy whose MPI, like any that does not know the launcher, finds one rank."""
    folder = tmp_path_factory.mktemp("program")
    mpi = compile_c(folder / "libmock.so", "-shared", MOCKS / "mpi.c")
    compile_c(folder / "libsumac_launch.so", "-shared", ROOT / "src/cli/launch_module.c", mpi)
    compile_c(folder / "libsumac_mpi.so", "-shared", ROOT / "src/comm/module_mpi.c", mpi)
    for library in BUILD.glob("libsumac.so.[0-9]"):
        shutil.copy(library, folder)
    return Path(shutil.copy(PROGRAM, folder))


@pytest.mark.parametrize(
    ("variables", "sign"),
    [
        ({"PMI_SIZE": 4}, "PMI_SIZE=4"),
        ({"OMPI_COMM_WORLD_SIZE": 2, "PMIX_RANK": 0}, "OMPI_COMM_WORLD_SIZE=2"),
        ({"PMIX_RANK": 0, "SLURM_STEP_NUM_TASKS": 8}, "SLURM_STEP_NUM_TASKS=8"),
        ({"PMIX_RANK": 3}, "PMIX_RANK=3"),
        ({"PMI_SIZE": 1, "SLURM_STEP_NUM_TASKS": 8}, None),
    ],
)
def test_the_launcher_of_another_mpi_is_refused(program_on_mock, variables, sign):
    done = run(program_on_mock, "info", "box:2,2", LD_LIBRARY_PATH=program_on_mock.parent, **variables)
    assert done.returncode == bool(sign), done.stderr
    if sign:
        assert sign in done.stderr
        assert "alone in Mock MPI 5" in done.stderr
        assert not done.stdout
