"""Each command on triangles, tetrahedra, prisms and pyramids, and on meshes that mix the shapes."""

import itertools
import math

import pytest

BOXES = {
    "triangle": ("box:4,3", "--shape=simplex", "--perturb=0.3"),
    "tetrahedron": ("box:3,2,2", "--shape=simplex", "--perturb=0.3"),
    "prism": ("box:3,2,2", "--shape=prism", "--perturb=0.3"),
    "pyramid": ("box:3,2,2", "--shape=pyramid", "--perturb=0.3"),
}
each_box = pytest.mark.parametrize("box", BOXES.values(), ids=BOXES)
each_simplex_box = pytest.mark.parametrize("box", [BOXES["triangle"], BOXES["tetrahedron"]], ids=["2D", "3D"])

# Points, and rows of Gmsh's type, the tag and the nodes. Both meshes reach from x = 0, with the tag 6, to
# x = 2, with 5. In 3D a hexahedron is followed by seven cells around point 17, and those by two prisms.
MIXED = {
    2: (
        [(x, y, 0) for y in (0, 1) for x in (0, 1, 2)],
        [(1, 5, 3, 6), (1, 6, 1, 4), (2, 1, 2, 3, 6), (3, 1, 1, 2, 5, 4), (2, 1, 2, 6, 5)],
    ),
    3: (
        [(x, y, z) for x in (0, 0.5, 1.5, 2) for y, z in ((0, 0), (1, 0), (1, 1), (0, 1))]
        + [(1.1, 0.4, 0.6)],
        [
            *[(2, 5, 13, 14, 15), (2, 5, 13, 15, 16), (3, 6, 1, 2, 3, 4)],
            *[(5, 1, *range(1, 9)), (7, 1, 5, 6, 7, 8, 17)],
            *[(7, 1, a, a + 4, b + 4, b, 17) for a, b in itertools.pairwise((5, 6, 7, 8, 5))],
            *[(4, 1, 10, 9, 11, 17), (4, 1, 11, 9, 12, 17)],
            *[(6, 1, 9, 10, 11, 13, 14, 15), (6, 1, 9, 11, 12, 13, 15, 16)],
        ],
    ),
}


@pytest.fixture(params=MIXED, ids="mixed{}d".format)
def mixed(request, tmp_path):
    points, elements = MIXED[request.param]
    lines = [["$MeshFormat"], [2.2, 0, 8], ["$EndMeshFormat"], ["$Nodes"], [len(points)]]
    lines += [[k, *point] for k, point in enumerate(points, 1)]
    lines += [["$EndNodes"], ["$Elements"], [len(elements)]]
    lines += [[k, kind, 2, tag, tag, *nodes] for k, (kind, tag, *nodes) in enumerate(elements, 1)]
    path = tmp_path / f"mixed{request.param}d.msh"
    path.write_text("".join(" ".join(map(str, line)) + "\n" for line in [*lines, ["$EndElements"]]))
    return path


@pytest.mark.parametrize(
    ("box", "counts"),
    [
        (("box:2,2,2",), {"hexahedron": 8}),
        (("box:2,2", "--shape=tensor"), {"quadrilateral": 4}),
        *((BOXES[name], {name: n}) for name, n in zip(BOXES, (24, 72, 24, 72), strict=True)),
    ],
)
def test_a_box_has_the_shape_that_is_asked_for(sumac, box, counts):
    found = sumac.json("info", *box)
    assert (found["cell_types"], found["volume"]) == (counts, pytest.approx(1))


def test_info_counts_the_cells_of_each_shape(sumac, mixed):
    counts = {
        "mixed2d": {"triangle": 2, "quadrilateral": 1},
        "mixed3d": {"hexahedron": 1, "pyramid": 5, "tetrahedron": 2, "prism": 2},
    }[mixed.stem]
    assert sumac.json("info", mixed)["cell_types"] == counts
    assert f"{next(iter(counts.keys() & {'triangle', 'prism'}))}: 2 cells" in sumac.text("info", mixed)


@pytest.mark.parametrize("suffix", ["xdmf", "vtkhdf"])
def test_a_converted_mesh_keeps_its_shapes_and_tags(sumac, mixed, suffix):
    sumac.json("convert", mixed, mixed.with_suffix(f".{suffix}"))
    before, after = sumac.json("info", mixed), sumac.json("info", mixed.with_suffix(f".{suffix}"))
    for key in ("cell_types", "volume", "boundary_tags", "cell_tags"):
        assert after[key] == pytest.approx(before[key], rel=1e-14)


@each_box
def test_the_energy_of_a_polynomial_is_exact(sumac, box):
    assert sumac.json("apply", *box, "--degree=2", "--field=x*y")["energy"] == pytest.approx(2 / 3, rel=1e-13)


@pytest.mark.parametrize("refinement", ["--refine=0", "--refine=1"])
def test_so_it_is_on_a_mixed_mesh(sumac, mixed, refinement):
    found = sumac.json("apply", mixed, refinement, "--degree=2", "--field=x*y")
    assert found["energy"] == pytest.approx(10 / 3, rel=1e-13)


@each_simplex_box
def test_simplices_are_refined_locally_without_hanging_nodes(sumac, box):
    coarse = sumac.json("info", *box)["cells"]
    found = sumac.json("apply", *box, "--refine-where=x<0.3", "--degree=2", "--field=x*y")
    assert coarse < found["cells"] < 4 * coarse
    assert (found["masked_cells"], found["energy"]) == (0, pytest.approx(2 / 3, rel=1e-13))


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


@each_box
def test_a_pure_neumann_problem_is_solved_up_to_its_constant(sumac, box):
    data = ("--rhs", -2, "--neumann-on", "2=2", "--exact", "x^2", "--up-to-constant")
    assert sumac.json("solve", *box, "--degree", 2, *data)["l2_error"] < 1e-8


@pytest.mark.parametrize(("shape", "traction"), [("triangle", "2=0,1"), ("tetrahedron", "2=0,1,0")])
def test_a_body_that_can_rotate_is_refused(sumac, shape, traction):
    assert "rotat" in sumac.refusal("solve", *BOXES[shape], "--operator=elasticity", "--neumann-on", traction)


def test_the_rod_stretches_about_as_its_shank_does(sumac, root):
    """On the shank alone, of length 1 and section 0.05, a force F would do the work 20 F^2 / E."""
    rod = root / "data/rod.xdmf"
    info = sumac.json("info", rod)
    assert (info["cell_types"].keys(), info["geometry_degree"]) == ({"tetrahedron"}, 2)
    pull = ("--fix=crank", "--neumann-on=pin=1,0,0", "--tolerance=1e-6")
    found = sumac.json("solve", rod, "--operator=elasticity", "--lambda=0", "--mu=0.5", "--degree=2", *pull)
    force = 2 * math.pi * 0.12 * 0.3
    assert 20 < found["work"] / force**2 < 30


@pytest.mark.parametrize("box", ["box:70,70", "box:12,12,11"])
def test_the_bits_do_not_depend_on_the_threads(sumac, box):
    command = ("apply", box, "--shape", "simplex", "--degree", 3, "--field", "sin(9*x*y)")
    assert len({sumac.json(*command, OMP_NUM_THREADS=threads)["checksum"] for threads in (1, 3)}) == 1


@each_box
@pytest.mark.parametrize(("problem", "points"), [("bp3", 5), ("bp6", 4)])
def test_bench_takes_gauss_rules_on_these_shapes(sumac, box, problem, points):
    found = sumac.json("bench", *box, "--problem", problem, "--degree", 3, "--seconds", 0.001)
    assert (found["quadrature"], found["points"]) == ("gauss", points)


@each_box
def test_lobatto_rules_are_refused_by_name(sumac, box):
    name = next(name for name in BOXES if BOXES[name] == box)
    assert name[:-2] in sumac.refusal("apply", *box, "--quadrature=lobatto")


def test_the_shape_is_for_boxes_of_its_dimension(sumac, mixed):
    assert "tensor or simplex" in sumac.misuse("info", "box:2,2", "--shape", "prism")
    assert "--shape is for boxes" in sumac.misuse("info", mixed, "--shape", "simplex")
