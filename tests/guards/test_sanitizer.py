"""test_threads.c, with the library built under ThreadSanitizer."""

import os
import shutil
import subprocess

import pytest
from sources import ROOT

pytestmark = pytest.mark.skipif(not os.environ.get("SUMAC_TEST_FULL"), reason="it needs SUMAC_TEST_FULL")


def run(*command, **environment):
    result = subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, check=False
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stderr


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tsan")
    options = [
        "-Db_sanitize=thread",
        "-Db_lundef=false",
        "-Doptimization=0",
        "-Dkokkos=disabled",
        "-Dmpi=disabled",
    ]
    run("meson", "setup", folder, ROOT, *options)
    run("ninja", "-C", folder, "tests/test_guards_threads")
    yield folder
    shutil.rmtree(folder)


def check_threads(build, **environment):
    """OpenMP's runtime is not instrumented, so each thread works alone."""
    # GCC's sanitizer fails on the widest random addresses of Linux. A container may forbid turning them off.
    fixed = (
        ["setarch", "-R"] if subprocess.run(["setarch", "-R", "true"], check=False).returncode == 0 else []
    )
    environment |= {"OMP_NUM_THREADS": "1", "TEST_SOURCE_DIR": str(ROOT), "TSAN_OPTIONS": "verbosity=1"}
    output = run(*fixed, build / "tests/test_guards_threads", **environment)
    assert "Running under ThreadSanitizer" in output
    assert "WARNING: ThreadSanitizer" not in output


def test_threads_on_the_cpu_do_not_race(build):
    check_threads(build, SUMAC_TEST_BACKEND="cpu")


def test_threads_on_the_emulator_do_not_race(build):
    if not (build / "tests/emulator").exists():
        pytest.skip("this build has no CUDA")
    run("ninja", "-C", build, "tests/emulator/libemulator.so")
    emulator = str(build / "tests/emulator/libemulator.so")
    libraries = {f"SUMAC_{name}_LIBRARY": emulator for name in ("CUDA", "NVRTC", "CUSPARSE")}
    check_threads(build, SUMAC_TEST_BACKEND="cuda", SUMAC_CACHE_DIR=str(build / "cache"), **libraries)
