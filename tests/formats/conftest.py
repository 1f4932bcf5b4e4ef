"""The program's fixtures, and a view of the mesh that it reads from a file."""

import importlib.util
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
import pytest

specification = importlib.util.spec_from_file_location(
    "program", Path(__file__).parents[1] / "cli" / "conftest.py"
)
program = importlib.util.module_from_spec(specification)
specification.loader.exec_module(program)
sumac, root = program.sumac, program.root


@dataclass
class Converted:
    nodes: np.ndarray  # [cells][nodes][dim], in VTK's order
    cell_tags: np.ndarray | None
    side_tags: np.ndarray | None  # [cells][sides]


@pytest.fixture
def converted(sumac, tmp_path):
    def convert(path, *options):
        sumac.text("convert", path, tmp_path / "converted.xdmf", *options)
        with h5py.File(tmp_path / "converted.h5") as file:
            tags = [file[name][()] if name in file else None for name in ("cell_tags", "sumac_side_tags")]
            return Converted(file["points"][()][file["cells"][()]], *tags)

    return convert


@pytest.fixture(scope="session")
def has_netcdf(sumac, tmp_path_factory):
    path = tmp_path_factory.mktemp("probe") / "mesh"
    path.write_bytes(b"CDF")
    return "this build has no netCDF" not in sumac.refusal("info", path)


@pytest.fixture
def needs_netcdf(has_netcdf):
    if not has_netcdf:
        pytest.skip("this build has no netCDF")


@pytest.fixture
def path(tmp_path):
    """It has no suffix, since only the content may count."""
    return tmp_path / "mesh"
