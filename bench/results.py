"""A sweep's results and a peer's: their files, their table and their ratios."""

import csv
import json
import math
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from cases import AFFINE_BOX, PERTURBED_BOX, SIMPLEX_BOX

Row = dict[str, Any]

PEER_COLUMNS: dict[str, Callable[[str], Any]] = {
    "name": str,
    "problem": str.lower,
    "degree": int,
    "dofs": float,
    "gdofs": float,
}
# What a peer's optional column `shape` must say for each of our boxes.
PEER_SHAPES = {PERTURBED_BOX: "tensor", AFFINE_BOX: "tensor", SIMPLEX_BOX: "simplex"}
# Runs count as the same size if their unknowns differ by no more than this factor.
SAME_SIZE = 1.3

TABLE_ROW = "{:<14} {:<11} {:<7} {:>2} {:>12} {:>8} {:>7} {:>8} {:>8} {:>7}"
TABLE_HEAD = TABLE_ROW.format(
    "mesh", "geometry", "problem", "p", "unknowns", "GDoF/s", "spread", "of limit", "setup/s", "x peer"
)


def write(path: Path, environment: Row, rows: Sequence[Row]) -> None:
    """Replaces the file in one step, so that a sweep which is cut short leaves whole results."""
    partial = path.with_name(path.name + ".partial")
    with partial.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            flat = [environment | row for row in rows]
            table = csv.DictWriter(file, list(dict.fromkeys(key for row in flat for key in row)))
            table.writeheader()
            table.writerows(flat)
        else:
            json.dump({"environment": environment, "results": rows}, file, indent=1)
            file.write("\n")
    partial.replace(path)


def read(paths: Sequence[Path]) -> tuple[Row, list[Row]]:
    """The first file's environment, and the cases of all that did not fail."""
    environments, rows = [], []
    for path in paths:
        try:
            content = json.loads(path.read_text(encoding="utf-8"))
            environments.append(content["environment"])
            rows += [row for row in content["results"] if "error" not in row]
            if any(environments[0][key] != environments[-1][key] for key in ("device", "precision")):
                raise ValueError(f"{path}: its device or precision is not that of {paths[0]}")
        except (json.JSONDecodeError, UnicodeDecodeError, KeyError, TypeError):
            raise ValueError(f"{path}: this is not the JSON output of sweep.py") from None
    return environments[0], rows


def read_peer(path: Path) -> list[Row]:
    """Raises ValueError, naming the file and the line, unless it is CSV with the PEER_COLUMNS."""
    rows = []
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        table = csv.DictReader(file, restval="", skipinitialspace=True)
        if not set(PEER_COLUMNS) <= set(table.fieldnames or ()):
            raise ValueError(f"{path}: the first line must name the columns {','.join(PEER_COLUMNS)}")
        for line in table:
            try:
                row: Row = {column: kind(line[column].strip()) for column, kind in PEER_COLUMNS.items()}
                if None in line or not all(0 < row[key] < math.inf for key in ("dofs", "gdofs")):
                    raise ValueError("expected one value a column, and positive dofs and gdofs")
                row["shape"] = line.get("shape", "").strip() or "tensor"
                if row["shape"] not in PEER_SHAPES.values():
                    raise ValueError("the shape is tensor or simplex")
            except ValueError as error:
                raise ValueError(f"{path}:{table.line_num}: {error}") from None
            rows.append(row)
    return rows


def size_distance(a: Row, b: Row) -> float:
    return abs(math.log(a["dofs"] / b["dofs"]))


def peer_of(row: Row, peers: Sequence[Row]) -> Row | None:
    """The fastest of the peers' runs of the same problem and degree on a box of that shape and size."""
    case = (row["problem"], row["degree"], PEER_SHAPES.get(row["mesh"]))
    alike = [peer for peer in peers if (peer["problem"], peer["degree"], peer["shape"]) == case]
    near = [peer for peer in alike if size_distance(peer, row) <= math.log(SAME_SIZE)]
    return max(near, key=lambda peer: peer["gdofs"], default=None)


def table_line(row: Row) -> str:
    if "error" in row:
        return f"{row['mesh']:<14} {row['form']:<11} {row['problem']:<7} {row['degree']:>2} {row['error']}"
    return TABLE_ROW.format(
        row["mesh"],
        row["geometry"],
        row["problem"],
        row["degree"],
        f"{row['dofs']:,}",
        f"{row['gdofs']:#.4g}",
        f"{(row['gdofs_max'] - row['gdofs_min']) / row['gdofs']:.1%}",
        f"{row['gdofs'] / row['limit_gdofs']:.0%}",
        f"{row['setup_seconds']:.2f}",
        f"{row['gdofs'] / row['peer_gdofs']:.2f}" if "peer_gdofs" in row else "",
    ).rstrip()


def comparisons(rows: Sequence[Row]) -> Iterator[str]:
    """A line for each mesh and form of geometry that has runs beside a peer's."""
    groups = defaultdict(list)
    for row in rows:
        if "peer_gdofs" in row:
            groups[row["mesh"], row["geometry"]].append((row["gdofs"] / row["peer_gdofs"], row))
    for (mesh, geometry), group in groups.items():
        mean = statistics.geometric_mean(ratio for ratio, _ in group)
        least, worst = min(group, key=lambda pair: pair[0])
        yield (
            f"{mesh}, {geometry}: {mean:.2f} times the peer's rate in the geometric mean of {len(group)} "
            f"cases; the worst is {least:.2f}, for {worst['problem']} at p = {worst['degree']}"
        )
