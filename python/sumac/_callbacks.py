"""Python functions inside a solve. An exception cannot cross C, so it stops the solve and is raised after."""

from __future__ import annotations

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from . import _types as c
from ._library import call
from .device import Device
from .errors import ArgumentError
from .vector import Vector, borrow, native

Monitor = Callable[[int, float], Any]


class Callbacks:
    """The C functions of one solver."""

    def __init__(self) -> None:
        self._functions: list[Any] = []
        # The functions share this list and not the object, which would be a cycle.
        self._errors: list[BaseException] = []
        self._is_running = False

    def _guard(self, kind: Any, function: Callable[..., Any]) -> Any:
        errors = self._errors

        def guarded(first: Any, second: Any, _context: int) -> bool:
            try:
                return bool(errors or function(first, second))
            except BaseException as error:
                errors.append(error)
                return True

        self._functions.append(kind(guarded))
        return self._functions[-1]

    def monitor(self, function: Monitor | None) -> Any:
        if function is not None and not callable(function):
            raise TypeError(f"a monitor must be a function, not {type(function).__name__}")
        return None if function is None else self._guard(c.monitor, function)

    def preconditioner(
        self, function: Callable[[Any], Any], device: Device, dtype: np.dtype[Any], n: int
    ) -> Any:
        def apply(r: c.Pointer, z: c.Pointer) -> None:
            # The function may keep its argument for longer than the solver keeps r.
            argument = Vector(n, device, dtype)
            call("vector_copy", r, argument)
            call(
                "vector_copy",
                borrow(function(native(argument)), "the preconditioner's result", device, dtype, n),
                z,
            )

        return self._guard(c.apply_function, apply)

    @contextmanager
    def running(self) -> Iterator[None]:
        """Surrounds each call that may reach the functions. The caller holds the solver's locks."""
        if self._is_running:
            raise ArgumentError("a solver cannot be used from within its own monitor or preconditioner")
        # Python would raise Ctrl-C on entry to a function, ahead of its try, and ctypes would drop it.
        diverts = (
            self._functions
            and threading.current_thread() is threading.main_thread()
            and signal.getsignal(signal.SIGINT) is signal.default_int_handler
        )
        self._is_running = True
        try:
            if diverts:
                signal.signal(signal.SIGINT, lambda *_: self._errors.append(KeyboardInterrupt()))
            yield
        finally:
            self._is_running = False
            if diverts:
                signal.signal(signal.SIGINT, signal.default_int_handler)
            if self._errors:
                del self._errors[1:]
                raise self._errors.pop() from None
