"""Constants and functions of position, at many points in one call."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._convert import table
from .errors import ArgumentError

Function = Callable[[NDArray[np.float64]], Any]
"""Takes x, [dim][n], and returns [n] or [entries][n]. A list may mix such rows and numbers."""


def _rows(values: Any, n: int) -> list[Any]:
    if isinstance(values, Sequence) and not isinstance(values, str):
        return [row for entry in values for row in _rows(entry, n)]
    values = np.asarray(values)
    if not values.ndim:
        return [np.broadcast_to(values, n)]
    if values.shape[-1] != n:
        raise ArgumentError(f"a function of {n} points returned an array of the shape {values.shape}")
    return list(values.reshape(-1, n))


def constants(value: ArrayLike, name: str) -> NDArray[np.float64]:
    return table(np.ravel(value), np.float64, name, None)


def sample(value: ArrayLike | Function, name: str, positions: NDArray[Any], most: int) -> NDArray[np.float64]:
    """[entries][n] with at most `most` entries, for `positions` that are [n][dim] with n > 0."""
    rows = _rows(value(positions.T) if callable(value) else list(constants(value, name)), len(positions))
    if len(rows) > most:
        raise ArgumentError(f"{name} has {len(rows)} entries at a point, and may have {most}")
    values = table(rows, np.float64, name, None, len(positions))
    faults = np.flatnonzero(~np.isfinite(values).all(axis=0))
    if len(faults):
        raise ArgumentError(f"{name} is not finite at {tuple(positions[faults[0]].tolist())}")
    return values
