"""Reading and making DLPack capsules, both the legacy and the versioned ones."""

import ctypes
import math
from ctypes import POINTER, c_char_p, c_int32, c_int64, c_uint8, c_uint16, c_uint32, c_uint64, c_void_p
from typing import Any, NamedTuple

from ._declare import struct
from .errors import ArgumentError

CPU, CUDA, CUDA_PINNED, CUDA_MANAGED = 1, 2, 3, 13
# DLPack's numbers for "make no order", and for the stream that CUDA also calls NULL.
NO_STREAM, DEFAULT_STREAM = -1, 1
_READ_ONLY = 1
_TYPE_NAMES = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex", 6: "bool"}

# fmt: off
_Tensor = struct("DLTensor", data=c_void_p, device_type=c_int32, device_id=c_int32, ndim=c_int32,
    code=c_uint8, bits=c_uint8, lanes=c_uint16, shape=POINTER(c_int64), strides=POINTER(c_int64),
    byte_offset=c_uint64)
_Versioned = struct("DLManagedTensorVersioned", major=c_uint32, minor=c_uint32, context=c_void_p,
    deleter=c_void_p, flags=c_uint64, tensor=_Tensor)
# fmt: on

_name_of = ctypes.PYFUNCTYPE(c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_open = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, c_char_p)(("PyCapsule_GetPointer", ctypes.pythonapi))


class Loan(NamedTuple):
    """Contiguous memory of another library. The capsule stays unconsumed, so it ends the loan itself."""

    capsule: object
    address: int
    length: int
    dtype: str
    readonly: bool


def _unpack(capsule: object) -> tuple[Any, bool]:
    """The tensor, and whether it is read-only, which a legacy capsule cannot say."""
    if _name_of(capsule) != b"dltensor_versioned":
        return _Tensor.from_address(_open(capsule, b"dltensor")), False
    managed = _Versioned.from_address(_open(capsule, b"dltensor_versioned"))
    if managed.major != 1:
        raise BufferError(f"it has version {managed.major} of DLPack, not 1")
    return managed.tensor, bool(managed.flags & _READ_ONLY)


def is_managed(array: Any) -> bool:
    """Whether every GPU can use the array's memory."""
    return bool(array.__dlpack_device__()[0] == CUDA_MANAGED)


def gpu_of(array: Any, name: str) -> int | None:
    """The number of the GPU that has the array, or None for the host.

    For managed memory DLPack prescribes 0, which names no GPU. Some libraries give the one that allocated it.
    """
    if not hasattr(array, "__dlpack_device__"):
        raise TypeError(f"{name} must be an array that supports DLPack, not {type(array).__name__}")
    kind, number = array.__dlpack_device__()
    if kind not in (CPU, CUDA, CUDA_PINNED, CUDA_MANAGED):
        raise ArgumentError(f"{name} is on a device that is neither the CPU nor a CUDA GPU ({kind!r})")
    return number if kind in (CUDA, CUDA_MANAGED) else None


def _request(array: Any, stream: int | None) -> object:
    try:
        return array.__dlpack__(stream=stream, max_version=(1, 0), copy=False)
    except TypeError:
        # Producers before DLPack 1.0 know only the stream.
        return array.__dlpack__(stream=stream)


def _is_contiguous(shape: list[int], strides: list[int]) -> bool:
    wanted = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
    return 0 in shape or all(n == 1 or a == b for n, a, b in zip(shape, strides, wanted, strict=True))


def take(array: Any, name: str, stream: int | None) -> Loan:
    try:
        capsule = _request(array, stream)
        tensor, readonly = _unpack(capsule)
    except BufferError as error:
        raise TypeError(f"{name} cannot be shared through DLPack: {error}") from None
    shape = tensor.shape[: tensor.ndim]
    if tensor.strides and not _is_contiguous(shape, tensor.strides[: tensor.ndim]):
        raise ArgumentError(
            f"{name} is not contiguous in C's order: it has the shape {tuple(shape)} and, in entries, "
            f"the strides {tuple(tensor.strides[: tensor.ndim])}"
        )
    dtype = f"{_TYPE_NAMES.get(tensor.code, 'other')}{tensor.bits}" + f"x{tensor.lanes}" * (tensor.lanes != 1)
    return Loan(capsule, (tensor.data or 0) + tensor.byte_offset, math.prod(shape), dtype, readonly)


def relabel(capsule: object, gpu: int, address: int) -> object:
    """Makes a fresh capsule of NumPy's describe a GPU's memory.

    A deleter in Python would run while an exception is pending, or after the interpreter has ended. NumPy's
    is safe in both cases, and never touches the data.
    """
    tensor, _ = _unpack(capsule)
    tensor.data, tensor.device_type, tensor.device_id = address, CUDA, gpu
    return capsule
