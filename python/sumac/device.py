"""Where vectors live and operators run, and the ranks that work together."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace, TracebackType
from typing import Any
from weakref import WeakSet

from . import _dlpack, _frameworks
from ._library import Handle, call, call_unguarded, create, describe, locked, query
from .errors import BY_STATUS, Error


def count_gpus() -> int:
    """How many GPUs "cuda:N" can name. Raises DeviceError, with the cause, if CUDA cannot be used at all."""
    return int(query("device_count_gpus"))


class Communicator(Handle):
    """A duplicate of an mpi4py communicator.

    As a context, it turns an exception on one rank into one on all, where the others would wait for ever.
    """

    def __init__(self, communicator: Any) -> None:
        self._adopt(create("comm_create_fortran", communicator.py2f()), exclusive=True)
        self._devices: dict[str, Device] = {}
        info = describe(self._pointer)
        self.rank: int = info.rank
        self.ranks: int = info.ranks

    def __enter__(self) -> Communicator:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        if error is None:
            call("comm_conclude", self, 0, None)
            return
        status = next((number for number, each in BY_STATUS.items() if isinstance(error, each)), 1)
        try:
            call("comm_conclude", self, status, repr(error))
        except Error:
            return


class Device(Handle):
    """Opens "cpu", "cuda", "cuda:N", "pinned", "kokkos", "kokkos:portable" or "auto".

    A GPU works on `stream`, which is PyTorch's, CuPy's or an address, and otherwise on the default stream.
    Wherever a device is wanted its name will do, and stands for one shared handle.
    """

    def __init__(self, name: str, *, stream: Any = None, communicator: Communicator | None = None) -> None:
        if communicator is None:
            pointer = create("device_open", name)
        else:
            pointer = create("device_open_on", communicator, name)
        if stream is not None:
            call_unguarded("device_set_stream", pointer, _from_dlpack(_frameworks.stream_address(stream)))
        info = describe(pointer)
        self.name: str = info.name
        self.gpu: int | None = info.gpu if info.gpu >= 0 else None
        self._stream: int = info.stream or 0
        self._stream_owner = stream
        # Whose arrays and vectors it has worked on. They may be held still, so every call orders with them.
        self._libraries: frozenset[str] = frozenset()
        self._peers: WeakSet[Device] = WeakSet()
        self._adopt(pointer, communicator, exclusive=info.backend != "cpu")

    @property
    def info(self) -> SimpleNamespace:
        """The fields of sumac_device_info."""
        return describe(self._pointer)

    def wait(self) -> None:
        """Waits for the work on the device's stream."""
        call_unguarded("device_wait", self)

    def __repr__(self) -> str:
        return f"Device({self.name!r})"

    def _on(self) -> Device:
        return self

    def _admit(self, library: str) -> int | None:
        """Notes a user of this device, and returns the stream to name to its __dlpack__."""
        if self.gpu is None:
            return None
        with locked([self]):
            self._libraries |= {library}
        return (self._stream or _dlpack.DEFAULT_STREAM) if library == _frameworks.OTHER else _dlpack.NO_STREAM

    def _admit_peer(self, peer: Device) -> None:
        if self.gpu is not None and peer is not self:
            with locked([self]):
                self._libraries |= peer._libraries
                self._peers.add(peer)

    def _hand_over(self, stream: int) -> None:
        """Later work on `stream` starts after the device's."""
        if _from_dlpack(stream) != self._stream:
            call_unguarded("device_order_streams", self, self._stream, _from_dlpack(stream))

    @contextmanager
    def _in_stream_order(self) -> Iterator[None]:
        """The work in here comes after that on its users' streams, and before their later work."""
        assert self.gpu is not None
        streams = {
            _frameworks.current_stream(name, self.gpu) for name in self._libraries - {_frameworks.OTHER}
        }
        streams = {_from_dlpack(s) for s in streams | {peer._stream for peer in self._peers}} - {self._stream}
        for stream in streams:
            call_unguarded("device_order_streams", self, stream, self._stream)
        try:
            yield
        finally:
            for stream in streams:
                self._hand_over(stream)
            # Nothing tells which stream such a library will read on, or reuse freed memory on.
            if _frameworks.OTHER in self._libraries:
                self.wait()


def _from_dlpack(stream: int) -> int:
    return 0 if stream == _dlpack.DEFAULT_STREAM else stream


_devices: dict[str, Device] = {}


def resolve(device: Device | str, communicator: Communicator | None = None) -> Device:
    if isinstance(device, Device):
        return device
    if not isinstance(device, str):
        raise TypeError(f"a device must be a Device or its name, not {type(device).__name__}")
    shared = _devices if communicator is None else communicator._devices
    if device not in shared:
        opened = Device(device, communicator=communicator)
        shared.setdefault(device, shared.setdefault(opened.name, opened))
    return shared[device]


def memory_name(gpu: int | None) -> str:
    return "cpu" if gpu is None else f"cuda:{gpu}"
