"""Arrays in host memory, in both directions through DLPack."""

import h5py
import numpy as np
import pytest
import sumac
from numpy.testing import assert_allclose, assert_array_equal


class Legacy:
    """A producer from before DLPack 1.0."""

    def __init__(self, array, device=(1, 0)):
        self.array, self.device = array, device

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__()

    def __dlpack_device__(self):
        return self.device


class Standard(Legacy):
    """An array of a library that follows the array API."""

    def __array_namespace__(self):
        return Standard

    @staticmethod
    def from_dlpack(array):
        return Standard(np.from_dlpack(array).copy())


def frozen(array):
    array.flags.writeable = False
    return array


@pytest.mark.parametrize("through", [lambda array: array, Legacy])
def test_memory_is_shared_both_ways(x, through):
    vector = sumac.Vector.wrap(through(x[3:]))
    for view in (np.from_dlpack(through(vector)), np.asarray(vector)):
        assert (view.ctypes.data, view.shape) == (x[3:].ctypes.data, (78,))
    vector.fill(2)
    assert_array_equal(x[3:], 2)


def test_a_product_has_the_kind_of_its_argument(mass, x):
    wanted = mass.assemble().to_scipy() @ x
    kinds = [(frozen(x.copy()), np.ndarray), (sumac.Vector.wrap(x), sumac.Vector), (Standard(x), Standard)]
    for given, kind in [*kinds, (Legacy(x), sumac.Vector)]:
        product = mass @ given
        assert type(product) is kind
        assert_allclose(np.from_dlpack(product), wanted, atol=1e-15)


def test_read_only_memory_stays_so(mass, fixed, x):
    vector = sumac.Vector.wrap(frozen(x))
    for view in (vector, mass.assemble().data):
        assert not np.from_dlpack(view).flags.writeable
        assert not np.asarray(view).flags.writeable
        with pytest.raises(BufferError):
            view.__dlpack__()
    for write in (
        lambda: vector.fill(0),
        lambda: vector.copy_from(np.ones(81)),
        lambda: vector.update(1, np.ones(81)),
        lambda: mass.apply(np.ones(81), out=vector),
        lambda: mass.diagonal(out=x),
        lambda: mass.lift(np.ones(81), x),
        lambda: mass.set_output("s", x),
        lambda: fixed.write(x),
        lambda: fixed.zero(x),
        lambda: sumac.Newton(mass, x),
    ):
        with pytest.raises(sumac.ArgumentError, match="is read-only"):
            write()


@pytest.mark.parametrize(
    ("array", "kind", "message"),
    [
        ([0.0] * 81, TypeError, "x must be an array that supports DLPack, not list"),
        (np.ones(81, np.float32), TypeError, "x has the dtype float32, and must have float64"),
        (np.ones(81, np.int64), TypeError, "x has the dtype int64"),
        (np.ones(81, complex), TypeError, "x has the dtype complex128"),
        (np.ones(81, ">f8"), TypeError, "x cannot be shared"),
        (np.ones(80), ValueError, "x has 80 entries, and must have 81"),
        (np.ones(162)[::2], ValueError, r"x is not contiguous.*strides \(2,\)"),
        (np.ones(81)[::-1], ValueError, "x is not contiguous"),
        (np.broadcast_to(1.0, 81), ValueError, "x is not contiguous"),
        (np.ones((9, 3, 3)), ValueError, "must be flat"),
        (np.zeros(81 * 8 + 1, np.uint8)[1:].view(float), ValueError, "not aligned"),
        (Legacy(np.ones(81), (2, 0)), ValueError, "x is on the device cuda:0, and must be on cpu"),
        (Legacy(np.ones(81), (10, 0)), ValueError, "neither the CPU nor a CUDA GPU"),
    ],
)
def test_a_wrong_array_is_refused(mass, array, kind, message):
    with pytest.raises(kind, match=message):
        mass @ array


def test_an_array_may_have_any_shape_in_c_order(mass, x):
    assert_array_equal(mass.apply(x.reshape(9, 1, 9)), mass @ x)
    with pytest.raises(sumac.ArgumentError, match="not contiguous"):
        mass.apply(x.reshape(9, 9).T)
    with pytest.raises(sumac.ArgumentError, match="overlap"):
        mass.apply(x, out=x)


def test_vectors_compute_as_numpy_does(x):
    vector = sumac.Vector(81)
    vector.copy_from(x)
    assert_allclose((np.float64(3) * vector - x + -vector).numpy(), x)
    assert isinstance(np.float64(3) * vector, sumac.Vector)
    assert_allclose([vector.dot(x), vector.sum()], [x @ x, x.sum()])
    assert_allclose([vector.norm(k) for k in (1, 2, "max")], [np.linalg.norm(x, k) for k in (1, 2, np.inf)])
    assert_array_equal(vector.to(dtype=np.float32), x.astype(np.float32), strict=True)
    assert not np.shares_memory(vector.numpy(), np.asarray(vector))
    assert np.from_dlpack(sumac.Vector(0)).shape == sumac.Vector.wrap(np.empty(0)).shape == (0,)
    with pytest.raises(sumac.ArgumentError, match="has 3 entries"):
        vector.copy_from(np.ones(3))


def test_a_saved_vector_loads_for_its_space_alone(space, x, tmp_path):
    sumac.save(tmp_path / "x.h5", x, space)
    assert_array_equal(sumac.load(tmp_path / "x.h5", space), x, strict=True)
    assert_array_equal(sumac.load(tmp_path / "x.h5", dtype=np.float32), x.astype(np.float32), strict=True)
    with pytest.raises(sumac.Error, match=r"x\.h5"):
        sumac.load(tmp_path / "x.h5", sumac.Space(sumac.Mesh.box((8, 8))))


def test_a_written_solution_has_its_name_values_and_colors(space, mass, tmp_path):
    space.write(tmp_path / "t.vtkhdf", space.interpolate(lambda x: x[1]), name="t", colors=np.arange(16))
    with h5py.File(tmp_path / "t.vtkhdf") as file:
        assert_allclose(file["VTKHDF/PointData/t"][:].ravel(), file["VTKHDF/Points"][:, 1], atol=1e-14)
        assert_array_equal(file["VTKHDF/CellData/color"], np.arange(16))
