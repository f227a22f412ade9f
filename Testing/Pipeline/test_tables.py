"""A table gives the results of the rectilinear grid that its rows lie on."""

import eddyline
import numpy as np
import pytest
from Support import filters, reference
from Support.datasets import group, image, rectilinear, values_of
from Support.filters import (
    assert_close,
    assert_same,
    average,
    calculator,
    columns_of,
    fill_gaps,
    ftle,
    gradient,
    vortex,
    vortex_table,
)
from Support.series import Series
from Support.surfaces import blobs, points_of
from Support.tables import chosen, rotation, rows_of, vtk_table
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkFiltersCore import vtkContourFilter

LINES = [np.arange(12) * 0.5, np.arange(11) * 0.25 - 1, np.arange(10.0) ** 1.25]
FLOW = dict(zip("uvw", np.moveaxis(blobs((12, 11, 10), 1).astype(float), -1, 0)))


def lines_of(grid):
    return [vtk_to_numpy(getattr(grid, f"Get{axis}Coordinates")()) for axis in "XYZ"]


def shuffled(columns, seed=0):
    return chosen(columns, np.random.default_rng(seed).permutation(len(columns["x"])))


def assert_rotates(run):
    assert_close(run["Vorticity"][..., 2], np.full((7, 6, 1), 4.0), 1e-12)


def edited(name, row, value, columns=None):
    columns = columns or rotation()
    values = columns[name].astype("U40" if isinstance(value, str) else float)
    values[row] = value
    return {**columns, name: values}


@pytest.mark.parametrize("seed", range(40))
def test_any_rows_of_any_lattice_give_its_gradient(device, seed):
    random = np.random.default_rng(seed)
    sizes = random.integers(9, 14, 3) ** random.permutation([1, seed % 4 > 0, seed % 4 > 1])
    is_even, jitter = random.random(3) < 0.6, 0.009 * (seed % 3 == 0)
    steps = [
        10 ** random.uniform(-3, 3) * (np.ones(n) if even else random.uniform(1, 1.4, n))
        for n, even in zip(sizes, is_even)
    ]
    lines = [np.cumsum(step) - step[0] * random.uniform(-20, 20) for step in steps]
    f = random.normal(size=sizes)
    is_kept = random.random(sizes) < 0.9
    for axis in np.flatnonzero(sizes > 1):  # Each line keeps a row, but for one of an even axis.
        along = np.moveaxis(is_kept, axis, 0)
        along[:, 0, 0] = True
    for axis in np.flatnonzero((sizes > 1) & is_even):
        np.moveaxis(is_kept, axis, 0)[4] = False
    columns = rows_of(lines, f=f)
    for name, step, n, even in zip("xyz", steps, sizes, is_even):
        columns[name] += (n > 1 and even) * jitter * step[0] * random.uniform(-1, 1, f.size)
    rows = np.flatnonzero(is_kept)
    rows = random.permutation([*rows, *rows[:3]])

    run = gradient(vtk_table(chosen(columns, rows)), Device=device, Coordinates=0)
    assert run.output.GetClassName() == "vtkRectilinearGrid"
    for found, line, step, even in zip(lines_of(run.output), lines, steps, is_even):
        np.testing.assert_allclose(found, line, rtol=0, atol=(1e-9 + 1.5 * jitter) * step[0])
        assert not even or len(line) == 1 or np.ptp(np.diff(found)) < 1e-12 * step[0]
    f[~is_kept] = np.nan
    np.testing.assert_array_equal(run["f"], f)
    expected = reference.gradient(f, lines_of(run.output), valid=is_kept)
    assert_close(run["Gradient"], expected, 1e-9)


@pytest.mark.parametrize(
    ("apply", "properties", "name"),
    [
        (vortex, {}, "Q Criterion"),
        (filters.smooth, {"Array": "v"}, "Smoothed"),
        (fill_gaps, {"Array": "v"}, "Filled"),
        (calculator, {"expression": "u * x + z"}, "Result"),
        (average, {"Arrays": ["u"], "Axes": (1, 0, 0)}, "u Mean"),
        (average, {"Arrays": ["u"], "Axes": (1, 0, 0), "KeepGrid": 1}, "u Mean"),
        (ftle, {"Frozen": 1, "IntegrationTime": 0.01}, "FTLE"),
        (filters.contour, {"ContourBy": "u", "Isosurfaces": [FLOW["u"].mean()]}, None),
        (filters.surface, {}, None),
    ],
)
def test_each_filter_gives_the_grids_results(device, apply, properties, name):
    rows = np.arange(1320) % 97 != 50
    table = vtk_table(shuffled(chosen(rows_of(LINES, **FLOW), rows)))
    holed = {key: np.where(rows.reshape(u.shape), u, np.nan) for key, u in FLOW.items()}
    ours, grids = (
        apply(data, Device=device, **properties) for data in (table, rectilinear(LINES, **holed))
    )
    assert ours.output.GetClassName() == grids.output.GetClassName()
    if name:
        assert_same(ours[name], grids[name])
    else:
        assert grids.output.GetNumberOfPoints() > 0
        assert_same(points_of(ours.output), points_of(grids.output))


def test_the_labels_of_vortices_lie_on_the_grid(device):
    ours, grids = (
        vortex_table(data, Device=device, ComputeLabels=1)
        for data in (vtk_table(shuffled(rows_of(LINES, **FLOW))), rectilinear(LINES, **FLOW))
    )
    assert list(columns_of(ours)) == list(columns_of(grids))
    assert_same(columns_of(ours)["Volume"], columns_of(grids)["Volume"])
    assert filters.labels_of(grids)[0].max() > 0
    assert_same(filters.labels_of(ours)[0], filters.labels_of(grids)[0])


def test_a_filter_downstream_gets_the_whole_grid_or_its_piece():
    run, lines = vortex(vtk_table(rows_of(LINES, **FLOW))), vtkContourFilter()
    whole = run["Q Criterion"].copy()
    lines.SetInputConnection(run.filter.GetOutputPort())
    lines.SetInputArrayToProcess(0, 0, 0, 0, "u")
    lines.SetValue(0, FLOW["u"].mean())
    run.filter.Modified()
    lines.Update()
    assert lines.GetOutput().GetNumberOfPoints() > 0
    run.filter.UpdatePiece(1, 3, 0)
    box = tuple(slice(a, b + 1) for a, b in np.reshape(run.output.GetExtent(), (3, 2)))
    assert whole[box].size < whole.size
    assert_same(run["Q Criterion"], whole[box])


def test_columns_keep_their_precision_and_a_result_replaces_one():
    columns = rotation()
    columns = {**columns, "u": columns["u"].astype("f4"), "n": np.arange(42), "Result": np.ones(42)}
    run = calculator(vtk_table(columns), "2 * n")
    data = run.output.GetPointData()
    assert [data.GetArrayName(n) for n in range(4)] == ["u", "v", "n", "Result"]
    assert (run["u"].dtype, data.GetNumberOfArrays()) == ("f4", 4)
    np.testing.assert_array_equal(run["Result"].ravel(), 2 * np.arange(42))


@pytest.mark.parametrize(
    ("names", "scale"),
    [
        (("X", "Y", "U", "V"), 1),
        (("# x", " y", " u", " v"), 1),
        (("\ufeffx", "y", "vx", "vy"), 1),
        (("Points:0", "Points:1", "velocity:0", "velocity:1"), 1),
        (("x-coordinate", "y-coordinate", "x-velocity", "y-velocity"), 1),
        (('TITLE="a" VARIABLES="X mm"', ' "Y mm"', ' "U m/s"', ' "V m/s"'), 1e-3),
        (("x [m]", "y [m]", "u [mm/s]", "v [mm/s]"), 1e3),
        (("x (µm)", "y (µm)", "Vx (cm s-1)", "Vy (cm s-1)"), 1e-4),
        (("x_in", "y_in", "u_ft/s", "v_ft/s"), 1 / 12),
        (("x [px]", "y [px]", "u [pixels/frame]", "v [pixels/frame]"), 1),
        (("x mm", "y mm", "u", "v"), 1),
    ],
)
def test_names_give_the_positions_the_velocity_and_the_units(names, scale):
    run = vortex(vtk_table(dict(reversed(rotation(names, scale).items()))))
    assert_rotates(run)
    assert_close(lines_of(run.output)[0], np.arange(1, 8) * scale, 1e-15)


def test_lengths_go_by_the_velocity_that_is_chosen():
    columns = rotation(("x mm", "y mm", "u m/s", "v m/s"), 1e-3)
    table = vtk_table({**columns, **rotation(("x mm", "y mm", "a cm/s", "b cm/s"), 0.1)})
    assert_rotates(vortex(table))
    assert_rotates(vortex(table, Velocity="a cm/s", VelocityY="b cm/s"))


def test_lengths_in_two_units_get_one():
    columns = rotation(("x cm", "y mm", "u", "v"))
    assert_rotates(vortex(vtk_table({**columns, "y mm": 10 * columns["y mm"]})))


def test_pixels_beside_metres_get_a_warning():
    run = vortex(vtk_table(rotation(("x px", "y px", "u m/s", "v m/s"))), warns=True)
    assert "'x px' cannot be converted to that of 'u m/s'" in run.warnings[0]


def test_positions_by_their_names():
    columns = rotation(("r", "height", "u", "v"))
    assert_rotates(vortex(vtk_table(columns), PositionColumns=["r", "height"]))
    upright = gradient(
        vtk_table(columns), PositionColumns=["r", "", "height"], ScalarArray="height"
    )
    assert_close(upright["Gradient"], np.tile([0.0, 0, 1], (7, 1, 6, 1)), 1e-14)
    x, y, u, v = columns.values()
    vectors = vtk_table({"at": np.stack([x, y], -1), "flow": np.stack([u, v], -1)})
    assert_rotates(vortex(vectors, PositionColumns=["at"]))


def test_rejected_vectors_and_missing_rows_are_gaps():
    columns = {**edited("u", 20, 99), "CHC": np.where(np.arange(42) == 20, -1, 1)}
    table = vtk_table(chosen(columns, np.arange(42) != 15))
    assert vortex(table).unmasked == 40
    run = fill_gaps(table, Array="u", Tolerance=1e-12)
    assert np.flatnonzero(run["Was Filled"]).tolist() == [15, 20]
    assert_close(run["Filled"].ravel(), rotation()["u"], 1e-9)
    assert run["CHC"].ravel()[20] == -1


def test_a_rejected_vector_keeps_its_mask():
    columns = {**rotation(), "CHC": np.where(np.arange(42) == 20, -1, 1), "fluid": np.ones(42)}
    run = fill_gaps(vtk_table(columns), Array="u", MaskArray="fluid")
    assert np.flatnonzero(run["Was Filled"]).tolist() == [20]


@pytest.mark.parametrize(
    "spelled",
    [
        lambda x: f"{x:.2f}".replace("-", "\N{MINUS SIGN}"),
        lambda x: f"{x:.2f}".replace(".", ","),
        lambda x: f' "{x:+.3E}"\N{NO-BREAK SPACE}',
        lambda x: f"{x:.3e}".replace("e", "D"),
    ],
)
def test_texts_that_hold_numbers(spelled):
    columns = {name: [*map(spelled, x / 2), ""] for name, x in rotation().items()}
    assert_rotates(vortex(vtk_table(columns)))


@pytest.mark.parametrize("blank", ["", "NaN", "N/A", "-"])
def test_a_blank_entry_is_a_gap(blank):
    assert vortex(vtk_table(edited("v", 20, blank))).unmasked == 41


def test_a_lone_row_of_zeros_gets_a_warning():
    run = vortex(vtk_table({name: [*x, 0] for name, x in rotation().items()}), warns=True)
    assert "Row 42 holds only zeros" in run.warnings[0]
    x, y, u, v = rotation().values()
    assert_rotates(vortex(vtk_table({"x": x - 1, "y": y - 2, "u": u + 6, "v": v - 1})))


def test_a_column_of_words_is_left_out_with_its_cause():
    table = vtk_table({**rotation(), "note": ["1", "dim"] * 21})
    run = vortex(table, warns=True)
    assert_rotates(run)
    assert "'note' holds 'dim' in row 1" in run.warnings[0]
    assert "'dim' in row 1" in average(table, Arrays=["note"], Axes=(1, 0, 0), fails=True).errors[0]


@pytest.mark.parametrize(
    "lines",
    [
        [[0, 1e-5, 1, 2, 3], [0, 1, 2], [5]],
        [[0, 1e5, 2e5], [0, 1e5, 2e5], [0, 1, 3, 7]],
        [[0, 1, 2], [0, 1, 2], [0, 10, 20, 30, 50, 100, 200]],
    ],
)
def test_close_and_stretched_lines_stay_as_they_are(lines):
    columns = rows_of(lines)
    run = gradient(vtk_table({**columns, "f": columns["x"] + columns["z"]}), Coordinates=0)
    assert [x.tolist() for x in lines_of(run.output)] == lines


def test_a_plane_whose_own_coordinate_jitters():
    assert_rotates(vortex(vtk_table({**rotation(), "z": np.sin(np.arange(42)) * 1e-3})))


def scattered(by):
    columns = rotation()
    return {**columns, "x": columns["x"] + by * np.sin(np.arange(42) ** 2)}


@pytest.mark.parametrize(
    ("columns", "properties", "message"),
    [
        (scattered(0.3), {}, "The rows are scattered"),
        (scattered(0.05), {}, "The rows are scattered"),
        (edited("x", 20, 4.1), {}, "1 apart along x, but row 20, at (4.1, 4, 0), lies between"),
        (edited("x", 20, np.nan), {}, "row 20, at (nan, 4, 0), is not finite"),
        (edited("x", 20, 3), {}, "Row 14 and row 20, at (3, 4, 0), are at one place, but 'v' is"),
        (edited("x", 20, 1e7), {}, "too empty for a grid"),
        (edited("u", 20, "1.2.3"), {}, "'u' holds '1.2.3' in row 20, which is no number"),
        (edited("y", 0, "mm"), {}, "'y' holds 'mm' in row 0"),
        (edited("u", 20, "1,5"), {}, "'1,5' in row 20 and '-9.0' in row 19"),
        ({**rotation(), "u": ["1,234"] * 42}, {}, "may mark decimals or thousands"),
        ({**rotation(), "w": ["1 m/s"] * 42}, {}, "'w' holds '1 m/s'"),
        ({**rotation(), "p": np.ones(41)}, {}, "'x' has 42 rows, but 'p' has 41"),
        ({**rotation(), "X mm": np.ones(42)}, {}, "'x' and 'X mm' are both named like x"),
        (
            rotation(("x", "y", "u m/s", "v mm/s")),
            {"Velocity": "u m/s", "VelocityY": "v mm/s"},
            "units",
        ),
        (rotation("abuv"), {}, "No column is named like x, y or z"),
        ({"x;y;u;v": ["1;2;3;4"]}, {}, "Check its reader's delimiter"),
        (rotation(("X mm", "Y mm", "p", "q")), {}, "none looks like a velocity"),
        (rotation(), {"PositionColumns": ["x", "Y"]}, "there is no column named 'Y'"),
        (rotation(), {"PositionColumns": ["x", "x"]}, "has 'x' twice"),
        (rotation(), {"PositionColumns": list("xyuv")}, "gives 4 coordinates"),
    ],
)
def test_a_bad_table_is_refused_with_the_cause(columns, properties, message):
    run = vortex(vtk_table(columns), fails=True, **properties)
    assert message in run.errors[0]
    assert run.output.GetNumberOfPoints() == 0
    run.filter.SetInputDataObject(vtk_table(rotation()))
    assert_rotates(run.update(PositionColumns=[], Velocity="u", VelocityY="v"))


@pytest.mark.parametrize("columns", [{}, chosen(rotation(), [])])
def test_a_table_without_rows_gives_an_empty_grid(columns):
    output = vortex(vtk_table(columns)).output
    assert (output.GetClassName(), output.GetNumberOfPoints()) == ("vtkRectilinearGrid", 0)


def test_a_table_beside_a_grid_is_passed_on():
    run = gradient(group(image(u=FLOW["u"]), vtk_table(rotation())), warns=True)
    assert run.output.GetBlock(1).GetNumberOfRows() == 42


def test_steps_with_other_rows_share_the_lattice(device):
    def step(time):
        columns = {**rotation(), "f": np.full(42, time)}
        columns["x"] = columns["x"] + 1e-3 * time * np.sin(np.arange(42))
        return vtk_table(shuffled(chosen(columns, slice(6 * int(time), None)), int(time)))

    run = average(Series([0, 1, 2], step), Device=device, Arrays=["f"], OverTime=1)
    grids = [np.where(np.indices((7, 6, 1))[0] >= time, float(time), np.nan) for time in range(3)]
    series = Series([0, 1, 2], lambda time: image(f=grids[int(time)]))
    assert_close(run["f Mean"], average(series, Arrays=["f"], OverTime=1)["f Mean"], 1e-14)


def test_a_step_beside_the_lattice_is_refused():
    series = Series([0, 1], lambda time: vtk_table(edited("x", 3, 1 + time / 2)))
    refusal = average(series, Arrays=["u"], OverTime=1, fails=True).errors[0]
    assert "Step 1, at time 1, does not go with the others. Its row 3, at (1.5, 5, 0)" in refusal


def test_each_step_of_an_animation_has_its_own_lattice():
    run = vortex(Series([0, 1], lambda t: vtk_table(chosen(rotation(), slice(24 + 18 * int(t))))))
    assert run["Vorticity"].shape == (4, 6, 1, 3)
    run.filter.UpdateTimeStep(1)
    assert_rotates(run)


def test_the_package_takes_a_table():
    table = vtk_table(edited("u", 20, np.nan))
    result = eddyline.vortex(eddyline.fill_gaps(table, tolerance=1e-12))
    assert_close(values_of(result, "Vorticity")[..., 2], np.full((7, 6, 1), 4.0), 1e-9)
    rows, labels = eddyline.vortex_table(vtk_table(rows_of(LINES, **FLOW)), compute_labels=True)
    assert rows.GetNumberOfRows() == len(np.unique(values_of(labels, "Vortex Id"))) - 1 > 0
