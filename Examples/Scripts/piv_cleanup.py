"""Vorticity of a PIV plane's `velocity`, whose drop-outs are NaN:

pvpython piv_cleanup.py IN OUT.vti
"""

import sys

from paraview import simple

measured = simple.OpenDataFile(sys.argv[1])
filled = simple.EddylineFillGaps(Input=measured, Array=["POINTS", "velocity"], MaximumDistance=4)
smoothed = simple.EddylineSmooth(Input=filled, Array=["POINTS", "Filled"], Sigma=[1.5, 1.5, 0])
vortex = simple.EddylineVortex(
    Input=smoothed, Velocity=["POINTS", "Smoothed"], Quantities=["Vorticity", "Swirling Strength"]
)
vortex.UpdatePipeline()
if vortex.GetDataInformation().GetNumberOfPoints() == 0:
    sys.exit(1)  # A filter has said why.
simple.SaveData(sys.argv[2], vortex, DataMode="Binary")
