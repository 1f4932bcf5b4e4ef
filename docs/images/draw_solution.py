#!/usr/bin/env python3
"""Draws the magnitude of a solution on its mesh's surface: draw_solution.py IN.vtkhdf OUT.png

solution.png shows the file that `./dev demo` writes, and plate.png that of the tutorial.
"""

import sys

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.colors import Normalize
from numpy.typing import NDArray
from vtkmodules.vtkFiltersCore import vtkTriangleFilter
from vtkmodules.vtkFiltersGeometry import vtkDataSetSurfaceFilter
from vtkmodules.vtkIOHDF import vtkHDFReader

TOWARD_VIEWER = np.array([0.55, -0.7, 0.45])
TOWARD_LIGHT = np.array([0.3, -0.45, 0.84])


def read_surface(path: str) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The corners of small triangles that cover the surface, and the solution's magnitude on each."""
    reader, surface, triangles = vtkHDFReader(), vtkDataSetSurfaceFilter(), vtkTriangleFilter()
    reader.SetFileName(path)
    surface.SetInputConnection(reader.GetOutputPort())
    triangles.SetInputConnection(surface.GetOutputPort())
    triangles.Update()
    data = triangles.GetOutput()
    corners = np.asarray(data.GetPolys().GetConnectivityArray()).reshape(-1, 3)
    points = np.asarray(data.GetPoints().GetData())
    values = np.asarray(data.GetPointData().GetArray("u")).reshape(len(points), -1)
    return points[corners], np.linalg.norm(values, axis=1)[corners].mean(axis=1)


def draw(triangles: NDArray[np.float64], magnitudes: NDArray[np.float64], path: str) -> None:
    right = np.cross([0, 0, 1], TOWARD_VIEWER)
    screen = np.array([right, np.cross(TOWARD_VIEWER, right)])
    screen /= np.linalg.norm(screen, axis=1, keepdims=True)
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    light = 0.6 + 0.4 * np.abs(normals @ TOWARD_LIGHT) / np.linalg.norm(normals, axis=1)
    scale = plt.cm.ScalarMappable(Normalize(0, magnitudes.max()), "viridis")
    colors = scale.to_rgba(magnitudes)[:, :3] * light[:, None]
    far_first = np.argsort(triangles.mean(axis=1) @ TOWARD_VIEWER)

    figure, axes = plt.subplots(figsize=(5.6, 3.6), layout="constrained")
    faces = list((triangles @ screen.T)[far_first])
    axes.add_collection(PolyCollection(faces, color=colors[far_first], linewidths=0.3))
    axes.autoscale()
    axes.set_aspect("equal")
    axes.set_axis_off()
    figure.colorbar(scale, ax=axes, label="|u|", shrink=0.7)
    figure.savefig(path, dpi=100, pil_kwargs={"optimize": True})


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    draw(*read_surface(sys.argv[1]), sys.argv[2])
