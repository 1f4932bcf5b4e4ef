"""examples/clients/cuda, against the installed library."""

import subprocess
from pathlib import Path

import pytest
from hosts import ROOT, of_build, tool


@pytest.fixture(scope="module")
def client(installed, tmp_path_factory):
    nvcc = tool(Path(of_build("TEST_TOOLKIT")) / "bin/nvcc")
    program = tmp_path_factory.mktemp("cuda") / "client"
    flags = ["-forward-unknown-to-host-compiler", "-Werror=all-warnings", "-Xcompiler=-Wall,-Wextra,-Werror"]
    source = ROOT / "examples/clients/cuda/client.cu"
    installed.run(nvcc, "-std=c++17", *flags, source, *installed.flags("sumac"), "-o", program)
    return subprocess.run([program], env=installed.environment, capture_output=True, text=True, check=False)


def test_the_client_builds_and_starts(client):
    assert client.stdout.startswith("there is no GPU") or "unknowns" in client.stdout, client.stderr


def test_a_call_a_graph_and_the_clients_kernel_agree(client):
    if client.returncode == 77:
        pytest.skip(client.stdout.strip())
    assert client.returncode == 0, client.stdout + client.stderr
    assert client.stdout.count("the same bits") == 3
