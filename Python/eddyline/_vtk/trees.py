"""Walks and copies VTK's composite datasets, whatever their kind."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from vtkmodules.vtkCommonDataModel import vtkCompositeDataSet, vtkMultiBlockDataSet

from .._call import Error

_MAX_DEPTH = 100


def is_amr(data: Any) -> bool:
    return bool(data.IsA("vtkUniformGridAMR") or data.IsA("vtkAMRDataObject"))


def _check_depth(node: Any, depth: int = 0) -> None:
    """Refuses deep multiblocks, the only trees that nest at will. Iterators cost depth squared."""
    if depth == _MAX_DEPTH:
        raise Error(
            f"The tree is nested more than {_MAX_DEPTH} deep. Put its blocks into a flatter one."
        )
    for child in map(node.GetBlock, range(node.GetNumberOfBlocks())):
        if isinstance(child, vtkMultiBlockDataSet):
            _check_depth(child, depth + 1)


def _children(node: Any) -> Iterator[tuple[Any, Any]]:
    """Each child, which may be None, and an iterator that is at it."""
    at = node.NewIterator()
    at.SkipEmptyNodesOff()
    if at.IsA("vtkDataObjectTreeIterator") and not is_amr(node):
        at.VisitOnlyLeavesOff()
        at.TraverseSubTreeOff()
    at.InitTraversal()
    while not at.IsDoneWithTraversal():
        yield at.GetCurrentDataObject(), at
        at.GoToNextItem()


def _walk(node: Any, path: tuple[int, ...]) -> Iterator[tuple[Any, tuple[int, ...]]]:
    if isinstance(node, vtkCompositeDataSet):
        for number, (child, _) in enumerate(_children(node)):
            yield from _walk(child, (*path, number))
    elif node is not None:
        yield node, path


def leaves_of(root: Any) -> tuple[list[Any], list[tuple[int, ...]]]:
    """The leaves, and the child numbers from the root down to each. `root` may be a leaf itself."""
    if isinstance(root, vtkMultiBlockDataSet):
        _check_depth(root)
    found = list(_walk(root, ()))
    return [leaf for leaf, _ in found], [path for _, path in found]


def shallow_copy(leaf: Any) -> Any:
    copy = leaf.NewInstance()
    copy.ShallowCopy(leaf)
    return copy


def copy_of(data: Any) -> Any:
    """A copy of a dataset or tree, with a shallow copy of each leaf."""
    if not isinstance(data, vtkCompositeDataSet):
        return shallow_copy(data)
    copy = data.NewInstance()
    copy_tree(data, copy, map(shallow_copy, leaves_of(data)[0]).__next__)
    return copy


def copy_tree(source: Any, target: Any, next_leaf: Callable[[], Any]) -> None:
    """Gives `target` the structure and the field data of `source`, and leaves from `next_leaf`."""
    target.CopyStructure(source)
    _fill(source, target, next_leaf)


def _fill(source: Any, target: Any, next_leaf: Callable[[], Any]) -> None:
    target.GetFieldData().ShallowCopy(source.GetFieldData())
    for child, at in _children(source):
        if isinstance(child, vtkCompositeDataSet):
            _fill(child, target.GetDataSet(at), next_leaf)
        elif child is not None:
            target.SetDataSet(at, next_leaf())
