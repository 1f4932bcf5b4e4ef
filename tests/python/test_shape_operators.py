"""Operators on triangles against a dense assembly in NumPy, and the rate at which their errors fall."""

import numpy as np
import pytest
import sumac


def split_square(n):
    """The points and triangles of a distorted grid. Each triangle lists its corners in a random order."""
    x, y = (axis.ravel() for axis in np.meshgrid(*[np.linspace(0, 1, n + 1)] * 2))
    bump = x * (1 - x) * y * (1 - y)
    first = np.flatnonzero((x < 1) & (y < 1))
    cells = np.concatenate([first[:, None] + corners for corners in ([0, 1, n + 2], [0, n + 2, n + 1])])
    return np.stack([x + bump, y - bump / 2], axis=1), np.random.default_rng(1).permuted(cells, axis=1)


def collapsed_rule(corners, n):
    """Gauss's rule on the square, with one side shrunk to a corner of the triangle."""
    t, w = np.polynomial.legendre.leggauss(n)
    s, t = (axis.ravel() for axis in np.meshgrid((t + 1) / 2, (t + 1) / 2))
    edges = corners[1:] - corners[0]
    weights = np.outer(w, w).ravel() / 4 * (1 - s) * abs(np.linalg.det(edges))
    return corners[0] + np.stack([s, t * (1 - s)], axis=1) @ edges, weights


def monomials(degree, x):
    """[value, d/dx, d/dy][point][monomial]"""
    i, j = np.array([(i, j) for i in range(degree + 1) for j in range(degree + 1 - i)]).T
    x, y = x[:, :1], x[:, 1:]
    return np.array([x**i * y**j, i * x ** abs(i - 1) * y**j, j * x**i * y ** abs(j - 1)])


def dense_helmholtz(points, cells, positions, degree):
    """It finds each triangle's unknowns by their positions, and knows nothing else of the space."""
    matrix = np.zeros((len(positions),) * 2)
    for corners in points[cells]:
        local = (positions - corners[0]) @ np.linalg.inv(corners[1:] - corners[0])
        own = np.flatnonzero((local.min(axis=1) > -1e-9) & (local.sum(axis=1) < 1 + 1e-9))
        x, weights = collapsed_rule(corners, degree + 2)
        centre = corners.mean(axis=0)
        basis = monomials(degree, x - centre) @ np.linalg.inv(monomials(degree, positions[own] - centre)[0])
        factors = np.array([1 + x[:, 0], np.ones(len(x)), np.ones(len(x))]) * weights
        matrix[np.ix_(own, own)] += np.einsum("dq,dqi,dqj->ij", factors, basis, basis)
    return matrix


@pytest.mark.parametrize("degree", [1, 2, 3, 5])
def test_the_operator_is_the_dense_matrix(degree):
    points, cells = split_square(3)
    space = sumac.Space(sumac.Mesh(points, cells), degree)
    operator = sumac.Operator(space, "helmholtz", parameters={"c": lambda x: 1 + x[0]})
    wanted = dense_helmholtz(points, cells, space.positions(), degree)
    x = np.random.default_rng(2).standard_normal(space.unknowns)
    np.testing.assert_allclose(operator.assemble().to_scipy().toarray(), wanted, rtol=0, atol=1e-9)
    np.testing.assert_allclose(operator @ x, wanted @ x, rtol=0, atol=1e-8)
    np.testing.assert_allclose(operator.diagonal(), wanted.diagonal(), rtol=1e-9)


def harmonic(x):
    return np.exp(2 * x[0]) * np.sin(2 * x[1])


def error_of_laplace(n, degree):
    space = sumac.Space(sumac.Mesh(*split_square(n)), degree)
    fixed = sumac.Constraints(space).fix(value=harmonic)
    u = sumac.solve(
        sumac.Operator(space, "laplace", constraints=fixed), preconditioner="jacobi", tolerance=1e-12
    )
    error = sumac.Operator(
        space, "squared_error", parameters={"exact": harmonic}, quadrature_degree=2 * degree + 4
    )
    return np.sqrt(error.integrate("squared_error", u))


@pytest.mark.parametrize("degree", [1, 2, 3, 4])
def test_the_error_falls_at_the_rate_of_the_degree_plus_one(degree):
    rate = np.log2(error_of_laplace(8, degree) / error_of_laplace(16, degree))
    assert rate == pytest.approx(degree + 1, abs=0.1)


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
