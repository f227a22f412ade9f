"""python -m eddyline paraview DIR"""

import argparse
from pathlib import Path

from ._plugin import write_plugin

parser = argparse.ArgumentParser(prog="python -m eddyline")
command = parser.add_subparsers(required=True, dest="command").add_parser(
    "paraview", help="write a folder that any ParaView loads as a Python plugin"
)
command.add_argument("folder", type=Path, metavar="DIR")
folder = parser.parse_args().folder.resolve()
try:
    write_plugin(folder)
except OSError as error:
    parser.exit(1, f"The plugin could not be written. {error}\n")
print(
    f"In ParaView, choose Tools, Manage Plugins, Load New, and {folder / 'Eddyline.py'}.\n"
    f"Debian 12's ParaView loads no Python plugin. Start that one with\n"
    f"  PYTHONPATH='{folder}' PV_PLUGIN_PATH='{folder / 'xml'}' paraview"
)
