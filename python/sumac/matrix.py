"""Sparse matrices in compressed rows."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from . import _types as c
from ._convert import FilePath, make, table
from ._library import call, create, query
from ._linear import LinearMap, contiguous
from .device import Device, resolve
from .vector import borrow, precision_of, produce
from .view import Array, View


class Matrix(LinearMap):
    """A copy of a SciPy sparse matrix on a device; Operator.assemble makes one too. It never changes.

    `data`, `indices` and `indptr` are read-only views of its arrays, with SciPy's meaning.
    """

    def __init__(self, matrix: Any, device: Device | str = "cpu") -> None:
        if not sparse.issparse(matrix):
            raise TypeError(f"expected a SciPy sparse matrix, not {type(matrix).__name__}")
        matrix, device = matrix.tocsr(), resolve(device)
        rows, columns = matrix.shape
        values = table(matrix.data, precision_of(matrix.dtype), "data", None)
        arrays = make(
            c.csr,
            rows=rows,
            columns=columns,
            entries=len(values),
            offsets=table(matrix.indptr, np.int64, "indptr", rows + 1),
            indices=table(matrix.indices, np.int64, "indices", len(values)),
            values=values,
            index_bytes=8,
            precision=values.dtype.name,
        )
        self._fill(lambda target: call("matrix_fill", target, arrays), device, values.dtype, matrix.shape)

    def _fill(
        self, fill: Callable[[Matrix], None], device: Device, dtype: DTypeLike, shape: tuple[int, int]
    ) -> Matrix:
        pointer = create("matrix_create", device, make(c.matrix_options, precision=precision_of(dtype)))
        self._adopt(pointer, device, exclusive=True)
        self._describe(device, dtype, shape)
        fill(self)
        csr = query("matrix_get_arrays", self)
        self.nnz: int = csr.entries
        self._global_columns: int = csr.columns
        self.data = View(device, csr.values, csr.entries, dtype, True, pointer)
        self.indices = View(device, csr.indices, csr.entries, f"i{csr.index_bytes}", True, pointer)
        n_offsets = csr.rows + 1 if csr.offsets else 0
        self.indptr = View(device, csr.offsets, n_offsets, f"i{csr.offset_bytes}", True, pointer)
        return self

    def to_scipy(self) -> Any:
        """A copy as a scipy.sparse.csr_array. On ranks it has this rank's rows, with global columns."""
        arrays = (self.data.numpy(), self.indices.numpy(), self.indptr.numpy() if len(self.indptr) else [0])
        return sparse.csr_array(arrays, shape=(self.shape[0], self._global_columns))

    def apply_transposed(self, x: Array, *, out: Array | None = None) -> Any:
        given = borrow(x, "x", self.device, self.dtype, self.shape[0])
        return produce(
            lambda y: self._call("apply_transposed", given, y), self.device, self.dtype, self.shape[1], x, out
        )

    def _rmatvec(self, x: Array) -> Any:
        return self.apply_transposed(contiguous(x))

    def write_market(self, path: FilePath) -> None:
        """Writes a Matrix Market file."""
        self._call("write_market", path)
