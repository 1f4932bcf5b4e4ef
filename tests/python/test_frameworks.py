"""The real PyTorch and CuPy, where they are installed."""

import gc
import runpy
from types import SimpleNamespace

import numpy as np
import pytest
import sumac
from numpy.testing import assert_allclose


@pytest.fixture
def torch():
    return pytest.importorskip("torch", reason="there is no PyTorch")


@pytest.fixture
def gpu():
    try:
        sumac.count_gpus()
    except sumac.DeviceError as error:
        pytest.skip(str(error))


def torch_on_gpu():
    torch = pytest.importorskip("torch", reason="there is no PyTorch")
    if not torch.cuda.is_available():
        pytest.skip("PyTorch has no GPU")
    return SimpleNamespace(
        kind=torch.Tensor,
        zeros=lambda n: torch.zeros(n, dtype=torch.float64, device="cuda"),
        stream=torch.cuda.Stream,
        using=torch.cuda.stream,
        delay=lambda: torch.cuda._sleep(50_000_000),
        address=torch.Tensor.data_ptr,
        from_dlpack=torch.from_dlpack,
    )


def cupy_on_gpu():
    cupy = pytest.importorskip("cupy", reason="there is no CuPy")
    source = 'extern "C" __global__ void spin() { for (long long t = clock64(); clock64() - t < 50000000;); }'
    spin = cupy.RawKernel(source, "spin")
    return SimpleNamespace(
        kind=cupy.ndarray,
        zeros=cupy.zeros,
        stream=lambda: cupy.cuda.Stream(non_blocking=True),
        using=lambda stream: stream,
        delay=lambda: spin((1,), (1,), ()),
        address=lambda array: array.data.ptr,
        from_dlpack=cupy.from_dlpack,
    )


@pytest.fixture(params=[torch_on_gpu, cupy_on_gpu])
def library(gpu, request):
    """`delay` keeps the current stream busy, so that work which does not wait for it overtakes it."""
    return request.param()


def test_cpu_tensors_are_shared(torch, mass, x):
    tensor = torch.from_numpy(x)
    product = mass @ tensor
    assert isinstance(product, torch.Tensor)
    assert_allclose(product.numpy(), mass.assemble().to_scipy() @ x, atol=1e-15)
    assert_allclose(sumac.Solver(mass).solve(product).numpy(), x, atol=1e-7)
    assert torch.from_dlpack(sumac.Vector.wrap(tensor[5:])).data_ptr() == tensor[5:].data_ptr()


def test_wrong_cpu_tensors_are_refused(torch, mass):
    with pytest.raises(TypeError, match="x has the dtype float32"):
        mass @ torch.ones(81)
    with pytest.raises(TypeError, match="x has the dtype bfloat16"):
        mass @ torch.ones(81, dtype=torch.bfloat16)
    with pytest.raises(TypeError, match="detach"):
        mass @ torch.ones(81, dtype=torch.float64, requires_grad=True)
    with pytest.raises(sumac.ArgumentError, match="not contiguous"):
        mass @ torch.ones(162, dtype=torch.float64)[::2]


def test_gpu_arrays_are_shared(library):
    array = library.zeros(10)[3:]
    vector = sumac.Vector.wrap(array)
    vector.fill(2)
    assert library.address(library.from_dlpack(vector)) == library.address(array)
    assert array.sum().item() == 14


@pytest.mark.parametrize("late", ["caller", "sumac"])
def test_a_side_stream_needs_no_synchronization(library, space, late):
    ours, side = library.stream(), library.stream()
    mass = sumac.Operator(space, "mass", device=sumac.Device("cuda", stream=ours))
    with library.using(side):
        x = library.zeros(81)
        # The first round compiles and allocates, which waits.
        for value in (1, 2, 3):
            with library.using(side if late == "caller" else ours):
                library.delay()
            x += 1
            y = mass @ x
            assert (type(y), y.sum().item()) == (library.kind, pytest.approx(value))


def test_an_export_is_ordered_with_the_consumers_stream(library):
    ours, side = library.stream(), library.stream()
    vector = sumac.Vector(10, sumac.Device("cuda", stream=ours))
    for value in (1, 2, 3):
        with library.using(ours):
            library.delay()
        vector.fill(value)
        with library.using(side):
            assert library.from_dlpack(vector).sum().item() == 10 * value


def test_a_solve_takes_gpu_arrays_and_a_preconditioner_on_them(library, space, mass):
    on_gpu = sumac.Operator(space, "mass", device="cuda")
    with library.using(library.stream()):
        diagonal = on_gpu.diagonal(out=library.zeros(81))
        assert_allclose(diagonal.tolist(), mass.diagonal())
        solver = sumac.Solver(on_gpu, preconditioner=lambda r: library.from_dlpack(r) / diagonal)
        assert_allclose(solver.solve(on_gpu @ (library.zeros(81) + 1)).tolist(), 1, atol=1e-7)
    with pytest.raises(sumac.ArgumentError, match="x is on the device cuda:0, and must be on cpu"):
        mass @ diagonal


def test_pytorch_captures_an_apply_in_a_graph(gpu, torch, space):
    library = torch_on_gpu()
    stream, graph = library.stream(), torch.cuda.CUDAGraph()
    mass = sumac.Operator(space, "mass", device=sumac.Device("cuda", stream=stream))
    x, y = library.zeros(81), library.zeros(81)
    mass.apply(x, out=y)
    # Freeing a vector waits for the GPU, which would end the capture.
    gc.collect()
    with torch.cuda.graph(graph, stream=stream):
        mass.apply(x, out=y)
    x += 3
    graph.replay()
    assert y.sum().item() == pytest.approx(3)


def test_the_example_with_pytorch(gpu, root):
    torch_on_gpu()
    assert np.isclose(runpy.run_path(root / "examples/with_torch.py")["volume"], 1)
