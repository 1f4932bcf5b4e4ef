"""One exception for each status of the library. Its text is the library's message."""

from typing import Any, NamedTuple


class Result(NamedTuple):
    """How an iteration ended. The residual is relative."""

    reason: str
    iterations: int
    residual: float
    linear_iterations: int


class Error(Exception):
    """The base of the exceptions below."""


class ArgumentError(Error, ValueError):
    """A value out of range, or objects that do not belong together."""


class FileError(Error, OSError):
    """A file that is missing, damaged or cannot be written."""


class MeshError(Error, ValueError):
    """Cells that do not form a valid mesh."""


class OutOfMemoryError(Error, MemoryError):
    """Too little host or device memory."""


class LimitError(Error, ValueError):
    """A size past a stated limit."""


class DeviceError(Error, RuntimeError):
    """A device that is missing or has failed."""


class UnsupportedError(Error, NotImplementedError):
    """Valid input that this build cannot handle."""


class CompileError(Error, ValueError):
    """Physics or a kernel that does not compile."""


class SolveError(Error, RuntimeError):
    """An iteration that did not converge. From a Solver or Newton it has the result and the last iterate."""

    result: Result | None = None
    x: Any = None


class RoundingWarning(RuntimeWarning):
    """A solve has gone as far as rounding allows, and that is not as far as its tolerance."""


BY_STATUS: dict[int, type[Error]] = {
    1: ArgumentError,
    2: FileError,
    3: MeshError,
    4: OutOfMemoryError,
    5: LimitError,
    6: DeviceError,
    7: UnsupportedError,
    8: CompileError,
    9: SolveError,
}
