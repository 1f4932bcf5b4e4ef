"""Writes a model in each format, as the format's specification and its usual writers have it."""

import itertools
import struct
from dataclasses import dataclass, field
from functools import partial

import h5py
import netCDF4
import numpy as np
from model import CELL_NAMES, FACE_NAMES, HEX8, HEX20, HEX27, HEX64, QUAD4, QUAD8, QUAD9, QUAD16

# By dimension and number of nodes.
GMSH_TYPES = {
    1: {2: 1, 3: 8, 4: 26},
    2: {4: 3, 8: 16, 9: 10, 16: 36, 3: 2, 6: 9, 10: 21},
    3: {8: 5, 20: 17, 27: 12, 64: 92, 4: 4, 10: 11, 6: 6, 15: 18, 18: 13, 5: 7, 13: 19, 14: 14},
}
VTK_TYPES = {
    1: {2: 3, 3: 21, 4: 68},
    2: {4: 9, 8: 23, 9: 28, 16: 70, 3: 5, 6: 22, 10: 69},
    3: {8: 12, 20: 25, 27: 29, 64: 72, 4: 10, 10: 24, 6: 13, 15: 26, 18: 32, 21: 73, 5: 14, 13: 27, 19: 37},
}
XDMF_CODES = {
    1: {2: [2, 2], 3: [34]},
    2: {4: [5], 8: [37], 9: [35], 3: [4], 6: [36]},
    3: {8: [9], 20: [48], 27: [50], 4: [6], 10: [38], 6: [8], 15: [40], 18: [41], 5: [7], 13: [39]},
}


def write_hdf(path, datasets, attributes=None, **options):
    """An attribute's key is "object@name"."""
    with h5py.File(path, "w") as file:
        for name, values in datasets.items():
            file.create_dataset(name, data=values, **options)
        for key, value in (attributes or {}).items():
            owner, name = key.split("@")
            (file[owner] if owner in file else file.create_group(owner)).attrs[name] = value


def gmsh_row(byte_order, types, *values):
    """A line of text or, with a byte order, binary data."""
    if byte_order:
        return struct.pack(byte_order + types, *values)
    return " ".join(map(str, values)).encode() + b"\n"


def gmsh2_sections(points, groups, byte_order):
    row = partial(gmsh_row, byte_order)
    nodes = b"%d\n" % len(points) + b"".join(row("iddd", tag, *x) for tag, x in points.items())
    elements, numbers = b"%d\n" % sum(len(group[2]) for group in groups), itertools.count(1)
    for dim, tag, rows in groups:
        kind = GMSH_TYPES[dim][rows.shape[1]]
        elements += row("iii", kind, len(rows), 2) if byte_order else b""
        for element in rows:
            values = [next(numbers), *([] if byte_order else [kind, 2]), tag, 99, *element]
            elements += row("i" * len(values), *values)
    return {"Nodes": nodes, "Elements": elements}


def gmsh4_sections(points, groups, byte_order):
    row = partial(gmsh_row, byte_order)
    entities = row("4Q", *(sum(group[0] == dim for group in groups) for dim in range(4)))
    entities += b"".join(row("i6dQiQ", tag + 50, *[0.0] * 6, 1, tag, 0) for _, tag, _ in groups)
    nodes = row("4Q", 1, len(points), min(points), max(points)) + row(
        "iiiQ", groups[-1][0], 70, 0, len(points)
    )
    nodes += b"".join(row("Q", tag) for tag in points) + b"".join(row("3d", *x) for x in points.values())
    total, numbers = sum(len(group[2]) for group in groups), itertools.count(1)
    elements = row("4Q", len(groups), total, 1, total)
    for dim, tag, rows in groups:
        elements += row("iiiQ", dim, tag + 50, GMSH_TYPES[dim][rows.shape[1]], len(rows))
        elements += b"".join(row(f"{1 + len(element)}Q", next(numbers), *element) for element in rows)
    return {"Entities": entities, "Nodes": nodes, "Elements": elements}


def gmsh(path, model, version=4.1, byte_order="", scattered=False):
    tags = np.arange(len(model.points)) + 1
    tags = tags * 7919 % 10007 if scattered else tags
    names = [f'{model.dim - 1} {tag} "{name}"' for tag, name in FACE_NAMES.items()]
    names += [f'{model.dim} {tag} "{name}"' for tag, name in CELL_NAMES.items()]
    sections = {
        "MeshFormat": f"{version} {int(bool(byte_order))} 8\n".encode()
        + (gmsh_row(byte_order, "i", 1) if byte_order else b""),
        "PhysicalNames": "\n".join([str(len(names)), *names]).encode(),
    }
    points = dict(zip(tags.tolist(), model.points3.tolist(), strict=True))
    groups = [(dim, tag, tags[rows]) for dim, tag, rows in model.groups("gmsh")]
    sections |= (gmsh2_sections if version < 3 else gmsh4_sections)(points, groups, byte_order)
    path.write_bytes(
        b"".join(
            b"$%s\n%s\n$End%s\n" % (name.encode(), body, name.encode()) for name, body in sections.items()
        )
    )


def data_item(values):
    values = np.asarray(values)
    kind = "Float" if values.dtype.kind == "f" else "Int"
    text = "\n".join(" ".join(map(repr, row)) for row in values.reshape(len(values), -1).tolist())
    return (
        f'<DataItem DataType="{kind}" Dimensions="{" ".join(map(str, values.shape))}">\n{text}\n</DataItem>'
    )


def xdmf_type(dim, nodes):
    if dim == 1:
        return "Polyline" if nodes == 2 else f"Edge_{nodes}"
    if dim == 2 and nodes in (3, 6, 10):
        return "Triangle" if nodes == 3 else f"Triangle_{nodes}"
    for name, counts in {"Tetrahedron": (4, 10), "Wedge": (6, 15, 18), "Pyramid": (5, 13)}.items():
        if dim == 3 and nodes in counts:
            return name if nodes == counts[0] else f"{name}_{nodes}"
    return ("Quadrilateral" if dim == 2 else "Hexahedron") + ("" if nodes == 2**dim else f"_{nodes}")


def xdmf_document(content, prolog=""):
    root = '<Xdmf Version="3.0" xmlns:xi="http://www.w3.org/2001/XInclude">'
    return f'<?xml version="1.0"?>\n{prolog}{root}\n<Domain>\n{content}\n</Domain>\n</Xdmf>\n'


def xdmf_grid(model, name="mesh", more=""):
    return f"""<Grid Name="{name}">
<Topology TopologyType="{xdmf_type(model.dim, model.cells().shape[1])}">{data_item(model.cells())}</Topology>
<Geometry GeometryType="{"XYZ"[: model.dim]}">{data_item(model.points)}</Geometry>{more}</Grid>"""


def mixed_topology(model):
    groups = model.groups("vtk")
    stream = [[*XDMF_CODES[dim][len(row)], *row] for dim, _, rows in groups for row in rows]
    return np.concatenate(stream), np.concatenate([[tag] * len(rows) for _, tag, rows in groups])


def xdmf_mixed(path, model):
    stream, tags = mixed_topology(model)
    path.write_text(
        xdmf_document(f"""<Grid><Geometry Type="XYZ">{data_item(model.points3)}</Geometry>
<Topology Type="Mixed">{data_item(stream)}</Topology>
<Attribute Name="gmsh:geometrical" Center="Cell">{data_item(tags + 1)}</Attribute>
<Attribute Name="gmsh:physical" Center="Cell">{data_item(tags)}</Attribute></Grid>""")
    )


def tag_sets(model):
    """As DOLFINx has them: the cells are listed again, in another order."""
    return {
        "regions": (model.dim, model.cells()[::-1], model.cell_tags[::-1]),
        "facets": (model.dim - 1, *map(np.array, model.all_faces())),
    }


def xdmf_tag_grids(path, model):
    grids = [
        f"""<Grid Name="{name}"><xi:include xpointer="xpointer(/Xdmf/Domain/Grid[@Name='mesh']/Geometry)"/>
<Topology TopologyType="{xdmf_type(dim, rows.shape[1])}" NumberOfElements="{len(rows)}">
{data_item(rows)}</Topology>
<Attribute Name="{name}" Center="Cell">{data_item(tags[:, None])}</Attribute></Grid>"""
        for name, (dim, rows, tags) in tag_sets(model).items()
    ]
    path.write_text(xdmf_document("\n".join([xdmf_grid(model), *grids])))


def xdmf_references(path, model):
    """As PETSc writes it."""
    write_hdf(
        path.with_name("heavy.h5"), {"geometry/vertices": model.points, "viz/topology/cells": model.cells()}
    )
    items = "".join(
        f'<DataItem Name="{name}" Format="HDF" Dimensions="{rows} {columns}">\n'
        f" &HeavyData;:/{group}/{name}\n</DataItem>"
        for group, name, (rows, columns) in [
            ("geometry", "vertices", model.points.shape),
            ("viz/topology", "cells", model.cells().shape),
        ]
    )
    grid = f"""<Grid Name="TimeSeries" GridType="Collection" CollectionType="Temporal">
<Grid GridType="Uniform">
<Topology TopologyType="{xdmf_type(model.dim, 2**model.dim)}">
<DataItem Reference="XML">/Xdmf/Domain/DataItem[@Name="cells"]</DataItem></Topology>
<Geometry GeometryType="{"XYZ"[: model.dim]}">
<DataItem Reference="/Xdmf/Domain/DataItem[1]"/></Geometry></Grid></Grid>"""
    path.write_text(
        xdmf_document(items + grid, '<!DOCTYPE Xdmf SYSTEM "Xdmf.dtd" [<!ENTITY HeavyData "heavy.h5">]>\n')
    )


def xdmf_binary(path, model):
    """Each coordinate has an array of its own, and the nodes count from 1."""
    path.with_name("heavy.bin").write_bytes(
        model.points.T.astype(">f8").tobytes() + (model.cells() + 1).astype(">u2").tobytes()
    )
    n, item = (
        len(model.points),
        '<DataItem Format="Binary" Endian="Big" Seek="{}" Dimensions="{}" {}>heavy.bin</DataItem>',
    )
    columns = "".join(item.format(8 * n * a, n, 'Precision="8"') for a in range(model.dim))
    cells = item.format(8 * n * model.dim, model.cells().size, 'NumberType="UInt" Precision="2"')
    path.write_text(
        xdmf_document(f"""<Grid><Geometry GeometryType="{"_".join("XYZ"[: model.dim])}">{columns}</Geometry>
<Topology TopologyType="{xdmf_type(model.dim, 2**model.dim)}" BaseOffset="1">{cells}</Topology></Grid>""")
    )


def partitions(model, count):
    """Each one's cells, its points, and the cells' nodes among those."""
    for cells in np.array_split(np.arange(len(model.origins)), count):
        used, nodes = np.unique(model.cells()[cells], return_inverse=True)
        yield cells, model.points3[used], nodes.reshape(len(cells), -1)


def xdmf_collection(path, model):
    grids = "".join(
        f"""<Grid><Topology TopologyType="{xdmf_type(model.dim, nodes.shape[1])}">
{data_item(nodes)}</Topology>
<Geometry>{data_item(points)}</Geometry>
<Attribute Name="region" Center="Cell">{data_item(model.cell_tags[cells])}</Attribute></Grid>"""
        for cells, points, nodes in partitions(model, 2)
    )
    path.write_text(xdmf_document(f'<Grid GridType="Collection" CollectionType="Spatial">{grids}</Grid>'))


def plain(path, model, base=0, transposed=False):
    turn = np.transpose if transposed else np.asarray
    write_hdf(path, {"points": turn(model.points), "cells": turn(model.cells() + base)})


def bare_meshio(path, model):
    write_hdf(path, {"data0": model.points3, "data1": mixed_topology(model)[0]}, compression="gzip")


def bare_dolfinx(path, model):
    datasets = {"Mesh/domain/geometry": model.points, "Mesh/domain/topology": model.cells()}
    for name, (_, rows, tags) in tag_sets(model).items():
        datasets |= {f"MeshTags/{name}/topology": rows, f"MeshTags/{name}/Values": tags[:, None]}
    write_hdf(path, datasets)


def vtkhdf_grid(model, parts, group="VTKHDF"):
    cells, points, nodes = zip(*parts, strict=True)
    width = nodes[0].shape[1]
    datasets = {
        "NumberOfPoints": list(map(len, points)),
        "NumberOfCells": list(map(len, cells)),
        "NumberOfConnectivityIds": [rows.size for rows in nodes],
        "Points": np.concatenate(points),
        "Connectivity": np.concatenate(nodes).ravel(),
        "Offsets": np.concatenate([np.arange(len(rows) + 1) * width for rows in nodes]),
        "Types": np.full(sum(map(len, cells)), VTK_TYPES[model.dim][width], "u1"),
        "CellData/CellEntityIds": model.cell_tags[np.concatenate(cells)],
    }
    return {f"{group}/{name}": values for name, values in datasets.items()}


def vtkhdf(path, model, parts=1, as_blocks=False):
    pieces = list(partitions(model, parts))
    grids = (
        {f"VTKHDF/Block{i}": [piece] for i, piece in enumerate(pieces)} if as_blocks else {"VTKHDF": pieces}
    )
    datasets, attributes = {}, {"VTKHDF@Version": [2, 2], "VTKHDF@Type": np.bytes_("MultiBlockDataSet")}
    for group, members in grids.items():
        datasets |= vtkhdf_grid(model, members, group)
        attributes[f"{group}@Type"] = np.bytes_("UnstructuredGrid")
    write_hdf(path, datasets, attributes)


def med(path, model, families=None):
    """A family's number is the negative of a tag."""
    mesh = "ENS_MAA/part"
    step = f"{mesh}/-0000000000000000001-0000000000000000001"
    datasets = {f"{step}/NOE/COO": model.points.T.ravel()}
    attributes = {f"{mesh}@ESP": model.dim, f"{mesh}@TYP": 0, f"{step}/NOE/COO@NBR": len(model.points)}
    for dim, (rows, tags) in {
        model.dim: (model.cells("med"), model.cell_tags),
        model.dim - 1: model.all_faces(),
    }.items():
        nodes = rows.shape[1]
        group = f"{step}/MAI/{('SE', 'QU', 'HE' if nodes == 8 else 'H')[dim - 1]}{nodes}"
        datasets |= {f"{group}/NOD": rows.T.ravel() + 1, f"{group}/FAM": -tags}
        attributes[f"{group}/NOD@NBR"] = len(rows)
    for tag, groups in (families or {tag: [name] for tag, name in (FACE_NAMES | CELL_NAMES).items()}).items():
        family = f"FAS/part/ELEME/FAM_{tag}"
        datasets[f"{family}/GRO/NOM"] = np.array([list(name.encode().ljust(80)) for name in groups], "u1")
        attributes[f"{family}@NUM"] = -tag
    write_hdf(path, datasets, attributes)


def exodus(path, model, container="NETCDF3_CLASSIC", shell=False):
    """The block between the two that have cells is empty."""
    sides = np.array([4, 2, 1, 3, 5, 6]) + 2 * shell
    with netCDF4.Dataset(path, "w", format=container) as file:

        def put(name, values, *axes):
            values = np.asarray(values)
            for axis, length in zip(axes, values.shape, strict=True):
                if axis not in file.dimensions:
                    file.createDimension(axis, length)
            file.createVariable(name, "i4" if values.dtype.kind == "i" else values.dtype, axes)[:] = values

        def put_ids(prefix, axis, ids, names):
            put(f"{prefix}_prop1", ids, axis)
            put(
                f"{prefix}_names",
                np.array([names.get(i, "").encode() for i in ids], "S33")[:, None].view("S1"),
                axis,
                "len_name",
            )

        if shell:
            file.createDimension("num_dim", 3)
            for axis, column in zip("xyz", model.points3.T, strict=True):
                put(f"coord{axis}", column, "num_nodes")
        else:
            put("coord", model.points.T, "num_dim", "num_nodes")
        put_ids("eb", "num_el_blk", [10, 15, 20], CELL_NAMES)
        for k, tag in ((1, 10), (3, 20)):
            rows = model.cells("exodus")[model.cell_tags == tag]
            put(f"connect{k}", rows + 1, f"num_el_in_blk{k}", f"num_nod_per_el{k}")
            file[f"connect{k}"].elem_type = ("SHELL" if shell else ("quad", "HEX")[model.dim - 2]) + str(
                rows.shape[1]
            )
        put_ids("ss", "num_side_sets", [side + 1 for side in model.sides], FACE_NAMES)
        for side in model.sides:
            cells = model.cells_on(side)
            put(f"elem_ss{side + 1}", cells + 1, f"num_side_ss{side + 1}")
            put(f"side_ss{side + 1}", np.full(len(cells), sides[side]), f"num_side_ss{side + 1}")


class Plex:
    """A point is its centre in a grid of half cells, so its depth is its number of odd coordinates."""

    def __init__(self, model):
        self.model = model
        centres = list(itertools.product(*(range(2 * n + 1) for n in model.shape)))
        self.strata = [
            [c for c in centres if sum(x % 2 for x in c) == depth] for depth in range(model.dim + 1)
        ]
        self.permutation = [model.dim, 0, *range(model.dim - 1, 0, -1)]
        self.points = [point for depth in self.permutation for point in self.strata[depth]]
        self.number = {point: i for i, point in enumerate(self.points)}

    @staticmethod
    def cone(point):
        axes = [a for a, x in enumerate(point) if x % 2]
        sides = [[], [0, 1], [2, 1, 3, 0], [4, 5, 2, 3, 1, 0]][len(axes)]
        return [
            tuple(x + (a == axes[s // 2]) * (2 * (s % 2) - 1) for a, x in enumerate(point)) for s in sides
        ]

    def flat_topology(self):
        order = self.points[::-1]
        return {
            "topology/order": [self.number[point] for point in order],
            "topology/cones": [len(self.cone(point)) for point in order],
            "topology/cells": [self.number[side] for point in order for side in self.cone(point)],
        }

    def stratified_topology(self):
        datasets = {"topology/permutation": self.permutation}
        for depth, points in enumerate(self.strata):
            cones = [self.strata[depth - 1].index(side) for point in points for side in self.cone(point)]
            datasets[f"topology/strata/{depth}/cone_sizes"] = [len(self.cone(point)) for point in points]
            datasets[f"topology/strata/{depth}/cones"] = np.array(cones, int)
        return datasets

    def coordinates(self):
        nodes, dim = (self.points if self.model.degree == 2 else self.strata[0])[::-1], self.model.dim
        return {
            "dms/coordinateDM/order": [self.number[point] for point in nodes],
            "dms/coordinateDM/section/atlasDof": [dim] * len(nodes),
            "dms/coordinateDM/section/atlasOff": dim * np.arange(len(nodes)),
            "dms/coordinateDM/vecs/coordinates/coordinates": self.model.warp(np.array(nodes) / 2).ravel(),
        }

    def labels(self):
        model = self.model
        datasets = {
            f"labels/Cell Sets/{tag}/indices": np.flatnonzero(model.cell_tags == tag) for tag in (10, 20)
        }
        for side in model.sides:
            end = side % 2 * 2 * model.shape[side // 2]
            datasets[f"labels/Face Sets/{side + 1}/indices"] = [
                i for point, i in self.number.items() if point[side // 2] == end
            ]
        return datasets


def plex(path, model, version=1, as_runs=False):
    graph = Plex(model)
    datasets = (graph.stratified_topology() if version == 3 else graph.flat_topology()) | graph.labels()
    datasets |= {"geometry/vertices": model.points} if version == 1 else graph.coordinates()
    attributes = {("topology" if version == 3 else "topology/cells") + "@cell_dim": model.dim}
    for name in [name for name in datasets if as_runs and name.endswith("cone_sizes")]:
        datasets[name] = [[len(datasets[name]), 0, datasets[name][0]]]
        attributes[f"{name}@compressed"] = 1
    root = "" if version == 1 else "topologies/part/"
    write_hdf(
        path, *({root + name: value for name, value in items.items()} for items in (datasets, attributes))
    )


def plex_viz(path, model):
    write_hdf(
        path,
        {"geometry/vertices": model.points, "viz/topology/cells": model.cells()},
        {"viz/topology/cells@cell_dim": model.dim},
    )


@dataclass
class Sample:
    """`keeps` says which of cell tags, face tags and names the file has."""

    writer: object
    model: object
    keeps: str
    options: dict = field(default_factory=dict)

    def __str__(self):
        words = [
            f"{key}={value}".replace("<", "little").replace(">", "big") for key, value in self.options.items()
        ]
        return "-".join([self.writer.__name__, str(self.model), *words])

    def write(self, path):
        self.writer(path, self.model, **self.options)
        return path


LINEAR, QUADRATIC = [HEX8, QUAD4], [HEX20, HEX27, QUAD8, QUAD9]
MODELS = [*LINEAR, *QUADRATIC, HEX64, QUAD16]
ALL, TAGS = "cells faces names", "cells faces"
SAMPLES = [
    Sample(writer, model, keeps, options)
    for writer, models, keeps, options in [
        (gmsh, MODELS, ALL, {}),
        (gmsh, [HEX27, QUAD4], ALL, {"version": 2.2, "scattered": True}),
        *((gmsh, LINEAR, ALL, {"version": v, "byte_order": order}) for v in (2.2, 4.1) for order in "<>"),
        (gmsh, [HEX8], ALL, {"scattered": True}),
        (xdmf_mixed, LINEAR + QUADRATIC, TAGS, {}),
        (xdmf_tag_grids, [*LINEAR, HEX27, QUAD9, HEX64], TAGS, {}),
        (xdmf_references, LINEAR, "", {}),
        (xdmf_binary, LINEAR, "", {}),
        (xdmf_collection, [HEX27, QUAD4], "cells", {}),
        (plain, MODELS, "", {}),
        (plain, LINEAR, "", {"base": 1, "transposed": True}),
        (bare_meshio, LINEAR, "", {}),
        (bare_dolfinx, [*LINEAR, HEX27, QUAD16], TAGS, {}),
        (vtkhdf, MODELS, "cells", {}),
        (vtkhdf, [HEX27, QUAD4], "cells", {"parts": 3}),
        (vtkhdf, LINEAR, "cells", {"parts": 2, "as_blocks": True}),
        (med, LINEAR + QUADRATIC, ALL, {}),
        (exodus, LINEAR + QUADRATIC, ALL, {}),
        (exodus, [QUAD4], ALL, {"shell": True}),
        *(
            (exodus, [HEX8], ALL, {"container": name})
            for name in ("NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA", "NETCDF4")
        ),
        (plex_viz, LINEAR, "", {}),
        (plex, LINEAR, TAGS, {}),
        *((plex, [*LINEAR, HEX27, QUAD9], TAGS, {"version": v}) for v in (2, 3)),
        (plex, [HEX8], TAGS, {"version": 3, "as_runs": True}),
    ]
    for model in models
]
