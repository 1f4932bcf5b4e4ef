"""Triangles, alone and beside quadrilaterals, through every reader and writer."""

import h5py
import meshio
import netCDF4
import numpy as np
import pytest
import samples
from model import HEX8, Triangles
from samples import write_hdf

TRI3, TRI6, TRI10 = (Triangles(degree=degree) for degree in (1, 2, 3))
MIXED3, MIXED6, MIXED10 = (Triangles(degree=degree, mixed=True) for degree in (1, 2, 3))


def ring_of(row):
    """The edges round a cell, each by its two corners."""
    corners = list(row[: 3 if len(row) in (3, 6, 7, 10) else 4])
    return list(zip(corners, corners[1:] + corners[:1], strict=True))


def tagged_edges(model):
    return {frozenset(face[:2]): tag for face, tag in zip(*model.all_faces(), strict=True)}


def vtkhdf(path, model, points=None, rows=None, types=None):
    points, rows = model.points3 if points is None else points, rows or model.rows
    datasets = {
        "NumberOfPoints": [len(points)],
        "NumberOfCells": [len(rows)],
        "NumberOfConnectivityIds": [sum(map(len, rows))],
        "Points": points,
        "Connectivity": np.concatenate(rows),
        "Offsets": np.cumsum([0, *map(len, rows)]),
        "Types": types or [samples.VTK_TYPES[2][len(row)] for row in rows],
        "CellData/CellEntityIds": model.cell_tags[: len(rows)],
    }
    write_hdf(path, {f"VTKHDF/{name}": values for name, values in datasets.items()})


def med(path, model):
    """Real files have negative families."""
    groups, datasets = {}, {"NOE/COO": model.points.T.ravel()}
    for dim, tag, rows in samples.groups_of(model, "med"):
        kind = "SE" if dim == 1 else "TR" if len(ring_of(rows[0])) == 3 else "QU"
        groups.setdefault(f"{kind}{rows.shape[1]}", []).extend([tag, *row] for row in rows + 1)
    for name, rows in groups.items():
        datasets |= {f"MAI/{name}/FAM": np.array(rows)[:, 0], f"MAI/{name}/NOD": np.array(rows).T[1:].ravel()}
    write_hdf(path, {f"ENS_MAA/a/0/{name}": rows for name, rows in datasets.items()}, {"ENS_MAA/a@ESP": 2})


def exodus(path, model, dim=2, first_edge=1, sets=None, triangle="TRI"):
    """Quadrilaterals number their edges from 1, and triangles from `first_edge`. `sets` replace the tags."""
    tags, sides = tagged_edges(model), {tag: [] for tag in (1, 2, 3, 4)}
    for cell, row in enumerate(model.rows, 1):
        for side, edge in enumerate(ring_of(row), first_edge if len(ring_of(row)) == 3 else 1):
            sides.get(tags.get(frozenset(edge)), []).append((cell, side))
    sides = dict(enumerate(sets, 1)) if sets else sides
    with netCDF4.Dataset(path, "w", format="NETCDF3_CLASSIC") as file:

        def put(name, values, *axes):
            for axis, length in zip(axes, np.shape(values), strict=True):
                if axis not in file.dimensions:
                    file.createDimension(axis, length)
            file.createVariable(name, "f8" if name == "coord" else "i4", axes)[:] = values

        put("coord", model.points3.T[:dim], "num_dim", "num_nodes")
        put("eb_prop1", [10, 20], "num_el_blk")
        put("ss_prop1", list(sides), "num_side_sets")
        for k, rows in enumerate(map(model.cells_with, (10, 20)), 1):
            put(f"connect{k}", rows + 1, f"num_el_in_blk{k}", f"num_nod_per_el{k}")
            file[f"connect{k}"].elem_type = triangle if len(ring_of(rows[0])) == 3 else "QUAD"
        for k, members in sides.items():
            for name, column in zip(("elem", "side"), np.transpose(members), strict=True):
                put(f"{name}_ss{k}", column, f"num_side_ss{k}")


def plex(path, model):
    """Storage version 1. The points are the cells, the vertices and the edges, each with its node, if any."""
    cells = [(ring_of(row), row) for row in model.rows]
    vertices = sorted({edge[0] for ring, _ in cells for edge in ring})
    edges = {
        frozenset(edge): row[len(ring) + k] if model.degree == 2 else None
        for ring, row in cells
        for k, edge in enumerate(ring)
    }
    number = {point: len(cells) + i for i, point in enumerate([*vertices, *edges])}
    cones = [[number[frozenset(edge)] for edge in ring] for ring, _ in cells]
    cones += [[]] * len(vertices) + [[number[end] for end in edge] for edge in edges]
    nodes = [row[8] for _, row in cells if len(row) == 9] + vertices
    datasets = {
        "topology/order": np.arange(len(cones)),
        "topology/cones": list(map(len, cones)),
        "topology/cells": [point for cone in cones for point in cone],
        "geometry/vertices": model.points[nodes + [node for node in edges.values() if node is not None]],
    }
    for tag in (10, 20):
        datasets[f"labels/Cell Sets/{tag}/indices"] = np.flatnonzero(model.cell_tags == tag)
    for edge, tag in tagged_edges(model).items():
        datasets.setdefault(f"labels/Face Sets/{tag}/indices", []).append(number[edge])
    write_hdf(path, datasets, {"topology/cells@cell_dim": 2})


def from_meshio(path, model, file_format):
    names = {3: "triangle", 6: "triangle6", 4: "quad", 9: "quad9"}
    blocks = [model.cells_with(10), model.cells_with(20)] if model.mixed else [model.cells()]
    mesh = meshio.Mesh(model.points3, [(names[rows.shape[1]], rows) for rows in blocks])
    meshio.write(path, mesh, file_format=file_format)


SAMPLES = [
    samples.Sample(writer, model, keeps, options)
    for writer, models, keeps, options in [
        (samples.gmsh, [TRI3, MIXED6, MIXED10], samples.TAGS, {}),
        (samples.gmsh, [MIXED3], samples.TAGS, {"version": 2.2}),
        (samples.xdmf_mixed, [MIXED3, MIXED6], samples.TAGS, {}),
        (samples.xdmf_tag_grids, [TRI10], samples.TAGS, {}),
        (samples.bare_dolfinx, [TRI3, TRI6], samples.TAGS, {}),
        (samples.plain, [TRI6, TRI10], "", {}),
        (samples.plex_viz, [TRI3], "", {}),
        (plex, [TRI3, MIXED6], samples.TAGS, {}),
        (vtkhdf, [MIXED6, MIXED10], "cells", {}),
        (med, [MIXED6], samples.TAGS, {}),
        (exodus, [MIXED6], samples.TAGS, {}),
        (exodus, [TRI3], samples.TAGS, {"dim": 3}),
        (exodus, [TRI3], samples.TAGS, {"dim": 3, "first_edge": 3}),
        (from_meshio, [MIXED6], "", {"file_format": "gmsh22"}),
        (from_meshio, [TRI6], "", {"file_format": "xdmf"}),
        (from_meshio, [TRI6, MIXED3], "", {"file_format": "med"}),
    ]
    for model in models
]


def written(sumac, path):
    """The arrays of the VTKHDF that the file converts to."""
    sumac.text("convert", path, path.with_name("out.vtkhdf"))
    with h5py.File(path.with_name("out.vtkhdf")) as file:
        grid = file["VTKHDF"]
        arrays = {name: values[()] for name, values in grid.get("CellData", {}).items()}
        return arrays | {"nodes": grid["Points"][()][grid["Connectivity"][()]], "types": grid["Types"][()]}


def side_tags(model):
    """A triangle's side k is opposite corner k. A quadrilateral's are x-, x+, y- and y+."""
    tags = tagged_edges(model)
    rings = [[tags.get(frozenset(edge), 0) for edge in ring_of(row)] for row in model.rows]
    padding = [0] * model.mixed
    return [[r[1], r[2], r[0], *padding] if len(r) == 3 else [r[3], r[1], r[0], r[2]] for r in rings]


@pytest.mark.parametrize("sample", SAMPLES, ids=str)
def test_nodes_and_tags_are_those_of_the_model(sumac, path, request, sample):
    if sample.writer is exodus:
        request.getfixturevalue("needs_netcdf")
    model, found = sample.model, written(sumac, sample.write(path))
    np.testing.assert_array_equal(found["nodes"], model.points3[np.concatenate(model.rows)])
    assert found["types"].tolist() == [samples.VTK_TYPES[2][len(row)] for row in model.rows]
    if "cells" in sample.keeps:
        assert found["cell_tags"].tolist() == model.cell_tags.tolist()
    if "faces" in sample.keeps:
        assert found["sumac_side_tags"].tolist() == side_tags(model)


@pytest.mark.parametrize("model", [TRI6, TRI10, MIXED3, MIXED6], ids=str)
def test_what_is_written_is_read_back_and_meshio_opens_it(sumac, path, model):
    samples.gmsh(path, model)
    path.write_bytes(path.read_bytes().replace(b" 1 4 0\n", b" 2 4 0 0\n").replace(b'\n1 2 "', b'\n1 0 "'))
    before = written(sumac, path)
    assert before["sumac_more_tags"].any()
    sumac.text("convert", path.with_name("out.vtkhdf"), path.with_name("out.xdmf"))
    np.testing.assert_equal(written(sumac, path.with_name("out.xdmf")), before)
    mesh = meshio.read(path.with_name("out.xdmf"))
    rows = [row for block in mesh.cell_data.get("sumac_nodes", [c.data for c in mesh.cells]) for row in block]
    nodes = np.concatenate(rows)
    np.testing.assert_array_equal(mesh.points[nodes[nodes >= 0]], before["nodes"][:, :2])


def test_straight_triangles_beside_curved_quadrilaterals_are_read_back(sumac, path):
    points = MIXED6.points3.copy()
    points[MIXED6.cells_with(10)[:, 5]] = points[MIXED6.cells_with(10)[:, 1:3]].mean(axis=1)
    rows = [*MIXED6.cells_with(20)[:, :3], *MIXED6.cells_with(10)]
    vtkhdf(path, MIXED6, points, rows)
    before = written(sumac, path)
    np.testing.assert_array_equal(before["nodes"], points[np.concatenate(rows)])
    sumac.text("convert", path, path.with_name("out.xdmf"))
    np.testing.assert_equal(written(sumac, path.with_name("out.xdmf")), before)


@pytest.mark.parametrize("shift", [-0.01, 0.01], ids=["gap", "overlap"])
def test_a_curved_edge_on_a_straight_triangle_is_refused(sumac, path, shift):
    points, quadrilaterals = MIXED6.points3.copy(), MIXED6.cells_with(10)
    points[quadrilaterals[:, 5]] = points[quadrilaterals[:, 1:3]].mean(axis=1)
    points[quadrilaterals[1, 5], 0] += shift
    vtkhdf(path, MIXED6, points, [*MIXED6.cells_with(20)[:, :3], *quadrilaterals])
    message = sumac.refusal("info", path)
    assert "cell 9 near" in message
    assert "a gap or an overlap" in message


def tri3_sides(number, on_boundary):
    """The cells whose edge `number`, counted from 1, lies on the boundary or inside."""
    edges = [frozenset(ring_of(row)[number - 1]) for row in TRI3.rows]
    return [(k, number) for k, edge in enumerate(edges, 1) if (edge in tagged_edges(TRI3)) == on_boundary]


@pytest.mark.usefixtures("needs_netcdf")
@pytest.mark.parametrize(
    "sets",
    [[tri3_sides(3, True)], [tri3_sides(1, False)], [tri3_sides(1, False), tri3_sides(3, True)]],
    ids=["only side 3", "a shell's face", "a shell's face and its first edge"],
)
def test_exodus_sides_that_fit_both_numberings_are_refused_until_the_file_settles_it(sumac, path, sets):
    exodus(path, TRI3, dim=3, sets=sets)
    message = sumac.refusal("info", path)
    assert "ambiguous" in message
    assert "TRISHELL" in message
    for settled, first_edge in ({"dim": 2}, 1), ({"dim": 3, "triangle": "TRISHELL"}, 3):
        exodus(path, TRI3, sets=sets, **settled)
        edges = [side for members in sets for _, side in members if side >= first_edge]
        assert sumac.json("info", path)["unmatched_faces"] == sum(map(len, sets)) - len(edges)


@pytest.mark.usefixtures("needs_netcdf")
@pytest.mark.parametrize(
    "sets",
    [[tri3_sides(1, True), tri3_sides(3, True)], [tri3_sides(2, True)], [[*tri3_sides(1, False), (1, 3)]]],
    ids=["on the boundary", "on the boundary without side 3", "in one set"],
)
def test_exodus_sides_count_from_one_where_the_sets_show_it(sumac, path, sets):
    exodus(path, TRI3, dim=2, sets=sets)
    expected = written(sumac, path)
    assert expected["sumac_side_tags"].any()
    exodus(path, TRI3, dim=3, sets=sets)
    np.testing.assert_equal(written(sumac, path), expected)


def test_the_middle_node_of_seven_is_counted_as_unused(sumac, path):
    middles = TRI6.points3[TRI6.cells()].mean(axis=1)
    rows = [[*row, len(TRI6.points) + k] for k, row in enumerate(TRI6.rows)]
    vtkhdf(path, TRI6, np.concatenate([TRI6.points3, middles]), rows, [34] * len(rows))
    info = sumac.json("info", path)
    assert (info["unused_points"], info["volume"]) == (len(rows), pytest.approx(TRI6.volume, rel=1e-13))


def test_tagged_triangles_on_hexahedra_are_counted(sumac, path):
    groups = [(2, 7, HEX8.faces(0)[:, :3] + 1), (3, 20, HEX8.cells() + 1)]
    sections = samples.gmsh4_sections(dict(enumerate(HEX8.points.tolist(), 1)), groups, "")
    text = "".join(f"${name}\n{body.decode()}$End{name}\n" for name, body in sections.items())
    path.write_text("$MeshFormat\n4.1 0 8\n$EndMeshFormat\n" + text)
    info = sumac.json("info", path)
    assert (info["cells"], info["unmatched_faces"], info["boundary_tags"]) == (12, 4, {})


@pytest.mark.parametrize(
    ("rows", "types", "words"),
    [
        ([TRI6.rows[0], TRI6.rows[1][:3]], [22, 5], "degrees 2 and 1 are mixed"),
        ([TRI6.rows[0][:5]], [69], "triangles of 5 nodes"),
        ([TRI6.rows[0]], [76], "Bezier triangles are not supported"),
        ([TRI6.rows[0], TRI6.rows[1][:5]], [22, 7], "1 triangles and 1 polygons, but polygons"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_cells_is_refused(sumac, path, rows, types, words):
    vtkhdf(path, TRI6, rows=rows, types=types)
    assert words in sumac.refusal("info", path)


def test_a_triangle_has_no_fourth_side(sumac, path):
    vtkhdf(path, MIXED3)
    with h5py.File(path, "a") as file:
        file["VTKHDF/CellData/sumac_side_tags"] = [[0, 0, 0, 1]] * len(MIXED3.rows)
    assert "side 3" in sumac.refusal("info", path)
