"""What a filter asks of the pipeline upstream, and which part of its output goes downstream.

These are the rules of the compiled filters' Requests.h.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from vtkmodules import vtkCommonDataModel as model
from vtkmodules.vtkCommonCore import vtkUnsignedCharArray
from vtkmodules.vtkCommonExecutionModel import vtkCompositeDataPipeline as Pipeline
from vtkmodules.vtkCommonExecutionModel import vtkExtentTranslator
from vtkmodules.vtkParallelCore import vtkMultiProcessController

from .._library import WHOLE_AXIS
from .ranks import count_ranks
from .trees import copy_tree, leaves_of

_PIECE, _PIECES = Pipeline.UPDATE_PIECE_NUMBER(), Pipeline.UPDATE_NUMBER_OF_PIECES()
_GHOSTS = Pipeline.UPDATE_NUMBER_OF_GHOST_LEVELS()
_WHOLE, _EXTENT = Pipeline.WHOLE_EXTENT(), Pipeline.UPDATE_EXTENT()


def _is_structured(data: Any, info: Any) -> bool:
    return data is not None and data.GetExtentType() == model.VTK_3D_EXTENT and info.Has(_WHOLE)


def _piece_extent(request: Any, layers: Sequence[int]) -> list[int]:
    """The piece that is asked for, and `layers` around it. It may be empty."""
    whole, mode = request.Get(_WHOLE), vtkExtentTranslator.UPDATE_SPLIT_MODE()
    piece = [0, -1] * 3
    if not vtkExtentTranslator().PieceToExtentThreadSafe(
        request.Get(_PIECE),
        request.Get(_PIECES),
        0,
        list(request.Get(_EXTENT) or whole),
        piece,
        request.Get(mode) if request.Has(mode) else vtkExtentTranslator.BLOCK_MODE,
        0,
    ):
        return [0, -1] * 3
    wider = [index + (end % 2 * 2 - 1) * layers[end // 2] for end, index in enumerate(piece)]
    return [min(max(index, whole[end & ~1]), whole[end | 1]) for end, index in enumerate(wider)]


def _ask_for_all_blocks(upstream: Any, ranks: int) -> None:
    """Levels of AMR that are finer than any asked for stay unread, unless ranks might differ."""
    upstream.Remove(Pipeline.LOAD_REQUESTED_BLOCKS())
    key, amr = (
        Pipeline.UPDATE_COMPOSITE_INDICES(),
        upstream.Get(Pipeline.COMPOSITE_DATA_META_DATA()),
    )
    asked = [upstream.Get(key, i) for i in range(upstream.Length(key))]
    if not asked or not isinstance(amr, model.vtkOverlappingAMR):
        upstream.Remove(key)
        return
    is_recent = amr.IsA("vtkAMRDataObject")
    count = 0
    for level in range(amr.GetNumberOfLevels()):
        if ranks > 1 or count <= max(asked):
            count += amr.GetNumberOfBlocks(level) if is_recent else amr.GetNumberOfDataSets(level)
    upstream.Set(key, list(range(count)), count)


def is_streamed(request: Any, ranks: int) -> bool:
    """Whether more pieces are asked for than there are ranks, so that each is computed alone."""
    everyone = count_ranks(vtkMultiProcessController.GetGlobalController())
    return bool(request.Get(_PIECES) > max(ranks, everyone))


def may_go_round(upstream: Any) -> bool:
    """False for an image that is not about 360 long on any axis."""
    whole, spacing = upstream.Get(_WHOLE), upstream.Get(model.vtkDataObject.SPACING())
    if not whole or not spacing or model.vtkImageData.GetData(upstream) is None:
        return True
    axes = zip(whole[::2], whole[1::2], spacing)
    return any(abs(abs(last * h - first * h) - 360) < 2 * abs(h) for first, last, h in axes)


def ask_upstream(upstream: Any, request: Any, ranks: int, reach: Sequence[int]) -> None:
    """Widens the request in `upstream` to all that the one from downstream depends on."""
    _ask_for_all_blocks(upstream, ranks)
    if upstream.Has(_WHOLE):  # Ranks still get only their pieces of it.
        upstream.Set(_EXTENT, upstream.Get(_WHOLE), 6)
    if is_streamed(request, ranks):
        for key, value in ((_PIECE, 0), (_PIECES, 1), (_GHOSTS, 0)):
            upstream.Set(key, value)
        data = model.vtkDataObject.GetData(request)
        needs_all = min(reach) == WHOLE_AXIS or data is None or data.IsA("vtkStructuredGrid")
        if _is_structured(data, request) and not needs_all:
            layers = [samples + request.Get(_GHOSTS) for samples in reach]
            upstream.Set(_EXTENT, _piece_extent(request, layers), 6)


def ask_for_ghosts_of_trees(upstream: Any) -> None:
    """On several ranks, ParaView asks for ghosts at a second port, and not at the first."""
    is_tree = model.vtkCompositeDataSet.GetData(upstream) is not None
    if is_tree and upstream.Get(_PIECES) > 1:
        upstream.Set(_GHOSTS, max(upstream.Get(_GHOSTS), 1))


def mark_complete(output: Any, upstream: Any) -> None:
    """Marks the data of a port that was not asked for as up to date, so no rank runs again."""
    data = model.vtkDataObject.GetData(output)
    data.GetInformation().Set(data.DATA_NUMBER_OF_GHOST_LEVELS(), upstream.Get(_GHOSTS))
    if _is_structured(data, output):
        data.GetInformation().Set(data.ALL_PIECES_EXTENT(), output.Get(_WHOLE), 6)


def cut_to_piece(data: Any, request: Any) -> None:
    """Leaves only the piece that is asked for. Of polygons, piece 0 gets all."""
    piece, pieces, ghosts = (request.Get(key) for key in (_PIECE, _PIECES, _GHOSTS))
    if isinstance(data, model.vtkCompositeDataSet):
        whole, leaves = data.NewInstance(), leaves_of(data)[0]
        copy_tree(data, whole, iter(leaves).__next__)
        share = (
            leaf if n * pieces // len(leaves) == piece else None for n, leaf in enumerate(leaves)
        )
        data.Initialize()
        copy_tree(whole, data, share.__next__)
        return
    is_structured = _is_structured(data, request)
    own = _piece_extent(request, [0] * 3) if is_structured else [piece, 0]
    if own[1] < own[0]:
        fields = model.vtkFieldData()
        fields.ShallowCopy(data.GetFieldData())
        data.Initialize()
        data.SetFieldData(fields)
    elif is_structured:
        data.Crop(_piece_extent(request, [ghosts] * 3))
        if ghosts:
            for association in (data.POINT, data.CELL):
                if (shared := data.GetGhostArray(association)) is not None:
                    flags = vtkUnsignedCharArray()  # The input may hold the same array.
                    flags.DeepCopy(shared)
                    data.GetAttributes(association).AddArray(flags)
            data.GenerateGhostArray(own)
