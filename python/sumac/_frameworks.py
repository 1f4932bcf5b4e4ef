"""What DLPack does not tell of an array's library: how it allocates, and which stream it works on."""

import sys
from typing import Any

import numpy as np

_ARRAY_TYPES = {"numpy": "ndarray", "torch": "Tensor", "cupy": "ndarray"}
OTHER = "other"


def library_of(array: object) -> str:
    """No library is imported here: one whose array has arrived is imported already."""
    for name, array_type in _ARRAY_TYPES.items():
        if isinstance(array, getattr(sys.modules.get(name), array_type, ())):
            return name
    return OTHER


def current_stream(library: str, gpu: int) -> int:
    cuda = sys.modules[library].cuda
    return int(
        cuda.current_stream(gpu).cuda_stream if library == "torch" else cuda.get_current_stream(gpu).ptr
    )


def stream_address(stream: Any) -> int:
    address = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    if not isinstance(address, int):
        raise TypeError(f"a stream must be PyTorch's, CuPy's or an address, not {type(stream).__name__}")
    return address


def empty_like(array: Any, length: int) -> Any:
    """A flat array of the same library, type and device, or None if the library is another."""
    library = library_of(array)
    if library == "torch":
        return array.new_empty(length)
    if library == "cupy":
        with array.device:
            return sys.modules["cupy"].empty(length, array.dtype)
    return np.empty(length, array.dtype) if library == "numpy" else None
