"""Times what a user of ParaView waits for after Apply. For pvpython, after write_files.py.

The first argument is the folder of the files, and the second one of:
  compiled, python  the pipeline and its data information beside Update(), with that plugin loaded
  ours, stock       from the file to the first drawn frame
"""

import statistics
import sys
import time
from pathlib import Path

import numpy as np
from paraview import simple
from vtkmodules.util.numpy_support import vtk_to_numpy

FOLDER, CASE = Path(sys.argv[1]), sys.argv[2]
ISOVALUE = 0.009128334  # What our default finds: 5% of the volume lies above it.


def milliseconds(work):
    start = time.perf_counter()
    work()
    return 1e3 * (time.perf_counter() - start)


def time_information(name, proxy, array_name):
    """Each round starts from a reader that has just read, so that the GPU knows no array."""

    def apply():
        proxy.UpdatePipeline()
        proxy.GetDataInformation()

    algorithm, times = proxy.GetClientSideObject(), {"update": [], "apply": []}
    for kind, work in [("update", algorithm.Update), ("apply", apply)] * 6:
        reader.GetClientSideObject().Modified()
        reader.SMProxy.MarkDirty(None)
        if proxy is not reader:
            reader.UpdatePipeline()
        times[kind].append(milliseconds(work))
    for kind, values in times.items():
        print(f"figure {CASE}_{name}_{kind}_ms", statistics.median(values[1:]), flush=True)
    values = vtk_to_numpy(algorithm.GetOutputDataObject(0).GetPointData().GetArray(array_name))
    assert proxy.PointData[array_name].GetRange(1) == (values[:, 1].min(), values[:, 1].max())


def ours():
    source = simple.EddylineReader(FileNames=[str(FOLDER / "legacy.vtk")])
    return simple.EddylineVortexSurface(Input=source)


def stock():
    """Of the formats that every ParaView reads, it is fastest with the legacy one."""
    source = simple.LegacyVTKReader(FileNames=[str(FOLDER / "legacy.vtk")])
    q = simple.Gradient(Input=source, ScalarArray=["POINTS", "u"], ComputeGradient=0)
    q.ComputeQCriterion = 1
    return simple.Contour(Input=q, ContourBy=["POINTS", "Q Criterion"], Isosurfaces=[ISOVALUE])


def time_first_frame(make_surface, velocity):
    view = simple.CreateRenderView(ViewSize=[1280, 960])
    simple.Render(view)  # The window is open before a user chooses a file.
    start = time.perf_counter()
    surface = make_surface()
    surface.UpdatePipeline()
    triangles = surface.GetDataInformation().GetNumberOfCells()
    print(f"figure {CASE}_pipeline_ms", 1e3 * (time.perf_counter() - start))
    simple.ColorBy(simple.Show(surface, view), ("POINTS", velocity, "Magnitude"))
    view.ResetCamera()
    simple.Render(view)
    frame = view.SMProxy.CaptureWindow(1).GetPointData().GetScalars()
    print(f"figure {CASE}_frame_ms", 1e3 * (time.perf_counter() - start))
    print(f"figure {CASE}_triangles", triangles)
    pixels = vtk_to_numpy(frame)
    print(f"figure {CASE}_drawn_share", np.any(pixels != pixels[-1], -1).mean())
    print("note drawing", simple.GetOpenGLInformation().GetRenderer())


if CASE in ("compiled", "python"):
    reader = simple.EddylineReader(FileNames=[str(FOLDER / "raw.vti")])
    time_information("reader", reader, "u")
    time_information("vortex", simple.EddylineVortex(Input=reader), "Vorticity")
    time_information("surface", simple.EddylineVortexSurface(Input=reader), "Velocity")
else:
    time_first_frame(*{"ours": (ours, "Velocity"), "stock": (stock, "u")}[CASE])
