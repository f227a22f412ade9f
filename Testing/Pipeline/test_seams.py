"""Curvilinear blocks that meet: every filter gives what it gives on the whole."""

import itertools

import numpy as np
import pytest
from scipy import ndimage
from Support import laplace
from Support.curved import CurvedSplit, Turn, centres, cylinder, warped
from Support.datasets import curved, group, image, positions
from Support.filters import (
    assert_close,
    assert_same,
    contour,
    fill_gaps,
    gradient,
    smooth,
    surface,
    vortex,
)
from Support.surfaces import (
    area,
    area_vectors,
    array_of,
    assert_closed,
    cells_as_rows,
    cells_of,
    enclosed_volume,
    isovalue_of,
    points_of,
)
from vtkmodules.vtkCommonDataModel import vtkDataSetAttributes

CIRCLE = np.linspace(0, 2 * np.pi, 41)


def wave(at):
    return np.sin(at @ [1.0, 2, 0.5]), np.cos(at @ [1.0, 2, 0.5])[..., None] * [1.0, 2, 0.5]


@pytest.mark.parametrize("seed", range(12))
def test_splitting_changes_no_bit(device, seed):
    split = CurvedSplit(seed, turned=False)
    settings = {"Device": device, **split.properties}
    for apply, names, more in [
        (vortex, ["Vorticity"], {"Velocity": "u", **split.rule}),
        (
            gradient,
            ["Gradient", "Laplacian"],
            {"ScalarArray": "f", "ComputeLaplacian": True, **split.rule},
        ),
        (smooth, ["Smoothed"], {"Array": "u", "Kernel": seed % 3, "Radius": (1, 2, 3)}),
    ]:
        whole, parts = (
            apply(data, **settings, **more) for data in (split.whole, group(*split.blocks))
        )
        for name in names:
            for actual, expected in split.pairs(parts, name, whole[name]):
                assert_same(actual, expected)
        for key in ("samples", "valid_samples"):
            assert parts.report[key] == whole.report[key]


@pytest.mark.parametrize("seed", range(24, 48))
def test_turning_blocks_changes_only_the_rounding(device, seed):
    split = CurvedSplit(seed, turned=True)
    settings = {"Device": device, **split.properties}
    for apply, name, more in [
        (vortex, "Vorticity", {"Velocity": "u", **split.rule}),
        (smooth, "Smoothed", {"Array": "u", "Kernel": seed % 3}),
    ]:
        whole, parts = (
            apply(data, **settings, **more) for data in (split.whole, group(*split.blocks))
        )
        for actual, expected in split.pairs(parts, name, whole[name]):
            np.testing.assert_allclose(actual, expected, rtol=1e-9, atol=1e-9)
        assert parts.report["valid_samples"] == whole.report["valid_samples"]


@pytest.mark.parametrize("seed", range(48, 72))
def test_surfaces_are_those_of_the_whole(device, seed):
    split = CurvedSplit(seed, turned=seed >= 60)
    settings = {
        "Device": device,
        "Velocity": "u",
        "VolumeFraction": 0.3,
        **split.properties,
        **split.rule,
    }
    runs = [surface(data, **settings) for data in (split.whole, group(*split.blocks))]
    whole, parts = (run.output for run in runs)
    assert isovalue_of(parts) == pytest.approx(isovalue_of(whole), rel=1e-9)
    if seed < 60:
        assert cells_as_rows(parts, "Normals", "Velocity") == cells_as_rows(
            whole, "Normals", "Velocity"
        )
    assert parts.GetNumberOfPoints() == whole.GetNumberOfPoints() > 0
    assert parts.GetNumberOfCells() == whole.GetNumberOfCells()
    if whole.GetNumberOfPolys():
        np.testing.assert_allclose(
            area_vectors(parts).sum(0), area_vectors(whole).sum(0), atol=1e-9
        )
    values = [isovalue_of(run.update(IsovalueMode=2).output) for run in runs]
    assert values[1] == pytest.approx(values[0], rel=1e-11)


@pytest.mark.parametrize("seed", [seed for seed in range(72, 96) if seed % 3])
def test_gaps_are_weighted_by_distance_across_seams(device, seed):
    split, distance = CurvedSplit(seed, turned=True, holes=True), 2 * (seed % 5 == 0)
    gaps = (split.arrays["mask"] > 0) & ~split.valid
    expected, solved = laplace.filled(
        split.arrays["u"], split.valid, gaps, split.at, distance=distance
    )
    run = fill_gaps(
        group(*split.blocks), Device=device, Array="u", MaskArray="mask", MaximumDistance=distance
    )
    for actual, part in split.pairs(run, "Was Filled", solved):
        np.testing.assert_array_equal(actual, part)
    for actual, part in split.pairs(run, "Filled", expected):
        np.testing.assert_allclose(actual, part, rtol=0, atol=4e-5)


@pytest.mark.parametrize("cells", [False, True])
@pytest.mark.parametrize("overlap", [0, 2])
def test_the_cut_of_an_o_grid_is_like_any_other_place(device, cells, overlap):
    results = []
    for start in (0, 17):
        angles = (start + np.arange(41 + overlap)) * 2 * np.pi / 40
        points = cylinder(np.geomspace(1, 2, 12), angles, np.linspace(0, 1, 6))
        f = wave(centres(points) if cells else points)[0]
        run = gradient(
            curved(points, cells, f=f),
            Device=device,
            Order=4,
            ComputeLaplacian=True,
            Periodic=[0, start, 0],
        )
        results.append(np.roll(run["Laplacian"][:, :40], start, 1))
        assert run.report["samples"] == run.report["valid_samples"] == f[:, :40].size
    assert_close(*results, 1e-11)


def c_grid(thickness):
    """Its trailing edge is at i = 10 and 30."""
    s, t, z = positions(np.linspace(-2, 2, 41), np.linspace(0, 1, 11), np.linspace(0, 1, 5))
    plane = (s + 1j * (t + thickness * np.maximum(1 - s * s, 0) ** 2)) ** 2
    return np.stack([plane.real, plane.imag, z], -1)


@pytest.mark.parametrize("cells", [False, True])
@pytest.mark.parametrize("thickness", [0, 0.3])
def test_a_c_grid_is_joined_along_its_wake_alone(device, cells, thickness):
    points = c_grid(thickness)
    f = np.random.default_rng(0).normal(size=(centres(points) if cells else points).shape[:3])
    if not cells:
        f[:, 0] += f[::-1, 0]
    mean = smooth(curved(points, cells, f=f), Device=device, Kernel=1, Radius=(0, 1, 0))["Smoothed"]
    joined = np.abs(np.arange(len(f)) - (len(f) - 1) / 2) >= 10 * (thickness > 0)
    across = f[::-1, 0 if cells else 1]
    expected = np.where(joined[:, None], (f[:, 0] + f[:, 1] + across) / 3, (f[:, 0] + f[:, 1]) / 2)
    away = np.arange(len(f)) != (
        -1 if cells else 20
    )  # At the fold of a flat plate, a point meets itself.
    assert_close(mean[away, 0], expected[away], 1e-14)


@pytest.mark.parametrize("cells", [False, True])
@pytest.mark.parametrize("cut", [7, 10, 12])
def test_a_c_grid_may_be_split_at_its_trailing_edge(device, cells, cut):
    points = c_grid(0.3)
    f = wave(centres(points) if cells else points)[0]
    ends = [(0, cut), (cut, 40 - cut), (40 - cut, 40)]
    blocks = [curved(points[a : b + 1], cells, f=f[a : b + (not cells)]) for a, b in ends]
    trees = (curved(points, cells, f=f), group(*blocks))
    for apply, name, more in [
        (gradient, "Laplacian", {"ComputeLaplacian": True}),
        (smooth, "Smoothed", {}),
    ]:
        whole, parts = (apply(data, Device=device, **more) for data in trees)
        for (a, b), values in zip(ends, parts.per_leaf(name)):
            assert_same(values, whole[name][a : b + (not cells)])
    whole, parts = (contour(data, Device=device, Isosurfaces=[0.9]).output for data in trees)
    assert parts.GetNumberOfCells() == whole.GetNumberOfCells() > 0


@pytest.mark.parametrize(("miss", "joins"), [(0.008, True), (0.02, False)])
@pytest.mark.parametrize("axis", range(3))
def test_points_may_miss_by_a_hundredth_of_each_spacing(miss, joins, axis):
    spacing = np.array([1e-4, 1, 30])
    points = np.stack(positions(*(np.arange(5) * h for h in spacing)), -1)
    other = points + [4e-4, 0, 0] + np.eye(3)[axis] * spacing * miss
    tree = group(*(curved(block, f=block[..., 0]) for block in (points, other)))
    assert gradient(tree).report["samples"] == (225 if joins else 250)
    assert gradient(tree, JoinPatches=False).report["samples"] == 250


def test_faces_that_cross_or_do_not_match(device):
    points = warped(13, 15, 15)
    f = wave(points)[0]
    bars = [np.s_[:7, 5:10], np.s_[6:, :, 4:9]]
    valid = np.zeros(f.shape, "u1")
    valid[bars[0]] = valid[bars[1]] = 1
    whole = gradient(
        curved(points, f=f, mask=valid), Device=device, ScalarArray="f", MaskArray="mask"
    )
    run = gradient(group(*(curved(points[bar], f=f[bar]) for bar in bars)), Device=device)
    for bar, values in zip(bars, run.per_leaf("Gradient")):
        off_seam = np.s_[:-1] if bar is bars[0] else np.s_[1:]
        assert_same(values[off_seam], whole["Gradient"][bar][off_seam])
    assert run.report["samples"] == valid.sum()
    hanging = [curved(points[box], f=f[box]) for box in (np.s_[:7], np.s_[6:, ::2, ::2])]
    assert_same(
        gradient(group(*hanging), Device=device).per_leaf("Gradient")[0],
        gradient(hanging[0], Device=device)["Gradient"],
    )


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("radii", [[1], [1, 1.1, 1.3]])
def test_the_poles_of_a_globe_are_no_seams(device, dtype, radii):
    lon, lat, r = (
        x.astype(dtype)
        for x in positions(np.radians(np.arange(361)), np.radians(np.arange(-90, 91, 3)), radii)
    )
    points = r[..., None] * np.stack(
        [np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], -1
    )
    run = gradient(curved(points, f=points[..., 0].astype(float)), Device=device)
    assert run.report["samples"] == run.report["valid_samples"] == 360 * 61 * len(radii)
    expected = [1, 0, 0] - points * points[..., [0]] * (len(radii) == 1)
    assert_close(run["Gradient"], expected, 1e-9 if len(radii) > 1 else 0.06)


def test_a_pile_of_blocks_is_refused():
    block = curved(warped(4, 4, 4), f=np.ones((4, 4, 4)))
    assert gradient(group(*[block] * 8)).report["samples"] == 64
    assert "More than 64 curvilinear" in gradient(group(*[block] * 100), fails=True).errors[0]


def test_two_runs_on_one_grid_stay_apart(device):
    points, halves = warped(13, 8, 7), (np.s_[:7], np.s_[6:])
    fields = [wave(points)[0], points[..., 1] ** 3]
    tree = group(*(group(*(curved(points[half], f=f[half]) for half in halves)) for f in fields))
    results = iter(gradient(tree, Device=device).per_leaf("Gradient"))
    for f in fields:
        for half in halves:
            assert_same(
                next(results), gradient(curved(points, f=f), Device=device)["Gradient"][half]
            )


@pytest.mark.parametrize(("cells", "coincide"), [(False, False), (False, True), (True, False)])
def test_a_period_is_a_translation(device, cells, coincide):
    steps = np.array([[0.5, 0.1, 0], [0, 1, 0.25], [0.2, 0, 2]])
    f = np.random.default_rng(0).normal(size=(9, 3, 12))
    if coincide:
        f[-1], f[:, -1] = f[0], f[:, 0]
        f[-1] = f[0]
    points = np.stack(positions(*(np.arange(n + cells) for n in f.shape)), -1) @ steps
    settings = {
        "Device": device,
        "Order": 8,
        "Periodic": [1, 1, 0],
        "PeriodicEndsCoincide": coincide,
    }
    assert_close(
        gradient(curved(points, cells, f=f), **settings)["Gradient"],
        gradient(image(direction=steps.T, cells=cells, f=f), **settings)["Gradient"],
        1e-12,
    )
    wraps = {key: settings[key] for key in ("Device", "Periodic", "PeriodicEndsCoincide")}
    assert_close(
        smooth(curved(points, cells, f=f), **wraps)["Smoothed"],
        smooth(image(cells=cells, f=f), **wraps)["Smoothed"],
        1e-14,
    )
    sector = cylinder([1, 2, 3], [0, 0.2, 0.4], [0, 1, 2])
    error = gradient(curved(sector, f=sector[..., 0]), Periodic=[0, 1, 0], fails=True).errors[0]
    assert "along j, but the grid's two ends there are no translation" in error


def butterfly(cells, random):
    """A pipe of five turned blocks, three of which meet at each corner of the middle one."""
    a, b, z = positions(np.linspace(-1, 1, 13), np.linspace(0, 1, 13), np.linspace(-1, 1, 21))
    side = (1 - b) * 0.3 * (1 + 1j * a) + b * np.exp(0.25j * np.pi * a)
    for plane in [0.3 * (a + 1j * (2 * b - 1))] + [side * 1j**n for n in range(4)]:
        points = Turn(random)(np.stack([plane.real, plane.imag, z], -1))
        at = centres(points) if cells else points
        yield curved(
            points, cells, f=-np.linalg.norm(at - [0.2, 0.1, 0], axis=-1), u=at[..., [1, 2, 0]]
        )


@pytest.mark.parametrize("cells", [False, True])
def test_blocks_that_meet_in_threes(device, cells):
    tree = group(*butterfly(cells, np.random.default_rng(1)))
    for values in vortex(tree, Device=device, Velocity="u", Order=4).per_leaf("Vorticity"):
        assert_close(values, np.full(values.shape, -1), 1e-11)
    mesh = contour(tree, Device=device, ContourBy="f", Isosurfaces=[-0.61]).output
    assert_closed(cells_of(mesh))
    assert enclosed_volume(mesh) == pytest.approx(4 / 3 * np.pi * 0.61**3, rel=0.025)
    assert_close(array_of(mesh, "Normals") * 0.61, points_of(mesh) - [0.2, 0.1, 0], 0.05)


def test_a_sphere_around_an_axis_is_closed_and_filled(device):
    points = cylinder(np.linspace(0, 1, 21), CIRCLE, np.linspace(-1, 1, 41))
    f = -np.linalg.norm(points - [0.1, 0, 0], axis=-1)
    mesh = contour(curved(points, f=f), Device=device, Isosurfaces=[-0.7]).output
    assert_closed(cells_of(mesh))
    assert area(mesh) == pytest.approx(4 * np.pi * 0.49, rel=0.01)
    holed = np.where(f > -0.5, np.nan, points[..., 2])
    holed[:, :, :20], holed[:, :, 21:] = points[:, :, :20, 2], points[:, :, 21:, 2]
    assert_close(fill_gaps(curved(points, f=holed), Device=device)["Filled"], points[..., 2], 1e-5)


@pytest.mark.parametrize("cells", [False, True])
def test_shares_and_means_go_by_volume(device, cells):
    points = cylinder(np.geomspace(1, 3, 200), CIRCLE, np.linspace(0, 1, 5))
    at = centres(points) if cells else points
    r = np.hypot(at[..., 0], at[..., 1])
    data = curved(points, cells, u=(at[..., 2] * r)[..., None] * [0, 0, 1])  # Its divergence is r.
    chord = np.cos(np.pi / 40) if cells else 1
    run = surface(data, Device=device, Criterion="Divergence", VolumeFraction=0.5)
    assert isovalue_of(run.output) == pytest.approx(5**0.5 * chord, abs=0.02)
    run.update(IsovalueMode=2, StandardDeviations=0)
    assert isovalue_of(run.output) == pytest.approx(13 / 6 * chord, rel=1e-4)


def test_a_hidden_cell_of_a_flipped_block_has_no_surface(device):
    points = np.stack(positions(*[np.arange(5.0)] * 3), -1)
    blocks = [
        curved(block, f=block[..., 2]) for block in (points, (points + [4, 0, 0])[::-1, ::-1])
    ]
    hidden = np.zeros((4, 4, 4), "u1")
    hidden[3, 0, 1] = vtkDataSetAttributes.HIDDENCELL
    flags = curved(points, True, vtkGhostType=hidden).GetCellData().GetArray(0)
    blocks[1].GetCellData().AddArray(flags)
    mesh = contour(group(*blocks), Device=device, Isosurfaces=[1.5]).output
    assert area(mesh) == 31
    assert [4, 3] not in points_of(mesh)[cells_of(mesh)].mean(1).astype(int)[:, :2].tolist()


def all_turns():
    for order, flips in itertools.product(itertools.permutations(range(3)), np.ndindex(2, 2, 2)):
        turn = Turn()
        turn.order, turn.flips = list(order), tuple(np.flatnonzero(flips))
        yield turn


@pytest.mark.parametrize("turned", range(4))
def test_a_contour_of_one_layer_of_cells_is_the_same_for_any_turn(device, turned):
    points = np.stack(positions(np.arange(5.0), np.arange(5.0), np.arange(2.0)), -1)
    for turn in all_turns():
        parts = [points[i : i + 3, j : j + 3] for i, j in itertools.product((0, 2), (0, 2))]
        parts[turned] = turn(parts[turned])
        data = group(*(curved(part, True, f=centres(part)[..., 1]) for part in parts))
        mesh = contour(data, Isosurfaces=[2], Device=device).output
        ends = np.sort(points_of(mesh)[cells_of(mesh)][..., 0])
        assert sorted(ends.tolist()) == [[0.5, 1.5], [1.5, 2.5], [2.5, 3.5]]


def test_smoothing_a_line_of_cells_is_the_same_for_any_turn(device):
    points = np.stack(positions(np.arange(9.0), np.arange(2.0), np.arange(2.0)), -1)
    f = np.random.default_rng(0).random((8, 1, 1))
    sums, weights = (ndimage.gaussian_filter1d(g, 1, 0, mode="constant") for g in (f, f**0))
    for turn in all_turns():
        data = group(
            curved(points[:5], True, f=f[:4]), curved(turn(points[4:]), True, f=turn(f[4:]))
        )
        first, second = smooth(data, Device=device).per_leaf("Smoothed")
        assert_close(np.concatenate([first, turn.back(second)]), sums / weights, 1e-14)
