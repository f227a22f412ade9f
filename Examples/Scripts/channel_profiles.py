"""Plots the mean and the Reynolds stresses of `velocity`, in a channel with walls across y:

pvpython channel_profiles.py PICTURE FILE...
"""

import sys

from matplotlib import pyplot
from paraview import servermanager, simple
from vtkmodules.util.numpy_support import vtk_to_numpy

files = sys.argv[2:]
is_brick = files[0].endswith((".vti", ".vtr", ".npy"))
flow = simple.EddylineReader(FileNames=files) if is_brick else simple.OpenDataFile(files)
average = simple.EddylineAverage(
    Input=flow, Arrays=["velocity"], Axes=[1, 0, 1], OverTime=1, Periodic=[1, 0, 1]
)
average.UpdatePipeline()
if average.GetDataInformation().GetNumberOfPoints() == 0:
    sys.exit(1)  # The filter has said why.

# Without the rank, Fetch garbles rectilinear grids in ParaView 5.11.
profile = servermanager.Fetch(average, 0)
y = vtk_to_numpy(profile.GetYCoordinates())
mean, stresses = (
    vtk_to_numpy(profile.GetPointData().GetArray(name))
    for name in ("velocity Mean", "velocity velocity Covariance")
)

figure, (left, right) = pyplot.subplots(1, 2, figsize=(9, 3.5), layout="constrained")
left.plot(y, mean[:, 0])
left.set(title="Mean velocity", xlabel="y")
right.plot(y, stresses[:, [0, 4, 8, 1]], label=["u'u'", "v'v'", "w'w'", "u'v'"])
right.set(title="Reynolds stresses", xlabel="y")
right.legend()
figure.savefig(sys.argv[1])
