"""The scripts in bench/, on tiny cases."""

import csv
import json
import math
import subprocess
import sys

import pytest

PEER = "\ufeffname,problem,degree,dofs,gdofs,shape\r\nother $x^$,BP3,2,730,0.5\r\nother $x^$,bp3,2,9000,7\r\n"
PEER += "other $x^$,bp3,2,730,0.75,simplex\r\n"


@pytest.fixture(scope="module")
def script(root):
    def run(name, *arguments, python=()):
        command = [sys.executable, *python, root / "bench" / name, *arguments]
        return subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)

    return run


@pytest.fixture(scope="module")
def sweep(sumac, script):
    """Without site-packages, since the sweep may need the standard library alone."""
    common = ("--sumac", sumac.path, "--backend=cpu", "--seconds=0.001", "--megabytes=1")
    return lambda *arguments: script("sweep.py", *common, *arguments, python=["-S"])


@pytest.fixture(scope="module")
def swept(sweep, root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep")
    (folder / "peer.csv").write_text(PEER, encoding="utf-8")
    run = sweep(
        *(
            "--problems=bp2,bp3",
            "--degrees=1-2",
            "--sizes=700,3e3",
            f"--meshes=box,affine,tets,{root}/data/plate.xdmf",
        ),
        *("--peer", folder / "peer.csv", "--output", folder / "results.json"),
    )
    assert run.returncode == 0, run.stdout + run.stderr
    return folder, run.stdout, json.loads((folder / "results.json").read_text())


def test_a_sweep_covers_each_storage_of_geometry_once(swept):
    _, _, content = swept
    keys = [
        tuple(row[key] for key in ("mesh", "geometry", "problem", "degree", "dofs"))
        for row in content["results"]
    ]
    assert len(set(keys)) == len(keys)
    boxes = [key for key in keys if key[0] != "plate.xdmf"]
    assert {key[:2] for key in boxes} == {
        ("box", "multilinear"),
        ("box", "stored"),
        ("affine", "affine"),
        ("tets", "affine"),
        ("tets", "stored"),
    }
    assert len(boxes) == 5 * 2 * 2 * 2 < len(keys)
    assert all(min(abs(math.log(key[-1] / size)) for size in (700, 3000)) < 0.5 for key in boxes)


def test_results_hold_the_hardware_and_the_memory_limit(sumac, swept):
    _, _, content = swept
    environment = content["environment"]
    assert environment["device"] == sumac.json("devices")["devices"][0]["description"]
    assert f"sumac {environment['version']}\n" == sumac.text("--version")
    for row in content["results"]:
        assert row["limit_gdofs"] * row["bytes_per_dof"] == pytest.approx(environment["copy_gbytes"])


def test_a_peer_is_compared_at_its_own_size_and_shape_only(swept):
    _, table, content = swept
    compared = [row for row in content["results"] if "peer" in row]
    assert [(row["problem"], row["dofs"], row["peer_gdofs"]) for row in compared] == [
        ("bp3", 729, rate) for rate in (0.5, 0.5, 0.5, 0.75, 0.75)
    ]
    assert f"box, multilinear: {2 * compared[0]['gdofs']:.2f} times" in table


def test_plots_name_each_series(script, swept):
    pytest.importorskip("matplotlib")
    folder, _, _ = swept
    run = script(
        "plot.py",
        folder / "results.json",
        "--degree=2",
        "--peer",
        folder / "peer.csv",
        "--output",
        folder / "rate",
    )
    assert run.returncode == 0, run.stderr
    for name in ("rate-degree.svg", "rate-size.svg"):
        drawing = (folder / name).read_text(encoding="utf-8")
        for words in (
            "box, stored",
            "affine, affine",
            "tets, affine",
            "other $x^$, tets",
            "memory limit",
            "BP2",
            "BP3",
        ):
            assert words in drawing
    assert "not the JSON output" in script("plot.py", folder / "peer.csv").stderr


def test_a_case_that_fails_is_recorded_and_the_others_run(sweep, tmp_path):
    run = sweep(
        "--problems=bp1",
        "--degrees=1",
        "--sizes=1e12,100",
        "--meshes=affine",
        "--geometry=auto",
        "--output",
        tmp_path / "a.csv",
    )
    with (tmp_path / "a.csv").open(newline="") as file:
        failed, passed = csv.DictReader(file)
    assert run.returncode == 1
    assert failed["error"] in run.stdout
    assert (bool(failed["error"]), passed["error"], passed["dofs"], passed["backend"]) == (
        True,
        "",
        "125",
        "cpu",
    )


def test_the_standard_size_and_the_data_meshes_are_planned(sweep, root):
    commands = sweep("--list", "--problems=bp3", "--degrees=4", "--sizes=standard", "--geometry=auto").stdout
    assert "box:56,56,56 --perturb=0.2 --problem=bp3 --degree=4" in commands
    assert len(commands.splitlines()) == 3 + len(list(root.glob("data/*.xdmf")))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("name;problem;degree;dofs;gdofs\n", "peer.csv: the first line"),
        ("name,problem,degree,dofs,gdofs\na,bp1,1,100,0,5\n", "peer.csv:2:"),
        ("name,problem,degree,dofs,gdofs\na,bp1,1,100\n", "peer.csv:2:"),
        ("name,problem,degree,dofs,gdofs,shape\na,bp1,1,100,1,ball\n", "peer.csv:2: the shape"),
    ],
)
def test_a_bad_peer_file_is_refused_by_line(sweep, tmp_path, text, words):
    (tmp_path / "peer.csv").write_text(text)
    run = sweep("--peer", tmp_path / "peer.csv")
    assert (run.returncode, run.stdout) == (1, "")
    assert words in run.stderr
