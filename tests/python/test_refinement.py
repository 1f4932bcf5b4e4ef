"""An adaptive loop on simplices, around the re-entrant corner of an L-shaped domain."""

import itertools
import os

import numpy as np
import pytest
import sumac


def l_shape(dim):
    """Three unit squares or cubes, each cut along its diagonal. The quadrant x > 0, y < 0 is missing."""
    steps = np.array(
        [np.cumsum([np.zeros(dim), *axes], axis=0) for axes in itertools.permutations(np.eye(dim))]
    )
    lowest = np.array([(-1, -1, 0), (-1, 0, 0), (0, 0, 0)])[:, None, None, :dim]
    points, cells = np.unique((lowest + steps).reshape(-1, dim), axis=0, return_inverse=True)
    return sumac.Mesh(points, cells.reshape(-1, dim + 1), shape="triangle" if dim == 2 else "tetrahedron")


def singular(x):
    angle = 0.75 * np.pi + np.arctan2(-x[0] - x[1], x[1] - x[0])
    return np.hypot(x[0], x[1]) ** (2 / 3) * np.sin(2 * angle / 3)


def solve(mesh, degree):
    space = sumac.Space(mesh, degree)
    operator = sumac.Operator(space, "laplace", constraints=sumac.Constraints(space).fix(value=singular))
    return space, sumac.solve(operator, tolerance=1e-11)


def mark(space, u):
    """The cells with half of the energy of the difference to the solution of the next degree."""
    mesh = space.mesh
    richer, better = solve(mesh, space.degree + 1)
    difference = better - space.transfer(u, richer)
    spread = np.var(difference[[richer.cell_unknowns(cell)[0][0] for cell in range(mesh.n_cells)]], axis=1)
    energy = spread * 2.0 ** (-mesh.levels() / mesh.dim * (mesh.dim - 2))
    falling = np.sort(energy)[::-1]
    return energy >= falling[np.searchsorted(np.cumsum(falling), falling.sum() / 2)]


def rate_of(dim, degree, most, refine):
    """Of the L2 error, as a power of the unknowns, over the last factor of 8 of them."""
    mesh, rows = l_shape(dim).refine(), []
    while True:
        space, u = solve(mesh, degree)
        error = sumac.Operator(space, "squared_error", parameters={"exact": singular}, quadrature_degree=8)
        rows.append((space.unknowns, np.sqrt(error.integrate("squared_error", u))))
        if space.unknowns > most:
            counts, errors = np.log([row for row in rows if row[0] > space.unknowns / 8]).T
            return -np.polyfit(counts, errors, 1)[0]
        mesh = refine(space, u)


@pytest.mark.parametrize(("dim", "degree", "most"), [(2, 2, 1200), (3, 1, 2000)])
def test_bisection_regains_the_rate_that_a_corner_takes_away(dim, degree, most):
    if dim == 3 and not os.environ.get("SUMAC_TEST_FULL"):
        pytest.skip("needs SUMAC_TEST_FULL")
    uniform = rate_of(dim, degree, most, lambda space, _: space.mesh.refine())
    adaptive = rate_of(dim, degree, most, lambda space, u: space.mesh.adapt(mark(space, u)))
    assert uniform == pytest.approx(4 / 3 / dim, abs=0.1)
    assert adaptive > (degree + 1) / dim - 0.1
