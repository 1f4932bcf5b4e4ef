"""Files as tools and people really save them."""

import codecs
import re
import shutil

import h5py
import netCDF4
import numpy as np
import pytest
import samples
from model import HEX8, HEX27, QUAD4
from samples import data_item, write_hdf, xdmf_document, xdmf_grid

TEXT_CHANGES = {
    "windows_line_ends": lambda text: text.replace(b"\n", b"\r\n"),
    "carriage_returns": lambda text: text.replace(b"\n", b"\r"),
    "byte_order_mark": lambda text: codecs.BOM_UTF8 + text,
    "blank_lines": lambda text: b"\n \n" + text.replace(b"\n", b"\n\n"),
    "tabs": lambda text: re.sub(rb"(?<=\d) (?=[-\d\"])", b"\t", text),
    "trailing_blanks": lambda text: text.replace(b"\n", b" \t\n"),
    "no_last_line_end": lambda text: text.rstrip(),
}


@pytest.mark.parametrize("change", TEXT_CHANGES)
@pytest.mark.parametrize(
    "sample",
    [samples.Sample(samples.gmsh, HEX8, "", {"version": version}) for version in (2.2, 4.1)]
    + [samples.Sample(writer, HEX8, "") for writer in (samples.xdmf_tag_grids, samples.xdmf_references)],
    ids=str,
)
def test_untidy_text_gives_the_same_mesh(sumac, path, sample, change):
    clean = sumac.json("info", sample.write(path))
    path.write_bytes(TEXT_CHANGES[change](path.read_bytes()))
    assert sumac.json("info", path) == clean


@pytest.mark.parametrize("change", [str.upper, str.lower])
def test_xdmf_type_names_may_have_any_case(sumac, path, change):
    samples.xdmf_tag_grids(path, HEX27)
    clean = sumac.json("info", path)
    path.write_text(
        re.sub(r'(?:(?<=Type=)|(?<=Center=))"\w+"', lambda name: change(name[0]), path.read_text())
    )
    assert sumac.json("info", path) == clean


def test_xdmf_may_be_utf16(sumac, path):
    path.write_text(xdmf_document(xdmf_grid(HEX8)), encoding="utf-16")
    assert sumac.json("info", path)["volume"] == pytest.approx(HEX8.volume)


def test_inline_tags_need_no_type(sumac, path):
    samples.xdmf_tag_grids(path, HEX8)
    path.write_text(path.read_text().replace('DataType="Int" ', ""))
    assert sumac.json("info", path)["cell_tags"] == {"10": 4, "20": 8}


@pytest.mark.parametrize("writer", [samples.xdmf_references, samples.gmsh, samples.med, samples.exodus])
def test_odd_paths_work_from_any_folder(sumac, tmp_path, request, writer):
    if writer is samples.exodus:
        request.getfixturevalue("needs_netcdf")
    (tmp_path / "plain").mkdir()
    writer(tmp_path / "plain" / "mesh", HEX8)
    folder = (tmp_path / "plain").rename(tmp_path / "mes maillages é#網:\\[1]")
    (folder / "mesh").rename(folder / "pièce 1?")
    for place, name in (
        (tmp_path, f"{folder.name}/pièce 1?"),
        (folder, "pièce 1?"),
        ("/", folder / "pièce 1?"),
    ):
        assert sumac.json("info", name, cwd=place)["volume"] == pytest.approx(HEX8.volume)


@pytest.mark.parametrize(
    ("reals", "integers", "options"),
    [
        (">f8", ">i2", {}),
        ("<f4", "u1", {"compression": "gzip", "shuffle": True}),
        (">f4", ">u8", {"chunks": (5, 2), "fletcher32": True}),
        ("<f2", "<f8", {}),
        (np.longdouble, "<u4", {}),
    ],
)
def test_any_width_byte_order_and_compression(converted, path, reals, integers, options):
    points = HEX8.points.astype(reals)
    write_hdf(path, {"points": points, "cells": HEX8.cells().astype(integers)}, **options)
    np.testing.assert_array_equal(converted(path).nodes, points[HEX8.cells()])


def test_hdf5_may_follow_a_user_block(sumac, path):
    with h5py.File(path, "w", userblock_size=1024) as file:
        file["mesh/Coordinates"], file["mesh/Connectivity"] = HEX8.points, HEX8.cells()
    assert sumac.json("info", path)["cells"] == 12


def test_datasets_can_be_named(sumac, path):
    write_hdf(path, {"a/xyz": HEX8.points, "b/hex": HEX8.cells(), "c/material": HEX8.cell_tags})
    assert '"a", "b", "c"' in sumac.refusal("info", path)
    info = sumac.json("info", path, "--points-dataset=a/xyz", "--cells-dataset=/b/hex", "--tags=/c/material")
    assert info["cell_tags"] == {"10": 4, "20": 8}
    assert "/b/quad is missing" in sumac.refusal(
        "info", path, "--points-dataset=a/xyz", "--cells-dataset=/b/quad"
    )


def test_one_of_several_meshes_is_chosen_by_name(sumac, path):
    path.write_text(xdmf_document(xdmf_grid(HEX8, "solid") + xdmf_grid(QUAD4, "sheet")))
    assert '"solid", "sheet"' in sumac.refusal("info", path)
    assert sumac.json("info", path, "--mesh-name=sheet")["dim"] == 2
    assert 'no mesh is named "shell"' in sumac.refusal("info", path, "--mesh-name=shell")


def test_one_of_several_integer_arrays_is_chosen_by_name(sumac, path):
    arrays = [
        f'<Attribute Name="a{k}" Center="Cell">{data_item(HEX8.cell_tags + k)}</Attribute>' for k in (1, 2)
    ]
    path.write_text(xdmf_document(xdmf_grid(HEX8, more="".join(arrays))))
    assert sumac.json("info", path)["cell_tags"] == {}
    assert sumac.json("info", path, "--tags=a2")["cell_tags"] == {"12": 4, "22": 8}
    assert '"a3"' in sumac.refusal("info", path, "--tags=a3")


def test_an_option_without_effect_is_refused(sumac, path):
    samples.gmsh(path, HEX8)
    for option in ("--mesh-name=a", "--tags=a", "--cells-dataset=a"):
        assert "Gmsh, has no" in sumac.refusal("info", path, option)
        assert "is a box" in sumac.misuse("info", "box:1,1", option)


TWO_SQUARES = """$Comments
$Nodes in a comment
$EndComments
$MeshFormat
2.2 0 8
$EndMeshFormat
$Nodes
7
1 0 0 5
2 1 0 5
3 2 0 5
4 0 1 5
5 1 1 5
6 2 3 5
9 7 7 7
$EndNodes
$Elements
7
1 15 2 0 1 9
2 1 2 3 1 2 5
3 1 2 4 1 1 6
4 1 0 1 2
5 3 2 1 1 1 2 5 4
6 3 2 2 1 1 4 5 2
7 3 2 2 2 2 5 6 3
$EndElements
$NodeData
results
$EndNodeData
"""


def test_info_reports_what_was_dropped_and_turned(sumac, path):
    path.write_text(TWO_SQUARES)
    info = sumac.json("info", path)
    assert info["format"] == "Gmsh"
    assert (info["cells"], info["cell_tags"]) == (2, {"1": 1, "2": 2})
    assert (info["boundary_tags"], info["interior_face_tags"]) == ({}, {"3": 1})
    assert [
        info[key] for key in ("unused_points", "dropped_elements", "unmatched_faces", "turned_cells")
    ] == [1, 2, 1, 1]
    assert info["bounding_box"] == {"lower": [0, 0], "upper": [2, 3]}
    assert info["worst_cell"] == {
        "cell": 1,
        "quality": pytest.approx(5**-0.5),
        "position": pytest.approx([1.5, 1]),
    }
    text = sumac.text("info", path)
    for line in (
        "(0, 0) to (2, 3)",
        "1 near (1.5, 1): scaled Jacobian 0.447",
        "1 cells that were inside out",
    ):
        assert line in text


def test_inside_out_cells_keep_their_side_sets(converted, path, needs_netcdf):
    samples.exodus(path, HEX8)
    with netCDF4.Dataset(path, "a") as file:
        file["coord"][0] *= -1
    mesh = converted(path)
    # Turning swaps a cell's x and y, so the faces at x = 0 become its y- sides.
    assert np.argwhere(mesh.side_tags == 1).tolist() == [[cell, 2] for cell in HEX8.cells_on(0)]
    faces = HEX8.points[HEX8.faces(0)] * [-1, 1, 1]
    np.testing.assert_array_equal(mesh.nodes[HEX8.cells_on(0)][:, [0, 1, 5, 4]], faces)


def test_vtkhdf_skips_ghost_cells_and_later_steps(sumac, path):
    whole, halves = next(samples.partitions(HEX8, 1)), list(samples.partitions(HEX8, 2))
    datasets = samples.vtkhdf_grid(HEX8, [halves[0], whole, whole])
    datasets["VTKHDF/CellData/vtkGhostType"] = np.repeat([0, 1, 0], [6, 6, 18]).astype("u1")
    write_hdf(path, datasets | {"VTKHDF/Steps/NumberOfParts": [2, 1]})
    info = sumac.json("info", path)
    assert (info["cells"], info["vertices"], info["cell_tags"]) == (12, 36, {"10": 4, "20": 8})


def test_vtkhdf_joins_partitions_in_files_of_their_own(sumac, tmp_path):
    parts = [samples.vtkhdf_grid(HEX8, [piece]) for piece in samples.partitions(HEX8, 2)]
    with h5py.File(tmp_path / "whole", "w") as file:
        for name, first in parts[0].items():
            rows = [len(part[name]) for part in parts]
            layout = h5py.VirtualLayout((sum(rows), *np.shape(first)[1:]), np.asarray(first).dtype)
            for i, span in enumerate((slice(rows[0]), slice(rows[0], None))):
                layout[span] = h5py.VirtualSource(f"where/it/was/part{i}", name, np.shape(parts[i][name]))
            file.create_virtual_dataset(name, layout)
    write_hdf(tmp_path / "part0", parts[0])
    assert "part1: cannot be opened" in sumac.refusal("info", tmp_path / "whole")
    write_hdf(tmp_path / "part1", parts[1])
    info = sumac.json("info", tmp_path / "whole")
    assert (info["vertices"], info["volume"]) == (36, pytest.approx(HEX8.volume))
    shutil.copy(tmp_path / "whole", tmp_path / "part1")
    assert "virtual" in sumac.refusal("info", tmp_path / "whole")


def test_another_dmplex_label_is_chosen_by_name(sumac, path):
    samples.plex(path, HEX8)
    with h5py.File(path, "a") as file:
        file["labels/marker/9/indices"] = file["labels/Face Sets/1/indices"]
    assert sumac.json("info", path, "--tags=marker")["boundary_tags"] == {"9": 4}
    assert '"mark"' in sumac.refusal("info", path, "--tags=mark")


def test_netcdf_is_loaded_only_for_exodus(sumac, path, needs_netcdf):
    for writer, loads in ((samples.vtkhdf, False), (samples.exodus, True)):
        writer(path, HEX8)
        assert ("libnetcdf" in sumac.run("info", path, LD_DEBUG="files").stderr) == loads
