"""Building and running the examples as a user's own project, in a folder outside the checkout."""

import os
import shutil
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]

full = pytest.mark.skipif(os.environ.get("SUMAC_TEST_FULL") != "1", reason="runs with ./dev test --full")


def of_build(variable):
    """What meson.build says about the build under test."""
    return os.environ.get(variable) or pytest.skip(f"this build does not set {variable}")


def tool(name):
    return shutil.which(name) or pytest.skip(f"there is no {name}")


def copy_host(folder, project="host"):
    shutil.copytree(HERE / project, folder, dirs_exist_ok=True)
    shutil.copytree(ROOT / "examples/physics", folder / "physics")
    for name in ["poisson.c", "own_physics.c", "ranks.c", "kokkos_host.cpp"]:
        shutil.copy(ROOT / "examples" / name, folder)
    for file in ROOT.glob("data/plate.*"):
        shutil.copy(file, folder)
    return folder


def build_with_cmake(installed, folder, *options):
    installed.run(tool("cmake"), "-S", folder, "-B", folder / "build", "-G", "Ninja", *options)
    installed.run("ninja", "-j2", "-C", folder / "build")


def build_with_meson(installed, folder, *options):
    installed.run("meson", "setup", folder / "build", folder, *options)
    installed.run("ninja", "-j2", "-C", folder / "build")


def run_poisson(installed, folder, program):
    installed.run(program, "plate.xdmf", "u.vtkhdf", cwd=folder)
    assert (folder / "u.vtkhdf").read_bytes().startswith(b"\x89HDF")


def run_host(installed, folder):
    """own_physics checks its own numbers. With no compiler to run, it must have its physics built in."""
    run_poisson(installed, folder, folder / "build/poisson")
    assert "dissipation 45," in installed.run(folder / "build/own_physics", SUMAC_CC="false")


def global_symbols(installed, library):
    listed = installed.run("nm", "-g" if library.suffix == ".a" else "-D", "-jC", "--defined-only", library)
    return {line for line in listed.splitlines() if line and not line.endswith(".o:")}
