"""Which runs of `sumac bench` a sweep consists of."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

PROBLEMS = ("bp1", "bp2", "bp3", "bp4", "bp5", "bp6")
PERTURBED_BOX = "box"
AFFINE_BOX = "affine"
SIMPLEX_BOX = "tets"
BOX_OPTIONS = {
    PERTURBED_BOX: ["--perturb=0.2"],
    AFFINE_BOX: [],
    SIMPLEX_BOX: ["--perturb=0.2", "--shape=simplex"],
}
# So many cells of a shape have as many nodes as one quadrilateral or hexahedron.
CELLS_FOR_ONE = {"triangle": 2, "tetrahedron": 6, "prism": 2, "pyramid": 3}

# Cells along a side of the standard box, by degree: 9 to 17 million nodes.
STANDARD = "standard"
STANDARD_SIDES = {1: 208, 2: 112, 3: 72, 4: 56, 5: 48, 6: 40, 7: 32, 8: 32}
STANDARD_NODES = 1.1e7
MOST_SIMPLEX_SIDE = 112  # 8.4 million tetrahedra


@dataclass(frozen=True)
class Mesh:
    """A box, or a file with its dimension, and the tensor cells that would have as many nodes."""

    name: str
    path: Path | None = None
    dim: int = 3
    cells: float = 1


@dataclass(frozen=True)
class Case:
    mesh: Mesh
    problem: str
    degree: int
    form: str  # what --geometry asks for
    scale: int  # cells along a box's side, or refinements of a file

    def arguments(self) -> list[str]:
        if self.mesh.path:
            mesh = [str(self.mesh.path), f"--refine={self.scale}"]
        else:
            mesh = [f"box:{self.scale},{self.scale},{self.scale}", *BOX_OPTIONS[self.mesh.name]]
        return [*mesh, f"--problem={self.problem}", f"--degree={self.degree}", f"--geometry={self.form}"]

    def smallest(self) -> "Case":
        """A quick case with the same forms of geometry."""
        return replace(self, scale=0 if self.mesh.path else 2)


def components(problem: str) -> int:
    return 3 if problem in PROBLEMS[1::2] else 1


def scale_for(mesh: Mesh, problem: str, degree: int, size: str) -> int:
    """A box comes as near to `size` unknowns as it can. A file stays under twice that, or is not refined."""
    nodes = STANDARD_NODES if size == STANDARD else float(size) / components(problem)
    if mesh.path:
        times = 0
        while max(mesh.cells, 1) * (degree << (times + 1)) ** mesh.dim <= 2 * nodes:
            times += 1
        return times
    if size == STANDARD and degree in STANDARD_SIDES:
        cells = STANDARD_SIDES[degree]
        return min(cells, MOST_SIMPLEX_SIDE) if mesh.name == SIMPLEX_BOX else cells
    side: float = nodes ** (1 / 3)
    return max(2, round((side - 1) / degree))


def plan(
    meshes: Sequence[Mesh],
    forms: Sequence[str],
    problems: Sequence[str],
    degrees: Sequence[int],
    sizes: Sequence[str],
) -> list[Case]:
    def all_cases() -> Iterator[Case]:
        for mesh, form, problem, degree, size in product(meshes, forms, problems, degrees, sizes):
            # Once the geometry is stored, both boxes of hexahedra are the same work.
            repeats_a_box = form == "stored" and mesh.name == AFFINE_BOX and Mesh(PERTURBED_BOX) in meshes
            if not repeats_a_box:
                yield Case(mesh, problem, degree, form, scale_for(mesh, problem, degree, size))

    return list(dict.fromkeys(all_cases()))
