"""Operators: a physics on spaces of one mesh, set up on a device."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from numbers import Real
from types import SimpleNamespace
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _types as c
from ._convert import FilePath, make, make_array, table, tag_text
from ._library import create, describe, locked, query, require
from ._linear import LinearMap
from ._sampling import Function, constants, sample
from .constraints import Constraints
from .device import Device, resolve
from .errors import ArgumentError, Error
from .matrix import Matrix
from .physics import Physics
from .space import Space
from .vector import Vector, borrow, precision_of
from .view import Array

Held = dict[str, list[Vector | None]]


def _field(name: str, given: Space | tuple[Space, Constraints]) -> Any:
    space, constraints = given if isinstance(given, tuple) else (given, None)
    return make(c.field, name=name, space=space, constraints=constraints)


class Operator(LinearMap):
    """A physics on a space. A linear one is a SciPy LinearOperator; any other is a residual, F(u).

    `physics` is what Physics takes. `fields` puts fields on spaces of their own, each with or without
    constraints. The other options are those of sumac_operator_options.
    """

    def __init__(
        self,
        space: Space,
        physics: Physics | FilePath,
        *,
        constraints: Constraints | None = None,
        parameters: Mapping[str, ArrayLike | Function] | None = None,
        device: Device | str = "cpu",
        dtype: DTypeLike = np.float64,
        domain: Literal["cells", "faces"] = "cells",
        tag: str | int | None = None,
        fields: Mapping[str, Space | tuple[Space, Constraints]] | None = None,
        quadrature: Literal["gauss", "lobatto"] = "gauss",
        points: int | None = None,
        quadrature_degree: int | None = None,
        geometry: Literal["auto", "stored"] = "auto",
        fixed_diagonal: Literal["one", "zero"] = "one",
    ) -> None:
        require(space, Space)
        self.space, self.constraints = space, constraints
        self.physics = physics if isinstance(physics, Physics) else Physics(physics)
        device = resolve(device, space.mesh.communicator)
        listed = [_field(name, given) for name, given in (fields or {}).items()]
        self._fields: list[Any] = listed
        options = make(
            c.operator_options,
            constraints=constraints,
            quadrature=quadrature,
            points=points,
            quadrature_degree=quadrature_degree,
            precision=precision_of(dtype),
            geometry=geometry,
            fixed_diagonal=fixed_diagonal,
            domain=domain,
            tag=tag_text(tag),
            fields=make_array(c.field, listed),
            n_fields=len(listed),
        )
        read = [constraints, *(field.kept["constraints"] for field in listed)]
        pointer = create("operator_create", device, space, self.physics, options, involving=read)
        self._adopt(pointer, device, space, exclusive=True)
        self._finish(device, [{}])
        for name, value in (parameters or {}).items():
            self.set_parameter(name, value)

    def _finish(self, device: Device, held: list[Held]) -> None:
        # The borrowed arrays that each term reads. Whatever shares a term shares its dictionary.
        self._held = held
        self._transposed: Operator | None = None
        info = self.info
        self.linear = bool(info.linear)
        self._describe(device, info.precision, (info.rows, info.columns))

    def _derive(
        self, pointer: c.Pointer, others: Iterable[Operator] = (), state: Vector | None = None
    ) -> Operator:
        parents = [self, *others]
        held = [each for parent in parents for each in parent._held]
        derived: Operator = Operator.__new__(Operator)
        derived.space, derived.constraints, derived.physics = self.space, self.constraints, self.physics
        derived._fields = self._fields
        derived._adopt(pointer, *parents)
        derived._finish(self.device, held if state is None else [*held, {"state": [state]}])
        return derived

    @property
    def info(self) -> SimpleNamespace:
        """The fields of sumac_operator_info."""
        return describe(self._pointer)

    def view_field(self, name: str, x: Array) -> Any:
        """Shares the unknowns of one trial or test field in x: as a NumPy array if x is one, or a Vector."""
        whole = borrow(x, "x", self.device, self.dtype)
        view = whole._take_view(create("operator_view_field", self, name, whole))
        return np.asarray(view) if isinstance(x, np.ndarray) else view

    def set_parameter(self, name: str, value: ArrayLike | Function) -> None:
        """Sets a constant, or a function of position, which is evaluated at once at all points."""
        if callable(value):
            self._set_function(name, value)
        else:
            entries = constants(value, name)
            self._hold(name, None, "set_parameter", entries, len(entries))

    def _set_function(self, name: str, function: Function) -> None:
        dim, offsets, active = self.space.mesh.dim, self.row_offsets(), self.colors() >= 0
        most = self.physics.components(dim, name) * self.space.components
        if not active.any():
            return
        lengths = np.diff(offsets)
        chosen = np.repeat(active, lengths)
        values = sample(function, f"the function for {name!r}", self.points().reshape(-1, dim)[chosen], most)
        at_points = np.zeros((len(values), offsets[-1]))
        at_points[:, chosen] = values
        # Each run of rows of one length goes from [entry][row][point] to [row][entry][point].
        firsts = np.flatnonzero(np.diff(lengths, prepend=0))
        runs = zip(np.split(at_points, offsets[firsts[1:]], axis=1), lengths[firsts], strict=True)
        data = np.concatenate([run.reshape(len(values), -1, n).swapaxes(0, 1).ravel() for run, n in runs])
        self.set_point_data(name, Vector.wrap(data).to(self.device, self.dtype))

    def set_cell_data(self, name: str, data: Array) -> None:
        """Reads a parameter from `data`, [row][entry]. Each apply uses what the array holds then."""
        self._share(name, data, "set_cell_data")

    def set_point_data(self, name: str, data: Array) -> None:
        """The same for [row][entry][point]."""
        self._share(name, data, "set_point_data")

    def set_field(self, name: str, unknowns: Array) -> None:
        """The same for the unknowns of a read-only field."""
        self._share(name, unknowns, "set_field")

    def set_output(self, name: str, data: Array | None) -> None:
        """Each apply stores an output in `data`, [row][entry][point]."""
        vector = None if data is None else borrow(data, name, self.device, self.dtype, writable=True)
        self._hold(name, vector, "set_output", vector)

    def _share(self, name: str, data: Array, setter: str) -> None:
        vector = borrow(data, name, self.device, self.dtype)
        self._hold(name, vector, setter, vector)

    def _hold(self, name: str, vector: Vector | None, setter: str, *arguments: Any) -> None:
        with locked([self, vector]):
            # Both the old array and the new one live until the library has chosen, whatever interrupts.
            arrays = self._held[0].setdefault(name, [])
            arrays.append(vector)
            try:
                self._call(setter, name, *arguments)
            except Error:
                arrays.pop()
                raise
            del arrays[:-1]

    def points(self) -> NDArray[np.float64]:
        """The quadrature points, [row][point][dim]. A row is a mesh's cell, or an operator's face.

        If the rows differ in length, as they can with cells or faces of several shapes, it is [point][dim].
        """
        info = self.info
        shape = (info.data_rows, info.points_per_cell) if info.points_per_cell else (self.row_offsets()[-1],)
        points = np.empty((*shape, self.space.mesh.dim))
        self._call("get_points", points, points.size)
        return points

    def row_offsets(self) -> NDArray[np.int64]:
        """For each row the number of points before it, and last the number of all points."""
        offsets = np.empty(self.info.data_rows + 1, np.int64)
        self._call("get_row_offsets", offsets, len(offsets))
        return offsets

    def colors(self) -> NDArray[np.int32]:
        """The color in which each row runs, or -1 if it takes no part."""
        colors = np.empty(self.info.data_rows, np.int32)
        self._call("get_colors", colors, len(colors))
        return colors

    def lift(self, values: Array, b: Array) -> None:
        """Changes b so that the solution of A u = b has `values` at the fixed unknowns."""
        target = borrow(b, "b", self.device, self.dtype, self.shape[0], writable=True)
        self._call("lift", self._input(values, "values"), target)

    def integrate(self, name: str, x: Array | None = None) -> Any:
        """An integral that the physics declares: a float, or a NumPy array if it has several entries."""
        values = np.empty(self.physics.components(self.space.mesh.dim, name))
        self._call("integrate", None if x is None else self._input(x), name, values, len(values))
        return values.item() if len(values) == 1 else values

    def assemble(self, device: Device | str | None = None, dtype: DTypeLike | None = None) -> Matrix:
        """The sparse matrix, by default on the operator's device and in its precision."""
        device = resolve(device or self.device, self.space.mesh.communicator)
        matrix: Matrix = Matrix.__new__(Matrix)
        dtype = self.dtype if dtype is None else dtype
        return matrix._fill(lambda target: self._call("assemble", target), device, dtype, self.shape)

    def jacobian(self, state: Array, *, typical: float | None = None) -> Operator:
        """F'(state), by differences inside the kernel. Each apply uses what `state` holds then."""
        vector, options = self._input(state, "state"), make(c.difference_options, typical=typical)
        return self._derive(create("operator_create_jacobian", self, vector, options), state=vector)

    def check_jacobian(
        self, jacobian: Operator, state: Array, *, typical: float | None = None
    ) -> SimpleNamespace:
        """Where `jacobian` differs most from this residual's differences: sumac_jacobian_check's fields."""
        vector, options = self._input(state, "state"), make(c.difference_options, typical=typical)
        check: SimpleNamespace = query("operator_check_jacobian", jacobian, self, vector, options)
        return check

    @staticmethod
    def sum(terms: Iterable[Operator], weights: ArrayLike | None = None) -> Operator:
        """Shares the terms' setup and follows their parameters. Its fixed diagonal is not scaled."""
        terms = list(terms)
        weights = None if weights is None else table(weights, np.float64, "weights", len(terms))
        pointer = create(
            "operator_create_sum", len(terms), make_array(c.operator, terms), weights, involving=terms
        )
        first = next((term for term in terms if term.shape[1]), terms[0])
        return first._derive(pointer, [term for term in terms if term is not first])

    @overload
    def __add__(self, other: Operator) -> Operator: ...
    @overload
    def __add__(self, other: object) -> Any: ...
    def __add__(self, other: Any) -> Any:
        return Operator.sum([self, other]) if isinstance(other, Operator) else super().__add__(other)

    @overload
    def __sub__(self, other: Operator) -> Operator: ...
    @overload
    def __sub__(self, other: object) -> Any: ...
    def __sub__(self, other: Any) -> Any:
        return Operator.sum([self, other], [1, -1]) if isinstance(other, Operator) else super().__sub__(other)

    @overload
    def __mul__(self, other: float) -> Operator: ...
    @overload
    def __mul__(self, other: object) -> Any: ...
    def __mul__(self, other: Any) -> Any:
        return Operator.sum([self], [float(other)]) if isinstance(other, Real) else super().__mul__(other)

    @overload
    def __rmul__(self, other: float) -> Operator: ...
    @overload
    def __rmul__(self, other: object) -> Any: ...
    def __rmul__(self, other: Any) -> Any:
        return self * other if isinstance(other, Real) else super().__rmul__(other)

    def __truediv__(self, divisor: float) -> Operator:
        return Operator.sum([self], [1 / divisor])

    def __neg__(self) -> Operator:
        return Operator.sum([self], [-1])

    @property
    def T(self) -> Operator:
        """The transpose, which shares the parameters. Its setup is made on first use, and kept."""
        with locked([self]):
            if self._transposed is None:
                self._transposed = self._derive(create("operator_create_transpose", self))
            return self._transposed

    def _transpose(self) -> Operator:
        return self.T

    _adjoint = _transpose

    def _require_linear(self) -> None:
        if not self.linear:
            raise ArgumentError("the operator is not linear: call it as F(u), or take its jacobian()")
