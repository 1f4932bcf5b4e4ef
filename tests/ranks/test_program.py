"""The program under mpirun gives what it gives alone. SUMAC_PROGRAM and SUMAC_MPIRUN name the two."""

import json
import os
import subprocess

import pytest

PROGRAM = os.environ.get("SUMAC_PROGRAM", "build/sumac")
MPIRUN = os.environ.get("SUMAC_MPIRUN", "mpirun")


def run(ranks, line):
    launcher = [MPIRUN, "-n", str(ranks)] if ranks else []
    command = [*launcher, PROGRAM, *line.split()]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, check=False)


def report(ranks, line):
    done = run(ranks, line + " --json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_apply_agrees_with_one_rank_and_repeats_its_bits():
    line = "apply box:1,1,1 --refine 3 --refine-where x+y-1.5 --degree 2 --fix 3 --field x*y+z --backend cpu"
    alone, first, second = report(0, line), report(3, line), report(3, line)
    assert (alone["ranks"], first["ranks"]) == (1, 3)
    for key in ["dofs", "cells", "masked_cells", "energy", "norm", "trace"]:
        assert first[key] == pytest.approx(alone[key], rel=1e-12)
    assert first["checksum"] == second["checksum"]


def test_a_neumann_solve_agrees_with_one_rank_and_writes_one_file(tmp_path):
    line = "solve box:3,1 --degree 4 --neumann-on 1=-1 --neumann-on 2=1 --exact x --backend cpu"
    alone, together = report(0, line), report(4, f"{line} --output {tmp_path}/u.vtkhdf")
    assert together["solution_norm"] == pytest.approx(alone["solution_norm"], rel=1e-8)
    assert together["l2_error"] < 1e-8
    assert report(2, f"info {tmp_path}/u.vtkhdf")["boundary_faces"] == 8


def test_a_solution_on_pyramids_is_written_as_one_file_that_holds_the_mesh(tmp_path):
    (tmp_path / "a.msh").write_text(
        "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n"
        "$Nodes\n6\n1 0 0 0\n2 1 0 0\n3 1 1 0\n4 0 1 0\n5 0.5 0.5 1\n6 0.5 0.5 -2\n$EndNodes\n"
        "$Elements\n2\n1 7 0 1 2 3 4 5\n2 7 0 1 4 3 2 6\n$EndElements\n"
    )
    report(3, f"solve {tmp_path}/a.msh --degree 3 --dirichlet x --backend cpu --output {tmp_path}/u.vtkhdf")
    found = report(0, f"info {tmp_path}/u.vtkhdf")
    assert (found["cell_types"], found["boundary_faces"]) == ({"pyramid": 2}, 8)
    assert found["volume"] == pytest.approx(1, rel=1e-13)


def test_bench_counts_the_unknowns_of_all_ranks():
    found = report(2, "bench box:4,4,4 --problem bp3 --degree 2 --seconds 0.01 --backend cpu")
    assert found["dofs"] == 9**3
    assert found["gdofs"] == pytest.approx(1e-9 * 9**3 / found["apply_seconds"])


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("apply box:8,8 --field 1/(x+y-2) --backend cpu", 1, "at (1, 1) is not finite"),
        ("apply box:8,8 --field 1/(x+y) --backend cpu", 1, "at (0, 0) is not finite"),
        ("apply lost.xdmf --backend cpu", 1, "lost.xdmf"),
        ("apply box:8,8 --degree many", 2, "--degree"),
    ],
)
def test_a_failure_on_any_rank_is_one_message(line, status, words):
    done = run(3, line)
    assert (done.returncode, done.stdout) == (status, "")
    assert done.stderr.count("sumac: ") == 1
    assert words in done.stderr


def test_without_a_launcher_mpi_is_not_loaded(monkeypatch):
    monkeypatch.setenv("LD_DEBUG", "files")
    loaded = run(0, "apply box:2,2 --backend cpu").stderr
    assert "libsumac.so" in loaded
    assert "libmpi.so" not in loaded
    assert "libmetis" not in loaded


def test_all_ranks_ask_about_coincident_faces_and_merge_them(tmp_path):
    points = [f"{k + 1} {k // 4 + k % 2} {k // 2 % 2} 0" for k in range(8)]
    cells = ["1 3 2 9 9 1 2 4 3", "2 3 2 9 9 5 6 8 7", "3 1 2 1 1 1 3", "4 1 2 2 2 6 8"]
    lines = ["$MeshFormat", "2.2 0 8", "$EndMeshFormat", "$Nodes", "8", *points, "$EndNodes"]
    (tmp_path / "two.msh").write_text("\n".join([*lines, "$Elements", "4", *cells, "$EndElements", ""]))
    line = f"solve {tmp_path}/two.msh --refine 2 --dirichlet-on 1=0 --dirichlet-on 2=2 --exact x"
    asked = run(2, f"{line} --backend cpu")
    assert (asked.returncode, asked.stderr.count("--coincident merge")) == (1, 1)
    assert report(2, f"{line} --backend cpu --coincident merge")["l2_error"] < 1e-8
