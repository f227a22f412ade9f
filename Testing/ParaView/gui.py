"""Drives the GUI under Xvfb with ParaView's own test player, and reads what it saves."""

import os
from xml.etree import ElementTree

import numpy as np
from Support.datasets import values_of
from Support.filters import IS_COMPILED
from Support.programs import XVFB, read, start
from vtkmodules.vtkIOImage import vtkPNGReader

SCROLLED = "scrollArea/qt_scrollarea_viewport"
PANEL = f"propertiesDock/propertiesPanel/{SCROLLED}/scrollAreaWidgetContents/"
PANEL += "PropertiesFrame/ProxyPanel/"
APPLY = [("propertiesDock/propertiesPanel/Accept", "activate", "")]
SHOW_VORTICES = [("EddylineToolBar/ShowVortices", "activate", "")]


def choose(menu, action):
    return [("menubar", "activate", menu.split("/")[0]), (f"menubar/{menu}", "activate", action)]


def open_file(path, reader="Eddyline Grid Reader"):
    """File > Open. A `reader` of None is for a file that only one reader takes."""
    answer = [
        ("pqSelectReaderDialog/listWidget", "currentChangedbyItemName", reader),
        ("pqSelectReaderDialog/okButton", "activate", ""),
    ]
    return [
        *choose("menu_File", "actionFileOpen"),
        ("FileOpenDialog", "filesSelected", path),
        *(answer if reader else []),
    ]


def save_data(path):
    return [
        *choose("menu_File", "actionFileSaveData"),
        ("FileSaveDialog", "filesSelected", path),
        (
            f"WriterSettingsDialog/{SCROLLED}/Container/ProxyWidget/DataMode/ComboBox",
            "activated",
            "Binary",
        ),
        ("WriterSettingsDialog/widget/OKButton", "activate", ""),
    ]


def place(name):
    return choose("menuFilters/Eddyline", f"Eddyline{name}")


def select(rows):
    """A source, by its row at each level of the pipeline below the server, such as "0/1"."""
    return [("pipelineBrowserDock/pipelineBrowser", "currentChanged", f"/0/{rows}|0")]


def tick(widget, row, ticked=True):
    return [(PANEL + widget, "setCheckState", f"{row}.0,{2 * ticked}")]


def save_state(path):
    return [
        *choose("menu_File", "actionFileSaveServerState"),
        ("FileSaveServerStateDialog", "filesSelected", path),
    ]


def save_picture(path):
    return [
        *choose("menu_File", "actionFileSaveScreenshot"),
        ("SaveScreenshotFileDialog", "filesSelected", path),
        ("SaveScreenshotDialog/widget/OKButton", "activate", ""),
    ]


def colours_of(picture):
    """The red, green and blue of each pixel."""
    return np.moveaxis(values_of(read(picture, vtkPNGReader()), "PNGImage").astype(int), -1, 0)


class State:
    """The values in a state file, as lists of strings."""

    def __init__(self, path):
        self.root = ElementTree.parse(path)

    def proxy_id(self, name):
        return self.root.find(f".//ProxyCollection[@name='sources']/Item[@name='{name}']").get("id")

    @staticmethod
    def values(proxy):
        return {
            field.get("name"): [element.get("value") for element in field.findall("Element")]
            for field in proxy.findall("Property")
        }

    def source(self, name):
        return self.values(self.root.find(f".//Proxy[@id='{self.proxy_id(name)}']"))

    def display(self, name):
        shown = f"Property[@name='Input']/Proxy[@value='{self.proxy_id(name)}']"
        displays = self.root.findall(f".//Proxy[@group='representations']/{shown}/../..")
        return next(values for values in map(self.values, displays) if "ColorArrayName" in values)

    def legends(self):
        """The title and the component of each colour legend that is shown."""
        bars = map(
            self.values, self.root.findall(".//Proxy[@type='ScalarBarWidgetRepresentation']")
        )
        return [
            (*bar["Title"], *bar["ComponentTitle"]) for bar in bars if bar["Visibility"] == ["1"]
        ]


def play(folder, options, *events):
    """An event is a widget, a command or `.property` to check, and a value."""
    script = ElementTree.Element("pqevents")
    for widget, command, value in events:
        kind = ("pqcheck", "property") if command[0] == "." else ("pqevent", "command")
        ElementTree.SubElement(
            script,
            kind[0],
            {
                "object": f"pqClientMainWindow/{widget}",
                kind[1]: command.lstrip("."),
                "arguments": str(value),
            },
        )
    ElementTree.ElementTree(script).write(folder / "events.xml")
    plugin = os.environ["PV_PLUGIN_PATH"]
    done = start(
        *XVFB,
        "paraview",
        "--dr",
        *options,
        f"--test-script={folder / 'events.xml'}",
        "--exit",
        PV_PLUGIN_PATH=f"{plugin}:{plugin}UI" if IS_COMPILED else plugin,
    )
    said = done.stdout + done.stderr
    assert done.returncode == 0, said
    assert "ERR|" not in said, said  # An error of VTK's does not stop the player.
