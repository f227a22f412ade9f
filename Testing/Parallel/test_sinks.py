"""Formulas, averages, tables and particles over ranks. Every rank runs these tests at once."""

import numpy as np
import pytest
from paraview import simple
from Support.curved import CurvedSplit
from Support.datasets import group, image
from Support.filters import (
    assert_close,
    assert_same,
    average,
    calculator,
    columns_of,
    fill_gaps,
    ftle,
    labels_of,
    vortex,
    vortex_table,
)
from Support.ranks import RANK, RANKS
from Support.series import Series
from Support.splits import RandomSplit
from test_ranks import deal, slab
from vtkmodules.vtkIOLegacy import vtkDataSetWriter


def both(function, split, seed, *arguments, **properties):
    """This rank's patches, the run over all ranks, and that on the whole."""
    if isinstance(split, CurvedSplit):
        split.patches = split.blocks
    mine, tree = deal(split, seed)
    properties.update(split.properties)
    return (
        mine,
        function(tree, *arguments, **properties),
        function(split.whole, *arguments, Controller=None, **properties),
    )


@pytest.mark.parametrize("seed", range(300, 306))
def test_stencils_give_the_same_bits(device, seed):
    split = RandomSplit(seed)
    split.properties["PeriodicEndsCoincide"] = False
    for function, name, arguments, properties in (
        (calculator, "Result", ["div(grad(smooth(u[0] * shift(u[1], 2, 0, 0), 0.5)))"], {}),
        (vortex, "Omega", [], {"Velocity": "u", "Quantities": ["Omega"]}),
        (fill_gaps, "Outlier", [], {"Array": "u", "DetectOutliers": True}),
    ):
        mine, run, whole = both(function, split, seed, *arguments, Device=device, **properties)
        for n, values in zip(mine, run.per_leaf(name), strict=True):
            np.testing.assert_array_equal(values, whole[name][split.boxes[n]])


@pytest.mark.parametrize("seed", range(10))
def test_an_average_is_on_rank_0_or_on_every_piece(device, seed):
    split = RandomSplit(seed, rounded=False) if seed < 7 else CurvedSplit(seed, False)
    axes = [(seed % 7 + 1) >> a & 1 for a in range(3)]
    mine, run, whole = both(average, split, seed, Arrays=["u"], Axes=axes, Device=device)
    assert run.output.GetClassName() == whole.output.GetClassName()
    assert run.output.GetNumberOfPoints() == (whole.output.GetNumberOfPoints() if RANK == 0 else 0)
    for name in ("u Mean", "u u Covariance", "Weight") * (RANK == 0):
        assert_close(run[name], whole[name], 1e-12)
    run.filter.Update()  # It would wait for ever if only some ranks ran again.
    spread = whole.update(KeepGrid=True)["u Mean"]
    for n, values in zip(mine, run.update(KeepGrid=True).per_leaf("u Mean"), strict=True):
        np.testing.assert_allclose(values, spread[split.boxes[n]], rtol=0, atol=1e-12)


@pytest.mark.parametrize("seed", range(12, 22))
def test_vortices_go_across_ranks(device, seed):
    split = RandomSplit(seed, rounded=False) if seed < 19 else CurvedSplit(seed, False)
    split.properties["PeriodicEndsCoincide"] = False
    mine, run, whole = both(
        vortex_table,
        split,
        seed,
        Velocity="u",
        StandardDeviations=0.1,
        ComputeLabels=True,
        Device=device,
    )
    for n, values in zip(mine, labels_of(run), strict=True):
        np.testing.assert_array_equal(values, labels_of(whole)[0][split.boxes[n]])
    for name, values in columns_of(run).items():
        if RANK == 0:
            assert_close(values, columns_of(whole)[name], 1e-11)
        assert (len(values) > 0) == (RANK == 0)


U = np.random.default_rng(0).normal(size=(3, 17, 9, 6, 3))


def pieces(changes=False):
    """On the last rank, its last step may have another spacing."""

    def step(time):
        differs = changes and time == 2 and RANK == RANKS - 1
        return group(slab(U[int(time)], spacing=(1, 1 + differs, 1))[1])

    return Series(range(3), step)


def test_steps(device):
    run = average(pieces(), OverTime=True, Device=device)
    assert_close(run.per_leaf("u Mean")[0], U.mean(0)[slab(U[0])[0]], 1e-15)
    properties = {"Velocity": "u", "IntegrationTime": 1.5, "Periodic": (1, 0, 0), "Device": device}
    run, whole = (
        ftle(pieces(), **properties),
        ftle(Series(range(3), lambda t: image(u=U[int(t)])), Controller=None, **properties),
    )
    for name in ("FTLE", "Displacement", "Stopped") * (RANK == 0):
        assert_same(run[name], whole[name])
    assert (run.output.GetNumberOfPoints() > 0) == (RANK == 0)


def test_a_step_that_differs_on_one_rank_ends_the_run_on_all():
    run = average(pieces(changes=True), OverTime=True, fails=RANK == 0)
    assert run.report == {}
    assert all("Step 2" in error for error in run.errors)


@pytest.mark.parametrize("fails", [False, True])
@pytest.mark.parametrize("kind", ["pieces", "serial", "tree"])
def test_a_table_runs_once_for_both_of_its_ports(tmp_path, kind, fails):
    writer = vtkDataSetWriter()
    writer.SetInputData(image(RTData=np.arange(125.0).reshape(5, 5, 5)))
    writer.SetFileName(str(tmp_path / "f.vtk"))
    writer.Write()
    source = simple.OpenDataFile(writer.GetFileName()) if kind == "serial" else simple.Wavelet()
    scalar = ["POINTS", "RTData"]
    table = simple.EddylineVortexTable(
        Input=simple.GroupDatasets(Input=[source]) if kind == "tree" else source,
        Velocity=scalar,
        VelocityY=scalar,
        VelocityZ=scalar,
        MinimumSamples=-1 if fails else 1,
    )
    events = []
    for event in ("StartEvent", "ErrorEvent"):
        table.GetClientSideObject().AddObserver(event, lambda _, name: events.append(name))
    table.UpdatePipeline()
    assert events == ["StartEvent"] + ["ErrorEvent"] * (fails and RANK == 0)


def test_an_abort_on_one_rank_stops_the_particles_of_all():
    _, data = slab(np.ones((12, 6, 6, 3)))
    run = ftle(data, Velocity="u", Periodic=(1, 1, 1), Device=2)
    shares = []

    def watch(caller, _):
        shares.append(caller.GetProgress())
        caller.SetAbortExecute(RANK == 0 and 0.2 < shares[-1] < 1)

    run.filter.AddObserver("ProgressEvent", watch)
    assert run.update(StepSize=1e-4).output.GetNumberOfPoints() == 0
    assert 0.2 < max(share for share in shares if share < 1) < 0.3
