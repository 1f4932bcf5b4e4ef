"""Each command on triangles, and on a mesh that mixes them with a quadrilateral."""

import math

import pytest

BOX = ("box:4,3", "--shape", "simplex", "--perturb", 0.3)
# The rectangle [0, 2] x [0, 1]: a square, and two triangles. The side x = 2 has the tag 5, x = 0 has 6.
MIXED = """$MeshFormat
2.2 0 8
$EndMeshFormat
$Nodes
6
1 0 0 0
2 1 0 0
3 2 0 0
4 0 1 0
5 1 1 0
6 2 1 0
$EndNodes
$Elements
5
1 1 2 5 5 3 6
2 1 2 6 6 1 4
3 2 2 1 1 2 3 6
4 3 2 1 1 1 2 5 4
5 2 2 1 1 2 6 5
$EndElements
"""


@pytest.fixture
def mixed(tmp_path):
    (tmp_path / "mixed.msh").write_text(MIXED)
    return tmp_path / "mixed.msh"


def test_info_counts_the_cells_of_each_shape(sumac, mixed):
    assert sumac.json("info", "box:2,2,2")["cell_types"] == {"hexahedron": 8}
    assert sumac.json("info", *BOX)["cell_types"] == {"triangle": 24}
    assert sumac.json("info", mixed)["cell_types"] == {"triangle": 2, "quadrilateral": 1}
    assert "triangle: 2 cells" in sumac.text("info", mixed)


@pytest.mark.parametrize("suffix", ["xdmf", "vtkhdf"])
def test_a_converted_mesh_keeps_its_shapes_and_tags(sumac, mixed, suffix):
    sumac.json("convert", mixed, mixed.with_suffix(f".{suffix}"))
    before, after = sumac.json("info", mixed), sumac.json("info", mixed.with_suffix(f".{suffix}"))
    for key in ("cell_types", "volume", "boundary_tags", "cell_tags"):
        assert after[key] == before[key]


def test_the_energy_of_a_polynomial_is_exact(sumac, mixed):
    options = ("--degree", 2, "--field", "x*y")
    assert sumac.json("apply", *BOX, *options)["energy"] == pytest.approx(2 / 3, rel=1e-13)
    assert sumac.json("apply", mixed, *options)["energy"] == pytest.approx(10 / 3, rel=1e-13)


@pytest.mark.parametrize(
    "preconditioner", [(), ("--preconditioner", "jacobi"), ("--preconditioner", "chebyshev")]
)
def test_a_solve_finds_a_polynomial(sumac, mixed, preconditioner):
    """u = 3 x - x^2 / 2 does the work 14 / 3 against the source, and 4 against the flux."""
    data = ("--rhs", 1, "--fix", 6, "--neumann-on", "5=1", "--exact", "3*x - x^2/2")
    report = sumac.json(
        "solve", mixed, "--degree", 2, *data, *preconditioner, "--output", mixed.with_suffix(".vtkhdf")
    )
    assert report["l2_error"] < 1e-8
    assert report["work"] == pytest.approx(14 / 3 + 4, rel=1e-8)
    assert report["solution_l2"] == pytest.approx(math.sqrt(13.6), rel=1e-8)


def test_a_pure_neumann_problem_is_solved_up_to_its_constant(sumac):
    data = ("--rhs", -2, "--neumann-on", "2=2", "--exact", "x^2", "--up-to-constant")
    assert sumac.json("solve", *BOX, "--degree", 2, *data)["l2_error"] < 1e-8


def test_a_body_that_can_rotate_is_refused(sumac):
    assert "rotat" in sumac.refusal("solve", *BOX, "--operator", "elasticity", "--neumann-on", "2=0,1")


def test_the_bits_do_not_depend_on_the_threads(sumac):
    command = ("apply", "box:40,40", "--shape", "simplex", "--degree", 3, "--field", "sin(9*x*y)")
    assert len({sumac.json(*command, OMP_NUM_THREADS=threads)["checksum"] for threads in (1, 3)}) == 1


def test_bench_checks_and_times_triangles(sumac):
    report = sumac.json("bench", *BOX, "--problem", "bp3", "--degree", 3, "--seconds", 0.001)
    assert (report["dofs"], report["geometry"]) == (13 * 10, "affine")


@pytest.mark.parametrize(
    "option", [("--quadrature", "lobatto"), ("--refine", 1), ("--refine-where", "x<0.5")]
)
def test_what_triangles_lack_is_refused_by_name(sumac, option):
    assert "triangles" in sumac.refusal("apply", *BOX, *option)


def test_the_shape_is_for_2d_boxes(sumac, mixed):
    assert "tetrahedra" in sumac.refusal("info", "box:2,2,2", "--shape", "simplex")
    assert "--shape is for boxes" in sumac.misuse("info", mixed, "--shape", "simplex")
