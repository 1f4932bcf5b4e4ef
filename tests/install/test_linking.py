"""Programs that are built against the installed library."""

import shlex

import pytest
from hosts import (
    ROOT,
    build_with_cmake,
    build_with_meson,
    copy_host,
    full,
    of_build,
    run_host,
    run_poisson,
    tool,
)

STRICT = ["-Wall", "-Wextra", "-Wshadow", "-pedantic-errors", "-Werror", "-fsyntax-only"]
LANGUAGES = pytest.mark.parametrize(
    "compiler",
    [["cc", "-xc", "-std=c11", "-Wstrict-prototypes"], ["c++", "-xc++", "-std=c++17"]],
    ids=["c", "c++"],
)


def includers(folder, names):
    """A file for each header, which includes it twice."""
    for number, name in enumerate(names):
        file = folder / f"{number}.c"
        file.write_text(f"#include <{name}>\n" * 2 + "typedef int not_empty;\n")
        yield file


@LANGUAGES
def test_each_header_compiles_alone(installed, tmp_path, compiler):
    tool(compiler[0])
    public = {file.relative_to(ROOT / "include") for file in (ROOT / "include").rglob("*.h")}
    names = sorted(name for name in public if name.name != "mpi.h")
    installed.run(*compiler, *STRICT, f"-I{installed.prefix}/include", *includers(tmp_path, names))


@LANGUAGES
def test_the_header_for_mpi_compiles_alone(installed, tmp_path, compiler):
    of_build("TEST_MPIRUN")
    flags = ["-DOMPI_SKIP_MPICXX", f"-I{installed.prefix}/include"]
    installed.run("mpi" + compiler[0], *compiler[1:], *STRICT, *flags, *includers(tmp_path, ["sumac/mpi.h"]))


def test_a_program_links_through_pkg_config(installed, tmp_path):
    copy_host(tmp_path)
    installed.run("cc", "poisson.c", *installed.flags("sumac"), "-o", "poisson", cwd=tmp_path)
    run_poisson(installed, tmp_path, tmp_path / "poisson")


def test_programs_link_through_cmake(installed, tmp_path):
    build_with_cmake(installed, copy_host(tmp_path), "-DCMAKE_BUILD_TYPE=Debug")
    run_host(installed, tmp_path)


def test_programs_link_through_meson(installed, tmp_path):
    build_with_meson(installed, copy_host(tmp_path))
    run_host(installed, tmp_path)


def test_cmake_refuses_what_the_installation_is_not(installed, tmp_path):
    requests = {"": 1, "0.0.1": 1, "0.1...<1": 1, "0.999": 0, "99": 0, "0...<0.1": 0, "COMPONENTS absent": 0}
    lines = ["cmake_minimum_required(VERSION 3.19)", "project(host C)"]
    for request in requests:
        lines += [f"find_package(sumac {request} QUIET)", 'message(STATUS "found ${sumac_FOUND}")']
    (tmp_path / "CMakeLists.txt").write_text("\n".join(lines))
    output = installed.run(tool("cmake"), "-S", tmp_path, "-B", tmp_path / "build", "-G", "Ninja")
    answers = [line.split()[-1] for line in output.splitlines() if line.startswith("-- found ")]
    assert [answer in ("1", "TRUE") for answer in answers] == [bool(found) for found in requests.values()]


@pytest.fixture
def kokkos():
    """The flags and the library of a Kokkos that needs no more than those."""
    flags, library = of_build("TEST_KOKKOS_FLAGS"), of_build("TEST_KOKKOS_LIBRARY")
    if "--extended-lambda" in flags:
        pytest.skip("this Kokkos needs nvcc")
    return flags + " -fopenmp", library


@full
def test_the_header_for_kokkos_compiles_alone(installed, tmp_path, kokkos):
    flags = shlex.split(kokkos[0] + " " + installed.run("pkg-config", "--cflags", "sumac-kokkos"))
    installed.run("c++", "-xc++", *STRICT, *flags, *includers(tmp_path, ["sumac/kokkos.hpp"]))


@full
def test_a_kokkos_code_builds_portable_kernels_of_its_own(installed, tmp_path, kokkos):
    options = ["-DCMAKE_BUILD_TYPE=Debug", f"-DCMAKE_CXX_FLAGS={kokkos[0]}", f"-DKOKKOS={kokkos[1]}"]
    build_with_cmake(installed, copy_host(tmp_path, "kokkos_host"), *options)
    assert "portable" in installed.run(tmp_path / "build/kokkos_host")
