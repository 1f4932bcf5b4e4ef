"""Deletion in any order, the end of the interpreter, and threads."""

import copy
import gc
import os
import random
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import sumac
from numpy.testing import assert_allclose, assert_array_equal


@pytest.mark.parametrize("seed", range(10))
def test_what_is_left_works_after_each_deletion(seed):
    def build():
        device, mesh, data = sumac.Device("cpu"), sumac.Mesh.box((2, 2)), np.full(4, 3.0)
        space = sumac.Space(mesh)
        mass = sumac.Operator(space, "mass", device=device)
        mass.set_cell_data("c", data)
        total, matrix = mass + mass, mass.assemble()
        vector, b = mass @ sumac.Vector.wrap(np.ones(9)), mass @ np.ones(9)
        return [
            (device, lambda each: 3 * (each.info.name == "cpu")),
            (mesh, lambda each: 3 * each.measure().volume),
            (space, lambda each: each.positions().sum() / 3),
            (data, np.mean),
            *[(each, lambda each: (each @ np.ones(9)).sum()) for each in (mass, mass.T, total / 2, matrix)],
            (sumac.Solver(total), lambda each: 6 * each.solve(b).mean()),
            (vector, sumac.Vector.sum),
            (np.from_dlpack(vector), np.sum),
            (np.from_dlpack(matrix.data), np.sum),
        ]

    objects = build()
    random.Random(seed).shuffle(objects)
    while objects:
        objects.pop()
        assert_allclose([measure(each) for each, measure in objects], 3)


def test_an_array_lives_exactly_as_long_as_something_can_read_it(space):
    mass = sumac.Operator(space, "mass")
    data = np.ones(16)
    alive = weakref.ref(data)
    (2 * mass).set_cell_data("c", data)
    del data
    with pytest.raises(sumac.ArgumentError, match="entries"):
        mass.set_cell_data("c", np.ones(3))
    assert alive() is not None
    mass.set_parameter("c", 1)
    assert alive() is None

    data = np.ones(16)
    alive = weakref.ref(data)
    mass.set_cell_data("c", data)
    solver = sumac.Solver(mass.T + mass, monitor=lambda *_: None)
    solver.solve(np.ones(81))
    del data, mass
    assert alive() is not None
    del solver
    assert alive() is None


def test_a_capsule_that_nobody_takes_frees_its_vector():
    vector = sumac.Vector(1000, sumac.Device("cpu"))
    device, capsules = vector.device, [vector.__dlpack__(), vector.__dlpack__(max_version=(1, 0))]
    del vector
    assert device.info.bytes_in_use == 8000
    capsules.clear()
    assert device.info.bytes_in_use == 0


def test_a_copy_does_not_destroy_twice(space):
    twin = copy.copy(space)
    del twin
    assert space.info.unknowns == 81
    with pytest.raises(ValueError, match="pickle"):
        copy.deepcopy(space)


def test_a_finalizer_in_a_cycle_meets_an_error_and_no_freed_memory():
    outcomes = []

    class Late:
        def __del__(self):
            try:
                outcomes.append(self.mesh.info.cells)
            except sumac.ArgumentError as error:
                outcomes.append(str(error))

    mesh = sumac.Mesh.box((2, 2))
    late = Late()
    late.mesh, late.cycle = mesh, late
    del mesh, late
    gc.collect()
    assert outcomes == [4] or "NULL" in outcomes[0]


AT_EXIT = """
import atexit, threading
import numpy as np
atexit.register(lambda: print(round((A @ x).sum(), 9)))
import sumac
A = sumac.Operator(sumac.Space(sumac.Mesh.box((2, 2))), "mass")
x = np.ones(9)
A.cycle = solver = sumac.Solver(A, monitor=lambda *_: None)
np.kept = np.from_dlpack(sumac.Vector(3)), sumac.Vector(3).__dlpack__(), A.assemble().data
def work():
    while True:
        solver.solve(x)
threading.Thread(target=work, daemon=True).start()
"""


def test_the_interpreter_ends_quietly_with_objects_in_use(python):
    assert python("-c", AT_EXIT) == "1.0\n"


def test_threads_take_turns_on_objects_that_share_state():
    space = sumac.Space(sumac.Mesh.box((6, 6, 6)), degree=3)
    mass, fixed, ones = sumac.Operator(space, "mass"), sumac.Constraints(space), np.ones(space.unknowns)
    mass.set_cell_data("c", np.ones(216))
    total, solver = mass + mass, sumac.Solver(mass, method="gmres", preconditioner="jacobi", tolerance=1e-3)
    twice, solution = total @ ones, solver.solve(ones)
    jobs = [
        lambda: mass.set_cell_data("c", np.ones(216)),
        lambda: assert_array_equal(total @ ones, twice),
        lambda: assert_array_equal(solver.solve(ones), solution),
        lambda: assert_allclose(
            sumac.solve(
                sumac.Operator(space, "mass"), sumac.Operator(space, "load"), preconditioner="jacobi"
            ),
            1,
            atol=1e-6,
        ),
        lambda: fixed.fix().write(ones.copy()),
    ]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda job: job(), jobs * 12))


def test_another_thread_runs_during_a_call(space, root, tmp_path, monkeypatch):
    """The library waits for a compiler, which waits for Python."""
    pipe, compiler = tmp_path / "pipe", tmp_path / "cc"
    os.mkfifo(pipe)
    compiler.write_text(f"#!/bin/sh\necho started >{pipe}\ntimeout 60 cat {pipe}\nexit 1\n")
    compiler.chmod(0o700)
    monkeypatch.setenv("SUMAC_CC", str(compiler))
    with ThreadPoolExecutor(1) as pool:
        attempt = pool.submit(sumac.Operator, space, root / "examples/physics/diffusion.c")
        pipe.write_text(f"error: Python saw that it {pipe.read_text()}")
        with pytest.raises(sumac.CompileError, match="Python saw that it started"):
            attempt.result()
