"""No write loses a file or leaves one behind, whatever the file system lacks and however the program ends."""

import os
import shutil
import signal
import subprocess
from functools import cache
from pathlib import Path

import h5py
import pytest
import samples
from model import HEX8

OUTPUTS = ["out.xdmf", "out.vtkhdf"]


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def has_unnamed_files(folder):
    try:
        os.close(os.open(folder, os.O_RDWR | os.O_TMPFILE))
    except OSError:
        return False
    return True


@pytest.fixture(scope="module")
def mock(tmp_path_factory):
    """The environment in which file_system.c, with these macros, stands in for the system's calls."""

    @cache
    def build(*macros):
        library = tmp_path_factory.mktemp("mock") / "file_system.so"
        flags = [f"-D{macro}" for macro in ("_GNU_SOURCE", *macros)]
        source = Path(__file__).with_name("file_system.c")
        subprocess.run(["cc", "-shared", "-fPIC", *flags, source, "-o", library], check=True)
        sanitizer = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
        return {"LD_PRELOAD": library, "ASAN_OPTIONS": sanitizer}

    return build


@pytest.mark.parametrize("name", OUTPUTS)
@pytest.mark.parametrize(
    "lacks", [("NO_LOCKS",), ("NO_LINKS",), ("NO_LOCKS", "NO_UNNAMED_FILES")], ids="+".join
)
def test_a_poorer_file_system_gets_the_same_bytes(sumac, mock, tmp_path, name, lacks):
    out = tmp_path / name
    sumac.text("convert", "box:2,3", out)
    usual = contents(tmp_path)
    sumac.text("convert", "box:1,1", out)
    out.chmod(0o640)
    sumac.text("convert", "box:2,3", out, **mock(*lacks))
    assert contents(tmp_path) == usual
    assert out.stat().st_mode & 0o777 == 0o640
    assert sumac.json("info", out, **mock(*lacks))["cells"] == 6


@pytest.mark.usefixtures("needs_netcdf")
def test_netcdf_4_is_read_without_locks(sumac, mock, path):
    samples.exodus(path, HEX8, container="NETCDF4")
    assert sumac.json("info", path, **mock("NO_LOCKS")) == sumac.json("info", path)


@pytest.mark.parametrize("name", OUTPUTS)
@pytest.mark.parametrize(
    ("number", "lacks"),
    [(signal.SIGKILL, ()), (signal.SIGINT, ("NO_UNNAMED_FILES",)), (signal.SIGTERM, ("NO_UNNAMED_FILES",))],
)
def test_a_signal_during_a_write_leaves_the_folder_as_it_was(sumac, mock, tmp_path, name, number, lacks):
    if not lacks and not has_unnamed_files(tmp_path):
        pytest.skip("the temporary folder's file system has no unnamed files")
    sumac.text("convert", "box:1,1", tmp_path / name)
    before = contents(tmp_path)
    environment = mock("SIGNAL_AT_SYNC", f"SIGNAL={number.name}", *lacks)
    run = sumac.run(
        "convert",
        "box:2,2",
        tmp_path / name,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **environment,
    )
    assert run.returncode == -number
    assert contents(tmp_path) == before


def test_a_signal_does_not_part_an_xdmf_file_from_its_data(sumac, mock, tmp_path):
    out = tmp_path / "out.xdmf"
    sumac.text("convert", "box:2,2", out)
    complete = contents(tmp_path)
    sumac.text("convert", "box:1,1", out)
    run = sumac.run("convert", "box:2,2", out, **mock("SIGNAL_AT_RENAME", "SIGNAL=SIGTERM"))
    assert run.returncode == -signal.SIGTERM
    assert contents(tmp_path) == complete


def unrelated(sumac, folder):
    samples.write_hdf(folder / "res.h5", {"results": [1.0, 2.0]})


def no_hdf5(sumac, folder):
    (folder / "res.h5").write_text("notes")


def linked(sumac, folder):
    sumac.text("convert", "box:1,1", folder / "other.xdmf")
    (folder / "res.h5").symlink_to("other.h5")


def of_another_suffix(sumac, folder):
    sumac.text("convert", "box:1,1", folder / "res.xmf")


def of_a_copy(sumac, folder):
    sumac.text("convert", "box:1,1", folder / "res.xdmf")
    shutil.copy(folder / "res.xdmf", folder / "backup.xdmf")


def left_alone(sumac, folder):
    sumac.text("convert", "box:1,1", folder / "res.xdmf")
    (folder / "res.xdmf").unlink()


def extended(sumac, folder):
    sumac.text("convert", "box:1,1", folder / "res.xdmf")
    with h5py.File(folder / "res.h5", "a") as file:
        file["results"] = [1.0, 2.0]


@pytest.mark.parametrize(
    "make", [unrelated, no_hdf5, linked, of_another_suffix, of_a_copy, left_alone, extended]
)
def test_only_its_own_data_file_is_replaced(sumac, tmp_path, make):
    make(sumac, tmp_path)
    others = {name: data for name, data in contents(tmp_path).items() if name != "res.xdmf"}
    for cells in (2, 3):
        sumac.text("convert", f"box:{cells},1", "res.xdmf", cwd=tmp_path)
        assert sumac.json("info", tmp_path / "res.xdmf")["cells"] == cells
        assert contents(tmp_path).items() >= others.items()
        assert set(contents(tmp_path)) - set(others) == {"res.xdmf", "res_2.h5"}


def test_a_tagged_output_is_replaced_with_its_data(sumac, path, tmp_path):
    samples.gmsh(path, HEX8)
    for _ in range(2):
        sumac.text("convert", path, tmp_path / "res.xdmf")
    assert set(contents(tmp_path)) == {path.name, "res.xdmf", "res.h5"}


def test_an_output_is_refused_before_the_work(sumac, tmp_path):
    """The work would fail, with another message."""
    sumac.text("convert", "box:2,2", tmp_path / "in.xdmf")
    (tmp_path / "soft.vtkhdf").symlink_to("in.xdmf")
    (tmp_path / "hard.vtkhdf").hardlink_to(tmp_path / "in.h5")
    (tmp_path / "folder.vtkhdf").mkdir()
    for name, words in {
        "soft.vtkhdf": "not overwritten",
        "hard.vtkhdf": "not overwritten",
        "folder.vtkhdf": "directory",
        "no/out.vtkhdf": "No such",
        "long" * 70 + ".vtkhdf": "too long",
        "out.msh": ".vtkhdf",
    }.items():
        assert words in sumac.refusal("convert", "in.xdmf", "--refine=30", name, cwd=tmp_path)
        assert words in sumac.refusal("solve", "in.xdmf", "--refine=30", "--output", name, cwd=tmp_path)


def test_the_parts_of_a_virtual_input_are_kept(sumac, tmp_path):
    sumac.text("convert", "box:2,2", tmp_path / "part.vtkhdf")
    shutil.copy(tmp_path / "part.vtkhdf", tmp_path / "whole.vtkhdf")
    with h5py.File(tmp_path / "whole.vtkhdf", "a") as file:
        layout = h5py.VirtualLayout((9, 3), "f8")
        layout[:] = h5py.VirtualSource("part.vtkhdf", "VTKHDF/Points", (9, 3))
        del file["VTKHDF/Points"]
        file.create_virtual_dataset("VTKHDF/Points", layout)
    assert sumac.json("info", tmp_path / "whole.vtkhdf")["cells"] == 4
    assert "not overwritten" in sumac.refusal("convert", tmp_path / "whole.vtkhdf", tmp_path / "part.vtkhdf")
