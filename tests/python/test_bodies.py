"""What a solver does with coincident faces, from a file and from arrays."""

import numpy as np
import pytest
import sumac

POINTS = [(x, y) for left in (0, 1) for y in (0, 1) for x in (left, left + 1)]
CELLS = [[0, 1, 3, 2], [4, 5, 7, 6]]
ENDS = {"tagged_faces": [[0, 2], [5, 7]], "face_tags": [1, 2]}


@pytest.fixture
def path(tmp_path):
    sumac.Mesh(POINTS, CELLS, **ENDS).write(tmp_path / "two.vtkhdf")
    return tmp_path / "two.vtkhdf"


def values_between_the_ends(space):
    fixed = sumac.Constraints(space).fix(1).fix(2, value=2)
    return sorted(sumac.solve(sumac.Operator(space, "laplace", constraints=fixed)))


def test_solver_asks_about_coincident_faces_in_a_file(path):
    mesh = sumac.Mesh.read(path)
    assert (mesh.bodies.bodies, mesh.bodies.coincident_faces, mesh.bodies.cells) == (2, 1, (0, 1))
    for each in (mesh, mesh.refine()):
        with pytest.raises(sumac.MeshError, match=r'at \(1, 0.5\).*coincident="crack" or "merge"'):
            values_between_the_ends(sumac.Space(each))


def test_arrays_have_a_crack_unless_they_are_merged(path):
    for mesh in (sumac.Mesh(POINTS, CELLS, **ENDS), sumac.Mesh.read(path, coincident="crack")):
        assert values_between_the_ends(sumac.Space(mesh)) == pytest.approx([0] * 4 + [2] * 4)
    for mesh in (
        sumac.Mesh(POINTS, CELLS, **ENDS, coincident="merge"),
        sumac.Mesh.read(path, coincident="merge"),
    ):
        assert values_between_the_ends(sumac.Space(mesh)) == pytest.approx([0, 0, 1, 1, 2, 2])


def test_a_hosts_numbering_needs_no_choice(path):
    numbering = sumac.Numbering(unknowns=6, map=np.array([[0, 1, 3, 4], [1, 2, 4, 5]]))
    space = sumac.Space(sumac.Mesh.read(path), numbering=numbering)
    assert values_between_the_ends(space) == pytest.approx([0, 0, 1, 1, 2, 2])


def test_overlap_is_refused_unless_it_is_allowed():
    points = np.array(POINTS) * 1.0
    points[4:] -= 0.5
    with pytest.raises(sumac.MeshError, match="overlap"):
        sumac.Mesh(points, CELLS)
    assert sumac.Mesh(points, CELLS, overlap="allow").measure().volume == pytest.approx(2)
