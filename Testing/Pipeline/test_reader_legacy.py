"""Legacy .vtk files, as VTK and as solvers write them."""

import eddyline
import numpy as np
import pytest
from Support.datasets import values_of
from Support.files import by_vtk, reader, summary_of, times_of, with_everything, write_legacy
from Support.filters import assert_same

HEAD = b"# vtk DataFile Version 2.0\nby a solver\nBINARY\nDATASET "
F = np.arange(24, dtype=">f4")


@pytest.mark.parametrize("is_binary", [True, False])
@pytest.mark.parametrize("kind", ["vti", "vtr"])
def test_all_that_vtk_writes_is_read_as_vtk_reads_it(tmp_path, kind, is_binary):
    path = write_legacy(with_everything(kind), tmp_path / "é 1.vtk", is_binary)
    ours, theirs = summary_of(reader(path).output), summary_of(by_vtk(path))
    assert ours == theirs | {"class": theirs["class"].replace("StructuredPoints", "ImageData")}


def test_a_part(tmp_path):
    data = with_everything("vtr", shape=(30, 20, 25), bits=False)
    data.SetExtent(0, 29, 0, 19, 0, 24)
    run = reader(write_legacy(data, tmp_path / "f.vtk"))
    run.filter.Modified()
    run.filter.UpdateExtent((3, 17, 0, 19, 5, 6))
    assert_same(run["u"], values_of(data, "u")[3:18, :, 5:7])
    assert_same(run["stress"], values_of(data, "stress")[3:17, :, 5:6])


@pytest.mark.parametrize(
    "head",
    [
        "STRUCTURED_POINTS\nDIMENSIONS 4 3 2\nORIGIN 1 2 3\nSPACING .5 1 2\nPOINT_DATA 24\n"
        "SCALARS f float 1\nLOOKUP_TABLE default\n",
        "structured_points\r\n  dimensions\t4 3 2\r\naspect_ratio 5.0E-01 1 +2\r\norigin 1 2 3\r\n"
        "\r\npoint_data 24\r\nscalars f FLOAT\r\nlookup_table default\r\n",
        "STRUCTURED_POINTS\nDIMENSIONS 4 3 2\nSPACING .5 1 2\nORIGIN 1 2 3\nPOINT_DATA 24\n"
        "FIELD all 1\nf 1 24 float\n",
    ],
)
def test_headers_as_solvers_write_them(tmp_path, head):
    (tmp_path / "f.VTK").write_bytes(HEAD + head.encode() + F.tobytes())
    grid = eddyline.read(tmp_path / "f.VTK")
    assert (grid.spacing, grid.origin) == ((0.5, 1, 2), (1, 2, 3))
    np.testing.assert_array_equal(grid.arrays["f"], F.reshape(2, 3, 4))


def test_steps_have_their_times(tmp_path):
    paths = [tmp_path / f"{n}.vtk" for n in range(2)]
    for path, time in zip(paths, (7.5, 0.25)):
        field = b"FIELD FieldData 1\nTIME 1 1 double\n" + np.array(time, ">f8").tobytes()
        grid = b"\nDIMENSIONS 4 3 2\nPOINT_DATA 24\nSCALARS f float\nLOOKUP_TABLE default\n"
        path.write_bytes(HEAD + b"STRUCTURED_POINTS\n" + field + grid + F.tobytes())
    assert times_of(reader(*paths).filter) == (0.25, 7.5)


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        (b"UNSTRUCTURED_GRID\n", "'unstructured_grid', which is no image"),
        (b"STRUCTURED_POINTS\nDIMENSIONS 4 3 2\nPOINT_DATA 25\n", "25 entries, but .* give 24"),
        (b"RECTILINEAR_GRID\nDIMENSIONS 4 3 2\n", "no X_COORDINATES"),
        (
            b"STRUCTURED_POINTS\nDIMENSIONS 4 3 2\nPOINT_DATA 24\nVECTORS u float\n" + F.tobytes(),
            "ends|short",
        ),
    ],
)
def test_other_and_damaged_files_are_refused(tmp_path, rest, message):
    (tmp_path / "f.vtk").write_bytes(HEAD + rest)
    with pytest.raises(eddyline.Error, match=message):
        eddyline.read(tmp_path / "f.vtk")


@pytest.mark.parametrize("name", ["carotid", "ironProt", "RectGrid2", "idefix_OrszagTang3D"])
def test_public_files(shared_data, name):
    path = shared_data / f"{name}.vtk"
    ours, theirs = summary_of(reader(path).output), summary_of(by_vtk(path))
    assert ours == theirs | {"class": theirs["class"].replace("StructuredPoints", "ImageData")}
