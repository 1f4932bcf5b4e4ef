"""An interior face has the normal that its source gives it, and counts once."""

import os
from pathlib import Path

import numpy as np
import pytest
import sumac
from tagged_meshes import Grid, descendants, face_sum

ON_RANKS = """
import sys
import numpy as np, sumac
from mpi4py import MPI
sys.path.insert(0, sys.argv[1])
from tagged_meshes import assert_fixes, face_sum

with sumac.Communicator(MPI.COMM_WORLD) as communicator:
    for path in sys.argv[2:]:
        whole = sumac.Mesh.read(path)
        part = whole.partition(communicator, (whole.centres()[:, 0] > 1).astype(int))
        finer = part.adapt(part.centres()[:, 0] < 1)
        for mesh in (part, finer, finer.partition(communicator, np.arange(finer.n_cells) % 2)):
            terms = [("pressure", 1), ("pressure", 2), ("load", 3)]
            sums = MPI.COMM_WORLD.allreduce(np.array([face_sum(mesh, *term) for term in terms]))
            np.testing.assert_allclose(sums, [-1, 1, 1])
            assert_fixes(mesh, 4, lambda x: (x[0] == 1) & (x[1] == 0) & (x[2] == 0), 2)
"""


def two_blocks(dim, right):
    """The plane x = 1 lies between one cell and `right` cells in each direction."""
    return Grid(
        ([0] * dim, [1] * dim, [1] * dim), ([1] + [0] * (dim - 1), [2] + [1] * (dim - 1), [right] * dim)
    )


def surfaces(grid):
    """Tag 1 points along +x, tag 2 along -x, and tag 3 both ways. 4 and 5 lie on the other block's faces."""
    forward, backward = grid.faces_at(1, 1), grid.faces_at(1, -1)
    return {
        1: forward,
        2: backward,
        3: np.vstack([forward, backward]),
        4: backward[:, ::-1],
        5: forward[:, ::-1],
    }


@pytest.mark.parametrize("right", [1, 2])
@pytest.mark.parametrize("dim", [2, 3])
def test_normals_follow_the_file_and_faces_count_once(tmp_path, dim, right):
    for seed in range(2):
        grid = two_blocks(dim, right)
        groups = [(dim - 1, tag, rows) for tag, rows in surfaces(grid).items()]
        mesh = grid.shuffle(seed).gmsh(tmp_path / "mesh", groups)
        assert mesh.face_tags[2].size == 1
        for descendant in descendants(mesh, tmp_path):
            forces = [face_sum(descendant, "pressure", tag) for tag in (1, 2, 4, 5)]
            np.testing.assert_allclose(forces, [-1, 1, -1, 1])
            assert face_sum(descendant, "load", 3) == pytest.approx(1)
            with pytest.raises(sumac.ArgumentError, match="from both sides"):
                face_sum(descendant, "pressure", 3)


def test_an_element_that_is_listed_again_may_be_reversed(tmp_path):
    for dim in (2, 3):
        grid = two_blocks(dim, 1)
        face = grid.faces_at(1, 1)
        groups = [(dim - 1, 1, face), (dim - 1, 2, face[:, ::-1]), (dim - 1, 3, np.roll(face, 2))]
        mesh = grid.gmsh(tmp_path / "mesh", groups)
        np.testing.assert_allclose([face_sum(mesh, "pressure", tag) for tag in (1, 2, 3)], [-1, 1, -1])


def test_tags_that_share_a_name_count_a_face_once(tmp_path):
    grid = two_blocks(3, 2)
    groups = [(2, tag, rows) for tag, rows in surfaces(grid).items()]
    mesh = grid.gmsh(
        tmp_path / "mesh", groups, [(2, 1, "both"), (2, 2, "both"), (2, 1, "one"), (2, 4, "one")]
    )
    assert face_sum(mesh, "load", "both") == pytest.approx(1)
    assert face_sum(mesh, "pressure", "one") == pytest.approx(-1)


def test_arrays_give_inner_normals_by_their_corners_and_the_boundary_keeps_its_own():
    grid = two_blocks(3, 1)
    ring, end = grid.faces_at(1, 1)[0], grid.faces_at(2, 1)[0]
    faces = [ring, ring[[0, 1, 3, 2]], ring[::-1], end, end[::-1]]
    mesh = sumac.Mesh(grid.points, grid.cells[::-1], tagged_faces=faces, face_tags=[1, 2, 3, 4, 5])
    np.testing.assert_allclose([face_sum(mesh, "pressure", tag) for tag in range(1, 6)], [-1, -1, 1, -1, -1])


def test_faces_and_nodes_between_ranks_count_once(python, tmp_path):
    pytest.importorskip("mpi4py", reason="there is no mpi4py")
    if "SUMAC_MPIRUN" not in os.environ:
        pytest.skip("there is no MPI with METIS")
    for right in (1, 2):
        grid = two_blocks(3, right)
        groups = [(2, tag, surfaces(grid)[tag]) for tag in (1, 2, 3)]
        pin = grid.nodes(lambda x: (x[0] == 1) & (x[1] == 0) & (x[2] == 0))
        grid.gmsh(tmp_path / f"mesh{right}", [*groups, (0, 4, [pin])])
    files = [tmp_path / "mesh1", tmp_path / "mesh2"]
    python("-c", ON_RANKS, Path(__file__).parent, *files, launcher=[os.environ["SUMAC_MPIRUN"], "-n", "2"])
