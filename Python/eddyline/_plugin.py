"""The ParaView plugin that runs the filters through this package."""

from __future__ import annotations

import shutil
from pathlib import Path
from xml.etree import ElementTree

from ._proxies import FILTERS

MARK = '"""Eddyline\'s filters for ParaView, written by `python -m eddyline paraview`."""\n'
LOADER = f"""{MARK}
import os
import sys

sys.path.append(os.path.dirname(os.path.abspath(__file__)))

from eddyline._plugin import proxy_classes

paraview_plugin_name = "Eddyline"
globals().update(proxy_classes())
"""


def group_of(name: str) -> ElementTree.Element:
    """The compiled plugin's proxies in their group, without what needs its compiled parts."""
    (group,) = ElementTree.parse(FILTERS[name]).getroot()
    for proxy in group:
        proxy.set("class", f"eddyline._vtk.filters.vtk{name}")
        proxy.set("si_class", "vtkSIPythonSourceProxy")
    for velocity in group.iterfind("*/*[EddylineVelocityDomain]"):
        velocity.attrib.update(default_values="0;0;0;0;None", default_values_delimiter=";")
        domain = velocity[0]
        domain.tag = "ArrayListDomain"
        domain.set("none_string", "None")
    for element in group.iter():
        element.attrib.pop("panel_widget", None)
        element.attrib.pop("icon", None)
    return group


def configuration(*names: str) -> str:
    root = ElementTree.Element("ServerManagerConfiguration")
    root.extend(list(map(group_of, names)))
    return ElementTree.tostring(root, encoding="unicode")


def proxy_classes() -> dict[str, type]:
    """ParaView takes the XML from those of a plugin's objects that have this attribute."""
    return {name: type(name, (), {"_pvsm_proxy_xml": configuration(name)}) for name in FILTERS}


def write_plugin(folder: Path) -> None:
    """Replaces a plugin that was written before, and nothing else."""
    package, loader = Path(__file__).parent, folder / "Eddyline.py"
    copy, xml = folder / "eddyline", folder / "xml" / "Eddyline.xml"
    if copy.resolve() == package.resolve():
        raise FileExistsError(f"{folder} holds the package that is running. Choose another folder.")
    is_ours = loader.is_file() and loader.read_bytes().startswith(MARK.encode())
    for path in (loader, copy, xml):
        if path.exists() and not is_ours:
            raise FileExistsError(f"{path} is in the way. Choose a new or empty folder.")
    xml.parent.mkdir(parents=True, exist_ok=True)
    loader.write_text(LOADER, encoding="utf-8")
    xml.write_text(configuration(*FILTERS), encoding="utf-8")
    if copy.exists():
        shutil.rmtree(copy)  # Writing into the library would crash a ParaView that has it loaded.
    shutil.copytree(package, copy, ignore=shutil.ignore_patterns("__pycache__", "vtkEddyline*"))
