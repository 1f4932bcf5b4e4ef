"""Write scipy_cases.txt to standard output: sparse matrices, and what SciPy computes from them.

Each line is a name, a count and that many numbers. The inputs are exact in float32.
"""

import io

import numpy as np
import scipy.io
import scipy.sparse
import scipy.sparse.linalg

# Rows, columns, and the most entries in a row. Columns come in any order and may repeat.
SHAPES = [
    (7, 5, 4),
    (12, 12, 6),
    (9, 70, 50),
    (45, 6, 3),
    (1, 9, 6),
    (9, 1, 1),
    (6, 6, 0),
    (0, 4, 0),
    (4, 0, 0),
]


def show(name: str, numbers: object) -> None:
    flat = np.ravel(np.asarray(numbers, dtype=float))
    print(name, len(flat), *(f"{number:.17g}" for number in flat))


def show_case(rows: int, columns: int, most: int) -> None:
    random = np.random.default_rng([rows, columns])
    counts = random.integers(min(most, 1), most + 1, rows)
    counts[2::3] = 0
    offsets = np.concatenate([[0], np.cumsum(counts)])
    indices = random.integers(0, max(columns, 1), offsets[-1])
    values, v, u = (random.integers(-999, 1000, count) / 64 for count in (offsets[-1], columns, rows))
    for name, numbers in {
        "shape": [rows, columns],
        "offsets": offsets,
        "indices": indices,
        "values": values,
        "v": v,
        "u": u,
    }.items():
        show(name, numbers)

    a = scipy.sparse.csr_array((values, indices, offsets), shape=(rows, columns))
    a.sum_duplicates()
    show("offsets", a.indptr)
    show("indices", a.indices)
    show("values", a.data)
    show("Av", a @ v)
    show("2Av-3u", 2 * (a @ v) - 3 * u)
    show("Atu", a.T @ u)
    show("Atu+v", a.T @ u + v)
    show("u-Av", u - a @ v)
    show("|u-Av|", np.linalg.norm(u - a @ v))
    show("uAv", u @ (a @ v))
    show("vAv", [v @ (a @ v)] if rows == columns else [])
    show("diagonal", np.pad(a.diagonal(), (0, max(rows - columns, 0))))
    show("norms", [scipy.sparse.linalg.norm(a, kind) if a.nnz else 0 for kind in ("fro", 1, np.inf)])
    market = io.BytesIO()
    scipy.io.mmwrite(market, a, symmetry="general")
    lines = market.getvalue().decode().splitlines()
    show("market", [word for line in lines if not line.startswith("%") for word in line.split()])
    scaled = a * -2.5 / 7
    show("scaled_Av", scaled @ v)
    show("scaled_Atu", scaled.T @ u)


if __name__ == "__main__":
    show("cases", len(SHAPES))
    for shape in SHAPES:
        show_case(*shape)
