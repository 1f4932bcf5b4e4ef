"""Loading the library and calling it. ctypes releases the GIL for each call."""

from __future__ import annotations

import ctypes
import os
import threading
from collections.abc import Iterable
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

from ._convert import converter, make, record
from ._declare import Pointer
from ._prototypes import PROTOTYPES
from .errors import BY_STATUS, Error

if TYPE_CHECKING:
    from .device import Device

try:
    _library = ctypes.CDLL(os.environ.get("SUMAC_LIBRARY") or str(Path(__file__).with_name("libsumac.so")))
except OSError as error:
    raise ImportError(f"{error}; set SUMAC_LIBRARY if sumac's library is elsewhere") from None


@cache
def function(name: str) -> Any:
    found = _library[f"sumac_{name}"]
    found.restype, found.argtypes = PROTOTYPES[name][0], PROTOTYPES[name][1:]
    return found


class Lock:
    """A reentrant lock that a forked child finds free, unless the forking thread holds it."""

    def __init__(self) -> None:
        self.inner = threading.RLock()
        _all_locks.add(self)


_all_locks: WeakSet[Lock] = WeakSet()


def _free_locks_of_lost_threads() -> None:
    for lock in _all_locks:
        if lock.inner.acquire(blocking=False):
            lock.inner.release()
        else:
            lock.inner = threading.RLock()


os.register_at_fork(after_in_child=_free_locks_of_lost_threads)


class Handle:
    """An object of the library.

    One that serves a call at a time has a lock, and so has everything that shares its state.
    """

    _pointer: Pointer
    _locks: frozenset[Lock] = frozenset()

    def _adopt(self, pointer: Pointer, *parents: Handle | None, exclusive: bool = False) -> None:
        own = frozenset([Lock()] if exclusive else [])
        self._locks = own.union(*(parent._locks for parent in parents if parent is not None))
        self._pointer = pointer

    def _on(self) -> Device | None:
        return getattr(self, "device", None)


def require(value: object, kind: type[Handle]) -> None:
    if not isinstance(value, kind):
        raise TypeError(f"expected a sumac {kind.__name__.lower()}, not {type(value).__name__}")


def locked(objects: Iterable[object]) -> ExitStack:
    """Takes the locks of the handles among these, in one order for all threads."""
    with ExitStack() as stack:
        for lock in sorted(
            {lock for each in objects if isinstance(each, Handle) for lock in each._locks}, key=id
        ):
            stack.enter_context(lock.inner)
        return stack.pop_all()


def call_unguarded(name: str, *arguments: Any) -> None:
    """For calls that neither change an object nor touch a device's memory."""
    target = function(name)
    pairs = zip(target.argtypes, arguments, strict=True)
    status = target(*[converter(kind)(argument) for kind, argument in pairs])
    if status:
        raise BY_STATUS.get(status, Error)(function("last_error")().decode(errors="replace"))


def call(name: str, *arguments: Any, involving: Iterable[Any] = ()) -> None:
    """A call under the locks of its objects, and in order with the streams of their users."""
    handles = [each for each in (*arguments, *involving) if isinstance(each, Handle)]
    with locked(handles) as stack:
        for device in {handle._on() for handle in handles}:
            if device and device.gpu is not None:
                stack.enter_context(device._in_stream_order())
        call_unguarded(name, *arguments)


def owner(kind: Any) -> Pointer:
    """An empty handle, for a call to fill."""
    pointer: Pointer = kind()
    pointer.destroy = function(f"{kind.__name__}_destroy")
    return pointer


def create(name: str, *arguments: Any, involving: Iterable[Any] = ()) -> Pointer:
    """A call whose last argument receives a new object."""
    pointer = owner(PROTOTYPES[name][-1]._type_)
    call(name, *arguments, ctypes.byref(pointer), involving=involving)
    return pointer


def query(name: str, *arguments: Any) -> Any:
    """A call whose last argument receives a number or a struct."""
    kind = PROTOTYPES[name][-1]._type_
    is_struct = issubclass(kind, ctypes.Structure)
    answer = make(kind) if is_struct else kind()
    call(name, *arguments, ctypes.byref(answer))
    return record(answer) if is_struct else answer.value


def describe(pointer: Pointer) -> SimpleNamespace:
    """What sumac_..._get_info says of an object."""
    name = f"{type(pointer).__name__}_get_info"
    info = make(PROTOTYPES[name][-1]._type_)
    call_unguarded(name, pointer, info)
    return record(info)
