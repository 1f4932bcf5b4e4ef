"""What the manual says of the program, the API reference, the tutorial and the files."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("SUMAC_PROGRAM", ROOT / "build" / "sumac")
POISSON = os.environ.get("SUMAC_POISSON", ROOT / "build" / "examples" / "poisson")


def run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def test_the_programs_page_has_just_the_commands_and_options_of_its_help():
    page = (ROOT / "docs" / "program.md").read_text()
    overview = run(PROGRAM, "--help")
    commands = re.findall(r"^  (\w+) +[A-Z]", overview, re.M)
    assert commands == re.findall(r"^\| `(\w+)", page.split("\n\n")[2], re.M)
    helps = overview + "".join(run(PROGRAM, command, "--help") for command in commands)
    option = re.compile(r"--[a-z][a-z0-9-]*")
    assert set(option.findall(page)) == set(option.findall(helps))


def test_the_reference_describes_every_function():
    reference = run(sys.executable, ROOT / "tools" / "api_reference.py")
    entries = [entry.strip() for entry in re.split(r"^###? ", reference, flags=re.M)]
    titles = [entry.splitlines()[0] for entry in entries if not entry.endswith("```")]
    described = set(re.findall(r"\w+", " ".join(titles)))
    headers = "".join(header.read_text() for header in (ROOT / "include" / "sumac").glob("*.h"))
    functions = set(re.findall(r"^SUMAC_API [^(]*?(\w+)\(", headers, re.M))
    assert len(functions) > 100
    assert functions - described == set()


def test_the_tutorials_program_has_at_most_40_lines():
    assert len((ROOT / "examples" / "poisson.c").read_text().splitlines()) <= 40


def test_the_tutorials_program_writes_what_its_command_does(tmp_path):
    mesh, results = ROOT / "data" / "plate.xdmf", [tmp_path / "c.vtkhdf", tmp_path / "command.vtkhdf"]
    run(POISSON, mesh, results[0])
    run(PROGRAM, "solve", mesh, "--degree=4", "--rhs=1", "--dirichlet=x*y", "--output", results[1])
    with h5py.File(results[0]) as first, h5py.File(results[1]) as second:
        u, (x, y, _) = first["VTKHDF/PointData/u"][...], first["VTKHDF/Points"][...].T
        np.testing.assert_allclose(u, second["VTKHDF/PointData/u"], rtol=0, atol=1e-8)
    # u - x y is zero on the boundary, so it lies between 0 and the solution on the strip 0 < y < 1.
    assert np.all((u - x * y > -1e-9) & (u - x * y < y * (1 - y) / 2 + 1e-9))
    assert np.max(u - x * y) > 0.03


def test_a_plain_hdf5_file_needs_two_datasets(tmp_path):
    path = tmp_path / "part.h5"
    with h5py.File(path, "w") as file:
        file["points"] = [[0.0, 0], [1, 0], [2, 0], [0, 3], [1, 3], [2, 3]]  # [points][2 or 3]
        file["cells"] = [[0, 1, 4, 3], [1, 2, 5, 4]]  # [cells][nodes], in VTK's order
    assert json.loads(run(PROGRAM, "info", path, "--json"))["volume"] == pytest.approx(6)


def mix(value, place):
    z = (value + (place + 1) * 0x9E3779B97F4A7C15) % 2**64
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
    return z ^ z >> 31


def test_a_saved_vector_has_the_checksum_that_the_manual_defines():
    with h5py.File(ROOT / "tests" / "linalg" / "data" / "version1.h5") as file:
        bits, checksum = file["values"][...].view(np.uint64).tolist(), file["values"].attrs["checksum"]
    assert sum(mix(entry, i) for i, entry in enumerate(bits)) % 2**64 == int(checksum, 16)
