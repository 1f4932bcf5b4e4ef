"""The kinds of C types that _types.py declares."""

from collections.abc import Callable
from ctypes import Structure, c_int, c_void_p
from typing import Any, ClassVar


class Pointer(c_void_p):
    """A handle. If it has `destroy` it owns its object, which then ends with the last reference to it."""

    destroy: Callable[["Pointer"], None] | None = None

    def __del__(self) -> None:
        if self.destroy:
            self.destroy(self)
            # Another finalizer in the same cycle may still pass it on, and the library refuses NULL.
            self.value = None


class Choice(c_int):
    """An enum, whose values Python gives by name."""

    names: ClassVar[dict[str, int]]


def handle(name: str) -> Any:
    return type(name, (Pointer,), {})


def enum(name: str, names: dict[str, int]) -> Any:
    return type(name, (Choice,), {"names": names})


def struct(name: str, /, **fields: Any) -> Any:
    return type(name, (Structure,), {"_fields_": list(fields.items())})
