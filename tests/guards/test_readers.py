"""Each reader of mesh files, with each of its allocations failing in turn."""

import os
import subprocess
import sys

import pytest
from sources import ROOT

sys.path.append(str(ROOT / "tests/formats"))
from samples import SAMPLES, write_hdf

# Each writer's last sample has the most of its variants.
CHOSEN = (
    SAMPLES if os.environ.get("SUMAC_TEST_FULL") else {sample.writer: sample for sample in SAMPLES}.values()
)


def check_reading(path):
    program = os.environ["SUMAC_TEST_READERS"]
    result = subprocess.run([program, path], capture_output=True, text=True, check=False)
    if "this build has no netCDF" in result.stderr:
        pytest.skip("this build has no netCDF")
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize("sample", CHOSEN, ids=str)
def test_reader_survives_each_failing_allocation(sample, tmp_path):
    check_reading(sample.write(tmp_path / "mesh"))


def test_tags_of_an_unusual_name_are_not_lost_for_want_of_memory(tmp_path):
    write_hdf(tmp_path / "tags.h5", {"zone": [7]})
    (tmp_path / "mesh").write_text("""<Xdmf><Domain><Grid>
        <Geometry Type="XY"><DataItem Dimensions="4 2">0 0 1 0 1 1 0 1</DataItem></Geometry>
        <Topology Type="Quadrilateral"><DataItem Dimensions="1 4">0 1 2 3</DataItem></Topology>
        <Attribute Name="zone" Center="Cell"><DataItem Format="HDF">tags.h5:/zone</DataItem></Attribute>
        </Grid></Domain></Xdmf>""")
    check_reading(tmp_path / "mesh")
