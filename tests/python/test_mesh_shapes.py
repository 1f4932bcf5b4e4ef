"""Meshes of triangles, and of several shapes."""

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


@pytest.mark.parametrize(
    ("cells", "options", "words"),
    [
        ({"prism": [[0, 1, 2]]}, {}, "not a known shape"),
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
    assert shapes == {name: row[0] for name, row in sumac.mesh._CELL_TYPES.items()}
    assert set(shapes) == set(get_args(sumac.mesh.Shape))
