"""Builds of the last commit from a git URL and from the tarball. Their sources are gone before any use."""

import json
import shutil
import subprocess

import pytest
from hosts import (
    ROOT,
    build_with_cmake,
    build_with_meson,
    copy_host,
    full,
    global_symbols,
    of_build,
    run_host,
    run_poisson,
)

pytestmark = full

QUICK = ["-Doptimization=0", "-Dkokkos=disabled", "-Dtests=disabled"]


def run(*command):
    subprocess.run(command, check=True)


def clone(folder):
    if not (ROOT / ".git").exists():
        pytest.skip("the source tree is not a git checkout")
    run("git", "clone", "--quiet", "--depth=1", ROOT.as_uri(), folder)
    return folder


def install_and_remove(source, install_from, *options):
    run("meson", "setup", source / "build", source, *QUICK, *options)
    run("ninja", "-j2", "-C", source / "build")
    installed = install_from(source / "build")
    shutil.rmtree(source)
    return installed


def unpack(tarball, folder):
    folder.mkdir(parents=True)
    run("tar", "-xf", tarball, "-C", folder, "--strip-components=1")
    return folder


@pytest.fixture(scope="module")
def tarball(tmp_path_factory):
    source = clone(tmp_path_factory.mktemp("dist") / "source")
    run("meson", "setup", source / "build", source, *QUICK)
    run("meson", "dist", "-C", source / "build", "--no-tests", "--formats=gztar")
    (file,) = source.glob("build/meson-dist/*.tar.gz")
    return file


@pytest.fixture(scope="module")
def from_git(tmp_path_factory, install_from):
    source = clone(tmp_path_factory.mktemp("git") / "source")
    return install_and_remove(source, install_from, "-Ddefault_library=both", "--libdir=lib")


@pytest.fixture(scope="module")
def from_tarball(tmp_path_factory, install_from, tarball):
    source = unpack(tarball, tmp_path_factory.mktemp("tarball") / "source")
    return install_and_remove(source, install_from, "-Ddefault_library=static")


@pytest.fixture(params=["from_git", "from_tarball"])
def fresh(request):
    return request.getfixturevalue(request.param)


def links_shared_library(installed, program):
    return "libsumac.so" in installed.run("readelf", "--dynamic", program)


@pytest.mark.parametrize("ranks", [1, 2])
def test_the_program_reads_a_mesh_and_solves(fresh, tmp_path, ranks):
    launcher = [of_build("TEST_MPIRUN"), "-n", ranks] if ranks > 1 else []
    problem = ["plate.xdmf", "--degree", 3, "--dirichlet", "x+2*y", "--exact", "x+2*y", "--backend", "cpu"]
    report = json.loads(fresh.run(*launcher, "sumac", "solve", *problem, "--json", cwd=copy_host(tmp_path)))
    assert report["ranks"] == ranks
    assert report["iterations"] > 0
    assert report["l2_error"] < 1e-8 * report["solution_norm"]


def test_programs_link_through_pkg_config_and_cmake(fresh, tmp_path):
    copy_host(tmp_path)
    fresh.run("cc", "poisson.c", *fresh.flags("sumac"), "-o", "poisson", cwd=tmp_path)
    run_poisson(fresh, tmp_path, tmp_path / "poisson")
    build_with_cmake(fresh, tmp_path)
    run_host(fresh, tmp_path)
    has_shared = (fresh.libdir / "libsumac.so").exists()
    assert links_shared_library(fresh, tmp_path / "build/poisson") == has_shared


def test_pkg_config_links_the_archive_beside_a_shared_library(from_git, tmp_path):
    flags = [flag.replace("-lsumac", "-l:libsumac.a") for flag in from_git.flags("--static", "sumac")]
    from_git.run("cc", "poisson.c", *flags, "-o", "poisson", cwd=copy_host(tmp_path))
    assert not links_shared_library(from_git, tmp_path / "poisson")
    run_poisson(from_git, tmp_path, tmp_path / "poisson")


def test_cmake_links_the_archive_beside_a_shared_library(from_git, tmp_path):
    build_with_cmake(from_git, copy_host(tmp_path), "-Dsumac_USE_STATIC_LIBS=ON", "-DCMAKE_BUILD_TYPE=Debug")
    assert not links_shared_library(from_git, tmp_path / "build/poisson")
    run_host(from_git, tmp_path)


def test_the_archive_has_the_global_names_of_the_shared_library_and_no_more(from_git):
    names = global_symbols(from_git, from_git.libdir / "libsumac.a")
    assert names == global_symbols(from_git, from_git.libdir / "libsumac.so")
    assert all(name.startswith("sumac_") for name in names)


def test_a_host_with_the_archive_finds_the_module_for_mpi(from_tarball, tmp_path):
    mpirun = of_build("TEST_MPIRUN")
    flags = from_tarball.run("pkg-config", "--cflags", "--libs", "sumac").split()
    from_tarball.run("mpicc", "ranks.c", *flags, "-o", "ranks", cwd=copy_host(tmp_path))
    assert from_tarball.run(mpirun, "-n", 2, tmp_path / "ranks", "cpu")


def test_a_subproject_gives_the_library_and_the_physics_tool_alone(from_git, tarball, tmp_path):
    unpack(tarball, copy_host(tmp_path) / "subprojects/sumac")
    options = ["-Dsumac:kokkos=disabled", "-Dsumac:mpi=disabled", "-Ddebug=false"]
    build_with_meson(from_git, tmp_path, "--force-fallback-for=sumac", *options)
    run_host(from_git, tmp_path)
    assert "dissipation 45," in from_git.run(tmp_path / "build/by_generator")
    assert str(tmp_path) in from_git.run("ldd", tmp_path / "build/poisson")
    targets = json.loads((tmp_path / "build/meson-info/intro-targets.json").read_text())
    programs = [each["name"] for each in targets if each["subproject"] and each["type"] == "executable"]
    assert programs == ["sumac-physics"]
