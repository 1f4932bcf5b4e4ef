"""Files from and for the real tools. Gmsh and VTK are large, so they come with ./dev test --full."""

import importlib
import os

import meshio
import numpy as np
import pytest
import samples
from model import HEX8, HEX20, HEX27, QUAD8, Model


def large_tool(name):
    if os.environ.get("SUMAC_TEST_FULL") != "1":
        pytest.skip(f"{name} is used by ./dev test --full")
    return importlib.import_module(name)


@pytest.fixture
def vtk():
    return large_tool("vtk")


@pytest.fixture
def gmsh():
    module = large_tool("gmsh")
    module.initialize(readConfigFiles=False)
    module.option.setNumber("General.Terminal", 0)
    yield module
    module.finalize()


@pytest.mark.parametrize(
    ("model", "kind", "name", "options"),
    [
        (HEX20, "hexahedron20", "a.xdmf", {}),
        (HEX27, "hexahedron27", "a.xdmf", {"data_format": "Binary"}),
        (QUAD8, "quad8", "a.xdmf", {"data_format": "XML"}),
        (HEX27, "hexahedron27", "a.msh", {"file_format": "gmsh22"}),
        (HEX20, "hexahedron20", "a.msh", {"file_format": "gmsh"}),
        (HEX8, "hexahedron", "a.med", {}),
        (HEX8, "hexahedron", "a.exo", {}),
    ],
    ids=str,
)
def test_files_from_meshio(sumac, tmp_path, request, model, kind, name, options):
    if name.endswith("exo"):
        request.getfixturevalue("needs_netcdf")
    meshio.write(tmp_path / name, meshio.Mesh(model.points, [(kind, model.cells())]), **options)
    assert sumac.json("info", tmp_path / name)["volume"] == pytest.approx(model.volume, rel=1e-13)


def vtk_grid(vtk, path):
    reader = vtk.vtkHDFReader()
    reader.SetFileName(str(path))
    reader.Update()
    return reader.GetOutput()


@pytest.mark.parametrize("model", samples.MODELS, ids=str)
def test_vtk_maps_the_written_cells_as_the_model_does(sumac, vtk, path, model):
    samples.gmsh(path, model)
    sumac.text("convert", path, path.with_name("out.vtkhdf"))
    grid, reference = vtk_grid(vtk, path.with_name("out.vtkhdf")), [0.15, 0.4, 0.8]
    assert grid.GetNumberOfPoints() == len(Model(model.dim, model.degree).points)
    for i, origin in enumerate(model.origins):
        cell, position = grid.GetCell(i), [0.0] * 3
        cell.EvaluateLocation(vtk.reference(0), reference, position, [0.0] * cell.GetNumberOfPoints())
        assert position[: model.dim] == pytest.approx(model.warp(origin + reference[: model.dim]), rel=1e-13)
        assert grid.GetCellData().GetArray("cell_tags").GetValue(i) == model.cell_tags[i]


@pytest.mark.parametrize("external", [False, True])
def test_partitions_from_vtk(sumac, vtk, path, external):
    whole, writer = vtk.vtkPartitionedDataSet(), vtk.vtkHDFWriter()
    for i, piece in enumerate(samples.partitions(HEX27, 3)):
        attributes = {"VTKHDF@Version": [2, 0], "VTKHDF@Type": np.bytes_("UnstructuredGrid")}
        samples.write_hdf(path.with_name(str(i)), samples.vtkhdf_grid(HEX27, [piece]), attributes)
        whole.SetPartition(i, vtk_grid(vtk, path.with_name(str(i))))
    writer.SetInputData(whole)
    writer.SetFileName(f"{path}.vtkhdf")
    writer.SetUseExternalPartitions(external)
    writer.Write()
    info = sumac.json("info", f"{path}.vtkhdf")
    assert (info["vertices"], info["volume"]) == (36, pytest.approx(HEX27.volume, rel=1e-13))


def mesh_ring(gmsh, dim, **options):
    """A sector of a ring in 2 x 3 (x 2) cells. The cells are in two groups, and so is one side."""
    geo = gmsh.model.geo
    line = geo.addLine(geo.addPoint(1, 0, 0), geo.addPoint(2, 0.3, 0))
    geo.mesh.setTransfiniteCurve(line, 3)
    shape = geo.revolve([(1, line)], 0, 0, 0, 0, 0, 1, 1.5, [3], recombine=True)[1]
    if dim == 3:
        shape = geo.twist([shape], 0, 0, 0, 0, 0, 1, 0, 0, 1, 0.3, [2], recombine=True)[1]
    geo.synchronize()
    side = gmsh.model.getBoundary([shape], oriented=False)[0][1]
    for tag in (1, 2):
        gmsh.model.addPhysicalGroup(dim, [shape[1]], tag)
        gmsh.model.addPhysicalGroup(dim - 1, [side if tag == 1 else -side], tag + 2, f"side {tag}")
    for name, value in options.items():
        gmsh.option.setNumber(f"Mesh.{name}", value)
    gmsh.model.mesh.generate(dim)


def gmsh_moment(gmsh, dim, degree):
    """The integral of x squared, which unlike the volume depends on every face's nodes."""
    kind = gmsh.model.mesh.getElementTypes(dim)[0]
    nodes, factors = np.polynomial.legendre.leggauss(2 * degree + 2)
    index = np.indices([len(nodes)] * dim).reshape(dim, -1).T
    points, weights = np.pad(nodes[index], ((0, 0), (0, 3 - dim))).ravel(), factors[index].prod(axis=1)
    _, determinants, positions = gmsh.model.mesh.getJacobians(kind, points)
    return ((abs(determinants) * positions[::3] ** 2).reshape(-1, len(weights)) @ weights).sum()


@pytest.mark.parametrize("incomplete", [0, 1])
@pytest.mark.parametrize(("dim", "degree"), [(2, 2), (2, 5), (2, 8), (3, 2), (3, 4), (3, 5)])
def test_curved_cells_from_gmsh(sumac, gmsh, tmp_path, dim, degree, incomplete):
    mesh_ring(gmsh, dim, ElementOrder=degree, SecondOrderIncomplete=incomplete, Binary=1)
    for name in ["a.msh", "a.med"][: 1 + (degree == 2)]:
        gmsh.write(str(tmp_path / name))
        result = sumac.json(
            "apply",
            tmp_path / name,
            "--operator=mass",
            f"--degree={degree}",
            "--points=16",
            "--field=x",
            "--backend=cpu",
        )
        assert result["energy"] == pytest.approx(gmsh_moment(gmsh, dim, degree), rel=1e-10)


@pytest.mark.parametrize("binary", [0, 1])
@pytest.mark.parametrize("version", [2.2, 4.1])
@pytest.mark.parametrize("parts", [1, 3])
def test_groups_partitions_and_parameters_from_gmsh(sumac, gmsh, tmp_path, parts, version, binary):
    mesh_ring(
        gmsh, 3, MshFileVersion=version, Binary=binary, SaveParametric=parts == 1, PartitionCreateGhostCells=1
    )
    if parts > 1:
        gmsh.model.mesh.partition(parts)
    gmsh.write(str(tmp_path / "a.msh"))
    info = sumac.json("info", tmp_path / "a.msh")
    assert (info["vertices"], info["cell_tags"]) == (36, {"1": 12, "2": 12})
    assert (info["boundary_tags"], info["interior_face_tags"]) == ({"3": 6, "4": 6}, {})
    assert info["face_tag_names"] == {"3": "side 1", "4": "side 2"}


def mesh_triangles(gmsh, degree, incomplete=0):
    """A sector of a ring in triangles, away from the origin, and beside it one in quadrilaterals."""
    geo = gmsh.model.geo
    line = geo.addLine(geo.addPoint(4, 1, 0), geo.addPoint(5, 1.3, 0))
    geo.mesh.setTransfiniteCurve(line, 3)
    geo.revolve([(1, line)], 3, 1, 0, 0, 0, 1, 0.6, [2])
    geo.revolve([(1, line)], 3, 1, 0, 0, 0, 1, -0.6, [2], recombine=True)
    geo.synchronize()
    gmsh.option.setNumber("Mesh.ElementOrder", degree)
    gmsh.option.setNumber("Mesh.SecondOrderIncomplete", incomplete)
    gmsh.option.setNumber("Mesh.Binary", 1)
    gmsh.model.mesh.generate(2)


@pytest.mark.parametrize(
    ("degree", "incomplete"), [*((p, 0) for p in range(1, 11)), (3, 1), (4, 1), (5, 1), (8, 1)]
)
def test_vtk_maps_gmshs_triangles_as_gmsh_does(sumac, gmsh, vtk, tmp_path, degree, incomplete):
    mesh_triangles(gmsh, degree, incomplete)
    kind = next(
        k for k in gmsh.model.mesh.getElementTypes(2) if "Tri" in gmsh.model.mesh.getElementProperties(k)[0]
    )
    reference = [0.15, 0.4, 0]
    slopes = gmsh.model.mesh.getJacobians(kind, reference)[0].reshape(-1, 3, 3)
    # Mending an inside-out cell swaps x and y.
    inside_out = np.linalg.det(slopes[0, :2, :2]) < 0
    in_file = [0.4, 0.15, 0] if inside_out else reference
    expected = gmsh.model.mesh.getJacobians(kind, in_file)[2].reshape(-1, 3)
    for name in ["a.msh", "a.med"][: 1 + (degree <= 2)]:
        gmsh.write(str(tmp_path / name))
        sumac.text("convert", tmp_path / name, tmp_path / "a.vtkhdf")
        grid, found = vtk_grid(vtk, tmp_path / "a.vtkhdf"), []
        assert grid.GetNumberOfCells() == 12
        for cell in map(grid.GetCell, range(12)):
            if cell.GetNumberOfEdges() == 3:
                found.append([0.0] * 3)
                cell.EvaluateLocation(
                    vtk.reference(0), reference, found[-1], [0.0] * cell.GetNumberOfPoints()
                )
        np.testing.assert_allclose(found, expected, rtol=1e-9)


def mesh_solids(gmsh, degree, incomplete=0):
    """Away from the origin: a sector of a ring in hexahedra, one in prisms, and beside the first a body of
    tetrahedra, which pyramids join to it. All nodes are then moved along curves."""
    geo = gmsh.model.geo
    line = geo.addLine(geo.addPoint(4, 1, 0), geo.addPoint(5, 1.3, 0))
    geo.mesh.setTransfiniteCurve(line, 2)
    square = geo.revolve([(1, line)], 3, 1, 0, 0, 0, 1, 0.6, [1], recombine=True)[1]
    triangles = geo.revolve([(1, line)], 3, 1, 0, 0, 0, 1, -0.6, [1])[1]
    geo.extrude([square, triangles], 0, 0, 1, [1], recombine=True)
    geo.extrude([square], 0, 0, -1)
    geo.synchronize()
    gmsh.option.setNumber("Mesh.MeshSizeMin", 2)
    gmsh.option.setNumber("Mesh.Binary", 1)
    gmsh.option.setNumber("Mesh.SecondOrderLinear", 1)
    gmsh.option.setNumber("Mesh.SecondOrderIncomplete", incomplete)
    gmsh.option.setNumber("General.AbortOnError", 0)  # it lacks a table that we do not need for cubic prisms
    gmsh.model.mesh.generate(3)
    gmsh.model.mesh.setOrder(degree)
    tags, places, _ = gmsh.model.mesh.getNodes()
    for tag, x in zip(tags, places.reshape(-1, 3), strict=True):
        gmsh.model.mesh.setNode(
            tag, x + 0.05 * (np.roll(x, 1) ** 2 if incomplete else np.sin(np.roll(x, 1))), []
        )
    return {
        gmsh.model.mesh.getElementProperties(k)[0].split()[0]: k for k in gmsh.model.mesh.getElementTypes(3)
    }


def vtk_samples(vtk, path, reference, array=None):
    """For each cell, the point with these coordinates of VTK's, and the array's value there."""
    grid = vtk_grid(vtk, path)
    for cell in map(grid.GetCell, range(grid.GetNumberOfCells())):
        x, weights = [0.0] * 3, [0.0] * cell.GetNumberOfPoints()
        cell.EvaluateLocation(vtk.reference(0), reference, x, weights)
        values = array and grid.GetPointData().GetArray(array)
        yield (
            x,
            values and np.dot(weights, [values.GetTuple(cell.GetPointId(k)) for k in range(len(weights))]),
        )


@pytest.mark.parametrize(("degree", "incomplete"), [*((p, 0) for p in (1, 2, 3, 4, 5, 7)), (2, 1)])
def test_vtk_maps_gmshs_solids_as_gmsh_does(sumac, gmsh, vtk, tmp_path, degree, incomplete):
    kinds = mesh_solids(gmsh, degree, incomplete)
    x, y, z = reference = [0.15, 0.4, 0.3]
    in_gmsh = {
        "Tetrahedron": reference,
        "Hexahedron": [2 * x - 1, 2 * y - 1, 2 * z - 1],
        "Prism": [x, y, 2 * z - 1],
        "Pyramid": [(2 * x - 1) * (1 - z), (2 * y - 1) * (1 - z), z],
    }
    assert kinds.keys() == in_gmsh.keys()
    expected = np.concatenate(
        [gmsh.model.mesh.getJacobians(kinds[name], at)[2] for name, at in in_gmsh.items()]
    )
    for name in ["a.msh", "a.med"][: 1 + (degree == 1 or incomplete)]:
        gmsh.write(str(tmp_path / name))
        sumac.text("convert", tmp_path / name, tmp_path / "a.vtkhdf")
        found = [x for x, _ in vtk_samples(vtk, tmp_path / "a.vtkhdf", reference)]
        np.testing.assert_allclose(sorted(found), sorted(expected.reshape(-1, 3).tolist()), atol=1e-9)


@pytest.mark.parametrize("degree", [3, 4, 6])
def test_gmshs_incomplete_solids_are_completed_on_a_quadratic_map(sumac, gmsh, tmp_path, degree):
    volumes = []
    for order in (2, degree):
        gmsh.clear()
        mesh_solids(gmsh, order, incomplete=1)
        gmsh.write(str(tmp_path / "a.msh"))
        volumes.append(sumac.json("info", tmp_path / "a.msh")["volume"])
    assert volumes[1] == pytest.approx(volumes[0], rel=1e-11)


@pytest.mark.parametrize("degree", [1, 2])
def test_periodic_tetrahedra_from_gmsh_keep_their_pairs(sumac, gmsh, tmp_path, degree):
    gmsh.model.occ.addBox(3, 1, 2, 1, 1, 1)
    gmsh.model.occ.synchronize()
    gmsh.model.mesh.setPeriodic(2, [2], [1], [1, 0, 0, 1, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1])
    gmsh.option.setNumber("Mesh.MeshSizeMin", 0.5)
    gmsh.option.setNumber("Mesh.ElementOrder", degree)
    gmsh.model.mesh.generate(3)
    gmsh.write(str(tmp_path / "a.msh"))
    pairs = sumac.json("info", tmp_path / "a.msh")["periodic_pairs"]
    assert [pair["faces"] for pair in pairs] == [len(gmsh.model.mesh.getElements(2, 2)[1][0])]
    for name in ["a.xdmf", "a.vtkhdf"]:
        sumac.text("convert", tmp_path / "a.msh", tmp_path / name)
        assert sumac.json("info", tmp_path / name)["periodic_pairs"] == pairs


def test_complete_quadratic_prisms_in_med_from_gmsh(sumac, gmsh, tmp_path):
    mesh_solids(gmsh, 2)
    prisms = gmsh.model.mesh.getElement(gmsh.model.mesh.getElementsByType(13)[0][0])
    gmsh.model.addPhysicalGroup(3, [prisms[3]])
    volumes = []
    for name in ["a.msh", "a.med"]:
        gmsh.write(str(tmp_path / name))
        volumes.append(sumac.json("info", tmp_path / name)["volume"])
    assert volumes[1] == pytest.approx(volumes[0], rel=1e-13)
