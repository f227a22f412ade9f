"""Meshes that are no lattices, with their cells on several ranks, under `pvbatch --symmetric`."""

import numpy as np
import pytest
from Support.datasets import group, leaves
from Support.filters import (
    assert_close,
    average,
    calculator,
    columns_of,
    contour,
    gradient,
    surface,
    vortex,
    vortex_table,
)
from Support.meshes import VOLUMES, swirls, volume
from Support.octrees import tuples_of, with_arrays
from Support.openfoam import sphere, thirds
from Support.ranks import RANK, RANKS, gathered_cells
from Support.surfaces import assert_watertight, cells_of, isovalue_of


class Dealt:
    """A mesh with its boundary patch whole, and this rank's part: a slab, scattered cells, or none.

    Scattered faces need not be on the rank of the cell behind them.
    """

    def __init__(self, seed):
        mesh = volume(VOLUMES[seed % 6], (12, 5, 5), seed=seed)
        self.cells = seed % 4 < 2
        random, wholes, parts = np.random.default_rng(seed), [], []
        for own in (mesh, mesh.boundary()[0]):
            owners = ((own.centroids[:, 0] + 1) / 2.001 * RANKS).astype(int)
            if seed % 2:
                owners = random.integers(seed % 3 == 0 and RANKS > 1, RANKS, len(owners))
            wholes.append(self.data_of(own))
            parts.append(self.data_of(own[owners == RANK]) if RANK in owners else None)
        self.whole, self.part = group(*wholes), group(*parts)

    def data_of(self, mesh):
        data = mesh.vtk(swirls, self.cells)
        holes = np.sin(40 * tuples_of(data, "at") @ [1, 2, 3]) > 0.97
        return with_arrays(data, self.cells, {"f": np.where(holes, np.nan, tuples_of(data, "r"))})

    def both(self, run, *arguments, **properties):
        return run(self.part, *arguments, **properties), run(
            self.whole, *arguments, Controller=None, **properties
        )


def assert_equal(part, whole, name):
    expected = {}
    for leaf in leaves(whole):
        expected.update(zip(map(tuple, tuples_of(leaf, "at")), tuples_of(leaf, name)))
    for leaf in leaves(part):
        mine = np.array([expected[tuple(at)] for at in tuples_of(leaf, "at")])
        np.testing.assert_allclose(tuples_of(leaf, name), mine, rtol=1e-9, atol=1e-10)


@pytest.mark.parametrize("seed", range(8))
def test_derivatives_are_those_of_the_whole_mesh(device, seed):
    dealt = Dealt(seed)
    part, whole = dealt.both(gradient, Device=device, ScalarArray="f", ComputeLaplacian=1)
    for name in ("Gradient", "Laplacian"):
        assert_equal(part.output, whole.output, name)
    for key in ("samples", "valid_samples", "degenerate_samples"):
        assert part.report[key] == whole.report[key]
    part, whole = dealt.both(calculator, "curl(curl(curl(u)))", Device=device)
    assert_equal(part.output, whole.output, "Result")


@pytest.mark.parametrize("seed", range(4))
def test_surfaces_tables_and_averages_are_those_of_the_whole_mesh(device, seed):
    dealt = Dealt(seed)
    choice = {"Device": device, "Velocity": "u", "IsovalueMode": 2}
    part, whole = dealt.both(surface, StandardDeviations=2, **choice)
    assert isovalue_of(part.output) == pytest.approx(isovalue_of(whole.output), rel=1e-10)
    cells = gathered_cells(part.output)
    assert len(cells) == len(cells_of(whole.output))
    assert_watertight(cells)

    part, whole = dealt.both(
        vortex_table, StandardDeviations=0, MinimumSamples=1, ComputeLabels=1, **choice
    )
    assert_equal(*(run.filter.GetOutputDataObject(1) for run in (part, whole)), "Vortex Id")
    means = dealt.both(average, Device=device, Arrays=["f"], Axes=(1, 1, 1))
    if RANK == 0:
        for name, column in columns_of(whole).items():
            assert_close(columns_of(part)[name], column, 1e-10)
        for name in ("f Mean", "Weight"):
            assert_close(*(tuples_of(run.output, name) for run in means), 1e-12)


def test_an_openfoam_case_in_three_parts(device, shared_data):
    whole = sphere(shared_data)
    parts, numbers = thirds(whole)
    mine = [n for n in range(3) if n % RANKS == RANK]
    tree = group(*(parts[n][0] for n in mine), *(leaf for n in mine for leaf in parts[n][1:]))
    found = leaves(vortex(tree, Device=device).output)
    expected = leaves(vortex(whole, Device=device, Controller=None).output)[0]
    for leaf, n in zip(found, mine):
        assert_close(
            tuples_of(leaf, "Vorticity"), tuples_of(expected, "Vorticity")[numbers[n]], 1e-6
        )
    wake = calculator(tree, "s = mag(U) + where(mag(coords) < 0.6, 1, 0)", Device=device).output
    assert_watertight(
        gathered_cells(contour(wake, Device=device, ContourBy="s", Isosurfaces=[0.5]).output)
    )
