"""Times the Python package and the Python plugin beside the compiled filter. For pvpython."""

import statistics
import sys
import time

import eddyline
import numpy as np
from by_hand import INNER, vorticity_and_q
from eddyline._vtk import filters as in_python
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonDataModel import vtkImageData, vtkMultiBlockDataSet


def record(**runs):
    """Each takes its turn in each round, so that all meet the same machine. It gives a Q."""
    times = {name: [] for name in runs}
    for _ in range(8):
        for name, (prepare, run, read) in runs.items():
            given = prepare()
            start = time.perf_counter()
            result = run(given)
            times[name].append(1e3 * (time.perf_counter() - start))
            np.testing.assert_allclose(read(result)[INNER], expected, rtol=0, atol=1e-5)
            del result
    for name, values in times.items():
        print("figure", name, statistics.median(values[1:]), flush=True)


def image_of(values, corner=(0, 0, 0)):
    image = vtkImageData()
    image.SetExtent(
        *(end for at, n in zip(corner, values.shape[2::-1]) for end in (at, at + n - 1))
    )
    array = numpy_to_vtk(values.reshape(-1, 3), deep=True)
    array.SetName("u")
    image.GetPointData().SetVectors(array)
    return image


def updating(kind, blocks):
    """Update() after a change to all of the input has been announced."""
    tree, algorithm = vtkMultiBlockDataSet(), kind()
    for number, block in enumerate(blocks):
        tree.SetBlock(number, block)
    data = tree if len(blocks) > 1 else blocks[0]
    algorithm.SetInputDataObject(data)
    algorithm.SetDevice(algorithm.GPU)

    def read(_):
        output = algorithm.GetOutputDataObject(0)
        leaf = output.GetBlock(0) if len(blocks) > 1 else output
        assert '"uploaded_bytes":0,' not in algorithm.GetReport()
        return vtk_to_numpy(leaf.GetPointData().GetArray("Q Criterion")).reshape(
            leaf.GetDimensions()
        )

    return data.Modified, lambda _: algorithm.Update(), read


def calling(values, device):
    def run(_):
        return eddyline.vortex(eddyline.Grid({"u": values}), velocity="u", device=device)

    return tuple, run, lambda results: results["Q Criterion"]


size = 256 if sys.argv[1] == "cpu" else 512
u = np.random.default_rng(0).random((size, size, size, 3), "f4")
expected = vorticity_and_q(np.moveaxis(u[:32, :32, :32], -1, 0).astype(float), np.gradient)[3][
    INNER
]
if sys.argv[1] == "cpu":
    planes = np.moveaxis(u, -1, 0).copy()  # This suits NumPy best.
    by_hand = tuple, lambda _: vorticity_and_q(planes, np.gradient), lambda results: results[3]
    record(numpy_256_ms=by_hand, package_256_ms=calling(u, "CPU"))
else:
    whole = [image_of(u)]
    record(
        compiled_ms=updating(eddyline.vtkEddylineVortex, whole),
        plugin_ms=updating(in_python.vtkEddylineVortex, whole),
        package_ms=calling(u, "GPU"),
    )
    patches = [
        image_of(u[z : z + 65, y : y + 65, x : x + 65], (x, y, z))
        for z, y, x in 64 * np.array(list(np.ndindex(8, 8, 8)))
    ]
    record(
        compiled_patches_ms=updating(eddyline.vtkEddylineVortex, patches),
        plugin_patches_ms=updating(in_python.vtkEddylineVortex, patches),
    )
