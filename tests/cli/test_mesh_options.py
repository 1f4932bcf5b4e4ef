"""What every command does with its MESH, seen through `sumac info`."""

import pytest


def test_a_box_has_its_counts_and_tags(sumac):
    info = sumac.json("info", "box:2,3,4")
    assert (info["dim"], info["cells"], info["vertices"], info["geometry_degree"]) == (3, 24, 60, 1)
    assert (info["boundary_faces"], info["hanging_cells"], info["cell_tags"]) == (52, 0, {})
    assert info["boundary_tags"] == {"1": 12, "2": 12, "3": 8, "4": 8, "5": 6, "6": 6}
    assert info["volume"] == pytest.approx(1, rel=1e-14)


def test_a_box_may_have_no_cells(sumac):
    info = sumac.json("info", "box:0,2,2")
    assert (info["cells"], info["volume"]) == (0, 0)


@pytest.mark.parametrize("box", ["box:", "box:4", "box:2,2,", "box:2,2,2,2", "box:2x2", "box:2.5,2"])
def test_a_malformed_box_is_wrong_usage(sumac, box):
    assert "box:NX,NY" in sumac.misuse("info", box)


@pytest.mark.parametrize(
    "arguments",
    [
        "box:-1,2",
        "box:2000,2000,2000",
        "box:99999999999999999999,99999999999999999999",
    ],
)
def test_an_impossible_size_is_refused_with_the_boxs_name(sumac, arguments):
    assert arguments.split()[0] in sumac.refusal("info", *arguments.split())


@pytest.mark.parametrize("option", ["--perturb=1.5"])
def test_a_value_out_of_range_is_refused_with_the_range(sumac, option):
    assert "must be from 0 to" in sumac.refusal("info", "box:2,2", option)


def test_a_missing_file_is_refused_by_name(sumac, tmp_path):
    path = tmp_path / "100%s é.xdmf"
    assert str(path) in sumac.refusal("info", path)
