"""Each format's node sets, ids of 0 and hidden cells, and the counts of what it leaves out."""

import h5py
import netCDF4
import numpy as np
import pytest
import samples
from model import HEX8, HEX20, HEX27, QUAD4, Model
from samples import data_item, write_hdf, xdmf_document, xdmf_grid


def nodes_on(model, side):
    return np.unique(model.faces(side))


def solution_norm(sumac, path, *options):
    return sumac.json("solve", path, "--degree=3", "--backend=cpu", "--rhs=1", *options)["solution_norm"]


def add_node_set(path, number, name, nodes):
    with netCDF4.Dataset(path, "a") as file:
        file.createDimension("num_node_sets", 1)
        file.createDimension("num_nod_ns1", len(nodes))
        file.createVariable("ns_prop1", "i4", ["num_node_sets"])[:] = [number]
        file.createVariable("node_ns1", "i4", ["num_nod_ns1"])[:] = nodes + 1
        letters = np.array([name], "S33")[:, None].view("S1")
        file.createVariable("ns_names", "S1", ["num_node_sets", "len_name"])[:] = letters


@pytest.mark.parametrize("model", [QUAD4, HEX20, HEX27], ids=str)
def test_an_exodus_node_set_fixes_as_the_side_set_on_it_does(sumac, path, needs_netcdf, model):
    samples.exodus(path, model)
    add_node_set(path, 0, "cold", nodes_on(model, 0))
    info = sumac.json("info", path)
    count = len(nodes_on(Model(model.dim, model.degree), 0))
    assert (info["node_tags"], info["node_tag_names"]) == ({"0": count}, {"0": "cold"})
    assert solution_norm(sumac, path, "--dirichlet-on=cold=y") == solution_norm(
        sumac, path, "--dirichlet-on=1=y"
    )
    assert "is a node set" in sumac.refusal("solve", path, "--fix=2", "--neumann-on=cold=1")


def test_a_number_of_both_a_side_set_and_a_node_set_means_the_faces_and_says_so(sumac, path, needs_netcdf):
    samples.exodus(path, QUAD4)
    on_faces = [solution_norm(sumac, path, f"--fix={tag}") for tag in (1, 2)]
    add_node_set(path, 1, "all", nodes_on(QUAD4, 1))
    assert [solution_norm(sumac, path, f"--fix={tag}") for tag in ("faces:1", "nodes:1")] == on_faces
    run = sumac.run("solve", path, "--fix=1")
    assert run.returncode == 0
    assert "'nodes:1'" in run.stderr
    assert "'name:all'" in sumac.refusal("solve", path, "--fix=all")


def test_a_node_set_out_of_range_is_refused(sumac, path, needs_netcdf):
    samples.exodus(path, QUAD4)
    add_node_set(path, 1, "", np.array([12]))
    assert "a node set names point 13" in sumac.refusal("info", path)


@pytest.mark.parametrize("suffix", [".xdmf", ".vtkhdf"])
def test_exodus_ids_of_zero_survive_refinement_and_conversion(sumac, path, needs_netcdf, suffix):
    samples.exodus(path, QUAD4)
    with netCDF4.Dataset(path, "a") as file:
        file["eb_prop1"][0] = file["ss_prop1"][0] = 0
        file.createDimension("num_elem_sets", 2)
    assert sumac.json("info", path)["skipped_sets"] == 2
    sumac.text("convert", path, path.with_suffix(suffix), "--refine=1")
    info = sumac.json("info", path.with_suffix(suffix))
    assert (info["cell_tags"], info["boundary_tags"]["0"]) == ({"0": 8, "20": 16}, 4)
    assert (info["cell_tag_names"]["0"], info["face_tag_names"]["0"]) == ("steel", "inlet side")
    assert info["skipped_arrays"] == 0


def test_a_converted_file_marks_the_cells_of_block_zero(sumac, path, needs_netcdf):
    samples.exodus(path, QUAD4)
    with netCDF4.Dataset(path, "a") as file:
        file["eb_prop1"][0] = 0
    sumac.text("convert", path, path.with_suffix(".xdmf"))
    with h5py.File(path.with_suffix(".h5")) as file:
        assert file["sumac_more_tags"][()].tolist() == [[1, 0, 0]] * 2 + [[0, 0, 0]] * 4


def test_a_med_group_of_nodes_spans_the_families_that_it_is_cut_into(sumac, path):
    samples.med(path, HEX8)
    families = np.zeros(len(HEX8.points), int)
    families[nodes_on(HEX8, 0)] += 1
    families[nodes_on(HEX8, 2)] += 2
    with h5py.File(path, "a") as file:
        next(iter(file["ENS_MAA/part"].values()))["NOE/FAM"] = families
        for number, groups in {1: ["left"], 2: ["front"], 3: ["left", "front", "edge"]}.items():
            family = file.create_group(f"FAS/part/NOEUD/FAM_{number}")
            family["GRO/NOM"] = np.array([list(name.encode().ljust(80)) for name in groups], "u1")
            family.attrs["NUM"] = number
    info = sumac.json("info", path)
    sizes = {name: info["node_tags"][number] for number, name in info["node_tag_names"].items()}
    assert sizes == {"left": 9, "front": 12, "edge": 3}
    assert solution_norm(sumac, path, "--fix=left") == solution_norm(sumac, path, "--fix=-1")


def test_dmplex_labels_give_node_tags_and_the_value_zero(sumac, path):
    samples.plex(path, HEX8)
    graph = samples.Plex(HEX8)
    with h5py.File(path, "a") as file:
        file["labels/Vertex Sets/7/indices"] = [graph.number[p] for p in graph.strata[0] if p[0] == 0]
        file["labels/Edge Sets/8/indices"] = [graph.number[p] for p in graph.strata[1] if p[:2] == (0, 0)]
        file["labels/marker/1/indices"] = file["labels/celltype/1/indices"] = [0]
        file.move("labels/Cell Sets/10", "labels/Cell Sets/0")
    info = sumac.json("info", path)
    assert (info["node_tags"], info["cell_tags"]) == ({"7": 9, "8": 3}, {"0": 4, "20": 8})
    assert info["skipped_sets"] == 1
    assert solution_norm(sumac, path, "--fix=7") == solution_norm(sumac, path, "--fix=1")


def test_dolfinx_tags_vertices_and_edges_and_may_use_zero(sumac, path):
    samples.bare_dolfinx(path, HEX8)
    with h5py.File(path, "a") as file:
        for name, rows, value in (("pins", [[0], [35]], 0), ("rail", [[0, 1], [1, 2]], 4)):
            file[f"MeshTags/{name}/topology"], file[f"MeshTags/{name}/Values"] = rows, [[value]] * 2
    assert sumac.json("info", path)["node_tags"] == {"0": 2, "4": 3}


def test_other_datasets_beside_plain_cells_are_counted(sumac, path):
    arrays = {"cell_tags": HEX8.cell_tags, "owner": HEX8.cell_tags, "results/u": HEX8.points}
    write_hdf(path, {"points": HEX8.points, "cells": HEX8.cells()} | arrays)
    assert sumac.json("info", path)["skipped_arrays"] == 1


def test_xdmf_sets_become_tags_or_are_counted(sumac, path):
    sets = [
        f'<Set Name="{name}" {attributes}>{data_item(members)}</Set>'
        for name, attributes, members in [
            ("core", 'SetType="Cell"', [0, 1, 11]),
            ("pins", 'Type="Node"', [0, 2]),
            ("wall", 'SetType="Face"', [0, 1]),
            ("halo", 'SetType="Cell" Ghost="1"', [11]),
        ]
    ]
    sets.append(f'<Attribute Name="MaterialIDs" Center="Cell">{data_item(HEX8.cell_tags - 10)}</Attribute>')
    sets.append(f'<Attribute Name="u">{data_item(HEX8.points)}</Attribute>')
    path.write_text(xdmf_document(xdmf_grid(HEX8, more="".join(sets))))
    info = sumac.json("info", path)
    assert (info["cell_tags"], info["cell_tag_names"]) == ({"0": 4, "10": 7, "11": 2}, {"11": "core"})
    assert (info["node_tags"], info["node_tag_names"]) == ({"12": 2}, {"12": "pins"})
    assert (info["ghost_cells"], info["skipped_sets"], info["skipped_arrays"]) == (1, 1, 1)


@pytest.mark.parametrize("is_xdmf", [False, True])
def test_hidden_refined_and_ghost_cells_are_left_out_and_counted(sumac, path, is_xdmf):
    cells, points = np.array([32, 8, 1, 16] + [0] * 8), np.array([1] * 35 + [2])
    if is_xdmf:
        more = "".join(
            f'<Attribute Name="vtkGhostType" Center="{center}">{data_item(flags)}</Attribute>'
            for center, flags in (("Cell", cells), ("Node", points))
        )
        path.write_text(xdmf_document(xdmf_grid(HEX8, more=more)))
    else:
        flags = {"VTKHDF/CellData/vtkGhostType": cells, "VTKHDF/PointData/vtkGhostType": points}
        write_hdf(path, samples.vtkhdf_grid(HEX8, samples.partitions(HEX8, 1)) | flags)
    info = sumac.json("info", path)
    assert [info[key] for key in ("cells", "hidden_cells", "ghost_cells", "skipped_arrays")] == [8, 3, 1, 0]


def sides_with(converted, path, tag):
    """The cells of the model, counted along x, and their sides."""
    cells, sides = np.nonzero(converted(path).side_tags == tag)
    return set(zip(HEX8.origins[cells, 0].tolist(), sides.tolist(), strict=True))


def test_a_gmsh_group_may_have_a_surface_reversed(converted, path):
    surface = HEX8.cells()[HEX8.cells_on(0)][:, [1, 2, 6, 5]] + 1
    points = dict(enumerate(HEX8.points.tolist(), 1))
    for tag, expected in ((7, (0, 1)), (-7, (1, 0))):
        sections = samples.gmsh4_sections(points, [(2, tag, surface), (3, 20, HEX8.cells() + 1)], "")
        text = "".join(f"${name}\n{body.decode()}$End{name}\n" for name, body in sections.items())
        path.write_text("$MeshFormat\n4.1 0 8\n$EndMeshFormat\n" + text)
        assert sides_with(converted, path, 7) == {expected}


def test_an_interior_side_set_stays_on_the_cells_that_it_names(sumac, converted, path, needs_netcdf):
    samples.exodus(path, HEX8)
    with netCDF4.Dataset(path, "a") as file:
        file["elem_ss1"][:] = [5, 6, 7, 8]
        file["elem_ss2"][:], file["side_ss2"][:] = [1, 5, 2, 6], [2, 4, 2, 4]
    assert sumac.json("info", path)["interior_face_tags"] == {"1": 4, "2": 2}
    assert sides_with(converted, path, 1) == {(1, 0)}


def name_inlet(path, name):
    samples.gmsh(path, QUAD4)
    path.write_bytes(path.read_bytes().replace(b"inlet side", name.encode()))


@pytest.mark.parametrize("name", ["x=0", "x<=0, y==1", "a="])
def test_a_name_with_signs_works_in_a_condition(sumac, path, name):
    name_inlet(path, name)
    norms = [solution_norm(sumac, path, "--dirichlet-on", f"{tag}=y>=1?2:y==0") for tag in (name, 1)]
    assert norms[0] == norms[1]


def test_a_tag_named_all_is_told_from_the_whole_boundary(sumac, path):
    name_inlet(path, "all")
    for option in ("--fix=all", "--dirichlet-on=all=1", "--neumann-on=all=1"):
        assert "'boundary:all' for the first, or 'name:all'" in sumac.refusal("solve", path, option)
    assert solution_norm(sumac, path, "--fix=name:all") == solution_norm(sumac, path, "--fix=1")
    assert solution_norm(sumac, path, "--fix=boundary:all") == solution_norm(sumac, path)


def test_all_needs_no_choice_if_its_tags_are_the_whole_boundary(sumac, path):
    samples.med(path, QUAD4, {tag: ["all"] for tag in (1, 2, 3, 4)})
    assert solution_norm(sumac, path, "--fix=all") == solution_norm(sumac, path)
