#!/usr/bin/env python3
"""Meshes each .geo file of this folder with Gmsh, and converts the result to XDMF + HDF5."""

import argparse
import shutil
import subprocess
import tempfile
from pathlib import Path

FOLDER = Path(__file__).resolve().parent


def make_mesh(geometry: Path, gmsh: str, sumac: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        mesh = Path(scratch) / "mesh.msh"
        # Binary data keeps every bit of the coordinates.
        subprocess.run([gmsh, geometry, "-3", "-bin", "-v", "2", "-o", mesh], check=True)
        subprocess.run([sumac, "convert", mesh, geometry.with_suffix(".xdmf")], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("geometries", nargs="*", type=Path, help=".geo files; default: all of this folder")
    parser.add_argument("--gmsh", default="gmsh", help="the Gmsh program")
    parser.add_argument("--sumac", default=str(FOLDER.parent / "build" / "sumac"), help="the sumac program")
    options = parser.parse_args()
    for program in (options.gmsh, options.sumac):
        if not shutil.which(program):
            parser.error(f"cannot find the program {program}")
    for geometry in options.geometries or sorted(FOLDER.glob("*.geo")):
        make_mesh(geometry, options.gmsh, options.sumac)


if __name__ == "__main__":
    main()
