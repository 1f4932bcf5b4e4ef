"""Devices and stream order on the emulator, where work that nothing waits for never runs.

A small stand-in takes CuPy's place. Its own calls make no order between streams.
"""

import ctypes
import os
import sys
from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
import pytest
import sumac
from numpy.testing import assert_allclose, assert_array_equal
from sumac import _dlpack
from sumac._library import call_unguarded

DRIVER = os.environ.get("SUMAC_CUDA_LIBRARY", "")
pytestmark = pytest.mark.skipif(
    "emulator" not in DRIVER, reason="SUMAC_CUDA_LIBRARY does not name the emulator"
)
SPACE = sumac.Space(sumac.Mesh.box((2, 2)))


class Stream:
    current = None

    def __init__(self):
        driver, context, stream = ctypes.CDLL(DRIVER), ctypes.c_void_p(), ctypes.c_void_p()
        assert not driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
        assert not driver.cuCtxPushCurrent_v2(context)
        assert not driver.cuStreamCreate(ctypes.byref(stream), 1)
        assert not driver.cuCtxPopCurrent_v2(ctypes.byref(context))
        self.ptr = stream.value
        self.device = sumac.Device("cuda", stream=self.ptr)


class Foreign:
    """An array of a library that sumac knows nothing of."""

    device = nullcontext()
    # To free memory waits for all streams, which would hide a missing order.
    kept = ()

    def __init__(self, length, dtype=np.float64, memory=None):
        self.memory = sumac.Vector(length, sumac.Device("cuda"), dtype) if memory is None else memory
        self.dtype = dtype
        Foreign.kept += (self,)

    def __dlpack_device__(self):
        return (2, 0)

    def __dlpack__(self, stream):
        assert stream not in (None, 0)
        if stream != -1:
            Stream.current.device._hand_over(stream)
        return self.memory.__dlpack__(stream=-1)

    def on_current_stream(self):
        pointer = sumac._library.owner(sumac._types.vector)
        arguments = (self.memory._address, len(self.memory), "float64", ctypes.byref(pointer))
        call_unguarded("vector_wrap", Stream.current.device, *arguments)
        return pointer

    def fill(self, value):
        call_unguarded("vector_fill", self.on_current_stream(), value)
        return self

    def sum(self):
        total = ctypes.c_double()
        call_unguarded("vector_sum", self.on_current_stream(), ctypes.byref(total))
        return total.value


class Known(Foreign):
    pass


@pytest.fixture(autouse=True)
def side_stream(monkeypatch):
    cuda = SimpleNamespace(get_current_stream=lambda gpu: Stream.current)
    monkeypatch.setitem(sys.modules, "cupy", SimpleNamespace(ndarray=Known, empty=Known, cuda=cuda))
    Stream.current = Stream()
    yield
    Foreign.kept = ()


@pytest.fixture(params=["default stream", "own stream"])
def mass(request):
    device = sumac.Device("cuda", stream=Stream() if request.param == "own stream" else None)
    return sumac.Operator(SPACE, "mass", device=device)


@pytest.mark.parametrize("kind", [Known, Foreign])
def test_inputs_and_results_are_in_the_callers_order(mass, kind):
    x, y = kind(9), kind(9)
    for value in (2, 3):
        mass.apply(x.fill(value), out=y.fill(1), beta=1)
        assert y.sum() == pytest.approx(value + 9)
        Stream.current = Stream()


def test_a_product_is_the_callers_kind_of_array(mass):
    y = mass @ Known(9).fill(2)
    assert (type(y), y.sum()) == (Known, pytest.approx(2))


def test_a_call_does_not_wait_for_a_known_library(mass):
    x, y = Known(9).fill(2), Known(9)
    mass.apply(x, out=y)
    Stream.current, ordered = Stream(), Stream.current
    assert y.sum() == 0
    Stream.current = ordered
    assert y.sum() == pytest.approx(2)


def test_held_data_is_in_order_too(mass):
    data, x, y = Known(4), sumac.Vector(9, mass.device), sumac.Vector(9, mass.device)
    x.fill(1)
    mass.set_cell_data("c", data)
    data.fill(5)
    assert mass.apply(x, out=y).sum() == pytest.approx(5)


def test_vectors_of_another_handle_are_in_order(mass):
    x, y = sumac.Vector(9, Stream.current.device), sumac.Vector(9, Stream.current.device)
    x.fill(4)
    assert mass.apply(x, out=y).sum() == pytest.approx(4)


@pytest.mark.parametrize("version", [None, (1, 0)])
def test_an_export_comes_before_the_consumers_work(mass, version):
    vector = sumac.Vector(9, mass.device)
    vector.fill(1)
    capsule = vector.__dlpack__(stream=Stream.current.ptr, max_version=version)
    assert Foreign(9, memory=vector).sum() == 9
    tensor, readonly = _dlpack._unpack(capsule)
    assert (tensor.data, tensor.device_type, tensor.shape[0], readonly) == (vector._address, 2, 9, False)
    assert ("versioned" in repr(capsule)) == (version is not None)


def test_nothing_moves_between_devices_unasked():
    mass, vector = sumac.Operator(SPACE, "mass", device="cuda"), sumac.Vector(9, "cuda:1")
    assert (sumac.count_gpus(), vector.__dlpack_device__()) == (2, (2, 1))
    with pytest.raises(sumac.ArgumentError, match="x is on the device cpu, and must be on cuda:0"):
        mass @ np.ones(9)
    with pytest.raises(sumac.ArgumentError, match="x is on the device cuda:1, and must be on cuda:0"):
        mass @ vector
    with pytest.raises(sumac.ArgumentError, match="values is on the device cuda:1, and must be on cpu"):
        SPACE.transfer(vector, SPACE)
    with pytest.raises(TypeError, match="makes a copy"):
        np.asarray(vector)
    with pytest.raises(BufferError, match="not copied"):
        np.from_dlpack(vector, device="cpu")
    with pytest.raises(sumac.DeviceError, match="no GPU 5"):
        sumac.Device("cuda:5")


class Managed:
    """Managed memory as DLPack describes it: with the number 0, whichever GPU allocated it."""

    def __init__(self, length, gpu):
        driver, context, address = ctypes.CDLL(DRIVER), ctypes.c_void_p(), ctypes.c_void_p()
        assert not driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), gpu)
        assert not driver.cuCtxPushCurrent_v2(context)
        assert not driver.cuMemAllocManaged(ctypes.byref(address), ctypes.c_size_t(8 * length), 1)
        assert not driver.cuCtxPopCurrent_v2(ctypes.byref(context))
        self.values = np.ctypeslib.as_array(ctypes.cast(address, ctypes.POINTER(ctypes.c_double)), (length,))

    def __dlpack_device__(self):
        return (13, 0)

    def __dlpack__(self, stream):
        capsule = self.values.__dlpack__()
        _dlpack._unpack(capsule)[0].device_type = 13
        return capsule


def test_managed_memory_serves_on_any_gpu():
    x, y = Managed(9, gpu=1), Managed(9, gpu=1)
    for gpu in (0, 1):
        x.values[:] = 2 + gpu
        sumac.Operator(SPACE, "mass", device=f"cuda:{gpu}").apply(x, out=y)
        assert y.values.sum() == pytest.approx(2 + gpu)
        assert sumac.Vector.wrap(x, f"cuda:{gpu}").__dlpack_device__() == (2, gpu)
    assert sumac.Vector.wrap(x).sum() == 27
    with pytest.raises(sumac.ArgumentError, match="must be on cpu"):
        sumac.Operator(SPACE, "mass") @ x


def test_a_solve_and_a_matrix_stay_on_the_gpu(tmp_path):
    csr = sumac.Operator(SPACE, "mass").assemble().to_scipy()
    matrix = sumac.Matrix(csr, "cuda")
    assert_array_equal(matrix.to_scipy().toarray(), csr.toarray())
    assert _dlpack._unpack(matrix.indices.__dlpack__(max_version=(1, 0)))[1]

    def halve(r):
        return Known(9, memory=0.5 * r)

    x = sumac.Solver(matrix, preconditioner=halve).solve(sumac.Vector.wrap(csr @ np.arange(9.0)).to("cuda"))
    sumac.save(tmp_path / "x.h5", x)
    loaded = sumac.load(tmp_path / "x.h5", device="cuda")
    assert (x.device.name, loaded.device.name) == ("cuda:0", "cuda:0")
    assert_allclose(loaded.numpy(), np.arange(9), atol=1e-8)
