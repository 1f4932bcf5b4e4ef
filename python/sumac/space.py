"""Finite-element spaces, and the functions on them."""

from __future__ import annotations

import ctypes
from collections.abc import Iterable
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _types as c
from ._convert import FilePath, converter, make, make_array, table
from ._library import Handle, call, create, describe, require
from ._sampling import Function, sample
from .errors import ArgumentError
from .mesh import Mesh, pairs_of_tags
from .vector import borrow, borrow_from_host, device_of
from .view import Array


class Numbering(NamedTuple):
    """An application's own. `map` is [cells][components][nodes] in tensor order, and `masks` is [cells]."""

    unknowns: int
    map: ArrayLike
    masks: ArrayLike | None = None


class Space(Handle):
    """Continuous Lagrange elements on Gauss-Lobatto nodes: Q_p on quadrilaterals and hexahedra, P_p on
    triangles and tetrahedra, and on prisms and pyramids the spaces that join those. Component c of node n is
    unknown n * components + c. The only `family` is "lagrange".

    The two tagged pieces of the boundary in each pair of `periodic` share their unknowns, as do those of
    the mesh's own pairs.
    """

    def __init__(
        self,
        mesh: Mesh,
        degree: int = 1,
        components: int = 1,
        *,
        family: str = "lagrange",
        periodic: Iterable[tuple[str | int, str | int]] = (),
        numbering: Numbering | None = None,
    ) -> None:
        require(mesh, Mesh)
        if degree == 0 or components == 0:
            raise ArgumentError("the degree and the number of components must be at least 1")
        pairs = pairs_of_tags(periodic)
        options = make(
            c.space_options,
            family=converter(c.family)(family).value,
            degree=degree,
            components=components,
            n_periodic=len(pairs),
            periodic=make_array(c.periodic_pair, pairs),
        )
        self.mesh, self.family, self.degree, self.components = mesh, family, degree, components
        self._component_of: NDArray[Any] | None = None
        if numbering is None:
            self._adopt(create("space_create", mesh, options), mesh)
        else:
            self._number(options, numbering)
        self.unknowns: int = self.info.unknowns

    def _number(self, options: Any, numbering: Numbering) -> None:
        unknowns, cells, masks = numbering
        cells = table(np.ravel(cells), np.int32, "the map", None)
        masks = None if masks is None else table(masks, np.uint16, "masks", self.mesh.n_cells)
        given = make(c.numbering, unknowns=unknowns, map=cells, map_length=len(cells), masks=masks)
        self._adopt(create("space_create_numbered", self.mesh, options, given))
        self._component_of = np.full(unknowns, -1)
        by_component = cells.reshape(-1, self.components, self.info.nodes_per_cell)
        self._component_of[by_component] = np.arange(self.components)[:, None]

    @property
    def info(self) -> SimpleNamespace:
        """The fields of sumac_space_info."""
        return describe(self._pointer)

    def positions(self) -> NDArray[np.float64]:
        """[unknowns][dim]"""
        positions = np.empty((self.unknowns, self.mesh.dim))
        call("space_get_positions", self, positions, positions.size)
        return positions

    def interpolate(self, function: ArrayLike | Function) -> NDArray[np.float64]:
        """The unknowns of a constant, or of a function that takes x, [dim][n], and gives [components][n]."""
        return self._sample(function, np.arange(self.unknowns))

    def _sample(self, function: ArrayLike | Function, unknowns: NDArray[Any]) -> NDArray[np.float64]:
        known = self._component_of
        components = unknowns % self.components if known is None else known[unknowns]
        used = components >= 0
        result = np.zeros(len(unknowns))
        if used.any():
            values = sample(function, "the value", self.positions()[unknowns[used]], self.components)
            if len(values) not in (1, self.components):
                raise ArgumentError(f"the value has {len(values)} entries at a point, not {self.components}")
            result[used] = values[components[used] % len(values), np.arange(values.shape[1])]
        return result

    def cell_unknowns(self, cell: int) -> tuple[NDArray[np.int32], int]:
        """A cell's row of the map, [components][nodes], and its mask."""
        nodes, mask = ctypes.c_int(), ctypes.c_uint16()
        call("space_count_cell_nodes", self, cell, ctypes.byref(nodes))
        unknowns = np.empty((self.components, nodes.value), np.int32)
        call("space_get_cell_unknowns", self, cell, unknowns, unknowns.size, ctypes.byref(mask))
        return unknowns, mask.value

    def with_ghosts(self, values: Array) -> NDArray[np.float64]:
        """On ranks, a copy of `values` followed by those of the ghosts, as `evaluate` needs them."""
        all_values = np.pad(borrow_from_host(values, "values", self.unknowns), (0, self.info.ghosts))
        call("space_fetch_ghosts", self, all_values, len(all_values))
        return all_values

    def evaluate(self, values: Array, cell: int, reference: ArrayLike) -> NDArray[np.float64]:
        """The function of `values` at points of a cell's reference cell, [n][dim]: [n][components]."""
        given = borrow_from_host(values, "values", self.unknowns + self.info.ghosts)
        reference = table(reference, np.float64, "reference", None, self.mesh.dim)
        results = np.empty((len(reference), self.components))
        call("space_evaluate", self, given, len(given), cell, len(reference), reference, results)
        return results

    def transfer(self, values: Array, to: Space) -> NDArray[np.float64]:
        """The function of `values` on a space of another degree, or of a refined or coarsened mesh."""
        require(to, Space)
        given, result = borrow_from_host(values, "values", self.unknowns), np.empty(to.unknowns)
        call("space_transfer", self, given, len(given), to, result, len(result))
        return result

    def write(
        self, path: FilePath, values: Array, *, name: str = "u", colors: ArrayLike | None = None
    ) -> None:
        """Writes the function of `values`, which may be on any device, as VTKHDF for ParaView."""
        vector = borrow(values, "values", device_of(values, "values", self.mesh.communicator))
        colors = None if colors is None else table(colors, np.int32, "colors", None)
        options = make(
            c.solution_options, name=name, colors=colors, n_colors=0 if colors is None else len(colors)
        )
        call("solution_write", self, vector, path, options)

    def __repr__(self) -> str:
        return f"<Space of degree {self.degree} with {self.unknowns} unknowns>"
