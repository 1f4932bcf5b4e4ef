"""Several results in one file, for ParaView."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from . import _types as c
from ._convert import FilePath, make, table
from ._library import Handle, call, create, require
from .mesh import Mesh
from .space import Space
from .vector import borrow, device_of
from .view import Array


class Writer(Handle):
    """Collects copies of fields and of data on the cells of `mesh`. `write` puts them into a VTKHDF file.

    Adding a name again replaces it. `keep` names a mesh file that must not be overwritten.
    """

    def __init__(self, mesh: Mesh, path: FilePath, *, keep: FilePath | None = None) -> None:
        require(mesh, Mesh)
        self.mesh = mesh
        options = make(c.writer_options, keep=keep)
        self._adopt(create("writer_create", mesh, path, options), mesh, exclusive=True)

    def add_field(self, name: str, space: Space, values: Array) -> None:
        """Adds the function of `values`, which may be on any device."""
        require(space, Space)
        vector = borrow(values, "values", device_of(values, "values", self.mesh.communicator))
        call("writer_add_field", self, name, space, vector)

    def add_cell_data(self, name: str, values: ArrayLike) -> None:
        """Adds `values`, [cells] or [cells][components]."""
        given = np.asarray(values)
        rows = table(given[:, None] if given.ndim == 1 else given, np.float64, "values", None, None)
        call("writer_add_cell_data", self, name, rows.shape[1], rows, rows.size)

    def write(self) -> None:
        """Writes all that has been added."""
        call("writer_write", self)
