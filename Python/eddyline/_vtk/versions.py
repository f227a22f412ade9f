"""Tells whether data has changed since the GPU last saw it, by the rules of the compiled filters.

A result gets its version before it is one of VTK's arrays and has a time of its own. So each run
notes its span of VTK's clock, and an array that was last modified within it is a result.
"""

from __future__ import annotations

from bisect import bisect
from collections.abc import Iterable
from typing import Any

from vtkmodules.vtkCommonCore import vtkObject, vtkTimeStamp

from .. import _library as lib
from .trees import leaves_of

_REMEMBERED = 1000  # Forgetting a run costs an upload at most.
_runs: list[tuple[int, int, int, int]] = []  # Start, end, output, and its input's last change.
_watched: set[int] = set()


def address_of(thing: Any) -> int:
    return int(thing.__this__[1:17], 16)


def now() -> int:
    stamp = vtkTimeStamp()
    stamp.Modified()
    return int(stamp.GetMTime())


def note_run(start: int, output: Any, changed: int) -> None:
    _runs.append((start, now(), address_of(output), changed))
    del _runs[:-_REMEMBERED]


def _run_at(time: int) -> tuple[int, int, int, int] | None:
    before = bisect(_runs, (time,))
    return next((run for run in _runs[before - 1 : before] if run[0] < time < run[1]), None)


def last_change(data: Any, producer: Any, leaves: Iterable[Any] | None = None) -> int:
    """When a change to the values was last announced, on an array, a dataset or the producer.

    Filters that only pass arrays on do not count. The producer may be None.
    """
    modified = max(part.GetMTime() for part in (data, *(leaves or leaves_of(data)[0])))
    # ParaView puts a post filter behind every source, and reruns it when another array is chosen.
    is_behind_source = producer and producer.IsA("vtkPVPostFilter")
    if is_behind_source and modified <= data.GetUpdateTime():
        return last_change(producer.GetInputDataObject(0, 0), producer.GetInputAlgorithm())
    run = _run_at(modified)
    changed = run[3] if run and run[2] == address_of(data) else modified
    # Any other producer that is modified makes its output anew.
    is_trivial = producer and producer.IsA("vtkTrivialProducer")
    return int(max(changed, own_time(producer) if is_trivial else 0))


def last_change_by_hand(data: Any, producer: Any) -> int:
    """When a program last announced a change on a whole dataset that it gave to the pipeline.

    Only then may a mesh have changed unknown to its own arrays. The producer counts too, if given.
    """
    if producer and producer.GetNumberOfInputPorts() and producer.GetNumberOfInputConnections(0):
        return last_change_by_hand(producer.GetInputDataObject(0, 0), producer.GetInputAlgorithm())
    if data is None or (producer and not producer.IsA("vtkTrivialProducer")):
        return 0
    return max(map(own_time, [producer or data, data, *leaves_of(data)[0]]))


def own_time(thing: Any) -> int:
    """An object's own modification time, without that of its data or its arrays."""
    return int(vtkObject.GetMTime(thing))


def identify(source: Any, array: lib.Array, changed: int) -> None:
    time = source.GetMTime()
    if run := _run_at(time):
        array.identity, array.version = array.data, max(run[0], changed)
        return
    array.identity = identity = address_of(source)
    array.version = max(time, changed)
    if identity not in _watched:
        _watched.add(identity)

        def forget(*_: Any, drop: Any = _watched.discard, tell: Any = lib.forget) -> None:
            drop(identity)  # This may run as Python ends, when the module's names are gone.
            tell(identity)

        source.AddObserver("DeleteEvent", forget)
