"""The package's functions, on a dataset of VTK or PyVista."""

from __future__ import annotations

import sys
from typing import Any

from vtkmodules import vtkCommonCore as core
from vtkmodules import vtkCommonDataModel as model

from .. import _call
from .. import _library as lib
from .._job import Job
from .._steps import Steps
from . import results
from .dataset import Dataset
from .trees import leaves_of

# VTK's active vectors have three components. This field array names a velocity that has two.
_PLANAR_VELOCITY = "Planar Velocity"


def _guess(dataset: Dataset) -> _call.Guess:
    for leaf, grid in zip(dataset.leaves, dataset.grids):
        if grid.array_count == 0:
            continue
        if (note := leaf.GetFieldData().GetAbstractArray(_PLANAR_VELOCITY)) is not None:
            names = [array.name for array in grid.arrays[: grid.array_count]]
            if _call.encode(note.GetValue(0)) in names:
                return _call.Guess([note.GetValue(0)], False)
        return _call.guess_velocity(grid)
    return _call.Guess([], False)


def _first_results(output: _call.Output, data: Any) -> dict[int, lib.Result]:
    """For each leaf that has any. A table gives one leaf, which has the table's columns too."""
    if not isinstance(data, model.vtkTable):
        return {result.grid: result for result in output.results[::-1] if result.grid >= 0}
    arrays = (result for result in output.results if result.role == lib.POINT_DATA)
    added = [result for result in arrays if not data.GetRowData().HasArray(result.name)]
    return dict(enumerate(added[:1]))


def _activate(firsts: dict[int, lib.Result], data: Any, velocity: str | None, shows: bool) -> None:
    """Makes a cleaned velocity the one to guess, and if it `shows` the first result active."""
    leaves = leaves_of(data)[0]
    for number, result in firsts.items():
        leaf = leaves[number]
        if shows:
            if (others := leaf.GetAttributes(1 - result.role)) is not None:
                others.SetActiveScalars(None)
            leaf.GetAttributes(result.role).SetActiveScalars(result.name)
        if velocity and result.components == 3:
            leaf.GetAttributes(result.role).SetActiveVectors(velocity)
            leaf.GetFieldData().RemoveArray(_PLANAR_VELOCITY)
        elif velocity:
            note = core.vtkStringArray()
            note.SetName(_PLANAR_VELOCITY)
            note.InsertNextValue(velocity)
            leaf.GetFieldData().AddArray(note)


def run_once(job: Job, data: Any, steps: Steps | None) -> tuple[Any, _call.Output]:
    """Outside of a pipeline nobody announces changes, so the GPU keeps nothing."""
    dataset = Dataset(data)
    guess = _guess(dataset)
    if job.described.cleans or len(guess.names) == 1:
        job = job.with_guess(guess)
    call = job.call()
    product = _call.describe(call).product
    dataset.prepare(call, product)
    output = job.run(call, dataset, steps.series(Dataset) if steps else None)
    is_pyvista = any(kind.__module__.startswith("pyvista") for kind in type(data).__mro__)
    made = []
    if product in (lib.SURFACE, lib.TABLE):
        made.append(model.vtkPolyData() if product == lib.SURFACE else model.vtkTable())
        results.add_products(output, made[0])
    if product == lib.NEW_GRID:
        made.append(results.kind_of_grid(output)())
        results.add_grid(output, made[0])
    elif product == lib.ARRAYS or (product == lib.TABLE and job.value_of("compute_labels")[0]):
        if isinstance(data, model.vtkTable):
            made.append(model.vtkRectilinearGrid())
            results.add_grid(output, made[-1], data)
        else:
            made.append(data.NewInstance())
            dataset.pass_on(call, output, made[-1])
        cleaned = job.new_velocity(guess) if job.described.cleans else []
        _activate(_first_results(output, data), made[-1], next(iter(cleaned), None), is_pyvista)
    if is_pyvista:
        made = list(map(sys.modules["pyvista"].wrap, made))
    return made[0] if len(made) == 1 else tuple(made), output
