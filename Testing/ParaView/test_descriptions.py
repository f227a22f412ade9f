"""The generated XML and VTK classes agree with each other, the engine and the manual's sections."""

import re

import eddyline
import numpy as np
import pytest
from paraview import simple
from Support import reference
from Support.datasets import image
from Support.filters import surface, vortex
from Support.programs import ROOT
from vtkmodules.vtkCommonExecutionModel import vtkPassInputTypeAlgorithm
from vtkmodules.vtkFiltersPython import vtkPythonAlgorithm

FILTERS = [name[3:] for name in dir(eddyline) if name[:3] == "vtk" and "Reader" not in name]
MANUAL = (ROOT / "Documentation" / "Filters.md").read_text()
SECTIONS = {part.split("\n")[0].replace(" ", ""): part for part in MANUAL.split("\n## ")}
INHERITED = dir(vtkPassInputTypeAlgorithm) + dir(vtkPythonAlgorithm)
FLOW = image(velocity=np.random.default_rng(0).normal(size=(4, 4, 4, 3)))


def quoted(text):
    return re.findall(r"`([^`]+)`", text)


def rows_of(section, heading):
    """The cells of the table in a section whose first column has that heading."""
    table = re.search(rf"^\| {heading} \|.*\n.*\n((?:\|.*\n)+)", SECTIONS[section], re.MULTILINE)
    return [[cell.strip() for cell in row.split("|")[1:-1]] for row in table[1].splitlines()]


def properties_of(name):
    """Those of a proxy that has only its XML's defaults."""
    proxy = getattr(simple.servermanager.filters, name)()
    keys = [key.replace(" ", "") for key in proxy.ListProperties()]
    return {key: proxy.GetProperty(key) for key in keys if key not in ("Input", "Report")}


def as_list(value):
    value = value.GetData() if hasattr(value, "GetData") else value
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]


def picks_an_array(field):
    return field.SMProperty.GetCommand() == "SetInputArrayToProcess"


def test_all_filters_are_checked():
    sections = [name for name in SECTIONS if name.startswith("Eddyline")]
    proxies = [name for name in dir(simple) if name.lower().startswith("eddyline")]
    assert sorted(FILTERS) == sorted(sections) != []
    assert sorted(proxies) == sorted(
        [*FILTERS, *(f"Eddyline{kind}Reader" for kind in ("", "Grid", "Npy"))]
    )


def test_the_reader_has_the_defaults_of_its_xml():
    proxy, reader = simple.servermanager.sources.EddylineReader(), eddyline.vtkEddylineReader()
    for key in set(proxy.ListProperties()) - {"TimestepValues", "PointArrayInfo", "CellArrayInfo"}:
        field = proxy.GetProperty(key).SMProperty
        if not field.GetRepeatable():
            values = [field.GetElement(n) for n in range(field.GetNumberOfElements())]
            assert values == as_list(getattr(reader, "Get" + key)()), key


@pytest.mark.parametrize("name", FILTERS)
def test_the_xml_has_the_defaults_and_the_setters_of_the_class(name):
    algorithm = getattr(eddyline, "vtk" + name)()
    fields = properties_of(name)
    for key, field in fields.items():
        assert hasattr(algorithm, field.SMProperty.GetCommand()), key
        if key == "Quantities":
            count = algorithm.GetNumberOfQuantities()
            assert as_list(field) == [algorithm.GetQuantity(n) for n in range(count)]
        elif field.SMProperty.GetRepeatable():
            assert as_list(field) == {"Bins": [100], "LogBins": [0]}.get(key, []), key
        elif not picks_an_array(field):
            values = [field.SMProperty.GetElement(n) for n in range(len(field))]
            assert values == as_list(getattr(algorithm, "Get" + key)()), key

    setters = {key[3:] for key in dir(algorithm) if key[:3] == "Set" and key not in INHERITED}
    assert setters - {"Controller", "QuantityStatus"} <= set(fields)


@pytest.mark.parametrize("name", FILTERS)
def test_the_enumerations_of_the_xml_are_those_of_the_class(name):
    kind, entries = getattr(eddyline, "vtk" + name), {}
    renamed = {("Coordinates", "AUTOMATIC"): "AUTOMATIC_COORDINATES", ("Walls", "NONE"): "NO_WALLS"}
    for owner, field in properties_of(name).items():
        if domain := field.SMProperty.FindDomain("vtkSMEnumerationDomain"):
            for n in range(domain.GetNumberOfEntries()):
                key = domain.GetEntryText(n).upper().replace(" ", "_")
                entries[renamed.get((owner, key), key)] = domain.GetEntryValue(n)
    constants = {
        key: getattr(kind, key) for key in dir(kind) if key.isupper() and key not in INHERITED
    }
    assert {key: value for key, value in entries.items() if not key.isdigit()} == constants


def test_all_lists_of_quantities_are_the_engines():
    refusal = vortex(FLOW, Quantities=["?"], fails=True).errors[0]
    engine = re.findall(r"'([A-Z][^']+)'", refusal)
    manual = [name for row in rows_of("EddylineVortex", "Quantity") for name in quoted(row[0])]
    assert engine == manual == reference.ALL_QUANTITIES
    for name in ("EddylineVortex", "EddylineVortexSurface"):
        assert properties_of(name)["Quantities"].Available == engine

    plane = image(velocity=np.random.default_rng(0).normal(size=(9, 9, 1, 3)))
    results = vortex(plane, Quantities=engine)
    criteria = properties_of("EddylineVortexSurface")["Criterion"].Available
    assert criteria == [name for name in engine if results[name].ndim == 3]
    assert criteria == properties_of("EddylineVortexTable")["Criterion"].Available
    for name in criteria:
        flow = FLOW if name in reference.VOLUME_QUANTITIES else plane
        settings = {"IsovalueMode": 1, "Isovalue": 0.1} if name == "Gamma2" else {}
        assert surface(flow, Criterion=name, **settings).output.GetNumberOfPoints() > 0


def test_the_manual_has_the_keys_of_the_report():
    manual = {key for row in rows_of("Thereport", "Key") for key in quoted(row[0])}
    of_meshes = {"inverted_cells", "flat_cells", "duplicate_cells"}
    assert manual == {*vortex(FLOW).report, "why_no_gpu", "divided_by", *of_meshes}
