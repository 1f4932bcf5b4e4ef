#!/usr/bin/env python3
"""Plot the JSON results of sweep.py: the rate against the degree and against the size. Needs matplotlib.

Each figure has one panel for each problem. Dotted lines are the memory limits: the measured bandwidth of a
copy, over the bytes that an apply must move.
"""

import argparse
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import results
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from results import Row

TITLES = {
    "bp1": "BP1: mass",
    "bp2": "BP2: vector mass",
    "bp3": "BP3: Laplace",
    "bp4": "BP4: vector Laplace",
    "bp5": "BP5: Laplace, p + 1 points",
    "bp6": "BP6: vector Laplace, p + 1 points",
}
# Names of files and peers are plain text, and the same results give the same file.
STYLE = {"text.parse_math": False, "svg.hashsalt": "sumac", "svg.fonttype": "none"}

Selection = Callable[[list[Row]], list[Row]]


def series_name(row: Row) -> str:
    if "name" not in row:
        return f"{row['mesh']}, {row['geometry']}"
    return str(row["name"]) + (", tets" if row["shape"] == "simplex" else "")


def largest_of_each_degree(rows: list[Row]) -> list[Row]:
    by_degree = {row["degree"]: row for row in sorted(rows, key=lambda row: row["dofs"])}
    return [by_degree[degree] for degree in sorted(by_degree)]


def sizes_at(degree: int) -> Selection:
    return lambda rows: sorted((row for row in rows if row["degree"] == degree), key=lambda row: row["dofs"])


def series_styles(rows: Sequence[Row]) -> dict[str, Row]:
    own = dict.fromkeys(series_name(row) for row in rows if "name" not in row)
    peers = dict.fromkeys(series_name(row) for row in rows if "name" in row)
    styles: dict[str, Row] = {}
    for k, name in enumerate(own):
        styles[name] = {"color": f"C{k % 10}", "marker": "oD"[k // 10 % 2]}
    for k, name in enumerate(peers):
        styles[name] = {"color": "black", "marker": "s^vx"[k % 4], "linestyle": "--"}
    return styles


def draw_panel(axes: Axes, rows: Sequence[Row], key: str, select: Selection, styles: dict[str, Row]) -> None:
    series = defaultdict(list)
    for row in rows:
        series[series_name(row)].append(row)
    highest = 0.0
    limits = []
    for name, members in series.items():
        points = select(members)
        x = [point[key] for point in points]
        rates = [point["gdofs"] for point in points]
        highest = max([highest, *rates])
        axes.plot(x, rates, markersize=4, **styles[name])
        if points and "limit_gdofs" in points[0]:
            color = styles[name]["color"]
            slowest, fastest = ([point[end] for point in points] for end in ("gdofs_min", "gdofs_max"))
            axes.fill_between(x, slowest, fastest, color=color, alpha=0.2, linewidth=0)
            limits.append([point["limit_gdofs"] for point in points])
            axes.plot(x, limits[-1], ":", color=color, marker="_")
    # The lowest limit always shows. Those far above every rate would only flatten the curves.
    top = max(1.5 * highest, 1.1 * min(map(max, limits), default=0))
    axes.set_ylim(0, min(axes.get_ylim()[1], top) or 1)
    axes.grid(alpha=0.3)
    if key == "dofs":
        axes.set(xscale="log", xlabel="unknowns")
        axes.xaxis.set_major_formatter(lambda value, _: f"{value:.0e}".replace("e+0", "e"))
        axes.tick_params(axis="x", which="minor", labelbottom=False)
    else:
        axes.set(xticks=sorted({row["degree"] for row in rows}), xlabel="degree")


def draw(rows: Sequence[Row], key: str, select: Selection, title: str) -> Figure:
    problems = sorted({row["problem"] for row in rows}, key=lambda name: (int(name[-1]) % 2 == 0, name))
    columns = min(len(problems), 3)
    lines = -(-len(problems) // columns)
    figure = Figure(figsize=(max(3.8 * columns, 7), 3.2 * lines + 1.2), layout="constrained")
    styles = series_styles(rows)
    for place, problem in enumerate(problems):
        axes = figure.add_subplot(lines, columns, place + 1, title=TITLES[problem], ylabel="GDoF/s")
        draw_panel(axes, [row for row in rows if row["problem"] == problem], key, select, styles)
    handles = [Line2D([], [], markersize=4, **style) for style in styles.values()]
    handles.append(Line2D([], [], color="gray", linestyle=":"))
    figure.legend(handles, [*styles, "memory limit"], loc="outside lower center", ncols=max(columns, 2) + 1)
    figure.suptitle(title)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, nargs="+", help="JSON files of sweeps on one device")
    parser.add_argument("--peer", type=Path, help="CSV, as for sweep.py")
    parser.add_argument("--degree", type=int, default=4, help="of the plot against the size; default: 4")
    parser.add_argument("--meshes", help="plot only these, by their names in the table")
    parser.add_argument("--output", default="build/bench", help="start of the files' names: %(default)s")
    parser.add_argument("--format", choices=("svg", "png", "pdf"), default="svg")
    options = parser.parse_args()

    environment, rows = results.read(options.results)
    rows = [row for row in rows if not options.meshes or row["mesh"] in options.meshes.split(",")]
    if not any(row["degree"] == options.degree for row in rows):
        raise ValueError(
            f"there are no results of degree {options.degree} to plot; see --degree and --meshes"
        )
    problems = {row["problem"] for row in rows}
    peers = results.read_peer(options.peer) if options.peer else []
    rows += [peer for peer in peers if peer["problem"] in problems]

    where = f"{environment['device']}, {environment['precision']}"
    with rc_context(STYLE):
        figures = {
            "degree": draw(
                rows, "degree", largest_of_each_degree, f"{where}\nthe largest size of each degree"
            ),
            "size": draw(rows, "dofs", sizes_at(options.degree), f"{where}\ndegree {options.degree}"),
        }
        for name, figure in figures.items():
            path = f"{options.output}-{name}.{options.format}"
            figure.savefig(path, metadata={"Date": None} if options.format == "svg" else None)
            print(path)


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError) as failure:
        sys.exit(f"plot: {failure}")
