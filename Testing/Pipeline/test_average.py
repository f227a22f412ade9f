"""Eddyline Average."""

import numpy as np
import pytest
from Support.curved import CurvedSplit, cylinder
from Support.datasets import amr, curved, group, image, positions, rectilinear, values_of
from Support.filters import assert_close, assert_same, average, calculator
from Support.levels import random_levels
from Support.series import Series
from Support.splits import RandomSplit
from Support.statistics import geometry_of, moments, volumes_of
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Pipeline

RANDOM = np.random.default_rng(0)
X, Y, Z = positions(np.arange(5.0), np.arange(6.0), np.arange(128.0))
SWIRL = np.stack([-Y, X, 0 * X], -1)[:, :, :3]


def test_a_wave_averaged_along_its_period(device):
    data = image((2, 0.5, 1), (0, 3, 0), f=Y + np.sin(2 * np.pi * Z / 128))
    run = average(data, Arrays=["f"], Axes=(0, 0, 1), Periodic=(0, 0, 1), Device=device)
    assert run.output.GetClassName() == "vtkRectilinearGrid"
    assert run.filter.GetOutputInformation(0).Get(Pipeline.WHOLE_EXTENT()) == (0, 4, 0, 5, 0, 0)
    assert_close(run["f Mean"], Y[:, :, :1], 1e-15)
    assert_close(run["f f Covariance"], np.full((5, 6, 1), 0.5), 1e-14)
    assert_close(vtk_to_numpy(run.output.GetYCoordinates()), 3 + np.arange(6) / 2, 0)
    assert run["Weight"][2, 2, 0] == pytest.approx(128)


def test_three_steps_of_a_rotation(device):
    source = Series([1, 2, 3], lambda a: image(u=a * SWIRL))
    run = average(source, Arrays=["u"], OverTime=True, Device=device)
    assert run.output.GetClassName() == "vtkImageData"
    assert_close(run["u Mean"], 2 * SWIRL, 1e-15)
    assert_close(run["u u Covariance"][..., ::4].sum(-1) / 2, (SWIRL**2).sum(-1) / 3, 1e-15)
    assert run["Weight"][2, 2, 1] == pytest.approx(3)
    asked = len(source.asked)
    run.filter.UpdateTimeStep(3)
    assert len(source.asked) == asked
    assert not run.filter.GetOutputInformation(0).Has(Pipeline.TIME_STEPS())


@pytest.mark.parametrize("value", [np.float32(101325.3), np.uint8(200)])
def test_many_steps_of_a_constant(device, value):
    data = image(p=np.full((3, 2, 1), value))
    run = average(Series(range(2000), lambda _: data), OverTime=True, Device=device)
    assert_same(run["p Mean"], np.full((3, 2, 1), float(value)))
    assert_same(run["p p Covariance"], np.zeros((3, 2, 1)))


@pytest.mark.parametrize("seed", range(28))
def test_any_split_along_any_axes_agrees_with_numpy(device, seed):
    split, axes = RandomSplit(seed, rounded=False), [(seed % 7 + 1) >> a & 1 for a in range(3)]
    volumes = volumes_of(geometry_of(split)[0], axes) * split.valid
    weight, mean, pairs = moments(split.arrays["u"], volumes, tuple(np.flatnonzero(axes)))
    properties = {"Arrays": ["u"], "Axes": axes, "Device": device, **split.properties}
    run = average(group(*split.patches), **properties)
    assert_close(run["Weight"], weight, 1e-12)
    np.testing.assert_allclose(run["u Mean"], mean, rtol=0, atol=1e-12)
    np.testing.assert_allclose(run["u u Covariance"], pairs, rtol=0, atol=1e-12)
    spread = np.where(split.valid[..., None], mean, np.nan)
    for box, values in zip(split.boxes, run.update(KeepGrid=True).per_leaf("u Mean"), strict=True):
        np.testing.assert_allclose(values, spread[box], rtol=0, atol=1e-12)


def test_pairs_of_arrays_in_several_passes_about_a_large_mean(device):
    u, p = RANDOM.normal(size=(200, 170, 120, 2)), 1e9 + RANDOM.normal(size=(200, 170, 120, 1))
    p[RANDOM.random(p.shape) < 0.1] = np.nan
    run = average(
        image(cells=True, u=u, p=p),
        Arrays=["u", "p"],
        Axes=(1, 0, 1),
        Device=device,
        MemoryLimit=64,
    )
    _, mean, pairs = moments(np.concatenate([u, p - 1e9], -1), np.isfinite(p[..., 0]) * 1.0, (0, 2))
    assert run.report["passes"] > 1
    assert_close(run["p Mean"], 1e9 + mean[..., 2], 1e-14)
    for name, entries in (("u u", [0, 1, 3, 4]), ("u p", [2, 5]), ("p p", 8)):
        np.testing.assert_allclose(
            run[name + " Covariance"], pairs[..., entries], rtol=0, atol=1e-7
        )
    names = run.update(ComputeCovariances=False).output.GetPointData()
    assert [names.GetArrayName(n) for n in range(names.GetNumberOfArrays())] == [
        "u Mean",
        "p Mean",
        "Weight",
        "Count",
        "Y",
    ]


@pytest.mark.parametrize("axes", [(0, 0, 0), (1, 0, 1)])
@pytest.mark.parametrize("by_interval", [False, True])
def test_uneven_steps_in_a_range_with_a_moving_mask(device, axes, by_interval):
    times, f = [0, 1, 1.5, 4, 4.25, 9], RANDOM.normal(size=(6, 20, 3, 9))
    masks = (RANDOM.random(f.shape) < 0.6).astype("u1")
    masks[0, :10] = 0
    source = Series(
        times, lambda t: image(cells=True, f=f[times.index(t)], mask=masks[times.index(t)])
    )
    run = average(
        source,
        Arrays=["f"],
        MaskArray="mask",
        OverTime=True,
        TimeRange=(1, 5),
        WeighByInterval=by_interval,
        Axes=axes,
        Device=device,
    )
    each = np.array([0, 0.25, 1.5, 1.375, 0.125, 0] if by_interval else [0, 1, 1, 1, 1, 0])
    expected = moments(
        f[..., None], masks * each[:, None, None, None], (0, *(1 + np.flatnonzero(axes)))
    )
    for name, values in zip(("Weight", "f Mean", "f f Covariance"), expected):
        assert_close(run[name], values.reshape(run[name].shape), 1e-14)


def test_fluctuations_about_the_mean_over_time(device):
    mean = average(
        Series([1, 2, 6], lambda a: image(u=a * SWIRL)),
        Arrays=["u"],
        OverTime=True,
        KeepGrid=True,
        Device=device,
    )
    run = calculator(mean.filter, 'u - "u Mean"', Device=device)
    assert_close(run["Result"], -2 * SWIRL, 1e-15)
    run.filter.UpdateTimeStep(6)
    assert_close(run["Result"], 3 * SWIRL, 1e-15)


@pytest.mark.gpu
def test_gpu_memory_does_not_grow_with_the_steps(gpu):
    steps = [image(f=RANDOM.normal(size=(64, 64, 64))) for _ in range(30)]
    run = average(
        Series(range(30), lambda t: steps[int(t)]),
        OverTime=True,
        Axes=(1, 1, 1),
        TimeRange=(0, 2),
        Device=gpu,
    )
    few = run.report["peak_device_bytes"]
    assert run.update(TimeRange=(0, 30)).report["peak_device_bytes"] <= few


@pytest.mark.parametrize("seed", range(4))
def test_all_axes_take_the_finest_level(device, seed):
    levels = random_levels(seed, lambda x, y, z: {"f": 3 + x - 2 * y})
    run = average(amr(*levels), Arrays=["f"], Axes=(1, 1, 1), Device=device)
    assert run["Weight"].item() == pytest.approx(8, rel=1e-12)
    assert run["f Mean"].item() == pytest.approx(3, rel=1e-12)
    assert run.update(Axes=(1, 0, 0))["Weight"].sum() == pytest.approx(8, rel=1e-12)


def test_some_axes_need_one_block_or_levels():
    apart = group(image(f=np.ones((4, 4, 4))), image([0.7] * 3, (9, 0, 0), f=np.ones((4, 4, 4))))
    assert "Average along all axes" in average(apart, Axes=(1, 0, 0), fails=True).errors[0]


def test_volumes_on_a_sphere_and_about_an_axis(device):
    globe = image((10, 10, 1), (0, -90, 0), cells=True, flat=[2], f=np.ones((36, 18, 1)))
    run = average(globe, Axes=(1, 1, 0), Coordinates=1, SphereRadius=2, Device=device)
    assert run["Weight"].item() == pytest.approx(16 * np.pi, rel=1e-12)
    r = np.array([0, 1, 1.5, 3])
    pipe = rectilinear([[0, 1, 2], r, [0]], f=np.ones((3, 4, 1)))
    assert average(pipe, Axes=(1, 1, 1), Coordinates=2, Device=device)[
        "Weight"
    ].item() == pytest.approx(18 * np.pi)


@pytest.mark.parametrize("seed", range(12))
def test_curvilinear_pieces_give_the_average_of_their_block(device, seed):
    split, axes = CurvedSplit(seed, False), [(seed % 7 + 1) >> a & 1 for a in range(3)]
    properties = {"Arrays": ["u"], "Axes": axes, "Device": device, **split.properties}
    whole, parts = average(split.whole, **properties), average(group(*split.blocks), **properties)
    assert whole.output.GetClassName() == parts.output.GetClassName() == "vtkStructuredGrid"
    first = split.at[tuple(slice(1 if a else None) for a in axes)]
    assert_close(
        vtk_to_numpy(whole.output.GetPoints().GetData()),
        np.swapaxes(first, 0, 2).reshape(-1, 3),
        1e-7,
    )
    for name in ("u Mean", "u u Covariance", "Weight"):
        assert_close(parts[name], whole[name], 1e-12)


@pytest.mark.parametrize("cells", [False, True])
def test_the_cut_of_an_o_grid_counts_once_and_has_its_results(device, cells):
    points = cylinder(np.linspace(1, 2, 5), np.linspace(0, 2 * np.pi, 13), np.linspace(0, 3, 4))
    angle = positions(
        np.arange(5 - cells), np.arange(13 - cells) * np.pi / 6, np.arange(4 - cells)
    )[1]
    run = average(curved(points, cells, f=np.cos(angle)), Axes=(0, 1, 0), Device=device)
    assert np.abs(run["f Mean"]).max() < 1e-14
    assert run["Weight"].sum() == pytest.approx(3 * 3 * (4 - 1))  # Between two dodecagons.
    assert_close(run.update(Axes=(0, 0, 1))["f Mean"], np.cos(angle[:, :, :1]), 1e-14)


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (image((1, 1, 2), u=SWIRL), "grid differs"),
        (image(v=SWIRL), "no point array named 'u'"),
        (image(u=SWIRL[..., :2]), "components"),
    ],
)
def test_a_step_that_differs_is_named(other, cause):
    source = Series([0, 0.5, 7], lambda t: other if t == 7 else image(u=SWIRL))
    error = average(source, Arrays=["u"], OverTime=True, fails=True).errors[0]
    assert "Step 2, at time 7," in error
    assert cause in error


def test_a_single_step_outside_the_range_is_refused():
    run = average(
        Series([5], lambda _: image(u=SWIRL)), OverTime=True, TimeRange=(0, 1), fails=True
    )
    assert "no time step lies in it" in run.errors[0]
    assert_close(run.update(TimeRange=(0, 5))["u Mean"], SWIRL, 0)


def test_an_output_that_is_held_stays_the_output():
    run = average(image(u=SWIRL), Axes=(1, 0, 0))
    held = run.output
    run.update(Axes=(0, 1, 0))
    assert held.GetDimensions() == (5, 1, 3)


def test_other_errors_and_an_abort():
    source = Series(range(9), lambda _: image(u=SWIRL))
    run = average(source, OverTime=True, TimeRange=(2.2, 2.8), fails=True)
    assert "no time step lies in it" in run.errors[0]
    assert "lower end first" in run.update(TimeRange=(3, 2), fails=True).errors[0]
    run.filter.AddObserver("ProgressEvent", lambda f, _: f.SetAbortExecute(f.GetProgress() > 0.25))
    assert run.update(TimeRange=(0, 9)).output.GetNumberOfPoints() == 0
    assert 0 < max(source.asked) < 8
    assert_same(values_of(source.GetOutputDataObject(0), "u"), SWIRL.copy())
