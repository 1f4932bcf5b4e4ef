"""What the configuration finds."""

import subprocess
from pathlib import Path

import pytest
from hosts import ROOT, of_build


def test_the_kokkos_of_the_system_is_found_whatever_folder_sumac_installs_into(tmp_path):
    library = Path(of_build("TEST_KOKKOS_LIBRARY"))
    if not library.is_relative_to("/usr/lib"):
        pytest.skip("this build does not use the Kokkos of the system")
    options = ["--libdir=elsewhere", "-Dkokkos=enabled", "-Dkokkos_root=/usr", "-Dtests=disabled"]
    done = subprocess.run(
        ["meson", "setup", tmp_path, ROOT, *options], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"yes, with {library}" in done.stdout
