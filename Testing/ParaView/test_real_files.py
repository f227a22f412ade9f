"""Published files, against ParaView's own Gradient where that is right, and against NumPy."""

import re
import zlib

import eddyline
import numpy as np
import pytest
from paraview import simple
from scipy import ndimage
from Support import curved, filters, laplace, reference, surfaces
from Support.datasets import leaves, values_of
from Support.filters import assert_close
from Support.octrees import tuples_of, with_arrays
from Support.programs import piv_vortex
from Support.proxies import report_of
from vtkmodules.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkUnstructuredGrid
from vtkmodules.vtkFiltersCore import vtkCellCenters


def output_of(proxy):
    proxy.UpdatePipeline()
    return proxy.GetClientSideObject().GetOutputDataObject(0)


def coordinates_of(grid):
    return [
        np.array(x, float)
        for x in (grid.GetXCoordinates(), grid.GetYCoordinates(), grid.GetZCoordinates())
    ]


@pytest.mark.parametrize(
    ("file", "array"),
    [
        ("carotid.vtk", "vectors"),
        ("ironProt.vtk", "scalars"),
        ("headsq/quarter.nhdr", "ImageFile"),
        ("100_fiberform.tif", "Tiff Scalars"),
    ],
)
def test_equals_paraviews_gradient_on_one_image(device, shared_data, file, array):
    path = str(shared_data / file)
    source = (
        simple.TIFFReader(FileName=path) if file.endswith(".tif") else simple.OpenDataFile(path)
    )
    vector = array == "vectors"
    same = {
        "Input": source,
        "ScalarArray": ["POINTS", array],
        "ComputeDivergence": vector,
        "ComputeVorticity": vector,
        "ComputeQCriterion": vector,
    }
    ours = output_of(simple.EddylineGradient(EdgeOrder=1, Device=device, **same))
    theirs = output_of(simple.Gradient(BoundaryMethod="Non-Smoothed", **same))
    for name in ["Gradient"] + ["Divergence", "Vorticity", "Q Criterion"] * vector:
        assert_close(values_of(ours, name), values_of(theirs, name), 1e-6)


def test_a_stretched_flow(device, shared_data):
    source = simple.OpenDataFile(str(shared_data / "RectGrid2.vtk"))
    grid = output_of(
        simple.EddylineGradient(Input=source, ScalarArray=["POINTS", "vectors"], Device=device)
    )
    expected = np.gradient(
        values_of(grid, "vectors").astype(float),
        *coordinates_of(grid),
        axis=(0, 1, 2),
        edge_order=2,
    )
    assert_close(values_of(grid, "Gradient"), np.stack(expected, -1).reshape(47, 33, 11, 9), 1e-6)


def test_periodic_cell_data_as_separate_scalars(device, shared_data):
    source = simple.OpenDataFile(str(shared_data / "idefix_OrszagTang3D.vtk"))
    names = {
        role: ["CELLS", f"VX{n + 1}"]
        for n, role in enumerate(["Velocity", "VelocityY", "VelocityZ"])
    }
    grid = output_of(
        simple.EddylineVortex(Input=source, Periodic=[1, 1, 1], Device=device, **names)
    )
    u = np.stack([values_of(grid, name) for _, name in names.values()], -1).astype(float)
    spacing = [x[1] - x[0] for x in coordinates_of(grid)]
    j = np.stack([(np.roll(u, -1, d) - np.roll(u, 1, d)) / (2 * spacing[d]) for d in range(3)], -1)
    assert_close(values_of(grid, "Vorticity"), reference.quantities(u, j)["Vorticity"], 1e-5)


def test_ocean_currents_around_land_and_across_the_date_line(device, shared_data):
    source = simple.NetCDFReader(
        FileName=[str(next(shared_data.glob("nrt_global*.nc")))], SphericalCoordinates=0
    )
    arrays = {"Velocity": ["POINTS", "ugos"], "VelocityY": ["POINTS", "vgos"]}
    grid = output_of(simple.EddylineVortex(Input=source, Device=device, **arrays))
    u, v = (
        np.pad(values_of(grid, name), [(2, 2), (0, 0), (0, 0)], "wrap") for name in ("ugos", "vgos")
    )
    x, y, _ = reference.indices(u, grid.GetSpacing())
    lon, lat = np.radians(x), np.radians(y + grid.GetOrigin()[1])
    curl = (
        (reference.derivative(v, lon, 0, u > -100) + u * np.sin(lat)[:, None])
        / np.cos(lat)[:, None]
        - reference.derivative(u, lat, 1, u > -100)
    ) / 6371008.8
    assert_close(values_of(grid, "Vorticity")[..., 2], curl[2:-2], 1e-6)
    assert 0.4 < np.isnan(curl).mean() < 0.5


def test_global_winds_have_their_producers_vorticity(device, shared_data):
    source = simple.NetCDFReader(
        FileName=[str(shared_data / "Helmholtz_atmos.nc")], SphericalCoordinates=0
    )
    winds = {"Input": source, "Velocity": ["POINTS", "u"], "VelocityY": ["POINTS", "v"]}
    grid = output_of(simple.EddylineVortex(Device=device, **winds))
    # The producer also differentiates towards the poles, where we have an edge.
    ours, theirs = values_of(grid, "Vorticity")[:, 2:-2, 0, 2], values_of(grid, "vor")[:, 2:-2, 0]
    assert np.linalg.norm(ours - theirs) < 1e-4 * np.linalg.norm(theirs)


def test_vortices_in_the_carotid(device, shared_data):
    source = simple.OpenDataFile(str(shared_data / "carotid.vtk"))
    mesh = output_of(simple.EddylineVortexSurface(Input=source, VolumeFraction=0.01, Device=device))
    u = values_of(output_of(source), "vectors").astype(float)
    q = reference.quantities(u, reference.gradient(u, reference.indices(u)).reshape(*u.shape, 3))[
        "Q Criterion"
    ]
    assert np.mean(q > surfaces.isovalue_of(mesh)) == pytest.approx(0.01, rel=2e-3)
    assert surfaces.area(mesh) == pytest.approx(
        surfaces.area(surfaces.flying_edges(q, surfaces.isovalue_of(mesh))), rel=1e-3
    )


def test_the_median_of_a_head_ct(device, shared_data):
    source = simple.OpenDataFile(str(shared_data / "headsq/quarter.nhdr"))
    grid = output_of(
        simple.EddylineSmooth(Input=source, Kernel="Median", Radius=[2, 2, 1], Device=device)
    )
    expected = ndimage.median_filter(values_of(grid, "ImageFile"), (5, 5, 3))
    np.testing.assert_array_equal(
        values_of(grid, "Smoothed")[2:-2, 2:-2, 1:-1], expected[2:-2, 2:-2, 1:-1]
    )


def test_a_gaussian_within_the_fibres(device, shared_data):
    source = simple.TIFFReader(FileName=str(shared_data / "100_fiberform.tif"))
    grid = output_of(
        simple.EddylineSmooth(
            Input=source, MaskArray=["POINTS", "Tiff Scalars"], MaskRange=[90, 255], Device=device
        )
    )
    f = values_of(grid, "Tiff Scalars").astype(float)
    sums, weights = (ndimage.gaussian_filter(a * (f >= 90), 1, mode="constant") for a in (f, 1.0))
    assert_close(values_of(grid, "Smoothed"), sums / np.where(f >= 90, weights, np.nan), 1e-6)


def test_the_ocean_continued_onto_the_coasts(device, shared_data):
    source = simple.NetCDFReader(
        FileName=[str(next(shared_data.glob("nrt_global*.nc")))], SphericalCoordinates=0
    )
    height = ["POINTS", "adt"]
    grid = output_of(
        simple.EddylineFillGaps(
            Input=source,
            Array=height,
            GapArray=height,
            GapRange=[-1e9, -100],
            MaximumDistance=12,
            Periodic=[1, 0, 0],
            Coordinates="Cartesian",
            Device=device,
        )
    )
    f = values_of(grid, "adt")
    expected, _ = laplace.filled(
        f[..., None], f > -100, f <= -100, reference.indices(f), (1, 0, 0), 12
    )
    assert_close(values_of(grid, "Filled"), expected[..., 0], 2e-5)


def open_plot3d(folder, grid, solution, **layout):
    return simple.PLOT3DReader(
        FileName=str(folder / "plot3d" / grid),
        QFileName=[str(folder / "plot3d" / solution)],
        **layout,
    )


def points_in(grid):
    sizes = np.diff(grid.GetExtent())[::-2] + 1
    return np.swapaxes(np.reshape(grid.GetPoints().GetData(), (*sizes, 3)), 0, 2).astype(float)


def test_the_combustor_equals_paraviews_gradient(device, shared_data):
    same = {
        "Input": open_plot3d(shared_data, "combxyz.bin", "combq.bin"),
        "ScalarArray": ["POINTS", "Momentum"],
        "ComputeVorticity": 1,
    }
    (ours,) = leaves(output_of(simple.EddylineGradient(EdgeOrder=1, Device=device, **same)))
    (theirs,) = leaves(output_of(simple.Gradient(BoundaryMethod="Non-Smoothed", **same)))
    for name in ("Gradient", "Vorticity"):
        assert_close(values_of(ours, name), values_of(theirs, name), 1e-5)


def test_the_combustors_vortices_are_those_of_its_velocity(device, shared_data):
    source = open_plot3d(shared_data, "combxyz.bin", "combq.bin")
    vortex = simple.EddylineVortex(Input=source, EdgeOrder=1, Device=device)
    theirs = simple.Gradient(
        Input=simple.Calculator(Input=source, Function="Momentum / Density"),
        ScalarArray=["POINTS", "Result"],
        ComputeQCriterion=1,
        BoundaryMethod="Non-Smoothed",
    )
    ours, theirs = (values_of(leaves(output_of(f))[0], "Q Criterion") for f in (vortex, theirs))
    assert_close(ours, theirs, 1e-4)
    assert report_of(vortex)["divided_by"] == "Density"


def test_the_blunt_fins_blocks_equal_the_two_pasted_together(device, shared_data):
    source = open_plot3d(shared_data, "multi-bin.xyz", "multi-bin.q")
    gradient = simple.EddylineGradient(
        Input=source, ScalarArray=["POINTS", "Momentum"], Device=device
    )
    blocks = leaves(output_of(gradient))
    points, u = (
        np.concatenate([of(blocks[0]), of(blocks[1])[1:]])
        for of in (points_in, lambda block: values_of(block, "Momentum"))
    )
    expected = curved.gradient(u, points)
    for block, part in zip(blocks, (expected[:8], expected[7:])):
        assert_close(values_of(block, "Gradient"), part, 1e-5)
    assert report_of(gradient)["samples"] == 15 * 12 * 12


def test_a_globe_of_the_netcdf_reader(device, shared_data):
    globe = output_of(simple.NetCDFReader(FileName=[str(next(shared_data.glob("nrt_global*.nc")))]))
    error = filters.vortex(globe, Velocity="ugos", VelocityY="vgos", fails=True).errors[0]
    assert "untick its Spherical Coordinates" in error
    run = filters.gradient(
        globe, ScalarArray="adt", MaskArray="adt", MaskRange=(-100, 100), Device=device
    )
    around_cut = (values_of(globe, "adt"), curved.centres(points_in(globe)), run["Gradient"])
    f, at, ours = (np.concatenate([a[-20:], a[:20]]) for a in around_cut)
    assert_close(ours[2:-2], curved.gradient(f, at, valid=f > -100)[2:-2], 1e-5)


def open_enzo(folder):
    source = simple.EnzoReader(FileNames=[str(folder / "enzo_DD0010" / "moving7_0010.hierarchy")])
    source.Level = 7
    source.CellArrayStatus = ["x-velocity"]
    return source, "x-velocity"


def open_vthb(folder):
    source = simple.OpenDataFile(str(folder / "vthb" / "HierarchicalBoxDataset.v1.1.vthb"))
    source.DefaultNumberOfLevels = 0
    return source, "VectorXYZ"


@pytest.mark.parametrize("open_amr", [open_enzo, open_vthb])
def test_within_each_amr_level_its_patches_are_as_if_pasted_together(device, shared_data, open_amr):
    source, array = open_amr(shared_data)
    gradient = simple.EddylineGradient(Input=source, ScalarArray=["CELLS", array], Device=device)
    patches = leaves(output_of(gradient))
    level_of = [
        round(np.log2(patch.GetSpacing()[0] / patches[0].GetSpacing()[0])) for patch in patches
    ]
    assert len(set(level_of)) >= 3
    samples = 0
    for level in set(level_of):
        members = [patch for patch, own in zip(patches, level_of) if own == level]
        spacing, corners = members[0].GetSpacing(), np.array([p.GetBounds()[::2] for p in members])
        starts = np.rint((corners - corners.min(0)) / spacing).astype(int)
        fields = [values_of(patch, array) for patch in members]
        boxes = [
            tuple(slice(s, s + n) for s, n in zip(start, f.shape))
            for start, f in zip(starts, fields)
        ]
        shape = [max(box[axis].stop for box in boxes) for axis in range(3)]
        whole, valid = np.zeros((*shape, *fields[0].shape[3:])), np.zeros(shape, bool)
        for box, f in reversed(list(zip(boxes, fields))):
            whole[box], valid[box] = f, True
        expected = reference.gradient(whole, reference.indices(whole, spacing), valid=valid)
        within = ndimage.binary_erosion(valid)
        for box, patch in zip(boxes, members):
            if within[box].any():
                assert_close(
                    values_of(patch, "Gradient")[within[box]], expected[box][within[box]], 1e-5
                )
        samples += valid.sum()
    assert report_of(gradient)["valid_samples"] == samples


def test_a_slice_that_asks_for_some_blocks_has_the_values_of_the_whole(device, shared_data):
    def gradient_of_enzo():
        source, array = open_enzo(shared_data)
        return simple.EddylineGradient(Input=source, ScalarArray=["CELLS", array], Device=device)

    def slices_of(source):
        cut = simple.SliceAMRdata(Input=source, Level=7, OffSet=0.7512, Normal="Z-Normal")
        return [values_of(patch, "Gradient") for patch in leaves(output_of(cut))]

    whole = simple.TrivialProducer()
    whole.GetClientSideObject().SetOutput(output_of(gradient_of_enzo()))
    asked = slices_of(gradient_of_enzo())
    assert len(asked) > 3
    np.testing.assert_equal(asked, slices_of(whole))


def test_smoothing_keeps_a_slope_across_enzos_levels(device, shared_data):
    source, _ = open_enzo(shared_data)
    formula = '_x = x + 0 * "x-velocity"; Slope = grad(smooth(_x, 1))[0]; Place = vector(x, y, z)'
    patches = leaves(
        output_of(simple.EddylineCalculator(Input=source, Expression=formula, Device=device))
    )
    assert len({patch.GetSpacing() for patch in patches}) == 8
    places, slopes = (
        np.concatenate([tuples_of(patch, name) for patch in patches]) for name in ("Place", "Slope")
    )
    spacings = np.repeat(
        [p.GetSpacing()[0] for p in patches], [p.GetNumberOfCells() for p in patches]
    )
    assert np.abs(slopes - 1)[np.abs(places - 0.5).max(1) < 0.5 - 5 * spacings].max() < 1e-6


def open_trixi(path):
    """Its cells alone. Debian's ParaView cannot read appended data."""
    header, appended = path.read_bytes().split(b'<AppendedData encoding="raw">')
    appended = appended[appended.index(b"_") + 1 :]

    def array(name):
        tag = re.search(rf'type="(\w+)" Name="{name}".*?offset="(\d+)"', header.decode())
        data = appended[int(tag[2]) + 32 :]  # After the sizes of its only block.
        return np.frombuffer(zlib.decompressobj().decompress(data), tag[1].lower())

    mesh, cells, types = vtkUnstructuredGrid(), vtkCellArray(), array("types")
    mesh.SetPoints(vtkPoints())
    mesh.GetPoints().SetData(numpy_to_vtk(array("Points").reshape(-1, 3), deep=True))
    cells.SetData(
        int(array("offsets")[0]),
        numpy_to_vtkIdTypeArray(array("connectivity").astype("i8"), deep=True),
    )
    mesh.SetCells(int(types[0]), cells)
    return mesh


@pytest.mark.parametrize("file", ["dgsem_sedov_amr_reinterp_10", "dgsem_blob_amr_celldata_04"])
def test_x_has_the_slope_1_in_every_cell_of_trixis_meshes(device, shared_data, file):
    mesh = open_trixi(shared_data / "trixi" / f"{file}.vtu")
    centres = vtkCellCenters()
    centres.SetInputData(mesh)
    centres.Update()
    with_arrays(mesh, True, {"f": surfaces.points_of(centres.GetOutput())[:, 0].astype(float)})
    found = tuples_of(filters.gradient(mesh, Device=device, ScalarArray="f").output, "Gradient")
    assert_close(found, np.tile([1.0, 0, 0], (mesh.GetNumberOfCells(), 1)), 1e-4)


def test_a_surface_in_amr_takes_each_place_from_its_finest_level(device, shared_data):
    source, _ = open_vthb(shared_data)
    flow = simple.Calculator(
        Input=source, AttributeType="Cell Data", Function="iHat * VectorXYZ_X^2 / 2"
    )
    patches = leaves(output_of(flow))
    mesh = output_of(
        simple.EddylineVortexSurface(
            Input=flow,
            Velocity=["CELLS", "Result"],
            Criterion="Divergence",
            VolumeFraction=0.6,
            Device=device,
        )
    )
    low, high = flow.GetDataInformation().GetBounds()[:2]
    coarsest = max(patch.GetSpacing()[0] for patch in patches)
    assert surfaces.isovalue_of(mesh) == pytest.approx(high - 0.6 * (high - low), abs=coarsest)
    corners = surfaces.points_of(mesh)[surfaces.cells_of(mesh)]
    assert len(corners) > 0
    for patch in patches:  # No cell in a patch is longer than that patch's own cubes allow.
        bounds, spacing = np.reshape(patch.GetBounds(), (3, 2)), np.array(patch.GetSpacing())
        inside = (
            (corners >= bounds[:, 0] + spacing / 2) & (corners <= bounds[:, 1] - spacing / 2)
        ).all((1, 2))
        assert (np.ptp(corners[inside], axis=1) <= 1.01 * spacing).all()
    cells = surfaces.cells_of(mesh)
    edges, uses = np.unique(
        np.sort(np.c_[cells.ravel(), np.roll(cells, 1, 1).ravel()]), axis=0, return_counts=True
    )
    faces = np.reshape(flow.GetDataInformation().GetBounds(), (3, 2))
    to_face = np.abs(surfaces.points_of(mesh)[edges[uses != 2].ravel(), :, None] - faces).min(
        (1, 2)
    )
    assert to_face.max() <= 0.51 * max(max(patch.GetSpacing()) for patch in patches)


def test_the_wing_tip_vortex_has_the_circulation_around_its_core(shared_data, tmp_path):
    table = shared_data / "PIVchallengeCaseAvelField.txt"
    said = piv_vortex(table, tmp_path / "clean.npz")
    x, y, u, v = np.loadtxt(table, usecols=range(4), unpack=True)
    way = x + 1j * y - complex(*said["Centre"])
    clean = np.load(tmp_path / "clean.npz")["u"].reshape(-1, 2) @ [1, 1j]

    def around(velocity, radius):
        """The circulation, and the flux outward as its imaginary part."""
        return 2 * np.pi * np.mean((-1j * way.conj() * velocity)[abs(abs(way) - radius) < 8])

    rim = around(clean, np.sqrt(said["Core area"][0] / np.pi))
    assert said["Core circulation"] == pytest.approx([rim.real], rel=0.1)
    assert abs(rim.imag) < 0.2 * abs(rim.real)
    # The core has few particles, and so its vectors are noisy. Outside, cleaning changes little.
    assert around(clean, 190).real == pytest.approx(around(u + 1j * v, 190).real, rel=0.02)
    assert 0 < said["Outliers"][0] < 0.1 * len(x)


@pytest.mark.parametrize("reader", ["ParaView", "pandas"])
@pytest.mark.parametrize("share", [1, 0.8])
@pytest.mark.parametrize(
    ("file", "delimiter", "scale"),
    [("insight.vec", ",", 1e-3), ("PIVchallengeCaseAvelField.txt", "\t", 1)],
)
def test_a_piv_table_gives_its_grids_vorticity(
    device, shared_data, tmp_path, reader, share, file, delimiter, scale
):
    header, *lines = (shared_data / file).read_text().splitlines()
    rows = np.loadtxt(lines, delimiter=delimiter)
    kept = np.random.default_rng(0).permutation(len(rows))[: int(share * len(rows))]
    (path := tmp_path / "rows.csv").write_text("\n".join([header, *np.array(lines)[kept]]))
    if reader == "pandas":
        frame = pytest.importorskip("pandas").read_csv(path, sep=delimiter)
        ours = eddyline.vortex(frame, device=device)["Vorticity"][..., 2].T
    else:
        table = simple.CSVReader(FileName=str(path), FieldDelimiterCharacters=delimiter)
        vortex = simple.EddylineVortex(Input=table, Device=device)
        ours = values_of(output_of(vortex), "Vorticity")[..., 0, 2]

    (x, i), (y, j) = (np.unique(rows[:, axis] * scale, return_inverse=True) for axis in (0, 1))
    kept = kept[rows[kept, 4] >= 0]  # That is Insight's CHC, and 0 in the other file.
    u = np.full((len(x), len(y), 1, 2), np.nan)
    u[i[kept], j[kept], 0] = rows[kept, 2:4]
    even = [np.linspace(x[0], x[-1], len(x)), np.linspace(y[0], y[-1], len(y)), [0]]
    gradient = reference.gradient(u, even, valid=np.isfinite(u[..., 0]))[:, :, 0]
    curl = np.where(np.isnan(gradient).any(-1), np.nan, gradient[..., 3] - gradient[..., 1])
    assert_close(ours, curl, 1e-6)


def test_the_example_fills_the_vectors_that_insight_rejected(shared_data, tmp_path):
    said = piv_vortex(shared_data / "insight.vec", tmp_path / "clean.npz")
    assert said["Missing or rejected"] == [353, 63 * 63]
    assert np.load(tmp_path / "clean.npz")["x"][0] == pytest.approx(0.31248e-3)
