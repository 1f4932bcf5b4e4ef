"""CG, GMRES and Newton's method, on the operator's device."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from scipy.sparse.linalg import LinearOperator

from . import _types as c
from ._callbacks import Callbacks, Monitor
from ._convert import make, make_array
from ._library import Handle, call, create, describe, function, locked, require
from ._linear import A, LinearMap, contiguous
from .errors import ArgumentError, Result, RoundingWarning, SolveError
from .matrix import Matrix
from .operator import Operator
from .vector import Vector, borrow, native, produce
from .view import Array

if TYPE_CHECKING:
    from typing_extensions import Unpack


class SolverOptions(TypedDict, total=False):
    """Those of sumac_solver_options. One that is absent or 0 has its default, but accept_rounding is on."""

    method: Literal["cg", "gmres"]
    preconditioner: Literal["none", "jacobi", "chebyshev", "multigrid"] | Solver | Callable[[Any], Any]
    tolerance: float
    absolute_tolerance: float
    accept_rounding: bool
    max_iterations: int
    restart: int
    initial_guess: bool
    up_to_constant: bool
    imbalance: float
    monitor: Monitor
    degree: int
    float64_levels: bool
    coarse_size: int
    coarse_method: Literal["auto", "cholesky", "iterative"]


def _options(given: SolverOptions, system: LinearMap, callbacks: Callbacks) -> Any:
    for name in given.keys() - SolverOptions.__annotations__.keys():
        raise TypeError(f"a solver has no option {name!r}: use {', '.join(SolverOptions.__annotations__)}")
    options: dict[str, Any] = {**given, "monitor": callbacks.monitor(given.get("monitor"))}
    options.setdefault("accept_rounding", True)
    if isinstance(options.get("preconditioner"), Solver):
        options["inner_solver"] = options.pop("preconditioner")
    elif callable(options.get("preconditioner")):
        own = options.pop("preconditioner")
        options["precondition"] = callbacks.preconditioner(own, system.device, system.dtype, system.shape[0])
    return make(c.solver_options, **options)


def _inner(options: SolverOptions | None) -> list[Solver]:
    """The solver that is the preconditioner, that one's own, and so on."""
    inner = (options or {}).get("preconditioner")
    return [inner, *inner._inner] if isinstance(inner, Solver) else []


@contextmanager
def _running(callbacks: Callbacks, inner: list[Solver]) -> Iterator[None]:
    """Surrounds a call that may reach the functions of these solvers. The caller holds their locks."""
    with ExitStack() as stack:
        for each in [callbacks, *(solver._callbacks for solver in inner)]:
            stack.enter_context(each.running())
        yield


def _result(raw: Any) -> Result:
    reason = function("stop_reason_name")(raw.reason).decode()
    return Result(reason, raw.iterations, raw.residual, raw.linear_iterations)


def _warn_of_rounding(raw: Any) -> None:
    """For a public function to call, so that the warning names the line of that function's caller."""
    if _result(raw).reason == "limited by rounding":
        message = (
            f"the relative residual is {raw.residual:.3g}, and not the {raw.tolerance:.3g} of the tolerance: "
            "rounding in this precision allows no smaller one"
        )
        warnings.warn(message, RoundingWarning, stacklevel=3)


class _Iteration(Handle):
    result: Result | None = None
    """Of the latest solve."""
    imbalance: float = 0.0
    """The largest share of the latest right-hand side that did not balance on a body that nothing holds."""

    def _start(
        self, name: str, callbacks: Callbacks, *arguments: Any, others: list[Operator], inner: list[Solver]
    ) -> None:
        self._callbacks, self._inner, self.device = callbacks, inner, arguments[0].device
        # The library keeps the operators alive, but not the arrays that they borrow.
        self._used = (arguments, others)
        used = [*others, *inner]
        with locked([*arguments, *used]), _running(callbacks, inner):
            self._adopt(create(name, *arguments, involving=used), arguments[0], *used, exclusive=True)

    def _run(self, name: str, *arguments: Any) -> None:
        with locked([self, *arguments]), _running(self._callbacks, self._inner):
            call(name, self, *arguments, involving=self._inner)

    def _solve(self, name: str, raw: Any, x: Any, *arguments: Any) -> Result:
        def result() -> Result:
            self.result, self.imbalance = _result(raw), raw.imbalance
            return self.result

        try:
            self._run(name, *arguments, raw)
        except SolveError as error:
            if error.result is None:
                error.result, error.x = result(), x
            raise
        return result()


class Solver(_Iteration):
    """Solves with a square, linear Operator or a Matrix, any number of times.

    A monitor gets the iteration and the relative residual, and stops the solve by returning True. A function
    as the preconditioner gets a copy of r, and returns M r. Another Solver as the preconditioner solves for
    r, as far as its tolerance and its max_iterations say; the default method is then GMRES.
    """

    def __init__(self, system: Operator | Matrix, **options: Unpack[SolverOptions]) -> None:
        if not isinstance(system, Operator | Matrix):
            raise TypeError(f"expected a sumac operator or matrix, not {type(system).__name__}")
        self.system = system
        self._needs_guess = options.get("initial_guess")
        self._warns = bool(options.get("tolerance"))
        name = "solver_create" if isinstance(system, Operator) else "solver_create_for_matrix"
        callbacks = Callbacks()
        self._start(
            name, callbacks, system, _options(options, system, callbacks), others=[], inner=_inner(options)
        )

    def _produce(self, fill: Callable[[Vector], Any], like: Array, out: Array | None) -> Any:
        return produce(fill, self.system.device, self.system.dtype, self.system.shape[0], like, out)

    def solve(self, b: A, *, out: A | None = None) -> A:
        """x, in `out` or in a new array of the kind of b. With initial_guess, it starts from `out`."""
        if self._needs_guess and out is None:
            raise ArgumentError("initial_guess needs out, which holds the guess")
        given, raw = self.system._input(b, "b"), make(c.solve_result)
        x: A = self._produce(
            lambda x: self._solve("solver_solve", raw, native(x) if out is None else out, given, x), b, out
        )
        if self._warns:
            _warn_of_rounding(raw)
        return x

    def precondition(self, r: A, *, out: A | None = None) -> A:
        """M r, the preconditioner alone."""
        given = self.system._input(r, "r")
        z: A = self._produce(lambda z: self._run("solver_precondition", given, z), r, out)
        return z

    @property
    def preconditioner(self) -> Any:
        """The same as a LinearOperator, for the argument M of SciPy's solvers."""
        return LinearOperator(
            self.system.shape, lambda r: self.precondition(contiguous(r)), dtype=self.system.dtype
        )

    def set_means(self, x: Array, weights: Array, integrals: Array | None = None) -> None:
        """Shifts x so that, on each free body, weights times x has the sum of `integrals`, or 0."""
        system = self.system
        wanted = None if integrals is None else system._input(integrals, "integrals")
        target = borrow(x, "x", system.device, system.dtype, system.shape[0], writable=True)
        self._run("solver_set_means", system._input(weights, "weights"), wanted, target)

    def update(self) -> None:
        """Brings the preconditioner up to date with the operator's parameters, data and state."""
        self._run("solver_update")

    @property
    def info(self) -> SimpleNamespace:
        """The fields of sumac_solver_info."""
        with locked([self]):
            return describe(self._pointer)


class Newton(_Iteration):
    """Solves F(u) = 0 in place. u holds the boundary values and the first guess.

    Without `jacobian`, which must read u as a field or a state, it comes from differences. Without
    `linear`, steps are solved by GMRES with multigrid wherever that works.
    """

    def __init__(
        self,
        residual: Operator,
        u: Array,
        *,
        jacobian: Operator | None = None,
        linear: SolverOptions | None = None,
        tolerance: float | None = None,
        absolute_tolerance: float | None = None,
        accept_rounding: bool = True,
        max_iterations: int | None = None,
        typical: float | None = None,
        monitor: Monitor | None = None,
    ) -> None:
        require(residual, Operator)
        self.u, self._warns, callbacks = u, bool(tolerance), Callbacks()
        options = make(
            c.newton_options,
            jacobian=jacobian,
            typical=typical,
            linear=_options(linear, residual, callbacks) if linear else None,
            tolerance=tolerance,
            absolute_tolerance=absolute_tolerance,
            accept_rounding=accept_rounding,
            max_iterations=max_iterations,
            monitor=callbacks.monitor(monitor),
        )
        vector = borrow(u, "u", residual.device, residual.dtype, residual.shape[1], writable=True)
        others = [] if jacobian is None else [jacobian]
        self._start(
            "newton_create", callbacks, residual, vector, options, others=others, inner=_inner(linear)
        )

    def solve(self) -> Result:
        """Starts from what u holds. It can be called again after the parameters or u have changed."""
        raw = make(c.solve_result)
        result = self._solve("newton_solve", raw, self.u)
        if self._warns:
            _warn_of_rounding(raw)
        return result


def solve(operator: Operator, load: Operator | None = None, **options: Unpack[SolverOptions]) -> Any:
    """The u that has the values of the operator's constraints, and operator(u) = load elsewhere.

    With several fields, u has one after another, and the load may be for just one of them. It is a NumPy
    array, or on a GPU a Vector.
    """
    require(operator, Operator)
    callbacks = Callbacks()
    given, raw = _options(options, operator, callbacks), make(c.solve_result)
    fields = make_array(c.field, operator._fields)
    inner = _inner(options)
    read = [*(field.kept["constraints"] for field in operator._fields), *inner]
    with locked([operator, load, operator.constraints, *read]), _running(callbacks, inner):
        pointer = create(
            "solve_fields",
            operator,
            load,
            operator.constraints,
            fields,
            len(fields),
            given,
            raw,
            involving=read,
        )
    # The caller sees no result, so a default that has given way far is reported too.
    if options.get("tolerance") or raw.residual > 1e4 * raw.tolerance:
        _warn_of_rounding(raw)
    return native(Vector.__new__(Vector)._take(pointer, operator.device))
