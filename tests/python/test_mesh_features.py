"""Merging, hidden cells, periodic pairs and node tags, taken together."""

import numpy as np
import pytest
import sumac
from tagged_meshes import Grid, assert_fixes, cube, descendants, face_sum, item


def unmerged_blocks(dim, left, right):
    """Two unit cubes with so many cells along each axis, and with their own points in the plane x = 1."""
    grid, other = (
        Grid(([k] + [0] * (dim - 1), [k + 1] + [1] * (dim - 1), [n] * dim))
        for k, n in enumerate((left, right))
    )
    grid.cells = np.vstack([grid.cells, other.cells + len(grid.points)])
    grid.points = np.vstack([grid.points, other.points])
    return grid


def floor(x):
    return x[1] == 0


@pytest.mark.parametrize(("left", "right"), [(2, 2), (1, 2), (2, 1)])
@pytest.mark.parametrize("dim", [2, 3])
def test_a_node_set_needs_only_one_copy_of_a_merged_point(tmp_path, dim, left, right):
    grid = unmerged_blocks(dim, left, right).shuffle(1)
    nodes = grid.nodes(floor)
    grid.xdmf(tmp_path / "mesh", floor=nodes[np.unique(grid.points[nodes], axis=0, return_index=True)[1]])
    for mesh in descendants(sumac.Mesh.read(tmp_path / "mesh", coincident="merge"), tmp_path):
        assert_fixes(mesh, "floor", floor, 2)


@pytest.mark.parametrize("right", [1, 2])
def test_merged_faces_keep_the_normals_of_the_file(tmp_path, right):
    grid = unmerged_blocks(3, 1, right)
    forward, backward = grid.faces_at(1, 1), grid.faces_at(1, -1)
    groups = [(2, 1, forward), (2, 2, backward), (2, 3, forward[:, ::-1]), (2, 4, [*forward, *backward])]
    grid.shuffle(2).gmsh(tmp_path / "mesh", groups)
    mesh = sumac.Mesh.read(tmp_path / "mesh", coincident="merge")
    np.testing.assert_allclose([face_sum(mesh, "pressure", tag) for tag in (1, 2, 3)], [-1, 1, 1])
    with pytest.raises(sumac.ArgumentError, match='the tag "4" names an interior face'):
        face_sum(mesh, "pressure", 4)


def test_a_pin_on_one_side_of_a_periodic_pair_holds_on_both(tmp_path):
    grid, path = unmerged_blocks(2, 2, 2), tmp_path / "mesh"
    grid.gmsh(path, [(0, 1, [grid.nodes(lambda x: (x[0] == 2) & (x[1] == 0.5))])])
    pairs = np.stack([grid.nodes(lambda x: x[0] == 2), grid.nodes(lambda x: x[0] == 0)], axis=1) + 1
    rows = "".join(f"{copy} {source}\n" for copy, source in pairs)
    path.write_text(path.read_text() + f"$Periodic\n1\n1 2 1\n3\n{rows}$EndPeriodic\n")
    for mesh in descendants(sumac.Mesh.read(path, coincident="merge"), tmp_path):
        assert mesh.info.periodic_pairs == 1
        assert_fixes(mesh, 1, lambda x: (x[0] % 2 == 0) & (x[1] == 0.5), 2)


def test_parts_meet_at_a_hanging_vertex_that_lies_on_a_coarse_cells_node(tmp_path):
    corners = np.array([(0, 0), (2, 0), (2, 2), (0, 2), (1, 0), (2, 1), (1, 2), (0, 1), (1, 1)])
    coarse, lower, upper = corners * 2, np.add(corners, (4, 0)), np.add(corners, (4, 2))
    shared = [[*range(9)], [1, *range(9, 17)]]
    parts = "".join(
        f'<Grid><Topology Type="Quadrilateral_9">{item(cells)}</Topology>'
        f'<Geometry Type="XY">{item(points)}</Geometry></Grid>'
        for cells, points in ((shared, np.vstack([coarse, lower[1:]])), (shared[:1], upper))
    )
    path = tmp_path / "mesh"
    path.write_text(f'<Xdmf><Domain><Grid GridType="Collection">{parts}</Grid></Domain></Xdmf>')
    mesh = sumac.Mesh.read(path)
    assert (mesh.info.vertices, mesh.info.hanging_cells) == (8, 2)


def test_a_message_shows_an_integer_tag_as_it_was_given():
    with pytest.raises(sumac.Error, match='the periodic faces "1" and "3"'):
        sumac.Space(sumac.Mesh.box((2, 3)), periodic=[(1, 3)])


def test_a_grid_of_tags_may_list_hidden_cells(tmp_path):
    grid, path = cube(4, 1), tmp_path / "mesh"
    grid.xdmf(path, floor=grid.nodes(floor))
    more = (
        f'<Attribute Name="vtkGhostType" Center="Cell">{item([32, 0, 0, 0])}</Attribute></Grid>'
        f'<Grid Name="tags"><Topology Type="Quadrilateral">{item(grid.cells)}</Topology>'
        '<Geometry Reference="XML">/Xdmf/Domain/Grid[1]/Geometry</Geometry>'
        f'<Attribute Name="tags" Center="Cell">{item([5, 0, 6, 6])}</Attribute></Grid>'
    )
    path.write_text(path.read_text().replace("</Grid>", more))
    mesh = sumac.Mesh.read(path)
    assert [(tag.number, tag.size) for tag in mesh.cell_tags] == [(0, 1), (6, 2)]
    assert_fixes(mesh, "floor", floor, 3)
