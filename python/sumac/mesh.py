"""Meshes of quadrilaterals or hexahedra."""

from __future__ import annotations

import ctypes
from collections.abc import Iterable, Sequence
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


class Tag(NamedTuple):
    """Calls take a tag by its name or its number."""

    number: int
    name: str
    size: int


def pairs_of_tags(periodic: Iterable[tuple[str | int, str | int]]) -> list[Any]:
    return [make(c.periodic_pair, tag=tag_text(one), partner=tag_text(other)) for one, other in periodic]


class Mesh(Handle):
    """A mesh from `points`, [n][dim], and `cells`, [n][nodes]. It never changes.

    `cell_tags` has a number for each cell, and `face_tags` one for each row of corners in `tagged_faces`.
    Faces at one place with different points are a crack, unless `coincident` is "merge".
    """

    report: SimpleNamespace | None = None
    """For a mesh from a file, the fields of sumac_read_report."""

    def __init__(
        self,
        points: ArrayLike,
        cells: ArrayLike,
        *,
        node_order: Literal["vtk", "tensor"] = "vtk",
        cell_tags: ArrayLike | None = None,
        tagged_faces: ArrayLike | None = None,
        face_tags: ArrayLike = (),
        coincident: Coincident = "crack",
        overlap: Overlap = "refuse",
    ) -> None:
        points = table(points, np.float64, "points", None, None)
        cells = table(cells, np.int64, "cells", None, None)
        dim = points.shape[1]
        if dim not in (2, 3) or not cells.shape[1]:
            raise ArgumentError(f"points need 2 or 3 columns and cells some, not {dim} and {cells.shape[1]}")
        corners = 2 ** (dim - 1)
        faces = np.empty((0, corners)) if tagged_faces is None else tagged_faces
        faces = table(faces, np.int64, "tagged_faces", None, corners)
        arrays = make(
            c.mesh_arrays,
            cell_type=dim - 1,
            nodes_per_cell=cells.shape[1],
            node_order=node_order,
            n_points=len(points),
            points=points,
            n_cells=len(cells),
            cells=cells,
            cell_tags=None if cell_tags is None else table(cell_tags, np.int32, "cell_tags", len(cells)),
            n_tagged_faces=len(faces),
            tagged_faces=faces,
            face_tags=table(face_tags, np.int32, "face_tags", len(faces)),
            coincident=coincident,
            overlap=overlap,
        )
        self._take(create("mesh_create", arrays), None)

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
    ) -> Mesh:
        """By default the unit box. Its sides are tagged 1 to 6: x-, x+, y-, y+, z-, z+."""
        dim = len(cells)
        lower = table([0] * dim if lower is None else lower, np.float64, "lower", dim)
        upper = table([1] * dim if upper is None else upper, np.float64, "upper", dim)
        if not (lower.any() or upper.any()):
            raise ArgumentError("lower and upper are both zero, which leaves no box")
        corners = {"lower": lower[:3], "upper": upper[:3]}
        options = make(c.box_options, dim=dim, cells=cells[:3], perturb=perturb, seed=seed, **corners)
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
        """Where points of [0, 1]^dim, [n][dim], lie in a cell."""
        reference = table(reference, np.float64, "reference", None, self.dim)
        positions = np.empty(reference.shape)
        call("mesh_map_points", self, cell, len(reference), reference, positions)
        return positions

    def __repr__(self) -> str:
        return f"<Mesh of {self.n_cells} cells in {self.dim}D>"
