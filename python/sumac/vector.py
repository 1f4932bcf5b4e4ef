"""Vectors of the library, and other libraries' arrays as such."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _dlpack, _frameworks
from . import _types as c
from ._library import Handle, call, call_unguarded, create, describe, owner, query
from .device import Communicator, Device, memory_name, resolve
from .errors import ArgumentError
from .view import Array, View


def precision_of(dtype: DTypeLike) -> str:
    if np.dtype(dtype) not in (np.float64, np.float32):
        raise TypeError(f"the dtype must be float64 or float32, not {np.dtype(dtype)}")
    return str(np.dtype(dtype))


class Vector(Handle, View):
    """Zeros on a device. On ranks, the dot product, the sum and the norms cover all of them."""

    # A NumPy scalar on the left then leaves the product to __rmul__.
    __array_priority__ = 1.0

    def __init__(self, length: int, device: Device | str = "cpu", dtype: DTypeLike = np.float64) -> None:
        device = resolve(device)
        self._take(create("vector_create", device, length, precision_of(dtype)), device)

    def _take(self, pointer: c.Pointer, device: Device, loan: _dlpack.Loan | None = None) -> Vector:
        if loan is None:
            info = describe(pointer)
            View.__init__(self, device, info.data, info.length, info.precision, False, pointer)
        else:
            View.__init__(self, device, loan.address, loan.length, loan.dtype, loan.readonly, loan)
        self._adopt(pointer, device)
        return self

    @staticmethod
    def wrap(array: Array, device: Device | str | None = None) -> Vector:
        """A vector that shares the array's memory, and keeps it alive."""
        return borrow(
            array, "the array", device_of(array, "the array") if device is None else resolve(device)
        )

    def view(self, first: int, length: int) -> Vector:
        """A vector that shares `length` entries, from `first` on."""
        return self._take_view(create("vector_view", self, first, length))

    def _take_view(self, pointer: c.Pointer) -> Vector:
        view = Vector.__new__(Vector)._take(pointer, self.device)
        # The library keeps this vector alive, but not the array that it may borrow.
        view._owner, view.readonly = (pointer, self), self.readonly
        return view

    def to(self, device: Device | str | None = None, dtype: DTypeLike | None = None) -> Vector:
        """A copy, by default on the same device and in the same precision."""
        copy = Vector(len(self), device or self.device, self.dtype if dtype is None else dtype)
        call("vector_copy", self, copy)
        return copy

    def copy_from(self, array: Array) -> None:
        """Takes the entries of an array of any device and precision."""
        source = borrow(array, "the array", device_of(array, "the array"), length=len(self))
        call("vector_copy", source, self._as_output())

    def fill(self, value: float) -> None:
        call("vector_fill", self._as_output(), value)

    def update(self, alpha: float, x: Array, beta: float = 1.0) -> None:
        """self = alpha x + beta self."""
        call("vector_update", alpha, self._operand(x), beta, self._as_output())

    def dot(self, x: Array) -> float:
        return float(query("vector_dot", self, self._operand(x)))

    def sum(self) -> float:
        return float(query("vector_sum", self))

    def norm(self, kind: Literal[1, 2, "max"] = 2) -> float:
        return float(query("vector_norm", self, str(kind)))

    def __add__(self, x: Array) -> Vector:
        return self._combine(1, x, 1)

    def __sub__(self, x: Array) -> Vector:
        return self._combine(1, x, -1)

    def __mul__(self, factor: float) -> Vector:
        result = Vector(len(self), self.device, self.dtype)
        result.update(factor, self, 0)
        return result

    __rmul__ = __mul__

    def __neg__(self) -> Vector:
        return self * -1

    def _combine(self, alpha: float, x: Array, beta: float) -> Vector:
        result = Vector(len(self), self.device, self.dtype)
        call("vector_combine", alpha, self, beta, self._operand(x), result)
        return result

    def _operand(self, x: Array) -> Vector:
        return borrow(x, "x", self.device, self.dtype, len(self))

    def _as_output(self, name: str = "the vector") -> Vector:
        if self.readonly:
            raise ArgumentError(f"{name} is read-only")
        return self


def device_of(array: Array, name: str, communicator: Communicator | None = None) -> Device:
    if isinstance(array, Vector):
        return array.device
    gpu = _dlpack.gpu_of(array, name)
    # Without a number, each rank takes its own GPU.
    return resolve("cuda" if gpu == 0 and _dlpack.is_managed(array) else memory_name(gpu), communicator)


def _wrap(array: Array, name: str, device: Device) -> Vector:
    loan = _dlpack.take(array, name, device._admit(_frameworks.library_of(array)))
    if loan.dtype not in c.precision.names:
        raise TypeError(f"{name} has the dtype {loan.dtype}, and must have float64 or float32")
    pointer = owner(c.vector)
    call_unguarded("vector_wrap", device, loan.address, loan.length, loan.dtype, ctypes.byref(pointer))
    return Vector.__new__(Vector)._take(pointer, device, loan)


def borrow(
    array: Array,
    name: str,
    device: Device,
    dtype: np.dtype[Any] | None = None,
    length: int | None = None,
    writable: bool = False,
) -> Vector:
    """The array, called `name` in messages, as a vector for a call on `device`. It is never copied."""
    gpu = _dlpack.gpu_of(array, name)
    if gpu != device.gpu and (device.gpu is None or not _dlpack.is_managed(array)):
        raise ArgumentError(f"{name} is on the device {memory_name(gpu)}, and must be on {device.name}")
    vector = array if isinstance(array, Vector) else _wrap(array, name, device)
    device._admit_peer(vector.device)
    if dtype is not None and vector.dtype != dtype:
        raise TypeError(f"{name} has the dtype {vector.dtype}, and must have {dtype}")
    if length is not None and len(vector) != length:
        raise ArgumentError(f"{name} has {len(vector)} entries, and must have {length}")
    return vector._as_output(name) if writable else vector


def borrow_from_host(array: Array, name: str, length: int) -> NDArray[np.float64]:
    """For the calls that read float64 in host memory."""
    return np.asarray(borrow(array, name, resolve("cpu"), np.dtype(np.float64), length))


def native(vector: Vector) -> Any:
    """What a call without an array to follow returns: NumPy's array on the host, and the vector on a GPU."""
    return np.asarray(vector) if vector.device.gpu is None else vector


def produce(
    fill: Callable[[Vector], None], device: Device, dtype: np.dtype[Any], length: int, like: Any, out: Any
) -> Any:
    """Has `fill` write to `out`, or else to a new array of the kind of `like`."""
    if out is None:
        out = _frameworks.empty_like(like, length)
    if out is not None:
        fill(borrow(out, "out", device, dtype, length, writable=True))
        return out
    vector = Vector(length, device, dtype)
    fill(vector)
    if like is None:
        return native(vector)
    return like.__array_namespace__().from_dlpack(vector) if hasattr(like, "__array_namespace__") else vector
