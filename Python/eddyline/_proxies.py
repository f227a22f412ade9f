"""The plugin's XML, which is the one description of the filters and their properties."""

from pathlib import Path

FILTERS = {
    "Eddyline" + path.stem: path for path in sorted(Path(__file__).with_name("xml").glob("*.xml"))
}
