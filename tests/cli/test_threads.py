"""OpenMP's variables change no result. With OMP_DYNAMIC=false the threads run even on a busy machine."""

import pytest

SETTINGS = [
    {"OMP_NUM_THREADS": "3,1", "OMP_DYNAMIC": "false"},
    {"OMP_NUM_THREADS": "1,3", "OMP_DYNAMIC": "false"},
    {"OMP_NUM_THREADS": "4", "OMP_DYNAMIC": "false", "OMP_THREAD_LIMIT": "2"},
    {"OMP_NUM_THREADS": "4", "OMP_DYNAMIC": "false", "OMP_MAX_ACTIVE_LEVELS": "0"},
    {"OMP_NUM_THREADS": "4", "OMP_DYNAMIC": "true"},
]


def test_a_solve_with_multigrid_has_the_same_bits(sumac):
    problem = (
        "box:5,5,5",
        "--perturb=0.2",
        "--refine=1",
        "--degree=3",
        "--rhs=1",
        "--exact=x",
        "--backend=cpu",
    )
    runs = [
        sumac.json("solve", *problem, "--preconditioner=multigrid", OMP_WAIT_POLICY="passive", **variables)
        for variables in [{"OMP_NUM_THREADS": "1"}, *SETTINGS]
    ]
    assert len({(run["solution_norm"], run["l2_error"], run["iterations"]) for run in runs}) == 1


@pytest.mark.parametrize("variables", SETTINGS, ids=lambda variables: ",".join(variables.values()))
def test_the_energy_of_x_is_the_volume(sumac, variables):
    problem = ("box:18,18,18", "--perturb=0.2", "--degree=1", "--field=x", "--backend=cpu")
    found = sumac.json("apply", *problem, OMP_WAIT_POLICY="passive", **variables)
    assert found["energy"] == pytest.approx(1, abs=1e-10)


THREADS = {"OMP_NUM_THREADS": "3", "OMP_DYNAMIC": "false", "OMP_WAIT_POLICY": "passive"}
# Pyramids and the tetrahedra among their children: rows of two lengths, with points enough for three threads.
MIXED = ("box:4,4,4", "--shape=pyramid", "--refine=1", "--degree=2", "--backend=cpu")


def test_threads_evaluate_each_entry_of_a_parameter_at_its_own_points(sumac):
    problem = (*MIXED, "--operator=mass", "--components=2", "--field=1,x", "--parameter=c=x*y,z^2")
    alone, shared = sumac.json("apply", *problem, OMP_NUM_THREADS=1), sumac.json("apply", *problem, **THREADS)
    assert shared["energy"] == pytest.approx(1 / 4 + 1 / 9, rel=1e-12)
    assert shared["checksum"] == alone["checksum"]


@pytest.mark.parametrize(
    ("option", "words"),
    [("--coefficient=sqrt(0.7-x)", "is not finite"), ("--parameter=c=x,y", "has 1 entries, not 2")],
)
def test_a_bad_parameter_has_the_same_message_on_threads(sumac, option, words):
    message = sumac.refusal("apply", *MIXED, option, **THREADS)
    assert words in message
    assert message == sumac.refusal("apply", *MIXED, option, OMP_NUM_THREADS=1)


def test_a_parameter_that_is_zero_at_all_points_keeps_a_physics_linear_on_threads(sumac, tmp_path):
    physics = tmp_path / "cubic.c"
    physics.write_text(
        "#include <sumac/pointwise.h>\n"
        "SUMAC_TRIAL(u, scalar, value)\nSUMAC_TEST(v, scalar, value)\n"
        "SUMAC_PARAMETER(b, scalar, 0)\nSUMAC_PROPERTIES(linear)\n"
        "SUMAC_POINTWISE(in, out) { out->v = in->u + in->b * in->u * in->u * in->u; }\n"
    )
    found = sumac.json("apply", *MIXED, "--physics", physics, "--parameter=b=x>2", **THREADS)
    assert found["energy"] == pytest.approx(1 / 3, rel=1e-12)
