"""The fixed (Dirichlet) unknowns of a space."""

from __future__ import annotations

import ctypes
import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _types as c
from ._convert import make, table, tag_text
from ._library import Handle, call, create, locked, query
from ._sampling import Function
from .errors import ArgumentError
from .space import Space
from .vector import borrow, device_of
from .view import Array


class Constraints(Handle):
    """At first nothing is fixed. An operator copies the list when it is created."""

    def __init__(self, space: Space) -> None:
        self._adopt(create("constraints_create", space), space, exclusive=True)
        self.space = space

    def fix(
        self,
        tag: str | int | None = None,
        value: ArrayLike | Function = 0.0,
        *,
        components: Iterable[int] | None = None,
    ) -> Constraints:
        """Fixes the faces or nodes with this tag, or the whole boundary, and returns self.

        `value` is a number, one for each component of the space, or a function of position.
        """
        chosen = (
            None
            if components is None
            else set(map(int, table(list(components), np.uint8, "components", None)))
        )
        if chosen == set():
            raise ArgumentError("components is empty")
        part = Constraints(self.space)
        bits = sum(1 << component for component in chosen or ())
        text = tag_text(tag)
        options = make(c.fix_options, tag=text, components=bits)
        if text is None and (callable(value) or np.any(value)):
            # The library refuses values for a boundary of which periodic pairs leave nothing.
            zeros = np.zeros(self.space.unknowns)
            options = make(c.fix_options, components=bits, values=zeros, length=len(zeros))
        call("constraints_fix", part, options)
        if text is not None and query("mesh_find_tag", self.space.mesh, "face", text).hides_nodes:
            warnings.warn(
                f"{tag!r} is both a face tag (a side set) and a node set that lies elsewhere, and the faces "
                f"are fixed. Write 'nodes:{tag}' for the node set, or 'faces:{tag}' to drop this warning",
                stacklevel=2,
            )
        unknowns = part.unknowns
        return self.fix_unknowns(unknowns, self.space._sample(value, unknowns))

    def fix_unknowns(self, unknowns: ArrayLike, values: ArrayLike | None = None) -> Constraints:
        """Fixes unknowns by number, to as many values or to zero, and returns self."""
        if np.asarray(unknowns).dtype == bool:
            raise TypeError("unknowns must hold their numbers, not a mask")
        unknowns = table(unknowns, np.int32, "unknowns", None)
        values = None if values is None else table(values, np.float64, "values", len(unknowns))
        call("constraints_fix_unknowns", self, len(unknowns), unknowns, values)
        return self

    def interpolate(self, value: ArrayLike | Function) -> None:
        """Gives all fixed unknowns new values."""
        unknowns = self.unknowns
        self.fix_unknowns(unknowns, self.space._sample(value, unknowns))

    def _lists(self) -> tuple[NDArray[Any], NDArray[Any]]:
        count = ctypes.c_int64()
        unknowns, values = ctypes.POINTER(ctypes.c_int32)(), ctypes.POINTER(ctypes.c_double)()
        with locked([self]):
            call("constraints_get", self, *map(ctypes.byref, (count, unknowns, values)))
            return np.array(unknowns[: count.value], np.int32), np.array(values[: count.value], np.float64)

    @property
    def unknowns(self) -> NDArray[np.int32]:
        """A copy of the fixed unknowns, in rising order."""
        return self._lists()[0]

    @property
    def values(self) -> NDArray[np.float64]:
        """A copy of their values."""
        return self._lists()[1]

    def write(self, x: Array) -> None:
        """Sets the fixed entries of x to their values."""
        call("constraints_write", self, borrow(x, "x", device_of(x, "x"), writable=True))

    def zero(self, x: Array) -> None:
        """Sets the fixed entries of x to zero."""
        call("constraints_zero", self, borrow(x, "x", device_of(x, "x"), writable=True))
