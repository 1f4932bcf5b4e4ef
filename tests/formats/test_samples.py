"""Every format gives the mesh that was written into it."""

import numpy as np
import pytest
import samples
from model import CELL_NAMES, FACE_NAMES, HEX8, HEX27, QUAD9, Model


@pytest.fixture
def written(sample, path, request):
    if sample.writer is samples.exodus:
        request.getfixturevalue("needs_netcdf")
    return sample.write(path)


@pytest.mark.parametrize("sample", samples.SAMPLES, ids=str)
def test_nodes_tags_and_names_are_those_of_the_model(sumac, converted, sample, written):
    model, sign = sample.model, -1 if sample.writer is samples.med else 1
    complete = Model(model.dim, model.degree)
    info, mesh = sumac.json("info", written), converted(written)
    assert info["volume"] == pytest.approx(model.volume, rel=1e-13)
    assert info["vertices"] == np.prod(np.array(model.shape) + 1)
    assert info["boundary_faces"] == len(model.all_faces()[1])
    assert info["completed_cells"] == model.serendipity * len(model.origins)
    assert (info["turned_cells"], info["unused_points"]) == (0, info["unused_points"] * model.serendipity)
    np.testing.assert_allclose(mesh.nodes, complete.points[complete.cells()], rtol=0, atol=1e-14)

    if "cells" in sample.keeps:
        assert mesh.cell_tags.tolist() == (sign * model.cell_tags).tolist()
    else:
        assert info["cell_tags"] == {}
    if "faces" in sample.keeps:
        expected = np.zeros((len(model.origins), len(model.sides)), int)
        for side in model.sides:
            expected[model.cells_on(side), side] = sign * (side + 1)
        assert mesh.side_tags.tolist() == expected.tolist()
    else:
        assert info["boundary_tags"] == {}
    for key, names in (("face_tag_names", FACE_NAMES), ("cell_tag_names", CELL_NAMES)):
        assert info[key] == {str(sign * tag): name for tag, name in names.items() if "names" in sample.keeps}


@pytest.mark.parametrize(
    "sample", [sample for sample in samples.SAMPLES if sample.model in (HEX8, HEX27, QUAD9)], ids=str
)
def test_laplace_energy_is_the_same_through_every_format(sumac, sample, written):
    # The space holds this field exactly, and the square of its gradient is 13.
    result = sumac.json(
        "apply", written, "--operator=laplace", "--degree=2", "--backend=cpu", "--field=2*x-3*y"
    )
    assert result["energy"] == pytest.approx(13 * sample.model.volume, rel=1e-12)


@pytest.mark.parametrize(
    ("name", "volume", "tolerance", "face_names"),
    [
        ("bracket", 0.15 * (1.2 + np.pi * (0.08 - 0.0162 - 0.0256)) + 0.0135 * np.pi, 1e-3, "bolts eye sole"),
        ("pipe", np.pi / 16 * (1.5 + 0.375 * np.pi), 1e-4, "wall inlet outlet"),
        ("plate", 2 - 0.04 * np.pi, 1e-6, "left right bottom top hole"),
    ],
)
def test_reference_meshes_fill_their_shapes(sumac, root, name, volume, tolerance, face_names):
    info = sumac.json("info", root / "data" / f"{name}.xdmf")
    assert info["volume"] == pytest.approx(volume, rel=tolerance)
    assert list(info["face_tag_names"].values()) == face_names.split()
    assert info["worst_cell"]["quality"] > 0.6
