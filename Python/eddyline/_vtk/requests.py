"""Takes VTK's requests to the engine, and its plans back to the pipeline, as Requests.h does."""

from __future__ import annotations

from typing import Any

from vtkmodules import vtkCommonDataModel as model
from vtkmodules.vtkCommonCore import vtkUnsignedCharArray
from vtkmodules.vtkCommonExecutionModel import vtkCompositeDataPipeline as Pipeline
from vtkmodules.vtkCommonExecutionModel import vtkExtentTranslator
from vtkmodules.vtkParallelCore import vtkMultiProcessController

from .. import _call
from .. import _library as lib
from .ranks import count_ranks
from .trees import copy_tree, leaves_of

_PIECE, _PIECES = Pipeline.UPDATE_PIECE_NUMBER(), Pipeline.UPDATE_NUMBER_OF_PIECES()
_GHOSTS = Pipeline.UPDATE_NUMBER_OF_GHOST_LEVELS()
TIME = Pipeline.UPDATE_TIME_STEP()
_WHOLE, _EXTENT = Pipeline.WHOLE_EXTENT(), Pipeline.UPDATE_EXTENT()


def _has_extent(data: Any, info: Any) -> bool:
    return data is not None and data.GetExtentType() == model.VTK_3D_EXTENT and info.Has(_WHOLE)


def _is_structured(data: Any, info: Any) -> bool:
    """A hyper tree grid has an extent too, but cannot be cut to another."""
    return _has_extent(data, info) and data.IsA("vtkDataSet")


def _piece_extent(request: Any) -> list[int]:
    """The piece that is asked for, without ghosts. It may be empty."""
    whole, mode = request.Get(_WHOLE), vtkExtentTranslator.UPDATE_SPLIT_MODE()
    piece = [0, -1] * 3
    vtkExtentTranslator().PieceToExtentThreadSafe(
        request.Get(_PIECE),
        request.Get(_PIECES),
        0,
        list(request.Get(_EXTENT) or whole),
        piece,
        request.Get(mode) if request.Has(mode) else vtkExtentTranslator.BLOCK_MODE,
        0,
    )
    return piece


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


def plan_of(call: lib.Call, upstream: Any, request: Any = None, ranks: int = 1) -> lib.Plan:
    """The plan for the time asked of `upstream`, and the piece of a downstream `request`."""
    steps = upstream.Get(Pipeline.TIME_STEPS())
    members: dict[str, Any] = {"in_pipeline": 1, "is_range": not steps}
    if request is not None:
        # A filter without a controller may still sit in a pipeline that all ranks run.
        members["ranks"] = max(ranks, count_ranks(vtkMultiProcessController.GetGlobalController()))
        members.update(pieces=request.Get(_PIECES), ghost_levels=request.Get(_GHOSTS))
        members["input_extent"] = upstream.Get(_WHOLE) or ()
        if model.vtkImageData.GetData(upstream) is not None and upstream.Has(_WHOLE):
            members["spacing"] = upstream.Get(model.vtkDataObject.SPACING()) or ()
        if _is_structured(data := model.vtkDataObject.GetData(request), request):
            is_table = model.vtkTable.GetData(upstream) is not None
            members["has_coordinate_lines"] = not (is_table or data.IsA("vtkStructuredGrid"))
            members["output_extent"] = request.Get(_WHOLE)
            members["piece_extent"] = tuple(_piece_extent(request))
    times = steps or upstream.Get(Pipeline.TIME_RANGE()) or ()
    return _call.plan(call, times, upstream.Get(TIME) if upstream.Has(TIME) else None, **members)


def ask_upstream(upstream: Any, ranks: int, plan: lib.Plan) -> None:
    """Widens the request in `upstream` to all that the plan needs."""
    _ask_for_all_blocks(upstream, ranks)
    if plan.asks_for_time:
        upstream.Set(TIME, plan.time)
    if upstream.Has(_WHOLE):  # Ranks still get only their own pieces.
        upstream.Set(_EXTENT, list(plan.input_extent), 6)
    if plan.is_streamed:
        for key, value in ((_PIECE, 0), (_PIECES, 1), (_GHOSTS, 0)):
            upstream.Set(key, value)


def ask_for_ghosts_of_trees(upstream: Any) -> None:
    """On several ranks, ParaView asks for ghosts at a second port, and not at the first."""
    is_tree = model.vtkCompositeDataSet.GetData(upstream) is not None
    if is_tree and upstream.Get(_PIECES) > 1:
        upstream.Set(_GHOSTS, max(upstream.Get(_GHOSTS), 1))


def mark_complete(output: Any, upstream: Any) -> None:
    """Marks the data of a port that was not asked for as up to date, so no rank runs again."""
    data = model.vtkDataObject.GetData(output)
    data.GetInformation().Set(data.DATA_NUMBER_OF_GHOST_LEVELS(), upstream.Get(_GHOSTS))
    if _has_extent(data, output):
        data.GetInformation().Set(data.ALL_PIECES_EXTENT(), output.Get(_WHOLE), 6)


def cut_to_piece(data: Any, request: Any, plan: lib.Plan) -> None:
    """Leaves only the piece that is asked for. Of a mesh, piece 0 gets all."""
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
    own = _piece_extent(request) if is_structured else [piece, 0]
    if own[1] < own[0]:
        fields = model.vtkFieldData()
        fields.ShallowCopy(data.GetFieldData())
        data.Initialize()
        data.SetFieldData(fields)
    elif is_structured:
        data.Crop(list(plan.kept_extent))
        if ghosts:
            for association in (data.POINT, data.CELL):
                if (shared := data.GetGhostArray(association)) is not None:
                    flags = vtkUnsignedCharArray()  # The input may hold the same array.
                    flags.DeepCopy(shared)
                    data.GetAttributes(association).AddArray(flags)
            data.GenerateGhostArray(own)
