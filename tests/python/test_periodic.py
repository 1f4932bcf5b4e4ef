"""Periodic pairs from Gmsh's $Periodic and from tags: files, rounding, conditions and solves."""

import itertools
import json
import os
import struct
import subprocess
from dataclasses import dataclass, field

import h5py
import numpy as np
import pytest
import sumac
from numpy.testing import assert_allclose, assert_array_equal

VTK_CORNERS = {1: [0, 1], 2: [0, 1, 3, 2], 3: [0, 1, 3, 2, 4, 5, 7, 6]}
GMSH_TYPES = {2: 1, 4: 3, 8: 5}


def cells_of(nodes):
    """Those of an array of node numbers, with their corners in Gmsh's order."""
    ends = itertools.product((slice(None, -1), slice(1, None)), repeat=nodes.ndim)
    return np.stack([nodes[end[::-1]].ravel() for end in ends], axis=1)[:, VTK_CORNERS[nodes.ndim]]


@dataclass
class Block:
    """A mapped lattice, as a Gmsh model. Its sides are the physical groups 1 to 6."""

    points: np.ndarray
    nodes: np.ndarray
    links: list = field(default_factory=list)

    @staticmethod
    def of(*axes, bend=lambda *x: x):
        x = np.stack(bend(*np.meshgrid(*axes, indexing="ij")), axis=-1)
        points = np.pad(x.reshape(-1, len(axes)), ((0, 0), (0, 3 - len(axes))))
        return Block(points, np.arange(len(points)).reshape(x.shape[:-1]))

    def side(self, tag):
        return np.take(self.nodes, -((tag - 1) % 2), axis=(tag - 1) // 2)

    def link(self, copies, sources, linear=None, dim=None):
        matrix = np.eye(4)
        matrix[:3, :3] = np.eye(3) if linear is None else linear
        copies, sources = np.ravel(copies), np.ravel(sources)
        matrix[:3, 3] = self.points[copies[0]] - matrix[:3, :3] @ self.points[sources[0]]
        dim = self.nodes.ndim - 1 if dim is None else dim
        self.links.append((dim, matrix.ravel(), np.stack([copies, sources], axis=1)))
        return self

    def write(self, path, version="2.2", binary=False, affine=True, sides=True, digits=17):
        dim = self.nodes.ndim
        blocks = [(dim - 1, t, cells_of(self.side(t))) for t in range(1, 2 * dim + 1) if sides]
        blocks.append((dim, 1, cells_of(self.nodes)))
        out = Writer(binary, digits)
        out.text(f"$MeshFormat\n{version} {int(binary)} 8")
        if binary:
            out.row("i", 1)
        out.end("MeshFormat")
        (write_version_2 if version == "2.2" else write_version_4)(out, self, blocks, affine)
        path.write_bytes(b"".join(out.parts))
        return path


class Writer:
    def __init__(self, binary, digits):
        self.binary, self.digits, self.parts = binary, digits, []

    def text(self, line):
        self.parts.append(f"{line}\n".encode())

    def row(self, kinds, *numbers):
        """The last of `kinds` repeats."""
        if self.binary:
            self.parts.append(
                struct.pack("<" + kinds.ljust(len(numbers), kinds[-1])[: len(numbers)], *numbers)
            )
        else:
            self.text(" ".join(f"{number:.{self.digits}g}" for number in numbers))

    def end(self, section):
        self.text("\n" * self.binary + f"$End{section}")


def tag_of(node):
    return 2 * node + 5


def write_version_2(out, block, blocks, affine):
    out.text(f"$Nodes\n{len(block.points)}")
    for node, x in enumerate(block.points):
        out.row("id", tag_of(node), *x)
    out.end("Nodes")
    elements = [(tag, nodes) for _, tag, cells in blocks for nodes in cells]
    out.text(f"$Elements\n{len(elements)}")
    for number, (tag, nodes) in enumerate(elements, 1):
        kind = GMSH_TYPES[len(nodes)]
        out.row("i", *((kind, 1, 2, number) if out.binary else (number, kind, 2)), tag, tag, *tag_of(nodes))
    out.end("Elements")
    out.binary = False
    out.text(f"$Periodic\n{len(block.links)}")
    for number, (dim, matrix, pairs) in enumerate(block.links, 1):
        out.row("i", dim, 2 * number, 2 * number - 1)
        if affine:
            out.text("Affine " + " ".join(f"{entry:.{out.digits}g}" for entry in matrix))
        out.row("i", len(pairs), *tag_of(pairs).ravel())
    out.end("Periodic")


def write_version_4(out, block, blocks, affine):
    out.text("$Entities")
    out.row("q", *(sum(dim == d for d, _, _ in blocks) for dim in range(4)))
    for _, tag, _ in blocks:
        out.row("iddddddqiq", tag, *[0] * 6, 1, tag, 0)
    out.end("Entities")
    count = len(block.points)
    out.text("$Nodes")
    out.row("qqqqiiiq", 1, count, tag_of(0), tag_of(count - 1), block.nodes.ndim, 1, 0, count)
    out.row("q", *tag_of(np.arange(count)))
    out.row("d", *block.points.ravel())
    out.end("Nodes")
    count, numbers = sum(len(cells) for _, _, cells in blocks), itertools.count(1)
    out.text("$Elements")
    out.row("q", len(blocks), count, 1, count)
    for dim, tag, cells in blocks:
        out.row("iiiq", dim, tag, GMSH_TYPES[cells.shape[1]], len(cells))
        for nodes in cells:
            out.row("q", next(numbers), *tag_of(nodes))
    out.end("Elements")
    out.text("$Periodic")
    out.row("q", len(block.links))
    for number, (dim, matrix, pairs) in enumerate(block.links, 1):
        out.row("iiiqd", dim, 2 * number, 2 * number - 1, 16 * affine, *matrix[: 16 * affine])
        out.row("q", len(pairs), *tag_of(pairs).ravel())
    out.end("Periodic")


def box(dim, n_pairs, n=4):
    """Each side is two entities, which are linked in opposite directions."""
    block = Block.of(*[np.linspace(0, 1, n + 1)] * dim)
    for axis in range(n_pairs):
        lower, upper = block.side(2 * axis + 1), block.side(2 * axis + 2)
        block.link(upper[:2], lower[:2]).link(lower[1:], upper[1:])
    return block


def sector(dim, angle, inner=1.0):
    def bend(r, phi, *z):
        return (r * np.cos(phi), r * np.sin(phi), *z)

    block = Block.of(
        np.linspace(inner, 2, 4), np.linspace(0, angle, 25), *[[0, 0.4, 1]] * (dim - 2), bend=bend
    )
    c, s = np.cos(angle), np.sin(angle)
    return block.link(block.side(4), block.side(3), [[c, -s, 0], [s, c, 0], [0, 0, 1]])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "mesh.msh"


def rows_of(space):
    return [(*np.ravel(nodes), mask) for nodes, mask in map(space.cell_unknowns, range(space.mesh.n_cells))]


def wave(x):
    return np.sin(2 * np.pi * x[0] + 1) * np.sin(np.pi * x[1])


@pytest.mark.parametrize(("version", "binary"), [*itertools.product(["2.2", "4.1"], [False, True])])
def test_links_join_the_faces_that_the_same_tags_would(path, version, binary):
    for (dim, n_pairs), affine in itertools.product([(2, 1), (2, 2), (3, 1), (3, 3)], [False, True]):
        block, pairs = box(dim, n_pairs, 2), [(1, 2), (3, 4), (5, 6)][:n_pairs]
        mesh = sumac.Mesh.read(block.write(path, version, binary, affine))
        plain = sumac.Mesh.read(path, ignore_periodic=True)
        bare = sumac.Mesh.read(block.write(path, version, binary, affine, sides=False))
        assert (plain.periodic, mesh.report.dropped_links) == ([], 0)
        assert_allclose([pair.shift for pair in bare.periodic], np.eye(3)[:n_pairs], atol=1e-15)
        named = sumac.Space(plain, 3, periodic=pairs)
        assert named.unknowns == 6**n_pairs * 7 ** (dim - n_pairs)
        for space in sumac.Space(mesh, 3), sumac.Space(mesh, 3, periodic=pairs), sumac.Space(bare, 3):
            assert rows_of(space) == rows_of(named)


def test_corners_may_be_linked_by_way_of_other_corners(path):
    block = Block.of([0, 1, 2, 3], [0, 1, 2])
    block.link(block.side(2)[1:-1], block.side(1)[1:-1]).link(block.side(4)[1:-1], block.side(3)[1:-1])
    for corner in (0, -1), (-1, 0), (-1, -1):
        block.link(block.nodes[corner], block.nodes[0, 0], dim=0)
    mesh = sumac.Mesh.read(block.write(path))
    assert (sumac.Space(mesh, 2).unknowns, mesh.report.dropped_links) == (6 * 4, 0)


@pytest.mark.parametrize("version", ["2.2", "4.1"])
def test_a_link_without_nodes_takes_those_of_its_entities(path, version):
    """So Gmsh writes a structured surface. It scales the nodes on saving, but not the matrix."""
    block = Block.of([0.0, 1, 2], [0.0, 1e-4, 3], [0.0, 1, 2, 3])
    for tag in 1, 3:
        block.link(block.side(tag + 1), block.side(tag))
    block.links = [(dim, matrix, pairs[:0]) for dim, matrix, pairs in block.links]
    block.points /= 1000
    assert sumac.Space(sumac.Mesh.read(block.write(path, version))).unknowns == 2 * 2 * 4
    with pytest.raises(sumac.Error, match=r"surface 2 to 1 lists no nodes.*physical group"):
        sumac.Mesh.read(block.write(path, version, sides=False))


@pytest.mark.parametrize("groups", [False, True])
def test_files_that_gmsh_writes_are_periodic(path, groups):
    gmsh = pytest.importorskip("gmsh", reason="needs requirements-full.txt")
    gmsh.initialize()
    gmsh.option.setNumber("General.Terminal", 0)
    gmsh.model.occ.addBox(0, 0, 0, 1, 2, 3)
    gmsh.model.occ.synchronize()
    for axis in range(3):
        matrix = np.eye(4)
        matrix[axis, 3] = axis + 1
        gmsh.model.mesh.setPeriodic(2, [2 * axis + 2], [2 * axis + 1], matrix.ravel())
    if groups:
        gmsh.model.addPhysicalGroup(3, [1])
    gmsh.model.mesh.setTransfiniteAutomatic()
    gmsh.model.mesh.generate(3)
    for version, binary in itertools.product([4.1] if groups else [2.2, 4.1], [0, 1]):
        gmsh.option.setNumber("Mesh.MshFileVersion", version)
        gmsh.option.setNumber("Mesh.Binary", binary)
        gmsh.write(str(path))
        mesh = sumac.Mesh.read(path)
        assert (sumac.Space(mesh).unknowns, mesh.report.dropped_links) == (mesh.n_cells, 0)
    gmsh.finalize()


def test_a_surface_that_is_not_saved_has_the_nodes_of_its_curves(path):
    """One cell, whose ends are the surfaces 1 and 2, each bounded by a curve that has all its nodes."""
    points = "\n".join(
        f"1 {x + 1} 0 4\n"
        + " ".join(str(4 * x + k) for k in (1, 2, 3, 4))
        + f"\n{x} 0 0 {x} 1 0 {x} 1 1 {x} 0 1"
        for x in (0, 1)
    )
    entities = "".join(
        f"{tag} 0 0 0 1 1 1 0 {rim}\n" for tag, rim in [(1, 0), (2, 0), (1, "1 -1"), (2, "1 2")]
    )
    path.write_text(
        f"$MeshFormat\n4.1 0 8\n$EndMeshFormat\n$Entities\n0 2 2 0\n{entities}$EndEntities\n"
        f"$Nodes\n2 8 1 8\n{points}\n$EndNodes\n"
        "$Elements\n1 1 1 1\n3 1 5 1\n1 1 2 3 4 5 6 7 8\n$EndElements\n"
        "$Periodic\n1\n2 2 1\n0\n0\n$EndPeriodic\n"
    )
    assert sumac.Space(sumac.Mesh.read(path), 2).unknowns == 2 * 9


def test_only_the_linked_part_of_a_side_is_periodic(path):
    block = Block.of([0, 1, 2], [0, 1, 2, 3], [0, 1e-3])
    block.link(block.side(6), block.side(5)).link(block.side(2)[:2], block.side(1)[:2])
    mesh = sumac.Mesh.read(block.write(path))
    assert ([pair.faces for pair in mesh.periodic], sumac.Space(mesh).unknowns) == ([6, 1], 12 - 2)


def test_links_that_join_no_boundary_are_counted(path):
    block = Block.of([0, 1, 2, 3], [0, 1, 2])
    block.link(block.nodes[2], block.nodes[0]).link(block.nodes[3, 0], block.nodes[0, 0], dim=0)
    mesh = sumac.Mesh.read(block.write(path))
    assert (mesh.periodic, mesh.report.dropped_links, sumac.Space(mesh).unknowns) == ([], 2, 12)


def test_links_that_cannot_be_a_periodic_boundary_are_refused(path):
    half_ring, ring, square = sector(2, np.pi), sector(2, 1), box(2, 0)
    half_ring.links, ring.links = [], []
    for block, words in (
        (half_ring.link(half_ring.side(4), half_ring.side(3)[::-1]), "do not face each other"),
        (square.link(square.side(2), square.side(1), np.diag([-1, 1, 1])), "do not face each other"),
        (ring.link(ring.side(2), ring.side(1), 2 * np.eye(3)), "curve 2 to 1 is no translation"),
    ):
        with pytest.raises(sumac.Error, match=f"{words}.*ignore_periodic"):
            sumac.Mesh.read(block.write(path))
        assert sumac.Space(sumac.Mesh.read(path, ignore_periodic=True)).unknowns == len(block.points)


@pytest.mark.parametrize(
    ("dim", "turns", "affine"), [(2, 2, True), (2, 2, False), (2, 5, False), (3, 3, False)]
)
def test_a_rotation_joins_scalars_and_refuses_vectors(path, dim, turns, affine):
    def harmonic(x):
        return ((x[0] + 1j * x[1]) ** turns * np.exp(1j)).real / 2**turns

    mesh = sumac.Mesh.read(sector(dim, 2 * np.pi / turns).write(path, affine=affine, digits=8))
    mesh = mesh.adapt(np.arange(mesh.n_cells) == 0)
    space = sumac.Space(mesh, 3)
    u = sumac.solve(
        sumac.Operator(space, "laplace", constraints=sumac.Constraints(space).fix(None, harmonic))
    )
    assert_allclose(u, space.interpolate(harmonic), atol=2e-5)
    with pytest.raises(sumac.Error, match=r"pair 1 is a rotation.*ignore_periodic"):
        sumac.Space(mesh, components=dim)


@pytest.mark.parametrize("affine", [False, True])
def test_a_mirror_image_that_glides_joins_scalars(path, affine):
    block = Block.of([0.0, 1, 2], [0.0, 1, 3, 4])
    block.link(block.side(2), block.side(1)[::-1], np.diag([1, -1, 1]))
    if not affine:
        # Nodes on one line cannot tell it from a half turn, which puts the mesh on itself.
        block.points[:, 0] += 0.1 * (block.points[:, 1] - 2) ** 2
    mesh = sumac.Mesh.read(block.write(path, affine=affine))
    assert sumac.Space(mesh, 3).unknowns == 6 * 10
    with pytest.raises(sumac.Error, match="mirror image"):
        sumac.Space(mesh, components=2)


def channel(dim, offset=0.0, thinnest=1e-4):
    def tilt(x, y, *z):
        return (offset + x * np.cos(0.35) - y * np.sin(0.35), x * np.sin(0.35) + y * np.cos(0.35), *z)

    heights = [0, *np.geomspace(thinnest, 1, 12)]
    return Block.of(np.linspace(0, 2 * np.pi, 4), heights, *[[0, 0.3, np.e]] * (dim - 2), bend=tilt)


@pytest.mark.parametrize(
    ("dim", "digits", "offset", "thinnest"),
    [
        (2, 8, 0, 1e-4),
        (3, 8, 0, 1e-4),
        (2, 8, 0, 3e-6),
        (3, 8, 1000, 3e-3),
        (2, 6, 0, 1e-3),
        (3, 32, 10, 1e-4),
    ],
)
def test_faces_match_as_far_as_their_digits_allow(path, dim, digits, offset, thinnest):
    """32 stands for float32."""
    block = channel(dim, offset, thinnest)
    block.link(block.side(2), block.side(1))
    if digits == 32:
        block.points = block.points.astype(np.float32).astype(float)
    block.write(path, affine=False, digits=digits)
    for times in 0, 1:
        k = 2**times
        nodes = 3 * k * (12 * k + 1) * (2 * k + 1) ** (dim - 2)
        plain = sumac.Mesh.read(path, ignore_periodic=True).refine(times)
        assert sumac.Space(plain, periodic=[(1, 2)]).unknowns == nodes
        assert sumac.Space(sumac.Mesh.read(path).refine(times)).unknowns == nodes


@pytest.mark.parametrize(
    ("digits", "offset", "error"), [(8, 0, 1e-5), (17, 0, 1e-5), (17, 1e4, 1e-5), (6, 0, 3e-5)]
)
def test_thin_faces_that_differ_are_not_taken_for_rounded_ones(path, digits, offset, error):
    block = channel(2, offset)
    block.points[block.side(2)[1], 1] += error
    with pytest.raises(sumac.Error, match="do not match"):
        sumac.Space(sumac.Mesh.read(block.write(path, digits=digits)), periodic=[(1, 2)])


@pytest.mark.parametrize("suffix", ["xdmf", "vtkhdf"])
def test_a_written_mesh_keeps_its_pairs_and_what_hangs_across_them(path, suffix):
    for block in box(3, 3, 2), sector(2, 1):
        mesh = sumac.Mesh.read(block.write(path, sides=False))
        for _ in range(2):
            mesh = mesh.adapt(np.arange(mesh.n_cells) == 0)
        mesh.write(copy := path.with_suffix(f".{suffix}"))
        assert rows_of(sumac.Space(sumac.Mesh.read(copy), 2)) == rows_of(sumac.Space(mesh, 2))
        assert sumac.Mesh.read(copy, ignore_periodic=True).periodic == []
    with h5py.File(path.with_suffix(".h5") if suffix == "xdmf" else copy, "r+") as file:
        file["sumac/periodic/faces"][0, 0] = mesh.n_cells
    with pytest.raises(sumac.Error, match="damaged"):
        sumac.Mesh.read(copy)


def test_a_written_solution_has_points_on_both_sides_of_the_seam(tmp_path):
    for times in 1, 0:
        mesh = refined_at_the_seam(sumac.Mesh.box((4, 4)).make_periodic([(1, 2)]), times)
        space = sumac.Space(mesh, 5)
        space.write(path := tmp_path / "u.vtkhdf", space.interpolate(wave))
        with h5py.File(path) as file:
            points, values = file["VTKHDF/Points"][()].T, file["VTKHDF/PointData/u"][()]
        assert_allclose(values, wave(points), atol=1e-4)
        assert np.isclose(points[0], 0).sum() >= np.isclose(points[0], 1).sum() == 21
    copy = sumac.Mesh.read(path)
    assert (copy.measure().volume, sumac.Space(copy, 5).unknowns) == (pytest.approx(1), space.unknowns)


def test_the_whole_boundary_is_what_is_not_periodic(path):
    space = sumac.Space(sumac.Mesh.read(box(2, 1).write(path)), 2)
    ones = np.ones(space.unknowns)
    assert ones @ (sumac.Operator(space, "mass", domain="faces") @ ones) == pytest.approx(2)
    assert len(sumac.Constraints(space).fix().unknowns) == 2 * 8


def test_a_condition_on_a_periodic_face_needs_a_choice(path):
    mesh = sumac.Mesh.read(box(2, 1).write(path))
    with pytest.raises(sumac.Error, match=r"periodic partner.*ignore_periodic"):
        sumac.Constraints(sumac.Space(mesh)).fix(1)
    with pytest.raises(sumac.Error, match=r"periodic partner.*ignore_periodic"):
        sumac.Operator(sumac.Space(mesh), "load", domain="faces", tag=2)
    assert len(sumac.Constraints(sumac.Space(mesh, periodic=[(1, 2)])).fix(1).unknowns) == 5


def test_a_condition_on_a_boundary_that_is_all_periodic_is_refused(path):
    space = sumac.Space(sumac.Mesh.read(box(2, 2).write(path)))
    with pytest.raises(sumac.Error, match=r"would hold nowhere.*ignore_periodic"):
        sumac.Constraints(space).fix(None, wave)
    with pytest.raises(sumac.Error, match=r"would hold nowhere.*ignore_periodic"):
        sumac.Operator(space, "load", domain="faces")
    solved = run("solve", path, "--operator", "helmholtz", "--rhs", 1, "--exact", 1, "--json")
    assert json.loads(solved.stdout)["l2_error"] < 1e-8


def test_a_vector_saved_without_the_pairs_says_how_to_load_it(path):
    plain = sumac.Space(sumac.Mesh.read(box(2, 1).write(path), ignore_periodic=True))
    sumac.save(saved := path.with_suffix(".h5"), values := plain.interpolate(wave), space=plain)
    with pytest.raises(sumac.Error, match="ignore_periodic"):
        sumac.load(saved, space=sumac.Space(sumac.Mesh.read(path)))
    assert_array_equal(sumac.load(saved, space=plain), values)


def test_a_hosts_map_must_join_the_meshs_pairs():
    mesh = sumac.Mesh.box((2, 1)).make_periodic([(1, 2)])
    assert sumac.Space(mesh, numbering=sumac.Numbering(4, [0, 1, 2, 3, 1, 0, 3, 2])).unknowns == 4
    with pytest.raises(sumac.Error, match=r"different unknowns.*ignore_periodic"):
        sumac.Space(mesh, numbering=sumac.Numbering(6, [0, 1, 3, 4, 1, 2, 4, 5]))


def refined_at_the_seam(mesh, times):
    for _ in range(times):
        mesh = mesh.adapt(np.arange(mesh.n_cells) == np.argmin(mesh.centres().sum(axis=1)))
    return mesh


@pytest.mark.parametrize(("dim", "n"), [(2, 1), (2, 2), (3, 1), (3, 2)])
def test_the_matrix_and_the_diagonal_agree_with_the_apply(dim, n):
    mesh = sumac.Mesh.box((2, n, 1)[:dim]).make_periodic([(1, 2), (3, 4), (5, 6)][:dim])
    for times, degree in (1, 1), (1, 3), (2, 2):
        operator = sumac.Operator(sumac.Space(refined_at_the_seam(mesh, times), degree), "helmholtz")
        matrix = operator.assemble().to_scipy()
        x = np.random.default_rng(1).random(matrix.shape[0])
        assert_allclose(matrix @ x, operator @ x, atol=1e-12)
        assert_allclose(matrix.diagonal(), operator.diagonal(), atol=1e-12)


@pytest.mark.parametrize("own", [False, True])
def test_multigrid_has_all_its_levels_across_a_jump(own):
    """Coarsening each side by itself would give a jump of two levels."""
    mesh = sumac.Mesh.box((2, 2)).make_periodic([(1, 2)] if own else []).refine(2)
    mesh = mesh.adapt(mesh.centres()[:, 0] < 0.25)
    x = mesh.centres()[:, 0]
    mesh = mesh.adapt((x > 1 / 16) & (x < 1 / 8))
    space = sumac.Space(mesh, 4, periodic=[] if own else [(1, 2)])
    laplace = sumac.Operator(space, "laplace", constraints=sumac.Constraints(space).fix())
    load = sumac.Operator(space, "load", parameters={"f": lambda x: 5 * np.pi**2 * wave(x)})
    u = sumac.solve(laplace, load, preconditioner="multigrid", coarse_size=1, max_iterations=15)
    assert_allclose(u, space.interpolate(wave), atol=1e-5)
    assert sumac.Solver(laplace, preconditioner="multigrid", coarse_size=1).info.levels >= 7


def run(*arguments):
    command = [os.environ["SUMAC_PROGRAM"], *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_the_program_shows_applies_and_ignores_pairs(path):
    box(2, 1).write(path)
    assert "4 faces onto 4, by the translation (1, 0)" in run("info", path).stdout
    exact = "sin(2*pi*x+1)*sin(pi*y)"
    refined = ["--refine-where", "0.25-x", "--refine-where", "0.125-x", "--degree", 5, "--json"]
    periodic = run("solve", path, *refined, "--rhs", f"5*pi^2*{exact}", "--exact", exact)
    assert json.loads(periodic.stdout)["l2_error"] < 1e-5
    fixed = ["solve", path, "--dirichlet-on", "1=0", "--dirichlet-on", "2=1", "--exact", "x", "--json"]
    assert "--ignore-periodic" in run(*fixed).stderr
    assert json.loads(run(*fixed, "--ignore-periodic").stdout)["l2_error"] < 1e-8
