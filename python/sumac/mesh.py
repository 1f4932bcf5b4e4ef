"""Meshes of triangles and quadrilaterals, or of tetrahedra, prisms, pyramids and hexahedra."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Iterable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _types as c
from ._convert import FilePath, make, make_array, record, table, tag_text
from ._library import Handle, call, create, describe, owner, query
from .device import Communicator
from .errors import ArgumentError

Coincident = Literal["merge", "crack"]
Overlap = Literal["refuse", "allow"]
Shape = Literal["triangle", "quadrilateral", "tetrahedron", "prism", "pyramid", "hexahedron"]


class _ShapeInfo(NamedTuple):
    cell_type: int
    dim: int
    face_corners: int  # of its largest side
    nodes: Callable[[int], int]  # from the number along an edge


_SHAPES: dict[Shape, _ShapeInfo] = {
    "quadrilateral": _ShapeInfo(1, 2, 2, lambda n: n**2),
    "hexahedron": _ShapeInfo(2, 3, 4, lambda n: n**3),
    "triangle": _ShapeInfo(3, 2, 2, lambda n: n * (n + 1) // 2),
    "tetrahedron": _ShapeInfo(4, 3, 3, lambda n: n * (n + 1) * (n + 2) // 6),
    "prism": _ShapeInfo(5, 3, 4, lambda n: n * n * (n + 1) // 2),
    "pyramid": _ShapeInfo(6, 3, 4, lambda n: n * (n + 1) * (2 * n + 1) // 6),
}


class Tag(NamedTuple):
    """Calls take a tag by its name or its number."""

    number: int
    name: str
    size: int


def _cell_type(shape: Shape, dim: int) -> int:
    if shape not in _SHAPES:
        raise ArgumentError(f"{shape!r} is not a known shape: use {', '.join(_SHAPES)}")
    if _SHAPES[shape].dim != dim:
        raise ArgumentError(f"a mesh in {dim}D cannot have a {shape}")
    return _SHAPES[shape].cell_type


def _shape_with(dim: int, nodes: int) -> Shape:
    """Cells of 20 nodes are likelier to be serendipity hexahedra than cubic tetrahedra."""
    for shape, info in _SHAPES.items():
        if info.dim == dim and nodes != 20 and nodes in map(info.nodes, range(2, 12)):
            return shape
    # The library refuses the count, and says what the shape needs.
    incomplete: dict[int, Shape] = {13: "pyramid", 15: "prism"}
    return incomplete.get(nodes, "hexahedron") if dim == 3 else "triangle"


def _block(dim: int, shape: Shape | None, cells: ArrayLike, tags: ArrayLike | None) -> Any:
    cells = table(cells, np.int64, "cells", None, None)
    nodes = cells.shape[1]
    if dim not in (2, 3) or not nodes:
        raise ArgumentError(f"points need 2 or 3 columns and cells some, not {dim} and {nodes}")
    if shape is None:
        shape = _shape_with(dim, nodes)
    return make(
        c.cell_block,
        cell_type=_cell_type(shape, dim),
        nodes_per_cell=nodes,
        n_cells=len(cells),
        cells=cells,
        cell_tags=None if tags is None else table(tags, np.int32, "cell_tags", len(cells)),
    )


def _face_rows(faces: Any, width: int) -> NDArray[np.int64]:
    """Rows of `width` corners, in which a triangle among quadrilaterals ends in -1."""
    if faces is None or (isinstance(faces, Sequence) and not faces):
        return np.empty((0, width), np.int64)
    if width == 4 and isinstance(faces, Sequence):
        faces = [[*row, -1] if np.shape(row) == (3,) else row for row in faces]
    rows = table(faces, np.int64, "tagged_faces", None, None)
    if (rows.shape[1], width) == (3, 4):
        rows = np.pad(rows, [(0, 0), (0, 1)], constant_values=-1)
    elif (rows.shape[1], width) == (4, 3) and (rows[:, 3] == -1).all():
        rows = rows[:, :3]
    return table(rows, np.int64, "tagged_faces", None, width)


def _tagged_faces(faces: Any, tags: Any, width: int) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    if not isinstance(faces, Mapping) and not isinstance(tags, Mapping):
        rows = _face_rows(faces, width)
        return rows, table(tags, np.int32, "face_tags", len(rows))
    if not (isinstance(faces, Mapping) and isinstance(tags, Mapping) and faces.keys() == tags.keys()):
        raise ArgumentError("give tagged_faces and face_tags by the same shapes")
    parts = [_tagged_faces(None, (), width)] + [_tagged_faces(faces[key], tags[key], width) for key in faces]
    return np.concatenate([part[0] for part in parts]), np.concatenate([part[1] for part in parts])


def pairs_of_tags(periodic: Iterable[tuple[str | int, str | int]]) -> list[Any]:
    return [make(c.periodic_pair, tag=tag_text(one), partner=tag_text(other)) for one, other in periodic]


class Mesh(Handle):
    """A mesh from `points`, [n][dim], and `cells`, [n][nodes]. It never changes.

    The number of nodes tells the shape; give `shape` only for triangles of 36 nodes and tetrahedra of 20. A
    mesh of several shapes takes a dictionary for `cells`, such as {"tetrahedron": ..., "prism": ...}, and
    then one for `cell_tags` too. Its cells are numbered in that order.

    `cell_tags` has a number for each cell, and `face_tags` one for each row of corners in `tagged_faces`.
    Faces of both shapes come as lists of three or four corners, as rows of four in which a triangle ends in
    -1, or as two dictionaries with the keys "triangle" and "quadrilateral".

    Faces at one place with different points are a crack, unless `coincident` is "merge".
    """

    report: SimpleNamespace | None = None
    """For a mesh from a file, the fields of sumac_read_report."""

    def __init__(
        self,
        points: ArrayLike,
        cells: ArrayLike | Mapping[Shape, ArrayLike],
        *,
        shape: Shape | None = None,
        node_order: Literal["vtk", "tensor"] = "vtk",
        cell_tags: ArrayLike | Mapping[Shape, ArrayLike] | None = None,
        tagged_faces: ArrayLike | Mapping[Shape, ArrayLike] | None = None,
        face_tags: ArrayLike | Mapping[Shape, ArrayLike] = (),
        coincident: Coincident = "crack",
        overlap: Overlap = "refuse",
    ) -> None:
        points = table(points, np.float64, "points", None, None)
        dim = points.shape[1]
        if isinstance(cells, Mapping):
            tags = {} if cell_tags is None else cell_tags
            if shape is not None or not isinstance(tags, Mapping) or tags.keys() - cells.keys():
                raise ArgumentError("with cells by shape, give cell_tags by the same shapes, and no `shape`")
            blocks = [_block(dim, name, rows, tags.get(name)) for name, rows in cells.items()]
        elif isinstance(cell_tags, Mapping):
            raise ArgumentError("cell_tags are given by shape, but cells are not")
        else:
            blocks = [_block(dim, shape, cells, cell_tags)]
        types = {block.cell_type for block in blocks}
        width = max((info.face_corners for info in _SHAPES.values() if info.cell_type in types), default=dim)
        faces, numbers = _tagged_faces(tagged_faces, face_tags, width)
        arrays = make(
            c.mesh_arrays,
            node_order=node_order,
            n_points=len(points),
            points=points,
            n_tagged_faces=len(faces),
            tagged_faces=faces,
            face_tags=numbers,
            coincident=coincident,
            overlap=overlap,
        )
        self._take(create("mesh_create_mixed", arrays, len(blocks), make_array(c.cell_block, blocks)), None)

    def _take(self, pointer: c.Pointer, communicator: Communicator | None) -> Mesh:
        self._adopt(pointer, communicator)
        self.communicator = communicator
        self.dim: int = self.info.dim
        self.n_cells: int = self.info.cells
        return self

    @staticmethod
    def _of(pointer: c.Pointer, communicator: Communicator | None = None) -> Mesh:
        return Mesh.__new__(Mesh)._take(pointer, communicator)

    @staticmethod
    def read(
        path: FilePath,
        *,
        name: str | None = None,
        points: str | None = None,
        cells: str | None = None,
        tags: str | None = None,
        coincident: Coincident | None = None,
        overlap: Overlap = "refuse",
        ignore_periodic: bool = False,
    ) -> Mesh:
        """Reads any format. The options name the mesh in a file of several, and the arrays to take.

        If faces lie at one place with different points, a solver needs `coincident` to say what they mean.
        The mesh gets the file's periodic pairs, unless `ignore_periodic` is set.
        """
        options = make(
            c.read_options,
            name=name,
            points=points,
            cells=cells,
            tags=tags,
            coincident=coincident,
            overlap=overlap,
            ignore_periodic=bool(ignore_periodic),
        )
        pointer, report = owner(c.mesh), make(c.read_report)
        call("mesh_read_with", path, options, ctypes.byref(pointer), report)
        mesh = Mesh._of(pointer)
        mesh.report = record(report)
        return mesh

    @staticmethod
    def box(
        cells: Sequence[int],
        *,
        lower: ArrayLike | None = None,
        upper: ArrayLike | None = None,
        perturb: float = 0.0,
        seed: int = 0,
        shape: Shape | None = None,
    ) -> Mesh:
        """By default the unit box. Its sides are tagged 1 to 6: x-, x+, y-, y+, z-, z+.

        A `shape` cuts each rectangle or brick into 2 triangles, 6 tetrahedra, 2 prisms or 6 pyramids.
        """
        dim = len(cells)
        lower = table([0] * dim if lower is None else lower, np.float64, "lower", dim)
        upper = table([1] * dim if upper is None else upper, np.float64, "upper", dim)
        if not (lower.any() or upper.any()):
            raise ArgumentError("lower and upper are both zero, which leaves no box")
        corners = {"lower": lower[:3], "upper": upper[:3]}
        cell_type = None if shape is None else _cell_type(shape, dim)
        options = make(
            c.box_options,
            dim=dim,
            cell_type=cell_type,
            cells=cells[:3],
            perturb=perturb,
            seed=seed,
            **corners,
        )
        return Mesh._of(create("mesh_create_box", options))

    def refine(self, times: int = 1) -> Mesh:
        return Mesh._of(create("mesh_refine", self, times), self.communicator)

    def adapt(self, marks: ArrayLike) -> Mesh:
        """Refines the cells marked 1 or True, and coarsens families marked -1."""
        marks = table(marks, np.int8, "marks", self.n_cells)
        return Mesh._of(create("mesh_adapt", self, len(marks), marks), self.communicator)

    def make_periodic(self, periodic: Iterable[tuple[str | int, str | int]]) -> Mesh:
        """A copy with these pairs of tags as its own: its spaces have them, and `adapt` balances them."""
        pairs = pairs_of_tags(periodic)
        return Mesh._of(create("mesh_make_periodic", self, len(pairs), make_array(c.periodic_pair, pairs)))

    def partition(self, communicator: Communicator, ranks: ArrayLike | None = None) -> Mesh:
        """This rank's part. Without `ranks`, one for each cell, METIS chooses."""
        options = None
        if ranks is not None:
            ranks = table(ranks, np.int32, "ranks", self.n_cells)
            options = make(c.partition_options, ranks=ranks, n_cells=len(ranks))
        return Mesh._of(create("mesh_partition", communicator, self, options), communicator)

    def write(self, path: FilePath) -> None:
        """Writes XDMF or VTKHDF, as the suffix says."""
        call("mesh_write", self, path, None)

    @property
    def info(self) -> SimpleNamespace:
        """The fields of sumac_mesh_info."""
        return describe(self._pointer)

    @property
    def blocks(self) -> list[SimpleNamespace]:
        """The fields of sumac_block_info for each shape, in the order in which the cells are numbered."""
        return [query("mesh_get_block", self, position) for position in range(self.info.blocks)]

    @property
    def cell_tags(self) -> list[Tag]:
        return self._tags("cell", self.info.cell_tags)

    @property
    def face_tags(self) -> list[Tag]:
        return self._tags("face", self.info.face_tags)

    @property
    def node_tags(self) -> list[Tag]:
        """The node sets of a file, which serve to fix unknowns."""
        return self._tags("node", self.info.node_tags)

    def _tags(self, kind: str, count: int) -> list[Tag]:
        tags = (query("mesh_get_tag", self, kind, position) for position in range(count))
        return [Tag(tag.number, tag.name, tag.count) for tag in tags]

    @property
    def bodies(self) -> SimpleNamespace:
        """The fields of sumac_bodies_info: the number of bodies, and the faces that coincide."""
        found: SimpleNamespace = query("mesh_get_bodies", self)
        return found

    @property
    def periodic(self) -> list[SimpleNamespace]:
        """The fields of sumac_periodic_info for each of the mesh's own pairs."""
        return [query("mesh_get_periodic", self, position) for position in range(self.info.periodic_pairs)]

    def measure(self) -> SimpleNamespace:
        """The volume, and the worst cell with its quality and position."""
        measures: SimpleNamespace = query("mesh_measure", self)
        return measures

    def centres(self) -> NDArray[np.float64]:
        """[n_cells][dim]"""
        centres = np.empty((self.n_cells, self.dim))
        call("mesh_get_centres", self, self.n_cells, centres)
        return centres

    def levels(self) -> NDArray[np.int32]:
        """How often each cell was split."""
        levels = np.empty(self.n_cells, np.int32)
        call("mesh_get_levels", self, self.n_cells, levels)
        return levels

    def map_points(self, cell: int, reference: ArrayLike) -> NDArray[np.float64]:
        """Where points of its reference cell, [n][dim], lie in a cell."""
        reference = table(reference, np.float64, "reference", None, self.dim)
        positions = np.empty(reference.shape)
        call("mesh_map_points", self, cell, len(reference), reference, positions)
        return positions

    def __repr__(self) -> str:
        return f"<Mesh of {self.n_cells} cells in {self.dim}D>"
