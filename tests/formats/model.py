"""A small mesh with known geometry and tags, for the writers in samples.py."""

import itertools
from dataclasses import dataclass

import numpy as np

# Each node's place in the cell's grid, by format, dimension and degree. Without a row it is VTK's.
ORDERS = {
    ("vtk", 2, 1): "00 10 11 01",
    ("vtk", 2, 2): "00 20 22 02 10 21 12 01 11",
    ("vtk", 2, 3): "00 30 33 03 10 20 31 32 13 23 01 02 11 21 12 22",
    ("vtk", 3, 1): "000 100 110 010 001 101 111 011",
    ("vtk", 3, 2): "000 200 220 020 002 202 222 022 100 210 120 010 102 212 122 012 001 201 221 021 "
    "011 211 101 121 110 112 111",
    ("vtk", 3, 3): "000 300 330 030 003 303 333 033 100 200 310 320 130 230 010 020 103 203 313 323 "
    "133 233 013 023 001 002 301 302 331 332 031 032 011 021 012 022 311 321 312 322 "
    "101 201 102 202 131 231 132 232 110 210 120 220 113 213 123 223 111 211 121 221 "
    "112 212 122 222",
    ("vtk", 2, 4): "00 40 44 04 10 20 30 41 42 43 14 24 34 01 02 03 11 21 31 12 22 32 13 23 33",
    ("vtk", 3, 4): "000 400 440 040 004 404 444 044 100 200 300 410 420 430 140 240 340 010 020 030 "
    "104 204 304 414 424 434 144 244 344 014 024 034 001 002 003 401 402 403 441 442 "
    "443 041 042 043 011 021 031 012 022 032 013 023 033 411 421 431 412 422 432 413 "
    "423 433 101 201 301 102 202 302 103 203 303 141 241 341 142 242 342 143 243 343 "
    "110 210 310 120 220 320 130 230 330 114 214 314 124 224 324 134 234 334 111 211 "
    "311 121 221 321 131 231 331 112 212 312 122 222 322 132 232 332 113 213 313 123 "
    "223 323 133 233 333",
    ("gmsh", 2, 3): "00 30 33 03 10 20 31 32 23 13 02 01 11 21 22 12",
    ("gmsh", 3, 2): "000 200 220 020 002 202 222 022 100 010 001 210 201 120 221 021 102 012 212 122 "
    "110 101 011 211 121 112 111",
    ("gmsh", 3, 3): "000 300 330 030 003 303 333 033 100 200 010 020 001 002 310 320 301 302 230 130 "
    "331 332 031 032 103 203 013 023 313 323 233 133 110 120 220 210 101 201 202 102 "
    "011 012 022 021 311 321 322 312 231 131 132 232 113 213 223 123 111 211 221 121 "
    "112 212 222 122",
    ("exodus", 3, 2): "000 200 220 020 002 202 222 022 100 210 120 010 001 201 221 021 102 212 122 012 "
    "111 110 112 011 211 101 121",
    ("med", 3, 2): "000 200 220 020 002 202 222 022 100 210 120 010 102 212 122 012 001 201 221 021 "
    "110 101 211 121 011 112 111",
}

FACE_NAMES = {1: "inlet side", 2: "Auslaß <&>"}
CELL_NAMES = {10: "steel"}


def node_places(order, dim, degree):
    if dim == 1:
        return np.array([[0], [degree], *([i] for i in range(1, degree))])
    words = ORDERS.get((order, dim, degree)) or ORDERS["vtk", dim, degree]
    return np.array([list(map(int, word)) for word in words.split()])


@dataclass(frozen=True)
class Model:
    """The image of a grid of 3 x 2 (x 2) unit cells under a polynomial that the cells represent exactly.

    The cells of the first column have the tag 10, the others 20. Side s of the grid has the tag s + 1.
    """

    dim: int = 3
    degree: int = 1
    serendipity: bool = False

    def __str__(self):
        return f"{'hex' if self.dim == 3 else 'quad'}{self.cells().shape[1]}"

    @property
    def shape(self):
        return (3, 2, 2)[: self.dim]

    @property
    def origins(self):
        return np.array(list(itertools.product(*map(range, self.shape))))

    def warp(self, x):
        following, last = np.roll(x, 1, axis=-1), np.roll(x, 2, axis=-1)
        return x + following * (
            0.05 * x + 0.02 * last * (self.dim == 3) + 0.04 * following * (self.degree > 1)
        )

    @property
    def points(self):
        grid = itertools.product(*(range(n * self.degree + 1) for n in self.shape))
        return self.warp(np.array(list(grid)) / self.degree)

    @property
    def points3(self):
        return np.pad(self.points, ((0, 0), (0, 3 - self.dim)))

    def nodes_at(self, origins, places):
        grid = origins[:, None] * self.degree + places
        return np.ravel_multi_index(
            tuple(np.moveaxis(grid, -1, 0)), [n * self.degree + 1 for n in self.shape]
        )

    def places(self, order, dim):
        places = node_places(order, dim, self.degree)
        on_edge = (places % self.degree > 0).sum(axis=1) <= 1
        return places[on_edge] if self.serendipity else places

    def cells(self, order="vtk"):
        return self.nodes_at(self.origins, self.places(order, self.dim))

    @property
    def cell_tags(self):
        return np.where(self.origins[:, 0] == 0, 10, 20)

    def cells_with(self, tag, order="vtk"):
        return self.cells(order)[self.cell_tags == tag]

    def cells_on(self, side):
        return np.flatnonzero(self.origins[:, side // 2] == side % 2 * (self.shape[side // 2] - 1))

    def faces(self, side, order="vtk"):
        places = np.insert(self.places(order, self.dim - 1), side // 2, side % 2 * self.degree, axis=1)
        return self.nodes_at(self.origins[self.cells_on(side)], places)

    @property
    def sides(self):
        return range(2 * self.dim)

    def all_faces(self, order="vtk"):
        """The faces of the boundary, and their tags."""
        faces = [self.faces(side, order) for side in self.sides]
        return np.concatenate(faces), np.repeat(np.array(self.sides) + 1, list(map(len, faces)))

    def groups(self, order):
        """Each tag's dimension, number and elements."""
        faces = [(self.dim - 1, side + 1, self.faces(side, order)) for side in self.sides]
        return faces + [(self.dim, tag, self.cells_with(tag, order)) for tag in (10, 20)]

    @property
    def volume(self):
        """By Gauss quadrature of the polynomial, which a complex step differentiates exactly."""
        nodes, weights = np.polynomial.legendre.leggauss(5)
        index = np.array(list(itertools.product(range(5), repeat=self.dim)))
        x = (nodes[index] + 1) / 2 * self.shape
        jacobians = np.stack(
            [self.warp(x + 1e-30j * step).imag / 1e-30 for step in np.eye(self.dim)], axis=-1
        )
        return np.linalg.det(jacobians) @ (weights[index] / 2 * self.shape).prod(axis=1)


HEX8, HEX20, HEX27, HEX64 = Model(), Model(3, 2, True), Model(3, 2), Model(3, 3)
QUAD4, QUAD8, QUAD9, QUAD16 = Model(2), Model(2, 2, True), Model(2, 2), Model(2, 3)

TRIANGLE_ORDERS = {1: "00 10 01", 2: "00 20 02 10 11 01", 3: "00 30 03 10 20 21 12 02 01 11"}


def ring_of(row):
    """The edges round a cell in 2D, each by its two corners."""
    corners = list(row[: 3 if len(row) in (3, 6, 7, 10) else 4])
    return list(zip(corners, corners[1:] + corners[:1], strict=True))


@dataclass(frozen=True)
class Triangles(Model):
    """The 2D model with its cells cut in two. If it is `mixed`, those with the tag 10 stay whole."""

    dim: int = 2
    mixed: bool = False

    def __str__(self):
        return f"{'mixed' if self.mixed else 'tri'}{self.cells_with(20).shape[1]}"

    def cells_with(self, tag, order="vtk"):
        origins = self.origins[(self.origins[:, 0] == 0) == (tag == 10)]
        if self.mixed and tag == 10:
            return self.nodes_at(origins, self.places(order, 2))
        steps = np.array([list(map(int, word)) for word in TRIANGLE_ORDERS[self.degree].split()])
        halves = np.array([[[0, 0], [1, 0], [1, 1]], [[1, 1], [0, 1], [0, 0]]])
        # The first corner differs from cell to cell, so that the boundary meets every side.
        corners = [np.roll(half, k, axis=0) + at for k, at in enumerate(origins) for half in halves]
        return np.concatenate([self.nodes_at(c[:1], steps @ (c[1:] - c[0])) for c in corners])

    def cells(self, order="vtk"):
        return np.concatenate([self.cells_with(10, order), self.cells_with(20, order)])

    @property
    def rows(self):
        return [*self.cells_with(10), *self.cells_with(20)]

    @property
    def cell_tags(self):
        return np.repeat([10, 20], [len(self.cells_with(10)), len(self.cells_with(20))])

    def tagged_faces(self):
        """The tag of each face in the boundary, by its corners."""
        return {frozenset(face[:2]): tag for face, tag in zip(*self.all_faces(), strict=True)}

    def sides_of(self, cell):
        """Their corners, in the order of Exodus II."""
        return ring_of(self.rows[cell])

    def side_tags(self):
        """A triangle's side k is opposite corner k. A quadrilateral's are x-, x+, y- and y+."""
        tags = self.tagged_faces()
        rings = [[tags.get(frozenset(edge), 0) for edge in ring_of(row)] for row in self.rows]
        padding = [0] * self.mixed
        return [[r[1], r[2], r[0], *padding] if len(r) == 3 else [r[3], r[1], r[0], r[2]] for r in rings]
