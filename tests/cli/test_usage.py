"""Help, wrong usage and the list of devices."""

import re
from pathlib import Path

import pytest


def test_every_listed_command_has_help(sumac):
    commands = re.findall(r"^  (\w+)  +[A-Z]", sumac.text("--help"), re.MULTILINE)
    assert {"info", "devices"} <= set(commands)
    for command in commands:
        text = sumac.text(command, "--help")
        assert text.startswith(f"usage: sumac {command}")
        assert "--json" in text
        assert sumac.text(command, "-h") == text


def test_no_command_prints_the_overview_as_wrong_usage(sumac):
    run = sumac.run()
    assert (run.returncode, run.stdout, run.stderr) == (2, "", sumac.text("--help"))


def test_version_is_the_projects(sumac, root):
    version = re.search(r"version: '(.+)'", (root / "meson.build").read_text())[1]
    assert sumac.text("--version") == f"sumac {version}\n"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("inform", "unknown command 'inform'"),
        ("info", "MESH is missing"),
        ("info box:1,1 box:2,2", "unexpected argument 'box:2,2'"),
        ("info box:1,1 --colour", "unknown option '--colour'"),
        ("info box:1,1 -x", "unknown option '-x'"),
        ("info box:1,1 --refine", "--refine needs a value"),
        ("info box:1,1 --refine 1.5", "whole number"),
        ("info box:1,1 --json=yes", "--json takes no value"),
        ("info box:1,1 --perturb 0,2", "such as 0.25"),
        ("info box:1,1 --perturb nan", "finite number"),
        ("info mesh.xdmf --perturb 0.1", "--perturb is for boxes"),
        ("devices cuda", "unexpected argument"),
    ],
)
def test_wrong_usage_names_the_argument(sumac, arguments, words):
    assert words in sumac.misuse(*arguments.split())


def test_a_full_disk_is_a_failure(sumac):
    with Path("/dev/full").open("w") as full:
        run = sumac.run("info", "box:1,1", stdout=full)
    assert run.returncode == 1
    assert "standard output" in run.stderr


def test_devices_lists_the_cpu_and_says_why_there_is_no_gpu(sumac):
    found = sumac.json("devices", CUDA_VISIBLE_DEVICES="")
    cpu, cuda, kokkos = found["devices"]
    assert kokkos["name"] == "kokkos"
    assert (cpu["name"], cpu["available"], found["auto"]) == ("cpu", True, "cpu")
    assert cpu["memory"] > 0
    assert (cuda["name"], cuda["available"]) == ("cuda", False)
    assert cuda["reason"] in sumac.text("devices", CUDA_VISIBLE_DEVICES="")


def test_bandwidth_names_its_device(sumac):
    found = sumac.json("bandwidth", "--backend=cpu", "--megabytes=1")
    assert found["device"] == sumac.json("devices")["devices"][0]["description"]
    assert found["gbytes"] > 0
