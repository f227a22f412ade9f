"""Writes all that follows from the descriptions in Engine/.

generate.py FOLDER   the settings, XML, VTK classes and Python modules; it prints their paths
generate.py          the tables of the manual, in place; it fails if any was out of date
"""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import jinja2
from descriptions import LARGEST, camel_case, read_all, snake_case, words_of

ROOT = Path(__file__).resolve().parents[1]
ALL = read_all(ROOT)
FILTERS = [entry for entry in ALL.values() if entry.label and entry.name != "Reader"]
PROPERTIES = {entry.name for description in ALL.values() for entry in description.properties}


def unwrapped(text: str) -> str:
    """With each paragraph on one line."""
    return re.sub(r"(?<!\n)\n(?!\n)", " ", text)


def without_markdown(text: str, spell: Callable[[str], str], quote: str) -> str:
    """For a help text outside the manual, where properties have another spelling."""
    text = re.sub(r"\[([^]]+)\]\([^)]+\)", r"\1", unwrapped(text))
    return re.sub(
        "`([^`]+)`",
        lambda code: quote + (spell(code[1]) if code[1] in PROPERTIES else code[1]) + quote,
        text,
    )


TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(ROOT / "Generator" / "Templates"),
    autoescape=jinja2.select_autoescape(["xml.jinja"]),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
TEMPLATES.globals.update(all=ALL, filters=FILTERS, flow=ALL["QuantityOptions"], LARGEST=LARGEST)
TEMPLATES.filters.update(
    camel=camel_case,
    snake=snake_case,
    cpp=json.dumps,
    py=repr,
    for_gui=lambda text: without_markdown(text, lambda name: " ".join(words_of(name)), ""),
    for_python=lambda text: without_markdown(text, snake_case, "`"),
)


def render(template: str, **names: Any) -> str:
    return TEMPLATES.get_template(template + ".jinja").render(names)


def sources() -> Iterator[tuple[str, str]]:
    """The path and the text of each generated file."""
    for name, d in ALL.items():
        yield f"Settings/{name}.h", render("Settings.h", d=d)
        if d.label:
            yield f"Proxies/{name}.xml", render("Proxy.xml", d=d, for_help=False)
            yield f"Help/{name}.xml", render("Proxy.xml", d=d, for_help=True)
        if d.label or name == "Common":
            vtk = "vtkEddyline" + (name if d.label else "Filter")
            yield f"Filters/{vtk}.h", render("vtkClass.h", d=d, vtk=vtk)
            yield f"Filters/{vtk}.cxx", render("vtkClass.cxx", d=d, vtk=vtk)
    yield "Settings/Settings.cxx", render("Settings.cxx")
    yield "eddyline/_public.py", render("functions.py", version=sys.argv[2])
    yield "eddyline/_vtk/filters.py", render("classes.py")


def with_tables(page: str) -> str:
    """A table stands between <!-- table: NAME ... --> and <!-- end -->."""
    return re.sub(
        r"(?s)(<!-- table: (.*?) -->\n).*?(?=<!-- end -->)",
        lambda table: table[1] + render("Table.md", names=table[2].split()) + "\n",
        page,
    )


def update(path: Path, text: str) -> bool:
    """Whether the file has changed. If not, it keeps its time, so nothing is compiled again."""
    if changes := not path.exists() or path.read_text("utf-8") != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
    return changes


if __name__ == "__main__" and sys.argv[1:]:
    for name, text in sources():
        update(Path(sys.argv[1], name), text)
        print(name)
elif __name__ == "__main__":
    pages = ROOT.glob("Documentation/*.md")
    if stale := [page.name for page in pages if update(page, with_tables(page.read_text("utf-8")))]:
        sys.exit(f"The tables in {', '.join(stale)} were out of date, and are now rewritten.")
