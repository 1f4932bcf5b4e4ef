"""The handles, enums, callbacks and structs of the C API, without their prefix.

tools/python_module.py writes this file from the public headers.
"""

# ruff: noqa: I001
# fmt: off
from ctypes import (CFUNCTYPE, POINTER, c_char_p, c_double, c_int, c_int32, c_int64, c_size_t, c_uint,
        c_uint16, c_uint64, c_void_p)
from ._declare import Pointer as Pointer, enum, handle, struct

comm = handle("comm")
device = handle("device")
mesh = handle("mesh")
space = handle("space")
constraints = handle("constraints")
vector = handle("vector")
matrix = handle("matrix")
physics = handle("physics")
operator = handle("operator")
cell_data = handle("cell_data")
newton = handle("newton")
writer = handle("writer")
solver = handle("solver")

precision = enum("precision", {"float64": 0, "float32": 1})
quadrature = enum("quadrature", {"gauss": 0, "lobatto": 1})
coincident = enum("coincident", {"default": 0, "merge": 1, "crack": 2})
overlap = enum("overlap", {"refuse": 0, "allow": 1})
matrix_norm_kind = enum("matrix_norm_kind", {"frobenius": 0, "l1": 1, "l_infinity": 2})
node_order = enum("node_order", {"vtk": 0, "tensor": 1})
mark = enum("mark", {"coarsen": -1, "keep": 0, "refine": 1})
tag_kind = enum("tag_kind", {"cell": 0, "face": 1, "node": 2})
file_format = enum("file_format", {"by_suffix": 0, "xdmf": 1, "vtkhdf": 2})
geometry = enum("geometry", {"auto": 0, "stored": 1})
fixed_diagonal = enum("fixed_diagonal", {"one": 0, "zero": 1})
domain = enum("domain", {"cells": 0, "faces": 1})
method = enum("method", {"default": 0, "cg": 1, "gmres": 2})
preconditioner = enum("preconditioner", {"none": 0, "jacobi": 1, "chebyshev": 2, "multigrid": 3})
coarse_method = enum("coarse_method", {"auto": 0, "cholesky": 1, "iterative": 2})
family = enum("family", {"lagrange": 0})
norm = enum("norm", {"2": 0, "1": 1, "max": 2})
check = enum("check", {"has_nan": 0, "has_inf": 1, "is_finite": 2})

function = CFUNCTYPE(None, POINTER(c_double), POINTER(c_double), c_void_p)
apply_function = CFUNCTYPE(c_int, vector, vector, c_void_p)
monitor = CFUNCTYPE(c_int, c_int, c_double, c_void_p)
coarse_function = CFUNCTYPE(c_int, matrix, c_void_p)

bodies_info = struct("bodies_info", size=c_size_t, bodies=c_int64, coincident_faces=c_int64,
        merged_faces=c_int64, cells=c_int64*2, position=c_double*3)
cell_data_options = struct("cell_data_options", size=c_size_t, update=c_uint, quadrature=quadrature,
        points=c_int, precision=precision, cell_type=c_int64)
cell_arrays = struct("cell_arrays", size=c_size_t, n_cells=c_int64, n_colors=c_int64, n_nodes=c_int,
        n_points=c_int, start=POINTER(c_int32), cells=POINTER(c_int32), values=POINTER(c_double),
        derivatives=POINTER(c_double), map=POINTER(c_int32), points=c_void_p, jxw=c_void_p,
        inverse_jacobians=c_void_p, masks=POINTER(c_uint16), halves=POINTER(c_double), cell_type=c_int64,
        nodes_per_cell=c_int64, points_per_cell=c_int64, reference_points=POINTER(c_double),
        weights=POINTER(c_double))
comm_info = struct("comm_info", size=c_size_t, rank=c_int, ranks=c_int, node_rank=c_int, node_ranks=c_int,
        device_buffers=c_int)
partition_options = struct("partition_options", size=c_size_t, ranks=POINTER(c_int32), n_cells=c_int64)
global_ids = struct("global_ids", size=c_size_t, points=POINTER(c_int64), cells=POINTER(c_int64))
fix_options = struct("fix_options", size=c_size_t, tag=c_char_p, components=c_uint64, function=function,
        context=c_void_p, values=POINTER(c_double), length=c_int64)
device_info = struct("device_info", size=c_size_t, backend=c_char_p, name=c_char_p, description=c_char_p,
        note=c_char_p, memory=c_int64, bytes_in_use=c_int64, copies=c_int64, gpu=c_int, stream=c_void_p)
difference_options = struct("difference_options", size=c_size_t, typical=c_double)
jacobian_check = struct("jacobian_check", size=c_size_t, error=c_double, row=c_int64, given=c_double,
        expected=c_double, field=c_char_p, component=c_int, position=c_double*3)
csr = struct("csr", size=c_size_t, rows=c_int64, columns=c_int64, entries=c_int64, offsets=c_void_p,
        indices=c_void_p, values=c_void_p, offset_bytes=c_int, index_bytes=c_int, precision=precision,
        own_columns=c_int64)
matrix_options = struct("matrix_options", size=c_size_t, precision=precision, wide_indices=c_int)
matrix_info = struct("matrix_info", size=c_size_t, device=device, precision=precision, rows=c_int64,
        columns=c_int64, entries=c_int64)
print_options = struct("print_options", size=c_size_t, digits=c_int, diagonal_first=c_int, width=c_int,
        scientific=c_int, absent=c_char_p)
mesh_arrays = struct("mesh_arrays", size=c_size_t, cell_type=c_int, nodes_per_cell=c_int,
        node_order=node_order, n_points=c_int64, points=POINTER(c_double), n_cells=c_int64,
        cells=POINTER(c_int64), cell_tags=POINTER(c_int32), n_tagged_faces=c_int64,
        tagged_faces=POINTER(c_int64), face_tags=POINTER(c_int32), coincident=coincident, overlap=overlap)
cell_block = struct("cell_block", size=c_size_t, cell_type=c_int, nodes_per_cell=c_int, n_cells=c_int64,
        cells=POINTER(c_int64), cell_tags=POINTER(c_int32))
box_options = struct("box_options", size=c_size_t, dim=c_int, cells=c_int64*3, lower=c_double*3,
        upper=c_double*3, perturb=c_double, seed=c_uint64, cell_type=c_int64)
mesh_info = struct("mesh_info", size=c_size_t, dim=c_int, cell_type=c_int, geometry_degree=c_int,
        cells=c_int64, vertices=c_int64, boundary_faces=c_int64, hanging_cells=c_int64, cell_tags=c_int,
        face_tags=c_int, lower=c_double*3, upper=c_double*3, global_cells=c_int64, periodic_pairs=c_int64,
        node_tags=c_int64, blocks=c_int64)
block_info = struct("block_info", size=c_size_t, cell_type=c_int, geometry_degree=c_int, name=c_char_p,
        first_cell=c_int64, cells=c_int64)
tag_info = struct("tag_info", size=c_size_t, number=c_int32, name=c_char_p, count=c_int64,
        boundary_count=c_int64)
tag_match = struct("tag_match", size=c_size_t, tags=c_int, hides_nodes=c_int, boundary_difference=c_int64)
mesh_measures = struct("mesh_measures", size=c_size_t, volume=c_double, worst_quality=c_double,
        worst_cell=c_int64, worst_position=c_double*3)
read_options = struct("read_options", size=c_size_t, name=c_char_p, points=c_char_p, cells=c_char_p,
        tags=c_char_p, ignore_periodic=c_int64, coincident=coincident, overlap=overlap)
read_report = struct("read_report", size=c_size_t, format=c_char_p, unused_points=c_int64,
        merged_points=c_int64, dropped_elements=c_int64, unmatched_faces=c_int64, turned_cells=c_int64,
        completed_cells=c_int64, dropped_links=c_int64, unmatched_nodes=c_int64, hidden_cells=c_int64,
        ghost_cells=c_int64, skipped_sets=c_int64, skipped_arrays=c_int64)
write_options = struct("write_options", size=c_size_t, format=file_format, keep=c_char_p)
solver_options = struct("solver_options", size=c_size_t, method=method, preconditioner=preconditioner,
        tolerance=c_double, absolute_tolerance=c_double, max_iterations=c_int, restart=c_int,
        initial_guess=c_int, up_to_constant=c_int, monitor=monitor, precondition=apply_function,
        context=c_void_p, diagonal=vector, degree=c_int, float64_levels=c_int, coarse_size=c_int,
        coarse_method=coarse_method, coarse_solve=apply_function, coarse_setup=coarse_function,
        imbalance=c_double, accept_rounding=c_int64, inner_solver=solver)
newton_options = struct("newton_options", size=c_size_t, jacobian=operator, typical=c_double,
        linear=POINTER(solver_options), tolerance=c_double, absolute_tolerance=c_double, max_iterations=c_int,
        monitor=monitor, context=c_void_p, accept_rounding=c_int64)
field = struct("field", name=c_char_p, space=space, constraints=constraints)
operator_options = struct("operator_options", size=c_size_t, constraints=constraints, quadrature=quadrature,
        points=c_int, precision=precision, geometry=geometry, fixed_diagonal=fixed_diagonal, domain=domain,
        tag=c_char_p, fields=POINTER(field), n_fields=c_int64, quadrature_degree=c_int64)
operator_info = struct("operator_info", size=c_size_t, device=device, precision=precision, linear=c_int,
        rows=c_int64, columns=c_int64, data_rows=c_int64, points_per_cell=c_int64, colors=c_int64,
        setup_copies=c_int64, setup_bytes=c_int64, affine_cells=c_int64, multilinear_cells=c_int64,
        stored_cells=c_int64, masked_cells=c_int64, kernel=c_char_p, apply_bytes=c_int64)
writer_options = struct("writer_options", size=c_size_t, keep=c_char_p)
solution_options = struct("solution_options", size=c_size_t, name=c_char_p, colors=POINTER(c_int32),
        n_colors=c_int64, keep=c_char_p)
solve_result = struct("solve_result", size=c_size_t, reason=c_int, iterations=c_int, residual=c_double,
        linear_iterations=c_int, imbalance=c_double, tolerance=c_double)
solver_info = struct("solver_info", size=c_size_t, levels=c_int, coarse_unknowns=c_int64, coarse=c_char_p,
        precision=precision, free_modes=c_int64)
periodic_pair = struct("periodic_pair", tag=c_char_p, partner=c_char_p)
periodic_info = struct("periodic_info", size=c_size_t, faces=c_int64, partner_faces=c_int64,
        matrix=c_double*9, shift=c_double*3, is_translation=c_int64)
space_options = struct("space_options", size=c_size_t, degree=c_int, components=c_int, n_periodic=c_int64,
        periodic=POINTER(periodic_pair), family=c_int64)
numbering = struct("numbering", size=c_size_t, unknowns=c_int64, map=POINTER(c_int32), map_length=c_int64,
        masks=POINTER(c_uint16))
space_info = struct("space_info", size=c_size_t, mesh=mesh, degree=c_int, components=c_int,
        nodes_per_cell=c_int, unknowns=c_int64, ghosts=c_int64, first_unknown=c_int64,
        global_unknowns=c_int64, family=family)
vector_info = struct("vector_info", size=c_size_t, length=c_int64, precision=precision, device=device,
        data=c_void_p)
