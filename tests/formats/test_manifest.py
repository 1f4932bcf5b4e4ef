"""The conformance samples' optional values, which show that inner nodes and tags are in the right places."""

import json
import os
from collections import Counter
from functools import reduce
from pathlib import Path

import numpy as np
import pytest
from model import node_places
from numpy.polynomial import legendre

FOLDER = Path(__file__).resolve().parents[3] / "shared" / "formats"
GAUSS = legendre.leggauss(12)


def entries():
    if os.environ.get("SUMAC_TEST_FULL") != "1" or not FOLDER.exists():
        reason = "it needs ./dev test --full, and ../shared/formats"
        return [pytest.param(None, marks=pytest.mark.skip(reason=reason))]
    manifest = json.loads((FOLDER / "manifest.json").read_text())
    return [pytest.param(entry, id=entry["file"]) for entry in manifest if "extra" in entry]


def jacobians(nodes, degree, rules):
    """[cells][points][coordinate][axis] on [-1, 1]^dim with a rule for each axis, and the points' weights."""
    dim = len(rules)
    shapes = np.linalg.inv(legendre.legvander(np.linspace(-1, 1, degree + 1), degree))
    grid = nodes[:, np.lexsort(node_places("vtk", dim, degree).T[::-1])]
    columns = []
    for axis in range(dim):
        tables = [
            legendre.legval(x, legendre.legder(shapes, int(a == axis))).T for a, (x, _) in enumerate(rules)
        ]
        columns.append(reduce(np.kron, tables) @ grid)
    return np.stack(columns, axis=-1), reduce(np.kron, [weights for _, weights in rules])


def tagged_areas(mesh, dim, degree):
    areas = Counter()
    for side in range(2 * dim):
        end = (np.array([side % 2 * 2.0 - 1]), np.ones(1))
        full, weights = jacobians(mesh.nodes, degree, [end if a == side // 2 else GAUSS for a in range(dim)])
        tangents = np.delete(full, side // 2, axis=-1)
        for tag, area in zip(
            mesh.side_tags[:, side],
            np.sqrt(np.linalg.det(tangents.swapaxes(2, 3) @ tangents)) @ weights,
            strict=True,
        ):
            areas[str(tag)] += area
    return areas


@pytest.mark.parametrize("entry", entries())
def test_extra_values(sumac, converted, request, entry):
    if entry["format"].startswith("exodus"):
        request.getfixturevalue("needs_netcdf")
    info, mesh = sumac.json("info", FOLDER / entry["file"]), converted(FOLDER / entry["file"])
    dim, degree = info["dim"], info["geometry_degree"]
    full, weights = jacobians(mesh.nodes, degree, [GAUSS] * dim)
    found = {
        "nodes_per_cell": {2: 8, 3: 20}[dim] if info["completed_cells"] else mesh.nodes.shape[1],
        "negative_cells": info["turned_cells"],
        "interior_face_tags": info["interior_face_tags"],
        "jacobian_norm": ((full**2).sum(axis=(2, 3)) @ weights).sum(),
    }
    if tags := entry["extra"].get("boundary_tag_areas"):
        areas = tagged_areas(mesh, dim, degree)
        found["boundary_tag_areas"] = {tag: areas[tag] for tag in tags}
    for key, value in entry["extra"].items():
        assert found[key] == pytest.approx(value, rel=1e-10), key
