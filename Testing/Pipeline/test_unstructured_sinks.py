"""Surfaces, tables and averages of meshes that are no lattices."""

import numpy as np
import pytest
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from Support.datasets import group, leaves
from Support.filters import (
    assert_close,
    average,
    columns_of,
    contour,
    surface,
    vortex,
    vortex_table,
)
from Support.meshes import SHEETS, VOLUMES, faces_of, sheet, swirls, volume
from Support.octrees import linear, tuples_of, with_arrays
from Support.series import Series
from Support.surfaces import (
    area,
    area_vectors,
    array_of,
    assert_closed,
    assert_watertight,
    cells_of,
    enclosed_volume,
    isovalue_of,
    points_of,
)

on_both = pytest.mark.parametrize("cells", [True, False])


@on_both
@pytest.mark.parametrize("kind", VOLUMES)
def test_the_contour_of_a_linear_field_is_its_plane_out_to_the_boundary(device, kind, cells):
    data = volume(kind).vtk(lambda x, y, z: {"g": z + 0.2 * x, **linear(x, y, z)}, cells)
    mesh = contour(data, Device=device, ContourBy="g", Isosurfaces=[0.1], PassArrays=["u"]).output
    x, y, z = points_of(mesh).T
    normal = -np.array([0.2, 0, 1]) / np.hypot(0.2, 1)
    assert_close(z + 0.2 * x, np.full(len(x), 0.1), 1e-11)
    assert_close(area_vectors(mesh).sum(0), 4 * np.hypot(0.2, 1) * normal, 1e-11)
    assert_close(array_of(mesh, "u"), linear(x, y, z)["u"], 1e-11)
    assert_close(array_of(mesh, "Normals"), np.tile(normal, (len(x), 1)), 1e-6)


@on_both
@pytest.mark.parametrize("kind", VOLUMES)
def test_spheres_are_closed_and_face_the_lower_values(device, kind, cells):
    data = volume(kind, (9, 9, 9)).vtk(swirls, cells)
    mesh = contour(data, Device=device, ContourBy="r", Isosurfaces=[0.6, 0.8]).output
    assert_watertight(cells_of(mesh))
    assert -enclosed_volume(mesh) == pytest.approx(4 / 3 * np.pi * (0.6**3 + 0.8**3), rel=0.2)
    assert area(mesh) == pytest.approx(4 * np.pi, rel=0.12)


@on_both
@pytest.mark.parametrize("seed", range(6))
def test_the_contour_of_noise_is_closed_over_blocks_that_are_mirrored(device, seed, cells):
    random = np.random.default_rng(seed)
    mesh = volume(VOLUMES[seed], (7, 7, 7), seed=seed).moved(lambda p: p * [1, 1 - seed % 2 * 2, 1])
    noise = {tuple(at): random.random() * (np.abs(at).max() < 0.6) for at in mesh.places(cells)}
    owners = random.integers(0, 3, len(mesh.cells))
    blocks = [
        mesh[owners == n].vtk(lambda *at: {"f": np.array([noise[p] for p in zip(*at)])}, cells)
        for n in range(3)
    ]
    found = contour(group(*blocks), Device=device, Isosurfaces=[0.45]).output
    assert_watertight(cells_of(found))
    assert enclosed_volume(found) > 0


@on_both
@pytest.mark.parametrize("kind", SHEETS)
def test_a_sheet_gives_closed_lines(device, kind, cells):
    data = sheet(kind, (20, 20)).turned().vtk(swirls, cells)
    mesh = contour(data, Device=device, ContourBy="r", Isosurfaces=[0.7]).output
    assert_closed(cells_of(mesh))
    assert_close(np.linalg.norm(points_of(mesh), axis=1), np.full(len(points_of(mesh)), 0.7), 0.02)


def test_a_fill_value_in_a_passed_cell_array_is_not_averaged_away(device):
    mesh = volume("hexahedra", (6, 6, 6))
    marked = np.where(mesh.centroids[:, 1] > 0.3, 9.96921e36, 2.5)
    data = with_arrays(mesh.vtk(linear), True, {"g": marked})
    run = contour(data, Device=device, ContourBy="f", Isosurfaces=[7], PassArrays=["g"])
    found = array_of(run.output, "g")
    assert set(found[~np.isnan(found)]) == {2.5}
    assert np.isnan(found).any()


@on_both
def test_the_automatic_isovalue_encloses_its_share_of_the_volume(device, cells):
    mesh = volume("mixed", (12, 12, 12))
    run = surface(
        mesh.vtk(swirls, cells),
        Device=device,
        Velocity="u",
        IsovalueMode=0,
        VolumeFraction=0.03,
    )
    assert_watertight(cells_of(run.output))
    assert enclosed_volume(run.output) == pytest.approx(0.03 * 8, rel=0.3)
    if cells:
        q = tuples_of(vortex(mesh.vtk(swirls), Device=device, Velocity="u").output, "Q Criterion")
        assert mesh.sizes[q > isovalue_of(run.output)].sum() == pytest.approx(0.24, abs=0.01)


@pytest.mark.parametrize("kind", ["hexahedra", "tetrahedra", "mixed"])
def test_vortices_are_the_cells_that_faces_connect(device, kind):
    mesh, random = volume(kind, (6, 6, 6)), np.random.default_rng(3)
    data = mesh.vtk(lambda x, y, z: {"u": random.normal(size=(len(x), 3))})
    q = tuples_of(vortex(data, Device=device).output, "Q Criterion")
    sides = {}
    for number in np.flatnonzero(q > 0):
        for face in faces_of(*mesh.cells[number]):
            sides.setdefault(frozenset(face), []).append(number)
    pairs = np.transpose([pair for pair in sides.values() if len(pair) == 2])
    parts = connected_components(coo_matrix((np.ones(len(pairs[0])), pairs), (len(q),) * 2))[1]
    volumes = np.bincount(parts, mesh.sizes * (q > 0))
    order = np.argsort(-volumes)[: np.count_nonzero(volumes)]

    run = vortex_table(
        data, Device=device, IsovalueMode=1, Isovalue=0, MinimumSamples=1, ComputeLabels=1
    )
    table = columns_of(run)
    assert_close(table["Volume"], volumes[order], 1e-12)
    moments = [np.bincount(parts, mesh.sizes * x)[order] for x in mesh.centroids.T]
    assert_close(table["Centroid"], np.transpose(moments / volumes[order]), 1e-12)
    labels = tuples_of(run.filter.GetOutputDataObject(1), "Vortex Id")
    np.testing.assert_array_equal(
        np.where(labels < 0, -1, order[labels]), np.where(q > 0, parts, -1)
    )


@on_both
@pytest.mark.parametrize("kind", ["tetrahedra", "polyhedra", "triangles"])
def test_the_average_over_everything_is_by_volume(device, kind, cells):
    mesh = (sheet if kind == "triangles" else volume)(kind)
    tree = mesh.vtk(linear, cells)
    if kind == "polyhedra":  # A boundary patch has no volume.
        tree = group(tree, mesh.boundary()[0].vtk(linear, cells))
    output = average(tree, Device=device, Arrays=["f"], Axes=(1, 1, 1)).output
    assert tuples_of(output, "Weight") == pytest.approx([2**mesh.dimension], rel=1e-12)
    exact = cells or kind != "polyhedra"
    assert tuples_of(output, "f Mean") == pytest.approx([7], rel=1e-12 if exact else 0.02)


@on_both
def test_the_average_over_time_is_on_the_mesh(device, cells):
    mesh = volume("mixed")
    parts = [mesh[:30], mesh[30:]]

    def at(time):
        return group(*(p.vtk(lambda *x: {"f": time * linear(*x)["f"]}, cells) for p in parts))

    run = average(Series([1, 2, 6], at), Device=device, Arrays=["f"], OverTime=1)
    for leaf, part in zip(leaves(run.output), parts):
        f = linear(*part.places(cells).T)["f"]
        assert_close(tuples_of(leaf, "f Mean"), 3 * f, 1e-13)
        assert_close(tuples_of(leaf, "f f Covariance"), np.var([1, 2, 6]) * f * f, 1e-13)
