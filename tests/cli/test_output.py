"""sumac solve --output, read by VTK itself."""

import random

import pytest

reader_module = pytest.importorskip("vtkmodules.vtkIOHDF")
reference = pytest.importorskip("vtkmodules.vtkCommonCore").reference


def solved(sumac, path, *arguments):
    report = sumac.json("solve", *arguments, "--tolerance", 1e-13, "--backend", "cpu", "--output", path)
    reader = reader_module.vtkHDFReader()
    reader.SetFileName(str(path))
    reader.Update()
    return report, reader.GetOutput()


def inner_points(grid):
    """The position and the solution at a random place in each of some 100 cells, by VTK's shape functions."""
    values, chance = grid.GetPointData().GetArray("u"), random.Random(1)
    for number in range(0, grid.GetNumberOfCells(), 1 + grid.GetNumberOfCells() // 100):
        cell = grid.GetCell(number)
        place = [chance.uniform(0.05, 0.95) * (axis < cell.GetCellDimension()) for axis in range(3)]
        x, weights = [0.0] * 3, [0.0] * cell.GetNumberOfPoints()
        cell.EvaluateLocation(reference(0), place, x, weights)
        nodes = [values.GetTuple(cell.GetPointId(k)) for k in range(len(weights))]
        yield (
            x,
            [sum(w * node[c] for w, node in zip(weights, nodes, strict=True)) for c in range(len(nodes[0]))],
        )


def cell_values(grid, name):
    array = grid.GetCellData().GetArray(name)
    return [array.GetValue(k) for k in range(grid.GetNumberOfCells())]


def test_curved_hexahedra_hold_the_solution_between_their_nodes(sumac, root, tmp_path):
    """On quadratic cells, degree 4 holds every quadratic function."""
    exact = "x*y+z^2-x^2"
    mesh = (root / "data/pipe.xdmf", "--refine-where", "y>0.9", "--degree", 4, "--points", 7)
    report, grid = solved(sumac, tmp_path / "u.vtkhdf", *mesh, "--dirichlet", exact)
    assert grid.GetNumberOfCells() == report["cells"] > 864
    assert grid.GetCell(0).GetClassName() == "vtkLagrangeHexahedron"
    for (x, y, z), (u,) in inner_points(grid):
        assert u == pytest.approx(x * y + z * z - x * x, abs=1e-9)
    assert set(cell_values(grid, "cell_tags")) == {1}
    assert set(cell_values(grid, "color")) == set(range(report["colors"]))


@pytest.mark.parametrize("degree", [2, 3])
def test_a_vector_on_curved_quadrilaterals_has_three_components(sumac, root, tmp_path, degree):
    problem = (root / "data/plate.xdmf", "--operator", "elasticity", "--degree", degree)
    report, grid = solved(sumac, tmp_path / "u.vtkhdf", *problem, "--dirichlet", "x+2*y,3*x")
    assert 2 * grid.GetNumberOfPoints() == report["dofs"]
    for (x, y, _), u in inner_points(grid):
        assert u == pytest.approx([x + 2 * y, 3 * x, 0], abs=1e-9)


def test_degree_one_keeps_the_curved_geometry_and_a_box_has_tags_of_zero(sumac, root, tmp_path):
    path, mesh = tmp_path / "u.vtkhdf", root / "data/pipe.xdmf"
    solved(sumac, path, mesh)
    assert sumac.json("info", path)["volume"] == pytest.approx(sumac.json("info", mesh)["volume"], rel=1e-12)
    assert cell_values(solved(sumac, path, "box:2,2")[1], "cell_tags") == [0] * 4


def test_a_bad_path_is_refused_and_the_input_is_kept(sumac, tmp_path):
    assert ".vtkhdf" in sumac.refusal("solve", "box:2,2", "--output", tmp_path / "u.png")
    assert "missing" in sumac.refusal("solve", "box:2,2", "--output", tmp_path / "missing/u.vtkhdf")
    mesh = tmp_path / "mesh.vtkhdf"
    sumac.text("convert", "box:2,2", mesh)
    before = mesh.read_bytes()
    assert "not overwritten" in sumac.refusal("solve", mesh, "--output", mesh)
    assert mesh.read_bytes() == before
    assert list(tmp_path.iterdir()) == [mesh]


@pytest.mark.parametrize(("box", "degree"), [("box:2,2", 1), ("box:2,2,2", 3)])
def test_a_solution_with_hanging_nodes_can_be_read_as_a_mesh(sumac, tmp_path, box, degree):
    path, mesh = tmp_path / "u.vtkhdf", (box, "--refine-where", "x<0.5 && y<0.5")
    solved(sumac, path, *mesh, "--degree", degree)
    written, given = sumac.json("info", path), sumac.json("info", *mesh)
    for key in ("cells", "vertices", "boundary_faces", "hanging_cells"):
        assert written[key] == given[key]
