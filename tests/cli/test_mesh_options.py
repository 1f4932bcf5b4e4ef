"""What every command does with its MESH, seen through `sumac info`."""

import pytest


def test_a_box_has_its_counts_and_tags(sumac):
    info = sumac.json("info", "box:2,3,4")
    assert (info["dim"], info["cells"], info["vertices"], info["geometry_degree"]) == (3, 24, 60, 1)
    assert (info["boundary_faces"], info["hanging_cells"], info["cell_tags"]) == (52, 0, {})
    assert info["boundary_tags"] == {"1": 12, "2": 12, "3": 8, "4": 8, "5": 6, "6": 6}
    assert info["volume"] == pytest.approx(1, rel=1e-14)


def test_refinement_keeps_the_area_and_tags_of_a_perturbed_box(sumac):
    info = sumac.json("info", "--refine", 2, "box:3,2", "--perturb=0.4")
    assert (info["dim"], info["cells"], info["vertices"]) == (2, 96, 117)
    assert info["boundary_tags"] == {"1": 8, "2": 8, "3": 12, "4": 12}
    assert info["volume"] == pytest.approx(1, rel=1e-14)


def test_a_box_may_have_no_cells(sumac):
    info = sumac.json("info", "box:0,2,2", "--refine", 1)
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
        "box:2,2,2 --refine 30",
    ],
)
def test_an_impossible_size_is_refused_with_the_boxs_name(sumac, arguments):
    assert arguments.split()[0] in sumac.refusal("info", *arguments.split())


@pytest.mark.parametrize("option", ["--refine=-1", "--perturb=1.5"])
def test_a_value_out_of_range_is_refused_with_the_range(sumac, option):
    assert "must be from 0 to" in sumac.refusal("info", "box:2,2", option)


def test_a_missing_file_is_refused_by_name(sumac, tmp_path):
    path = tmp_path / "100%s é.xdmf"
    assert str(path) in sumac.refusal("info", path)


def test_refine_where_splits_the_cells_whose_centre_is_positive(sumac):
    info = sumac.json("info", "box:2,2,2", "--refine-where", "x<0.5 && y<0.5 && z<0.5")
    assert (info["cells"], info["hanging_cells"]) == (15, 7)
    assert sumac.json("info", "box:2,2", "--refine-where=0.25-x")["cells"] == 4


def test_refine_where_repeats_after_refine_and_keeps_the_balance(sumac):
    # The second split touches two cells of the first level, which must follow.
    steps = ["--refine-where=x<0.5 && y<0.5", "--refine-where=x==0.375 && y==0.375"]
    info = sumac.json("info", "box:1,1", *steps, "--refine=1")
    assert info["cells"] == 4 + 3 + 3 + 2 * 3
    assert info["volume"] == pytest.approx(1, rel=1e-14)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x+", "bad expression"),
        ("", "bad expression"),
        ("r<1", "bad expression"),
        ("z", "there is no z"),
        ("x=0.25", "write '=='"),
        ("0,5-x", "expected 1 expression"),
        ("1/(x-0.25)", "at (0.25, 0.25) is not finite"),
    ],
)
def test_a_bad_expression_is_refused_with_its_option(sumac, text, words):
    message = sumac.refusal("info", "box:2,2", f"--refine-where={text}")
    assert "--refine-where" in message
    assert words in message
