"""Blocks that touch, coincide or overlap, as the program meets them in a file."""

import itertools

import pytest

ENDS = ("--dirichlet-on", "left=0", "--dirichlet-on", "right=2", "--exact", "x", "--backend", "cpu")


@pytest.fixture
def blocks(tmp_path):
    """Writes unit squares (x, y, cells along each axis) that share no point. x = 0 and x = 2 are tagged."""

    def write(*squares):
        points, elements = [], []
        for x, y, n in squares:
            first = len(points) + 1
            points += [f"{x + i / n} {y + j / n} 0" for j in range(n + 1) for i in range(n + 1)]
            for j, i in itertools.product(range(n), repeat=2):
                k = first + j * (n + 1) + i
                elements.append(f"3 2 9 9 {k} {k + 1} {k + n + 2} {k + n + 1}")
                if x == 0 and i == 0:
                    elements.append(f"1 2 1 1 {k} {k + n + 1}")
                if x == 1 and i == n - 1:
                    elements.append(f"1 2 2 2 {k + 1} {k + n + 2}")
        lines = ["$MeshFormat", "2.2 0 8", "$EndMeshFormat"]
        lines += ["$PhysicalNames", "2", '1 1 "left"', '1 2 "right"', "$EndPhysicalNames"]
        for title, rows in (("Nodes", points), ("Elements", elements)):
            lines += [f"${title}", str(len(rows)), *(f"{k} {row}" for k, row in enumerate(rows, 1))]
            lines.append(f"$End{title}")
        path = tmp_path / "blocks.msh"
        path.write_text("\n".join(lines) + "\n")
        return path

    return write


def test_info_counts_bodies_and_coincident_faces(sumac, blocks):
    path = blocks((0, 0, 2), (1, 0, 2))
    keys = ("bodies", "coincident_faces", "coincident_position", "merged_faces", "vertices")
    apart, merged = sumac.json("info", path), sumac.json("info", path, "--coincident", "merge")
    assert [apart[key] for key in keys] == [2, 2, [1, 0.25], 0, 18]
    assert [merged[key] for key in keys] == [1, 0, None, 2, 15]
    assert "2 pairs, the first at (1, 0.25)" in sumac.text("info", path)
    assert sumac.json("info", "box:2,2", "--refine", 1)["bodies"] == 1


def test_solve_asks_what_coincident_faces_mean(sumac, blocks):
    message = sumac.refusal("solve", blocks((0, 0, 2), (1, 0, 2)), *ENDS)
    for words in ("(1, 0.25)", "2 separate bodies", "--coincident crack", "--coincident merge"):
        assert words in message


@pytest.mark.parametrize("cells", [2, 4])
def test_merged_blocks_carry_the_linear_solution(sumac, blocks, cells):
    path = blocks((0, 0, 2), (1, 0, cells))
    assert sumac.json("solve", path, *ENDS, "--coincident", "merge", "--refine", 1)["l2_error"] < 1e-8


def test_crack_leaves_each_block_at_its_own_value(sumac, blocks):
    report = sumac.json("solve", blocks((0, 0, 2), (1, 0, 2)), *ENDS, "--coincident", "crack")
    assert report["l2_error"] == pytest.approx((2 / 3) ** 0.5)


def test_touching_bodies_need_no_choice(sumac, blocks):
    report = sumac.json("solve", blocks((0, 0, 2), (1, 0.25, 2)), *ENDS)
    assert report["l2_error"] == pytest.approx((2 / 3) ** 0.5)


def test_convert_keeps_a_crack_unless_it_is_told_to_merge(sumac, blocks, tmp_path):
    path, out = blocks((0, 0, 2), (1, 0, 2)), tmp_path / "out.vtkhdf"
    sumac.text("convert", path, out)
    assert sumac.json("info", out)["coincident_faces"] == 2
    sumac.text("convert", path, out, "--coincident", "merge")
    assert sumac.json("solve", out, *ENDS)["l2_error"] < 1e-8


def test_overlap_is_refused_unless_it_is_allowed(sumac, blocks):
    path = blocks((0, 0, 1), (0.6, 0.3, 1))
    message = sumac.refusal("info", path)
    assert "cell 0 near (0.5, 0.5) and cell 1 near (1.1, 0.8) overlap" in message
    assert "--overlap allow" in message
    assert sumac.json("info", path, "--overlap", "allow")["volume"] == pytest.approx(2)
