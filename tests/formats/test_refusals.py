"""A file that cannot be used gets one message, with the file and the cause."""

import gzip
import os
import resource
import struct
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pytest
import samples
from model import HEX8, QUAD4, QUAD9
from samples import Sample, write_hdf, xdmf_document, xdmf_grid


@pytest.fixture
def cause(sumac, path):
    def refuse(**options):
        message = sumac.refusal("info", path, **options)
        assert message.startswith(f"sumac: {path}: ")
        assert message.count("\n") == 1
        return message.removeprefix(f"sumac: {path}: ")

    return refuse


@pytest.fixture
def cause_under_cap(sumac, cause):
    """With 256 MB of address space, and a second of processor time. A sanitizer needs more of both."""

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (1, 1))

    sanitized = b"__asan_init" in Path(sumac.path).read_bytes()
    return lambda: cause(preexec_fn=None if sanitized else cap)


def replace(path, old, new):
    content = path.read_bytes()
    assert old in content
    path.write_bytes(content.replace(old, new, 1))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "empty"),
        (b" \r\n", "empty"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (gzip.compress(b"$MeshFormat", mtime=0), "gunzip"),
        ("$MeshFormat".encode("utf-16"), "UTF-8"),
        (b"Point(1) = {0, 0, 0};", "none of VTKHDF, MED"),
        (b"<VTKFile/>", "VTKHDF"),
        (b"$MeshFormat\n4 0 8\n$EndMeshFormat\n", "2.2 and 4.1"),
        (b"$NOD\n", "version 1"),
        (b"$MeshFormat\n2.2 0 8\n$EndMeshFormat\n", "$Elements is missing"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_files_that_hold_no_mesh(cause, path, content, words):
    path.write_bytes(content)
    assert words in cause()


def test_things_that_are_no_file(cause, path):
    assert "No such file" in cause()
    os.mkfifo(path)
    assert "pipe" in cause()
    path.unlink()
    path.mkdir()
    assert "directory" in cause()


@pytest.mark.parametrize(
    "sample",
    [
        Sample(samples.gmsh, HEX8, "", {"version": v, "byte_order": order})
        for v in (2.2, 4.1)
        for order in ("", "<")
    ]
    + [Sample(writer, HEX8, "") for writer in (samples.xdmf_mixed, samples.vtkhdf, samples.exodus)],
    ids=str,
)
def test_a_file_cut_anywhere_is_called_truncated(cause, path, sample, request):
    if sample.writer is samples.exodus:
        request.getfixturevalue("needs_netcdf")
    content = sample.write(path).read_bytes()
    for length in np.linspace(50, len(content) - 3, 9, dtype=int):
        path.write_bytes(content[:length])
        assert "truncated" in cause(), length


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (
            b"\n2 0.0 0.0",
            b"\n2 0,5 0.0",
            'line 14: "0,5" stands where a number belongs (numbers need a decimal point',
        ),
        (b"\n2 0.0 0.0", b"\n2 nan 0.0", "NaN"),
        (b"\n2 0.0 0.0", b"\n1 0.0 0.0", "node tag 1 is given twice"),
        (b"\n2 0.0 0.0", b"\n77 0.0 0.0", "names node 2,"),
        (b"$Nodes\n36", b"$Nodes\n35", "a count is wrong"),
        (b"\n44 5 2", b"\n44 200 2", "type 200"),
        (b"\n44 5 2 20", b"\n44 5 2 4294967296", "32 bits"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_faults_in_gmsh_text(cause, path, old, new, words):
    samples.gmsh(path, HEX8, version=2.2)
    replace(path, old, new)
    assert words in cause()


@pytest.mark.parametrize(
    ("points", "cells", "words"),
    [
        (np.roll(QUAD4.points3, 1, axis=1), QUAD4.cells(), "taken for tetrahedra"),
        (np.roll(QUAD9.points3, 1, axis=1), QUAD9.cells()[:, :6], "taken for prisms"),
        (HEX8.points, HEX8.cells()[:, [0, 1, 6]], "only a surface"),
        (HEX8.points, HEX8.cells()[:, :7], "7 entries"),
        (HEX8.points, HEX8.cells()[:, [0, 1, 3, 2, 4, 5, 7, 6]], "VTK's order"),
        (HEX8.points, HEX8.cells()[:0], "no cells"),
        (HEX8.points, HEX8.cells() + 0.5, "integers"),
        (HEX8.points, HEX8.cells() - 1, "point -1"),
        (HEX8.points[:-1], HEX8.cells(), "point 35"),
        (HEX8.points.ravel(), HEX8.cells(), "2 or 3 coordinates"),
        (np.full((36, 3), b"1"), HEX8.cells(), "plain numbers"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_faults_in_plain_hdf5(cause, path, points, cells, words):
    write_hdf(path, {"points": points, "cells": cells})
    assert words in cause()


def test_only_a_surface(cause, path):
    samples.med(path, HEX8)
    with h5py.File(path, "a") as file:
        del next(iter(file["ENS_MAA/part"].values()))["MAI/HE8"]
    assert "only a surface" in cause()


def test_xdmf_names_the_data_file_that_is_missing_or_stale(cause, path):
    samples.xdmf_references(path, HEX8)
    samples.plex_viz(path.with_name("heavy.h5"), QUAD4)
    assert "do not belong together" in cause()
    path.with_name("heavy.h5").unlink()
    assert "heavy.h5: cannot be opened" in cause()


def test_a_missing_filter_is_named(cause, path):
    write_hdf(path, {"points": HEX8.points, "cells": HEX8.cells()}, compression="lzf")
    assert "filter 32000 (lzf)" in cause(HDF5_PLUGIN_PATH=path.with_name("nowhere"))


def test_damaged_hdf5_gets_one_message_also_at_exit(cause, path):
    with h5py.File(path, "w", libver=("v108", "v108")) as file:
        file["points"], file["cells"] = HEX8.points, HEX8.cells()
    content = bytearray(path.read_bytes())
    content[content.rindex(b"OHDR") + 40] ^= 1
    path.write_bytes(content)
    # HDF5 leaks the object whose checksum is wrong.
    assert "checksum" in cause(ASAN_OPTIONS="detect_leaks=0")


def test_hdf5_links_lead_to_no_other_file(cause, path):
    samples.plain(path.with_name("other"), HEX8)
    write_hdf(path, {"points": HEX8.points})
    with h5py.File(path, "a") as file:
        file["cells"] = h5py.ExternalLink("other", "cells")
    assert "external link" in cause()


def test_xml_loads_no_other_file(cause, path):
    path.with_name("grid.xml").write_text(xdmf_grid(HEX8))
    path.write_text(xdmf_document("&grid;", '<!DOCTYPE Xdmf [<!ENTITY grid SYSTEM "grid.xml">]>'))
    assert "grid.xml, which is not loaded" in cause(cwd=path.parent)
    for content in ('<Grid><xi:include href="grid.xml"/></Grid>', '<xi:include href="grid.xml"/>'):
        path.write_text(xdmf_document(content))
        assert "grid.xml, which is not loaded" in cause(cwd=path.parent)


@pytest.mark.parametrize("content", ["&e9;", '<Grid Name="&e9;"/>'])
def test_xml_entities_stay_bounded(cause_under_cap, path, content):
    entities = "".join(f'<!ENTITY e{k} "{f"&e{k - 1};" * 10}">' for k in range(1, 10))
    path.write_text(xdmf_document(content, f'<!DOCTYPE Xdmf [<!ENTITY e0 "0123456789">{entities}]>'))
    assert "limit" in cause_under_cap()


def test_xml_nesting_and_references_are_limited(cause, path):
    path.write_text(xdmf_document("<Grid>" * 100 + "</Grid>" * 100))
    assert "limit of 64 levels" in cause()
    path.write_text(xdmf_document('<Grid><Topology Reference="/Xdmf/Domain/Grid/Topology"/></Grid>'))
    assert "circle" in cause()


@pytest.mark.parametrize(
    ("sample", "old", "new"),
    [
        (Sample(samples.gmsh, HEX8, "", {"version": 2.2}), b"$Nodes\n36", b"$Nodes\n2000000000"),
        (Sample(samples.gmsh, HEX8, "", {"version": 2.2}), b"$Elements\n44", b"$Elements\n2000000000"),
        (Sample(samples.gmsh, HEX8, ""), b"$Nodes\n1 36", b"$Nodes\n1 9000000000000000000"),
        (
            Sample(samples.gmsh, HEX8, "", {"byte_order": "<"}),
            struct.pack("<2Q", 1, 36),
            struct.pack("<2Q", 1, 1 << 40),
        ),
        (Sample(samples.xdmf_mixed, HEX8, ""), b'"36 3"', b'"2000000000 3"'),
        (Sample(samples.xdmf_references, HEX8, ""), b'"36 3"', b'"2000000000 3"'),
        (Sample(samples.xdmf_binary, HEX8, ""), b'"36"', b'"2000000000"'),
        (Sample(samples.exodus, HEX8, ""), b"num_nodes\0\0\0\0", b"num_nodes\0\0\0\x70"),
        (Sample(samples.exodus, HEX8, ""), b"\0\0\0\x0a\0", b"\0\0\0\x0a\x70"),
    ],
    ids=lambda value: str(value) if isinstance(value, Sample) else "",
)
def test_a_huge_count_is_checked_against_the_data(cause_under_cap, path, sample, old, new, request):
    if sample.writer is samples.exodus:
        request.getfixturevalue("needs_netcdf")
    replace(sample.write(path), old, new)
    assert "declare" in cause_under_cap()


@pytest.mark.parametrize("options", [{}, {"chunks": (1000, 8)}, {"compression": "gzip"}], ids=str)
def test_a_huge_dataset_that_was_never_written(cause_under_cap, path, options):
    with h5py.File(path, "w") as file:
        file["points"] = HEX8.points
        file.create_dataset("cells", (10**9, 8), "i8", **options)
    assert "8000000000 values" in cause_under_cap()


def test_huge_counts_in_hdf5_layouts(cause_under_cap, path):
    samples.vtkhdf(path, HEX8)
    with h5py.File(path, "a") as file:
        file["VTKHDF/NumberOfCells"][0] = 2**62
    assert "declares" in cause_under_cap()
    samples.plex(path, HEX8, version=3, as_runs=True)
    with h5py.File(path, "a") as file:
        file["topologies/part/topology/strata/0/cone_sizes"][0, 0] = 10**9
    assert "declares" in cause_under_cap()


def test_a_huge_netcdf4_variable_that_was_never_written(cause_under_cap, path, needs_netcdf):
    with netCDF4.Dataset(path, "w") as file:
        file.createDimension("num_dim", 3)
        file.createDimension("num_nodes", 10**9)
        file.createVariable("coord", "f8", ("num_dim", "num_nodes"), compression="zlib")
    assert "declares" in cause_under_cap()


@pytest.mark.parametrize(
    ("variable", "words"), [("elem_ss1", "element 99"), ("side_ss1", "side 99"), ("connect3", "point 99")]
)
def test_exodus_indices_are_checked(cause, path, variable, words, needs_netcdf):
    samples.exodus(path, HEX8)
    with netCDF4.Dataset(path, "a") as file:
        file[variable][0] = 99
    assert words in cause()


@pytest.mark.parametrize(
    "dataset", ["topology/cells", "topology/order", "topology/cones", "labels/Cell Sets/10/indices"]
)
def test_dmplex_indices_are_checked(cause, path, dataset):
    samples.plex(path, HEX8)
    with h5py.File(path, "a") as file:
        file[dataset][0] = 999
    assert "out of range" in cause()
