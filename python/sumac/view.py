"""Memory of the library, as other libraries see it."""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any, Protocol

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _dlpack
from ._library import call, create
from .device import Device, resolve


class Array(Protocol):
    """Anything that supports DLPack: an array of NumPy, PyTorch or CuPy, or a Vector."""

    def __dlpack_device__(self) -> Any: ...


class View:
    """A flat array on a device. `from_dlpack` shares it with any library, and keeps it alive."""

    def __init__(
        self,
        device: Device,
        address: int | None,
        length: int,
        dtype: DTypeLike,
        readonly: bool,
        owner: object,
    ) -> None:
        self.device = device
        self.dtype: np.dtype[Any] = np.dtype(dtype)
        self.shape = (length,)
        self.readonly = readonly
        self._address = address or 0
        self._owner = owner

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self)} {self.dtype} on {self.device.name}>"

    def numpy(self) -> NDArray[Any]:
        """A copy in host memory."""
        values = np.empty(len(self), self.dtype)
        # A copy within one precision moves bits, so it serves for indices too.
        precision = f"float{8 * self.dtype.itemsize}"
        source = create("vector_wrap", self.device._pointer, self._address, len(self), precision)
        target = create("vector_wrap", resolve("cpu"), values, len(self), precision)
        call("vector_copy", source, target, involving=[self.device])
        return values

    def _as_ndarray(self) -> NDArray[Any]:
        if not len(self):
            return np.empty(0, self.dtype)
        interface = {"data": (self._address, self.readonly), "shape": self.shape, "typestr": self.dtype.str}
        return np.asarray(SimpleNamespace(__array_interface__={**interface, "version": 3}, view=self))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if self.device.gpu is not None:
            raise TypeError(f"NumPy cannot read memory of {self.device.name}: numpy() makes a copy")
        return np.asarray(self._as_ndarray(), dtype, copy=copy)

    def __dlpack_device__(self) -> tuple[int, int]:
        return (_dlpack.CPU, 0) if self.device.gpu is None else (_dlpack.CUDA, self.device.gpu)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        gpu = self.device.gpu
        if gpu is None:
            return self._as_ndarray().__dlpack__(max_version=max_version, dl_device=dl_device, copy=copy)
        if copy or dl_device not in (None, self.__dlpack_device__()):
            raise BufferError(f"memory of {self.device.name} is only shared, not copied")
        if stream != _dlpack.NO_STREAM:
            self.device._hand_over(stream or 0)
        return _dlpack.relabel(self._as_ndarray().__dlpack__(max_version=max_version), gpu, self._address)
