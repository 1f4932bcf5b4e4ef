"""Triangles, tetrahedra, prisms and pyramids, alone and in mixed meshes, through every reader and writer."""

from collections import Counter

import h5py
import meshio
import netCDF4
import numpy as np
import pytest
import samples
from model import HEX8, Triangles, ring_of
from samples import write_hdf
from solids import CONES, solids

TRI3, TRI6, TRI10 = (Triangles(degree=degree) for degree in (1, 2, 3))
MIXED3, MIXED6, MIXED10 = (Triangles(degree=degree, mixed=True) for degree in (1, 2, 3))
TET4, TET10, PRISM6, PRISM18, PYRAMID5, PYRAMID14 = map(
    solids, ["tet4", "tet10", "prism6", "prism18", "pyramid5", "pyramid14"]
)
STRAIGHT = solids("hex8", "pyramid5", "tet4", "prism6")
CURVED = solids("hex27", "pyramid14", "tet10", "prism18")
INCOMPLETE = solids("hex20", "pyramid13", "tet10", "prism15", serendipity=True)
ENRICHED = solids("hex27", "pyramid19", "tet15", "prism21")

# What is read of a cell, by its shape and degree.
COMPLETE = {"tet": [4, 10], "prism": [6, 18], "pyramid": [5, 14], "hex": [8, 27]}


def shapes_in(model):
    return (
        model.shapes
        if model.dim == 3
        else ["tri" if len(ring_of(row)) == 3 else "quad" for row in model.rows]
    )


def vtkhdf(path, model, points=None, rows=None, types=None):
    points, rows = model.points3 if points is None else points, rows or model.rows
    datasets = {
        "NumberOfPoints": [len(points)],
        "NumberOfCells": [len(rows)],
        "NumberOfConnectivityIds": [sum(map(len, rows))],
        "Points": points,
        "Connectivity": np.concatenate(rows),
        "Offsets": np.cumsum([0, *map(len, rows)]),
        "Types": types or [samples.VTK_TYPES[model.dim][len(row)] for row in rows],
        "CellData/CellEntityIds": model.cell_tags[: len(rows)],
    }
    write_hdf(path, {f"VTKHDF/{name}": values for name, values in datasets.items()})


MED_TYPES = {
    1: {2: "SE2", 3: "SE3"},
    2: {3: "TR3", 6: "TR6", 4: "QU4", 8: "QU8", 9: "QU9"},
    3: {4: "TE4", 10: "T10", 5: "PY5", 13: "P13", 6: "PE6", 15: "P15", 18: "P18", 8: "HE8", 20: "H20"},
}


def med(path, model):
    """Real files have negative families."""
    groups, datasets = {}, {"NOE/COO": model.points.T.ravel()}
    for dim, tag, rows in model.groups("med"):
        groups.setdefault(MED_TYPES[dim][rows.shape[1]], []).extend([tag, *row] for row in rows + 1)
    for name, rows in groups.items():
        datasets |= {f"MAI/{name}/FAM": np.array(rows)[:, 0], f"MAI/{name}/NOD": np.array(rows).T[1:].ravel()}
    write_hdf(
        path, {f"ENS_MAA/a/0/{name}": rows for name, rows in datasets.items()}, {"ENS_MAA/a@ESP": model.dim}
    )


def exodus(path, model, dim=None, first_edge=1, sets=None, triangle="TRI"):
    """Triangles number their edges from `first_edge`. `sets` replace the tags."""
    names = {
        "tri": triangle,
        "quad": "QUAD",
        "tet": "TETRA",
        "prism": "WEDGE",
        "pyramid": "PYRAMID",
        "hex": "HEX",
    }
    tags, sides, shapes = model.tagged_faces(), {side + 1: [] for side in model.sides}, shapes_in(model)
    for cell, shape in enumerate(shapes):
        for side, face in enumerate(model.sides_of(cell), first_edge if shape == "tri" else 1):
            sides.get(tags.get(frozenset(face)), []).append((cell + 1, side))
    blocks = dict(zip(model.cell_tags.tolist(), shapes, strict=True))
    sides = dict(enumerate(sets, 1)) if sets else sides
    with netCDF4.Dataset(path, "w", format="NETCDF3_CLASSIC") as file:

        def put(name, values, *axes):
            for axis, length in zip(axes, np.shape(values), strict=True):
                if axis not in file.dimensions:
                    file.createDimension(axis, length)
            file.createVariable(name, "f8" if name == "coord" else "i4", axes)[:] = values

        put("coord", model.points3.T[: dim or model.dim], "num_dim", "num_nodes")
        put("eb_prop1", list(blocks), "num_el_blk")
        put("ss_prop1", list(sides), "num_side_sets")
        for k, (tag, shape) in enumerate(blocks.items(), 1):
            put(f"connect{k}", model.cells_with(tag, "exodus") + 1, f"num_el_in_blk{k}", f"num_nod_per_el{k}")
            file[f"connect{k}"].elem_type = names[shape]
        for k, members in sides.items():
            for name, column in zip(("elem", "side"), np.transpose(members), strict=True):
                put(f"{name}_ss{k}", column, f"num_side_ss{k}")


def plex(path, model):
    """Storage version 1. The points are the cells, the faces, the edges and the vertices, as they turn up."""
    cones, numbers, nodes = [None] * len(model.rows), {}, {}
    # At degree 2, an entity's node is the one that lies closest to the mean of its corners.
    used = np.unique(np.concatenate(model.rows))

    def note_node(point, corners):
        if len(corners) == 1 or (model.degree == 2 and len(corners) in (2, 4, 8)):
            distances = np.linalg.norm(model.points[used] - model.points[list(corners)].mean(axis=0), axis=1)
            nodes[point] = used[distances.argmin()]

    def number(ring):
        if frozenset(ring) not in numbers:
            parts = ring_of(ring) if len(ring) > 2 else [(end,) for end in ring if len(ring) == 2]
            cone = list(map(number, parts))
            numbers[frozenset(ring)] = len(cones)
            note_node(len(cones), ring)
            cones.append(cone)
        return numbers[frozenset(ring)]

    for cell, shape in enumerate(shapes_in(model)):
        sides = model.sides_of(cell)
        cones[cell] = [number(sides[k]) for k in CONES.get(shape, range(len(sides)))]
        if shape in ("quad", "hex"):
            note_node(cell, set(np.ravel(sides)))
    datasets = {
        "topology/order": np.arange(len(cones)),
        "topology/cones": list(map(len, cones)),
        "topology/cells": [point for cone in cones for point in cone],
        "geometry/vertices": model.points[[nodes[point] for point in sorted(nodes)]],
    }
    for tag in set(model.cell_tags):
        datasets[f"labels/Cell Sets/{tag}/indices"] = np.flatnonzero(model.cell_tags == tag)
    for face, tag in model.tagged_faces().items():
        datasets.setdefault(f"labels/Face Sets/{tag}/indices", []).append(numbers[face])
    write_hdf(path, datasets, {"topology/cells@cell_dim": model.dim})


def plex_without_faces(path, model, extruded=False):
    rows = model.rows if extruded else [row for tag in model.tags for row in model.cells_with(tag, "petsc")]
    datasets = {
        "topology/order": np.arange(len(rows) + len(model.points)),
        "topology/cones": [*map(len, rows), *[0] * len(model.points)],
        "topology/cells": np.concatenate(rows) + len(rows),
        "geometry/vertices": model.points,
    }
    if extruded:
        datasets["labels/celltype/9/indices"] = np.arange(len(rows))
    write_hdf(path, datasets, {"topology/cells@cell_dim": 3})


def vtkhdf_enriched(path, model, points=None):
    types = {"hex": 29, "pyramid": 37, "tet": 71, "prism": 73}
    vtkhdf(path, model, points, types=[types[shape] for shape in model.shapes])


def from_meshio(path, model, file_format):
    names = {
        2: {3: "triangle", 6: "triangle6", 4: "quad", 9: "quad9"},
        3: {4: "tetra", 10: "tetra10", 5: "pyramid", 14: "pyramid14", 6: "wedge", 18: "wedge18"},
    }[model.dim] | {8: "hexahedron"}
    mixed = len(set(shapes_in(model))) > 1
    blocks = [model.cells_with(tag) for tag in np.unique(model.cell_tags)] if mixed else [model.cells()]
    mesh = meshio.Mesh(model.points3, [(names[rows.shape[1]], rows) for rows in blocks])
    meshio.write(path, mesh, file_format=file_format)


SAMPLES = [
    samples.Sample(writer, model, keeps, options)
    for writer, models, keeps, options in [
        (samples.gmsh, [TRI3, MIXED6, MIXED10, TET4, CURVED, INCOMPLETE], samples.TAGS, {}),
        (samples.gmsh, [STRAIGHT], samples.TAGS, {"byte_order": ">", "scattered": True}),
        (samples.gmsh, [MIXED3, CURVED], samples.TAGS, {"version": 2.2}),
        (samples.xdmf_mixed, [MIXED3, MIXED6, STRAIGHT, INCOMPLETE, PRISM18], samples.TAGS, {}),
        (samples.xdmf_tag_grids, [TRI10, TET10], samples.TAGS, {}),
        (samples.bare_dolfinx, [TRI3, TRI6, TET4, TET10], samples.TAGS, {}),
        (samples.plain, [TRI6, TRI10, TET4, TET10, PRISM6, PRISM18, PYRAMID5, PYRAMID14], "", {}),
        (samples.plain, [solids("prism15"), solids("pyramid13")], "", {}),
        (samples.plain, map(solids, ["tet14", "tet15", "pyramid18", "prism21"]), "", {}),
        (samples.plex_viz, [TRI3, TET4], "", {}),
        (plex, [TRI3, MIXED6, TET4, PRISM6, PYRAMID5, CURVED], samples.TAGS, {}),
        (plex_without_faces, [STRAIGHT], "", {}),
        (plex_without_faces, [PRISM6], "", {"extruded": True}),
        (vtkhdf, [MIXED6, MIXED10, STRAIGHT, INCOMPLETE, PRISM18], "cells", {}),
        (vtkhdf_enriched, [ENRICHED], "cells", {}),
        (med, [MIXED6, TET10, PRISM18, solids("pyramid13", serendipity=True)], samples.TAGS, {}),
        (exodus, [MIXED6, TET4, PRISM6, PYRAMID5, CURVED, INCOMPLETE, ENRICHED], samples.TAGS, {}),
        (
            exodus,
            map(solids, ["tet8", "tet11", "tet14", "prism16", "prism20", "pyramid18"]),
            samples.TAGS,
            {},
        ),
        (exodus, [TRI3], samples.TAGS, {"dim": 3}),
        (exodus, [TRI3], samples.TAGS, {"dim": 3, "first_edge": 3}),
        (from_meshio, [MIXED6, TET10, PRISM6], "", {"file_format": "gmsh22"}),
        (from_meshio, [TRI6, STRAIGHT, TET10], "", {"file_format": "xdmf"}),
        (from_meshio, [TRI6, MIXED3, TET10], "", {"file_format": "med"}),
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


def completed(model):
    if model.dim == 2:
        return model
    return solids(*(f"{shape}{COMPLETE[shape][model.degree - 1]}" for shape, _ in model.kinds))


def written_nodes(sumac, path):
    """The arrays of the XDMF that the file converts to, as meshio reads it."""
    sumac.text("convert", path, path.with_name("out.xdmf"))
    mesh = meshio.read(path.with_name("out.xdmf"))
    arrays = {name: np.concatenate(blocks) for name, blocks in mesh.cell_data.items()}
    nodes = np.concatenate(
        list(arrays.get("sumac_nodes", [row for block in mesh.cells for row in block.data]))
    )
    return arrays | {"nodes": mesh.points[nodes[nodes >= 0]]}


@pytest.mark.parametrize("sample", SAMPLES, ids=str)
def test_nodes_and_tags_are_those_of_the_model(sumac, path, request, sample):
    if sample.writer is exodus:
        request.getfixturevalue("needs_netcdf")
    model, found = completed(sample.model), written_nodes(sumac, sample.write(path))
    expected = model.points[np.concatenate(model.rows)]
    is_completed = len(expected) > sum(map(len, sample.model.rows)) or "prism16" in str(sample.model)
    np.testing.assert_allclose(found["nodes"], expected, rtol=1e-14 * is_completed)
    if "cells" in sample.keeps:
        assert found["cell_tags"].tolist() == model.cell_tags.tolist()
    if "faces" in sample.keeps:
        assert found["sumac_side_tags"].tolist() == model.side_tags()


@pytest.mark.parametrize("model", [TET4, PRISM6, PYRAMID5], ids=str)
def test_the_models_boundary_meets_every_side(model):
    assert np.any(model.side_tags(), axis=0).all()


@pytest.mark.parametrize("model", [TRI6, TRI10, MIXED3, MIXED6, TET10, PYRAMID14, STRAIGHT, CURVED], ids=str)
def test_what_is_written_is_read_back_and_meshio_opens_it(sumac, path, model):
    samples.gmsh(path, model)
    named = b'\n%d 2 "' % (model.dim - 1)
    text = (
        path.read_bytes().replace(b" 1 4 0\n", b" 2 4 0 0\n").replace(named, named.replace(b' 2 "', b' 0 "'))
    )
    path.write_bytes(text)
    before, direct = written(sumac, path), written_nodes(sumac, path)
    assert before["sumac_more_tags"].any()
    # A pyramid above degree 1 is a collapsed hexahedron in VTKHDF.
    sizes = [27 if (model.dim, len(row)) == (3, 14) else len(row) for row in model.rows]
    assert before["types"].tolist() == [samples.VTK_TYPES[model.dim][size] for size in sizes]
    np.testing.assert_equal(written_nodes(sumac, path.with_name("out.vtkhdf")), direct)
    np.testing.assert_equal(written(sumac, path.with_name("out.xdmf")), before)
    np.testing.assert_equal(written(sumac, path.with_name("out.h5")), before)


def flat_points(model):
    return np.indices([n * model.steps + 1 for n in model.shape]).reshape(3, -1).T / model.steps


@pytest.mark.parametrize("model", [ENRICHED, *map(solids, ["tet14", "prism21", "pyramid19"])], ids=str)
def test_middle_nodes_bend_their_triangles(sumac, path, model):
    """A flat triangle of area A whose middle moves outward by d adds 9 A d / 20. Inner ones add nothing."""
    flat, volume, random = flat_points(model), len(model.kinds), np.random.default_rng(1)
    is_middle = (2 * flat % 1 > 0).any(axis=1, keepdims=True)
    points = flat + is_middle * random.uniform(-0.005, 0.005, flat.shape)
    for ring in (ring for _, ring in model.boundary() if len(ring) == 3):
        normal, bulge = np.cross(*ring[1:] - ring[0]), random.uniform(0.01, 0.03)  # of length 2 A = 1
        points[model.numbers(ring.mean(axis=0))] = ring.mean(axis=0) + bulge * normal
        volume += 9 / 40 * bulge
    vtkhdf_enriched(path, model, points + np.array([30, -20, 10]))
    info = sumac.json("info", path)
    assert (info["geometry_degree"], info["volume"]) == (4, pytest.approx(volume, rel=1e-12))
    before = written_nodes(sumac, path)
    written(sumac, path)
    np.testing.assert_equal(written_nodes(sumac, path.with_name("out.vtkhdf")), before)


def test_a_layer_of_prisms_may_bulge_by_more_than_its_thickness(sumac, path):
    model = solids("prism21")
    flat = flat_points(model)
    is_middle = (2 * flat[:, 1:] % 1 > 0).any(axis=1)
    vtkhdf_enriched(path, model, flat * [0.01, 1, 1] + np.outer(is_middle, [0.05, 0, 0]))
    info = sumac.json("info", path)
    assert (info["geometry_degree"], info["volume"]) == (4, pytest.approx(0.03, rel=1e-12))


def test_quadratic_prisms_without_the_middles_of_their_faces_are_refused_in_plex(sumac, path):
    plex(path, PRISM18)
    with h5py.File(path, "a") as file:
        on_edges = np.count_nonzero(file["topology/cones"][()] <= 2)
        file["geometry/vertices"] = file.pop("geometry/vertices")[:on_edges]
    assert "no nodes inside quadrilaterals" in sumac.refusal("info", path)


def test_a_mixed_mesh_from_med_is_mirrored_whole(sumac, path):
    med(path, INCOMPLETE)
    info = sumac.json("info", path)
    assert info["volume"] == pytest.approx(INCOMPLETE.volume, rel=1e-12)
    assert (info["turned_cells"], info["completed_cells"]) == (12, 6)
    assert info["boundary_tags"] == Counter(map(str, INCOMPLETE.tagged_faces().values()))


def test_straight_tetrahedra_beside_quadratic_cells_are_read_back(sumac, path):
    model = solids("hex20", "pyramid13", "tet4", "prism15")
    vtkhdf(path, model, flat_points(model))
    before = written_nodes(sumac, path)
    assert np.count_nonzero(before["sumac_nodes"] >= 0) == 27 + 3 * 14 + 6 * 4 + 2 * 18
    written(sumac, path)
    np.testing.assert_equal(written_nodes(sumac, path.with_name("out.vtkhdf")), before)


@pytest.mark.parametrize(
    "damage", [lambda nodes: nodes[:-1], lambda nodes: nodes[::-1]], ids=["short", "another mesh's"]
)
def test_pyramids_that_do_not_fit_their_hexahedra_are_refused(sumac, path, damage):
    samples.gmsh(path, PYRAMID14)
    written(sumac, path)
    with h5py.File(path.with_name("out.vtkhdf"), "a") as file:
        file["sumac/pyramids"] = damage(file.pop("sumac/pyramids")[()])
    assert "/sumac/pyramids" in sumac.refusal("info", path.with_name("out.vtkhdf"))


@pytest.mark.parametrize(
    ("rows", "types", "words"),
    [
        ([TET10.rows[0], TET10.rows[1][:4]], [24, 10], "tetrahedra of degrees 2 and 1 are mixed"),
        ([TET10.rows[0]], [78], "save these Bezier cells as Lagrange cells"),
        ([PRISM18.rows[0]], [80], "save these Bezier cells as Lagrange cells"),
        ([PRISM18.rows[0][:12]], [31], "prisms (wedges) of 12 nodes"),
        ([TET4.rows[0], PRISM18.rows[0][:12]], [10, 16], "1 tetrahedra and 1 polyhedra, but polyhedra"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_solids_is_refused(sumac, path, rows, types, words):
    vtkhdf(path, TET10, rows=rows, types=types)
    assert words in sumac.refusal("info", path)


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
    return [(k, number) for k, edge in enumerate(edges, 1) if (edge in TRI3.tagged_faces()) == on_boundary]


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
