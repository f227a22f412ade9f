"""eddyline.read, on .npy and raw files as NumPy writes them, and on XML by hand."""

import itertools
import time

import eddyline
import numpy as np
import pytest
from Support.arrays import arranged, random_flow


@pytest.mark.parametrize(
    ("number", "axes"), list(enumerate(map("".join, itertools.permutations("xyzc"))))
)
def test_any_axes_order_and_type(tmp_path, number, axes):
    kind = ["f4", ">f8", ">i2", "u1", "?", "i8"][number % 6]
    u = abs(50 * random_flow(number, (70, 60, 50) if number % 5 == 0 else (40, 3, 5))).astype(kind)
    np.save(tmp_path / "u.npy", np.array(arranged(u, axes), order="CF"[number // 2 % 2]))
    values = eddyline.read(tmp_path / "u.npy", axes=axes).arrays["velocity"]
    assert values.dtype.isnative
    assert np.array_equal(values, arranged(u, "zyxc"))


def test_defaults_and_geometry(tmp_path):
    np.save(tmp_path / "f.npy", 3.0 * np.indices((4, 5))[0])
    grid = eddyline.read(tmp_path / "f.npy", spacing=(1, 0.5, 1), origin=2)
    assert (grid.arrays["values"].shape, grid.origin) == ((1, 4, 5), (2, 2, 2))
    assert (eddyline.gradient(grid)["Gradient"] == [0, 6, 0]).all()


@pytest.mark.parametrize("suffix", ["npy", "bin"])
def test_a_series_of_stacks(tmp_path, suffix):
    flows, paths = [arranged(random_flow(n, (70, 60, 50), ">f4"), "zyxc") for n in range(3)], []
    for (n, u), c in itertools.product(enumerate(flows), range(3)):
        paths.append(tmp_path / f"u{c} {n}é.{suffix}")
        if suffix == "npy":
            np.save(paths[-1], np.asfortranarray(u[..., c]))
        else:
            paths[-1].write_bytes(b"header" + u[..., c].tobytes())
    keywords = {"dimensions": (70, 60, 50), "data_type": np.dtype(">f4"), "header_bytes": 6}
    steps = list(eddyline.read_series(paths, stack=3, array_name="u", **keywords))
    assert [at for at, _ in steps] == [0, 1, 2]
    assert all(np.array_equal(grid.arrays["u"], u) for (_, grid), u in zip(steps, flows))
    assert np.array_equal(
        eddyline.read(paths, stack=3, step=-1, **keywords).arrays["velocity"], flows[2]
    )


def test_a_step_takes_no_longer_in_a_long_series(tmp_path):
    np.save(tmp_path / "f.npy", np.ones(2))

    def seconds_for_a_step(files):
        steps = eddyline.read_series([str(tmp_path / "f.npy")] * files, prefetch=False)
        return min(np.diff([time.perf_counter() for _ in itertools.islice(steps, 50)]))

    assert seconds_for_a_step(100_000) < 5 * seconds_for_a_step(50)


def test_texts_are_left_out_of_a_grid(tmp_path):
    (tmp_path / "f.vti").write_text(
        """<VTKFile type="ImageData"><ImageData WholeExtent="0 1 0 0 0 0">
        <PointData><Array type="String" Name="label">97 0 98 0</Array></PointData>
        <CellData><DataArray type="Int8" Name="f">7</DataArray></CellData></ImageData></VTKFile>"""
    )
    with pytest.warns(eddyline.RunWarning, match="'label' holds texts"):
        assert eddyline.read(tmp_path / "f.vti").arrays == {"f": 7}


def test_cell_arrays_lie_at_the_centres_of_a_turned_image(tmp_path):
    (tmp_path / "f.vti").write_text(
        """<VTKFile type="ImageData">
        <ImageData WholeExtent="2 6 0 1 0 0" Spacing="2 4 1" Direction="0 -1 0 1 0 0 0 0 1">
        <Piece Extent="2 6 0 1 0 0"><PointData>
        <DataArray type="Int8" Name="p" format="ascii">0 0 0 0 0 0 0 0 0 0</DataArray>
        </PointData><CellData>
        <DataArray type="Float32" Name="f" format="ascii"><Note/> 1e-50 +6 12.0 99 </DataArray>
        <DataArray type="UInt8" Name="vtkGhostType" format="ascii">0 0 2 32</DataArray>
        </CellData></Piece></ImageData></VTKFile>"""
    )
    with pytest.warns(eddyline.RunWarning, match="cell arrays are left out"):
        assert list(eddyline.read(tmp_path / "f.vti").arrays) == ["p"]
    grid = eddyline.read(tmp_path / "f.vti", point_array_status=[])
    with pytest.warns(eddyline.RunWarning, match="spacing has no effect"):
        eddyline.read(tmp_path / "f.vti", cell_array_status=[], spacing=5)
    assert grid.origin == (-2, 5, 0)
    np.testing.assert_array_equal(
        eddyline.gradient(grid)["Gradient"][0, 0, :, 1], [3, 3, 3, np.nan]
    )


@pytest.mark.parametrize(
    ("values", "keywords", "message"),
    [
        (np.ones(9), {"dimensions": 2}, "has 72 bytes, but .* 2 x 2 x 2 x 1 values of 8 take 64"),
        (np.ones(9), {"dimensions": 2**31 - 2, "components": 9}, "has 72 bytes"),
        (np.ones(9), {}, "Set data_type, and dimensions"),
        (np.ones(9), {"data_type": "real"}, "data_type is 'real'. Choose from 'int8'"),
        (np.ones((2, 2), "c8"), {}, "type '<c8'"),
        (np.ones((2, 2), "f4,f4"), {}, "holds records"),
        (np.ones((2, 0)), {}, "a dimension of 0"),
        (np.ones((2, 2), object), {}, "type '|O'"),
        (np.ones((2,) * 5), {}, "5 dimensions"),
        (np.ones((2, 2)), {"axes": "zyx"}, "2 dimensions, but axes is 'zyx'"),
        (np.ones((2, 2)), {"stack": 2}, "stack is 2, and there are 1 files"),
        (np.ones((2, 2)), {"step": 1}, "step is 1, but there are 1"),
        (np.ones((2, 2)), {"point_array_status": ["u"]}, "Choose from 'values'"),
    ],
)
def test_errors(tmp_path, values, keywords, message):
    path = tmp_path / ("f.raw" if values.ndim == 1 else "f.npy")
    values.tofile(path) if values.ndim == 1 else np.save(path, values)
    with pytest.raises(eddyline.Error, match=message):
        eddyline.read(path, **keywords)
