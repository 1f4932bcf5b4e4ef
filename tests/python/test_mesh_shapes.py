"""Meshes of each shape, and of several."""

import re
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
import sumac

POINTS = [[0, 0], [1, 0], [2, 0], [0, 1], [1, 1], [2, 1]]
CELLS = {"triangle": [[1, 2, 5], [1, 5, 4]], "quadrilateral": [[0, 1, 4, 3]]}


def test_cells_by_shape_are_numbered_in_the_order_of_the_dictionary():
    mesh = sumac.Mesh(POINTS, CELLS, cell_tags={"quadrilateral": [4]}, tagged_faces=[[2, 5]], face_tags=[6])
    blocks = [(block.name, block.first_cell, block.cells) for block in mesh.blocks]
    assert blocks == [("triangle", 0, 2), ("quadrilateral", 2, 1)]
    np.testing.assert_allclose(mesh.centres(), [[5 / 3, 1 / 3], [4 / 3, 2 / 3], [0.5, 0.5]], rtol=1e-15)
    assert (mesh.cell_tags, mesh.face_tags) == ([(4, "", 1)], [(6, "", 1)])


def test_a_box_of_triangles_is_cut_along_the_rising_diagonals():
    mesh = sumac.Mesh.box((1, 1), upper=(3, 6), shape="triangle")
    np.testing.assert_allclose(mesh.centres(), [[2, 2], [1, 4]], rtol=1e-15)


@pytest.mark.parametrize(("degree", "shape"), [(3, None), (7, "triangle")])
def test_the_number_of_nodes_tells_the_shape_unless_it_is_a_square_too(degree, shape):
    lattice = np.array([(i, j) for j in range(degree + 1) for i in range(degree + 1 - j)]) / degree
    mesh = sumac.Mesh(lattice, [range(len(lattice))], node_order="tensor", shape=shape)
    assert (mesh.blocks[0].name, mesh.info.geometry_degree) == ("triangle", degree)
    assert mesh.measure().volume == pytest.approx(0.5, rel=1e-13)


def bend(x):
    return x + 0.1 * x[:, [1, 2, 0]] ** 2 + [30, -20, 10]


@pytest.mark.parametrize("degree", range(1, 8))
@pytest.mark.parametrize("shape", ["tetrahedron", "prism", "hexahedron"])
def test_nodes_come_in_the_order_of_vtk(shape, degree):
    model = pytest.importorskip("vtkmodules.vtkCommonDataModel")
    kinds = {"tetrahedron": "Tetra", "prism": "Wedge", "hexahedron": "Hexahedron"}
    cell = getattr(model, "vtkLagrange" + kinds[shape])()
    count = sumac.mesh._SHAPES[shape].nodes(degree + 1)
    cell.GetPointIds().SetNumberOfIds(count)
    cell.GetPoints().SetNumberOfPoints(count)
    if shape != "tetrahedron":
        cell.SetUniformOrderFromNumPoints(count)
    cell.Initialize()
    reference = np.reshape(cell.GetParametricCoords(), (-1, 3))
    mesh = sumac.Mesh(bend(reference), [range(count)], shape=shape if count == 20 else None)
    assert (mesh.blocks[0].name, mesh.info.geometry_degree) == (shape, degree)
    np.testing.assert_allclose(mesh.map_points(0, reference), bend(reference), rtol=1e-12)


def test_a_quadratic_pyramid_has_the_nodes_of_vtk_and_then_the_middle_of_its_base():
    model = pytest.importorskip("vtkmodules.vtkCommonDataModel")
    cell = model.vtkQuadraticPyramid()
    reference = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [0, 0, 1]] + [[0.5, 0.5, 0]] * 9)
    cell.GetPointIds().SetNumberOfIds(13)
    for node in range(13):
        cell.GetPointIds().SetId(node, node)
    for edge in range(8):
        first, second, middle = (cell.GetEdge(edge).GetPointId(k) for k in range(3))
        reference[middle] = (reference[first] + reference[second]) / 2
    mesh = sumac.Mesh(bend(reference), [range(14)])
    np.testing.assert_allclose(mesh.map_points(0, reference), bend(reference), rtol=1e-13)
    with pytest.raises(sumac.Error, match="tensor order"):
        sumac.Mesh(reference, [[0] * 30])


CORNERS = {
    "tetrahedron": [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]],
    "prism": [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 0, 1], [0, 1, 1]],
    "pyramid": [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0], [0, 0, 1]],
}
SIDES = {
    "tetrahedron": "123 023 013 012",
    "prism": "012 0134 0235 1245 345",
    "pyramid": "0123 014 024 134 234",
}


def bent_area(corners):
    """Of the image of a triangle or a parallelogram under `bend`."""
    t, w = np.polynomial.legendre.leggauss(12)
    u, v = (x.ravel() for x in np.meshgrid((t + 1) / 2, (t + 1) / 2))
    width = 1 - v if len(corners) == 3 else 1
    a, b = corners[1:3] - corners[0]
    x = corners[0] + np.outer(u * width, a) + np.outer(v, b)
    normals = np.cross(*((bend(x + step) - bend(x - step)) / 2 for step in (a, b)))  # exact on a quadratic
    return np.outer(w, w).ravel() / 4 @ (width * np.linalg.norm(normals, axis=1))


@pytest.mark.parametrize("mirror", [1, -1])
@pytest.mark.parametrize("shape", CORNERS)
def test_each_side_of_a_curved_cell_has_its_area(shape, mirror):
    corners = np.array(CORNERS[shape], float)
    inside = {"tetrahedron": sum, "prism": lambda p: p[0] + p[1], "pyramid": lambda p: max(p[:2]) + p[2]}
    lattice = [p[::-1] for p in np.ndindex(3, 3, 3) if inside[shape](p[::-1]) <= 2]
    sides = [[int(k) for k in word] for word in SIDES[shape].split()]
    mesh = sumac.Mesh(
        bend(np.array(lattice) / 2) * [mirror, 1, 1],
        [range(len(lattice))],
        node_order="tensor",
        tagged_faces=[[lattice.index(tuple(2 * corners[k])) for k in side] for side in sides],
        face_tags=range(1, len(sides) + 1),
    )
    space = sumac.Space(mesh, degree=1)
    for tag, side in enumerate(sides, 1):
        mass = sumac.Operator(space, "mass", domain="faces", tag=tag, points=8)
        assert (mass @ np.ones(len(corners))).sum() == pytest.approx(bent_area(corners[side]), rel=1e-12)


def test_measure_finds_the_volume_and_the_worst_cell_in_any_block():
    rng = np.random.default_rng(5)
    count = 3000
    tetrahedra = rng.random((count, 4, 3)) + 2 * np.arange(1, count + 1)[:, None, None]
    edges = tetrahedra[:, None] - tetrahedra[:, :, None]
    determinants = abs(np.linalg.det(edges[:, 0, 1:]))
    quality = np.sqrt(2) * determinants / (np.linalg.norm(edges, axis=3) + np.eye(4)).prod(2).max(1)
    mesh = sumac.Mesh(
        np.vstack([CORNERS["prism"], *tetrahedra]),
        {"prism": [range(6)], "tetrahedron": 6 + np.arange(4 * count).reshape(-1, 4)},
    )
    found = mesh.measure()
    assert found.volume == pytest.approx(0.5 + determinants.sum() / 6, rel=1e-12)
    assert found.worst_cell == 1 + quality.argmin()
    assert found.worst_quality == pytest.approx(quality.min(), rel=1e-9)
    np.testing.assert_allclose(found.worst_position, tetrahedra[quality.argmin()].mean(0), rtol=1e-14)


@pytest.mark.parametrize(
    ("nodes", "words"), [(13, "pyramids of 13"), (15, "prisms of 15"), (20, "hexahedra of 20")]
)
def test_incomplete_cells_are_refused_by_their_shape(nodes, words):
    with pytest.raises(sumac.Error, match=words):
        sumac.Mesh(np.zeros((nodes, 3)), [range(nodes)])


# A pyramid, with a tetrahedron on one of its triangles.
TENT = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [0, 0, 1], [0, -1, 0]]
TENT_CELLS = {"pyramid": [[0, 1, 2, 3, 4]], "tetrahedron": [[0, 1, 4, 5]]}


@pytest.mark.parametrize(
    ("faces", "tags"),
    [
        ([[0, 1, 5], [0, 1, 2, 3], (1, 2, 4)], [7, 8, 7]),
        (np.array([[0, 1, 5, -1], [0, 1, 2, 3], [1, 2, 4, -1]]), [7, 8, 7]),
        (
            {"triangle": np.array([[0, 1, 5], [1, 2, 4]]), "quadrilateral": [[0, 1, 2, 3]]},
            {"quadrilateral": [8], "triangle": [7, 7]},
        ),
    ],
)
def test_tagged_faces_may_have_both_shapes(faces, tags):
    mesh = sumac.Mesh(TENT, TENT_CELLS, tagged_faces=faces, face_tags=tags)
    assert mesh.face_tags == [(7, "", 2), (8, "", 1)]


@pytest.mark.parametrize("face", [[0, 1, 5], [0, 1, 5, -1]])
def test_a_tagged_triangle_has_three_corners_among_tetrahedra_too(face):
    mesh = sumac.Mesh(TENT, TENT_CELLS["tetrahedron"], tagged_faces=[face], face_tags=[3])
    assert mesh.face_tags == [(3, "", 1)]


@pytest.mark.parametrize(
    ("cells", "options", "words"),
    [
        ({"wedge": [[0, 1, 2]]}, {}, "not a known shape"),
        (CELLS["quadrilateral"], {"shape": "hexahedron"}, "in 2D cannot have"),
        (CELLS, {"cell_tags": [1, 2, 3]}, "by the same shapes"),
        ({"triangle": CELLS["triangle"]}, {"cell_tags": {"quadrilateral": [1]}}, "by the same shapes"),
        (CELLS["triangle"], {"cell_tags": {"triangle": [1, 2]}}, "cells are not"),
        ({}, {}, "0 blocks"),
    ],
)
def test_shapes_that_do_not_fit_are_refused(cells, options, words):
    with pytest.raises(sumac.ArgumentError, match=words):
        sumac.Mesh(POINTS, cells, **options)


def test_python_knows_every_shape_of_the_header():
    header = (Path(__file__).parents[2] / "include/sumac/mesh.h").read_text()
    enum = header.split("} sumac_cell_type;")[0].split("typedef enum")[-1]
    shapes = {name.lower(): int(number) for name, number in re.findall(r"SUMAC_(\w+) = (\d+)", enum)}
    assert shapes == {name: row.cell_type for name, row in sumac.mesh._SHAPES.items()}
    assert set(shapes) == set(get_args(sumac.mesh.Shape))
