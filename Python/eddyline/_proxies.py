"""The plugin's XML file for each filter."""

from pathlib import Path

FILTERS = {
    "Eddyline" + path.stem: path for path in sorted(Path(__file__).with_name("xml").glob("*.xml"))
}
