"""What operators and matrices have in common: products with any array, and SciPy's interface."""

from __future__ import annotations

from typing import Any, TypeVar, cast, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy.sparse.linalg import LinearOperator

from ._library import Handle, call
from .device import Device
from .errors import ArgumentError
from .vector import Vector, borrow, produce
from .view import Array

A = TypeVar("A", bound=Array)


def contiguous(x: A) -> A:
    """SciPy's interface takes NumPy arrays of any strides, which the library does not."""
    return cast("A", np.require(np.asarray(x), requirements=["C", "A"])) if isinstance(x, np.ndarray) else x


class LinearMap(Handle, LinearOperator):  # type: ignore[misc]
    shape: tuple[int, int]
    dtype: np.dtype[Any]
    device: Device

    def _describe(self, device: Device, dtype: DTypeLike, shape: tuple[int, int]) -> None:
        LinearOperator.__init__(self, dtype, shape)
        self.device = device

    def _call(self, name: str, *arguments: Any) -> None:
        call(f"{type(self._pointer).__name__}_{name}", self, *arguments)

    def _input(self, x: Array, name: str = "x") -> Vector:
        return borrow(x, name, self.device, self.dtype, self.shape[1])

    def _require_linear(self) -> None:
        pass

    @overload
    def apply(self, x: Array | None = None, *, out: A, alpha: float = 1.0, beta: float = 0.0) -> A: ...
    @overload
    def apply(self, x: A, *, alpha: float = 1.0) -> A: ...
    @overload
    def apply(self, *, alpha: float = 1.0) -> Any: ...
    def apply(
        self, x: Array | None = None, *, out: Array | None = None, alpha: float = 1.0, beta: float = 0.0
    ) -> Any:
        """alpha A x + beta out, in `out` or in a new array of the kind of x. A load takes no x."""
        if beta and out is None:
            raise ArgumentError("beta needs out")
        given = None if x is None else self._input(x)

        def fill(y: Vector) -> None:
            self._call("apply_scaled", alpha, given, beta, y)

        return produce(fill, self.device, self.dtype, self.shape[0], x, out)

    def diagonal(self, *, out: Array | None = None) -> Any:
        """In `out`, or else in a NumPy array, or on a GPU in a Vector."""
        return produce(lambda y: self._call("diagonal", y), self.device, self.dtype, self.shape[0], None, out)

    @overload
    def __matmul__(self, x: A) -> A: ...
    @overload
    def __matmul__(self, x: LinearOperator) -> Any: ...
    def __matmul__(self, x: Any) -> Any:
        self._require_linear()
        if isinstance(x, LinearOperator):
            return self.dot(x)
        if getattr(x, "ndim", 1) == 1:
            return self.apply(x)
        if isinstance(x, np.ndarray) and x.ndim == 2:
            return self.matmat(x)
        raise ArgumentError(
            f"x has the shape {tuple(x.shape)}, and must be flat, or a NumPy array of columns"
        )

    def __call__(self, x: Any) -> Any:
        """As SciPy's solvers for blocks call it; a residual is evaluated this way too."""
        return self.matmat(x) if getattr(x, "ndim", 1) == 2 else self.apply(x)

    def _matvec(self, x: NDArray[Any]) -> NDArray[Any]:
        self._require_linear()
        return self.apply(contiguous(x))

    def _matmat(self, block: NDArray[Any]) -> NDArray[Any]:
        self._require_linear()
        result = np.empty((self.shape[0], block.shape[1]), self.dtype, order="F")
        for column, out in zip(np.asarray(block).T, result.T, strict=True):
            self.apply(contiguous(column), out=out)
        return result
