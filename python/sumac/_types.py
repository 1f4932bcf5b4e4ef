"""The handles, enums and structs of the C API, named without their prefix. A test checks them against it."""

from collections.abc import Callable
from ctypes import CFUNCTYPE, POINTER, Structure, c_int, c_size_t, c_void_p
from ctypes import c_char_p as text
from ctypes import c_double as real
from ctypes import c_int32 as i32
from ctypes import c_int64 as i64
from ctypes import c_uint16 as u16
from ctypes import c_uint64 as u64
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

    names: ClassVar[tuple[str, ...]]


def handle(name: str) -> Any:
    return type(name, (Pointer,), {})


def enum(name: str, *names: str) -> Any:
    return type(name, (Choice,), {"names": names})


def struct(name: str, /, **fields: Any) -> Any:
    return type(name, (Structure,), {"_fields_": list(fields.items())})


def sized(name: str, /, **fields: Any) -> Any:
    return struct(name, size=c_size_t, **fields)


comm = handle("comm")
device = handle("device")
mesh = handle("mesh")
space = handle("space")
constraints = handle("constraints")
vector = handle("vector")
matrix = handle("matrix")
physics = handle("physics")
operator = handle("operator")
solver = handle("solver")
newton = handle("newton")

precision = enum("precision", "float64", "float32")
quadrature = enum("quadrature", "gauss", "lobatto")
node_order = enum("node_order", "vtk", "tensor")
tag_kind = enum("tag_kind", "cell", "face", "node")
coincident = enum("coincident", "default", "merge", "crack")
overlap = enum("overlap", "refuse", "allow")
geometry = enum("geometry", "auto", "stored")
fixed_diagonal = enum("fixed_diagonal", "one", "zero")
domain = enum("domain", "cells", "faces")
norm = enum("norm", "2", "1", "max")
method = enum("method", "default", "cg", "gmres")
preconditioner = enum("preconditioner", "none", "jacobi", "chebyshev", "multigrid")
coarse_method = enum("coarse_method", "auto", "cholesky", "iterative")

apply_function = CFUNCTYPE(c_int, vector, vector, c_void_p)
monitor = CFUNCTYPE(c_int, c_int, real, c_void_p)

# fmt: off
comm_info = sized("comm_info", rank=c_int, ranks=c_int, node_rank=c_int, node_ranks=c_int,
    device_buffers=c_int)
partition_options = sized("partition_options", ranks=POINTER(i32), n_cells=i64)
device_info = sized("device_info", backend=text, name=text, description=text, note=text, memory=i64,
    bytes_in_use=i64, copies=i64, gpu=c_int, stream=c_void_p)

mesh_arrays = sized("mesh_arrays", cell_type=c_int, nodes_per_cell=c_int, node_order=node_order, n_points=i64,
    points=POINTER(real), n_cells=i64, cells=POINTER(i64), cell_tags=POINTER(i32), n_tagged_faces=i64,
    tagged_faces=POINTER(i64), face_tags=POINTER(i32), coincident=coincident, overlap=overlap)
box_options = sized("box_options", dim=c_int, cells=i64 * 3, lower=real * 3, upper=real * 3, perturb=real,
    seed=u64)
mesh_info = sized("mesh_info", dim=c_int, cell_type=c_int, geometry_degree=c_int, cells=i64, vertices=i64,
    boundary_faces=i64, hanging_cells=i64, cell_tags=c_int, face_tags=c_int, lower=real * 3, upper=real * 3,
    global_cells=i64, periodic_pairs=i64, node_tags=i64)
tag_info = sized("tag_info", number=i32, name=text, count=i64, boundary_count=i64)
tag_match = sized("tag_match", tags=c_int, hides_nodes=c_int, boundary_difference=i64)
mesh_measures = sized("mesh_measures", volume=real, worst_quality=real, worst_cell=i64,
    worst_position=real * 3)
bodies_info = sized("bodies_info", bodies=i64, coincident_faces=i64, merged_faces=i64, cells=i64 * 2,
    position=real * 3)
read_options = sized("read_options", name=text, points=text, cells=text, tags=text, ignore_periodic=i64,
    coincident=coincident, overlap=overlap)
read_report = sized("read_report", format=text, unused_points=i64, merged_points=i64, dropped_elements=i64,
    unmatched_faces=i64, turned_cells=i64, completed_cells=i64, dropped_links=i64, unmatched_nodes=i64,
    hidden_cells=i64, ghost_cells=i64, skipped_sets=i64, skipped_arrays=i64)

periodic_pair = struct("periodic_pair", tag=text, partner=text)
periodic_info = sized("periodic_info", faces=i64, partner_faces=i64, matrix=real * 9, shift=real * 3,
    is_translation=i64)
space_options = sized("space_options", degree=c_int, components=c_int, n_periodic=i64,
    periodic=POINTER(periodic_pair))
numbering = sized("numbering", unknowns=i64, map=POINTER(i32), map_length=i64, masks=POINTER(u16))
space_info = sized("space_info", mesh=mesh, degree=c_int, components=c_int, nodes_per_cell=c_int,
    unknowns=i64, ghosts=i64, first_unknown=i64, global_unknowns=i64)
fix_options = sized("fix_options", tag=text, components=u64, function=c_void_p, context=c_void_p,
    values=POINTER(real), length=i64)
solution_options = sized("solution_options", name=text, colors=POINTER(i32), n_colors=i64, keep=text)

vector_info = sized("vector_info", length=i64, precision=precision, device=device, data=c_void_p)
csr = sized("csr", rows=i64, columns=i64, entries=i64, offsets=c_void_p, indices=c_void_p, values=c_void_p,
    offset_bytes=c_int, index_bytes=c_int, precision=precision, own_columns=i64)
matrix_options = sized("matrix_options", precision=precision, wide_indices=c_int)

field = struct("field", name=text, space=space, constraints=constraints)
operator_options = sized("operator_options", constraints=constraints, quadrature=quadrature, points=c_int,
    precision=precision, geometry=geometry, fixed_diagonal=fixed_diagonal, domain=domain, tag=text,
    fields=POINTER(field), n_fields=i64)
operator_info = sized("operator_info", device=device, precision=precision, linear=c_int, rows=i64,
    columns=i64, data_rows=i64, points_per_cell=i64, colors=i64, setup_copies=i64, setup_bytes=i64,
    affine_cells=i64, multilinear_cells=i64, stored_cells=i64, masked_cells=i64, kernel=text)
difference_options = sized("difference_options", typical=real)
jacobian_check = sized("jacobian_check", error=real, row=i64, given=real, expected=real, field=text,
    component=c_int, position=real * 3)

solver_options = sized("solver_options", method=method, preconditioner=preconditioner, tolerance=real,
    absolute_tolerance=real, max_iterations=c_int, restart=c_int, initial_guess=c_int, up_to_constant=c_int,
    monitor=monitor, precondition=apply_function, context=c_void_p, diagonal=vector, degree=c_int,
    float64_levels=c_int, coarse_size=c_int, coarse_method=coarse_method, coarse_solve=apply_function,
    coarse_setup=c_void_p, imbalance=real, accept_rounding=i64)
solve_result = sized("solve_result", reason=c_int, iterations=c_int, residual=real, linear_iterations=c_int,
    imbalance=real, tolerance=real)
solver_info = sized("solver_info", levels=c_int, coarse_unknowns=i64, coarse=text, precision=precision,
    free_modes=i64)
newton_options = sized("newton_options", jacobian=operator, typical=real, linear=POINTER(solver_options),
    tolerance=real, absolute_tolerance=real, max_iterations=c_int, monitor=monitor, context=c_void_p,
    accept_rounding=i64)
# fmt: on
