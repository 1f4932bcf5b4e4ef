"""The installed program, in a prefix that has moved."""

import json
from pathlib import Path

import pytest
from hosts import ROOT, of_build

# For u = x + 2 y on the unit square, u . A u is 5 with the Laplace operator, and 45 with this conduction.
APPLY = ["sumac", "apply", "box:3,3", "--degree", "2", "--field", "x+2*y", "--json"]
CONDUCTION = ["--physics", ROOT / "examples/physics/conduction.c", "--parameter", "b=3"]


def test_no_installed_file_leads_back_to_the_build(installed, build_folder):
    for file in installed.prefix.rglob("*"):
        if file.is_file() and file.read_bytes().startswith(b"\x7fELF"):
            assert str(build_folder) not in installed.run("readelf", "--dynamic", file), file
        elif file.is_file() and file.suffix != ".a":
            assert not any(str(folder) + "/" in file.read_text() for folder in (ROOT, build_folder)), file


def test_physics_as_text_compiles_for_the_cpu(installed):
    report = json.loads(installed.run(*APPLY, *CONDUCTION, "--backend", "cpu"))
    assert report["energy"] == pytest.approx(45, rel=1e-12)


def test_physics_as_text_compiles_with_nvrtc(installed, tmp_path):
    driver = {"SUMAC_CUDA_LIBRARY": of_build("TEST_EMULATOR"), "SUMAC_EMULATOR_SKIP_LAUNCHES": 1}
    if not list(Path(of_build("TEST_TOOLKIT")).glob("lib*/**/libnvrtc.so*")):
        pytest.skip("the toolkit has no NVRTC")
    source = ROOT / "tests/install/create_on_gpu.c"
    installed.run("cc", source, *installed.flags("sumac"), "-o", tmp_path / "create")
    installed.run(tmp_path / "create", CONDUCTION[1], SUMAC_CACHE_DIR=tmp_path / "cache", **driver)
    assert any(b"sumac_cells" in file.read_bytes() for file in tmp_path.glob("cache/**/*") if file.is_file())


def test_the_modules_for_mpi_are_found(installed):
    report = json.loads(installed.run(of_build("TEST_MPIRUN"), "-n", 2, *APPLY, "--backend", "cpu"))
    assert (report["ranks"], report["energy"]) == (2, pytest.approx(5, rel=1e-12))


def test_the_module_for_kokkos_is_found(installed):
    of_build("TEST_KOKKOS_LIBRARY")
    report = json.loads(installed.run(*APPLY, "--backend", "kokkos:portable"))
    assert (report["backend"], report["energy"]) == ("kokkos", pytest.approx(5, rel=1e-12))
