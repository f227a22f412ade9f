"""What stays on the GPU is reused, and is never stale. Passes change no bit."""

import gc

import numpy as np
import pytest
from Support.datasets import corner, group, image, tiles, to_vtk, values_of
from Support.filters import assert_same, gradient, vortex
from Support.splits import RandomSplit
from vtkmodules.vtkCommonExecutionModel import vtkTrivialProducer
from vtkmodules.vtkImagingCore import vtkRTAnalyticSource

SHAPE = (30, 28, 26)


def flow(seed=0, shape=SHAPE):
    return np.random.default_rng(seed).normal(size=(*shape, 3)).astype("f4")


def fresh(data, apply, name, **properties):
    """The result for a copy that the GPU has never seen."""
    copy = data.NewInstance()
    copy.DeepCopy(data)
    return apply(copy, **properties)[name]


@pytest.mark.gpu
@pytest.mark.parametrize(
    "change",
    [
        {"Order": 6},
        {"Quantities": ["Vorticity", "Lambda2"]},
        {"Periodic": (1, 1, 1)},
        {"UseFillValue": True},
    ],
)
def test_a_new_property_uploads_nothing(gpu, change):
    data = image(u=flow())
    run = vortex(data, Device=gpu)
    assert run.report["uploaded_bytes"] == flow().nbytes
    assert run.update(**change).report["uploaded_bytes"] == 0
    assert_same(run["Vorticity"], fresh(data, vortex, "Vorticity", Device=gpu, **change))


@pytest.mark.gpu
def test_a_new_mask_range_uploads_only_the_mask(gpu):
    data = image(u=flow(), m=flow(1)[..., 0])
    run = vortex(data, Device=gpu, MaskArray="m", MaskRange=(-1, 9))
    assert run.update(Order=4).report["uploaded_bytes"] == 0
    assert run.update(MaskRange=(-2, 1)).report["uploaded_bytes"] == np.prod(SHAPE)
    expected = fresh(
        data, vortex, "Vorticity", Device=gpu, MaskArray="m", MaskRange=(-2, 1), Order=4
    )
    assert_same(run["Vorticity"], expected)


@pytest.mark.gpu
def test_a_second_filter_uploads_nothing(gpu):
    u = flow()
    u[:9, :9, :9] = np.nan
    data = group(*(image(start=corner(box), u=u[box]) for box in tiles(SHAPE, 16)))
    first = vortex(data, Device=gpu)
    assert gradient(data, Device=gpu).report["uploaded_bytes"] == 0
    for source in (first.filter, first.output):
        for array in ("u", "Vorticity", "Q Criterion"):
            second = gradient(source, Device=gpu, ScalarArray=array)
            assert second.report["uploaded_bytes"] == 0
    whole = gradient(vortex(image(u=u), Device=gpu).output, Device=gpu, ScalarArray="Q Criterion")
    expected = fresh(
        whole.filter.GetInput(), gradient, "Gradient", Device=gpu, ScalarArray="Q Criterion"
    )
    for box, values in zip(tiles(SHAPE, 16), second.per_leaf("Gradient")):
        assert_same(values, expected[box])


@pytest.mark.parametrize("announcer", ["array", "dataset", "tree", "producer", "mask"])
def test_an_announced_change_is_seen(device, announcer):
    leaf = image(u=flow(), m=np.ones(SHAPE))
    tree, producer = group(leaf), vtkTrivialProducer()
    producer.SetOutput(tree)
    first = gradient(producer, Device=device, MaskArray="m")
    second = vortex(first.filter, Device=device, Velocity="u", MaskArray="m")
    name = "m" if announcer == "mask" else "u"
    values_of(leaf, name)[5:9] *= -2
    array = leaf.GetPointData().GetArray(name)
    {"dataset": leaf, "tree": tree, "producer": producer}.get(announcer, array).Modified()
    producer.Update()
    first.filter.Modified()  # VTK would not run again: a tree ignores its leaves' times.
    expected = fresh(leaf, vortex, "Vorticity", Device=device, MaskArray="m")
    assert_same(second.update().per_leaf("Vorticity")[0], expected)


def test_a_changed_result_is_seen(device):
    first = vortex(image(u=flow()), Device=device)
    first["Vorticity"][3] = 7
    first.output.GetPointData().GetArray("Vorticity").Modified()
    properties = {"Device": device, "ScalarArray": "Vorticity"}
    assert_same(
        gradient(first.output, **properties)["Gradient"],
        fresh(first.output, gradient, "Gradient", **properties),
    )


def test_a_source_that_runs_again_is_seen(device):
    source = vtkRTAnalyticSource()
    run = gradient(source, Device=device)
    source.SetXFreq(7)
    assert_same(
        run.update()["Gradient"], fresh(source.GetOutput(), gradient, "Gradient", Device=device)
    )


def test_new_arrays_at_freed_addresses_and_results_that_are_held(device):
    data = image(u=flow())
    run, held = vortex(data, Device=device), []
    for seed in range(1, 9):
        data.GetPointData().RemoveArray("u")
        run.output.Initialize()
        data.GetPointData().AddArray(to_vtk(flow(seed), "u"))
        held.append(run.update()["Vorticity"])
    del run
    gc.collect()
    for seed, values in enumerate(held, 1):
        assert_same(values, vortex(image(u=flow(seed)), Device=device)["Vorticity"])


@pytest.mark.gpu
@pytest.mark.parametrize("seed", range(12))
def test_a_reloaded_grid_equals_a_fresh_one(gpu, seed):
    split = RandomSplit(seed)
    run = vortex(group(*split.patches), Device=gpu, JoinPatches=seed % 2 == 0)
    run.update(JoinPatches=True, **split.properties, **split.rule)
    whole = vortex(split.whole, Device=gpu, **split.properties, **split.rule)
    for box, values in zip(split.boxes, run.per_leaf("Vorticity")):
        assert_same(values, whole["Vorticity"][box])


@pytest.mark.gpu
@pytest.mark.parametrize("limit", [1, 3, 16])
@pytest.mark.parametrize("shape", [(150, 70, 90), (900, 1, 700)])
def test_passes_give_the_same_bits_within_the_limit(gpu, limit, shape):
    u = flow(2, shape)
    u[20:60, :40, 10:50] = np.nan
    properties = {"Device": gpu, "Order": 8, "EdgeOrder": 8, "Periodic": (1, 0, 1)}
    whole, run = (
        vortex(image(u=u), **properties),
        vortex(image(u=u), MemoryLimit=limit, **properties),
    )
    assert run.report["passes"] > 1
    assert limit << 18 < run.report["peak_device_bytes"] <= limit << 20
    for key in ("valid_samples", "blocks", "downloaded_bytes"):
        assert run.report[key] == whole.report[key]
    assert_same(run["Vorticity"], whole["Vorticity"])
    whole.update(Order=6).update(
        MemoryLimit=limit
    )  # An input that is on the GPU, but too large now.
    assert whole.report["valid_samples"] == run.report["valid_samples"]


@pytest.mark.gpu
def test_a_limit_too_small_names_one_that_works(gpu):
    run = gradient(image(f=np.ones((24, 24, 24, 20))), Device=gpu, MemoryLimit=1, fails=True)
    needed = int(run.errors[0].split("needs ")[1].split(" MiB")[0])
    assert not run.update(MemoryLimit=needed)["Gradient"].any()


def test_a_large_grid_equals_its_tiles(device):
    """Large enough for several CPU passes, and for the GPU's copy engine to take over."""
    u = np.random.default_rng(3).random((260, 200, 170, 3), "f4")
    whole = vortex(image(u=u), Device=device)["Vorticity"]
    j = [np.gradient(u[..., c], axis=d, edge_order=2) for c, d in ((1, 0), (0, 1))]
    np.testing.assert_allclose(whole[..., 2], j[0] - j[1], atol=2e-6, rtol=0)
    boxes = tiles(u.shape[:3], 61)
    run = vortex(group(*(image(start=corner(box), u=u[box]) for box in boxes)), Device=device)
    for box, values in zip(boxes, run.per_leaf("Vorticity")):
        assert_same(values, whole[box])
