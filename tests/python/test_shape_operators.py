"""Simplices against a dense assembly in NumPy, Stokes on tetrahedra, and data on mixed meshes."""

import itertools

import numpy as np
import pytest
import sumac
from scipy.sparse.linalg import spsolve


def split_box(dim, n):
    """The points and simplices of a distorted grid. Each simplex lists its corners in a random order."""
    x = np.stack(np.meshgrid(*[np.linspace(0, 1, n + 1)] * dim, indexing="ij"), axis=-1).reshape(-1, dim)
    first = np.flatnonzero((x < 1).all(axis=1))
    paths = [np.cumsum([0, *steps]) for steps in itertools.permutations((n + 1) ** np.arange(dim))]
    cells = np.concatenate([first[:, None] + corners for corners in paths])
    bump = np.prod(x * (1 - x), axis=1, keepdims=True) * [1, -0.5, 2][:dim]
    return x + bump, np.random.default_rng(1).permuted(cells, axis=1)


def collapsed_rule(corners, n):
    """Gauss's rule on the square or cube, which is shrunk to the simplex axis by axis."""
    t, w = np.polynomial.legendre.leggauss(n)
    edges = corners[1:] - corners[0]
    places = np.array(list(itertools.product(range(n), repeat=len(edges))))
    x, weights = (t[places] + 1) / 2, np.prod(w[places] / 2, axis=1) * abs(np.linalg.det(edges))
    for axis in range(1, len(edges)):
        room = 1 - x[:, :axis].sum(axis=1)
        x[:, axis] *= room
        weights *= room
    return corners[0] + x @ edges, weights


def monomials(degree, x):
    """[value, then each derivative][point][monomial]"""
    dim = x.shape[1]
    powers = np.array([p for p in itertools.product(range(degree + 1), repeat=dim) if sum(p) <= degree])
    slopes = [powers @ axis * np.prod(x[:, None] ** abs(powers - axis), axis=2) for axis in np.eye(dim)]
    return np.array([np.prod(x[:, None] ** powers, axis=2), *slopes])


def dense_helmholtz(points, cells, positions, degree):
    """It finds each simplex's unknowns by their positions, and knows nothing else of the space."""
    matrix = np.zeros((len(positions),) * 2)
    for corners in points[cells]:
        local = (positions - corners[0]) @ np.linalg.inv(corners[1:] - corners[0])
        own = np.flatnonzero((local.min(axis=1) > -1e-9) & (local.sum(axis=1) < 1 + 1e-9))
        x, weights = collapsed_rule(corners, degree + 2)
        centre = corners.mean(axis=0)
        basis = monomials(degree, x - centre) @ np.linalg.inv(monomials(degree, positions[own] - centre)[0])
        factors = np.array([1 + x[:, 0], *np.ones(x.T.shape)]) * weights
        matrix[np.ix_(own, own)] += np.einsum("dq,dqi,dqj->ij", factors, basis, basis)
    return matrix


@pytest.mark.parametrize(("dim", "degree"), [(2, 1), (2, 2), (2, 3), (2, 5), (3, 1), (3, 3)])
def test_the_operator_is_the_dense_matrix(dim, degree):
    points, cells = split_box(dim, 5 - dim)
    space = sumac.Space(sumac.Mesh(points, cells), degree)
    operator = sumac.Operator(space, "helmholtz", parameters={"c": lambda x: 1 + x[0]})
    wanted = dense_helmholtz(points, cells, space.positions(), degree)
    x = np.random.default_rng(2).standard_normal(space.unknowns)
    np.testing.assert_allclose(operator.assemble().to_scipy().toarray(), wanted, rtol=0, atol=1e-9)
    np.testing.assert_allclose(operator @ x, wanted @ x, rtol=0, atol=1e-8)
    np.testing.assert_allclose(operator.diagonal(), wanted.diagonal(), rtol=1e-9)


def velocity(x):
    """It has no divergence, and is its own negative Laplacian over 4."""
    return np.sin(2 * np.roll(x, 1, axis=0))


def pressure(x):
    return np.cos(3 * x.sum(axis=0))


def l2_error(space, u, exact):
    error = sumac.Operator(space, "squared_error", parameters={"exact": exact}, points=space.degree + 2)
    return np.sqrt(error.integrate("squared_error", u))


def solve_stokes(root, n):
    """The velocity is given but at x = 1, where the traction is. Returns the operator and both errors."""
    mesh = sumac.Mesh.box((n, n, n), shape="tetrahedron")
    quadratic, linear = sumac.Space(mesh, 2, 3), sumac.Space(mesh, 1)
    walls = sumac.Constraints(quadratic)
    for tag in (1, 3, 4, 5, 6):
        walls.fix(tag, velocity)
    physics = root / "tests/operator/physics/stokes.c"
    stokes = sumac.Operator(quadratic, physics, constraints=walls, fields={"p": linear})
    force = {"f": lambda x: 4 * velocity(x) - 3 * np.sin(3 * x.sum(axis=0))}
    traction = {"f": lambda x: [-pressure(x), 2 * np.cos(2 * x[0]), 0]}
    load = sumac.Operator(quadratic, "load", parameters=force)
    load += sumac.Operator(quadratic, "load", parameters=traction, domain="faces", tag=2)

    given, b = np.zeros((2, stokes.shape[0]))
    walls.write(stokes.view_field("u", given))
    load.apply(out=stokes.view_field("v", b))
    stokes.lift(given, b)
    x = spsolve(stokes.assemble().to_scipy().tocsc(), b)
    u, p = stokes.view_field("u", x), stokes.view_field("p", x)
    return stokes, np.array([l2_error(quadratic, u, velocity), l2_error(linear, p, pressure)])


def test_taylor_hood_converges_on_tetrahedra(root):
    (_, coarse), (_, fine) = solve_stokes(root, 4), solve_stokes(root, 6)
    rates = np.log(coarse / fine) / np.log(1.5)
    print("rates of the velocity and the pressure:", rates)
    assert np.all(rates > [2.8, 1.9])


def all_solids():
    """The box [0, 3] x [0, 1]^2: a hexahedron, seven cells around point 16, and two prisms."""
    points = [(x, y, z) for x in range(4) for y, z in ((0, 0), (1, 0), (1, 1), (0, 1))] + [(1.5, 0.4, 0.6)]
    around = [(a, a + 4, b + 4, b, 16) for a, b in itertools.pairwise((4, 5, 6, 7, 4))]
    cells = {
        "prism": [(8, 9, 10, 12, 13, 14), (8, 10, 11, 12, 14, 15)],
        "tetrahedron": [(9, 8, 10, 16), (10, 8, 11, 16)],
        "hexahedron": [range(8)],
        "pyramid": [(4, 5, 6, 7, 16), *around],
    }
    return sumac.Mesh(points, cells)


@pytest.mark.parametrize("domain", ["cells", "faces"])
def test_rows_of_different_lengths_carry_data_in_and_out(root, domain):
    space = sumac.Space(all_solids(), 2)
    operator = sumac.Operator(space, root / "tests/operator/physics/flux.c", domain=domain)
    x, offsets = operator.points(), operator.row_offsets()
    assert (operator.info.points_per_cell, x.shape) == (0, (offsets[-1], 3))
    flux = np.empty(x.size)
    operator.set_output("flux", flux)
    u = space.interpolate(lambda x: x[0] * x[1] + x[2] ** 2)
    gradient = np.stack([x[:, 1], x[:, 0], 2 * x[:, 2]], axis=1)
    by_row = np.arange(1.0, len(offsets))
    for setter, given, c in (
        (operator.set_cell_data, by_row, np.repeat(by_row, np.diff(offsets))),
        (operator.set_point_data, 1 + x[:, 0], 1 + x[:, 0]),
        (operator.set_parameter, lambda x: 2 - x[2], 2 - x[:, 2]),
    ):
        setter("c", given)
        operator @ u
        rows = [row.reshape(3, -1).T for row in np.split(flux, 3 * offsets[1:-1])]
        np.testing.assert_allclose(np.concatenate(rows), c[:, None] * gradient, rtol=0, atol=1e-12)


def test_a_vector_function_reaches_faces_of_both_shapes():
    space = sumac.Space(all_solids(), 1, 3)
    load = sumac.Operator(space, "load", domain="faces", parameters={"f": lambda x: [1, x[0], x[1] * x[2]]})
    np.testing.assert_allclose(load.apply().reshape(-1, 3).sum(axis=0), [14, 21, 3.5])


def test_a_function_reaches_each_point_of_a_mixed_mesh():
    """On [0, 2] x [0, 1]. The tag takes the square and the triangle below the diagonal beside it."""
    points = [[0, 0], [1, 0], [2, 0], [0, 1], [1, 1], [2, 1]]
    cells = {"triangle": [[1, 5, 4], [1, 2, 5]], "quadrilateral": [[0, 1, 4, 3]]}
    mesh = sumac.Mesh(points, cells, cell_tags={"triangle": [1, 2], "quadrilateral": [2]})
    load = sumac.Operator(
        sumac.Space(mesh, 2, 2), "load", tag=2, parameters={"f": lambda x: [x[0], x[1] ** 2]}
    )
    np.testing.assert_allclose(load.apply().reshape(-1, 2).sum(axis=0), [1 / 2 + 5 / 6, 1 / 3 + 1 / 12])
    x, y = load.points().reshape(-1, 2).T
    rows = np.repeat(np.arange(3), np.diff(load.row_offsets()))
    np.testing.assert_array_equal(rows, np.where(x < 1, 2, y < x - 1))
