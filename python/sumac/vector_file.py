"""Saving a vector in HDF5, and loading it on any device."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ._convert import FilePath
from ._library import call, create, require
from .device import Communicator, Device, resolve
from .space import Space
from .vector import Vector, borrow, device_of, native, precision_of
from .view import Array


def _communicator(space: Space | None) -> Communicator | None:
    if space is None:
        return None
    require(space, Space)
    return space.mesh.communicator


def save(path: FilePath, values: Array, space: Space | None = None) -> None:
    """Saves the values, and what identifies their space."""
    vector = borrow(values, "values", device_of(values, "values", _communicator(space)))
    call("vector_save", vector, space, path)


def load(
    path: FilePath, space: Space | None = None, *, device: Device | str = "cpu", dtype: DTypeLike = np.float64
) -> Any:
    """A NumPy array, or on a GPU a Vector. With `space`, the file of another space is refused."""
    device = resolve(device, _communicator(space))
    # Loading resizes a vector, so it must come before anything can view its memory.
    pointer = create("vector_create", device, 0, precision_of(dtype))
    call("vector_load", path, space, pointer, involving=[device])
    return native(Vector.__new__(Vector)._take(pointer, device))
