"""Operators and matrices, against integrals on the unit square and against SciPy."""

import numpy as np
import pytest
import scipy.io
import scipy.sparse.linalg
import sumac
from numpy.testing import assert_allclose, assert_array_equal

COUPLED = """
#include <sumac/pointwise.h>
SUMAC_TRIAL(u, scalar, value)
SUMAC_TEST(v, scalar, value)
SUMAC_FIELD(w, scalar, value)
SUMAC_OUTPUT(product, scalar)
SUMAC_PROPERTIES(linear, only_2d)
SUMAC_POINTWISE(in, out) { out->v = out->product = in->w * in->u; }
"""


@pytest.fixture(scope="module")
def ones(space):
    return np.ones(space.unknowns)


@pytest.fixture
def advection(space):
    return sumac.Operator(space, "advection_diffusion", parameters={"velocity": lambda x: [x[1], 2]})


def test_apply_scales_and_adds(mass, ones):
    assert (mass @ ones).sum() == pytest.approx(1)
    out = ones.copy()
    assert mass.apply(ones, out=out, alpha=3, beta=2) is out
    assert out.sum() == pytest.approx(3 + 2 * 81)


def test_float32_stays_float32(space, ones):
    y = sumac.Operator(space, "mass", dtype=np.float32, parameters={"c": lambda x: x[0]}) @ ones.astype("f4")
    assert (y.dtype, y.sum()) == (np.float32, pytest.approx(0.5))


def test_parameters_are_constants_functions_or_shared_data(space, mass, ones):
    mass.set_parameter("c", 3)
    assert (mass @ ones).sum() == pytest.approx(3)
    mass.set_parameter("c", lambda x: x[0] * x[1])
    assert (mass @ ones).sum() == pytest.approx(1 / 4)
    mass.set_point_data("c", mass.points()[..., 1].copy())
    assert (mass @ ones).sum() == pytest.approx(1 / 2)
    data = np.ones(space.mesh.n_cells)
    mass.set_cell_data("c", data)
    data *= 7
    assert (mass @ ones).sum() == pytest.approx(7)


def test_a_traction_acts_on_its_faces_alone(space):
    vectors = sumac.Space(space.mesh, components=2)
    traction = {"f": lambda x: [x[1] / x[0], 3]}
    b = sumac.Operator(vectors, "load", domain="faces", tag=2, parameters=traction).apply()
    assert_allclose(b.reshape(-1, 2).sum(axis=0), [0.5, 3])


def test_arithmetic_gives_operators_that_follow_their_terms(space, mass, ones):
    robin = sumac.Operator(space, "mass", domain="faces")
    total = np.float64(2) * mass + robin / 4 - mass * 0.5 + -mass
    mass.set_parameter("c", 10)
    assert isinstance(total, sumac.Operator)
    assert (total @ ones).sum() == pytest.approx(5 + 1)


def test_the_matrix_the_transpose_and_the_diagonal_agree(space, advection, x):
    assert (advection @ space.interpolate(lambda x: x[0] + x[1])).sum() == pytest.approx(0.5 + 2)
    matrix = advection.assemble()
    csr = matrix.to_scipy()
    assert (csr.shape, csr.nnz) == (advection.shape, matrix.nnz)
    assert advection.T is advection.T
    for form in (advection, matrix):
        assert_allclose(form @ x, csr @ x, atol=1e-13)
        for product in (form.T @ x, form.rmatvec(x), x @ form):
            assert_allclose(product, csr.T @ x, atol=1e-13)
        assert_allclose(form.diagonal(), csr.diagonal(), atol=1e-13)
        assert_allclose((form @ form) @ x, csr @ (csr @ x), atol=1e-12)
        for dense in (form @ np.eye(81, order="F"), form.matmat(np.eye(81))):
            assert_allclose(dense, csr.toarray(), atol=1e-13)


def test_a_matrix_comes_from_scipy_and_goes_back(tmp_path):
    dense = np.array([[1, 0, 2], [0, 0, 3]], np.float32)
    matrix = sumac.Matrix(scipy.sparse.coo_array(dense))
    assert_array_equal(matrix @ np.ones(3, np.float32), [3, 3])
    assert_array_equal(matrix.to_scipy().toarray(), dense)
    assert_array_equal(np.from_dlpack(matrix.indices), [0, 2, 2])
    matrix.write_market(tmp_path / "a.mtx")
    assert_array_equal(scipy.io.mmread(tmp_path / "a.mtx").toarray(), dense)
    for shape in ((0, 0), (2, 3)):
        assert sumac.Matrix(scipy.sparse.csr_array(shape)).to_scipy().shape == shape


def test_scipy_finds_the_lowest_mode_of_the_square(space, fixed, laplace):
    mass = sumac.Operator(space, "mass", constraints=fixed, fixed_diagonal="zero")
    inverse = scipy.sparse.linalg.LinearOperator(mass.shape, sumac.Solver(laplace).solve, dtype=float)
    (value,), _ = scipy.sparse.linalg.eigsh(mass, 1, M=laplace, Minv=inverse)
    assert 1 / value == pytest.approx(2 * np.pi**2, rel=1e-3)


def test_an_integral_is_a_number(space):
    error = sumac.Operator(space, "squared_error", parameters={"exact": lambda x: x[0]})
    assert error.integrate("squared_error", np.zeros(81)) == pytest.approx(1 / 3)


def test_fields_have_their_own_spaces_and_outputs_are_stored(space, ones):
    linear = sumac.Space(space.mesh)
    coupled = sumac.Operator(space, COUPLED, fields={"v": linear, "w": (linear, sumac.Constraints(linear))})
    product = np.zeros(coupled.points().shape[:2])
    coupled.set_field("w", linear.interpolate(lambda x: x[0]))
    coupled.set_output("product", product)
    assert coupled.shape == (25, 81)
    assert (coupled @ ones).sum() == pytest.approx(0.5)
    assert_allclose(product, coupled.points()[..., 0])


def test_a_residual_from_a_file_has_a_jacobian(root, space, mass):
    residual = sumac.Operator(space, root / "examples/physics/conduction.c", parameters={"b": 3})
    state = np.zeros(81)
    jacobian = residual.jacobian(state)
    # With u = x + 2 y the mean of u^2 is 8/3.
    state[:] = space.interpolate(lambda x: x[0] + 2 * x[1])
    assert state @ residual(state) == pytest.approx(5 * (1 + 8))
    assert state @ (jacobian @ state) == pytest.approx(5 * (1 + 3 * 8))
    assert residual.check_jacobian(jacobian, state).error < 1e-8
    assert residual.check_jacobian(mass, state).error > 0.5
    with pytest.raises(sumac.ArgumentError, match="not linear"):
        residual @ state


REFUSALS = {
    "one of mass, laplace": (sumac.ArgumentError, lambda s, m: sumac.Operator(s, "laplacian")),
    "undeclared": (sumac.CompileError, lambda s, m: sumac.Operator(s, COUPLED.replace("in->w", "w"))),
    "constraints: expected a sumac constraints": (
        TypeError,
        lambda s, m: sumac.Operator(s, "mass", constraints=s),
    ),
    "float64 or float32, not int64": (TypeError, lambda s, m: sumac.Operator(s, "mass", dtype=int)),
    "'k'": (sumac.ArgumentError, lambda s, m: m.set_parameter("k", 1)),
    "is a sum": (sumac.ArgumentError, lambda s, m: (m + m).set_parameter("c", 1)),
    "expected a sumac operator, not Space": (TypeError, lambda s, m: sumac.Operator.sum([m, s])),
    "at least one term": (sumac.ArgumentError, lambda s, m: sumac.Operator.sum([])),
    "beta needs out": (sumac.ArgumentError, lambda s, m: m.apply(np.ones(81), beta=1)),
    "x is NULL": (sumac.ArgumentError, lambda s, m: m.apply()),
    "sparse matrix, not ndarray": (TypeError, lambda s, m: sumac.Matrix(np.eye(2))),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_bad_input_is_refused(space, mass, message):
    kind, attempt = REFUSALS[message]
    with pytest.raises(kind, match=message):
        attempt(space, mass)
