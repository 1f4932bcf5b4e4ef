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
