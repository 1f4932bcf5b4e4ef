"""Python values as C values, and back. ctypes alone would wrap integers round, and cut text at a zero."""

import ctypes
import operator
import os
from collections.abc import Callable, Sequence
from functools import cache, partial
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._declare import Choice, Pointer
from .errors import ArgumentError

FilePath = str | os.PathLike[str]


def _to_handle(kind: type[Pointer], value: Any) -> Any:
    pointer = getattr(value, "_pointer", value)
    if pointer is not None and type(pointer) is not kind:
        raise TypeError(f"expected a sumac {kind.__name__}, not {type(value).__name__}")
    return pointer


def _to_choice(kind: type[Choice], value: Any) -> Choice:
    if not isinstance(value, str) or value not in kind.names:
        raise ArgumentError(f"{value!r} is not a known {kind.__name__}: use {', '.join(kind.names)}")
    return kind(kind.names[value])


def _to_integer(kind: Any, value: Any) -> int:
    number = operator.index(value)
    if kind(number).value != number:
        raise ArgumentError(f"{number} is out of range")
    return number


def _to_real(value: Any) -> float:
    return ctypes.c_double(value).value


def _to_text(value: Any) -> bytes | None:
    encoded = None if value is None else os.fsencode(value)
    if encoded and b"\0" in encoded:
        raise ArgumentError("a name, a path or a source text holds a zero character")
    return encoded


def _to_pointer(kind: Any, value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.ctypes.data_as(kind)
    return ctypes.pointer(value) if isinstance(value, ctypes.Structure) else value


def _to_array(kind: Any, value: Any) -> Any:
    return kind(*map(converter(kind._type_), value))


@cache
def converter(kind: Any) -> Callable[[Any], Any]:
    """What checks a value and makes it one of this C type."""
    for family, convert in ((Pointer, _to_handle), (Choice, _to_choice), (ctypes.Array, _to_array)):
        if issubclass(kind, family):
            return partial(convert, kind)
    if issubclass(kind, ctypes.Structure):
        return lambda value: value
    if kind in (ctypes.c_int, ctypes.c_int64, ctypes.c_uint64):
        return partial(_to_integer, kind)
    if kind is ctypes.c_double:
        return _to_real
    return _to_text if kind is ctypes.c_char_p else partial(_to_pointer, kind)


def tag_text(tag: str | int | None) -> str | None:
    """The library's text for a tag. An integer is always a tag's number, never its name."""
    if tag is None or isinstance(tag, str):
        return tag
    if isinstance(tag, bool) or not isinstance(tag, int | np.integer):
        raise TypeError(
            f"a tag must be a name or an integer, not {type(tag).__name__}; a value to fix goes into value="
        )
    return f"number:{int(tag)}"


def make(kind: Any, /, **values: Any) -> Any:
    """A struct, which keeps alive what it points to. None leaves a field zero, which is its default."""
    struct, fields = kind(), dict(kind._fields_)
    struct.kept = values
    if "size" in fields:
        struct.size = ctypes.sizeof(kind)
    for name, value in values.items():
        try:
            if value is not None:
                setattr(struct, name, converter(fields[name])(value))
        except (TypeError, ArgumentError) as error:
            raise type(error)(f"{name}: {error}") from None
    return struct


def make_array(kind: Any, items: Sequence[Any]) -> Any:
    array = (kind * len(items))(*map(converter(kind), items))
    array.kept = items
    return array


def _from_c(value: Any) -> Any:
    if isinstance(value, Choice):
        return next(name for name, number in value.names.items() if number == value.value)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return tuple(value) if isinstance(value, ctypes.Array) else value


def record(struct: Any) -> SimpleNamespace:
    """The fields of a struct that a call has filled, without its size and borrowed handles."""
    names = [name for name, kind in struct._fields_[1:] if not issubclass(kind, Pointer)]
    return SimpleNamespace(**{name: _from_c(getattr(struct, name)) for name in names})


def table(values: ArrayLike, dtype: DTypeLike, name: str, *shape: int | None) -> NDArray[Any]:
    """A description that the library will copy, such as a mesh's cells, in the type that it reads.

    No value changes on the way. None in `shape` is any length.
    """
    given = np.asarray(values)
    is_real = np.dtype(dtype).kind == "f"
    if given.size and given.dtype.kind not in ("fiub" if is_real else "iub"):
        raise TypeError(f"{name} must hold {'real numbers' if is_real else 'integers'}, not {given.dtype}")
    if given.ndim != len(shape) or any(n not in (None, m) for n, m in zip(shape, given.shape, strict=True)):
        raise ArgumentError(f"{name} has the shape {given.shape}, and must have {shape}".replace("None", "n"))
    converted = np.require(given, dtype, ["C", "A"])
    if not is_real and not np.array_equal(converted, given):
        raise ArgumentError(f"{name} holds a number outside the range of {converted.dtype}")
    return converted
