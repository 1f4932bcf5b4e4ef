"""What the configuration finds."""

from pathlib import Path

import pytest
from hosts import ROOT, of_build


def test_the_kokkos_of_the_system_is_found_whatever_folder_sumac_installs_into(installed, tmp_path):
    library = Path(of_build("TEST_KOKKOS_LIBRARY"))
    if not library.is_relative_to("/usr/lib"):
        pytest.skip("this build does not use the Kokkos of the system")
    options = ["--libdir=elsewhere", "-Dkokkos=enabled", "-Dkokkos_root=/usr", "-Dtests=disabled"]
    assert f"yes, with {library}" in installed.run("meson", "setup", tmp_path, ROOT, *options)
