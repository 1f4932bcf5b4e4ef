"""A model of tetrahedra, prisms, pyramids and hexahedra, alone or mixed."""

import itertools
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from model import ORDERS, Model

# Each node as the corners that it is the mean of, in the numbering of the format's own documents.
EDGES = {
    ("vtk", "tet"): "01 12 20 03 13 23",
    ("vtk", "prism"): "01 12 20 34 45 53 03 14 25",
    ("vtk", "pyramid"): "01 12 23 30 04 14 24 34",
    ("gmsh", "tet"): "01 12 20 30 32 31",
    ("gmsh", "prism"): "01 02 03 12 14 25 34 35 45",
    ("gmsh", "pyramid"): "01 03 04 12 14 23 24 34",
    ("exodus", "prism"): "01 12 20 03 14 25 34 45 53",
}
INNER = {
    ("vtk", "tet", 15): "012 013 123 023 0123",
    ("vtk", "prism", 18): "0143 1254 2035",
    ("vtk", "prism", 21): "012 345 0143 1254 2035 012345",
    ("vtk", "pyramid", 14): "0123",
    ("vtk", "pyramid", 18): "0123 014 124 234 304",
    ("vtk", "pyramid", 19): "0123 014 124 234 304 012344",
    ("gmsh", "prism", 18): "0143 0352 1254",
    ("exodus", "tet", 8): "013 123 023 012",
    ("exodus", "tet", 11): "0123",
    ("exodus", "tet", 14): "012 123 023 013",
    ("exodus", "tet", 15): "0123 012 123 023 013",
    ("exodus", "prism", 16): "012345",
    ("exodus", "prism", 20): "012 345 1254 0352 0143",
    ("exodus", "prism", 21): "012345 012 345 1254 0352 0143",
}
# The sides of Exodus II, which point outward.
SIDES = {
    "tet": "013 123 032 021",
    "prism": "0143 1254 0352 021 345",
    "pyramid": "014 124 234 043 0321",
    "hex": "0154 1265 2376 0473 0321 4567",
}
# sumac's sides, which are those of Basix.
OUR_SIDES = {
    "tet": "123 023 013 012",
    "prism": "012 0134 0235 1245 345",
    "pyramid": "0123 014 034 124 234",
    "hex": "0347 1256 0145 2367 0123 4567",
}
# The entries of a DMPlex cone, as sides of Exodus II, and the order of the corners in a cell without faces.
CONES = {
    "tet": [3, 0, 1, 2],
    "prism": [3, 4, 0, 1, 2],
    "pyramid": [4, 0, 1, 2, 3],
    "hex": [4, 5, 0, 2, 1, 3],
}
PETSC_CORNERS = {"tet": "1023", "prism": "021345", "pyramid": "03214", "hex": "03214567"}
# A MED cell is the mirror image of VTK's.
MED_CORNERS = {"tet": "0213", "prism": "021354", "pyramid": "03214", "hex": "03214765"}

CORNERS = {"tet": 4, "prism": 6, "pyramid": 5, "hex": 8}
TURNS = {"tet": ["0123", "1032", "2301", "3210", "1203"], "prism": ["012345", "120453", "354021", "435102"]}
TURNS |= {"pyramid": ["01234", "12304", "23014", "30124", "12304"], "hex": ["01234567"]}
# The cells in a cube. Each cube's face x = 1 fits the face x = 0 of the next in this order.
IN_CUBE = {
    "hex": ["000 100 110 010 001 101 111 011"],
    "pyramid": ["000 010 011 001 111", "000 001 101 100 111", "000 100 110 010 111"],
    "tet": [
        "000 100 110 111",
        "000 101 100 111",
        "000 110 010 111",
        "000 010 011 111",
        "000 001 101 111",
        "000 011 001 111",
    ],
    "prism": ["000 010 011 100 110 111", "000 011 001 100 111 101"],
}


def digits(words):
    return [list(map(int, word)) for word in words.split()]


def node_weights(order, shape, nodes):
    """[nodes][corners]"""
    n = CORNERS[shape]
    if shape == "hex":
        degree = 1 if nodes == n else 2
        places = np.array(digits(ORDERS.get((order, 3, degree)) or ORDERS["vtk", 3, degree])[:nodes]) / degree
        return np.where(places[None, :n], places[:, None], 1 - places[:, None]).prod(axis=2)
    edges = EDGES.get((order, shape)) or EDGES["vtk", shape]
    edges = edges if nodes >= n + len(edges.split()) else ""
    inner = next(filter(None, (INNER.get((other, shape, nodes)) for other in (order, "vtk", "exodus"))), "")
    means = [[k] for k in range(n)] + digits(f"{edges} {inner}")
    assert len(means) == nodes
    return np.array([np.bincount(corners, minlength=n) / len(corners) for corners in means])


@dataclass(frozen=True)
class Solids(Model):
    """A row of cubes, each cut into cells of one of the `kinds`, which are a shape and its number of nodes.

    The cells of cube k have the tag 10 (k + 1), and side s of the row has the tag s + 1.
    """

    kinds: tuple = ()

    def __str__(self):
        return "+".join(f"{shape}{nodes}" for shape, nodes in dict.fromkeys(self.kinds))

    @property
    def shape(self):
        return (len(self.kinds), 1, 1)

    @cached_property
    def steps(self):
        """Of the lattice that all nodes lie on, along a cube's edge."""
        enriched = any(
            (node_weights("vtk", shape, nodes) == 1 / 3).any()
            or (shape, nodes) in [("tet", 11), ("prism", 16)]
            for shape, nodes in self.kinds
        )
        return 12 if enriched else self.degree

    @cached_property
    def points(self):
        grid = np.indices([n * self.steps + 1 for n in self.shape]).reshape(3, -1).T / self.steps
        return np.array([30.0, -20, 10]) + self.warp(grid)

    def numbers(self, places):
        """Of the points at places in the row of cubes."""
        steps = np.rint(places * self.steps).astype(int)
        return np.ravel_multi_index(np.moveaxis(steps, -1, 0), [n * self.steps + 1 for n in self.shape])

    def corners(self, cube):
        """The first corner differs from cell to cell, so that the boundary meets every side."""
        shape = self.kinds[cube][0]
        turns = itertools.islice(itertools.cycle(TURNS[shape]), cube * len(IN_CUBE[shape]), None)
        cells = np.array([np.array(digits(cell))[digits(next(turns))[0]] for cell in IN_CUBE[shape]])
        if shape == "pyramid" and self.kinds[0][0] == shape and cube % 2:  # half a turn, to fit its like
            cells = np.abs(cells[..., [0, 2, 1]] - [1, 0, 0])
        return cells + np.array([cube, 0, 0])

    def cells_with(self, tag, order="vtk"):
        (shape, nodes), corners = self.kinds[tag // 10 - 1], self.corners(tag // 10 - 1)
        if order in ("med", "petsc"):
            corners = corners[:, digits((MED_CORNERS if order == "med" else PETSC_CORNERS)[shape])[0]]
        return self.numbers(node_weights(order, shape, nodes) @ corners)

    @property
    def tags(self):
        return range(10, 10 * len(self.kinds) + 1, 10)

    def cells(self, order="vtk"):
        return np.concatenate([self.cells_with(tag, order) for tag in self.tags])

    @cached_property
    def rows(self):
        return [row for tag in self.tags for row in self.cells_with(tag)]

    @property
    def shapes(self):
        return [shape for shape, _ in self.kinds for _ in IN_CUBE[shape]]

    @property
    def cell_tags(self):
        return np.repeat(self.tags, [len(IN_CUBE[shape]) for shape, _ in self.kinds])

    def boundary(self):
        """The tag and the corners' places of each face in the boundary."""
        for cube, (shape, _) in enumerate(self.kinds):
            for corners, side in itertools.product(self.corners(cube), digits(SIDES[shape])):
                for s in self.sides:
                    if (corners[side, s // 2] == s % 2 * self.shape[s // 2]).all():
                        yield s + 1, corners[side]

    def face_nodes(self, ring):
        middles = [(ring + np.roll(ring, -1, axis=0)) / 2] if self.degree == 2 else []
        centre = [ring.mean(axis=0)[None]] if middles and len(ring) == 4 and not self.serendipity else []
        return self.numbers(np.concatenate([ring, *middles, *centre]))

    def groups(self, order):
        faces = {}
        for tag, ring in self.boundary():
            faces.setdefault((tag, len(ring)), []).append(self.face_nodes(ring))
        cells = [(3, tag, self.cells_with(tag, order)) for tag in self.tags]
        return [(2, tag, np.array(rows)) for (tag, _), rows in faces.items()] + cells

    def all_faces(self, order="vtk"):
        tags, rings = zip(*self.boundary(), strict=True)
        return list(map(self.face_nodes, rings)), np.array(tags)

    def tagged_faces(self):
        return {frozenset(self.numbers(ring)): tag for tag, ring in self.boundary()}

    def sides_of(self, cell, table=SIDES):
        row = self.rows[cell]
        return [tuple(row[side]) for side in digits(table[self.shapes[cell]])]

    def side_tags(self):
        tags = self.tagged_faces()
        rows = [
            [tags.get(frozenset(s), 0) for s in self.sides_of(k, OUR_SIDES)] for k in range(len(self.shapes))
        ]
        return [row + [0] * (max(map(len, rows)) - len(row)) for row in rows]


def solids(*kinds, serendipity=False):
    """A lone kind fills three cubes."""
    kinds = tuple(
        (kind.rstrip("0123456789"), int(kind.lstrip("abcdefghijklmnopqrstuvwxyz"))) for kind in kinds
    )
    degree = 1 + (kinds[0][1] > 8)
    return Solids(3, degree, serendipity, kinds * 3 if len(kinds) == 1 else kinds)
