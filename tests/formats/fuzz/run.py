"""Builds the libFuzzer targets with clang under ASan and UBSan, and runs them from the tests' samples.

Run it with .venv/bin/python. Each run keeps its corpus, log and findings in build-fuzz/runs/NAME.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import h5py
import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from model import HEX20
from samples import SAMPLES, exodus
from test_sets import add_node_set, nodes_on
from test_shapes import SAMPLES as SHAPE_SAMPLES

ROOT = Path(__file__).resolve().parents[3]
BUILD = ROOT / "build-fuzz"
# A run's target, and the writers of its first inputs.
RUNS = {
    "gmsh": ("gmsh", "gmsh"),
    "xdmf": ("xdmf", "xdmf"),
    "exodus": ("exodus", "exodus"),
    "plex": ("hdf", "plex"),
    "med": ("hdf", "med"),
    "vtkhdf": ("hdf", "vtkhdf"),
    "bare": ("hdf", ("plain", "bare")),
}
# What each target puts before its input.
STARTS = {"gmsh": b"$", "xdmf": b"<", "exodus": b"CDF"}


def describe(name, value):
    values = np.asarray(value)
    if values.dtype.kind == "S" or name.endswith("NOM"):
        return f"{name}\tt\t0\t{values.tobytes().decode().strip()}\n"
    columns = values.shape[1] if values.ndim == 2 else 0
    kind, numbers = "f" if values.dtype.kind == "f" else "i", " ".join(f"{x:.4g}" for x in values.flat)
    return f"{name}\t{kind}\t{columns}\t{numbers}\n"


def describe_file(path):
    """In the form that hdf.c reads."""
    with h5py.File(path) as file:
        names = []
        file.visit(names.append)
        lines = [describe(name, file[name][()]) for name in names if isinstance(file[name], h5py.Dataset)]
        lines += [
            describe(f"{name}@{key}", value) for name in names for key, value in file[name].attrs.items()
        ]
    return "".join(lines).encode()


def write_seeds(name, corpus, scratch):
    target, writers = RUNS[name]
    for sample in SAMPLES + SHAPE_SAMPLES:
        if sample.writer.__name__.startswith(writers) and len(sample.model.points) < 200:
            path = sample.write(scratch / "seed")
            seed = describe_file(path) if target == "hdf" else path.read_bytes().removeprefix(STARTS[target])
            (corpus / str(sample)).write_bytes(seed)
    # The samples have no periodic links, node sets, hidden cells or unmerged blocks.
    for path in Path(__file__).with_name("seeds").glob(f"{name}-*"):
        (corpus / path.name).write_bytes(path.read_bytes().removeprefix(STARTS[target]))
    if name == "exodus":
        exodus(scratch / "seed", HEX20)
        add_node_set(scratch / "seed", 0, "cold", nodes_on(HEX20, 0))
        (corpus / "node-set").write_bytes((scratch / "seed").read_bytes().removeprefix(STARTS[target]))


def run(name, scratch, seconds):
    folder = BUILD / "runs" / name
    program = shutil.copy(BUILD / "tests" / "formats" / f"fuzz_{RUNS[name][0]}", folder)
    limits = [f"-max_total_time={seconds}", "-timeout=20", "-malloc_limit_mb=256", "-max_len=16384"]
    with (folder / "log").open("w") as log:
        result = subprocess.run(
            [program, folder / "corpus", f"-artifact_prefix={folder}/", *limits],
            cwd=scratch,
            env={**os.environ, "OMP_NUM_THREADS": "1", "UBSAN_OPTIONS": "halt_on_error=1:print_stacktrace=1"},
            stderr=log,
            check=False,
        )
    last_line = (folder / "log").read_text(errors="replace").splitlines()[-1]
    print(f"{name}: {f'a finding; see {folder}/log' if result.returncode else last_line}", flush=True)
    return result.returncode


def build():
    if not (BUILD / "build.ninja").exists():
        sanitizers = [
            "-Db_sanitize=address,undefined",
            "-Db_lundef=false",
            "-Dc_args=-fsanitize=fuzzer-no-link",
        ]
        options = [*sanitizers, "-Ddebug=true", "-Doptimization=1", "-Dcuda=disabled", "-Dtests=enabled"]
        subprocess.run(
            ["meson", "setup", BUILD, ROOT, *options], env={"CC": "clang", **os.environ}, check=True
        )
    targets = {f"tests/formats/fuzz_{target}" for target, _ in RUNS.values()}
    subprocess.run(["ninja", "-C", BUILD, *targets], check=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"by default all of: {' '.join(RUNS)}")
    parser.add_argument("--seconds", type=int, default=600, help="for each run")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    if set(options.names) - set(RUNS):
        parser.error(f"the runs are: {' '.join(RUNS)}")
    names = options.names or list(RUNS)
    build()
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(options.jobs) as pool:
        for name in names:
            corpus = BUILD / "runs" / name / "corpus"
            corpus.mkdir(parents=True, exist_ok=True)
            Path(scratch, name).mkdir()
            write_seeds(name, corpus, Path(scratch, name))
        return any(list(pool.map(lambda name: run(name, Path(scratch, name), options.seconds), names)))


if __name__ == "__main__":
    sys.exit(main())
