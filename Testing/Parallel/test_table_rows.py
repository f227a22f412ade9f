"""A table's rows may be on any ranks. Rank 0 gets the grid."""

import numpy as np
import pytest
from Support.filters import assert_close, average, contour, vortex, vortex_table
from Support.ranks import RANK, RANKS
from Support.series import Series
from Support.tables import chosen, rotation, vtk_table

SHARES = {
    "last": lambda columns: columns if RANK == RANKS - 1 else {},
    "each": lambda columns: columns,
    "dealt": lambda columns: chosen(columns, slice(RANK, None, RANKS)),
}


@pytest.mark.parametrize("share", SHARES)
def test_rows_on_any_ranks(device, share):
    table = vtk_table(SHARES[share](rotation()))
    run = vortex(table, Device=device)
    assert run.report["valid_samples"] == 42
    assert run.output.GetClassName() == "vtkRectilinearGrid"
    assert run.output.GetNumberOfPoints() == (42 if RANK == 0 else 0)
    rows = vortex_table(table, Device=device, IsovalueMode=1, Isovalue=1, ComputeLabels=1)
    line = contour(table, Device=device, ContourBy="v", Isosurfaces=[2.5])
    assert line.output.GetNumberOfPoints() == (6 if RANK == 0 else 0)
    if RANK == 0:
        assert_close(run["Vorticity"][..., 2], np.full((7, 6, 1), 4.0), 1e-12)
        assert rows.output.GetNumberOfRows() == 1


@pytest.mark.parametrize("share", SHARES)
def test_a_series_on_any_ranks(device, share):
    series = Series([0, 1, 2], lambda t: vtk_table(SHARES[share]({**rotation(), "f": [t] * 42})))
    run = average(series, Device=device, Arrays=["f"], OverTime=1)
    if RANK == 0:
        assert_close(run["f Mean"], np.ones((7, 6, 1)), 1e-14)


@pytest.mark.skipif(RANKS == 1, reason="One rank agrees with itself")
@pytest.mark.parametrize(
    ("more", "message"),
    [
        ({"p": [RANK] * 42}, "are at one place, but 'p' is 0 in one and 1"),
        ({f"p{RANK}": [0] * 42}, "different columns"),
        ({"w": ["none of it" if RANK == 1 else "0"] * 42}, "'none of it' in row 0"),
    ],
)
def test_ranks_that_disagree_all_end(more, message):
    run = vortex(vtk_table({**rotation(), **more}), fails=RANK == 0)
    assert run.report == {}
    assert RANK > 0 or message in run.errors[0]
