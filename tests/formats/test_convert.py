"""What sumac convert writes, and what it leaves alone."""

import resource

import meshio
import numpy as np
import pytest
import samples
from model import CELL_NAMES, FACE_NAMES, HEX8, HEX27, Model

SUFFIXES = ["xdmf", "vtkhdf"]
OF_THE_SOURCE = ("format", "unused_points", "completed_cells")


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("model", samples.MODELS, ids=str)
def test_it_is_read_back_unchanged(sumac, converted, path, model, suffix):
    samples.gmsh(path, model, scattered=True)
    out = path.with_name(f"out.{suffix}")
    assert sumac.json("convert", path, out) == {"output": str(out), "cells": len(model.origins)}
    before, after = (
        {key: value for key, value in sumac.json("info", name).items() if key not in OF_THE_SOURCE}
        for name in (path, out)
    )
    assert after == before
    np.testing.assert_equal(vars(converted(out)), vars(converted(path)))


@pytest.mark.parametrize("model", samples.MODELS, ids=str)
def test_meshio_reads_the_xdmf(sumac, path, model):
    samples.gmsh(path, model)
    sumac.text("convert", path, path.with_name("out.xdmf"))
    mesh, complete = meshio.read(path.with_name("out.xdmf")), Model(model.dim, model.degree)
    nodes = mesh.cell_data["sumac_nodes"][0] if model.degree > 2 else mesh.cells[0].data
    np.testing.assert_allclose(mesh.points[nodes], complete.points[complete.cells()], rtol=0, atol=1e-14)
    assert len(mesh.points) == len(complete.points)
    assert mesh.cell_data["cell_tags"][0].tolist() == model.cell_tags.tolist()
    names = {name: [tag, model.dim - 1] for tag, name in FACE_NAMES.items()}
    names |= {name: [tag, model.dim] for tag, name in CELL_NAMES.items()}
    assert {name: value.tolist() for name, value in mesh.field_data.items()} == names


@pytest.mark.parametrize("name", ["out.xdmf", "out.vtkhdf", " a:b <&'\">.XMF"])
def test_names_stay_text(sumac, path, name):
    hostile = ']]></Information><Grid/> &amp; "it\'s" <!-- 網'
    samples.med(path, HEX8, families={1: [hostile], 2: ["bell\a"]})
    sumac.text("convert", path, path.with_name(name))
    assert sumac.json("info", path.with_name(name))["face_tag_names"] == {"-1": hostile, "-2": "bell?"}


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_several_tags_on_a_cell_or_face_are_kept(sumac, path, suffix):
    samples.gmsh(path, HEX8)
    path.write_bytes(
        path.read_bytes().replace(b" 1 10 0\n", b" 3 10 20 -30 0\n").replace(b" 1 1 0\n", b" 2 1 2 0\n")
    )
    sumac.text("convert", path, path.with_name(f"out.{suffix}"))
    info = sumac.json("info", path.with_name(f"out.{suffix}"))
    assert info["cell_tags"] == {"10": 4, "20": 12, "30": 4}
    assert (info["boundary_tags"]["1"], info["boundary_tags"]["2"]) == (4, 8)


def test_the_data_file_alone_is_the_whole_mesh(sumac, root, tmp_path):
    sumac.text("convert", root / "data" / "pipe.xdmf", tmp_path / "pipe.xdmf")
    assert sumac.json("info", tmp_path / "pipe.h5") == sumac.json("info", root / "data" / "pipe.xdmf") | {
        "format": "HDF5"
    }


def test_boxes_are_written_too(sumac, tmp_path):
    sumac.text("convert", "box:2,1,1", "--refine=1", tmp_path / "box.dat", "--format=vtkhdf")
    info = sumac.json("info", tmp_path / "box.dat")
    assert (info["format"], info["cells"], info["boundary_tags"]["3"]) == ("VTKHDF", 16, 8)
    for suffix in SUFFIXES:
        sumac.text("convert", "box:0,0", tmp_path / f"empty.{suffix}")
        assert "no cells" in sumac.refusal("info", tmp_path / f"empty.{suffix}")


def test_the_input_and_its_data_are_never_overwritten(sumac, tmp_path):
    source = tmp_path / "in.xdmf"
    samples.xdmf_references(source, HEX8)
    (tmp_path / "soft.xdmf").symlink_to(source)
    (tmp_path / "hard.vtkhdf").hardlink_to(tmp_path / "heavy.h5")
    before = contents(tmp_path)
    for name in ("./in.xdmf", "soft.xdmf", "hard.vtkhdf", "heavy.h5"):
        assert "not overwritten" in sumac.refusal("convert", source, name, cwd=tmp_path)
    assert contents(tmp_path) == before
    for name in (source, "heavy.h5"):
        sumac.text("convert", name, "heavy.xdmf", cwd=tmp_path)
        assert contents(tmp_path).items() >= before.items()
        assert "heavy_2.h5:" in (tmp_path / "heavy.xdmf").read_text()


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_failed_write_leaves_the_older_files(sumac, path, tmp_path, suffix):
    samples.gmsh(path, HEX27)
    out = tmp_path / f"out.{suffix}"
    sumac.text("convert", "box:1,1", out)
    before = contents(tmp_path)
    for size in (2000, 9000, 14000):
        message = sumac.refusal(
            "convert",
            path,
            out,
            preexec_fn=lambda size=size: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        )
        assert message.startswith(f"sumac: {out}: ")
        assert message.endswith("File too large\n")
        assert contents(tmp_path) == before


def test_places_that_cannot_be_written(sumac, tmp_path):
    (tmp_path / "folder.vtkhdf").mkdir()
    (tmp_path / "taken.h5").mkdir()
    for name, words in {
        "folder.vtkhdf": "directory",
        "taken.xdmf": "taken.h5",
        "no/out.xdmf": "No such",
        "out.msh": ".xdmf or .vtkhdf",
    }.items():
        assert words in sumac.refusal("convert", "box:1,1", tmp_path / name)
    assert len(list(tmp_path.iterdir())) == 2
    assert "OUT" in sumac.misuse("convert", "box:1,1")
