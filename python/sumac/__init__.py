"""Finite-element operators without their matrices, on CPUs and NVIDIA GPUs."""

from ._library import function as _function
from .constraints import Constraints
from .device import Communicator, Device, count_gpus
from .errors import (
    ArgumentError,
    CompileError,
    DeviceError,
    Error,
    FileError,
    LimitError,
    MeshError,
    OutOfMemoryError,
    Result,
    RoundingWarning,
    SolveError,
    UnsupportedError,
)
from .matrix import Matrix
from .mesh import Mesh, Tag
from .operator import Operator
from .physics import Physics
from .solver import Newton, Solver, SolverOptions, solve
from .space import Numbering, Space
from .vector import Vector
from .vector_file import load, save
from .view import Array, View
from .writer import Writer

__version__: str = _function("version")().decode()

__all__ = [
    "ArgumentError",
    "Array",
    "Communicator",
    "CompileError",
    "Constraints",
    "Device",
    "DeviceError",
    "Error",
    "FileError",
    "LimitError",
    "Matrix",
    "Mesh",
    "MeshError",
    "Newton",
    "Numbering",
    "Operator",
    "OutOfMemoryError",
    "Physics",
    "Result",
    "RoundingWarning",
    "SolveError",
    "Solver",
    "SolverOptions",
    "Space",
    "Tag",
    "UnsupportedError",
    "Vector",
    "View",
    "Writer",
    "count_gpus",
    "load",
    "save",
    "solve",
]
