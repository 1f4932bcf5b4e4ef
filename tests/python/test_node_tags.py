"""Node sets, points and edges fix the unknowns that lie in them, which their positions show."""

import numpy as np
import pytest
import sumac
from tagged_meshes import Grid, assert_fixes, cube, descendants

SHAPES = {
    "side": lambda x: x[0] == 0,
    "inner": lambda x: x[0] == 1,
    "bend": lambda x: (x[0] == 0) | (x[1] == 0),
    "line": lambda x: (x[0] == 2) & (x[1] == 1),
    "pin": lambda x: (x == 1).all(axis=0),
    "shell": lambda x: ((x == 0) | (x == 2)).any(axis=0),
    "volume": lambda x: x[0] >= 0,
}


@pytest.mark.parametrize("dim", [2, 3])
def test_a_node_set_fixes_what_it_spans_at_any_degree_and_refinement(tmp_path, dim):
    grid = cube(*[2] * dim).shuffle(dim)
    sets = {name: grid.nodes(where) for name, where in SHAPES.items()}
    mesh = grid.xdmf(tmp_path / "mesh", **sets)
    assert [(tag.name, tag.size) for tag in mesh.node_tags] == [(name, len(sets[name])) for name in sets]
    for k, descendant in enumerate(descendants(mesh, tmp_path)):
        for name, where in SHAPES.items():
            assert_fixes(descendant, name, where, 3 - k % 3)


def test_a_node_set_runs_across_hanging_faces_of_a_file(tmp_path):
    grid = Grid(((0, 0, 0), (1, 1, 1), (1, 1, 1)), ((1, 0, 0), (2, 1, 1), (2, 2, 2)))
    shapes = {"floor": lambda x: x[2] == 0, "wall": lambda x: x[0] == 1}
    shapes["pin"] = lambda x: (x[0] == 1) & (x[1] == 0.5) & (x[2] == 0.5)
    mesh = grid.xdmf(tmp_path / "mesh", **{name: grid.nodes(where) for name, where in shapes.items()})
    for name, where in shapes.items():
        assert_fixes(mesh, name, where, 2)
    with pytest.raises(sumac.ArgumentError, match=r"\(1, 0.5, 0.5\).*even degree"):
        assert_fixes(mesh, "pin", shapes["pin"], 1)


def test_a_layer_one_cell_thick_has_two_meanings_once_it_has_inner_unknowns(tmp_path):
    grid = cube(2, 2, 1)
    rim = lambda x: ((x[:2] == 0) | (x[:2] == 2)).any(axis=0)  # noqa: E731
    mesh = grid.xdmf(tmp_path / "mesh", rim=grid.nodes(rim), both=np.arange(len(grid.points)))
    assert_fixes(mesh, "rim", rim, 3)
    assert_fixes(mesh, "both", SHAPES["volume"], 1)
    mesh.refine().write(tmp_path / "fine.xdmf")
    for finer, degree in ((mesh, 2), (mesh.refine(), 1), (sumac.Mesh.read(tmp_path / "fine.xdmf"), 1)):
        with pytest.raises(sumac.ArgumentError, match=r"surfaces or its inside.*filled:"):
            assert_fixes(finer, "both", SHAPES["volume"], degree)
        assert_fixes(finer, "filled:both", SHAPES["volume"], degree)


def test_the_inner_nodes_of_curved_cells_say_what_a_set_holds(tmp_path):
    grid = cube(2, 2)
    grid.cells = np.array([[0, 6, 8, 2, 3, 7, 5, 1, 4]])
    shapes = {
        "ends": lambda x: (x[0] == 0) & ((x[1] == 0) | (x[1] == 2)),
        "middle": lambda x: (x[0] == 1) & (x[1] == 0),
        "sides": lambda x: (x[1] == 0) | (x[1] == 2),
    }
    mesh = grid.xdmf(tmp_path / "mesh", **{name: grid.nodes(where) for name, where in shapes.items()})
    assert [tag.size for tag in mesh.node_tags] == [2, 1, 6]
    for name, where in shapes.items():
        assert_fixes(mesh, name, where, 4)
        assert_fixes(mesh.refine(), name, where, 3)
        assert_fixes(mesh.refine().adapt([-1] * 4), name, where, 2)


def test_points_and_curves_hold_only_themselves_and_keep_their_groups_apart(tmp_path):
    grid = cube(1, 1, 1)
    groups = [(0, 1, [[0], [1]]), (1, 1, [[4, 5], [6, 7]])]
    mesh = grid.gmsh(tmp_path / "mesh", groups, [(0, 1, "pins"), (1, 1, "rails")])
    assert mesh.report.dropped_elements == 0
    for descendant in descendants(mesh, tmp_path):
        assert_fixes(descendant, "pins", lambda x: (x[0] == 0) & (x[1] == 0) & (x[2] % 1 == 0), 2)
        assert_fixes(descendant, "rails", lambda x: (x[0] == 1) & (x[1] % 1 == 0), 2)
    with pytest.raises(sumac.ArgumentError, match="ambiguous"):
        assert_fixes(mesh, "1", SHAPES["side"], 1)
    with pytest.raises(sumac.ArgumentError, match='"pins" is a node set'):
        sumac.Operator(sumac.Space(mesh), "load", domain="faces", tag="pins")


def test_faces_and_nodes_with_one_number_or_name_are_never_mixed_up_silently(tmp_path):
    grid = cube(1, 1)
    groups = [(1, 1, grid.faces_at(0, -1)), (0, 1, [[3]]), (0, 2, [[0], [1]])]
    mesh = grid.gmsh(tmp_path / "mesh", groups, [(1, 1, "a"), (0, 1, "a"), (1, 1, "b"), (0, 2, "b")])
    with pytest.warns(UserWarning, match="nodes:1"):
        assert_fixes(mesh, 1, SHAPES["side"], 2)
    with pytest.raises(sumac.ArgumentError, match='"faces:a" or "nodes:a"'):
        assert_fixes(mesh, "a", SHAPES["side"], 2)
    for tag in ("faces:1", "faces:a", "b"):
        assert_fixes(mesh.refine(), tag, SHAPES["side"], 2)
    for tag in ("nodes:1", "nodes:a", "nodes:number:1"):
        assert_fixes(mesh, tag, SHAPES["pin"], 2)


def test_an_integer_is_a_number_and_a_text_with_two_meanings_is_refused(tmp_path):
    grid = cube(1, 1)
    groups = [(1, 1, grid.faces_at(0, -1)), (1, 2, grid.faces_at(1, 1))]
    mesh = grid.gmsh(tmp_path / "mesh", groups, [(1, 2, "1"), (1, 2, "2"), (1, 2, "nodes:7")])
    for tag in (1, np.int32(1), "number:1"):
        assert_fixes(mesh, tag, SHAPES["side"], 1)
    for tag in (2, "2", "name:1", "nodes:7"):
        assert_fixes(mesh, tag, SHAPES["inner"], 1)
    with pytest.raises(sumac.ArgumentError, match='"name:1" for the first, or "number:1"'):
        assert_fixes(mesh, "1", SHAPES["side"], 1)
    for value in ([0.1, 0], lambda x: x[0], 1.0, True):
        with pytest.raises(TypeError, match="a tag must be a name or an integer"):
            assert_fixes(mesh, value, SHAPES["side"], 1)
