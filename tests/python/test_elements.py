"""The elements against those of Basix, on one cell that is the reference cell."""

import basix
import numpy as np
import pytest
import sumac

SHAPES = {"triangle": 8, "tetrahedron": 8, "prism": 5, "pyramid": 5}  # with the highest degree to try
CASES = [(shape, degree) for shape, most in SHAPES.items() for degree in (1, 2, 3, 4, most)]


def lagrange(shape, degree, variant=basix.LagrangeVariant.equispaced):
    return basix.create_element(basix.ElementFamily.P, basix.CellType[shape], degree, variant)


def one_cell(shape, nodes, positions):
    order = np.lexsort(np.round(nodes, 9).T)
    return sumac.Mesh(positions, [order], shape=shape, node_order="tensor")


def reference_space(shape, degree):
    corners = basix.geometry(basix.CellType[shape])
    return sumac.Space(one_cell(shape, corners, corners), degree=degree)


def nodal_basis(shape, degree, nodes, points):
    """[value and derivatives][point][node]: the functions of Basix's space that are 1 at one of the nodes."""
    theirs = lagrange(shape, degree)
    return theirs.tabulate(1, points)[..., 0] @ np.linalg.inv(theirs.tabulate(0, nodes)[0, ..., 0])


def cube_rule(shape, n):
    """Gauss points on the collapsed cube, which also integrate a pyramid's rational functions."""
    dim = 2 if shape == "triangle" else 3
    line, line_weights = np.polynomial.legendre.leggauss(n)
    index = np.indices([n] * dim).reshape(dim, -1).T
    points, weights = (1 + line[index]) / 2, np.prod(line_weights[index] / 2, axis=1)
    shrinking = {"tetrahedron": [(0, 1), (0, 2), (1, 2)], "pyramid": [(0, 2), (1, 2)]}.get(shape, [(0, 1)])
    for axis, by in shrinking:
        points[:, axis] *= 1 - points[:, by]
        weights *= 1 - points[:, by]
    return points, weights


@pytest.mark.parametrize(("shape", "degree"), CASES)
def test_the_space_spans_the_functions_of_basix(shape, degree):
    space = reference_space(shape, degree)
    points, _ = cube_rule(shape, 4)
    values = np.random.default_rng(degree).standard_normal(space.unknowns)
    wanted = nodal_basis(shape, degree, space.positions(), points)[0] @ values
    np.testing.assert_allclose(space.evaluate(values, 0, points).ravel(), wanted, rtol=0, atol=1e-11)


@pytest.mark.parametrize(("shape", "degree"), CASES)
def test_the_default_rule_gives_the_exact_mass_and_stiffness(shape, degree):
    space = reference_space(shape, degree)
    points, weights = cube_rule(shape, degree + 2)
    basis = nodal_basis(shape, degree, space.positions(), points)
    x = np.random.default_rng(degree).standard_normal(space.unknowns)
    for physics, tables in ("mass", basis[:1]), ("laplace", basis[1:]):
        wanted = sum(table.T @ (weights * (table @ x)) for table in tables)
        got = sumac.Operator(space, physics) @ x
        np.testing.assert_allclose(got, wanted, rtol=0, atol=1e-11 * abs(wanted).max())


@pytest.mark.parametrize(("shape", "degree"), CASES)
def test_each_entity_has_as_many_nodes_as_in_basix(shape, degree):
    def count_by_entity(nodes):
        """An entity is known by the corners whose functions of degree 1 are not zero in it."""
        corners = lagrange(shape, 1).tabulate(0, nodes)[0, ..., 0] > 1e-12
        return sorted(map(tuple, corners))

    assert count_by_entity(reference_space(shape, degree).positions()) == count_by_entity(
        lagrange(shape, degree).points
    )


@pytest.mark.parametrize(("shape", "degree"), [case for case in CASES if case[0] != "pyramid"])
def test_nodes_are_those_of_the_recursive_family_in_basix(shape, degree):
    ours = reference_space(shape, degree).positions()
    theirs = lagrange(shape, degree, basix.LagrangeVariant.gll_isaac).points
    assert np.linalg.norm(ours[:, None] - theirs, axis=2).min(axis=0).max() < 1e-14


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("degree", [1, 2, 4])
def test_a_cell_is_mapped_as_in_basix(shape, degree):
    geometry = lagrange(shape, degree)
    nodes = geometry.points
    positions = 5 + nodes + np.random.default_rng(1).uniform(-0.1, 0.1, nodes.shape) / degree**3
    points, weights = cube_rule(shape, 2 * degree + 1)
    mapped = geometry.tabulate(1, points)[..., 0] @ positions
    mesh = one_cell(shape, nodes, positions)
    np.testing.assert_allclose(mesh.map_points(0, points), mapped[0], rtol=1e-13)
    assert mesh.measure().volume == pytest.approx(
        weights @ np.linalg.det(mapped[1:].swapaxes(0, 1)), rel=1e-12
    )
