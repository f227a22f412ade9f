"""Walls, spectra, bins, and a formula's sums and potentials, under `pvbatch --symmetric`."""

import numpy as np
import pytest
from Support.datasets import group, image, tiles
from Support.filters import assert_close, average, calculator, force_of, spectrum, vortex, wall
from Support.octrees import tuples_of
from Support.openfoam import sphere, thirds
from Support.ranks import RANK, RANKS, total
from Support.spectra import shells
from Support.splits import RandomSplit
from Support.walls import stokes
from test_ranks import deal, slab
from test_sinks import both


@pytest.mark.parametrize("seed", range(6))
def test_walls_are_those_of_the_whole(device, seed):
    split = RandomSplit(seed, rounded=False)
    properties = {"Velocity": "u", "Walls": 1, "Device": device, **split.rule}
    mine, run, whole = both(vortex, split, seed, **properties)
    for n, values in zip(mine, run.per_leaf("Vorticity"), strict=True):
        np.testing.assert_allclose(values, whole["Vorticity"][split.boxes[n]], 1e-5, 1e-4)
    properties.update(split.properties)
    run = wall(deal(split, seed)[1], warns=RANK == 0, **properties)  # Of the gaps.
    whole = wall(split.whole, warns=True, Controller=None, **properties)
    assert total(run.output.GetNumberOfCells()) == whole.output.GetNumberOfCells()
    assert_close(force_of(run), force_of(whole), 1e-5)


def test_a_sphere_in_slabs_has_stokes_drag(device):
    arrays = stokes(*(np.indices((49, 49, 49)) - 24.2) / 32)
    box, _ = slab(arrays["d"])
    data = image([1 / 32] * 3, start=(box.start, 0, 0), **{k: v[box] for k, v in arrays.items()})
    run = wall(data, Velocity="u", WallDistance="d", Pressure="p", Device=device)
    drags = [force_of(run, f"{name} Force")[0] for name in ("Viscous", "Pressure")]
    assert drags == pytest.approx([2 * np.pi, np.pi], rel=0.02)


def test_an_openfoam_case_in_three_parts_has_the_drag_of_the_whole(device, shared_data):
    whole = sphere(shared_data)
    mine = thirds(whole)[0][RANK::RANKS]
    run = wall(group(*(leaf for part in mine for leaf in part)), Device=device)
    assert_close(force_of(run), force_of(wall(whole, Device=device, Controller=None)), 1e-6)


@pytest.mark.parametrize("axes", [[0, 1, 2], [1], [0, 2]])
def test_a_spectrum_is_numpys_on_rank_0(device, axes):
    u, spacing = np.random.default_rng(0).normal(size=(13, 10, 9, 3)), [0.5, 1, 0.7]
    parts = [
        image(spacing, cells=True, start=[s.start for s in box], u=u[box])
        for box in list(tiles(u.shape[:3], 6))[RANK::RANKS]
    ]
    flags = [axis in axes for axis in range(3)]
    run = spectrum(group(*parts), Axes=flags, Periodic=[1, 1, 0], Device=device)
    expected = shells(u, spacing, axes, [2])[1].mean((1, 2, 3))
    assert run.output.GetNumberOfPoints() == (len(expected) if RANK == 0 else 0)
    if RANK == 0:
        assert_close(tuples_of(run.output, "Components"), expected, 1e-11)


@pytest.mark.parametrize("seed", range(6))
def test_bins_span_the_values_of_all_ranks(device, seed):
    split = RandomSplit(seed, rounded=False)
    properties = {"Arrays": ["u"], "BinBy": ["u_X", "y"][: 1 + seed % 2], "Bins": [5]}
    _, run, whole = both(average, split, seed, Device=device, **properties)
    for name in ("PDF", "Count", "u Mean", "X") * (RANK == 0):
        assert_close(run[name], whole[name], 1e-10)


def test_a_formulas_sums_are_over_all_ranks(device):
    u = np.random.default_rng(0).normal(size=(4 * RANKS + 1, 5, 6)).cumsum(0)
    box, data = slab(u)
    run = calculator(data, "a = u - mean(u); b = u / max(u)", Periodic=[1, 1, 1], Device=device)
    assert_close(run["a"], (u - u.mean())[box], 1e-12)
    assert_close(run["b"], (u / u.max())[box], 1e-12)


@pytest.mark.parametrize("seed", range(8))
def test_a_potential_is_that_of_the_whole(device, seed):
    split = RandomSplit(seed, rounded=False)
    mine, run, whole = both(calculator, split, seed, "potential(u - mean(u) / 2)", Device=device)
    for n, values in zip(mine, run.per_leaf("Result"), strict=True):
        np.testing.assert_allclose(values, whole["Result"][split.boxes[n]], atol=2e-4)
