"""Small meshes with tags, and the text of files that hold them."""

import itertools

import numpy as np
import sumac

CORNERS = {2: [(0, 0), (1, 0), (1, 1), (0, 1)]}
CORNERS[3] = [(*corner, z) for z in (0, 1) for corner in CORNERS[2]]


class Grid:
    """Boxes of cells, each given as (lower, upper, counts). Points at one place are shared."""

    def __init__(self, *boxes):
        self.dim = len(boxes[0][0])
        corners = [
            np.add(lower, np.add(origin, CORNERS[self.dim]) * np.subtract(upper, lower) / counts)
            for lower, upper, counts in boxes
            for origin in itertools.product(*map(range, counts))
        ]
        self.points, cells = np.unique(np.concatenate(corners), axis=0, return_inverse=True)
        self.cells = cells.reshape(len(corners), -1)

    def nodes(self, where):
        return np.flatnonzero(where(self.points.T))

    def faces_at(self, x, toward):
        """The faces in a plane of the cells behind it, with normals along +x or -x as `toward` is 1 or -1."""
        side = {2: ([3, 0], [1, 2]), 3: ([0, 4, 7, 3], [1, 2, 6, 5])}[self.dim][toward > 0]
        faces = self.cells[:, side]
        return faces[(self.points[faces, 0] == x).all(axis=1)]

    def shuffle(self, seed):
        """Puts the cells in another order, and rotates and mirrors each."""
        random = np.random.default_rng(seed)
        corners = np.array(CORNERS[self.dim])
        for cell in self.cells:
            images = corners[:, random.permutation(self.dim)] ^ random.integers(2, size=self.dim)
            cell[:] = cell[[CORNERS[self.dim].index(tuple(image)) for image in images]]
        random.shuffle(self.cells)
        return self

    def gmsh(self, path, groups, names=()):
        """Groups are (dimension, number, rows of nodes), and names (dimension, number, name)."""
        rows = [(dim, tag, row) for dim, tag, rows in [*groups, (self.dim, 99, self.cells)] for row in rows]
        points = np.pad(self.points, ((0, 0), (0, 3 - self.dim)))
        sections = {
            "PhysicalNames": [f'{dim} {tag} "{name}"' for dim, tag, name in names],
            "Nodes": [f"{k} {words(x)}" for k, x in enumerate(points, 1)],
            "Elements": [
                f"{k} {(15, 1, 3, 5)[dim]} 2 {tag} 1 {words(np.add(row, 1))}"
                for k, (dim, tag, row) in enumerate(rows, 1)
            ],
        }
        text = "".join(
            "\n".join([f"${name}", str(len(lines)), *lines, f"$End{name}\n"])
            for name, lines in sections.items()
        )
        path.write_text("$MeshFormat\n2.2 0 8\n$EndMeshFormat\n" + text)
        return sumac.Mesh.read(path)

    def xdmf(self, path, **node_sets):
        sets = "".join(
            f'<Set Name="{name}" SetType="Node">{item(nodes)}</Set>' for name, nodes in node_sets.items()
        )
        shape = {4: "Quadrilateral", 8: "Hexahedron", 9: "Quadrilateral_9"}[self.cells.shape[1]]
        path.write_text(
            f'<Xdmf><Domain><Grid><Topology Type="{shape}">{item(self.cells)}</Topology>'
            f'<Geometry Type="{"XYZ"[: self.dim]}">{item(self.points)}</Geometry>'
            f"{sets}</Grid></Domain></Xdmf>"
        )
        return sumac.Mesh.read(path)


def cube(*counts):
    """Of unit cells."""
    return Grid(([0] * len(counts), counts, counts))


def words(values):
    return " ".join(map(str, np.ravel(values).tolist()))


def item(values):
    return f'<DataItem Dimensions="{words(np.shape(values))}">{words(values)}</DataItem>'


def descendants(mesh, folder):
    """The mesh, two uneven refinements, a coarsening, and the last read back from both formats."""
    random = np.random.default_rng(5)
    yield mesh
    for _ in range(2):
        mesh = mesh.adapt(np.arange(mesh.n_cells) % 3 == random.integers(3))
        yield mesh
    mesh = mesh.adapt(-(mesh.centres()[:, 1] > 0.5).astype(int))
    yield mesh
    for name in ("copy.xdmf", "copy.vtkhdf"):
        mesh.write(folder / name)
        yield sumac.Mesh.read(folder / name)


def assert_fixes(mesh, tag, where, degree):
    """That just the unknowns at the meant positions are fixed."""
    space = sumac.Space(mesh, degree=degree)
    expected = np.flatnonzero(where(space.positions().round(12).T))
    np.testing.assert_array_equal(sumac.Constraints(space).fix(tag).unknowns, expected)


def face_sum(mesh, physics, tag):
    """The area for "load", and the force along x for a unit "pressure"."""
    components = mesh.dim if physics == "pressure" else 1
    space = sumac.Space(mesh, components=components)
    return sumac.Operator(space, physics, domain="faces", tag=tag).apply()[::components].sum()
