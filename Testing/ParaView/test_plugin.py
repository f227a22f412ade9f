"""The plugin through ParaView's proxies, under pvpython or, on any number of ranks, pvbatch."""

import csv
import json
import tempfile
from pathlib import Path

import numpy as np
import pytest
from paraview import servermanager, simple
from Support import filters, laplace, programs, reference, surfaces
from Support.datasets import image
from Support.files import write_legacy, write_pieces
from Support.filters import assert_close
from Support.programs import save, save_series
from Support.proxies import report_of
from vtkmodules.vtkCommonDataModel import vtkPolyData

HERE = Path(__file__).parent
SAMPLE = str(programs.SAMPLE)
PUBLIC = json.loads((HERE / "public.json").read_text())


def gathered(proxy, name, shape):
    """An array of an image whose pieces may be on any ranks."""
    located = simple.Calculator(Input=proxy, Function="coords", ResultArrayName="at")
    with tempfile.NamedTemporaryFile("r", suffix=".csv") as file:  # That writer gathers all ranks.
        simple.SaveData(file.name, located, Precision=17, UseScientificNotation=1)
        columns = next(csv.reader(file))
        table = np.loadtxt(file, delimiter=",")
    at, values = (
        table[:, [column.split(":")[0] == key for column in columns]].squeeze()
        for key in ("at", name)
    )
    lengths = np.where(np.equal(shape, 1), 1, np.ptp(at, axis=0))
    indices = np.rint((at - at.min(0)) / lengths * (np.array(shape) - 1)).astype(int)
    whole = np.full((*shape, *values.shape[1:]), np.inf)
    whole[tuple(indices.T)] = values
    return whole


def test_defaults_give_vorticity_and_q_of_the_sample(device):
    source = simple.OpenDataFile(SAMPLE)
    vortex = simple.EddylineVortex(Input=source, Device=device)
    u = gathered(source, "velocity", (56, 40, 40))
    j = reference.gradient(u, reference.indices(u, [0.08] * 3)).reshape(*u.shape, 3)
    for name in ("Vorticity", "Q Criterion"):
        assert_close(gathered(vortex, name, u.shape[:3]), reference.quantities(u, j)[name], 1e-6)
    assert report_of(vortex)["valid_samples"] == 56 * 40 * 40
    assert report_of(vortex)["backend"] == ("GPU" if device == 1 else "CPU")


def test_a_time_series_with_a_mask_that_changes(device, tmp_path):
    random, shape = np.random.default_rng(0), (20, 12, 10)
    steps = [(random.normal(size=shape), random.random(shape) > 0.2) for _ in range(2)]
    series = save_series(
        [image(**{"p é": f, "fluid": valid.astype("u1")}) for f, valid in steps],
        tmp_path / "series.pvd",
    )
    gradient = simple.EddylineGradient(
        Input=simple.OpenDataFile(str(series)),
        ScalarArray=["POINTS", "p é"],
        MaskArray=["POINTS", "fluid"],
        Device=device,
    )
    for time in (0, 1, 0):
        f, valid = steps[time]
        frozen = simple.ForceTime(Input=gradient, ForcedTime=time)
        assert_close(
            gathered(frozen, "Gradient", shape),
            reference.gradient(f, reference.indices(f), valid=valid),
            1e-13,
        )


@pytest.mark.gpu
def test_chained_filters_upload_once(gpu):
    if servermanager.ActiveConnection.GetNumberOfDataPartitions() > 1:
        pytest.skip("halos from other ranks are uploaded each time")
    vortex = simple.EddylineVortex(Input=simple.OpenDataFile(SAMPLE), Device=gpu)
    assert report_of(vortex)["uploaded_bytes"] > 0
    for array in ("Q Criterion", "velocity"):
        second = simple.EddylineGradient(Input=vortex, ScalarArray=["POINTS", array], Device=gpu)
        assert report_of(second)["uploaded_bytes"] == 0
    vortex.Order = 4
    assert report_of(vortex)["uploaded_bytes"] == 0


@pytest.mark.parametrize("name", PUBLIC["filters"])
def test_public_names_and_defaults(name):
    source = simple.Wavelet() if name == "EddylineContour" else simple.OpenDataFile(SAMPLE)
    source.UpdatePipeline()
    proxy = getattr(simple, name)(Input=source)
    promised = PUBLIC["filters"][name]
    shared = {key: value for part in promised["shares"] for key, value in PUBLIC[part].items()}
    if "Velocity" in shared and not filters.IS_COMPILED:
        assert report_of(proxy)["arrays"] == ["velocity"]  # It is guessed as the filter runs.
        proxy.Velocity = ["POINTS", "velocity"]
    proxy.UpdatePipeline()
    arrays = servermanager.FieldDataInformation(proxy.SMProxy, 0, "RowData").keys()
    assert set(promised["arrays"]) <= {*proxy.PointData.keys(), *arrays}
    assert {prop.replace(" ", "") for prop in proxy.ListProperties()} - {"Input", "Report"} == {
        *shared,
        *promised["properties"],
    }
    for key, default in {**shared, **promised["properties"]}.items():
        value = proxy.GetPropertyValue(key)
        value = value.GetData() if hasattr(value, "GetData") else value
        picks_an_array = proxy.GetProperty(key).SMProperty.GetCommand() == "SetInputArrayToProcess"
        assert (value[-1] if picks_an_array else value) == default, key
        assert proxy.GetProperty(key).GetDocumentation().GetDescription()


def test_a_csv_file_with_columns_by_name(tmp_path):
    rows = [f"{a};{b};{-3 * b},0;{a},0".replace("-", "\N{MINUS SIGN}") for a, b in np.ndindex(5, 4)]
    (tmp_path / "rows.csv").write_text("\n".join(["s;r;p;q", *rows[::-1]]), "utf-8")
    table = simple.CSVReader(FileName=str(tmp_path / "rows.csv"), FieldDelimiterCharacters=";")
    table.UpdatePipeline()
    flow = {"Velocity": ["ROWS", "p"], "VelocityY": ["ROWS", "q"]}
    vortex = simple.EddylineVortex(Input=table, PositionColumns=["s", "r"], **flow)
    assert vortex.GetProperty("Input").SMProperty.IsInDomains()
    assert_close(gathered(vortex, "Q Criterion", (5, 4, 1)), np.full((5, 4, 1), 3.0), 1e-12)


def test_every_quantity_can_be_chosen():
    vortex = simple.EddylineVortex(Input=simple.OpenDataFile(SAMPLE))
    vortex.Quantities = reference.VOLUME_QUANTITIES
    vortex.UpdatePipeline()
    assert set(vortex.PointData.keys()) >= set(reference.VOLUME_QUANTITIES)


def test_smoothing_and_filling_take_their_properties(device, tmp_path):
    f = np.random.default_rng(0).normal(size=(12, 9, 7))
    save(image(f=f, bad=(f > 2).astype("u1")), tmp_path / "f.vti")
    source = simple.OpenDataFile(str(tmp_path / "f.vti"))
    common = {"Input": source, "Array": ["POINTS", "f"], "Device": device}
    shifted = simple.EddylineSmooth(
        Kernel="Custom", Radius=[1, 0, 0], Weights=[0, 0, 2], Periodic=[1, 0, 0], **common
    )
    assert_close(gathered(shifted, "Smoothed", f.shape), 2 * np.roll(f, -1, 0), 1e-15)
    filled = simple.EddylineFillGaps(GapArray=["POINTS", "bad"], **common)
    expected, _ = laplace.filled(f[..., None], f <= 2, f > 2, reference.indices(f))
    assert_close(gathered(filled, "Filled", f.shape), expected[..., 0], 2e-5)


def test_the_surface_takes_its_mask_its_deviations_and_arrays_to_pass(device, tmp_path):
    u = surfaces.blobs((20, 20, 20), 0)
    x = np.indices(u.shape[:3])[0].astype(float)
    data = image(velocity=u, x=x, T=-x, solid=(x < 8).astype("u1"))
    settings = {"InvertMask": 1, "IsovalueMode": 2, "StandardDeviations": 0.5, "Device": device}
    proxy = simple.EddylineVortexSurface(
        Input=simple.OpenDataFile(str(save(data, tmp_path / "flow.vti"))),
        Velocity=["POINTS", "velocity"],
        MaskArray=["POINTS", "solid"],
        PassArrays=["x", "T"],
        **settings,
    )
    proxy.UpdatePipeline()
    expected = filters.surface(data, MaskArray="solid", Controller=None, **settings).output
    assert proxy.FieldData["Isovalue"].GetRange()[0] == pytest.approx(
        surfaces.isovalue_of(expected)
    )
    low, high = proxy.GetDataInformation().GetBounds()[:2]
    assert 8 <= low < high
    assert proxy.PointData["x"].GetRange() == pytest.approx((low, high))
    assert proxy.PointData["T"].GetRange() == pytest.approx((-high, -low))


def test_the_surface_equals_a_contour_of_the_criterion(device):
    source = simple.OpenDataFile(SAMPLE)
    surface = simple.EddylineVortexSurface(Input=source, Criterion="Lambda2", Device=device)
    surface.UpdatePipeline()
    level = surface.FieldData["Isovalue"].GetRange()[0]
    volume = simple.EddylineVortex(
        Input=source, Velocity="velocity", Quantities=["Lambda2"], Device=device
    )
    contour = simple.Contour(
        Input=volume, ContourBy=["POINTS", "Lambda2"], Isosurfaces=[level * (1 + 1e-6)]
    )
    ours, theirs = (simple.IntegrateVariables(Input=mesh) for mesh in (surface, contour))
    theirs.UpdatePipeline()
    ours.UpdatePipeline()
    assert ours.CellData["Area"].GetRange() == pytest.approx(
        theirs.CellData["Area"].GetRange(), rel=1e-4
    )


def test_fluctuations_and_their_profile_over_a_series(device, tmp_path):
    flows = np.random.default_rng(0).normal(size=(3, 12, 10, 8))
    source = simple.OpenDataFile(str(save_series([image(f=f) for f in flows], tmp_path / "f.pvd")))
    common = {"OverTime": 1, "Axes": [1, 0, 1], "Periodic": [1, 0, 1], "Device": device}
    kept = simple.EddylineAverage(Input=source, Arrays=["f"], KeepGrid=1, **common)
    rest = simple.EddylineCalculator(
        Input=kept, Expression='g = f - "f Mean" + time', Device=device
    )
    mean = flows.mean((0, 1, 3))[:, None]
    second = simple.ForceTime(Input=rest, ForcedTime=1)
    assert_close(gathered(second, "g", flows.shape[1:]), flows[1] - mean + 1, 1e-13)
    profile = simple.EddylineAverage(Input=rest, Arrays=["g"], **common)
    profile.UpdatePipeline()
    variances = (flows - mean + np.arange(3)[:, None, None, None]).var((0, 1, 3))
    assert profile.GetDataInformation().GetNumberOfPoints() == 10
    assert profile.PointData["g g Covariance"].GetRange() == pytest.approx(
        (variances.min(), variances.max())
    )


def test_the_table_has_a_row_for_each_label(device):
    source = simple.OpenDataFile(SAMPLE)
    table = simple.EddylineVortexTable(Input=source, ComputeLabels=1, Device=device)
    table.UpdatePipeline()
    u = gathered(source, "velocity", (56, 40, 40))
    j = reference.gradient(u, reference.indices(u, [0.08] * 3)).reshape(*u.shape, 3)
    inside = reference.quantities(u, j)["Q Criterion"] > table.FieldData["Isovalue"].GetRange()[0]
    labels = gathered(simple.OutputPort(table, 1), "Vortex Id", inside.shape)
    assert ((labels >= 0) == inside).all()
    assert table.GetDataInformation().GetNumberOfRows() == labels.max() + 1 == 2  # Two rings.


def test_ftle_starts_at_the_time_that_is_shown(device, tmp_path):
    x, y, _ = np.indices((21, 21, 1)) - 10.0
    steps = [image(u=0.1 * rate * np.stack([x, -y], -1)) for rate in (0, 1, 2, 3)]
    source = simple.OpenDataFile(str(save_series(steps, tmp_path / "u.pvd")))
    ftle = simple.EddylineFTLE(Input=source, StepSize=0.05, Refinement=2, Device=device)
    middle = simple.ExtractSubset(Input=ftle, VOI=[15, 25, 15, 25, 0, 0])
    for time in (2, 0):
        middle.UpdatePipeline(time)
        assert middle.PointData["FTLE"].GetRange() == pytest.approx([0.1 * time + 0.05] * 2)


def test_own_grids_behind_filters_that_need_a_time(tmp_path):
    steps = [image(u=np.full((6, 5, 4, 3), 1.0 * time)) for time in range(4)]
    source = simple.OpenDataFile(str(save_series(steps, tmp_path / "u.pvd")))
    flow = {"Velocity": ["POINTS", "u"], "Periodic": [1, 1, 1]}
    between = simple.TemporalInterpolator(Input=source)
    ftle = simple.EddylineFTLE(Input=between, Frozen=1, **flow)
    part = simple.ExtractSubset(Input=ftle, VOI=[1, 3, 1, 3, 1, 3])
    part.UpdatePipeline(1.5)
    assert part.PointData["Displacement"].GetRange(0) == pytest.approx((1.5, 1.5))

    back = simple.EddylineFTLE(Input=source, IntegrationTime=-1, **flow)
    mean = simple.EddylineAverage(Input=back, Arrays=["Displacement"], OverTime=1, TimeRange=[1, 3])
    mean.UpdatePipeline(0)
    assert mean.PointData["Displacement Mean"].GetRange(0) == pytest.approx((-1.5, -1.5))


def test_a_failed_average_can_be_fetched():
    average = simple.EddylineAverage(Input=simple.Wavelet(), Arrays=["none"], Axes=[1, 0, 1])
    average.UpdatePipeline()
    assert servermanager.Fetch(average).GetNumberOfPoints() == 0


def test_the_reader_gives_each_rank_its_piece_of_each_step(device, tmp_path):
    flows = np.random.default_rng(0).normal(size=(2, 20, 12, 10))
    paths = [
        str(save(image(f=f, g=-f), tmp_path / f"{n}.vti", "Appended")) for n, f in enumerate(flows)
    ]
    source = simple.EddylineReader(FileNames=paths)
    assert (list(source.TimestepValues), list(source.PointArrayStatus)) == ([0, 1], ["f", "g"])
    source.PointArrayStatus = ["g"]
    source.UpdatePipeline()
    assert source.PointData.keys() == ["g"]
    assert source.GetDataInformation().GetNumberOfPoints() < 1.3 * flows[0].size
    gradient = simple.EddylineGradient(Input=source, Device=device)
    expected = reference.gradient(-flows[1], reference.indices(flows[1]))
    last = simple.ForceTime(Input=gradient, ForcedTime=1)
    assert_close(gathered(last, "Gradient", flows[1].shape), expected, 1e-13)


def test_the_ranks_share_the_pieces_of_a_file(device, tmp_path):
    f = np.random.default_rng(0).normal(size=(20, 12, 10))
    source = simple.EddylineReader(
        FileNames=[str(write_pieces(image(f=f), tmp_path / "f.pvti", 4))]
    )
    gradient = simple.EddylineGradient(Input=source, Device=device)
    expected = reference.gradient(f, reference.indices(f))
    assert_close(gathered(gradient, "Gradient", f.shape), expected, 1e-13)
    assert source.PointData["f"].GetRange() == (f.min(), f.max())
    ours = gradient.PointData["Gradient"].GetRange(1)
    np.testing.assert_allclose(ours, (expected[..., 1].min(), expected[..., 1].max()), 1e-12)


def test_file_open_offers_the_reader_for_grids_alone(tmp_path):
    def readers_for(path):
        factory = servermanager.vtkSMProxyManager.GetProxyManager().GetReaderFactory()
        factory.UpdateAvailableReaders()
        found = factory.GetReaders(str(path), servermanager.ActiveConnection.Session)
        return {found.GetString(n) for n in range(1, found.GetNumberOfStrings(), 3)}

    data = image(f=np.ones((4, 4, 4)))
    series = save_series([data, data], tmp_path / "f.pvd")
    for path in (SAMPLE, write_legacy(data, tmp_path / "f.vtk"), series):
        assert "eddylineGridReader" in readers_for(path)
        assert not simple.OpenDataFile(str(path)).GetXMLName().lower().startswith("eddyline")
    assert "eddylineGridReader" not in readers_for(write_legacy(vtkPolyData(), tmp_path / "p.vtk"))


def test_open_data_file_takes_npy_and_leaves_vti_to_paraview(tmp_path):
    np.save(tmp_path / "f.npy", np.ones((4, 5, 6)))
    source = simple.OpenDataFile(str(tmp_path / "f.npy"))
    source.UpdatePipeline()
    assert source.GetDataInformation().GetBounds() == (0, 5, 0, 4, 0, 3)
    assert simple.OpenDataFile(SAMPLE).GetXMLName() == "XMLImageDataReader"
