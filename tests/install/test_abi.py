"""The record of the ABI against the headers and the libraries, and against planted changes."""

import re
import shutil
import subprocess
import sys

import pytest
from hosts import ROOT, global_symbols

RECORD = ROOT / "packaging/abi.txt"
LAST_OPTION = "} sumac_space_options;"


def abi(*arguments):
    command = [sys.executable, "-B", ROOT / "tools/abi.py", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def planted(folder, header, old, new):
    """The arguments for a copy of the headers with one change, and a copy of the record."""
    file = shutil.copytree(ROOT / "include", folder / "include") / "sumac" / header
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new, 1))
    return "--include", folder / "include", "--record", shutil.copy(RECORD, folder)


def functions(record):
    return set(re.findall(r"^FUNCTION\((\w+)", record.read_text(), re.MULTILINE))


def test_the_headers_keep_the_recorded_abi():
    done = abi("check")
    assert done.returncode == 0, done.stderr


@pytest.fixture(scope="module")
def library(installed):
    file = installed.libdir / "libsumac.so"
    return file if file.exists() else file.with_suffix(".a")


def test_the_record_is_that_of_this_soname(installed, library):
    if library.suffix == ".a":
        pytest.skip("this build has no shared library")
    (soname,) = re.findall(r"soname: \[(.*)\]", installed.run("readelf", "--dynamic", library))
    assert f" {soname} " in RECORD.read_text().splitlines()[0]


def test_the_library_exports_the_functions_of_the_headers_and_nothing_else(installed, library, tmp_path):
    record = shutil.copy(RECORD, tmp_path / "abi.txt")
    assert abi("update", "--record", record).returncode == 0
    assert functions(RECORD) <= functions(record)
    assert global_symbols(installed, library) == functions(record) - {"sumac_kokkos_get_shim"}


def test_the_modules_export_only_names_of_sumac(installed):
    modules = list(installed.libdir.glob("libsumac_*.so"))
    if not modules:
        pytest.skip("this build has no modules")
    for module in modules:
        names = global_symbols(installed, module)
        # src/kernels/kokkos/exports.map says why.
        variables = {name for name in names if re.fullmatch(r"(guard variable for )?Kokkos::.*::\w+", name)}
        assert names
        assert all(name.startswith("sumac_") for name in names - variables), module


@pytest.mark.parametrize(
    ("header", "old", "new", "named"),
    [
        ("device.h", "sumac_device_wait(", "sumac_device_finish(", "sumac_device_wait"),
        ("mesh.h", "int times", "int64_t times", "sumac_mesh_refine has another type"),
        (
            "mesh.h",
            "void sumac_mesh_destroy",
            "int sumac_mesh_destroy",
            "sumac_mesh_destroy has another type",
        ),
        ("base.h", "SUMAC_ERROR_MESH = 3", "SUMAC_ERROR_MESH = 30", "SUMAC_ERROR_MESH has another value"),
        ("base.h", "int32_t sumac_index", "uint32_t sumac_index", "sumac_index is another type"),
        ("mask.h", "(64U <<", "(128U <<", "SUMAC_MASK_EDGE(0) has another value"),
        ("space.h", "int degree;", "int family; int degree;", "sumac_space_options.degree has moved"),
        ("space.h", "int degree;", "float degree;", "sumac_space_options.degree has another type"),
        ("operator.h", "} sumac_field;", "int more; } sumac_field;", "sumac_field has another size"),
        ("solver.h", "double residual, void", "float residual, void", "sumac_monitor is another type"),
        ("compiled/physics.h", "loops[2][2]", "loops[2][3]", "sumac_physics.loops has another type"),
    ],
)
def test_a_break_is_caught_and_not_recorded(tmp_path, header, old, new, named):
    done = abi("update", *planted(tmp_path, header, old, new))
    assert done.returncode == 1
    assert named in done.stderr
    assert (tmp_path / "abi.txt").read_text() == RECORD.read_text()


@pytest.mark.parametrize(
    ("header", "old", "new", "recorded"),
    [
        (
            "space.h",
            "SUMAC_END_C",
            "SUMAC_API int sumac_more(void);\nSUMAC_END_C",
            "FUNCTION(sumac_more, int (void))",
        ),
        ("space.h", LAST_OPTION, "double more;\n" + LAST_OPTION, "FIELD(sumac_space_options, more, "),
        ("base.h", "SUMAC_OK = 0,", "SUMAC_OK = 0, SUMAC_MORE = 99,", "VALUE(SUMAC_MORE, 99)"),
    ],
)
def test_an_addition_passes_and_is_recorded(tmp_path, header, old, new, recorded):
    arguments = planted(tmp_path, header, old, new)
    assert abi("update", *arguments).returncode == 0
    assert recorded in (tmp_path / "abi.txt").read_text()
    assert abi("check", *arguments).returncode == 0
