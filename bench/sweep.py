#!/usr/bin/env python3
"""Time the CEED benchmark problems with `sumac bench`, over meshes, forms of geometry, degrees and sizes.

Prints a table, and writes the results with the hardware and versions. Lists are separated by commas.
"""

import argparse
import json
import math
import os
import platform
import shlex
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timezone
from pathlib import Path

import results
from cases import BOX_OPTIONS, CELLS_FOR_ONE, PROBLEMS, STANDARD, Case, Mesh, plan
from results import Row

ROOT = Path(__file__).resolve().parents[1]
# Keys of a report that the environment holds once.
SAME_FOR_ALL = ("backend", "backend_note", "device", "precision")


class ProgramError(Exception):
    pass


def list_of(*choices: str) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        words = text.lower().split(",")
        if not set(words) <= set(choices):
            raise argparse.ArgumentTypeError(f"choose among {','.join(choices)}")
        return words

    return parse


def degree_list(text: str) -> list[int]:
    ranges = [part.split("-", 1) for part in text.split(",")]
    if not all(1 <= int(ends[0]) <= int(ends[-1]) <= 15 for ends in ranges):
        raise argparse.ArgumentTypeError("degrees rise from 1 to 15")
    return [degree for ends in ranges for degree in range(int(ends[0]), int(ends[-1]) + 1)]


def size_list(text: str) -> list[str]:
    sizes = text.split(",")
    if not all(size == STANDARD or 1 <= float(size) < math.inf for size in sizes):
        raise argparse.ArgumentTypeError("a size is a positive number of unknowns")
    return sizes


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--problems", type=list_of(*PROBLEMS), default=PROBLEMS, help="default: bp1 to bp6")
    add("--degrees", type=degree_list, default="1-8", help="such as 2,4 or 1-8 (the default)")
    add("--sizes", type=size_list, help=f"unknowns, or {STANDARD}; default: 1e5,1e6, and {STANDARD} on a GPU")
    add("--meshes", default="box,affine,tets,data", help="box (perturbed), affine, tets, data or files")
    add("--geometry", type=list_of("auto", "stored"), default="auto,stored", help="default: auto,stored")
    add("--backend", default="auto", help="auto, cpu, cuda[:N] or kokkos[:portable]")
    add("--precision", choices=("float64", "float32"), default="float64")
    add("--seconds", type=float, default=0.2, help="to measure each case; default: 0.2")
    add("--megabytes", type=int, default=1000, help="of the copy that gives the memory limit; default: 1000")
    add("--peer", type=Path, help=f"CSV with the columns {','.join(results.PEER_COLUMNS)}[,shape]")
    add("--output", type=Path, default=ROOT / "build/bench.json", help=".json or .csv; default: %(default)s")
    add("--sumac", default=ROOT / "build/sumac", help="the program; default: %(default)s")
    add("--list", action="store_true", help="print the commands, and time nothing")
    options = parser.parse_args()
    if options.output.suffix not in (".json", ".csv"):
        parser.error("--output must end in .json or .csv")
    return options


def run_program(options: argparse.Namespace, *arguments: str, env: Mapping[str, str] | None = None) -> Row:
    command = [options.sumac, *arguments, "--json"]
    run = subprocess.run(
        command, env=env, capture_output=True, encoding="utf-8", errors="replace", check=False
    )
    if run.returncode:
        raise ProgramError(run.stderr.strip() or f"sumac ended with status {run.returncode}")
    report: Row = json.loads(run.stdout)
    return report


def bench_arguments(options: argparse.Namespace, case: Case, seconds: float) -> list[str]:
    common = [f"--backend={options.backend}", f"--precision={options.precision}", f"--seconds={seconds}"]
    return ["bench", *case.arguments(), *common]


def find_meshes(options: argparse.Namespace) -> list[Mesh]:
    meshes = []
    for word in options.meshes.split(","):
        if word in BOX_OPTIONS:
            meshes.append(Mesh(word))
            continue
        for path in sorted((ROOT / "data").glob("*.xdmf")) if word == "data" else [Path(word).absolute()]:
            info = run_program(options, "info", str(path))
            cells = sum(n / CELLS_FOR_ONE.get(shape, 1) for shape, n in info["cell_types"].items())
            meshes.append(Mesh(path.name, path, info["dim"], cells))
    return meshes


def output_of(*command: str) -> str:
    """Empty if the tool is missing or fails."""
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return ""


def describe_environment(options: argparse.Namespace) -> Row:
    devices = run_program(options, "devices")
    copy = run_program(
        options, "bandwidth", f"--backend={options.backend}", f"--megabytes={options.megabytes}"
    )
    driver = output_of("nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader")
    return {
        "date": datetime.now(timezone.utc).isoformat(timespec="seconds"),
        "version": devices["version"],
        "commit": output_of("git", "-C", str(ROOT), "describe", "--always", "--dirty"),
        "system": platform.platform(),
        "cpu": devices["devices"][0]["description"],
        "gpu_driver": driver.partition("\n")[0],
        "backend": copy["backend"],
        "device": copy["device"],
        "precision": options.precision,
        "copy_gbytes": copy["gbytes"],
    }


def measure(options: argparse.Namespace, case: Case, seconds: float) -> Row:
    row: Row = {"mesh": case.mesh.name, "form": case.form, "problem": case.problem, "degree": case.degree}
    try:
        report = run_program(options, *bench_arguments(options, case, seconds))
    except ProgramError as error:
        return row | {"error": str(error)}
    if not report["dofs"]:
        return row | {"error": "the mesh has no cells"}
    return row | {key: value for key, value in report.items() if key not in SAME_FOR_ALL}


def compile_kernels(options: argparse.Namespace, cases: Sequence[Case]) -> None:
    """Fills the kernel cache on all cores. A case that fails here does so again, and is reported then."""
    small = list(dict.fromkeys(case.smallest() for case in cases))
    print(f"compiling the kernels of {len(small)} cases", file=sys.stderr, flush=True)

    def warm(case: Case, sums: str) -> None:
        with suppress(ProgramError):
            run_program(
                options, *bench_arguments(options, case, 0.001), env=os.environ | {"SUMAC_CUDA_SUMS": sums}
            )

    # Small and large meshes differ in how they sum, and so in their kernels.
    with ThreadPoolExecutor(min(16, len(os.sched_getaffinity(0)))) as pool:
        for sums in ("patches", "colored", "deferred"):
            list(pool.map(warm, small, [sums] * len(small)))


def sweep(options: argparse.Namespace, cases: Sequence[Case], environment: Row, peers: list[Row]) -> bool:
    rows: dict[Case, Row] = {}
    print(results.TABLE_HEAD, flush=True)
    for case in cases:
        twin = rows.get(replace(case, form="auto"), {})
        if twin.get("geometry") == "stored":
            continue
        row = rows[case] = measure(options, case, options.seconds)
        if "energy" in row and "energy" in twin:
            tolerance = 1e-10 if options.precision == "float64" else 1e-4
            if not math.isclose(row["energy"], twin["energy"], rel_tol=tolerance):
                row["error"] = (
                    f"x.Ax is {row['energy']}, but {twin['energy']} with {twin['geometry']} geometry"
                )
        if "error" not in row:
            row["limit_gdofs"] = environment["copy_gbytes"] / row["bytes_per_dof"]
            if peer := results.peer_of(row, peers):
                row |= {"peer": peer["name"], "peer_gdofs": peer["gdofs"]}
        print(results.table_line(row), flush=True)
        results.write(options.output, environment, list(rows.values()))
    print("", *results.comparisons(list(rows.values())), f"results: {options.output}", sep="\n")
    return all("error" not in row for row in rows.values())


def main(options: argparse.Namespace) -> bool:
    peers = results.read_peer(options.peer) if options.peer else []
    meshes = find_meshes(options)
    environment = describe_environment(options)
    on_gpu = environment["backend"] == "cuda"
    sizes = options.sizes or ["1e5", "1e6", *([STANDARD] if on_gpu else [])]
    cases = plan(meshes, sorted(options.geometry), options.problems, options.degrees, sizes)
    if options.list:
        for case in cases:
            print(shlex.join([str(options.sumac), *bench_arguments(options, case, options.seconds)]))
        return True

    options.output.parent.mkdir(parents=True, exist_ok=True)
    print(f"sumac {environment['version']} {environment['commit']} on {environment['device']}")
    print(f"{options.precision}; a copy moves {environment['copy_gbytes']:.0f} GB/s\n")
    if on_gpu:
        compile_kernels(options, cases)
    return sweep(options, cases, environment, peers)


if __name__ == "__main__":
    try:
        sys.exit(0 if main(parse_options()) else 1)
    except (OSError, ValueError, ProgramError) as failure:
        sys.exit(f"sweep: {failure}")
