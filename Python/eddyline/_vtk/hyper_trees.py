"""The trees of a hyper tree grid as one array, as in the compiled HyperTrees.h."""

from __future__ import annotations

import ctypes
import weakref
from dataclasses import dataclass
from typing import Any

from vtkmodules import vtkCommonCore as core

from .._call import Error

_ROOTS_PARENT, _IN_NO_TREE = -1, -2


@dataclass
class Nodes:
    array: Any  # As eddyline_c.h describes the role EDDYLINE_NODES.
    trees: list[Any]  # The key has addresses within these, which no others can get meanwhile.


_known: weakref.WeakValueDictionary[Any, Nodes] = weakref.WeakValueDictionary()


def count_cells(grid: Any) -> int:
    """The number of tuples in the arrays, which may have room for cells that are in no tree."""
    first = grid.GetCellData().GetAbstractArray(0)
    return int(max(grid.GetNumberOfCells(), 0 if first is None else first.GetNumberOfTuples()))


def nodes_of(grid: Any, changed: int) -> Nodes:
    """The nodes are made anew unless someone still holds those of the same trees.

    `changed` is from last_change_by_hand(), since VTK keeps no time for a change within a tree.
    """
    roots = range(grid.GetMaxNumberOfTrees())
    trees = {root: tree for root in roots if (tree := grid.GetTree(root)) is not None}
    parents = core.reference(0)
    key = (
        changed,
        count_cells(grid),
        grid.GetTransposedRootIndexing(),
        grid.GetDepthLimiter(),
        grid.HasMask() and grid.GetMask().GetMTime(),
        *_count_roots(grid),
        *trees,
        *(tree.GetElderChildIndexArray(parents) for tree in trees.values()),
        *(tree.GetNumberOfVertices() for tree in trees.values()),
        *(tree.GetGlobalIndexFromLocal(0) for tree in trees.values()),
    )
    if (nodes := _known.get(key)) is None:
        nodes = _known[key] = Nodes(_make_nodes(grid, trees), list(trees.values()))
    return nodes


def _count_roots(grid: Any) -> list[int]:
    return [max(planes - 1, 1) for planes in grid.GetDimensions()]


def _numbers_at(pointer: str | None, count: int, kind: Any) -> Any:
    """The memory behind one of the strings that VTK's wrappers give for pointers."""
    import numpy as np

    size = count * np.dtype(kind).itemsize
    return np.frombuffer(ctypes.string_at(int(pointer[1:17], 16), size) if pointer else b"", kind)


def _breadth_first(tree: Any) -> tuple[Any, Any, Any]:
    """The cells of a tree, their levels, and whether they are refined."""
    import numpy as np

    if tree.GetNumberOfVertices() == 1:
        return [tree.GetGlobalIndexFromLocal(0)], [0], [0]
    counts, bits, cells = core.vtkTypeInt64Array(), core.vtkBitArray(), core.vtkIdList()
    try:
        tree.ComputeBreadthFirstOrderDescriptor(core.VTK_INT_MAX, None, counts, bits, cells)
    except TypeError:  # Older VTK takes no limit to the depth.
        tree.ComputeBreadthFirstOrderDescriptor(None, counts, bits, cells)
    count, parents = cells.GetNumberOfIds(), bits.GetNumberOfValues()
    refined = np.zeros(count, np.uint8)  # The bits leave out the last level.
    packed = _numbers_at(bits.GetVoidPointer(0), (parents + 7) // 8, np.uint8)
    refined[:parents] = np.unpackbits(packed, count=parents)
    levels = np.repeat(np.arange(counts.GetNumberOfValues(), dtype=np.uint8), memoryview(counts))
    return _numbers_at(cells.GetPointer(0), count, f"i{core.VTK_SIZEOF_ID_TYPE}"), levels, refined


def _make_nodes(grid: Any, trees: dict[int, Any]) -> Any:
    import numpy as np
    from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy

    count, size, children = count_cells(grid), _count_roots(grid), grid.GetNumberOfChildren()
    is_small = max(count, grid.GetMaxNumberOfTrees()) < 2**31
    nodes = np.full((count, 2), _IN_NO_TREE, np.int32 if is_small else np.int64)
    if not trees:
        return numpy_to_vtk(nodes)
    joined: Any = map(np.concatenate, zip(*map(_breadth_first, trees.values())))
    cells, levels, refined = joined
    if len(wrong := cells[(cells < 0) | (cells >= count)]):
        raise Error(
            f"A cell of the hyper tree grid has the global index {wrong[0]}, but the grid has "
            f"{count} cells. Give each tree its global indices, and each array a value for each."
        )
    masked = np.zeros(count, bool)
    if grid.HasMask():
        flags = core.vtkUnsignedCharArray()
        flags.DeepCopy(grid.GetMask())
        masked[: flags.GetNumberOfValues()] = vtk_to_numpy(flags)[:count]
    order: Any = "C" if grid.GetTransposedRootIndexing() else "F"
    places = np.ravel_multi_index(np.unravel_index(list(trees), size, order), size, order="F")
    parents = np.full(len(trees), _ROOTS_PARENT)
    # Each level lists the children of the one above in their parents' order, also across trees.
    for level in range(min(int(levels.max()), grid.GetDepthLimiter()) + 1):
        here, opens = cells[levels == level], refined[levels == level] != 0
        counts = ~masked[here] & (parents != _IN_NO_TREE)
        nodes[here[counts]] = np.stack([parents, places], -1)[counts]
        parents = np.repeat(np.where(counts, here, _IN_NO_TREE)[opens], children)
        places = np.tile(np.arange(children), opens.sum())
    return numpy_to_vtk(nodes)
