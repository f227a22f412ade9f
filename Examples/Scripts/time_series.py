"""Saves the vortex surface of each time step: pvpython time_series.py SERIES FOLDER"""

import sys
from pathlib import Path

import numpy as np
from paraview import simple

series, folder = simple.OpenDataFile(sys.argv[1]), Path(sys.argv[2])
times = np.atleast_1d(series.TimestepValues[:] or 0.0)
surface = simple.EddylineVortexSurface(Input=series, VolumeFraction=0.05)


def compute(time: float) -> None:
    surface.UpdatePipeline(time)
    if surface.FieldData["Isovalue"] is None:
        sys.exit(f"There is no surface at time {time}.")  # The filter has said why.


# The first step sets the isovalue for all, so that the surfaces can be compared.
compute(times[0])
surface.Isovalue = surface.FieldData["Isovalue"].GetRange()[0]
surface.IsovalueMode = "Value"

folder.mkdir(parents=True, exist_ok=True)
for step, time in enumerate(times):
    compute(time)
    simple.SaveData(str(folder / f"vortices_{step:04}.vtp"), surface, DataMode="Binary")
    cells = surface.GetDataInformation().GetNumberOfCells()
    print(f"\rStep {step + 1} of {len(times)}: {cells:,} triangles  ", end="", flush=True)
print()
