"""Several fields and arrays in one file."""

import importlib
import os

import h5py
import numpy as np
import pytest
import sumac

# A square and two triangles, in Gmsh's format.
MIXED = """$MeshFormat\n2.2 0 8\n$EndMeshFormat
$Nodes\n6\n1 3 1 0\n2 4 1 0\n3 5 0.8 0\n4 3 2 0\n5 4.2 2.1 0\n6 5 2 0\n$EndNodes
$Elements\n3\n1 2 0 2 3 6\n2 3 0 1 2 5 4\n3 2 0 5 2 6\n$EndElements\n"""


def quadratic(x):
    return x[0] ** 2 - 3 * x[0] * x[1]


def write_results(folder, boxes, degree):
    """On a box or, without one, on MIXED. Each space holds its function exactly."""
    (folder / "a.msh").write_text(MIXED)
    mesh = sumac.Mesh.box(boxes, perturb=0.2) if boxes else sumac.Mesh.read(folder / "a.msh")
    high, low = sumac.Space(mesh, degree), sumac.Space(mesh, 1, mesh.dim)
    writer, values = sumac.Writer(mesh, folder / "a.vtkhdf"), high.interpolate(quadratic)
    writer.add_field("p", high, 0 * values)
    writer.add_field("place", low, low.interpolate(lambda x: x))
    writer.add_field("p", high, values)
    values[:] = np.nan
    writer.add_cell_data("p", np.arange(mesh.info.cells) / 4)
    writer.add_cell_data("pair", np.outer(np.arange(mesh.info.cells), [1, -1]))
    assert not (folder / "a.vtkhdf").exists()
    writer.write()
    return mesh


CASES = [((3, 2), 3), ((2, 2, 2), 4), (None, 2), (None, 5)]


@pytest.mark.parametrize(("boxes", "degree"), CASES, ids=str)
def test_fields_of_several_degrees_have_their_values_at_the_points(tmp_path, boxes, degree):
    mesh = write_results(tmp_path, boxes, degree)
    with h5py.File(tmp_path / "a.vtkhdf") as file:
        grid, cells = file["VTKHDF"], np.arange(mesh.info.cells)
        points = grid["Points"][()]
        assert len(points) == np.prod(np.array(boxes or (2, 1)) * degree + 1)
        np.testing.assert_allclose(grid["PointData/p"], quadratic(points.T), atol=1e-12)
        np.testing.assert_allclose(grid["PointData/place"], points, atol=1e-13)
        np.testing.assert_array_equal(grid["CellData/p"], cells / 4)
        np.testing.assert_array_equal(grid["CellData/pair"][:, 1], -cells)
    assert sumac.Mesh.read(tmp_path / "a.vtkhdf").measure().volume == pytest.approx(mesh.measure().volume)


@pytest.mark.skipif(os.environ.get("SUMAC_TEST_FULL") != "1", reason="vtk is used by ./dev test --full")
@pytest.mark.parametrize(("boxes", "degree"), [*CASES, (None, 15)], ids=str)
def test_vtk_interpolates_the_fields_exactly(tmp_path, boxes, degree):
    vtk, mesh = importlib.import_module("vtk"), write_results(tmp_path, boxes, degree)
    reader = vtk.vtkHDFReader()
    reader.SetFileName(str(tmp_path / "a.vtkhdf"))
    reader.Update()
    grid = reader.GetOutput()
    values = grid.GetPointData().GetArray("p")
    for cell in map(grid.GetCell, range(mesh.info.cells)):
        x, weights = [0.0] * 3, [0.0] * cell.GetNumberOfPoints()
        cell.EvaluateLocation(vtk.reference(0), [0.15, 0.4, 0.3], x, weights)
        value = sum(weight * values.GetValue(cell.GetPointId(k)) for k, weight in enumerate(weights))
        assert value == pytest.approx(quadratic(x), abs=1e-9)


def test_a_refused_array_leaves_the_writer_as_it_was(tmp_path):
    mesh, other = sumac.Mesh.box((2, 1)), sumac.Space(sumac.Mesh.box((2, 1)))
    with pytest.raises(sumac.FileError, match="cannot be written"):
        sumac.Writer(mesh, tmp_path / "no" / "a.vtkhdf")
    writer = sumac.Writer(mesh, tmp_path / "a.vtkhdf")
    writer.add_cell_data("a", [1, 2])
    with pytest.raises(sumac.ArgumentError, match="not on the writer's mesh"):
        writer.add_field("u", other, np.zeros(6))
    with pytest.raises(sumac.ArgumentError, match="would be read as tags"):
        writer.add_cell_data("cell_tags_2", [1, 2])
    with pytest.raises(sumac.ArgumentError, match="array of values"):
        writer.add_cell_data("a", [1, 2, 3])
    writer.write()
    with h5py.File(tmp_path / "a.vtkhdf") as file:
        assert (file["VTKHDF/CellData/a"][()].tolist(), "PointData" in file["VTKHDF"]) == ([1, 2], False)
