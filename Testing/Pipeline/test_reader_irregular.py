"""The reader against VTK's, on XML as other programs write it."""

import base64
import struct

import eddyline
import numpy as np
import pytest
from eddyline._vtk import filters
from Support.datasets import image, values_of
from Support.files import MODES, by_vtk, keys_of, summary_of, times_of, with_everything, write
from Support.filters import Run
from vtkmodules import vtkCommonCore as core
from vtkmodules import vtkCommonDataModel as model
from vtkmodules import vtkIOXML
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Pipeline

LINE = "0 2 0 0 0 0"
BASE64 = base64.b64encode(struct.pack("<I3h", 6, 7, 8, 9)).decode()


@pytest.fixture(params=[eddyline, filters], ids=["package", "python"])
def reader(request):
    """Each of the two front ends. In a wheel they are the same."""

    def run(*paths, **keywords):
        algorithm = request.param.vtkEddylineReader()
        return Run(algorithm, None, FileNames=list(map(str, paths)), **keywords)

    return run


def tag(name, /, *children, **attributes):
    given = "".join(f' {key}="{value}"' for key, value in attributes.items() if value is not None)
    return f"<{name}{given}>{''.join(children)}</{name}>"


def array(values="1 2 3", **attributes):
    defaults = {"type": "Int16", "Name": "f", "format": "ascii"}
    return tag("DataArray", values, **defaults | attributes)


def piece(*arrays, extent=LINE, cells="", more=""):
    return tag("Piece", tag("PointData", *arrays), tag("CellData", cells), more, Extent=extent)


def time_value(values="2.5", **attributes):
    return array(
        values, **{"type": "Float64", "Name": "TimeValue", "NumberOfTuples": 1} | attributes
    )


def fields(*arrays):
    return tag("FieldData", *arrays)


def file(*children, kind="ImageData", appended="", **attributes):
    grid = tag(kind, *children, WholeExtent=LINE, **attributes)
    return tag("VTKFile", grid, appended, type=kind, byte_order="LittleEndian")


def with_appended(encoding, **attributes):
    appended = tag("AppendedData", "_" + BASE64, encoding=encoding)
    return file(piece(array(offset=0, **attributes)), appended=appended)


def coordinates(x):
    lines = (array(values, type="Float32", Name=None) for values in (x, "0", "0"))
    return tag("Coordinates", *lines)


def saved(folder, text, name="f"):
    path = folder / (name + (".vtr" if "RectilinearGrid" in text else ".vti"))
    path.write_text(text, encoding="utf-8")
    return path


def vtk_reader(path):
    is_image = path.suffix == ".vti"
    theirs = vtkIOXML.vtkXMLImageDataReader if is_image else vtkIOXML.vtkXMLRectilinearGridReader
    return Run(theirs(), None, FileName=str(path))


PLAIN = piece(array())
LEFT = piece(array("1 2"), extent="0 1 0 0 0 0")
WIDE = {"extent": "-1 3 0 0 0 0", "cells": array("1 2 3 4")}
FILES = {
    "time after the pieces": file(PLAIN, fields(time_value())),
    "time without tuples": file(fields(time_value(NumberOfTuples=None)), PLAIN),
    "time of two tuples": file(fields(time_value("4 5", NumberOfTuples=2)), PLAIN),
    "time of two components": file(fields(time_value("4 5", NumberOfComponents=2)), PLAIN),
    "time as text": file(fields(time_value("49 0", type="String")), PLAIN),
    "time in a piece": file(piece(array(), more=fields(time_value()))),
    "field data twice": file(fields(time_value("4")), PLAIN, fields(time_value("5"))),
    "fields without tuples": file(fields(array(), array("97 0", type="String", Name="s")), PLAIN),
    "fields without names": file(fields(array(Name=None, NumberOfTuples=2) * 2), PLAIN),
    "point data twice": file(piece(array(), more=tag("PointData", array(Name="g")))),
    "no piece": file(tag("PointData", array(), Scalars="f"), tag("CellData", array("4 5"))),
    "no piece, rectilinear": file(
        tag("PointData", array()), coordinates("0 1 5"), kind="RectilinearGrid"
    ),
    "piece beyond the whole": file(piece(array("1 2 3 4 5"), **WIDE)),
    "piece beyond the whole, rectilinear": file(
        piece(array("1 2 3 4 5"), **WIDE, more=coordinates("0 1 3 6 9")), kind="RectilinearGrid"
    ),
    "piece thicker than the whole": file(
        piece(array("1 2 3 4 5 6 7 8 9"), extent="0 2 -1 1 0 0", cells=array("1 2 3 4"))
    ),
    "piece outside the whole": file(PLAIN, piece(array("9"), extent="5 7 0 0 0 0")),
    "piece without cells": file(
        piece(array(), cells=array("1 2")), piece(array("9"), extent="1 1 0 0 0 0", cells=array(""))
    ),
    "later piece with more arrays": file(
        LEFT, piece(array("2 3"), array("5 6", Name="g"), extent="1 2 0 0 0 0")
    ),
    "later piece of another type": file(
        LEFT, piece(array("2 3", type="Int32"), extent="1 2 0 0 0 0")
    ),
    **{f"format {name}": file(piece(array(format=name))) for name in (None, "ASCII", "appended")},
    "binary with an offset": with_appended("base64", format="binary"),
    "ascii with an offset": with_appended("base64"),
    "empty offset": file(piece(array(BASE64, format="binary", offset=""))),
    **{f"encoding {name}": with_appended(name, format="appended") for name in (None, "Base64")},
    "short geometry": file(PLAIN, Origin="0 0", Spacing="1", Direction="1 0 0"),
    "long geometry": file(PLAIN, Origin="1 2 3 4", Spacing="5 6 7m"),
    **{f"components '{n}'": file(piece(array(NumberOfComponents=n))) for n in ("", 0, "one")},
    "twelve components": file(
        piece(array("1 " * 36, NumberOfComponents=12, ComponentName1="b", ComponentName11="l"))
    ),
    "words after the values": file(piece(array("1 2 3 end"))),
    "integer with a point": file(piece(array("1 2 3.0"))),
    "columns that touch": file(piece(array("1.5-2.5e+1-3e0", type="Float32"))),
    "negative unsigned": file(
        piece(*(array("-1 2 3", type=t, Name=t) for t in ("UInt8", "UInt64")))
    ),
    "many blanks": file(piece(array(" " * 70_000 + "1 2 3"))),
    "doctype and comment": "\ufeff<!DOCTYPE VTKFile>" + file("<!-- <Piece> -->", PLAIN),
    "texts": file(piece(array("97 0 0 98 99 0", type="String"))),
    "key over several lines": file(
        piece(
            array(
                "1 2 3"
                + tag(
                    "InformationKey", "\n m &lt; s\n", name="UNITS_LABEL", location="vtkDataArray"
                )
            )
        )
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_is_read_as_vtk_reads_it(tmp_path, reader, name):
    path = saved(tmp_path, FILES[name])
    ours, theirs = reader(path), vtk_reader(path)
    assert theirs.output.GetPointData().GetNumberOfArrays() > 0
    assert summary_of(ours.output) == summary_of(theirs.output)
    assert times_of(ours.filter) == times_of(theirs.filter)


def test_coordinates_keep_their_names(tmp_path, reader):
    lines = tag("Coordinates", *(array(Name=name) for name in ("east", "north", "up")))
    path = saved(tmp_path, file(piece(more=lines), kind="RectilinearGrid"))
    ours, theirs = reader(path).output, by_vtk(path)
    assert ours.GetYCoordinates().GetName() == theirs.GetYCoordinates().GetName() == "north"


def test_geometry_that_is_ignored_gives_a_warning(tmp_path, reader):
    path = saved(tmp_path, file(PLAIN, Spacing="3 4"))
    run = reader(path, warns=True)
    assert "Spacing is '3 4'" in run.warnings[0]
    assert summary_of(run.output) == summary_of(by_vtk(path))


@pytest.mark.parametrize("holder", [piece, lambda *arrays: fields(*arrays) + PLAIN])
def test_of_two_arrays_with_one_name_the_first_is_read(tmp_path, reader, holder):
    """So does VTK 9.6. VTK 9.2 keeps the last field array, and mixes up the other arrays."""
    first, last = array(NumberOfTuples=3), array("7 8 9", Name="g", NumberOfTuples=3)
    again = array("4 5 6", type="Float32", NumberOfTuples=3)
    run = reader(saved(tmp_path, file(holder(first, again, last))), warns=True)
    assert "Several arrays are named 'f'" in run.warnings[0]
    once = saved(tmp_path, file(holder(first, last)), "once")
    assert summary_of(run.output) == summary_of(by_vtk(once))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (file(piece(array("1.5-100 2 3", type="Float64"))), "'1.5-100' is no value"),
        (file(piece(array("1 2 3.5"))), "'3.5' is no value"),
        (file(piece(array("1 2 3D5", type="Float64"))), "'3D5' is no value"),
        (file(piece(array(BASE64[:8] + "\n" + BASE64[8:], format="binary"))), "base64"),
        (file(piece(array("97 0 98 0 99", type="String"))), "too few texts"),
        (file(piece(array(format="appended", offset=0))), "no AppendedData"),
        (file(piece(array(Name=None))), "has no Name"),
        (
            file(piece(more=tag("Coordinates", array() * 6)), kind="RectilinearGrid"),
            "three Coordinates",
        ),
    ],
)
def test_what_vtk_misreads_or_refuses_is_an_error(tmp_path, reader, text, message):
    assert message in reader(saved(tmp_path, text), fails=True).errors[0]


@pytest.mark.parametrize("place", ["inline", "appended"])
def test_a_series_with_times_after_the_pieces(tmp_path, reader, place):
    paths = []
    for n, time in enumerate((0.5, 7.0, 2.25)):
        value, appended = time_value(str(time)), ""
        if place == "appended":
            value = time_value("", format="appended", offset=0)
            encoded = base64.b64encode(struct.pack("<Id", 8, time)).decode()
            appended = tag("AppendedData", "_" + encoded, encoding="base64")
        text = file(piece(array(f"{n} 0 0")), fields(value), appended=appended)
        paths.append(saved(tmp_path, text, str(n)))
    run = reader(*paths)
    by_time = {times_of(vtk_reader(path).filter)[0]: path for path in paths}
    assert times_of(run.filter) == tuple(sorted(by_time))
    for time, path in by_time.items():
        run.filter.UpdateTimeStep(time)
        assert summary_of(run.output) == summary_of(by_vtk(path))


def test_several_steps_in_one_file(tmp_path, reader):
    """VTK 9.6 mixes up the arrays of such a file, so each step has a file of its own for it."""
    always = array("7 8 9", Name="g")
    steps = array("1 2 3", TimeStep="0 2"), array("4 5 6", TimeStep=1)
    path = saved(tmp_path, file(piece(always, *steps), TimeValues="0.5 1.5 4"))
    ours, theirs = reader(path), vtkIOXML.vtkXMLImageDataReader()
    theirs.SetFileName(str(path))
    theirs.UpdateInformation()
    assert times_of(ours.filter) == times_of(theirs)
    for time, values in zip(times_of(theirs), ("1 2 3", "4 5 6", "1 2 3"), strict=True):
        ours.filter.UpdateTimeStep(time)
        alone = saved(tmp_path, file(piece(always, array(values))), "alone")
        assert summary_of(ours.output) == summary_of(by_vtk(alone))
    assert "Open it alone" in reader(path, path, fails=True).errors[0]


@pytest.mark.parametrize("mode", MODES)
def test_texts_of_points_and_cells_whole_and_in_part(tmp_path, reader, mode):
    data = with_everything("vti", shape=(4, 3, 3), bits=False)
    for association, components in enumerate((3, 1)):
        texts = core.vtkStringArray()
        texts.SetName("label")
        texts.SetNumberOfComponents(components)
        for n in range(data.GetNumberOfElements(association) * components):
            texts.InsertNextValue(f"é{n}" * (n % 4))
        data.GetAttributes(association).AddArray(texts)
    run = reader(write(data, tmp_path / "f.vti", mode, "ZLib"))
    assert summary_of(run.output) == summary_of(data)
    part = [-2, 0, 1, 2, 2, 3]
    run.filter.Modified()
    run.filter.UpdateExtent(part)
    data.Crop(part)
    for association in range(2):
        assert (
            summary_of(run.output)[association, "label"] == summary_of(data)[association, "label"]
        )


def test_texts_in_several_pieces(tmp_path, reader):
    """VTK 9.2 writes past the end of its array."""
    halves = [("97 0 98 0", "0 1 0 0 0 0"), ("98 0 99 0", "1 2 0 0 0 0")]
    pieces = file(*(piece(array(values, type="String"), extent=e) for values, e in halves))
    whole = saved(tmp_path, file(piece(array("97 0 98 0 99 0", type="String"))), "whole")
    assert summary_of(reader(saved(tmp_path, pieces)).output) == summary_of(by_vtk(whole))


def test_information_keys_of_each_type(tmp_path, reader):
    data = image(f=np.ones((2, 1, 1)))
    information = data.GetPointData().GetArray("f").GetInformation()
    information.Set(core.vtkDataArray.UNITS_LABEL(), "µm <&> " * 20_000 + "s")
    information.Set(core.vtkAbstractArray.GUI_HIDE(), 1)
    information.Set(model.vtkDataObject.DATA_TIME_STEP(), 0.25)
    information.Set(model.vtkDataObject.ORIGIN(), [1.5, 2, -3], 3)
    information.Set(Pipeline.WHOLE_EXTENT(), list(range(6)), 6)
    information.Set(model.vtkOverlappingAMR.NUMBER_OF_BLANKED_POINTS(), 2**40)
    for words in ("one", "two words"):
        information.Append(model.vtkSelectionNode.SELECTORS(), words)
    path = write(data, tmp_path / "f.vti", "Binary")
    expected = keys_of(by_vtk(path).GetPointData().GetArray("f"))
    assert len(expected) == 7
    assert keys_of(reader(path).output.GetPointData().GetArray("f")) == expected


@pytest.mark.parametrize(("name", "value"), [("NO_SUCH_KEY", "1"), ("GUI_HIDE", "yes")])
def test_a_key_that_vtk_cannot_take_is_left_out(tmp_path, reader, name, value):
    key = tag("InformationKey", value, name=name, location="vtkAbstractArray")
    run = reader(saved(tmp_path, file(piece(array("1 2 3" + key)))), warns=True)
    assert f"vtkAbstractArray::{name} of the array 'f'" in run.warnings[0]
    assert not keys_of(run.output.GetPointData().GetArray("f"))
    assert values_of(run.output, "f").ravel().tolist() == [1, 2, 3]
