"""Functions on tetrahedra, prisms, pyramids and mixed meshes, as the writer hands them to VTK."""

import importlib
import os

import h5py
import numpy as np
import pytest
import sumac

# Away from the origin: a cube, a pyramid on top of it, a tetrahedron on that, and a prism beside the cube.
MIXED = """$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n12
1 7 3 5\n2 8 3 5\n3 8.1 4 5\n4 7 4.2 5\n5 7 3 6\n6 8 3 6.1\n7 8.2 4.1 6\n8 7 4 6.2
9 7.4 3.6 7\n10 9 3.5 7\n11 9 3.5 5\n12 9.1 3.4 6\n$EndNodes\n$Elements\n4
1 5 0 1 2 3 4 5 6 7 8\n2 7 0 5 6 7 8 9\n3 4 0 6 7 9 10\n4 6 0 2 11 3 6 12 7\n$EndElements\n"""


@pytest.fixture
def mesh(tmp_path):
    (tmp_path / "a.msh").write_text(MIXED)
    return sumac.Mesh.read(tmp_path / "a.msh")


@pytest.mark.parametrize("degree", [1, 2, 3, 4])
def test_a_field_has_its_values_at_the_points_and_the_mesh_is_read_back(mesh, tmp_path, degree):
    def function(x):
        return np.array([(x[0] - 8) ** degree, (x[1] - x[2] + 2) ** degree])

    space = sumac.Space(mesh, degree, 2)
    space.write(tmp_path / "a.vtkhdf", space.interpolate(function))
    with h5py.File(tmp_path / "a.vtkhdf") as file:
        grid = file["VTKHDF"]
        np.testing.assert_allclose(grid["PointData/u"], function(grid["Points"][()].T).T, atol=1e-11)
        assert grid["Types"][()].tolist() == {1: [12, 14, 10, 13], 2: [29, 29, 71, 73]}.get(
            degree, [72, 72, 71, 73]
        )
    again = sumac.Mesh.read(tmp_path / "a.vtkhdf")
    assert sumac.Space(again, degree, 2).unknowns == space.unknowns
    assert again.measure().volume == pytest.approx(mesh.measure().volume, rel=1e-12)


@pytest.mark.skipif(os.environ.get("SUMAC_TEST_FULL") != "1", reason="vtk is used by ./dev test --full")
@pytest.mark.parametrize("degree", [1, 2, 3, 4, 5, 6, 8])
def test_vtk_evaluates_any_function_of_the_space_exactly(mesh, tmp_path, degree):
    vtk, space = importlib.import_module("vtk"), sumac.Space(mesh, degree)
    values = np.random.default_rng(0).normal(size=space.unknowns)
    space.write(tmp_path / "a.vtkhdf", values)
    reader, sizes = vtk.vtkHDFReader(), vtk.vtkCellSizeFilter()
    reader.SetFileName(str(tmp_path / "a.vtkhdf"))
    sizes.SetInputConnection(reader.GetOutputPort())
    sizes.Update()
    grid = sizes.GetOutput()
    written, (x, y, z) = grid.GetPointData().GetArray("u"), (0.15, 0.4, 0.3)
    for k, ours in enumerate([(x, y, z), (x * (1 - z), y * (1 - z), z), (x, y, z), (x, y, z)]):
        cell = grid.GetCell(k)
        weights = [0.0] * cell.GetNumberOfPoints()
        cell.EvaluateLocation(vtk.reference(0), [x, y, z], [0.0] * 3, weights)
        value = sum(weight * written.GetValue(cell.GetPointId(i)) for i, weight in enumerate(weights))
        assert value == pytest.approx(space.evaluate(values, k, [ours]).item(), abs=1e-9)
        assert grid.GetCellData().GetArray("Volume").GetValue(k) > 0
