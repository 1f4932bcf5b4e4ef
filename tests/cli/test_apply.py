"""`sumac apply` against integrals that are known in closed form."""

import os
import pty
import resource
import subprocess

import pytest

PERTURBED = ("box:3,2,2", "--perturb=0.3", "--backend=cpu")
CORNER = "--refine-where=x<0.4 && y<0.4"

LAPLACE = """#include <sumac/pointwise.h>
SUMAC_TRIAL(u, scalar, gradient)
SUMAC_TEST(v, scalar, gradient)
SUMAC_PARAMETER(k, matrix, 0)
SUMAC_PROPERTIES(linear)
SUMAC_POINTWISE(in, out)
{
    out->grad_v = sumac_mat_apply(in->k, in->grad_u);
}
"""


@pytest.mark.parametrize(
    ("options", "energy"),
    [
        ("--field=x*y", 2 / 3),
        ("--operator=mass --field=x*y", 1 / 9),
        ("--operator=helmholtz --coefficient=3 --field=z", 2),
        ("--operator=laplace --coefficient=1+x --field=2*y", 6),
        ("--operator=mass --components=2 --field=1,x --quadrature=lobatto", 4 / 3),
        ("--operator=mass --components=2 --field=1,1 --parameter=c=2,x", 5 / 2),
        ("--operator=elasticity --lambda=3 --mu=0.5 --field=x,y+x,0", 3 * 4 + 2.5),
        ("--operator=elasticity --mu=z --field=x,0,0 --geometry=stored", 2),
    ],
)
def test_the_energy_is_the_integral(sumac, options, energy):
    found = sumac.json("apply", *PERTURBED, CORNER, "--degree=2", "--points=5", *options.split())
    assert found["energy"] == pytest.approx(energy, rel=1e-13)
    assert found["masked_cells"] > 0


def test_one_square_has_its_known_matrix(sumac):
    found = sumac.json("apply", "box:1,1", "--backend=cpu")
    assert (found["dofs"], found["backend"], found["colors"]) == (4, "cpu", 1)
    assert (found["energy"], found["norm"], found["trace"]) == pytest.approx((1, 1, 8 / 3), rel=1e-14)


def test_fixed_unknowns_have_one_on_the_diagonal(sumac):
    def trace(*options):
        return sumac.json("apply", "box:2,2", *options)["trace"]

    assert trace("--fix=all") == pytest.approx(8 + 8 / 3)
    assert trace("--fix=1", "--fix=2") == pytest.approx(6 + 8 / 3 + 2 * 4 / 3)


def test_float32_is_near_float64_but_has_other_bits(sumac):
    wide, narrow = (
        sumac.json("apply", *PERTURBED, "--degree=3", "--field=sin(x)*y", f"--precision={precision}")
        for precision in ("float64", "float32")
    )
    assert narrow["energy"] == pytest.approx(wide["energy"], rel=1e-5)
    assert narrow["checksum"] != wide["checksum"]


def test_the_checksum_repeats_on_any_number_of_threads(sumac):
    arguments = (
        "apply",
        "box:14,14,14",
        "--perturb=0.2",
        CORNER,
        "--degree=3",
        "--backend=cpu",
        "--repeat=3",
    )
    checksums = {sumac.json(*arguments, OMP_NUM_THREADS=threads)["checksum"] for threads in (1, 2, 5)}
    assert len(checksums) == 1
    assert checksums.pop() in sumac.text(*arguments)


def test_zero_cells_give_zeros(sumac):
    found = sumac.json("apply", "box:0,0,0", "--degree=3", "--coefficient=x", "--fix=all", CORNER)
    assert [found[key] for key in ("dofs", "energy", "norm", "trace")] == [0, 0, 0, 0]


def test_only_auto_takes_the_cpu_in_place_of_a_gpu(sumac):
    found = sumac.json("apply", "box:1,1", CUDA_VISIBLE_DEVICES="")
    assert found["backend"] == "cpu"
    assert found["backend_note"] in sumac.refusal(
        "apply", "box:1,1", "--backend=cuda", CUDA_VISIBLE_DEVICES=""
    )


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--degree=0", "from 1 to 15"),
        ("--degree=16", "from 1 to 15"),
        ("--points=21", "from 1 to 20"),
        ("--points=1 --quadrature=lobatto", "Lobatto"),
        ("--backend=tpu", "tpu"),
        ("--fix=wall", "wall"),
        ("--field=x,y", "expected 1 expression"),
        ("--field=log(x)", "--field: the value at (0, "),
        ("--coefficient=1,5", "expected 1 expression"),
        ("--coefficient=sqrt(x-0.5)", "--coefficient: the value at ("),
        ("--coefficient=1/0", "--coefficient: the value is not finite"),
        ("--field=1e30*x --coefficient=1e30 --precision=float32", "not finite"),
        ("--lambda=2", "--lambda"),
        ("--parameter=kappa=2", "kappa"),
        ("--parameter=c=1,2", "--parameter c"),
        ("--operator=elasticity --components=3", "component"),
        ("--components=2000000000", "box:2,2"),
    ],
)
def test_bad_input_is_refused_with_its_cause(sumac, options, words):
    assert words in sumac.refusal("apply", "box:2,2", *options.split())


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--operator=stokes", "mass|laplace|helmholtz|elasticity"),
        ("--operator=mass --physics=a.c", "cannot be given with"),
        ("--parameter=c", "NAME=EXPR"),
        ("--coefficient=2 --parameter=c=3", "the same parameter"),
    ],
)
def test_wrong_usage_names_the_option(sumac, options, words):
    assert words in sumac.misuse("apply", "box:2,2", *options.split())


def test_more_unknowns_than_local_indices_hold_are_refused(sumac):
    assert "32-bit" in sumac.refusal("apply", "box:20,20,20", "--degree=15", "--components=100")


def test_too_little_host_memory_is_refused(sumac):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

    if sumac.run("--version", preexec_fn=limit).returncode:
        pytest.skip("the sanitizers cannot run in a limited address space")
    arguments = ("box:30,30,30", "--backend=cpu", "--points=20", "--geometry=stored")
    assert "memory" in sumac.refusal("apply", *arguments, preexec_fn=limit, OMP_NUM_THREADS=2)


def test_long_work_shows_progress_on_a_terminal(sumac):
    screen, terminal = pty.openpty()
    endless = [sumac.path, "apply", "box:2,2", "--backend=cpu", "--repeat=1000000000"]
    with subprocess.Popen(endless, stdout=subprocess.PIPE, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        try:
            while b"applying the operator" not in shown and len(shown) < 2000:
                shown += os.read(screen, 200)
        finally:
            process.kill()
            os.close(screen)
    assert b"applying the operator" in shown


def apply_physics(path, text, *options):
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return ("apply", *PERTURBED, "--degree=2", "--points=4", f"--physics={path}", *options)


def test_a_physics_file_takes_constant_and_variable_parameters(sumac, tmp_path):
    def energy(k):
        return sumac.json(*apply_physics(tmp_path / "a.c", LAPLACE, "--field=x+2*y", f"--parameter=k={k}"))[
            "energy"
        ]

    assert energy("1,3,0, 0,5,0, 0,0,7") == pytest.approx(1 + 6 + 20, rel=1e-13)
    assert energy("z,0,0, 0,max(1,x),0, 0,0,0") == pytest.approx(4.5, rel=1e-13)


def test_a_physics_file_may_have_any_name_and_windows_line_ends(sumac, tmp_path):
    path = tmp_path / '-my "model" $(x) 100%s; é.c'
    found = sumac.json(
        *apply_physics(path, "\ufeff" + LAPLACE.replace("\n", "\r\n"), "--parameter=k=2" + ",0" * 8)
    )
    assert (found["operator"], found["energy"]) == (str(path), pytest.approx(2, rel=1e-13))


def test_a_residual_has_no_trace(sumac, root):
    found = sumac.json(
        "apply", *PERTURBED, "--points=3", "--physics", root / "tests/operator/physics/square.c"
    )
    assert found["energy"] == pytest.approx(1 / 4, rel=1e-13)
    assert "trace" not in found


@pytest.mark.parametrize(
    ("old", "new", "line"), [("in->grad_u", "in->u", 8), ("(k, matrix", "(k, tensor", 4), ("_u);", "_u)", 8)]
)
def test_a_mistake_in_a_physics_is_named_by_file_and_line(sumac, tmp_path, old, new, line):
    path = tmp_path / "model.c"
    assert f"{path}:{line}:" in sumac.refusal(*apply_physics(path, LAPLACE.replace(old, new)))


def test_a_physics_that_cannot_be_read_is_refused_by_name(sumac, tmp_path):
    assert "UTF-16" in sumac.refusal(*apply_physics(tmp_path / "wide.c", LAPLACE.encode("utf-16")))
    assert "missing.c" in sumac.refusal("apply", "box:1,1", "--physics", tmp_path / "missing.c")


def test_a_missing_compiler_is_named(sumac, tmp_path):
    arguments = apply_physics(tmp_path / "a.c", LAPLACE)
    assert "C compiler" in sumac.refusal(*arguments, SUMAC_CC=tmp_path / "absent", SUMAC_CACHE_DIR=tmp_path)


def test_a_physics_without_a_trial_field_is_refused(sumac, root):
    path = root / "src/physics/builtin/load.c"
    assert "trial" in sumac.refusal("apply", "box:1,1", "--physics", path)
