"""Eddyline Vortex Table."""

import numpy as np
import pytest
from scipy import ndimage
from Support.curved import CurvedSplit, cylinder
from Support.datasets import amr, curved, group, image, positions
from Support.filters import assert_close, columns_of, labels_of, surface, vortex, vortex_table
from Support.splits import RandomSplit
from Support.statistics import assert_same_sets, geometry_of, labelled, volumes_of
from Support.surfaces import isovalue_of

X, Y, _ = positions(np.arange(64.0), np.arange(48.0), [0])
BY_VALUE = {"Velocity": "u", "IsovalueMode": 1}


def eddy(x, y, size, strength=1):
    """Its vorticity is `strength` exp(-r^2 / size^2)."""
    square = np.maximum(x**2 + y**2, 1e-30)
    rate = strength * size**2 / (2 * square) * -np.expm1(-square / size**2)
    return np.stack([-y * rate, x * rate, 0 * x], -1)


def test_two_eddies_and_a_spike(device):
    u = eddy(X - 16, Y - 20, 6) + eddy(X - 45, Y - 30, 4, -2)
    u[30, 5, 0, 0] += 2
    run = vortex_table(
        image(u=u),
        Criterion="Vorticity Magnitude",
        Isovalue=0.4,
        Order=8,
        Device=device,
        **BY_VALUE,
    )
    assert sorted(columns_of(run)["Samples"])[:2] == [1, 1]
    rows = columns_of(run.update(MinimumSamples=4))
    assert list(rows) == [
        "Id",
        "Samples",
        "Volume",
        "Centroid",
        "Peak",
        "Peak Position",
        "Vorticity Integral",
        "Enstrophy Integral",
    ]
    assert rows["Id"].tolist() == [0, 1]
    assert rows["Peak Position"].tolist() == [[16, 20, 0], [45, 30, 0]]
    assert_close(rows["Centroid"], rows["Peak Position"], 1e-12)
    assert_close(rows["Peak"], [1, 2], 1e-3)
    assert_close(rows["Volume"], [np.pi * 36 * np.log(2.5), np.pi * 16 * np.log(5)], 0.03)
    assert_close(rows["Vorticity Integral"][:, 2], [np.pi * 36 * 0.6, -np.pi * 32 * 0.8], 0.02)
    assert_close(rows["Enstrophy Integral"], [np.pi * 9 * 0.84, np.pi * 16 * 0.96], 0.02)


@pytest.mark.parametrize("kind", ["image", "repeated end", "curved"])
def test_an_eddy_across_a_periodic_face_is_one_row(device, kind):
    x = (X + 32) % 64 - 32
    u = np.exp(-(x**2 + (Y - 20) ** 2) / 30)[..., None] * np.stack([20 - Y, x, 0 * x], -1)
    data = {
        "image": image(u=u),
        "repeated end": image(u=np.concatenate([u, u[:1]])),
        "curved": curved(np.stack([X, Y, 0 * X], -1), u=u),
    }[kind]
    run = vortex_table(data, Isovalue=0.1, Device=device, ComputeLabels=True, **BY_VALUE)
    assert len(columns_of(run)["Id"]) == 2
    rows = columns_of(run.update(Periodic=(1, 0, 0), PeriodicEndsCoincide=kind == "repeated end"))
    np.testing.assert_allclose(rows["Centroid"], [[0, 20, 0]], atol=1e-9)
    assert labels_of(run)[0][[0, 1, -1], 20, 0].tolist() == [0, 0, 0]
    assert rows["Samples"][0] == (labels_of(run)[0][:64] == 0).sum()


@pytest.mark.parametrize("seed", range(12, 34))
def test_any_split_agrees_with_scipy(device, seed):
    split, below = RandomSplit(seed, rounded=False), seed % 2
    split.properties["PeriodicEndsCoincide"] = False
    criterion = ["Q Criterion", "Lambda2"][below]
    properties = {"Device": device, "Velocity": "u", **split.properties, **split.rule}
    fields = vortex(split.whole, Quantities=[criterion, "Vorticity"], **properties)
    properties.update(Criterion=criterion, IsovalueMode=0, VolumeFraction=0.3, ComputeLabels=True)
    whole, parts = (
        vortex_table(split.whole, **properties),
        vortex_table(group(*split.patches), **properties),
    )
    sign, (labels,), rows = 1 - 2 * below, labels_of(whole), columns_of(whole)
    peaks = sign * fields[criterion]
    assert_same_sets(
        labels, labelled(peaks > sign * isovalue_of(whole.output), split.properties["Periodic"])
    )

    widths, at = geometry_of(split)
    volumes, w = volumes_of(widths, [1] * 3), np.nan_to_num(fields["Vorticity"]).astype(float)

    def integral(values):
        return np.stack(
            [
                ndimage.sum(volumes * part, labels, rows["Id"])
                for part in np.moveaxis(values, -1, 0)
            ],
            -1,
        )

    assert rows["Samples"].tolist() == np.bincount(labels[labels >= 0]).tolist()
    assert_close(rows["Volume"], integral(np.ones((1, 1)))[:, 0], 1e-12)
    assert (np.diff(rows["Volume"]) <= 1e-10 * rows["Volume"][1:]).all()
    assert_close(rows["Vorticity Integral"], integral(w), 1e-12)
    assert_close(rows["Enstrophy Integral"], integral(w**2 / 2).sum(-1), 1e-12)
    assert_close(
        rows["Peak"], sign * np.array(ndimage.maximum(np.nan_to_num(peaks), labels, rows["Id"])), 0
    )
    if not any(split.properties["Periodic"]):
        assert_close(rows["Centroid"], integral(at) / rows["Volume"][:, None], 1e-12)
    for box, values in zip(split.boxes, labels_of(parts), strict=True):
        np.testing.assert_array_equal(values, labels[box])
    for name, values in columns_of(parts).items():
        assert_close(values, rows[name], 1e-11)


@pytest.mark.parametrize("seed", range(12))
def test_turned_curvilinear_blocks_give_the_vortices_of_the_whole(device, seed):
    split = CurvedSplit(seed, True)
    properties = {
        "Device": device,
        "Velocity": "u",
        "StandardDeviations": 0.1,
        "ComputeLabels": True,
        **split.properties,
    }
    properties["PeriodicEndsCoincide"] = False
    whole, parts = (
        vortex_table(split.whole, **properties),
        vortex_table(group(*split.blocks), **properties),
    )
    for turn, box, values in zip(split.turns, split.boxes, labels_of(parts), strict=True):
        np.testing.assert_array_equal(turn.back(values), labels_of(whole)[0][box])
    for name, values in columns_of(parts).items():
        assert_close(values, columns_of(whole)[name], 1e-9)


def test_a_vortex_on_the_cut_of_an_o_grid_is_one(device):
    points = cylinder(np.linspace(1, 3, 30), np.linspace(0, 2 * np.pi, 121), [0])
    u = eddy(points[..., 0] - 2, points[..., 1], 0.4)
    rows = columns_of(vortex_table(curved(points, u=u), Isovalue=0.05, Device=device, **BY_VALUE))
    np.testing.assert_allclose(rows["Centroid"], [[2, 0, 0]], atol=0.02)


def test_long_vortices_through_several_passes(device):
    u = ndimage.gaussian_filter(
        np.random.default_rng(1).normal(size=(170, 160, 130, 3)), (2, 2, 2, 0)
    )
    properties = {"Device": device, "Velocity": "u", "Periodic": (0, 1, 1)}
    run = vortex_table(
        image(u=u), StandardDeviations=0.4, ComputeLabels=True, MemoryLimit=128, **properties
    )
    q = vortex(image(u=u), **properties)["Q Criterion"]
    assert run.report["passes"] > 1
    assert columns_of(run)["Samples"][0] > 100000
    assert_same_sets(labels_of(run)[0], labelled(q > isovalue_of(run.output), (0, 1, 1)))


def test_the_default_isovalue_no_vortices_and_refusals(device):
    data = image(u=eddy(X - 16, Y - 20, 6))
    run = vortex_table(data, Device=device)
    assert isovalue_of(run.output) == isovalue_of(
        surface(data, IsovalueMode=2, Device=device).output
    )
    assert not run.filter.GetOutputDataObject(1).GetPointData().HasArray("Vortex Id")
    run.update(IsovalueMode=1, Isovalue=9, ComputeLabels=True)
    assert (run.output.GetNumberOfRows(), run.output.GetNumberOfColumns()) == (0, 8)
    assert (labels_of(run)[0] == -1).all()
    assert "MinimumSamples is 0" in run.update(MinimumSamples=0, fails=True).errors[0]
    levels = [[image([spacing] * 3, cells=True, u=np.ones((4, 4, 4, 3)))] for spacing in (1, 0.4)]
    assert "do not each divide" in vortex_table(amr(*levels), fails=True).errors[0]
