"""Files that list others: the pieces of a .pvti or .pvtr, and the steps of a .pvd."""

import resource

import eddyline
import numpy as np
import pytest
from Support.datasets import corner, image, tiles, values_of
from Support.files import by_vtk, reader, summary_of, times_of, with_everything, write, write_pieces
from Support.filters import assert_same


def listing(path, shape, pieces, layers=0):
    """A .pvti of the scalar f, whose pieces are (name, box) pairs."""

    def extent(box):
        return " ".join(f"{part.start} {part.stop - 1}" for part in box)

    entries = "".join(f'<Piece Extent="{extent(box)}" Source="{name}"/>' for name, box in pieces)
    path.write_text(
        f"""<VTKFile type="PImageData"><PImageData GhostLevel="{layers}" Spacing="1 1 1"
        WholeExtent="{extent(map(slice, [0] * 3, shape))}" Origin="0 0 0"><PPointData>
        <PDataArray type="Float64" Name="f"/></PPointData>{entries}</PImageData></VTKFile>"""
    )
    return path


def in_pieces(folder, f, boxes):
    for number, box in enumerate(boxes):
        write(image(start=corner(box), f=f[box]), folder / f"{number}.vti")
    return [(f"{number}.vti", box) for number, box in enumerate(boxes)]


def collection(path, *steps):
    entries = "".join(f'<DataSet timestep="{time}" file="{name}"/>' for time, name in steps)
    path.write_text(f'<VTKFile type="Collection"><Collection>{entries}</Collection></VTKFile>')
    return path


@pytest.mark.parametrize("pieces", [1, 2, 7])
@pytest.mark.parametrize("kind", ["vti", "vtr"])
def test_pieces_are_read_as_vtk_reads_them(tmp_path, kind, pieces):
    data = with_everything(kind, pieces, (14, 9, 11), bits=False)
    if kind == "vti":  # Older VTK leaves the direction out of the list.
        data.SetDirectionMatrix(*np.eye(3).ravel())
    path = write_pieces(data, tmp_path / f"é 1.p{kind}", pieces)
    ours, theirs = summary_of(reader(path).output), summary_of(by_vtk(path))
    written = summary_of(data)
    for key in written:  # VTK's reader loses the names of components and the keys.
        assert ours[key] in (written[key], theirs.get(key)), key
    for name in ("u", "i2", "stress", "ids"):
        assert_same(reader(path)[name], values_of(data, name))


@pytest.mark.parametrize("seed", range(6))
def test_a_part_needs_only_the_pieces_that_it_meets(tmp_path, seed):
    random = np.random.default_rng(seed)
    f = random.normal(size=(13, 10, 9))
    boxes = [
        tuple(slice(p.start, min(p.stop + 1, n)) for p, n in zip(box, f.shape))
        for box in tiles(np.subtract(f.shape, 1), 4)
    ]
    run = reader(listing(tmp_path / "f.pvti", f.shape, in_pieces(tmp_path, f, boxes)))
    assert_same(run["f"], f)
    (tmp_path / f"{len(boxes) - 1}.vti").unlink()
    ends = np.sort(random.integers(0, 8, (3, 2)))
    run.filter.Modified()
    run.filter.UpdateExtent(ends.ravel().tolist())
    assert_same(run["f"], f[tuple(slice(first, last + 1) for first, last in ends)])
    run.filter.Modified()
    run.filter.UpdateWholeExtent()
    assert "No such file" in run.errors[0]


def test_stale_ghost_layers_are_not_used(tmp_path):
    f = np.arange(10.0).reshape(10, 1, 1) * np.ones((10, 2, 2))
    boxes = [(part, slice(0, 2), slice(0, 2)) for part in (slice(0, 7), slice(4, 10))]
    for name, box, ghosts in zip("ab", boxes, (-1, 0)):
        values = f[box].copy()
        values[ghosts] = -99
        write(image(start=corner(box), f=values), tmp_path / f"{name}.vti")
    pieces = list(zip(["a.vti", "b.vti"], boxes))
    for order in (pieces, pieces[::-1]):
        assert_same(reader(listing(tmp_path / "f.pvti", f.shape, order, layers=1))["f"], f)


def test_more_pieces_than_files_can_be_open(tmp_path):
    f = np.random.default_rng(0).normal(size=(18, 18, 18))
    path = listing(tmp_path / "f.pvti", f.shape, in_pieces(tmp_path, f, tiles(f.shape, 2)))
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (512, limits[1]))
    try:
        assert_same(eddyline.read(path).arrays["f"].T, f)
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def test_pieces_that_do_not_fit_are_refused(tmp_path):
    f = np.ones((8, 4, 4))
    pieces = in_pieces(tmp_path, f, tiles(f.shape, 4))
    with pytest.raises(eddyline.Error, match="leave out a part of the array 'f'"):
        eddyline.read(listing(tmp_path / "f.pvti", f.shape, pieces[:1]))
    with pytest.raises(eddyline.Error, match="no file of that kind"):
        eddyline.read(listing(tmp_path / "f.pvti", f.shape, [("f.pvti", pieces[0][1])]))
    write(image(start=(4, 0, 0), f=f[4:].astype("f4")), tmp_path / "1.vti")
    with pytest.raises(eddyline.Error, match="another type"):
        eddyline.read(listing(tmp_path / "f.pvti", f.shape, pieces))


def test_a_collection_gives_the_times(tmp_path):
    (tmp_path / "run").mkdir()
    write(image(f=np.full((4, 4, 4), 1.0)), tmp_path / "run" / "a.vti")
    write_pieces(image(f=np.full((4, 4, 4), 2.0)), tmp_path / "run" / "b.pvti", 2)
    steps = (2.5, "run\\b.pvti"), ("1e-1", "run/a.vti"), (2.5, "run/b.pvti")
    run = reader(collection(tmp_path / "all.PVD", *steps))
    assert times_of(run.filter) == (0.1, 2.5)
    for time, value in ((2.5, 2), (0.1, 1)):
        run.filter.UpdateTimeStep(time)
        assert (run["f"] == value).all()
    assert [time for time, _ in eddyline.read_series(tmp_path / "all.PVD")] == [0.1, 2.5]


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([], "lists no DataSet"),
        ([(0, "a.vti"), (0, "b.vti")], "several files for the time 0"),
        ([("soon", "a.vti")], "timestep is 'soon'"),
        ([(0, "a.vtu")], "no image or rectilinear grid"),
        ([(0, "all.pvd")], "no image or rectilinear grid"),
    ],
)
def test_collections_that_are_no_series_of_grids(tmp_path, steps, message):
    with pytest.raises(eddyline.Error, match=message):
        eddyline.read(collection(tmp_path / "all.pvd", *steps))
