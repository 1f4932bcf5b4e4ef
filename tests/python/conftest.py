"""PYTHONPATH finds the package, and SUMAC_LIBRARY the library; Meson sets both."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import sumac


@pytest.fixture(scope="session")
def root():
    """The source tree."""
    return Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def python():
    """Runs Python, which must succeed and be silent on standard error, and returns its output."""

    def run(*arguments, launcher=()):
        command = [*launcher, sys.executable, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    return run


@pytest.fixture(scope="session")
def space():
    """On the unit square, with 81 unknowns."""
    return sumac.Space(sumac.Mesh.box((4, 4), perturb=0.2), degree=2)


@pytest.fixture
def fixed(space):
    return sumac.Constraints(space).fix()


@pytest.fixture
def mass(space):
    return sumac.Operator(space, "mass")


@pytest.fixture
def laplace(space, fixed):
    return sumac.Operator(space, "laplace", constraints=fixed)


@pytest.fixture
def x(space):
    return np.random.default_rng(1).standard_normal(space.unknowns)
