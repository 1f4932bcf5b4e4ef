"""Meshes, spaces and constraints."""

import numpy as np
import pytest
import sumac
from numpy.testing import assert_allclose, assert_array_equal

POINTS = [[0, 0], [1, 0], [3, 0], [0, 1], [1, 1], [3, 1]]
CELLS = [[0, 1, 4, 3], [1, 2, 5, 4]]


def test_a_mesh_from_arrays_keeps_its_tags_through_a_file(tmp_path):
    cells = np.array(CELLS, np.int32)
    sumac.Mesh(POINTS, cells, cell_tags=[7, 8], tagged_faces=[[2, 5]], face_tags=[4]).write(
        tmp_path / "m.xdmf"
    )
    mesh = sumac.Mesh.read(tmp_path / "m.xdmf")
    assert (mesh.dim, mesh.n_cells, mesh.info.vertices, mesh.report.format) == (2, 2, 6, "XDMF")
    assert (mesh.cell_tags, mesh.face_tags) == ([(7, "", 1), (8, "", 1)], [(4, "", 1)])
    assert mesh.measure().volume == pytest.approx(3)
    assert_allclose(mesh.centres(), [[0.5, 0.5], [2, 0.5]])
    assert_allclose(mesh.map_points(1, [[0.25, 1]]), [[1.5, 1]])


def test_tags_of_a_file_have_names(root):
    assert {"bolts", "eye"} <= {tag.name for tag in sumac.Mesh.read(root / "data/bracket.xdmf").face_tags}


def test_a_box_may_end_at_the_origin():
    assert sumac.Mesh.box((1, 1), lower=(-1, -2), upper=(0, 0)).measure().volume == pytest.approx(2)


def test_a_function_survives_refinement_and_coarsening():
    mesh = sumac.Mesh.box((2, 1), lower=(-2, -1), upper=(0, 1))
    fine = mesh.adapt(mesh.centres()[:, 0] < -1)
    assert_array_equal(fine.levels(), [1, 1, 1, 1, 0])
    assert (fine.adapt(-fine.levels()).n_cells, mesh.refine(2).n_cells) == (2, 32)
    coarse, target = sumac.Space(mesh, 2), sumac.Space(fine, 3)
    values = coarse.transfer(coarse.interpolate(lambda x: x[0] ** 2 * x[1]), target)
    x, y = target.positions().T
    assert_allclose(values, x**2 * y, atol=1e-14)
    assert_allclose(target.evaluate(values, 4, [[0.5, 0.25]]), [[0.25 * -0.5]])


def test_a_function_may_mix_rows_and_numbers():
    space = sumac.Space(sumac.Mesh.box((2, 2, 2)), components=3)
    values = space.interpolate(lambda x: [x[2], 5, x[0]]).reshape(-1, 3)
    x, _, z = space.positions()[::3].T
    assert_array_equal(values.T, [z, np.full(27, 5), x])
    assert_array_equal(space.interpolate([1, 2, 3]), [1, 2, 3] * 27)


def test_periodic_sides_share_unknowns():
    assert sumac.Space(sumac.Mesh.box((3, 2)), 2, periodic=[(1, 2)]).unknowns == 6 * 5


def test_a_host_numbers_components_as_it_likes():
    nodes = np.array([[0, 1, 3, 4], [1, 2, 4, 5]])
    numbering = sumac.Numbering(13, np.stack([nodes, nodes + 6], axis=1))
    space = sumac.Space(sumac.Mesh(POINTS, CELLS), components=2, numbering=numbering)
    assert_array_equal(space.interpolate(lambda x: x), [*np.transpose(POINTS).ravel(), 0])
    unknowns, mask = space.cell_unknowns(1)
    assert (unknowns.tolist(), mask) == ([[1, 2, 4, 5], [7, 8, 10, 11]], 0)


def test_constraints_fix_chosen_faces_and_components():
    space = sumac.Space(sumac.Mesh.box((2, 2)), components=2)
    x, y = space.positions().T
    chosen = (x == 1) & (np.arange(18) % 2 == 1)
    # The function is not finite on other faces.
    fixed = sumac.Constraints(space).fix(2, lambda x: [0, x[1] / x[0]], components=[1])
    assert_array_equal(fixed.unknowns, np.flatnonzero(chosen))
    u = np.full(18, -1.0)
    fixed.write(u)
    assert_array_equal(u, np.where(chosen, y, -1))
    fixed.zero(u)
    assert_array_equal(u, np.where(chosen, 0, -1))
    fixed.interpolate([3, 4])
    assert_array_equal(fixed.fix_unknowns([0], [9]).values, [9, 4, 4, 4])
    assert len(sumac.Constraints(space).values) == 0


REFUSALS = {
    "missing.msh": (sumac.FileError, lambda s: sumac.Mesh.read("missing.msh")),
    "zero character": (sumac.ArgumentError, lambda s: sumac.Mesh.read("a\0b")),
    "cell 0": (sumac.MeshError, lambda s: sumac.Mesh(POINTS, [[0, 1, 3, 4]])),
    "cells must hold integers": (TypeError, lambda s: sumac.Mesh(POINTS, np.array(CELLS, float))),
    r"cell_tags has the shape \(1,\)": (ValueError, lambda s: sumac.Mesh(POINTS, CELLS, cell_tags=[1])),
    r"face_tags has the shape \(0,\)": (
        ValueError,
        lambda s: sumac.Mesh(POINTS, CELLS, tagged_faces=[[2, 5]]),
    ),
    "outside the range of int8": (ValueError, lambda s: s.mesh.adapt([257] * 16)),
    "use vtk, tensor": (ValueError, lambda s: sumac.Mesh(POINTS, CELLS, node_order="gmsh")),
    "both zero": (ValueError, lambda s: sumac.Mesh.box((1, 1), upper=(0, 0))),
    "dim is 4": (ValueError, lambda s: sumac.Mesh.box((1, 1, 1, 1))),
    "degree: 4294967298 is out of range": (ValueError, lambda s: sumac.Space(s.mesh, 2**32 + 2)),
    "degree: 'float'": (TypeError, lambda s: sumac.Space(s.mesh, 2.5)),
    "at least 1": (ValueError, lambda s: sumac.Space(s.mesh, 0)),
    "expected a sumac mesh, not Space": (TypeError, lambda s: sumac.Space(s)),
    "expected a sumac space, not Mesh": (TypeError, lambda s: sumac.Constraints(s.mesh)),
    "wall": (sumac.ArgumentError, lambda s: sumac.Constraints(s).fix("wall")),
    "not a mask": (TypeError, lambda s: sumac.Constraints(s).fix_unknowns([True, False])),
    "81 entries at a point": (ValueError, lambda s: sumac.Constraints(s).fix(value=np.ones(81))),
    "not finite at": (ValueError, lambda s: s.interpolate(lambda x: np.where(x[0] > 0, 1, np.nan))),
    r"returned an array of the shape \(81, 2\)": (ValueError, lambda s: s.interpolate(lambda x: x.T)),
    "division by zero": (ZeroDivisionError, lambda s: s.interpolate(lambda x: 1 / 0)),
    "there is no device": (sumac.ArgumentError, lambda s: sumac.Device("gpu")),
    "cpu has no streams": (sumac.ArgumentError, lambda s: sumac.Device("cpu", stream=4096)),
    "memory": (MemoryError, lambda s: sumac.Vector(2**55)),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_bad_input_is_refused(space, message):
    kind, attempt = REFUSALS[message]
    with pytest.raises(kind, match=message):
        attempt(space)
