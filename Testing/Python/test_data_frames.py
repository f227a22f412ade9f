"""A DataFrame gives the results of the grid that its rows lie on."""

import io

import eddyline
import numpy as np
import pytest
from Support.arrays import assert_near
from Support.tables import rotation, rows_of

pandas = pytest.importorskip("pandas")

FOUR = np.full((6, 7), 4.0)


def vorticity(data, **keywords):
    return eddyline.vortex(data, quantities="Normal Vorticity", **keywords)["Normal Vorticity"]


def test_a_volume_has_the_axes_z_y_x_and_its_columns():
    lines = [np.arange(5.0), np.arange(4.0) ** 1.5, np.arange(3) * 0.1]
    f = np.random.default_rng(0).normal(size=(5, 4, 3))
    results = eddyline.gradient(
        pandas.DataFrame(rows_of(lines, f=f)).sample(frac=1, random_state=0)
    )
    assert isinstance(results, eddyline.Gridded)
    assert list(results) == ["f", "Gradient"]
    assert_near(results["f"], f.T, 0)
    assert_near(results["Gradient"], np.stack(np.gradient(f, *lines, edge_order=2)).T)
    for found, line in zip(results.coordinates, lines):
        assert_near(found, line)


@pytest.mark.parametrize(
    "changed",
    [
        lambda frame: frame.iloc[::-1],
        lambda frame: frame.astype("int16"),
        lambda frame: frame.astype("Int64"),
        lambda frame: frame.astype(object),
        lambda frame: frame.astype("string"),
        lambda frame: frame.astype({"x": "category"}),
        lambda frame: frame.set_index(["y", "x"]),
        lambda frame: frame.set_index("x", drop=False),
        lambda frame: frame.assign(good=True),
        lambda frame: frame.reindex(range(45)),
        lambda frame: pandas.concat([frame, frame]),
    ],
)
def test_any_kind_of_column(changed):
    assert_near(vorticity(changed(pandas.DataFrame(rotation()))), FOUR)


def test_units_in_a_second_row_of_names():
    frame = pandas.DataFrame(rotation(scale=1e-3))
    frame.columns = pandas.MultiIndex.from_arrays([frame.columns, ["mm", "mm", "m/s", "m/s"]])
    assert_near(vorticity(frame), FOUR)


def test_columns_without_names():
    frame = pandas.DataFrame(rotation(range(4)))
    with pytest.raises(eddyline.Error, match="in position_columns. The table has '0', '1'"):
        vorticity(frame)
    assert_near(vorticity(frame, position_columns=["0", "1"], velocity=["2", "3"]), FOUR)


def test_numbers_that_pandas_reads_as_texts():
    text = (pandas.DataFrame(rotation()) / 8).to_csv(sep=";", decimal=",", index=False)
    frame = pandas.read_csv(io.StringIO(text.replace("-", "\N{MINUS SIGN}")), sep=";")
    assert all(kind.kind not in "if" for kind in frame.dtypes)
    assert_near(vorticity(frame), FOUR)


@pytest.mark.parametrize("kind", [float, "Float64", object])
def test_a_cleaned_velocity_is_that_of_the_next_call(kind):
    frame = pandas.DataFrame(rotation(("X mm", "Y mm", "U m/s", "V m/s"), 1e-3)).astype(kind)
    frame.loc[20, "U m/s"] = None
    filled = eddyline.fill_gaps(frame.drop(15), tolerance=1e-12)
    assert np.argwhere(filled["Was Filled"]).tolist() == [[2, 3], [3, 2]]
    assert_near(vorticity(filled), FOUR, 1e-9)
    assert_near(vorticity(eddyline.smooth(filled, preserve_slopes=True)), FOUR, 1e-9)
    assert_near(eddyline.vortex(filled).coordinates[1], np.arange(2, 8) * 1e-3)
    assert np.isnan(vorticity(filled, velocity=["U m/s", "V m/s"])[2, 3])


def test_a_plane_gives_lines_and_rows():
    line = np.linspace(-2, 2, 41)
    frame = pandas.DataFrame(rows_of([line, line, [0]], "xy")).eval("f = x**2 + y**2")
    circle = eddyline.contour(frame, isosurfaces=1)
    assert circle.cells.shape == (len(circle.points), 2)
    assert_near(np.linalg.norm(circle.points, axis=1), np.ones(len(circle.points)), 2e-3)
    flow = frame.assign(u=-frame.y * np.exp(-frame.f), v=frame.x * np.exp(-frame.f))
    table = eddyline.vortex_table(flow, isovalue_mode="Value", isovalue=0.01)
    assert table.to_pandas()["Volume"].tolist() == pytest.approx([np.pi / 2], rel=0.1)
    labels = eddyline.vortex_table(flow, isovalue_mode="Value", isovalue=0.01, compute_labels=True)
    assert (labels["Vortex Id"] == labels["Vortex Id"][20, 20]).sum() * 0.01 == pytest.approx(
        table["Volume"][0]
    )
    assert list(labels.to_pandas()) == list(table.to_pandas())


def test_a_series_of_frames():
    frame = pandas.DataFrame(rotation())
    steps = [(t, frame.assign(f=frame.x * t).sample(frac=1, random_state=t)) for t in range(3)]
    profile = eddyline.average(iter(steps), arrays="f", axes="y", over_time=True)
    assert_near(profile["f Mean"], np.arange(1.0, 8))
    assert_near(profile.coordinates[0], np.arange(1.0, 8))
    shear = [(t, frame.assign(u=0.01 * frame.y, v=0.0)) for t in (0, 2)]
    stretching = np.linalg.norm([[1, 0.02], [0, 1]], 2)
    assert_near(
        eddyline.ftle(shear, integration_time=2)["FTLE"][:, :4],
        FOUR[:, :4] * np.log(stretching) / 8,
        1e-6,
    )


def test_bad_frames():
    frame = pandas.DataFrame(rotation())
    with pytest.raises(eddyline.Error, match="no rows"):
        vorticity(frame.iloc[:0])
    with pytest.raises(eddyline.Error, match="no rows"):
        vorticity(frame * np.nan)
    with pytest.raises(eddyline.Error, match="Two columns are named 'u'"):
        vorticity(frame[["x", "y", "u", "v", "u"]])
    with pytest.raises(eddyline.Error, match=r"'u' holds '1j' in row 0"):
        vorticity(frame.assign(u=1j))
    with pytest.warns(eddyline.RunWarning, match="'day' holds '2020-01-01"):
        assert_near(vorticity(frame.assign(day=pandas.Timestamp("2020"))), FOUR)
