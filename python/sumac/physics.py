"""What an operator does at one quadrature point."""

from __future__ import annotations

import os

from ._convert import FilePath
from ._library import Handle, create, function, query
from ._prototypes import BUILT_IN
from .errors import ArgumentError


class Physics(Handle):
    """A built-in physics by its name, such as "laplace", or one from C source text or from a Path.

    Messages call source text `name`.
    """

    def __init__(self, source: FilePath, name: str = "physics.c") -> None:
        if isinstance(source, os.PathLike):
            self._adopt(create("physics_read", source))
        elif not isinstance(source, str):
            raise TypeError(f"a physics must be a name, source text or a Path, not {type(source).__name__}")
        elif source in BUILT_IN:
            self._adopt(function(source)())
        elif "(" in source:
            self._adopt(create("physics_create", name, source))
        else:
            raise ArgumentError(f"{source!r} is not source text, a Path or one of {', '.join(BUILT_IN)}")

    def components(self, dim: int, name: str | None = None) -> int:
        """How many a field, parameter, output or integral has; by default the first field."""
        return int(query("physics_get_components", self, name, dim))
