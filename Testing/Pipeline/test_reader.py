"""The reader against VTK's, and on files that are damaged or change."""

import itertools
import os
import re

import numpy as np
import pytest
from Support.datasets import image, to_vtk, values_of
from Support.faults import memory_cap
from Support.files import (
    COMPRESSORS,
    MODES,
    by_vtk,
    reader,
    summary_of,
    times_of,
    with_everything,
    write,
)
from Support.filters import assert_same, vortex
from vtkmodules.vtkCommonCore import vtkVersion

READS_APPENDED = (vtkVersion.GetVTKMajorVersion(), vtkVersion.GetVTKMinorVersion()) > (9, 2)


def timed(value, time=None):
    data = image(f=np.full((3, 3, 3), value))
    if time is not None:
        data.GetFieldData().AddArray(to_vtk(np.full((1, 1, 1), time), "TimeValue"))
    return data


@pytest.mark.parametrize(("mode", "compressor"), list(itertools.product(MODES, COMPRESSORS)))
@pytest.mark.parametrize("kind", ["vti", "vtr"])
def test_all_that_vtk_writes_is_read_as_vtk_reads_it(tmp_path, kind, mode, compressor):
    for header, order, pieces in itertools.product((32, 64), ("Little", "Big"), (1, 3)):
        data = with_everything(kind, bits=pieces == 1)
        block = 4096 if compressor == "LZMA" else 256  # Its writer takes long for each.
        options = compressor, header, order, pieces, block
        path = twin = write(data, tmp_path / f"é 1.{kind}", mode, *options)
        if mode in ("Appended", "Raw") and not READS_APPENDED:  # It gets the same values inline.
            twin = write(data, tmp_path / f"twin.{kind}", "Binary", "None", *options[1:])
        assert summary_of(reader(path).output) == summary_of(by_vtk(twin)), options


@pytest.mark.parametrize("seed", range(12))
def test_any_part_is_that_part_of_the_whole(tmp_path, seed):
    random, kind = np.random.default_rng(seed), ["vti", "vtr"][seed % 2]
    data = with_everything(
        kind, seed, (60, 50, 40) if seed < 4 else (9, 1 + seed % 3 * 4, 6), False
    )
    options = MODES[seed % 3 + 1], COMPRESSORS[seed // 2 % 3], 64, "Little", 1 + seed % 4
    run = reader(write(data, tmp_path / f"f.{kind}", *options))
    assert summary_of(run.output) == summary_of(data)
    ends = np.reshape(data.GetExtent(), (3, 2))
    part = [int(end) for a, b in ends for end in np.sort(random.choice(range(a, b + 1), 2, a == b))]
    run.filter.Modified()
    run.filter.UpdateExtent(part)
    first, last = (np.reshape(part, (3, 2)) - ends[:, :1]).T
    for name, more in (("u", 1), ("i2", 1), ("stress", last == first)):
        box = tuple(map(slice, first, last + more))
        assert_same(run[name], values_of(data, name)[box])


def test_long_written_out_arrays_and_values_that_are_not_finite(tmp_path):
    f = np.random.default_rng(0).normal(size=(60, 50, 40))
    f[0, :3, 0] = np.inf, -np.inf, 5e-324
    assert_same(reader(write(image(f=f), tmp_path / "f.vti", "Ascii"))["f"], f)


def test_arrays_are_chosen_and_old_ghost_levels_become_flags(tmp_path):
    levels = np.arange(27, dtype="u1").reshape(3, 3, 3)
    path = write(image(f=levels, vtkGhostLevels=levels), tmp_path / "f.vti", "Binary", header=32)
    run = reader(path)
    assert summary_of(run.output) == summary_of(by_vtk(path))
    run.filter.GetPointDataArraySelection().DisableArray("f")
    assert run.update().output.GetPointData().GetNumberOfArrays() == 1


@pytest.mark.parametrize("mode", MODES)
def test_steps_go_by_their_times_or_else_by_their_order(tmp_path, mode):
    paths = [write(timed(n, t), tmp_path / f"{n}.vti", mode) for n, t in enumerate((0.5, 2.5, 1.5))]
    run = reader(*paths)
    assert times_of(run.filter) == (0.5, 1.5, 2.5)
    for time, value in ((1.5, 2), (2.5, 1), (2, 2), (-9, 0), (9, 1)):
        run.filter.UpdateTimeStep(time)
        assert (run["f"] == value).all()
    write(timed(1), paths[1], mode)
    assert times_of(reader(*paths, warns=True).filter) == (0, 1, 2)
    assert times_of(reader(paths[1], paths[0]).filter) == (0, 1)
    assert times_of(reader(paths[1]).filter) is None


@pytest.mark.parametrize("prefetch", [False, True])
def test_a_step_that_changes_is_read_anew_and_earlier_ones_stay(tmp_path, prefetch):
    paths = [write(timed(n), tmp_path / f"{n}.vti") for n in range(5)]
    run = reader(*paths, Prefetch=prefetch)
    held = [run["f"]]
    write(timed(7), paths[1])
    for step in (1, 2):
        run.filter.UpdateTimeStep(step)
        held.append(run["f"])
    os.truncate(paths[3], 500)
    os.truncate(paths[2], 0)
    write(image(f=np.ones((2, 2, 2))), paths[4])
    for step, message in ((3, "cut short"), (4, "another extent")):
        run.errors.clear()
        run.filter.UpdateTimeStep(step)
        assert message in run.errors[0]
    assert [values.max() for values in held] == [0, 7, 2]


def test_a_series_reaches_the_gpu_as_it_is(device, tmp_path):
    flows = np.random.default_rng(0).random((5, 90, 80, 70, 3), "f4")
    flows[3, :50, :20] = np.nan
    source = reader(*(write(image(u=u), tmp_path / f"{n}.vti") for n, u in enumerate(flows)))
    run = vortex(source.filter, Device=device, Periodic=(0, 1, 0))
    for step, u in enumerate(flows):
        run.filter.UpdateTimeStep(step)
        assert_same(
            run["Vorticity"], vortex(image(u=u), Device=device, Periodic=(0, 1, 0))["Vorticity"]
        )


@pytest.mark.parametrize(
    ("mode", "compressor", "old", "new", "message"),
    [
        ("Raw", "None", rb'offset="0"', rb'offset="99999999999"', "wrong offset or size"),
        ("Raw", "None", rb'offset="0"', rb'offset="-8"', "wrong offset or size"),
        ("Raw", "None", rb'offset="0"', rb'offset="11"', "wrong offset or size"),
        ("Raw", "ZLib", rb"0 2 0 2 0 2", rb"0 9999 0 9999 0 9999", "too few for 1000000000000"),
        ("Ascii", "None", rb"0 2 0 2 0 2", rb"0 9999 0 9999 0 9999", "too few"),
        ("Raw", "ZLib", rb"_\x01\0\0\0\0\0\0\0", b"_\0\0\0\0\0\1\0\0", "wrong offset or size"),
        ("Raw", "LZ4", rb"(?s)(_\x01\0{7}).{16}", b"\\1" + b"\1\0\0\0\0\1\0\0" * 2, "is to hold"),
        ("Raw", "ZLib", rb"x\x9c|x\^", b"??", "cannot be decompressed"),
        ("Binary", "None", rb"8D8A", b"8?8A", "base64"),
        ("Ascii", "None", rb"1 1 1\n", b"1 one 1\n", "'one' is no value"),
        ("Raw", "None", rb'WholeExtent="0 2', rb'WholeExtent="0 3', "leave out a part"),
        ("Raw", "None", rb' Extent="0 2', rb' Extent="1 3', "leave out a part"),
        ("Raw", "None", rb"ImageData", rb"PolyData", "of the type 'PolyData'"),
        ("Raw", "ZLib", rb"vtkZLib", rb"vtkZstd", "compressor 'vtkZstdDataCompressor'"),
        ("Raw", "None", rb"<VTKFile", rb'<!DOCTYPE a [<!ENTITY b "c">]><VTKFile', "DOCTYPE"),
        ("Raw", "None", rb"<VTKFile", rb"", "none of VTK's XML files"),
    ],
)
def test_damage_is_named_and_takes_no_memory(tmp_path, mode, compressor, old, new, message):
    path = write(timed(1.0), tmp_path / "f.vti", mode, compressor)
    run = reader(path)
    path.write_bytes(re.sub(old, new, path.read_bytes()))
    run.filter.Modified()
    with memory_cap(64, skips=False):
        run.update(fails=True)
    assert message in run.errors[0]
    assert run.output.GetNumberOfPoints() == 0


def test_what_is_no_file(tmp_path):
    os.mkfifo(tmp_path / "pipe.npy")
    assert "FileNames is empty" in reader(fails=True).errors[0]
    assert "No such file" in reader(tmp_path / "none.vti", fails=True).errors[0]
    assert "no regular file" in reader(tmp_path / "pipe.npy", fails=True).errors[0]


def test_abort_gives_an_empty_output(tmp_path):
    run = reader(write(timed(1), tmp_path / "f.vti"))
    run.filter.AddObserver("ProgressEvent", lambda caller, _: caller.SetAbortExecute(1))
    assert run.update(Stack=1).output.GetNumberOfPoints() == 0
