"""Files as VTK writes them, and what a reader makes of them."""

import eddyline
import numpy as np
import pytest
from vtkmodules import vtkCommonCore as core
from vtkmodules import vtkIOLegacy, vtkIOXML

from Support import programs
from Support.datasets import attributes, image, rectilinear, to_vtk
from Support.filters import Run

KINDS = {"vti": "ImageData", "vtr": "RectilinearGrid"}
MODES = ["Ascii", "Binary", "Appended", "Raw"]
COMPRESSORS = ["None", "ZLib", "LZ4", "LZMA"]
TYPES = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8"]


def with_everything(kind, seed=0, shape=(9, 7, 6), bits=True):
    """A grid with each type of array, and with all else that a file keeps."""
    random = np.random.default_rng(seed)
    arrays = {
        t: random.integers(0, 256, (*shape, int(t[1])), "u1").view(t)[..., 0] for t in TYPES[:-2]
    }
    arrays["p é"] = random.normal(size=shape) * 10.0 ** random.integers(-30, 30, shape)
    arrays["u"] = random.normal(size=(*shape, 3)).astype("f4")
    if kind == "vtr":
        data = rectilinear([np.cumsum(random.random(n)) for n in shape], start=(-3, 0, 2), **arrays)
    else:
        turned = [[0, -1, 0], [1, 0, 0], [0, 0, 1]]
        data = image((0.1, 1 / 3, 2), (1, -2, 1e-9), turned, start=(-3, 0, 2), **arrays)
    points, cells = attributes(data, False), attributes(data, True)
    points.SetActiveVectors("u")
    points.SetActiveNormals("u")
    points.GetArray("u").SetComponentName(1, "north")
    points.GetArray("u").GetInformation().Set(core.vtkDataArray.UNITS_LABEL(), "m/s")
    cells.SetTensors(to_vtk(random.normal(size=(*np.maximum(np.array(shape) - 1, 1), 9)), "stress"))
    ids, flags, texts = core.vtkIdTypeArray(), core.vtkBitArray(), core.vtkStringArray()
    for n in range(data.GetNumberOfCells()):
        ids.InsertNextValue(n)
        flags.InsertNextValue(n % 3 == 0)
    for text in ("first", "", "drëi"):
        texts.InsertNextValue(text)
    for name, array in (("ids", ids), ("flags", flags), ("notes", texts)):
        array.SetName(name)
    cells.SetGlobalIds(ids)
    if bits:
        cells.AddArray(flags)
    data.GetFieldData().AddArray(texts)
    data.GetFieldData().AddArray(to_vtk(np.arange(6.0).reshape(3, 1, 1, 2), "pairs"))
    return data


def write(
    data, path, mode="Raw", compressor="None", header=64, order="Little", pieces=1, block=32768
):
    writer = getattr(vtkIOXML, f"vtkXML{data.GetClassName()[3:]}Writer")()
    writer.SetInputData(data)
    writer.SetFileName(str(path))
    getattr(writer, "SetDataModeTo" + mode.replace("Raw", "Appended"))()
    writer.SetEncodeAppendedData(mode == "Appended")
    getattr(writer, "SetCompressorTypeTo" + compressor)()
    getattr(writer, f"SetHeaderTypeToUInt{header}")()
    getattr(writer, f"SetByteOrderTo{order}Endian")()
    writer.SetNumberOfPieces(pieces)
    writer.SetBlockSize(block)
    writer.SetCompressionLevel(1 if compressor == "LZMA" else 5)  # It clears 100 MB for each block.
    assert writer.Write()
    return path


def write_pieces(data, path, pieces):
    kind = KINDS[path.suffix[-3:]]
    # Only a source that gives the extent that it is asked for lets the writer cut pieces.
    source = getattr(vtkIOXML, f"vtkXML{kind}Reader")()
    source.SetFileName(str(write(data, path.with_name("whole." + path.suffix[-3:]), "Binary")))
    writer = getattr(pytest.importorskip("vtkmodules.vtkIOParallelXML"), f"vtkXMLP{kind}Writer")()
    writer.SetController(None)  # Other ranks of pvbatch do not run the test.
    writer.SetInputConnection(source.GetOutputPort())
    writer.SetFileName(str(path))
    writer.SetDataModeToBinary()
    writer.SetNumberOfPieces(pieces)
    writer.SetEndPiece(pieces - 1)
    assert writer.Write()
    return path


def write_legacy(data, path, is_binary=True):
    writer = vtkIOLegacy.vtkDataSetWriter()
    writer.SetInputData(data)
    writer.SetFileName(str(path))
    writer.SetFileType(1 + is_binary)
    assert writer.Write()
    return path


def reader(*paths, **properties):
    return Run(eddyline.vtkEddylineReader(), None, FileNames=list(map(str, paths)), **properties)


def by_vtk(path):
    if path.suffix == ".vtk":
        legacy = vtkIOLegacy.vtkDataSetReader()
        for kind in ("Scalars", "Vectors", "Normals", "Tensors", "ColorScalars", "Fields"):
            getattr(legacy, f"ReadAll{kind}On")()
        return programs.read(path, legacy)
    kind = "P" * path.suffix.startswith(".p") + KINDS[path.suffix[-3:]]
    return programs.read(path, getattr(vtkIOXML, f"vtkXML{kind}Reader")())


def times_of(algorithm):
    return algorithm.GetOutputInformation(0).Get(algorithm.GetExecutive().TIME_STEPS())


def keys_of(array):
    """Its information keys, but for those in which VTK caches ranges."""
    information, keys, found = array.GetInformation(), core.vtkInformationIterator(), {}
    keys.SetInformation(information)
    keys.InitTraversal()
    while not keys.IsDoneWithTraversal():
        key = keys.GetCurrentKey()
        if key.IsA("vtkInformationStringVectorKey"):
            found[key.GetName()] = [information.Get(key, n) for n in range(information.Length(key))]
        elif not key.GetName().startswith(("L2_NORM_", "PER_")):
            found[key.GetName()] = information.Get(key)
        keys.GoToNextItem()
    return found


def summary_of_array(array):
    is_plain = array.IsNumeric() and not array.IsA("vtkBitArray")
    count = range(array.GetNumberOfValues())
    values = bytes(memoryview(array)) if is_plain else list(map(array.GetValue, count))
    names = [array.GetComponentName(c) or None for c in range(array.GetNumberOfComponents())]
    kind = np.dtype(memoryview(array).format).str if is_plain else array.GetClassName()
    holds_ids = array.GetDataType() == core.VTK_ID_TYPE
    return kind.replace("S1", "i1"), holds_ids, names, keys_of(array), values


def summary_of(data):
    """All of a grid, to be compared bit for bit."""
    found = {"class": data.GetClassName(), "extent": data.GetExtent()}
    if data.IsA("vtkImageData"):
        found["place"] = data.GetOrigin(), data.GetSpacing(), data.GetDirectionMatrix().GetData()
    else:
        found.update({a: summary_of_array(getattr(data, f"Get{a}Coordinates")()) for a in "XYZ"})
    for association in range(3):
        fields = data.GetAttributesAsFieldData(association)
        for n in range(fields.GetNumberOfArrays()):
            found[association, fields.GetArrayName(n)] = summary_of_array(
                fields.GetAbstractArray(n)
            )
        found[association] = fields.GetNumberOfArrays()
        for attribute in range(7 * (association < 2)):
            if (active := fields.GetAttribute(attribute)) is not None:
                found[association, attribute] = active.GetName()
    return found
